"""The candidates for a forecast, behind one protocol."""
