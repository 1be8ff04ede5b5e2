import functools
import io
import json

import numpy as np
import pytest

import bpviz
from bpviz.analysis.naming import Weight
from bpviz.cli.program import run as command_line
from bpviz.network.activations import HIDDEN_ACTIVATIONS
from bpviz.teaching.practice import Practice
from bpviz.teaching.practice.pages import focus_at, turn_page
from bpviz.teaching.walkthrough.document import Equation, Matrix, plain_page
from tests.teaching.student import Student, kernel_value, to_figures

SEEDS = range(14)
_OUTPUTS = [
    ("sigmoid", "squared"), ("softmax", "cross_entropy"), ("linear", "sum_squared"),
    ("sigmoid", "cross_entropy"), ("softmax", "squared"),
]  # fmt: skip


@functools.cache
def random_walk(seed):
    """The seeds go through every activation, loss and method that can be followed by hand."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(40, random.choice([1, 2, 3, 12])))
    classes = np.array(list("abcdefghi"))[np.arange(40) % random.choice([2, 3, 9])]
    output, loss = _OUTPUTS[seed % 5]
    run = bpviz.train(
        (x, classes), seed=seed, validation=0, test=0, epochs=seed % 3, dtype="float64",
        hidden=[2, (3, 2), 20][random.integers(3)], activation=HIDDEN_ACTIVATIONS[seed % 7],
        output_activation=output, loss=loss, target_coding="one_hot",
        optimizer=("sgd", "momentum", "adam", "adamw")[seed % 4], learning_rate=0.05,
        batch_size=random.choice([1, 5]), weight_decay=random.choice([0, 0.05]),
        dropout=0.3 * (seed % 4 == 1), l1=0.02 * (seed % 5 == 2),
        init="uniform", init_scale=0.7, bias=seed % 6 != 4,
        class_weight="balanced" if seed % 3 == 1 else "none",
        freeze={3: "1", 8: "biases"}.get(seed % 14), rule="rashid" if seed % 10 == 5 else "exact",
    )  # fmt: skip
    return run.explain(1 + seed % 40).walk


@functools.cache
def _mazur():
    return bpviz.train(preset="mazur", epochs=0)


def mazur(at_question=0, decimals=0):
    practice = _mazur().practice(decimals=decimals)
    for _ in range(at_question):
        practice.show()
    return practice


@pytest.mark.parametrize("seed", SEEDS)
def test_the_numbers_asked_for_are_those_that_train(seed):
    practice = Practice(walk := random_walk(seed))
    assert len(practice.route) <= 40
    assert {"z", "a", "L", "δ", "gradient", "w"} <= {place.kind for place in practice.route}
    while not practice.finished:
        question = practice.show().question
        assert question.value == pytest.approx(kernel_value(walk, question.place), 1e-7, 1e-13)
        assert question.place.kind != "w" or question.place.subject not in walk.frozen


@pytest.mark.parametrize("seed", SEEDS)
def test_a_right_student_who_rounds_is_always_accepted(seed):
    for decimals, figures, reads_own in (4, 2, False), (2 + seed % 5, 2 + seed % 3, True):
        practice = Practice(random_walk(seed), decimals=decimals)
        student = Student(practice, to_figures(figures), reads_own)
        while not practice.finished:
            assert (mark := student.answer()).outcome == "right", (mark, mark.question.place)


_SLIPS = {
    "z": ["forgotten bias", "wrong sign"],
    "a": ["forgotten activation"],
    "L": ["missing ½"],
    "δ": ["wrong sign", "forgotten slope", "updated weight"],
    "gradient": ["wrong sign", "forgotten input"],
    "g": ["sum for mean", "forgotten decay"],
    "velocity": ["forgotten rate"],
    "v": ["not squared"],
    "w": ["wrong sign", "forgotten rate", "forgotten correction"],
}


@pytest.mark.parametrize(
    ("kind", "slip"), [(kind, slip) for kind, slips in _SLIPS.items() for slip in slips]
)
def test_a_slip_is_named_and_costs_once(kind, slip):
    for seed in np.random.default_rng(list(f"{kind}{slip}".encode())).permutation(SEEDS):
        practice = Practice(walk := random_walk(int(seed)), decimals=7)
        student, before = Student(practice, to_figures(5)), walk.step.weights.copy()
        if walk.exact or kind not in [place.kind for place in practice.route]:
            continue
        while not practice.finished:
            question = practice.question
            slips = question.place.kind == kind and not practice.tally["slips"]
            if slips and student.work(slip) != pytest.approx(student.work(), 1e-3):
                assert student.answer(slip).slip == slip
            else:
                assert student.answer().outcome == "right"
        if practice.tally["slips"]:
            assert practice.tally["right"] == len(practice.route) - 1
            assert np.array_equal(walk.step.weights, before)
            return
    pytest.fail("no network gave room for that slip")


@pytest.mark.parametrize("seed", SEEDS[:2])
def test_an_answer_that_is_a_fifth_out_is_never_right(seed):
    practice = Practice(random_walk(seed), decimals=6)
    while not practice.finished:
        question, trial = practice.question, practice.afresh()
        trial.marks = [*practice.marks]
        if change := question.value - question.anchor:
            mark = trial.answer(f"{question.anchor + 1.2 * change:.9e}")
            assert mark.outcome in ("slip", "wrong")
        practice.show()


@pytest.mark.parametrize(
    "text", ["−0,038", "-3.8e-2", "–.0381", "-3,81×10^−2", " -0.0380 ", -0.038]
)
def test_ways_to_write_a_number(text):
    assert mazur(10).answer(text).outcome == "right"


@pytest.mark.parametrize(
    ("question", "texts"),
    [
        (0, ["", "abc", "nan", "inf", "1e999", "0.3.7", "0.4"]),
        (17, ["0", "0.000", "0.0004"]),  # the gradient of w1 is 0.000438568
        (25, ["0.15", "0.1500"]),  # which goes from 0.15 to 0.149780716
    ],
)
def test_what_says_too_little_is_asked_again_at_no_cost(question, texts):
    practice = mazur(question, decimals=2)
    assert [practice.answer(text).outcome for text in texts] == ["again"] * len(texts)
    assert len(practice.marks) == question
    assert practice.answer({0: "0.38", 17: "4.4e-4", 25: "0.1498"}[question]).outcome == "right"


def test_zero_is_right_where_nothing_flows():
    net = bpviz.Network([1, 1, 1], activation="relu", init="zeros")
    practice = Practice(net.explain([1.0], [1.0]).walk)
    answers = [
        "0",
        "0",
        "0",
        ".5",
        ".125",
        "-.125",
        "0",
        "0",
        "-.125",
        "0",
        "0",
        "0",
        ".0125",
        0,
        0,
    ]
    assert {practice.answer(text).outcome for text in answers} == {"right"}
    assert practice.finished


def test_after_a_slip_the_corrected_value_serves_as_well():
    for activation in "0.5069", "0.5933":
        practice = mazur()
        outcomes = [practice.answer(text).outcome for text in ("0.0275", "0.3925", activation)]
        assert outcomes == ["slip", "right", "right"]
        practice.show()
        assert f"= {activation[:5]}" in str(practice)


def test_after_a_slip_in_a_gelu_its_slope_may_come_from_the_sum():
    net = bpviz.Network([1, 1], output_activation="gelu")
    net.weights[0][...] = 1
    practice = Practice(net.explain([1.0], [0.0]).walk)
    outcomes = [practice.answer(text).outcome for text in ("1", "1.000", "0.5", "1.083")]
    assert outcomes == ["right", "slip", "right", "right"]


def test_nothing_goes_on_from_an_impossible_value():
    practice = Practice(bpviz.Network([1, 1], loss="cross_entropy").explain([1.0], [1.0]).walk)
    practice.show()
    assert "go on from that" in practice.answer("-7").words
    assert practice.question.value == pytest.approx(practice.walk.loss)


def test_no_page_or_matrix_holds_a_number_before_it_is_answered():
    practice = mazur()
    values = np.array([kernel_value(practice.walk, place) for place in practice.route])
    for at in range(len(values)):
        for position in {max(at - 1, 0), at}:
            page = turn_page(practice, position, focus_at(practice, position))
            assert not [v for v in values[at:] if f"{abs(v):.9f}".rstrip("0") in plain_page(page)]
            (equation,) = (block for block in page.blocks if isinstance(block, Equation))
            for matrix in (part for part in equation.parts if isinstance(part, Matrix)):
                for shown in matrix.values, *matrix.peers:
                    assert not np.isclose(shown.reshape(-1, 1), values[at:], 1e-9, 0).any()
        practice.show()


def test_a_large_network_is_asked_along_one_path_through_the_selection():
    walk = bpviz.train("example:digits", epochs=0).explain(1).walk
    practice = Practice(walk, Weight(1, 5, 20))
    assert len(practice.route) < 25
    assert [place.subject for place in practice.route if place.kind == "w"][-1] == (1, 5, 20)
    while not practice.finished:
        value = kernel_value(walk, practice.question.place)
        assert practice.answer(f"{value:.6e}").outcome == "right"


def test_what_cannot_be_worked_by_hand_is_declined():
    with pytest.raises(bpviz.InputError, match="dense layers"):
        bpviz.train("example:digits", hidden="conv2x3", epochs=0).practice()
    with pytest.raises(bpviz.InputError, match="perceptron has no deltas"):
        bpviz.train(([[0], [1]], ["no", "yes"]), optimizer="perceptron", epochs=0).practice()
    practice = bpviz.train(preset="mazur", optimizer="lm", epochs=0).practice()
    assert practice.route[-1].kind == "gradient"
    while not practice.finished:
        practice.show()
    assert "new weights were not asked" in str(practice)


def test_the_command_line_asks_and_tallies(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("0,0275\nwhat\n.39\n?\nq\n"))
    assert command_line(["practice", "example:mazur", "--json"]) == 0
    out, err = capsys.readouterr()
    assert json.loads(out) == {
        "questions": 29, "right": 1, "slips": {"forgotten bias": 1}, "wrong": 0, "shown": 1,
    }  # fmt: skip
    assert "The bias is missing" in err
