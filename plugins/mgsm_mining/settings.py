"""The defaults that the command line and the Python API share. Importing this costs nothing."""

METHODS = ("search", "dqn")
DEFAULT_METHOD = "search"
DEFAULT_THRESHOLD = 0.6
