"""The way back through pooling: each window's error is handed to the values that made it."""

import numpy as np

from bpviz.network.layers import MaxPooling
from bpviz.teaching.walkthrough.document import Block, Equation, Formula, Matrix, Page, Text
from bpviz.teaching.walkthrough.focus import Focus
from bpviz.teaching.walkthrough.forwards import window

_POOLED = "⟦∂L|∂pooled⟧"


def _error_below(focus: Focus) -> np.ndarray:
    return focus.walk.signals[focus.stage.index - 1].error


def _spread(focus: Focus, pooled: np.ndarray) -> np.ndarray:
    """Each window's value at every place under it, and 0 where no window reaches."""
    size, spread = focus.layer.size, np.zeros_like(focus.below)
    covered = pooled.repeat(size, axis=0).repeat(size, axis=1)
    spread[: covered.shape[0], : covered.shape[1]] = covered
    return spread


def _shares(focus: Focus) -> np.ndarray:
    """The part of its window's error that each value below takes."""
    size, (height, width) = focus.layer.size, focus.layer.shape
    if not isinstance(focus.layer, MaxPooling):
        return _spread(focus, np.full(focus.layer.output_shape, 1 / size**2))
    windows = focus.below[: height * size, : width * size].reshape(height, size, width, size, -1)
    first = windows.transpose(0, 2, 4, 1, 3).reshape(height, width, -1, size**2).argmax(axis=-1)
    shares, (y, x, channel) = np.zeros_like(focus.below), np.indices(first.shape)
    shares[y * size + first // size, x * size + first % size, channel] = 1
    return shares


def unpool(focus: Focus) -> Page:
    n, size, (y, x, unit) = focus.digits, focus.layer.size, focus.cell
    owed, values = n.factor(focus.signals.error[focus.cell]), window(focus)[..., unit]
    below = _error_below(focus)[..., unit]
    passed = below[y * size : (y + 1) * size, x * size : (x + 1) * size]
    if isinstance(focus.layer, MaxPooling):
        words = (
            "Only a window's largest value went on, so it takes all the error: its share s is 1, "
            "and the others' is 0. Of equal values the first wins."
        )
        general, winner = f"s_{{q}}·{_POOLED}", int(values.argmax())
        worked = {winner: f"1·{owed}"}
        if size > 1:
            worked[0 if winner else 1] = f"0·{owed}"
    else:
        words = (
            f"Each of a window's {size**2} values counted alike, so they share its error evenly."
        )
        general, worked = f"⟦1|{size**2}⟧·{_POOLED}", {0: f"⟦1|{size**2}⟧·{owed}"}
    blocks: list[Block] = [
        Text(f"{words} u is the value at place q of the window, counted along its rows."),
        Formula(f"⟦∂L|∂u_{{q}}⟧ = {general}", general=True),
        Text(focus.cell_name(), heading=True),
        *(
            Formula(f"⟦∂L|∂u_{{{q + 1}}}⟧ = {terms} = «{n(passed.flat[q])}»")
            for q, terms in worked.items()
        ),
        Equation([Matrix("u", values), "gets", Matrix("∂L/∂u", passed)], n),
        Equation(
            [
                Matrix("∂L/∂pooled", focus.signals.error[..., unit], True),
                "→",
                Matrix("∂L/∂map", below, True),
            ],
            n,
        ),
    ]
    if below.shape[0] % size or below.shape[1] % size:
        blocks.append(Text("No window covers the map's far edge, so it gets no error."))
    return Page(f"Layer {focus.number}: back through pooling", blocks)


def unpool_terms(focus: Focus) -> list[Matrix | str]:
    """With a row for each map, and a column for each position."""

    def matrix(name: str, values: np.ndarray) -> Matrix:
        return Matrix(name, values.reshape(-1, focus.layer.units).T)

    return [
        matrix("∂L/∂u", _error_below(focus)),
        "=",
        matrix("shares", _shares(focus)),
        "⊙",
        matrix("its window's ∂L/∂pooled", _spread(focus, focus.signals.error)),
    ]
