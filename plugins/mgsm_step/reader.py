"""Reads a STEP file into facts: every entity, then the parts and the PMI."""

from collections.abc import Iterator
from itertools import chain

import polars as pl

from mgsm import Document, InputError, terms
from mgsm.cad import unpack
from mgsm.wording import some
from mgsm_step.entities import attributes, schema, vocabulary
from mgsm_step.entities.facts import entity_facts
from mgsm_step.entities.model import Model
from mgsm_step.namespaces import STEP, Nodes
from mgsm_step.part21.decoding import to_utf8
from mgsm_step.part21.exchange import Exchange
from mgsm_step.pmi.reading import pmi_facts
from mgsm_step.products import product_facts


def read(document: Document) -> Iterator[pl.DataFrame]:
    try:
        yield from _read(document)
    except InputError as error:
        error.file = document.path
        raise


def _read(document: Document) -> Iterator[pl.DataFrame]:
    content, encoding = to_utf8(unpack(document.content))
    if encoding:
        document.notes.append(f"It is not UTF-8, and was read as {encoding}.")
    exchange, nodes, model = Exchange(content), Nodes(document.sha256), Model(len(content))
    defined, referenced = pl.Series(dtype=pl.Int64), pl.Series(dtype=pl.Int64)
    used_attributes: set[str] = set()
    for records in exchange.records():
        values = attributes.named(records)
        batch = entity_facts(records.heads, values, nodes)
        model.gather(records.heads, values)
        defined.append(records.numbers)
        referenced.append(batch.references)
        used_attributes.update(batch.attributes)
        yield from batch.frames

    _check_numbers(defined, referenced, exchange, document.notes)
    unknown = sorted(model.types - schema.declarations().keys())
    if unknown:
        document.notes.append(f"Entities outside AP242 have numbered attributes: {some(unknown)}.")
    document.definitions.update(vocabulary.extensions(unknown, used_attributes))
    anchors = ((nodes.entity(n), STEP.anchor, terms.literal(name)) for n, name in exchange.anchors)
    triples = chain(
        anchors,
        product_facts(model, nodes, document, exchange.time_stamp),
        pmi_facts(model, nodes, document.notes),
    )
    yield terms.frame(triples)


def _check_numbers(
    defined: pl.Series, referenced: pl.Series, exchange: Exchange, notes: list[str]
) -> None:
    if defined.n_unique() < len(defined):
        number = defined.filter(~defined.is_first_distinct())[0]
        raise InputError(
            f"#{number} is defined twice",
            line=exchange.line_of_repeat(number),
            remedy="Give one of them another number, or export the model again.",
        )
    missing = referenced.filter(~referenced.is_in(defined.implode())).unique().sort()
    if len(missing):
        numbers = some([f"#{number}" for number in missing])
        notes.append(f"It refers to entities that it does not define: {numbers}.")
