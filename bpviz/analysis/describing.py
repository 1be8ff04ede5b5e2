"""What a hidden neuron responds to, in words."""

import numpy as np

from bpviz.analysis.activity import Activity, LayerActivity
from bpviz.data.encoder import Encoder
from bpviz.data.features import Feature
from bpviz.data.wording import listed

_WORTH_NAMING, _MOST_NAMED = 0.25, 3  # a correlation, and a number of columns
_CLEAR_LEAD = 0.15  # of the neuron's range, from one group of rows to the rest


def neuron_words(
    activity: Activity, layer: LayerActivity, unit: int, encoder: Encoder
) -> list[str]:
    rows = len(layer.values)
    if layer.dead[unit]:
        return [f"Dead: it gives 0 on all {rows} rows tried, so it cannot learn."]
    values = layer.values[:, unit]
    if not np.ptp(values) > 1e-9 * np.abs(values).max():
        return [f"It gives the same on all {rows} rows tried."]
    words = [] if encoder.image else [_inputs_words(values, activity.layers[0].values, encoder)]
    words.append(_answer_words(activity, layer, unit))
    if layer.saturated[unit]:
        words.append("Saturated: it sits on a flat end of its function, and hardly learns.")
    return words


def _inputs_words(values: np.ndarray, coded: np.ndarray, encoder: Encoder) -> str:
    centred, own = coded - coded.mean(axis=0), values - values.mean()
    sizes = np.linalg.norm(centred, axis=0) * np.linalg.norm(own)
    likeness = own @ centred / np.where(sizes > 0, sizes, 1)
    least = max(_WORTH_NAMING, np.abs(likeness).max() / 2)
    named: dict[int, str] = {}
    # Of two levels that say the same, the one that switches it on comes first.
    for at in np.argsort(-np.abs(likeness) - 1e-6 * likeness):
        feature = encoder.features[at]
        if abs(likeness[at]) >= least and len(named) < _MOST_NAMED:
            named.setdefault(feature.source, _condition(feature, likeness[at] > 0))
    if not named:
        return "It follows no one input on its own."
    return f"Most active with {', '.join(named.values())}."


def _condition(feature: Feature, high: bool) -> str:
    if feature.op in ("is", "missing"):
        return feature.name if high else f"not {feature.name}"
    return f"{'high' if high else 'low'} {feature.name}"


def _answer_words(activity: Activity, layer: LayerActivity, unit: int) -> str:
    units, grouping = np.array([unit]), activity.probe.grouping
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
