"""Four simulated reasoning workloads, each written for mgsm and, by hand, for Nemo."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import numpy.typing as npt
import polars as pl

from mgsm import terms
from mgsm.namespaces import PREFIXES, RDF, XSD, Namespace

EX = Namespace("http://example.org/plant#")
_HEADER = "".join(
    f"@prefix {name}: <{iri}> .\n"
    for name, iri in {"ex": EX, **{name: PREFIXES[name] for name in ("rdf", "rdfs", "owl")}}.items()
)

Numbers = npt.NDArray[np.int64]


@dataclass(frozen=True)
class Workload:
    name: str
    generate: Callable[[int, np.random.Generator], Iterator[pl.DataFrame]]
    suffix: str
    rules: str
    nemo: str
    """Over a table for each predicate and class in ``reads``. Those in ``derives`` are exported."""
    reads: str
    derives: str

    def facts(self, triples: int, seed: int = 0) -> pl.DataFrame:
        """About this many triples, with each subject's together as in an ordinary file."""
        frames = self.generate(triples, np.random.default_rng(seed))
        return pl.concat(frames).unique(maintain_order=True).sort("subject", maintain_order=True)

    def write_rules(self, folder: Path) -> Path:
        path = folder / f"rules{self.suffix}"
        path.write_text(_HEADER + self.rules)
        return path

    def nemo_program(self, data: Path) -> str:
        def table(name: str) -> str:
            if name[0].isupper():
                return f"{name}(?s) :- triple(?s, rdf:type, ex:{name}) .\n"
            return f"{name}(?s, ?o) :- triple(?s, ex:{name}, ?o) .\n"

        load = f'@import triple :- ntriples {{ resource = "{data}" }} .\n'
        exports = (f"@export {name} :- csv {{}} .\n" for name in self.derives.split())
        return "".join([_HEADER, load, *map(table, self.reads.split()), self.nemo, *exports])


def _nodes(kind: str, numbers: Numbers) -> pl.Series:
    return f"<{EX}{kind}" + pl.Series(numbers).cast(pl.String) + ">"


def _facts(subjects: pl.Series, predicate: str, objects: pl.Series | str) -> pl.DataFrame:
    name = RDF.type if predicate == "a" else EX[predicate]
    object = pl.lit(EX[objects]) if isinstance(objects, str) else objects
    return pl.DataFrame({"subject": subjects}).with_columns(predicate=pl.lit(name), object=object)


def _numbers(values: Numbers | npt.NDArray[np.float64], datatype: str) -> pl.Series:
    return pl.select(terms.typed(pl.lit(pl.Series(values)), datatype)).to_series()


def _cad(triples: int, random: np.random.Generator) -> Iterator[pl.DataFrame]:
    """Parts of 20 faces, with tolerances that reach their faces and datums through aspects."""
    faces = np.arange(triples // 280 * 20)
    parts, items, edges = faces // 20, faces[::2], np.arange(2 * len(faces))

    def near(numbers: Numbers, step: int = 1) -> Numbers:
        return numbers // 20 * 20 + random.integers(0, 20 // step, len(numbers)) * step

    face, aspect, usage, surface = (
        _nodes(k, faces) for k in ("face", "aspect", "usage", "surface")
    )
    tolerance, group, frame = (_nodes(kind, items) for kind in ("tolerance", "group", "frame"))
    yield _facts(face, "a", "Face")
    yield _facts(face, "surface", surface)
    yield _facts(face, "shell", _nodes("shell", parts))
    yield _facts(surface[::2], "a", "Plane")
    yield _facts(surface[1::2], "a", "Cylinder")
    yield _facts(_nodes("face", edges // 2), "edge", _nodes("edge", edges))
    yield _facts(_nodes("edge", edges), "borders", _nodes("face", near(edges // 2)))
    yield _facts(usage, "definition", aspect)
    yield _facts(usage, "item", face)
    yield _facts(aspect, "memberOf", _nodes("group", near(faces, 2)))
    yield _facts(aspect, "a", "Aspect")
    yield _facts(tolerance, "a", "Tolerance")
    yield _facts(tolerance, "toleranced", group)
    yield _facts(tolerance, "frame", frame)
    yield _facts(frame, "datum", _nodes("aspect", near(items)))


CAD = Workload(
    "CAD chains",
    _cad,
    ".swrl",
    """
ex:Aspect(?a) ^ ex:definition(?u, ?a) ^ ex:item(?u, ?f) -> ex:hasFace(?a, ?f)
ex:Face(?f) ^ ex:edge(?f, ?e) ^ ex:borders(?e, ?g) ^ ex:Face(?g) -> ex:adjoins(?f, ?g)
ex:Tolerance(?t) ^ ex:toleranced(?t, ?g) ^ ex:memberOf(?a, ?g) ^ ex:definition(?u, ?a)
  ^ ex:item(?u, ?f) -> ex:appliesTo(?t, ?f)
ex:Tolerance(?t) ^ ex:frame(?t, ?r) ^ ex:datum(?r, ?a) ^ ex:hasFace(?a, ?f) ^ ex:surface(?f, ?s)
  ^ ex:Plane(?s) -> ex:datumPlane(?t, ?f)
ex:Tolerance(?t) ^ ex:toleranced(?t, ?g) ^ ex:memberOf(?a, ?g) ^ ex:hasFace(?a, ?f)
  ^ ex:edge(?f, ?e) ^ ex:borders(?e, ?n) ^ ex:surface(?n, ?s) ^ ex:Cylinder(?s)
  -> ex:nearHole(?t, ?n)
""",
    """
hasFace(?a, ?f) :- Aspect(?a), definition(?u, ?a), item(?u, ?f) .
adjoins(?f, ?g) :- Face(?f), edge(?f, ?e), borders(?e, ?g), Face(?g) .
appliesTo(?t, ?f) :- Tolerance(?t), toleranced(?t, ?g), memberOf(?a, ?g), definition(?u, ?a),
  item(?u, ?f) .
datumPlane(?t, ?f) :- Tolerance(?t), frame(?t, ?r), datum(?r, ?a), hasFace(?a, ?f),
  surface(?f, ?s), Plane(?s) .
nearHole(?t, ?n) :- Tolerance(?t), toleranced(?t, ?g), memberOf(?a, ?g), hasFace(?a, ?f),
  edge(?f, ?e), borders(?e, ?n), surface(?n, ?s), Cylinder(?s) .
""",
    "Aspect Face Tolerance Plane Cylinder definition item edge borders toleranced memberOf frame"
    " datum surface",
    "hasFace adjoins appliesTo datumPlane nearHole",
)

_DEPTH = 400


def _closure(triples: int, random: np.random.Generator) -> Iterator[pl.DataFrame]:
    """Routings of 400 steps. Each step gets its routing's start; one routing in 250, every pair."""
    steps = np.arange(triples // _DEPTH * _DEPTH)
    names = random.permutation(len(steps))
    linked = steps[steps % _DEPTH < _DEPTH - 1]
    closed = linked[linked // _DEPTH % 250 == 0]
    yield _facts(_nodes("step", names[::_DEPTH]), "a", "Start")
    for predicate, links in (("next", linked), ("feeds", closed)):
        yield _facts(_nodes("step", names[links]), predicate, _nodes("step", names[links + 1]))


CLOSURE = Workload(
    "Deep closure",
    _closure,
    ".swrl",
    """
ex:Start(?s) ^ ex:next(?s, ?x) -> ex:follows(?x, ?s)
ex:follows(?x, ?s) ^ ex:next(?x, ?y) -> ex:follows(?y, ?s)
ex:feeds(?x, ?y) -> ex:precedes(?x, ?y)
ex:precedes(?x, ?y) ^ ex:feeds(?y, ?z) -> ex:precedes(?x, ?z)
""",
    """
follows(?x, ?s) :- Start(?s), next(?s, ?x) .
follows(?y, ?s) :- follows(?x, ?s), next(?x, ?y) .
precedes(?x, ?y) :- feeds(?x, ?y) .
precedes(?x, ?z) :- precedes(?x, ?y), feeds(?y, ?z) .
""",
    "Start next feeds",
    "follows precedes",
)


def _university(triples: int, random: np.random.Generator) -> Iterator[pl.DataFrame]:
    """Departments of 100 students, 10 professors and 20 courses, after the LUBM benchmark."""
    count = max(triples // 650, 1)
    departments, staff, courses, students = (np.arange(count * n) for n in (1, 10, 20, 100))
    student, professor = _nodes("student", students), _nodes("professor", staff)

    def local(kind: str, numbers: Numbers, among: int, of: int) -> pl.Series:
        return _nodes(kind, numbers // of * among + random.integers(0, among, len(numbers)))

    yield _facts(_nodes("department", departments), "a", "Department")
    yield _facts(
        _nodes("department", departments), "unitOf", _nodes("university", departments // 15)
    )
    yield _facts(_nodes("team", staff), "unitOf", _nodes("department", staff // 10))
    yield _facts(professor[::2], "a", "FullProfessor")
    yield _facts(professor[1::2], "a", "AssistantProfessor")
    yield _facts(professor, "worksFor", _nodes("department", staff // 10))
    yield _facts(
        professor,
        "doctorateFrom",
        _nodes("university", random.integers(0, count // 15 + 1, len(staff))),
    )
    yield _facts(professor[::10], "heads", _nodes("department", departments))
    yield _facts(local("professor", courses, 10, 20), "teaches", _nodes("course", courses))
    yield _facts(_nodes("course", courses[::4]), "a", "GraduateCourse")
    yield _facts(student, "memberOf", _nodes("department", students // 100))
    yield _facts(student, "name", '"Student ' + pl.Series(students).cast(pl.String) + '"')
    yield _facts(student, "advisor", local("professor", students, 10, 100))
    for _ in range(3):
        yield _facts(student, "takes", local("course", students, 20, 100))


UNIVERSITY = Workload(
    "LUBM-like OWL RL",
    _university,
    ".ttl",
    """
ex:FullProfessor rdfs:subClassOf ex:Professor . ex:AssistantProfessor rdfs:subClassOf ex:Professor .
ex:Professor rdfs:subClassOf ex:Employee . ex:Employee rdfs:subClassOf ex:Person .
ex:Department rdfs:subClassOf ex:Organization . ex:GraduateCourse rdfs:subClassOf ex:Course .
ex:heads rdfs:subPropertyOf ex:worksFor . ex:worksFor rdfs:subPropertyOf ex:memberOf .
ex:doctorateFrom rdfs:subPropertyOf ex:degreeFrom . ex:hasAlumnus owl:inverseOf ex:degreeFrom .
ex:hasMember owl:inverseOf ex:memberOf . ex:memberOf rdfs:domain ex:Person .
ex:unitOf a owl:TransitiveProperty ; rdfs:domain ex:Organization ; rdfs:range ex:Organization .
ex:teaches rdfs:range ex:Course . ex:advisor rdfs:range ex:Professor .
ex:affiliatedWith owl:propertyChainAxiom (ex:memberOf ex:unitOf) .
[ a owl:Class ; owl:intersectionOf (ex:Person [ a owl:Restriction ; owl:onProperty ex:takes ;
    owl:someValuesFrom ex:Course ]) ] rdfs:subClassOf ex:Student .
[ a owl:Restriction ; owl:onProperty ex:takes ; owl:someValuesFrom ex:GraduateCourse ]
    rdfs:subClassOf ex:GraduateStudent .
[ a owl:Class ; owl:intersectionOf (ex:Person [ a owl:Restriction ; owl:onProperty ex:heads ;
    owl:someValuesFrom ex:Department ]) ] rdfs:subClassOf ex:Chair .
""",
    """
Professor(?x) :- FullProfessor(?x) . Professor(?x) :- AssistantProfessor(?x) .
Employee(?x) :- Professor(?x) . Person(?x) :- Employee(?x) .
Organization(?x) :- Department(?x) . Course(?x) :- GraduateCourse(?x) .
worksFor(?x, ?y) :- heads(?x, ?y) . memberOf(?x, ?y) :- worksFor(?x, ?y) .
degreeFrom(?x, ?y) :- doctorateFrom(?x, ?y) .
hasAlumnus(?y, ?x) :- degreeFrom(?x, ?y) . degreeFrom(?y, ?x) :- hasAlumnus(?x, ?y) .
hasMember(?y, ?x) :- memberOf(?x, ?y) . memberOf(?y, ?x) :- hasMember(?x, ?y) .
Person(?x) :- memberOf(?x, ?y) . unitOf(?x, ?z) :- unitOf(?x, ?y), unitOf(?y, ?z) .
Organization(?x) :- unitOf(?x, ?y) . Organization(?y) :- unitOf(?x, ?y) .
Course(?y) :- teaches(?x, ?y) . Professor(?y) :- advisor(?x, ?y) .
affiliatedWith(?x, ?z) :- memberOf(?x, ?y), unitOf(?y, ?z) .
Student(?x) :- Person(?x), takes(?x, ?c), Course(?c) .
GraduateStudent(?x) :- takes(?x, ?c), GraduateCourse(?c) .
Chair(?x) :- Person(?x), heads(?x, ?d), Department(?d) .
""",
    "FullProfessor AssistantProfessor Department GraduateCourse heads worksFor memberOf"
    " doctorateFrom unitOf teaches advisor takes",
    "Professor Employee Person Organization Course Student GraduateStudent Chair worksFor memberOf"
    " degreeFrom hasAlumnus hasMember unitOf affiliatedWith",
)


def _inspection(triples: int, random: np.random.Generator) -> Iterator[pl.DataFrame]:
    """Measurements in micrometres, with a lot, a quantity and a unit cost."""
    count = triples // 6
    checks, nominal = _nodes("check", np.arange(count)), random.integers(1, 400, count) * 500
    lots = (
        pl.Series(random.choice(["A", "B", "C"], count))
        + "-"
        + pl.Series(random.integers(0, 9999, count)).cast(pl.String)
    )
    yield _facts(checks, "nominal", _numbers(nominal, XSD.integer))
    yield _facts(
        checks, "measured", _numbers(nominal + random.integers(-60, 60, count), XSD.integer)
    )
    yield _facts(checks, "allowed", _numbers(random.integers(10, 60, count), XSD.integer))
    yield _facts(checks, "quantity", _numbers(random.integers(1, 500, count), XSD.integer))
    yield _facts(checks, "cost", _numbers(random.integers(1, 9000, count) / 100, XSD.double))
    yield _facts(checks, "lot", '"' + lots + '"')


INSPECTION = Workload(
    "Built-ins",
    _inspection,
    ".swrl",
    """
ex:measured(?c, ?m) ^ ex:nominal(?c, ?n) ^ swrlb:subtract(?d, ?m, ?n) -> ex:deviation(?c, ?d)
ex:nominal(?c, ?n) ^ ex:allowed(?c, ?a) ^ swrlb:add(?u, ?n, ?a) -> ex:upperLimit(?c, ?u)
ex:deviation(?c, ?d) ^ ex:allowed(?c, ?a) ^ swrlb:abs(?e, ?d) ^ swrlb:greaterThan(?e, ?a)
  -> ex:Reject(?c)
ex:Reject(?c) ^ ex:quantity(?c, ?q) ^ ex:cost(?c, ?p) ^ swrlb:multiply(?l, ?q, ?p)
  ^ swrlb:greaterThan(?l, 1000.5e0) -> ex:loss(?c, ?l)
ex:lot(?c, ?l) ^ swrlb:startsWith(?l, "A") ^ swrlb:stringConcat(?t, ?l, "/Hold")
  ^ swrlb:lowerCase(?u, ?t) -> ex:tag(?c, ?u)
""",
    """
deviation(?c, ?m - ?n) :- measured(?c, ?m), nominal(?c, ?n) .
upperLimit(?c, ?n + ?a) :- nominal(?c, ?n), allowed(?c, ?a) .
Reject(?c) :- deviation(?c, ?d), allowed(?c, ?a), ABS(?d) > ?a .
loss(?c, ?l) :- Reject(?c), quantity(?c, ?q), cost(?c, ?p), ?l = DOUBLE(?q) * ?p, ?l > 1000.5 .
tag(?c, LCASE(CONCAT(?l, "/Hold"))) :- lot(?c, ?l), STRSTARTS(?l, "A") = true .
""",
    "measured nominal allowed quantity cost lot",
    "deviation upperLimit Reject loss tag",
)

WORKLOADS = (CAD, CLOSURE, UNIVERSITY, INSPECTION)
