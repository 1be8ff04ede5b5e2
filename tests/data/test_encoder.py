import json

import numpy as np
import pytest

from bpviz.data.encoder import Encoder
from bpviz.data.examples import EXAMPLES
from bpviz.errors import InputError
from tests.data.made_up import headerless, noise, prepared, table

A, B, C = (noise(seed) for seed in range(3))
WORDS = np.array(["red", "green", "blue"])[np.arange(200) % 3]
ALL = {"validation": 0, "test": 0}
MIXED = table(id=np.arange(200) + 500, size=A, colour=WORDS, y=C)


def test_numbers_are_standardised_and_categories_one_hot():
    dataset = prepared(MIXED, **ALL)
    expected = np.column_stack(
        [(A - A.mean()) / A.std(), *(w == WORDS for w in sorted(set(WORDS)))]
    )
    assert dataset.inputs("train") == pytest.approx(expected)
    assert dataset.inputs("train", np.float32).flags.c_contiguous
    assert dataset.encoder.decode(dataset.targets("train"))[:, 0] == pytest.approx(C)


def test_large_tables_encode_like_small_ones():
    values = noise(0, 36, 20_050)
    dataset = prepared(headerless(*values), scaling="none")
    assert np.array_equal(dataset.inputs("train"), values[:-1].T[dataset.rows["train"]])
    assert np.array_equal(dataset.encoder.encode(dataset.table), values[:-1].T)


@pytest.mark.parametrize(
    ("scaling", "ends"), [("unit", (0, 1)), ("symmetric", (-1, 1)), ("soft", (0.01, 1))]
)
def test_range_scalings(scaling, ends):
    inputs = prepared(MIXED, scaling=scaling, **ALL).inputs("train")
    assert (inputs.min(axis=0), inputs.max(axis=0)) == tuple(map(pytest.approx, ends))


def test_pixels_share_one_scale_and_keep_their_zeros():
    data = EXAMPLES["digits"].table()
    pixels = np.column_stack([column.values for column in data.columns[:-1]])
    assert np.array_equal(prepared(data).encoder.encode(data), pixels / 16)
    soft = prepared(data, scaling="soft").encoder.encode(data)
    assert np.allclose(soft, pixels / 16 * 0.99 + 0.01)


def test_frequent_gaps_become_an_input_and_rare_values_stay_small():
    gaps = np.arange(200) % 4 == 0
    data = table(a=np.where(gaps, -9999, A), rare=np.arange(200) == 7, y=C)
    value, missing, rare = prepared(data, **ALL).inputs("train").T
    assert np.array_equal(missing, gaps) and not value[gaps].any()
    assert rare.max() <= 3


@pytest.mark.parametrize("sentinels", ["missing", -105])
def test_sparse_signals_are_zero_when_unheard_and_never_huge(sentinels):
    rng = np.random.default_rng(0)
    heard = rng.random((60, 200)) < np.geomspace(0.005, 0.3, 60)[:, None]
    signals = np.where(heard, rng.integers(-100, -30, heard.shape), 100)
    data = table(**{f"AP{n}": row for n, row in enumerate(signals)}, x=A, y=B)
    dataset = prepared(data, sentinels=sentinels)
    inputs, used = dataset.encoder.encode(data), heard[list(dataset.roles.inputs)].T
    assert not inputs[~used].any()
    assert (inputs[used] > 0).mean() > 0.9 and inputs.max() < 2.1


def test_dates_give_a_trend_and_the_cycles_they_cover():
    hours = np.datetime64("2020-01-01T00") + 43 * np.arange(200)
    dataset = prepared(table(when=hours, y=C), **ALL)
    names = [feature.name for feature in dataset.encoder.features]
    made = dict(zip(names, dataset.inputs("train").T, strict=True))
    assert np.allclose(made["when hour cos"], np.cos(2 * np.pi * 43 * np.arange(200) / 24))
    assert {"when", "when season sin", "when weekday sin"} <= set(made)
    months = (np.datetime64("2000-01") + np.arange(200)).astype("datetime64[D]")
    assert len(prepared(table(when=months, y=C)).encoder.features) == 3


def test_large_coordinates_survive_float32():
    north = 4_900_000 + 100 * C
    dataset = prepared(table(a=A, north=north), **ALL)
    assert (
        np.abs(dataset.encoder.decode(dataset.targets("train", np.float32)).T - north).max() < 1e-3
    )


@pytest.mark.parametrize(
    ("settings", "first_row"),
    [
        ({}, [0, 1]),
        ({"output_activation": "sigmoid"}, [1]),
        ({"output_activation": "tanh"}, [-1, 1]),
        ({"target_coding": "soft"}, [0.01, 0.99]),
    ],
)
def test_class_codings_decode_and_give_probabilities(settings, first_row):
    dataset = prepared(table(a=A, y=np.where(np.arange(200) % 2, 2, 10)), **ALL, **settings)
    encoder, targets = dataset.encoder, dataset.targets("train")
    assert encoder.classes == ("2", "10") and targets[0].tolist() == first_row
    assert np.array_equal(encoder.decode(targets).argmax(axis=1), dataset.actual("train"))
    outputs = noise(0, 200, len(first_row)) * 2
    shares = encoder.decode(outputs)
    assert shares.min() >= 0 and shares.sum(axis=1) == pytest.approx(1)
    middle = (encoder.low + encoder.high) / 2
    winners = outputs[:, 0] > middle if encoder.single else outputs.argmax(axis=1)
    assert np.array_equal(shares.argmax(axis=1), winners)


def test_quantities_fit_a_bounded_output_and_wrong_codings_are_refused():
    targets = prepared(MIXED, output_activation="sigmoid").targets("train")
    assert (targets.min(), targets.max()) == pytest.approx((0.1, 0.9))
    for target, coding in (("y", "one_hot"), ("colour", "standard"), ("colour", "single")):
        with pytest.raises(InputError, match=f"Target coding '{coding}'"):
            prepared(MIXED, target=target, target_coding=coding)


def test_textbook_rows_pass_through_unchanged():
    as_given = {"task": "regress", "scaling": "none", "target_coding": "none"}
    dataset = prepared(EXAMPLES["mazur"].table(), **as_given)
    assert dataset.inputs("train").tolist() == [[0.05, 0.1]]
    assert dataset.targets("train").tolist() == [[0.01, 0.99]]
    assert Encoder.identity(2, 1).encode(headerless([3], [4])).tolist() == [[3, 4]]


@pytest.mark.parametrize(
    "rows",
    [
        table(**{" COLOUR": np.char.upper(WORDS), "other": B, "Si ze": A}),
        headerless(np.arange(200), A, WORDS, C),
        headerless(np.arange(200), A, WORDS),
        headerless(A, WORDS, C),
        headerless(A, WORDS),
    ],
)
def test_columns_match_by_name_or_position(rows):
    encoder = prepared(MIXED).encoder
    assert np.array_equal(encoder.encode(rows), encoder.encode(MIXED))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (table(size=A), "lacks the column 'colour'"),
        (headerless(A), "needs 2 or 3 or 4"),
        (table(size=["1", "big"], colour=["red", "red"]), "Row 2 .* 'big' under 'size'"),
    ],
)
def test_rows_that_do_not_match_are_refused(rows, message):
    with pytest.raises(InputError, match=message):
        prepared(MIXED).encoder.encode(rows)


def test_unfamiliar_rows_are_flagged():
    encoder = prepared(MIXED, **ALL).encoder
    rows = table(size=[0, 50, np.nan], colour=["pink", "red", ""])
    far, unseen = encoder.flags(rows)
    assert "'size'" in far and "row 2" in far and "'pink'" in unseen and "row 1;" in unseen
    assert not encoder.encode(rows)[0, 1:].any()
    assert encoder.flags(MIXED) == []


def test_json_round_trips_and_damage_is_refused():
    encoder = prepared(MIXED).encoder
    saved = json.loads(json.dumps(encoder.to_json()))
    assert Encoder.from_json(saved) == encoder
    for damage in (
        {"features": [{"name": "a", "source": 9}]},
        {"features": [{"name": "a", "source": 1, "op": "is", "argument": 3}]},
        {"target_scale": [float("nan")]},
        {"target_offset": []},
        {"image": [3, 3]},
        {"inputs": None},
    ):
        with pytest.raises(InputError, match="saved encoder"):
            Encoder.from_json(saved | damage)
