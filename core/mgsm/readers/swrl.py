"""``.swrl`` files. Their rules enter the graph in SWRL's RDF form, like an ontology's."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from mgsm.errors import InputError
from mgsm.files import decode
from mgsm.plugins.contributions import Document
from mgsm.rules import swrl, swrl_text
from mgsm.rules.expressions import RdfWriter
from mgsm.terms import frame


def read(document: Document) -> Iterator[pl.DataFrame]:
    try:
        rules, declared = swrl_text.parse(decode(document.content), document.prefixes)
    except InputError as error:
        error.file = document.path
        raise
    document.declared_prefixes.update(declared)
    writer = RdfWriter()
    for rule in rules:
        swrl.write(replace(rule, file=document.path.name), writer)
    yield frame(writer.triples)
