"""Between pictures that people make and the pixels that a network was trained on."""

from dataclasses import dataclass

import numpy as np

from bpviz.data.dataset import Dataset
from bpviz.data.table import Column, Table
from bpviz.errors import InputError
from bpviz.files import StrPath
from bpviz.model import Model
from bpviz.remembering import while_it_lives

_INK = 0.15  # the share of full strength from which a pixel counts as drawn on


@dataclass(frozen=True)
class Framing:
    """How the training pictures are laid out, measured on them."""

    shape: tuple[int, int]
    paper: float  # the raw value of an empty pixel
    ink: float  # and of a full one
    extent: float  # the longer side of the drawing, in pixels
    centre: tuple[float, float]  # its centre of mass
    coverage: float  # the mean share of ink


def raw_pixels(dataset: Dataset, rows: np.ndarray) -> np.ndarray:
    """(rows, height, width)"""
    encoder = dataset.encoder
    assert encoder.image
    columns = [column.values[rows] for column in encoder.align(dataset.table)]
    return np.nan_to_num(np.array(columns, float).T).reshape(len(rows), *encoder.image)


@while_it_lives
def framing_of(dataset: Dataset) -> Framing:
    train = dataset.rows["train"]
    pictures = raw_pixels(dataset, train[:: max(len(train) // 300, 1)])
    low, high = float(pictures.min()), float(pictures.max())
    dark_paper = np.median(pictures[:, [0, 0, -1, -1], [0, -1, 0, -1]]) <= (low + high) / 2
    paper, ink = (low, high) if dark_paper else (high, low)
    shares = [s for s in (pictures - paper) / (ink - paper or 1) if s.max() > _INK]
    shares = shares or [np.ones(pictures.shape[1:])]
    extent = float(np.median([max(_cropped(share).shape) for share in shares]))
    y, x = np.mean([_centre(share) for share in shares], axis=0)
    return Framing(shares[0].shape, paper, ink, extent, (y, x), float(np.mean(shares)))


def _cropped(share: np.ndarray) -> np.ndarray:
    ys, xs = np.nonzero(share > _INK)
    return share[ys.min() : ys.max() + 1, xs.min() : xs.max() + 1]


def _centre(share: np.ndarray) -> np.ndarray:
    return (np.indices(share.shape) * share).sum(axis=(1, 2)) / max(share.sum(), 1e-9)


def framed(grey: np.ndarray, framing: Framing) -> np.ndarray:
    """Any grey picture as raw pixels like the training ones: inverted if need be, cropped, scaled,
    thickened and centred."""
    from PIL import Image

    grey = grey.astype(np.float32)
    share = np.abs(grey - np.median(np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]])))
    canvas = np.zeros(framing.shape)
    if share.max() > 0:
        drawing = _cropped(np.clip((share / share.max() - 0.1) / 0.8, 0, 1))  # paper is never even
        scale = min(framing.extent / max(drawing.shape), *np.divide(framing.shape, drawing.shape))
        height, width = (
            np.maximum(np.rint(np.multiply(drawing.shape, scale)), 1).astype(int).tolist()
        )
        small = np.asarray(Image.fromarray(drawing).resize((width, height), Image.Resampling.BOX))
        if small.sum() < framing.coverage * canvas.size:  # a thin pen fades when it is shrunk
            small = np.clip(small / np.percentile(small[small > 0], 75), 0, 1)
        room = np.subtract(framing.shape, small.shape)
        top, left = np.clip(np.rint(framing.centre - _centre(small)), 0, room).astype(int)
        canvas[top : top + height, left : left + width] = small
    return framing.paper + canvas * (framing.ink - framing.paper)


def read_picture(path: StrPath) -> np.ndarray:
    """An image file in grey, upright, on white where it is transparent, and of modest size."""
    from PIL import Image, ImageOps

    try:
        with Image.open(path, formats=("PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP")) as opened:
            opened.thumbnail((512, 512))
            picture = ImageOps.exif_transpose(opened).convert("RGBA")
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(f"Could not read {path} as a picture: {error}") from None
    return np.asarray(
        Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("L")
    )


def as_row(pixels: np.ndarray, model: Model) -> Table:
    values = pixels.reshape(-1, 1).astype(float)
    columns = zip(model.encoder.inputs, values, strict=True)
    return Table("Picture", tuple(Column(source.name, "number", cell) for source, cell in columns))


def backward_query(model: Model, output: int) -> np.ndarray:
    """The input that an output suggests, after Rashid: undo each activation, pass the signal back
    through the transposed weights, and stretch it to that layer's range."""
    layers = model.network.architecture.weighted
    if model.network.architecture.convolutional:
        raise InputError("The backward query is defined for dense networks only.")
    share = np.full(layers[-1].units, 0.01)
    share[output] = 0.99
    for layer, view in zip(layers[::-1], model.network.layers[::-1], strict=True):
        squashes = layer.function.bounded
        back = np.nan_to_num(view.W.T @ (np.log(share / (1 - share)) if squashes else share))
        share = 0.01 + 0.98 * (back - back.min()) / (np.ptp(back) or 1)
    return share.reshape(model.encoder.image or (1, -1))
