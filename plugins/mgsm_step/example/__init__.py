"""The example part, generated so that the project ships no one else's model."""
