"""Finding the column that says which patient, specimen or batch each row was measured on."""

import re
from dataclasses import dataclass, replace

import numpy as np

from bpviz.data import likeness
from bpviz.data.guessing.identifiers import (
    FREE_TEXT,
    HANDFUL,
    IDENTIFIER,
    named_as_case,
    named_as_id,
    numbering,
    why_useless,
)
from bpviz.data.guessing.profile import Profile, profiles_of
from bpviz.data.roles import Roles, target_columns
from bpviz.data.splitting.units import groups_of, lies_within
from bpviz.data.table import Column, Table

# A likeness is 0 for rows that are as different as any two, and 1 for equal ones.
_ALIKE, _SMOOTH, _SHOWS, _EQUAL = 0.25, 0.4, 0.5, {"classify": 0.97, "regress": 0.9999}
_FEWEST_GROUPS, _FEWEST_CASES, _FEWEST_CODES, _FEWEST_PAIRS, _MOST_INPUTS = 3, 5, 8, 20, 30
_LAST_NUMBER = re.compile(r"(?<!\d)\d+[^\d.]*(\.[A-Za-z]\w*)?$")
_TWO_NUMBERS = re.compile(r"\d\D+\d")


@dataclass(frozen=True, eq=False)
class Grouping:
    position: int
    units: np.ndarray
    likeness: float  # of the targets within a group
    certain: bool  # otherwise it may as well be a factor, such as which of three machines ran
    by_stem: bool = False

    @property
    def count(self) -> int:
        return int(self.units.max()) + 1


def find_grouping(table: Table, roles: Roles, rows: np.ndarray) -> Grouping | None:
    """Of several, the one that says most about the target, or a wider one that holds it whole."""
    skipped = {*roles.targets, *(roles.inputs if roles.image else ())}
    sample = _Sample(table, roles, likeness.stretches(rows))
    found = [
        grouping
        for profile in profiles_of(table)
        if profile.position not in skipped
        and (grouping := _grouping(profile, rows, sample) or _by_stem(profile, rows, sample))
    ]
    if not found:
        return None
    best = max(found, key=lambda each: (each.certain, each.likeness))
    wider = [
        each
        for each in found
        if each.certain and each.likeness > _ALIKE and lies_within(best.units, each.units)
    ]
    return min([best, *wider], key=lambda each: each.count)


def stems_of(column: Column) -> Column:
    """Each label up to its last number: `p07_rec2.wav` and `p07_rec3.wav` have one stem."""
    stems: dict[str, int] = {}
    codes = [stems.setdefault(_LAST_NUMBER.sub("", label), len(stems)) for label in column.labels]
    values = np.array([*codes, -1], np.int32)[column.values]
    return Column(column.name, "category", values, tuple(stems))


class _Sample:
    def __init__(self, table: Table, roles: Roles, rows: np.ndarray) -> None:
        self.table, self.roles, self.rows = table, roles, rows
        self.answers = likeness.ranked(likeness.answers(target_columns(table, roles), rows))

    def inputs_beside(self, position: int) -> np.ndarray:
        others = [at for at in self.roles.inputs[:_MOST_INPUTS] if at != position]
        others = [at for at in others if self.table.columns[at].kind == "number"]
        columns = (likeness.as_numbers(self.table.columns[at], self.rows) for at in others)
        return likeness.ranked(np.hstack([np.empty((len(self.rows), 0)), *columns]))


def _grouping(profile: Profile, rows: np.ndarray, sample: _Sample) -> Grouping | None:
    column, reason = profile.column, why_useless(profile) or numbering(profile)
    named = reason == IDENTIFIER or (named_as_id(profile) and (profile.labelled or profile.whole))
    named = named and profile.position not in sample.roles.suspects
    if not (named or _could_be_codes(profile)) or sample.roles.inputs == (profile.position,):
        return None
    # Shuffled, since neighbours in a sorted file are alike whatever their group.
    filled = np.random.default_rng(0).permutation(np.flatnonzero(~column.missing[sample.rows]))
    order = filled[np.argsort(column.values[sample.rows[filled]], kind="stable")]
    pairs = np.array([order[:-1], order[1:]])
    same = np.equal(*column.values[sample.rows[pairs]])

    def within(values: np.ndarray) -> float:
        """How alike the rows of one group are, in the median column. It is 0 if groups with
        neighbouring numbers are alike too, since the column is then a quantity and not an id."""
        if not values.size:
            return 0.0
        if profile.number and not named:
            levels = np.append(0, np.cumsum(~same))
            means = [np.bincount(levels, each[order]) / np.bincount(levels) for each in values.T]
            neighbours = np.arange(levels[-1]) + np.array([[0], [1]])
            if _likeness(likeness.standardised(np.array(means).T), neighbours) > _SMOOTH:
                return 0.0
        return float(np.median([_likeness(each, pairs[:, same]) for each in values.T]))

    of_targets = _likeness(sample.answers, pairs[:, same])
    if not named and (same.sum() < _FEWEST_PAIRS or of_targets < _ALIKE):
        return None
    units = groups_of(column, rows)
    sizes = np.bincount(units)
    if len(sizes) < _FEWEST_GROUPS or not 1 < sizes.max() <= 0.6 * len(rows):
        return None
    # A factor, such as a variety of wheat, shifts the target. A case has one answer, or shows in
    # the other inputs too, by which a network would know it again.
    one_answer = (named or len(sizes) > HANDFUL) and within(sample.answers) > _EQUAL[
        sample.roles.task
    ]
    shows = len(sizes) >= _FEWEST_CODES and within(sample.inputs_beside(profile.position)) > _SHOWS
    many = len(sizes) > HANDFUL and (named or reason == FREE_TEXT)
    certain = (
        one_answer or shows or many or (named_as_case(profile) and len(sizes) >= _FEWEST_CASES)
    )
    if not (certain or named or (len(sizes) > HANDFUL and within(sample.answers))):
        return None
    return Grouping(profile.position, units, of_targets, certain)


def _by_stem(profile: Profile, rows: np.ndarray, sample: _Sample) -> Grouping | None:
    """Where each row has a name of its own, its beginning may name the case."""
    labels = profile.column.labels
    if not labels or profile.unique_share < 0.9 or not all(map(_TWO_NUMBERS.search, labels[:20])):
        return None
    # With no name to go by, the rows must show it. Stems such as `digit7_` are only the classes.
    stems = replace(stems_of(profile.column), name="")
    grouping = _grouping(replace(profile, column=stems), rows, sample)
    classes = len(target_columns(sample.table, sample.roles)[0].labels)
    found = grouping and grouping.certain and grouping.count > 2 * classes
    return replace(grouping, by_stem=True) if grouping and found else None


def _could_be_codes(profile: Profile) -> bool:
    """Several labels, or several whole numbers with few gaps."""
    low, high = profile.extent
    if not (profile.labelled or (profile.number and 0 <= low <= high - _FEWEST_CODES + 1)):
        return False
    dense = high - low < 1.25 * profile.distinct * len(profile.table) / len(profile.sample)
    codes = profile.labelled or (profile.whole and dense and not profile.years)
    return codes and profile.distinct >= _FEWEST_CODES


def _likeness(values: np.ndarray, pairs: np.ndarray) -> float:
    """Of the two rows of each pair, averaged over standardised columns."""
    if not (values.size and pairs.size):
        return 0.0
    return float(1 - np.mean((values[pairs[0]] - values[pairs[1]]) ** 2) / 2)
