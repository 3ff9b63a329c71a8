"""Fuzzes a parser of ours with atheris. All but a result or a worded refusal is a fault.

python -m benchmarks.fuzzing TARGET [SECONDS] [FOLDER]

The folder keeps the corpus for the next run, and an input for each fault.
"""

import hashlib
import io
import os
import random
import re
import shutil
import sys
import tempfile
import time
import traceback
import warnings
from collections import Counter, defaultdict, deque
from functools import cache, partial
from pathlib import Path
from xml.etree import ElementTree

import atheris
import polars as pl
import pyoxigraph as ox

# numba cannot compile instrumented code.
_COMPILED = ["mgsm_delay.simulation.chance", "mgsm_delay.simulation.engine"]
instrumenting = partial(atheris.instrument_imports, ["mgsm", "mgsm_delay", "mgsm_step"], _COMPILED)
with instrumenting():
    import mgsm
    import mgsm_delay
    import mgsm_step
    from mgsm.namespaces import MGSM
    from mgsm.readers import mapping
    from mgsm.rules import swrl_text
    from mgsm.store.dictionary import Dictionary
    from mgsm.store.drafting import from_frames
    from mgsm.store.manifest import Origin, Source
    from mgsm_delay import example as shop
    from mgsm_delay.reading import documents
    from mgsm_delay.simulation.generating import JobShop, simulate
    from mgsm_step import reader
    from mgsm_step.entities import schema
    from mgsm_step.example import reducer
    from mgsm_step.namespaces import Nodes
    from mgsm_step.shape.reading import Geometry

SEEDS = Path(__file__).with_name("seeds")
PLUGINS = Path(mgsm_step.__file__).parents[1]
SCRATCH = Path(tempfile.mkdtemp())
KNOWN_PREFIXES = mgsm.KnowledgeBase(SCRATCH).plugins.prefixes()
HANG_SECONDS, MEMORY_MB = 20, 2048

# One token stands in for another of its kind, so that most inputs get past the syntax.
TOKEN = re.compile(
    r"""(?P<frame>\#\d+(?==)|<\?xml.*?\?>|@prefix.*|ISO-10303-21)
    |(?P<reference>\#\d+)
    |(?P<key>(?<=key=)"[^"]*")
    |(?P<moment>"\d{4}-[^"]*")
    |(?P<string>'[^'\n]*'|"[^"\n]*")
    |(?P<slot>\{[\w :]+\})
    |(?P<variable>\?\w+)
    |(?P<enumeration>\.[A-Z_]+\.)
    |(?P<list>(?<=,)\([^()]*\))
    |(?P<number>-?\d+\.?\d*(?:E-?\d+)?)
    |(?P<class>\w*:[A-Z]\w*)
    |(?P<property>\w*:[a-z]\w*)
    |(?P<entity>[A-Z][A-Z0-9_]+(?=\())
    |(?P<syntax>\w+|->|\S)""",
    re.VERBOSE,
)
NUMBERS = ["0", "-1", "0.", "1.E-320", "1.E-160", "1.E160", "1.E308", "-1.E999", "9" * 5000]
TEXTS = ["", " ", "NaN", "-1", "1e999", "Start", "complete", "轴", "\\", "(", "{0}", "x" * 5000]
MOMENTS = ["0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59-12:00", "2026-02-30", "2026-03-02"]
EXTREMES = {
    "reference": ["#0", "#" + "9" * 18, "$", "()", "1.", "''"],
    "list": ["()", "(())", "$", "(0.,0.,0.)", "(1.E308,-1.E308,1.E308)", "((#1),#2)"],
    "number": NUMBERS,
    "moment": [f'"{moment}"' for moment in MOMENTS],
    "key": [f'"{key}"' for key in ("", "line", "due", "status", "qty", "tag", "part", "date")],
    "variable": ["1", '"a"', ":a", "rdf:nil", "swrl:Imp"],
    "class": [
        *("owl:Thing", "owl:Nothing", "swrl:Imp", "xsd:int", "xsd:int[> 1]", "{1}", "{:a}"),
        *("(not :A)", "(:A or :B)", "(:A and :B)", "(:p some :A)", "(:p only :A)", "(:p max 1 :A)"),
    ],
    "property": ["owl:sameAs", "rdf:type", "rdf:rest", "swrl:body", "(inverse :p)", "{1}"],
}


def step(content):
    """The facts, and then the shapes and poses that a comparison of revisions reads."""
    frames = list(reader.read(document("a.stp", content)))
    from_frames(frames, Dictionary(), "a")
    geometry = Geometry(content)
    for predicate, walk in (MGSM.hasRevision, geometry.shape), (MGSM.hasUsage, geometry.poses):
        for node in frames[-1].filter(predicate=predicate)["object"]:
            found = repr(walk(Nodes.number(node)))
            assert not re.search(r"[(= -](nan|inf)[,)]", found), "a number is not finite"


def step_seeds():
    # Entities that the plugin names, so that a changed type is one that something reads.
    source = "".join(path.read_text() for path in PLUGINS.glob("mgsm_step/**/*.py"))
    types = sorted(schema.declarations().keys() & set(re.findall(r'"(\w+)"', source)))
    EXTREMES["entity"] = [name.upper() for name in types]
    return [*mgsm_step.write_shaft(SCRATCH), reducer.write(SCRATCH)[-1], SEEDS / "rarer.stp"]


def swrl(content):
    """A whole commit: the rules' RDF, their lowering, and valid inferences from a few facts."""
    (path := SCRATCH / "a.swrl").write_bytes(content)
    knowledge_base().add(path)
    knowledge_base().export(inferred := io.BytesIO(), inferred=True)
    list(ox.parse(inferred.getvalue(), ox.RdfFormat.N_TRIPLES))


def swrl_seeds():
    rules, _ = swrl_text.parse(
        "\n".join(path.read_text() for path in sorted(PLUGINS.glob("**/*.swrl"))), KNOWN_PREFIXES
    )
    EXTREMES["property"] += sorted(knowledge_base().plugins.builtins())
    header, *rarer = (SEEDS / "rarer.swrl").read_text().splitlines(keepends=True)
    shipped = (swrl_text.file_text([rule], KNOWN_PREFIXES) for rule in rules[::8])
    return [header + text for text in (*shipped, *rarer)]


def xes(content):
    """The records, and the facts that the shop's ledger makes of them."""
    documents.read("xes", log := document("a.xes", content))
    export = mgsm.Export(Source("a.xes", Origin.FILE, "xes", None), log.records)
    from_frames(mgsm_delay.LEDGER.merge([export], []), Dictionary(), "a")


def xes_seeds():
    history = simulate(1, JobShop(orders=3))
    keys = {"activity": "concept:name", "station": "org:resource", "time": "time:timestamp"}
    keys["area"] = "lifecycle:transition"
    for table in shop.as_log(history), shop.as_reads(history).with_columns(activity="station"):
        log = ElementTree.Element("log")
        for (order,), rows in table.drop_nulls("order").group_by("order", maintain_order=True):
            trace = ElementTree.SubElement(log, "trace")
            ElementTree.SubElement(trace, "string", key="concept:name", value=order)
            for row in rows.head(4).drop("order").cast(pl.String).iter_rows(named=True):
                event = ElementTree.SubElement(trace, "event")
                for key, value in row.items():
                    attributes = {"key": keys.get(key, key), "value": value or ""}
                    ElementTree.SubElement(event, "string", attributes)
        ElementTree.indent(log, "")
        yield ElementTree.tostring(log, "unicode", xml_declaration=True)


def sparql(content):
    """The check, the outline, the slice and the answer."""
    knowledge_base().query(f"{content.decode(errors='replace')}\n")


def mapped(content):
    table = b"Code,Name,Rating,Open,Part No,Since\n007,Acme,4.5,yes,P-1,2026-03-02 08:00\n8,,,,,\n"
    options = {"mapping": content.decode(errors="replace")}
    from_frames(mapping.read(document("a.csv", table, options)), Dictionary(), "a")


TARGETS = {
    "step": (step, step_seeds),
    "swrl": (swrl, swrl_seeds),
    "xes": (xes, xes_seeds),
    "sparql": (sparql, lambda: sorted(PLUGINS.glob("*/queries/*.rq"))),
    "mapping": (mapped, lambda: [SEEDS / "rarer.map"]),
}


def document(name, content, options=None):
    sha256 = hashlib.sha256(content).hexdigest()
    return mgsm.Document(SCRATCH / name, content, sha256, options or {}, KNOWN_PREFIXES)


@cache
def knowledge_base():
    limits = mgsm.Limits(rounds=20, matches=100_000)
    kb = mgsm.KnowledgeBase(SCRATCH / "kb", plugins=[], limits=limits)
    prefixes = "".join(f"@prefix {prefix}: <{iri}> . " for prefix, iri in KNOWN_PREFIXES.items())
    facts = '@prefix : <urn:x:> . :a a :A ; :p :a, :b ; :n 1, 2.5, 3e0 ; :s "abc" .'
    (path := SCRATCH / "facts.ttl").write_text(prefixes + facts)
    kb.add(path)
    return kb


def mutator(seeds, accepted):
    """Swaps tokens and lines, and now and then lets libFuzzer change bytes."""
    lines = "".join(seeds).splitlines(keepends=True)
    spares = defaultdict(set)
    for token in TOKEN.finditer("".join(seeds)):
        spares[token.lastgroup].add(token[0])
    quote = min(spares["string"], default='"', key=len)[0]
    extremes = EXTREMES | {"string": [f"{quote}{text}{quote}" for text in TEXTS]}
    spares = {kind: sorted(tokens) for kind, tokens in spares.items() if tokens}

    def mutate(content, size, seed):
        chance = random.Random(seed)
        # The corpus fills with refused inputs, whose offspring are refused too.
        content = chance.choice([content, chance.choice(accepted), chance.choice(seeds).encode()])
        if chance.random() < 0.15:
            return atheris.Mutate(content, size)
        text = content.decode(errors="surrogateescape")
        tokens = list(TOKEN.finditer(text))
        kept = ("frame",) if chance.random() < 0.1 else ("frame", "syntax")
        places = [token for token in tokens if token.lastgroup not in kept]
        count = min(len(places), chance.randint(1, 2 + len(places) // 60))
        for token in sorted(chance.sample(places, count), key=lambda token: -token.start()):
            pool = chance.choice([spares, spares, extremes]).get(token.lastgroup) or [token[0]]
            text = text[: token.start()] + chance.choice(pool) + text[token.end() :]
        if chance.random() < 0.3:
            pieces = text.splitlines(keepends=True)
            at = chance.randint(0, len(pieces))
            pieces[at : at + chance.randint(0, 1)] = chance.choices(lines, k=chance.randint(0, 1))
            text = "".join(pieces)
        return text.encode(errors="surrogateescape")[:size]

    return mutate


def main(name, seconds=120, folder=SCRATCH):
    target, seeding = TARGETS[name]
    (corpus := Path(folder, name)).mkdir(parents=True, exist_ok=True)
    with instrumenting():  # Most modules are imported when they are first used.
        seeds = [seed.read_text() if isinstance(seed, Path) else seed for seed in seeding()]
        for number, seed in enumerate(seeds):
            target(seed.encode())
            (corpus / f"seed-{number}").write_text(seed)
    warnings.simplefilter("error", RuntimeWarning)
    outcomes, end = Counter(), time.monotonic() + float(seconds)
    accepted = deque((seed.encode() for seed in seeds), maxlen=50)

    def attempt(content):
        try:
            target(content)
            outcomes["read"] += 1
            accepted.append(content)
        except (mgsm.InputError, mgsm.QueryError, mgsm.ReasoningError):
            outcomes["refused"] += 1
        except (Exception, pl.exceptions.PanicException) as error:
            cause = error.__cause__ or error
            frames = traceback.extract_tb(cause.__traceback__)
            place = [frame for frame in frames if "site-packages" not in frame.filename][-1]
            fault = f"{type(cause).__name__}-{Path(place.filename).stem}-{place.lineno}"
            if fault not in outcomes:
                Path(folder, f"{name}-{fault}").write_bytes(content)
                print(f"{fault}: {cause!s:.200}", flush=True)
            outcomes[fault] += 1
        if time.monotonic() > end:
            print(f"{name}: {outcomes.total():,} inputs, {dict(outcomes)}", flush=True)
            shutil.rmtree(SCRATCH)
            os._exit(len(outcomes.keys() - {"read", "refused"}))  # libFuzzer never returns.

    flags = f"-timeout={HANG_SECONDS} -rss_limit_mb={MEMORY_MB} -max_len=65536 -verbosity=0"
    arguments = [name, str(corpus), f"-artifact_prefix={folder}/{name}-", *flags.split()]
    atheris.Setup(arguments, attempt, custom_mutator=mutator(seeds, accepted))
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
