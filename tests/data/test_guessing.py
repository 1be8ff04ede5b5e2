"""Each kind of quirk beside an honest column that resembles it."""

import numpy as np
import pytest

import bpviz
from bpviz.data.reading import table_from
from bpviz.data.roles import understand
from bpviz.settings import make_settings
from tests.data.made_up import headerless, noise, table

RNG = np.random.default_rng(1)
A, B, C = (noise(seed).round(3) for seed in range(3))
Y = (20 + 3 * C).round(2)
P, Q = RNG.integers(0, 500, (2, 200))
ROWS = np.arange(1, 201)
KIND = ROWS % 3
TYPO = ROWS == 9


def ignored(data, **settings):
    return [data.names[at] for at in understand(data, make_settings(**settings)).reasons]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("Muster", ROWS + 100),
        ("Muster", np.sort(RNG.choice(700, 200, replace=False))),
        ("Muster", np.where(TYPO, np.nan, ROWS)),
        ("Muster", ROWS - TYPO),
        ("Kundennummer", 100_000 + 37 * P),
        ("patient", [f"P{row // 5}" for row in ROWS]),
    ],
)
def test_untidy_identifiers_are_ignored(name, cells):
    assert ignored(table(**{name: cells}, a=A, y=Y)) == [name]


@pytest.mark.parametrize(
    ("name", "cells"),
    [("bid", P), ("hybrid", P), ("ID_mm", P), ("Drehzahl", 10 * ROWS), ("Fläche", np.sort(P))],
)
def test_measurements_that_resemble_identifiers_stay(name, cells):
    assert ignored(table(**{name: cells}, a=A, y=Y)) == []


def test_a_run_of_years_is_no_row_number():
    assert ignored(table(Jahr=1950 + ROWS[:60], a=A[:60], y=Y[:60])) == []


def test_a_small_typed_table_keeps_its_inputs_but_not_a_named_row_number():
    x, other = ROWS[:20], P[:20]
    assert ignored(headerless(x, other, x + other)) == []
    assert ignored(table(u=A[:20], v=x, y=2 * x + 1)) == []
    assert ignored(table(Nr=x, v=other, y=Y[:20])) == ["Nr"]


@pytest.mark.parametrize(
    ("leaks", "target"),
    [
        ({"f": (Y * 1.8 + 32).round(1)}, Y),
        ({"log": np.log(Y).round(4)}, Y),
        ({"per": (235.2 / Y).round(3)}, Y),
        ({"typo": Y + 5 * TYPO}, Y),
        ({"p": P, "q": Q}, P + Q + 40 * TYPO),
        ({"p": B.round(1), "q": C.round(1)}, (B + C).round(1)),
        ({"p": P % 4, "q": Q % 4}, P % 4 + Q % 4),
        ({"p": B, "q": C}, 100 - B - C),
        ({f"is{n}": n == KIND for n in range(3)}, np.array(["u", "v", "w"])[KIND]),
    ],
)
def test_rounded_and_mistyped_restatements_go_only_if_the_others_can_predict(leaks, target):
    ranks = np.unique(target, return_inverse=True)[1]
    assert ignored(table(a=A + 4 * ranks / ranks.std(), **leaks, y=target)) == list(leaks)
    roles = understand(table(a=A, **leaks, y=target), make_settings())
    assert not roles.reasons and list(roles.suspects) == list(range(1, len(leaks) + 1))


@pytest.mark.parametrize(
    ("inputs", "target"),
    [
        ({"sensor": (Y + B / 30).round(2)}, Y),
        ({"count": P + Q % 3}, P),
        ({"p": B, "q": C}, 2 * B + 3 * C),
        ({"p": B, "q": C}, (B + C + noise(7) / 50).round(3)),
        ({"milk": ROWS % 5 == 0}, ROWS % 5),
        ({"p": B, "q": C}, 50.0 * TYPO),
    ],
)
def test_merely_predictive_inputs_stay(inputs, target):
    assert ignored(table(a=A + target / np.std(target), **inputs, y=target)) == []


def test_a_copy_goes_before_the_parts_that_are_all_there_is():
    assert ignored(table(p=P, q=Q, again=P + Q, y=P + Q)) == ["again"]


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        (Y, (-127,)),
        (Y, (-273.15,)),
        (Y, (6553.5,)),
        (P % 40, (255,)),
        (1 + KIND, (-200,)),
        (Y, (-9999, -8888)),
        (np.where(TYPO, 15, A), (-999,)),
    ],
)
def test_less_usual_codes_are_sentinels(values, codes):
    for offset, code in enumerate(codes):
        values = np.where(offset == ROWS % 20, code, values)
    assert understand(table(s=values, b=B, y=noise(9)), make_settings()).sentinels == {0: codes}


@pytest.mark.parametrize(
    "values",
    [
        np.where(A > 0, 0, 500 + B),
        np.minimum(P, 99),
        np.maximum(np.rint(20 * A - 80), -100),
        np.where(A > 0, np.rint(1000 + B), 10 + B),
        np.rint(np.exp(2 + 2 * A)),
        np.array([-1, 0, 0.1, 0.2, 0.3, 0.4])[P % 6],
        np.array([1, 2, 3, 4, 5, 100])[P % 6],
        np.array([-100, 0, 25, 50])[P % 4],
    ],
)
def test_inflated_clipped_and_bimodal_columns_have_no_sentinels(values):
    assert understand(table(s=values, b=B, y=C), make_settings()).sentinels == {}


@pytest.mark.parametrize(
    ("name", "cells", "task"),
    [
        ("visits", RNG.poisson(1.5, 200), "regress"),
        ("total", 1 + P % 5, "regress"),
        ("stars", 1 + P % 5, "classify"),
        ("k", P % 7, "classify"),
        ("k", 2 + 2 * (A > 0), "classify"),
    ],
)
def test_counts_are_quantities_and_codes_are_classes(name, cells, task):
    assert understand(table(a=A, b=B, **{name: cells}), make_settings()).task == task


@pytest.mark.parametrize("dtype", ["f8", "f4", "f2", "i8", "i2", "u1", "O"])
def test_arrays_keep_every_input_that_varies(dtype):
    x = np.column_stack([ROWS, P % 99, Q % 99, np.ones(200)]).astype(dtype)
    assert ignored(table_from((x, P % 99 + Q % 99), make_settings()), target="y") == ["column 4"]


def test_a_named_identifier_is_ignored_even_among_chosen_inputs():
    data = table_from(({"Id": ROWS, "a": A}, ROWS > 100), make_settings())
    assert ignored(data, target="y") == ["Id"]


def test_a_sum_of_two_of_three_arrays_is_learnt():
    run = bpviz.train((np.column_stack([A, B, C]), A + B))
    assert run.scores["test"]["r2"] > 0.95
