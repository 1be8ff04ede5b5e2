"""What a set-up holds. It names data, settings and a moment, so nothing in it can run."""

import re
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from bpviz.errors import InputError

END: Literal["end"] = "end"

_KIND = re.compile(r"\[|^constrained-")  # pydantic's name for one side of a union

Epoch = Annotated[float, Field(ge=0, le=1e9)]


class Record(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True
    )


class Change(Record):
    """Training settings that change in mid-run. An empty text makes one automatic."""

    at: Epoch
    settings: dict[str, Any] = {}


class Sight(Record):
    """What the window shows of a run."""

    show: tuple[str, ...] = ()  # the ids of the panels in front
    choose: tuple[str, ...] = ()  # their controls' options, in the words on screen
    row: Annotated[int, Field(ge=1)] | None = None
    select: str = ""  # as W2[1,3] or b2[1], or a neuron as a2[1]
    stage: str = ""  # of Step by step


class Setup(Sight):
    """`settings` are all that were asked for: no preset is laid under them."""

    data: str  # example:NAME, a file's name without its folder, or cells:…
    settings: dict[str, Any] = {}
    changes: tuple[Change, ...] = ()
    at: Epoch | Literal["end"] = 0
    name: str = "Run 1"

    @model_validator(mode="after")
    def _goes_forwards(self) -> "Setup":
        epochs = [*(change.at for change in self.changes), *([] if self.at == END else [self.at])]
        if epochs != sorted(epochs):
            raise ValueError("each 'at' must come after the one before it")
        return self


R = TypeVar("R", bound=Record)


def validated(kind: type[R], fields: Any, what: str) -> R:
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        parts = [part + 1 if isinstance(part, int) else part for part in fault["loc"]]
        where = " ".join(str(part) for part in parts if not _KIND.search(str(part)))
        reason = fault["msg"].replace("Input should", "it should").replace("Extra inputs are", "is")
        words = f"{where:.80}: " * bool(where) + reason.lower().removeprefix("value error, ")
        raise InputError(f"{what} cannot be used ({words}).") from None
