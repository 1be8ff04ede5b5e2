"""Positioning surveys: a block of signal columns, and the coordinates where they were measured."""

from collections import Counter
from collections.abc import Sequence

from bpviz.data.guessing.profile import Profile

_AXES = (
    (("longitude", "lon", "long", "lng"), ("latitude", "lat")),
    (("easting", "east"), ("northing", "north")),
    (("x", "posx", "xpos", "xcoord"), ("y", "posy", "ypos", "ycoord")),
)
_UNITS = ("m", "cm", "mm", "km", "deg", "ft")


def coordinates(profiles: Sequence[Profile]) -> list[int]:
    """Positions of a pair such as longitude and latitude, if there is one."""
    found = {
        "".join(word for word in profile.words if word not in _UNITS): profile.position
        for profile in profiles
        if profile.number
    }
    for axes in _AXES:
        pair = [found[name] for names in axes for name in names if name in found]
        if len(pair) == 2:
            return sorted(pair)
    return []


def signals(profiles: Sequence[Profile]) -> list[int]:
    """Positions of numbered columns, like AP1, AP2, …, that are most of the table and negative."""
    families = Counter(profile.family for profile in profiles if profile.family is not None)
    for family, count in families.most_common(1):
        members = [profile for profile in profiles if profile.family == family]
        weak = sum(profile.extent[0] <= -20 for profile in members)
        if count >= max(3, len(profiles) / 2) and weak >= count / 4:
            return [profile.position for profile in members]
    return []


def survey_notes(
    profiles: Sequence[Profile], targets: Sequence[int], inputs: Sequence[int]
) -> dict[int, str]:
    """Floor, room, phone and the like, which a receiver that wants its position cannot know."""
    block = signals(profiles)
    if len(block) < 20 or not coordinates(profiles) or min(targets) < block[-1]:
        return {}
    return {at: "noted with the position, not a signal" for at in inputs if at > block[-1]}
