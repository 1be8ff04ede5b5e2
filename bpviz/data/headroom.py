"""An encoder for rows that are later than all the training rows."""

from dataclasses import replace

import numpy as np

from bpviz.data import likeness
from bpviz.data.date_parts import TREND, followed_parts
from bpviz.data.encoder import Encoder
from bpviz.data.roles import Roles
from bpviz.data.selection import select
from bpviz.data.table import Table
from bpviz.settings import Settings

# Small values stay on the straight part of a neuron's curve, and so a trend goes on past its end.
_TREND_SIZE, _TARGET_SIZE = 0.1, 0.15
_IN_STEP = 0.995


def with_headroom(
    encoder: Encoder, table: Table, roles: Roles, rows: np.ndarray, settings: Settings
) -> Encoder:
    """`rows` are the training rows, from earliest to latest. An input that only rises with time
    will leave its range, so it is left out unless it carries a trend, and otherwise made small."""
    sample, used = likeness.stretches(rows), select(settings.use, table.names)
    features = list(encoder.features)
    for feature in encoder.features:
        position = roles.inputs[feature.source]
        if feature.op != "value" or not _tells_time(table, position, sample):
            continue
        others = [at for at in roles.inputs if at != position]
        chosen = position in used or table.columns[position].kind == "date" or len(features) == 1
        if not (chosen or followed_parts([TREND], table, roles, position, others, rows, True)):
            features.remove(feature)
        elif settings.scaling is None:
            features[features.index(feature)] = replace(feature, scale=feature.scale * _TREND_SIZE)
    trending = any(feature not in encoder.features for feature in features)
    scales = encoder.target_scale
    if (
        trending
        and settings.target_coding is None
        and settings.output_activation in (None, "linear")
    ):
        scales = tuple(scale / _TARGET_SIZE for scale in scales)
    return replace(encoder, features=tuple(features), target_scale=scales)


def _tells_time(table: Table, position: int, rows: np.ndarray) -> bool:
    return likeness.steadiness(likeness.as_numbers(table.columns[position], rows)[:, :1]) > _IN_STEP
