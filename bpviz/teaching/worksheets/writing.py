"""Writing a worksheet's folder, and the solution for one row."""

import csv
import io
import json
from collections.abc import Iterator, Sequence
from itertools import chain
from numbers import Integral
from pathlib import Path
from typing import Any

from bpviz.data.table import Progress
from bpviz.engine.layout import layout_of
from bpviz.errors import InputError
from bpviz.files import DataFile, StrPath, check_output, write_bytes
from bpviz.report.folder import check_folder, write_folder
from bpviz.report.latex import printable
from bpviz.teaching.worksheets.blocks import Sheet
from bpviz.teaching.worksheets.exercise import DECIMALS, MOST_VARIANTS, TITLE, Exercise
from bpviz.teaching.worksheets.printing.latex import as_latex
from bpviz.teaching.worksheets.printing.moodle import as_moodle
from bpviz.teaching.worksheets.printing.pdf import as_pdf
from bpviz.teaching.worksheets.sheets import Variant, variant_of
from bpviz.teaching.worksheets.variants import decimals_for, draw_variants

FILES = (
    "questions.pdf", "key.pdf", "questions.tex", "key.tex", "key.json", "answers.csv", "moodle.xml",
)  # fmt: skip
_MAKER, _LONGEST_TITLE = "worksheet", 120
_STEPS = 4  # the passes over the variants that take time


def write_worksheet(
    exercise: Exercise,
    path: StrPath,
    variants: int = 1,
    seed: int = 0,
    decimals: int | None = None,
    title: str | None = None,
    kept: Sequence[DataFile] = (),
    force: bool = False,
    progress: Progress = lambda share: None,
) -> Path:
    """Everything is made before anything is written, so cancelling leaves the last one whole."""
    _check_whole("The number of variants", variants, range(1, MOST_VARIANTS + 1))
    _check_whole("The seed", seed, range(2**31))
    if decimals is not None:
        _check_whole("The number of decimals", decimals, DECIMALS)
    if len(title := printable(str(title or "")) or TITLE) > _LONGEST_TITLE:
        raise InputError(f"The title can have up to {_LONGEST_TITLE} characters.")
    if not str(path):
        raise InputError("Name a folder for the worksheet.")
    check_folder(folder := Path(path).expanduser(), kept, force, FILES, _MAKER)
    decimals, done = decimals_for(exercise, decimals), iter(range(_STEPS * variants))

    def counted(items: Any) -> Iterator[Any]:
        for _, item in zip(range(variants), items, strict=False):
            progress(next(done) / (_STEPS * variants))
            yield item

    walks = enumerate(counted(draw_variants(exercise, seed, decimals)), 1)
    made = [variant_of(walk, number, decimals, title, int(seed)) for number, walk in walks]
    questions, keys = [each.question for each in made], [each.key for each in made]
    contents = (
        as_pdf(counted(questions)),
        as_pdf(counted(keys)),
        as_latex(questions).encode(),
        as_latex(keys).encode(),
        json.dumps([_numbers(each, decimals) for each in made], indent=1).encode(),
        _answers(made, decimals).encode(),
        as_moodle(counted(questions), title, decimals),
    )
    write_folder(folder, dict(zip(FILES, contents, strict=True)), kept, force, _MAKER)
    return folder


def write_solution(
    sheet: Sheet, path: StrPath, kept: Sequence[DataFile] = (), force: bool = False
) -> Path:
    if Path(path).suffix.lower() != ".pdf":
        raise InputError(f"The name {path} should end in .pdf.")
    check_output(path, kept, force=force)
    write_bytes(path, as_pdf([sheet]))
    return Path(path).expanduser()


def _check_whole(what: str, value: object, allowed: range) -> None:
    if not isinstance(value, Integral) or int(value) not in allowed:
        span = f"from {allowed[0]} to {allowed[-1]:,}"
        raise InputError(f"{what} must be a whole number {span}, not {value!r:.40}.")


def _numbers(variant: Variant, decimals: int) -> dict[str, Any]:
    walk, settings = variant.walk, variant.walk.settings
    flats = {"{}": walk.weights, "{}_after": walk.step.weights, "gradient_{}": walk.gradient}
    numbers = {
        "variant": variant.number, "x": walk.x.tolist(), "t": walk.t.tolist(),
        "learning_rate": walk.step.rate, "loss_function": settings.loss,
        "activations": [layer.activation for layer in walk.architecture.layers],
        "optimizer": settings.optimizer, "rule": settings.rule, "bias": settings.bias,
        "frozen": list(settings.freeze or ()), "decimals": int(decimals), "loss": walk.loss,
    }  # fmt: skip
    if settings.optimizer == "momentum" and walk.step.start:
        numbers["momentum"] = settings.momentum
        flats["velocity_{}"] = walk.step.start.optimizer_arrays[0]
    for name, flat in flats.items():
        views = layout_of(walk.architecture).views(flat)
        numbers[name.format("W")] = [view.W.tolist() for view in views]
        numbers[name.format("b")] = [view.b.tolist() for view in views]
    for name in "z", "a", "delta":
        numbers[name] = [getattr(signals, name).tolist() for signals in walk.signals]
    return numbers


def _answers(variants: list[Variant], decimals: int) -> str:
    rows = csv.writer(text := io.StringIO())
    rows.writerow(["variant", "part", "quantity", "answer", "tolerance"])
    rows.writerows(
        [variant.number, task.letter, name, f"{value:.{decimals}f}", f"{tolerance:.{decimals}f}"]
        for variant in variants
        for task in variant.tasks
        for _, name, value, tolerance in chain(*task.groups)
    )
    return text.getvalue()
