"""Reads the walkthrough's formulas as a student would, so that tests can do the sums."""

import re

import numpy as np

_FUNCTIONS = {
    "sqrt": np.sqrt, "exp": np.exp, "ln": np.log, "tanh": np.tanh,
    "π": np.pi, "mean": lambda *values: np.mean(values),
}  # fmt: skip
_NUMBER = r"\d[\d.]*(?:e[-+]\d+)?"


def _term_end(text, start):
    depth = 0
    for at in range(start, len(text)):
        depth += (text[at] == "(") - (text[at] == ")")
        if depth < 0 or (depth == 0 and text[at : at + 3] in (" + ", " - ")):
            return at
    return len(text)


def _as_python(markup):
    text = markup.replace("−", "-").replace("·", "*").replace("[", "(").replace("]", ")")
    text = text.replace("β_{1}", "β1").replace("β_{2}", "β2")
    text = re.sub(r"⟦∂L\|∂(\w)([^⟧]*)⟧", r"d\1\2", text)
    text = re.sub(r"Σ_\{(\w)\} ", r"Σ\1 ", text)
    text = re.sub(r"(\w+)_\{([^}]*)\}\^\{\((\d)\)\}", r"\1\3[\2]", text)
    text = re.sub(r"(\w+)_\{([^}]*)\}", r"\1[\2]", text)
    text = re.sub(r"(?<![\d.])e\^\{([^}]*)\}", r"exp(\1)", text)
    text = re.sub(r"\^\{([^}]*)\}", r"**(\1)", text)
    text = re.sub(r"√\{([^}]*)\}", r"sqrt(\1)", text)
    text = re.sub(r"∣([^∣]*)∣", r"abs(\1)", text)
    text = re.sub(rf"ln ({_NUMBER}|a\[j\])", r"ln(\1)", text)
    text = re.sub(r"⟦([^|]*)\|([^⟧]*)⟧", r"((\1)/(\2))", text)
    text = re.sub(r"(?<=[\])]) ?(?=[\w(])", "*", text)
    while (start := text.rfind("Σ")) >= 0:
        index, end = text[start + 1], _term_end(text, start + 3)
        summed = f"sum({text[start + 3 : end]} for {index} in every_{index})"
        text = text[:start] + summed + text[end:]
    return text


def evaluated(markup, **names):
    """A symbol of a layer is named as `w2`, and ∂L/∂a as `da`. Σ over k runs through `every_k`."""
    return float(eval(_as_python(markup), _FUNCTIONS | names))
