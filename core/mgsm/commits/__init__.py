"""Changing a knowledge base: one atomic commit holds new facts and their inferences."""
