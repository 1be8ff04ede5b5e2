import numpy as np
import pytest

import bpviz
from bpviz.training.run import Run
from tests.training.samples import quantities, start


def test_nothing_that_a_run_hands_out_can_rewrite_its_history(tmp_path):
    trained = bpviz.train(quantities(), epochs=20)
    trained.save(tmp_path / "run.bpviz")
    trained.export(tmp_path / "run.npz")
    arrays = [bpviz.load(tmp_path / "run.npz").model.network.weights]
    for each in trained, bpviz.load(tmp_path / "run.bpviz"):
        run = each.project.current
        arrays += [each.model.network.layers[0].W, run.history.curve, run.curves()["train_error"]]
        for moment in run.first, run.cursor, run.at(50):
            arrays += [moment.weights, moment.optimizer_arrays, moment.positions]
    for values in arrays:
        with pytest.raises(ValueError, match="read-only"):
            values[...] = 0


def test_a_stop_is_never_seen_before_the_cursor_is_on_the_best_epoch():
    seen = []

    class Watched(Run):
        def __setattr__(self, name, value):
            super().__setattr__(name, value)
            if name == "_standing":
                seen.append((self.latest.stopped, self.cursor.seen, self.best_seen))

    plain = start(quantities(100), patience=3, learning_rate=0.1)
    run = Watched(plain.problem, plain.asked, plain.history, "").train()
    assert run.latest.stopped == "patience" and run.cursor is not run.latest
    stopped = np.array([(cursor, best) for stop, cursor, best in seen if stop])
    assert len(stopped) and (stopped[:, 0] == stopped[:, 1]).all()
