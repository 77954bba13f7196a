"""Arms with known dynamics: indices, exact optima and their simulation."""
