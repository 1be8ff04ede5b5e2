"""The variables of a `.mat` file. Their sizes are known before SciPy is asked for their values."""

import io
import math
import re
import struct
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from bpviz.data import limits
from bpviz.errors import InputError

_HEADER = 128  # bytes
# The format's codes for kinds of element, and for classes of matrix.
_PLAIN, _MATRIX, _COMPRESSED = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}, 14, 15
_ARRAYS, _SPARSE, _OBJECT = range(4, 16), 5, 17
_DAMAGED = "The MATLAB file is damaged or cut short; save or fetch it again."
_SAVE_AGAIN = "load it in MATLAB or Octave, and run save('data.mat', '-v7')."
_CONTAINERS = ("struct", "cell", "char")
_DEEPEST = 4  # structs within structs


@dataclass(frozen=True, eq=False)
class Variable:
    """A matrix of numbers, or of cells. A struct's fields are variables such as `data.P`."""

    name: str
    shape: tuple[int, int]
    load: Callable[[], np.ndarray]
    is_cells: bool = False

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def title(self) -> str:
        return f"{self.name} ({self.shape[0]}×{self.shape[1]})"


@dataclass(frozen=True)
class Contents:
    variables: dict[str, Variable]
    objects: dict[str, str]  # the class of each, such as `table`, which only MATLAB can read


def is_matlab(head: bytes, path: Path) -> bool:
    """Version 4 has no signature: it begins with a small whole number."""
    marked = head[124:_HEADER] in (b"\0\1IM", b"\1\0MI") or head.startswith(b"MATLAB 5.0 MAT")
    return marked or is_version_73(head) or (path.suffix.lower() == ".mat" and b"\0\0" in head[:4])


def is_version_73(head: bytes) -> bool:
    return head.startswith(b"MATLAB 7.3") or head[124:_HEADER] in (b"\0\2IM", b"\2\0MI")


def refuse_octaves_own(data: bytes, path: Path) -> None:
    """One matrix in Octave's text format is a table under comments, and can be read as such."""
    is_text = data.startswith(b"# Created by Octave")
    is_matrix = is_text and re.search(rb"# type: matrix\s+# rows", data[:999])
    is_hdf5 = data.startswith(b"\x89HDF") and path.suffix.lower() == ".mat"
    is_binary = is_hdf5 or data.startswith(b"Octave-1-")
    if is_binary or (is_text and not (is_matrix and data.count(b"# name") < 2)):
        raise InputError(f"This is Octave's own format, which cannot be read; {_SAVE_AGAIN}")


def contents_of(data: bytes) -> Contents:
    from scipy.io import whosmat

    if is_version_73(data):
        raise InputError(f"This is a MATLAB 7.3 file, which cannot be read; {_SAVE_AGAIN}")
    contents, unpacked = Contents({}, {}), 0
    with _as_damage():
        for stored in _stored(data):
            if stored.is_object:
                name, *_, kind = re.findall(r"[A-Za-z]\w*", stored.head[24:].decode("latin1"))[:3]
                contents.objects[name] = kind
                continue
            for name, shape, kind in whosmat(stored.as_file(head_only=True)):
                if kind in _CONTAINERS:
                    limits.check_unpacked_size(unpacked := unpacked + stored.size)
                    if kind != "char" and math.prod(shape) > max(stored.size, 1):
                        raise InputError(_DAMAGED)
                    _add(contents, name, stored.value(name))
                elif name[0] != "_" and kind not in ("function", "object") and math.prod(shape):
                    load = cache(partial(_numbers, stored, name))
                    contents.variables[name] = Variable(name, _flat(shape), load)
    return contents


class _Stream(io.BytesIO):
    def read(self, size: int | None = -1) -> bytes:
        """Passing through Python lets the window's thread run while SciPy parses many cells."""
        return super().read(size)


@dataclass(frozen=True)
class _Stored:
    """One variable's bytes, since SciPy cannot list a file that has an object in it."""

    header: bytes
    body: memoryview
    head: bytes = b""  # its start, unpacked
    size: int = 0  # unpacked
    is_packed: bool = False
    is_object: bool = False

    def as_file(self, head_only: bool = False) -> io.BytesIO:
        if head_only and self.head:
            return io.BytesIO(self.header + self.head)
        body: bytes | memoryview = self.body
        if self.is_packed:  # here and not by SciPy, so that the checksum is tested before use
            limits.check_unpacked_size(self.size)
            unpacking = zlib.decompressobj()
            body = unpacking.decompress(body, self.size + 9)
            if not unpacking.eof:
                raise InputError(_DAMAGED)
        if self.header:
            _check_elements(body, 0, len(body), _order(self.header))
        return _Stream(self.header + body)

    def value(self, name: str) -> Any:
        from scipy.io import loadmat

        return loadmat(self.as_file(), variable_names=[name])[name]


def _stored(data: bytes) -> Iterator[_Stored]:
    if 0 in data[:4]:  # version 4
        yield _Stored(b"", memoryview(data))
        return
    order, at = _order(data), _HEADER
    while at != len(data):
        kind, length = struct.unpack_from(f"{order}II", data, at)
        is_packed, end = kind == _COMPRESSED, at + 8 + length
        if end > len(data):
            raise InputError(_DAMAGED)
        body = memoryview(data)[at + 8 * is_packed : end]
        head = zlib.decompressobj().decompress(body[:9999], 512) if is_packed else bytes(body[:512])
        _, size, _, _, flags = struct.unpack_from(f"{order}5I", head)
        yield _Stored(data[:_HEADER], body, head, size, is_packed, flags & 0xFF == _OBJECT)
        at = end


def _order(header: bytes) -> str:
    return "<" if header[126:_HEADER] == b"IM" else ">"


def _check_elements(data: bytes | memoryview, at: int, end: int, order: str) -> list[int]:
    """The kinds of the elements. SciPy trusts them, and ends the process on a wrong one."""
    kinds, pair = [], f"{order}II"
    while at + 8 <= end:
        kind, length = struct.unpack_from(pair, data, at)
        kind, length = (kind & 0xFFFF, 0) if kind >> 16 else (kind, length)  # packed in its tag
        start, at = at + 8, at + 8 + length + -length % 8
        if kind == _MATRIX and length:
            flags = struct.unpack_from(pair, data, start + 8)[0]
            inner = _check_elements(data, start, min(at, end), order)
            needed = (6 if flags & 0xFF == _SPARSE else 4) + (flags >> 11 & 1)  # 1 if complex
            if flags & 0xFF in _ARRAYS and (_MATRIX in inner or len(inner) < needed):
                raise InputError(_DAMAGED)
        elif kind not in _PLAIN and kind != _MATRIX:
            raise InputError(_DAMAGED)
        kinds.append(kind)
    return kinds


@contextmanager
def _as_damage() -> Iterator[None]:
    """SciPy has no one error for a file that it cannot parse."""
    try:
        yield
    except InputError:
        raise
    except Exception:
        raise InputError(_DAMAGED) from None


def _flat(shape: tuple[int, ...]) -> tuple[int, int]:
    """Pictures, as in 28×28×1×500 or 500×28×28, become one case each."""
    if shape[0] > shape[-1] and len(shape) > 2:
        return shape[0], math.prod(shape[1:])
    return math.prod(shape[:-1]), shape[-1]


def _numbers(stored: _Stored, name: str) -> np.ndarray:
    with _as_damage():
        return _matrix(stored.value(name), name)


def _matrix(value: Any, name: str) -> np.ndarray:
    if value.dtype.kind == "c":
        raise InputError(
            f"{name} holds complex numbers; save its real and imaginary parts as variables."
        )
    if hasattr(value, "toarray"):
        if value.format == "csc":
            value.check_format()
        value = value.toarray()
    return value.reshape(_flat(value.shape)).astype(value.dtype.newbyteorder("="), copy=False)


def _add(contents: Contents, name: str, value: Any) -> None:
    from scipy.io.matlab import MatlabFunction, MatlabObject, MatlabOpaque

    if isinstance(value, MatlabOpaque):
        contents.objects[name] = "object"
    if isinstance(value, MatlabOpaque | MatlabFunction | MatlabObject) or value is None:
        return
    if not math.prod(value.shape) or name.count(".") > _DEEPEST:
        return
    if value.dtype.names:
        for field in value.dtype.names:
            _add(contents, f"{name}.{field}", value[field])
    elif value.dtype.kind == "O" and value.size == 1:
        _add(contents, name, value.item())
    elif value.dtype.kind in "OU":
        if (cells := _cells(value)) is not None:
            is_cells = cells.dtype.kind == "O"
            contents.variables[name] = Variable(name, _flat(cells.shape), lambda: cells, is_cells)
    else:
        contents.variables[name] = Variable(name, _flat(value.shape), partial(_matrix, value, name))


def _cells(value: np.ndarray) -> np.ndarray | None:
    """A cell array as plain numbers and text. None if it holds anything else."""
    if value.dtype.kind == "U":  # a character matrix, each row of which is one text
        return value.astype(object).reshape(-1, 1)
    items = value.ravel().tolist()
    if not all(type(item) is np.ndarray and item.dtype.kind in "Ufiu" for item in items):
        return None
    if all(item.size <= 1 for item in items):
        cells = [item.item() if item.size else None for item in items]
        return np.array(cells, object).reshape(_flat(value.shape))
    # The toolbox keeps a sequence with a case in each cell.
    alike = all(item.size == items[0].size and item.dtype.kind != "U" for item in items)
    return np.column_stack([item.ravel() for item in items]) if alike and len(items) > 2 else None
