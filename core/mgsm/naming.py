"""Terms as people write and read them: ``pmi:appliesTo``, ``shaft.stp#43``, ``3.5``."""

import re
from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path

from mgsm.errors import InputError
from mgsm.namespaces import RDF, RDFS, numbered
from mgsm.store.manifest import Origin, Source
from mgsm.store.runs import unpack
from mgsm.store.snapshot import Snapshot
from mgsm.terms import Triple
from mgsm.w3c import W3C_TERMS

_ENTITY = re.compile(r"<urn:mgsm:\w+:([0-9a-f]{16})#(\d+)>")


class Names:
    """Call it on a term for its short name. `parse` goes the other way."""

    def __init__(self, sources: Iterable[Source], built_in: Mapping[str, str]) -> None:
        sources = list(sources)
        self._files = [source for source in sources if source.origin is Origin.FILE]
        self._by_hash = {source.sha256[:16]: source for source in self._files}
        self.built_in = dict(built_in)
        meanings: dict[str, set[str]] = {}
        for source in sources:
            for prefix, iri in source.prefixes.items():
                meanings.setdefault(prefix, set()).add(iri)
        declared = {prefix: min(iris) for prefix, iris in meanings.items() if len(iris) == 1}
        self.prefixes = {**built_in, **declared, **built_in}
        """The built-in prefixes, and those that the sources declare and agree on."""

    def __call__(self, term: str) -> str:
        from mgsm.rules.swrl_text import term_text

        if source := self.source_of(term):
            return f"{source.label}#{term[term.index('#') + 1 : -1]}"
        return term_text(term, self.prefixes)

    def fact(self, fact: Triple) -> str:
        subject, predicate, object = fact
        return f"{self(subject)} {'a' if predicate == RDF.type else self(predicate)} {self(object)}"

    def source_of(self, term: str) -> Source | None:
        """The file that a numbered entity is in."""
        match = _ENTITY.fullmatch(term)
        return self._by_hash.get(match[1]) if match else None

    def parse(self, text: str) -> str:
        """The term for a name, an IRI with or without brackets, a literal, or ``FILE#NUMBER``."""
        from mgsm.rules.swrl_text import parse_term

        if text == "a":
            return RDF.type
        if text.startswith("_:"):
            return text
        if re.match(r"[a-z][a-z0-9+.-]*://|urn:", text):
            text = f"<{text}>"
        elif match := re.fullmatch(r'([^<"].*)#(\d+)', text):
            return self._entity(match[1], match[2])
        try:
            return parse_term(text, self.prefixes)
        except InputError as error:
            remedy = (
                'Write a prefixed name, an <IRI>, FILE#NUMBER, a number or "text" with its quotes.'
            )
            raise InputError(
                f"cannot read {text!r} as a term: {error.problem}", remedy=remedy
            ) from None

    def _entity(self, file: str, number: str) -> str:
        found = {(s.kind, s.sha256[:16]): s.name for s in matching_files(file, self._files)}
        if len(found) != 1:
            problem = (
                f"{file} may be {' or '.join(found.values())}"
                if found
                else f"no source is named {file}"
            )
            raise InputError(problem, remedy="Give its path as `mgsm status` shows it.")
        [(kind, digest)] = found
        return numbered(kind, digest)[number]


def matching_files(name: str, files: list[Source]) -> list[Source]:
    """The source at a path or, if there is none and no such file, those whose paths end so."""
    path = Path(name)
    exact = [source for source in files if source.name == str(path.resolve())]
    if exact or path.exists() or not path.parts:
        return exact
    return [source for source in files if Path(source.name).parts[-len(path.parts) :] == path.parts]


def undefined_terms(
    terms: Iterable[str], snapshot: Snapshot, names: Names
) -> Iterator[tuple[str, str]]:
    """The terms that are in a vocabulary's namespace but not in it, by name, each with a hint."""
    ours = tuple(f"<{iri}" for iri in names.built_in.values() if iri.startswith("urn:mgsm:"))
    for term in sorted(terms):
        namespace = term.partition("#")[0] + "#"
        if (defined := W3C_TERMS.get(namespace[1:])) and not re.fullmatch(r"<.*#(_\d+)?>", term):
            known = [f"{namespace}{name}>" for name in defined]
        elif term.startswith(ours) and not _is_known(term, snapshot):
            known = _defined_in(namespace, snapshot)
        else:
            continue
        if known and term not in known:
            similar = get_close_matches(names(term), [names(other) for other in known], 1)
            yield names(term), f"Did you mean {similar[0]}?" if similar else ""


def _is_known(term: str, snapshot: Snapshot) -> bool:
    summaries = (segment.summary for segment in snapshot.stated)
    if any(term in summary.predicates or term in summary.classes for summary in summaries):
        return True
    return any(snapshot.stated_graph.scan(snapshot.dictionary.ids(term), [RDF.type], views=False))


def _defined_in(namespace: str, snapshot: Snapshot) -> list[str]:
    vocabularies = (s for source, s in snapshot.sources if source.origin is Origin.VOCABULARY)
    labels = snapshot.graph_of(vocabularies).stored(RDFS.label).all()
    terms = snapshot.dictionary.decode(unpack(labels.pairs)[0])
    return terms.filter(terms.str.starts_with(namespace)).to_list()
