"""Frozen dataclasses to and from the JSON of a project file."""

from functools import cache
from typing import Any, TypeVar

from pydantic import ConfigDict, TypeAdapter, ValidationError

from bpviz.errors import InputError

T = TypeVar("T")

FINITE = ConfigDict(allow_inf_nan=False)


@cache
def _adapter(kind: Any) -> TypeAdapter:
    return TypeAdapter(kind)


def dump(value: Any, brief: bool = False) -> dict[str, Any]:
    """If `brief`, without the fields that have their defaults."""
    kind: Any = type(value)
    return _adapter(kind).dump_python(value, mode="json", exclude_defaults=brief)


def load(kind: type[T], data: Any, what: str) -> T:
    key: Any = kind
    try:
        return _adapter(key).validate_python(data)
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(str(part) for part in fault["loc"]) or "its form"
        raise damaged(what, f"{where}: {fault['msg'].lower()}") from None


def damaged(what: str, reason: str) -> InputError:
    return InputError(f"The saved {what} cannot be used ({reason}); open another copy of the file.")
