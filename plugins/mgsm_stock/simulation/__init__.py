"""A store, period by period, and what some levels would have done in it."""
