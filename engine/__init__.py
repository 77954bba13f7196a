"""Spec in, numbers out."""
