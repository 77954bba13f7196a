"""Arms with finitely many states: one model, one solver and one simulator."""
