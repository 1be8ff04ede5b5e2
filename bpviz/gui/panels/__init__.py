"""The table of panels, in the order of their tabs."""

from bpviz.gui.panels.base import Panel
from bpviz.gui.panels.best_fit import BestFitPanel
from bpviz.gui.panels.curves import CurvesPanel
from bpviz.gui.panels.data import DataPanel
from bpviz.gui.panels.fit import FitPanel
from bpviz.gui.panels.inputs import InputsPanel
from bpviz.gui.panels.landscape import LandscapePanel
from bpviz.gui.panels.network import NetworkPanel
from bpviz.gui.panels.playground import PlaygroundPanel
from bpviz.gui.panels.results import ResultsPanel
from bpviz.gui.panels.runs import RunsPanel
from bpviz.gui.panels.stepper import StepperPanel
from bpviz.gui.panels.summary import SummaryPanel
from bpviz.gui.panels.trying import TryItPanel
from bpviz.gui.panels.weights import WeightsPanel

PANELS: tuple[type[Panel], ...] = (
    NetworkPanel,
    WeightsPanel,
    StepperPanel,
    DataPanel,
    ResultsPanel,
    InputsPanel,
    TryItPanel,
    LandscapePanel,
    BestFitPanel,
    FitPanel,
    SummaryPanel,
    RunsPanel,
    PlaygroundPanel,
    CurvesPanel,
)
