"""A formula with its legend, as text and as LaTeX, and its tables of weights."""

from collections.abc import Callable
from dataclasses import replace

from bpviz.data.answer_steps import SecondOfTwo
from bpviz.network.activations import ACTIVATIONS
from bpviz.report.formula.dialects import DEFINITIONS, LATEX, TEXT
from bpviz.report.formula.equations import equations
from bpviz.report.formula.folding import Folded
from bpviz.report.formula.variables import Symbol, Variable
from bpviz.report.latex import escaped, printable
from bpviz.report.sheet import Sheet


def as_text(folded: Folded) -> str:
    model = folded.steps.model
    given = [*folded.columns, *(f for f in folded.features if not f.of and f not in folded.columns)]
    width = max(len(each.symbol.text) for each in [*given, *folded.answers])

    def legend(title: str, variables: list[Variable]) -> list[str]:
        return [title, *(f"  {v.symbol.text:{width}}  {printable(v.meaning)}" for v in variables)]

    origin = f" of {printable(model.origin)}" if model.origin else ""
    comments = [
        f"The {model} network{origin}, with its scaling folded into the weights.",
        *legend("Inputs", given),
        *legend("Outputs", folded.answers),
        *(printable(each.meaning) + "." for each in folded.features if each.op not in ("", "cos")),
        *filter(None, [_rule(folded, printable, lambda symbol: symbol.text)]),
    ]
    tests = [
        (each.symbol.text, f"({each.of[0].text} == {each.label!r})")
        for each in folded.features
        if each.of and each.label is not None
    ]
    lines = (f"{left} = {right}" for left, right in [*tests, *equations(folded, TEXT)])
    return "\n".join([*(f"# {comment}" for comment in comments), *lines])


def as_latex(folded: Folded) -> str:
    """For amsmath."""
    used = dict.fromkeys(layer.activation for layer in folded.layers)
    functions = [
        (LATEX.apply(name, "z"), DEFINITIONS[name]) for name in used if name in DEFINITIONS
    ]
    lines = (f"{left} &= {right}" for left, right in [*equations(folded, LATEX), *functions])
    numbers = [column for column in folded.columns if not column.is_category]
    variables = dict.fromkeys([*numbers, *folded.features, *folded.answers])
    return "\n".join(
        [
            r"{\allowdisplaybreaks",
            r"\begin{align*}",
            " \\\\\n".join(lines),
            r"\end{align*}}",
            r"\begin{itemize}\setlength{\itemsep}{0pt}\setlength{\parskip}{0pt}",
            *(f"\\item[${each.symbol.latex}$] {escaped(each.meaning)}" for each in variables),
            r"\end{itemize}",
            _rule(folded, escaped, lambda symbol: f"${symbol.latex}$"),
        ]
    ).strip()


def weight_sheets(folded: Folded) -> list[Sheet]:
    sheets = []
    for number, layer in enumerate(folded.layers, 1):
        names = [symbol.text for symbol in layer.neurons]
        rows = ([name, *row, bias] for name, row, bias in zip(names, layer.W, layer.b, strict=True))
        caption = (
            f"Weights of layer {number} ({ACTIVATIONS[layer.activation].title}), "
            "as they stand in the formula."
        )
        heading = ["Neuron", *(symbol.text for symbol in layer.sources), "Bias"]
        sheet = Sheet.of(f"formula-weights-{number}", caption, heading, rows)
        sheets.append(replace(sheet, figures=layer.figures))
    return sheets


def _rule(folded: Folded, words: Callable[[str], str], name: Callable[[Symbol], str]) -> str:
    """How a class is chosen."""
    steps = folded.steps
    if not steps.classifies:
        return ""
    if steps.threshold or SecondOfTwo() in folded.ending:
        rare, level = steps.threshold or (1, 0.5)
        first, other = words(steps.answers[rare]), words(steps.answers[1 - rare])
        symbol = name(folded.answers[rare].symbol)
        return f"The answer is {first} if {symbol} is over {level:g}, and otherwise {other}."
    scores = folded.layers[-1].neurons
    return f"The answer is the class with the largest of {name(scores[0])} to {name(scores[-1])}."
