"""All the tables together, as facts: the parts' data, the containers and the past packagings."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import polars as pl

import mgsm
from mgsm import terms
from mgsm.namespaces import RDF, numbered
from mgsm.terms import Triple, literal
from mgsm_packing.catalogue import AXES, Container, key
from mgsm_packing.landing import container_facts, container_node, file_node, said
from mgsm_packing.namespaces import PACK

_PART_DATA = {
    "unit": PACK.unit,
    "weight": PACK.weight,
    "material": PACK.material,
    "density": PACK.materialDensity,
    "annual_quantity": PACK.annualQuantity,
}


def ledger_facts(exports: Sequence[mgsm.Export]) -> Iterator[pl.DataFrame]:
    """The last word counts: on each value of a part, each container, and a part in a container."""
    facts: list[Triple] = []
    values: dict[str, dict[str, object]] = {}
    containers: dict[str, Container] = {}
    history: dict[tuple[str, str], list[Triple]] = {}
    for export, (kind, rows) in ((e, records) for e in exports for records in e.records.items()):
        for row in rows.iter_rows(named=True):
            part, number = export.part(row["part"]) if row.get("part") else ("", "")
            facts += terms.about_part(part, number) if part else ()
            if kind == "containers":
                containers[key(row["container"])] = _container_in(row)
            elif kind == "packagings":
                node = numbered(kind, export.source.sha256)[str(row["line"])]
                history[part, key(row["container"])] = [
                    (node, RDF.type, PACK.PastPackaging),
                    (node, PACK.part, part),
                    (node, PACK.containerName, literal(row["container"])),
                    (node, PACK.packedPieces, literal(row["pieces"])),
                ]
            else:
                given = {p: row[name] for name, p in _PART_DATA.items() if row[name] is not None}
                file = row["file"] and file_node(row["file"])
                for predicate, value in given.items():
                    subject = (file or part) if predicate == PACK.unit else (part or file)
                    values.setdefault(subject, {})[predicate] = value
    for container in containers.values():
        facts += [
            *container_facts(container),
            (container_node(container), RDF.type, PACK.ListedContainer),
        ]
    facts += (fact for subject, given in values.items() for fact in said(subject, given))
    yield terms.frame([*facts, *(fact for packaging in history.values() for fact in packaging)])


def _container_in(row: Mapping[str, Any]) -> Container:
    inner, outer = (tuple(row[f"{side}_{axis}"] for axis in AXES) for side in ("inner", "outer"))
    return Container(
        row["container"], inner, outer if all(outer) else None, row["max_load"], row["note"]
    )
