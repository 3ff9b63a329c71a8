"""The knowledge base on disk, and the graph that is read from it."""
