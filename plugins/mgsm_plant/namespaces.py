"""The plugin's own terms."""

from mgsm import Namespace

PLUGIN = "plant"
PLANT = Namespace("urn:mgsm:plant#")
