"""The terms that files introduce, as one source.

Every file of one CAD system defines the same few. Left in each, they would make every file a part
of the class hierarchy, and so of every question.
"""

import json
from collections.abc import Callable, Iterable

from mgsm.store.manifest import Source
from mgsm.terms import Triple

FILE = "definitions/"
"""The name under which a source keeps its own."""


def dump(facts: Iterable[Triple]) -> bytes:
    return json.dumps(sorted(facts)).encode()


def kept_by(sources: Iterable[Source]) -> set[str]:
    """The hashes of their definitions."""
    return {source.files[FILE] for source in sources if FILE in source.files}


def united(hashes: Iterable[str], read: Callable[[str], bytes]) -> list[Triple]:
    return sorted({tuple(fact) for sha256 in hashes for fact in json.loads(read(sha256))})
