"""Production delay: when each order will finish, how late, and why."""
