"""Sheets as a PDF, in black and white, with text that can be searched."""

import threading
from collections.abc import Iterable
from functools import cache, partial

from reportlab.pdfgen.canvas import Canvas

from bpviz.teaching.worksheets.blocks import Sheet
from bpviz.teaching.worksheets.printing.boxes import Fill, Ink, Ring, Run, ink_of
from bpviz.teaching.worksheets.printing.fonts import ROMAN, font
from bpviz.teaching.worksheets.printing.pages import A4, pages_of

_WRITING = threading.Lock()  # ReportLab's fonts belong to the whole process


def as_pdf(sheets: Iterable[Sheet]) -> bytes:
    with _WRITING:
        # Without dates, the same sheets give the same file.
        canvas = Canvas("", A4, invariant=True, initialFontName=font(ROMAN).fontName)
        canvas.setCreator("bpviz")
        canvas.setAuthor("")
        # Most ink recurs, and ReportLab is slow to spell it out.
        spelt = cache(partial(_operators, canvas))
        for at, sheet in enumerate(sheets):
            canvas.setTitle(sheet.title)
            if sheet.corner:
                canvas.bookmarkPage(str(at))
                canvas.addOutlineEntry(sheet.corner, str(at))
            for page in pages_of(sheet):
                for x, y, ink in ink_of(page):
                    canvas.addLiteral(f"q 1 0 0 1 {x:.2f} {A4[1] - y:.2f} cm {spelt(ink)} Q")
                canvas.showPage()
        return canvas.getpdfdata()


def _operators(canvas: Canvas, ink: Ink) -> str:
    if isinstance(ink, Run):
        text = canvas.beginText()
        text.setFont(ink.font, ink.size)
        text.textOut(ink.text)
        return text.getCode()
    path = canvas.beginPath()
    if isinstance(ink, Ring):
        path.circle(0, 0, ink.radius)
        return f"0.8 w {path.getCode()} S"
    for (x, y), *rest in ink.outlines if isinstance(ink, Fill) else [ink.points]:
        path.moveTo(x, -y)
        for x, y in rest:
            path.lineTo(x, -y)
    if isinstance(ink, Fill):
        return f"{ink.grey} g {path.getCode()} f"
    return f"{ink.width} w {path.getCode()} S"
