"""The plugin's own terms."""

from mgsm import Namespace

PLUGIN = "mining"
MINING = Namespace("urn:mgsm:mining#")
PREFIXES = {"mining": str(MINING)}
