"""Gittins indices of Beta and normal posteriors, which both families of problems use."""
