"""The `.h` beside a C export: how a program calls the model."""

import re
from pathlib import Path

from bpviz.data.features import Source
from bpviz.errors import InputError
from bpviz.export import c_text
from bpviz.export.c_text import comment, string
from bpviz.export.inputs import Input, titled
from bpviz.export.source_text import filled, shortened, typical_cell
from bpviz.export.steps import Steps


def check_name(header: Path) -> None:
    if re.search(r"[\"\\\x00-\x1f]|\?\?", header.name) or header.name.lower() == "math.h":
        raise InputError(f"C cannot include a header named {header.name!r}; choose another name.")


def signature(steps: Steps, prefix: str) -> str:
    result, size = "int" if steps.classifies else "void", prefix.upper()
    arguments = f"const double input[{size}_INPUTS], double output[{size}_OUTPUTS]"
    return f"{result} {prefix}_predict({arguments})"


def text(steps: Steps, prefix: str) -> str:
    does = "probabilities, and returns the likeliest class" if steps.classifies else "real units"
    declarations = [
        f"/* Fills `output` with {does}. */\n{signature(steps, prefix)};",
        "/* The name of each output, in UTF-8. */\n"
        f"extern const char *const {prefix}_names[{prefix.upper()}_OUTPUTS];",
    ]
    if any(source.labels for source in steps.sources):
        declarations.append(
            "/* The value to pass for a category, in any letter case; -1 (missing) if unknown. */\n"
            f"double {prefix}_category(int input, const char *text);"
        )
    outputs = map(titled, steps.answers, steps.answer_units)
    return filled(
        "header.h.txt",
        architecture=steps.model.network.architecture,
        origin=comment(steps.model.origin),
        PREFIX=prefix.upper(),
        inputs="\n".join(f" * input[{i}]  {_about(s)}" for i, s in enumerate(steps.inputs)),
        outputs="\n".join(f" * output[{i}]  {comment(n)}" for i, n in enumerate(outputs)),
        input_count=len(steps.sources),
        output_count=len(steps.answers),
        declarations="\n\n".join(declarations),
    )


def _about(one: Input) -> str:
    source = one.source
    if source.kind == "category":
        codes = shortened([f"{code} = {label}" for code, label in enumerate(source.labels)])
        return f"{comment(source.name)} ({comment(codes)})"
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
    return (
        f'#include "{path.stem}.h"\n'
        f"/* {shortened([comment(one.title) for one in steps.inputs])} */\n"
        f"double input[] = {{{shortened([cell(*pair) for pair in enumerate(steps.sources)])}}};\n"
        f"double output[{prefix.upper()}_OUTPUTS]; "
        f"/* {shortened(list(map(comment, steps.answers)))} */\n"
        + (f"const char *answer = {prefix}_names[{call}];" if steps.classifies else f"{call};")
    )
