"""The plugin's own terms."""

from mgsm import Namespace

PLUGIN = "stock"
RUN = "stock-plan"
PREFIXES = {"stock": "urn:mgsm:stock#"}
STOCK = Namespace(PREFIXES["stock"])
