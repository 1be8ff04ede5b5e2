"""A category's spellings as regular expressions for ONNX, in the syntax of RE2.

Its StringNormalizer would lower the case, but fails to load where a locale is not installed.
"""

from decimal import Decimal
from itertools import groupby

from bpviz.export.inputs import Input, Spelling

_SPACE = r"[\s\p{Z}\x0b\x1c-\x1f\x85]"
BLANK = f"{_SPACE}*"


def patterns(category: Input) -> list[tuple[int, str]]:
    """Positions, each with the pattern of a whole cell. The first that fits decides."""
    groups = groupby(category.spellings, lambda spelling: spelling.position)
    return [
        (position, f"{_SPACE}*(?:{'|'.join(map(_pattern, spellings))}){_SPACE}*")
        for position, spellings in groups
    ]


def _pattern(spelling: Spelling) -> str:
    if spelling.exact:
        return _escaped(spelling.text)
    if spelling.number is not None:
        return _decimal(spelling.number)
    return "(?i:" + f"{_SPACE}+".join(map(_escaped, spelling.text.split())) + ")"


def _decimal(number: float) -> str:
    if number == 0:
        return r"[-+]?(?:0+\.?0*|\.0+)"
    whole, _, fraction = f"{Decimal(repr(abs(number))):f}".strip("0").partition(".")
    sign = "-" if number < 0 else r"\+?"
    return f"{sign}0*{whole}" + (rf"\.{fraction}0*" if fraction else r"(?:\.0*)?")


def _escaped(text: str) -> str:
    return "".join(c if c.isascii() and c.isalnum() else f"\\x{{{ord(c):x}}}" for c in text)
