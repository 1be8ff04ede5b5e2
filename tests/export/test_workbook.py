"""Workbooks are typed into, filled down and recalculated by LibreOffice."""

import copy
import re
import shutil
import subprocess
import zipfile
from xml.etree import ElementTree

import numpy as np
import pytest
from python_calamine import CalamineWorkbook
from xlsxwriter.utility import xl_rowcol_to_cell

from bpviz.export import export_model

MAIN = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
pytestmark = pytest.mark.filterwarnings("ignore:The default load_merged_cells")
FIRST_ADDED = 7  # below the heading and the examples
TYPED = [
    ["blue", 1, 45292, None, None],
    [" BLUE ", "1", "2024-01-01", " ", "N/A"],
    ["blue", "one", 45292, None, None],
]


def sheet(path, name):
    return CalamineWorkbook.from_path(path).get_sheet_by_name(name).to_python()


def type_into(cell, value):
    cell[:] = []
    cell.attrib.pop("t", None)
    cell.attrib.pop("s", None)
    if isinstance(value, str):
        cell.set("t", "inlineStr")
        text = re.sub(r"_(?=x[0-9A-F]{4}_)|\a", lambda c: f"_x{ord(c[0]):04X}_", value)
        ElementTree.SubElement(ElementTree.SubElement(cell, MAIN + "is"), MAIN + "t").text = text
    elif value is not None and not np.isnan(value):
        ElementTree.SubElement(cell, MAIN + "v").text = repr(value)


def fill_down(data, rows):
    """Copy the first example, moving relative row numbers as a spreadsheet does."""
    for line, values in enumerate(rows, FIRST_ADDED):
        row = copy.deepcopy(data[1])
        row.set("r", str(line + 1))
        for index, cell in enumerate(row):
            cell.set("r", re.sub(r"\d+", str(line + 1), cell.get("r")))
            if index < len(values):
                assert cell.get("r") == xl_rowcol_to_cell(line, index)
                type_into(cell, values[index])
            for formula in cell.iter(MAIN + "f"):
                formula.text = re.sub(r"(?<=[A-Z])2\b", str(line + 1), formula.text)
        data.append(row)


def edited(path, target, changes):
    """A copy without stored results, in which each numbered sheet has been changed."""
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            content = old.read(name)
            if found := re.fullmatch(r"xl/worksheets/sheet(\d+).xml", name):
                root = ElementTree.fromstring(content)
                for cell in root.findall(f".//{MAIN}c[{MAIN}f]"):
                    cell[:] = [cell.find(MAIN + "f")]
                    cell.attrib.pop("t", None)
                changes.get(int(found[1]), len)(root.find(MAIN + "sheetData"))
                content = ElementTree.tostring(root)
            new.writestr(name, content)


@pytest.fixture(scope="module")
def folder(cases, program, tmp_path_factory):
    """Each export as written, and under `done` as LibreOffice calculated its edited copy."""
    soffice, folder = program("soffice"), tmp_path_factory.mktemp("workbooks")
    (typed := folder / "typed").mkdir()
    for name, case in cases.items():
        if case.model.architecture.convolutional:
            continue
        export_model(case.model, folder / f"{name}.xlsx")
        dates = [column.kind == "date" for column in case.table.columns]
        rows = [
            [cell + 25569 if date else cell for cell, date in zip(row, dates, strict=True)]
            for row in case.rows
        ]
        changes = {1: lambda data, rows=rows: fill_down(data, rows)}
        edited(folder / f"{name}.xlsx", typed / f"{name}.xlsx", changes)
    edited(folder / "mixed.xlsx", typed / "loose.xlsx", {1: lambda data: fill_down(data, TYPED)})
    changes = {1: lambda data: type_into(data[1][0], 0.5), 5: lambda data: type_into(data[1][1], 3)}
    edited(folder / "softmax.xlsx", typed / "tampered.xlsx", changes)
    shutil.copy(folder / "softmax.xlsx", typed / "untouched.xlsx")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    convert = ["--headless", "--convert-to", "xlsx", "--outdir", folder / "done"]
    subprocess.run([soffice, profile, *convert, *typed.iterdir()], check=True, capture_output=True)
    return folder


@pytest.fixture
def name(dense_case, cases):
    return next(f"{name}.xlsx" for name, case in cases.items() if case is dense_case)


def verdicts(path):
    return [row[1] for row in sheet(path, "Check")[-6:]]


def test_libreoffice_answers_as_the_app_does(dense_case, name, folder):
    encoder, rows = dense_case.model.encoder, sheet(folder / "done" / name, "Predict")
    start = len(encoder.inputs) + bool(encoder.classes)
    answers = [row[start:][: dense_case.answers.shape[1]] for row in rows[FIRST_ADDED:]]
    classes = [row[start - 1] for row in rows[FIRST_ADDED:]] if encoder.classes else None
    if encoder.numeric_classes:
        classes = [f"{value:g}" for value in classes]
    dense_case.check(np.array(answers), classes)
    assert verdicts(folder / "done" / name) == ["OK"] * 6


def test_names_are_plain_text(dense_case, name, folder):
    encoder = dense_case.model.encoder
    titles = [source.name for source in encoder.inputs]
    titles += [f"predicted {target}" for target in encoder.targets]
    titles += [f"p({label})" for label in encoder.classes]
    assert sheet(folder / "done" / name, "Predict")[0][: len(titles)] == titles


def test_stored_results_are_what_the_formulas_give(name, folder):
    stored, calculated = (sheet(path / name, "Predict") for path in (folder, folder / "done"))
    for before, after in zip(stored[1:], calculated[1:FIRST_ADDED], strict=True):
        pairs = [pair for pair in zip(before, after, strict=True) if isinstance(pair[0], float)]
        assert [a for a, _ in pairs] == pytest.approx([b for _, b in pairs], rel=1e-4, abs=1e-4)


def test_cells_may_be_typed_loosely_but_a_word_is_no_number(folder):
    clean, loose, wrong = (r[5:8] for r in sheet(folder / "done/loose.xlsx", "Predict")[-3:])
    assert loose == clean and all(isinstance(value, float) for value in clean)
    assert not any(isinstance(value, float) for value in wrong)


def test_check_cells_tell_a_changed_weight_from_a_changed_row(folder):
    assert verdicts(folder / "done/tampered.xlsx") == ["row was changed", *["DIFFERS"] * 5]


def test_check_cells_are_calculated_on_opening(folder):
    assert "OK" not in verdicts(folder / "softmax.xlsx")
    assert verdicts(folder / "done/untouched.xlsx") == ["OK"] * 6
