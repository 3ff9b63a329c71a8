"""The one spelling in which literals are compared: the one that Oxigraph's store gives back.

Rules and SPARQL must agree on which literals are one term, and Oxigraph offers no choice. So it is
the authority here: the common spellings are recognised or rewritten by the column, and whatever is
left makes a round trip through a store.
"""

import re

import polars as pl
import pyoxigraph as ox

from mgsm.namespaces import XSD
from mgsm.terms import typed

# The integer datatypes with their least and greatest values. All are spelled as xsd:integer.
INTEGER_RANGES: dict[str, tuple[int | None, int | None]] = {
    "integer": (None, None),
    "nonNegativeInteger": (0, None),
    "positiveInteger": (1, None),
    "nonPositiveInteger": (None, 0),
    "negativeInteger": (None, -1),
    "long": (-(2**63), 2**63 - 1),
    "int": (-(2**31), 2**31 - 1),
    "short": (-(2**15), 2**15 - 1),
    "byte": (-(2**7), 2**7 - 1),
    "unsignedLong": (0, 2**64 - 1),
    "unsignedInt": (0, 2**32 - 1),
    "unsignedShort": (0, 2**16 - 1),
    "unsignedByte": (0, 2**8 - 1),
}

_XSD = r'"\^\^<' + str(XSD).replace(".", r"\.")
_REWRITTEN_TYPES = "|".join(
    [
        *INTEGER_RANGES,
        "string|boolean|decimal|float|double|date|time|dateTime|dateTimeStamp",
        "duration|dayTimeDuration|yearMonthDuration|gYear|gYearMonth|gMonth|gMonthDay|gDay",
    ]
)
_WHOLE = "-?[1-9][0-9]*|0"
_DAY = "[0-9]{4}-[0-9]{2}-[0-9]{2}"
_CLOCK = r"(?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](?:\.[0-9]*[1-9])?"
_ZONE = "(?:Z|[+-](?:0[1-9]|1[0-3]):[0-5][0-9])?"
# Spellings that come back unchanged, whether or not they are well-typed (30 February, say).
_SETTLED = "|".join(
    f'^"(?:{spelling}){_XSD}{name}>$'
    for name, spelling in {
        "integer": _WHOLE,
        "decimal": rf"{_WHOLE}|-?(?:0|[1-9][0-9]*)\.[0-9]*[1-9]",
        "boolean": "true|false",
        "date": _DAY + _ZONE,
        "time": _CLOCK + _ZONE,
        "dateTime": f"{_DAY}T{_CLOCK}{_ZONE}",
    }.items()
)
_PADDED_TIME = (
    r"(?<clock>T..:..:..)(?:\.0{1,18}|(?<fraction>\.[0-9]{0,8}[1-9])0{1,9})(?<zone>[Z+-].*)?$"
)
_UTC = "[+-]00:00$"
_TERM = pl.col("term")
_IN_DOUBT = _TERM.str.contains(f"{_XSD}(?:{_REWRITTEN_TYPES})>$") & ~_TERM.str.contains(_SETTLED)
# Below this many, the round trip costs less than setting up the column expressions.
_FEW = 100


def canonical(terms: pl.Series) -> pl.Series:
    """The same terms, with each typed literal in its canonical spelling."""
    rows = terms.to_frame("term").select(_IN_DOUBT.arg_true()).to_series()
    if rows.is_empty():
        return terms
    doubtful = terms.gather(rows)
    respell = _through_oxigraph if len(rows) < _FEW else _by_datatype
    return terms.clone().scatter(rows, respell(doubtful))


def float_spellings(values: pl.Series) -> pl.Series:
    """The canonical lexical forms of a Float64 or Float32 column: shortest, with no exponent."""
    text = values.cast(pl.String)
    if len(rows := text.str.contains("e", literal=True).arg_true()):
        text.scatter(rows, _without_exponent(text.gather(rows)))
    plain = pl.col("text").str.strip_suffix(".0")
    # Halfway between two shortest spellings polars takes the even one, and Oxigraph the greater.
    # That is when the exact value has just one more decimal place, so one more binary place.
    places = plain.str.len_bytes() - plain.str.find(".", literal=True)
    halfway = (pl.col("value").cast(pl.Float64) * pl.lit(2.0).pow(places)) % 2 == 1
    text, in_doubt = pl.DataFrame({"text": text, "value": values}).select(
        plain, halfway | pl.col("value").is_infinite()
    )
    if len(rows := in_doubt.arg_true()):
        datatype = XSD.float if values.dtype == pl.Float32 else XSD.double
        stored = _through_oxigraph(as_literals(text.gather(rows), datatype))
        text.scatter(rows, stored.str.extract('"(.*)"'))
    return text


def as_literals(spellings: pl.Series, datatype: str) -> pl.Series:
    """Literals of one datatype from lexical forms that need no escapes."""
    return spellings.to_frame("text").select(typed(pl.col("text"), datatype)).to_series()


def _without_exponent(numbers: pl.Series) -> pl.Series:
    """``1.5e-7`` as ``0.00000015``. polars uses an exponent only far from the decimal point."""
    parts = numbers.str.extract_groups(r"(?<sign>-?)(?<digits>.*)e(?<power>.*)").struct.unnest()
    digits = pl.col("digits").str.replace(".", "", literal=True)
    power = pl.col("power").cast(pl.Int64)
    small = "0." + digits.str.pad_start(digits.str.len_bytes() + power.abs() - 1, "0")
    large = digits.str.pad_end(power.abs() + 1, "0")
    return parts.select(pl.col("sign") + pl.when(power < 0).then(small).otherwise(large))[:, 0]


def _by_datatype(terms: pl.Series) -> pl.Series:
    """Respells what can be done by the column, and leaves the rest to Oxigraph."""
    parts = terms.str.split('"^^')
    literals = pl.DataFrame(
        {"text": parts.list.first().str.slice(1), "datatype": parts.list.last()}
    ).with_row_index()
    # A literal with that mark inside its text is not one to take apart so simply.
    literals = literals.filter(parts.list.len() == 2)
    result = terms.clear(len(terms))
    for (datatype,), group in literals.partition_by("datatype", as_dict=True).items():
        result.scatter(group["index"], _respelled(group["text"], datatype))
    rows = result.is_null().arg_true()
    return result.scatter(rows, _through_oxigraph(terms.gather(rows)))


def _respelled(text: pl.Series, datatype: str) -> pl.Series:
    """Canonical literals from lexical forms of one datatype, with nulls where in doubt."""
    match datatype[len(str(XSD)) + 1 : -1]:
        case "string":
            return '"' + text + '"'
        case name if name in INTEGER_RANGES:
            return as_literals(text.cast(pl.Int64, strict=False), XSD.integer)
        case "float" | "double":
            dtype = pl.Float32 if datatype == XSD.float else pl.Float64
            return as_literals(float_spellings(text.cast(dtype, strict=False)), datatype)
        case "decimal":
            text = text.str.extract(r"^(-?(?:0|[1-9][0-9]{0,17})\.[0-9]{0,18})$")
            text = text.str.strip_chars_end("0").str.strip_suffix(".").replace("-0", "0")
            return as_literals(text, datatype)
        case "dateTime":
            exists = text.str.head(10).str.to_date("%F", strict=False).is_not_null()
            text = text.str.replace(_PADDED_TIME, "$clock$fraction$zone").str.replace(_UTC, "Z")
            literals = as_literals(text, datatype)
            return literals.set(~(exists & literals.str.contains(_SETTLED)), None)
    return text.clear(len(text))


def _through_oxigraph(literals: pl.Series) -> pl.Series:
    """Each literal as it comes back from a store. Nulls stay."""
    known = literals.to_list()
    store = ox.Store()
    lines = (f"<row:{row}> <is:> {term} .\n" for row, term in enumerate(known) if term)
    store.load("".join(lines), ox.RdfFormat.N_TRIPLES, lenient=True)
    for row, _, term, _ in store:
        known[int(row.value[4:])] = str(term)
    return pl.Series(known, dtype=pl.String)


def spellings(term: str, *, exact_only: bool = False) -> tuple[str, ...]:
    """A canonical number under each numeric datatype that has it. Any other term, alone.

    With ``exact_only`` as in OWL, for which 3 is 3.0, but no float or double is a decimal.
    """
    exact = (XSD.integer, XSD.decimal)
    datatypes = exact if exact_only else (*exact, XSD.float, XSD.double)
    number = re.fullmatch(r'"(-?\d+(\.\d+)?)"\^\^(.*)', term)
    if not number or number[3] not in datatypes:
        return (term,)
    return tuple(f'"{number[1]}"^^{t}' for t in datatypes if not (number[2] and t == XSD.integer))
