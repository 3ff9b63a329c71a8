"""Where design, production, stock and logistics meet: rules, shapes, named queries and the demo."""

from pathlib import Path

import mgsm
from mgsm_plant import example
from mgsm_plant.namespaces import PLANT, PLUGIN

_HERE = Path(__file__).parent
_KNOWLEDGE = _HERE / "knowledge"


@mgsm.hookimpl
def mgsm_vocabularies() -> list[mgsm.Vocabulary]:
    # Every rule is about orders or stock, so it comes in with the first of either.
    prefixes = {name: f"urn:mgsm:{name}#" for name in ("plant", "shop", "stock")}
    files = [_KNOWLEDGE / "plant.ttl", _KNOWLEDGE / "plant.swrl"]
    return [mgsm.Vocabulary(PLUGIN, prefixes, files, [_KNOWLEDGE / "shapes.ttl"], on_demand=True)]


@mgsm.hookimpl
def mgsm_queries() -> list[Path]:
    return sorted((_HERE / "queries").glob("*.rq"))


@mgsm.hookimpl
def mgsm_examples() -> list[mgsm.Example]:
    title, queries = "One plant, one graph", ["models", "plant"]
    return [mgsm.Example(title, example.write, queries, explain=PLANT.firstAfterRepair)]


@mgsm.hookimpl
def mgsm_views() -> list[mgsm.views.View]:
    from mgsm_plant.views import VIEW

    return [VIEW]
