"""The folder beside the page: its numbers, its figures, and whose files it may replace."""

import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from PIL import Image
from sklearn import metrics

import bpviz
from bpviz.cli.program import run as command_line
from bpviz.errors import Cancelled
from bpviz.files import DataFile
from bpviz.report import tables
from bpviz.report.folder import write_folder
from bpviz.report.method import method
from bpviz.report.results import Results
from bpviz.report.writing import write_report

ODD = ["[a] & $b$ 50% #1", r"\input{x}_^~ <µm²>", "=温度"]
RANDOM = np.random.default_rng(0)
ROWS = pd.DataFrame(RANDOM.normal(size=(200, 3)), columns=ODD)
ROWS["$y_1$"] = 20 + 3 * ROWS[ODD[1]] + np.sin(ROWS[ODD[0]]) + RANDOM.normal(0, 0.3, 200)
ROWS.loc[7, "$y_1$"] = np.nan


@pytest.fixture(scope="module")
def run():
    return bpviz.train(ROWS, target="$y_1$", hidden=3, epochs=60)


@pytest.fixture(scope="module")
def folder(run, tmp_path_factory):
    return run.report(tmp_path_factory.mktemp("report") / "paper.html")


def test_every_row_has_its_split_answer_and_interval(run, folder):
    rows = pd.read_csv(folder / "predictions.csv")
    assert rows["Row"].tolist() == list(range(1, 201))
    assert rows.index[rows["Split"] == "Test"].tolist() == run.rows["test"].tolist()
    assert rows["Split"][7] == "No target"
    wanted = [ROWS["$y_1$"], run.predict(ROWS), ROWS["$y_1$"] - run.predict(ROWS)]
    found = rows[["Actual", "Predicted", "Error", "Low", "High"]].T
    assert_allclose(found, [*wanted, *run.interval(ROWS)], atol=1e-9)


def test_the_scores_are_those_of_scikit_learn(folder):
    rows = pd.read_csv(folder / "predictions.csv").dropna()
    scores = pd.read_csv(folder / "scores.csv", index_col=0)
    assert scores.index.tolist() == ["Training", "Validation", "Test", "All"]
    for split, found in scores.iterrows():
        own = rows if split == "All" else rows[rows["Split"] == split]
        pair = own["Actual"], own["Predicted"]
        wanted = {
            "Rows": len(own),
            "MSE": metrics.mean_squared_error(*pair),
            "RMSE": metrics.root_mean_squared_error(*pair),
            "MAE": metrics.mean_absolute_error(*pair),
            "MAPE (%)": 100 * metrics.mean_absolute_percentage_error(*pair),
            "R": pair[0].corr(pair[1]),
            "R²": metrics.r2_score(*pair),
        }
        assert found.to_dict() == pytest.approx(wanted, rel=1e-5)
    slope, intercept = np.polyfit(rows["Actual"], rows["Predicted"], 1)
    figure = (folder / "figure-regression-all.svg").read_text("utf-8")
    assert f"y = {slope:#.3g} x + {intercept:#.3g}" in figure


def test_columns_and_importance(folder):
    columns = pd.read_csv(folder / "columns.csv", index_col=0)
    wanted = ROWS.agg(["min", "max", "mean", "std"]).T.iloc[[3, 0, 1, 2]]
    assert_allclose(columns[["Minimum", "Maximum", "Mean", "SD"]], wanted)
    ranked = pd.read_csv(folder / "importance.csv")["Input"].tolist()
    assert ranked == [ODD[1], ODD[0], "'=温度"]  # which a spreadsheet must not run


def test_mape_is_undefined_and_not_flattered_by_a_zero():
    run = bpviz.train((np.arange(9.0)[:, None], np.arange(9.0) / 2), epochs=1)
    (sheet,) = tables.score_sheets(Results(run.project.current, run.model))
    assert dict(zip(*sheet.cells(), strict=True))["MAPE (%)"] == "–"


def test_a_classifiers_tables():
    run = bpviz.train("example:iris", epochs=2)
    results = Results(run.project.current, run.model)
    heading, *rows = tables.row_sheet(results).cells()
    test = pd.DataFrame(rows, columns=heading).query("Split == 'Test'")
    scores, _, confusion = (sheet.cells() for sheet in tables.score_sheets(results))
    wanted = metrics.confusion_matrix(test["Actual"], test["Predicted"])
    assert np.array(confusion)[1:, 1:].astype(int).tolist() == wanted.tolist()
    assert float(scores[3][2]) == pytest.approx(100 * (test["Correct"] == "yes").mean(), abs=0.01)


def test_each_figure_is_one_column_wide_in_three_formats(folder):
    names = {file.stem for file in folder.glob("figure-*")}
    assert len(names) == 9
    for name in names:
        with Image.open(folder / f"{name}.png") as picture:
            assert picture.info["dpi"] == pytest.approx((300, 300), abs=0.1)
            assert picture.width / 300 * 25.4 == pytest.approx(85, abs=0.2)
            ink = np.array(picture.convert("L")) < 200
        assert ink.any() and not (ink[[0, -1]].any() or ink[:, [0, -1]].any()), name
        pdf = (folder / f"{name}.pdf").read_bytes()
        assert b"/Subtype /Image" not in pdf and b"/Type3" not in pdf
    words = list(ElementTree.parse(folder / "figure-regression-test.svg").getroot().itertext())
    assert "Actual $y_1$" in words and "Predicted $y_1$" in words


@pytest.mark.parametrize("engine", ["pdflatex", "xelatex"])
def test_the_latex_compiles_and_names_stay_text(engine, folder, tmp_path):
    if not shutil.which(engine):
        pytest.skip(f"{engine} is absent")
    command = [
        engine,
        "-halt-on-error",
        "-interaction=nonstopmode",
        f"-output-directory={tmp_path}",
    ]
    log = subprocess.run([*command, "results.tex"], cwd=folder, capture_output=True).stdout
    assert b"Output written" in log and b"Overfull" not in log, log[-1500:]
    if shutil.which("pdftotext"):
        text = subprocess.check_output(["pdftotext", tmp_path / "results.pdf", "-"]).decode()
        assert text.count(ODD[0]) > 3 and text.count(r"\input{x}") > 3


def test_a_later_report_leaves_nothing_stale_and_keeps_the_users_files(tmp_path):
    write_folder(tmp_path, {"a.csv": b"1", "b.svg": b"2", "c.tex": b"3", "d.csv": b"4"}, [], False)
    (tmp_path / "notes.txt").write_text("mine")
    (tmp_path / "c.tex").write_text("edited")
    write_folder(tmp_path, {"a.csv": b"5"}, [DataFile.at(tmp_path / "d.csv")], False)
    left = {file.name: file.read_text() for file in tmp_path.glob("[a-z]*")}
    assert left == {"a.csv": "5", "c.tex": "edited", "d.csv": "4", "notes.txt": "mine"}
    for name in "notes.txt", "c.tex":
        with pytest.raises(bpviz.InputError, match=f"{name} is kept"):
            write_folder(tmp_path, {"a.csv": b"6", name: b"7"}, [], False)
    assert (tmp_path / "a.csv").read_text() == "5"
    with pytest.raises(bpviz.InputError, match="replace the input"):
        write_folder(tmp_path, {"d.csv": b"8"}, [DataFile.at(tmp_path / "d.csv")], True)
    write_folder(tmp_path, {"c.tex": b"9"}, [], True)
    assert (tmp_path / "c.tex").read_text() == "9"


def test_an_edited_file_is_named_before_any_training(folder, tmp_path, capsys):
    shutil.copytree(folder, tmp_path / "r-files")
    (tmp_path / "r-files" / "method.txt").write_text("In my own words")
    endless = ["--epochs", "1000000000", "--stop", "never"]
    assert command_line(["train", "example:xor", *endless, "--report", f"{tmp_path}/r.html"]) == 2
    assert "method.txt is kept, because it was edited" in capsys.readouterr().err


def test_cancelling_writes_nothing(run, tmp_path):
    def progress(share):
        if share > 0.2:
            raise Cancelled

    with pytest.raises(Cancelled):
        write_report(run.project, tmp_path / "r.html", progress=progress)
    assert not list(Path(tmp_path).glob("r*"))


def said(run):
    return method(run.project, Results(run.project.current, run.model))


def test_the_method_states_what_was_done(run, folder):
    text, best = (
        (folder / "method.txt").read_text("utf-8"),
        run.history["validation_error"].idxmin(),
    )
    sizes = re.search(r"(\d+) \S+ for training, (\d+) \S+ for validation and (\d+)", text).groups()
    assert list(map(int, sizes)) == [len(run.rows[s]) for s in ("train", "validation", "test")]
    assert "(3-3-1)" in text and "16 weights" in text and "target (1) are left out" in text
    assert f"weights of epoch {run.history['epoch'][best]:.0f}, which have the lowest" in text


def test_the_method_owns_up_to_an_unusual_run():
    lm = bpviz.train(ROWS, optimizer="lm", hidden=2, epochs=2, validation=0, test=0, scaling="none")
    assert all(words in said(lm) for words in ("Levenberg", "as given", "the model has seen"))
    assert not any(words in said(lm) for words in ("learning rate", "validation", "standardised"))
    changed = bpviz.train("example:iris", epochs=2, learning_rate=0.01, validation=0)
    changed.resume(epochs=2, learning_rate=0.5)
    assert re.search(r"learning rate 0.01.*at epoch 2, learning rate 0.5", said(changed))
    assert "without any training" in said(bpviz.train("example:iris", epochs=0))
    assert "trained before" in said(bpviz.train("example:iris", start_from=changed, epochs=1))


def test_a_committee_is_told_as_one_and_distilled_for_its_formula():
    fitted = bpviz.fit(ROWS[:60], effort="quick", epochs=20)
    assert f"mean of {len(fitted.members)} neural networks" in said(fitted)
    sheet = tables.row_sheet(Results(fitted.project.current, fitted.model))
    wanted = fitted.out_of_fold["predicted $y_1$"]
    assert_allclose(sheet.columns[-1].values[wanted.index], wanted)
    with pytest.raises(bpviz.InputError, match=r"run.distil\(8\)"):
        fitted.formula()
    small = fitted.distil(8)
    assert "h8 =" in small.formula()
    assert "distilled" in said(small) and "1e-06" not in said(small)
