"""The `bpviz` program."""

import gc
import io
import sys


def main() -> None:
    # Imports make many objects and no garbage, so collecting is a tenth of a short command.
    gc.set_threshold(100_000)
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a narrow code page must not stop a command
    from bpviz.cli.program import run

    status = run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)


if __name__ == "__main__":
    main()
