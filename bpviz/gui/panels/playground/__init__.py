"""The playground: a pattern's sliders and the tools to paint with, under the plot they work on."""

from bpviz.gui.panels.base import Panel
from bpviz.gui.panels.playground.canvas import CanvasPanel
from bpviz.gui.panels.playground.tools import PlaygroundPanel

FOR_PAINTING: dict[str, type[Panel]] = {"fit": CanvasPanel}

__all__ = ["FOR_PAINTING", "PlaygroundPanel"]
