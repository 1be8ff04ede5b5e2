"""A script with its numbers: written out if they are few, packed into a line, or in a file."""

import base64
import io
import math
from collections.abc import Callable
from pathlib import Path

import numpy as np

from bpviz.data.limits import MAX_SPREAD_CELLS
from bpviz.data.matrices import dense
from bpviz.data.table import Progress
from bpviz.engine.inputs import is_sparse
from bpviz.errors import InputError
from bpviz.files import DataFile, StrPath, atomic_write, check_output, real_path, write_bytes
from bpviz.files.guarding import beginning_of
from bpviz.files.sealing import sealed
from bpviz.jobs.importing import NO_DATA, is_stand_in
from bpviz.project import Project
from bpviz.teaching.script.code import Code
from bpviz.teaching.script.course import Course, course_of, held_still
from bpviz.training.snapshot import epoch_text

_MOST_WRITTEN_OUT = 40  # numbers
_MOST_PACKED, _WORTH_PACKING = 300_000, 3_000_000  # bytes, after and before compression
_SHOWN_OF_PACKED = 24


class Script:
    """Print it to read it. `text` and `save` give what runs."""

    def __init__(self, course: Course, data_files: list[DataFile]) -> None:
        self.course, self._code, self._data_files = course, Code(course), data_files
        problem = course.problem
        inputs, targets = problem.coded("train")
        if is_sparse(inputs) and math.prod(inputs.shape) > MAX_SPREAD_CELLS:
            raise InputError(
                f"The script holds every zero, and takes at most {MAX_SPREAD_CELLS:,} input "
                "values. Use fewer rows or columns."
            )
        self._arrays = {"X": dense(inputs), "T": targets}
        for at, view in enumerate(problem.layout.views(course.first), 1):
            self._arrays[f"W{at}"] = view.W.astype(float)
            if problem.architecture.bias:
                self._arrays[f"b{at}"] = view.b[:, None].astype(float)
        self._is_tiny = sum(each.size for each in self._arrays.values()) <= _MOST_WRITTEN_OUT
        self.packed = "" if self._is_tiny else self._pack()

    @property
    def stands_alone(self) -> bool:
        """Whether its text holds its numbers."""
        return self._is_tiny or bool(self.packed)

    @property
    def text(self) -> str:
        if self._is_tiny:
            return self._sealed("", self._written_out())
        if not self.packed:
            raise InputError(
                "This run has too many numbers for the script to hold. Save it as a file, and "
                "they go into another beside it."
            )
        lines = [
            f'packed = "{self.packed}"',
            *self._loading("io.BytesIO(base64.b64decode(packed))"),
        ]
        return self._sealed("import base64, io\n", lines)

    @property
    def abridged(self) -> str:
        """What stands for the packed numbers in `preview`."""
        return f"{self.packed[:_SHOWN_OF_PACKED]}… {len(self.packed):,} characters in all"

    @property
    def preview(self) -> str:
        if not self.stands_alone:
            return self._beside("train-numbers.npz")
        return self.text.replace(self.packed, self.abridged) if self.packed else self.text

    @property
    def about(self) -> str:
        course = self.course
        epoch = epoch_text(course.end.epoch)
        words = f"It needs only NumPy, and trains to the weights of epoch {epoch}."
        if course.problem.dtype == "float32":
            words += (
                " This run rounds to 7 digits and the script to 16, so over thousands of updates "
                "they can drift apart. For a close match, set Precision to 16 digits (float64)."
            )
        if not self.stands_alone:
            words += " The rows and first weights are too many for its text, and go into a file."
        return words

    def save(self, path: StrPath, force: bool = False) -> list[Path]:
        """Returns the files written: the script, and its numbers if it cannot hold them."""
        path = Path(path).expanduser()
        if path.suffix.lower() != ".py":
            raise InputError(f"The name {path} should end in .py.")
        if path.stem in ("numpy", "base64", "io", "pathlib"):
            raise InputError(
                f"A script named {path.name} would import itself. Choose another name."
            )
        check_output(path, self._data_files, force=force)
        if self.stands_alone:
            write_bytes(path, self.text.encode())
            return [path]
        numbers = path.with_name(f"{path.stem}-numbers.npz")
        is_ours = repr(numbers.name).encode() in beginning_of(path)
        check_output(numbers, self._data_files, force=force, named=is_ours)
        self._write_numbers(numbers)
        write_bytes(path, self._beside(numbers.name).encode())
        return [path, numbers]

    def text_reading(self, path: Path) -> str:
        """Write the numbers to that file, and return a script that reads them from anywhere."""
        check_output(path, self._data_files)
        self._write_numbers(path)
        return self._sealed("", self._loading(repr(str(real_path(path)))))

    def __repr__(self) -> str:
        return self.preview

    def __str__(self) -> str:
        return self.text

    def _pack(self) -> str:
        if sum(each.nbytes for each in self._arrays.values()) > _WORTH_PACKING:
            return ""
        np.savez_compressed(file := io.BytesIO(), allow_pickle=False, **self._arrays)
        return base64.b64encode(file.getvalue()).decode() if file.tell() <= _MOST_PACKED else ""

    def _write_numbers(self, path: Path) -> None:
        with atomic_write(path) as file:
            np.savez(file, allow_pickle=False, **self._arrays)

    def _beside(self, name: str) -> str:
        loading = self._loading(f"Path(__file__).with_name({name!r})")
        return self._sealed("from pathlib import Path\n", loading)

    def _loading(self, source: str) -> list[str]:
        letters = "Wb" if "b1" in self._arrays else "W"
        by_layer = [f'{{k: numbers[f"{letter}{{k}}"] for k in f}}' for letter in letters]
        return [
            f"numbers = np.load({source})",
            'X, T = numbers["X"], numbers["T"]',
            f"{', '.join(letters)} = {', '.join(by_layer)}",
        ]

    def _written_out(self) -> list[str]:
        dtype = self.course.problem.dtype  # by way of text, it has no more digits than it needs
        arrays = {
            name: f"np.array({values.astype(dtype).astype(str).astype(float).tolist()})"
            for name, values in self._arrays.items()
        }
        lines = [f"{name} = {arrays[name]}" for name in "XT"]
        for letter in "Wb":
            if own := [f"{name[1:]}: {text}" for name, text in arrays.items() if name[0] == letter]:
                lines.append(f"{letter} = {{" + ",\n     ".join(own) + "}")
        return lines

    def _sealed(self, imports: str, numbers: list[str]) -> str:
        return sealed(self._code.text(imports, numbers).encode()).decode()


def script_writer(project: Project) -> Callable[[Progress], Script]:
    """Refuses at once what it can. The rest may take as long as training, on any thread."""
    if is_stand_in(project.source):
        raise InputError(NO_DATA)
    run, data_files = held_still(project.current), project.data_files()
    return lambda progress: Script(course_of(run, progress), data_files)
