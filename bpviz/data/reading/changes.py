"""Whether new rows were written with another decimal mark or date order than the training rows."""

from collections import Counter
from collections.abc import Sequence

from bpviz.data.reading.columns import Reading
from bpviz.data.reading.grid import cell_text
from bpviz.errors import InputError

PLAIN_SHOWING = 3  # fewer cells may be typos


def changed_mark(readings: Sequence[Reading]) -> str | None:
    columns = [
        (r.name, r.stored.decimal, r.numbers.votes, int(r.filled[r.numbers.ambiguous].sum()))
        for r in readings
        if r.stored and r.stored.decimal
    ]
    return _changed(columns, "decimal mark", "decimal to '.' or ','")


def changed_order(readings: Sequence[Reading]) -> str | None:
    columns = [
        (r.name, r.stored.date_order, r.order_votes, int(r.filled[either_way].sum()))
        for r in readings
        if r.stored and r.stored.date_order
        for either_way in [abs(r.days[:, 0] - r.days[:, 1]) > 0]
    ]
    return _changed(columns, "order of day and month", "date_order to dmy or mdy")


def _changed(
    columns: Sequence[tuple[str, str, Counter[str], int]], what: str, remedy: str
) -> str | None:
    """Each column has its name, its stored way, the cells that show a way, and the number that
    could be read either way."""
    alike = sum(votes[before] for _, before, votes, _ in columns)
    other: Counter[str] = Counter()
    for _, before, votes, _ in columns:
        other += Counter({way: count for way, count in votes.items() if way != before})
    if other.total() <= alike:
        return None
    if other.total() - alike >= min(PLAIN_SHOWING, sum(doubtful for *_, doubtful in columns)):
        return other.most_common(1)[0][0]
    name = next(name for name, before, votes, _ in columns if votes.total() > votes[before])
    raise InputError(
        f"A cell of {cell_text(name)} has another {what} than the training file, and other cells "
        f"could be read either way; mend it, or set {remedy}."
    )
