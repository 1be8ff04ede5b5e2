"""The program at the end of a C export that compares its answers with the app's."""

import numpy as np

from bpviz.export.c_text import number
from bpviz.export.examples import Examples
from bpviz.export.source_text import filled
from bpviz.export.steps import Steps

_CLASS = """\
int best = {prefix}_predict(input, found);
        /* Where rounding may decide there is no class to compare, nor at another threshold. */
        static const int classes[] = {{{classes}}};
        if ({PREFIX}_THRESHOLD == {level} && classes[row] >= 0 && best != classes[row])
            return row + 1;"""
_ENDS = """
#if {PREFIX}_INTERVAL
        {prefix}_interval(input, found + count, found + 2 * count);
        count *= 3;
#endif"""


def text(steps: Steps, prefix: str) -> str:
    examples, names = Examples.of(steps), {"prefix": prefix, "PREFIX": prefix.upper()}
    inputs = np.column_stack([column.values for column in examples.table.columns])
    checks = [
        "    {" + ",\n     ".join("{" + ", ".join(map(number, part)) + "}" for part in row) + "},"
        for row in zip(inputs, examples.expected, examples.allowed, strict=True)
    ]
    calls = f"{prefix}_predict(input, found);"
    if steps.threshold:
        classes = ", ".join(map(str, examples.classes))
        calls = _CLASS.format(classes=classes, level=number(steps.threshold.level), **names)
    return filled(
        "self_test.c.txt",
        PREFIX=prefix.upper(),
        size=examples.expected.shape[1],
        checks="\n".join(checks),
        calls=calls + (_ENDS.format(**names) if steps.interval else ""),
    )
