"""The `.h` beside a C export: how a program calls the model."""

import re
from pathlib import Path

from bpviz.data.features import Source
from bpviz.errors import InputError
from bpviz.export import c_text
from bpviz.export.c_text import comment, number, string
from bpviz.export.inputs import Input, titled
from bpviz.export.source_text import filled, shortened, typical_cell
from bpviz.export.steps import Steps

_INCLUDED = ("math.h", "float.h")
_THRESHOLD = """
/* output[{rare}] ({name}) is answered where its probability is above this. */
#ifndef {PREFIX}_THRESHOLD
#define {PREFIX}_THRESHOLD {level}
#endif
"""
_INTERVAL = """
/* With 1, {prefix}_interval is built too. Arduino's linker drops it where it is never called. */
#ifndef {PREFIX}_INTERVAL
#if defined(ARDUINO) || defined(BPVIZ_SELF_TEST)
#define {PREFIX}_INTERVAL 1
#else
#define {PREFIX}_INTERVAL 0
#endif
#endif
"""


def check_name(header: Path) -> None:
    if re.search(r"[\"\\\x00-\x1f]|\?\?", header.name) or header.name.lower() in _INCLUDED:
        raise InputError(f"C cannot include a header named {header.name!r}; choose another name.")


def signature(steps: Steps, prefix: str) -> str:
    result, size = "int" if steps.classifies else "void", prefix.upper()
    arguments = f"const double input[{size}_INPUTS], double output[{size}_OUTPUTS]"
    return f"{result} {prefix}_predict({arguments})"


def interval_signature(prefix: str) -> str:
    size = prefix.upper()
    ends = f"double low[{size}_OUTPUTS], double high[{size}_OUTPUTS]"
    return f"void {prefix}_interval(const double input[{size}_INPUTS],\n    {ends})"


def text(steps: Steps, prefix: str, needs: list[str]) -> str:
    best = "the class by the threshold" if steps.threshold else "the likeliest class"
    does = f"probabilities, and returns {best}" if steps.classifies else "real units"
    declarations = [
        f"/* Fills `output` with {does}. */\n{signature(steps, prefix)};",
        "/* The name of each output, in UTF-8. */\n"
        f"extern const char *const {prefix}_names[{prefix.upper()}_OUTPUTS];",
    ]
    if steps.interval:
        declarations.append(
            f"/* Fills in the ends of each output's {steps.interval.level:.0%} interval. "
            f"Build with -D{prefix.upper()}_INTERVAL=1. */\n{interval_signature(prefix)};"
        )
    if any(source.labels for source in steps.sources):
        declarations.append(
            "/* The value to pass for a category, in any letter case; -1 (missing) if unknown. */\n"
            f"double {prefix}_category(int input, const char *text);"
        )
    outputs = map(titled, steps.answers, steps.answer_units)
    about = ["Pass raw values, with NAN for a missing one."]
    about += [f"input[{i}]  {_about(one)}" for i, one in enumerate(steps.inputs)]
    about += ["", *(f"output[{i}]  {comment(name)}" for i, name in enumerate(outputs))]
    about += ["", *needs]
    sizes = (
        f"#define {prefix.upper()}_INPUTS {len(steps.sources)}\n"
        f"#define {prefix.upper()}_OUTPUTS {len(steps.answers)}\n"
    )
    return assembled(steps, prefix, about, sizes + _settings(steps, prefix), declarations)


def assembled(
    steps: Steps, prefix: str, about: list[str], settings: str, declarations: list[str]
) -> str:
    return filled(
        "header.h.txt",
        title=steps.title,
        origin=comment(steps.model.origin),
        PREFIX=prefix.upper(),
        about="\n".join(f" * {line}".rstrip() for line in about),
        settings=settings,
        declarations="\n\n".join(declarations),
    )


def codes(source: Source) -> str:
    return comment(shortened([f"{code} = {label}" for code, label in enumerate(source.labels)]))


def _settings(steps: Steps, prefix: str) -> str:
    if not steps.threshold:
        return _INTERVAL.format(prefix=prefix, PREFIX=prefix.upper()) if steps.interval else ""
    rare, level = steps.threshold
    name = comment(steps.answers[rare])
    return _THRESHOLD.format(rare=rare, name=name, PREFIX=prefix.upper(), level=number(level))


def _about(one: Input) -> str:
    source = one.source
    if source.kind == "category":
        return f"{comment(source.name)} ({codes(source)})"
    # A line for each limit, as a comment's length is capped.
    return "\n *     ".join(map(comment, one.title.replace("; ", ";\n").split("\n")))


def calling(steps: Steps, path: Path) -> str:
    prefix = c_text.identifier(path.stem)

    def cell(index: int, source: Source) -> str:
        typical = typical_cell(source)
        if source.kind == "category":
            return f"{prefix}_category({index}, {string(str(typical))})" if source.labels else "-1"
        return str(int(source.typical // 1) if source.kind == "date" else typical)

    call = f"{prefix}_predict(input, output)"
    ends = (
        f"\n/* With error bars and -D{prefix.upper()}_INTERVAL=1: "
        f"{prefix}_interval(input, low, high); */"
    )
    return (
        f'#include "{path.stem}.h"\n'
        f"/* {shortened([comment(one.title) for one in steps.inputs])} */\n"
        f"double input[] = {{{shortened([cell(*pair) for pair in enumerate(steps.sources)])}}};\n"
        f"double output[{prefix.upper()}_OUTPUTS]; "
        f"/* {shortened(list(map(comment, steps.answers)))} */\n"
        + (
            f"const char *answer = {prefix}_names[{call}];"
            if steps.classifies
            else f"{call};{ends}"
        )
    )
