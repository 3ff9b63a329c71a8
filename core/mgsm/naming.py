"""Terms as people write and read them: ``pmi:appliesTo``, ``shaft.stp#43``, ``3.5``."""

import re
from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path

from mgsm.errors import InputError
from mgsm.namespaces import RDF, RDFS
from mgsm.store.manifest import Origin, Source
from mgsm.store.runs import unpack
from mgsm.store.snapshot import Snapshot
from mgsm.terms import Triple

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
        return f"<urn:mgsm:{kind}:{digest}#{number}>"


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
    """The names of terms that are in a vocabulary's namespace but not in it, each with a hint."""
    used = {
        t
        for summary in snapshot.manifest.segments()
        for t in (*summary.predicates, *summary.classes)
    }
    ours = tuple(f"<{iri}" for iri in names.built_in.values() if iri.startswith("urn:mgsm:"))
    if unknown := sorted(term for term in terms if term.startswith(ours) and term not in used):
        vocabularies = snapshot.graph_of(
            s for source, s in snapshot.sources if source.origin is Origin.VOCABULARY
        )
        subjects = unpack(vocabularies.stored(RDFS.label).all().pairs)[0]
        defined = set(snapshot.dictionary.decode(subjects))
        for term in unknown:
            namespace = term[: term.index("#") + 1]
            siblings = [names(other) for other in defined if other.startswith(namespace)]
            is_declared = (
                snapshot.stated_graph.stored(RDF.type)
                .objects_of(snapshot.dictionary.ids(term))[0]
                .size
            )
            if siblings and term not in defined and not is_declared:
                similar = get_close_matches(names(term), siblings, 1)
                yield names(term), f"Did you mean {similar[0]}?" if similar else ""
