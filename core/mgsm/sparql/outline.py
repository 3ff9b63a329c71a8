"""The outline of a query: its patterns and how they nest, which is all that slicing needs.

Oxigraph has found the query valid before it gets here, so this only recognises. On anything that
it does not know it raises `UnfamiliarError`, and the slice is then the whole graph.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count

import pyoxigraph as ox

from mgsm.namespaces import RDF

Node = str
"""A term, or a variable as ``?name``."""


@dataclass(frozen=True)
class Path:
    """A property path. ``operator`` is one of ``^ / | * + ?``, or ``!`` for any predicate."""

    operator: str
    operands: tuple["Path | Node", ...] = ()


@dataclass(frozen=True)
class Link:
    subject: Node
    path: Path | Node
    object: Node


@dataclass
class Group:
    """What stands between two braces."""

    links: list[Link] = field(default_factory=list)
    values: list[tuple[Node, list[Node]]] = field(default_factory=list)
    """Variables that a VALUES block binds in every row."""
    children: list[tuple["Group", set[Node]]] = field(default_factory=list)
    """Nested groups, each with the variables whose values here limit what matters there."""
    graph: Node | None = None
    is_plain: bool = True
    """Whether it holds nothing but its links."""

    def walk(self) -> Iterator["Group"]:
        yield self
        for child, _ in self.children:
            yield from child.walk()

    def bound(self) -> set[Node]:
        """The variables that every solution binds, as far as the group has been read."""
        nodes = (node for link in self.links for node in (link.subject, link.path, link.object))
        return {n for n in nodes if isinstance(n, str) and is_variable(n)} | {
            name for name, _ in self.values
        }


@dataclass
class Outline:
    prologue: str
    form: str
    head: list[str]
    """The tokens between the form's keyword and the pattern."""
    where: Group
    tail: list[str]
    tail_start: int
    default_graphs: list[Node]
    named_graphs: list[Node]
    constants: set[str]
    """The spelling in the query of every term in the patterns and the dataset."""
    variables: list[Node]


class UnfamiliarError(Exception):
    pass


def is_variable(node: Node) -> bool:
    return node[0] == "?"


_NAME = r"[\w\u00B7\u0300-\u036F\u203F\u2040]"
_LOCAL = rf"(?:{_NAME}|[:-]|%[0-9A-Fa-f]{{2}}|\\\S)"
SPACE = re.compile(r"(?:\s+|#[^\n\r]*)*")
TOKEN = re.compile(
    rf"""(?P<iri><[^\x00-\x20<>"{{}}|^`]*>)
    |(?P<string>"{{3}}(?:"{{0,2}}(?:[^"\\]|\\.))*"{{3}}|'{{3}}(?:'{{0,2}}(?:[^'\\]|\\.))*'{{3}}
        |"(?:[^"\\\n\r]|\\.)*+"|'(?:[^'\\\n\r]|\\.)*+')
    |(?P<variable>[?$]{_NAME}+)
    |(?P<blank>_:{_NAME}(?:\.*(?:{_NAME}|-))*)
    |(?P<number>-?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)[eE][+-]?[0-9]+|[0-9]*\.[0-9]+|[0-9]+))
    |(?P<name>(?:[^\W\d_](?:\.*(?:{_NAME}|-))*)?:(?:(?!-){_LOCAL}(?:\.*{_LOCAL})*)?)
    |(?P<word>[A-Za-z]\w*)
    |(?P<language>@[A-Za-z]+(?:-+[A-Za-z0-9]+)*)
    |(?P<sign>\^\^|.)
    |(?P<end>)""",
    re.VERBOSE | re.DOTALL,
)
OPERANDS = ("iri", "string", "variable", "number", "name", "language")
_GROUP_WORDS = ("OPTIONAL", "MINUS", "GRAPH", "FILTER", "BIND", "VALUES")


def outline(query: str, prefixes: Mapping[str, str]) -> Outline:
    try:
        return _Parser(query, prefixes).query()
    except RecursionError:
        raise UnfamiliarError from None


def resolve(outline: Outline, prefixes: Mapping[str, str], base: str | None) -> dict[str, str]:
    """The term for each constant, exactly as Oxigraph reads and canonicalises it."""
    spellings = list(outline.constants)
    rows = " ".join(f"({number} {text} )" for number, text in enumerate(spellings))
    query = f"{outline.prologue}\nSELECT ?n ?term {{ VALUES (?n ?term) {{ {rows} }} }}"
    try:
        solutions = ox.Store().query(query, prefixes=dict(prefixes), base_iri=base)
    except SyntaxError:
        raise UnfamiliarError from None
    assert isinstance(solutions, ox.QuerySolutions)
    return {spellings[int(row["n"].value)]: str(row["term"]) for row in solutions}


class _Parser:
    def __init__(self, query: str, prefixes: Mapping[str, str]) -> None:
        self._query = query
        self._prefixes = set(prefixes)
        self._constants: set[str] = set()
        self._variables: dict[Node, None] = {}
        self._fresh = (f"?.{number}" for number in count())
        self._start = self._end = 0
        self._kind = self._text = ""
        self._take()

    def query(self) -> Outline:
        while keyword := self._accept("BASE", "PREFIX"):
            if keyword == "PREFIX":
                self._prefixes.add(self._take().partition(":")[0])
            self._take()
        prologue = self._query[: self._start]
        form = self._expect("SELECT", "CONSTRUCT", "DESCRIBE", "ASK")
        if form == "CONSTRUCT" and self._at("{"):
            self._skip_template()
        where = Group()
        head = self._expressions(
            where, until=("FROM", "WHERE", "{", "", "ORDER", "LIMIT", "OFFSET")
        )
        if form == "DESCRIBE":
            self._constants.update(token for token in head if token[0] not in "?*")
        datasets: dict[str, list[Node]] = {"": [], "NAMED": []}
        while self._accept("FROM"):
            datasets[self._accept("NAMED")].append(self._iri())
        if self._accept("WHERE") or self._at("{"):
            self._group(where)
        tail_start, tail = self._start, self._expressions(where, until=("",))
        return Outline(
            prologue,
            form,
            head,
            where,
            tail,
            tail_start,
            datasets[""],
            datasets["NAMED"],
            self._constants,
            list(self._variables),
        )

    def _group(self, group: Group) -> Group:
        self._expect("{")
        if self._accept("SELECT"):
            self._expressions(group, until=("WHERE", "{"))
            self._accept("WHERE")
            self._nest(group, self._group(Group()), set())
            self._expressions(group, until=("}",))
        # Joined groups and filters apply to the whole group, wherever in it they stand.
        throughout: set[Node] = set()
        while not self._accept("}"):
            keyword = self._accept(*_GROUP_WORDS)
            group.is_plain &= not keyword
            if keyword in ("OPTIONAL", "MINUS"):
                self._nest(group, self._group(Group()), group.bound())
            elif keyword == "GRAPH":
                self._nest(group, self._group(Group(graph=self._node())), throughout)
            elif keyword in ("FILTER", "BIND"):
                self._constraint(group, throughout if keyword == "FILTER" else group.bound())
            elif keyword == "VALUES":
                group.values += self._values()
            elif self._at("{") or self._accept("UNION"):
                self._nest(group, self._group(Group()), throughout)
            elif not self._accept("."):
                self._properties(group, self._object(group))
        throughout |= group.bound()
        return group

    def _nest(self, group: Group, child: Group, shared: set[Node]) -> None:
        group.children.append((child, shared))
        group.is_plain = False

    def _constraint(self, group: Group, shared: set[Node]) -> None:
        if self._accept("NOT") or self._at("EXISTS"):
            self._expect("EXISTS")
            self._nest(group, self._group(Group()), shared)
            return
        if not self._at("("):
            self._take()
        self._expect("(")
        self._expressions(group, until=(")",), shared=shared, depth=1)
        self._expect(")")

    def _expressions(
        self, group: Group, until: tuple[str, ...], shared: set[Node] | None = None, depth: int = 0
    ) -> list[str]:
        """Pass over expressions and modifiers, taking only the patterns of EXISTS from them."""
        tokens, outermost, after_operand = [], depth, False
        while depth > outermost or not self._at(*until):
            if self._kind == "iri" and after_operand and depth:
                self._kind, self._end = "sign", self._start + 1  # The < of a comparison.
            after_operand = self._kind in OPERANDS or self._at(")", "TRUE", "FALSE")
            depth += self._at("(") - self._at(")")
            if self._at("", "{", "}"):
                raise UnfamiliarError
            if self._accept("EXISTS"):
                self._nest(group, self._group(Group()), set() if shared is None else shared)
                tokens.append("EXISTS")
            elif self._accept("VALUES"):
                self._values()
                tokens.append("VALUES")
            else:
                tokens.append(self._variable() if self._kind == "variable" else self._take())
        return tokens

    def _values(self) -> list[tuple[Node, list[Node]]]:
        names = []
        self._accept("(")
        while self._kind == "variable":
            names.append(self._variable())
        self._accept(")")
        self._expect("{")
        cells = []
        while not self._accept("}"):
            if not self._accept("(", ")"):
                cells.append(self._accept("UNDEF") or self._node())
        columns = ((name, cells[index :: len(names)]) for index, name in enumerate(names))
        return [(name, column) for name, column in columns if "UNDEF" not in column]

    def _skip_template(self) -> None:
        while not self._accept("}"):
            if not self._take():
                raise UnfamiliarError

    def _properties(self, group: Group, subject: Node) -> None:
        while self._kind in ("variable", "iri", "name") or self._text in ("a", "^", "!", "("):
            path = self._variable() if self._kind == "variable" else self._path()
            self._link(group, subject, path, self._object(group))
            while self._accept(","):
                self._link(group, subject, path, self._object(group))
            if not self._at(";"):
                return
            while self._accept(";"):
                pass

    def _link(self, group: Group, subject: Node, path: Path | Node, object: Node) -> None:
        match path:
            case Path("^", (inner,)):
                self._link(group, object, inner, subject)
            case Path("/", steps):
                nodes = [subject, *(next(self._fresh) for _ in steps[1:]), object]
                for index, step in enumerate(steps):
                    self._link(group, nodes[index], step, nodes[index + 1])
            case _:
                group.links.append(Link(subject, path, object))

    def _path(self, operators: str = "|/") -> Path | Node:
        operands = [self._path(operators[1:]) if operators[1:] else self._step()]
        while self._accept(operators[0]):
            operands.append(self._path(operators[1:]) if operators[1:] else self._step())
        return Path(operators[0], tuple(operands)) if operands[1:] else operands[0]

    def _step(self) -> Path | Node:
        if self._accept("^"):
            return Path("^", (self._step(),))
        step: Path | Node
        if self._accept("!"):
            self._accept("^")
            if self._take() == "(":
                while self._take() not in (")", ""):
                    pass
            step = Path("!")
        elif self._accept("("):
            step = self._path()
            self._expect(")")
        else:
            step = self._constant(RDF.type) if self._accept("A") else self._iri()
        if self._at("+") and self._query[self._end : self._end + 1] in "0123456789.":
            raise UnfamiliarError  # A signed number, or a repeated path and a number?
        repeat = self._accept("*", "+", "?")
        return Path(repeat, (step,)) if repeat else step

    def _object(self, group: Group) -> Node:
        if self._accept("["):
            self._properties(group, node := next(self._fresh))
            self._expect("]")
            return node
        if self._accept("("):
            cells = [next(self._fresh)]
            while not self._accept(")"):
                self._link(group, cells[-1], self._constant(RDF.first), self._object(group))
                cells.append(self._constant(RDF.nil) if self._at(")") else next(self._fresh))
                self._link(group, cells[-2], self._constant(RDF.rest), cells[-1])
            return cells[0] if cells[1:] else self._constant(RDF.nil)
        return self._node()

    def _node(self) -> Node:
        if self._kind == "variable":
            return self._variable()
        if self._kind == "blank":
            return f"?{self._take()}"
        if self._kind == "number" or self._at("TRUE", "FALSE"):
            return self._constant(self._take())
        if self._kind != "string":
            return self._iri()
        text = self._take()
        if self._kind == "language":
            return self._constant(text + self._take())
        return self._constant(f"{text}^^{self._iri()}" if self._accept("^^") else text)

    def _iri(self) -> Node:
        # An unknown prefix is a keyword that touches a name, as in GRAPH:g.
        if self._kind != "iri" and (
            self._kind != "name" or self._text.partition(":")[0] not in self._prefixes
        ):
            raise UnfamiliarError
        return self._constant(self._take())

    def _variable(self) -> Node:
        self._variables.setdefault(name := f"?{self._take()[1:]}")
        return name

    def _constant(self, text: str) -> Node:
        self._constants.add(text)
        return text

    def _take(self) -> str:
        taken = self._text
        space = SPACE.match(self._query, self._end)
        token = TOKEN.match(self._query, space.end() if space else self._end)
        assert token
        self._kind, self._text, (self._start, self._end) = (
            str(token.lastgroup),
            token[0],
            token.span(),
        )
        return taken

    def _at(self, *texts: str) -> bool:
        return self._kind in ("word", "sign", "end") and self._text.upper() in texts

    def _accept(self, *texts: str) -> str:
        return self._take().upper() if self._at(*texts) else ""

    def _expect(self, *texts: str) -> str:
        if not self._at(*texts):
            raise UnfamiliarError
        return self._take().upper()
