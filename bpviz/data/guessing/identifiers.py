"""Columns that say which row this is, or say nothing."""

import re

import numpy as np

from bpviz.data.guessing.evidence import are_enough, follows, skill
from bpviz.data.guessing.profile import Profile, vocabulary
from bpviz.data.limits import TINY

MAX_CATEGORIES = 1000
HANDFUL = 12  # so few ids, such as three machines, may be kinds of thing that matter
_HAS_A_CLUE = 0.1  # a level of `skill`

CONSTANT, FREE_TEXT = "the same in every row", "names or free text"
IDENTIFIER, ROW_NUMBER, TIMESTAMP = "an identifier", "a row number", "a timestamp"

_IDS = vocabulary("id uid uuid guid identifier 编号 序号 学号 番号 번호 номер")
_CASES = vocabulary(
    "patient subject subj participant specimen customer student employee user volunteer donor "
    "proband respondent individual person animal speaker"
)
_RECORDS = vocabulary("sample serial case record row order ticket account run trial obs zip")
_COUNTERS = vocabulary("index idx no nr num number rownames unnamed")
_NUMBERED = re.compile(r"(id|name|no|nr|num|number|code|key)$")


def named_as_case(profile: Profile) -> bool:
    return bool({profile.key, _NUMBERED.sub("", profile.key)} & _CASES)


def named_as_id(profile: Profile) -> bool:
    words, key = profile.words, profile.key
    if "(" in profile.column.name or words[-1:] == ("mm",):
        # With a unit, as in `ID (mm)`, ID means inner diameter.
        return False
    numbered = key not in _RECORDS and _NUMBERED.sub("", key) in _RECORDS
    ends = key.endswith(("nummer", "编号", "番号")) or bool(_IDS & {*words[:1], *words[-1:]})
    return ends or numbered or named_as_case(profile)


def why_useless(profile: Profile) -> str | None:
    """What the cells alone show to be of no use to a network."""
    (low, high), share, distinct = profile.extent, profile.unique_share, profile.distinct
    if np.isnan(low):
        return "empty"
    if low == high:
        # A column with one value and many blanks is not constant: being filled or blank tells rows
        # apart.
        return CONSTANT if len(profile.table) > 1 and profile.column.missing.mean() < 0.05 else None
    if not profile.labelled:
        return None
    if _names_many(profile):
        return IDENTIFIER
    if (
        profile.column.kind == "text"
        or (share > 0.5 and distinct > 20)
        or share == 1 < distinct / 7
    ):
        return FREE_TEXT
    too_many = len(profile.column.labels) > MAX_CATEGORIES
    return f"more than {MAX_CATEGORIES:,} categories" if too_many else None


def numbering(profile: Profile) -> str | None:
    """What a column of numbers looks like, if it may only number the rows."""
    if not (profile.number and profile.extent[0] >= 0):
        return None
    if is_timestamp(profile):
        return TIMESTAMP
    if not profile.whole or profile.years:
        return None
    # Values alone prove nothing in a small table, or among inputs that were handed over.
    telling = len(profile.table) >= TINY and not profile.table.inputs_chosen
    long = profile.ordered[len(profile.ordered) // 10] >= 1e4 and profile.unique_share > 0.8
    leads = telling and long and not profile.position
    if _names_many(profile) or (leads and (not profile.words or _were_issued(profile))):
        return IDENTIFIER
    return ROW_NUMBER if (telling or _is_named(profile)) and _counts(profile) else None


def can_go(column: Profile, targets: list[Profile], others: list[Profile]) -> bool:
    """Whether the data show that a numbering is not needed."""
    dated = any(each.kind == "date" for each in column.table.columns) and column.rising
    if named_as_case(column) or (dated and _counts(column)):
        return True
    numbers_rows = _is_named(column) and _counts(column)
    least = 0.3 if _is_named(column) else 0.1
    for target in targets:
        sorts = _is_sorted(target, column)
        if (sorts and numbers_rows) or not follows(target, column, [] if sorts else others, least):
            continue
        if not (sorts or numbers_rows or is_timestamp(column)):
            return False
        if target.labelled:
            spare = skill(others, target) > _HAS_A_CLUE
        elif sorts or is_timestamp(column):
            spare = are_enough(others, target)
        else:
            # Only its name is suspect, so it stays if it cuts the squared error to a quarter.
            spare = 1 - skill(others, target) < 4 * (1 - skill([column, *others], target))
        if not spare:
            return False
    return True


def _is_sorted(target: Profile, column: Profile) -> bool:
    """Files are often sorted by their target, and numbered afterwards."""
    steps = np.diff(target.sample[np.argsort(column.sample)])
    if target.labelled:
        return bool(np.sum(steps != 0) < max(len(steps) / 50, 2 * target.distinct))
    if min(np.sum(steps < 0), np.sum(steps > 0)) >= len(steps) / 50:
        return False
    # Sorted values climb by ragged steps, where a response to a swept input climbs smoothly.
    one, two = np.abs(steps[1:]), np.abs(steps[:-1])
    moving = one + two > 0
    return bool(moving.any() and np.mean(np.abs(one - two)[moving] / (one + two)[moving]) > 0.38)


def is_timestamp(profile: Profile) -> bool:
    """Seconds, or thousandths or millionths of them, since 1970."""
    low, high = profile.extent
    if not any(6e8 * unit <= low and high <= 2.5e9 * unit for unit in (1, 1e3, 1e6, 1e9)):
        return False
    if profile.words:
        return "time" in profile.key or profile.key in ("ts", "epoch", "unix", "date")
    return profile.whole and profile.rising


def _is_named(profile: Profile) -> bool:
    ends = {*profile.words[:1], *profile.words[-1:]}
    # pandas and R leave the header blank over their row numbers.
    blank = profile.named and profile.position == 0 and profile.column.name == "column 1"
    return blank or named_as_id(profile) or profile.key in _RECORDS or bool(ends & _COUNTERS)


def _names_many(profile: Profile) -> bool:
    return named_as_id(profile) and (profile.distinct > HANDFUL or profile.unique_share > 0.75)


def _were_issued(profile: Profile) -> bool:
    """Numbers of one length that rise by uneven steps, as barcodes do."""
    steps, lengths = np.diff(profile.sample), {len(f"{end:.0f}") for end in profile.extent}
    return len(lengths) == 1 and bool((steps > 0).all()) and len(np.unique(steps)) > 5


def _counts(profile: Profile) -> bool:
    """1, 2, 3, …, perhaps from another start, shuffled, or with rows deleted or mistyped."""
    low, high = profile.extent
    spread = (high - low + 1) / len(profile.table)
    if spread < 0.95 or profile.distinct < 0.98 * len(profile.sample):
        return False
    # Row numbers with gaps still have some steps of 1. A setting that is swept in steps of 5 or 10
    # has none.
    gappy = spread <= 10 and profile.rising and (np.diff(profile.sample) == 1).any()
    return bool(spread <= 1.25 or (gappy and profile.position == 0))
