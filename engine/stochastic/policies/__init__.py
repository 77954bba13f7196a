"""One module for each family of policies, with its parameters, formulas and compiled rules."""
