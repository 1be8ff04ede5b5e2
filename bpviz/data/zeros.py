"""Whether a table's network inputs are nearly all 0, or can be made so."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bpviz.data.features import Feature, Source
from bpviz.data.limits import MAX_CELLS
from bpviz.data.table import Column

_WIDE, _MOST_FILLED = 1000, 0.1
_USUAL = 0.5  # the share of the rows that must have one value, for it to count as empty
_SAMPLE_ROWS = 1000


def keeping_zeros(
    sources: Sequence[Source],
    features: Sequence[Feature],
    columns: Sequence[Column],
    rows: np.ndarray,
    may_shift: bool,
) -> tuple[tuple[Feature, ...], float] | None:
    """The features, and how many of them a row fills. None if they are few, or well filled.

    Taking off the mean would fill every cell. So if scaling `may_shift`, a number that is mostly 0
    is not centred, and a category that most rows have is measured from its presence."""
    if len(features) < _WIDE and len(features) * len(columns[0].cells) <= MAX_CELLS:
        return None
    sample = rows[:: len(rows) // _SAMPLE_ROWS + 1]
    kept, filled, current = [], 0.0, -1
    for feature in features:
        source = sources[feature.source]
        if feature.source != current:
            current, raw = feature.source, source.read(columns[feature.source], sample)
            if source.labels:
                shares = (
                    np.bincount(raw + 1, minlength=len(source.labels) + 1) / len(raw)
                ).tolist()
        if source.labels:
            share = shares[int(feature.argument) + 1]
            if may_shift and share > _USUAL:
                feature, share = replace(feature, offset=1.0), 1 - share
            elif feature.offset:
                share = 1
        else:
            zeros = len(raw) - np.count_nonzero(raw)
            if may_shift and feature.op == "value" and zeros > _USUAL * len(raw):
                feature = replace(feature, offset=0.0)
            share = np.count_nonzero(feature.compute(raw)) / len(raw)
        kept.append(feature)
        filled += share
    return (tuple(kept), filled) if filled <= _MOST_FILLED * len(kept) else None
