"""Arms with unknown rewards, which a policy learns by using or measuring them."""
