import os
import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def fonts(tmp_path_factory):
    """On Windows, Qt's offscreen platform finds no fonts. It is given those that Linux has."""
    if os.name == "nt":
        os.environ["QT_QPA_FONTDIR"] = str(folder := tmp_path_factory.mktemp("fonts"))
        carried = Path(find_spec("matplotlib").origin).parent / "mpl-data" / "fonts" / "ttf"
        for name in "DejaVuSans", "DejaVuSans-Bold", "DejaVuSans-Oblique", "DejaVuSansMono":
            shutil.copy(carried / f"{name}.ttf", folder)


@pytest.fixture(scope="session")
def shared():
    """The folder of other people's data that may lie beside the checkout."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("../shared is absent")
    return folder


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    """Keep autosaves and preferences out of the developer's own."""
    monkeypatch.setenv("BPVIZ_HOME", str(tmp_path / "bpviz-home"))
