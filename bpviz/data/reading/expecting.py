"""Which column of the training file each column of other rows is."""

from bpviz.data.names import by_name, layouts
from bpviz.data.notation import Expected, Like
from bpviz.data.reading.columns import Reading
from bpviz.data.reading.grid import CellGrid


def training_names(grid: CellGrid, names: list[str], like: Like) -> dict[int, str]:
    """By name; or by position, where these rows or the training file had no header."""
    found = by_name(names, list(like)) if grid.own_names else {}
    inputs, targets = (with_role(like, role) for role in ("input", "target"))
    unnamed = not grid.own_names or next(iter(like)) == "column 1"
    if not unnamed or found.keys() >= set(inputs):
        return {at: name for name, at in found.items()}
    choices = dict.fromkeys(map(tuple, layouts(list(like), inputs, targets)))
    fitting = [layout for layout in choices if len(layout) == len(names)]
    if len(fitting) > 1:
        looks = [Reading("", cells, None, set()).form for cells in grid.columns]
        fitting.sort(key=lambda layout: -sum(map(_suits, looks, (like[n] for n in layout))))
    return dict(enumerate(fitting[0])) if fitting else {}


def with_role(like: Like, role: str) -> list[str]:
    return [name for name, expected in like.items() if expected.role == role]


def _suits(form: str, expected: Expected) -> bool:
    kinds = {"labels": ("category", "text"), "date": ("date",)}
    return expected.kind in kinds.get(form, ("number",))
