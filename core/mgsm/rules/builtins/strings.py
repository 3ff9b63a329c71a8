"""Strings. Any literal serves as one, by its lexical form."""

import re
from collections.abc import Callable

import numpy as np
import polars as pl

from mgsm.errors import ReasoningError
from mgsm.namespaces import SWRLB
from mgsm.rules.builtins.built_in import BuiltIn
from mgsm.rules.builtins.exact import beyond, only, total
from mgsm.rules.builtins.numbers import round_half_up

LONGEST = 100_000
LARGEST_COLUMN = 2 * 10**9


def concatenate(*texts: pl.Series) -> pl.Series:
    """The texts joined row by row, within the limits."""
    _refuse_long(total(*map(_size, texts)))
    return pl.select(pl.concat_str(map(pl.lit, texts))).to_series()


def _size(text: pl.Series) -> pl.Series:
    return text.str.len_bytes().cast(pl.Int64)


def _refuse_long(sizes: pl.Series) -> None:
    """Called before the strings are made, so that a runaway rule ends in a message."""
    if (sizes > LONGEST).any():
        raise beyond(f"a string that a rule builds has up to {LONGEST:,} bytes")
    if sizes.sum() > LARGEST_COLUMN:
        raise beyond(f"the strings that a rule builds at once have up to {LARGEST_COLUMN:,} bytes")


def _substring(text: pl.Series, start: pl.Series, length: pl.Series | None = None) -> pl.Series:
    with np.errstate(invalid="ignore"):
        first = round_half_up(start.to_numpy())
        stop = np.inf if length is None else first + round_half_up(length.to_numpy())
        skipped = np.clip(first - 1, 0, 2**31)
        taken = np.clip(stop - 1 - skipped, 0, 2**31)
    offset, count = (pl.Series(np.nan_to_num(x).astype(np.int64)) for x in (skipped, taken))
    return text.str.slice(pl.lit(offset), pl.lit(count))


def _before(text: pl.Expr, mark: pl.Expr) -> pl.Expr:
    found = (mark != "") & text.str.contains(mark, literal=True)
    return pl.when(found).then(text.str.splitn(mark, 2).struct[0]).otherwise(pl.lit(""))


def _after(text: pl.Expr, mark: pl.Expr) -> pl.Expr:
    return (
        pl.when(mark == "").then(text).otherwise(text.str.splitn(mark, 2).struct[1].fill_null(""))
    )


def _by_setting(compute: Callable[..., pl.Series]) -> Callable[..., pl.Series]:
    """Runs once for each distinct set of the arguments after the text. There is seldom a second."""

    def run(text: pl.Series, *settings: pl.Series) -> pl.Series:
        if all((setting == setting[:1]).all() for setting in settings):
            return compute(text, *(setting[0] for setting in settings))
        frame = pl.DataFrame({str(n): setting for n, setting in enumerate(settings)})
        sets = frame.with_row_index().group_by(frame.columns).agg("index")
        results = [compute(text.gather(rows), *chosen) for *chosen, rows in sets.iter_rows()]
        return pl.concat(results).gather(sets["index"].explode().arg_sort())

    return run


def _translate(text: pl.Series, old: str, new: str) -> pl.Series:
    # Reversed, so that the first mention of a character decides.
    table = {character: new[n : n + 1] for n, character in reversed(list(enumerate(old)))}
    return text.str.replace_many(table) if table else text


def _pattern(pattern: str, flags: str) -> str:
    if set(flags) - set("smix"):
        raise ReasoningError(
            f"{flags!r} are not flags of a regular expression", remedy="Use s, m, i and x."
        )
    # Alone, it must be valid too: in a group, "a)(b" would pass.
    pl.Series([""]).str.contains(f"(?x){pattern}" if "x" in flags else pattern)
    return f"(?{flags}:{pattern})"


def _matches(text: pl.Series, pattern: str, flags: str = "") -> pl.Series:
    return text.str.contains(f"^{_pattern(pattern, flags)}$")


def _replace(text: pl.Series, old: str, new: str, flags: str | None = None) -> pl.Series:
    literal = flags is None
    if flags is not None:
        old, new = _pattern(old, flags), _template(new)
    found = text.str.count_matches(old, literal=literal).cast(pl.Int64)
    # Each group that the replacement names can copy all the text once more.
    copies = 1 if literal else 1 + new.count("${")
    if growth := max(len(new.encode()) - literal * len(old.encode()), 0):
        _refuse_long(_size(text) * copies + found * growth)
    return text.str.replace_all(old, new, literal=literal)


def _template(replacement: str) -> str:
    r"""XPath's ``$1``, ``\$`` and ``\\`` as polars writes them."""
    return re.sub(
        r"\$([0-9]+)|\\([\\$])|\$",
        lambda found: f"${{{found[1]}}}" if found[1] else "\\" if found[2] == "\\" else "$$",
        replacement,
    )


def _tokenize(text: pl.Series, separator: str, flags: str = "") -> pl.Series:
    tokens = pl.lit(only(text, text != "")).str.split(_pattern(separator, flags), literal=False)
    return pl.select(tokens).to_series()


def _ignoring_case(test: Callable[[pl.Expr, pl.Expr], pl.Expr]) -> Callable[..., pl.Expr]:
    return lambda a, b: test(a.str.to_lowercase(), b.str.to_lowercase())


def _contains(text: pl.Expr, part: pl.Expr) -> pl.Expr:
    return text.str.contains(part, literal=True)


def _normalize_space(text: pl.Expr) -> pl.Expr:
    return text.str.replace_all("[ \t\r\n]+", " ").str.strip_chars(" ")


_ONE, _TWO, _THREE, _FOUR = (["string"] * count for count in range(1, 5))

BUILT_INS = [
    BuiltIn.test(SWRLB.contains, _contains, takes=_TWO),
    BuiltIn.test(SWRLB.containsIgnoreCase, _ignoring_case(_contains), takes=_TWO),
    BuiltIn.test(SWRLB.stringEqualIgnoreCase, _ignoring_case(pl.Expr.eq), takes=_TWO),
    BuiltIn.test(SWRLB.startsWith, lambda text, start: text.str.starts_with(start), takes=_TWO),
    BuiltIn.test(SWRLB.endsWith, lambda text, end: text.str.ends_with(end), takes=_TWO),
    BuiltIn.function(SWRLB.stringLength, lambda x: x.str.len_chars(), takes=_ONE, gives="integer"),
    BuiltIn.function(SWRLB.upperCase, lambda x: x.str.to_uppercase(), takes=_ONE, gives="string"),
    BuiltIn.function(SWRLB.lowerCase, lambda x: x.str.to_lowercase(), takes=_ONE, gives="string"),
    BuiltIn.function(SWRLB.normalizeSpace, _normalize_space, takes=_ONE, gives="string"),
    BuiltIn.function(SWRLB.substringBefore, _before, takes=_TWO, gives="string"),
    BuiltIn.function(SWRLB.substringAfter, _after, takes=_TWO, gives="string"),
    BuiltIn.of_series(SWRLB.stringConcat, concatenate, ["string", ...], "string"),
    BuiltIn.of_series(
        SWRLB.substring, _substring, ["string", "double", "double"], "string", optional=1
    ),
    BuiltIn.of_series(SWRLB.translate, _by_setting(_translate), _THREE, "string"),
    BuiltIn.of_series(SWRLB.matches, _by_setting(_matches), _THREE, None, optional=1),
    BuiltIn.of_series(SWRLB.replace, _by_setting(_replace), _FOUR, "string", optional=1),
    BuiltIn.of_series(SWRLB.tokenize, _by_setting(_tokenize), _THREE, "string", optional=1),
]
