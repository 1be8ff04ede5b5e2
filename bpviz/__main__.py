"""The `bpviz` program."""

import gc
import io
import os
import sys


def _prepare_streams() -> None:
    """Files and pipes get UTF-8: Windows would give them a code page that has no minus sign."""
    for name in "stdout", "stderr":
        stream = getattr(sys, name)
        if stream is None:  # under pythonw.exe
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: PTH123, SIM115
        elif isinstance(stream, io.TextIOWrapper):
            chosen = stream.isatty() or os.environ.get("PYTHONIOENCODING")
            stream.reconfigure(encoding=None if chosen else "utf-8", errors="replace")


def main() -> None:
    # Imports make many objects and no garbage, so collecting is a tenth of a short command.
    gc.set_threshold(100_000)
    _prepare_streams()
    from bpviz.cli.program import run

    status = run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)


if __name__ == "__main__":
    main()
