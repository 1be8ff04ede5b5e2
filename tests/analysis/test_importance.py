import numpy as np
import pandas as pd
import pytest

import bpviz
from bpviz.analysis.importance import importance, response


@pytest.fixture(scope="module")
def fitted():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(600, 2)), columns=["idle", "strong"])
    frame["kind"] = random.choice(["a", "b", "c"], 600)
    frame["y"] = 10 * frame.strong + 5 * (frame.kind == "b")
    run = bpviz.train(frame, target="y", task="regress", hidden="none", optimizer="lm")
    return run.model, run.project.current.dataset


def test_importance_is_by_raw_column_in_real_units(fitted):
    found = importance(*fitted)
    assert [item.name for item in found] == ["strong", "kind", "idle"]
    assert found[0].loss == pytest.approx(10 * 2**0.5, rel=0.2)
    assert found[2].loss == pytest.approx(0, abs=0.01)


def test_responses_follow_the_known_formula(fitted):
    line, steps = response(*fitted, 1), response(*fitted, 2)
    assert np.diff(line.outputs[:, 0]) / np.diff(line.values) == pytest.approx(10, rel=0.01)
    levels = dict(zip(steps.labels, steps.outputs[:, 0], strict=True))
    assert levels["b"] - levels["a"] == pytest.approx(5, rel=0.01)
