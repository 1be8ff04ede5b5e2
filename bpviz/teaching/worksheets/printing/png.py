"""A drawing as a PNG, for a web page."""

import io
from functools import cache, lru_cache

from PIL import Image, ImageDraw, ImageFont

from bpviz.teaching.worksheets.blocks import Drawing
from bpviz.teaching.worksheets.printing.boxes import Fill, Ring, Run, ink_of, picture
from bpviz.teaching.worksheets.printing.fonts import font_file

_SCALE = 4  # pixels to a point, before it is halved to smooth the lines
_GREYS = 16


def as_png(drawing: Drawing) -> bytes:
    image = Image.new("L", (int(drawing.width * _SCALE), int(drawing.height * _SCALE)), 255)
    pen = ImageDraw.Draw(image)
    for x, y, ink in ink_of(picture(drawing)):
        x, y = round(x * _SCALE), round(y * _SCALE)
        if isinstance(ink, Run):
            left, top, shape = _stamp(ink)
            image.paste(0, (x + left, y + top), shape)
        elif isinstance(ink, Ring):
            pen.circle((x, y), ink.radius * _SCALE, outline=0, width=3)
        else:
            for outline in ink.outlines if isinstance(ink, Fill) else [ink.points]:
                points = [(x + right * _SCALE, y + down * _SCALE) for right, down in outline]
                if isinstance(ink, Fill):
                    pen.polygon(points, round(255 * ink.grey))
                else:
                    pen.line(points, 0, 2)
    # Few greys make a file that is small and quick to write.
    small = image.reduce(2).point([level * _GREYS // 256 for level in range(256)])
    small.putpalette([grey * 255 // (_GREYS - 1) for grey in range(_GREYS) for _ in "rgb"])
    small.save(file := io.BytesIO(), "png", bits=4, compress_level=3)
    return file.getvalue()


@lru_cache(512)
def _stamp(run: Run) -> tuple[int, int, Image.Image]:
    """Its shape, and where that begins."""
    face = _font(run.font, run.size)
    left, top, right, bottom = map(int, face.getbbox(run.text, anchor="ls"))
    shape = Image.new("L", (right - left, bottom - top))
    ImageDraw.Draw(shape).text((-left, -top), run.text, 255, face, anchor="ls")
    return left, top, shape


@cache
def _font(name: str, size: float) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(font_file(name), size * _SCALE)
