"""The lines of the script, in the names of Step by step. Only what a run uses is written."""

import math
import textwrap

from bpviz.analysis.frozen import Frozen
from bpviz.analysis.naming import Neuron, neuron_name
from bpviz.export.source_text import shortened
from bpviz.kernels.plan import ADAM_BETA1, ADAM_BETA2, ADAM_EPSILON, L1_MEMORY, WARM_UP
from bpviz.network.activations import GELU_CUBE, LEAK
from bpviz.teaching.script.course import Course
from bpviz.training.recipe import batch_rows

_GELU = f"np.tanh((2 / np.pi) ** 0.5 * (z + {GELU_CUBE} * z**3))"
# Each function of z, and its slope in z and a.
FUNCTIONS = {
    "sigmoid": ("1 / (1 + np.exp(-z))", "a * (1 - a)"),
    "tanh": ("np.tanh(z)", "1 - a**2"),
    "relu": ("np.maximum(0, z)", "a > 0"),
    "leaky_relu": (f"np.maximum({LEAK} * z, z)", f"np.where(a > 0, 1, {LEAK})"),
    "gelu": (
        f"z / 2 * (1 + {_GELU})",
        f"(1 + (u := {_GELU})) / 2 * (\n"
        f"    1 + z * (1 - u) * (2 / np.pi) ** 0.5 * (1 + 3 * {GELU_CUBE} * z**2))",
    ),
    "softsign": ("z / (1 + abs(z))", "(1 - abs(a)) ** 2"),
    "linear": ("z", "1"),
    "softmax": ("(e := np.exp(z - z.max(axis=0))) / e.sum(axis=0)", ""),
}
_RATES = {
    "step": "{rate} * {factor} ** (epoch // {every})",
    "inverse": "{rate} / (1 + epoch / {every})",
    "plateau": "{rate} * {factor} ** sum(epoch >= e for e in {stalls})  # where bpviz saw a stall",
    "cosine": f"{{rate}} * min(way / {WARM_UP}, (1 + np.cos(np.pi * way)) / 2)",
}
_SCRAMBLE = """\
def scramble(n):  # bpviz's random numbers: only needed to repeat its run exactly
    for shift, factor in (16, 0x21F0AAAD), (15, 0x735A2D97), (15, 1):
        n = (n % 2**32 ^ n % 2**32 >> shift) * factor % 2**32
    return n
"""
_SHUFFLE = """\
def batches(epoch):  # the rows, shuffled as bpviz does it
    order, key = np.arange(len(X)), scramble(scramble(seed + 1) + epoch)
    for i in range(len(X)):
        j = scramble(key + i * 0x61C88647) * (i + 1) >> 32
        order[i], order[j] = order[j], order[i]
    return np.split(order, range(batch, len(X), batch))
"""
_MASK = """\
def mask(k, update, count):  # m / (1 - p) for each neuron and row, drawn as bpviz does it
    j, row = np.indices((len(W[k]), count), np.int64) * 0x61C88647
    key = scramble(scramble(scramble(scramble(~seed) + update) + row) + k)
    return (scramble(key + j) >= int(p * 2**32)) / (1 - p)
"""
_PULLS = {
    "sgd": "rate * l1",
    "momentum": "rate * l1 / (1 - momentum)",
    "adam": f'rate * l1 / np.maximum(np.sqrt(v["W", k] / (1 - {ADAM_BETA2}**update)) + '
    f"{ADAM_EPSILON}, l1)",
}
_IN_ORDER = "np.split(np.arange(len(X)), range(batch, len(X), batch))"


def _indented(lines: list[str]) -> list[str]:
    return [textwrap.indent(line, "    ") for line in lines]


class Code:
    def __init__(self, course: Course) -> None:
        self.course, self.problem, self.settings = course, course.problem, course.settings
        self.layers, self.bias = self.problem.architecture.layers, self.problem.architecture.bias
        self.frozen = Frozen.of(self.settings, self.problem.architecture)
        self.method, self.decay = self.settings.optimizer, self.settings.weight_decay
        never_stalled = self.settings.schedule == "plateau" and not course.stalls
        self.schedule = "constant" if never_stalled else self.settings.schedule
        self.batch = batch_rows(self.settings, self.problem.rows)
        self.shuffles = self.settings.shuffle and self.batch < self.problem.rows
        self.l1, self.dropout = map(self.settings.in_effect, ("l1", "dropout"))
        self.mid_epoch = course.end.seen % self.problem.rows > 0

    def text(self, imports: str, numbers: list[str]) -> str:
        """`numbers` are the lines that give X, T, W and b."""
        architecture, encoder = self.problem.architecture, self.problem.dataset.encoder
        inputs = shortened([repr(feature.name) for feature in encoder.features])
        last = [Neuron(len(self.layers), unit) for unit in range(self.layers[-1].units)]
        outputs = shortened([repr(neuron_name(each, architecture, encoder)) for each in last])
        lines = [
            f'"""A neural network exported by bpviz. This script trains it: {architecture}, '
            f"{self.method}.",
            'Checksum ........: once you edit this file, a later export does not replace it."""',
            f"{imports}import numpy as np",
            "",
            *self._constants(),
            *self._functions(),
            "",
            *self._forward(),
            "",
            "def train():",
            *_indented(self._train()),
            "",
            *[_SCRAMBLE] * bool(self.shuffles or self.dropout),
            *[_SHUFFLE] * self.shuffles,
            *[_MASK] * bool(self.dropout),
            "# The training rows as the network sees them, and the first weights W[k][to, from].",
            f"# X holds {inputs}; T holds {outputs}.",
            *numbers,
            "train()",
            'print("W =", W, "b =", b, sep="\\n")' if self.bias else 'print("W =", W)',
        ]
        return "\n".join(lines) + "\n"

    def _constants(self) -> list[str]:
        settings, end = self.settings, self.course.end
        values = {
            "rate" if self.schedule == "constant" else "first_rate": settings.learning_rate,
            "batch": self.batch,
        }
        if self.method == "momentum" and not settings.momentum_switch:
            values["momentum"] = settings.momentum
        if self.decay:
            values["decay"] = self.decay
        if self.l1:
            values["l1"] = self.l1
        if self.dropout:
            values["p"] = self.dropout
        if self.shuffles or self.dropout:
            values["seed"] = settings.seed
        if self.mid_epoch:
            values["last_update"] = end.updates
        values["epochs"] = math.ceil(end.epoch)
        names = list(values)
        lines = [
            f"{', '.join(few)} = {', '.join(repr(values[name]) for name in few)}"
            for few in (names[at : at + 4] for at in range(0, len(names), 4))
        ]
        if self.course.is_best:
            lines[-1] += "  # where bpviz found the lowest validation error"
        if self.problem.class_weights:
            weights = list(map(float, self.problem.class_weights))
            lines.append(f"class_weights = np.array({weights})")
        return lines

    def _functions(self) -> list[str]:
        names = {at: layer.activation for at, layer in enumerate(self.layers, 1)}
        sloped = dict(names)
        if self.problem.loss.of_probabilities or self.layers[-1].function.joint:
            sloped.popitem()
        lines = []
        for name in dict.fromkeys(names.values()):
            lines.append(f"def {name}(z): return {FUNCTIONS[name][0]}")
            if name in sloped.values():
                lines.append(f"def {name}_slope(z, a): return {FUNCTIONS[name][1]}")
        tables = {"f": [f"{at}: {name}" for at, name in names.items()]}
        if sloped:
            tables["slope"] = [f"{at}: {name}_slope" for at, name in sloped.items()]
        written = ", ".join("{" + ", ".join(each) + "}" for each in tables.values())
        return [*lines, f"{', '.join(tables)} = {written}"]

    @property
    def _entering(self) -> str:
        return "(a[k - 1] * kept.get(k - 1, 1))" if self.dropout else "a[k - 1]"

    def _forward(self) -> list[str]:
        given = "x, kept={}" if self.dropout else "x"
        return [
            f"def forward({given}):  # k is the layer; x, z and a have a column for each row",
            "    z, a = {}, {0: x}",
            "    for k in W:",
            f"        z[k] = W[k] @ {self._entering}" + (" + b[k]" if self.bias else ""),
            "        a[k] = f[k](z[k])",
            "    return z, a",
        ]

    def _train(self) -> list[str]:
        settings = self.settings
        switches = self.method == "momentum" and settings.momentum_switch
        counts = self.mid_epoch or switches or self.dropout or self.method in ("adam", "adamw")
        state = {"update": "0"} if counts else {}
        if self.method != "sgd":
            state |= dict.fromkeys("v" if self.method == "momentum" else "mv", "{}")
        if self.l1:
            state["g_bar"] = "{}"
        if self.schedule == "cosine":
            state["seen"] = "0"
        epoch: list[str] = []
        batch = ["(z, a), t = forward(X[rows].T), T[rows].T"]
        if self.dropout:
            batch = [
                f"kept = {{k: mask(k, update, len(rows)) for k in range(1, {len(self.layers)})}}",
                "(z, a), t = forward(X[rows].T, kept), T[rows].T",
            ]
        batch = [*["update += 1"] * bool(counts), *batch, *self._backward()]
        if switches:
            early, switch = settings.momentum_start, settings.momentum_switch
            batch.append(f"momentum = {early} if update < {switch} else {settings.momentum}")
        if self.schedule == "cosine":
            whole = f"({settings.epochs} * len(X))"
            batch += ["seen += len(rows)", f"way = (seen - len(rows) / 2) / {whole}"]
        if formula := _RATES.get(self.schedule or ""):
            rate = formula.format(
                rate="first_rate", factor=settings.schedule_factor, every=settings.schedule_every,
                stalls=self.course.stalls,
            )  # fmt: skip
            (batch if self.schedule == "cosine" else epoch).append(f"rate = {rate}")
        batch += self._updates()
        if self.mid_epoch:
            batch.append("if update == last_update: return")
        batches = "batches(epoch)" if self.shuffles else _IN_ORDER
        epoch += [f"for rows in {batches}:", *_indented(batch)]
        first = [f"{', '.join(state)} = {', '.join(state.values())}"] if state else []
        return [*first, "for epoch in range(epochs):", *_indented(epoch)]

    def _backward(self) -> list[str]:
        last, loss, encoder = len(self.layers), self.problem.loss, self.problem.dataset.encoder
        a, factors, lines = f"a[{last}]", "2 * " if loss.steepness == 2 else "", []
        if self.problem.class_weights:
            middle = (encoder.low + encoder.high) / 2
            which = f"1 * (t[0] > {middle})" if encoder.single else "t.argmax(axis=0)"
            factors += f"class_weights[{which}] * "
        error = f"{factors}({a} - t)" if factors else f"{a} - t"
        is_rashid, slope = self.settings.rule == "rashid", f"slope[{last}](z[{last}], {a})"
        if loss.of_probabilities:
            lines.append(f"delta = {{{last}: {error}}}  # with cross-entropy the slope cancels")
        elif is_rashid or self.layers[-1].function.joint:
            delta = f"error * {slope}"
            if self.layers[-1].function.joint:
                delta = f"{a} * (error - ({a} * error).sum(axis=0))"
            lines += [f"error = {error}  # from {loss.title}", f"delta = {{{last}: {delta}}}"]
        else:
            lines.append(f"delta = {{{last}: {factors}({a} - t) * {slope}}}  # from {loss.title}")
        kept = " * kept[k]" if self.dropout else ""
        hidden = [f"delta[k] = (W[k + 1].T @ delta[k + 1]){kept} * slope[k](z[k], a[k])"]
        if is_rashid:
            hidden = [
                f"error = (W[k + 1].T @ error){kept}  # Rashid's rule: the errors, not the deltas",
                "delta[k] = error * slope[k](z[k], a[k])",
            ]
        if last > 1:
            lines += [f"for k in range({last - 1}, 0, -1):", *_indented(hidden)]
        return lines

    def _updates(self) -> list[str]:
        free = [at for at in range(1, len(self.layers) + 1) if at not in self.frozen.layers]
        decay = "decay" if self.problem.decays(1) else "decay * (k > 1)"
        lines = [f"gradient_W = delta[k] @ {self._entering}.T / len(rows)"]
        if self.decay and self.method == "adamw":
            lines.append(f"W[k] *= 1 - rate * {decay}")
        elif self.decay:
            lines[0] += f" + {decay} * W[k]"
        if self.l1:
            lines += [
                f"g_bar[k] = {L1_MEMORY} * g_bar.get(k, 0) + {1 - L1_MEMORY:g} * gradient_W",
                "free = (W[k] != 0) | (abs(g_bar[k]) > l1)  # the others stay at zero",
            ]
        trained = ["W"]
        if self.bias and not self.frozen.biases:
            trained.append("b")
            lines.append("gradient_b = delta[k].mean(axis=1, keepdims=True)")
        if self.method == "sgd":
            lines += [f"{name}[k] -= rate * gradient_{name}" for name in trained]
        else:
            each = ", ".join(f'(("{name}", k), {name}[k], gradient_{name})' for name in trained)
            lines += [f"for i, w, g in [{each}]:", *_indented(self._step())]
        lines += self._pull()
        remark = f"  # {self.frozen.names}: frozen" if self.frozen.names else ""
        return [f"for k in {free if self.frozen.layers else 'W'}:{remark}", *_indented(lines)]

    def _pull(self) -> list[str]:
        if not self.l1:
            return []
        lines = [
            f"s = {_PULLS.get(self.method or '', _PULLS['adam'])}  # L1's pull",
            "W[k] = free * np.sign(W[k]) * np.maximum(abs(W[k]) - s, 0)",
        ]
        return lines if self.problem.decays(1) else ["if k > 1:", *_indented(lines)]

    def _step(self) -> list[str]:
        if self.method == "momentum":
            return ["v[i] = momentum * v.get(i, 0) + rate * g", "w -= v[i]"]
        one, two = ADAM_BETA1, ADAM_BETA2
        return [
            f"m[i] = {one} * m.get(i, 0) + {1 - one:g} * g",
            f"v[i] = {two} * v.get(i, 0) + {1 - two:g} * g**2",
            f"m_hat, v_hat = m[i] / (1 - {one}**update), v[i] / (1 - {two}**update)",
            f"w -= rate * m_hat / (np.sqrt(v_hat) + {ADAM_EPSILON})",
        ]
