"""The bridge to Pellet, the OWL 2 DL reasoner that owlready2 ships, and to owlready2 itself.

Both want OWL 2 DL, where every name has one declared role, and are given any RDF. So `axioms` and
`rules` read how each name is used, `signature` settles its roles, and `preparation` rewrites the
facts with one name per role. `inference` hands the result to Pellet, and `world` to owlready2.
"""

from mgsm.pellet.inference import Conclusions, infer
from mgsm.pellet.rules import BUILTINS
from mgsm.pellet.world import declarations, to_world

__all__ = ["BUILTINS", "Conclusions", "declarations", "infer", "to_world"]
