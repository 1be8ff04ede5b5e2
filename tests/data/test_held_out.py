"""Which rows are held out with no settings, and that each split gets its share."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bpviz
from bpviz.data.dataset import folds, prepare
from bpviz.errors import InputError
from bpviz.settings import make_settings
from tests.data.made_up import noise, prepared, table

CASES = Path(__file__).parents[1] / "cases"
SCORED = ("train", "validation", "test")
DAYS = np.datetime64("2021-01-01") + np.arange(400)
A, B, NOISE = (noise(seed, 400) for seed in range(3))
WALK = noise(3, 400).cumsum()
CASE = np.arange(400) // 10
COIN = np.where(noise(4, 40) > 0, "sick", "well")[CASE]


def counts(dataset, marked):
    return [int(marked[dataset.rows[split]].sum()) for split in SCORED]


def apart(dataset, keys):
    sets = [set(keys[dataset.rows[split]]) for split in SCORED]
    return all(sets) and sum(map(len, sets)) == len(set().union(*sets))


def in_time(dataset, times):
    train, validation, test = (times[dataset.rows[split]] for split in SCORED)
    return train.max() < validation.min() and validation.max() < test.min()


def features(dataset):
    return {feature.name for feature in dataset.encoder.features}


@pytest.mark.parametrize("seed", range(5))
def test_a_rare_class_is_shared_out_despite_repeated_inputs(seed):
    run = bpviz.train(CASES / "rare_with_repeats.csv", epochs=0, seed=seed)
    faults = [run.scores[split]["classes"]["fault"]["rows"] for split in SCORED]
    assert np.abs(np.subtract(faults, [31.5, 6.75, 6.75])).max() <= 1.5


@given(st.integers(0, 999), st.integers(1, 12), st.booleans())
def test_every_split_gets_its_share_of_a_rare_class(seed, size, as_groups):
    random = np.random.default_rng(seed)
    unit = np.sort(random.integers(0, 1200 // size, 1200))
    rare = random.permutation(1200) < 60
    columns = {"machine_id": unit, "a": random.normal(size=1200)} if as_groups else {"a": unit / 7}
    dataset = prepared(table(**columns, label=np.where(rare, "fault", "ok")), seed=seed)
    assert apart(dataset, unit)
    assert np.abs(np.subtract(counts(dataset, rare), [42, 9, 9])).max() <= 3
    assert np.abs(np.subtract(counts(dataset, rare | True), [840, 180, 180])).max() <= 30


@pytest.mark.parametrize("seed", range(10))
def test_a_class_of_three_groups_has_one_in_each_split(seed):
    label = np.where(CASE < 3, "fault", "ok")
    dataset = prepared(table(unit_id=CASE, a=A, label=label), seed=seed)
    assert counts(dataset, label == "fault") == [10, 10, 10]


def test_patients_stay_in_one_split_and_coin_flips_score_about_chance():
    runs = [bpviz.train(CASES / "patients_random_labels.csv", seed=seed) for seed in range(6)]
    dataset = runs[0].project.current.dataset
    assert apart(dataset, dataset.table.columns[0].values)
    assert "'patient_id'" in runs[0].split
    assert np.mean([run.scores["test"]["accuracy"] for run in runs]) < 0.65


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("specimen", CASE + 1),
        ("Subject", np.char.add("S", (CASE // 5).astype(str))),
        ("tank", np.char.add("T", CASE.astype(str))),
        ("Tier", CASE + 1),
    ],
)
@pytest.mark.parametrize("shuffled", [False, True])
def test_a_group_is_found_by_its_name_or_by_its_rows(name, cells, shuffled):
    order = np.random.default_rng(0).permutation(400) if shuffled else np.arange(400)
    dataset = prepared(table(**{name: cells[order]}, a=A[order], label=COIN[order]))
    assert apart(dataset, cells[order]) and features(dataset) == {"a"}


def test_of_nested_identifiers_the_wider_is_the_group():
    dataset = prepared(table(sample_id=np.arange(400) // 2, patient_id=CASE, a=A, label=COIN))
    assert apart(dataset, CASE)


def test_rows_with_no_identifier_are_not_one_group():
    patient = np.where(CASE < 20, np.nan, CASE)
    dataset = prepared(table(patient_id=patient, a=A, y=B))
    assert min(counts(dataset, np.isnan(patient))) > 10


@pytest.mark.parametrize(
    "columns",
    [
        {"machine_id": CASE % 3, "a": A, "y": A + CASE % 3},
        {"town": np.char.add("t", CASE.astype(str)), "a": A, "y": A + noise(5, 40)[CASE]},
        {"rpm": CASE + 20, "a": A, "y": np.sqrt(CASE) + 0.01 * A},
    ],
)
def test_factors_and_quantities_that_repeat_stay_inputs(columns):
    dataset = prepared(table(**columns))
    assert dataset.division.method == "stratified" and dataset.roles.inputs == (0, 1)


def test_a_random_split_of_groups_can_be_asked_for_and_is_not_called_a_win():
    run = bpviz.train(CASES / "patients_random_labels.csv", split="stratified")
    assert run.scores["test"]["accuracy"] > 0.9
    assert "both sides of the split" in run.verdict and "beats" not in run.verdict


def test_random_walks_are_tested_on_their_latest_rows_and_claim_no_skill():
    for seed in range(3):
        run = bpviz.train(CASES / "random_walk_dated.csv", seed=seed)
        assert run.rows["test"].tolist() == list(range(340, 400))
        assert "repeating the last value is better" in run.verdict and "beats" not in run.verdict
    prices = run.project.current.dataset.table.columns[-1].values
    assert f"{np.sqrt(np.mean(np.diff(prices)[339:] ** 2)):.4g} for repeating" in run.verdict


def _calendar(days):
    years, months = days.astype("M8[Y]"), days.astype("M8[M]")
    return (
        years.astype(int) + 1970,
        (months - years).astype(int) + 1,
        (days - months).astype(int) + 1,
    )


@pytest.mark.parametrize(
    "clock",
    [
        {"date": DAYS},
        {"timestamp": DAYS.astype("M8[s]").astype(int)},
        {"date": np.dot([10_000, 100, 1], _calendar(DAYS))},
        dict(zip(("year", "month", "day"), _calendar(DAYS), strict=True)),
        {"date": DAYS[np.arange(400) // 100], "time": np.arange(400) % 100 / 5},
    ],
)
@pytest.mark.parametrize("order", [slice(None), slice(None, None, -1), np.argsort(NOISE)])
def test_the_latest_rows_are_held_out_however_time_is_written_or_sorted(clock, order):
    data = table(**{name: cells[order] for name, cells in clock.items()}, a=A, y=WALK[order])
    assert in_time(prepared(data), np.arange(400)[order])


def test_a_drift_that_the_inputs_dwarf_is_still_found():
    assert in_time(prepared(table(date=DAYS, a=A, y=100 * A + WALK / 5)), DAYS)


@pytest.mark.parametrize("seed", range(10))
def test_a_date_on_rows_that_do_not_drift_costs_nothing(seed):
    y = A * B + noise(10 + seed, 400)
    dated, plain = prepared(table(date=DAYS, a=A, b=B, y=y)), prepared(table(a=A, b=B, y=y))
    assert np.array_equal(dated.inputs("test"), plain.inputs("test"))
    assert "do not drift with 'date'" in dated.split_words


def test_a_plain_time_or_a_birthday_is_an_input_to_interpolate_over():
    time = np.linspace(0, 20, 400)
    run = bpviz.train(table(time=time, concentration=100 * np.exp(-time / 4)))
    assert run.rows["test"].min() < 50 and run.scores["test"]["r2"] > 0.99
    assert prepared(table(birth_date=DAYS, a=A, y=time)).division.method == "stratified"
    assert in_time(prepared(table(time=time, a=A, y=time + B), time="time"), time)


def test_date_inputs_that_cannot_be_carried_forward_do_not_wreck_the_fit():
    slow = np.sin(np.arange(400)[:, None] / [7, 11.3]) * 1.5
    data = table(date=DAYS, a=slow[:, 0], b=slow[:, 1], y=np.sin(2 * slow).prod(1) + NOISE / 20)
    run, with_every_part = bpviz.train(data), bpviz.train(data, use="date")
    assert run.scores["test"]["r2"] > 0.9
    assert run.scores["test"]["rmse"] < with_every_part.scores["test"]["rmse"] / 1.3


def test_a_true_trend_and_cycle_are_kept():
    day = np.arange(400)
    dataset = prepared(table(date=DAYS, a=A, y=day / 100 + (day % 7 > 4) + A + NOISE / 4))
    assert features(dataset) == {"a", "date", "date weekday sin", "date weekday cos"}


def test_shops_that_drift_together_are_split_in_time_and_repeat_their_own_last_value():
    day, shop = np.divmod(np.arange(2000), 20)
    sales = 50 * noise(6, 20)[shop] + 20 * np.sin(day / 15) + day
    run = bpviz.train(table(date=DAYS[day], shop_id=shop, a=noise(7, 2000), sales=sales), epochs=1)
    assert in_time(run.project.current.dataset, day)
    steps = (sales[20:] - sales[:-20])[run.rows["test"] - 20]
    assert f"{np.sqrt(np.mean(steps**2)):.4g} for repeating" in run.verdict


@pytest.mark.parametrize("days", [DAYS, DAYS[np.arange(400) % 10 * 30]])
def test_dated_visits_of_patients_are_split_by_patient(days):
    assert apart(prepared(table(date=days, patient_id=CASE, a=A, label=COIN)), CASE)


def test_classes_that_were_recorded_one_after_another_are_all_learnt():
    label = np.array(["a", "b", "c", "d", "e"])[np.arange(400) // 80]
    dataset = prepared(table(date=DAYS, a=A, label=label))
    assert counts(dataset, label == "e") == [56, 12, 12]
    assert dataset.rows["test"][:12].tolist() == list(range(68, 80))


def test_folds_in_time_never_train_on_later_rows():
    dataset = prepared(table(date=DAYS, a=A, y=WALK))
    splits = folds(dataset, 4, make_settings())
    assert len(splits) == 4
    assert all(rows["train"].max() < rows["validation"].min() for rows in splits)


def test_a_split_by_time_needs_a_time():
    with pytest.raises(InputError, match="needs dates"):
        prepared(table(a=A, y=B), split="time")
    with pytest.raises(InputError, match="cannot order the rows"):
        prepared(table(kind=COIN, a=A, y=B), time="kind")


def test_a_split_seed_holds_the_rows_still():
    data = table(a=A, y=B)
    assert np.array_equal(
        prepared(data, seed=5, split_seed=1).rows["test"], prepared(data, seed=1).rows["test"]
    )


def test_a_test_file_that_is_the_training_file_is_refused():
    with pytest.raises(InputError, match=r"overlaps the training data: all 280 rows"):
        bpviz.train(CASES / "coin_flips.csv", test=CASES / "coin_flips.csv")


@pytest.mark.parametrize("split", ["test", "validation"])
def test_only_the_new_rows_of_an_overlapping_file_are_scored(split):
    run = bpviz.train(
        CASES / "coin_flips.csv", epochs=1, **{split: CASES / "coin_flips_plus20.csv"}
    )
    assert run.scores[split]["rows"] == 20
    assert any("280 of its 300 rows" in notice for notice in run.notices)


def test_rows_that_are_equal_by_chance_are_no_overlap():
    def survey(seed):
        age, sex, answer = np.random.default_rng(seed).integers([18, 0, 0], [70, 2, 2], (400, 3)).T
        return table(age=age, sex=sex, label=answer)

    assert len(prepare(survey(0), make_settings(), test=survey(1)).rows["test"]) == 400
    with pytest.raises(InputError, match="overlaps"):
        prepare(survey(0), make_settings(), test=survey(0))


def test_copies_made_before_splitting_are_an_overlap():
    picks = np.random.default_rng(0).integers(0, 400, 800)
    rows = table(a=A, b=B, label=COIN)
    dataset = prepare(rows.take(picks[:600]), make_settings(), test=rows.take(picks[600:]))
    assert len(dataset.rows["test"]) == np.count_nonzero(~np.isin(picks[600:], picks[:600]))


@pytest.mark.parametrize("cells", [CASE // 4, np.char.add("01-701-", CASE.astype(str))])
def test_a_case_under_any_name_shows_in_the_other_inputs(cells):
    case = np.unique(cells, return_inverse=True)[1]
    traits = noise(8, 40, 4)[case] + 0.6 * noise(9, 400, 4)
    inputs = dict(zip("pqry", traits.T, strict=True))
    assert apart(prepared(table(mouse=cells, **inputs)), cells)


def test_a_strong_factor_is_no_group_but_is_offered_as_one():
    variety = np.char.add("V", CASE.astype(str))
    division = prepared(table(variety=variety, a=A, y=CASE * 7 % 40 + A)).division
    assert (division.method, division.identifier, division.doubt) == ("stratified", "variety", "")


@pytest.mark.parametrize(
    "clock",
    [
        {},
        {"day": np.arange(400)},
        {"year": 1990 + np.arange(400) / 12},
        {"period": 199_001 + np.arange(400) // 12 * 88 + np.arange(400)},
    ],
)
def test_a_log_of_wandering_series_is_tested_on_its_end_even_without_dates(clock):
    run = bpviz.train(table(**clock, a=A.cumsum(), b=B.cumsum(), y=WALK))
    assert run.rows["test"].min() == 340 and "beats" not in run.verdict


def test_a_designed_experiment_in_its_order_is_no_log():
    speed, load = np.divmod(np.arange(400), 20)
    data = table(speed=speed / 3, load=load / 3, y=np.sin(speed / 3) + np.sin(load / 6) / 3)
    assert prepared(data).division.method == "stratified"


def test_a_few_groups_can_show_skill_within_them():
    run = bpviz.train(table(subject=CASE // 4, a=A, y=2 * A + NOISE / 5))
    assert "it beats guessing" in run.verdict


def test_a_test_file_from_among_the_training_dates_gets_no_claim():
    rows, inside = table(date=DAYS, a=A, y=WALK), np.arange(400) % 5 == 2
    held = rows.take(np.flatnonzero(inside))
    dataset = prepare(rows.take(np.flatnonzero(~inside)), make_settings(), test=held)
    assert "among training rows" in dataset.division.doubt


def test_a_true_trend_is_carried_on_past_the_training_rows():
    rows = table(date=DAYS, a=A, y=np.arange(400) / 30 + 2 * A + 0.3 * NOISE)
    run, later = bpviz.train(rows.take(np.arange(340))), rows.take(np.arange(340, 400))
    assert run.scores["test"]["rmse"] < 0.4
    assert np.sqrt(np.mean((run.predict(later) - later.columns[-1].values) ** 2)) < 0.6


@pytest.mark.parametrize("seed", range(10))
def test_groups_that_straddle_the_strata_keep_the_splits_to_size(seed):
    shop = np.arange(1000) // 40
    data = table(shop_id=shop, a=noise(1, 1000), y=3 * noise(seed, 25)[shop] + noise(2, 1000))
    assert set(counts(prepared(data, seed=seed), shop >= 0)[1:]) <= {120, 160}


def test_a_file_sorted_within_each_year_does_not_make_the_year_a_group():
    random = np.random.default_rng(0)
    year, size = np.repeat(np.arange(70, 83), 30), np.sort(random.normal(size=(13, 30))).ravel()
    frame = pd.DataFrame(size[:, None] + random.normal(0, 0.3, (390, 3))).add_prefix("x")
    frame = frame.assign(model=year, y=0.1 * year - size + random.normal(0, 0.3, 390))
    run = bpviz.train(frame, target="y", epochs=0)
    assert "model" in [source.name for source in run.model.encoder.inputs]
