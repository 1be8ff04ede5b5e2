"""The sheets of an exported workbook."""

import io
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name as letter
from xlsxwriter.worksheet import Worksheet

from bpviz.export.examples import Examples
from bpviz.export.inputs import Input, Spelling
from bpviz.export.networks import Network
from bpviz.export.steps import Steps
from bpviz.export.workbook_book import Book, style_of, typed_cells
from bpviz.export.workbook_forecast import ForecastSheets
from bpviz.export.workbook_row import THRESHOLD_CELL, Computed, FormulaRow, layer_sheet

_GUIDE = (
    "On the Predict sheet, type or paste raw values in the yellow columns and read the green ones.",
    "For more rows, select a whole row and fill it down. The grey columns show the working.",
    "An empty cell, or a category that the network never saw, counts as missing. Inputs has units.",
    "The example rows are made up. Below, their results are compared with what bpviz answered.",
)
_LONGEST_HINT = 255


def build(steps: Steps) -> bytes:
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True, "nan_inf_to_errors": True}) as workbook:
        book = Book(workbook)
        if steps.forecast:
            ForecastSheets(book, steps, steps.forecast).write()
        else:
            row = FormulaRow(steps, Examples.of(steps))
            _predict_sheet(book, row)
            _check_sheet(book, row)
        _constant_sheets(book, steps)
        _answer_sheets(book, steps)
    return file.getvalue()


def _unit(one: Input) -> str:
    """As it applies to a cell that is typed."""
    if one.source.kind == "date":
        return "a date"
    return "a category" if one.source.kind == "category" else one.unit


def _examples(book: Book, sheet: Worksheet, top: int, left: int, row: FormulaRow) -> None:
    pairs = zip(row.examples.table.columns, row.steps.inputs, strict=True)
    for index, (column, one) in enumerate(pairs, left):
        book.put(sheet, top, index, [column.name], "input heading")
        for line, cell in enumerate(typed_cells(column, one), top + 1):
            book.put(sheet, line, index, [cell], style_of(one))


def _predict_sheet(book: Book, row: FormulaRow) -> None:
    sheet = book.sheet("Predict", row.working_start + len(row.working))
    sheet.freeze_panes(1, 0)
    _examples(book, sheet, 0, 0, row)
    for index, one in enumerate(row.steps.inputs):
        if one.unit and one.source.kind == "number":
            hint = {"validate": "any", "input_message": one.unit[:_LONGEST_HINT]}
            sheet.data_validation(0, index, sheet.xls_rowmax - 1, index, hint)
    for index, column in enumerate(row.results, row.inputs.count):
        share = row.steps.classifies and index >= row.answers.start
        book.put(sheet, 0, index, [column.title], "result heading")
        book.computed(sheet, 1, index, column, "share" if share else "result")
    for index, column in enumerate(row.working, row.working_start):
        book.put(sheet, 0, index, [column.title], "heading")
        book.computed(sheet, 1, index, column, "working")


def _check_sheet(book: Book, row: FormulaRow) -> None:
    """Keeps a copy of each example, so that a row that was typed over is not called wrong."""
    examples, steps, count = row.examples, row.steps, row.checked.count
    left, top = 2 + 2 * count, len(_GUIDE) + 2
    sheet = book.sheet("Check", left + row.inputs.count, top)
    book.put(sheet, 0, 0, [f"{steps.title} from bpviz. {steps.model.origin}"], "title")
    for line, sentence in enumerate(_GUIDE, 1):
        book.put(sheet, line, 0, [sentence])
    sides = ("", "low ", "high ") if steps.interval else ("",)
    names = [side + name for side in sides for name in steps.answers]
    titles = [f"{kind} {name}" for kind in ("bpviz:", "tolerance:") for name in names]
    book.put(sheet, top, 0, ["row of Predict", "check", *titles], "heading")
    _examples(book, sheet, top, left, row)

    def own(start: int, width: int) -> str:
        return f"{letter(start)}@:{letter(start + width - 1)}@"

    for index, (answers, allowed) in enumerate(
        zip(examples.expected, examples.allowed, strict=True)
    ):
        line = top + 1 + index
        typed, found = (
            f"Predict!{s}".replace("@", str(index + 2)) for s in (row.inputs, row.checked)
        )
        changed = f'IFERROR(SUMPRODUCT(1-EXACT({typed}&"",{own(left, row.inputs.count)}&"")),1)>0'
        wrong = f"IFERROR(SUMPRODUCT(1*(ABS({found}-{own(2, count)})>{own(2 + count, count)})),1)>0"
        formula = f'IF({changed},"row was changed",IF({wrong},"DIFFERS",{_last_check(row, index)}))'
        book.put(sheet, line, 0, [index + 2])
        # With no stored verdict, the program that opens the file has to work it out.
        book.computed(sheet, line, 1, Computed("check", formula, [""]), "result")
        book.put(sheet, line, 2, [*answers, *allowed])


def _last_check(row: FormulaRow, index: int) -> str:
    """The verdict on an example whose numbers are right."""
    threshold, expected = row.steps.threshold, row.examples.classes[index]
    if not threshold or expected < 0:
        return '"OK"'
    same = f"EXACT(Predict!${letter(row.inputs.count)}{index + 2},Outputs!$A${expected + 2})"
    kept = f"ABS({THRESHOLD_CELL}-{threshold.level:.17G})<1E-12"
    return f'IF({same},"OK",IF({kept},"DIFFERS","threshold was changed"))'


def _constant_sheets(book: Book, steps: Steps) -> None:
    scaling = [(f.name, f.fill, f.offset, f.scale) for f in steps.features]
    book.table("Scaling", ["network input", "if missing", "subtract", "then multiply by"], scaling)
    labels = [_category_row(one, spelling) for one in steps.given for spelling in one.spellings]
    if labels:
        titles = ["column", "category", "number", "spelt exactly", "or in any case"]
        book.table("Categories", titles, labels)
    for network in steps.members:
        _layer_sheets(book, network)
    _outputs_sheet(book, steps)
    inputs = [(i.source.name, _unit(i), i.notation.unit, *i.notation.markers) for i in steps.given]
    book.table("Inputs", ["column", "unit", "may be written with", "also missing"], inputs)


def _layer_sheets(book: Book, network: Network) -> None:
    names = network.unit_names
    for stage in network.stages:
        rows = zip(names[stage.number], stage.b.tolist(), stage.W.tolist(), strict=True)
        book.table(
            layer_sheet(network, stage),
            [f"to \\ from ({stage.layer.activation})", "bias", *names[stage.number - 1]],
            ((name, bias, *weights) for name, bias, weights in rows),
        )


def _outputs_sheet(book: Book, steps: Steps) -> None:
    if steps.classifies:
        numeric = steps.model.encoder.numeric_classes
        book.table("Outputs", ["class"], [[float(n) if numeric else n] for n in steps.answers])
        return
    rows = []
    for network in steps.networks:
        is_ratio = network not in steps.members and steps.model.encoder.log_shift
        for one, unit in zip(network.quantities, steps.answer_units, strict=True):
            of = "the value" if one.shift is None else "LN(value + shift)"
            unit = "" if is_ratio else unit
            rows.append((network.titled(one.name), one.offset, one.scale, unit, of, one.shift))
    book.table(
        "Outputs", ["target", "offset", "scale", "unit", "offset and scale of", "shift"], rows
    )


def _answer_sheets(book: Book, steps: Steps) -> None:
    """For a committee, a threshold and error bars."""
    if steps.is_committee:
        members = [(n.name, n.member.share, str(n.architecture)) for n in steps.members]
        book.table("Members", ["network", "share", "layers"], members)
    if threshold := steps.threshold:
        rows = [(steps.answers[threshold.rare], threshold.level)]
        book.table("Threshold", ["class", "answered above this probability"], rows, "input")
        book.workbook.define_name("threshold", f"={THRESHOLD_CELL}")
    if interval := steps.interval:
        titles = ["target", f"widths in half a {interval.level:.0%} interval"]
        book.table("Interval", titles, zip(steps.answers, interval.factors, strict=True))
        _layer_sheets(book, interval.width)


def _category_row(one: Input, spelling: Spelling) -> tuple[Any, ...]:
    label = one.source.labels[spelling.position] if spelling.position >= 0 else "(missing)"
    loose = spelling.text.lower() if spelling.number is None else spelling.number
    texts = (" ".join(spelling.text.split()), None) if spelling.exact else (None, loose)
    return one.source.name, label, spelling.position + 1, *texts
