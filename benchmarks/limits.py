"""Gives ``mgsm`` generated files past each limit, and extreme ones within them, in capped memory.

python -m benchmarks.limits [PATTERN]
"""

import gzip
import io
import os
import re
import shutil
import struct
import subprocess
import sys
import tempfile
import time
import zipfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import psutil
import xlsxwriter

import mgsm
from benchmarks.measuring import MGSM, heading, row

CAP_BYTES, CAP_SECONDS = 2**30, 10
GROWTH, NOISE = 4, {"seconds": 0.75, "peak_bytes": 50e6}
"""A file grows fourfold. What that adds to the cost may grow twice as much, and by this noise."""

MB = 2**20
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
OWL = "http://www.w3.org/2002/07/owl#"
TURTLE = f"@prefix : <urn:x:> . @prefix owl: <{OWL}> .\n"
FACTS = TURTLE + ":a a :A ; :p :a ."
EVENT = '<event><string key="concept:name" value="Cut"/>'
EVENT += '<date key="time:timestamp" value="2026-03-02T08:00:00"/></event>'
LOG = "order,activity,end\n"


def each(template, count, separator=""):
    """The template for every number ``@``, with ``@+`` for the next."""
    numbered = (template.replace("@+", str(n + 1)).replace("@", str(n)) for n in range(count))
    return separator.join(numbered)


def nested(opening, middle, closing, depth):
    return opening * depth + middle + closing * depth


def step(data):
    return f"ISO-10303-21;HEADER;ENDSEC;DATA;{data}ENDSEC;END-ISO-10303-21;"


def rdf_xml(body, entities=""):
    root = f'<r:RDF xmlns:r="{RDF}" xmlns="urn:x:">{body}</r:RDF>'
    return f"<!DOCTYPE r:RDF [{entities}]>{root}"


def owl_xml(body, entities=""):
    return f'<!DOCTYPE Ontology [{entities}]><Ontology xmlns="{OWL}">{body}</Ontology>'


def xes(body):
    return f'<log><trace><string key="concept:name" value="A"/>{EVENT}{body}</trace></log>'


def ask(pattern):
    return f"PREFIX : <urn:x:> ASK {{ {pattern} }}"


def archive(members):
    """Each member is given in pieces."""
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as file:
        for name, pieces in members.items():
            with file.open(name, "w") as member:
                member.writelines(piece.encode() for piece in pieces)
    return packed.getvalue()


def gzipped(start, megabytes):
    return gzip.compress(start.encode()) + gzip.compress(b" " * MB) * megabytes


def workbook(*rows):
    with xlsxwriter.Workbook(packed := io.BytesIO()) as book:
        book.add_worksheet().write(0, 0, "order")
    with zipfile.ZipFile(packed) as file:
        members = {name: [file.read(name).decode()] for name in file.namelist()}
    sheet = ["<worksheet><sheetData>", *rows, "</sheetData></worksheet>"]
    return archive(members | {"xl/worksheets/sheet1.xml": sheet})


def model_3mf(triangles, copies, padding=()):
    corners = each('<vertex x="@" y="@@" z="1@@@"/>', 3)
    faces = '<triangle v1="0" v2="1" v3="2"/>' * triangles
    mesh = f"<mesh><vertices>{corners}</vertices><triangles>{faces}</triangles></mesh>"
    build = '<item objectid="1"/>' * copies
    model = f'<model><resources><object id="1">{mesh}</object></resources><build>{build}</build>'
    return archive({"3D/3dmodel.model": [model, *padding, "</model>"]})


DOUBLING = '<!ENTITY e0 "laugh">' + each('<!ENTITY e@+ "&e@;&e@;">', 32)
FIRST_CELL = '<row r="1"><c r="A1"><v>1</v></c></row>'
LAST_CELL = '<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'
PRODUCT = """#2=PRODUCT_DEFINITION_FORMATION('','',#1);#3=PRODUCT_DEFINITION('','',#2,$);
#4=NEXT_ASSEMBLY_USAGE_OCCURRENCE('','','',#3,#3,$);"""
MULTIPLYING = f"""#1=ANGULARITY_TOLERANCE('','',$,$,({"#2," * 999}#2));
#2=DATUM_SYSTEM('','',$,$,({"#3," * 999}#3));
#3=DATUM_REFERENCE_COMPARTMENT('','',$,$,({"#3," * 999}#3),$);"""
LONG_IRI = f"urn:{'x' * 100_000}:"

# By file name: its content, or the size of a file of zeros; and what the refusal must say.
PAST = {
    "2 GB.stp": (lambda: 2**31, "at most"),
    "2 GB of spaces, gzipped.stpz": (lambda: gzipped("", 2048), "more than"),
    "300 MB of spaces, zipped.stpz": (lambda: archive({"a": [" " * MB] * 300}), "more than"),
    "lists that multiply.stp": (lambda: step(MULTIPLYING), "references"),
    "many attributes.stp": (lambda: step(f"#1=A({'1,' * 10**6}1);"), "attributes"),
    "a complex instance of many records.stp": (
        lambda: step(f"#1=(DATUM(){each('A@()', 10**5)});"),
        "records",
    ),
    "deep.swrl": (lambda: TURTLE + nested("(", ":A", ")", 10**6), "nested"),
    "many atoms.swrl": (lambda: TURTLE + each(":p(?x@, ?x@+)", 10**5, "^") + "->:B(?x0)", "atoms"),
    "a long prefix.swrl": (
        lambda: f"@prefix : <{LONG_IRI}> ." + each(":A@(?x) -> :B(?x) .", 10**5),
        "spelled out",
    ),
    "a long prefix.ttl": (
        lambda: f"@prefix : <{LONG_IRI}> ." + each(":a :p :@ .", 10**5),
        "spelled out",
    ),
    "deep triple terms.ttl": (
        lambda: TURTLE + ":a :p " + nested("<<( :a :p ", ":a", " )>>", 10**5) + ".",
        "triple terms",
    ),
    "deep triple terms.nt": (
        lambda: "<a:a> <a:p> " + nested("<<( <a:a> <a:p> ", "<a:a>", " )>>", 10**5) + " .",
        "triple terms",
    ),
    "a long string.ttl": (lambda: f'{TURTLE}:a :p "{"x" * 40 * MB}" .', "16 MB"),
    "deep.rdf": (lambda: rdf_xml(nested("<A><p>", "", "</p></A>", 10**5)), "nested"),
    "deep.jsonld": (lambda: nested('{"urn:x:p":', "1", "}", 10**5), "nested"),
    "entities that double.rdf": (lambda: rdf_xml("<A><p>&e32;</p></A>", DOUBLING), "entit"),
    "unused entities that double.rdf": (lambda: rdf_xml("<A/>", DOUBLING), "entit"),
    "entities that double.owx": (lambda: owl_xml("<Import>&e32;</Import>", DOUBLING), "entit"),
    "deep.owx": (lambda: owl_xml(nested("<Annotation>", "", "</Annotation>", 10**5)), "nested"),
    "entities that double.xes": (lambda: f"<!DOCTYPE log [{DOUBLING}]><log/>", "entity"),
    "a long default attribute.xes": (
        lambda: f'<!DOCTYPE log [<!ATTLIST a b CDATA "{"x" * MB}">]>' + xes("<a/>" * 10**6),
        "default",
    ),
    "deep.xes": (lambda: "<log>" + "<list>" * 10**6, "nested"),
    "many keys.xes": (lambda: xes(each('<int key="@"/>', 10**6)), "keys"),
    "5 GB of spaces.xes.gz": (lambda: gzipped("<log>", 5000), "more than"),
    "a value of 100 MB.xes": (lambda: xes(f'<id key="a" value="{"x" * 100 * MB}"/>'), "tag"),
    "a long value for every event.xes": (
        lambda: xes(f'<id key="a" value="{"x" * MB}"/>' + EVENT * 10**4),
        "grow",
    ),
    "2 GB.csv": (lambda: 2**31, "at most"),
    "a cell of 10 MB.csv": (lambda: LOG + "x" * 10 * MB, "limit"),
    "600 MB of spaces.xlsx": (lambda: workbook(*[" " * MB] * 600), "more than"),
    "cells in opposite corners.xlsx": (lambda: workbook(FIRST_CELL, LAST_CELL), "cells"),
    "one cell in the far corner.xlsx": (lambda: workbook(LAST_CELL), "cells"),
    "600 MB of spaces.3mf": (lambda: model_3mf(1, 1, [" " * MB] * 600), "unpacked"),
    "one body placed often.3mf": (lambda: model_3mf(50_000, 1000), "triangles"),
    "a false count.stl": (
        lambda: bytes(80) + struct.pack("<I", 2**32 - 1) + bytes(50),
        "cut short",
    ),
    "a false count.ply": (
        lambda: (
            f"ply\nformat ascii 1.0\nelement vertex {10**12}\nproperty float x\nend_header\n1\n"
        ),
        "valid|cut short",
    ),
    "deep.rq": (lambda: ask(nested("{", "", "}", 10**5)), "nested"),
    "deep triple terms.rq": (
        lambda: ask("?s :p " + nested("<< :a :p ", ":a", " >>", 10**5)),
        "nested",
    ),
    "nested calls.rq": (lambda: ask(f"FILTER ({nested('SUBSTR(', '1', ',1)', 50)})"), "SUBSTR"),
    **{
        f"many {name}.rq": (lambda pattern=pattern: ask(pattern()), "operators")
        for name, pattern in {
            "patterns": lambda: each("?s :p ?o@ . ", 10**5),
            "patterns with no spaces": lambda: each(":a :p ?o@.", 10**5),
            "objects": lambda: "?s :p " + each("?o@", 10**5, ","),
            "members of a list": lambda: f"?s :p ({each('?o@ ', 10**5)})",
            "groups": lambda: "{ ?s :p ?o }" * 10**5,
            "subtractions": lambda: f"FILTER (1{'-1' * 10**5})",
            "negations": lambda: f"FILTER ({'!' * 10**5}true)",
            "bindings": lambda: f"SELECT {each('(1 AS ?v@)', 10**5)} {{}}",
            "conjunctions with no spaces": lambda: f"FILTER (1<2{'&&1' * 10**5}&&2>1)",
        }.items()
    },
}

# By file name: its content for a size, and the largest size.
WITHIN = {
    "a long string.stp": (lambda n: step(f"#1=PRODUCT('P','{'x/*' * n}');{PRODUCT}"), 2 * 10**6),
    "a long string in a list.stp": (
        lambda n: step(f"#1=MATERIAL_DESIGNATION(('{'x' * n}'),());"),
        2 * 10**7,
    ),
    "a long list.stp": (lambda n: step(f"#1=EDGE_LOOP('',({each('#@', n, ',')}));"), 10**6),
    "deep lists.stp": (lambda n: step(f"#1=A({nested('(B(', '#1', '))', n)});"), 10**6),
    "many comments.stp": (lambda n: step("/**/" * n), 10**6),
    "many empty statements.stp": (lambda n: step(";" * n), 400_000),
    "many unknown entities.stp": (lambda n: step(each("#@=A@(1);", n)), 20_000),
    "a chain of features.stp": (lambda n: step(each("#@=SHAPE_ASPECT('','',#@+,.T.);", n)), 40_000),
    "a long string.swrl": (lambda n: f'{TURTLE}:A(?x) -> :s(?x, "{"x" * n}")', 8 * 10**6),
    "a long set.swrl": (lambda n: f"{TURTLE}{{{each(':a@', n, ',')}}}(?x) -> :B(?x)", 40_000),
    "many operands.swrl": (
        lambda n: f"{TURTLE}(:A and {each('(:p some :A)', n, ' and ')})(?x) -> :B(?x)",
        4000,
    ),
    "many arguments.swrl": (
        lambda n: f"{TURTLE}:A(?x) -> sqwrl:select({each('?v@', n, ',')})",
        20_000,
    ),
    "an unclosed IRI.swrl": (lambda n: "<" + "a:" * n, 10**6),
    "many rules.swrl": (lambda n: TURTLE + each(":A@(?x) -> :A@+(?x) .", n), 4000),
    "many rules of one class.swrl": (
        lambda n: TURTLE + each(":A(?x) ^ :A@(?x) -> :A(?x) .", n),
        4000,
    ),
    "many atoms.swrl": (lambda n: TURTLE + each(":p(?x@, ?x@+)", n, "^") + "->:p(?x0,:b)", 300),
    "a long string.ttl": (lambda n: f'{TURTLE}:a :p "{"x" * n}" .', 16 * 10**6),
    "a long list.ttl": (lambda n: f"{TURTLE}:a :p ({each(':a@ ', n)}) .", 200_000),
    "deep.ttl": (lambda n: f"{TURTLE}:a :p {nested('[ :p ', '1', ']', n)} .", 400_000),
    "deep.trig": (lambda n: f"{TURTLE}:g {{ :a :p {nested('(', '', ')', n)} }}", 200_000),
    "a class expression that doubles.ttl": (
        lambda n: (
            TURTLE
            + ":B owl:equivalentClass _:c0 ."
            + each("_:c@ owl:intersectionOf (_:c@+ _:c@+) .", n)
            + f"_:c{n} owl:unionOf (:A :C) ."
        ),
        60,
    ),
    "many predicates.nt": (lambda n: each("<a:a> <a:p@> <a:a> .\n", n), 40_000),
    "a long line.nq": (lambda n: f'<a:a> <a:p> "{"x " * n}" <a:g> .', 4 * 10**6),
    "a long list.jsonld": (lambda n: f'{{"urn:x:p": [{each("@", n, ",")}]}}', 400_000),
    "deep.rdf": (lambda n: rdf_xml(nested("<A><p>", "", "</p></A>", n)), 2496),
    "deep.jsonld": (lambda n: nested('{"urn:x:p":', "1", "}", n), 200),
    "a long text.rdf": (lambda n: rdf_xml(f"<A><p>{'x' * n}</p></A>"), 4 * 10**7),
    "a long text.owx": (
        lambda n: owl_xml(
            '<Annotation><AnnotationProperty IRI="a:p"/>'
            f"<Literal>{'x&amp;' * n}</Literal></Annotation>"
        ),
        4 * 10**6,
    ),
    "a long trace.xes": (lambda n: xes(EVENT * n), 100_000),
    "a long value.xes": (lambda n: xes(f'<id key="a" value="{"x" * n}"/>'), 8 * MB),
    "many columns.csv": (
        lambda n: f"{LOG[:-1]},{each('c@', n, ',')}\nA,Cut,2026-03-02{',1' * n}",
        16_000,
    ),
    "a long cell.csv": (lambda n: f"{LOG}A,{'x.' * n},2026-03-02", 60_000),
    "a long list of values.rq": (
        lambda n: ask(f"VALUES ?s {{ {each(':a@ ', n)} }} ?s :p ?o"),
        100_000,
    ),
    "a long IN.rq": (lambda n: ask(f"?s :p ?o FILTER (?o IN ({each('-@', n, ',')}))"), 40_000),
    "a long string.rq": (lambda n: ask(f'?s :p "{"x" * n}"'), 2 * 10**6),
    "a long name.rq": (lambda n: ask(f"?s :p :{'a-' * n}a"), 400_000),
    "much space.rq": (lambda n: " " * n + "SELEC", 400_000),
    "nested brackets.rq": (lambda n: ask(f"FILTER ({nested('(', 'true', ')', n)})"), 196),
    "nested nodes.rq": (lambda n: ask(f"?s :p {nested('[ :p ', '?o', ']', n)}"), 196),
}


@dataclass(frozen=True)
class Outcome:
    status: int
    message: str
    seconds: float
    peak_bytes: int
    is_unchanged: bool

    @property
    def is_clean(self):
        return self.status in (0, 1) and not re.search("Traceback|plugin .* failed", self.message)


def given(name, content):
    """What the command makes of a file. It is killed when it passes the cap."""
    with tempfile.TemporaryDirectory() as scratch:
        path, kb, errors = (Path(scratch, each) for each in (name, "kb", "errors"))
        if isinstance(content, int):
            path.touch()
            os.truncate(path, content)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        shutil.copytree(small_base().name, kb)
        before = (kb / "manifest.json").read_bytes()
        command = [MGSM, "--kb", kb, "query" if path.suffix == ".rq" else "add", path]
        with errors.open("wb") as file:
            child = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=file)
        peak = seconds = 0
        while child.poll() is None:
            peak, seconds = max(peak, child.memory_info().rss), sum(child.cpu_times()[:2])
            if peak > CAP_BYTES or seconds > CAP_SECONDS:
                child.kill()
            time.sleep(0.005)
        message = errors.read_text().replace(str(path), "it").strip()
        is_unchanged = before == (kb / "manifest.json").read_bytes()
        return Outcome(child.returncode, message, seconds, peak, is_unchanged)


@cache
def small_base():
    folder = tempfile.TemporaryDirectory()
    with tempfile.NamedTemporaryFile("w", suffix=".ttl") as facts:
        print(FACTS, file=facts, flush=True)
        mgsm.KnowledgeBase(folder.name).add(facts.name)
    return folder


def cost(outcome):
    return f"{outcome.seconds:.1f} s, {outcome.peak_bytes / 1e6:.0f} MB"


def check_refusal(name, content, expected):
    outcome = given(name, content())
    is_refused = outcome.is_clean and outcome.status == 1 and outcome.is_unchanged
    holds = is_refused and bool(re.search(expected, outcome.message))
    row(name, cost(outcome), "yes" if holds else "NO", outcome.message.partition("\n")[0][:120])
    return holds


def check_growth(name, content, size):
    least, small, large = (given(name, content(n)) for n in (1, size // GROWTH, size))
    holds = small.is_clean and large.is_clean
    for figure, noise in NOISE.items():
        base, quarter, whole = (getattr(outcome, figure) for outcome in (least, small, large))
        holds &= whole - base <= 2 * GROWTH * max(quarter - base, 0) + noise
    outcome = "refused" if large.status else "read"
    row(name, f"{size:,}", outcome, cost(small), cost(large), "yes" if holds else "NO")
    return holds


def main(pattern=""):
    def chosen(group, cases):
        return [(name, *case) for name, case in cases.items() if re.search(pattern, group + name)]

    heading("Past a limit", "File", "Cost", "Refused, and nothing changed", "Message")
    held = [check_refusal(*case) for case in chosen("past ", PAST)]
    heading("Within the limits", "File", "Size", "Outcome", "A quarter of it", "All", "Linear")
    held += [check_growth(*case) for case in chosen("within ", WITHIN)]
    print(f"\n{sum(held)} of {len(held)} hold.")
    sys.exit(not all(held))


if __name__ == "__main__":
    main(*sys.argv[1:])
