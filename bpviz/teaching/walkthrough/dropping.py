"""What dropout adds to the pages. On a layer without it, each of these adds nothing."""

import numpy as np

from bpviz.teaching.walkthrough.document import Block, Formula, Text
from bpviz.teaching.walkthrough.focus import Focus


def mask_words(focus: Focus) -> str:
    if (kept := focus.kept) is None:
        return ""
    return (
        f"Then dropout takes each neuron with chance p = {focus.digits.given(focus.walk.dropout)}: "
        f"for this row, {np.count_nonzero(~kept):,} of {len(kept):,}."
    )


def factor(focus: Focus) -> tuple[str, str]:
    """Times m / (1 − p), in symbols and in numbers."""
    if (kept := focus.kept) is None:
        return "", ""
    share = focus.digits.given(focus.walk.dropout)
    return f" · ⟦{focus.symbol('m', 'j')}|1 − p⟧", f" · ⟦{int(kept[focus.unit])}|1 − {share}⟧"


def masking(focus: Focus) -> list[Block]:
    if focus.kept is None:
        return []
    s, n, (general, worked) = focus.symbol, focus.digits, factor(focus)
    a, passed = focus.signals.a[focus.unit], focus.walk.passed_on(focus.stage.index)[focus.unit]
    return [
        Text(
            "The mask m is 0 for a dropped neuron and 1 for the others. Those pass on more, so "
            "that predictions, which drop none, need no correction."
        ),
        Formula(f"{s('ã', 'j')} = {s('a', 'j')}{general}", general=True),
        Formula(f"{s('ã')} = {n.factor(a)}{worked} = «{n(passed)}»"),
    ]


def columns(focus: Focus) -> dict[str, np.ndarray]:
    if focus.kept is None:
        return {}
    return {"m": focus.kept, "ã": focus.walk.passed_on(focus.stage.index)}
