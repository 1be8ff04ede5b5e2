"""Fitting an encoder: the inputs' scaling, and the targets' coding."""

from dataclasses import replace
from typing import Any

import numpy as np

from bpviz.data.autoencoding import as_autoencoder
from bpviz.data.date_parts import TREND, covered_parts, followed_parts
from bpviz.data.encoder import Encoder
from bpviz.data.further import asked_terms, switched_off
from bpviz.data.limits import MAX_CODED_VALUES, MAX_SPREAD_CELLS, TINY
from bpviz.data.packed import Packed
from bpviz.data.roles import Roles, target_columns
from bpviz.data.scaling import Spread, fit_inputs, with_further
from bpviz.data.selection import select
from bpviz.data.table import Column, Table
from bpviz.data.wording import counted
from bpviz.errors import InputError
from bpviz.network.activations import ACTIVATIONS
from bpviz.settings import Settings

_CLASS_CODES = {
    "one_hot": (0.0, 1.0),
    "single": (0.0, 1.0),
    "soft": (0.01, 0.99),
    "symmetric": (-1.0, 1.0),
}
_QUANTITY_CODINGS = ("standard", "unit", "none")


def fit_encoder(
    table: Table, roles: Roles, rows: np.ndarray, settings: Settings, parts: dict[int, list[str]]
) -> Encoder:
    """Every number comes from `rows`. Only the list of classes, and whether a quantity can be
    negative or zero, are the whole table's. `parts` are those to take from each date."""
    if roles.autoencodes:
        return _fit_autoencoder(table, roles, rows, settings)
    inputs, features, filled = fit_inputs(table, roles, rows, settings.scaling, parts)
    if terms := asked_terms(table, settings):
        off = switched_off(table, settings)
        plain = [feature for feature in features if inputs[feature.source].name not in off]
        features = with_further(plain, terms, inputs, table, roles, rows, settings.scaling)
    if not features:
        raise InputError("Every input is empty in the training rows; choose other inputs.")
    targets = target_columns(table, roles)
    if roles.task == "classify":
        if settings.target_transform == "log":
            raise InputError(
                f"A logarithm needs a quantity, but '{targets[0].name}' is taken as classes; "
                "set the task to regress, or leave the target transform out."
            )
        coding = _class_coding(targets[0], settings)
        coding["numeric_classes"] = table.columns[roles.targets[0]].kind == "number"
    else:
        coding = _quantity_coding(targets, rows, settings)
        coding["ceiling"] = settings.ceiling
        coding["non_negative"] = tuple(c.name for c in targets if _is_non_negative(c, settings))
    encoder = Encoder(
        inputs=inputs,
        features=features,
        task=roles.task,
        targets=tuple(column.name for column in targets),
        columns={column.name: column.kind for column in table.columns},
        notations={c.name: c.notation for c in table.columns if c.notation},
        header=table.header,
        image=roles.image,
        target_sentinels=tuple(roles.sentinels.get(position, ()) for position in roles.targets),
        target_replacement=roles.replacement if roles.task == "regress" else None,
        sparse=filled is not None,
        **coding,
    )
    _check_size(encoder, len(table), len(features) if filled is None else filled + len(terms))
    return encoder


def _check_size(encoder: Encoder, rows: int, held: float) -> None:
    """`held` is how many of a row's inputs take memory."""
    inputs, outputs = len(encoder.features), len(encoder.output_names)
    if rows * (held + outputs) > MAX_CODED_VALUES:
        raise InputError(
            f"{rows:,} rows of {inputs:,} network inputs and {counted(outputs, 'output')} are more "
            f"than the limit of {MAX_CODED_VALUES:,} values; use fewer rows, or ignore the columns "
            "that have most categories. Zeros are free where scaling leaves them at zero."
        )


def _fit_autoencoder(table: Table, roles: Roles, rows: np.ndarray, settings: Settings) -> Encoder:
    is_packed = any(isinstance(column.cells, Packed) for column in table.columns)
    if is_packed and len(table) * len(roles.inputs) > MAX_SPREAD_CELLS:
        raise InputError(
            f"An autoencoder rebuilds the zeros too, so a sparse table may have at most "
            f"{MAX_SPREAD_CELLS:,} cells; use fewer rows or columns."
        )
    as_quantities = replace(roles, task="regress", targets=roles.inputs, autoencodes=False)
    encoder = fit_encoder(table, as_quantities, rows, settings, {})
    label = table.names[roles.targets[0]] if roles.targets else None
    return as_autoencoder(encoder, label, settings)


def date_parts(
    table: Table, roles: Roles, rows: np.ndarray, settings: Settings, ahead: bool
) -> dict[int, list[str]]:
    """`ahead` says that later rows are to be predicted."""
    dates = [at for at in roles.inputs if table.columns[at].kind == "date"]
    used = select(settings.use, table.names) if dates else []
    covered = {at: covered_parts(table.columns[at].values[rows]) for at in dates}
    parts: dict[int, list[str]] = {}
    for at in dates:
        # Dates that were already dropped do not count among the others. Otherwise two dates that
        # say the same would each make the other look needless, and both would go.
        others = [other for other in roles.inputs if other != at and parts.get(other) != []]
        if at in used:
            parts[at] = covered[at]
        else:
            parts[at] = followed_parts(covered[at], table, roles, at, others, rows, ahead)
    if len(dates) == len(roles.inputs) and not any(parts.values()):
        return {at: [TREND] if ahead else covered[at] for at in dates}
    return parts


def _is_non_negative(target: Column, settings: Settings) -> bool:
    """Counts, and amounts that stay clear of negatives over many rows. A textbook's example, whose
    targets are used as given, keeps the network's own output."""
    if settings.non_negative is not None:
        return settings.non_negative
    values = target.values[~target.missing]
    if settings.target_coding == "none" or len(values) <= 1 or values.min() < 0:
        return False
    return len(values) >= TINY or bool((values == np.rint(values)).all())


def _class_coding(target: Column, settings: Settings) -> dict[str, Any]:
    classes = target.labels
    output, default = ACTIVATIONS[settings.output or "softmax"], "one_hot"
    if output.symmetric:
        default = "symmetric"
    elif output.gives_probabilities and not output.joint and len(classes) == 2:
        default = "single"
    coding = settings.target_coding or default
    if coding not in _CLASS_CODES:
        raise InputError(
            f"Target coding '{coding}' is for quantities, but '{target.name}' is taken as classes; "
            f"choose one of {', '.join(_CLASS_CODES)}, or set the task to regress."
        )
    if coding == "single" and len(classes) != 2:
        raise InputError(
            f"Target coding 'single' needs two classes, but '{target.name}' has {len(classes)}; "
            "choose one_hot."
        )
    low, high = _CLASS_CODES[coding]
    return {"classes": classes, "single": coding == "single", "low": low, "high": high}


def _quantity_coding(targets: list[Column], rows: np.ndarray, settings: Settings) -> dict[str, Any]:
    coding = settings.target_coding
    if coding not in (None, *_QUANTITY_CODINGS):
        raise InputError(
            f"Target coding '{coding}' is for classes, but '{targets[0].name}' is taken as a "
            f"quantity; choose one of {', '.join(_QUANTITY_CODINGS)}, or set the task to classify."
        )
    output = ACTIVATIONS[settings.output_activation or "linear"]
    reach = {None: output.reach, "unit": (0.0, 1.0)}.get(coding)

    shifts = tuple(map(_log_shift, targets)) if settings.target_transform == "log" else ()

    def fit(at: int) -> tuple[float, float]:
        if coding == "none" or (coding is None and len(targets[at].values) == 1):
            return 0.0, 1.0
        values = targets[at].values[rows]
        values = values[~np.isnan(values)]  # only an autoencoder trains on rows with gaps
        spread = Spread.of(np.log(values + shifts[at]) if shifts else values)
        if not reach:
            return spread.mean, spread.sd or 1.0
        scale = (spread.high - spread.low) / (reach[1] - reach[0]) or 1.0
        return spread.low - reach[0] * scale, scale

    offsets, scales = zip(*map(fit, range(len(targets))), strict=True)
    return {"target_offset": offsets, "target_scale": scales, "log_shift": shifts}


def _log_shift(target: Column) -> float:
    """0, unless the target has zeros: then its least value above them, as in log(1 + count)."""
    values = target.values[~target.missing]
    if values.min() < 0 or not values.any():
        raise InputError(
            f"'{target.name}' goes down to {values.min():g}, and a logarithm needs values above 0, "
            "with at most some zeros; leave the target transform out."
        )
    return 0.0 if values.all() else float(values[values > 0].min())
