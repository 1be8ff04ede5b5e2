"""The settings that a sweep varies, and how their values are written."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from bpviz.data.dataset import Dataset
from bpviz.errors import InputError
from bpviz.settings import NAMES, Settings, as_text, label, make_settings, place
from bpviz.training.defaults import resolve
from bpviz.training.optimizers import optimizer_of

Vary = dict[str, tuple[Any, ...]]

# The other reading and data settings decide which rows are scored, or against what.
VARIABLE = tuple(
    name
    for name in NAMES
    if place(name).group in ("network", "training")
    or name in ("ignore", "use", "sentinels", "image", "scaling", "target_coding", "non_negative")
)
_BY_LAYER = ("hidden", "activation", "freeze")
_AUTOMATIC = "auto"


def parse_vary(*texts: str) -> Vary:
    """From `hidden=4,8,8-8` and the like, one text for each setting."""
    values: dict[str, list[str]] = {}
    for text in texts:
        name, equals, listed = text.partition("=")
        if not equals:
            raise InputError(f"Write a setting and its values, as hidden=4,8,16, not '{text:.60}'.")
        name = re.sub(r"[-\s]+", "_", name.strip(" -").lower())
        values.setdefault(name, []).extend(_split(listed))
    return checked(values)


def vary_text(name: str, values: Iterable[Any]) -> str:
    """The text that `parse_vary` reads as these values."""
    joint = "-" if name in _BY_LAYER else "+"
    words = (_AUTOMATIC if v is None else as_text(v).replace(",", joint) for v in values)
    return f"{name}={','.join(words)}"


def checked(vary: Mapping[str, Any]) -> Vary:
    """Each setting's values, parsed as the settings parse them, without repeats."""
    result = {}
    for name, values in vary.items():
        make_settings(**{name: None})  # refuses an unknown name
        if name == "seed":
            raise InputError("A sweep varies the seed itself. Give the number of seeds instead.")
        if name not in VARIABLE:
            raise InputError(
                f"{label(name)} cannot vary in a sweep: the runs would not be scored on the same "
                "rows and targets. Make one sweep for each value."
            )
        if isinstance(values, str) or not isinstance(values, Iterable):
            values = _split(str(values))
        result[name] = tuple(dict.fromkeys(_value(name, value) for value in values))
        if not result[name]:
            raise InputError(f"Give {name} at least one value to try.")
    return result


def good_network(dataset: Dataset, asked: Settings) -> Vary:
    """A spread of sizes, rates and penalties, with fewer of each as the data grows."""
    optimizer, rows = optimizer_of(resolve(asked, dataset)), len(dataset.rows["train"])
    width = len(dataset.encoder.features)
    large = rows * (width + 50) > 1e6
    vary: dict[str, Any] = {"hidden": "8,32,32-32,64-64" if width < 50 else "32,128,128-64"}
    if optimizer.least_squares:
        vary["hidden"] = "2,4,8,16,8-8"
    elif large:
        vary["hidden"] = "64,64-64,256-128"
    vary["activation"] = "relu" if large else "relu,tanh"
    if not optimizer.step and (rate := optimizer.learning_rate):
        vary["learning_rate"] = [float(f"{rate * x:.1g}") for x in (1 / 3 if large else 3.3, 1)]
    if not large and asked.optimizer != "bayes":
        vary["weight_decay"] = [0, float(f"{min(1 / rows, 0.01):.1g}")]
    return checked(vary)


def _split(listed: str) -> list[str]:
    return [word.strip() for word in listed.split(",") if word.strip()]


def _value(name: str, value: Any) -> Any:
    if value is None or (isinstance(value, str) and value.lower() == _AUTOMATIC):
        return None
    if isinstance(value, str) and name in _BY_LAYER:
        words = re.split(r"(?<=\w)[-+](?!relu)|(?<!leaky)[-+](?=relu)", value.lower())
        value = [
            word.replace("x", ",") if word[:1].isdigit() else word.replace("y-r", "y_r")
            for word in words
        ]
    elif isinstance(value, str) and name in ("ignore", "use", "initial_weights"):
        value = () if value.lower() == "none" else value.split("+")
    return getattr(make_settings(**{name: value}), name)
