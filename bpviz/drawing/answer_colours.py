"""The colour of each group of rows."""

from bpviz.analysis.grouping import Grouping
from bpviz.drawing.palette import class_colour, ramp_colours


def group_colours(grouping: Grouping) -> list[str]:
    if grouping.classes:
        return [class_colour(index) for index in range(grouping.count)]
    return ramp_colours(grouping.count)
