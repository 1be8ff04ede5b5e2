"""A checksum in generated source code, by which a later export sees that it was edited."""

import hashlib
import re

_BLANK = b"Checksum ........"
_SEAL = re.compile(rb"Checksum [0-9a-f]{8}")


def sealed(text: bytes) -> bytes:
    """With its blank checksum filled in. Line endings, which Git may change, do not count."""
    digest = hashlib.sha256(text.replace(b"\r\n", b"\n")).hexdigest()[:8]
    return text.replace(_BLANK, f"Checksum {digest}".encode(), 1)


def is_edited(text: bytes) -> bool:
    return bool(_SEAL.search(text)) and sealed(_SEAL.sub(_BLANK, text, 1)) != text
