"""The ways in which a setting's value may be written, as annotations for its declaration."""

import os
from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import BeforeValidator, Field


def _items(value: Any) -> Any:
    # Commas are left alone: they may belong to a column's name.
    if value is None or (isinstance(value, str) and not value):
        return ()
    many = isinstance(value, Iterable) and not isinstance(value, str)
    return tuple(str(item) for item in (value if many else [value]))


def _words(value: Any) -> Any:
    words = [word.strip().lower() for item in _items(value) for word in item.split(",")]
    return None if value is None else tuple(word for word in words if word not in ("", "none"))


def _path(value: Any) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _number_or_text(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    try:
        return float(value[:-1]) / 100 if str(value).endswith("%") else float(value)
    except (TypeError, ValueError):
        return value


def _share_or_file(value: Any) -> Any:
    # A number out of range would otherwise pass as the name of a file.
    if isinstance(value := _number_or_text(value), float) and not 0 <= value < 1:
        raise ValueError("it should be a fraction such as 0.2 or 20%, or a file")
    return value


def _lower(value: Any) -> Any:
    return value.strip().lower().replace("-", "_") if isinstance(value, str) else value


def _whole_batch(value: Any) -> Any:
    return 0 if _lower(value) in ("all", "full") else value


def _automatic(value: Any) -> Any:
    return None if _lower(value) in ("auto", "automatic") else value


def _no_season(value: Any) -> Any:
    return 0 if _lower(value) == "none" else value


def _nested_tuples(value: Any) -> Any:
    if isinstance(value, Iterable) and not isinstance(value, str):
        return tuple(float(number) for part in value for number in _flat(part))
    return value.split(",") if isinstance(value, str) else value


def _flat(part: Any) -> list[Any]:
    nested = isinstance(part, Iterable) and not isinstance(part, str)
    return [number for inner in part for number in _flat(inner)] if nested else [part]


Items = Annotated[tuple[str, ...], BeforeValidator(_items)]
Words = BeforeValidator(_words)
Choice = BeforeValidator(_lower)
NumberOrText = BeforeValidator(_number_or_text)
Share = Annotated[float, Field(ge=0, lt=1)]
ShareOrFile = BeforeValidator(_share_or_file)
PathLike = BeforeValidator(_path)
WholeBatch, Automatic, NoSeason = map(BeforeValidator, (_whole_batch, _automatic, _no_season))
NestedTuples = BeforeValidator(_nested_tuples)
