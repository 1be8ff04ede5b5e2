"""What a cell's text means: in a training file, and in the rows that a model is given later."""

import datetime
import io
import json
import warnings
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import bpviz
from bpviz.data.reading import read_table, read_text, table_from
from bpviz.data.writing import write_table
from bpviz.errors import InputError
from bpviz.jobs.predicting import with_predictions
from bpviz.settings import Settings, make_settings
from bpviz.workbench.typed import texts_of, typed_row

CASES = Path(__file__).parents[1] / "cases"


def case(name):
    return read_table(CASES / f"{name}.csv", Settings())


@cache
def trained(name):
    return bpviz.train(CASES / f"{name}_train.csv", optimizer="lm", epochs=60)


def column_of(words, like=None, name="value", **settings):
    text = f"n\t{name}\n" + "".join(f"{n}\t{word}\n" for n, word in enumerate(words))
    return read_text(text, make_settings(header=True, **settings), like=like and like.like)


def texts(table, at=1):
    return [table.columns[at].text(row) for row in range(len(table))]


def predicted(run, path):
    file = io.BytesIO()
    table = read_table(path, Settings(), like=run.model.encoder.like)
    write_table(with_predictions(run.model, table), file)
    return file.getvalue().decode().splitlines()


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["26:06:00", "5:57:00"], ["26.1", "5.95"]),
        (["30:30", "15:15"], ["30.5", "15.25"]),
        (["59:30", "1:02:15"], ["59.5", "62.25"]),
        (["1:03.6", "0:58.5"], ["1.06", "0.975"]),
        (["120:30", "-0:15"], ["120.5", "-0.25"]),
        (["1 days 02:06:00", "0 days 00:30:00"], ["26.1", "0.5"]),
        (["1h 30m", "45 min", "PT26H06M00S"], ["1.5", "0.75", "26.1"]),
        (["1.5 kg", "250 g", "2kg", "750g", "1 kg"], ["1.5", "0.25", "2", "0.75", "1"]),
        (["3.5 m²", "17400 cm²", "2 m2"], ["3.5", "1.74", "2"]),
        (["$309K", "$3.39M", "$12"], ["309000", "3390000", "12"]),
        (["Jan-95", "Apr-02"], ["1995-01-01", "2002-04-01"]),
        (["2019-W01", "2020W53"], ["2018-12-31", "2020-12-28"]),
        (["Q3 1984", "1985-Q1"], ["1984-07-01", "1985-01-01"]),
        (days := [f"Mar-{day:02}" for day in range(1, 20)], days),
        (kinds := ["Mar-10", "Apr-10", "Mar-20", "Apr-20"], kinds),
        (["74m", "51m"], ["74", "51"]),
        (["45m"] * 20 + ["1h 30m"], ["0.75"] * 20 + ["1.5"]),
        (["5 mW", "7 mW", "2 MW"], ["5", "7", "2000000000"]),
        (["<5.0", "5.0", "6.5", "> 100", "≤1"], ["<5", "5", "6.5", ">100", "<1"]),
        (["<LOD", "3.5", "6.5", ">ULOQ"], ["<3.5", "3.5", "6.5", ">6.5"]),
        (["1749-01", "1749/02"], ["1749-01-01", "1749-02-01"]),
        (["20141013T000000", "20141209T183000"], ["2014-10-13", "2014-12-09 18:30:00"]),
        (["20/01/55", "08/08/68"], ["1955-01-20", "1968-08-08"]),
        (["20/01/95", "08/08/05"], ["1995-01-20", "2005-08-08"]),
        (["20/01/21", "08/08/34"], ["2021-01-20", "2034-08-08"]),
        (["20/01/1912", "08/08/13"], ["1912-01-20", "1913-08-08"]),
        (["EMEA", "NA", "APAC", ""], ["EMEA", "NA", "APAC", ""]),
        (["male", "NA", "female"], ["male", "", "female"]),
        (["MALE", "NA", "FEMALE"], ["MALE", "", "FEMALE"]),
        (["YES", "NA", "NO"], ["YES", "", "NO"]),
    ],
)
def test_cells_are_read_for_what_they_mean(words, expected):
    assert texts(column_of(words)) == expected


@pytest.mark.parametrize("words", [["1", "2", "3", ">3"], ["<50", ">50"], ["1h", "2h", "6h"]])
def test_bands_stay_categories(words):
    assert sorted(column_of(words * 3).columns[1].labels) == sorted(words)


def test_a_limit_is_neither_missing_nor_a_true_value():
    run = bpviz.train(CASES / "below_limit_half.csv", epochs=1)
    encoder = run.model.encoder
    rows = table_from([["<5.0", 1], [5.0, 1], [None, 1]], Settings(), encoder.like)
    below, true, missing = encoder.encode(rows)
    assert [feature.name for feature in encoder.features] == ["lead", "lead <5", "b"]
    assert (below[1], true[1], missing[1]) == (1, 0, 0)
    assert below[0] == pytest.approx(true[0], abs=1e-5) and missing[0] != pytest.approx(true[0])


@pytest.mark.parametrize(
    ("name", "row", "text"),
    [
        ("duration", 2, "26.1"),
        ("duration_train", 2, "15.7"),
        ("yy", 0, "1955-01-20"),
        ("yy", 59, "1987-05-12"),
        ("old_months", 0, "1749-01-01"),
    ],
)
def test_the_sample_files_have_no_gaps(name, row, text):
    column = case(name).columns[0]
    assert column.text(row) == text and not column.missing.any()


def test_grams_beside_kilograms_are_converted_and_pounds_are_named():
    mass = case("mixed_units_train").columns[0].values
    assert mass[2] / mass[0] == pytest.approx(288 / 1020)
    table = column_of([f"{n} {unit}" for n in range(1, 9) for unit in ("kg", "lb")])
    assert table.columns[1].kind == "text" and "mixes the units kg and lb" in table.notices[0]


def test_durations_from_a_program_are_hours():
    lengths = [datetime.timedelta(hours=26.1), datetime.timedelta(minutes=30)]
    for column in lengths, np.array(lengths, "m8[ns]"):
        assert texts(table_from({"cure": column}, Settings()), 0) == ["26.1", "0.5"]


def test_numbers_too_large_to_compute_with_are_named(tmp_path):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        run = bpviz.train(CASES / "huge_both_signs.csv", epochs=2)
        run.save(tmp_path / "x.bpviz")
        run.report(tmp_path / "x.html")
    assert "line 2 is infinite or too large" in run.notices[0]


def test_na_among_codes_is_a_class_unless_the_file_or_the_user_says_otherwise():
    assert case("na_class").columns[2].labels == ("AS", "EU", "NA")
    assert texts(column_of(["EU", "NA", "AS"], missing="NA")) == ["EU", "", "AS"]
    assert texts(column_of(["Asia", "NA"], categories="value")) == ["Asia", "NA"]
    assert texts(column_of(["1", "NA"], categories="value")) == ["1", ""]
    assert "NA" in texts(column_of(["EU", "NA", "AS"] * 5 + ["eu"]))
    arff = "@relation r\n@attribute a real\n@attribute b {NA,1}\n@data\n1,NA\n2,1\n3,?"
    assert texts(read_text(arff, Settings())) == ["NA", "1", ""]
    from_r = "x,state\n" + "1,NY\n2,CA\n" * 5 + "NA,NY\n3,NA\n"
    assert read_text(from_r, Settings()).columns[1].labels == ("CA", "NY")


def test_another_unit_is_refused_or_flagged():
    run = trained("unit_kg")
    with pytest.raises(InputError, match="'110 lb' has the unit lb where the training rows had"):
        run.predict(CASES / "unit_lb_new.csv")
    with pytest.warns(UserWarning, match="line 3.*'110 lb'"):
        assert run.predict(CASES / "unit_mixed_new.csv")[0] == pytest.approx(21, abs=1)
    assert "'110 lb'" in run.flags(CASES / "unit_mixed_new.csv")[0]


@pytest.mark.parametrize(
    ("was", "now"), [("mass (kg)", "mass (lb)"), ("mass", "Mass [lb]"), ("P (mW)", "p (MW)")]
)
def test_another_unit_in_a_name_is_refused(was, now):
    run = bpviz.train({was: [1.0, 2, 4], "y": [1.5, 2.5, 3]}, epochs=0)
    assert run.predict({was.upper().replace("MW", "mw"): [2]}) == run.predict([2])
    with pytest.raises(InputError, match="in the training file's unit"):
        run.predict({now: [2]})


def test_a_cell_may_repeat_the_unit_in_its_columns_name():
    wet = column_of(["40", "50"], name="wet (%)")
    assert texts(column_of(["45%", "3 kg"], wet, name="wet (%)")) == ["45", ""]


def test_the_decimal_mark_is_that_of_training_unless_the_file_shows_another(tmp_path):
    run, path = trained("german"), tmp_path / "new.csv"
    [answer] = run.predict(CASES / "german_new.csv")
    assert answer == pytest.approx(351, abs=8)
    assert predicted(run, CASES / "german_new.csv")[1].startswith(f"2.500\t3\t{int(answer)},")
    path.write_text('Fläche,Zimmer\n"2,500",3.0\n', "utf-8")
    assert run.predict(path) == [answer]


def test_a_row_of_the_data_reads_the_same_once_it_is_in_the_form():
    table = read_text("x;y\n2,125;1,5\n3,5;2\n1.200;7\n", Settings())
    dataset = bpviz.train(table, epochs=0).project.current.dataset
    assert typed_row(dataset, texts_of(dataset, 0), False).columns[0].values == [2.125]


def test_dates_keep_the_order_and_century_of_training(tmp_path):
    run = trained("dates_dmy")
    run.export(tmp_path / "m.npz")
    again = bpviz.load(tmp_path / "m.npz")
    assert again.predict(CASES / "dates_dmy_new.csv") == run.predict([["2024-11-02", 5]])
    old = column_of(["20/01/55", "08/08/68"])
    assert texts(column_of(["01/02/30", "2024-03-04"], old)) == ["1930-02-01", "2024-03-04"]
    other = column_of(["01/02/60", "01/25/60"], old)
    assert texts(other) == ["1960-01-02", "1960-01-25"] and "read as mdy" in other.notices[0]


def test_held_out_files_and_further_training_are_read_as_the_first_file_was(tmp_path):
    path = tmp_path / "more.csv"
    path.write_text("Fläche\tZimmer\tPreis\n2.500\t3\t351\n1.200\t2\t180\n", "utf-8")
    held = bpviz.train(CASES / "german_train.csv", test=str(path), epochs=0)
    trained("german").export(tmp_path / "m.json")
    further = bpviz.train(path, start_from=tmp_path / "m.json", epochs=0)
    for run in held, further:
        assert texts(run.project.current.dataset.table, 0)[-2:] == ["2500", "1200"]


def test_labels_are_matched_to_the_models_and_not_to_each_other():
    assert trained("city").predict(CASES / "city_new.csv") == pytest.approx([2.4, 2.4], abs=0.5)
    assert trained("versions").predict([["1.10", 5]]) == pytest.approx([22.5], abs=0.5)


def test_cells_are_written_back_as_they_came(tmp_path):
    odd = tmp_path / "odd.csv"
    odd.write_text('colour,wind,due,sum\nRED,1.50,01/02/2024,"1,234"\nn/a,+2e0,03/04/2024,NULL\n')
    for path in CASES / "passthrough_new.csv", odd:
        written = [line.rsplit(",", 3)[0] for line in predicted(trained("colour"), path)]
        assert written == path.read_text().splitlines()


def test_only_columns_in_use_get_notices():
    table = read_table(
        CASES / "passthrough_new.csv", Settings(), like=trained("colour").model.encoder.like
    )
    assert len(table.notices) == 1 and "'calm'" in table.notices[0]


def test_more_limits_than_fit_a_formula_are_refused(tmp_path):
    lead = [f"{sign}{n * 37 % 101}.5" for n in range(101) for sign in ("<", "")]
    run = bpviz.train({"lead": lead, "y": np.sin(np.arange(202))}, epochs=0)
    with pytest.raises(InputError, match="'lead' has more"):
        run.export(tmp_path / "m.xlsx")


def test_the_past_can_be_deleted_from_an_export(tmp_path):
    trained("percent").export(path := tmp_path / "m.json")
    fields = json.loads(path.read_bytes())
    del fields["details"]["past"]
    path.write_text(json.dumps(fields))
    assert bpviz.load(path).predict([["45%", 5]]) == trained("percent").predict([[0.45, 5]])
    later = bpviz.train(CASES / "percent_train.csv", start_from=path, epochs=1)
    assert not len(later.rows["test"])


@pytest.mark.filterwarnings("ignore:.*counts as missing")
@pytest.mark.parametrize("suffix", [".bpviz", ".json"])
def test_a_model_from_the_first_release_reads_rows_as_it_did(suffix):
    """It learnt 55 as 2055, and NA, <5 and 900 g as missing. The answers are that release's."""
    rows = [
        ["20/01/55", "1,5 kg", "5,5", "45%", "14:30", "eu"],
        ["20/01/70", "1,5 kg", "<5", "10%", "2:00", "NA"],
        ["2001-02-03", "900 g", "-200", "", "", "AS"],
    ]
    found = bpviz.load(CASES / f"version1_cells{suffix}").predict(rows)
    assert found == pytest.approx([3.586875974768835, 4.40953228603739, 4.023052523615063])


@pytest.mark.parametrize(
    ("name", "words", "first"),
    [
        ("hours worked", ["25:30", "8:15"], "25.5"),
        ("dteday", [str(40544 + n) for n in range(20)], "2011-01-01"),
        ("sales per day", [str(40544 + n * n) for n in range(20)], "40544"),
    ],
)
def test_a_name_helps_to_tell_the_kind_of_time(name, words, first):
    assert texts(column_of(words, name=name))[0] == first


def test_a_time_with_a_fraction_ends_in_seconds():
    known = column_of(["00:01:15", "00:02:30"])
    new = column_of(["01:15.0"], like=known)
    assert new.columns[1].values[0] == pytest.approx(known.columns[1].values[0])


def test_true_in_a_row_of_numbers_is_the_label():
    rows = np.arange(60)
    run = bpviz.train({"x": rows % 7, "on": rows % 2 == 0, "y": rows % 7 - 5.5 * (rows % 2)})
    assert run.predict([[5, True], [5, False]]) == pytest.approx([5, -0.5], abs=0.5)
