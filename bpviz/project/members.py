"""The named pieces of a stored project: JSON documents and arrays, never pickles."""

import io
import json
import math
import tokenize
from collections.abc import Callable
from typing import Any

import numpy as np

MANIFEST = "project.json"
MAX_MANIFEST_BYTES = 32_000_000
MAX_JSON_BYTES = 500_000_000
_HEADER_BYTES = 4096

# Each piece is made only when it is asked for. Besides the manifest, a name always means the same
# bytes, so a store that already has it can pass over it.
Members = dict[str, Callable[[], bytes]]
# Gives a member's bytes, refusing before it reads if they are more than the limit.
Reader = Callable[[str, int], bytes]


class Damaged(ValueError):
    """The pieces do not fit together."""


def require(condition: Any, fault: str) -> None:
    if not condition:
        raise Damaged(fault)


def json_bytes(value: Any) -> bytes:
    return json.dumps(value, allow_nan=False, separators=(",", ":")).encode()


def plain(number: float) -> float | str:
    """JSON has no infinity or NaN, so those are spelled out. `float` reads them back."""
    return number if math.isfinite(number) else str(number)


def array_bytes(values: np.ndarray) -> bytes:
    file = io.BytesIO()
    np.save(file, np.ascontiguousarray(values), allow_pickle=False)
    return file.getvalue()


def read_array(read: Reader, name: str, shape: tuple[int, ...], kinds: str = "fiu") -> np.ndarray:
    """An array of the shape that the manifest promised. Its own header allocates nothing."""
    data = read(name, 8 * math.prod(shape) + _HEADER_BYTES)
    file = io.BytesIO(data)
    require(np.lib.format.read_magic(file) == (1, 0), f"{name} is not an array")
    try:
        found, transposed, dtype = np.lib.format.read_array_header_1_0(file)
    except (SyntaxError, tokenize.TokenError):
        raise Damaged(f"{name} is not an array") from None
    require(
        found == shape and dtype.kind in kinds and not transposed, f"{name} has the wrong shape"
    )
    return np.frombuffer(data, dtype, offset=file.tell()).reshape(shape)


def texts(values: Any) -> tuple[str, ...]:
    require(
        isinstance(values, list) and all(isinstance(v, str) for v in values), "text is expected"
    )
    return tuple(values)


def narrowed(values: np.ndarray) -> Callable[[], bytes]:
    """Pixels and codes are stored as bytes where that loses nothing."""

    def make() -> bytes:
        with np.errstate(invalid="ignore"):
            small = values.astype(np.uint8)
        return array_bytes(small if np.array_equal(small, values) else values)

    return make
