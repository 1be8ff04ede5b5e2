"""Lessons: captioned set-ups in a TOML file. Those that come with bpviz lie beside this."""

import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from bpviz.errors import InputError
from bpviz.files import StrPath, write_bytes
from bpviz.jobs.setups.rebuilding import check
from bpviz.jobs.setups.setup import Epoch, Record, Setup, validated

SUFFIX, LESSON = ".toml", "lesson:"
LONGEST_CAPTION = 400
_LARGEST_FILE, _MOST_STEPS, _MOST_BESIDE = 5_000_000, 200, 7
_SHARED = ("data", "settings", "show", "choose")  # given at the top, they hold for every step


class Step(Setup):
    """Each stands alone, so that the steps can be taken in any order."""

    caption: Annotated[str, Field(max_length=LONGEST_CAPTION)]
    play_from: Epoch | None = None  # the audience watches it train from here
    beside: Annotated[tuple[Setup, ...], Field(max_length=_MOST_BESIDE)] = ()  # to compare with


class Lesson(Record):
    title: str
    steps: Annotated[tuple[Step, ...], Field(max_length=_MOST_STEPS)] = ()


def is_lesson(name: object) -> bool:
    text = str(name).lower() if isinstance(name, str | Path) else ""
    return text.startswith(LESSON) or text.endswith(SUFFIX)


def built_in() -> dict[str, Path]:
    """By name, in the order of a course."""
    files = sorted(Path(__file__).parent.glob(f"*{SUFFIX}"))
    return {file.stem.partition("-")[2]: file for file in files}


@cache
def titles() -> dict[str, str]:
    return {name: tomllib.loads(f.read_text("utf-8"))["title"] for name, f in built_in().items()}


def lesson_file(name: StrPath) -> Path:
    """From a path, or `lesson:NAME`."""
    if not (text := str(name).lower()).startswith(LESSON):
        return Path(name).expanduser().absolute()
    if (own := text.removeprefix(LESSON)) not in built_in():
        raise InputError(f"There is no lesson '{own}'. Choose from {', '.join(built_in())}.")
    return built_in()[own]


def read_lesson(path: Path) -> Lesson:
    what = f"The lesson {path.name}"
    try:
        if path.stat().st_size > _LARGEST_FILE:
            raise InputError(f"it is over {_LARGEST_FILE // 10**6} MB")
        fields = tomllib.loads(path.read_text("utf-8-sig"))
        shared = {name: fields.pop(name) for name in _SHARED if name in fields}
        fields["steps"] = list(_written_out(fields.get("steps", ()), shared))
    except OSError as error:
        raise InputError(f"{what} cannot be read: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{what} cannot be read: {error}.") from None
    except (TypeError, AttributeError):
        raise InputError(f"{what} needs [[steps]], each with its settings as a table.") from None
    lesson = validated(Lesson, fields, what)
    for number, step in enumerate(lesson.steps, 1):  # now, and not in the middle of a lecture
        try:
            for setup in (step, *step.beside):
                check(setup)
        except InputError as error:
            raise InputError(f"Step {number} of {path.name}: {error}") from None
    return lesson


def write_lesson(lesson: Lesson, path: Path) -> None:
    import tomli_w

    fields = lesson.model_dump(mode="json", exclude_defaults=True)
    write_bytes(path, tomli_w.dumps(fields).encode())


def _written_out(steps: Any, shared: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """With what the steps share, and with each name under `beside` as that earlier step's run."""
    runs: dict[str, dict[str, Any]] = {}
    for step in steps:
        step = shared | step | {"settings": shared.get("settings", {}) | step.get("settings", {})}
        for rival in step.get("beside", ()):
            if isinstance(rival, str) and rival not in runs:
                raise InputError(f"no earlier step has the name '{rival}'")
        beside = [runs[r] if isinstance(r, str) else r for r in step.get("beside", ())]
        runs[step.get("name", "")] = {n: v for n, v in step.items() if n in Setup.model_fields}
        yield step | {"beside": beside}
