"""The reader against steputils, on generated files and on real ones."""

import contextlib
import re

import pyoxigraph
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from steputils import p21

import mgsm
from mgsm_step.part21 import strings
from mgsm_step.part21.exchange import Exchange
from tests.step.crafted import PART, Reading, exchange

names = st.from_regex(r"[A-Z][A-Z0-9_]{0,6}", fullmatch=True)
texts = st.text("ab '#;,()=/*$é⌀", max_size=8)
atoms = st.one_of(
    st.none(),
    st.integers(-(10**12), 10**12),
    st.floats(-1e9, 1e9).map(lambda number: round(number, 3)),
    texts,
    st.integers(1, 99).map(lambda number: p21.reference(f"#{number}")),
    names.map(lambda name: p21.enum(f".{name}.")),
)
values = st.recursive(
    atoms,
    lambda inner: (
        st.lists(inner, max_size=3).map(tuple) | st.builds(p21.typed_parameter, names, inner)
    ),
    max_leaves=6,
)
records = st.builds(p21.entity, names, st.lists(values, max_size=4))
instances = records.map(str) | st.lists(records, min_size=1, max_size=3).map(
    lambda parts: f"({''.join(map(str, parts))})"
)
layouts = st.sampled_from(["", "", " ", "\n", "\r\n\t", "/* it's (a); #1 */"])


@st.composite
def files(draw):
    """A file with comments and layout between all tokens, and the same file without them."""
    data = "".join(
        f"#{n}={body};" for n, body in enumerate(draw(st.lists(instances, max_size=5)), 1)
    )
    pieces = re.split(rf"({strings.STRING}|[(),;=])", data)
    gaps = draw(st.lists(layouts, min_size=1, max_size=7))
    spaced = "".join(piece + gaps[i % len(gaps)] for i, piece in enumerate(pieces))
    return exchange(spaced), exchange(data)


def ours(text, **options):
    """The file written again from our records, with nothing between the tokens."""
    statements = {}
    for batch in Exchange(text.encode()).records(**options):
        parameters = [[] for _ in range(len(batch.heads))]
        for record, position, value in batch.parameters.iter_rows():
            assert position == len(parameters[record])
            parameters[record].append(value)
        for (number, name, partial), texts in zip(batch.heads.rows(), parameters, strict=True):
            statements.setdefault((number, partial), []).append(
                f"{name.upper()}({','.join(texts)})"
            )
    return exchange(
        "\n".join(
            f"#{number}={('({})' if partial else '{}').format(''.join(parts))};"
            for (number, partial), parts in statements.items()
        )
    )


def theirs(text):
    return [
        str(instance) for section in p21.loads(text).data for instance in section.instances.values()
    ]


@given(files(), st.integers(16, 400))
def test_generated_files_parse_as_steputils_parses_them_in_passages_of_any_size(file, size):
    spaced, plain = file
    assert theirs(ours(spaced, passage_bytes=size)) == theirs(plain)


@settings(max_examples=50)
@given(files())
def test_any_valid_file_gives_valid_terms(file):
    lines = "".join(f"{' '.join(fact)} .\n" for fact in Reading(file[0]).facts)
    assert len(list(pyoxigraph.parse(lines, pyoxigraph.RdfFormat.N_TRIPLES))) == lines.count("\n")


@given(st.text(st.characters(codec="utf-8", min_codepoint=32)))
def test_strings_that_steputils_writes_decode_to_themselves(text):
    assert strings.decode(p21.quoted_string(text)) == text


@settings(max_examples=150)
@given(st.integers(0, len(PART)), st.integers(0, 12), st.text("#1'(),;=.$*/A ", max_size=3))
def test_a_damaged_file_is_read_or_refused_but_never_crashes(place, removed, inserted):
    with contextlib.suppress(mgsm.InputError):
        Reading(exchange(PART[:place] + inserted + PART[place + removed :]))


@pytest.mark.parametrize(
    "name",
    [
        "nist/nist_ctc_01_asme1_ap242-e1.stp",
        "assembly/as1_pe_203.stp",
        "assembly/io1-cm-214.stp",
        "misc/featuretype.STEP",
        "revisions/design_measure/creo903_plate_w_hole_UUIDS_Rev_0-1.stp",
        "vendor/FAIR_Test.stp",
    ],
)
def test_real_files_parse_as_steputils_parses_them(shared, name):
    text = (shared / "step" / name).read_text(encoding="latin-1")
    assert theirs(ours(text, passage_bytes=50_000)) == theirs(text)
