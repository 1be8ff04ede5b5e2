"""A guess drops or changes data only when the data show that to be safe."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import bpviz
from bpviz.data.summary import summarise
from tests.data.made_up import headerless, noise, prepared, table

CASES = Path(__file__).parents[1] / "cases"
A, B, C = (noise(seed) for seed in range(3))
ROWS = np.arange(200)


def case(name, **settings):
    run = bpviz.train(CASES / f"{name}.csv", **settings)
    return run, run.project.current.dataset


@pytest.mark.parametrize(
    ("name", "least"),
    [
        *((name, 0.95) for name in ("sum_with_third_input", "celsius_beside_humidity")),
        *((name, 0.95) for name in ("calibration_adc_tenths", "decay_time")),
        *((name, 0.9) for name in ("swept_wavelength", "swept_step", "id_transistor")),
        *((name, 0.9) for name in ("saturated_1023_rare", "price_999_target")),
    ],
)
def test_the_signal_is_kept(name, least):
    run, dataset = case(name)
    assert not dataset.roles.reasons and not dataset.roles.sentinels
    assert sum(score["rows"] for score in run.scores.values()) == 120
    assert run.scores["test"]["r2"] > least


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("one_typo_input", ["5400 on line 2"]),
        ("one_off_codes", ["-999 on line 9", "80000 on line 22"]),
    ],
)
def test_a_wild_cell_is_named_and_ruins_no_scale(name, cells):
    run, dataset = case(name)
    assert all(any(notice.startswith(cell) for notice in run.notices) for cell in cells)
    assert max(source.high - source.low for source in dataset.encoder.inputs) < 10
    assert run.scores["test"]["r2"] > 0.9


def test_a_mistyped_target_is_set_aside_but_a_real_extreme_is_scored():
    typo = prepared(table(a=A, b=B, y=np.where(ROWS == 7, 300, A + B)))
    assert typo.rows["predict"].tolist() == [7]
    giant = np.where(ROWS == 7, 150, A)
    for data in table(a=giant, b=B, y=giant + B), table(a=A, b=B, y=np.where(ROWS == 7, 300, C)):
        dataset = prepared(data)
        assert not dataset.roles.sentinels and (7, 2) in dataset.roles.wild_cells


@pytest.mark.parametrize("seed", range(20))
def test_long_tails_are_left_alone(seed):
    incomes = np.exp(1.5 * noise(seed))
    assert not prepared(table(income=incomes, b=B, y=np.log(incomes) + B)).roles.sentinels


def test_survey_codes_are_missing():
    _, dataset = case("survey_codes", epochs=0)
    assert summarise(dataset.table, dataset.roles)["columns"][0]["mean"] == pytest.approx(
        3.13, 0.01
    )


@pytest.mark.parametrize(
    ("name", "targets", "left_out"),
    [
        ("integer_rpm", ("speed_rpm",), []),
        ("cost_ads_profit", ("profit",), []),
        ("own_prediction", ("ks",), ["ks_predict"]),
        ("targets_stop_early", ("t1", "t2"), ["id"]),
    ],
)
def test_the_target_is_found(name, targets, left_out):
    _, dataset = case(name, epochs=0)
    assert (dataset.encoder.targets, dataset.encoder.task) == (targets, "regress")
    assert [dataset.table.names[at] for at in dataset.roles.reasons] == left_out


def test_the_numbering_of_a_sorted_file_stays_out():
    order = np.argsort(A + B / 2)
    for y in (A + B / 2)[order], np.where((A + B / 2)[order] > 0, "high", "low"):
        assert list(prepared(headerless(ROWS, A[order], y), target="3").roles.reasons) == [0]
    flips = np.where(ROWS < 100, "heads", "tails")
    assert list(prepared(table(Id=ROWS, a=A, side=flips)).roles.reasons) == [0]


def test_a_swept_setting_stays_beside_other_inputs_that_matter():
    for y in np.sin(ROWS / 20) + 2 * A, np.where(ROWS / 50 + A > 2, "unstable", "stable"):
        assert prepared(table(rpm=ROWS + 500, load=A, y=y)).roles.inputs == (0, 1)


def test_the_leaks_and_codes_of_real_files_stay_out(shared):
    def roles(name, **settings):
        dataset = bpviz.train(shared / "files" / name, epochs=0, **settings).project.current.dataset
        return dataset.roles, {dataset.table.names[at] for at in dataset.roles.reasons}

    assert roles("Iris.csv")[1] == {"Id"}
    assert roles("bike_day.csv")[1] == {"instant", "casual", "registered"}
    air, left_out = roles("AirQualityUCI.csv", target="C6H6(GT)")
    assert list(air.sentinels.values()) == [(-200,)] * 13 and not left_out


def test_frost_is_coded_as_the_same_file_in_kelvin_is():
    frame = pd.read_csv(CASES / "below_zero.csv")
    celsius, kelvin = (
        bpviz.train(data, epochs=0).project.current.dataset.inputs("train")
        for data in (frame, frame + 273.15)
    )
    assert np.allclose(celsius, kelvin)


@pytest.mark.parametrize(
    ("name", "swept", "other", "target"),
    [
        ("load_N", ROWS + 1, 20 + ROWS / 100 + A / 2, 0.4 * ROWS + B / 30),
        ("pass_no", ROWS + 1, A, ROWS / 60 + A + B / 20),
        ("Id", (shuffled := np.random.default_rng(0).permutation(ROWS)), A, shuffled / 100 + A),
    ],
)
def test_a_swept_input_stays_though_another_input_says_something(name, swept, other, target):
    assert not prepared(table(**{name: swept}, other=other, y=target)).roles.reasons


def test_a_counter_goes_from_a_file_that_was_sorted_by_its_target():
    order = np.argsort(A + B / 2)
    roles = prepared(table(n=ROWS, a=A[order], y=(A + B / 2)[order])).roles
    assert list(roles.reasons) == [0]


@pytest.mark.parametrize(("effect", "codes"), [(4, {}), (0, {0: (-196.0,)})])
def test_an_extreme_level_is_real_if_its_rows_stand_out(effect, codes):
    cold = ROWS < 5
    data = table(temp=np.where(cold, -196, 27 + 3 * A), b=B, y=B + effect * cold + C / 5)
    assert prepared(data).roles.sentinels == codes


def test_a_half_adder_has_two_targets():
    data = table(A=[0, 0, 1, 1], B=[0, 1, 0, 1], Sum=[0, 1, 1, 0], Carry=[0, 0, 0, 1])
    assert prepared(data).roles.targets == (2, 3)


def test_barcodes_issued_class_by_class_are_no_input():
    late = ROWS >= 100
    codes = 10_000 * (1 + late) + np.random.default_rng(0).integers(1, 40, 200).cumsum()
    data = table(barcode=codes, a=A + 2 * late, result=np.where(late, "good", "bad").tolist())
    assert list(prepared(data).roles.reasons) == [0]


def test_an_inner_diameter_in_a_few_sizes_stays():
    sizes = np.array([15, 20, 25, 32, 40, 50, 65, 80, 100, 125, 150, 200, 250, 300])[ROWS % 14]
    data = table(ID=sizes, length=5 + A, volume=sizes**2 * (5 + A))
    assert not prepared(data).roles.reasons


def test_a_real_extreme_explains_the_wild_target_beside_it():
    count = np.where(ROWS % 100 == 30, 999, ROWS % 12 + 1)
    price = np.where(ROWS == 30, 9, 6 + A.clip(-3, 3))
    assert not prepared(table(qty=count, unit=price, total=count * price)).roles.sentinels


def test_a_fee_of_99_that_shows_in_the_target_is_real():
    fee = np.where(ROWS % 12 == 0, 99, 5 + 5 * (ROWS % 3))
    assert not prepared(table(x=3 * A, fee=fee, y=3 * A + fee / 10 + B)).roles.sentinels
