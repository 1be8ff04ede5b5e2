import base64
import csv
import io
import json
import re
import shutil
import subprocess
from itertools import islice
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import bpviz
from bpviz.cli.program import run
from bpviz.teaching.worksheets.blocks import Worked
from bpviz.teaching.worksheets.exercise import make_exercise
from bpviz.teaching.worksheets.sheets import solution, variant_of
from bpviz.teaching.worksheets.variants import draw_variants
from tests.analysis.markup import evaluated
from tests.teaching import by_hand

TITLE = r"CS101: 50% & $x_1$ \input{a} <b>"
KINDS = [
    {"network": "3-3-2", "activation": "relu", "output_activation": "softmax"},
    {"network": [2, 2, 2], "activation": "tanh", "output_activation": "linear", "momentum": 0.8},
    {"activation": "gelu", "optimizer": "adam", "bias": False, "loss": "cross_entropy"},
    {"network": "2-2-2-1", "activation": "softsign", "loss": "sum_squared", "rule": "rashid"},
]
needs_pdftotext = pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("exam")
    assert run(["worksheet", "--variants", "12", "--title", TITLE, "-o", str(path)]) == 0
    return path


def cases(folder):
    return json.loads((folder / "key.json").read_text())


def pages(path):
    text = subprocess.check_output(["pdftotext", "-layout", path, "-"], encoding="utf-8")
    return text.replace("−", "-").split("\f")[:-1]


def check_marking(folder):
    """Moodle's fields and the CSV against a careful student, one who rounds, and two who slip."""
    questions = ElementTree.parse(folder / "moodle.xml").findall("question[@type='cloze']")
    rows = list(csv.DictReader((folder / "answers.csv").read_text().splitlines()))
    for case, question in zip(cases(folder), questions, strict=True):
        exact, rounded = by_hand.answers(case), by_hand.answers(case, case["decimals"])
        own = [row for row in rows if int(row["variant"]) == case["variant"]]
        assert {row["quantity"] for row in own} == {name for name in exact if "old" not in name}
        fields = re.findall(
            r"\{1:NUMERICAL:=(\S+?):(\S+?)\}", question.findtext("questiontext/text")
        )
        assert fields == [(row["answer"], row["tolerance"]) for row in own]
        for row in own:
            name, answer, tolerance = row["quantity"], float(row["answer"]), float(row["tolerance"])
            assert abs(exact[name] - answer) <= 0.5001 * 10 ** -case["decimals"]
            assert abs(rounded[name] - answer) <= tolerance * 1.0001, name
            slips = [-exact[name], 0]
            if name.startswith("new"):
                old = exact[name.replace("new", "old")]
                slips += [old, 2 * old - exact[name]]
            assert all(abs(slip - answer) > 2 * tolerance for slip in slips), name
        for layer, (W, b) in enumerate(zip(case["W_after"], case["b_after"], strict=True), 1):
            for (j, i), w in np.ndenumerate(W):
                assert w == pytest.approx(exact[f"new W{layer}[{j + 1},{i + 1}]"], abs=1e-12)
                stays = case["b"][layer - 1][j]
                assert b[j] == pytest.approx(exact.get(f"new b{layer}[{j + 1}]", stays), abs=1e-12)


def check_fairness(folder):
    for case in cases(folder):
        given = case["W"] + case["b"] * case["bias"]
        weights = np.concatenate([np.ravel(each) for each in given])
        for numbers in weights, np.array(case["x"]):
            assert numbers.all() and len(set(numbers)) == len(numbers)
            assert np.array_equal(numbers, numbers.round(2))
        assert np.abs(np.subtract(case["t"], case["a"][-1])).min() > 0.04
        for name, z in zip(case["activations"], case["z"], strict=True):
            assert 0.05 < np.abs(z).min() <= np.abs(z).max() < 3
            assert "relu" not in name or min(z) > 0
    assert len({str([case["x"], case["W"]]) for case in cases(folder)}) == len(cases(folder))


def check_printed_arithmetic(sheet, decimals):
    """Every line's last sum, from its printed numbers, gives its printed result."""
    lines = [line for piece in sheet.working if isinstance(piece, Worked) for line in piece.lines]
    for line in lines:
        *_, sum_, result = re.split(" [=←] ", line.split(",  ")[0].replace("«", "").rstrip("»"))
        if "_{" not in sum_ and "L(" not in sum_:
            assert evaluated(sum_) == pytest.approx(evaluated(result), 2e-3, 4 * 10**-decimals), (
                line
            )
    return lines


def test_the_usual_worksheet_is_right_and_fair(folder):
    check_marking(folder)
    check_fairness(folder)
    first = cases(folder)[0]
    assert [np.shape(W) for W in first["W"]] == [(2, 2), (1, 2)]
    assert (first["activations"], first["loss_function"]) == (["sigmoid"] * 2, "squared")
    assert (first["optimizer"], first["decimals"]) == ("sgd", 4)


@pytest.mark.parametrize("kind", KINDS)
def test_other_networks_and_methods(kind, tmp_path):
    check_marking(bpviz.worksheet(tmp_path, variants=3, **kind))
    check_fairness(tmp_path)
    decimals = cases(tmp_path)[0]["decimals"]
    (walk,) = islice(draw_variants(make_exercise(**kind), 0, decimals), 1)
    lines = check_printed_arithmetic(variant_of(walk, 1, decimals, "", 0).key, decimals)
    assert (
        sum(bool(re.match(r"[wb]_\S+ ←", line)) for line in lines) == walk.architecture.weight_count
    )


def test_a_variant_depends_on_the_seed_and_not_on_how_many_there_are(folder, tmp_path):
    assert cases(bpviz.worksheet(tmp_path, variants=2)) == cases(folder)[:2]
    assert cases(bpviz.worksheet(tmp_path, seed=1))[0]["W"] != cases(folder)[0]["W"]


@needs_pdftotext
def test_a_question_has_a_page_with_every_given_and_no_answer(folder):
    key = "".join(pages(folder / "key.pdf"))
    for case, page in zip(cases(folder), pages(folder / "questions.pdf"), strict=True):
        assert TITLE in page and f"Variant {case['variant']}" in page and "½" in page
        given = [*case["x"], *case["t"], case["learning_rate"]]
        given += [w for each in case["W"] + case["b"] for w in np.ravel(each)]
        assert {float(n) for n in re.findall(r"-?\d\.\d+", page)} == {n for n in given if n % 1}
        new = [value for name, value in by_hand.answers(case).items() if "new" in name]
        assert all(f"{value:.4f}" in key for value in new)


def test_moodle_has_the_whole_diagram_and_the_title_as_text(folder):
    question = ElementTree.parse(folder / "moodle.xml").find("question[@type='cloze']")
    file = question.find("questiontext/file")
    assert f'src="@@PLUGINFILE@@/{file.get("name")}"' in question.findtext("questiontext/text")
    assert question.findtext("name/text") == f"{TITLE}: Variant 1"
    ink = np.array(Image.open(io.BytesIO(base64.b64decode(file.text))).convert("L")) < 200
    assert ink.any() and not (ink[:, [0, -1]].any() or ink[[0, -1]].any())


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles(tmp_path):
    bpviz.worksheet(tmp_path / "exam", title=f"{TITLE} 期末", **KINDS[2])
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "exam/key.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True)
    assert done.returncode == 0 and b"Overfull" not in done.stdout, done.stdout[-600:]


def test_a_run_lends_its_network_and_method(tmp_path):
    mazur = bpviz.train("example:mazur", epochs=0, activation="tanh", optimizer="momentum")
    check_marking(mazur.worksheet(tmp_path))
    (case,) = cases(tmp_path)
    assert (case["activations"], case["optimizer"]) == (["tanh", "sigmoid"], "momentum")
    assert len(case["t"]) == 2 and case["b_after"] == case["b"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--network 784-100-10", "limit is 50 weights"),
        ("--network 2-x", "not a network"),
        ("--variants 0", "from 1 to 1,000"),
        ("--optimizer lm", "sgd, momentum and adam"),
        ("--output-activation softmax", "two or more outputs"),
        ("--freeze 1,2", "frozen"),
        ("--learning-rate 1e-12", "too small to see"),
        ("--decimals 3 --network 2-2-2-1", "would not show"),
    ],
)
def test_what_cannot_be_set_is_refused(options, words, tmp_path, capsys):
    assert run(["worksheet", *options.split(), "-o", str(tmp_path / "exam")]) == 2
    assert words in capsys.readouterr().err and not (tmp_path / "exam").exists()


def test_an_edited_file_is_kept(tmp_path):
    (bpviz.worksheet(tmp_path, "1-1") / "key.tex").write_text("mine")
    with pytest.raises(bpviz.InputError, match="edited"):
        bpviz.worksheet(tmp_path, "1-1")
    assert (tmp_path / "key.tex").read_text() == "mine"
    assert (bpviz.worksheet(tmp_path, "1-1", force=True) / "key.tex").read_text() != "mine"


def test_a_real_row_is_worked_for_every_weight_with_no_term_left_out():
    settings = {"hidden": 14, "epochs": 3, "optimizer": "momentum", "dropout": 0.3, "l1": 0.01}
    explanation = bpviz.train("example:iris", weight_decay=0.1, **settings).explain(5)
    check_printed_arithmetic(solution(explanation.walk, decimals=6), 6)
    text = str(explanation)
    assert len(re.findall(r"^    [wb]\d\[\S+ ←", text, re.M)) == 5 * 14 + 15 * 3
    assert "largest" not in text
    for words in "dropout at p = 0.3", "λ[1] = 0.01", "λ = 0.1", "the other 15 of the batch":
        assert words in text


@needs_pdftotext
def test_a_long_solution_wastes_no_page_and_says_each_rule_once_a_stage(tmp_path):
    trained = bpviz.train("example:iris", hidden=12, epochs=60, l1=0.03, stop="never", dropout=0.1)
    explanation = trained.explain(5)
    text = str(explanation)
    assert text.count("← 0\n") > 10 and text.count("A weight at zero stays") <= 2
    assert text.count("so it stays") >= 10 and "z(l)[j] = Σ[i] w(l)[j,i] a(l−1)[i]" in text
    assert "Check of" in text and "/2h = 0," not in text
    printed = [page for page in pages(explanation.save(tmp_path / "row.pdf")) if page.strip()]
    assert min(len(page) for page in printed[:-1]) > 700
    with_shares = [
        page for page in printed if re.search(r"^\s*W\d\S+( +[−\d.e]+){3,}$", page, re.M)
    ]
    assert len(with_shares) > 2 and all("share of g" in page for page in with_shares)


def test_a_perceptron_is_stated_by_its_own_rule():
    text = str(bpviz.train("example:and", optimizer="perceptron", epochs=0).explain(4))
    assert text.count("η·(t − y)") >= 2 and not re.search("gradient|loss|δ", text)


@needs_pdftotext
def test_a_convolutional_network_is_saved_as_an_outline_that_says_so(tmp_path):
    path = bpviz.train("example:digits", hidden="conv2x3,maxpool2", epochs=0).save(
        tmp_path / "r.bpviz"
    )
    assert run(["explain", str(path), "-o", str(tmp_path / "row.pdf")]) == 0
    first, *rest = pages(tmp_path / "row.pdf")
    assert "This is an outline" in first and "back through pooling" in "".join(rest)
