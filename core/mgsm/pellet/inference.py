"""Everything that Pellet concludes about individuals, and everything that it left out."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import permutations
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
import pyoxigraph as ox

from mgsm.errors import InconsistencyError, ReasoningError
from mgsm.namespaces import OWL, RDF, SWRL
from mgsm.pellet.aliases import Aliases
from mgsm.pellet.axioms import Role
from mgsm.pellet.omissions import omit
from mgsm.pellet.preparation import prepare
from mgsm.pellet.process import Pellet
from mgsm.pellet.rules import Atom, Rule
from mgsm.pellet.signature import IS_TYPING, OBJECT, PREDICATE, SUBJECT, Signature, analyse
from mgsm.terms import as_ntriples, frame

# Stands in for owl:differentFrom, which Pellet can list only by one proof per pair of individuals.
_DIFFERS = "<urn:alias#differentFrom>"
# Pellet's date and time built-ins print "02d" for the minutes of a zone: a slip in a format string.
_GARBLED_ZONE = r'^"[+-]\d\d:02d"$'


@dataclass(frozen=True)
class Conclusions:
    """The facts about individuals that follow, stated ones included, and what was left out."""

    facts: pl.DataFrame
    warnings: tuple[str, ...]


def infer(facts: pl.DataFrame, *, time_limit: float) -> Conclusions:
    """Reason over axioms, rules and facts with Pellet, for at most ``time_limit`` seconds."""
    signature = analyse(facts)
    aliases = Aliases(signature)
    signature, warnings = omit(signature, aliases)
    with TemporaryDirectory(prefix="mgsm-pellet-") as folder:
        pellet = Pellet(Path(folder, "ontology.ttl"), time_limit)
        pellet.ontology.write_bytes(as_ntriples(prepare(_with_witnesses(signature), aliases.name)))
        Path(folder, "query.rq").write_text(_query(aliases), encoding="utf-8")
        # Not `extract`, whose RDF/XML cannot hold every string, nor `realize`, which drops facts.
        result = pellet.run("query", "-q", "query.rq", "-e", "ARQ", "-o", "JSON")
        if "Ontology is inconsistent" in result.stderr:
            raise _inconsistency(pellet, aliases)
    # Built-ins that fail complain on standard output, before the answer.
    complaints, start, answer = result.stdout.rpartition('{\n  "head"')
    if result.returncode or not start:
        raise ReasoningError(
            aliases.translate(f"Pellet failed: {_error(result.stderr)}"),
            remedy="Use `mgsm reason --engine native`.",
        )
    found = _about_individuals(start + answer, aliases)
    garbled = OBJECT.str.contains(_GARBLED_ZONE)
    warnings += map(aliases.translate, _warnings(result.stderr, complaints))
    warnings += [
        f"Pellet garbled a time zone, so a value of {aliases.describe(predicate)} is left out."
        for predicate in found.filter(garbled)["predicate"]
    ]
    return Conclusions(found.filter(~garbled), tuple(dict.fromkeys(warnings)))


def _with_witnesses(signature: Signature) -> Signature:
    """Has each rule that concludes a difference also leave a fact that is cheap to ask for."""

    def witnesses(rule: Rule) -> Iterator[Atom]:
        for atom in rule.head:
            if atom.type == SWRL.DifferentIndividualsAtom:
                for pair in permutations(atom.arguments):
                    yield Atom(SWRL.IndividualPropertyAtom, _DIFFERS, pair)

    rules = [replace(rule, head=[*rule.head, *witnesses(rule)]) for rule in signature.rules]
    return replace(signature, rules=rules, kinds={**signature.kinds, _DIFFERS: [Role.OBJECT]})


def _query(aliases: Aliases) -> str:
    """Asks property by property, as an open predicate would have Pellet compare all classes."""
    predicates = " ".join([RDF.type, OWL.sameAs, *aliases.of(Role.OBJECT, Role.DATA)])
    return f"SELECT ?s ?p ?o {{ VALUES ?p {{ {predicates} }} ?s ?p ?o }}"


def _about_individuals(answer: str, aliases: Aliases) -> pl.DataFrame:
    solutions = ox.parse_query_results(answer, ox.QueryResultsFormat.JSON)
    assert isinstance(solutions, ox.QuerySolutions)
    found = frame((str(row[0]), str(row[1]), str(row[2])) for row in solutions).filter(
        SUBJECT.is_in(aliases.of(Role.INDIVIDUAL)),
        ~IS_TYPING | OBJECT.is_in(aliases.of(Role.CLASS)),
        PREDICATE.ne(OWL.sameAs) | SUBJECT.ne(OBJECT),
    )
    restored = aliases.restore(found).with_columns(PREDICATE.replace(_DIFFERS, OWL.differentFrom))
    return restored.unique().sort(pl.all())


def _warnings(log: str, complaints: str) -> Iterator[str]:
    for message in re.findall(r"(?:WARNING|SEVERE): (?:Unsupported axiom: )?(.*)", log):
        yield "Pellet: " + message.replace("IGNORING RULE Rule", "Ignoring the rule ")
    failures = re.findall(r"Function failure: (.*)\nArguments: (.*)", complaints)
    for atom, arguments in dict(failures).items():
        yield f"Pellet: {atom} has no result for some values, such as {arguments}"


def _error(log: str) -> str:
    """The last thing that Java said, less its stack trace."""
    lines = [line for line in log.splitlines() if line.strip() and not line[0].isspace()]
    return next((line for line in reversed(lines) if re.search("ERROR|Error|Exception", line)), log)


def _inconsistency(pellet: Pellet, aliases: Aliases) -> InconsistencyError:
    lines = ["Pellet found that the facts contradict the axioms."]
    with suppress(ReasoningError):  # the verdict stands, even if there is no time to explain it
        verdict = pellet.run("consistency", "--loader", "Jena").stdout
        reasons = re.findall("Reason: (?!No explanation)(.*)", verdict)
        lines += [f"  Reason: {reason}" for reason in reasons]
        _, _, proof = pellet.run("explain", "--inconsistent").stdout.partition("\n1) ")
        if axioms := [f"    {axiom.strip()}" for axiom in proof.splitlines() if axiom.strip()]:
            lines += ["  These cannot all hold:", *sorted(axioms)]
    return InconsistencyError(
        aliases.translate("\n".join(lines)), remedy="Correct or remove a fact or an axiom."
    )
