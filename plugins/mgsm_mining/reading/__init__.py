"""The examples that rules are mined from."""
