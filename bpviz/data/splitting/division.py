"""How a table's rows are divided, and why."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bpviz.data import stored
from bpviz.data.guessing.positions import is_survey
from bpviz.data.guessing.profile import profiles_of
from bpviz.data.roles import Roles, target_columns
from bpviz.data.selection import select
from bpviz.data.splitting.clocks import Clock, drifts, find_clocks, find_series, is_a_log, times_of
from bpviz.data.splitting.groups import Grouping, find_grouping, stems_of
from bpviz.data.splitting.units import groups_of
from bpviz.data.table import Column, Table
from bpviz.data.wording import quoted
from bpviz.errors import InputError
from bpviz.settings import Settings, SplitMethod

# A group that spans less than this share of the rows' time can be held out whole, and late.
_BRIEF = 0.1
_RARE, _FEW_ROWS = 0.2, 10


@dataclass(frozen=True)
class Division:
    """Columns are given by name."""

    method: SplitMethod = "stratified"
    reason: str = ""  # a sentence: which rows are held out, and why
    doubt: str = ""  # a clause for the verdict, if their score may flatter all the same
    group: str | None = None  # its equal values stay in one split
    identifier: str | None = None  # what a split by group goes by, or would
    clock: Clock = ()  # what a split by time goes by, or would
    series: str | None = None  # tells apart several series that share the clock
    by_class: bool = False  # the latest rows of each class are held out, not of the whole table
    by_stem: bool = False  # the identifier's cells count only up to their last number

    @property
    def looks_ahead(self) -> bool:
        return self.method in ("time", "order")

    def times(self, table: Table) -> np.ndarray:
        """What the rows are held out by, if it looks ahead."""
        return times_of(table, self.clock) if self.method == "time" else np.arange(len(table))

    def group_column(self, table: Table) -> Column | None:
        return self.cases(table, self.group) if self.group else None

    def cases(self, table: Table, name: str) -> Column:
        """The column that tells groups or series apart."""
        column = table.columns[table.names.index(name)]
        return stems_of(column) if self.by_stem and name == self.identifier else column

    def to_json(self) -> dict[str, Any]:
        return stored.dump(self)

    @classmethod
    def from_json(cls, data: Any, table: Table) -> "Division":
        division = stored.load(cls, data, "split")
        named = {division.group, division.identifier, division.series, *division.clock}
        timeless = division.method == "time" and not division.clock
        if timeless or not named <= {None, *table.names}:
            raise stored.damaged("split", "it names a column that is absent")
        return division


def choose_division(table: Table, roles: Roles, rows: np.ndarray, settings: Settings) -> Division:
    """What the settings ask for, or else what the rows with a target show to be needed."""
    named = _named(table, settings.group)
    grouping = None if named else _guess_grouping(table, roles, rows, settings)
    identifier = named or (table.names[grouping.position] if grouping else None)
    certain = bool(named or (grouping and grouping.certain))
    by_stem = bool(grouping and grouping.by_stem)
    division = Division(group=named, identifier=identifier, by_stem=by_stem)
    groups = groups_of(division.cases(table, identifier), rows) if identifier and certain else None
    clocks = [_named_clock(table, roles, settings)] if settings.time else find_clocks(table, roles)
    # A survey's times only trace its route. Holding out the end would leave a hole in the map.
    survey = is_survey(profiles_of(table), roles.targets)
    drifting = next((c for c in clocks if not survey and drifts(table, roles, rows, c, groups)), ())
    logged = not (clocks or certain or survey) and is_a_log(table, roles, rows)
    clock = drifting or next(iter(clocks), ())

    method: SplitMethod
    if settings.time or (drifting and not named):
        method = "time"
    elif certain:
        method = "group"
    elif logged:
        method = "order"
    else:
        method = "stratified"
    method = settings.split or method
    division = replace(division, method=method, clock=clock)
    if method == "group":
        if not identifier:
            raise InputError("A split by group needs the group setting; name the column there.")
        division = replace(division, group=identifier)
    if method == "time":
        division = _by_time(division, table, roles, rows, groups)
    return _explained(division, table, roles, settings, certain, bool(drifting or logged))


def _named(table: Table, item: str | None) -> str | None:
    found = [table.names[at] for at in select([item], table.names)] if item else []
    if len(found) > 1:
        raise InputError(f"A split goes by one column, not by {quoted(found)}; name one of them.")
    return found[0] if found else None


def _named_clock(table: Table, roles: Roles, settings: Settings) -> Clock:
    name = str(_named(table, settings.time))
    position = table.names.index(name)
    if table.columns[position].labels or position in roles.targets:
        raise InputError(
            f"'{name}' cannot order the rows in time; name a column of dates or numbers that is "
            "not a target."
        )
    return (name,)


def _guess_grouping(
    table: Table, roles: Roles, rows: np.ndarray, settings: Settings
) -> Grouping | None:
    """Whoever makes an identifier an input means to predict for the same cases again."""
    grouping = find_grouping(table, roles, rows)
    if grouping and grouping.position in select(settings.use, table.names):
        return replace(grouping, certain=False)
    return grouping


def _by_time(
    division: Division, table: Table, roles: Roles, rows: np.ndarray, groups: np.ndarray | None
) -> Division:
    if not division.clock:
        raise InputError("A split by time needs dates; name the column that orders rows as time.")
    places = np.empty(len(rows))  # how far through time each row comes, from 0 to 1
    places[np.argsort(times_of(table, division.clock)[rows], kind="stable")] = np.linspace(
        0, 1, len(rows)
    )
    division = replace(division, by_class=_would_lose_a_class(table, roles, rows, places))
    if groups is None:
        return replace(division, series=find_series(table, roles, rows, division.clock))
    centres = np.bincount(groups, places) / np.bincount(groups)
    if division.group or np.abs(places - centres[groups]).mean() < _BRIEF / 4:
        return replace(division, group=division.identifier)
    return replace(division, series=division.identifier)


def _would_lose_a_class(table: Table, roles: Roles, rows: np.ndarray, places: np.ndarray) -> bool:
    """Whether a class comes too late to be learnt, or a rare one too early to be tested."""
    if roles.task != "classify":
        return False
    classes = target_columns(table, roles)[0].values[rows]
    totals = np.bincount(classes)
    early, late = (np.bincount(classes, part) for part in (places < 0.7, places > 0.85))
    lost = (early < totals / 3) | ((late == 0) & (totals < _RARE * len(rows)))
    return bool((lost & (totals >= _FEW_ROWS)).any())


def _was_an_input(division: Division, table: Table, roles: Roles) -> bool:
    return division.group in [table.names[at] for at in roles.inputs]


def _explained(
    division: Division,
    table: Table,
    roles: Roles,
    settings: Settings,
    repeated: bool,
    drifting: bool,
) -> Division:
    clock, identifier = quoted(division.clock), f"'{division.identifier}'"
    identifier = f"stem of {identifier}" if division.by_stem else identifier
    close = "rows close in time" if division.clock else "neighbouring rows"
    guide = quoted([target_columns(table, roles)[0].name])
    alike = f"{close} have a similar {guide}"
    spread = f"the range of {guide}" if roles.autoencodes else "the target's range"
    spread = "each class" if roles.task == "classify" else spread
    by_class = " of each class" if division.by_class else ""
    how = {
        "stratified": f"Rows are held out at random, in proportion from {spread}",
        "random": "Rows are held out at random",
        "order": "The last rows of the file are held out",
        "group": f"Rows with the same {identifier} are held out together",
        "time": f"The latest rows{by_class} by {clock} are held out",
    }[division.method]
    if division.group and division.method != "group":
        how += f", with each {identifier} in one split"

    if settings.split or settings.group or settings.time:
        why = "as asked"
    elif division.looks_ahead:
        why = f"because {alike}"
    elif division.method == "group":
        why = f"because new data will come from another {identifier}"
    elif division.clock and is_survey(profiles_of(table), roles.targets):
        why = "because a survey is to map its whole area"
    elif division.clock:
        why = f"because they do not drift with {clock}"
    else:
        why = "because nothing shows them to drift"
        why += "" if division.identifier else " or to come in groups"
    reason = f"{how}, {why}."
    if (
        division.group
        and not (settings.group or settings.split)
        and _was_an_input(division, table, roles)
    ):
        reason += f" To predict for these same ones, make '{division.group}' an input (use)."
    if division.identifier and not division.group:
        reason += f" The score is for more rows of a known {identifier}, not for a new one."

    doubt = ""
    if division.method in ("stratified", "random") and repeated and not division.group:
        doubt = f"rows of one {identifier} are on both sides of the split"
    elif drifting and not division.looks_ahead:
        doubt = f"{alike}, and are on both sides of the split"
    return replace(division, reason=reason, doubt=doubt)
