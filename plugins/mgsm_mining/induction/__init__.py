"""From proposed paths to a few general rules that explain the examples."""
