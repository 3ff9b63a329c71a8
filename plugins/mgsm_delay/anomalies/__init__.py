"""Where work waits now, how much delay that causes, and each order's main cause."""
