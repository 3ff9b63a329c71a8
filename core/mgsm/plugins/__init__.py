"""What plugins contribute, the hooks that they do it through, and how they are loaded."""
