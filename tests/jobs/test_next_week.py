"""Scoring other rows, and a data file that has changed since its project was saved."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import bpviz
from bpviz.analysis.comparison import differences
from bpviz.cli.program import run as command
from bpviz.errors import InputError

SPLITS = ("train", "validation", "test")


def rows(count, seed):
    random = np.random.default_rng(seed)
    a, b, kind = random.random(count), random.normal(size=count), random.choice(["x", "y"], count)
    y = 10 + 3 * a + b + (kind == "x") + random.normal(0, 0.2, count)
    return pd.DataFrame({"a": a, "b": b, "kind": kind, "y": y}).round(6)


OLD, NEW = rows(200, 0), rows(40, 1)
BOTH = pd.concat([OLD, NEW], ignore_index=True)


@pytest.fixture
def saved(tmp_path, monkeypatch):
    (tmp_path / "work" / "data").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "work")

    def save(table=OLD, make=bpviz.train, **settings):
        write(table)
        make("data/mix.csv", **{"epochs": 15} | settings).save("run.bpviz")
        return bpviz.load("run.bpviz")

    return save


def write(table, path="data/mix.csv"):
    table.to_csv(path, index=False)


def said(capsys, *arguments):
    capsys.readouterr()
    assert command([*arguments, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def splits_by(run, keys):
    return {keys[row]: split for split in SPLITS for row in run.rows[split]}


@pytest.mark.parametrize("model", ["run.bpviz", "run.npz", "run.json"])
def test_scores_agree_with_scikit_learn(saved, capsys, model):
    run = saved()
    if model != "run.bpviz":
        run.export(model)
    write(NEW[["y", "kind", "b", "a"]], "new.csv")
    found, pair = said(capsys, "score", model, "new.csv"), (NEW["y"], run.predict(NEW))
    assert found == bpviz.load(model).score("new.csv")
    assert found["rows"] == found["unseen"]["rows"] == 40
    assert not any("flatter" in notice for notice in found["notices"])
    assert [found["scores"][key] for key in ("mse", "mae", "mape", "r2", "r")] == pytest.approx(
        [
            metrics.mean_squared_error(*pair),
            metrics.mean_absolute_error(*pair),
            metrics.mean_absolute_percentage_error(*pair),
            metrics.r2_score(*pair),
            np.corrcoef(*pair)[0, 1],
        ]
    )
    mixed = bpviz.load(model).score(pd.concat([OLD.iloc[run.rows["train"][:25]], NEW]))
    assert "25 of the 65 rows repeat" in mixed["notices"][0]
    assert mixed["unseen"]["rmse"] == pytest.approx(found["scores"]["rmse"])


def test_no_training_row_passes_for_unseen():
    table = {"x": np.arange(20.0), "y": np.arange(20.0) ** 0.5}
    assert bpviz.train(table, epochs=1).score(table)["unseen"] is None


def test_chance_matches_in_an_export_are_not_remarked_on(saved):
    saved().export("run.npz")
    assert bpviz.load("run.npz").score(rows(20_000, 2))["unseen"]["rows"] == 20_000


def test_blank_targets_unknown_classes_and_no_target(saved, capsys):
    run = saved(target="kind")
    table = NEW.assign(kind=["z", None, *NEW["kind"][2:]])
    found = run.score(table)
    assert found["rows"] == 39
    assert found["scores"]["accuracy"] == np.sum(run.predict(NEW)[2:] == NEW["kind"][2:]) / 39
    assert ["blank in row 2" in found["notices"][0], "row 1" in found["notices"][1]] == [True] * 2
    write(NEW, "new.csv")
    write(NEW.drop(columns="kind"), "bare.csv")
    assert said(capsys, "predict", "run.bpviz", "new.csv", "-o", "1.csv")["score"] == run.score(NEW)
    assert "score" not in said(capsys, "predict", "run.bpviz", "bare.csv", "-o", "2.csv")
    assert command(["predict", "run.bpviz", "new.csv"]) == 0
    out, err = capsys.readouterr()
    assert "Score on 40 rows" in err
    assert len(out.splitlines()) == 41
    assert command(["score", "run.bpviz", "bare.csv"]) == 2


def edited(table, column, at):
    return table.assign(**{column: table[column] + 0.5 * table.index.isin(at)})


# Each table keeps the labels of its rows, which the file does not hold.
CHANGES = {
    "appended": (BOTH, (40, 0, 0)),
    "inserted and sorted": (BOTH.sort_values("b"), (40, 0, 0)),
    "edited": (edited(edited(BOTH, "y", [3, 4]), "b", range(20, 50)), (40, 32, 0)),
    "rolling": (BOTH[30:], (40, 0, 30)),
    "rounded": (BOTH.round(3), (40, 200, 0)),
    "other columns": (BOTH[["y", "b", "a", "kind"]].assign(late=BOTH["y"] * 2), (40, 0, 0)),
    "a new category": (BOTH.assign(kind=[*OLD["kind"], *["z"] * 40]), (40, 0, 0)),
}


@pytest.mark.parametrize("how", CHANGES)
def test_old_rows_keep_their_splits(saved, how):
    run, (table, counts) = saved(), CHANGES[how]
    before, new = splits_by(run, OLD.index), table[table.index >= 200]
    write(table)
    change = run.changes()
    assert (change["new"], change["edited"], change["removed"]) == counts
    rmse = metrics.root_mean_squared_error(new["y"], run.predict(new))
    assert change["score"]["scores"]["rmse"] == pytest.approx(rmse)
    after = splits_by(run.update(), table.index)
    assert all(before[row] == split for row, split in after.items() if row < 200)
    assert [[after[row] for row in new.index].count(split) for split in SPLITS] == [28, 6, 6]
    assert [source.name for source in run.model.encoder.inputs] == ["a", "b", "kind"]
    assert set(run.model.encoder.inputs[2].labels) == set(table["kind"])
    assert run.epochs == 15


def test_the_command_keeps_earlier_runs_week_after_week(saved, capsys):
    first = saved()
    write(OLD[::-1])
    assert said(capsys, "update", "run.bpviz")["output"] is None
    assert command(["score", "run.bpviz"]) == 2
    for week in 1, 2:
        write(BOTH[: 200 + 20 * week])
        assert said(capsys, "score", "run.bpviz")["rows"] == 20
        assert said(capsys, "update", "run.bpviz")["run"] == f"Run {week + 1}"
    last = bpviz.load("run.bpviz")
    assert [len(run.dataset.table) for run in last.project.runs] == [200, 220, 240]
    assert splits_by(first, OLD.index).items() <= splits_by(last, BOTH.index).items()
    with pytest.raises(InputError, match="nothing new"):
        last.update()


def test_a_few_rows_at_a_time_are_mostly_trained_on(saved):
    run = saved(OLD[:60], epochs=1, hidden=2)
    for count in range(62, 82, 2):
        write(BOTH[:count])
        run.update()
    assert len(run.rows["train"]) / 80 == pytest.approx(0.7, abs=0.03)


def test_a_target_that_is_filled_in_later_makes_a_new_row(saved):
    run = saved(BOTH.assign(y=BOTH["y"].where(BOTH.index < 200)))
    write(BOTH)
    change = run.changes()
    assert (change["new"], change["edited"], change["score"]["rows"]) == (40, 0, 40)


def test_an_edit_at_the_end_of_a_long_file_is_noticed(saved):
    long = rows(4000, 3)
    run = saved(long, epochs=1)
    write(edited(long, "y", [3999]))
    assert run.changes()["edited"] == 1


def test_the_latest_rows_stay_the_held_out_ones(saved):
    timed = BOTH.assign(day=pd.date_range("2024-01-01", periods=240))
    run = saved(timed[:200], target="y", time="day")
    write(timed)
    run.update()
    assert run.rows["train"].max() < run.rows["validation"].min() < run.rows["test"].min()
    assert "no longer the latest" in run.split


def test_a_forecast_takes_in_its_later_steps(saved):
    series = BOTH[["y"]].assign(day=pd.date_range("2024-01-01", periods=240))
    run = saved(series[:200], horizon=3)
    write(series)
    assert [run.changes()[key] for key in ("new", "edited")] == [40, 0]
    assert run.changes()["score"]["rows"] == run.score(series)["rows"] == 40
    assert len(run.update().project.current.dataset.series.table) == 240
    with pytest.raises(InputError, match="series"):
        run.optimize("max")


def test_targets_in_a_file_of_their_own_are_watched_too(tmp_path):
    paths = tmp_path / "X.csv", tmp_path / "y.csv"
    write(OLD[["a", "b"]], paths[0])
    write(OLD[["y"]], paths[1])
    run = bpviz.train(paths, epochs=2)
    write(edited(OLD, "y", [5])[["y"]], paths[1])
    assert run.changes()["edited"] == 1
    write(BOTH[["a", "b"]], paths[0])
    write(BOTH[["y"]], paths[1])
    assert run.changes()["score"]["rows"] == 40
    assert run.update().changes()["new"] == 0


def test_a_committee_is_fitted_again(saved):
    run = saved(make=bpviz.fit, effort="quick", test=0.2, hidden=4, epochs=3)
    before = splits_by(run, OLD.index)
    write(BOTH)
    assert before.items() <= splits_by(run.update(), BOTH.index).items()
    assert [bool(each.committee) for each in run.project.runs] == [True, True]
    assert run.scores["cross_validation"]["rows"] == 192


def test_imported_weights_are_started_from_again(saved):
    start = bpviz.train(rows(100, 5), epochs=3)
    run = saved(start_from=start)
    before = splits_by(run, OLD.index)
    write(BOTH)
    assert before.items() <= splits_by(run.update(), BOTH.index).items()
    assert np.array_equal(run.project.current.first.weights, start.model.network.weights)


def test_a_file_that_has_moved_with_its_project_or_is_gone(saved, tmp_path, monkeypatch):
    saved()
    monkeypatch.chdir(tmp_path)
    shutil.move("work", "moved")
    write(BOTH, "moved/data/mix.csv")
    write(rows(50, 9), "moved/mix.csv")  # a stranger of the same name
    run = bpviz.load("moved/run.bpviz")
    assert run.changes()["new"] == 40
    shutil.move("moved/data/mix.csv", "renamed.csv")
    with pytest.raises(InputError, match="no longer at"):
        run.changes()
    with pytest.raises(InputError, match="none of the project's rows"):
        run.update("moved/mix.csv")
    assert run.update("renamed.csv").changes()["file"] == str(tmp_path / "renamed.csv")
    with pytest.raises(InputError, match="would replace the input"):
        run.export("renamed.csv")


def test_a_file_of_only_the_new_rows_does_not_quietly_replace_the_old(saved):
    run, week = saved(), pd.concat([NEW, OLD[:3]])  # three experiments were repeated
    write(week, "week.csv")
    with pytest.raises(InputError, match="few or none of the project's rows"):
        run.update("week.csv")
    write(week)
    assert "Most of the old rows are gone" in run.changes()["notices"][0]


def test_going_on_mentions_a_changed_file_and_runs_show_their_rows(saved, capsys):
    saved()
    for table in OLD, BOTH:
        write(table)
        assert command(["train", "run.bpviz", "--epochs", "1"]) == 0
        assert ("mix.csv has changed: 40 new rows." in capsys.readouterr().err) == (table is BOTH)
    runs = bpviz.load("run.bpviz").update().project.runs
    assert [own[0] for own in differences(runs)] == ["rows 200", "rows 240"]


def test_a_code_among_the_targets_is_pointed_out(saved):
    run = saved()
    coded = NEW.assign(y=[-9999, *NEW["y"][1:]])
    assert not [line for line in run.score(NEW)["notices"] if line.startswith("'y'")]
    assert "in row 1 (as far as -9999)" in run.score(coded)["notices"][0]
    assert run.score(OLD.iloc[run.rows["train"][:1]])["notices"][0].startswith("The row repeats")


def test_ranges_are_given_to_the_digits_that_matter():
    x = np.linspace(1 / 3, 29 / 3, 30)
    run = bpviz.train((x[:, None], x**2), epochs=1, validation=0, test=0)
    assert "0.3333 to 9.6667 in row 1 (as far as 10.3333)" in run.flags([[31 / 3]])[0]


def test_predictions_are_not_written_as_text_under_a_matlab_name(saved):
    saved()
    assert command(["predict", "run.bpviz", "data/mix.csv", "-o", "out.mat"]) == 2
