"""What a hidden neuron responds to, in words."""

import numpy as np

from bpviz.analysis.activity import Activity, LayerActivity
from bpviz.analysis.score_text import number
from bpviz.analysis.strands import strands_of
from bpviz.data.encoder import Encoder
from bpviz.data.features import Feature
from bpviz.data.wording import listed
from bpviz.engine.layout import Weights

_WORTH_NAMING, _MOST_NAMED = 0.25, 3  # a correlation, and a number of columns
_CLEAR_LEAD = 0.15  # of the neuron's range, from one group of rows to the rest
_STILL_A_STEP = 1.5  # how much more its one input must move its sum than all the others do


def neuron_words(
    activity: Activity,
    layer: LayerActivity,
    unit: int,
    encoder: Encoder,
    first: Weights | None = None,
) -> list[str]:
    """With the `first` layer's weights, a step is told by where it rises."""
    rows = len(layer.values)
    if (
        first
        and layer is activity.layers[1]
        and (step := _step_words(activity, first, unit, encoder))
    ):
        return [step, _answer_words(activity, layer, unit)]
    if layer.dead[unit]:
        return [f"Dead: it gives 0 on all {rows} rows tried, so it cannot learn."]
    values = layer.values[:, unit]
    if not np.ptp(values) > 1e-9 * np.abs(values).max():
        return [f"It gives the same on all {rows} rows tried."]
    words = [] if encoder.image else [_inputs_words(values, activity.layers[0].values, encoder)]
    words.append(_answer_words(activity, layer, unit))
    if layer.saturated[unit]:
        words.append("Saturated: it sits on a flat end of its function, and hardly learns.")
    return list(filter(None, words))


def _step_words(activity: Activity, first: Weights, unit: int, encoder: Encoder) -> str:
    """Empty unless it started as a step, and still follows that input above all."""
    if activity.steps is None or not activity.steps[unit].any():
        return ""
    at, coded = int(activity.steps[unit].argmax()), activity.layers[0].values
    slope, feature = float(first.W[unit, at]), encoder.features[at]
    rest = np.delete(coded, at, axis=1) @ np.delete(first.W[unit], at) + first.b[unit]
    if not abs(slope) * coded[:, at].std() > _STILL_A_STEP * rest.std():
        return ""
    source = encoder.inputs[feature.source]
    if feature.op != "value" or source.kind != "number" or not feature.scale:
        return f"A step: on with {_condition(feature, slope > 0)}."
    place = feature.unscaled(-rest.mean() / slope)
    # Enough figures to place it within a hundredth of the input's range.
    figures = np.log10(max(abs(place), 1e-30) / ((source.high - source.low) or 1)) + 3
    side = "above" if slope * feature.scale > 0 else "below"
    return f"A step: on where {source.name} is {side} {number(place, int(np.clip(figures, 3, 9)))}."


def _inputs_words(values: np.ndarray, coded: np.ndarray, encoder: Encoder) -> str:
    centred, own = coded - coded.mean(axis=0), values - values.mean()
    sizes = np.linalg.norm(centred, axis=0) * np.linalg.norm(own)
    likeness = own @ centred / np.where(sizes > 0, sizes, 1)
    least = max(_WORTH_NAMING, np.abs(likeness).max() / 2)
    named, strands = dict[int, str](), strands_of(encoder)
    # Of two levels that say the same, the one that switches it on comes first.
    for at in np.argsort(-np.abs(likeness) - 1e-6 * likeness):
        feature = encoder.features[at]
        if abs(likeness[at]) >= least and len(named) < _MOST_NAMED:
            named.setdefault(strands[at], _condition(feature, likeness[at] > 0))
    if not named:
        return "It follows no one input on its own."
    return f"Most active with {', '.join(named.values())}."


def _condition(feature: Feature, high: bool) -> str:
    if feature.op in ("is", "missing"):
        return feature.name if high else f"not {feature.name}"
    return f"{'high' if high else 'low'} {feature.name}"


def _answer_words(activity: Activity, layer: LayerActivity, unit: int) -> str:
    units, grouping = np.array([unit]), activity.probe.grouping
    if len(grouping.classes) == 1:  # an autoencoder with no label
        return ""
    means = activity.by_group(layer.within_range(layer.values[:, units], units))[:, 0]
    present = np.unique(activity.probe.groups)
    means = means[present]
    if np.ptp(means) < _CLEAR_LEAD:
        return f"On its own it says little about {grouping.target}."
    high = means > (means.max() + means.min()) / 2
    if grouping.classes:
        if high.sum() > 2 * (~high).sum():
            return f"Quiet for {listed([grouping.classes[at] for at in present[~high]], 4)}."
        return f"Fires for {listed([grouping.classes[at] for at in present[high]], 4)}."
    if high[0] == high[-1]:
        return f"Fires for {'extreme' if high[0] else 'middling'} {grouping.target}."
    return f"Fires for {'high' if high[-1] else 'low'} {grouping.target}."
