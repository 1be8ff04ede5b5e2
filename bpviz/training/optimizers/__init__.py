"""The table of training methods."""

from bpviz.settings import Settings
from bpviz.training.optimizers import per_batch
from bpviz.training.optimizers.adaptive import ADAPTIVE
from bpviz.training.optimizers.base import Optimizer
from bpviz.training.optimizers.bayes import BAYES
from bpviz.training.optimizers.conjugate_gradient import CONJUGATE_GRADIENT
from bpviz.training.optimizers.levenberg_marquardt import LEVENBERG_MARQUARDT
from bpviz.training.optimizers.rprop import RPROP

OPTIMIZERS: dict[str, Optimizer] = {
    "sgd": per_batch.SGD,
    "momentum": per_batch.MOMENTUM,
    "adam": per_batch.ADAM,
    "adamw": per_batch.ADAMW,
    "adaptive": ADAPTIVE,
    "rprop": RPROP,
    "cg": CONJUGATE_GRADIENT,
    "lm": LEVENBERG_MARQUARDT,
    "bayes": BAYES,
    "perceptron": per_batch.PERCEPTRON,
}
# Those that can train any network.
GRADIENT_METHODS = tuple(name for name in OPTIMIZERS if name != "perceptron")
DEFAULT_OPTIMIZER = "adam"


def optimizer_name(settings: Settings) -> str:
    """The one that was named, or else the one that the other settings speak of."""
    if settings.optimizer:
        return settings.optimizer
    if settings.is_perceptron:
        return "perceptron"
    if "momentum" in settings.model_fields_set:
        return "momentum"
    return "sgd" if settings.rule == "rashid" else DEFAULT_OPTIMIZER


def optimizer_of(settings: Settings) -> Optimizer:
    return OPTIMIZERS[optimizer_name(settings)]


def array_count(settings: Settings) -> int:
    """How many numbers are remembered for each weight. L1's comes after the method's own."""
    return optimizer_of(settings).vectors + bool(settings.in_effect("l1"))
