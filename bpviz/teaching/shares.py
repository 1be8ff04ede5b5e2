"""How outputs that are not probabilities become the percentages shown beside them."""

import numpy as np

from bpviz.data.encoder import Encoder
from bpviz.teaching.walkthrough.document import Digits


def share_working(encoder: Encoder, outputs: np.ndarray, probabilities: np.ndarray) -> str:
    """For one row's largest output. Empty where its percentage is simply that output."""
    n, unit = Digits(3), int(outputs.argmax())
    share = probabilities[unit + 1 if encoder.single else unit]
    if not abs(share - outputs[unit]) > 0.0005:
        return ""
    low, high, output = n.given(encoder.low), n.given(encoder.high), n(outputs[unit])
    above = f"({output} − {n.factor(encoder.low)})" if encoder.low else output
    if encoder.single:
        words = f"An output of {low} or less counts as 0%, and one of {high} or more as 100%"
        if not encoder.low < outputs[unit] < encoder.high:
            return f"{words}."
        return f"{words}:\n{above} / {n(encoder.high - encoder.low)} = {share:.1%}."
    total = (outputs - encoder.low).clip(0).sum()
    if not total:
        return f"No output is above {low}, the code for no, so the percentages say little."
    return (
        f"These outputs need not add up to 1. Each counts from {low}, the code for no, and is "
        f"divided by their total:\n{above} / {n(total)} = {share:.1%}."
    )
