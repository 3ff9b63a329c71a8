"""How each kind of condition extends or narrows a rule's bindings."""

import re
from collections.abc import Callable, Collection

import numpy as np

from mgsm.literals import canonical
from mgsm.namespaces import MGSM, OWL, PROV, RDF, RDFS, SH, SWRL, XSD
from mgsm.rules.bindings import Bindings
from mgsm.rules.builtins import BuiltIn, Column, in_datatype, same_value
from mgsm.rules.horn import TEST, OneOf, Pattern, variables
from mgsm.rules.swrl import Argument, Call, Variable
from mgsm.store.dictionary import Ids
from mgsm.store.graph import Graph
from mgsm.store.relations import Relation
from mgsm.store.runs import NO_IDS, NO_ROWS, Mask, Rows, Run, TooManyMatchesError, factorize, unpack

Matches = tuple[Rows, dict[Variable, Ids]]
"""The rows that a condition holds for, repeated as needed, with the variables that it binds."""

_FAMILIES = [
    [f"^^{XSD[name]}" for name in ("integer", "decimal", "float", "double")],
    [f"^^{XSD[name]}" for name in ("duration", "yearMonthDuration", "dayTimeDuration")],
    ["", f"^^{XSD.anyURI}"],
]
_ZONED = rf'(?:Z|[+-]\d\d:\d\d)"\^\^(?:{XSD.dateTime}|{XSD.date}|{XSD.time})$'
_NOT_OF_INDIVIDUALS = (RDF, RDFS, OWL, SWRL, SH, PROV, MGSM)
_OF_INDIVIDUALS = (OWL.NamedIndividual, MGSM.Part, MGSM.Revision)


def match_pattern(pattern: Pattern, graph: Graph, bindings: Bindings, limit: int) -> Matches:
    if isinstance(pattern.predicate, str):
        return _match(pattern, graph.relation(pattern.predicate), bindings, limit)
    # Only equality's rules range over predicates. They copy what is stored, and the views follow.
    ends = [end for end in (pattern.subject, pattern.object) if bindings.binds(end)]
    predicates = graph.predicates(about=bindings.ids(ends[0]) if ends else None)
    parts = [(NO_ROWS, dict.fromkeys(variables(pattern) - bindings.variables, NO_IDS))]
    for predicate, number in zip(predicates, graph.dictionary.ids(*predicates), strict=True):
        if not bindings.binds(pattern.predicate):
            rows, new = _match(pattern, graph.stored(predicate), bindings, limit)
            parts.append((rows, new | {pattern.predicate: np.full(len(rows), number)}))
        elif len(named := np.flatnonzero(bindings.ids(pattern.predicate) == number)):
            some = bindings.extend(named, bindings.variables)
            rows, new = _match(pattern, graph.stored(predicate), some, limit)
            parts.append((named[rows], new))
    columns = {name: np.concatenate([new[name] for _, new in parts]) for name in parts[0][1]}
    return np.concatenate([rows for rows, _ in parts]), columns


def _match(pattern: Pattern, relation: Relation, bindings: Bindings, limit: int) -> Matches:
    subject, _, object = pattern.arguments
    if bindings.binds(subject) and bindings.binds(object):
        return np.flatnonzero(relation.holds(bindings.ids(subject), bindings.ids(object))), {}
    for known, unknown, lookup in (
        (subject, object, relation.objects_of),
        (object, subject, relation.subjects_of),
    ):
        if bindings.binds(known) and isinstance(unknown, Variable):
            if isinstance(known, str):
                found = lookup(bindings.dictionary.ids(known))[1]
                return _cross(bindings, {unknown: found}, limit)
            rows, found = lookup(bindings.ids(known), limit)
            return rows, {unknown: found}
    assert isinstance(subject, Variable) and isinstance(object, Variable)  # noqa: PT018
    subjects, objects = unpack(relation.all().pairs)
    if subject == object:
        return _cross(bindings, {subject: subjects[subjects == objects]}, limit)
    return _cross(bindings, {subject: subjects, object: objects}, limit)


def match_one_of(condition: OneOf, bindings: Bindings, limit: int) -> Matches:
    members = bindings.dictionary.ids(*condition.terms) if condition.terms else NO_IDS
    if isinstance(condition.argument, Variable) and not bindings.binds(condition.argument):
        return _cross(bindings, {condition.argument: members}, limit)
    return np.flatnonzero(np.isin(bindings.ids(condition.argument), members)), {}


def _cross(bindings: Bindings, columns: dict[Variable, Ids], limit: int) -> Matches:
    size = len(next(iter(columns.values())))
    if bindings.height == 1:
        return np.zeros(size, np.intp), columns
    if size * bindings.height > limit:
        raise TooManyMatchesError
    repeated = {name: np.tile(ids, bindings.height) for name, ids in columns.items()}
    return np.arange(bindings.height).repeat(size), repeated


def call(
    condition: Call, builtin: BuiltIn, bindings: Bindings, needed: Collection[Variable]
) -> Bindings:
    arguments = [bindings.values(a) if bindings.binds(a) else None for a in condition.arguments]
    rows, results = builtin.apply(arguments, bindings.height)
    new = {
        a: results[at]
        for at, a in enumerate(condition.arguments)
        if at in results and isinstance(a, Variable)
    }
    return bindings.extend(rows.astype(np.intp, copy=False), needed, decoded=new)


def respell(bindings: Bindings, variable: Variable) -> Bindings | None:
    """A computed value under each datatype that has it, so that a pattern finds it by value.

    None if the spellings cannot be listed, as those of a moment with a time zone cannot.
    """
    ids, places = factorize(bindings.ids(variable))
    terms = bindings.dictionary.decode(ids)
    if terms.str.contains(_ZONED).any():
        return None
    spellings = [(np.arange(len(ids), dtype=np.uint32), ids)]
    for family in _FAMILIES:
        lexical = terms.str.extract(rf'^(".*")(?:{"|".join(map(re.escape, family))})$')
        members = lexical.is_not_null().arg_true().to_numpy()
        variants = (canonical(lexical.drop_nulls() + suffix) for suffix in family if len(members))
        spellings += [(members, bindings.dictionary.encode(variant)) for variant in variants]
    rows, respelled = Run.union([Run.of(*pairs) for pairs in spellings]).lookup(places)
    return bindings.extend(rows, bindings.variables, {variable: respelled})


def _is_literal(bindings: Bindings, argument: Argument) -> Mask:
    return bindings.dictionary.is_literal(bindings.ids(argument))


def _column(bindings: Bindings, argument: Argument) -> Column:
    values = bindings.values(argument)
    return (
        values.gather(np.zeros(bindings.height, np.intp)) if isinstance(argument, str) else values
    )


def _different_values(bindings: Bindings, left: Argument, right: Argument) -> Mask:
    literals = _is_literal(bindings, left) & _is_literal(bindings, right)
    if not literals.any():
        return literals
    return literals & ~same_value(_column(bindings, left), _column(bindings, right))


def _has_individuals(bindings: Bindings, class_: Argument) -> Mask:
    ids, places = factorize(bindings.ids(class_))
    verdicts = [
        name in _OF_INDIVIDUALS or not any(name in namespace for namespace in _NOT_OF_INDIVIDUALS)
        for name in bindings.dictionary.decode(ids)
    ]
    return np.array(verdicts, np.bool_)[places]


TESTS: dict[str, Callable[..., Mask]] = {
    TEST.identical: lambda b, left, right: b.ids(left) == b.ids(right),
    TEST.distinct: lambda b, left, right: b.ids(left) != b.ids(right),
    TEST.isNode: lambda b, term: ~_is_literal(b, term),
    TEST.inDatatype: lambda b, value, datatype: in_datatype(_column(b, value), datatype),
    TEST.outsideDatatype: lambda b, value, datatype: (
        _is_literal(b, value) & ~in_datatype(_column(b, value), datatype)
    ),
    TEST.differentValues: _different_values,
    TEST.hasIndividuals: _has_individuals,
}
