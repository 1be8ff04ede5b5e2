import numpy as np
import pyqtgraph as pg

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


def test_the_pictures_of_the_code_keep_about_their_shape(start):
    app = start("example:digits", task="autoencode", hidden="8,2,8")
    plot = app.tab("inputs").plots[0]
    app.settle()
    (sheet,) = (item for item in plot.canvas.scene().items() if isinstance(item, pg.ImageItem))
    height, width = sheet.image.shape[:2]
    assert 0.7 < (height / width) / (plot.height() / plot.width()) < 1.3
