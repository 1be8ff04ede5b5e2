"""Works the window as a user does, with clicks and keys."""

import math
import threading

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QLineEdit

from bpviz.gui.window import Window
from bpviz.jobs.opening import new_project
from bpviz.settings import make_settings
from bpviz.workbench.keys import bound

LEFT = Qt.MouseButton.LeftButton
_NESTED_LAYOUTS = 20


class Driver:
    def __init__(self, qtbot, data="example:moons", **settings):
        self.qtbot = qtbot
        self.window = Window(new_project(data, make_settings(**settings)))
        self.bench, self.workspace = self.window.bench, self.window.workspace
        self.window.resize(1280, 720)
        self.window.show()
        self.workspace.reset_layout()
        self.bench.playback.set_speed(math.inf)
        self.settle()

    @property
    def run(self):
        return self.bench.state.run

    @property
    def project(self):
        return self.bench.state.project

    @property
    def status(self):
        return self.window.status.text.words

    def until(self, condition):
        def met():
            self.window.tick()
            return bool(condition())

        self.qtbot.waitUntil(met, timeout=90_000)

    def settle(self):
        """Until training and all background work are over, and the panels have caught up."""
        bench = self.bench
        for _ in range(2):
            self.until(
                lambda: bench.is_ready() and not (bench.tasks.busy or bench.playback.training)
            )
        self.window.tick()
        QApplication.processEvents()
        for _ in range(_NESTED_LAYOUTS):  # a change of size climbs one of them at a time
            QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)

    def press(self, keys):
        self.window.tick()
        self.window.activateWindow()
        self.qtbot.waitUntil(self.window.isActiveWindow)
        QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(bound(keys)))
        self.window.tick()

    def click(self, widget, point=None):
        point = point.toPoint() if isinstance(point, QPointF) else point or QPoint()
        assert widget.isVisible()
        QTest.mouseClick(widget, LEFT, pos=point)
        self.window.tick()

    def pick(self, button, action):
        """From a button's menu, which is shown directly since a click would wait on it."""
        assert button.isVisible()
        (menu := button.menu()).popup(button.mapToGlobal(QPoint()))
        self.click(menu, menu.actionGeometry(action).center())

    def type_in(self, field, text):
        field.setFocus()
        field.selectAll()
        QTest.keyClicks(field, text)
        QTest.keyClick(field, Qt.Key.Key_Return)

    def set(self, name, text):
        self.type_in(self.workspace.form.fields[name].widget, text)
        self.window.tick()

    def choose(self, combo, text):
        combo.setCurrentIndex(combo.findText(text))
        combo.activated.emit(combo.currentIndex())
        self.settle()

    def menu(self, command_id):
        self.window.commands.named[command_id].trigger()
        self.window.tick()

    def train(self):
        self.press("Space")
        self.settle()

    def tab(self, panel_id):
        panel = self.workspace.bring_forward(panel_id)
        self.settle()
        return panel

    def dialogs(self, kind=QDialog):
        return [each for each in self.window.findChildren(kind) if each.isVisible()]

    def dialog(self, kind=QDialog):
        self.until(lambda: self.dialogs(kind))
        return self.dialogs(kind)[-1]

    def give_path(self, path):
        field = self.dialog(QFileDialog).findChild(QLineEdit, "fileNameEdit")
        field.setText(str(path))
        QTest.keyClick(field, Qt.Key.Key_Return)
        self.settle()

    def open(self, path):
        self.press("Ctrl+O")
        self.give_path(path)

    def scrub(self, epoch):
        canvas = self.workspace.front("timeline").plot.canvas
        box = canvas.getPlotItem().vb
        point = box.mapViewToScene(QPointF(epoch, box.viewRect().center().y()))
        self.click(canvas.viewport(), canvas.mapFromScene(point))
        self.settle()

    def close(self):
        for dialog in self.dialogs():
            dialog.reject()
        self.window.close()
        self.window.deleteLater()
        left = [t.name for t in threading.enumerate() if t.name.startswith("bpviz")]
        assert not left, left
