"""Small STEP files for tests, and their facts without a knowledge base."""

import hashlib
from collections import defaultdict
from pathlib import Path

import mgsm
from mgsm import terms
from mgsm_step import reader

HEADER = """ISO-10303-21;
HEADER;
FILE_DESCRIPTION((''),'2;1');
FILE_NAME('crafted','2024-03-01T10:00:00',(''),(''),'','','');
FILE_SCHEMA(('AP242'));
ENDSEC;
"""
FOOTER = "END-ISO-10303-21;\n"
FIRST_DATA_LINE = 8

# A part whose shape is #4, with the units mm (#5), inch (#7) and degree (#10), and four features
# #21 to #24 on the faces #31 to #34.
PART = """
#1=PRODUCT('P-1','Plate','',());
#2=PRODUCT_DEFINITION_FORMATION('B','',#1);
#3=PRODUCT_DEFINITION('design','',#2,$);
#4=PRODUCT_DEFINITION_SHAPE('','',#3);
#5=(LENGTH_UNIT()NAMED_UNIT(*)SI_UNIT(.MILLI.,.METRE.));
#6=LENGTH_MEASURE_WITH_UNIT(LENGTH_MEASURE(25.4),#5);
#7=(CONVERSION_BASED_UNIT('INCH',#6)LENGTH_UNIT()NAMED_UNIT(*));
#8=(NAMED_UNIT(*)PLANE_ANGLE_UNIT()SI_UNIT($,.RADIAN.));
#9=PLANE_ANGLE_MEASURE_WITH_UNIT(PLANE_ANGLE_MEASURE(0.01745),#8);
#10=(CONVERSION_BASED_UNIT('DEGREE',#9)NAMED_UNIT(*)PLANE_ANGLE_UNIT());
""" + "".join(
    f"#2{n}=SHAPE_ASPECT('','',#4,.T.);#3{n}=ADVANCED_FACE('',(),$,.T.);"
    f"#4{n}=GEOMETRIC_ITEM_SPECIFIC_USAGE('','',#2{n},$,#3{n});\n"
    for n in range(1, 5)
)


def exchange(data):
    return f"{HEADER}DATA;\n{data}\nENDSEC;\n{FOOTER}"


class Reading:
    """``reading[7, "radius"]`` lists the objects as text, with an entity as ``#8``."""

    def __init__(self, content, name="crafted.stp", **options):
        content = content.encode() if isinstance(content, str) else content
        document = mgsm.Document(Path(name), content, hashlib.sha256(content).hexdigest(), options)
        self.facts = {fact for frame in reader.read(document) for fact in frame.iter_rows()}
        self.facts |= document.definitions
        self.notes = document.notes
        self._objects = defaultdict(set)
        for subject, predicate, value in self.facts:
            name = predicate[1:-1].removeprefix("urn:mgsm:step#").removeprefix("urn:mgsm:")
            name = "a" if name.endswith("ns#type") else name.replace("#", ":")
            self._objects[_short(subject), name].add(_short(value))

    def __getitem__(self, key):
        subject, name = key
        return sorted(self._objects[f"#{subject}" if isinstance(subject, int) else subject, name])

    def all(self, name):
        return sorted(o for (_, n), objects in self._objects.items() if n == name for o in objects)


def _short(term):
    if term.startswith("<urn:mgsm:step:"):
        return term[term.index("#") : -1]
    return terms.lexical_form(term).removeprefix("urn:mgsm:step#").removeprefix("urn:mgsm:")
