"""When each row was recorded, and whether rows that are close in time are alike."""

from collections.abc import Sequence

import numpy as np

from bpviz.data import likeness
from bpviz.data.guessing.identifiers import is_timestamp, named_as_id
from bpviz.data.guessing.profile import Profile, profiles_of, vocabulary
from bpviz.data.limits import TINY
from bpviz.data.roles import Roles, cleaned, target_columns
from bpviz.data.splitting.units import fingerprints
from bpviz.data.table import Column, Table

# The columns that tell the time, coarsest first: a date and its hour, or a year, month and day.
Clock = tuple[str, ...]

YEARS = vocabulary("year yr jahr año ano année anno 年 年份")
MONTHS = vocabulary("month mnth mon monat mes mois mese 月 月份")
DAYS = vocabulary("day dayofmonth tag día dia jour giorno 日")
HOURS = vocabulary("time hour hr zeit uhrzeit stunde hora heure ora 时间")
BIRTHS = vocabulary("birth birthdate birthday born dob geburtsdatum nacimiento naissance")
_FEWEST_TIMES, _FEWEST_YEARS = 8, 20

_LEAST_CORRELATION, _STEADY, _MOST_WATCHED = 0.1, 0.97, 30
_PERIODS, _IN_STEP, _LEAST_SHARED = 20, 0.7, 0.1


def find_clocks(table: Table, roles: Roles) -> list[Clock]:
    """A plain `time` in seconds or hours is a quantity, and a birthday is a trait of the row."""
    skipped = {*roles.targets, *(roles.inputs if roles.image else ())}
    profiles = [profile for profile in profiles_of(table) if profile.position not in skipped]

    def part(names: frozenset[str], most: float) -> Clock:
        named = (p for p in profiles if p.number and p.key in names)
        return tuple(p.column.name for p in named if 0 <= p.extent[0] < p.extent[1] <= most)[:1]

    clocks: list[Clock] = []
    for profile in profiles:
        name = (profile.column.name,)
        if holds_dates(profile) and not BIRTHS.intersection(profile.words):
            clocks.append(name + (part(HOURS, 24) if profile.unique_share < 1 else ()))
        elif profile.number and profile.key in YEARS and 1000 < profile.extent[0] < 2100:
            if months := part(MONTHS, 12):
                days = part(DAYS, 31)
                clocks.append(name + months + days + (part(HOURS, 24) if days else ()))
            elif profile.distinct >= _FEWEST_YEARS:
                clocks.append(name)
    return [clock for clock in clocks if _tells_rows_apart(times_of(table, clock))]


def holds_dates(profile: Profile) -> bool:
    """As dates, as seconds since 1970, or as numbers such as 20240225 or 202402."""
    if not profile.number:
        return profile.column.kind == "date"
    if profile.extent[0] > 1e7 and profile.years:
        return bool((profile.ordered % 100 <= 31).all())
    if profile.extent[0] > 190_000 and profile.extent[1] < 205_000 and profile.whole:
        return bool(np.isin(profile.ordered % 100, range(1, 13)).all())
    return is_timestamp(profile)


def _tells_rows_apart(times: np.ndarray) -> bool:
    known = times[np.isfinite(times)]
    return len(known) >= 0.8 * len(times) and len(np.unique(known)) >= _FEWEST_TIMES


def times_of(table: Table, clock: Sequence[str]) -> np.ndarray:
    """Numbers that rise with time. A row with no time counts as the earliest."""
    times = np.zeros(len(table))
    for name in clock:
        times = 100 * times + table.columns[table.names.index(name)].values
    return np.where(np.isnan(times), -np.inf, times)


def drifts(
    table: Table, roles: Roles, rows: np.ndarray, clock: Clock, groups: np.ndarray | None
) -> bool:
    """Whether neighbours in time share their target, or the part that the inputs do not explain.
    Rows of one group are alike anyway, so with `groups` the drift must be common to them."""
    times = times_of(table, clock)[rows]
    # Rows of one moment are shuffled, or a file sorted by its target would seem to drift.
    shuffled = np.random.default_rng(0).permutation(np.flatnonzero(np.isfinite(times)))
    picks = likeness.stretches(shuffled[np.argsort(times[shuffled], kind="stable")])
    if len(picks) < _FEWEST_TIMES:
        return False
    undated = (
        at
        for at in roles.inputs
        if table.columns[at].kind != "date" and table.columns[at].name not in clock
    )
    answers = likeness.answers(target_columns(table, roles), rows[picks])
    left = likeness.unexplained(
        likeness.terms(cleaned(table, roles, undated), rows[picks]), answers
    )
    values = np.hstack([answers, left[:, left.std(axis=0) > 1e-6]])
    if groups is None:
        return likeness.follows_itself(values, _LEAST_CORRELATION)
    return _move_in_step(likeness.ranked(values), groups[picks])


def is_a_log(table: Table, roles: Roles, rows: np.ndarray) -> bool:
    """Whether rows with no dates were recorded one after another: a target wanders from row to
    row, and so does an input. In a sweep or a sorted file, columns rise, fall or step instead."""
    rows = likeness.stretches(rows)

    def wanders(column: Column, least: float, steadiest: float = _STEADY) -> bool:
        values = likeness.as_numbers(column, rows)
        if column.kind != "number" or not values.size:
            return False
        ranks, steps = likeness.ranked(values)[:, 0], np.diff(values[:, 0])
        turns = min(np.mean(steps > 0), np.mean(steps < 0)) > 0.25
        steady = likeness.steadiness(values) > steadiest
        return bool(turns and not steady and np.mean(np.diff(ranks) ** 2) / 2 < 1 - least)

    if len(rows) < TINY or roles.image:
        return False
    series = sum(wanders(c, 0.85) for c in cleaned(table, roles, roles.inputs[:_MOST_WATCHED]))
    # A curve that only decays is one experiment, though the room's temperature wanders beside it.
    steadiest = _STEADY if series == 1 else 1
    return bool(series) and any(wanders(c, 0.6, steadiest) for c in target_columns(table, roles))


def _move_in_step(values: np.ndarray, groups: np.ndarray) -> bool:
    """Whether one half of the groups rises and falls with the other half."""
    periods = np.array_split(np.arange(len(values)), _PERIODS)
    halves = [(rows[groups[rows] % 2 == 0], rows[groups[rows] % 2 == 1]) for rows in periods]
    means = [[values[half].mean(axis=0) for half in two] for two in halves if all(map(len, two))]
    if len(means) < _PERIODS / 2:
        return False
    one, other = (np.array(means) - np.mean(means, axis=0)).transpose(1, 0, 2)
    shared = (one * other).mean(axis=0)
    in_step = shared > _IN_STEP * one.std(axis=0) * other.std(axis=0)
    return bool((in_step & (shared > _LEAST_SHARED)).any())


def find_series(table: Table, roles: Roles, rows: np.ndarray, clock: Clock) -> str | None:
    """The column that tells apart the rows of one moment, such as the shop or the sensor."""
    rows = likeness.stretches(rows)
    times = times_of(table, clock)[rows]
    if len(np.unique(times)) > 0.75 * len(rows):
        return None
    for profile in profiles_of(table):
        nameable = profile.labelled or named_as_id(profile)
        if nameable and profile.position not in roles.targets and profile.unique_share < 0.5:
            pairs = fingerprints([times, profile.column.values[rows]], len(rows))
            if len(np.unique(pairs)) > 0.95 * len(rows):
                return profile.column.name
    return None
