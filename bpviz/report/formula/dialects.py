"""How text and LaTeX each write the pieces of an equation."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from bpviz.network.activations import GELU_CUBE, GELU_GAIN, LEAK, TIE
from bpviz.report.formula.variables import Symbol
from bpviz.report.latex import math_number

_UNSEEN = re.compile(r"[\\_^{}]|imes|operatorname")  # takes no room in print


@dataclass(frozen=True)
class Dialect:
    """In a form, `@` stands for the argument and `?` for a constant or a second argument."""

    name: Callable[[Symbol], str]
    digits: Callable[[str], str]
    times: str
    forms: dict[str, str]
    line_break: str = " "
    line_letters: int = 0

    def number(self, value: float, figures: int = 15) -> str:
        return self.digits(f"{value:.{figures}g}")

    def apply(self, form: str, argument: str, constant: str = "") -> str:
        return self.forms[form].replace("?", constant).replace("@", argument)

    def sum(self, terms: list[tuple[float, str]], figures: int) -> str:
        """Of factors times what they multiply, which for a constant is nothing."""
        text, used = "", 0
        for factor, what in terms:
            if not factor:
                continue
            size = "" if abs(factor) == 1 and what else self.number(abs(factor), figures)
            term = self.times.join(filter(None, [size, what]))
            used += (length := len(_UNSEEN.sub("", term)) + 3)
            if not text:
                text = "-" * (factor < 0) + term
                continue
            gap, used = (self.line_break, length) if used > self.line_letters else (" ", used)
            text += f"{gap}{'-' if factor < 0 else '+'} {term}"
        return text or "0"


TEXT = Dialect(
    name=lambda symbol: symbol.text,
    digits=str,
    times="*",
    forms={
        "linear": "@",
        "softmax": "@",
        "tanh": "tanh(@)",
        "sigmoid": "1/(1 + exp(-(@)))",
        "relu": "max(0, @)",
        "leaky_relu": f"max({LEAK}*@, @)",
        "step": f"(@ > {TIE})",
        "softsign": "@/(1 + abs(@))",
        "gelu": f"0.5*@*(1 + tanh({GELU_GAIN:.8g}*(@ + {GELU_CUBE}*@*@*@)))",
        "sin": "sin(2*pi*@/?)",
        "cos": "cos(2*pi*@/?)",
        "power": "@**?",
        "sqrt": "sqrt(@)",
        "product": "@*?",
        "ratio": "@/?",
        "sine": "sin(@)",
        "cosine": "cos(@)",
        "log": "log(@)",
        "exp": "exp(@)",
        "max": "max(?, @)",
        "min": "min(?, @)",
        "over": "@/?",
    },
)
LATEX = Dialect(
    name=lambda symbol: symbol.latex,
    digits=math_number,
    times=r"\,",
    forms={
        "linear": "@",
        "softmax": "@",
        "tanh": r"\tanh(@)",
        "sigmoid": r"\sigma(@)",
        "relu": r"\max(0, @)",
        "leaky_relu": r"\operatorname{lrelu}(@)",
        "step": r"\operatorname{step}(@)",
        "softsign": r"\operatorname{softsign}(@)",
        "gelu": r"\operatorname{gelu}(@)",
        "sin": r"\sin(2\pi\,@/?)",
        "cos": r"\cos(2\pi\,@/?)",
        "power": "@^{?}",
        "sqrt": r"\sqrt{@}",
        "product": r"@\,?",
        "ratio": "@/?",
        "sine": r"\sin(@)",
        "cosine": r"\cos(@)",
        "log": r"\ln(@)",
        "exp": r"\exp(@)",
        "max": r"\max(?, @)",
        "min": r"\min(?, @)",
        "over": "@/?",
    },
    line_break=" \\\\\n  &\\qquad ",
    line_letters=66,
)
# The functions that LaTeX names, where text writes them out each time.
DEFINITIONS = {
    "sigmoid": r"1/(1 + \exp(-z))",
    "leaky_relu": rf"\max({LEAK}\,z, z)",
    "step": r"[z > 0]",
    "softsign": r"z/(1 + \lvert z\rvert)",
    "gelu": rf"0.5\,z\,(1 + \tanh({GELU_GAIN:.8g}\,(z + {GELU_CUBE}\,z^3)))",
}
