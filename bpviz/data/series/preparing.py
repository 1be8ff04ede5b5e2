"""From a table that holds a series to a dataset of its windows."""

from dataclasses import replace

import numpy as np

from bpviz.data.dataset import Dataset
from bpviz.data.roles import Roles
from bpviz.data.series.choosing import choose_framing, thinned, usable_origins
from bpviz.data.series.coding import series_encoder
from bpviz.data.series.companions import with_companions
from bpviz.data.series.describing import framing_words, split_words, wild_words
from bpviz.data.series.framing import Framing
from bpviz.data.series.lawful import is_lawful, unsmoothed
from bpviz.data.series.roles import FEWEST_VALUES, series_roles
from bpviz.data.series.series import PERIODS, Series, origins_in
from bpviz.data.series.timeline import Timeline
from bpviz.data.series.windows import Framed, columns_of, timeline_of
from bpviz.data.splitting.division import Division
from bpviz.data.splitting.holding import DEFAULT_SHARE
from bpviz.data.table import Table
from bpviz.data.terms import Terms
from bpviz.data.wording import counted, quoted
from bpviz.errors import InputError
from bpviz.settings import Settings

_FEWEST_TO_HOLD_OUT, _FEWEST_ROWS, _MOSTLY = 12, 8, 0.75
_MOST_ROWS, _MOST_CELLS, _TRIAL_ROWS = 40_000, 8_000_000, 2000
_MOST_PRODUCTS = 2_500_000_000  # to smooth the training rows
_NO_HELP = "past values that do not help"


def prepare_series(table: Table, settings: Settings, like: Framing | None = None) -> Dataset:
    """Every choice is made from the values before the test period. It reads the same columns as
    a framing that it is to be `like`, and leaves as much to the network."""
    if Terms(table.names).read(settings.features):
        raise InputError(
            "A forecast takes no further inputs. Leave them out, or set the task to regress."
        )
    found, names = series_roles(table, settings), table.names
    others = tuple(names[at] for at in found.roles.inputs)
    columns = columns_of(table, found.layout, others)
    timeline = timeline_of(table, found.layout, columns, found.layout.timing.unit)
    length = _checked_length(timeline, table, settings)
    bounds = _bounds(timeline, settings, length)
    past = timeline.before(bounds[1])
    known = [columns[name] for name in found.known]
    framed = Framed(choose_framing(past, found.layout, known, settings, length), timeline, columns)
    may_be_lawful = (
        settings.season is None and settings.target_transform != "log" and not (like or known)
    )
    if (like and not like.is_smoothed) or (
        may_be_lawful and is_lawful(framed, _trial_origins(past, 1), bounds[1])
    ):
        framed = unsmoothed(framed, bounds[1])
    kept = like.others if like else found.used
    optional = [] if like else [name for name in others if name not in kept]
    trial = _trial_origins(past, framed.framing.season)
    framed = with_companions(framed, trial, bounds[1], optional, kept, found.known)

    idle = {at: _NO_HELP for at in found.roles.inputs if names[at] not in framed.framing.others}
    roles = replace(
        found.roles,
        inputs=tuple(at for at in found.roles.inputs if at not in idle),
        reasons=dict(sorted((found.roles.reasons | idle).items())),
    )
    notices = [
        *table.notices,
        *roles.notices,
        *timeline.notices,
        *wild_words(framed),
        framing_words(framed),
    ]
    if idle:
        notices.append(
            f"Ignored {quoted([names[at] for at in idle], 3)}: {_NO_HELP}. To keep, make it an "
            "input (use), or say that its future is known (known)."
        )
    origins = [_learnt_from(framed, bounds, period) for period in PERIODS]
    if not len(origins[0]):
        raise InputError("Too little of the series is left to train on; hold out less of it.")
    ends = np.cumsum([0, *map(len, origins), 0])
    rows = {s: np.arange(*ends[at : at + 2]) for at, s in enumerate((*PERIODS, "predict"))}
    series = Series(table, roles, framed, bounds, framed.at(np.concatenate(origins)))
    windows, own = series.as_table(), roles_of_windows(series)
    encoder = series_encoder(windows, own, rows["train"], settings, series.framing)
    division = Division("order", split_words(series))
    return Dataset(windows, own, encoder, rows, tuple(notices), division, series=series)


def roles_of_windows(series: Series) -> Roles:
    count = len(series.windows.table.columns)
    return Roles(
        "regress", tuple(range(count, count + series.framing.horizon)), tuple(range(count))
    )


def _trial_origins(past: Timeline, season: int) -> np.ndarray:
    origins = usable_origins(past, season)
    origins = origins[np.argsort(past.moments[origins], kind="stable")]
    return origins[thinned(np.arange(len(origins)), _TRIAL_ROWS)]


def _checked_length(timeline: Timeline, table: Table, settings: Settings) -> int:
    length = int(np.bincount(timeline.tracks[timeline.known]).max())
    if length < FEWEST_VALUES:
        raise InputError(
            f"A forecast needs a series of {FEWEST_VALUES} values or more, and {table.name} has "
            f"{length}."
        )
    if (settings.horizon or 0) > length:
        raise InputError(
            f"{counted(length, 'value')} cannot show what happens {settings.horizon} steps ahead. "
            "Ask for a shorter horizon."
        )
    return length


def _bounds(timeline: Timeline, settings: Settings, length: int) -> tuple[int, int]:
    usual = DEFAULT_SHARE if length >= _FEWEST_TO_HOLD_OUT else 0
    given = settings.of_dataset()["validation"], settings.test
    validation, test = (usual if share is None else float(share) for share in given)
    moments = np.sort(timeline.moments[timeline.known])
    moments = np.append(moments, moments[-1] + 1)
    held = [round(share * (len(moments) - 1)) for share in (validation + test, test)]
    if len(moments) - 1 - held[0] < min(FEWEST_VALUES, length):
        raise InputError("Too little of the series is left to train on; hold out less of it.")
    return int(moments[-1 - held[0]]), int(moments[-1 - held[1]])


def _learnt_from(framed: Framed, bounds: tuple[int, int], period: str) -> np.ndarray:
    """The origins whose answers all fall within the period, and are mostly known. A short series
    has to train on the others too, and test rows teach nothing."""
    framing = framed.framing
    most = min(_MOST_ROWS, _MOST_CELLS // (framing.horizon + len(framing.input_names)))
    most = min(most, _MOST_PRODUCTS // (framing.window * len(framing.offsets)))
    origins = origins_in(framed, bounds, period, most if period == "train" else most // 5)
    end = np.append(bounds, np.inf)[PERIODS.index(period)]
    known = np.isfinite(framed.actual(origins, end)).mean(axis=1)
    last = np.minimum(framed.timeline.moments[framed.timeline.lasts], end - 1)
    within = (
        framed.timeline.moments[origins] + framing.horizon <= last[framed.timeline.tracks[origins]]
    )
    whole = within & (known >= _MOSTLY)
    return origins[whole if period == "validation" or whole.sum() >= _FEWEST_ROWS else known > 0]
