"""The limits and the error messages that opening any export shares."""

import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from tokenize import TokenError

from bpviz.errors import InputError
from bpviz.export.fields import Foreign
from bpviz.model import Model
from bpviz.project.members import Damaged

MAX_BYTES = 250_000_000

# What a file of any other form makes the parsers, or the code that trusts its form, raise.
_MALFORMED = (
    *(zipfile.BadZipFile, zlib.error, EOFError, TokenError, SyntaxError, MemoryError),
    *(ValueError, TypeError, AttributeError, OverflowError, RuntimeError),
)


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise Foreign(
            f"holds {size / 1e6:,.0f} MB, and an exported network has at most "
            f"{MAX_BYTES // 10**6} MB; choose a file that Export wrote"
        )


def opened(path: Path, read: Callable[[Path], Model]) -> Model:
    try:
        check_size(path.stat().st_size)
        return read(path)
    except OSError as error:
        raise InputError(f"Could not open {path}: {error.strerror or error}.") from None
    except Foreign as error:
        raise InputError(f"{path.name} {error}.") from None
    except InputError as error:
        raise InputError(f"{path.name} is damaged. {error}") from None
    except Damaged as error:
        fault = f"is damaged ({error})"
    except KeyError as error:
        fault = f"is damaged ({error.args[0]} is missing)"
    except _MALFORMED:
        fault = "is damaged or incomplete, or is not a network exported by bpviz"
    raise InputError(f"{path.name} {fault}; export it again.")
