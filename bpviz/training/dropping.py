"""Which neurons dropout takes in the update that comes next."""

import numpy as np

from bpviz.engine.layout import layout_of
from bpviz.kernels.plan import NO_DROPOUT, Dropout
from bpviz.network.architecture import Architecture
from bpviz.training.snapshot import Snapshot


def next_dropout(moment: Snapshot, place: int = 0) -> Dropout:
    """For the rows of its batch from `place` on."""
    share = moment.settings.in_effect("dropout")
    return Dropout(share, moment.settings.seed, moment.updates + 1, place) if share else NO_DROPOUT


def kept_neurons(architecture: Architecture, dropout: Dropout) -> dict[int, np.ndarray]:
    """One row's masks, by the index in `architecture.layers` of each layer that has one."""
    if not dropout.share:
        return {}
    from bpviz.kernels.dropout import is_kept, mask_key

    return {
        number - 1: is_kept(mask_key(dropout, number), np.arange(record.units), dropout.share)
        for number, record in enumerate(layout_of(architecture).records)
        if record.drops
    }
