"""The files of a simulated plant, of any size. No other benchmark or test uses its seed."""

import shutil

import numpy as np
import polars as pl
import trimesh

import mgsm
import mgsm_step
from benchmarks.cad_parts import write_parts
from benchmarks.measuring import SHARED_DATA, needs
from benchmarks.workloads import CAD
from mgsm import terms
from mgsm_delay import example as shop
from mgsm_delay.simulation.generating import JobShop, simulate
from mgsm_packing.tubes import random_tubes
from mgsm_stock.example import spares

SEED = 2027
USUAL = {"parts": 18, "orders": 1_000, "spares": 500, "tubes": 3, "suppliers": 5_000}
USUAL |= {"triples": 100_000, "triples for Pellet": 1_000}

_EX = "@prefix ex: <http://example.org/plant#> .\n"
_TEXTS = {
    "suppliers.map": _EX + "ex:supplier-{code} rdfs:label {name} ; ex:rating {rating:number} .",
    "tight.swrl": _EX
    + """pmi:Tolerance(?t) ^ pmi:value(?t, ?v) ^ swrlb:lessThan(?v, 1) ^ pmi:ofRevision(?t, ?r)
        ^ mgsm:hasRevision(?p, ?r) -> ex:Tight(?p)""",
}


def write(folder, times):
    folder.mkdir()
    size = {name: count * times for name, count in USUAL.items()}
    for name, text in _TEXTS.items():
        (folder / name).write_text(text)
    _write_cad(folder, size["parts"])
    history = simulate(SEED, JobShop(orders=size["orders"], machines=times))
    shop.as_log(history).write_csv(folder / "log.csv")
    shop.as_orders(history).write_csv(folder / "orders.csv")
    spares(size["spares"], SEED).write_csv(folder / "spares.csv")
    (folder / "tubes").mkdir()
    for number, tube in enumerate(random_tubes(size["tubes"], SEED)):
        trimesh.Trimesh(tube.vertices, tube.faces).export(folder / f"tubes/T-{number}.stl")
    codes = np.arange(size["suppliers"])
    suppliers = {"code": codes, "name": [f"Works {code}" for code in codes], "rating": codes % 7}
    pl.DataFrame(suppliers).write_csv(folder / "suppliers.csv")
    CAD.write_rules(folder)
    for name, count in ("graph", size["triples"]), ("few", size["triples for Pellet"]):
        with (folder / f"{name}.nt").open("wb") as file:
            terms.write_ntriples(CAD.facts(count, SEED), file)


def _write_cad(folder, count):
    """The vendors' real models in turn, and three revisions of a real plate."""
    models = [file.read_bytes() for file in sorted(needs(SHARED_DATA / "step/vendor").iterdir())]
    write_parts(folder / "cad", models, range(count))
    for name, file in zip(
        "abc", sorted((SHARED_DATA / "step/revisions/design").iterdir()), strict=False
    ):
        shutil.copyfile(file, folder / f"plate-{name}.stp")
    files = [folder / f"cad/{number}.stp" for number in range(len(models))]
    (kb := mgsm.KnowledgeBase(folder / "scratch")).add(*files)
    items = mgsm_step.list_pmi(kb)
    chosen = items.filter(pl.col("kind") == "dimension", pl.col("faces").list.len() > 0)
    examples = chosen.sample(20, seed=SEED).explode("faces")
    ends = {"subject": "entity", "object": "faces"}
    examples.select(
        **{end: pl.format("{}#{}", "file", column) for end, column in ends.items()}
    ).write_csv(folder / "examples.csv")
