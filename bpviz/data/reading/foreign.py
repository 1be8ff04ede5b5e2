"""Recognising formats that are not tables, so that they are refused rather than misread."""

import codecs
import re

from bpviz.errors import InputError

_SIGNATURES = {
    b"%PDF-": "a PDF document",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"GIF89a": "a picture",
    b"PAR1\x15": "a Parquet file",
    b"\x89HDF": "an HDF5 file",
    b"\x93NUMPY": "a NumPy file",
    b"SQLite format 3": "a database",
    b"\xfd7zXZ": "an xz archive",
    b"7z\xbc\xaf": "a 7z archive",
    b"BZh91AY": "a bzip2 archive",
}
_OPENINGS = {
    r'\s*(\{\s*["}]|\[\s*[\[{"]|\[[-\d\s.,]*\]\s*\Z)': "JSON",
    r"\s*<(\?xml|!doctype|!--|html|table|\w[^<>\n]*>\s*<)": "HTML or XML",
    r"\{\\rtf": "rich text",
    r"(#.*\n)*\S+( +(qid|\d+):[-+.\deE]+){2,} *(\n|\Z)": "in libsvm's format",
    r"FANN_F": "a FANN network",
    r"version https://git-lfs": "a Git LFS pointer, not the data itself",
}
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r\f\v\x1a\x1b"))


def refuse_binary(data: bytes, encoding: str | None) -> None:
    for signature, what in _SIGNATURES.items():
        if data.startswith(signature):
            _refuse(what)
    head = data[:4096]
    controls = len(head) - len(head.translate(None, _CONTROLS))
    marked = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if not marked and not encoding and controls > max(1, 0.01 * len(head)):
        raise InputError(
            "This is a binary file; save the table as CSV or a workbook, or set encoding if it is "
            "text such as utf-16-le."
        )


def refuse_foreign_text(head: str) -> None:
    for opening, what in _OPENINGS.items():
        if re.match(opening, head, re.IGNORECASE) and not re.match(r"\S+ +\d\d:\d\d +\d\d:", head):
            _refuse(what)
    if _is_fann(head):
        _refuse("in FANN's format")


def _is_fann(head: str) -> bool:
    """A line of three counts, then inputs and outputs on alternate lines."""
    first, *rows = [line.split() for line in head.splitlines() if line.strip()][:9] or [[]]
    if len(first) != 3 or not all(re.fullmatch(r"[1-9]\d{0,8}", count) for count in first):
        return False
    pairs, *widths = map(int, first)
    if widths == [3, 3] and len(head.split()) != 3 + 6 * pairs:
        return False
    return len(rows) > 1 and all(len(row) == widths[at % 2] for at, row in enumerate(rows))


def _refuse(what: str) -> None:
    raise InputError(f"This is {what}, which cannot be read; save the table as CSV or a workbook.")
