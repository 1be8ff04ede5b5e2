"""Compiled functions on disk. Each file starts with its checksum, so damage is only a miss."""

import hashlib
from contextlib import suppress
from pathlib import Path

from bpviz.files import write_bytes

_SUFFIX = ".nbc"
_CHECKSUM_BYTES = hashlib.sha256().digest_size


def place(folder: Path, key: str) -> Path:
    return folder / (hashlib.sha256(key.encode()).hexdigest()[:24] + _SUFFIX)


def read(path: Path) -> bytes | None:
    """None if the file is absent, cut off or changed."""
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    checksum, code = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
    return code if hashlib.sha256(code).digest() == checksum else None


def write(path: Path, code: bytes) -> None:
    with suppress(OSError):  # a full disk costs only another compilation
        path.parent.mkdir(parents=True, exist_ok=True)
        write_bytes(path, hashlib.sha256(code).digest() + code)
