"""SWRL as text: the syntax of Protégé's SWRL tab, with ``@prefix`` lines and names."""

import re
from collections.abc import Callable, Iterator, Mapping
from difflib import get_close_matches
from typing import NamedTuple, NoReturn, TypeVar

import pyoxigraph as ox

from mgsm.errors import InputError
from mgsm.limits import Allowance
from mgsm.namespaces import OWL, SWRLB, XSD, abbreviate
from mgsm.rules import expressions, swrl
from mgsm.rules.expressions import CARDINALITIES, FACETS, FILLERS, MAX_NESTING, Compound, Expression
from mgsm.rules.swrl import Argument, Atom, Call, SwrlRule, Variable
from mgsm.terms import lexical_form, literal

Item = TypeVar("Item")

_LOCAL = r"\w(?:[\w.]|-(?!>))*(?<!\.)"
_TOKEN = re.compile(
    rf"""(?P<space>\s+|\#[^\n]*)
    |(?P<iri><[A-Za-z][^\s<>"{{}}|^`\\:]*:[^\s<>"{{}}|^`\\]*>)
    |(?P<string>"(?:[^"\\\n]|\\.)*+")
    |(?P<variable>\?{_LOCAL})
    |(?P<number>[+-]?(?:\d+\.\d+|\.\d+|\d+)(?:[eE][+-]?\d+)?(?![\w:]))
    |(?P<name>(?:{_LOCAL})?:(?:{_LOCAL})?|@?{_LOCAL})
    |(?P<sign>->|\^\^|<=|>=|\S)""",
    re.VERBOSE,
)
_AND = ("^", "∧", ",", "°", "˚")
_SYNONYMS = {
    "sameAs": OWL.sameAs,
    "SameAs": OWL.sameAs,
    "differentFrom": OWL.differentFrom,
    "DifferentFrom": OWL.differentFrom,
    **{
        name: SWRLB[name]
        for name in (
            "equal",
            "notEqual",
            "lessThan",
            "lessThanOrEqual",
            "greaterThan",
            "greaterThanOrEqual",
        )
    },
}
# The prefixes that Protégé's SWRL tab knows without a declaration.
_SWRL_TAB = {
    "sqwrl": swrl.SQWRL,
    **{
        name: f"http://swrl.stanford.edu/ontologies/built-ins/{version}/{name}.owl#"
        for version, names in (
            ("3.3", "swrlx temporal"),
            ("3.4", "swrlm"),
            ("5.0.0", "abox rbox tbox"),
        )
        for name in names.split()
    },
}
_PLAIN_NUMBERS = {XSD.integer: r"-?\d+", XSD.decimal: r"-?\d+(\.\d+)?", XSD.boolean: "true|false"}
_EXAMPLE = "A rule reads: name: ex:Hole(?h) ^ ex:radius(?h, ?r) -> ex:SizedHole(?h)"


class _Token(NamedTuple):
    kind: str
    text: str
    line: int


def parse(text: str, prefixes: Mapping[str, str]) -> tuple[list[SwrlRule], dict[str, str]]:
    """The rules in a text, and the prefixes that it declares."""
    parser = _Parser(text, {**_SWRL_TAB, **prefixes})
    return list(parser.rules()), parser.declared


def parse_term(text: str, prefixes: Mapping[str, str]) -> str:
    """One name or literal, spelled as in a rule."""
    parser = _Parser(text, prefixes)
    term = parser.term()
    if parser.next.kind != "end":
        parser.fail("nothing more")
    return term


def term_text(term: Argument, prefixes: Mapping[str, str]) -> str:
    if isinstance(term, Variable):
        return str(term)
    for datatype, plain in _PLAIN_NUMBERS.items():
        if term.endswith(f'"^^{datatype}') and re.fullmatch(plain, lexical_form(term)):
            is_whole_decimal = datatype == XSD.decimal and "." not in lexical_form(term)
            return lexical_form(term) + ".0" * is_whole_decimal
    return abbreviate(term, prefixes)


def atom_text(atom: Atom | Call, name: Callable[[Argument], str]) -> str:
    predicate = atom.builtin if isinstance(atom, Call) else atom.predicate
    return f"{expressions.text(predicate, name)}({', '.join(map(name, atom.arguments))})"


def rule_text(rule: SwrlRule, name: Callable[[Argument], str]) -> str:
    """A rule without its name, as `parse` reads it."""
    head = rule.head or (Atom(OWL.Nothing, rule.body[0].arguments[:1]),)
    sides = (" ^ ".join(atom_text(atom, name) for atom in side) for side in (rule.body, head))
    return " -> ".join(sides).strip()


def file_text(rules: list[SwrlRule], prefixes: Mapping[str, str]) -> str:
    """A ``.swrl`` file of the rules. A disabled rule becomes a comment."""
    used = set()

    def name(term: Argument) -> str:
        text = term_text(term, prefixes)
        used.add(text.rpartition("^^")[2].partition(":")[0] if ":" in text else None)
        return text

    lines = []
    for rule in rules:
        plain = re.fullmatch(_LOCAL, rule.name)
        label = f"{rule.name if plain else literal(rule.name)}: " if rule.name else ""
        lines.append(f"{'' if rule.enabled else '# disabled: '}{label}{rule_text(rule, name)} .\n")
    header = [
        f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in prefixes.items() if prefix in used
    ]
    return "".join([*header, "\n", *lines])


def _tokens(text: str) -> Iterator[_Token]:
    line = last_line = 1
    for match in _TOKEN.finditer(text):
        if match.lastgroup != "space":
            yield _Token(str(match.lastgroup), match[0], last_line := line)
        line += match[0].count("\n")
    while True:
        yield _Token("end", "", last_line)


def _undeclared(name: str, prefix: str, known: Mapping[str, str], line: int) -> InputError:
    declare = f"@prefix {prefix}: <http://example.org/terms#> ."
    problem, remedy = f"the prefix {prefix}: of {name} is not declared", f"Declare it: {declare}"
    if not prefix:
        problem = f"{name} has no prefix"
        remedy = f"""Write ?{name} for a variable, "{name}" for text, or true or false. \
A rule's name is one word, then a colon and a space. For a term, declare {declare}"""
    elif similar := get_close_matches(prefix, known, 1):
        remedy = f"Did you mean {similar[0]}:? Else declare it: {declare}"
    return InputError(problem, line=line, remedy=remedy)


class _Parser:
    def __init__(self, text: str, prefixes: Mapping[str, str]) -> None:
        self._tokens = _tokens(re.sub(r"\r\n?", "\n", text))
        self._prefixes = dict(prefixes)
        self._allowance = Allowance(len(text), "when its names are spelled out", "Shorten them.")
        self.declared: dict[str, str] = {}
        self.next = next(self._tokens)

    def rules(self) -> Iterator[SwrlRule]:
        while self.next.kind != "end":
            if self.next.text.lower() in ("@prefix", "prefix"):
                self._prefix()
            else:
                yield self._rule()
            self._accept(".")

    def term(self) -> str:
        token = self.next
        if token.kind == "string":
            return self._string()
        if token.kind == "number":
            exact = XSD.decimal if "." in token.text else XSD.integer
            return f'"{self._take().text}"^^{XSD.double if "e" in token.text.lower() else exact}'
        if token.text in ("true", "false"):
            return literal(self._take().text == "true")
        return self._name()

    def fail(self, expected: str) -> NoReturn:
        found = repr(self.next.text[:60]) if self.next.text else "the end of the text"
        raise InputError(
            f"expected {expected}, but found {found}", line=self.next.line, remedy=_EXAMPLE
        )

    def _prefix(self) -> None:
        self._take()
        if not self.next.text.endswith(":"):
            self.fail("a prefix such as ex:")
        prefix = self._take().text[:-1]
        if self.next.kind != "iri":
            self.fail("an absolute IRI in angle brackets")
        self.declared[prefix] = self._prefixes[prefix] = self._name()[1:-1]

    def _rule(self) -> SwrlRule:
        line, name = self.next.line, ""
        if self.next.kind == "string":
            name = lexical_form(self._string())
            self._expect(":")
        elif self.next.kind == "name" and self.next.text.endswith(":"):
            name = self._take().text[:-1]
        body = () if self.next.text in ("->", "→") else self._atoms(*_AND, ".")
        if not self._accept("->", "→"):
            self.fail("'^' or '->'")
        head = self._atoms(*_AND)
        # Else a forgotten ^ in the head would be read as the start of another rule.
        if self.next.text in ("->", "→"):
            self.fail("'^' or the next rule")
        return SwrlRule(body, head, name, line=line)

    def _atoms(self, *separators: str) -> tuple[Atom | Call, ...]:
        atoms = [self._atom()]
        while self._accept(*separators):
            atoms.append(self._atom())
            if len(atoms) > swrl.MAX_ATOMS:
                problem = f"a side of a rule has more than {swrl.MAX_ATOMS} atoms"
                raise InputError(problem, line=self.next.line, remedy="Split the rule.")
        return tuple(atoms)

    def _atom(self) -> Atom | Call:
        token = self.next
        predicate = _SYNONYMS[self._take().text] if token.text in _SYNONYMS else self._primary(0)
        self._expect("(")
        arguments = tuple(self._separated(self._argument, ","))
        if not self._accept(")"):
            self.fail("',' or ')'")
        if len(arguments) > 2 and token.kind == "name" and ":" not in token.text:
            predicate = SWRLB[token.text]
        if isinstance(predicate, Compound) and len(arguments) != 1 + (
            predicate.operator == "inverse"
        ):
            raise InputError(
                "a class expression takes one argument", line=token.line, remedy=_EXAMPLE
            )
        if predicate in (OWL.sameAs, OWL.differentFrom) and len(arguments) != 2:
            raise InputError(f"{token.text} takes two arguments", line=token.line, remedy=_EXAMPLE)
        return swrl.atom(predicate, arguments)

    def _argument(self) -> Argument:
        return Variable(self._take().text[1:]) if self.next.kind == "variable" else self.term()

    def _expression(self, depth: int) -> Expression:
        def joined(operator: str, operand: Callable[[], Expression]) -> Expression:
            operands = self._separated(operand, operator)
            return operands[0] if len(operands) == 1 else Compound(operator, tuple(operands))

        return joined("or", lambda: joined("and", lambda: self._restriction(depth)))

    def _restriction(self, depth: int) -> Expression:
        first = self._primary(depth)
        if self._accept("Self"):
            return Compound("Self", (first,))
        if operator := self._accept(*FILLERS):
            return Compound(
                operator, (first, self.term() if operator == "value" else self._primary(depth))
            )
        if operator := self._accept(*CARDINALITIES):
            if not self.next.text.isdecimal():
                self.fail("a whole number")
            number = self._take().text
            filler = () if self.next.text in (")", "and", "or") else (self._primary(depth),)
            return Compound(operator, (first, number, *filler))
        return first

    def _primary(self, depth: int) -> Expression:
        if depth > MAX_NESTING:
            raise InputError(
                f"a class expression is nested over {MAX_NESTING} deep", line=self.next.line
            )
        if self._accept("not"):
            return Compound("not", (self._restriction(depth + 1),))
        if self._accept("inverse"):
            return Compound("inverse", (self._primary(depth + 1),))
        if self._accept("("):
            inner = self._expression(depth + 1)
            self._expect(")")
            return inner
        if self._accept("{"):
            members = self._separated(self.term, ",")
            self._expect("}")
            return Compound("oneOf", tuple(members))
        name = self._name()
        if not self._accept("["):
            return name
        facets = [] if self.next.text == "]" else self._separated(self._facet, ",")
        self._expect("]")
        return Compound("facets", (name, *(term for pair in facets for term in pair)))

    def _facet(self) -> tuple[str, str]:
        sign = self._accept(*FACETS) or self.fail("a facet such as >= or minLength")
        return FACETS[sign], self.term()

    def _name(self) -> str:
        if self.next.kind not in ("name", "iri"):
            self.fail("a name")
        kind, text, line = self._take()
        prefix, _, local = text.rpartition(":")
        if kind == "name" and prefix not in self._prefixes:
            raise _undeclared(text, prefix, self._prefixes, line)
        if kind == "name" and self._prefixes[prefix] == _SWRL_TAB.get(prefix):
            self.declared[prefix] = _SWRL_TAB[prefix]
        iri = text[1:-1] if kind == "iri" else self._prefixes[prefix] + local
        self._allowance.spend(len(iri))
        try:
            return str(ox.NamedNode(iri))
        except ValueError as error:
            raise InputError(f"{text} is not a valid IRI: {error}", line=line) from None

    def _string(self) -> str:
        _, text, line = self._take()
        if self._accept("^^"):
            text += f"^^{self._name()}"
        elif self.next.text.startswith("@") and self.next.text != "@prefix":
            text += self._take().text
        try:
            return str(next(ox.parse(f"<a:s> <a:p> {text} .", ox.RdfFormat.TURTLE)).object)
        except SyntaxError:
            remedy = r"Inside quotes, write a backslash as \\ and a quote as \"."
            raise InputError(
                f"{text[:60]} is not a valid literal", line=line, remedy=remedy
            ) from None

    def _separated(self, item: Callable[[], Item], *separators: str) -> list[Item]:
        items = [item()]
        while self._accept(*separators):
            items.append(item())
        return items

    def _take(self) -> _Token:
        token, self.next = self.next, next(self._tokens)
        return token

    def _accept(self, *texts: str) -> str:
        return self._take().text if self.next.text in texts else ""

    def _expect(self, text: str) -> None:
        if not self._accept(text):
            self.fail(repr(text))
