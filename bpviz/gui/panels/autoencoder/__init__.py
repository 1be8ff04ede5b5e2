"""The panels that take the place of others while the run is an autoencoder."""

from bpviz.gui.panels.autoencoder.fit import CodeFitPanel
from bpviz.gui.panels.autoencoder.meaning import MeaningPanel
from bpviz.gui.panels.autoencoder.results import RebuildingPanel
from bpviz.gui.panels.base import Panel

# By the id of the panel that each replaces.
FOR_AN_AUTOENCODER: dict[str, type[Panel]] = {
    "fit": CodeFitPanel,
    "results": RebuildingPanel,
    "inputs": MeaningPanel,
}
