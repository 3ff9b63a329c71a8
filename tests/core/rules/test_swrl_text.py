import pytest
from hypothesis import given
from hypothesis import strategies as st

import mgsm
from mgsm.namespaces import PREFIXES
from mgsm.rules import swrl_text
from tests.graphs import EX, exported, inferences

KNOWN = {**PREFIXES, "": str(EX), "ex": str(EX)}
RULES = r"""
first: :A(?x) ^ :p(?x, ?y) ^ swrlb:lessThan(?y, -1.5) -> :B(?x) ^ :q(?x, "a \"b\" # c"@en) .
"with spaces": (:A and (not (:p some xsd:integer[>= 1, < 9])))(?x)
    -> (:p only (:B or {:a, :b}))(?x) .
(:p min 2 :A)(?x) ^ (inverse :p)(?x, ?y) ^ owl:differentFrom(?x, ?y) -> owl:sameAs(?x, :a) .
last: :p(?x, ?y) ^ xsd:double(?y) ^ (:p value 1)(?x) ^ (:q Self)(?x)
    -> (:q max 1)(?x) ^ :q(?x, true) .
"""


def parsed(text):
    return [(rule.name, rule.body, rule.head) for rule in swrl_text.parse(text, KNOWN)[0]]


@pytest.mark.parametrize(
    "spelling",
    [
        "r: ex:A(?x) ∧ ex:p(?x,?y) ∧ swrlb:lessThan(?y,3) → ex:B(?x)",
        "r: A(?x), p(?x, ?y), lessThan(?y, 3) -> B(?x) .",
        "# note\r\nr:\r\n  :A(?x) # why\r\n  ^ :p(?x, ?y)\r\n"
        "  ^ swrlb:lessThan(?y, 3)\r\n  -> :B(?x)\r\n",
        "PREFIX e: <http://example.org/>\nr: e:A(?x)^e:p(?x,?y)^swrlb:lessThan(?y,3)-><http://example.org/B>(?x)",
        'r: :A(?x) ^ :p(?x, ?y) ^ swrlb:lessThan(?y, "3"^^xsd:integer) -> :B(?x)',
    ],
)
def test_the_usual_spellings_are_one_rule(spelling):
    assert parsed(spelling) == parsed("r: :A(?x) ^ :p(?x, ?y) ^ swrlb:lessThan(?y, 3) -> :B(?x)")


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        (":A(?x) -> :B(?x)\n:A(?x) :C(?x) -> :B(?x)", 2, r"expected '\^' or '->', but found ':C'"),
        (":A(?x) -> :B(?x)\n\n:A(?x -> :B(?x)", 3, r"expected ',' or '\)'"),
        ("\n:A(?x) ^ :B(?x) ->\n\n", 2, "found the end of the text"),
        (":A(?x) -> :B(?x) :C(?x)", 1, "expected '\\^' or '->'"),
        ("swrb:add(?a, 1, 2) -> :B(?a)", 1, r"Did you mean swrlb:\?"),
        ('\n:p(?x, "a\\d") -> :B(?x)', 2, "write a backslash as"),
        ("\nsameAs(?x) -> :B(?x)", 2, "sameAs takes two arguments"),
        ("(" * 5000 + ":A", 1, "nested over"),
    ],
)
def test_a_mistake_is_named_with_its_line(text, line, message):
    with pytest.raises(mgsm.InputError, match=message) as raised:
        parsed(text)
    assert raised.value.line == line


@given(st.integers(0, len(RULES)), st.integers(0, 9), st.text('?^()[]{}<>":,.#@-e1 \n', max_size=3))
def test_an_edited_rule_file_is_read_or_refused_and_what_is_read_can_be_written(at, length, new):
    try:
        rules = swrl_text.parse(RULES[:at] + new + RULES[at + length :], KNOWN)[0]
    except mgsm.InputError:
        return
    text = swrl_text.file_text(rules, KNOWN)
    assert swrl_text.file_text(swrl_text.parse(text, KNOWN)[0], KNOWN) == text


@pytest.mark.parametrize(
    ("format", "suffix"), [("swrl", "swrl"), ("turtle", "ttl"), ("rdfxml", "owl")]
)
def test_rules_are_written_back_as_text_and_as_rdf(tmp_path, write, format, suffix):
    first, second = (mgsm.KnowledgeBase(tmp_path / name, plugins=[]) for name in "ab")
    first.add(write("rules.swrl", RULES))
    second.add(write(f"again.{suffix}", exported(first, format)))
    assert parsed(exported(second, "swrl")) == parsed(RULES)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_a_rule_file_is_read_in_the_encoding_that_it_was_saved_in(kb, write, encoding):
    file = write("r.swrl", "# 半径小于三毫米的孔是小孔，需要特别检查。\n:孔(?x) -> :小孔(?x)")  # noqa: RUF001
    file.write_bytes(file.read_text("utf-8").encode(encoding))
    kb.add(file, write("a.ttl", ":a a :孔 ."))
    assert inferences(kb) == {":a a :小孔"}


@pytest.mark.parametrize("head", ["({1} value :b)(?x)", "((not :A) Self)(?x)"])
def test_only_a_property_links_two_nodes(kb, write, head):
    kb.add(write("a.ttl", ":a a :A ."), write("a.swrl", f"odd: :A(?x) -> {head}"))
    assert not inferences(kb)
    assert "where a property should" in kb.rules().filter(rule="odd")["status"].item()
