"""The same awkward cells go to the app and to every export in its real consumer.

Each must give the answer of the plain cell that means the same, or refuse. C and ONNX take numbers
in the unit that they state, so text reaches them only in the category columns. MATLAB takes numbers
likewise, and refuses text in their place unless it means a missing cell or is an ISO date.
"""

import ctypes
import datetime
import json
import math
import runpy
import subprocess
import warnings
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pytest

import bpviz
from bpviz.errors import InputError
from bpviz.workbench.typed import typed_row
from tests.export import octave
from tests.export.runtime import onnx_session
from tests.export.spreadsheet import FIRST_ADDED, calculate, edited, fill_down, sheet

pytestmark = pytest.mark.filterwarnings("ignore:The default load_merged_cells")

LABELS = {
    "colour": ["Red", "New York", "Äpfel", "Straße", "Na"],
    "code": ["01", "02", "1.1", "1.10", "A1", "-0.5"],
    "gene": ["AA", "Aa", "aa"],
    "region": ["EU", "NA", "AS"],
}
USUAL = {name: labels[-1] for name, labels in LABELS.items()} | {
    **{"share": 0.3, "clock": 9.0, "cure": 20.0, "lap": 40.0, "mass": 60.0, "area": 1500.0},
    **{"lead": 7.0, "signal": 3.0, "day": 19800.0},
}
REFUSED, NAN = "refused", math.nan


class Cell(NamedTuple):
    column: str
    typed: Any
    means: Any  # a plain cell, or REFUSED
    may_refuse: str = ""  # the consumers that may refuse it all the same


CELLS = [
    *(Cell("colour", text, "Red") for text in ("red", "RED", " Red", "rEd\xa0")),
    *(Cell("colour", text, "New York") for text in ("new  york", "NEW\tYORK ")),
    *(Cell("colour", text, "Äpfel") for text in ("äpfel", "ÄPFEL", "A\u0308pfel")),
    *(Cell("colour", text, "Straße") for text in ("STRASSE", "straße")),
    Cell("colour", "na", "Na"),
    *(Cell("colour", text, None) for text in ("NA", "#N/A", "void", "pink", "Re", "Reds", "*")),
    *(Cell("code", cell, "01") for cell in ("1", "001", "1.0", " +1", 1.0)),
    *(Cell("code", text, text) for text in ("1.1", "1.10")),
    *(Cell("code", text, None) for text in ("1.100", "10", "0.5")),
    Cell("code", "a1", "A1"),
    Cell("code", "-.50", "-0.5"),
    Cell("gene", " Aa ", "Aa"),
    Cell("gene", "aA", None),
    *(Cell("region", text, "NA") for text in ("NA", "na")),
    Cell("region", "ＥＵ", "EU"),
    *(Cell("share", text, 0.45) for text in ("45%", "45 %", "0,45")),
    Cell("share", "45 kg", REFUSED),
    *(Cell("clock", text, 14.5) for text in ("14:30", "14:30:00", "2:30 PM", "14,5")),
    Cell("clock", "0:30", 0.5),
    Cell("cure", "45:00,0", 0.75),
    Cell("clock", datetime.time(14, 30), 14.5),
    Cell("cure", "26:06:00", 26.1),
    Cell("cure", "26:06", 26.1),
    Cell("cure", datetime.timedelta(hours=26.1), 26.1),
    Cell("lap", "30:30", 30.5),
    Cell("lap", "1:02:15", 62.25),
    Cell("lap", datetime.timedelta(minutes=30.5), 30.5),
    *(Cell("mass", text, 50.0) for text in ("50 kg", "50kg", "50")),
    Cell("mass", "50 KG", 50.0, "py xlsx"),
    Cell("mass", "50000 g", 50.0, "xlsx"),
    *(Cell("mass", text, REFUSED) for text in ("110 lb", "50 mg", "50%", "<50 kg", "heavy")),
    Cell("area", "2.500", 2500.0),
    Cell("area", "2.500,5", 2500.5),
    Cell("area", "2,500", 2.5),
    Cell("area", "2500.5", 2500.5, "xlsx"),
    *(Cell("lead", text, 4.999999) for text in ("<5,0", "< 5", "<2")),
    Cell("lead", "<5.0", 4.999999, "xlsx"),
    Cell("lead", ">9", 9.000001),
    Cell("lead", "<LOD", 4.999999, "xlsx"),
    Cell("lead", "5", 5.0),
    *(Cell("lead", text, REFUSED) for text in ("<8", ">6")),
    *(Cell("signal", text, NAN) for text in ("", "NA", "n/a", "#N/A", "#DIV/0!", "-", "void")),
    Cell("signal", "inf", NAN, "app"),
    *(Cell("signal", cell, NAN) for cell in (math.inf, -math.inf, 1e308, -77.0, "-77")),
    *(Cell("signal", cell, -1.0) for cell in (-9999.0, "-9999")),
    *(Cell("day", text, 20029.0) for text in ("02/11/2024", "02.11.2024", "2024-11-02")),
    *(Cell("day", text, 20029.0, "xlsx") for text in ("2/11/24", "20241102T000000")),
    Cell("day", "02/11/2024 18:00", 20029.75),
    Cell("day", "31/02/2024", REFUSED),
]


def training_text():
    random, rows = np.random.default_rng(0), []
    for n in range(120):
        a = random.uniform(size=10)
        rows.append(
            [labels[n % len(labels)] for labels in LABELS.values()]
            + [
                f"{a[0]:.0%}",
                f"{24 * a[1] // 1:.0f}:{n % 60:02}",
                f"{40 * a[2]:.0f}:{n % 60:02}:00",
                f"{15 + 40 * a[3]:.0f}:{n % 60:02}",
                f"{30 + 60 * a[4]:.0f} kg" if n % 9 else f"{30 + 60 * a[4]:.0f}000 g",
                f"{800 + 2000 * a[5]:,.0f}".replace(",", "."),
                "<5,0" if n % 4 == 0 else ">9" if n % 7 == 0 else f"{5 + 4 * a[6]:.2f}",
                "-9999" if n % 8 == 0 else "-77" if n % 11 == 0 else f"{5 * a[7]:.2f}",
                f"{1 + 27 * a[8]:02.0f}/{1 + n % 12:02}/2024",
                f"{a[9]:.3f}",
            ]
        )
    rows[0][3] = "ＥＵ"
    for row in rows:
        row[10:12], row[13] = [c.replace(".", ",") for c in row[10:12]], row[13].replace(".", ",")
    return "\n".join(map("\t".join, [[*USUAL, "y"], *rows]))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("conformance")


@pytest.fixture(scope="module")
def run(folder):
    (folder / "data.txt").write_text(training_text(), "utf-8")
    given = {"missing": ["void", "-77"], "sentinels": -1, "use": list(USUAL), "target": "y"}
    network = {"hidden": 6, "activation": "tanh", "dtype": "float64", "non_negative": False}
    run = bpviz.train(folder / "data.txt", epochs=1, validation=0, test=0, **given, **network)
    for suffix in ".npz", ".json", ".py", ".m", ".c", ".onnx", ".xlsx", ".csv":
        run.export(folder / f"net{suffix}")
    run.save(folder / "net.bpviz")
    return run


def row_with(column, cell):
    return list((USUAL | {column: cell}).values())


@pytest.fixture(scope="module")
def wanted(run):
    """Worked out from plain cells, without reading any text."""
    plain = [(c.column, USUAL[c.column] if c.means == REFUSED else c.means) for c in CELLS]
    answers = run.predict([row_with(*pair) for pair in plain])
    assert len(np.unique(answers.round(9))) >= len({repr(row_with(*pair)) for pair in plain})
    return answers


def conforms(consumer, answer, wanted, takes=lambda cell: True):
    faults = []
    for index, (cell, right) in enumerate(zip(CELLS, wanted, strict=True)):
        if takes(cell):
            found = answer(index, cell)
            if found == REFUSED:
                sound = cell.means == REFUSED or consumer in cell.may_refuse
            else:
                sound = cell.means != REFUSED and found == pytest.approx(right, abs=1e-8)
            faults += [] if sound else [(cell, found, right)]
    assert faults == []


def refusing(predict, errors=(InputError, UserWarning)):
    def answer(index, cell):
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            try:
                return predict(row_with(cell.column, cell.typed))[0]
            except errors as error:
                assert cell.column in str(error)
                return REFUSED

    return answer


def is_text(cell):
    return isinstance(cell.typed, str)


def is_plain(cell):
    return is_text(cell) if cell.column in LABELS else isinstance(cell.typed, float)


def as_texts(row):
    """In a file and in a form, the usual cells show no decimal mark."""
    texts = [f"{cell:g}" if isinstance(cell, float) else cell for cell in row]
    return ["30%" if t == "0.3" else "2024-03-18" if t == "19800" else t for t in texts]


@pytest.mark.parametrize("suffix", [".bpviz", ".npz", ".json"])
def test_lists_in_the_app(suffix, folder, wanted):
    conforms("app", refusing(bpviz.load(folder / f"net{suffix}").predict), wanted)


def test_frames_files_and_typed_rows_in_the_app(run, folder, wanted):
    def from_frame(row):
        return run.predict(pd.DataFrame([row], columns=list(USUAL)).iloc[:, ::-1])

    def from_file(row):
        pd.DataFrame([as_texts(row)], columns=list(USUAL)).to_csv(folder / "new.csv", index=False)
        return run.predict(folder / "new.csv")

    def from_form(row):
        texts = dict(zip(USUAL, as_texts(row), strict=True))
        return run.predict(typed_row(run.project.current.dataset, texts, False))

    conforms("app", refusing(from_frame), wanted)
    conforms("app", refusing(from_file), wanted, is_text)
    conforms("app", refusing(from_form), wanted, lambda c: is_text(c) and c.column not in LABELS)


def test_the_python_module(folder, wanted):
    conforms("py", refusing(runpy.run_path(folder / "net.py")["predict"], ValueError), wanted)


def test_c(folder, wanted, program):
    build = [program("gcc"), "-std=c99", "-shared", "-fPIC", "net.c", "-o", "net.so", "-lm"]
    subprocess.run(build, cwd=folder, check=True)
    library = ctypes.CDLL(str(folder / "net.so"))
    library.net_category.restype = ctypes.c_double

    def predict(row):
        cells = [
            library.net_category(at, cell.encode()) if isinstance(cell, str) else cell
            for at, cell in enumerate(row)
        ]
        output = (ctypes.c_double * 1)()
        library.net_predict((ctypes.c_double * len(cells))(*cells), output)
        return output

    conforms("c", refusing(predict), wanted, is_plain)
    answer = refusing(predict)
    conforms("c", lambda at, c: answer(at, c._replace(typed=c.means)), wanted, has_number)


def has_number(cell):
    return isinstance(cell.means, float)


def test_onnx(folder, wanted):
    session = onnx_session(folder / "net.onnx")

    def predict(row):
        feeds = {f"category:{name}": [cell] for name, cell in zip(LABELS, row, strict=False)}
        return session.run(None, feeds | {"input": np.array([row[len(LABELS) :]])})[0][0]

    conforms("onnx", refusing(predict), wanted, is_plain)
    answer = refusing(predict)
    conforms("onnx", lambda at, c: answer(at, c._replace(typed=c.means)), wanted, has_number)


def test_octave(folder, wanted, program):
    def answers(cells):
        rows = octave.cell_array(
            [row_with(c.column, cell) for c, cell in zip(CELLS, cells, strict=True)]
        )
        script = f"""x = {rows};
            for k = 1:rows(x)
                try, out.y(k) = net(x(k, :));
                catch e, assert(e.identifier, 'bpviz:input'); out.y(k) = NaN;
                end
            end"""
        found = octave.run(program("octave-cli"), folder, script)["y"].ravel()
        return lambda at, _: REFUSED if math.isnan(found[at]) else found[at]

    def needs_no_notation(c):
        return c.column in LABELS or is_plain(c) or c.means is NAN or c.typed == "2024-11-02"

    typed = answers([c.typed if isinstance(c.typed, str | float) else "?" for c in CELLS])
    conforms("m", typed, wanted, needs_no_notation)
    others = [at for at, c in enumerate(CELLS) if is_text(c) and not needs_no_notation(c)]
    assert {typed(at, None) for at in others} == {REFUSED}
    conforms("m", answers([c.means for c in CELLS]), wanted, has_number)


def test_the_workbook(folder, wanted, program):
    def in_sheet(cell):
        if isinstance(cell, datetime.time):
            return (cell.hour + cell.minute / 60) / 24
        if isinstance(cell, datetime.timedelta):
            return cell / datetime.timedelta(1)
        return str(cell) if cell in (math.inf, -math.inf) else cell

    usual = USUAL | {"cure": "20", "lap": "40", "day": USUAL["day"] + 25569}
    rows = [list((usual | {c.column: in_sheet(c.typed)}).values()) for c in CELLS]
    edited(folder / "net.xlsx", folder / "typed.xlsx", {1: lambda data: fill_down(data, rows)})
    calculate(program("soffice"), [folder / "typed.xlsx"], folder)
    done = folder / "done" / "typed.xlsx"
    found = [row[len(USUAL)] for row in sheet(done, "Predict")[FIRST_ADDED:]]
    conforms("xlsx", lambda at, _: found[at] if isinstance(found[at], float) else REFUSED, wanted)
    assert [row[1] for row in sheet(done, "Check")[-6:]] == ["OK"] * 6


def test_every_export_states_each_unit(run, folder):
    metadata = onnx_session(folder / "net.onnx").get_modelmeta().custom_metadata_map
    stated = {
        ".npz": np.load(folder / "net.npz")["input_units"].tolist(),
        ".json": json.loads((folder / "net.json").read_bytes())["input_units"],
        ".csv": pd.read_csv(folder / "net.scaling.csv").unit.tolist(),
        ".onnx": json.loads(metadata["input_units"]),
        ".c": (folder / "net.h").read_text("utf-8"),
        ".py": runpy.run_path(folder / "net.py")["UNITS"],
        ".m": (folder / "net.m").read_text("utf-8"),
        ".xlsx": sheet(folder / "net.xlsx", "Inputs"),
    }
    units = ["kg", "45% is 0.45", "14:30 is 14.5", "26:06:00 is 26.1", "minutes", "4.999999 for <5"]
    for suffix, text in stated.items():
        assert [unit for unit in units if unit not in str(text)] == [], suffix
