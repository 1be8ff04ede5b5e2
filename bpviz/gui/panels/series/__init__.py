"""The panels that take the place of others while the run is a forecast."""

from bpviz.gui.panels.base import Panel
from bpviz.gui.panels.series.fit import SeriesFitPanel
from bpviz.gui.panels.series.future import FuturePanel
from bpviz.gui.panels.series.results import SeriesResultsPanel

# By the id of the panel that each replaces.
FOR_A_SERIES: dict[str, type[Panel]] = {
    "fit": SeriesFitPanel,
    "results": SeriesResultsPanel,
    "try_it": FuturePanel,
}
