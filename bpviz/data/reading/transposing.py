"""Tables with a case in each column and a variable in each row."""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import count, zip_longest

from bpviz.data.limits import TINY, check_shape
from bpviz.data.reading.body import Body
from bpviz.data.reading.extras import trimmed_grid
from bpviz.data.reading.grid import CellGrid, Like, line_list
from bpviz.data.reading.layout import find_layout, in_order, sample_of
from bpviz.data.reading.numbers import is_number, parse
from bpviz.data.reading.objects import word_of
from bpviz.data.reading.rows import FileLine, filled, is_comment, is_value, is_word, name_key, stem
from bpviz.settings import Settings

_CORNERS = ("var", "param", "feature", "quantit", "name", "id", "gene", "channel", "signal")
_CASES = ("s", "case", "run", "obs", "test", "trial", "exp", "patient")


def is_transposed(sample: list[FileLine], settings: Settings, like: Like | None) -> bool:
    rows = [cells for _, cells in sample if _is_variable(cells)]
    if not rows:
        return False
    first = min(next(at for at, cell in enumerate(cells) if cell) for cells in rows)
    names, width = [cells[first] for cells in rows], max(map(len, rows)) - first
    if like:
        # A later file may lie either way, whatever the training file did.
        known = set(map(name_key, like))
        down = len(known.intersection(map(name_key, filter(is_word, names))))
        across = max(len(known.intersection(map(name_key, cells))) for cells in rows[:TINY])
        if down != across:
            return down > across
        if len(rows) > len(like):
            return False
        inputs = sum(column.role == "input" for column in like.values())
        fits_only_so = len(rows) in (inputs, len(like)) and width > 2 * len(like)
        if fits_only_so and settings.transpose is None:
            return not down and not any(map(is_word, rows[0]))
    if settings.transpose is not None or like:
        return bool(settings.transpose)
    if not 1 < len(rows) < min(TINY, width / 2) or width < 10 or len(set(names)) < len(names):
        return False
    # Variables have names of their own, while cases have none, or serial ones such as s1 and s2.
    top = [cell for cell in rows[0][first + 1 :] if cell][-60:]
    stems = Counter(map(stem, top))
    if in_order([parse(cell).either for cell in top if is_number(cell)]) or "0" not in stems:
        unnamed = len(stems) == 1 or len(set(top)) < len(top) / 2
        variables = names[len(names) > 2 :]
        # `material,p1,p2` heads properties, but `sample,s1,s2` and `variable,v1,v2` head cases.
        corner, serial = names[0].casefold(), next(iter(stems), "").casefold().strip(" _-#.")
        if len(stems) == 1 and serial not in ("", "0") and len(set(top)) == len(top):
            unnamed = (
                not corner or corner.startswith((serial, *_CORNERS)) or serial.startswith(_CASES)
            )
    else:
        unnamed, variables = stems["0"] > len(top) / 2, names
    named = all(map(is_word, names[1:])) and not is_value(names[0])
    return unnamed and named and len(set(map(stem, variables))) > 1


def transposed_grid(
    rows: Iterable[FileLine],
    settings: Settings,
    like: Like | None,
    place: str,
    tick: Callable[[], None],
) -> CellGrid:
    variables, passed, last = [], [], 0
    for line, cells in rows:
        if _is_variable(list(map(word_of, cells))):
            variables.append(cells)
            last = line
        elif any(cells):
            passed.append(line)
        check_shape(len(cells), len(variables))
        tick()

    if not (settings.transpose or like) and _ends_in_totals(variables):
        del variables[-1]
        passed.append(last)

    def cases() -> Iterable[FileLine]:
        return map(FileLine, count(1), map(list, zip_longest(*variables, fillvalue="")))

    body = Body(find_layout(sample_of(cases()), settings, like, "column"))
    body.add_rows(cases())
    grid = trimmed_grid(body, settings, like)
    grid.dialect = replace(grid.dialect, skip=settings.skip or 0, transposed=True)
    if passed:
        grid.notices.append(f"Passed over {line_list(place, passed)}: titles, totals or notes.")
    if not settings.transpose:
        grid.notices.insert(
            0, "Each column is read as a case; if each row is, set transpose to no."
        )
    return grid


def _ends_in_totals(variables: list[list[str]]) -> bool:
    """Whether a last row called Total holds the sum of the other variables in the first case."""
    firsts = [parse(word_of(cell)).either for cells in variables for cell in cells[1:2]]
    named = word_of(variables[-1][0]).casefold().startswith(("total", "sum"))
    return named and len(firsts) > 3 and math.isclose(sum(firsts[:-1]), firsts[-1], rel_tol=1e-3)


def _is_variable(cells: list[str]) -> bool:
    """Not a title or a note. A lone value is a variable of a single case."""
    return (filled(cells) > 1 and not is_comment(cells)) or any(map(is_value, cells[:1]))
