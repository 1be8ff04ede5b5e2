"""A file's bytes, unpacked, and the text in them."""

import codecs
import gzip
import io
import locale
import zlib
from pathlib import Path

from bpviz.data import limits
from bpviz.errors import InputError

_MARKS = {"utf_8": "utf-8-sig", "utf_16": "utf-16"}


_MESSY = 0.2  # the library's own threshold


def read_bytes(path: Path) -> bytes:
    try:
        if path.is_dir():
            raise InputError("This is a folder; choose a file in it.")
        limits.check_file_size(path.stat().st_size)
        with path.open("rb") as file:
            packed = file.peek(2)[:2] == b"\x1f\x8b"
            check = limits.check_unpacked_size if packed else limits.check_file_size
            source = gzip.GzipFile(fileobj=file) if packed else file
            data = io.BytesIO()
            while block := source.read(2**22):
                check(data.tell() + len(block))
                data.write(block)
    except FileNotFoundError:
        raise InputError("There is no such file; check its name and folder.") from None
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError("The gzip file is damaged or cut short; fetch it again.") from None
    except OSError as error:
        raise InputError(f"The file cannot be read: {error.strerror or error}.") from None
    if not data.tell():
        raise InputError("The file is empty.")
    return data.getvalue()


def legacy_page() -> str:
    own = codecs.lookup(locale.getencoding()).name
    return "cp1252" if own in ("utf-8", "ascii") else own


def find_encoding(data: bytes, given: str | None) -> str:
    """A codec that both reads the file and writes another like it, with any byte-order mark."""
    if given:
        try:
            "".encode(given)
        except (LookupError, ValueError):
            raise InputError(f"There is no encoding '{given}'; try utf-8, cp1252 or gbk.") from None
        name = codecs.lookup(given).name
        return "utf-8-sig" if name == "utf-8" and data.startswith(codecs.BOM_UTF8) else name
    from charset_normalizer import from_bytes

    pages = ["utf_8", "utf_16", legacy_page()]
    matches = from_bytes(data, threshold=100, cp_isolation=pages, preemptive_behaviour=False)
    # Bytes that are valid UTF-8 are UTF-8, however messy a table of symbols looks as prose.
    match = min(
        matches, key=lambda m: (m.encoding not in ("ascii", "utf_8"), m.chaos), default=None
    )
    if match is None or (match.encoding not in ("ascii", "utf_8") and match.chaos >= _MESSY):
        raise InputError(
            "The text encoding is unclear; set encoding to the one it was saved in, such as "
            "cp1252, cp1251, gbk or shift_jis."
        )
    return _MARKS[match.encoding] if match.bom else codecs.lookup(match.encoding).name
