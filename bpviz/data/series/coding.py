"""The encoder of a series' windows."""

from dataclasses import replace

import numpy as np

from bpviz.data.encoder import Encoder
from bpviz.data.fitting import fit_encoder
from bpviz.data.roles import Roles
from bpviz.data.series.framing import Framing
from bpviz.data.table import Table
from bpviz.network.activations import ACTIVATIONS
from bpviz.settings import Settings


def series_encoder(
    table: Table, roles: Roles, rows: np.ndarray, settings: Settings, framing: Framing
) -> Encoder:
    # The framing has seen to these, and a correction can have either sign.
    own = settings.changed(target_transform=None, non_negative=False, ceiling=None)
    parts = {at: list(framing.cycles) for at in roles.inputs if table.columns[at].kind == "date"}
    encoder = fit_encoder(table, roles, rows, own, parts)
    # A gap in another column would otherwise bring an input for each of its lags.
    features = tuple(feature for feature in encoder.features if feature.op != "missing")
    encoder = replace(encoder, features=features, framing=framing)
    if settings.target_coding or ACTIVATIONS[settings.output_activation or "linear"].reach:
        return encoder
    # With no offset, a network that answers 0 leaves the smoothed course as it is.
    sizes = np.hypot(encoder.target_offset, encoder.target_scale)
    return replace(encoder, target_offset=(0.0,) * len(sizes), target_scale=tuple(sizes.tolist()))
