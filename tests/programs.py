"""Seeded random rule programs and graphs, and the plainest evaluator that can judge them."""

import operator
import random
from dataclasses import dataclass
from itertools import product

NODES = [f":n{number}" for number in range(7)]
CLASSES = [":A", ":B", ":C", ":D"]
LINKS = [":p", ":q", ":r", ":s"]
NUMBERS = [":u", ":v"]
COMPARISONS = {"lessThan": operator.lt, "greaterThanOrEqual": operator.ge, "notEqual": operator.ne}
ARITHMETIC = {"add": operator.add, "subtract": operator.sub, "multiply": operator.mul}


@dataclass(frozen=True)
class Rule:
    """Variables in patterns begin with ``?``. Calls are ``(built-in, *arguments)``."""

    name: str
    patterns: tuple
    calls: tuple
    head: tuple

    def swrl(self):
        def atom(s, p, o):
            return f"{o}({s})" if p == "a" else f"{p}({s}, {o})"

        calls = (f"swrlb:{name}({', '.join(map(str, rest))})" for name, *rest in self.calls)
        body = " ^ ".join([*(atom(*pattern) for pattern in self.patterns), *calls])
        return f"{self.name}: {body} -> {' ^ '.join(atom(*pattern) for pattern in self.head)}\n"


class Programs:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.rules_made = 0

    def facts(self, count):
        def fact(predicate):
            objects = CLASSES if predicate == "a" else NODES if predicate in LINKS else range(6)
            return self.pick(NODES), predicate, self.pick(objects)

        return {fact(self.pick(["a", "a", *LINKS, *NUMBERS])) for _ in range(count)}

    def axiom(self, *, equality=True):
        (a, b), (p, q) = self.random.sample(CLASSES, 2), self.random.sample(LINKS, 2)
        m, n = self.random.sample(NODES, 2)
        axioms = [
            (a, "rdfs:subClassOf", b),
            (a, "rdfs:subClassOf", b),
            (p, "rdfs:subPropertyOf", q),
            (p, "rdfs:domain", a),
            (p, "rdfs:range", a),
            (p, "owl:inverseOf", q),
            (p, "a", "owl:TransitiveProperty"),
            (p, "a", "owl:SymmetricProperty"),
        ]
        return self.pick([*axioms, (m, "owl:sameAs", n)] if equality else axioms)

    def rule(self):
        self.rules_made += 1
        nodes, numbers, patterns, calls = ["?x"], [], [], []
        for index in range(self.random.randint(1, 4)):
            known, predicate = self.pick(nodes), self.pick(["a", *LINKS, *LINKS, *NUMBERS])
            if predicate == "a":
                patterns.append((known, "a", self.pick(CLASSES)))
            elif predicate in NUMBERS:
                numbers.append(self.pick([f"?k{index}", *numbers[:1]]))
                patterns.append((known, predicate, numbers[-1]))
            else:
                other = self.pick([f"?y{index}"] * 4 + [self.pick(nodes), self.pick(NODES)])
                nodes += [other] if other[0] == "?" else []
                ends = (known, other) if self.random.random() < 0.7 else (other, known)
                patterns.append((ends[0], predicate, ends[1]))
        if numbers and self.random.random() < 0.6:
            calls.append(
                (self.pick(list(ARITHMETIC)), "?m", self.pick(numbers), self.pick([1, 2, *numbers]))
            )
            calls += [("lessThan", "?m", 9), ("greaterThanOrEqual", "?m", 0)]
            numbers.append("?m")
            if self.random.random() < 0.3:
                patterns.append(("?z", self.pick(NUMBERS), "?m"))
                nodes.append("?z")
        if numbers and self.random.random() < 0.5:
            calls.append(
                (self.pick(list(COMPARISONS)), self.pick(numbers), self.pick([3, *numbers]))
            )

        def conclusion():
            predicate = self.pick(["a", *LINKS, *(NUMBERS if numbers else ())])
            objects = CLASSES if predicate == "a" else nodes if predicate in LINKS else numbers
            return self.pick(nodes), predicate, self.pick(objects)

        head = tuple(conclusion() for _ in range(self.pick([1, 1, 2])))
        return Rule(f"r{self.rules_made}", tuple(patterns), tuple(calls), head)


def turtle(facts):
    return "".join(f"{s} {p} {o} .\n" for s, p, o in sorted(facts, key=str))


def rules_of(facts):
    """The axioms among some facts, as rules."""
    forms = {
        "rdfs:subClassOf": lambda a, b: [([("?x", "a", a)], ("?x", "a", b))],
        "rdfs:subPropertyOf": lambda p, q: [([("?x", p, "?y")], ("?x", q, "?y"))],
        "rdfs:domain": lambda p, a: [([("?x", p, "?y")], ("?x", "a", a))],
        "rdfs:range": lambda p, a: [([("?x", p, "?y")], ("?y", "a", a))],
        "owl:inverseOf": lambda p, q: [
            ([("?x", a, "?y")], ("?y", b, "?x")) for a, b in ((p, q), (q, p))
        ],
        "owl:TransitiveProperty": lambda p, _: [
            ([("?x", p, "?y"), ("?y", p, "?z")], ("?x", p, "?z"))
        ],
        "owl:SymmetricProperty": lambda p, _: [([("?x", p, "?y")], ("?y", p, "?x"))],
    }
    found = ((forms.get(o if p == "a" else p), s, o) for s, p, o in facts)
    return [
        Rule("", tuple(body), (), (head,))
        for form, s, o in found
        if form
        for body, head in form(s, o)
    ]


def solutions(rule, facts):
    """Every binding of a rule's body, by trying each fact for each pattern."""
    bindings = [{}]
    for pattern in rule.patterns:
        candidates = [fact for fact in facts if fact[1] == pattern[1]]
        unified = (unify(pattern, fact, dict(b)) for b, fact in product(bindings, candidates))
        bindings = [binding for binding in unified if binding is not None]
    for name, first, *rest in rule.calls:
        values = [(b, [b.get(argument, argument) for argument in rest]) for b in bindings]
        if name in COMPARISONS:
            bindings = [b for b, others in values if COMPARISONS[name](b[first], *others)]
        else:
            results = ((b, ARITHMETIC[name](*operands)) for b, operands in values)
            bindings = [
                {first: result} | b for b, result in results if b.get(first, result) == result
            ]
    return bindings


def unify(pattern, fact, binding):
    for argument, term in zip(pattern, fact, strict=True):
        if (binding.setdefault(argument, term) if str(argument)[0] == "?" else argument) != term:
            return None
    return binding


def conclusions(rule, facts):
    return {
        tuple(b.get(a, a) for a in pattern) for b in solutions(rule, facts) for pattern in rule.head
    }


def by_equality(facts):
    same = {(s, o) for s, p, o in facts if p == "owl:sameAs"}
    copies = {(y, "owl:sameAs", x) for x, y in same}
    for (x, y), (s, p, o) in product(same, facts):
        copies |= {(y if s == x else s, p, o), (s, p, y if o == x else o)}
    return {(s, p, o) for s, p, o in copies if p != "owl:sameAs" or s != o}


def fixpoint(facts, rules):
    rules, known = [*rules, *rules_of(facts)], set(facts)
    while new := by_equality(known).union(*(conclusions(rule, known) for rule in rules)) - known:
        known |= new
    return known


def as_text(facts):
    return {" ".join(map(str, fact)) for fact in facts}


def from_text(fact):
    subject, predicate, object = fact.split()
    return subject, predicate, object if ":" in object else int(object)
