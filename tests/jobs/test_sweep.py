import numpy as np
import pytest

import bpviz
from bpviz.errors import Cancelled, InputError
from bpviz.jobs.sweeping import parse_vary, plan_sweep, vary_text


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("hidden=4, 8x8,8-4,none,auto", [("4",), ("8", "8"), ("8", "4"), (), None]),
        ("hidden=conv8x3-maxpool2-16x4", [("conv8x3", "maxpool2", "16", "4")]),
        ("activation=tanh-relu,leaky-relu", [("tanh", "relu"), ("leaky_relu",)]),
        ("learning-rate=1e-3,0.001,0.1", [0.001, 0.1]),
        ("ignore=none,1-2+age", [(), ("1-2", "age")]),
    ],
)
def test_values_are_parsed_and_written_back(text, values):
    ((name, found),) = parse_vary(text).items()
    assert list(found) == values
    assert parse_vary(vary_text(name, found)) == {name: found}


@pytest.mark.parametrize(
    "text", ["hidden", "hiden=3", "hidden=", "test=0.1,0.2", "seed=1", "epochs=x"]
)
def test_bad_values_are_refused(text):
    with pytest.raises(InputError):
        parse_vary(text)


def test_diverging_and_refused_members_do_not_spoil_the_rest():
    vary = {"learning_rate": [50, 0.05], "hidden": [8, "conv2x2"]}
    result = bpviz.sweep("example:sine", vary, seeds=2, optimizer="sgd", epochs=30)
    table = result.table
    assert result.best == {"learning_rate": 0.05, "hidden": ("8",)}
    assert (table.runs.tolist(), table.diverged.sum()) == ([2, 0, 0, 0], 2)
    assert table.problem.str.contains("pictures").sum() == 2
    assert table.spread[0] > 0


def test_a_row_opens_as_the_run_that_was_scored():
    result = bpviz.sweep("example:sine", {"hidden": [2, 8]}, seeds=1)
    for row, mean in enumerate(result.table["mean"]):
        assert result.run(row).scores["validation"]["rmse"] == pytest.approx(mean)


@pytest.mark.parametrize("folds", [None, 3])
def test_test_rows_have_no_say_in_the_ranking(folds):
    random = np.random.default_rng(0)
    x = random.normal(size=(120, 2))
    y, fixed = x[:, 0] ** 2, {"split": "random", "epochs": 5}
    spoilt = y.copy()
    spoilt[bpviz.train((x, y), **fixed).rows["test"]] += 100
    vary = {"scaling": ["unit", "standard"]}
    one, other = (bpviz.sweep((x, t), vary, 3, folds, **fixed).table for t in (y, spoilt))
    assert one["mean"].tolist() == other["mean"].tolist()
    assert set(one.runs) == {3 * (folds or 1)}


def test_cancelling_keeps_finished_runs_and_the_sweep_can_go_on():
    sweep = plan_sweep("example:iris", {"hidden": "2..30"}, 1, None, {"epochs": 20})

    def cancel(share):
        if share:
            raise Cancelled

    with pytest.raises(Cancelled):
        sweep.run(progress=cancel)
    assert 0 < sum(row.runs for row in sweep.rows()) < sweep.total
    assert sum(row.runs for row in sweep.run().rows()) == sweep.total


def test_a_dask_cluster_gives_the_same_scores():
    from distributed import Client

    job = "example:moons", {"hidden": [2, 4]}, 2
    with Client(
        processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None
    ) as client:
        remote = bpviz.sweep(*job, executor=client.get_executor(), epochs=5)
    assert remote.table["mean"].tolist() == bpviz.sweep(*job, epochs=5).table["mean"].tolist()


def test_a_targets_unit_does_not_decide_the_ranking():
    x = np.random.default_rng(0).uniform(-1, 1, (200, 2))
    y = np.column_stack([x[:, 0] * x[:, 1], np.sin(3 * x[:, 0])])
    results = [
        bpviz.sweep(
            (x, y * [1, unit]), vary={"hidden": [1, 2, 8]}, seeds=1, epochs=60, dtype="float64"
        )
        for unit in (1, 1024)
    ]
    assert "R²" in results[0].measure
    assert list(results[0].table["mean"]) == pytest.approx(list(results[1].table["mean"]))
    assert results[0].table["mean"].is_monotonic_decreasing


@pytest.mark.parametrize(
    "text",
    [
        "output-activation=linear,sigmoid,tanh",
        "target-coding=unit,auto",
        "scaling=none,unit",
        "optimizer=sgd,lm,bayes",
        "loss=squared,sum_squared",
        "hidden=none,3-3",
        "non-negative=yes,no",
    ],
)
def test_a_setting_scores_exactly_as_train_scores_it(text):
    result = bpviz.sweep("example:sine", parse_vary(text), seeds=2, epochs=20)
    for row in result.sweep.rows():
        settings = {"epochs": 20, "validation": 0.15, "split_seed": 0, **row.values}
        runs = [bpviz.train("example:sine", seed=seed, **settings) for seed in range(2)]
        assert row.scores == sorted(run.scores["validation"]["rmse"] for run in runs)
    assert result.run(0).scores["validation"]["rmse"] in result.sweep.rows()[0].scores
