"""Results go to standard output; notices and progress go to standard error."""

import errno
import json
import os
import re
import signal
import stat
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TextIO

from bpviz.errors import Cancelled
from bpviz.jobs.interrupting import on_request_to_end

DONE, FAILED, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130

# A terminal would obey these if a file's text held them.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def say(text: str = "") -> None:
    print(_CONTROL.sub(" ", text))


def note(*lines: str) -> None:
    try:
        for line in lines:
            print(_CONTROL.sub(" ", line), file=sys.stderr)
    except OSError:  # the pipe or the terminal is gone, which must not stop the work
        drop(sys.stderr)


def drop(stream: TextIO) -> None:
    """Give up on a stream. Python would otherwise try to flush it again at exit, and complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def is_closed_pipe(error: OSError) -> bool:
    """Whether the reader of standard output has left. Windows calls that an invalid argument."""
    if sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename:
        return stat.S_ISFIFO(os.fstat(sys.stdout.fileno()).st_mode)
    return isinstance(error, BrokenPipeError)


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
    bar = Progress(*columns, console=Console(stderr=True), transient=True)
    task = bar.add_task("", total=1)
    bar.start()
    try:
        yield lambda share, remark: bar.update(task, completed=share, description=remark)
    finally:
        with suppress(OSError):  # the terminal is gone
            bar.stop()


class Interruption:
    """Called, it says whether the program was asked to end."""

    def __init__(self) -> None:
        self.signals: list[int] = []

    def __call__(self) -> bool:
        return bool(self.signals)

    @property
    def status(self) -> int:
        """As a shell reports a program that the signal ended."""
        return 128 + self.signals[0]

    def cancelling(self, show: Callable[[float, str], None]) -> Callable[[float], None]:
        """A progress report that ends the work once this has been heard."""

        def report(share: float) -> None:
            if self.signals:
                raise Cancelled
            show(share, "")

        return report

    def hear(self, number: int) -> None:
        # Only a second Ctrl+C insists. A terminal that closes may send its signal twice.
        if number == signal.SIGINT and number in self.signals:
            raise KeyboardInterrupt
        self.signals.append(number)


@contextmanager
def gentle_interrupt() -> Iterator[Interruption]:
    """Within it, a request to end is only noted, so that the work can stop and be saved."""
    interruption = Interruption()
    with on_request_to_end(interruption.hear):
        yield interruption


def compile_kernels(dtype: object) -> None:
    """Explain the one long wait that a new installation has."""
    from bpviz.engine.engine import kernels
    from bpviz.kernels.machine.cache import first_time_notice, is_warm

    if not is_warm(str(dtype)):
        note(first_time_notice())
        kernels().warm(str(dtype))
