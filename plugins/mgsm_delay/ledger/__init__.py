"""All of a shop's files together: one history at any moment, and one source of facts."""
