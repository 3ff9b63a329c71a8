"""The names and defaults that the command line and the Python API share. This imports nothing."""

ERP, NETWORK, SAC = "sba", "network", "sac"
CLASSICAL = ("negative-binomial", "bootstrap", ERP)
POLICIES = (*CLASSICAL, NETWORK, SAC)
PERIODS = ("day", "week", "month", "quarter")
DEFAULT_RATIO = 19.0
DEFAULT_HOLDING_RATE = 0.2
