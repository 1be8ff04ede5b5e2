"""pandas keeps a series' times in the index, which for any other table is no column."""

from typing import Any


def is_one_column(data: Any) -> bool:
    return hasattr(data, "iloc") and data.shape[1:] in ((), (1,))


def with_times(data: Any, name: str | None = None) -> Any:
    """An index of dates, or one that has a name, becomes the first column."""
    if not hasattr(data, "iloc"):
        return data
    data = data.to_timestamp() if hasattr(data.index, "to_timestamp") else data
    frame = data.to_frame("value" if data.name is None else data.name) if data.ndim == 1 else data
    names, has_dates = frame.index.names, frame.index.dtype.kind == "M"
    if has_dates and names == [None]:
        names = [name or "date"]
    is_wanted = None not in names and not set(names) & set(frame.columns)
    return frame.rename_axis(names).reset_index() if is_wanted else data
