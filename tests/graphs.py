"""Short ways for tests to write and read small graphs."""

import io

from mgsm.namespaces import PREFIXES, Namespace

EX = Namespace("http://example.org/")

# On one line, so that the line numbers in error messages are those of the test's own text.
HEADER = "".join(f"@prefix {name}: <{iri}> . " for name, iri in {**PREFIXES, "": EX}.items())


def exported(kb, format="ntriples", **options):
    buffer = io.BytesIO()
    kb.export(buffer, format, **options)
    return buffer.getvalue().decode()


def inferences(kb):
    """The inferred facts about the tests' own nodes, in short names: ``{":a a :B"}``."""
    names = kb.names()
    lines = exported(kb, inferred=True).splitlines()
    facts = (tuple(line.removesuffix(" .").split(" ", 2)) for line in lines)
    return {names.fact(fact) for fact in facts if fact[0] in EX}


def column(kb, query):
    """The sorted values of a query's one variable."""
    return sorted(value for row in kb.query(query) for value in row.values())
