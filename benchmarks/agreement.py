"""Whether the native engine agrees with Pellet and Nemo: a longer run than the tests make.

python -m benchmarks.agreement [PROGRAMS]
"""

import sys
import tempfile
from pathlib import Path

import polars as pl
import pyoxigraph as ox

import mgsm
from benchmarks import peers
from benchmarks.measuring import SHARED_DATA, heading, needs, python, row, seconds
from mgsm import pellet, terms
from mgsm.literals import canonical
from mgsm.namespaces import OWL, RDF, XSD
from tests.graphs import EX, HEADER
from tests.programs import CLASSES, LINKS, NUMBERS, Programs, Rule, rules_of, turtle

_SIGNS = {
    "lessThan": "<",
    "greaterThanOrEqual": ">=",
    "notEqual": "!=",
    "add": "+",
    "subtract": "-",
    "multiply": "*",
}


def _nemo_rule(rule: Rule) -> str:
    def atom(subject, predicate, object):
        return (
            f"{object[1:]}({subject})"
            if predicate == "a"
            else f"{predicate[1:]}({subject}, {object})"
        )

    def call(name, first, *rest):
        return f"{first} {'= ' + str(rest[0]) + ' ' if rest[1:] else ''}{_SIGNS[name]} {rest[-1]}"

    body = [*(atom(*pattern) for pattern in rule.patterns), *(call(*each) for each in rule.calls)]
    text = f"{', '.join(atom(*p) for p in rule.head)} {':- ' if body else ''}{', '.join(body)} .\n"
    return text.replace(":n", "ex:n")


def _about_nodes(facts: pl.DataFrame) -> pl.DataFrame:
    return facts.filter(
        pl.col("subject").str.starts_with(f"<{EX}n"), pl.col("object") != OWL.NamedIndividual
    )


def random_program(seed: int, folder: Path) -> int:
    """Exits on a difference, and else returns the number of inferences."""
    programs = Programs(seed)
    facts, rules = programs.facts(22), [programs.rule() for _ in range(6)]
    axioms = {programs.axiom(equality=False) for _ in range(3)}
    (data := folder / "data.ttl").write_text(HEADER + turtle(facts | axioms))
    (swrl := folder / "rules.swrl").write_text(HEADER + "".join(rule.swrl() for rule in rules))
    kb = mgsm.KnowledgeBase(folder / "kb", plugins=[])
    kb.add(data, swrl)
    native = _about_nodes(kb.match())

    stated = kb.query(
        "CONSTRUCT WHERE { ?s ?p ?o }", default_graphs=[data.as_uri(), swrl.as_uri()]
    ).terms
    peers.require_equal(native, _about_nodes(_by_pellet(stated, 60)), f"Pellet (seed {seed})")

    clauses = [*(Rule("", (), (), (fact,)) for fact in facts), *rules, *rules_of(axioms)]
    tables = [name[1:] for name in (*CLASSES, *LINKS, *NUMBERS)]
    used = [
        name for name in tables if any(f":{name}" in atom for rule in clauses for atom in rule.head)
    ]
    text = f"@prefix ex: <{EX}> .\n" + "".join(map(_nemo_rule, clauses))
    (program := folder / "program.rls").write_text(
        text + "".join(f"@export {name} :- csv {{}} .\n" for name in used)
    )
    python(peers.NEMO, program, folder / "nemo", *used)
    peers.require_equal(native, peers.nemo_facts(folder / "nemo", EX), f"Nemo (seed {seed})")
    return native.height - len(facts)


def _by_pellet(stated: pl.DataFrame, time_limit: float) -> pl.DataFrame:
    facts = pellet.infer(stated, time_limit=time_limit).facts
    return _by_value(facts)


def _by_value(facts: pl.DataFrame) -> pl.DataFrame:
    """To OWL the decimal 2.0 is the integer 2, and Pellet gives either."""
    whole = canonical(facts["object"]).str.replace(
        rf'^("-?\d+"\^\^){XSD.decimal}$', f"${{1}}{XSD.integer}"
    )
    return facts.with_columns(object=whole)


def real_ontology(file: Path, folder: Path) -> tuple[object, ...]:
    """Plain ``mgsm reason`` beside Pellet on the whole file, as Oxigraph parses it."""
    kb = mgsm.KnowledgeBase(folder / "kb", plugins=[])
    took = seconds(lambda: kb.add(file))
    syntax = ox.RdfFormat.RDF_XML if file.suffix in (".owl", ".rdf") else ox.RdfFormat.TURTLE
    stated = terms.frame(
        tuple(map(str, quad.triple))
        for quad in ox.parse(path=file, format=syntax, base_iri=file.as_uri())
    )
    native, verdicts = _by_value(kb.match()), []
    for run in (lambda: _by_pellet(stated, 300), kb.reason):
        try:
            verdicts.append(run())
        except mgsm.InconsistencyError:
            verdicts.append(None)
    theirs, reasoning = verdicts
    if theirs is None or reasoning is None:
        return (
            f"{took:.2f} s",
            "inconsistent" if theirs is None else theirs.height,
            "",
            "inconsistent" if reasoning is None else "consistent",
            "",
        )

    is_named = pl.all_horizontal(~pl.all().str.starts_with("_"))
    theirs = theirs.filter(is_named)
    is_declaration = (pl.col("predicate") == RDF.type) & pl.col("object").str.starts_with(f"<{OWL}")
    inferred = kb.query(
        "CONSTRUCT WHERE { ?s ?p ?o }", default_graphs=["urn:mgsm:core#inferences"]
    ).terms
    ours = _by_value(inferred).filter(
        is_named, ~is_declaration, pl.col("subject").is_in(theirs["subject"].implode())
    )
    lacking, missing, more = (
        a.join(b, on=terms.POSITIONS, how="anti")
        for a, b in ((theirs, native), (theirs, _by_value(kb.match())), (ours, theirs))
    )
    extras = ", ".join(
        f"{n} {kb.names()(p)}" for p, n in more["predicate"].value_counts(sort=True).rows()
    )
    return f"{took:.2f} s", theirs.height, lacking.height, missing.height, extras or 0


def main(programs: int = 100) -> None:
    inferences = 0
    for seed in range(programs):
        with tempfile.TemporaryDirectory() as folder:
            inferences += random_program(seed, Path(folder))
    print(f"\n{programs} random programs, {inferences:,} inferences: Pellet and Nemo agree on all.")
    columns = (
        "Ontology",
        "`add`",
        "Pellet's facts",
        "Missing after `add`",
        "Missing after `reason`",
        "Beyond Pellet's",
    )
    heading("Facts about named individuals", *columns)
    for file in sorted(needs(SHARED_DATA / "swrl" / "ontologies").iterdir()):
        with tempfile.TemporaryDirectory() as folder:
            row(file.name, *real_ontology(file, Path(folder)))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
