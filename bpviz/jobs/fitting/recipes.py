"""The networks that Best fit tries, and how much work each effort gives them."""

import math
from typing import Any, NamedTuple

import numpy as np

from bpviz.data.dataset import Dataset
from bpviz.errors import InputError
from bpviz.settings import Settings
from bpviz.training.defaults import affordable, resolve
from bpviz.training.optimizers import optimizer_name, optimizer_of

_USUAL_ROWS = 10_000  # beyond these, batches grow and epochs shrink
_LARGEST_BATCH, _MOST_EPOCHS = 512, 500
_HEADROOM = 1.25
_SKEWED = 1.1  # the mean over the median, from which a logarithm is worth trying


class Recipe(NamedTuple):
    """Its numbers hold for any size of table, and `settings` makes them fit one."""

    title: str
    hidden: str
    activation: str
    rate: float
    updates: int  # at least
    epochs: int  # at least
    batch: int = 64
    shrink: float = 0  # with no gradient, AdamW would shrink a weight by e to half this power
    prior: float = 0  # or else Adam's penalty, times the rows
    steps: float = 0  # how steep they are; 0 for an ordinary first layer
    fixed: bool = False  # the first layer is frozen
    log: bool = False

    def settings(self, rows: int, work: float) -> dict[str, Any]:
        growth = max(rows / _USUAL_ROWS, 1) ** 0.5
        batches = math.ceil(rows / min(self.batch * growth, _LARGEST_BATCH))
        epochs = work * max(min(self.updates / batches, _MOST_EPOCHS), self.epochs / growth)
        epochs = max(round(epochs), 2)
        decay = self.prior / rows or self.shrink / (self.rate * epochs * batches)
        first = {"init": "steps", "init_scale": self.steps} if self.steps else {"init": "glorot"}
        return first | {
            "hidden": self.hidden,
            "activation": self.activation,
            "optimizer": "adam" if self.prior else "adamw",
            "learning_rate": self.rate,
            "batch_size": math.ceil(rows / batches),
            "epochs": epochs,
            "weight_decay": float(f"{decay:.2g}"),
            "schedule": "cosine",
            "stop": "never",
            **({"freeze": "1"} if self.fixed else {}),
            **({"target_transform": "log"} if self.log else {}),
            **({"init": "zeros"} if self.hidden == "none" else {}),
        }


class Effort(NamedTuple):
    recipes: int  # how many of the list
    work: float  # times each one's usual training
    members: int
    answered: int  # out-of-fold rows that are enough
    repeats: int  # the most dealings of a small table
    repeat_to: int  # the out-of-fold rows that they aim at


class Codings:
    """One split of the rows, coded once for all the recipes that treat the target alike."""

    def __init__(self, dataset: Dataset, rows: dict[str, np.ndarray]) -> None:
        self._dataset, self._rows = dataset, rows
        self._known: dict[tuple[str | None, float | None], Dataset] = {}

    def of(self, asked: Settings) -> Dataset:
        if (key := (asked.target_transform, asked.ceiling)) not in self._known:
            self._known[key] = self._dataset.with_rows(self._rows, asked)
        return self._known[key]


class Candidate(NamedTuple):
    title: str
    asked: Settings


_SHARP, _SOFT = "tanh,gelu,gelu", "softsign,gelu,gelu"
# Each effort takes the list from its start. They were chosen as those that most help the others.
RECIPES = (
    Recipe("Deep steps", "128,64,64", "tanh,relu,relu", 0.003, 300, 20, 32, prior=0.5, steps=4),
    Recipe("Linear", "none", "relu", 0.03, 300, 5, prior=3),
    Recipe("The mean", "none", "relu", 0.05, 200, 2, prior=1e7),
    Recipe("Exact linear", "none", "relu", 0.05, 2000, 10),
    Recipe("Small and restrained", "32", "relu", 0.04, 300, 10, 32, shrink=5),
    Recipe("One layer of steps", "128", "softsign", 0.02, 1200, 10, 32, shrink=0.5, steps=1),
    Recipe("Smooth", "32,32", "gelu", 0.01, 1500, 20, 32, prior=0.5),
    Recipe("Logarithm", "32,32", "gelu", 0.01, 1200, 15, 32, shrink=3, log=True),
    Recipe("Fixed steps", "128,64,64", _SHARP, 0.02, 4000, 20, 128, shrink=5, steps=6, fixed=True),
    Recipe("Soft steps", "64,64", "tanh,relu", 0.003, 1500, 10, 32, 20, steps=2, fixed=True),
    Recipe("Wide steps", "256,64", "softsign,relu", 0.04, 2000, 20, 32, shrink=5, steps=4),
    Recipe("Deep and smooth", "64,64,64", "gelu", 0.006, 5000, 50, 64, shrink=2),
    Recipe("Small and patient", "32", "relu", 0.04, 2500, 10, 32, shrink=5),
    Recipe("Few steps", "32,32,32", _SOFT, 0.006, 800, 40, prior=2, steps=2, fixed=True),
    Recipe("Restrained linear", "none", "relu", 0.03, 300, 5, prior=30),
    Recipe("Logarithm in steps", "64,32", "tanh,gelu", 0.01, 800, 15, prior=0.5, steps=2, log=True),
    Recipe("Patient steps", "128,64,64", _SHARP, 0.003, 300, 45, 32, prior=0.5, steps=4),
    Recipe("Linear logarithm", "none", "relu", 0.03, 300, 5, prior=3, log=True),
    Recipe("Wide", "128,128", "relu", 0.01, 2000, 20, shrink=20),
    Recipe("Many steps", "256,64,64", _SHARP, 0.02, 4000, 20, 128, shrink=9, steps=8, fixed=True),
    Recipe("Restrained steps", "128,64", "tanh,gelu", 0.01, 800, 10, shrink=20, steps=4),
    Recipe("Long and smooth", "32,64", "gelu", 0.02, 10_000, 40, 32, prior=0.5),
    Recipe("Light steps", "64,32", "softsign,gelu", 0.02, 2000, 10, 128, shrink=0.5, steps=4),
    Recipe("Tiny", "8", "tanh", 0.03, 3000, 20, 32, prior=0.3),
    Recipe("Deep logarithm", "128,64,64", _SHARP, 0.02, 800, 40, shrink=20, steps=4, log=True),
)  # fmt: skip
EFFORTS = {
    "quick": Effort(8, 1.25, 5, 4000, 1, 0),
    "normal": Effort(22, 1.5, 10, 30_000, 2, 600),
    "thorough": Effort(len(RECIPES), 4, 16, 200_000, 6, 3000),
}


def candidates_for(dataset: Dataset, asked: Settings, effort: Effort) -> list[Candidate]:
    """The user's own settings override each recipe's. Recipes that then agree count once."""
    if optimizer_of(asked).step or asked.is_perceptron:
        raise InputError(
            f"Best fit trains in batches, which {optimizer_name(asked)} does not. Leave the method "
            "automatic, or train with it and cross-validate that run."
        )
    rows, given = len(dataset.rows["train"]), asked.given()
    found: dict[Settings, Candidate] = {}
    refusal: InputError | None = None
    for recipe in RECIPES[: effort.recipes]:
        if recipe.log and not ("target_transform" not in given and _is_skewed(dataset)):
            continue
        own = _giving_way(recipe.settings(rows, effort.work), asked)
        if dataset.encoder.sparse and own.get("hidden", "none") != "none":
            widths = [int(width) for width in own["hidden"].split(",")]
            own["hidden"] = affordable(widths, len(dataset.encoder.features))
        learns_log = recipe.log or (asked.target_transform == "log" and not dataset.series)
        if learns_log and "ceiling" not in given:
            # Or else e to a wild power, for one odd row, would swamp the other members.
            own["ceiling"] = _HEADROOM * float(dataset.actual("train").max())
        try:
            settings = asked.changed(**own)
            resolve(settings, dataset)
        except InputError as error:
            refusal = error
        else:
            found.setdefault(settings, Candidate(recipe.title, settings))
    if refusal and not found:
        raise refusal
    return list(found.values())


def _giving_way(own: dict[str, Any], asked: Settings) -> dict[str, Any]:
    """A recipe's settings, without those that the user gave or that go with them."""
    given = set(asked.given())
    if "hidden" in given:
        functions = own["activation"].split(",")
        layers = range(max(len(asked.hidden or ()), 1))
        own["activation"] = [functions[min(at, len(functions) - 1)] for at in layers]
        own = own | {"init": "glorot"} if own["init"] == "zeros" and asked.hidden else own
    if given & {"optimizer", "momentum", "rule"} and optimizer_name(asked) != own["optimizer"]:
        given |= {"optimizer", "learning_rate", "weight_decay", "epochs", "schedule"}
    return {name: value for name, value in own.items() if name not in given}


def _is_skewed(dataset: Dataset) -> bool:
    if dataset.encoder.classes or dataset.series:
        return False
    rows = np.concatenate([dataset.rows[split] for split in ("train", "validation", "test")])
    actual = dataset.encoder.actual(dataset.table, rows)
    loggable = actual.min() >= 0 and actual.any(axis=0).all()
    return bool(loggable and (actual.mean(axis=0) > _SKEWED * np.median(actual, axis=0)).any())
