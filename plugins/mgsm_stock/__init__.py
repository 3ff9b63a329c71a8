"""Spare-part stock: the levels to hold, and what to order today."""
