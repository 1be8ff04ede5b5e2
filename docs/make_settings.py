"""Write docs/settings.md from the declared settings: `python docs/make_settings.py`."""

from pathlib import Path

from bpviz.settings import NAMES, Settings, as_text, choices, description, is_switch, place
from bpviz.settings.flags import flag

PAGE = Path(__file__).with_name("settings.md")
_INTRODUCTION = """# Settings

A setting has one name everywhere: `--batch-size` on the command line, `batch_size=` in Python and
"Batch size" in the window. An automatic one is chosen to suit the data. Only training settings can
change in mid-run. `python docs/make_settings.py` writes this page from `bpviz/settings/`.
"""


def page() -> str:
    lines = [_INTRODUCTION]
    for group in dict.fromkeys(place(name).group for name in (*NAMES[1:], NAMES[0])):
        lines += [f"## {group.capitalize()}\n", "| Flag | Default | Meaning |", "|---|---|---|"]
        lines += [*(_row(name) for name in NAMES if place(name).group == group), ""]
    return "\n".join(lines)


def _row(name: str) -> str:
    default, meaning = Settings.model_fields[name].default, description(name)
    if choices(name):
        meaning += f" Words: {_listed(choices(name))}."
    for other, values in place(name).only.items():
        meaning += f" Applies when `{other}` is {_listed(values)}."
    flags = _listed((flag(name), flag(f"no_{name}"))[: 1 + is_switch(name)])
    return f"| {flags} | {'automatic' if default in (None, ()) else as_text(default)} | {meaning} |"


def _listed(words: tuple[str, ...]) -> str:
    return ", ".join(f"`{word}`" for word in words)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
