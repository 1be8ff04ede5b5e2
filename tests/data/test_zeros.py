"""Tables that are mostly empty: they take little memory, and give what dense ones give."""

import runpy
import tracemalloc
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.linear_model import LogisticRegression, Ridge

import bpviz
from bpviz.analysis import importance as importances
from bpviz.analysis.linear import linear_predictions
from bpviz.analysis.pushes import pushes_on
from bpviz.cli.program import run as command
from bpviz.data import fitting, scaling
from bpviz.data.dataset import prepare
from bpviz.data.reading import read_text, table_from
from bpviz.data.writing import save_table
from bpviz.errors import InputError
from bpviz.model import Model, TableRows, TypicalRows
from bpviz.settings import Settings, make_settings

ROWS, WORDS = 300, 1100


def arff(rows, attributes):
    head = "".join(f"@attribute {name} {kind}\n" for name, kind in attributes.items())
    return f"@relation r\n{head}@data\n" + "\n".join(rows)


@pytest.fixture(scope="module")
def texts():
    """Word counts, of which the first says all about the class."""
    counts = sparse.random_array((ROWS, WORDS), density=0.03, rng=0, format="lil")
    classes = np.arange(ROWS) % 3 == 0
    counts[:, 0] = classes
    return (counts.tocsr() * 3).ceil(), classes.astype(int)


@pytest.fixture(scope="module")
def text_run(texts):
    return bpviz.train(texts, epochs=15, learning_rate=0.01)


@pytest.fixture(scope="module")
def shops():
    random = np.random.default_rng(0)
    levels = {name: random.integers(0, 140, 600) for name in "abcdefgh"}
    frame = pd.DataFrame({name: [f"k{code}" for code in own] for name, own in levels.items()})
    frame["usual"] = np.where(random.random(600) < 0.9, "yes", "no")
    frame["size"], frame["age"] = random.normal(5, 2, (2, 600))
    frame["y"] = frame["size"] + 3 * (frame["usual"] == "no") + random.normal(0, 0.3, 600)
    frame.loc[::9, ["age", "b"]] = np.nan
    return frame


@pytest.fixture(scope="module")
def shop_run(shops):
    return bpviz.train(shops, epochs=8, features="size*age")


def densely(run):
    """The same network on the same scaling, with no row ever coded sparsely."""
    dataset = run.project.current.dataset
    assert dataset.encoder.sparse
    encoder = replace(dataset.encoder, sparse=False)
    return Model(encoder, run.model.network), replace(dataset, encoder=encoder)


def test_a_sparse_arff_reads_as_the_same_rows_written_out():
    kinds = {"n": "numeric", "gaps": "real", "k": "{z,a,'b c'}", "s": "string", "full": "numeric"}
    filled = {3: {0: "1.5", 2: "a"}, 7: {1: "?", 2: "'b c'"}, 8: {1: "007", 3: "x"}, 9: {2: "?"}}
    rows = [filled.get(at, {}) | {4: str(at)} for at in range(40)]
    whole = [",".join((dict(enumerate("00z0")) | row).values()) for row in rows]
    short = ["{" + ", ".join(f"{at} {cell}" for at, cell in row.items()) + "}" for row in rows]
    short[7] = whole[7]
    found, expected = (read_text(arff(lines, kinds), Settings()) for lines in (short, whole))
    assert found.columns[0].cells.nbytes < 20
    for own, other in zip(found.columns, expected.columns, strict=True):
        assert (own.kind, own.labels) == (other.kind, other.labels)
        assert_array_equal(own.values, other.values)
        assert list(map(own.written, range(40))) == list(map(other.written, range(40)))

    ragged = arff([*short, "1,2"], kinds)
    with pytest.raises(InputError, match="Line 48 has 2 cells"):
        read_text(ragged, Settings())
    skipped = read_text(ragged, make_settings(bad_rows="skip"))
    assert_array_equal(skipped.columns[2].values, expected.columns[2].values)


def test_memory_follows_the_filled_cells():
    rows, width = 10_000, 1000
    lines = [f"{{{at % width} {at % 7 + 1},{width} {at % 2}}}" for at in range(rows)]
    text = arff(lines, dict.fromkeys([*(f"w{at}" for at in range(width)), "class"], "numeric"))
    tracemalloc.start()
    try:
        dataset = prepare(read_text(text, Settings()), Settings())
        coded = dataset.encoder.compact(dataset.table, "float32")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert coded.shape == (rows, width)
    assert peak < 2 * rows * width  # a quarter of what its cells would take


def test_predictions_do_not_spell_out_a_large_tables_zeros(tmp_path, capsys):
    rows, width = 31_000, 1000
    lines = [f"{{{at % width} {at % 7 + 1},{width} {at + 1}}}" for at in range(rows)]
    kinds = dict.fromkeys([*(f"w{at}" for at in range(width)), "y"], "numeric")
    (data := tmp_path / "large.arff").write_text(arff(lines, kinds))
    (few := tmp_path / "few.arff").write_text(arff(lines[:50], kinds))
    run = bpviz.train(data, target="y", epochs=1, hidden=4)
    run.save(project := tmp_path / "run.bpviz")
    for path, repeated in (data, 1), (few, width + 1):
        out = path.with_suffix(".csv")
        assert command(["predict", str(project), str(path), "-o", str(out)]) == 0
        assert ("leaves out 1,000 mostly empty" in capsys.readouterr().err) == (repeated == 1)
        found = pd.read_csv(out)
        assert list(found.columns[repeated - 1 : repeated + 1]) == ["y", "predicted y"]
        assert_allclose(found["predicted y"], run.predict(path), rtol=1e-6)


def test_a_sparse_matrix_trains_as_its_array_does(texts, text_run):
    counts, classes = texts
    other = bpviz.train((counts.toarray(), classes), epochs=15, learning_rate=0.01)
    assert_array_equal(text_run.probabilities(counts), other.probabilities(counts.toarray()))
    frame = pd.DataFrame.sparse.from_spmatrix(counts).fillna(0)
    assert_array_equal(text_run.probabilities(frame), text_run.probabilities(counts))
    assert text_run.scores["test"]["accuracy"] > 0.75


@pytest.mark.parametrize("name", ["text_run", "shop_run"])
def test_sparse_coding_gives_the_same_numbers(name, request):
    run = request.getfixturevalue(name)
    model, dataset = densely(run)
    table, encoder = dataset.table, run.model.encoder
    assert_array_equal(encoder.compact(table).toarray(), model.encoder.encode(table))
    last = len(encoder.inputs) - 1
    for rows in TableRows(table, np.arange(5)), TypicalRows(5):
        varied = rows.varied({last: np.arange(5.0), 0: np.array([2])})
        assert_array_equal(varied.coded(encoder, "float32"), varied.coded(model.encoder, "float32"))
    assert_allclose(run.model.predict(table).values, model.predict(table).values, atol=1e-4)


def test_scaling_that_fills_every_cell_is_kept(shops):
    dataset = prepare(table_from(shops, Settings()), make_settings(scaling="symmetric"))
    assert not dataset.encoder.sparse
    assert set(dataset.inputs("train")[:, 0]) == {-1, 1}


def test_importance_is_that_of_dense_rows(shop_run, monkeypatch):
    monkeypatch.setattr(importances, "_MOST_ROWS", 200)
    model, dataset = densely(shop_run)
    for by_strand in False, True:
        found, expected = (
            sorted(importances.importance(*pair, by_strand=by_strand))
            for pair in ((shop_run.model, shop_run.project.current.dataset), (model, dataset))
        )
        assert_allclose([e.loss for e in found], [e.loss for e in expected], atol=1e-5)


def test_pushes_add_up_and_find_the_word_that_matters(text_run):
    dataset = text_run.project.current.dataset
    pushes = pushes_on(text_run.model, dataset, 0, 1)
    answer = text_run.model.predict(dataset.table).values[0, 1]
    assert pushes.typical + pushes.by_input.sum() == pytest.approx(answer, abs=1e-5)
    assert pushes.by_input.argmax() == 0


def test_the_linear_baseline_is_as_strong_as_scikit_learns(text_run, shop_run):
    dataset = text_run.project.current.dataset
    oracle = LogisticRegression(C=2, tol=1e-8).fit(dataset.inputs("train"), dataset.actual("train"))
    expected = oracle.predict_proba(dataset.inputs("test"))
    assert_allclose(linear_predictions(dataset, "test", "float32"), expected, atol=0.01)

    dataset = shop_run.project.current.dataset
    known, actual = (dataset.inputs("train"), dataset.actual("train")), dataset.actual("test")
    answers = [Ridge(a).fit(*known).predict(dataset.inputs("test")) for a in (0.1, 1, 10, 100)]
    best = min(np.std(each.ravel() - actual.ravel()) for each in answers)
    assert np.std(linear_predictions(dataset, "test", "float32") - actual) < 1.1 * best


def test_error_bars_and_exports_work_on_sparse_rows(shops, shop_run, tmp_path):
    held = shops.iloc[shop_run.rows["test"]]
    low, high = shop_run.interval(held)
    assert 0.75 < np.mean((low <= held["y"]) & (held["y"] <= high)) < 1
    for name in "model.npz", "model.py":
        shop_run.export(tmp_path / name)
    assert_allclose(bpviz.load(tmp_path / "model.npz").interval(held), (low, high), rtol=1e-5)
    predict = runpy.run_path(str(tmp_path / "model.py"))["predict"]
    assert_allclose(np.ravel(predict(held)), shop_run.predict(held), atol=1e-3)


def test_a_project_stores_only_the_filled_cells(texts, text_run, tmp_path):
    path = text_run.save(tmp_path / "run.bpviz")
    with zipfile.ZipFile(path) as archive:
        assert len(archive.namelist()) < 100
    again = bpviz.load(path)
    columns = again.project.current.dataset.table.columns[:-1]
    assert_array_equal(np.column_stack([c.values for c in columns]), texts[0].toarray())
    assert again.scores == text_run.scores


def test_a_sparse_table_is_written_out_in_full(texts, tmp_path):
    save_table(table_from(texts[0] / 4, Settings()), tmp_path / "rows.csv")
    assert_array_equal(pd.read_csv(tmp_path / "rows.csv"), texts[0].toarray() / 4)


def test_what_cannot_be_afforded_is_refused(shops, monkeypatch):
    with pytest.raises(InputError, match="1,000,000,000 cells"):
        bpviz.train((sparse.csr_array((100_000, 15_000)), np.zeros(100_000)))
    monkeypatch.setattr(fitting, "MAX_CODED_VALUES", 100_000)
    table = table_from(shops, Settings())
    prepare(table, Settings())
    with pytest.raises(InputError, match="100,000 values"):
        prepare(table, make_settings(scaling="symmetric"))
    monkeypatch.setattr(scaling, "MAX_NETWORK_INPUTS", 500)
    with pytest.raises(InputError, match="500 network inputs"):
        prepare(table, Settings())
