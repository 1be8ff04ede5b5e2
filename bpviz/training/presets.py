"""Named sets of ordinary settings, each with the example data it was made for."""

from dataclasses import dataclass
from typing import Any

from bpviz.errors import InputError


@dataclass(frozen=True)
class Preset:
    title: str
    section: str  # its heading in the Examples menu
    watch: str  # what to watch for
    settings: dict[str, Any]
    example: str | None = None  # None: the user brings the data
    needs: str = ""


_ALL_ROWS = {"validation": 0, "test": 0}
_PLAYGROUND = {"activation": "tanh", "optimizer": "adam", "learning_rate": 0.01, "batch_size": 16}
BOARD = {
    **_ALL_ROWS, "task": "regress", "scaling": "none", "target_coding": "none", "hidden": 2,
    "activation": "sigmoid", "output_activation": "sigmoid", "loss": "squared", "optimizer": "sgd",
    "batch_size": 1, "shuffle": False, "dtype": "float64", "epochs": 10_000, "stop": "never",
    "weight_decay": 0, "schedule": "constant",
}  # fmt: skip
_MNIST = "the MNIST files: train-images-idx3-ubyte.gz with its labels beside it, or a CSV"
_PLAIN = {"weight_decay": 0, "schedule": "constant"}
# Their biases end in 5, so that no sum is ever 0 and the line never runs through a point.
_GATE = {
    **_ALL_ROWS, "task": "classify", "scaling": "none", "optimizer": "perceptron",
    "learning_rate": 0.1, "shuffle": False,
}  # fmt: skip

PRESETS: dict[str, Preset] = {
    "and": Preset(
        "AND, by a perceptron", "Patterns",
        "One neuron draws one line. Each wrong row moves it, until none is wrong.",
        {**_GATE, "initial_weights": (-0.4, 0.2, 0.15)},
        "and",
    ),
    "or": Preset(
        "OR, by a perceptron", "Patterns",
        "Open Step by step to follow the rule. Then open XOR and choose Perceptron as its method.",
        {**_GATE, "initial_weights": (0.1, -0.2, 0.05)},
        "or",
    ),
    "xor": Preset(
        "XOR", "Patterns",
        "No straight line separates these four points. The error sits on a plateau until the "
        "hidden neurons differ, then falls quickly. Remove the hidden layer and it never does.",
        {
            **_ALL_ROWS, **_PLAIN, "task": "classify", "scaling": "none", "hidden": 3,
            "activation": "sigmoid", "output_activation": "sigmoid", "loss": "squared",
            "init": "positive", "optimizer": "sgd", "learning_rate": 0.2, "batch_size": 1,
            "epochs": 10_000, "stop": "never",
        },
        "xor",
    ),
    "blobs": Preset(
        "Two blobs", "Patterns",
        "One straight line is enough here, so the network needs no hidden layer.",
        {**_PLAYGROUND, "hidden": "none", "epochs": 100},
        "blobs",
    ),
    "quadrants": Preset(
        "Quadrants", "Patterns",
        "XOR as a cloud of points. With x₁x₂ as a further input, it needs no hidden layer.",
        {**_PLAYGROUND, "hidden": 6, "epochs": 300},
        "quadrants",
    ),
    "circles": Preset(
        "Circles", "Patterns",
        "Each hidden neuron draws one straight edge. Watch a few of them close in on the ring.",
        {**_PLAYGROUND, "hidden": 5, "epochs": 300},
        "circles",
    ),
    "moons": Preset(
        "Moons", "Patterns",
        "The boundary starts as a straight line. It bends around the tips only later.",
        {**_PLAYGROUND, "hidden": (6, 4), "epochs": 300},
        "moons",
    ),
    "spirals": Preset(
        "Two spirals", "Patterns",
        "The first layer learns straight edges, and the second bends them into curves. "
        "The boundary winds outwards a turn at a time.",
        {**_PLAYGROUND, "hidden": (8, 8), "epochs": 600, "patience": 200},
        "spirals",
    ),
    "sine": Preset(
        "Noisy sine", "Curves",
        "Each hidden neuron adds one bend. The error levels off at the size of the noise.",
        {
            **_PLAYGROUND, "hidden": 8, "init": "nguyen_widrow", "epochs": 1000, "patience": 200,
            "weight_decay": 0.0005,
        },
        "sine",
    ),
    "slope": Preset(
        "Slope", "Curves",
        "With no hidden layer, the network is a linear regression. Its two weights are the slopes.",
        {**_PLAYGROUND, "hidden": "none", "epochs": 50},
        "slope",
    ),
    "hills": Preset(
        "Hills and hollows", "Curves",
        "The first layer's straight edges add up to ridges, and the second cuts those into hills.",
        {**_PLAYGROUND, "hidden": (8, 8), "epochs": 600, "patience": 200},
        "hills",
    ),
    "chaos": Preset(
        "Chaotic series", "Curves",
        "The forecast starts flat, and takes the shape of the swings as the network learns. "
        "Drag its start back to see it beside what really happened.",
        {"horizon": 24},
        "chaos",
    ),
    "curve": Preset(
        "21-point curve", "Curves",
        "Levenberg-Marquardt fits in tens of steps what gradient descent needs thousands for. "
        "Watch μ fall as its steps succeed.",
        {
            **_ALL_ROWS, "task": "regress", "scaling": "symmetric", "hidden": 10,
            "activation": "tanh", "init": "nguyen_widrow", "optimizer": "lm", "epochs": 100,
            "weight_decay": 0,
        },
        "curve",
    ),
    "iris": Preset(
        "Iris", "Measured data",
        "Setosa is told apart at once; the other two overlap. The petal inputs grow the "
        "strongest weights.",
        {**_PLAYGROUND, "hidden": 6, "epochs": 300, "weight_decay": 0.001},
        "iris",
    ),
    "digits": Preset(
        "8x8 digits", "Measured data",
        "In Weights, each hidden neuron's inputs form a picture of what it looks for. "
        "Draw a digit of your own in Try it.",
        {"hidden": 32, "activation": "relu", "optimizer": "adam", "learning_rate": 0.003},
        "digits",
    ),
    "positioning": Preset(
        "Indoor positioning", "Measured data",
        "Signal strengths go in, and two coordinates come out. Results shows each estimate on a "
        "map and gives the error as a distance.",
        {"task": "regress", "hidden": 16, "activation": "sigmoid", "learning_rate": 0.01},
        "positioning",
    ),
    "mazur": Preset(
        "Mazur's worked example", "Textbooks",
        "Open Step by step to follow the blog post: the error starts at 0.298371109, and w5 goes "
        "from 0.4 to 0.35891648. The biases are frozen, as they are there.",
        {
            **BOARD, "learning_rate": 0.5, "freeze": "biases",
            "initial_weights": (0.15, 0.2, 0.25, 0.3, 0.35, 0.35, 0.4, 0.45, 0.5, 0.55, 0.6, 0.6),
        },
        "mazur",
    ),
    "hagan": Preset(
        "Hagan's worked example", "Textbooks",
        "Open Step by step to follow chapter 11. The book's loss has no ½, which doubles the "
        "deltas; it calls them sensitivities, s.",
        {
            **BOARD, "learning_rate": 0.1, "output_activation": "linear", "loss": "sum_squared",
            "initial_weights": (-0.27, -0.41, -0.48, -0.13, 0.09, -0.17, 0.48), "epochs": 30,
        },
        "hagan",
    ),
    "han_kamber": Preset(
        "Han and Kamber's worked example", "Textbooks",
        "Open Step by step to follow the book's tables. It prints Err, which is the delta with "
        "its sign turned.",
        {
            **BOARD, "learning_rate": 0.9, "epochs": 1000,
            "initial_weights": (0.2, 0.4, -0.5, -0.3, 0.1, 0.2, -0.4, 0.2, -0.3, -0.2, 0.1),
        },
        "han_kamber",
    ),
    "rashid": Preset(
        "Rashid's MNIST network", "With your own files",
        "The network of Make Your Own Neural Network, which reaches about 97%. Its rule is not "
        "the exact gradient: Step by step shows both.",
        {
            **_PLAIN, "validation": 0, "scaling": "soft", "target_coding": "soft", "hidden": 200,
            "activation": "sigmoid", "output_activation": "sigmoid", "loss": "squared",
            "bias": False, "init": "lecun", "optimizer": "sgd", "rule": "rashid",
            "learning_rate": 0.1, "batch_size": 1, "shuffle": False, "epochs": 5, "stop": "never",
        },
        needs=_MNIST,
    ),
    "ufldl": Preset(
        "Stanford's convolution exercise", "With your own files",
        "Twenty filters turn from noise into stroke detectors within the first epoch. The error "
        "drops when the momentum rises at update 20.",
        {
            "validation": 0, "scaling": "unit", "hidden": "conv20x9,meanpool2",
            "activation": "sigmoid", "output_activation": "softmax", "init": "glorot",
            "filter_scale": 0.1, "optimizer": "momentum", "learning_rate": 0.1, "momentum": 0.95,
            "momentum_start": 0.5, "momentum_switch": 20, "schedule": "step", "schedule_every": 1,
            "schedule_factor": 0.5, "batch_size": 256, "epochs": 3, "stop": "never",
            "weight_decay": 0,
        },
        needs=_MNIST,
    ),
    "proben1": Preset(
        "Prechelt's PROBEN1 rules", "With your own files",
        "Rprop from tiny weights, stopped once a check of the validation error is 5% above the "
        "best check. The run ends on its best epoch.",
        {
            "scaling": "none", "target_coding": "one_hot", "hidden": (4, 2),
            "activation": "softsign", "output_activation": "linear", "loss": "squared",
            "init": "uniform", "init_scale": 0.01, "optimizer": "rprop", "stop": "rise",
            "rise": 0.05, "rise_over": "best", "check_every": 5, "epochs": 3000, "weight_decay": 0,
        },
        needs="a table of inputs scaled to 0…1, with a class",
    ),
}  # fmt: skip


def preset_named(name: str) -> Preset:
    if name not in PRESETS:
        raise InputError(
            f"There is no preset or example '{name}'. Choose from {', '.join(PRESETS)}."
        )
    return PRESETS[name]
