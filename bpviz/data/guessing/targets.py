"""Guessing the target: by name, then by the table's layout, then by which end looks the part."""

from collections.abc import Mapping, Sequence

import numpy as np

from bpviz.data.encoder import Task
from bpviz.data.guessing.evidence import skill
from bpviz.data.guessing.identifiers import CONSTANT, FREE_TEXT, ROW_NUMBER
from bpviz.data.guessing.images import guess_shape
from bpviz.data.guessing.positions import SURVEY_COLUMNS, find_axes, series
from bpviz.data.guessing.profile import Profile, vocabulary
from bpviz.data.guessing.restating import predicts
from bpviz.data.guessing.tasks import holds_classes
from bpviz.data.limits import TINY
from bpviz.errors import InputError

_TARGETS = vocabulary("target targets label labels output out outcome response y 标签 输出 目标")
_CLASSES = vocabulary(
    "class classes species diagnosis survived churn result klasse classe clase 类别"
)
_OUTCOMES = vocabulary("price quality strength yield sales demand mpg score grade rating")
_BOOKKEEPING = vocabulary(
    "year yr month day date hour week weekday quarter fold split set notes comment comments "
    "remarks source operator"
)


def guess_targets(
    profiles: Sequence[Profile], free: Sequence[int], passed: Mapping[int, str], task: Task | None
) -> list[int]:
    """`free` are the columns to which the user gave no other role. Some are `passed` over."""
    columns = [profiles[at] for at in free if profiles[at].column.kind != "date"]
    columns = [p for p in columns if p.number or task != "regress"]
    usable = [profile for profile in columns if profile.position not in passed]
    # In data such as y = x + 1, the target counts up and was passed over as a row number. Take it
    # back if too few other columns are left.
    if len(usable) < 2 and columns and passed.get(columns[-1].position) == ROW_NUMBER:
        usable = columns[-1:]
    if not usable:
        raise InputError("No column looks like something to predict; name one as the target.")
    usable = [profile for profile in usable if not _is_bookkeeping(profile)] or usable
    pixels = [p for p in columns if passed.get(p.position, CONSTANT) == CONSTANT]
    ends_in_names = passed.get(len(profiles) - 1) == FREE_TEXT
    for found in _by_name(usable), _by_layout(usable, pixels):
        if len(found) == 1 or (found and task != "classify" and all(p.number for p in found)):
            return [profile.position for profile in found]
    return [_by_values(usable, ends_in_names, task).position]


def _is_bookkeeping(profile: Profile) -> bool:
    """When or by whom a row was noted, or a remark on a few rows here and there."""
    remark = profile.labelled and np.isnan(profile.sample).mean() > 0.5 and not _rows_left(profile)
    noted = profile.key in _BOOKKEEPING or profile.years or remark
    return noted and profile.key not in _TARGETS | _CLASSES


def _rows_left(profile: Profile) -> int:
    """How many rows run on after a column that is filled until it stops."""
    gaps = np.isnan(profile.sample)
    return int(gaps.sum()) if gaps.sum() > 1 and gaps[gaps.argmax() :].all() else 0


def _by_name(usable: list[Profile]) -> list[Profile]:
    first, last = usable[0], usable[-1]
    if last.family in _TARGETS and len(run := [p for p in usable if p.family == last.family]) > 1:
        return run if run == usable[-len(run) :] != usable else []
    if found := [p for other in usable[-3:] for p in usable if predicts(other, p)]:
        return list(dict.fromkeys(found))
    axes = find_axes([p.column.name if p.named else "" for p in usable])
    pair = [usable[at] for at in sorted(axes[:2])] if axes and len(usable) > 2 else []
    # A column named "class" may be an input, like the Titanic's ticket class. So a last column with
    # two values is preferred to such a column in the middle.
    verdict = last.distinct == 2 and len(last.ordered) == len(last.sample)
    for profile in (p for p in (last, *usable) if p not in pair):
        words = set(profile.words) - {"y", "out"} if profile is last else set()
        named = words | {profile.key}
        if named & _TARGETS or (named & _CLASSES and (profile in (first, last) or not verdict)):
            return [profile]
    block, trailing = series(usable), pair == usable[-2:] and len(usable) > 3
    if pair and (len(block) >= SURVEY_COLUMNS or (trailing and (block or last.key != "y"))):
        return pair
    # In a wide table the last column is often just the last of many measurements.
    likely = [p for p in (last, *usable) if _OUTCOMES.intersection(p.words[-1:])]
    return likely[:1] if len(usable) > 6 and not (verdict or last.labelled) else []


def _by_layout(usable: list[Profile], pixels: list[Profile]) -> list[Profile]:
    # Rows to predict: a few columns stop together while the others run on.
    unfinished = [profile for profile in usable if np.isnan(profile.sample[-1])]
    stops = {_rows_left(profile) for profile in unfinished}
    if len(stops) == 1 and stops != {0} and len(unfinished) <= len(usable) / 2:
        return unfinished
    # A picture's worth of columns and one more: the label is the end that is less often blank.
    if guess_shape(pixels[1:]) or guess_shape(pixels[:-1]):
        ends = [end for end in (pixels[-1], pixels[0]) if holds_classes(end, expected=True)]
        return sorted(ends, key=lambda p: np.unique(p.ordered, return_counts=True)[1].max())[:1]
    # One column with a name of its own, before a series such as the bands of a spectrum.
    if series(usable) == usable[1:]:
        return usable[:1]
    # A truth table: its first columns run through every pattern of 0s and 1s.
    bits = int(np.log2(rows := len(usable[0].sample)))
    fits = 2**bits == rows and 1 < bits < len(usable) - 1
    binary = fits and all(profile.extent == (0, 1) and profile.whole for profile in usable)
    if binary and len(np.unique([p.sample for p in usable[:bits]], axis=1).T) == rows:
        return usable[bits:]
    # A column for each class: exactly one of them is 1 in each row.
    total = np.zeros(len(usable[0].sample))
    for count, profile in enumerate(usable[:0:-1], 1):
        total += profile.sample if profile.extent == (0, 1) and profile.whole else np.nan
        if len(total) >= TINY and (total == 1).all():
            return usable[-count:]
    return []


def _by_values(usable: list[Profile], ends_in_names: bool, task: Task | None) -> Profile:
    """The last column by custom, unless the others predict the first plainly better."""
    first, last, middle = usable[0], usable[-1], usable[1:-1]
    if task == "classify" and holds_classes(first) and not holds_classes(last):
        return first
    # Where each row ends in its name, the custom of the target coming last is not in use.
    if ends_in_names and not last.named and last.distinct > 2:
        return last if _skill(middle, last) > _skill(middle, first) + 0.1 else first
    if task == "regress" or not holds_classes(first) or (holds_classes(last) and first.named):
        return last
    if holds_classes(last):
        lead = 0.25
    elif first.named:
        lead = 0.1
    else:
        lead = -1
    return first if _skill(middle, first) > max(0.5, _skill(middle, last) + lead) else last


def _skill(inputs: list[Profile], end: Profile) -> float:
    return skill(inputs, end.as_classes if holds_classes(end) else end)
