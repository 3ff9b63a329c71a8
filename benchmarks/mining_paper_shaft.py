"""The paper's shaft example (section 4.2): each rule comes from one pair of nodes."""

import csv

import mgsm
import mgsm_step
from mgsm.terms import lexical_form, literal
from mgsm_mining.paper.mining import mine_path
from mgsm_mining.review import accept

EX = mgsm.Namespace("http://example.org/shaft#")


class Shaft:
    """The generated shaft in a knowledge base, and its nodes by what a drawing calls them."""

    def __init__(self, folder):
        self.folder = folder
        self.kb = mgsm.KnowledgeBase(folder / "kb")
        self.kb.add(*mgsm_step.write_shaft(folder))
        self.shell = self._node("?node a step:closed_shell")

    def dimension(self, value):
        """As in the paper, a dimension is its DIMENSIONAL_CHARACTERISTIC_REPRESENTATION."""
        return self._node(f"?node step:dimension/pmi:value {literal(float(value))}")

    def tolerance(self, value):
        return self._node(f"?node a pmi:Tolerance; pmi:value {literal(float(value))}")

    def face(self, name):
        return self._node(f'?feature step:name "{name}"; mgsm:hasFace ?node')

    def _node(self, pattern):
        [node] = self.kb.query(f"SELECT DISTINCT ?node {{ {pattern} }}").terms["node"]
        return node

    def lessons(self):
        """Subjects with all their objects. Two of the five dimensions are never shown."""
        dimension, face = self.dimension, self.face
        return [
            (EX.shell, dimension(210), [self.shell]),
            (EX.kind, dimension(40), ['"diameter"']),
            (EX.kind, dimension(210), ['"linear distance"']),
            (EX.value, dimension(40), ["40"]),
            (EX.face, dimension(40), [face("gear seat")]),
            (EX.face, dimension(35), [face("journal A"), face("journal B")]),
            (EX.face, dimension(210), [face("near end"), face("far end")]),
            (EX.cylindricity, face("journal A"), ["0.004"]),
            (EX.runout, face("gear seat"), ["0.012"]),
            (EX.runout, face("gear shoulder"), ["0.02"]),
        ]

    def mine(self, scored, **options):
        """A rule from each pair. ``scored`` gives it the subject's objects as its examples.

        Without them every rule is a proposal, and all are accepted, which is the paper's way.
        """
        results = []
        for property, start, objects in self.lessons():
            examples = self._examples(start, objects) if scored else None
            results += [
                mine_path(self.kb, start, target, property, examples, using="step", **options)
                for target in objects
            ]
        if not scored:
            accept(self.kb, *(rule.name for result in results for rule in result.rules))
        return results

    def _examples(self, subject, objects):
        with (path := self.folder / "examples.csv").open("w", newline="") as file:
            csv.writer(file).writerows([("subject", "object"), *((subject, o) for o in objects)])
        return path

    def inferred(self):
        """Table 8, by the mined rules: kind, value, face, cylindricity and runout."""
        answers = self.kb.query(f"""
            SELECT * {{
                ?dimension {EX.kind} ?kind; {EX.value} ?value; {EX.face} ?face
                OPTIONAL {{ ?face {EX.cylindricity} ?cylindricity }}
                OPTIONAL {{ ?face {EX.runout} ?runout }}
            }}""")
        return {
            (a["kind"], a["value"], _number(a["face"]), a["cylindricity"], a["runout"])
            for a in answers.rows()
        }

    def listed(self):
        """The same table from the STEP plugin's own reading of the PMI."""
        items = mgsm_step.list_pmi(self.kb).to_dicts()

        def width(face, word):
            on_face = (i for i in items if i["kind"] == "tolerance" and face in i["faces"])
            return next((item["value"] for item in on_face if word in item["type"]), None)

        return {
            (i["type"].replace("_", " "), i["value"], f, width(f, "cylindr"), width(f, "runout"))
            for i in items
            if i["kind"] == "dimension"
            for f in i["faces"]
        }


def _number(entity):
    return int(lexical_form(entity).rpartition("#")[2])
