"""The commands, and the exit status of each way in which one can end."""

import difflib
import os
import sys
from pathlib import Path

import click

from bpviz import __version__
from bpviz.cli import (
    distil,
    explain,
    export,
    fit,
    forecast,
    formula,
    inspect,
    numpy_script,
    optimize,
    practice,
    predict,
    report,
    score,
    sweep,
    train,
    update,
    window,
    worksheet,
)
from bpviz.cli.console import BAD_INPUT, DONE, FAILED, INTERRUPTED, drop, is_closed_pipe, note
from bpviz.errors import BpvizError, InputError, KeptFileError, WriteError

_COMMANDS = (
    window, inspect, train, fit, distil, predict, forecast, score, update, optimize, export,
    explain, sweep, report, formula, practice, numpy_script, worksheet,
)  # fmt: skip
_OWN_OPTIONS = ("-h", "--help", "--version")


@click.group(
    commands=[m.command for m in _COMMANDS],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    subcommand_metavar="[FILE | COMMAND] [ARGS]...",
)
@click.version_option(__version__, prog_name="bpviz")
def program() -> None:
    """Watch a back-propagation network learn from your own data, and see every number.

    Without a command, opens the window. Try `bpviz example:spirals` or `bpviz train example:iris`.
    """


def run(arguments: list[str]) -> int:
    try:
        status = _invoke(arguments)
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        note("Stopped.")
        return INTERRUPTED
    except click.ClickException as error:
        error.show()
        return BAD_INPUT
    except KeptFileError as error:
        note(f"Error: {error} Or give --force to replace it.")
        return BAD_INPUT
    except BpvizError as error:
        note(f"Error: {error}")
        return FAILED if isinstance(error, WriteError) else BAD_INPUT
    except MemoryError:
        note("Error: There is not enough memory. Use fewer rows or a smaller network.")
        return FAILED
    except OSError as error:
        closed = is_closed_pipe(error)
        drop(sys.stdout)
        if closed:
            return DONE
        note(f"Error: Could not use {error.filename or 'the output'}: {error.strerror or error}.")
        return FAILED
    except Exception as error:
        if sys.flags.dev_mode or os.environ.get("PYTHONDEVMODE"):  # the installed Python ignores it
            raise
        note(f"Error: A fault in bpviz ({error!r}). Set PYTHONDEVMODE=1 to see where it lies.")
        return FAILED


def _invoke(arguments: list[str]) -> int:
    if not arguments or arguments[0] not in (*program.commands, *_OWN_OPTIONS):
        _refuse_misspelt_command(arguments[0] if arguments else "")
        arguments = ["open", *arguments]
    try:
        with program.make_context("bpviz", list(arguments)) as context:
            return program.invoke(context) or DONE
    except click.exceptions.Exit as done:
        return done.exit_code


def _refuse_misspelt_command(word: str) -> None:
    if word.isalpha() and not Path(word).exists():
        near = difflib.get_close_matches(word, program.commands, 1) or ["--help"]
        raise InputError(f"There is no command or file '{word}'. Try 'bpviz {near[0]}'.")
