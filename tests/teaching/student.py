"""A student who knows the textbook's formulas, and reads the numbers off the page."""

import math
import re

import numpy as np

from bpviz.teaching.practice.pages import turn_page
from bpviz.teaching.walkthrough.document import Formula
from tests.kernels import oracle


def kernel_value(walk, place):
    """What the code that trains has for a question."""
    kind, subject = place
    if kind == "L":
        return walk.loss
    if kind in "zaδ":
        return float(
            getattr(walk.signals[subject.layer - 1], kind.replace("δ", "delta"))[subject[1]]
        )
    at, step = subject.position(walk.architecture), walk.step
    if kind == "g":
        decay = 0 if walk.settings.optimizer == "adamw" else walk.decay_on(subject)
        return float(step.gradient[at] + decay * walk.weights[at])
    if kind == "u":
        return float(step.unpulled[at])
    if kind in ("gradient", "w"):
        return float((walk.gradient if kind == "gradient" else step.weights)[at])
    return float(step.end.optimizer_arrays[int(kind == "v"), at])


class Student:
    def __init__(self, practice, write, reads_own=False):
        """`write` rounds an answer. With `reads_own`, that rounded answer is used from then on."""
        self.practice, self.walk = practice, practice.walk
        self.write, self.reads_own, self.notes = write, reads_own, {}

    def answer(self, slip=""):
        question = self.practice.question
        mark = self.practice.answer(text := self.write(self.work(slip), question))
        if self.reads_own and mark.outcome == "right":
            self.notes[question.symbol] = float(text)
        return mark

    def work(self, slip=""):
        practice = self.practice
        blocks = turn_page(practice, len(practice.marks)).blocks
        line = next(b.markup for b in blocks if isinstance(b, Formula) and not b.general)
        pairs = (each.split(" = ") for each in line.split(",  ")[1:])
        self.given = {
            name: self.notes.get(name, float(text.replace("−", "-"))) if "^" in name
            else float(text.replace("−", "-"))
            for name, text in pairs
        }  # fmt: skip
        self.slip, (kind, self.subject) = slip, practice.question.place
        self.function = self.walk.layer(self.subject.layer - 1).activation
        value = getattr(self, {"δ": "delta", "u": "w", "L": "loss"}.get(kind, kind))()
        return -value if slip == "wrong sign" and kind not in "uw" else value

    def all(self, pattern):
        return np.array([value for name, value in self.given.items() if re.match(pattern, name)])

    def own(self, letter):
        return self.given[f"{letter}_{{{self.subject[1] + 1}}}^{{({self.subject.layer})}}"]

    def z(self):
        bias = 0 if self.slip == "forgotten bias" else self.all("b_").sum()
        return self.all("w_") @ self.all("[aãx]_") + self.given.get("r", 0) + bias

    def a(self):
        if self.slip == "forgotten activation":
            return self.own("z")
        if self.function == "softmax":
            return math.exp(self.own("z")) / (np.exp(self.all("z_")).sum() + self.given.get("r", 0))
        return float(oracle.FUNCTIONS[self.function](np.array(self.own("z"))))

    def loss(self):
        t, a, rest, name = (
            self.all("t_"),
            self.all("a_"),
            self.given.get("r", 0),
            self.walk.settings.loss,
        )
        if name == "cross_entropy":
            parts = t[t > 0] @ np.log(a[t > 0])
            if self.function != "softmax":
                parts += (1 - t[t < 1]) @ np.log(1 - a[t < 1])
            return -(parts + rest) * self.given.get("c", 1)
        half = 0.5 if name == "squared" and self.slip != "missing ½" else 1
        return half * (((t - a) ** 2).sum() + rest) * self.given.get("c", 1)

    def delta(self):
        a, settings = self.own("a"), self.walk.settings
        if self.subject.layer < len(self.walk.signals):
            w, passed = self.all("w_"), self.all("[δe]_")
            mask = self.all("m_").prod() / (1 - self.given.get("p", 0))
            if self.slip == "updated weight":
                w = w - settings.learning_rate * passed * a * mask
            error = (w @ passed + self.given.get("r", 0)) * mask
        else:
            scale = self.given.get("c", 1) * (2 if settings.loss == "sum_squared" else 1)
            error = scale * (a - self.given[f"t_{{{self.subject[1] + 1}}}"])
            if settings.loss == "cross_entropy":
                return error
            if self.function == "softmax" and self.slip != "forgotten slope":
                mean = self.all("a_") @ (self.all("a_") - self.all("t_")) + self.given.get("r", 0)
                return a * (error - scale * mean)
        if self.slip == "forgotten slope":
            return error
        if self.function == "gelu":
            z, f = self.own("z"), oracle.FUNCTIONS["gelu"]
            return error * (f(np.array(z + 1e-6)) - f(np.array(z - 1e-6))) / 2e-6
        slopes = {
            "sigmoid": a * (1 - a), "tanh": 1 - a * a, "relu": a > 0, "linear": 1,
            "leaky_relu": 1 if a > 0 else 0.01, "softsign": (1 - abs(a)) ** 2,
        }  # fmt: skip
        return error * slopes[self.function]

    def gradient(self):
        return self.own("δ") * (1 if self.slip == "forgotten input" else self.all("[aãx]_").prod())

    def g(self):
        given, rows = self.given, 1 if self.slip == "sum for mean" else self.given.get("n", 1)
        decay = 0 if self.slip == "forgotten decay" else given.get("λ", 0) * self.all("[wb]_").sum()
        return self.all("⟦|g_")[0] / rows + given.get("r", 0) + decay

    def velocity(self):
        rate = 1 if self.slip == "forgotten rate" else self.given["η"]
        return self.given["m"] * self.given["old v"] + rate * self.given["g"]

    def m(self):
        return 0.9 * self.given["old m"] + 0.1 * self.given["g"]

    def v(self):
        power = 1 if self.slip == "not squared" else 2
        return 0.999 * self.given["old v"] + 0.001 * self.given["g"] ** power

    def w(self):
        if (u := self.given.get("u")) is not None:
            pull = self.given["s"] * (-1 if self.slip == "wrong sign" else 1)
            return np.sign(u) * max(abs(u) - pull, 0)
        given, (w,) = self.given, self.all("[wb]_")
        rate = 1 if self.slip == "forgotten rate" else given.get("η", 1)
        direction = given.get("g", given.get("v"))
        if "t" in given:
            t = math.inf if self.slip == "forgotten correction" else given["t"]
            direction = given["m"] / (1 - 0.9**t) / (math.sqrt(given["v"] / (1 - 0.999**t)) + 1e-8)
        sign = 1 if self.slip == "wrong sign" else -1
        return w + sign * rate * direction - given.get("η", 0) * given.get("λ", 0) * w


def to_figures(figures):
    """A new weight gets that many figures of its change."""

    def write(value, question):
        change = abs(value - question.anchor)
        if question.place.kind not in "uw" or not change:
            return f"{value:.{figures - 1}e}"
        return f"{value:.{max(figures - 1 - math.floor(math.log10(change)), 0)}f}"

    return write
