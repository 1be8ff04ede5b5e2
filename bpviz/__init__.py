"""Watch a back-propagation network learn from your own data, and see every number."""

import importlib
from typing import TYPE_CHECKING, Any

from bpviz.errors import BpvizError, InputError, WriteError

if TYPE_CHECKING:
    from bpviz.api.network import Network
    from bpviz.api.runs import fit, load, show, train
    from bpviz.api.sweeps import sweep
    from bpviz.api.worksheets import worksheet

__version__ = "0.1.0"
__all__ = [
    "BpvizError",
    "InputError",
    "Network",
    "WriteError",
    "fit",
    "load",
    "show",
    "sweep",
    "train",
    "worksheet",
]

# Loaded on first use, so that `import bpviz` is quick.
_HOMES = {
    "Network": "network",
    "sweep": "sweeps",
    "worksheet": "worksheets",
    **dict.fromkeys(("fit", "load", "show", "train"), "runs"),
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'bpviz' has no attribute '{name}'")
    return getattr(importlib.import_module(f"bpviz.api.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
