import gc

import numpy as np
import pytest
import shiboken6
from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QApplication

from tests.gui.driver import Driver

QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)


@pytest.fixture
def start(qtbot):
    """Opens windows, and checks that each leaves no thread behind. As in the application, garbage
    is collected on this thread only."""
    drivers = []
    gc.disable()
    gc.freeze()  # so that the collection at the end looks only at what this test made

    def open_window(*args, **settings):
        drivers.append(Driver(qtbot, *args, **settings))
        return drivers[-1]

    yield open_window
    for driver in drivers:
        driver.bench.close()
    for driver in [each for each in drivers if shiboken6.isValid(each.window)]:
        driver.close()
    drivers.clear()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    gc.unfreeze()
    gc.enable()


@pytest.fixture
def plants(tmp_path):
    """A made-up file with a category, a missing cell and a class that depends on the inputs."""
    random = np.random.default_rng(0)
    lines = ["height,width,soil,kind"]
    for row in range(120):
        height, width = random.uniform(0, 10, 2)
        kind = "tall" if height > width + 1.5 else "wide" if width > height + 1.5 else "round"
        lines.append(
            f"{height:.2f},{'' if row == 7 else f'{width:.2f}'},{('clay', 'sand')[row % 2]},{kind}"
        )
    path = tmp_path / "plants.csv"
    path.write_text("\n".join(lines))
    return path
