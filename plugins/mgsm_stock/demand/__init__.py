"""Demand as arrays: its history made fit to learn from, its statistics and its distribution."""
