"""Whether a target holds classes or quantities."""

from collections.abc import Sequence

import numpy as np

from bpviz.data.encoder import Task
from bpviz.data.guessing.profile import Profile, vocabulary
from bpviz.data.guessing.unusable import MAX_CATEGORIES
from bpviz.errors import InputError

_CLASS_WORDS = vocabulary("class label category type species digit cluster kind 类别 分类 标签")
_AMOUNT_WORDS = vocabulary("count cnt total sum amount quantity qty age price anzahl 数量")


def choose_task(targets: Sequence[Profile], wanted: Task | None, image: bool) -> Task:
    first = targets[0]
    if len(targets) > 1 and wanted == "classify":
        raise InputError("Only one column can be classified; choose one target, or regress.")
    classes = len(targets) == 1 and (first.labelled or holds_classes(first, image))
    task = wanted or ("classify" if classes else "regress")
    for target in targets:
        _check(target, task, len(targets) > 1)
    return task


def holds_classes(profile: Profile, expected: bool = False) -> bool:
    """Whether the values look like classes. Where classes are `expected`, less is asked."""
    distinct, count = profile.distinct, len(profile.ordered)
    if profile.labelled or distinct < 2:
        return profile.labelled and distinct >= 2
    if not profile.whole:
        return False
    low, high = profile.extent
    if _CLASS_WORDS.intersection(profile.words):
        return distinct <= 200 and (distinct < count or high < 100)
    if distinct == 2:
        return count > 2 or high <= 1
    if expected and low >= 0 and high < max(10, 1.5 * distinct) and distinct <= 100:
        return True
    if _AMOUNT_WORDS.intersection(profile.words) or _thins_out(profile):
        return False
    numbered = low in (0, 1) and high - low + 1 == distinct
    if distinct <= 10:
        return count >= (2 if numbered else 8) * distinct
    # Many numbered classes come in like amounts; counts and ages thin out towards an end.
    if numbered and distinct <= 50 and count >= 10 * distinct:
        sizes = np.unique(profile.ordered, return_counts=True)[1]
        return bool(sizes.max() <= 1.2 * sizes.min())
    return False


def _thins_out(profile: Profile) -> bool:
    """Counts start at zero, rise to one peak and tail off; numbered classes seldom do."""
    low, high = profile.extent
    if low != 0 or not 4 <= high <= 100:
        return False
    sizes = np.bincount(profile.ordered.astype(int))
    peak = int(sizes.argmax())
    against = np.diff(sizes) * np.where(np.arange(len(sizes) - 1) < peak, -1, 1)
    return bool(sizes[-1] < sizes[peak] / 6 and (against <= 2 * np.sqrt(sizes[1:] + 1)).all())


def _check(target: Profile, task: Task, several: bool) -> None:
    column, (low, high) = target.column, target.extent
    if np.isnan(low):
        raise InputError(f"The target '{column.name}' is empty; choose another.")
    if column.kind == "date":
        raise InputError(f"The target '{column.name}' holds dates; choose numbers or classes.")
    if task == "regress" and target.labelled:
        mend = "predict it on its own" if several else "classify it, or read it as numbers"
        raise InputError(
            f"The target '{column.name}' holds words such as '{column.labels[int(low)]}', "
            f"not quantities; {mend}."
        )
    if task == "regress":
        return
    if low == high:
        raise InputError(f"The target '{column.name}' has only one class; choose another column.")
    count = len(column.labels) or len(np.unique(column.values[~column.missing]))
    if count > MAX_CATEGORIES:
        raise InputError(
            f"The target '{column.name}' has {count:,} classes, and the limit is "
            f"{MAX_CATEGORIES:,}; choose another column" + (", or regress." * target.number or ".")
        )
