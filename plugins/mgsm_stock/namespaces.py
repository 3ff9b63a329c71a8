from mgsm import Namespace

PLUGIN = "stock"
PREFIXES = {"stock": "urn:mgsm:stock#"}
STOCK = Namespace(PREFIXES["stock"])
