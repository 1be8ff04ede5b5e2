import re
import runpy
import shlex
from pathlib import Path

import pytest

from bpviz.cli.program import run

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize(
    "page",
    [
        "command-line.md",
        "python.md",
        "scikit-learn.md",
        "judging.md",
        "best-inputs.md",
        "report.md",
        "forecasting.md",
        "playground.md",
        "practice.md",
        "worksheets.md",
        "autoencoders.md",
        "tutorial.md",
        "../README.md",
    ],
)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```(sh|python)\n(.*?)```", (DOCS / page).read_text("utf-8"), re.S)
    assert blocks
    names = {}
    for language, code in blocks:
        if language == "python":
            exec(code, names)
        else:
            for line in code.splitlines():
                assert run(shlex.split(line)[1:]) == 0, line


def test_the_settings_page_is_current():
    script = runpy.run_path(str(DOCS / "make_settings.py"))
    assert script["PAGE"].read_text("utf-8") == script["page"](), "run docs/make_settings.py"


def test_every_link_and_picture_exists():
    for page in [DOCS.parent / "README.md", *DOCS.glob("*.md")]:
        links = re.findall(r"\]\((?!https:)([\w./-]+)[)#]", page.read_text("utf-8"))
        assert [link for link in links if not (page.parent / link).exists()] == [], page.name
