"""Writing files: which may be replaced, and how, so that a failure never damages one."""

from bpviz.files.guarding import DataFile, check_output
from bpviz.files.names import StrPath, real_path, same_file, unused_name
from bpviz.files.writing import atomic_write, write_bytes

__all__ = [
    "DataFile",
    "StrPath",
    "atomic_write",
    "check_output",
    "real_path",
    "same_file",
    "unused_name",
    "write_bytes",
]
