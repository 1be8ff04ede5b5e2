"""Every setting, declared once. The form, flags, keywords, saved JSON and reference follow."""

import difflib
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from bpviz.errors import InputError
from bpviz.network.activations import ACTIVATIONS, HIDDEN_ACTIVATIONS
from bpviz.network.losses import LOSSES
from bpviz.settings.spellings import (
    Automatic,
    Choice,
    Items,
    NestedTuples,
    NoSeason,
    NumberOrText,
    PathLike,
    Share,
    ShareOrFile,
    WholeBatch,
    Words,
)

# What a change disturbs: the table (as read, or as generated), the dataset, the weights, the
# updates to come, or only how the outputs are read.
Group = Literal["reading", "example", "data", "network", "training", "answering"]
OptimizerName = Literal[
    "sgd", "momentum", "adam", "adamw", "adaptive", "rprop", "cg", "lm", "bayes", "perceptron"
]
SplitMethod = Literal["stratified", "random", "order", "group", "time"]

if TYPE_CHECKING:
    HiddenActivation = str
    OutputActivation = str
    LossName = str
else:  # their names come from their records
    HiddenActivation = Literal[HIDDEN_ACTIVATIONS]
    OutputActivation, LossName = Literal[tuple(ACTIVATIONS)], Literal[tuple(LOSSES)]

_PER_BATCH = ("sgd", "momentum", "adam", "adamw")
_OF_ROWS_IN_TURN = (*_PER_BATCH, "perceptron")
_NOT_OF_A_PERCEPTRON = (
    "activation", "output_activation", "loss", "target_coding", "class_weight", "threshold",
    "threads",
)  # fmt: skip


@dataclass(frozen=True)
class Place:
    """Where a setting belongs, and the values of other settings under which it applies."""

    group: Group
    only: dict[str, tuple[str, ...]] = field(default_factory=dict, hash=False)


class Plain:
    """What a form calls a setting and its choices, where the keywords would not be understood."""

    def __init__(self, title: str = "", **choices: str) -> None:
        self.title, self.choices = title, choices


READING, EXAMPLE, DATA, NETWORK, TRAINING, ANSWERING = (Place(group) for group in get_args(Group))


def _training(**only: tuple[str, ...]) -> Place:
    return Place("training", only)


def _about(description: str, default: Any = None, **limits: Any) -> Any:
    return Field(default, description=description, **limits)


class Settings(BaseModel):
    """What the user asked for. `None` means automatic."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True
    )

    preset: Annotated[str | None, Choice, DATA] = _about(
        "A named set of settings, which explicit ones override."
    )

    separator: Annotated[str | None, READING] = _about(
        "The character between cells, or `tab`, or `space` for aligned columns."
    )
    decimal: Annotated[Literal[".", ","] | None, READING, Plain("Decimal mark")] = _about(
        "The decimal mark."
    )
    header: Annotated[bool | None, READING, Plain("Header row")] = _about(
        "Whether the first row names the columns."
    )
    transpose: Annotated[bool | None, READING, Plain("Cases in columns")] = _about(
        "Whether the file has a case in each column, and a variable in each row."
    )
    skip: Annotated[int | None, READING, Plain("Lines to skip")] = _about(
        "Lines to pass over above the table.", ge=0
    )
    encoding: Annotated[str | None, READING] = _about("The text encoding, such as `gbk`.")
    sheet: Annotated[str | None, READING] = _about("A workbook's sheet, by name or number.")
    variables: Annotated[Items, READING] = _about(
        "The variables of a `.mat` file that hold the inputs, or the whole table.", ()
    )
    targets_from: Annotated[str | None, PathLike, READING] = _about(
        "The variable, sheet or file that holds the targets, if they are apart; or `none`."
    )
    missing: Annotated[Items, READING, Plain("Missing marks")] = _about(
        "More markers of a missing cell, such as -200.", ()
    )
    date_order: Annotated[
        Literal["dmy", "mdy"] | None, Choice, READING, Plain(dmy="day first", mdy="month first")
    ] = _about("Whether 01/02/2024 starts with the day or the month.")
    bad_rows: Annotated[Literal["refuse", "skip"], Choice, READING, Plain("Uneven rows")] = _about(
        "What to do about rows with too few or too many cells.", "refuse"
    )
    numbers: Annotated[Items, READING] = _about(
        "Columns to read as numbers; words in them count as missing.", ()
    )
    categories: Annotated[Items, READING] = _about(
        "Columns to read as categories, even if they hold numbers.", ()
    )

    points: Annotated[int | None, EXAMPLE] = _about(
        "How many rows a generated example has.", ge=4, le=1_000_000
    )
    noise: Annotated[float | None, EXAMPLE] = _about(
        "The sd of the noise on a generated example's points, in their own units.", ge=0, le=1000
    )
    draw: Annotated[int | None, EXAMPLE] = _about(
        "Each number gives other points of the same pattern.", ge=0, lt=2**31
    )

    target: Annotated[Items, DATA, Plain("Predict")] = _about(
        "The columns to predict: names, 1-based numbers or ranges.", ()
    )
    ignore: Annotated[Items, DATA, Plain("Leave out")] = _about("Columns to leave out.", ())
    use: Annotated[Items, DATA, Plain("Keep as inputs")] = _about(
        "Columns to keep as inputs, whatever was guessed.", ()
    )
    features: Annotated[Items, DATA, Plain("Further inputs")] = _about(
        "Further inputs made from columns, such as `x1^2`, `x1*x2`, `sin(x1)` or `log(x1)`.", ()
    )
    task: Annotated[
        Literal["classify", "regress", "forecast", "autoencode"] | None,
        Choice,
        DATA,
        Plain("Answer", classify="class", regress="quantity", autoencode="its own inputs"),
    ] = _about("Predict a class or a quantity, forecast a series, or rebuild the inputs.")
    horizon: Annotated[int | None, DATA, Plain("Steps ahead")] = _about(
        "How many steps to forecast. Giving it makes the task a forecast.", ge=1, le=1000
    )
    lags: Annotated[int | None, DATA, Plain("Past steps")] = _about(
        "How many of the latest values a forecast's network sees.", ge=1, le=1000
    )
    season: Annotated[int | None, NoSeason, DATA] = _about(
        "The steps in one cycle of a series, or `none`.", ge=0, le=1000
    )
    known: Annotated[Items, DATA, Plain("Known ahead")] = _about(
        "Columns whose future values are known when a forecast is made, such as holidays.", ()
    )
    sentinels: Annotated[
        Literal["missing", "keep"] | float, NumberOrText, DATA, Plain("Codes like -9999")
    ] = _about(
        "Codes such as -9999: treat as `missing`, `keep`, or replace with a number.", "missing"
    )
    image: Annotated[str | None, Choice, DATA, Plain("Picture size")] = _about(
        "The inputs form one picture of this height x width, such as `28x28`; or `none`."
    )
    validation: Annotated[Share | str | None, ShareOrFile, DATA, Plain("Validation rows")] = _about(
        "Rows that decide when to stop: a fraction, 0 for none, or a file."
    )
    test: Annotated[Share | str | None, ShareOrFile, DATA, Plain("Test rows")] = _about(
        "Rows kept for the final score: a fraction, 0 for none, or a file."
    )
    split: Annotated[
        SplitMethod | None,
        Choice,
        DATA,
        Plain(
            "Hold out",
            stratified="in proportion",
            random="at random",
            order="last in file",
            group="by group",
            time="latest",
        ),
    ] = _about("How rows are divided between training, validation and test.")
    group: Annotated[str | None, DATA, Plain("Group column")] = _about(
        "A column whose equal values stay in one split, or form one series."
    )
    time: Annotated[str | None, DATA, Plain("Time column")] = _about(
        "The column that orders the rows in time. The latest are held out."
    )
    scaling: Annotated[
        Literal["standard", "unit", "symmetric", "soft", "none"] | None,
        Choice,
        DATA,
        Plain(
            "Scale inputs",
            standard="mean 0, sd 1",
            unit="0 to 1",
            symmetric="−1 to 1",
            soft="0.01 to 1",
            none="as given",
        ),
    ] = _about("Inputs to mean 0 and sd 1, to 0…1, to -1…1, to 0.01…1, or as given.")
    target_coding: Annotated[
        Literal["one_hot", "single", "soft", "symmetric", "standard", "unit", "none"] | None,
        Choice,
        DATA,
        Plain(
            "Code targets",
            one_hot="0/1 for each class",
            single="one 0/1 output",
            soft="0.01/0.99",
            symmetric="−1/1",
            standard="mean 0, sd 1",
            unit="0 to 1",
            none="as given",
        ),
    ] = _about(
        "Classes as 0/1 for each, one 0/1 output, 0.01/0.99 or -1/1; quantities to mean 0 and "
        "sd 1, to 0…1, or as given."
    )
    target_transform: Annotated[
        Literal["none", "log"] | None,
        Choice,
        DATA,
        Plain("Learn the", none="value", log="logarithm"),
    ] = _about(
        "Learn the logarithm of a quantity that spans orders of magnitude. A forecast may, unasked."
    )
    non_negative: Annotated[bool | None, DATA, Plain("Never below 0")] = _about(
        "Answer 0 where the network would predict a negative quantity."
    )
    ceiling: Annotated[float | None, DATA, Plain("Never above")] = _about(
        "Answer this where the network would predict a larger quantity."
    )
    seed: Annotated[int, DATA] = _about(
        "Decides the first weights, the order of rows and, without a split seed, the split.",
        0,
        ge=0,
        lt=2**31,
    )
    split_seed: Annotated[int | None, DATA] = _about(
        "Decides the split alone, so that seeds can be compared on the same rows.", ge=0, lt=2**31
    )

    hidden: Annotated[tuple[str, ...] | None, Words, NETWORK, Plain("Hidden layers")] = _about(
        "Hidden layers: `32,16`, `none`, or with image layers `conv20x9,meanpool2,64`."
    )
    activation: Annotated[tuple[HiddenActivation, ...] | None, Words, NETWORK] = _about(
        "The hidden layers' function: one for all, or one for each."
    )
    output_activation: Annotated[OutputActivation | None, Choice, NETWORK, Plain("Output")] = (
        _about("The output layer's function.")
    )
    loss: Annotated[LossName | None, Choice, NETWORK, Plain("Error")] = _about(
        "The error to lower: half the squared error, all of it, or cross-entropy."
    )
    class_weight: Annotated[
        Literal["none", "balanced"],
        Choice,
        NETWORK,
        Plain("Weigh", none="rows alike", balanced="classes alike"),
    ] = _about(
        "With `balanced`, each class counts alike in the error, however few its rows.", "none"
    )
    bias: Annotated[bool, NETWORK, Plain("Biases")] = _about("Give each neuron a bias.", True)
    init: Annotated[
        Literal[
            "glorot",
            "he",
            "lecun",
            "nguyen_widrow",
            "steps",
            "uniform",
            "positive",
            "normal",
            "zeros",
        ]
        | None,
        Choice,
        NETWORK,
        Plain(
            "First weights",
            glorot="Glorot",
            he="He",
            lecun="LeCun",
            nguyen_widrow="Nguyen-Widrow",
            steps="steps from the data",
            positive="uniform, above 0",
            zeros="all zero",
        ),
    ] = _about("How the first weights are drawn.")
    init_scale: Annotated[
        float,
        Place("network", {"init": ("uniform", "positive", "normal", "steps")}),
        Plain("Their spread"),
    ] = _about(
        "The bound of `uniform` and `positive`, the sd of `normal`, or how steep `steps` are.",
        1.0,
        gt=0,
    )
    filter_scale: Annotated[float | None, NETWORK, Plain("Filters' spread")] = _about(
        "Draw convolution filters from a normal distribution with this sd.", gt=0
    )
    initial_weights: Annotated[tuple[float, ...] | None, NestedTuples, NETWORK] = _about(
        "The first weights themselves: W1 as W[to][from] row by row, b1, W2, b2, …"
    )
    dtype: Annotated[
        Literal["float32", "float64"] | None,
        Choice,
        NETWORK,
        Plain("Precision", float32="7 digits", float64="16 digits"),
    ] = _about("float32 is faster; float64 matches a textbook to the last digit.")

    optimizer: Annotated[OptimizerName | None, Choice, TRAINING, Plain("Method")] = _about(
        "The method that turns gradients into updates; or `perceptron`, one neuron that needs none."
    )
    learning_rate: Annotated[
        float | None, _training(optimizer=(*_OF_ROWS_IN_TURN, "adaptive", "rprop"))
    ] = _about("The size of each step; for `adaptive` and `rprop`, of the first.", gt=0)
    momentum: Annotated[Share, _training(optimizer=("momentum", "adaptive"))] = _about(
        "The share of the last step that carries into the next.", 0.9
    )
    batch_size: Annotated[int | None, WholeBatch, _training(optimizer=_PER_BATCH)] = _about(
        "Rows in each update, or `all`.", ge=0
    )
    epochs: Annotated[int | None, TRAINING] = _about(
        "The most passes over the training rows.", ge=0, le=10**9
    )
    weight_decay: Annotated[
        float | None, _training(optimizer=(*_PER_BATCH, "adaptive", "rprop", "cg", "lm"))
    ] = _about("Pulls weights (not biases) towards zero, against overfitting.", ge=0)
    l1: Annotated[float, _training(optimizer=_PER_BATCH), Plain("L1 penalty")] = _about(
        "Pulls every weight (not biases) equally hard, so that weak ones reach zero. Try 0.003.",
        0.0,
        ge=0,
    )
    dropout: Annotated[Share, NumberOrText, _training(optimizer=_PER_BATCH)] = _about(
        "The share of hidden neurons left out at random for each training row. Try 0.2.", 0.0
    )
    stop: Annotated[
        Literal["patience", "rise", "goal", "never"] | None,
        Choice,
        TRAINING,
        Plain(
            "Stop early",
            patience="with no new best",
            rise="if validation error rises",
            goal="at a goal",
        ),
    ] = _about("What ends a run before its last epoch.")
    patience: Annotated[int | None, _training(stop=("patience",))] = _about(
        "Epochs to wait for a new best validation error.", ge=1
    )
    rise: Annotated[float, NumberOrText, _training(stop=("rise",)), Plain("Rise allowed")] = _about(
        "The share by which validation error may rise.", 0.2, gt=0
    )
    rise_over: Annotated[
        Literal["previous", "best"],
        Choice,
        _training(stop=("rise",)),
        Plain("Rise from", previous="the last check", best="the best check"),
    ] = _about(
        "Measure the rise from the previous check, or from the best check so far.", "previous"
    )
    check_every: Annotated[int, _training(stop=("rise",))] = _about(
        "Epochs between checks for a rise.", 1, ge=1
    )
    goal: Annotated[float | None, _training(stop=("goal",)), Plain("Error goal")] = _about(
        "The training error that is good enough.", ge=0
    )
    schedule: Annotated[
        Literal["constant", "step", "inverse", "plateau", "cosine"] | None,
        Choice,
        _training(optimizer=_OF_ROWS_IN_TURN),
        Plain(
            "Lower the rate",
            constant="never",
            step="at intervals",
            inverse="smoothly",
            plateau="on a stall",
            cosine="to 0 at the end",
        ),
    ] = _about(
        "Lower the rate never, at intervals, smoothly, when the error stalls, or to 0 at the end."
    )
    schedule_factor: Annotated[
        float, _training(schedule=("step", "plateau")), Plain("Rate times")
    ] = _about("What the rate is multiplied by each time.", 0.5, gt=0, le=1)
    schedule_every: Annotated[
        int | None, _training(schedule=("step", "inverse", "plateau")), Plain("Every (epochs)")
    ] = _about("Epochs between steps, until `inverse` halves the rate, or that make a stall.", ge=1)
    momentum_start: Annotated[
        Share, _training(optimizer=("momentum",)), Plain("First momentum")
    ] = _about("The momentum before the switch.", 0.5)
    momentum_switch: Annotated[int, _training(optimizer=("momentum",)), Plain("Until update")] = (
        _about("The update from which the full momentum applies.", 0, ge=0)
    )
    rule: Annotated[
        Literal["exact", "rashid"],
        Choice,
        _training(optimizer=_PER_BATCH),
        Plain("Update rule", exact="gradient", rashid="Rashid's book"),
    ] = _about("`rashid` is the rule in Tariq Rashid's book, which is not the gradient.", "exact")
    freeze: Annotated[tuple[str, ...] | None, Words, TRAINING] = _about(
        "What training leaves alone: `biases`, and layers by number."
    )
    shuffle: Annotated[bool, _training(optimizer=_OF_ROWS_IN_TURN)] = _about(
        "Take the rows in a new order each epoch.", True
    )
    threads: Annotated[int | None, Automatic, TRAINING, Plain("Cores")] = _about(
        "How many cores training may use. The result is the same with any number.",
        ge=1,
        le=64,
    )
    history_mb: Annotated[float, TRAINING, Plain("History (MB)")] = _about(
        "Megabytes of past weights kept for rewinding.", 256, gt=0
    )

    threshold: Annotated[Annotated[float, Field(gt=0, lt=1)] | None, NumberOrText, ANSWERING] = (
        _about("The probability above which the rarer of two classes is answered.")
    )

    @property
    def seed_of_split(self) -> int:
        return self.seed if self.split_seed is None else self.split_seed

    @property
    def is_perceptron(self) -> bool:
        """By name, or by a step output, which no other method can train."""
        if self.optimizer:
            return self.optimizer == "perceptron"
        return self.output_activation == "step"

    @property
    def output(self) -> str | None:
        """The output's function, if it is given or the method leaves no choice."""
        return self.output_activation or ("step" if self.is_perceptron else None)

    def of_dataset(self) -> dict[str, Any]:
        """All that a dataset depends on: settings that agree in this can share one."""
        names = names_in("reading", "example", "data")
        self_guarding = self.optimizer == "bayes"  # against overfitting, with no validation rows
        return {name: getattr(self, name) for name in names if name not in ("preset", "seed")} | {
            "split_seed": self.seed_of_split,
            "output_activation": self.output,  # it decides the target coding
            "validation": 0.0 if self.validation is None and self_guarding else self.validation,
        }

    def given(self) -> dict[str, Any]:
        """The settings that were set explicitly."""
        return {name: getattr(self, name) for name in NAMES if name in self.model_fields_set}

    def changed(self, **changes: Any) -> "Settings":
        """A validated copy. `None` returns a setting to its default."""
        return make_settings(**{**self.given(), **changes})

    def for_other_files(self, date_order: str | None) -> "Settings":
        """The reading settings that describe the data itself and not the layout of one file.
        `date_order` is the one that the training file showed."""
        return make_settings(missing=self.missing, date_order=self.date_order or date_order)

    def differing(self, other: "Settings") -> list[str]:
        """The names of the settings whose values differ."""
        return [name for name in NAMES if getattr(self, name) != getattr(other, name)]

    def applies(self, name: str) -> bool:
        """Whether a setting has any effect beside the others, once they are resolved."""
        if name in _NOT_OF_A_PERCEPTRON and self.is_perceptron:
            return False
        if name == "dropout" and not any(word.isdigit() for word in self.hidden or ()):
            return False  # it takes neurons of dense layers, and leaves image layers whole
        return all(
            getattr(self, other) in values and self.applies(other)
            for other, values in place(name).only.items()
        )

    def in_effect(self, name: str) -> Any:
        """A resolved setting's value, or 0 where it does not apply."""
        return value if (value := getattr(self, name)) and self.applies(name) else 0


NAMES = tuple(Settings.model_fields)


def make_settings(**values: Any) -> Settings:
    """Validate settings from any source, with a plain message for the first fault."""
    for name in values.keys() - set(NAMES):
        near = difflib.get_close_matches(name, NAMES, 1)
        raise InputError(f"There is no setting '{name}'." + "".join(f" Try '{n}'." for n in near))
    try:
        return Settings(**{name: value for name, value in values.items() if value is not None})
    except ValidationError as error:
        fault = error.errors()[0]
        name = str(fault["loc"][0])
        reason = fault["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        raise InputError(f"{label(name)} cannot be {values[name]!r:.60}: {reason}.") from None


def place(name: str) -> Place:
    return next(item for item in Settings.model_fields[name].metadata if isinstance(item, Place))


def names_in(*groups: Group) -> tuple[str, ...]:
    return tuple(name for name in NAMES if place(name).group in groups)


def label(name: str) -> str:
    return name.replace("_", " ").capitalize()


def plain(name: str) -> Plain:
    declared = Settings.model_fields[name].metadata
    return next((item for item in declared if isinstance(item, Plain)), Plain())


def title(name: str) -> str:
    """For a form. `label` keeps close to the keyword, for those who must type it."""
    return plain(name).title or label(name)


def description(name: str) -> str:
    return Settings.model_fields[name].description or ""


def choices(name: str) -> tuple[str, ...]:
    """The words that a setting accepts, if it has a fixed list."""

    def literals(annotation: Any) -> tuple[str, ...]:
        if get_origin(annotation) is Literal:
            return get_args(annotation)
        return tuple(word for inner in get_args(annotation) for word in literals(inner))

    return literals(Settings.model_fields[name].annotation)


def single_type(name: str) -> type | None:
    """bool, int or float, or str for one word from a list. None for any other setting."""
    annotation = Settings.model_fields[name].annotation
    for kind in bool, int, float:
        if annotation in (kind, kind | None):
            return kind
    parts = {get_origin(part) for part in (annotation, *get_args(annotation))}
    return str if Literal in parts and float not in get_args(annotation) else None


def is_switch(name: str) -> bool:
    return single_type(name) is bool


def as_text(value: Any) -> str:
    """A setting's value as a user would type it."""
    if isinstance(value, tuple):
        return ",".join(as_text(item) for item in value) or "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)
