"""Which neurons to show and in what order, so that the picture has a structure and keeps it."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from bpviz.analysis.activity import Activity, LayerActivity
from bpviz.analysis.naming import Neuron
from bpviz.drawing.diagram import Diagram, Stack

# A neuron that is in sight, or an order that is, gives way only to one this many times better.
_LOYALTY, _BETTER_ORDER = 1.5, 1.25
_FEWEST_TO_ORDER = 4  # a smaller layer is a textbook's, and keeps its numbering
_LEVELS_OF_A_COLUMN = 3
_LIKENESS_COUNTS, _SWEEPS = 0.6, 8


def flows(
    diagram: Diagram,
    edges: list[np.ndarray],
    activity: Activity,
    senders: list[np.ndarray] | None = None,
) -> list[np.ndarray]:
    """How much of the answer each edge carries: what varies below, times the weight, times how
    much that matters above. `senders` takes the place of what varies, for a single row."""
    result = []
    for gap, weights in enumerate(edges):
        below, above = diagram.stacks[gap : gap + 2]
        spread = senders[gap] if senders else activity.layers[below.index + 1].spread[below.shown]
        if not gap and below.is_picture:
            spread = np.ones(1)
        sensitivity = activity.layers[above.index + 1].sensitivity[above.shown]
        with np.errstate(all="ignore"):
            moves = np.abs(weights) * spread
            if not gap and activity.steps is not None:
                # However steep a step is, it passes on no more than its own rise.
                rise = activity.layers[1].spread[above.shown]
                own = np.minimum(rise / np.maximum(moves.max(axis=1), 1e-30), 1)
                moves *= np.where(activity.steps[above.shown].any(axis=1), own, 1)[:, None]
            result.append(np.nan_to_num(moves * sensitivity[:, None], posinf=0))
    return result


def arranged(
    diagram: Diagram,
    weights: np.ndarray,
    activity: Activity,
    columns: np.ndarray,
    importance: np.ndarray | None,
    keep: Collection[Neuron] = (),
    exact: bool = False,
) -> Diagram:
    """The same diagram, unless another is clearly better. `columns` gives each input's column,
    and `importance` each column's. With `exact`, the inputs follow it however close it is."""
    stacks: list[Stack] = []
    for stack in diagram.stacks:
        layer = activity.layers[stack.index + 1]
        kept = [neuron.unit for neuron in keep if neuron.layer == stack.number]
        if stack.number is None:
            shown = stacks[-1].shown
        elif stack.number and stack is not diagram.stacks[-1]:
            shown = _strongest(stack.shown, layer.influence, kept)
        elif not stack.number and importance is not None:
            shown = _inputs(stack, layer, columns, importance, kept, exact)
        else:
            shown = stack.shown
        stacks.append(replace(stack, shown=shown))
    chosen = _ordered(replace(diagram, stacks=tuple(stacks)), weights, activity)
    pairs = zip(chosen.stacks, diagram.stacks, strict=True)
    return diagram if all(np.array_equal(new.shown, old.shown) for new, old in pairs) else chosen


def _strongest(
    shown: np.ndarray, strength: np.ndarray, kept: list[int], loyalty: float = _LOYALTY
) -> np.ndarray:
    """A newcomer takes the place of the one that it puts out, so the others stay where they are."""
    strength = strength.astype(float)
    strength[shown] = strength[shown] * loyalty + 1e-300
    strength[kept] = np.inf
    wanted, result = np.argsort(-strength, kind="stable")[: len(shown)], shown.copy()
    result[~np.isin(shown, wanted)] = wanted[~np.isin(wanted, shown)]
    return result


def _inputs(
    stack: Stack,
    layer: LayerActivity,
    columns: np.ndarray,
    importance: np.ndarray,
    kept: list[int],
    exact: bool,
) -> np.ndarray:
    """The most important column first. The levels of a category stand together."""
    if stack.layer.units < _FEWEST_TO_ORDER:
        return stack.shown
    influence = layer.influence / (layer.influence.max() or 1)
    # Where shuffling shows nothing, what the network listens to breaks the tie.
    worth = np.maximum(importance, 0) / (importance.max() if importance.max() > 0 else 1)
    worth = worth + 1e-4 * np.bincount(columns, influence, len(importance)).clip(0, 1)
    by_strength = np.lexsort((-influence, columns))
    place = np.empty(len(columns), int)  # among the levels of its column
    place[by_strength] = np.arange(len(columns)) - np.searchsorted(
        columns[by_strength], columns[by_strength]
    )
    strength = worth[columns] * np.where(place < _LEVELS_OF_A_COLUMN, 0.12**place, 1e-9 * influence)
    shown = _strongest(stack.shown, strength, kept, 1 if exact else _LOYALTY)
    order = list(dict.fromkeys(columns[shown].tolist()))
    margin, slack = (1, 0) if exact else (_BETTER_ORDER, 0.05)
    for end in range(1, len(order)):
        for at in range(end, 0, -1):
            if worth[order[at]] > margin * worth[order[at - 1]] + slack:
                order[at - 1 : at + 1] = order[at], order[at - 1]
    return np.array(
        sorted(shown, key=lambda u: (order.index(columns[u]), place[u] if exact else 0))
    )


def _ordered(diagram: Diagram, weights: np.ndarray, activity: Activity) -> Diagram:
    """Each hidden neuron moves towards those that it is strongly joined to, and those that it is
    like. So strong edges are short, and cross little."""
    with np.errstate(all="ignore"):
        gaps = flows(diagram, diagram.edges(weights), activity)
    pulls = [_normalised((gap / (gap.max() or 1)) ** 3) for gap in gaps]
    likeness = {
        at: _LIKENESS_COUNTS * _likeness(activity.layers[stack.index + 1].values[:, stack.shown])
        for at, stack in enumerate(diagram.stacks[1:-1], 1)
        if not stack.is_picture and stack.layer.units >= _FEWEST_TO_ORDER
    }

    def tension(heights: list[np.ndarray]) -> float:
        ties = [(pull, heights[at + 1], heights[at]) for at, pull in enumerate(pulls)]
        ties += [(like, heights[at], heights[at]) for at, like in likeness.items()]
        return sum(float(np.sum(tie * np.subtract.outer(a, b) ** 2)) for tie, a, b in ties)

    best = heights = [_spaced(np.arange(len(stack.shown))) for stack in diagram.stacks]
    to_beat = tension(best) / _BETTER_ORDER
    for _ in range(_SWEEPS):
        heights = list(heights)
        for at, like in likeness.items():
            ties = np.hstack([pulls[at - 1], pulls[at].T, like])
            towards = np.concatenate([heights[at - 1], heights[at + 1], heights[at]])
            heights[at] = _spaced(
                (ties @ towards + 1e-12 * heights[at]) / (ties.sum(axis=1) + 1e-12)
            )
        if tension(heights) < to_beat:
            best, to_beat = heights, tension(heights)
    pairs = zip(diagram.stacks, best, strict=True)
    return replace(
        diagram, stacks=tuple(replace(s, shown=s.shown[np.argsort(h)]) for s, h in pairs)
    )


def _likeness(values: np.ndarray) -> np.ndarray:
    centred = values - values.mean(axis=0)
    centred /= np.linalg.norm(centred, axis=0) + 1e-300
    alike = np.maximum(centred.T @ centred, 0) ** 2
    np.fill_diagonal(alike, 0)
    return _normalised(alike)


def _normalised(ties: np.ndarray) -> np.ndarray:
    return ties / (ties.sum() or 1)


def _spaced(heights: np.ndarray) -> np.ndarray:
    """The same order, evenly from 0 to 1."""
    return (np.argsort(np.argsort(heights, kind="stable")) + 0.5) / len(heights)
