"""Speed measurements. Run them with `make benchmark`."""
