"""The walkthrough's markup as a tree, which each format translates."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

HAT = "\u0302"
_TOKEN = re.compile(r"[_^√]\{|[}⟦|⟧«»]|\d[\d.]*e[−+]\d+|[A-Za-z]{2,}|[^\W\d_]\u0302?|.", re.DOTALL)
_POWER = re.compile(r"([\d.]+)e\+?(−?)0*(\d+)")
_JOINT = re.compile(r"[{⟦«]|[}⟧»]| (?=[=+−·←] )")
_UPRIGHT = "ΣΔᵀ"


class Node(NamedTuple):
    kind: str  # signs, word, variable, scripts, fraction, root or result
    text: str = ""
    first: tuple["Node", ...] = ()  # a subscript, a numerator, or the only part
    second: tuple["Node", ...] = ()  # a superscript or a denominator


@lru_cache(4096)
def parsed(markup: str) -> tuple[Node, ...]:
    return _group(iter(_TOKEN.findall(markup)))


def _group(tokens: Iterator[str]) -> tuple[Node, ...]:
    """Up to the token that closes it."""
    nodes: list[Node] = []
    for token in tokens:
        if token in "}|⟧»":
            break
        if token in ("_{", "^{"):
            both = nodes.pop() if nodes and nodes[-1].kind == "scripts" else Node("scripts")
            own = _group(tokens)
            nodes.append(both._replace(first=own) if token == "_{" else both._replace(second=own))
        elif token == "⟦":
            nodes.append(Node("fraction", "", _group(tokens), _group(tokens)))
        elif token in ("√{", "«"):
            nodes.append(Node("result" if token == "«" else "root", "", _group(tokens)))
        elif token[0].isalpha():
            is_variable = len(token.rstrip(HAT)) == 1 and token not in _UPRIGHT
            nodes.append(Node("variable" if is_variable else "word", token))
        elif len(token) > 1 and (power := _POWER.fullmatch(token)):
            nodes += parsed(f"{power[1]}×10^{{{power[2]}{power[3]}}}")
        elif nodes and nodes[-1].kind == "signs":
            nodes[-1] = Node("signs", nodes[-1].text + token)
        else:
            nodes.append(Node("signs", token))
    return tuple(nodes)


def on_one_line(markup: str) -> str:
    """With each fraction as a slash, to stand among words."""

    def slashed(fraction: re.Match) -> str:
        top, bottom = (f"({part})" if " " in part else part for part in fraction.groups())
        return "½" if (top, bottom) == ("1", "2") else f"{top}/{bottom}"

    return re.sub(r"⟦([^|]*)\|([^⟧]*)⟧", slashed, markup)


def unbreakable(markup: str) -> list[str]:
    """The parts between which a line may end. Each keeps the space before it."""
    cuts, depth = [0], 0
    for found in _JOINT.finditer(markup):
        before, after = markup[: found.start()], markup[found.end() :]
        if found[0] == " " and after[0] == "−" and before.count("(") > before.count(")"):
            continue  # a difference such as (1 − a) stays whole
        if not found[0].isspace():
            depth += 1 if found[0] in "{⟦«" else -1
        elif not depth:
            cuts.append(found.start())
    return [markup[start:end] for start, end in zip(cuts, [*cuts[1:], None], strict=True)]
