"""MNIST's IDX files: one of images, with one of labels beside it."""

import math
import re
import struct
from pathlib import Path

import numpy as np

from bpviz.data.limits import check_shape
from bpviz.data.reading.grid import CellGrid, Cells
from bpviz.data.reading.source import read_bytes
from bpviz.errors import InputError

_LABELS, _IMAGES = b"\0\0\x08\x01", b"\0\0\x08\x03"


def is_idx(data: bytes) -> bool:
    return data.startswith((_LABELS, _IMAGES))


def read_idx(data: bytes, path: Path, labels_needed: bool) -> CellGrid:
    if data.startswith(_LABELS):
        raise InputError("This IDX file holds only labels; open the images file beside it.")
    pixels = _rows(data)
    names = [f"pixel {number}" for number in range(1, pixels.shape[1] + 1)]
    columns = list(pixels.T)
    wanted = _plain_name(path).replace("images", "labels").replace("idx3", "idx1")
    beside = [p for p in sorted(path.parent.iterdir()) if _plain_name(p) == wanted and p.is_file()]
    if beside and wanted != _plain_name(path):
        content = read_bytes(beside[0])
        if not content.startswith(_LABELS) or len(labels := _rows(content)) != len(pixels):
            raise InputError(f"{beside[0].name} does not hold one label for each of these images.")
        names.insert(0, "label")
        columns.insert(0, labels[:, 0])
    elif labels_needed:
        raise InputError(
            "The labels are missing; keep the two files together under their original names, such "
            "as train-images-idx3-ubyte and train-labels-idx1-ubyte."
        )
    cells = [Cells(numbers=column.astype(np.float32)) for column in columns]
    return CellGrid(cells, names, np.arange(1, len(pixels) + 1), "image")


def _plain_name(path: Path) -> str:
    # Unpacking tools turn images-idx3 into images.idx3.
    return re.sub(r"[._]", "-", path.name.lower().removesuffix(".gz"))


def _rows(data: bytes) -> np.ndarray:
    start = 4 + 4 * data[3]
    rows, *sides = struct.unpack(f">{data[3]}I", data[4:start].ljust(start - 4, b"\0"))
    width = math.prod(sides)
    check_shape(rows, width)
    if not width or len(data) != start + rows * width:
        raise InputError("An IDX file is damaged or cut short; fetch it again.")
    return np.frombuffer(data, np.uint8, offset=start).reshape(rows, width)
