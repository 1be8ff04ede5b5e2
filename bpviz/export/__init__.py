"""Writing a model for use elsewhere, and opening the exports that hold a whole model."""

import os
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from bpviz.data.wording import listed
from bpviz.errors import InputError, WriteError
from bpviz.export import (
    c_source,
    csv_file,
    json_file,
    matlab_function,
    npz_file,
    onnx_model,
    python_module,
    workbook,
)
from bpviz.export.format import Format
from bpviz.export.importing import opened
from bpviz.export.steps import Steps
from bpviz.files import DataFile, StrPath, atomic_write, check_output
from bpviz.model import Model

__all__ = ["FORMATS", "Format", "export_model", "import_model", "is_importable", "refusal"]

FORMATS: dict[str, Format] = {
    ".npz": npz_file.FORMAT,
    ".json": json_file.FORMAT,
    ".csv": csv_file.FORMAT,
    ".onnx": onnx_model.FORMAT,
    ".c": c_source.FORMAT,
    ".py": python_module.FORMAT,
    ".m": matlab_function.FORMAT,
    ".xlsx": workbook.FORMAT,
}
_READERS = {".npz": npz_file.read, ".json": json_file.read}


def export_model(
    model: Model, path: StrPath, data: Sequence[DataFile] = (), force: bool = False
) -> str:
    """Write the format that the suffix names, and return a sentence that says what was written.
    `data` are the files that the model was trained on, if they are known."""
    path = Path(path).expanduser()
    if not (chosen := FORMATS.get(path.suffix.lower())):
        raise InputError(
            f"'{path.name}' names no export format; end it with one of {', '.join(FORMATS)}."
        )
    if reason := refusal(chosen, model):
        raise InputError(reason)
    may_be_the_data = not data and path.suffix.lower() == ".csv"
    check_output(path, data, force=force, named=not may_be_the_data)
    steps = Steps.of(model)
    files, earlier = chosen.files(steps, path), chosen.earlier_interval(path)
    for companion in files.keys() - {path}:
        check_output(companion, data, force=force, named=companion == earlier)
    _write_together(files)
    if earlier and earlier not in files:  # it would pass for this model's
        with suppress(InputError, WriteError, OSError):
            check_output(earlier, data, force=force)
            earlier.unlink()
    origin = f" from {model.origin}" if model.origin else ""
    return f"Wrote {listed([str(file) for file in files])}{origin}{chosen.remark(steps)}."


def refusal(chosen: Format, model: Model) -> str | None:
    """Why that format cannot take the model, and which can."""
    if not model.is_finite:
        return (
            "Some weights are infinite or not numbers, as when training diverges; "
            "export an earlier epoch, or train again with a lower learning rate."
        )
    if not (reason := chosen.misfit(steps := Steps.of(model))):
        return None
    others = [suffix for suffix, other in FORMATS.items() if not other.misfit(steps)]
    return f"{reason} As it is, the model fits {listed(others, len(FORMATS))}."


def is_importable(path: object) -> bool:
    """Whether the name is that of an export that `import_model` opens."""
    return isinstance(path, str | os.PathLike) and Path(path).suffix.lower() in _READERS


def import_model(path: StrPath) -> Model:
    path = Path(path).expanduser()
    if not is_importable(path):
        raise InputError(f"{path.name} cannot be imported; choose an .npz or .json export.")
    return opened(path, _READERS[path.suffix.lower()])


def _write_together(files: dict[Path, bytes]) -> None:
    """All are written before any takes its place. If the first then fails, the rest go back."""
    earlier = {path: path.read_bytes() if path.is_file() else None for path in [*files][1:]}
    try:
        with ExitStack() as stack:
            for path, data in files.items():
                file = stack.enter_context(atomic_write(path))
                file.write(data)
                file.flush()
    except WriteError:
        for path, before in earlier.items():
            with suppress(OSError):
                _restore(path, before)
        raise


def _restore(path: Path, before: bytes | None) -> None:
    if before is None:
        path.unlink()
    elif path.read_bytes() != before:
        with atomic_write(path) as file:
            file.write(before)
