"""Guessing the target: by name, then by the table's layout, then by which end looks the part."""

from collections.abc import Mapping, Sequence

import numpy as np

from bpviz.data.encoder import Task
from bpviz.data.guessing.images import SMALLEST_SIDE, eight_bit, square_side
from bpviz.data.guessing.profile import Profile, vocabulary
from bpviz.data.guessing.surveys import coordinates, signals
from bpviz.data.guessing.tasks import holds_classes
from bpviz.data.guessing.unusable import CONSTANT, FREE_TEXT, ROW_NUMBER
from bpviz.data.limits import TINY
from bpviz.errors import InputError

_TARGET_WORDS = vocabulary("target targets label labels output outcome response 标签 输出 目标")
_TARGET_NAMES = _TARGET_WORDS | vocabulary(
    "class classes species diagnosis survived churn result klasse classe clase 类别"
)
_LIKELY_WORDS = vocabulary("price quality strength yield sales demand cost mpg score grade rating")
_OUTPUT_FAMILIES = _TARGET_WORDS | vocabulary("y out class")
_CALENDAR = vocabulary("year yr month day date time hour week weekday quarter timestamp 年份 日期")
_BOOKKEEPING = _CALENDAR | vocabulary(
    "fold split set notes comment comments remarks source operator"
)


def guess_targets(
    profiles: Sequence[Profile], free: Sequence[int], unusable: Mapping[int, str], task: Task | None
) -> list[int]:
    """`free` are the columns to which the user gave no other role."""
    columns = [profiles[at] for at in free if profiles[at].column.kind != "date"]
    if task == "regress":
        columns = [profile for profile in columns if profile.number]
    usable = [profile for profile in columns if profile.position not in unusable]
    # The y of a straight line counts up like a row number.
    if len(usable) < 2 and columns and unusable.get(columns[-1].position) == ROW_NUMBER:
        usable = columns[-1:]
    if not usable:
        raise InputError("No column looks like something to predict; name one as the target.")
    usable = [profile for profile in usable if not _is_bookkeeping(profile)] or usable
    named = _by_name(usable)
    if task != "classify" and (several := _several(profiles, usable) or _one_hot(usable, named)):
        return several
    pixel_row = [p for p in columns if unusable.get(p.position, CONSTANT) == CONSTANT]
    ends_in_names = unusable.get(len(profiles) - 1) == FREE_TEXT
    target = (
        named
        or _beside_pixels(pixel_row)
        or _by_layout(usable)
        or _by_values(usable, ends_in_names, task)
    )
    return [target.position]


def _is_bookkeeping(profile: Profile) -> bool:
    """When or by whom a row was noted, or a remark on a few rows here and there."""
    # As numbers, a "time" is a measured duration and a "note" is a mark.
    if profile.key in ("time", "note"):
        return not profile.number
    gaps = np.isnan(profile.sample)
    remark = profile.labelled and gaps.mean() > 0.5 and not _stops_early(gaps)
    known = profile.key in _TARGET_NAMES
    return not known and (profile.key in _BOOKKEEPING or profile.years or remark)


def _stops_early(gaps: np.ndarray) -> bool:
    return bool(gaps.sum() > 1 and gaps[gaps.argmax() :].all())


def _one_hot(usable: list[Profile], named: Profile | None) -> list[int]:
    """Trailing columns of which exactly one is 1 in each row."""
    total = np.zeros(len(usable[0].sample))
    for count, profile in enumerate(usable[:0:-1], 1):
        if named or profile.extent != (0, 1) or not profile.whole:
            break
        total += profile.sample
        if len(total) >= TINY and (total == 1).all():
            return [profile.position for profile in usable[-count:]]
    return []


def _several(profiles: Sequence[Profile], usable: list[Profile]) -> list[int]:
    """Trailing Y1, Y2, …, or the coordinates of a survey."""
    family = usable[-1].family
    if family in _OUTPUT_FAMILIES:
        run = [profile for profile in usable if profile.family == family]
        if len(run) < len(usable) and run == usable[-len(run) :] and all(p.number for p in run):
            return [profile.position for profile in run]
    pair = coordinates(usable)
    if not pair or any(profile.key in _TARGET_NAMES for profile in usable):
        return []
    trailing = len(usable) > 3 and pair == [profile.position for profile in usable[-2:]]
    return pair if signals(profiles) or (trailing and usable[-1].key != "y") else []


def _by_name(usable: list[Profile]) -> Profile | None:
    first, last = usable[0], usable[-1]
    if last.key in _TARGET_NAMES or _TARGET_NAMES.intersection(last.words):
        return last
    for profile in usable:
        if profile.key in _TARGET_WORDS:
            return profile
    # A yes-or-no last column is more likely the answer than a "class" of ticket or a price is.
    verdict = last.distinct == 2 and len(last.ordered) == len(last.sample)
    for profile in usable:
        if profile.key in _TARGET_NAMES and (profile is first or not verdict):
            return profile
    keys = [profile.key for profile in usable]
    if "y" in keys and ("x" not in keys or len(keys) == 2):
        return usable[keys.index("y")]
    if verdict or (last.labelled and holds_classes(last)):
        return None
    likely = [p for p in usable if p.words and p.words[-1] in _LIKELY_WORDS]
    if likely and (likely[-1] is last or likely[0] is first or len(usable) > 6):
        return last if likely[-1] is last else likely[0]
    return None


def _beside_pixels(columns: list[Profile]) -> Profile | None:
    """A picture's worth of columns and one more: the label is the end that is less often blank."""
    count = len(columns) - 1
    if count < SMALLEST_SIDE**2 or not (square_side(count) or eight_bit(columns[1:-1])):
        return None
    ends = [end for end in (columns[-1], columns[0]) if holds_classes(end, expected=True)]
    return min(ends, key=_commonest_share, default=None)


def _commonest_share(profile: Profile) -> float:
    return np.unique(profile.ordered, return_counts=True)[1].max() / len(profile.ordered)


def _by_layout(usable: list[Profile]) -> Profile | None:
    first, last = usable[0], usable[-1]
    # Rows to predict: one column stops early while the others run on.
    unfinished = [profile for profile in usable if np.isnan(profile.sample[-1])]
    if len(unfinished) == 1 and _stops_early(np.isnan(unfinished[0].sample)):
        return unfinished[0]
    # One column with a name of its own, before a series such as the bands of a spectrum.
    series = last.family is not None and all(p.family == last.family for p in usable[1:])
    return first if series and len(usable) > 3 and first.family != last.family else None


def _by_values(usable: list[Profile], ends_in_names: bool, task: Task | None) -> Profile:
    """The last column by custom, unless the first is plainly the better candidate."""
    first, last, middle = usable[0], usable[-1], usable[1:-1]
    if task == "classify" and holds_classes(first) and not holds_classes(last):
        return first
    if not middle or (last.labelled and not first.labelled):
        return last
    # Where each row ends in its name, the custom of the target coming last is not in use.
    if ends_in_names and not last.named and last.distinct > 2:
        of_first, of_last = _explained(middle, first, last)
        return last if of_last > of_first + 0.1 else first
    if task == "regress" or not holds_classes(first) or len(first.ordered) < 20:
        return last
    only_words = first.labelled and not any(profile.labelled for profile in usable[1:])
    if only_words and first.distinct > 5 and not first.named:
        return first
    of_first, of_last = _explained(middle, first, last)
    if holds_classes(last):
        better = of_first > max(0.5, of_last + 0.25) and not first.named
    else:
        better = of_first > 0.5 and (not first.named or of_first > of_last + 0.1)
    return first if better else last


def _explained(inputs: list[Profile], *targets: Profile) -> list[float]:
    """The adjusted R² of a linear fit to each target."""
    rows = slice(None, None, max(1, len(targets[0].sample) // 500))

    def centred(profile: Profile, classes: bool) -> np.ndarray:
        values = profile.sample[rows, None]
        if classes:
            values = (values == np.unique(profile.ordered)[:30]).astype(float)
        elif profile.ordered.size:
            values = np.where(np.isnan(values), profile.ordered.mean(), values)
        values = np.nan_to_num(values - values.mean(axis=0))
        return values / (np.abs(values).max() or 1)

    design = np.hstack([centred(profile, profile.labelled) for profile in inputs[:60]])
    design = design[:, : len(design) // 4]

    def share(wanted: np.ndarray) -> float:
        weights, _, rank, _ = np.linalg.lstsq(design, wanted, rcond=1e-8)
        unexplained = np.square(wanted - design @ weights).sum() / (np.square(wanted).sum() or 1)
        return 1 - unexplained * (len(design) - 1) / (len(design) - 1 - rank)

    # Numbered classes may lie along a line, where only their numbers fit well.
    return [
        max(share(centred(target, classes)) for classes in {target.labelled, holds_classes(target)})
        for target in targets
    ]
