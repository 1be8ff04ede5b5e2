import numpy as np
import pytest

import bpviz
from bpviz.analysis.landscape import affordable_rows, typical_gradient


@pytest.mark.parametrize("hidden", ["7,5", "conv2x3,conv3x3,maxpool2,5"])
def test_it_is_the_root_mean_square_of_the_kernels_gradient_for_each_row(hidden):
    run = bpviz.train("example:digits", hidden=hidden, epochs=1, dtype="float64").project.current
    problem, weights = run.problem, run.cursor.weights
    engine, live = problem.engine(), problem.layout.live
    rows = [
        engine.measure(weights, *problem.coded("train"), pick, True).gradient[live]
        for pick in affordable_rows(problem, 1e7)[:, None]
    ]
    expected = np.sqrt(np.mean(np.square(rows), axis=0))
    np.testing.assert_allclose(typical_gradient(problem, weights)[live], expected, atol=1e-12)
