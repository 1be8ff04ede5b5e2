"""One LaTeX document that takes in the folder's other files, to compile or to borrow from."""

from collections.abc import Callable, Mapping

from bpviz.report.latex import escaped, foreign_letters

_PREAMBLE = r"""\documentclass[a4paper]{article}
\usepackage[margin=22mm]{geometry}
\usepackage{amsmath,booktabs,graphicx,iftex,longtable}
\ifPDFTeX\usepackage[T1]{fontenc}\usepackage{lmodern}\fi
\setlength{\LTcapwidth}{\linewidth}
\setlength{\parindent}{0pt}"""


def document(
    title: str,
    sections: Mapping[str, list[str]],
    files: Mapping[str, bytes],
    font_for: Callable[[str], str | None],
) -> str:
    """Each section lists its lines. `files` are those that the lines take in."""
    body = [f"\\begin{{center}}\\Large {escaped(title)}\\end{{center}}"]
    for heading, lines in sections.items():
        body += [f"\n\\section*{{{heading}}}", *lines] if lines else []
        body += [r"\clearpage"] if lines[1:] else []  # so that none floats into the next
    included = (content.decode() for name, content in files.items() if name.endswith(".tex"))
    return complete(_PREAMBLE, body, font_for, "".join(included))


def complete(
    preamble: str, body: list[str], font_for: Callable[[str], str | None], included: str = ""
) -> str:
    """A document that compiles whatever letters it has, or takes in from `included` text."""
    letters = foreign_letters("".join([*body, included]))
    engine = ["% !TEX program = xelatex", "% pdflatex prints ? for letters that it lacks."]
    parts = [
        *(engine if letters else []),
        preamble,
        *(_declared(letters, font_for) if letters else []),
        *(r"\begin{document}", *body, r"\end{document}"),
    ]
    return "\n".join(parts) + "\n"


def taken_in(name: str) -> str:
    return f"\\input{{{name}}}"


def figure_block(name: str, caption: str) -> str:
    return (
        "\\begin{figure}[!htbp]\\centering\n"
        f"\\includegraphics[width=85mm]{{{name}.pdf}}\n"
        f"\\caption{{{escaped(caption)}}}\\label{{fig:{name.removeprefix('figure-')}}}\n"
        "\\end{figure}"
    )


def _declared(letters: list[str], font_for: Callable[[str], str | None]) -> list[str]:
    """This needs no package for any one script. The other files keep the plain letters."""
    absent = [
        f"\\ifcsname u8:\\detokenize{{{letter}}}\\endcsname"
        f"\\else\\DeclareUnicodeCharacter{{{ord(letter):04X}}}{{?}}\\fi"
        for letter in letters
    ]
    fonts = {letter: font for letter in letters if (font := font_for(letter))}
    commands = {font: "\\other" + "x" * at for at, font in enumerate(dict.fromkeys(fonts.values()))}
    loaded = [
        f"\\IfFontExistsTF{{{font}}}{{\\newfontfamily{command}{{{font}}}}}{{\\let{command}\\relax}}"
        for font, command in commands.items()
    ]
    present = [
        f"\\catcode`{letter}=\\active\\protected\\def {letter}"
        f"{{\\iffontchar\\font{ord(letter)} \\char{ord(letter)} "
        f"\\else{{{commands[font]}\\char{ord(letter)}}}\\allowbreak\\fi}}"
        for letter, font in fonts.items()
    ]
    return [r"\ifPDFTeX", *absent, r"\else\usepackage{fontspec}", *loaded, *present, r"\fi"]
