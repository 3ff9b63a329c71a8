"""From a planner's tables to records, each file on its own."""
