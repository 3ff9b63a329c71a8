"""Each feature as a command, a Python call and a request. Paths are those of `plant.write`."""

import os
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import urlencode

import mgsm
import mgsm_delay as delay
import mgsm_mining as mining
import mgsm_packing as packing
import mgsm_step as step
import mgsm_stock as stock

ONE_PART = """SELECT ?type ?value ?face {
  [] mgsm:partNumber "P-3" ; mgsm:currentRevision ?revision .
  ?item pmi:ofRevision ?revision ; pmi:type ?type ; pmi:value ?value ; pmi:appliesTo ?face }"""
_CLASSES = "SELECT ?class (COUNT(*) AS ?n) { [] a pmi:Item, ?class } GROUP BY ?class"
_TIGHT, _LOOSE = ((f"urn:mgsm:part:{part}", "a", "ex:Tight") for part in ("P-3", "SPARE-0001"))


@dataclass(frozen=True)
class Feature:
    name: str
    command: str | None = None
    call: Callable[[mgsm.KnowledgeBase], object] | None = None
    request: str | None = None
    base: str = "plant"
    """Which knowledge base it works on, as the features before it have left that."""
    is_kept: bool = True
    """Whether what it changes stays for the next."""
    compiles: bool = False
    """Whether it is worth timing with an empty numba cache."""

    @property
    def arguments(self):
        return shlex.split(os.path.expandvars(self.command))


def _adding(name, *paths, base="plant"):
    return Feature(name, f"add {' '.join(paths)}", lambda kb: kb.add(*paths), base=base)


def _asking(name, query):
    text = query if "{" in query else mgsm.KnowledgeBase().plugins.queries()[query].read_text()
    request = f"/sparql?{urlencode({'query': text})}"
    return Feature(name, f"query '{query}'", lambda kb: kb.query(query).to_polars(), request)


def _explaining(verb, fact):
    request = f"/why?{urlencode(dict(zip('spo', fact, strict=True)))}"
    call = getattr(mgsm.KnowledgeBase, verb.replace("-", "_"))
    return Feature(f"`{verb}`", f"{verb} {' '.join(fact)}", lambda kb: call(kb, *fact), request)


def _mining(method):
    return Feature(
        f"Mine by {method}",
        f"mine ex:measures --examples examples.csv --using step --method {method}",
        lambda kb: mining.mine(kb, "ex:measures", "examples.csv", using="step", method=method),
        is_kept=False,
        compiles=True,
    )


def _model(name, command, call, *, is_kept=False):
    return Feature(name, command, call, is_kept=is_kept, compiles=True)


CHANGES = [
    _adding("Add the CAD files", "cad"),
    _adding("Add a rule", "tight.swrl"),
    _adding("Add the log", "log.csv", "orders.csv"),
    _adding("Add the demand", "spares.csv"),
    _adding("Add the meshes", "tubes"),
    Feature(
        "Add a mapped table",
        "add suppliers.csv --mapping suppliers.map",
        lambda kb: kb.add("suppliers.csv", mapping="suppliers.map"),
    ),
    _adding("Add one part", "plate-a.stp"),
    _adding("Add its next revision", "plate-b.stp"),
    Feature("Remove one part", "remove 7.stp", lambda kb: kb.remove("7.stp")),
    Feature(
        "`pmi diff`",
        "pmi diff plate-b.stp plate-c.stp",
        lambda kb: (kb.add("plate-c.stp"), step.diff(kb, "plate-b.stp", "plate-c.stp")),
        compiles=True,
    ),
    _mining("search"),
    _mining("dqn"),
    _model("`delay predict`", "delay predict", delay.predict, is_kept=True),
    _model(
        "`delay what-if`",
        "delay what-if --down Furnace=24",
        lambda kb: delay.what_if(kb, down={"Furnace": 24}),
    ),
    _model("`delay backtest`", "delay backtest", delay.backtest),
    _model("`stock plan`", "stock plan", stock.plan, is_kept=True),
    _model(
        "`stock backtest`", "stock backtest --holdout 6", lambda kb: stock.backtest(kb, holdout=6)
    ),
    _model("`pack` the meshes", "pack tubes", lambda kb: packing.plan(kb, ["tubes"]), is_kept=True),
    Feature("`reason`", "reason", mgsm.KnowledgeBase.reason),
    _adding("Add RDF and its rules", "graph.nt", "rules.swrl", base="graph"),
    Feature(
        "`suggest`",
        "suggest ex:memberOf",
        lambda kb: mining.suggest(kb, "ex:memberOf"),
        base="graph",
        is_kept=False,
        compiles=True,
    ),
    Feature(
        "`push` the RDF",
        "push $STORE --replace",
        lambda kb: kb.push(os.environ["STORE"], replace=True),
        base="graph",
    ),
    _adding("Add a little RDF", "few.nt", "rules.swrl", base="few"),
    Feature(
        "Reason on it by Pellet",
        "reason --engine pellet",
        lambda kb: kb.reason("pellet"),
        base="few",
    ),
]

QUESTIONS = [
    Feature("`--help`", "--help"),
    Feature("`status`", "status", mgsm.KnowledgeBase.status, "/sources"),
    Feature("`rules`", "rules", mgsm.KnowledgeBase.rules, "/rules"),
    _asking("Query one part's PMI", ONE_PART),
    _asking("Query all PMI's classes", _CLASSES),
    _asking("Query `tolerances`", "tolerances"),
    _asking("Query `plant`", "plant"),
    _explaining("why", _TIGHT),
    _explaining("why-not", _LOOSE),
    Feature(
        "`pmi list`, one file", "pmi list cad/3.stp", lambda kb: step.list_pmi(kb, ["cad/3.stp"])
    ),
    Feature("`pmi list`, all", "pmi list", step.list_pmi),
    Feature(
        "`pmi report`, one file", "pmi report cad/3.stp", lambda kb: step.report(kb, ["cad/3.stp"])
    ),
    Feature("`pmi check`, all", "pmi check", step.check),
    Feature("`validate`", "validate", mgsm.KnowledgeBase.validate),
    Feature("`export`", "export -o all.nt --format ntriples", lambda kb: kb.export("all.nt")),
    Feature(
        "`run`, with nothing stale",
        "run --only delay-forecast --only stock-plan",
        lambda kb: kb.run(only=["delay-forecast", "stock-plan"]),
    ),
    Feature("Home page", request="/"),
    Feature("A part's page", request="/part?number=P-3"),
    Feature("An entity's page", request="/node?term=3.stp%23100"),
    Feature("Search page", request="/search?q=p-3"),
    Feature("Ontology page", request="/ontology"),
]
