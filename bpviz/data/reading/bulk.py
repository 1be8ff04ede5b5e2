"""A shortcut for large files: a block whose rows are all regular is parsed in one go."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from bpviz.data.names import by_name
from bpviz.data.reading.assembly import column_names
from bpviz.data.reading.body import Body
from bpviz.data.reading.changes import PLAIN_SHOWING
from bpviz.data.reading.grid import Cells, Like
from bpviz.data.reading.layout import Layout
from bpviz.data.reading.numbers import MISSING, Numbers, agreed_mark, is_number
from bpviz.data.reading.rows import GAP, SPACE, split
from bpviz.settings import Settings

_NEWLINE, _QUOTE, _ZERO = b'\n"0'
_FLOAT32_DIGITS = 7
_MAY_BE_AN_ID = 10**15
_LONGEST_NUMBER = 26


class Bulk:
    def __init__(self, body: Body, separator: str, settings: Settings, like: Like | None) -> None:
        self.body, self.separator = body, separator
        self.mark: str | None = settings.decimal
        self.votes: Counter[str] = Counter()
        # Columns that are kept as words, since they are not numbers or their spelling matters.
        self.wordy = _kept_as_words(body.layout, settings, like)
        self._learn(body.layout.sample)

    def add(self, block: str, first_line: int) -> int:
        """The number of lines added to the body: all of the block's, or none."""
        separator, width = self.separator, self.body.layout.width
        if separator in (SPACE, GAP) and '"' not in block:
            rows = split(block.removesuffix("\n").split("\n"), separator)
            separator, block = "\t", "".join("\t".join(row.cells) + "\n" for row in rows)
        elif separator in (SPACE, GAP) or not separator.isascii():
            return 0
        elif " " in block and '"' not in block:
            block = block.replace(separator + " ", separator)
        data = block.encode(errors="replace").removesuffix(b"\n") + b"\n"
        text, edge = _unquoted(np.frombuffer(data, np.uint8), ord(separator))
        ends = np.flatnonzero(edge)
        newlines = np.flatnonzero(text == _NEWLINE)
        if len(ends) % width or not np.array_equal(newlines, ends[width - 1 :: width]):
            return 0
        lengths = np.diff(ends, prepend=-1) - 1
        matrix = _plain_numbers(text, edge, ends, lengths, self.mark).reshape(-1, width).T.copy()
        matrix[list(self.wordy)] = np.nan
        data = text.tobytes()
        columns = [
            _column(v, data, ends[at::width], lengths[at::width]) for at, v in enumerate(matrix)
        ]
        if not self.mark:
            self._learn([cells.words[:200] for cells in columns], judge=False)
        self.body.add_columns(columns, np.arange(matrix.shape[1]) + first_line)
        return matrix.shape[1]

    def _learn(self, columns: Sequence[Sequence[str]], judge: bool = True) -> None:
        """Note the decimal mark and, if these cells `judge` their columns, which hold words."""
        for at, cells in enumerate(columns):
            if words := [word for word in cells if word not in MISSING]:
                numbers = Numbers(words, np.ones(len(words), int))
                if numbers.valid.mean() >= 0.5:
                    self.votes += numbers.votes
                if judge and (numbers.plain | numbers.ambiguous).mean() < 0.5:
                    self.wordy.add(at)
        if self.votes.total() >= PLAIN_SHOWING:
            self.mark = self.mark or agreed_mark(self.votes)


def _kept_as_words(layout: Layout, settings: Settings, like: Like | None) -> set[int]:
    """Columns that settings or `like` may make categories, whatever their cells look like, and
    those that pass by a model: their 1.10 must not be written back as 1.1."""
    labels = {name for name, one in (like or {}).items() if one.kind in ("category", "text")}
    if settings.categories or layout.declared or (labels and layout.header is None):
        return set(range(layout.width)) if layout.width <= 50 else set()
    names = column_names(layout.header or [], [])
    read = by_name(names, [name for name, one in (like or {}).items() if one.role != "ignored"])
    passing = set(range(len(layout.sample))) - set(read.values()) if read else set()
    spelt = {at for at in passing if not _are_whole(layout.sample[at])}
    return spelt | {at for at, name in enumerate(names) if name in labels}


def _are_whole(cells: Sequence[str]) -> bool:
    return all(cell.removeprefix("-").isdecimal() for cell in cells if cell)


def _unquoted(text: np.ndarray, separator: int) -> tuple[np.ndarray, np.ndarray]:
    """The text without its quoting, and where its cells end; nowhere if a quote is irregular."""
    edge, quote = (text == _NEWLINE) | (text == separator), text == _QUOTE
    if not quote.any():
        return text, edge
    inside = np.logical_xor.accumulate(quote)
    opening = np.flatnonzero(quote & inside)
    regular = (edge | quote)[opening - 1].all() and not inside[-1]
    quote[opening[quote[opening - 1]]] = False  # the second of a doubled quote stays
    return text[~quote], (edge & ~inside & regular)[~quote]


def _plain_numbers(
    text: np.ndarray, edge: np.ndarray, ends: np.ndarray, lengths: np.ndarray, mark: str | None
) -> np.ndarray:
    """The value of each cell such as 7, -0.5 or 1e-05, and NaN for any other."""
    digits = text - _ZERO
    is_digit = digits < 10
    plain = (lengths > 0) & (lengths <= _LONGEST_NUMBER)
    padded = np.flatnonzero((digits[:-1] == 0) & is_digit[1:] & np.roll(edge, 1)[:-1])
    plain[np.searchsorted(ends, padded)] = False
    signs = np.flatnonzero(~(is_digit | edge))
    # Find the cell that each sign is in, which is the number of cell ends before it. Every
    # non-digit is a sign or a cell end, so subtract the earlier signs from its place among the
    # non-digits.
    owners = np.flatnonzero(~edge[~is_digit]) - np.arange(len(signs)) if len(signs) else signs
    # A minus, a decimal mark, an exponent and its sign may each come once, in that order.
    sign, previous, after = text[signs], text[signs - 1], is_digit[signs + 1]
    before = previous - _ZERO < 10
    parts = [
        (sign == ord("-")) & edge[signs - 1] & after,
        (sign == ord(mark or "0")) & before & after,
        (sign | 32 == ord("e")) & before & ~edge[signs + 1],
        ((sign == ord("+")) | (sign == ord("-"))) & (previous | 32 == ord("e")) & after,
    ]
    rank = sum(part * np.uint8(place) for place, part in enumerate(parts, 1))
    plain[owners[(rank == 0) | (np.diff(owners * 5 + rank, prepend=-1) <= 0)]] = False
    short = plain & (lengths <= _FLOAT32_DIGITS)
    short[owners] = False
    values = digits[ends - 1].astype(np.float32)
    longer = np.flatnonzero(short & (lengths > 1))
    for place in range(1, _FLOAT32_DIGITS):
        longer = longer[lengths[longer] > place]
        values[longer] += digits[ends[longer] - 1 - place] * np.float32(10**place)
    if len(rest := np.flatnonzero(plain & ~short)):
        longest = lengths[rest].max()
        pointed = np.pad(np.where(text == ord(","), np.uint8(ord(".")), text), (0, longest))
        cells = np.lib.stride_tricks.sliding_window_view(pointed, longest)[(ends - lengths)[rest]]
        cells *= np.arange(longest) < lengths[rest, None]
        values = values.astype(float)
        values[rest] = cells.view(f"S{longest}")[:, 0].astype(float)
        plain &= abs(values) < _MAY_BE_AN_ID
    values[~plain] = np.nan
    return values


def _column(values: np.ndarray, data: bytes, ends: np.ndarray, lengths: np.ndarray) -> Cells:
    """Numbers, as float32 if all are whole and it holds them, and words where there is none."""
    others = np.isnan(values)
    if values.dtype != np.float32 and (others | (values == values.clip(-1e7, 1e7).round())).all():
        values = values.astype(np.float32)
    numbers = values.copy()
    if not others.any():
        return Cells(numbers=numbers)
    spans = zip((ends - lengths)[others].tolist(), ends[others].tolist(), strict=True)
    rest = Cells.of([data[start:end].decode() for start, end in spans])
    if not others.all() and any(map(is_number, rest.words)):
        # 007 or 5% can be judged only beside the spelling of the other cells.
        return _column(np.full_like(values, np.nan), data, ends, lengths)
    codes = np.full(len(values), -1, np.int32)
    codes[others] = rest.spread(np.arange(len(rest.words)), -1)
    return Cells(rest.words, codes, None if others.all() else numbers)
