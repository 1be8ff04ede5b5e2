"""Whether a target holds classes or quantities."""

from collections.abc import Sequence

import numpy as np

from bpviz.data.encoder import Task
from bpviz.data.guessing.profile import Profile, vocabulary

_CLASS_WORDS = vocabulary("class label category type species digit cluster kind 类别 分类 标签")
_AMOUNT_WORDS = vocabulary("count cnt total sum amount quantity qty age price anzahl 数量")


def guess_task(targets: Sequence[Profile], image: bool) -> Task:
    first = targets[0]
    classes = len(targets) == 1 and (first.labelled or holds_classes(first, image))
    return "classify" if classes else "regress"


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
    # Classes are numbered with small numbers; 1000, 1500 and 2000 are amounts of something.
    if _AMOUNT_WORDS.intersection(profile.words) or not -1 <= low < high <= 2 * distinct + 6:
        return False
    sizes = np.bincount((profile.ordered - low).astype(int))
    if distinct > 10:  # many classes come in like amounts, where ages thin out towards an end
        return bool(distinct <= 50 and 10 <= sizes.min() >= sizes.max() / 1.2)
    tails_off = low == 0 and high >= 4 and sizes[-1] < sizes.max() / 6
    return not tails_off and count >= (2 if low <= 1 and sizes.all() else 8) * distinct
