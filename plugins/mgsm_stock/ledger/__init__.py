"""All of a store's files together: one history of demand, and one source of facts."""
