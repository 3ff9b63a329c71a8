"""What a new Python process runs. It has imported no more than a user's program would have."""

from contextlib import chdir
from functools import cache

import mgsm
from benchmarks.features.catalogue import CHANGES, QUESTIONS
from benchmarks.measuring import seconds

_opened = cache(lambda base: mgsm.KnowledgeBase(base))


def timed_call(name, base):
    [feature] = (feature for feature in (*CHANGES, *QUESTIONS) if feature.name == name)
    with chdir(base.parent):
        return seconds(lambda: feature.call(_opened(base)))
