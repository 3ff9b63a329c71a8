"""What OWL itself lays down about equality, difference and ``owl:Thing``."""

from collections.abc import Iterator
from dataclasses import replace

from mgsm.namespaces import MGSM, OWL, RDF
from mgsm.rules.horn import TEST, HornRule, Pattern, substitute, variables
from mgsm.rules.owl import X, Y, Z
from mgsm.rules.schema import Schema
from mgsm.rules.statements import Statement
from mgsm.rules.swrl import Argument, Call, Variable
from mgsm.terms import literal


def with_laws(statements: list[Statement], schema: Schema) -> list[Statement]:
    return [*_settle_differences(statements), *_laws(schema, statements)]


def _is_about_everything(statement: Statement) -> bool:
    """Pellet must be told of every individual for such an axiom."""
    return bool(statement.gaps and statement.triple and OWL.Thing in statement.triple[::2])


def _asks_for(statement: Statement, *end: str) -> bool:
    patterns = (pattern for rule in statement.horn for pattern in rule.patterns)
    return any(pattern.arguments[1 : 1 + len(end)] == end for pattern in patterns)


def _settle_differences(statements: list[Statement]) -> list[Statement]:
    """Differences are many, so they are derived only for rules that ask for them.

    Two individuals differ if their being the same would break a constraint. That is found here
    for constraints on two facts, and in general only by a tableau reasoner.
    """
    asking = [statement for statement in statements if _asks_for(statement, OWL.differentFrom)]
    listings = {s for s in statements if s.triple and s.triple[2] == OWL.AllDifferent}
    if not asking:
        return [replace(s, horn=s.horn[:1]) if s in listings else s for s in statements]
    if not any(rule.is_constraint for s in statements if s not in listings for rule in s.horn):
        return statements
    questions = [question for s in asking for rule in s.horn for question in _questions(rule)]

    def settled(statement: Statement) -> Statement:
        if statement in asking:
            return replace(
                statement, gaps=statement.gaps | {"some differences take a proof by cases"}
            )
        answers = (a for rule in statement.horn for q in questions for a in _answers(q, rule))
        return (
            replace(statement, horn=(*statement.horn, *answers)) if statement.triple else statement
        )

    return list(map(settled, statements))


def _questions(rule: HornRule) -> Iterator[HornRule]:
    """Each difference that a rule asks for, as the head of the rest of its body."""
    asked = [pattern for pattern in rule.patterns if pattern.predicate == OWL.differentFrom]
    rest = tuple(condition for condition in rule.body if condition not in asked)
    matched = variables(*(condition for condition in rest if not isinstance(condition, Call)))
    for pattern in asked:
        is_safe = variables(*asked) <= matched | variables(pattern)
        yield HornRule(
            rest if is_safe else tuple(c for c in rest if not isinstance(c, Call)), (pattern,)
        )


def _answers(question: HornRule, rule: HornRule) -> Iterator[HornRule]:
    """If no one individual may have two facts, then two that have one each are different."""
    match rule.patterns, rule.head:
        case [Pattern(Variable() as shared) as one, other], [head] if other.subject == shared:
            rest = [condition for condition in rule.body if condition not in (one, other)]
            if head.predicate == OWL.sameAs:
                rest.append(Pattern(head.subject, OWL.differentFrom, head.object))
            if (rule.is_constraint or head.predicate == OWL.sameAs) and shared not in variables(
                *rest
            ):
                apart: dict[Argument, Argument] = {
                    v: Variable(f"{v.name}'") for v in variables(*rule.body)
                }
                x, _, y = question.head[0].arguments
                for first, second in ((x, y), (y, x)):
                    split = (
                        substitute(one, apart | {shared: first}),
                        substitute(other, apart | {shared: second}),
                    )
                    renamed = (substitute(condition, apart) for condition in rest)
                    yield HornRule((*split, *renamed, *question.body), question.head)


def _laws(schema: Schema, statements: list[Statement]) -> list[Statement]:
    """The rules that give ``owl:sameAs``, ``owl:differentFrom`` and ``owl:Thing`` their meaning."""

    def law(text: str, *rules: HornRule) -> Statement:
        return Statement("owl", "", text, horn=rules)

    def never(text: str, *body: Pattern) -> Statement:
        return law(text, HornRule(body, (Pattern(X, MGSM.violates, literal(text)),)))

    p = Variable("p")
    same, different = Pattern(X, OWL.sameAs, Y), Pattern(X, OWL.differentFrom, Y)
    other = Call(TEST.distinct, (p, OWL.sameAs))
    chain = same, Pattern(Y, OWL.sameAs, Z), Call(TEST.distinct, (X, Z))
    laws = [
        law("owl:sameAs is symmetric", HornRule((same,), (Pattern(Y, OWL.sameAs, X),))),
        law("owl:sameAs is transitive", HornRule(chain, (Pattern(X, OWL.sameAs, Z),))),
        law(
            "the same individuals have the same facts",
            HornRule((same, Pattern(X, p, Z), other), (Pattern(Y, p, Z),)),
            HornRule((same, Pattern(Z, p, X), other), (Pattern(Z, p, Y),)),
            HornRule((Pattern(p, OWL.sameAs, Z), Pattern(X, p, Y), other), (Pattern(X, Z, Y),)),
        ),
        law(
            "owl:differentFrom is symmetric",
            HornRule((different,), (Pattern(Y, OWL.differentFrom, X),)),
        ),
        never("nothing is different from itself", Pattern(X, OWL.differentFrom, X)),
        never("owl:Nothing has no members", Pattern(X, RDF.type, OWL.Nothing)),
    ]
    if any(_asks_for(s, RDF.type, OWL.Thing) or _is_about_everything(s) for s in statements):
        kinds = (OWL.ObjectProperty, OWL.DatatypeProperty)
        declared = (name for name, kind, _ in schema.stating(RDF.type) if kind in kinds)
        bodies: list[tuple[Pattern | Call, ...]] = [
            (Pattern(X, RDF.type, Y), Call(TEST.hasIndividuals, (Y,)))
        ]
        for name in (OWL.sameAs, OWL.differentFrom, *(n for n in declared if n not in MGSM)):
            bodies += [(Pattern(X, name, Y),), (Pattern(Y, name, X),)]
        thing = (Pattern(X, RDF.type, OWL.Thing),)
        laws.append(
            law("every individual is an owl:Thing", *(HornRule(body, thing) for body in bodies))
        )
    return laws
