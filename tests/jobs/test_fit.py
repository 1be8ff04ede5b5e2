"""Best fit, cross-validation and distilling, on tables whose truth is known."""

import json
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import RidgeCV

import bpviz
from bpviz.cli.program import run as command
from bpviz.jobs.fitting import plan_search
from bpviz.jobs.fitting.mixing import products_of, shares_from
from bpviz.model import Model


def table(rows=300, seed=0, noise=0.3):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, 4)), columns=list("abcd"))
    frame["kiln"] = random.choice(["east", "west"], rows)
    truth = 2 * (frame.a > 0.4) + frame.b * frame.c + (frame.kiln == "west")
    return frame.assign(y=truth + random.normal(0, noise, rows))


def rmse(run, rows):
    return np.sqrt(np.mean((run.predict(rows) - rows.y) ** 2))


FRESH = table(4000, 1)


@pytest.fixture(scope="module")
def fitted():
    return bpviz.fit(table(), effort="quick")


def test_it_beats_one_network_and_its_score_does_not_flatter(fitted):
    score, fresh = fitted.scores["cross_validation"], rmse(fitted, FRESH)
    assert fresh < rmse(bpviz.train(table()), FRESH)
    assert score["interval"][0] < score["rmse"] < score["interval"][1]
    assert score["rows"] == 300 and fresh < 1.05 * score["rmse"]
    answers = fitted.out_of_fold
    assert np.sqrt(np.mean((answers.y - answers["predicted y"]) ** 2)) == pytest.approx(
        score["rmse"]
    )


def test_the_answer_is_the_mean_of_members_that_are_ordinary_runs(fitted):
    parts = [
        share * m.predict(FRESH) for m, share in zip(fitted.members, fitted.shares, strict=True)
    ]
    assert_allclose(sum(parts), fitted.predict(FRESH), atol=1e-9)
    member = fitted.members[-1]
    again = bpviz.train(table(), **member.project.current.asked.given())
    assert_array_equal(again.predict(FRESH), member.predict(FRESH))
    before = fitted.predict(FRESH)
    assert "update" in str(member.resume(epochs=2).explain(1))
    assert_array_equal(fitted.predict(FRESH), before)
    with pytest.raises(bpviz.InputError, match="committee"):
        fitted.resume()


@pytest.mark.parametrize(
    "pool", [lambda: ThreadPoolExecutor(1), lambda: ProcessPoolExecutor(2, get_context("spawn"))]
)
def test_a_seed_gives_one_result_on_any_executor(fitted, pool):
    with pool() as executor:
        other = bpviz.fit(table(), effort="quick", executor=executor)
    assert_array_equal(other.predict(FRESH), fitted.predict(FRESH))
    assert other.scores == fitted.scores


def test_a_committee_is_saved_and_reported_whole(fitted, tmp_path):
    opened = bpviz.load(fitted.save(tmp_path / "fit.bpviz"))
    assert_array_equal(opened.interval(FRESH), fitted.interval(FRESH))
    assert (opened.scores, opened.stopped) == (fitted.scores, fitted.stopped)
    opened.report(tmp_path / "fit.html")
    page = (tmp_path / "fit.html").read_text("utf-8")
    assert all(member.project.current.name in page for member in fitted.members)


def test_no_row_is_answered_by_a_network_that_saw_it():
    """Labels are noise, but are the same within a patient: any leak would show as skill."""
    random = np.random.default_rng(0)
    traits, ill = random.normal(size=(40, 6)), random.permutation(40) % 2
    patients = np.repeat(np.arange(40), 8)
    frame = pd.DataFrame(traits[patients] + random.normal(0, 0.05, (320, 6))).add_prefix("x")
    frame["patient"], frame["ill"] = [f"p{n}" for n in patients], np.where(ill[patients], "y", "n")
    run = bpviz.fit(frame, effort="quick")
    assert run.out_of_fold.groupby(patients).fold.nunique().max() == 1
    assert run.scores["cross_validation"]["accuracy"] < 0.7 and "clearly beats" not in run.verdict


def test_few_groups_make_fewer_folds():
    run = bpviz.fit(
        table(90).assign(site=np.arange(90) % 3), effort="quick", group="site", target="y"
    )
    assert run.scores["cross_validation"]["folds"] == 3


def test_test_rows_play_no_part():
    frame = table()
    one = bpviz.fit(frame, effort="quick", test=0.2, split="random")
    frame.loc[one.rows["test"], "y"] = frame.y[one.rows["test"]].to_numpy()[::-1]
    other = bpviz.fit(frame, effort="quick", test=0.2, split="random")
    assert_array_equal(other.interval(FRESH), one.interval(FRESH))
    assert other.scores["test"]["rmse"] > 2 * one.scores["test"]["rmse"]


@pytest.mark.parametrize("split", ["time", "order"])
def test_later_rows_are_never_used_to_answer_earlier_ones(split):
    frame = table().assign(day=pd.date_range("2020-01-01", periods=300))
    fitted = bpviz.fit(frame.assign(y=frame.y > 1), effort="quick", split=split, target="y")
    assert "repeating the last value" in fitted.verdict
    run = fitted.project.current
    for rows in run.crossed.splits(run.dataset):
        assert rows["train"].max() < rows["test"].min()


def test_a_small_linear_table_is_fitted_about_as_well_as_by_ridge_regression():
    random = np.random.default_rng(3)
    x, slopes = random.normal(size=(2060, 8)), random.normal(size=8)
    y = x @ slopes + random.normal(size=2060)
    ours = bpviz.fit((x[:60], y[:60]), effort="quick").predict(x[60:])
    theirs = RidgeCV().fit(x[:60], y[:60]).predict(x[60:])
    assert np.std(ours - y[60:]) < 1.08 * np.std(theirs - y[60:])


def test_a_target_over_orders_of_magnitude_gets_a_logarithm():
    frame = table().assign(y=lambda f: np.exp(3 * np.tanh(f.b) + np.tanh(f.c)))
    run = bpviz.fit(frame, effort="quick")
    assert "log" in [member.settings["target_transform"] for member in run.members]
    assert run.predict(frame.assign(b=50.0)).max() < 20 * frame.y.max()


def test_a_given_setting_holds_for_every_member():
    run = bpviz.fit(table(100), effort="quick", hidden=5)
    assert {str(member.model) for member in run.members} == {"6-5-1"}


def test_a_stop_keeps_the_best_so_far():
    search = plan_search(table(), "normal", {})
    search.run(interrupted=lambda: search.done >= 4)
    run = search.finish()
    assert search.done < search.total and "Stopped early" in run.outcome()
    assert 1 <= len(Model.of(run).members) <= 3


def test_the_mixture_finds_errors_that_cancel():
    error = np.random.default_rng(0).normal(size=500)
    assert shares_from(products_of(np.array([error, 3 * error, -error])), 3).tolist() == [
        0.5,
        0,
        0.5,
    ]


def test_distilling_states_its_loss_truly(fitted):
    small = fitted.distil()
    claimed = small.scores["cross_validation"]["rmse"]
    assert len(small.weights) == 2 and f"{claimed:.4g}" in small.stopped
    assert rmse(small, FRESH) < min(1.1 * claimed, 1.5 * rmse(fitted, FRESH))


def test_a_moved_threshold_holds_for_the_members_and_the_distilled_network():
    rows = table(200)
    best = bpviz.fit(rows.assign(y=np.where(rows.y > 3, "fault", "ok")), effort="quick")
    best.threshold = 0.03
    assert {run.threshold for run in [*best.members, best.distil(hidden=2)]} == {0.03}


def test_noise_is_answered_about_as_well_as_by_its_mean_and_no_skill_is_claimed():
    noise = pd.DataFrame(np.random.default_rng(1).normal(size=(2045, 9)), columns=list("abcdefghy"))
    known, fresh = noise[:45], noise[45:]
    best = bpviz.fit(known, effort="quick")
    assert rmse(best, fresh) < 1.1 * fresh.y.std()
    for run in best, best.distil(hidden=2):
        assert run.scores["cross_validation"]["r2"] < 0.05


def test_refusing_to_cross_validate_a_project_leaves_it_as_it_was(fitted, tmp_path):
    path = tmp_path / "small.bpviz"
    fitted.distil(hidden=2).save(path)
    before = path.read_bytes()
    assert command(["train", str(path), "--folds", "5"]) == 2
    assert path.read_bytes() == before


def test_a_saved_run_is_cross_validated_as_it_is(tmp_path):
    run, path = bpviz.train(table(60), hidden=4), tmp_path / "one.bpviz"
    run.save(path)
    assert command(["train", str(path), "--folds", "3"]) == 0
    again = bpviz.load(path)
    assert again.epochs == run.epochs
    assert again.scores["cross_validation"] == run.cross_validate(3)


def test_a_validation_share_does_not_starve_the_members():
    dataset = plan_search(table(60), "quick", {"validation": 0.3}).dataset
    assert len(dataset.rows["train"]) == 60 and "no validation rows" in dataset.notices[-1]
    stopping = plan_search(table(60), "quick", {"validation": 0.3, "stop": "patience"})
    assert len(stopping.dataset.rows["validation"]) == 18


@pytest.mark.parametrize("level", ["90%", None, 90])
def test_a_level_that_is_no_share_is_refused(fitted, level):
    with pytest.raises(bpviz.InputError, match="between 0 and 1"):
        fitted.interval(FRESH[:1], level)


@pytest.mark.parametrize("seed", range(3))
def test_guessing_has_no_rounding_dust_in_the_verdict(seed):
    run = bpviz.train(table(60, seed), target=["a", "y"], validation=0, test=0, epochs=2)
    assert "against 0 for guessing" in run.verdict


def test_any_run_is_cross_validated_without_its_test_rows(tmp_path):
    run = bpviz.train(table(), hidden=8)
    score = run.cross_validate()
    assert score["rows"] == 300 - len(run.rows["test"]) and score["folds"] == 5
    assert not set(run.out_of_fold.index) & set(run.rows["test"])
    assert bpviz.load(run.save(tmp_path / "one.bpviz")).scores["cross_validation"] == score
    assert "cross_validation" not in run.resume(learning_rate=0.1).scores
    with pytest.raises(bpviz.InputError, match="mid-run"):
        run.cross_validate()


@pytest.mark.parametrize(
    ("data", "given", "words"),
    [
        ("example:xor", {}, "15 or more"),
        ("example:iris", {"optimizer": "lm"}, "in batches"),
        ("example:iris", {"effort": "huge"}, "quick, normal"),
        ("example:iris", {"target_transform": "log"}, "needs a quantity"),
        ("example:iris", {"threshold": 0.3}, "two classes"),
    ],
)
def test_what_cannot_be_fitted_is_refused(data, given, words):
    with pytest.raises(bpviz.InputError, match=words):
        bpviz.fit(data, **given)


def test_the_commands(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    table().to_csv("t.csv", index=False)
    line = "fit t.csv --effort quick -o t.bpviz --out-of-fold folds.csv --json"
    assert command(line.split()) == 0
    result = json.loads(capsys.readouterr().out)
    assert sum(member["share"] for member in result["members"]) == pytest.approx(1)
    folds = pd.read_csv("folds.csv")
    error = np.sqrt(np.mean((folds.y - folds["predicted y"]) ** 2))
    assert error == pytest.approx(result["scores"]["cross_validation"]["rmse"])
    assert command(["predict", "t.bpviz", "t.csv", "-o", "out.csv"]) == 0
    out = pd.read_csv("out.csv")
    assert ((out["low y"] < out["predicted y"]) & (out["predicted y"] < out["high y"])).all()
    again = bpviz.train("out.csv", target="y", epochs=0).model.encoder
    assert [source.name for source in again.inputs] == [*"abcd", "kiln"]
