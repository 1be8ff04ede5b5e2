"""Columns that say which row this is, or say nothing, and so are no use as inputs."""

import numpy as np

from bpviz.data.guessing.profile import Profile, vocabulary
from bpviz.data.limits import TINY

MAX_CATEGORIES = 1000
HANDFUL = 12

CONSTANT, ROW_NUMBER = "the same in every row", "a row number"
IDENTIFIER, FREE_TEXT = "an identifier", "names or free text"

_ID_WORDS = vocabulary("id uid uuid guid identifier 编号 序号 学号 番号 번호 номер")
_ID_ENDINGS = ("nummer", "编号", "番号")
_CASES = vocabulary(
    "patient subject participant specimen customer student employee user volunteer donor proband "
    "respondent individual"
)
_RECORDS = _CASES | vocabulary(
    "sample serial case record row order ticket account phone invoice part item zip postal post "
    "product passenger person client device"
)
_NUMBERINGS = vocabulary("id no nr num number code key")
_COUNTER_NAMES = vocabulary(
    "index idx row rowid rownames no nr num number unnamed obs serial sample case record run trial "
    "test experiment probe versuch messung muestra ensayo essai amostra campione 样本"
)
_UNITS = vocabulary("mm cm m in inch ft a ma")
# Names under which 1, 2, 3, … is something measured or set.
_QUANTITIES = vocabulary(
    "x t time second seconds minute minutes hour hours day days week weeks month months year years "
    "age dose distance depth height length size speed load angle temperature temp pressure voltage "
    "current frequency level cycle cycles position experience input"
)


def why_unusable(profile: Profile) -> str | None:
    table, (low, high) = profile.table, profile.extent
    if np.isnan(low):
        return "empty"
    if len(table) == 1:
        return None
    if low == high:
        # A mark that is either there or blank does tell rows apart.
        return None if profile.column.missing.mean() >= 0.05 else CONSTANT
    if profile.labelled:
        return _unusable_labels(profile)
    if not profile.number or low < 0:
        return None
    if named_as_id(profile) and profile.whole and _many(profile):
        return IDENTIFIER
    if _named_as_counter(profile) and _is_counter(profile, named=True):
        return ROW_NUMBER
    # Values alone prove nothing in a student's small table, or among inputs that were handed over.
    if table.inputs_chosen or (len(table) < TINY and len(table.columns) <= 3):
        return None
    if is_timestamp(profile):
        return "a timestamp, which only tells rows apart"
    if _is_counter(profile, named=False):
        return ROW_NUMBER
    return IDENTIFIER if _is_bare_id(profile) else None


def _unusable_labels(profile: Profile) -> str | None:
    if named_as_id(profile) and _many(profile):
        return IDENTIFIER
    share, distinct = profile.unique_share, profile.distinct
    if profile.column.kind == "text" or (share > 0.5 and distinct > 20):
        return FREE_TEXT
    if share == 1 and distinct >= 8:
        return FREE_TEXT
    if len(profile.column.labels) > MAX_CATEGORIES:
        return f"more than {MAX_CATEGORIES:,} categories"
    return None


def _many(profile: Profile) -> bool:
    """A handful of ids, such as three machines, are kinds of thing and may matter."""
    return profile.distinct > HANDFUL or profile.unique_share > 0.75


def named_as_id(profile: Profile) -> bool:
    words, key = profile.words, profile.key
    # "ID (mm)" is an inner diameter.
    if not words or words[-1] in _UNITS:
        return False
    if words[0] in _ID_WORDS or words[-1] in _ID_WORDS or key.endswith(_ID_ENDINGS):
        return True
    if key in _CASES or (words[0] in _RECORDS and words[-1] in _NUMBERINGS):
        return True
    return any(key.endswith(end) and key.removesuffix(end) in _RECORDS for end in _NUMBERINGS)


def named_as_case(profile: Profile) -> bool:
    return any(profile.key.startswith(case) for case in _CASES)


def could_be_codes(profile: Profile) -> bool:
    """Many labels, or whole numbers with few gaps under a name that is no quantity's."""
    if profile.labelled:
        return profile.distinct > HANDFUL
    low, high = profile.extent
    if not (profile.number and 0 <= low <= high - HANDFUL) or _named_as_quantity(profile):
        return False
    dense = high - low < 1.25 * profile.distinct * len(profile.table) / len(profile.sample)
    return profile.whole and profile.distinct > HANDFUL and dense


def _named_as_quantity(profile: Profile) -> bool:
    named = bool(_QUANTITIES.intersection(profile.words)) or "(" in profile.column.name
    return named or profile.years


def _named_as_counter(profile: Profile) -> bool:
    words = profile.words
    ends = bool(words) and (words[0] == "unnamed" or words[-1] in ("no", "nr"))
    return ends or profile.key in _COUNTER_NAMES


def _is_counter(profile: Profile, named: bool) -> bool:
    """1, 2, 3, …, perhaps from another start, shuffled, or with rows deleted or mistyped."""
    (low, high), count = profile.extent, len(profile.column.values)
    spread = (high - low + 1) / count
    if spread < 0.95 or not profile.whole or profile.distinct < 0.98 * len(profile.sample):
        return False
    steps = np.diff(profile.sample)
    rising = np.mean(steps > 0) >= 0.95
    if named:
        return bool(rising or count >= 20)
    if _named_as_quantity(profile):
        return False
    if rising and profile.position == 0:
        # A setting that is swept in even steps of 5 or 10 has no neighbours.
        gappy = count >= TINY and spread <= 10 and (steps == 1).any()
        return bool(gappy or (count >= 5 and spread <= 1.25))
    return count >= 20 and spread <= 1.25 and bool(low <= 1 or rising)


def _is_bare_id(profile: Profile) -> bool:
    """Long, unrounded and nearly all different, in an unnamed first column."""
    if profile.position or profile.words or profile.extent[1] < 1e5 or not profile.whole:
        return False
    values = profile.ordered
    long = len(values) >= 20 and values[len(values) // 10] >= 1e4
    return bool(long and profile.unique_share > 0.8 and np.mean(values % 10 == 0) < 0.5)


def is_timestamp(profile: Profile) -> bool:
    """Seconds, or thousandths or millionths of them, since 1970."""
    low, high = profile.extent
    if not any(6e8 * unit <= low and high <= 2.5e9 * unit for unit in (1, 1e3, 1e6, 1e9)):
        return False
    if profile.words:
        return "time" in profile.key or profile.key in ("ts", "epoch", "unix", "date")
    return profile.whole and bool((profile.sample[1:] >= profile.sample[:-1]).all())
