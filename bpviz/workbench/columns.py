"""The settings that give chosen columns another role or kind."""

from typing import Any

from bpviz.data.selection import select
from bpviz.errors import InputError
from bpviz.training.run import Run


def _named(run: Run, positions: set[int]) -> list[str] | None:
    return [run.dataset.file.table.names[position] for position in sorted(positions)] or None


def _given(run: Run, setting: str) -> set[int]:
    return set(select(getattr(run.asked, setting), run.dataset.file.table.names))


def with_role(run: Run, positions: list[int], role: str) -> dict[str, Any]:
    """Choosing targets replaces the present ones."""
    chosen, before = set(positions), set(run.dataset.file.roles.targets)
    targets = chosen if role == "target" else before - chosen
    if not (targets or run.dataset.encoder.autoencodes):
        raise InputError(
            "That would leave nothing to predict. Make another column the target first."
        )
    ignored, used = _given(run, "ignore") - chosen, _given(run, "use") - chosen
    known = _given(run, "known") - chosen
    changes = {
        "known": _named(run, known | chosen if role == "known" else known),
        "ignore": _named(run, ignored | chosen if role == "ignored" else ignored),
        "use": _named(run, used | chosen if role == "input" else used),
        "target": _named(run, targets),
    }
    if run.dataset.series:  # which another column would otherwise turn into a table
        return changes | {"task": "forecast"}
    return changes | ({"task": run.asked.task} if targets == before else {})


def with_kind(run: Run, positions: list[int]) -> dict[str, Any]:
    """Numbers become categories, and anything else becomes numbers."""
    chosen = set(positions)
    numeric = {at for at in chosen if run.dataset.file.table.columns[at].kind == "number"}
    return {
        "categories": _named(run, (_given(run, "categories") - chosen) | numeric),
        "numbers": _named(run, (_given(run, "numbers") | chosen) - numeric),
    }
