"""Variables of a .mat file, and files of inputs and targets, in the window."""

import numpy as np
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from scipy.io import savemat

from bpviz.gui.dialogs.reading import ReadingDialog

X = np.random.default_rng(0).uniform(size=(60, 3)).round(3)
Y = (X[:, 0] * X[:, 1]).round(3)


def targets(app):
    return app.run.dataset.table.columns[app.run.dataset.roles.targets[0]].values


def test_the_preview_offers_the_variables(start, tmp_path):
    savemat(path := tmp_path / "lab.mat", {"mix": X.T, "slump": Y + 1, "strength": Y})
    app = start()
    app.open(path)
    dialog = app.dialog(ReadingDialog)
    choice = dialog.fields["targets_from"].widget
    assert dialog.focusWidget() is choice and not dialog.go.isEnabled()
    app.choose(choice, "strength (1×60)")
    assert dialog.table.cells.headers == ("mix1", "mix2", "mix3", "strength")
    app.click(dialog.go)
    app.settle()
    assert np.array_equal(targets(app), Y)


def test_two_files_are_chosen_or_dropped_together(start, tmp_path):
    files = {"inputs": X, "targets": Y, "a": Y + 1, "b": X}
    for name, values in files.items():
        np.savetxt(tmp_path / f"{name}.txt", values)
    app = start()
    app.open(f'"{tmp_path / "targets.txt"}" "{tmp_path / "inputs.txt"}"')
    assert np.array_equal(targets(app), Y) and not app.dialogs()
    assert {file.name for file in app.project.data_files()} == {"inputs.txt", "targets.txt"}

    dropped, keys = QMimeData(), Qt.KeyboardModifier.NoModifier
    dropped.setUrls([QUrl.fromLocalFile(tmp_path / name) for name in ("a.txt", "b.txt")])
    copy, left = Qt.DropAction.CopyAction, Qt.MouseButton.LeftButton
    app.window.dropEvent(QDropEvent(QPointF(9, 9), copy, dropped, left, keys))
    app.settle()
    dialog = app.dialog(ReadingDialog)  # their names say nothing, so the guess is shown
    assert dialog.fields["targets_from"].widget.currentText() == "a.txt"
    app.choose(dialog.fields["targets_from"].widget, "another file…")
    app.give_path(tmp_path / "targets.txt")
    app.click(dialog.go)
    app.settle()
    assert app.project.source.table.name == "b.txt" and np.array_equal(targets(app), Y)
