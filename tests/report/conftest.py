import pytest
from matplotlib.figure import Figure

from bpviz.report.figures import plate


@pytest.fixture
def quick_figures(monkeypatch):
    """For tests of what is drawn. The other formats and the margins take most of the time."""
    monkeypatch.setattr(plate, "Figure", lambda size, dpi, layout: Figure(size, dpi))
    monkeypatch.setattr(plate, "_OPTIONS", {"svg": plate._OPTIONS["svg"]})
