"""Sheets as one LaTeX file that needs no other."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from bpviz.report.document import complete
from bpviz.report.latex import escaped
from bpviz.teaching.walkthrough.document import Formula, Text
from bpviz.teaching.walkthrough.markup import HAT, Node, on_one_line, parsed
from bpviz.teaching.worksheets.blocks import (
    COLUMNS,
    Blanks,
    Drawing,
    Grid,
    Heading,
    Piece,
    Point,
    Prose,
    Sheet,
    Worked,
    in_columns,
)

_PREAMBLE = r"""\documentclass[a4paper]{article}
\usepackage[hmargin=20mm,top=15mm,bottom=20mm,footskip=8mm]{geometry}
\usepackage{amsmath,iftex,tikz}
\ifPDFTeX\usepackage[T1]{fontenc}\usepackage{lmodern}\fi
\setlength{\parindent}{0pt}\setlength{\parskip}{4pt}\setlength{\lineskip}{3pt}
\raggedright
\makeatletter
% title, variant, foot
\newcommand{\sheet}[3]{\clearpage\setcounter{page}{1}%
  \gdef\@oddfoot{\footnotesize #3\hfill #2, page \thepage}%
  {\Large\bfseries #1\hspace{\fill}\mbox{\large #2}\par}\smallskip\hrule\smallskip}
\makeatother
\newcommand{\signature}{\medskip Name \hrulefill\quad
  Student number \rule{40mm}{.4pt}\par\smallskip}
\newcommand{\stage}[1]{\par\medbreak{\large\bfseries #1}\par\nobreak}
\newcommand{\task}[2]{\par\smallbreak{\leftskip2em
  \noindent\makebox[0pt][r]{\makebox[2em][l]{\bfseries #1}}#2\par}\nobreak}
\newlength{\column}
\newcommand{\cells}[2]{{\leftskip2em\setlength{\column}{#1\linewidth}\noindent#2\par}}
\newcommand{\cell}[1]{\makebox[\column][l]{$#1$}}
\newcommand{\blank}[1]{\makebox[\column][l]{\rule{0pt}{13pt}$#1={}$\hrulefill\quad}}
\newcommand{\worked}[2]{{\leftskip30mm\hangindent2em
  \noindent\makebox[0pt][r]{\makebox[30mm][l]{\small #1}}$\displaystyle #2$\par}}"""
_MOST_GIVEN = 6  # in a row; answers are longer
_SIGNS = {
    "∂": r"\partial ",
    "←": r"\leftarrow ",
    "∣": r"\vert ",
    "⊙": r"\odot ",
    "Σ": r"{\textstyle\sum}",
    "½": r"\tfrac12",
}
_ANCHORS = {0.0: ["right"], 1.0: ["left"]}
_FORMS = {
    "fraction": r"\frac{{{0}}}{{{1}}}",
    "root": r"\sqrt{{{0}}}",
    "result": r"\mathbf{{{0}}}",
}


def as_latex(sheets: Iterable[Sheet]) -> str:
    body = []
    for sheet in sheets:
        head = "".join(f"{{{escaped(each)}}}" for each in (sheet.title, sheet.corner, sheet.foot))
        body += [f"\\sheet{head}", *[r"\signature"] * sheet.signed, *_pieces(sheet.problem)]
        body += [r"\clearpage", *_pieces(sheet.working)] if sheet.working else []
    return complete(_PREAMBLE, ["\n\n".join(body)], _font_for)


def _font_for(letter: str) -> str | None:
    from bpviz.report.figures.fonts import font_for  # slow to import, and seldom needed

    return font_for(letter)


def _pieces(pieces: Sequence[Piece]) -> list[str]:
    return [_piece(piece) for piece in pieces]


def _piece(piece: Piece) -> str:
    match piece:
        case Heading(words):
            return f"\\stage{{{escaped(words)}}}"
        case Text(words):
            return _words(words)
        case Prose(mark=mark):
            words = "".join(
                f"${_math(on_one_line(p))}$" if math else _words(p) for p, math in piece.parts
            )
            return f"\\task{{{mark}}}{{{words}}}" if mark else words
        case Formula(markup):
            return f"\\worked{{}}{{{_math(markup)}}}"
        case Worked(label, lines, remark):
            labels = [escaped(label), *[""] * (len(lines) - 1)]
            pairs = zip(labels, lines, strict=True)
            rows = [f"\\worked{{{own}}}{{{_math(line)}}}" for own, line in pairs]
            return "\n".join(rows + [_words(remark)] * bool(remark))
        case Grid(groups):
            return _cells("cell", groups, COLUMNS if "«" in groups[0][0] else _MOST_GIVEN)
        case Blanks(groups):
            return _cells("blank", [[each.symbol for each in own] for own in groups], COLUMNS)
        case Drawing():
            return _tikz(piece)
    raise TypeError(f"A worksheet has no {type(piece).__name__}.")


@lru_cache(512)
def _words(text: str) -> str:
    """With the spaces at its ends."""
    return re.sub(r"\S.*\S|\S", lambda found: escaped(found[0]), text, flags=re.DOTALL)


def _cells(command: str, groups: Sequence[Sequence[str]], most: int) -> str:
    columns, rows = in_columns(groups, most)
    lines = ("".join(f"\\{command}{{{_math(cell)}}}" for cell in row) for row in rows)
    return "\n".join(f"\\cells{{{0.95 / columns:.3f}}}{{{line}}}" for line in lines)


@lru_cache(4096)
def _math(markup: str) -> str:
    return _nodes(parsed(markup))


def _nodes(nodes: Sequence[Node]) -> str:
    return "".join(map(_node, nodes))


@lru_cache(4096)
def _node(node: Node) -> str:
    if node.kind == "word" and len(node.text) > 1:
        return f"\\operatorname{{{node.text}}}"
    if node.text:
        text = "".join(map(_sign, node.text.rstrip(HAT))).replace(",  ", r",\qquad\allowbreak ")
        return f"\\hat{{{text}}}" if HAT in node.text else text
    first, second = _nodes(node.first), _nodes(node.second)
    if node.kind == "scripts":
        return f"_{{{first}}}" * bool(first) + f"^{{{second}}}" * bool(second)
    return _FORMS[node.kind].format(first, second)


def _sign(letter: str) -> str:
    if letter.isascii():
        return letter
    return _SIGNS.get(letter) or re.sub(r"(\\\w+)", r"\1 ", escaped(letter).strip("$"))


def _tikz(drawing: Drawing) -> str:
    def at(point: Point) -> str:
        return f"({point[0]:.1f},{point[1]:.1f})"

    parts = [f"\\path (0,0) -- {at((drawing.width, drawing.height))};"]
    parts += [f"\\draw{'[->]' * arrow} {at(a)} -- {at(b)};" for a, b, arrow in drawing.lines]
    parts += [f"\\draw[semithick] {at(c)} circle ({drawing.radius}pt);" for c in drawing.circles]
    for label in drawing.labels:
        options = _ANCHORS.get(label.anchor, []) + ["fill=white,inner xsep=3pt"] * label.backed
        words = f"${_math(label.words)}$" if label.is_markup else escaped(label.words)
        parts.append(f"\\node[{','.join(options)}] at {at(label.at)} {{{words}}};")
    begin = r"{\centering\begin{tikzpicture}[x=1pt,y=-1pt,>=latex,inner sep=1pt,font=\small]"
    return "\n  ".join([begin, *parts]) + "\n\\end{tikzpicture}\\par\\smallskip}"
