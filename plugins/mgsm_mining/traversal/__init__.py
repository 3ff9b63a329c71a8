"""A graph as integer arrays, and the paths, walks and trails through it."""
