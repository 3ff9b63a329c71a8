"""Changing a knowledge base: files come in, and one atomic commit holds them and their inferences."""
