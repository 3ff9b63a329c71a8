import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mgsm.store.dictionary import Dictionary
from mgsm.store.relations import StoredRelation
from mgsm.store.runs import Run, factorize, pack, unpack

numbers = st.integers(0, 12) | st.integers(0, 2**24)
pair_sets = st.sets(st.tuples(numbers, numbers), max_size=40)


def ids(values):
    return np.array(list(values), np.uint32)


def run_of(pairs):
    return Run.of(ids(s for s, _ in pairs), ids(o for _, o in pairs))


def pairs_of(run):
    return list(zip(*(half.tolist() for half in unpack(run.pairs)), strict=True))


@given(st.lists(pair_sets, max_size=8), st.lists(numbers, max_size=10))
def test_a_relation_behaves_as_a_set_of_pairs(batches, keys):
    relation, known = StoredRelation("<p>", [], Dictionary()), set()
    for batch in batches:
        assert pairs_of(relation.add(run_of(batch))) == sorted(batch - known)
        known |= batch
    for lookup, pairs in (
        (relation.objects_of, known),
        (relation.subjects_of, {(o, s) for s, o in known}),
    ):
        found = sorted(zip(*(column.tolist() for column in lookup(ids(keys))), strict=True))
        assert found == sorted(
            (row, o) for row, key in enumerate(keys) for s, o in pairs if s == key
        )
    assert pairs_of(relation.all()) == sorted(known)


@pytest.mark.parametrize("span", [50, 100_000])
def test_many_keys_at_once_find_what_a_few_at_a_time_do(span):
    random = np.random.default_rng(0)
    subjects, objects, keys = (
        random.integers(3, n, 100_000).astype(np.uint32) for n in (span, 9, span + 9)
    )
    keys[:3] = 0, 1, 2
    in_parts = [Run.of(subjects, objects).lookup(part)[1] for part in np.split(keys[:10_000], 10)]
    run = Run.of(subjects, objects)
    assert np.array_equal(run.lookup(keys[:10_000])[1], np.concatenate(in_parts))
    assert np.array_equal(
        run.contains(pack(keys, objects)), np.isin(pack(keys, objects), run.pairs)
    )


@given(st.lists(numbers))
def test_factorize_can_be_undone(values):
    unique, places = factorize(ids(values))
    assert (unique.tolist(), unique[places].tolist()) == (sorted(set(values)), values)
