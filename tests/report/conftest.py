import pytest

from bpviz.report.figures import plate


@pytest.fixture
def quick_figures(monkeypatch):
    """SVG alone takes a third of the time."""
    monkeypatch.setattr(plate, "_OPTIONS", {"svg": plate._OPTIONS["svg"]})
