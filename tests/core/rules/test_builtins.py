"""Every standard built-in by example. A case reads ``name arguments -> solutions``.

``?`` is an unbound argument, solutions are separated by ``|``, and a test gives ``yes`` or ``no``.
Numbers, booleans, moments and durations are known by their look; ``text^kind`` names the datatype.
"""

import re
import shlex

import numpy as np
import polars as pl
import pytest

from mgsm import PluginError, ReasoningError
from mgsm.literals import canonical
from mgsm.namespaces import OWL, RDF, RDFS, SWRLB, XSD
from mgsm.rules.builtins import STANDARD, BuiltIn, Column, in_datatype, same_value, strings
from mgsm.terms import literal

LOOKS = {
    r"-?\d+": "integer",
    r"-?\d+\.\d+": "decimal",
    r"-?[\d.]+e-?\d+|NaN|-?INF": "double",
    "true|false": "boolean",
    r"\d+-\d\d-\d\dT.*": "dateTime",
    r"\d+-\d\d-\d\d.*": "date",
    r"\d\d:\d\d:\d\d.*": "time",
    r"-?P[\dYM]+": "yearMonthDuration",
    r"-?P[\dT].*": "dayTimeDuration",
}

CASES = r"""
equal 1 1.0 -> yes
equal 0.1 0.1e0 -> yes
equal 0.1^float 0.1e0 -> no
equal 0.1^float 0.1 -> yes
equal 0e0 -0e0 -> yes
equal NaN NaN -> no
equal a a^token -> yes
equal a a@en -> no
equal a a^anyURI -> no
equal 1 1^string -> no
equal <urn:a> <urn:a> -> yes
equal AB^hexBinary AB^hexBinary -> yes
equal ? 1.5 -> 1.5
equal a@en ? -> a@en
equal ? NaN -> no
equal 2020-01-01T01:00:00+01:00 2020-01-01T00:00:00Z -> yes
equal 2020-01-01T00:00:00 2020-01-01T00:00:00Z -> no
equal PT24H P1D^duration -> yes
equal P0M PT0S -> yes
equal P1M P30D -> no
notEqual 1 a -> yes
notEqual 1 1.0 -> no
notEqual NaN NaN -> yes
notEqual <urn:a> _:b -> yes
notEqual 2020-01-01 2020-01-01Z -> yes
lessThan 9 10.5 -> yes
lessThan 1 a -> no
lessThan 1e0 NaN -> no
lessThan B a -> yes
lessThan a@en b@en -> yes
lessThan false true -> yes
lessThan <urn:a> <urn:b> -> no
lessThan x^integer 1 -> no
lessThan 2020^gYear 2021^gYear -> yes
lessThan 2020-01-01 2020-01-02T00:00:00 -> no
lessThan 2020-01-01T00:00:00 2020-01-01T14:00:00Z -> no
lessThan 2020-01-01T00:00:00 2020-01-01T14:00:01Z -> yes
lessThan 10:00:00+02:00 09:00:00Z -> yes
lessThan 10:00:00.000000001 10:00:00.000000002 -> yes
lessThan P1M P32D -> yes
lessThan P1M P31D -> no
lessThan P1M1D^duration P1M2D^duration -> yes
lessThanOrEqual 2 2e0 -> yes
lessThanOrEqual P1M P30D -> no
greaterThan 9007199254740993 9007199254740992.0 -> yes
greaterThan P1M P27D -> yes
greaterThanOrEqual NaN 1 -> no
greaterThanOrEqual PT1H PT60M -> yes
booleanNot ? true -> false
booleanNot false ? -> true
booleanNot true true -> no
booleanNot ? 1 -> no
add ? 0.1 0.2 -> 0.3
add ? 1 2 3.5 -> 6.5
add ? 1^float 2.5 -> 3.5^float
add ? 1^float 2e0 -> 3e0
add ? 9223372036854775806 1 -> 9223372036854775807
add 3.0 1 2 -> yes
add 4 1 2 -> no
add NaN NaN 1 -> yes
add ? 1 2^string -> no
subtract ? 1 2.5 -> -1.5
multiply ? 2 3 4 -> 24
multiply ? 1e308 10 -> INF
multiply ? 0.0 5 -> 0.0
divide ? 6 3 -> 2
divide ? -7 2 -> -3.5
divide ? 2.0 3 -> 0.666666666666666667
divide ? 1 0 -> no
divide ? 1.0 0.0 -> no
divide ? -1e0 0 -> -INF
integerDivide ? -7 2 -> -3
integerDivide ? 7.5 2 -> 3
integerDivide ? -7.5e0 2 -> -3
integerDivide ? 1e0 0 -> no
integerDivide ? INF 2 -> no
mod ? -7 2 -> -1
mod ? 7 -2 -> 1
mod ? -7.5 2 -> -1.5
mod ? -7.5e0 2 -> -1.5e0
mod ? 1 0 -> no
mod ? 1e0 0 -> NaN
pow ? 2 62 -> 4611686018427387904
pow ? -1 9223372036854775807 -> -1
pow ? 2.5 2 -> 6.25
pow ? 0 0 -> 1
pow ? 2 -1 -> 0.5e0
pow ? 6.25 0.5 -> 2.5e0
pow ? 2e0 3 -> 8e0
unaryPlus ? -1.5 -> -1.5
unaryMinus ? 0e0 -> -0e0
unaryMinus ? 3 -> -3
abs ? -1.5 -> 1.5
abs ? -2^float -> 2^float
ceiling ? -2.5 -> -2.0
ceiling ? 7 -> 7
floor ? -2.5e0 -> -3e0
round ? 2.5 -> 3.0
round ? -2.5 -> -2.0
round ? -2.5^float -> -2^float
round ? 0.49999999999999994e0 -> 0e0
roundHalfToEven ? 2.5 -> 2.0
roundHalfToEven ? 2.345 2 -> 2.34
roundHalfToEven ? 2.345 40 -> 2.345
roundHalfToEven ? 1250 -2 -> 1200
roundHalfToEven ? -1350 -2 -> -1400
roundHalfToEven ? 2.675e0 2 -> 2.68e0
roundHalfToEven ? 2.675^float 2 -> 2.68^float
roundHalfToEven ? 1e300 20 -> 1e300
roundHalfToEven ? INF -> INF
roundHalfToEven ? 2.5e0 0.5 -> no
sin ? 0 -> 0e0
cos ? 0.0 -> 1e0
tan ? INF -> NaN
stringConcat ? a 1 2.50 true b@en 2020-01-01 -> a12.5trueb2020-01-01
stringConcat ? 'say "' '\n' -> 'say "\n'
stringConcat ? a <urn:a> -> no
stringLength ? größe -> 5
stringLength 3.0 123 -> yes
stringEqualIgnoreCase Äb äB -> yes
upperCase ? straße@de -> STRASSE
lowerCase ? ÄB -> äb
normalizeSpace ? '  a   b ' -> 'a b'
contains a.c . -> yes
contains abc . -> no
containsIgnoreCase Hello ELL -> yes
startsWith abc ab -> yes
endsWith abc ab -> no
substring ? äbcdef 2 3 -> bcd
substring ? abcdef 0 3 -> ab
substring ? abcdef 1.5 2.6 -> bcd
substring ? abcdef 4 -> def
substring ? abcdef 30 -> ''
substring ? abcdef NaN -> ''
substring ? abcdef 2 -1 -> ''
substring ? abcdef -42 INF -> abcdef
substringBefore ? äbcb b -> ä
substringBefore ? abc x -> ''
substringBefore ? abc '' -> ''
substringAfter ? äbcb b -> cb
substringAfter ? abc x -> ''
substringAfter ? abc '' -> abc
translate ? abcd abca X -> Xd
translate ? ab ab ba -> ba
translate ? ab '' x -> ab
matches abc a.* -> yes
matches abc b -> no
matches ab 'a|ab' -> yes
matches ABC abc i -> yes
replace ? a.c . $1 -> a$1c
replace ? aBc '(b)' '[$1x\$]' i -> a[Bx$]c
tokenize ? 'a, b,,a' ', ?' -> a | b | '' | a
tokenize b 'a b' ' ' -> yes
tokenize ? aXb x i -> a | b
tokenize ? '' , -> no
anyURI ? http example.org 80 root a=1 top -> http://example.org:80/root?a=1#top
anyURI ? http example.org '' /root '' '' -> http://example.org/root
anyURI urn:a^anyURI urn '' '' a '' '' -> yes
resolveURI ? ../c http://a/b/d/e -> http://a/b/c
date ? 2020 2 29 -> 2020-02-29
date ? 2020.0 2 29 -05:30 -> 2020-02-29-05:30
date ? 2021 2 29 -> no
date ? 2020 13 1 -> no
date ? 2020 1.5 1 -> no
date ? 2020 1 1 CET -> no
date 2020-02-03Z ? ? ? -> 2020 2 3
date 2020-02-03 ? ? ? ? -> 2020 2 3 ''
date 2020-02-03-00:30 2020 ? 3 ? -> 2 -00:30
date 2020-02-03 2021 ? ? -> no
date 1969-12-31T23:00:00 ? ? ? -> 1969 12 31
date 10:00:00 ? ? ? -> no
time ? 1 2 3.5e0 Z -> 01:02:03.5Z
time ? 1 60 0 -> no
time 01:02:03.5 ? ? ? -> 1 2 3.5
time 2020-02-03T01:02:03 ? ? ? -> 1 2 3
dateTime ? 2008 1 28 0 1 3.1 +00:01 -> 2008-01-28T00:01:03.1+00:01
dateTime 0001-02-03T04:05:06.7Z ? ? ? ? ? ? ? -> 1 2 3 4 5 6.7 Z
dateTime 2020-02-03T04:05:06Z 2020 2 3 4 5 6.0 -> yes
yearMonthDuration ? 1 24 -> P3Y
yearMonthDuration P1Y24M^duration 1 24 -> yes
yearMonthDuration -P14M ? ? -> -1 -2
yearMonthDuration P1M1D^duration ? ? -> no
dayTimeDuration ? 1 25 3 4.5 -> P2DT1H3M4.5S
dayTimeDuration ? 0 1.5e0 0 0 -> PT1H30M
dayTimeDuration -P1DT2H3M4.5S ? ? ? ? -> -1 -2 -3 -4.5
addYearMonthDurations ? P1Y P2M -P14M -> P0M
subtractYearMonthDurations ? P1M P1Y -> -P11M
multiplyYearMonthDuration ? P2Y11M 2.3 -> P6Y9M
divideYearMonthDurations ? P2Y11M 1.5 -> P1Y11M
divideYearMonthDuration ? P3Y4M -P1Y4M -> -2.5
addDayTimeDurations ? P2DT12H5M P5DT12H^duration -> P8DT5M
addDayTimeDurations ? P1D P1M1D^duration -> no
subtractDayTimeDurations ? PT1H PT1H -> PT0S
multiplyDayTimeDurations ? PT2H10M 2.1e0 -> PT4H33M
multiplyDayTimeDuration ? PT1H NaN -> no
divideDayTimeDuration ? P1DT2H30M10.5S 1.5 -> PT17H40M7S
divideDayTimeDuration ? P1DT12H PT1H -> 36.0
divideDayTimeDuration ? P1D 0 -> no
subtractDates ? 2000-10-30 1999-11-28 -> P337D
subtractDates ? 2000-10-15-05:00 2000-10-10+02:00 -> P5DT7H
subtractDates ? 2000-10-15Z 2000-10-10 -> no
subtractTimes ? 17:00:00-06:00 08:00:00+09:00 -> P1D
addYearMonthDurationToDateTime ? 2020-01-31T11:12:00Z P1M -> 2020-02-29T11:12:00Z
subtractYearMonthDurationFromDateTime ? 2000-10-30T11:12:00 P1Y2M -> 1999-08-30T11:12:00
addDayTimeDurationToDateTime ? 2000-10-30T11:12:00 P3DT1H15M -> 2000-11-02T12:27:00
addDayTimeDurationToDateTime 2000-01-01T02:00:00+01:00 2000-01-01T00:00:00Z PT1H -> yes
subtractDayTimeDurationFromDateTime ? 1970-01-01T00:00:00 PT0.25S -> 1969-12-31T23:59:59.75
addYearMonthDurationToDate ? 2000-10-30 P1Y2M -> 2001-12-30
subtractYearMonthDurationFromDate ? 2000-02-29Z P1Y -> 1999-02-28Z
addDayTimeDurationToDate ? 2004-10-30Z P2DT2H30M -> 2004-11-01Z
subtractDayTimeDurationFromDate ? 2000-10-30 P3DT1H15M -> 2000-10-26
addDayTimeDurationToTime ? 23:12:00+03:00 P1DT3H15M -> 02:27:00+03:00
subtractDayTimeDurationFromTime ? 08:20:00-05:00 P23DT10H10M -> 22:10:00-05:00
subtractDateTimesYieldingDayTimeDuration ? 2000-10-30T06:00:00-05:00 2000-10-30T09:00:00Z -> PT2H
subtractDateTimesYieldingYearMonthDuration ? 2000-10-30T11:12:00 1999-11-28T09:00:00 -> P11M
subtractDateTimesYieldingYearMonthDuration ? 2000-03-15T09:00:00 2000-01-15T10:00:00 -> P1M
subtractDateTimesYieldingYearMonthDuration ? 2000-01-15T10:00:00 2000-03-15T09:00:00 -> -P1M
""".strip().splitlines()

REFUSED = r"""
add ? 9223372036854775807 1 -> swrlb:add: a result is beyond the limit: integers have 64 bits
subtract ? -9223372036854775808 1 -> 64 bits
multiply ? 4294967296 4294967296 -> 64 bits
pow ? 2 63 -> 64 bits
abs ? -9223372036854775808 -> 64 bits
divide ? -9223372036854775808 -1 -> 64 bits
integerDivide ? 1e300 2 -> 64 bits
roundHalfToEven ? 9223372036854775807 -1 -> 64 bits
add ? 99999999999999999999.5 1 -> 20 digits before the point
divide ? 1000 0.000000000000000001 -> 20 digits before the point
multiply ? 0.0000000001 0.0000000001 -> 18 after it
divide ? 0.000000000000000001 3 -> 18 after it
lessThan 9223372036854775808 9223372036854775807 -> "9223372036854775808"^^xsd:integer is beyond
lessThan 18446744073709551615^unsignedLong 1 -> 64 bits
add 0.1234567890123456789 1 2 -> 18 after it
lessThan 12020-01-01 2020-01-01 -> years run from 0000 to 9999
addDayTimeDurationToDate ? 9999-12-31 P1D -> years run from
addYearMonthDurationToDate ? 2020-01-01 P999999999999Y -> years run from
date ? 9223372036854775807 1 1 -> years run from
multiplyYearMonthDuration P1D P999999999999Y 99 -> parts of a duration have 12 digits
multiplyDayTimeDuration ? PT1H 1e30 -> 20 digits before the point
matches a ( -> a regular expression is invalid
matches ab a)(b -> a regular expression is invalid
tokenize ? a (?=a) -> Look-around
replace ? a a b z -> 'z' are not flags
add 3 ? 2 -> too few of its arguments bound
""".strip().splitlines()


def term(word):
    if word.startswith(("<urn", "_:")):
        return word
    if found := re.fullmatch(r"(.*)@(\w+)", word):
        return f'"{found[1]}"@{found[2]}'
    text, _, kind = word.partition("^")
    looks = (name for look, name in LOOKS.items() if re.fullmatch(look, word))
    return canonical(pl.Series([f"{literal(text)}^^{XSD[kind or next(looks, 'string')]}"]))[0]


def column(*words):
    return Column.from_terms(pl.Series([term(word) for word in words], dtype=pl.String))


def solutions(built_in, arguments, height):
    """For each row, the terms of its solutions."""
    rows, results = built_in.apply(arguments, height)
    assert list(results) == [n for n, argument in enumerate(arguments) if argument is None]
    assert all(len(result) == len(rows) for result in results.values())
    found = [[] for _ in range(height)]
    for row, *terms in zip(rows, *(result.to_terms() for result in results.values()), strict=True):
        found[row].append(terms)
    return found


def parse(case):
    call, _, outcome = case.partition(" -> ")
    name, *words = shlex.split(call)
    return STANDARD[SWRLB[name]], words, outcome


def expected(outcome):
    if outcome in ("yes", "no"):
        return [[]] * (outcome == "yes")
    return [[term(word) for word in shlex.split(one)] for one in outcome.split(" | ")]


@pytest.mark.parametrize("case", CASES)
def test_a_built_in_gives_its_solutions_whichever_arguments_are_constants(case):
    built_in, words, outcome = parse(case)
    assert built_in.accepts(len(words))
    assert built_in.can_run([word != "?" for word in words])
    for varying in range(len(words)):
        arguments = [
            None if word == "?" else column(*[word] * (3 if n == varying else 1))
            for n, word in enumerate(words)
        ]
        assert solutions(built_in, arguments, 3) == [expected(outcome)] * 3


def test_rows_of_mixed_kinds_give_what_each_gives_alone():
    batches = {}
    for built_in, words, outcome in map(parse, CASES):
        mode = built_in.iri, tuple(word == "?" for word in words)
        batches.setdefault(mode, []).append((words, expected(outcome)))
    for (iri, _), batch in batches.items():
        calls, outcomes = zip(*batch * 2, strict=True)
        arguments = [None if "?" in words else column(*words) for words in zip(*calls, strict=True)]
        assert solutions(STANDARD[iri], arguments, len(calls)) == list(outcomes), iri
        nothing = [argument and argument.gather(np.arange(0)) for argument in arguments]
        assert solutions(STANDARD[iri], nothing, 0) == []


def test_every_standard_built_in_has_an_example_and_is_documented(pytestconfig):
    page = (pytestconfig.rootpath / "docs" / "built-ins.md").read_text()
    names = {iri.partition("#")[2].rstrip("s>") for iri in STANDARD}
    assert names == {case.split()[0].rstrip("s") for case in CASES}
    assert names <= {name.rstrip("s") for name in re.findall(r"`(\w+)", page)}


@pytest.mark.parametrize("case", REFUSED)
def test_what_cannot_be_computed_is_refused_with_the_reason(case):
    built_in, words, message = parse(case)
    with pytest.raises(ReasoningError, match=re.escape(message)):
        built_in.apply([None if word == "?" else column(word) for word in words], 1)


@pytest.mark.parametrize(
    ("name", "rest"),
    [("stringConcat", None), ("replace", ["a", "aa"]), ("replace", [".+", "$0$0", ""])],
)
def test_a_string_that_feeds_itself_meets_the_limit(name, rest):
    def double_forever():
        text = column("a")
        for _ in range(20):
            others = map(column, rest) if rest else [text]
            text = STANDARD[SWRLB[name]].apply([None, text, *others], 1)[1][0]

    with pytest.raises(ReasoningError, match="up to 100,000 bytes"):
        double_forever()


def test_many_long_strings_meet_the_limit_before_they_are_made():
    rows = strings.LARGEST_COLUMN // strings.LONGEST + 1
    half = column("a" * (strings.LONGEST // 2))
    with pytest.raises(ReasoningError, match="builds at once"):
        STANDARD[SWRLB.stringConcat].apply([None, half.gather(np.zeros(rows, int)), half], rows)


@pytest.mark.parametrize(
    ("name", "counts"),
    [("equal", [2]), ("abs", [2]), ("substring", [3, 4]), ("date", [4, 5]), ("add", [2, 3, 4, 5])],
)
def test_a_built_in_knows_how_many_arguments_it_takes(name, counts):
    assert [count for count in range(6) if STANDARD[SWRLB[name]].accepts(count)] == counts


def test_a_column_gives_back_the_terms_that_it_was_given():
    words = [word for case in CASES + REFUSED for word in parse(case)[1]]
    words += ["x^decimal", "2021-02-29", "P1Y^dayTimeDuration", "P^duration", "a\tb\\^anyURI"]
    terms = pl.Series([term(word) for word in words])
    rows = np.random.default_rng(0).integers(len(terms), size=5000)
    assert Column.from_terms(terms).gather(rows).to_terms().to_list() == terms[rows].to_list()


@pytest.mark.parametrize(
    ("datatype", "inside", "outside"),
    [
        (RDFS.Literal, "1 a a@en x^integer", "<urn:a> _:b"),
        (XSD.decimal, "1 1.5 100000000000000000000000", "1e0 1^string x^decimal"),
        (OWL.real, "1 1.5", "1e0"),
        (XSD.integer, "5 5.0 -100000000000000000000000", "5.5 5e0 0.1234567890123456789"),
        (XSD.int, "5 2147483647", "2147483648"),
        (XSD.positiveInteger, "1", "0 -100000000000000000000000"),
        (XSD.unsignedLong, "0 18446744073709551615", "-1 18446744073709551616"),
        (XSD.double, "1e0 NaN", "1 1^float"),
        (XSD.string, "a a^token 'a\nb'", "a@en a^anyURI 1"),
        (XSD.token, "'a b'", "'a  b' ' a'"),
        (XSD.NCName, "größe a-1", "a:b 1a"),
        (RDF.PlainLiteral, "a a@en", "1"),
        (XSD.dateTime, "2020-01-01T00:00:00 12020-01-01T00:00:00", "2020-01-01"),
        (XSD.dateTimeStamp, "2020-01-01T00:00:00Z", "2020-01-01T00:00:00"),
        (XSD.dayTimeDuration, "P1D P1D^duration P0M", "P1M"),
        (XSD.hexBinary, "AB^hexBinary", "AB AB^base64Binary"),
    ],
)
def test_a_datatype_holds_values_however_they_are_typed(datatype, inside, outside):
    inside, outside = shlex.split(inside), shlex.split(outside)
    verdicts = in_datatype(column(*inside, *outside), datatype)
    assert verdicts.tolist() == [True] * len(inside) + [False] * len(outside)


def test_values_are_the_same_only_within_one_value_space():
    classes = [
        *("1 1.0", "1e0", "1^float", "0e0", "-0e0", "NaN", "a a^token", "a@en", "a^anyURI"),
        *("<urn:a>", "true", "P1D PT24H^duration", "10:00:00Z", "11:00:00+01:00", "10:00:00"),
        *("10000000000000000000 10000000000000000000.0", "x^integer"),
    ]
    words = [word for members in classes for word in members.split()]
    for members in classes:
        for word in members.split():
            same = same_value(column(word), column(*words))
            assert [other for other, hit in zip(words, same, strict=True) if hit] == members.split()


def test_a_plugin_makes_a_function_from_an_expression():
    hypot = BuiltIn.function(
        "<urn:ex#hypot>", lambda a, b: (a * a + b * b).sqrt(), takes=["double"] * 2, gives="double"
    )
    assert solutions(hypot, [None, column("3", "a"), column("4.0")], 2) == [[[term("5e0")]], []]
    assert solutions(hypot, [column("5", "6"), column("3"), column("4")], 2) == [[[]], []]


def test_a_plugin_makes_a_test_of_any_number_of_arguments():
    even = BuiltIn.test(
        "<urn:ex#even>", lambda *terms: pl.sum_horizontal(terms) % 2 == 0, takes=["integer", ...]
    )
    arguments = [column("1", "2.0", "0.5"), column("1"), column("1", "1", "1")]
    assert solutions(even, arguments, 3) == [[], [[]], []]


def test_a_plugins_integers_do_not_wrap():
    square = BuiltIn.function(
        "<urn:ex#square>", lambda a: a * a, takes=["integer"], gives="integer"
    )
    with pytest.raises(ReasoningError, match="64 bits"):
        square.apply([None, column("4294967296")], 1)


@pytest.mark.parametrize(
    ("iri", "takes"), [("urn:ex#f", ["double"]), ("<urn:ex#f>", ["real"]), ("<urn:ex#f>", [])]
)
def test_a_misdeclared_built_in_is_refused_at_once(iri, takes):
    with pytest.raises(PluginError, match="urn:ex#f"):
        BuiltIn.function(iri, lambda a: a, takes=takes, gives="double")
