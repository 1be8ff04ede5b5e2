"""The networks that Best fit tries, and how much work each effort gives them."""

import math
from typing import Any, NamedTuple

import numpy as np

from bpviz.data.dataset import Dataset
from bpviz.errors import InputError
from bpviz.settings import Settings
from bpviz.training.defaults import resolve
from bpviz.training.optimizers import optimizer_name

_USUAL_ROWS = 10_000  # beyond these, batches grow and epochs shrink
_LARGEST_BATCH, _MOST_EPOCHS = 512, 2000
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
    frozen: bool = False
    log: bool = False

    def settings(self, rows: int, work: float) -> dict[str, Any]:
        growth = max(rows / _USUAL_ROWS, 1) ** 0.5
        batches = math.ceil(rows / min(self.batch * growth, _LARGEST_BATCH))
        epochs = work * max(self.updates / batches, self.epochs / growth)
        epochs = min(max(round(epochs), 2), _MOST_EPOCHS)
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
            **({"freeze": "1"} if self.frozen else {}),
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


class Candidate(NamedTuple):
    title: str
    asked: Settings


RECIPES = (
    Recipe("Linear", "none", "relu", 0.03, 300, 8, prior=3),
    Recipe("Steps", "128,32", "tanh,gelu", 0.01, 800, 20, shrink=5, steps=2),
    Recipe("Plain", "64,64", "relu", 0.01, 800, 20, shrink=2),
    Recipe("Log", "64,64", "relu", 0.01, 800, 20, shrink=2, log=True),
)
EFFORTS = {
    "quick": Effort(6, 1, 4, 2500, 2, 400),
    "normal": Effort(16, 1, 8, 30_000, 4, 1200),
    "thorough": Effort(len(RECIPES), 2.5, 12, 200_000, 8, 4000),
}


def candidates_for(dataset: Dataset, asked: Settings, effort: Effort) -> list[Candidate]:
    """The user's own settings override each recipe's. Recipes that then agree count once."""
    rows, given = len(dataset.rows["train"]), asked.given()
    found: dict[Settings, Candidate] = {}
    refusal: InputError | None = None
    for recipe in RECIPES[: effort.recipes]:
        if recipe.log and not ("target_transform" not in given and _is_skewed(dataset)):
            continue
        own = _giving_way(recipe.settings(rows, effort.work), asked)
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
    if dataset.encoder.classes:
        return False
    rows = np.concatenate([dataset.rows[split] for split in ("train", "validation", "test")])
    actual = dataset.encoder.actual(dataset.table, rows)
    loggable = actual.min() >= 0 and actual.any(axis=0).all()
    return bool(loggable and (actual.mean(axis=0) > _SKEWED * np.median(actual, axis=0)).any())
