"""Worksheets from Python."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bpviz.errors import InputError
from bpviz.files import StrPath

if TYPE_CHECKING:
    from bpviz.api.runs import TrainedRun


def worksheet(
    folder: StrPath,
    network: str | Sequence[int] | None = None,
    variants: int = 1,
    *,
    run: "TrainedRun | None" = None,
    seed: int = 0,
    decimals: int | None = None,
    title: str | None = None,
    force: bool = False,
    **settings: Any,
) -> Path:
    """Write questions on one update and their keys, and return the folder.

    The network is 2-2-1 and sigmoid, or like the `run`'s. `network` and `settings` override that.
    """
    from bpviz.teaching.worksheets.exercise import make_exercise
    from bpviz.teaching.worksheets.writing import write_worksheet

    if run is not None and not hasattr(run, "project"):
        raise InputError("run must be what train or load returned for a project.")
    exercise = make_exercise(run.project.current if run else None, network, **settings)
    kept = run.data_files() if run else []
    return write_worksheet(exercise, folder, variants, seed, decimals, title, kept, force)
