"""Every caption of every lesson, against what its step really does."""

import re

import numpy as np
import pytest

from bpviz.api.runs import TrainedRun
from bpviz.errors import InputError
from bpviz.jobs.setups.rebuilding import Rebuilder
from bpviz.teaching.lessons import built_in, read_lesson, write_lesson


class Shown:
    """A step at its end, with arithmetic of the test's own on its weights."""

    def __init__(self, setup, rebuilder, **settings):
        self.setup, self.course = setup, rebuilder.course(setup, **settings).hurry()
        self.run, self.api = self.course.run, TrainedRun(self.course.project())
        self.curve, self.rebuilder = self.run.curves(), rebuilder
        self.first, self.layers = self.layers_of(self.run.first), self.layers_of(self.run.cursor)
        self.x, self.t = self.run.dataset.inputs("train"), self.run.dataset.targets("train")

    def layers_of(self, moment):
        views = self.run.problem.layout.views(moment.weights)
        return [(np.array(W, float), np.array(b, float)) for W, b in views]

    def shares(self):
        return self.api.probabilities(self.run.dataset.table)

    def right(self, split="validation"):
        return self.api.scores[split]["accuracy"]

    def error(self, split="validation"):
        return self.curve[f"{split}_error"][round(self.run.cursor.epoch)]

    def rival(self, name):
        return Shown(next(s for s in self.setup.beside if s.name == name), self.rebuilder)

    def signals(self, layers=None, function=lambda z: 1 / (1 + np.exp(-z))):
        sums, activations = [], [self.x]
        for W, b in layers or self.layers:
            sums.append(activations[-1] @ W.T + b)
            activations.append(function(sums[-1]))
        return sums, activations

    def dead(self):
        return int((self.signals()[0][0].max(axis=0) <= 0).sum())

    def path(self):
        """Of a network with two weights, one point an update."""
        moments = (self.run.at(n * len(self.x)) for n in range(self.run.cursor.updates + 1))
        return np.array([self.layers_of(moment)[0][0][0] for moment in moments])

    def gaps(self):
        """From each point of the path to the lowest."""
        return self.path() - np.linalg.lstsq(self.x, self.t[:, 0])[0]

    def way_left(self):
        return np.linalg.norm(self.gaps()[-1]) / np.linalg.norm(self.gaps()[0])

    def crossings(self):
        """How often it jumps over the valley's floor."""
        steepest = np.linalg.eigh(self.x.T @ self.x)[1][:, -1]
        return (np.diff(np.sign(self.gaps() @ steepest)) != 0).mean()

    def is_straight(self):
        shares = self.shares()
        odds = np.log(shares[:, 0] / shares[:, 1])
        plane = np.column_stack([c.values for c in self.run.dataset.table.columns[:2]] + [odds**0])
        return np.mean((plane @ np.linalg.lstsq(plane, odds)[0] > 0) == (odds > 0)) > 0.97

    def gradients(self, function, slope):
        """The size of each layer's gradient on a typical row, at the first weights."""
        sums, activations = self.signals(self.first, function)
        shares = np.exp(sums[-1]) / np.exp(sums[-1]).sum(axis=1, keepdims=True)
        delta, sizes = shares - self.t, []
        for at in reversed(range(len(sums))):
            lengths = np.linalg.norm(delta, axis=1) * np.linalg.norm(activations[at], axis=1)
            sizes.insert(0, np.sqrt(np.mean(lengths**2)))
            delta = delta @ self.first[at][0] * slope(sums[at - 1]) if at else None
        return np.array(sizes)

    def by_hand(self):
        (z1, _), (_, a1, a2) = self.signals()
        delta2 = (a2 - self.t) * a2 * (1 - a2)
        delta1 = delta2 @ self.layers[1][0] * a1 * (1 - a1)
        pairs = zip(self.layers, (delta1, delta2), (self.x, a1), strict=True)
        after = [(W - 0.5 * delta.T @ a, b - 0.5 * delta[0]) for (W, b), delta, a in pairs]
        loss, then = (((a - self.t) ** 2).sum() / 2 for a in (a2, self.signals(after)[1][-1]))
        return {
            "x": self.x[0], "t": self.t[0], "z": z1[0, 0], "a": a1[0, 0], "y": a2[0], "loss": loss,
            "delta2": delta2[0, 0], "delta1": delta1[0, 0], "gradient": delta2[0, 0] * a1[0, 0],
            "rate": self.run.settings.learning_rate, "w": self.layers[1][0][0, 0],
            "new": after[1][0][0, 0], "then": then,
        }  # fmt: skip

    def quotes(self, *names):
        """Whether the caption's decimals are these numbers, in order."""
        known = self.by_hand()
        wanted = np.hstack([known[name] for name in names])
        quoted = [float(text) for text in re.findall(r"\d\.\d+", self.setup.caption)]
        return quoted == wanted.round(4).tolist()


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def is_coin(s):
    return s.right("train") < 0.6 and s.error("train") > 0.68


def copies(s):
    (W, b), _ = s.layers
    return (W[0] == W).all() and (b == b[0]).all() and W.any()


def clusters(s):
    shares, digits = (
        s.shares(),
        s.run.dataset.table.columns[-1].values,
    )
    centres = np.array([shares[digits == digit].mean(axis=0) for digit in range(10)])
    return np.mean(np.linalg.norm(shares[:, None] - centres, axis=2).argmin(axis=1) == digits)


def neighbours_agree(W):
    pictures = W.reshape(-1, 8, 8)
    return np.corrcoef(pictures[:, 1:].ravel(), pictures[:, :-1].ravel())[0, 1]


def size(s):
    return s.run.problem.architecture.weight_count


# For each step, the words of its caption that make a claim, and the check of that claim.
CLAIMS = {
    "hidden-layer": [
        {"one straight line": Shown.is_straight, "is enough": lambda s: s.right() > 0.95},
        {"no better than a coin": is_coin},
        {"better, but": lambda s: 0.7 < s.right("train") < 0.92},
        {"Nearly every point": lambda s: min(s.right("train"), s.right()) > 0.96},
        {"one straight line again": Shown.is_straight, "back to a coin": is_coin},
        {"no hidden layer is needed": lambda s: len(s.layers) == 1 and s.right() > 0.96},
    ],
    "by-hand": [
        {"Two inputs go in": lambda s: s.quotes("x", "t")},
        {"that sum": lambda s: s.quotes("z")},
        {"This activation": lambda s: s.quotes("a")},
        {"The loss is": lambda s: s.quotes("y", "loss")},
        {"its delta is positive": lambda s: s.quotes("delta2")},
        {"its own slope": lambda s: s.quotes("delta1")},
        {"gradient is": lambda s: s.quotes("delta2", "a", "gradient")},
        {"goes from": lambda s: s.quotes("rate", "w", "new")},
        {"has fallen": lambda s: s.quotes("loss", "then"), "twelve": lambda s: size(s) == 12},
        {"starts from that loss": lambda s: s.quotes("loss") and s.run.cursor.updates == 1},
        {
            "3,000 of them": lambda s: s.run.cursor.updates == 3000,
            "within 0.02": lambda s: np.abs(s.signals()[1][-1] - s.t).max() < 0.02,
        },
    ],
    "learning-rate": [
        {"two weights": lambda s: size(s) == 2},
        {
            "the right way": lambda s: (np.diff(np.linalg.norm(s.gaps(), axis=1)) < 0).all(),
            "not even halfway": lambda s: s.way_left() > 0.5,
        },
        {
            "within 15 steps": lambda s: s.run.cursor.updates == 15 and s.way_left() < 0.01,
            "shorten": lambda s: (np.diff(np.linalg.norm(np.diff(s.path().T), axis=0)) < 0).all(),
        },
        {"jumps over": lambda s: s.crossings() == 1, "gets there": lambda s: s.way_left() < 0.02},
        {"lands higher": lambda s: (np.diff(np.linalg.norm(s.gaps(), axis=1)) > 0).all()},
        {
            "creeps down": lambda s: s.rival("Rate 0.02").way_left() > 0.5,
            "climbs": lambda s: s.rival("Rate 2.2").way_left() > 1,
        },
    ],
    "momentum": [
        {
            "rise together": lambda s: np.corrcoef(s.x.T)[0, 1] > 0.8,
            "still far": lambda s: s.way_left() > 0.4,
        },
        {
            "zigzags": lambda s: s.crossings() > 0.9,
            "at eleven times": lambda s: (
                Shown(s.setup, s.rebuilder, learning_rate=1.1).way_left() > 1
            ),
        },
        {"80%": lambda s: s.run.settings.momentum == 0.8, "reaches": lambda s: s.way_left() < 0.02},
        {"by the rate, 0.1": lambda s: np.allclose(np.abs(s.path()[1] - s.path()[0]), 0.1, 1e-3)},
        {"barely begun": lambda s: s.right("train") < 0.7},
        {
            "both solve it": lambda s: min(s.right(), s.rival("Momentum").right()) > 0.93,
            "same first weights": lambda s: np.allclose(
                s.first[0][0], s.rival("Plain").first[0][0]
            ),
        },
    ],
    "zero-weights": [
        {"50% everywhere": lambda s: np.allclose(s.shares(), 0.5)},
        {"stays there": lambda s: not any(W.any() for W, _ in s.layers)},
        {"copies of each other": copies, "one straight line": Shown.is_straight},
        {"digit for digit": copies},
        {"nearly every point": lambda s: s.right() > 0.96 and not copies(s)},
    ],
    "vanishing": [
        {"learns these rings well": lambda s: s.right() > 0.96},
        {
            "no better than a coin": is_coin,
            "hardly moves": lambda s: np.abs(s.layers[0][0] - s.first[0][0]).max() < 0.01,
        },
        {
            "under a thousandth": lambda s: (
                (g := s.gradients(sigmoid, lambda z: sigmoid(z) * sigmoid(-z)))[0] < g[-1] / 1000
            )
        },
        {
            "a factor of ten": lambda s: (
                (g := s.gradients(lambda z: z.clip(0), lambda z: z > 0)).max() < 10 * g.min()
            )
        },
        {"learn the rings": lambda s: s.right() > 0.96 and len(s.layers) == 7},
    ],
    "dead-relus": [
        {"all eight are active": lambda s: s.dead() == 0, "learnt": lambda s: s.right() > 0.96},
        {"all eight die": lambda s: s.dead() == 8},
        {
            "Going back to 0.1": lambda s: s.run.settings.learning_rate == 0.1,
            "never move again": lambda s: np.array_equal(
                s.layers[0][0], s.layers_of(s.run.at(40 * len(s.x)))[0][0]
            ),
        },
        {"not even Adam": lambda s: s.dead() == 4 and (s.layers[0][1] == -1.5).all()},
        {"recovers": lambda s: s.right() > 0.96},
    ],
    "overfitting": [
        {
            "only 80": lambda s: len(s.x) == 80,
            "falls on both": lambda s: max(s.error("train"), s.error()) < 0.4,
        },
        {
            "goes on falling": lambda s: s.error("train") < s.curve["train_error"][30] / 2,
            "more than doubles": lambda s: s.error() > 2 * s.curve["validation_error"][30],
        },
        {"lowest validation error": lambda s: s.error() == s.curve["validation_error"].min()},
        {"under half": lambda s: s.error() < s.rival("No cure").error() / 2},
        {
            "Most edges fade": lambda s: (
                np.mean(np.hstack([W.ravel() for W, _ in s.layers]) == 0) > 0.6
            ),
            "far better": lambda s: s.error() < s.rival("No cure").error() * 0.6,
        },
        {
            "40%": lambda s: s.run.settings.dropout == 0.4,
            "far lower": lambda s: s.error() < s.rival("No cure").error() * 0.6,
        },
        {
            "1,000 training points": lambda s: len(s.x) == 1000,
            "stay close": lambda s: s.error() < 1.4 * s.error("train") and s.right() > 0.87,
        },
    ],
    "digits": [
        {"one time in ten": lambda s: 0.04 < s.right() < 0.17, "64": lambda s: s.x.shape[1] == 64},
        {"over 90%": lambda s: s.right() > 0.92},
        {
            "start as noise": lambda s: abs(neighbours_agree(s.first[0][0])) < 0.1,
            "patches": lambda s: neighbours_agree(s.layers[0][0]) > 0.25,
        },
        {"a cluster of its own": lambda s: clusters(s) > 0.95},
        {"a little lower": lambda s: 0 < s.right("train") - s.right("test") < 0.06},
        {"add up to 100%": lambda s: np.allclose(s.shares().sum(1), 1)},
    ],
    "convolution": [
        {"2,410 weights": lambda s: size(s) == 2410},
        {"6 × 6": lambda s: s.run.problem.architecture.layers[0].shape[:2] == (6, 6)},
        {"leaves 3 × 3": lambda s: s.layers[1][0].shape == (10, 3 * 3 * 8)},
        {"both signs": lambda s: (s.layers[0][0].min(1) * s.layers[0][0].max(1) < -0.1).sum() > 4},
        {
            "810 weights, a third": lambda s: (
                size(s) == 810 and round(size(s.rival("Dense")) / 810) == 3
            ),
            "about as well": lambda s: abs(s.right("test") - s.rival("Dense").right("test")) < 0.02,
        },
    ],
}


@pytest.mark.parametrize("name", built_in())
def test_what_each_caption_claims_really_happens(name):
    steps, rebuilder, failed = read_lesson(built_in()[name]).steps, Rebuilder(), []
    for step, claims in zip(steps, CLAIMS[name], strict=True):
        # Another processor rounds differently, and so does another precision.
        for settings in {}, {"dtype": "float64"}:
            shown = Shown(step, rebuilder, **settings)
            failed += [w for w, holds in claims.items() if not (w in step.caption and holds(shown))]
    assert not failed


def test_a_lesson_is_the_same_once_written_out(tmp_path):
    for path in built_in().values():
        write_lesson(lesson := read_lesson(path), tmp_path / "copy.toml")
        assert read_lesson(tmp_path / "copy.toml") == lesson


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("title = 'A", "cannot be read"),
        ("title = 'A'\nsteps = 3", r"needs \[\[steps"),
        ("title = 'A'\n[[steps]]\ndata = 'example:xor'", "steps 1 caption"),
        ("title = 'A'\n[[steps]]\ncaption = 'B'\ndata = 'example:xor'\nrun = 'ls'", "steps 1 run"),
        ("title = 'A'\n[[steps]]\ncaption = 'B'\ndata = 'a'\nbeside = ['C']", "no earlier step"),
        ("title = 'A'\n[[steps]]\ncaption = 'B'\ndata = 'a'\nat = -1", r"\(steps 1 at: it should"),
        ("title = 'A'\n[[steps]]\ncaption = 'B'\ndata = 'example:mons'", "Step 1 .* no example"),
        ("title = 'A'\ndata = 'a'\n[[steps]]\ncaption = 'B'\nsettings.hiden = 3", "Try 'hidden'"),
    ],
)
def test_a_faulty_lesson_is_refused_with_the_cause(tmp_path, text, cause):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_lesson(tmp_path / "mine.toml")
