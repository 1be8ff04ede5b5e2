import numpy as np
import pytest

import bpviz
from bpviz.settings import make_settings
from bpviz.training.restarting import retried
from bpviz.training.revising import revised, with_preset
from tests.training.samples import quantities, start, weights


@pytest.mark.parametrize(
    ("before", "change", "after"),
    [
        ({"initial_weights": (1, 2)}, {"hidden": 3}, {}),
        ({"initial_weights": (1, 2)}, {"loss": "squared"}, {"initial_weights": (1, 2)}),
        ({"activation": "relu,tanh"}, {"hidden": "4,5"}, {"activation": "relu,tanh"}),
        ({"activation": "relu,tanh"}, {"hidden": "4"}, {"activation": "relu"}),
        ({"freeze": "1,3,biases"}, {"hidden": "4"}, {"freeze": "1,biases"}),
        ({"rule": "rashid"}, {"optimizer": "momentum"}, {"rule": "rashid"}),
        ({"rule": "rashid"}, {"optimizer": "cg"}, {}),
        ({"learning_rate": 0.5}, {"optimizer": "sgd"}, {"learning_rate": 0.5}),
        ({"task": "classify", "loss": "squared", "epochs": 5}, {"target": "y"}, {"epochs": 5}),
    ],
)
def test_a_change_drops_only_what_no_longer_fits(before, change, after):
    found = revised(make_settings(**before), **change)
    assert found.given() == make_settings(**after, **change).given()


def test_naming_the_data_for_a_preset_keeps_the_rest_of_it():
    found = with_preset(make_settings(preset="mazur", target="y", seed=3))
    assert (found.loss, len(found.initial_weights)) == ("squared", 12)


def test_a_remedy_gives_the_run_that_its_settings_would():
    run = start(quantities(), output_activation="sigmoid")
    again = retried(run, {"output_activation": "linear"})
    fresh = start(quantities(), output_activation="linear")
    assert again.dataset.encoder == fresh.dataset.encoder != run.dataset.encoder
    assert np.array_equal(weights(again), weights(fresh))


def test_a_sweep_of_a_project_scores_what_training_would(tmp_path):
    x, y = quantities(160)
    for name, rows in ("main", slice(120)), ("held", slice(120, None)):
        table = np.column_stack([x, y])[rows]
        np.savetxt(tmp_path / f"{name}.csv", table, delimiter=",", header="a,b,c,y", comments="")
    layers = {"hidden": "4,4", "activation": "tanh,relu", "epochs": 30}
    saved = bpviz.train(tmp_path / "main.csv", **layers).save(tmp_path / "run.bpviz")
    held = {"validation": tmp_path / "held.csv"}
    found = bpviz.sweep(saved, {"hidden": [5], "output_activation": ["tanh"]}, 1, **held)
    own = {"hidden": 5, "activation": "tanh", "output_activation": "tanh", "epochs": 30}
    alone = bpviz.train(tmp_path / "main.csv", **own, **held)
    assert found.table["mean"][0] == pytest.approx(alone.scores["validation"]["rmse"])
