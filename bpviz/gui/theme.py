"""Colours, spacing and type. Widgets that paint read `theme.look` each time they do."""

import functools
from dataclasses import dataclass, replace
from pathlib import Path
from string import Template

import numpy as np
import qtawesome
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from bpviz.drawing.palette import NEGATIVE, POSITIVE, as_hex, rgb

GAP = 8  # every margin is a half, a whole or a multiple of this
ASSETS = Path(__file__).parent / "assets"


@dataclass(frozen=True)
class Look:
    window: str
    card: str
    field: str
    line: str
    text: str
    muted: str
    accent: str
    tint: str
    good: str
    warning: str
    error: str
    zoom: float = 1.0

    @property
    def dark(self) -> bool:
        return sum(rgb(self.card)) < sum(rgb(self.text))

    @property
    def presenting(self) -> bool:
        return self.zoom != 1

    @property
    def pale(self) -> str:
        """The grey of error bars."""
        return as_hex(*self.inked(np.array(0.22)))

    def px(self, size: float) -> int:
        return round(size * self.zoom)

    def font(self, size: float = 13, bold: bool = False) -> QFont:
        font = QFont(QApplication.font())
        font.setPixelSize(self.px(size))
        font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
        return font

    def signed(self, shares: np.ndarray) -> np.ndarray:
        """RGB bytes for values from -1 to 1, fading to the background at 0."""
        steps = np.fmin(np.fmax(shares, -1), 1) * 127 + 127.5
        return _ramp(self.card).take(
            np.where(np.isnan(shares), 127, steps).astype(np.uint8), axis=0
        )

    def inked(self, shares: np.ndarray) -> np.ndarray:
        """RGB bytes for values from 0 to 1, from the background to the colour of text."""
        paper, ink = np.array([rgb(self.card), rgb(self.text)], float)
        return (paper + np.nan_to_num(shares).clip(0, 1)[..., None] * (ink - paper)).astype(
            np.uint8
        )


LIGHT = Look("#eef0f4", "#ffffff", "#f6f7f9", "#d9dde5", "#1c2230", "#636c7e", "#2569c7",
             "#e3eefc", "#15803d", "#a85a00", "#c22f2f")  # fmt: skip
DARK = Look("#121419", "#1c1f27", "#262a34", "#363c4a", "#e6e9f0", "#98a1b3", "#5ba0f5",
            "#23344d", "#4cc38a", "#f2ae49", "#ff7b72")  # fmt: skip

look = LIGHT

_STYLE = Template("""
QMainWindow, QDialog { background: $window; }
QFrame#card { background: $card; border: 1px solid $line; border-radius: 8px; }
QFrame#inset { background: $card; border: 2px solid $muted; border-radius: 8px; }
QScrollArea, QScrollArea > QWidget > QWidget { background: transparent; border: none; }
QSplitter::handle { background: transparent; }
QLabel[tone="muted"] { color: $muted; }
QLabel[tone="heading"] { color: $muted; font-size: ${small}px; font-weight: 600; }
QLabel[tone="title"] { font-weight: 600; }
QLabel[tone="figure"] { font-size: ${large}px; font-weight: 600; }
QLabel[tone="good"] { color: $good; }
#questions { background: $tint; border: 1px solid $accent; border-radius: 8px; }
#note { background: $tint; border-radius: 6px; }
#note QPushButton { color: $accent; }
QLabel[tone="warning"] { color: $warning; }
QLabel[tone="error"] { color: $error; }
QMenuBar { background: $window; }
QMenuBar::item { padding: 4px 8px; background: transparent; border-radius: 4px; }
QMenuBar::item:selected, QMenu::item:selected { background: $tint; color: $text; }
QMenu { background: $card; border: 1px solid $line; padding: 4px; }
QMenu::item { padding: 4px 24px 4px 12px; border-radius: 4px; }
QMenu::item:disabled { color: $muted; }
QMenu::separator { height: 1px; background: $line; margin: 4px 8px; }
QToolTip { background: $card; color: $text; border: 1px solid $line; padding: 4px; }
QPushButton, QToolButton { background: $card; border: 1px solid $line; border-radius: 6px;
    padding: 4px 10px; }
QPushButton:hover, QToolButton:hover { background: $tint; }
QPushButton:focus, QToolButton:focus { border-color: $accent; }
QPushButton:disabled, QToolButton:disabled { color: $muted; background: transparent; }
QPushButton:checked, QToolButton:checked { background: $tint; color: $accent; border-color: $tint; }
QPushButton[flat="true"] { border-color: transparent; background: transparent; color: $muted;
    padding: 3px 8px; }
QPushButton[flat="true"]:hover, QPushButton[flat="true"]:checked { background: $tint;
    color: $accent; }
QPushButton[flat="true"]:focus { border-color: $accent; }
QPushButton[primary="true"]:enabled { background: $accent; color: $card; border-color: $accent;
    font-weight: 600; }
QPushButton[primary="true"]:focus { border-color: $text; }
QPushButton::menu-indicator { subcontrol-position: right center; right: 6px; }
QPushButton[opens_menu="true"] { padding-right: 22px; }
QLineEdit, QComboBox, QSpinBox, QPlainTextEdit { background: $field; border: 1px solid $line;
    border-radius: 5px; padding: 3px 6px; selection-background-color: $accent; }
QLineEdit:focus, QComboBox:focus, QSpinBox:focus { border-color: $accent; }
QComboBox { combobox-popup: 0; }
QComboBox::drop-down { border: none; width: 18px; }
QComboBox::down-arrow { image: url("$assets/arrow.svg"); width: 10px; height: 10px; }
QComboBox QAbstractItemView { background: $card; border: 1px solid $line; outline: none;
    selection-background-color: $tint; selection-color: $text; }
QSpinBox::up-button, QSpinBox::down-button { width: 0; border: none; }
QCheckBox::indicator, QTreeView::indicator { width: 12px; height: 12px; background: $field;
    border: 1px solid $muted; border-radius: 3px; }
QCheckBox::indicator:checked, QTreeView::indicator:checked { background: $accent;
    border-color: $accent; image: url("$assets/tick.svg"); }
QTreeView::item { padding: 2px 0; }
QTabWidget::pane { border: none; border-top: 1px solid $line; }
QTabBar::tab { background: transparent; color: $muted; padding: 7px 10px;
    border-bottom: 2px solid transparent; }
QTabBar::tab:hover, QTabBar::tab:focus { color: $text; }
QTabBar::tab:selected { color: $text; border-bottom-color: $accent; }
QFileDialog QToolButton { padding: 2px; }
QTabBar QToolButton { padding: 0; border: none; border-radius: 0; }
QTableView, QTreeView, QListView, QTextBrowser { background: $card; border: none; outline: none;
    gridline-color: $window; selection-background-color: $tint; selection-color: $text; }
QHeaderView, QTableCornerButton::section { background: $card; border: none; }
QHeaderView::section { background: $card; color: $muted; border: none; padding: 3px 6px; }
QHeaderView::section:horizontal { border-bottom: 1px solid $line; }
QSlider::groove:horizontal { height: 4px; background: $line; border-radius: 2px; }
QSlider::handle:horizontal { background: $accent; width: 12px; margin: -4px 0; border-radius: 6px; }
QSlider::handle:horizontal:focus { background: $text; }
QProgressBar { background: $line; border: none; border-radius: 3px; max-height: 6px; }
QProgressBar::chunk { background: $accent; border-radius: 3px; }
QAbstractScrollArea::corner { background: transparent; border: none; }
QScrollBar { background: transparent; }
QScrollBar:vertical { width: 10px; }
QScrollBar:horizontal { height: 10px; }
QScrollBar::handle { background: $line; border-radius: 3px; margin: 2px; }
QScrollBar::handle:vertical { min-height: 24px; }
QScrollBar::handle:horizontal { min-width: 24px; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: transparent; }
""")


@functools.cache
def _ramp(middle: str) -> np.ndarray:
    ends = np.array([rgb(NEGATIVE), rgb(middle), rgb(POSITIVE)])
    return np.array(
        [np.interp(np.arange(255), [0, 127, 254], end) for end in ends.T], np.uint8
    ).T.copy()


def shade(share: float) -> QColor:
    return QColor(*look.signed(np.array(share)).tolist())


def faded(colour: str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlpha(round(255 * opacity))
    return result


def icon(name: str, colour: str | None = None) -> QIcon:
    return qtawesome.icon(f"mdi6.{name}", color=colour or look.text, color_disabled=look.muted)


def application() -> QApplication:
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    return app


def apply_theme(name: str, zoom: float = 1.0) -> None:
    """`name` is light, dark or system."""
    global look
    app = application()
    system_is_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    wanted = replace(
        DARK if name == "dark" or (name == "system" and system_is_dark) else LIGHT, zoom=zoom
    )
    if wanted == look and app.styleSheet():
        return
    if not app.styleSheet():
        app.setStyle("Fusion")
    look = wanted
    palette, role = QPalette(QColor(look.card), QColor(look.window)), QPalette.ColorRole
    for roles, colour in {
        (role.WindowText, role.Text, role.ButtonText, role.ToolTipText): look.text,
        (role.Base, role.Button, role.ToolTipBase, role.HighlightedText): look.card,
        (role.AlternateBase,): look.field,
        (role.Highlight, role.Link, role.Accent): look.accent,
        (role.PlaceholderText,): look.muted,
    }.items():
        for each in roles:
            palette.setColor(each, QColor(colour))
    app.setPalette(palette)
    app.setFont(look.font())
    sizes = {"small": look.px(11), "large": look.px(18), "assets": ASSETS.as_posix()}
    zoomed = f"* {{ font-size: {look.px(13)}px; }}" if zoom != 1 else ""
    app.setStyleSheet(zoomed + _STYLE.substitute(vars(look), **sizes))
