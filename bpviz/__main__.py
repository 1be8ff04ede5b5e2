"""The `bpviz` program."""

import io
import sys

from bpviz.cli.program import run


def main() -> None:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a narrow code page must not stop a command
    sys.exit(run(sys.argv[1:]))


if __name__ == "__main__":
    main()
