"""Results go to standard output; notices and progress go to standard error."""

import json
import re
import signal
import sys
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

DONE, FAILED, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130

# A terminal would obey these if a file's text held them.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def say(text: str = "") -> None:
    print(_CONTROL.sub(" ", text))


def note(*lines: str) -> None:
    with suppress(BrokenPipeError):
        for line in lines:
            print(_CONTROL.sub(" ", line), file=sys.stderr)


def say_json(value: Any) -> None:
    """NaN and infinity, which JSON lacks, become null."""
    print(json.dumps(json.loads(json.dumps(value), parse_constant=lambda _: None), indent=2))


def say_table(rows: Sequence[Sequence[str]], left: Collection[int] = (0,)) -> None:
    """The first row is the heading. Columns other than `left` are aligned to the right."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    def plain(cells: Iterable[str]) -> list[Text]:
        return [Text(_CONTROL.sub(" ", cell)) for cell in cells]

    table = Table(box=None, pad_edge=False)
    for at, title in enumerate(plain(rows[0])):
        table.add_column(title, justify="left" if at in left else "right", overflow="fold")
    for row in rows[1:]:
        table.add_row(*plain(row))
    console = Console(width=None if sys.stdout.isatty() else 10_000)
    with console.capture() as captured:
        console.print(table)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()))


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float, str], None]]:
    """Yields a function of the share done and a remark. Only a terminal shows the bar."""
    if not sys.stderr.isatty():
        yield lambda share, remark: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = (
        title,
        BarColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False),
    )
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=1)
        yield lambda share, remark: bar.update(task, completed=share, description=remark)


@contextmanager
def gentle_interrupt() -> Iterator[Callable[[], bool]]:
    """Yields a function that says whether Ctrl+C was pressed. A second press ends the program."""
    pressed = threading.Event()

    def remember(*_: object) -> None:
        pressed.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    before = signal.signal(signal.SIGINT, remember)
    try:
        yield pressed.is_set
    finally:
        signal.signal(signal.SIGINT, before)


def compile_kernels(dtype: object) -> None:
    """Explain the one long wait that a new installation has."""
    from bpviz.kernels.cache import first_time_notice, is_warm
    from bpviz.network.engine import kernels

    if not is_warm(str(dtype)):
        note(first_time_notice())
        kernels().warm(str(dtype))
