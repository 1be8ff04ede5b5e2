"""Two columns that are a position, and the series of readings from which it is found."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from bpviz.data.guessing.profile import Profile, vocabulary, words_of

_AXES = (
    (vocabulary("lon lng long longitude"), vocabulary("lat latitude")),
    (vocabulary("east easting eastings"), vocabulary("north northing northings")),
    (vocabulary("x posx xpos xcoord"), vocabulary("y posy ypos ycoord")),
)
SURVEY_COLUMNS = 20


class Axes(NamedTuple):
    across: int
    up: int
    geographic: bool


def find_axes(names: Sequence[str]) -> Axes | None:
    """The two names that differ only by an axis, as `pos_x` and `pos_y` do."""
    words = [set(words_of(name)) for name in names]
    for horizontal, vertical in _AXES:
        ups = {frozenset(own - vertical): at for at, own in enumerate(words) if own & vertical}
        for across, own in enumerate(words):
            if own & horizontal and (up := ups.get(frozenset(own - horizontal))) is not None:
                return Axes(across, up, horizontal is _AXES[0][0])
    return None


def series(profiles: Sequence[Profile]) -> list[Profile]:
    """Numbered columns, like AP1, AP2, …, if they are at least half of these."""
    families = Counter(profile.family for profile in profiles if profile.family is not None)
    for family, count in families.most_common(1):
        if count >= max(3, len(profiles) / 2):
            return [profile for profile in profiles if profile.family == family]
    return []


def is_survey(profiles: Sequence[Profile], targets: Sequence[int]) -> bool:
    """Whether a long series of readings is followed by the position to find."""
    block = series(profiles)
    if len(block) < SURVEY_COLUMNS or min(targets, default=0) < block[-1].position:
        return False
    return bool(find_axes([profile.column.name for profile in profiles[block[-1].position :]]))
