"""The workspace as one clean picture, for an animation or a page."""

import math

import numpy as np
from PySide6.QtCore import QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtWidgets import QComboBox, QWidget

from bpviz.analysis.score_text import SPLIT_TITLES
from bpviz.gui import theme
from bpviz.gui.capture import as_picture, rgb_pixels
from bpviz.gui.theme import GAP
from bpviz.gui.widgets.basics import number
from bpviz.gui.widgets.heat import write
from bpviz.gui.workspace import Workspace
from bpviz.training.snapshot import epoch_text
from bpviz.workbench.quantities import error_on_curve
from bpviz.workbench.state import View

_LEFT = Qt.AlignmentFlag.AlignLeft
_BAND, _SHARPNESS = 44, 2


def caption(view: View) -> list[str]:
    """The file, the epoch and the errors."""
    epoch = view.snapshot.epoch
    errors = {split: error_on_curve(view, split) for split in ("train", "validation")}
    return [
        view.run.dataset.table.name + (", first member" if view.run.committee else ""),
        f"Epoch {epoch_text(epoch // 1 if epoch > 20 else epoch)}",
        *(f"{SPLIT_TITLES[s]} error {number(e, 3)}" for s, e in errors.items() if math.isfinite(e)),
    ]


def clean_frame(workspace: Workspace, width: int) -> np.ndarray:
    """The panels in front, without tabs or controls, under a caption. RGB bytes as for a GIF."""
    look, stage = theme.look, workspace.splitters["right"]
    band = look.px(_BAND)
    size = stage.size() + QSize(2 * GAP, band + GAP)
    image = QImage(size * _SHARPNESS, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(_SHARPNESS)
    image.fill(QColor(look.window))
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        _paint_caption(painter, QRectF(2 * GAP, 0, size.width() - 4 * GAP, band), workspace)
        painter.translate(GAP, band)
        for panel in workspace.in_sight():
            card = _place(workspace.cards[panel.area], stage)
            painter.setPen(QColor(look.line))
            painter.setBrush(QColor(look.card))
            painter.drawRoundedRect(card, GAP, GAP)
            painter.drawImage(_place(panel, stage), as_picture(panel))
            # Where a tab or a list said what is shown, plain words do.
            painter.setFont(look.font(bold=True))
            if (tabs := workspace.tabs[panel.area].tabBar()).isVisible():
                write(
                    painter, _place(tabs, stage).translated(GAP, 0), panel.title, look.text, _LEFT
                )
            for choice in filter(QWidget.isVisible, panel.findChildren(QComboBox)):
                box = _place(choice, stage).adjusted(GAP // 2, 0, 0, 0)
                write(painter, box, choice.currentText(), look.text, _LEFT)
    return rgb_pixels(image, width)


def _place(widget: QWidget, stage: QWidget) -> QRectF:
    return QRectF(QRect(widget.mapTo(stage, QPoint()), widget.size()))


def _paint_caption(painter: QPainter, band: QRectF, workspace: Workspace) -> None:
    """Each part keeps its place, so that nothing shifts as the figures change."""
    look, starts = theme.look, (0, 0.3, 0.48, 0.73, 1)
    for index, text in enumerate(caption(workspace.bench.view())):
        left, right = (band.width() * share for share in starts[index : index + 2])
        box = QRectF(band.left() + left, 0, right - left - GAP, band.height())
        painter.setFont(look.font(17, bold=True) if index < 2 else look.font(15))
        write(painter, box, text, look.text, _LEFT)
