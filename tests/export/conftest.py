"""Models of every kind, each with raw rows and the app's answers to them."""

import functools
import shutil
import sys
from dataclasses import dataclass, replace

import numpy as np
import pytest

from bpviz.data.encoder import Encoder
from bpviz.data.features import Feature, Source
from bpviz.data.table import Column, Table
from bpviz.engine.fixed import FixedNetwork
from bpviz.engine.layout import layout_of
from bpviz.model import Member, Model
from bpviz.model.calibration import Calibration
from bpviz.model.error_bars import ErrorBars
from bpviz.model.threshold import Threshold
from bpviz.network.activations import HIDDEN_ACTIVATIONS
from bpviz.network.architecture import build_architecture

HOSTILE = (
    "say \"hi\" 'there'",
    "two\nlines\\",
    "*/ int x; /*",
    "what??/",
    "=1+1",
    "<b>bold</b> &amp;",
    "温度 ℃",
    "<r><t>x</t></r>",
    '"""$prefix {0} %s @',
    "bell\a _x0041_",
    "*",
)
ROWS = 24


@dataclass
class Case:
    model: Model
    table: Table

    @property
    def answers(self):
        return self.model.predict(self.table).values

    @property
    def classes(self):
        encoder = self.model.encoder
        if not encoder.classes:
            return None
        return [encoder.classes[i] for i in self.model.predict(self.table).predicted]

    @property
    def rows(self):
        """Labels or None for categories; floats for the rest, with dates as days."""
        columns = [
            [c.text(r) or None for r in range(ROWS)] if c.kind == "category" else c.values.tolist()
            for c in self.table.columns
        ]
        return [list(row) for row in zip(*columns, strict=True)]

    @property
    def tolerance(self):
        network = self.model.network
        return 1e-4 if network.dtype == "float32" or network.architecture.convolutional else 1e-8

    def check(self, answers, classes):
        encoder = self.model.encoder
        unit = np.abs(self.answers) + 1 if encoder.log_shift else np.abs(encoder.target_scale or 1)
        assert np.shape(answers) == self.answers.shape
        assert (np.ptp(self.answers, axis=0) / unit).max() > 0.01, "the rows tell nothing apart"
        assert (np.abs(answers - self.answers) / unit).max() < self.tolerance
        assert classes == self.classes

    def check_ends(self, ends):
        """The low and the high ends, or None from an export that has none."""
        assert (ends is not None) == bool(self.model.error_bars)
        if ends is not None:
            wanted = np.array(self.model.interval(self.table))
            np.testing.assert_allclose(ends, wanted, self.tolerance, self.tolerance, strict=True)


def numbers(*names):
    return [Source(name, "number", low=-2, high=9, typical=3.5) for name in names]


def features_of(sources):
    for index, source in enumerate(sources):
        name, middle = source.name, source.typical
        if source.kind == "category":
            for code, label in enumerate(source.labels):
                yield Feature(f"{name} = {label}", index, "is", code, 0.0, 0.5, 2.0)
            continue
        span = source.high - source.low
        yield Feature(name, index, "value", 0, middle + span / 7, middle, 3 / span)
        if source.kind == "date":
            for period in 365.2425, 1.0:
                yield Feature(f"{name} {period} sin", index, "sin", period, 0.0, -1.0, 0.5)
                yield Feature(f"{name} {period} cos", index, "cos", period, 0.0, -1.0, 0.5)
        if source.sentinels:
            yield Feature(f"{name} missing", index, "missing")


def column_of(source, random):
    if source.kind == "category":
        labels = (*source.labels, "never seen")
        codes = random.permutation(np.arange(ROWS) % (len(labels) + 1) - 1)
        return Column(source.name, "category", codes.astype(np.int32), labels)
    values = random.uniform(source.low, source.high, ROWS)
    values = np.round(values * 8) / 8 if source.kind == "date" else values
    odd = [np.nan, np.nan, *source.sentinels]
    values[random.choice(ROWS, len(odd), replace=False)] = odd
    return Column(source.name, source.kind, values)


def make_case(
    sources,
    hidden,
    activations,
    dtype="float64",
    bias=True,
    origin="Run 1, epoch 7",
    features=None,
    **outputs,
):
    random = np.random.default_rng(5)
    outputs.setdefault("targets", ("kind",))
    encoder = Encoder(
        inputs=tuple(sources),
        features=tuple(features or features_of(sources)),
        task="classify" if "classes" in outputs else "regress",
        columns={s.name: s.kind for s in sources} | dict.fromkeys(outputs["targets"], "number"),
        **outputs,
    )
    sizes = len(encoder.features), len(encoder.output_names)
    architecture = build_architecture(
        *sizes, hidden, activations[:-1], activations[-1], bias, encoder.image
    )
    values = random.normal(0, 0.5, architecture.weight_count)
    network = FixedNetwork(architecture, layout_of(architecture).expand(values, dtype))
    model = Model(encoder, network, origin)
    columns = tuple(column_of(source, random) for source in sources)
    if features:
        columns[1].values[0] = 0  # which has no logarithm, and divides nothing
    return Case(model, Table("rows", columns))


def quantities(*names, offset=40.0, scale=7.0):
    return {
        "targets": names,
        "target_offset": tuple(offset - 90 * n for n in range(len(names))),
        "target_scale": tuple(scale * (n + 1) for n in range(len(names))),
        "target_sentinels": ((),) * len(names),
    }


PLAIN, ABC = numbers("a", "b", "c"), ("x", "y", "z")
COLOUR = Source("colour", "category", ("Red", "blue", "red", "1.5", "007"), high=4)
MIXED = [
    COLOUR,
    replace(PLAIN[0], sentinels=(-200.0, 9999.0)),
    Source("when", "date", low=19000, high=20000, typical=19500.3),
    Source("empty", "category"),
    replace(PLAIN[1], sentinels=(100.0,), replacement=-1.5),
]
MAP = [Source("north", "number", low=4864745.1, high=4864745.9, typical=4864745.5), PLAIN[0]]
# Of these columns, `a` has no plain input, and both go below 0 and have gaps and sentinels.
FURTHER = [
    *(feature for feature in features_of(MIXED) if feature.source != 1),
    *(
        Feature(f"{op} {argument} ²", source, op, argument, 0.7, 0.2, scale, other)
        for op, source, other, argument, scale in [
            ("power", 1, -1, 2, 0.02),
            ("power", 4, -1, -3, 0.01),
            ("power", 1, -1, 0.5, 0.6),
            ("product", 1, 4, 0, 0.03),
            ("ratio", 4, 1, 0, 0.1),
            ("sine", 1, -1, 0, 1.0),
            ("cosine", 4, -1, 0, 1.0),
            ("log", 1, -1, 0, 0.5),
            ("log", 4, -1, 1.5, 0.5),
        ]
    ),
]
PIXELS = numbers(*(f"p{n}" for n in range(12 * 15)))
EVERY_ACTIVATION = [*reversed(HIDDEN_ACTIVATIONS), "linear"]
EVERY_LAYER = ["9"] * len(HIDDEN_ACTIVATIONS)

# name: sources, hidden layers, activations, and the rest of make_case's arguments
DENSE = {
    "softmax": (PLAIN, ["5"], ["tanh", "softmax"], {"classes": ABC, "dtype": "float32"}),
    "binary": (PLAIN, ["3"], ["relu", "sigmoid"], {"classes": ("no", "yes"), "single": True}),
    "clipped": (
        *(PLAIN, [], ["linear"]),
        {"classes": ("0", "1"), "numeric_classes": True, "single": True, "low": -1.0},
    ),
    "soft": (PLAIN, ["4"], ["sigmoid"] * 2, {"classes": ABC, "low": 0.01, "high": 0.99}),
    "negative_shares": (PLAIN, [], ["linear"], {"classes": ABC, "bias": False}),
    "activations": (PLAIN, EVERY_LAYER, EVERY_ACTIVATION, quantities("u", "v")),
    "activations32": (PLAIN, EVERY_LAYER, EVERY_ACTIVATION, quantities("u") | {"dtype": "float32"}),
    "mixed": (MIXED, ["6"], ["tanh", "linear"], quantities("u", "v", "w") | {"bias": False}),
    "further": (MIXED, ["6"], ["tanh", "linear"], quantities("u") | {"features": FURTHER}),
    "counts": (PLAIN, [], ["linear"], quantities("n", "v", offset=0.0) | {"non_negative": ("n",)}),
    "only_categories": ([COLOUR], [], ["softmax"], quantities("u", "v")),
    "one_input": (PLAIN[:1], ["1"], ["softsign", "leaky_relu"], quantities("u", scale=1e20)),
    "map": (MAP, ["4"], ["tanh", "linear"], quantities("e", offset=7e6) | {"dtype": "float32"}),
    "hostile": (
        [*numbers(*HOSTILE[1:], "input"), Source(HOSTILE[0], "category", HOSTILE)],
        *(["4"], ["tanh", "softmax"]),
        {"classes": HOSTILE, "targets": ("=cmd|' */",), "origin": " ".join(HOSTILE)},
    ),
    "hostile_targets": (PLAIN, [], ["linear"], quantities(*HOSTILE)),
}
PICTURES = {
    "convolution": (
        *(PIXELS, ["conv3x3", "maxpool2", "conv2x2", "meanpool2", "4"]),
        ["leaky_relu", "tanh", "softsign", "softmax"],
        {"classes": ABC, "image": (12, 15)},
    ),
    "pooling_first": (
        *(PIXELS, ["meanpool2", "conv2x3"], ["sigmoid", "linear"]),
        quantities("u") | {"image": (12, 15), "dtype": "float32", "bias": False},
    ),
}


def tied_step():
    """For some colours the sum is 0 by hand, and rounding leaves it just above."""
    features = [Feature(label, 0, "is", code) for code, label in enumerate(COLOUR.labels)]
    case = make_case([COLOUR], [], ["step"], classes=("no", "yes"), single=True)
    model = replace(case.model, encoder=replace(case.model.encoder, features=tuple(features)))
    architecture = model.network.architecture
    weights = layout_of(architecture).expand([0.1 + 0.2, 1, 0.3, -1, 0.1 * 3, -0.3], "float64")
    return Case(replace(model, network=FixedNetwork(architecture, weights)), case.table)


def logarithms(*names):
    coding = quantities(*names, offset=0.5, scale=0.4)
    return coding | {
        "target_offset": (0.5, 9.0)[: len(names)],
        "log_shift": (1.5, 0.0)[: len(names)],
        "ceiling": 16_000.0,
    }


def committee(*cases):
    shares = np.arange(len(cases), 0, -1) / sum(range(len(cases) + 1))
    members = [
        Member(c.model.encoder, c.model.network, s) for c, s in zip(cases, shares, strict=True)
    ]
    return Case(replace(cases[0].model, committee=tuple(members)), cases[0].table)


def with_threshold(case, rare):
    """At a level that splits the rows otherwise than a half does."""
    level = float(np.quantile(case.answers[:, rare], 0.3).round(4))
    model = replace(case.model, calibration=Calibration(Threshold(rare, level)))
    assert (model.predict(case.table).predicted != case.answers.argmax(axis=1)).any()
    return Case(model, case.table)


def with_bars(case):
    encoder, random = case.model.encoder, np.random.default_rng(2)
    count = len(encoder.targets)
    coding = {"target_offset": (-2.0,) * count, "target_scale": (3.0,) * count}
    own = replace(encoder, log_shift=(0.0,) * count, non_negative=(), ceiling=None, **coding)
    shape = build_architecture(len(encoder.features), count, ["16", "7"], ["relu"], "sigmoid")
    weights = layout_of(shape).expand(random.normal(0, 0.2, shape.weight_count), case.model.dtype)
    factors = np.outer([0.7, 1.3, 2.6], np.arange(1, count + 1))
    bars = ErrorBars(Member(own, FixedNetwork(shape, weights)), np.array([0.5, 0.8, 0.95]), factors)
    return Case(replace(case.model, calibration=Calibration(error_bars=bars)), case.table)


def mixed_committee(order):
    shared = {"non_negative": (HOSTILE[2],), "dtype": "float32"}
    plain, log = quantities(*HOSTILE[2:4], offset=95.0, scale=2.0), logarithms(*HOSTILE[2:4])
    members = [
        make_case(MIXED, ["12", "5"], ["softsign", "gelu", "linear"], **log, **shared),
        make_case(MIXED, [], ["linear"], bias=False, **plain, **shared),
        make_case(MIXED, ["4"], ["tanh", "linear"], **plain, **shared),
    ]
    return with_bars(committee(*members[::order]))


def voting_committee():
    two = {"classes": HOSTILE[1:3]}
    members = [
        make_case(PLAIN, ["3"], ["relu", "sigmoid"], single=True, **two),
        make_case(PLAIN, ["5", "4"], ["tanh", "gelu", "softmax"], **two),
        make_case(PLAIN, ["4"], ["tanh", "tanh"], low=-1.0, **two),
    ]
    return with_threshold(committee(*members), 0)


def autoencoder():
    case = make_case(
        PLAIN, ["4", "2", "4"], ["gelu", "linear", "gelu", "linear"], **quantities(*"abc")
    )
    encoder = replace(case.model.encoder, autoencodes=True, non_negative=("c",))
    return Case(replace(case.model, encoder=encoder), case.table)


def logarithmic():
    coding = logarithms("u", "v") | {"non_negative": ("u",)}
    return with_bars(make_case(PLAIN, ["4"], ["tanh", "linear"], **coding))


# Models that are more than one plain network.
WHOLE = {
    "tied_step": tied_step,
    "logarithm": logarithmic,
    "autoencoder": autoencoder,
    "counts_with_bars": lambda: with_bars(case_named("counts")),
    "threshold": lambda: with_threshold(case_named("binary"), 1),
    "committee_log_first": lambda: mixed_committee(1),
    "committee_log_last": lambda: mixed_committee(-1),
    "committee_threshold": voting_committee,
    "committee_classes": lambda: committee(case_named("soft"), case_named("negative_shares")),
}
WHOLE_PICTURES = {"picture_with_bars": lambda: with_bars(case_named("pooling_first"))}
EVERY_CASE = [*DENSE, *WHOLE, *PICTURES, *WHOLE_PICTURES]


@functools.cache
def case_named(name):
    if make := (WHOLE | WHOLE_PICTURES).get(name):
        return make()
    *shape, rest = (DENSE | PICTURES)[name]
    return make_case(*shape, **rest)


@pytest.fixture(scope="session")
def cases():
    return {name: case_named(name) for name in EVERY_CASE}


@pytest.fixture(params=[*DENSE, *WHOLE])
def dense_case(request):
    return case_named(request.param)


@pytest.fixture(params=EVERY_CASE)
def case(request):
    return case_named(request.param)


@pytest.fixture(scope="session")
def program():
    """The path of a program; the test is skipped where it is absent."""

    def find(name):
        if sys.platform != "linux" and name in ("gcc", "g++", "size"):
            pytest.skip("the C tests use the flags and libraries of GCC on Linux")
        return shutil.which(name) or pytest.skip(f"{name} is not installed")

    return find


@pytest.fixture(scope="session")
def manual(request):
    """The code block that follows a heading of the exports page."""
    page = (request.config.rootpath / "docs" / "exports.md").read_text("utf-8")
    return lambda heading: page.split(f"# {heading}\n")[1].split("```")[1].split("\n", 1)[1]
