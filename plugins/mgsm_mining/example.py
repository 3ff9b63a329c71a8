"""The demo: rules for the faces of a dimension, from three dimensions of the generated shaft."""

from __future__ import annotations

from pathlib import Path

import mgsm

SHAFT = mgsm.Namespace("http://example.org/shaft#")

_TERMS = f"""\
@prefix shaft: <{SHAFT}> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .

shaft:measures rdfs:comment "A face that a dimension measures." .
"""
# A user would point at these in a viewer: both journals, the gear seat and the overall length.
_POINTED_AT = """
SELECT ?dimension ?face
WHERE {
  ?part mgsm:partNumber "SHAFT-001" ; mgsm:currentRevision ?revision .
  ?dimension a pmi:Dimension ; pmi:ofRevision ?revision ; pmi:value ?value ; pmi:appliesTo ?face .
  FILTER (?value >= 35)
}
ORDER BY ?value ?face
"""


def commands(kb: mgsm.KnowledgeBase, folder: Path) -> list[list[str]]:
    """Writes the examples, and returns the commands to show: none if the shaft is not there."""
    names = kb.names()
    if "pmi" not in names.prefixes:
        return []
    pairs = kb.query(_POINTED_AT).terms.rows()
    if not pairs:
        return []
    terms, examples = folder / "shaft-terms.ttl", folder / "shaft-examples.csv"
    terms.write_text(_TERMS, encoding="utf-8")
    lines = ["subject,object", *(",".join(map(names, pair)) for pair in pairs)]
    examples.write_text("\n".join(lines) + "\n", encoding="utf-8")
    options = ["--examples", str(examples), "--using", "step", "--method", "dqn"]
    return [
        ["add", str(terms)],
        ["mine", "shaft:measures", *options],
        [
            "query",
            "SELECT ?dimension ?face { ?dimension shaft:measures ?face } ORDER BY ?dimension",
        ],
    ]
