"""Whether a table is to be forecast, and what each of its columns is then for."""

from dataclasses import dataclass

import numpy as np

from bpviz.data.choices import check_targets, given_roles
from bpviz.data.guessing import notices as say
from bpviz.data.guessing.identifiers import numbering, why_useless
from bpviz.data.guessing.outliers import find_outliers
from bpviz.data.guessing.profile import profiles_of
from bpviz.data.guessing.targets import guess_targets
from bpviz.data.roles import Roles, sentinels_among, wild_cells_among
from bpviz.data.selection import select
from bpviz.data.series.finding_times import find_timing
from bpviz.data.series.framing import Layout
from bpviz.data.series.timeline import FEW_REPEATS
from bpviz.data.series.timing import Timing
from bpviz.data.splitting.units import fingerprints
from bpviz.data.table import Table
from bpviz.data.wording import quoted
from bpviz.errors import InputError
from bpviz.settings import Settings

FEWEST_VALUES = 6
TIME, GROUP = "the time", "tells the series apart"
_WIDEST_UNASKED = 12


@dataclass(frozen=True)
class SeriesRoles:
    """The `roles`' inputs are the other columns that could help."""

    layout: Layout
    roles: Roles
    used: tuple[str, ...]  # of those, the ones that the user wants
    known: tuple[str, ...]  # and of these, the ones whose future is known


def asks_forecast(settings: Settings) -> bool:
    given = settings.horizon or settings.lags or settings.known or settings.season is not None
    return bool(given or settings.task == "forecast")


def is_forecast(table: Table, settings: Settings) -> bool:
    """As asked, or because the table is one column, or dates and one value."""
    asked = asks_forecast(settings)
    if settings.task not in (None, "forecast") and asked:
        raise InputError(
            f"A horizon, lags, a season or known columns make a forecast, and the task is "
            f"{settings.task}. Leave one or the other out."
        )
    if settings.task or asked or table.inputs_chosen or len(table.columns) > _WIDEST_UNASKED:
        return asked
    if len(table.columns) == 1:
        return table.columns[0].kind == "number"
    if len(table) < FEWEST_VALUES or settings.split not in (None, "time") or _held_files(settings):
        return False
    targets, used, reasons = given_roles(table, settings)
    timing = _timing(table, settings, {*targets, *reasons}, lenient=True)
    left = [
        profile
        for profile in profiles_of(table)
        if profile.position not in reasons and profile.column.name not in timing.columns
    ]
    wanted = [p for p in left if p.position in {*targets, *used} or not why_useless(p)] or left
    wanted = [p for p in wanted if p is wanted[-1] or p.position in used or not numbering(p)]
    has_dates = timing.unit in ("days", "years") and not used
    return has_dates and len(wanted) == 1 and wanted[0].number and wanted[0].distinct != 2


def series_roles(table: Table, settings: Settings) -> SeriesRoles:
    _check_split(settings)
    profiles, names = profiles_of(table), table.names
    targets, used, reasons = given_roles(table, settings)
    known = select(settings.known, names)
    grouped = select([settings.group], names) if settings.group else []
    timing = _timing(table, settings, {*targets, *reasons, *known})
    is_doubtful = timing.unit == "number" and not (settings.time or grouped)
    if (
        is_doubtful
        and _repeated_times(table, timing).size
        and not _guess_group(table, targets, timing, False)
    ):
        timing = Timing()  # such as the day of the month
    reasons = reasons | {names.index(name): TIME for name in timing.columns}
    free = [at for at in range(len(names)) if at not in reasons and at not in {*used, *known}]
    passed = {
        at: why for at in free if (why := why_useless(profiles[at]) or numbering(profiles[at]))
    }
    passed |= {at: "a date" for at in free if table.columns[at].kind == "date"}
    numbers = [at for at in free if profiles[at].number]
    if not (targets or numbers):
        others = " other than the known ones" if known else ""
        raise InputError(f"{table.name} has no column of numbers{others} to forecast.")
    guessed = not targets and len(numbers) > 1
    targets = (
        targets or (guess_targets(profiles, free, passed, "regress") if guessed else numbers)[-1:]
    )
    _check_target(table, targets, known, timing)

    group = names[grouped[0]] if grouped else _guess_group(table, targets, timing)
    reasons = {at: why for at, why in (passed | reasons).items() if at not in (*targets, *known)}
    reasons |= {names.index(group): GROUP} if group else {}
    inputs = tuple(at for at in range(len(names)) if at not in reasons and at not in targets)
    watched = [] if settings.sentinels == "keep" else [profiles[at] for at in (*targets, *inputs)]
    outliers = find_outliers(watched, targets)
    replacement = None if isinstance(settings.sentinels, str) else settings.sentinels
    notices = say.outlier_notices(table, outliers, replacement)
    if guessed:
        notices.insert(0, f"Guessed the target: '{names[targets[0]]}'. Set target to change.")
    roles = Roles(
        "regress", tuple(targets), inputs, dict(sorted(reasons.items())), sentinels_among(outliers),
        notices=tuple(notices), replacement=replacement, wild_cells=wild_cells_among(outliers),
    )  # fmt: skip
    layout = Layout(
        names[targets[0]], timing, group, {c.name: c.kind for c in table.columns}, table.header,
        {c.name: c.notation for c in table.columns if c.notation},
        {names[at]: codes for at, codes in roles.sentinels.items()}, replacement,
    )  # fmt: skip
    wanted = tuple(names[at] for at in inputs if at in {*used, *known})
    return SeriesRoles(layout, roles, wanted, tuple(names[at] for at in inputs if at in known))


def _timing(table: Table, settings: Settings, passed: set[int], lenient: bool = False) -> Timing:
    named = select([settings.time], table.names)[0] if settings.time else None
    if len(table.columns) == 1 or (lenient and named is not None and table.columns[named].labels):
        return Timing()
    return find_timing(table, named, passed)


def _guess_group(
    table: Table, targets: list[int], timing: Timing, numbered: bool = True
) -> str | None:
    """The column that tells apart the rows of one time: names, or else numbers such as 1 and 2."""
    if not (times := _repeated_times(table, timing)).size:
        return None
    passed = {*targets, *map(table.names.index, timing.columns)}
    free = [p for p in profiles_of(table) if p.position not in passed and p.unique_share < 0.3]
    numbers = [p for p in free if p.whole and numbered]
    for profile in [p for p in free if p.labelled] + sorted(numbers, key=lambda p: p.distinct):
        pairs = fingerprints([times, profile.column.values], len(table))
        if len(np.unique(pairs)) > (1 - FEW_REPEATS / 2) * len(table):
            return profile.column.name
    return None


def _repeated_times(table: Table, timing: Timing) -> np.ndarray:
    """All the times if many come again, and otherwise none."""
    columns = {name: table.columns[table.names.index(name)] for name in timing.columns}
    times = timing.read(columns) if columns else np.empty(0)
    real = times[np.isfinite(times)]
    return times if len(np.unique(real)) < (1 - FEW_REPEATS) * len(real) else times[:0]


def _held_files(settings: Settings) -> bool:
    return isinstance(settings.validation, str) or isinstance(settings.test, str)


def _check_split(settings: Settings) -> None:
    if _held_files(settings) or settings.split not in (None, "time", "order"):
        raise InputError(
            "A forecast is judged on the latest part of its own series. Leave split out, and give "
            "validation and test as shares."
        )


def _check_target(table: Table, targets: list[int], known: list[int], timing: Timing) -> None:
    names = [table.names[at] for at in targets]
    if len(targets) > 1:
        raise InputError(f"A forecast is of one column, not of {quoted(names)}; choose one target.")
    if table.columns[targets[0]].labels:
        raise InputError(f"'{names[0]}' holds words, and a forecast needs numbers; choose another.")
    check_targets([profiles_of(table)[targets[0]]], "regress")
    if targets[0] in known or names[0] in timing.columns:
        raise InputError(f"'{names[0]}' is to be forecast, so it cannot be known, or be the time.")
    if dates := [table.names[at] for at in known if table.columns[at].kind == "date"]:
        raise InputError(f"{quoted(dates)} holds dates, which need not be named as known.")
