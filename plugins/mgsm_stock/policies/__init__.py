"""The ways to set stock levels, behind one protocol."""
