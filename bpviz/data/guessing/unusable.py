"""Columns that say which row this is, or say nothing, and so are no use as inputs."""

import numpy as np

from bpviz.data.guessing.profile import Profile, vocabulary

MAX_CATEGORIES = 1000

CONSTANT, ROW_NUMBER = "the same in every row", "a row number"
IDENTIFIER, FREE_TEXT = "an identifier", "names or free text"

_ID_WORDS = vocabulary("id uid uuid guid identifier 编号 序号 学号 番号 번호 номер")
_COUNTER_NAMES = vocabulary("index idx row rowid rownames no nr num number unnamed obs serial")
_RECORDS = vocabulary(
    "sample serial case record row patient customer order ticket account phone invoice part "
    "subject student item employee specimen zip postal post product"
)
_NUMBERINGS = vocabulary("no nr num number code key")
_ENDS_LIKE_ID = (
    "acid",
    "lipid",
    "humid",
    "grid",
    "valid",
    "paid",
    "fluid",
    "liquid",
    "solid",
    "oid",
)
# Names under which 1, 2, 3, … is something measured or set.
_QUANTITIES = vocabulary(
    "x t time second seconds minute minutes hour hours day days week weeks month months year years "
    "age dose distance depth height length size speed load angle temperature temp pressure voltage "
    "current frequency level cycle cycles position experience input"
)


def why_unusable(profile: Profile) -> str | None:
    low, high = profile.extent
    if np.isnan(low):
        return "empty"
    if len(profile.column.values) == 1:
        return None
    if low == high:
        # A mark that is either there or blank does tell rows apart.
        return None if profile.column.missing.mean() >= 0.05 else CONSTANT
    if profile.labelled:
        return _unusable_labels(profile)
    if not profile.number:
        return None
    if _is_timestamp(profile):
        return "a timestamp, which only tells rows apart"
    if not (low >= 0 and low.is_integer() and high.is_integer()):
        return None
    if _named_as_id(profile) and profile.whole and _many(profile):
        return IDENTIFIER
    if _is_counter(profile):
        return ROW_NUMBER
    return IDENTIFIER if _is_bare_id(profile) else None


def _unusable_labels(profile: Profile) -> str | None:
    if _named_as_id(profile) and _many(profile):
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
    return profile.distinct > 12 or profile.unique_share > 0.75


def _named_as_id(profile: Profile) -> bool:
    words, key = profile.words, profile.key
    if not words:
        return False
    if words[0] in _ID_WORDS or words[-1] in _ID_WORDS:
        return True
    if key.endswith("id"):
        return not key.endswith(_ENDS_LIKE_ID)
    return any(key.endswith(end) and key.removesuffix(end) in _RECORDS for end in _NUMBERINGS) or (
        words[0] in _RECORDS and words[-1] in _NUMBERINGS
    )


def _is_counter(profile: Profile) -> bool:
    """1, 2, 3, …, perhaps shuffled or with a few rows deleted."""
    (low, high), count = profile.extent, len(profile.column.values)
    if high - low + 1 < count or not profile.whole or profile.distinct < len(profile.sample):
        return False
    rising = bool((profile.sample == profile.ordered).all())
    if profile.words and (profile.key in _COUNTER_NAMES or profile.words[0] == "unnamed"):
        return rising or count >= 20
    if _QUANTITIES.intersection(profile.words) or "(" in profile.column.name:
        return False
    from_start = low <= 1 or (profile.position == 0 and (not profile.words or low >= 1000))
    if not from_start or high - low + 1 > 1.25 * count:
        return False
    return count >= (5 if rising and profile.position == 0 else 20)


def _is_bare_id(profile: Profile) -> bool:
    """Long, unrounded and nearly all different, in an unnamed first column."""
    if profile.position or profile.words or profile.extent[1] < 1e5 or not profile.whole:
        return False
    values = profile.ordered
    long = len(values) >= 20 and values[len(values) // 10] >= 1e4
    return long and profile.unique_share > 0.8 and np.mean(values % 10 == 0) < 0.5


def _is_timestamp(profile: Profile) -> bool:
    """Seconds, or thousandths or millionths of them, since 1970."""
    low, high = profile.extent
    if not any(6e8 * unit <= low and high <= 2.5e9 * unit for unit in (1, 1e3, 1e6, 1e9)):
        return False
    if profile.words:
        return "time" in profile.key or profile.key in ("ts", "epoch", "unix", "date")
    return profile.whole and bool((profile.sample[1:] >= profile.sample[:-1]).all())
