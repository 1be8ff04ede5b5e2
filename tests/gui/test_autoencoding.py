import numpy as np

from bpviz.analysis.probing import sample_of
from bpviz.api.runs import TrainedRun


def test_the_answer_list_makes_an_autoencoder_and_back(start):
    app = start("example:iris", epochs=40)
    answer = app.workspace.form.fields["task"].widget
    app.choose(answer, "its own inputs")
    assert str(app.run.problem.architecture) == "4-16-2-16-4"
    app.train()
    dataset, trained = app.run.dataset, TrainedRun(app.project)
    shown = dataset.table.take(sample_of(dataset).rows.rows)
    dots = app.tab("fit").map.dots.points
    np.testing.assert_allclose(dots, trained.codes(shown), atol=1e-5)
    assert "PCA" in app.tab("results").verdict.text()
    for panel in "inputs", "try_it", "best_fit":
        app.tab(panel)
    app.menu("best_fit")
    assert "has no Best fit" in app.status
    app.choose(answer, "class")
    assert app.run.dataset.encoder.classes
    assert app.tab("inputs").bars.isVisible()
