"""Runs experiments in chunks, with SQL as the only truth."""
