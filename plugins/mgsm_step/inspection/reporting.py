"""`report`: the characteristics of each part, numbered as AS9102 Form 3 lists them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import polars as pl

import mgsm
from mgsm.namespaces import RDFS
from mgsm.terms import lexical_form
from mgsm.wording import some
from mgsm_step.inspection.findings import findings
from mgsm_step.inspection.numbering import Line, Numbering
from mgsm_step.inspection.register import Register
from mgsm_step.inspection.workbook import Form, write_forms
from mgsm_step.namespaces import PMI
from mgsm_step.pmi.callouts import INCH, Unit, callout, shown_figures, shown_unit
from mgsm_step.pmi.characteristics import Characteristic
from mgsm_step.revisions.designs import designs
from mgsm_step.revisions.history import Revision, histories, revisions_in
from mgsm_step.shape.naming import describe

_COLUMNS = pl.Schema(
    {"part": pl.String, "number": pl.Int64, "kind": pl.String}
    | {"location": pl.String, "requirement": pl.String}
    | dict.fromkeys(("nominal", "min", "max"), pl.Float64)
    | {"unit": pl.String, "comment": pl.String, "file": pl.String, "entity": pl.Int64}
)


@dataclass(frozen=True)
class Report:
    forms: list[Form]
    notes: list[str]

    @property
    def table(self) -> pl.DataFrame:
        return pl.concat([pl.DataFrame(schema=_COLUMNS), *(form.rows for form in self.forms)])

    def write(self, workbook: str | Path) -> None:
        """An ``.xlsx`` file with a Form 3 for each part."""
        write_forms(self.forms, Path(workbook))


def report(
    kb: mgsm.KnowledgeBase,
    files: Iterable[str | Path] | None = None,
    *,
    since: str | Path | None = None,
    unit: Unit = "drawing",
) -> Report:
    """Number the characteristics of STEP files in ``kb``, or of every part's current revision.

    A characteristic keeps the number that it had in the part's earlier revision, or in the file
    ``since``, whatever that one's part number is. The numbers land in the graph.
    """
    if files is None:
        revisions = [history[-1] for history in histories(kb).values()]
    else:
        revisions = revisions_in(kb, files)
    olds, earlier = [], {}
    if since:
        from mgsm_step.revisions.part_pairs import pair_parts

        olds = revisions_in(kb, [since])
        if files is None:
            revisions = [each for each in revisions if each not in olds]
        if len({revision.source.sha256 for revision in revisions}) != 1:
            problem = "it can be the earlier revision of one file only"
            raise mgsm.InputError(problem, file=since, remedy="Name the one that follows it.")
        steps = pair_parts(olds, revisions, designs(kb, [*olds, *revisions]))
        earlier = {new.node: old for old, new in steps}

    register = Register(kb, [*olds, *revisions])
    annotated = set(kb.match(None, PMI.ofRevision, [each.node for each in revisions])["object"])
    forms = [
        _form(kb, revision, register.numbering(revision, earlier.get(revision.node)), unit)
        for revision in revisions
        if revision.node in annotated
    ]
    forms = [form for form in forms if form.rows.height]
    notes = list(kb.record(*register.runs.values()).warnings) if register.runs else []
    if bare := sorted({each.number for each in revisions} - {form.part for form in forms}):
        notes.append(f"no semantic PMI, and so no form, for {some(bare)}")
    return Report(forms, notes)


def _form(kb: mgsm.KnowledgeBase, revision: Revision, numbering: Numbering, unit: Unit) -> Form:
    of_file = {"part": revision.number, "file": revision.source.label}
    is_in_inches = any(shown_unit(each.item, unit) == "in" for each in numbering.design.demands)
    flaws = _flaws(kb, numbering)
    rows = [
        of_file | _row(numbering, line, unit, is_in_inches, flaws[line.demand])
        for line in numbering.lines
    ]
    names = sorted(map(lexical_form, kb.match(revision.part, RDFS.label)["object"]))
    return Form(
        revision.number,
        names[-1] if names else "",
        revision.version,
        revision.source.label,
        revision.source.sha256,
        pl.DataFrame(rows, _COLUMNS),
        numbering.retired,
    )


def _flaws(kb: mgsm.KnowledgeBase, numbering: Numbering) -> list[list[str]]:
    """Of each demand. A datum has no row, so its findings go to the frames that name it."""
    items = [demand.item for demand in numbering.design.demands]
    found = findings(kb, (item.node for item in items))
    datums = [item for item in items if item.kind == "datum"]

    def of(item: Characteristic) -> Iterator[str]:
        yield from (finding.words for finding in found.get(item.node, ()))
        letters = {letter for each in item.compartments for letter in each.label.split("-")}
        for datum in (datum for datum in datums if datum.label in letters):
            for finding in found.get(datum.node, ()):
                yield f"{finding.severity.capitalize()} on datum {datum.label}: {finding.reason}"

    return [list(dict.fromkeys(of(item))) for item in items]


def _row(
    numbering: Numbering, line: Line, unit: Unit, is_in_inches: bool, flaws: list[str]
) -> dict[str, object]:
    demand = numbering.design.demands[line.demand]
    item, figures = demand.item, shown_figures(demand.item, unit)
    location = describe(numbering.design.patches, demand.patches, INCH if is_in_inches else 1)
    is_dimension = item.kind == "dimension"
    return {
        "number": line.number,
        "kind": item.kind,
        "location": location or _elsewhere(item),
        "requirement": callout(item, unit),
        "nominal": figures.get("value") if is_dimension else None,
        "min": figures.get("min"),
        "max": figures.get("max" if is_dimension else "value"),
        "unit": shown_unit(item, unit) or None,
        "comment": " ".join(filter(None, (*flaws, line.remark, *_cautions(item)))) or None,
        "entity": item.entity,
    }


def _elsewhere(item: Characteristic) -> str | None:
    entities = [f"#{number}" for number in (*item.faces, *item.geometry)]
    return f"construction geometry {some(entities)}" if entities else None


def _cautions(item: Characteristic) -> Iterator[str]:
    if "auxiliary" in item.modifiers:
        yield "Reference dimension."
    elif "theoretical" in item.modifiers:
        yield "Basic dimension."
    elif item.kind == "dimension" and {"value", "min", "max"} & {*item.figures} == {"value"}:
        yield "No limits of its own."
    if item.kind == "tolerance" and any("_material_" in each for each in item.modifiers):
        yield "The upper limit is without bonus."
