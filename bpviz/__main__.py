"""The `bpviz` program."""

import gc
import io
import sys

from bpviz.cli.program import run


def main() -> None:
    gc.set_threshold(200_000)  # start-up makes many objects and hardly any garbage
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a narrow code page must not stop a command
    status = run(sys.argv[1:])
    gc.freeze()  # spares a last search for garbage among the compiler's objects
    sys.exit(status)


if __name__ == "__main__":
    main()
