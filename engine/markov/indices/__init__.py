"""Indices of single arms, and the values that follow from them alone."""
