"""The search for a hidden target, whose state is a belief."""
