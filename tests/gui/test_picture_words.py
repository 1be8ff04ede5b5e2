"""What the network picture writes is whole and true, on awkward tables."""

import numpy as np
import pytest
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from bpviz.analysis.scores import Predictions, predictions
from bpviz.analysis.untangling import class_places, untangle
from bpviz.drawing.names import short_names
from bpviz.gui.picture import card, headings, key, nodes, portraits
from bpviz.gui.picture.geometry import FOOTER


@pytest.fixture
def written(monkeypatch):
    """Paints a picture, and gives each text's box, or None if the text was cut."""
    found = {}

    def note(painter: QPainter, box, text, *_):
        whole = painter.fontMetrics().horizontalAdvance(text) <= box.width() + 1
        found[text] = QRectF(box) if whole and "…" not in text else None

    for module in nodes, key, headings, card:
        monkeypatch.setattr(module, "write", note)

    def paint(picture):
        found.clear()
        picture.update()
        picture.grab()
        return dict(found)

    return paint


def table(tmp_path, **columns):
    rows = (",".join(map(str, row)) for row in zip(*columns.values(), strict=True))
    (path := tmp_path / "table.csv").write_text("\n".join([",".join(columns), *rows]))
    return path


def trained(start, *args, **settings):
    app = start(*args, **settings)
    app.window.resize(1280, 720)
    app.train()
    picture = app.tab("network").picture
    app.until(lambda: picture._motion.settled)
    return app, picture


def follow(app, picture, row):
    app.bench.point_at(row)
    app.until(lambda: picture.scene.portrait.key[0].words.startswith(f"Row {row + 1} "))
    app.settle()


@pytest.fixture
def many_classes(tmp_path):
    random = np.random.default_rng(0)
    kinds = random.permutation(np.arange(600) % 20)
    places = 9 * class_places(20)[kinds] + random.normal(0, 0.1, (600, 2))
    names = [f"variety {chr(97 + kind)}" for kind in kinds]
    return table(tmp_path, a=places[:, 0], b=places[:, 1], c=random.random(600), kind=names)


def test_a_rows_values_and_pushes_are_never_cut(start, tmp_path, written):
    a, b, c = np.random.default_rng(0).random((3, 200)) / 10
    app, picture = trained(start, table(tmp_path, a=a, b=b, c=c, price=1e6 * (a - b)), epochs=30)
    follow(app, picture, 3)
    texts = written(picture)
    for label in picture.scene.portrait.inputs:
        assert texts[label.name] and texts[label.detail] and texts[label.figure]
    assert picture.scene.portrait.key[0].words.startswith("Row 4 has price ")


def test_a_folded_answer_comes_into_sight_for_its_row(start, many_classes):
    app, picture = trained(start, many_classes, epochs=40)
    answers = app.bench.view().model.predict(app.run.dataset.table).predicted
    row = int(np.flatnonzero(~np.isin(answers, picture.scene.diagram.stacks[-1].shown))[0])
    follow(app, picture, row)
    assert answers[row] in picture.scene.diagram.stacks[-1].shown
    app.bench.point_at(None)
    app.until(lambda: picture.scene.portrait.captions_title == "on validation")


def test_the_key_counts_what_it_has_no_room_for(start, many_classes, written):
    _, picture = trained(start, many_classes, epochs=5)
    picture.scene.moving = True  # which adds the beads to the key
    texts, top = written(picture), picture.height() - FOOTER + 3
    assert all(texts.values())
    in_key = [text for text, box in texts.items() if box.top() >= top]
    assert f"+ {20 - sum(text.startswith('variety') for text in in_key)} more" in in_key
    assert texts["on validation"].bottom() <= top


def test_a_share_belongs_to_a_column_and_not_to_its_level(start, plants):
    _, picture = trained(start, plants)
    labels = {label.name: label for label in picture.scene.portrait.inputs}
    assert labels["soil"].figure and labels["soil"].detail.startswith("= ")


def test_a_large_network_in_a_low_picture_has_no_numbered_edges(start, plants):
    app, picture = trained(start, plants, hidden="32", epochs=2)
    picture.setFixedHeight(160)
    app.settle()
    assert sum(gap.size for gap in picture.scene.edges) <= 24 and not picture.scene.edge_labels


@pytest.mark.parametrize(
    ("hits", "rows", "words"), [(29, 100, "29% found"), (2, 3, "2/3 found"), (0, 0, "no rows")]
)
def test_a_few_rows_are_counted(hits, rows, words):
    predicted = (np.arange(rows) >= hits).astype(int)
    found = Predictions(np.arange(rows), np.zeros(rows), predicted, np.eye(2)[predicted])
    assert portraits._fit_words(found, 0) == words


def test_at_rest_the_fit_is_of_every_validation_row(start, tmp_path):
    a, b, c = np.random.default_rng(0).random((3, 9000))
    path = table(tmp_path, a=a, b=b, c=c, y=a * b + c**9)
    app, picture = trained(start, path, epochs=1, hidden="2")
    found = predictions(app.bench.view().model, app.run.dataset, "validation")
    portrait = picture.scene.portrait
    assert len(found.rows) > 800 and portrait.captions_title == "on validation"
    assert portrait.captions == [portraits._fit_words(found, 0)]


def test_long_names_keep_what_tells_them_apart():
    long = tuple(f"Survey of 2020: {word} as reported" for word in ("age", "agency"))
    assert short_names(long) == ("age", "agency")
    for names in ("x_1", "x_2"), ("a rather long column name", "a rather long column name 2"):
        assert short_names(names) == names


def test_a_rare_class_stays_inside_each_layers_picture(start, tmp_path):
    random = np.random.default_rng(0)
    kinds = random.choice(3, 800, p=[0.94, 0.03, 0.03])
    a, b, c = (random.normal(size=(800, 3)) + 9 * np.eye(3)[kinds]).T
    app, _ = trained(start, table(tmp_path, a=a, b=b, c=c, kind=np.array([*"xyz"])[kinds]))
    found = untangle(app.bench.view().model, app.run.dataset)
    for plane in found.planes:
        for kind in range(3):
            assert np.abs(plane.points[found.groups == kind].mean(axis=0)).max() < 1
