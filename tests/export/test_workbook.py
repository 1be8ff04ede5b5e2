"""Workbooks are typed into, filled down and recalculated by LibreOffice."""

import shutil

import numpy as np
import pytest

from bpviz.export import export_model
from tests.export.spreadsheet import FIRST_ADDED, calculate, edited, fill_down, sheet, type_into

pytestmark = pytest.mark.filterwarnings("ignore:The default load_merged_cells")
TYPED = [
    ["blue", 1, 45292, None, None],
    [" BLUE ", "1", "2024-01-01", " ", "N/A"],
    ["blue", "one", 45292, None, None],
]


@pytest.fixture(scope="module")
def folder(cases, program, tmp_path_factory):
    """Each export as written, and under `done` as LibreOffice calculated its edited copy."""
    soffice, folder = program("soffice"), tmp_path_factory.mktemp("workbooks")
    (typed := folder / "typed").mkdir()
    for name, case in cases.items():
        if case.model.network.architecture.convolutional:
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
    # Sheet 8 is Threshold in the first, and Interval in the second.
    for name in "threshold", "logarithm":
        changes = {8: lambda data: type_into(data[1][1], 1)}
        edited(folder / f"{name}.xlsx", typed / f"edited {name}.xlsx", changes)
    shutil.copy(folder / "softmax.xlsx", typed / "untouched.xlsx")
    calculate(soffice, typed.iterdir(), folder)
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
    count, ends = dense_case.answers.shape[1], None
    if rows[0][start + count]:
        ends = np.hsplit(
            np.array([row[start + count :][: 2 * count] for row in rows[FIRST_ADDED:]]), 2
        )
    dense_case.check_ends(ends)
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


def test_the_threshold_can_be_edited_and_the_check_says_so(folder):
    path = folder / "done/edited threshold.xlsx"
    assert {row[3] for row in sheet(path, "Predict")[1:]} == {"no"}
    assert "threshold was changed" in verdicts(path) and "DIFFERS" not in verdicts(path)


def test_check_cells_cover_the_intervals(folder):
    assert verdicts(folder / "done/edited logarithm.xlsx") == ["DIFFERS"] * 6


def test_check_cells_are_calculated_on_opening(folder):
    assert "OK" not in verdicts(folder / "softmax.xlsx")
    assert verdicts(folder / "done/untouched.xlsx") == ["OK"] * 6
