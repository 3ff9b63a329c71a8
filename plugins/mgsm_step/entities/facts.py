"""Every entity and attribute of a file as facts."""

from dataclasses import dataclass

import polars as pl

from mgsm import terms
from mgsm.namespaces import RDF, XSD
from mgsm_step.namespaces import STEP, Nodes
from mgsm_step.part21 import strings

_TEXT = pl.col("text")
_NOT_IN_NUMBERS = r"[^-+0-9.Ee(),]|[(,]\.[Ee]"
_LOGICALS = {"t": terms.literal(True), "f": terms.literal(False), "u": '"unknown"'}


@dataclass(frozen=True)
class EntityFacts:
    """The facts, the entity numbers that they refer to, and the attributes that they use."""

    frames: list[pl.DataFrame]
    references: pl.Series
    attributes: list[str]


def entity_facts(heads: pl.DataFrame, values: pl.DataFrame, nodes: Nodes) -> EntityFacts:
    """The facts of a batch of records, given their named ``values``."""
    values, select_types = _unwrap_selects(values)
    lists, atoms = _split(values, _TEXT.str.starts_with("("))
    lists, numbers = _split(lists.filter(_TEXT != "()"), _TEXT.str.contains(_NOT_IN_NUMBERS))
    members, orders = _members(lists)
    references, literals = _split(pl.concat([atoms, members]), _TEXT.str.starts_with("#"))
    references = references.with_columns(_TEXT.str.slice(1).cast(pl.Int64))

    objects = pl.concat(
        [
            references.with_columns(_node(_TEXT, nodes).alias("text")),
            numbers.with_columns(text=pl.format('"{}"', _TEXT)),
            pl.concat([select_types, orders]).with_columns(text=terms.texts(_TEXT)),
            *_literals(literals),
        ]
    )
    subject = _node(pl.col("entity"), nodes).alias("subject")
    types = heads.select(subject, predicate=pl.lit(RDF.type), object=_step_terms(heads["type"]))
    names = objects["attribute"]
    attributes = objects.select(subject, predicate=_step_terms(names), object=_TEXT)
    return EntityFacts([types, attributes], references["text"], names.unique().to_list())


def _node(number: pl.Expr, nodes: Nodes) -> pl.Expr:
    return pl.concat_str(pl.lit(nodes.stem), number, pl.lit(">"))


def _step_terms(names: pl.Series) -> pl.Series:
    """An enumeration, so that a few hundred terms are spelled and interned, not a million."""
    distinct = names.unique(maintain_order=True).to_list()
    codes = names.cast(pl.Enum(distinct)).to_physical()
    spelled = [STEP[name] for name in distinct]
    return pl.Series(spelled, dtype=pl.Enum(spelled)).gather(codes)


def _split(values: pl.DataFrame, condition: pl.Expr) -> tuple[pl.DataFrame, pl.DataFrame]:
    holds = values.select(condition).to_series()
    return values.filter(holds), values.filter(~holds)


def _unwrap_selects(values: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """``LENGTH_MEASURE(2.5)`` is the value 2.5, and "length_measure" under ``<attribute>.type``."""
    selects, plain = _split(values, _TEXT.str.ends_with(")") & ~_TEXT.str.starts_with("("))
    types = selects.with_columns(
        pl.col("attribute") + ".type", _TEXT.str.extract(r"^!?(\w+)").str.to_lowercase()
    )
    inner = _TEXT.str.replace(r"^!?\w+\(", "").str.strip_suffix(")")
    # What is left may be a select again. As a list of one, it loses that wrapping too.
    inner = pl.when(inner.str.contains(r"^!?\w+\(")).then("(" + inner + ")").otherwise(inner)
    return pl.concat([plain, selects.with_columns(text=inner)]), types


def _members(lists: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A row for each member, and for each list of several its text under ``<attribute>.order``."""
    orders = lists.filter(_TEXT.str.contains(",", literal=True))
    members = (
        lists.with_columns(_TEXT.str.extract_all(rf"{strings.STRING}|[^(),']+\(?"))
        .explode("text")
        .filter(~_TEXT.str.ends_with("("))
    )
    return members, orders.with_columns(pl.col("attribute") + ".order")


def _literals(atoms: pl.DataFrame) -> list[pl.DataFrame]:
    texts, atoms = _split(atoms, _TEXT.str.starts_with("'"))
    escaped, texts = _split(texts, _TEXT.str.contains(r"\\|^'.*'.*'$"))
    names, atoms = _split(atoms, _TEXT.str.contains(r'^\.[^0-9]|^"'))
    numbers = atoms.filter(_TEXT != "$", _TEXT != "*")

    decoded = pl.Series("text", [strings.decode(text) for text in escaped["text"]], pl.String)
    texts = texts.with_columns(_TEXT.str.strip_chars("'"))
    name = _TEXT.str.strip_chars('."').str.to_lowercase()
    is_real = _TEXT.str.contains("[.Ee]")
    datatype = pl.when(is_real).then(pl.lit(XSD.double)).otherwise(pl.lit(XSD.integer))
    return [
        pl.concat([texts, escaped.with_columns(decoded)]).with_columns(text=terms.texts(_TEXT)),
        names.with_columns(text=name.replace_strict(_LOGICALS, default=pl.format('"{}"', name))),
        numbers.with_columns(text=pl.format('"{}"^^{}', _TEXT, datatype)),
    ]
