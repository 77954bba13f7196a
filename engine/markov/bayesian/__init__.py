"""Arms with unknown means, whose state is a posterior."""
