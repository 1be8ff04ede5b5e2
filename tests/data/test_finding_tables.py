"""However a table is laid out, it gives the clean file's cells, in text and in a workbook."""

import contextlib
import csv
import io
import random
from pathlib import Path

import pytest
import xlsxwriter

from bpviz.data.reading import delimited, read_table, read_text
from bpviz.data.roles import understand
from bpviz.errors import InputError
from bpviz.settings import make_settings

CASES = Path(__file__).parents[1] / "cases"
NAMES = ["speed", "load", "kind", "wear"]
_rng = random.Random(0)
DATA = [
    [f"{_rng.randint(1, 99)}.5", str(_rng.randint(1, 900)), _rng.choice(["hi", "lo"]), f"0.{n}1"]
    for n in range(400)
]
CLEAN = [NAMES, *DATA]
OTHER = [["channel", "gain"], ["1", "1007.5"], ["2", "1015"], ["3", "1022.5"]]


def cells(table):
    return [list(table.names), *([c.text(r) for c in table.columns] for r in range(len(table)))]


def turned(rows):
    return [list(row) for row in zip(*rows, strict=True)]


def beside(rows, notes, at=0):
    return [
        row + (["", *notes[n - at]] if 0 <= n - at < len(notes) else [])
        for n, row in enumerate(rows)
    ]


def write_workbook(path, rows, merges=()):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for top, left, bottom, right in merges:
            sheet.merge_range(top + 1, left + 2, bottom + 1, right + 2, "")
        for line, row in enumerate(rows, 1):
            for at, cell in enumerate(row, 2):
                with contextlib.suppress(ValueError):
                    cell = float(cell)
                sheet.write(line, at, cell)


@pytest.fixture(params=["text", "padded text", "large text", "workbook"])
def read(request, tmp_path, monkeypatch):
    if request.param == "large text":
        monkeypatch.setattr(delimited, "FIRST_BLOCK", 2000)
        monkeypatch.setattr(delimited, "BLOCK", 500)

    def read(rows, like=None, **settings):
        path, width = tmp_path / "data", max(map(len, rows))
        if request.param == "padded text":
            rows = [row + [""] * (width - len(row)) for row in rows]
        if request.param == "workbook":
            write_workbook(path, rows)
        else:
            text = io.StringIO()
            csv.writer(text, lineterminator="\n").writerows(rows)
            path.write_text(text.getvalue())
        return read_table(path, make_settings(**settings), like=like)

    return read


LAYOUTS = {
    "second table": ([*CLEAN, [], *OTHER], "another table"),
    "titled second table": ([*CLEAN, [], ["Calibration"], *OTHER, [], *OTHER], "another table"),
    "wider second table": ([*CLEAN, [], list("abcdef"), *[list("123456")] * 900], "another table"),
    "second table, no gap": ([*CLEAN, list("abcd"), *DATA[:9]], "another table"),
    "results below": ([*CLEAN, [], ["slope", "4"], ["intercept", "2"]], "another table"),
    "key below": ([*CLEAN, [], ["name", "unit"], ["speed", "rpm"]], "another table"),
    "small table above": ([*OTHER, [], *CLEAN], "above the table"),
    "continued": ([*CLEAN[:99], [], ["Run two"], NAMES, *CLEAN[99:]], "the header again"),
    "empty row": ([*CLEAN[:99], [], *CLEAN[99:350], ["---"] * 4, *CLEAN[350:]], ""),
    "side note": (beside(CLEAN, [["Predict the wear"], ["(mm)"]]), "'Predict the wear'"),
    "late side note": (beside(CLEAN, [["check this"]], 350), "beside the table"),
    "side table": (beside(CLEAN, OTHER), "beside the table"),
    "side totals": (beside(CLEAN, [["mean", "4.5"], ["sd", "2"]], 3), "beside the table"),
    "stray cell below": ([*CLEAN, *[[]] * 50, ["", "7"]], "under the table"),
    "struck out": ([NAMES, ["#9.5", "1", "hi", "9"], *DATA], "comments"),
    "struck out late": ([*CLEAN[:350], ["# 9.5", "1", "hi", "9"], *CLEAN[350:]], "comments"),
    "struck out last": ([*CLEAN, ["//9.5", "1", "hi", "9"], ["% done"]], "comments"),
    "in columns": (turned(CLEAN), "Each column is read as a case"),
    "in columns, titled": (
        [["Rig 4"], [], *turned(CLEAN), ["Source: lab"]],
        "titles, totals or notes",
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts_give_the_clean_table_and_say_what_is_left_out(read, layout):
    rows, notice = LAYOUTS[layout]
    table = read(rows)
    assert cells(table) == CLEAN
    assert notice in " ".join(table.notices)


def test_the_notice_leads_to_the_second_table(read):
    rows = [*CLEAN[:30], [], *OTHER, [], *CLEAN]
    skip = read(rows).notices[0].rstrip(".").split()[-1]
    assert cells(read(rows, skip=skip)) == OTHER


@pytest.mark.parametrize(
    "rows",
    [
        [["colour", "y"], *([["#ff0000", "red", "#000000"][n % 3], str(n)] for n in range(400))],
        [["sample", "y"], *([f"#{n}", str(n % 7)] for n in range(400))],
        [["a", "b", "y"], *(["#N/A" if n % 9 == 3 else "1", "2", str(n)] for n in range(400))],
        [*CLEAN[:99], [], ["oops", "oops", "hi", "oops"], *CLEAN[99:]],
    ],
)
def test_rows_that_only_resemble_extras_stay(read, rows):
    assert len(read(rows)) == sum(map(bool, rows[1:]))


def test_a_sparse_column_beyond_a_gap_stays_if_scattered_or_named(read):
    scattered = beside(CLEAN, [["lab"], *([str(n) if n % 5 == 0 else ""] for n in range(400))])
    assert read(scattered).names[-1] == "lab"
    early = beside(CLEAN, [["lab"], *([str(n) if n < 9 else ""] for n in range(400))])
    assert (read(early).names[-1], read(early, numbers="lab").names[-1]) == ("wear", "lab")


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("Run,In,,Out,,Yield/,T,flow,T,flow,", "Run,In T,In flow,Out T,Out flow,Yield"),
        (",In,,Out,,/Run,T,flow,T,flow,Yield", "Run,In T,In flow,Out T,Out flow,Yield"),
        ("A,A,A,B,B,B/x,y,z,x,y,z", "A x,A y,A z,B x,B y,B z"),
        ("A,,,,B,/u,,v,,u,/x,y,x,y,x,y", "A u x,A u y,A v x,A v y,B u x,B u y"),
        ("Run,A,,B,,y/,1,2,1,2,", "Run,A 1,A 2,B 1,B 2,y"),
        ("% fat,b,c,d,e,f", "% fat,b,c,d,e,f"),
        ("a,b,c,d,e,f/mm,mm,kg,s,s,K", "a,b,c,d,e,f"),
        ("Operator,Kim,,,,/,b,c,d,e,f", "column 1,b,c,d,e,f"),
        ("site,09:00,10:00,11:00,12:00,rain", "site,09:00,10:00,11:00,12:00,rain"),
    ],
)
def test_headers(read, header, names):
    data = [[str(n * k % 17) for k in range(2, 8)] for n in range(1, 401)]
    rows = [line.split(",") for line in header.split("/")]
    assert cells(read(rows + data)) == [names.split(","), *data]


def test_a_matrix_is_turned_by_the_setting_which_a_notice_names(read):
    matrix = turned([row[:2] for row in DATA])
    assert "set transpose" in read(matrix).notices[0]
    table = read(matrix, transpose=True)
    assert cells(table)[1:] == [row[:2] for row in DATA]
    assert table.dialect.transposed and table.where(0).startswith("column")
    assert len(read(turned(CLEAN), transpose=False, header=False)) == 4


def test_a_gap_in_the_first_variable_does_not_hide_the_orientation(read):
    rows = [NAMES, ["n/a", *DATA[0][1:]], *DATA[1:]]
    assert cells(read(turned(rows)))[2:] == DATA[1:]


def test_a_heading_inside_the_table_is_a_question(read):
    rows = [*CLEAN[:350], [], ["Calibration"], *CLEAN[350:]]
    with pytest.raises(InputError, match=r"35[23] has 1 cell.*bad_rows"):
        read(rows)
    assert cells(read(rows, bad_rows="skip")) == CLEAN


def test_named_spectra_with_a_target_are_cases(read):
    spectra = [
        [oil, *(str(k * len(oil) % 7) for k in range(60))] for oil in ("olive", "palm", "soy")
    ]
    assert len(read([["oil", *map(str, range(900, 959)), "fat"], *spectra])) == 3


def test_few_long_rows_with_serial_names_are_cases(read):
    spectra = [[f"s{n}", *(str(n * k % 7 + 0.5) for k in range(1, 60))] for n in range(1, 6)]
    assert len(read([["sample", *map(str, range(900, 959))], *spectra])) == 5


@pytest.mark.parametrize("trained_with", [None, True])
@pytest.mark.parametrize("cases", [1, 2, 3, 50])
def test_a_file_to_predict_may_lie_either_way(read, cases, trained_with):
    like, new = read(CLEAN).like, [row[:3] for row in CLEAN[: cases + 1]]
    for rows in new, turned(new):
        assert cells(read(rows, like, transpose=trained_with)) == new


def test_a_matrix_to_predict_is_turned_by_its_shape_or_else_the_setting(read):
    like = read([["1", "2"], ["4", "7"], ["5", "3"]]).like
    pairs = [row[:2] for row in DATA[:9]]
    assert cells(read(turned(pairs), like))[1:] == pairs
    assert cells(read(pairs, like, transpose=True))[1:] == pairs
    assert cells(read(pairs[:2], like))[1:] == pairs[:2]
    assert cells(read(pairs[:2], like, transpose=True))[1:] == turned(pairs[:2])


def test_more_cases_in_columns_than_a_table_may_have_columns():
    rows = [["speed", *map(str, range(25_000))], ["wear", *["1.5"] * 25_000]]
    assert len(read_text("\n".join(map(",".join, rows)), make_settings())) == 25_000
    with pytest.raises(InputError, match="set transpose"):
        read_text("\n".join(",".join(row[1:]) for row in rows), make_settings())


def test_merged_titles_groups_and_values(tmp_path):
    rows = [["Trial"], ["T", "In", "", "y"], ["", "a", "b", ""]]
    rows += [["20", "1", "2", "3"], ["", "4", "", "6"], ["30", "7", "8", "9"]]
    merges = [(0, 0, 0, 3), (1, 0, 2, 0), (1, 1, 1, 2), (1, 3, 2, 3), (3, 0, 4, 0), (4, 1, 4, 2)]
    write_workbook(tmp_path / "data.xlsx", rows, merges)
    found = cells(read_table(tmp_path / "data.xlsx", make_settings()))
    assert found == [["T", "In a", "In b", "y"], rows[3], ["20", "4", "4", "6"], rows[5]]


TWO_ROWS = "Sample,Inlet temp,Inlet flow,Outlet temp,Outlet flow,Yield"


@pytest.mark.parametrize(
    ("file", "rows", "names"),
    [
        ("samples_in_columns_named.csv", 60, "speed,load,wear"),
        ("merged_input.xlsx", 60, "temperature,minutes,yield"),
        ("merged_input.ods", 60, "temperature,minutes,yield"),
        ("two_row_header.xlsx", 60, TWO_ROWS),
        ("two_row_header.ods", 60, TWO_ROWS),
        ("time_header.xlsx", 40, "date,09:00:00,10:00:00,11:00:00,12:00:00,weather"),
        ("orange3.tab", 60, "kind,a,b,weight"),
        ("near_empty_sheet.xlsx", 20, "a,b,y"),
        ("side_note.xlsx", 60, "a,b,flow"),
        ("tab_aligned.txt", 60, "day,open,volume,amount"),
        ("three_tables.csv", 60, "a,b,y"),
        ("commented_rows.csv", 40, "column 1,column 2,column 3"),
    ],
)
def test_sample_files(file, rows, names):
    table = read_table(CASES / file, make_settings())
    assert (len(table), ",".join(table.names)) == (rows, names)
    assert not any(column.missing.any() for column in table.columns)


@pytest.mark.parametrize("file", ["Z1000000.xlsx", "GA1000000.xlsx", "GA1000000.ods"])
def test_a_far_cell_is_named(file):
    with pytest.raises(InputError, match=f"cell {Path(file).stem} lies far outside"):
        read_table(CASES / f"far_cell_{file}", make_settings())


@pytest.mark.parametrize("file", ["durations.xlsx", "durations.ods"])
def test_durations_are_hours(file):
    spans, clocks, *_ = read_table(CASES / file, make_settings()).columns
    assert spans.values.tolist() == pytest.approx([6, 26.1, -2.4, 84.00024, 0])
    assert clocks.values.tolist() == pytest.approx(abs(spans.values))


@pytest.mark.parametrize("roles", ["\t\tclass", "\t\t"])
def test_orange_declares_kinds(roles):
    text = f"site\tx\ty\nd\tcontinuous\tno yes\n{roles}\n1\t2.5\tno\n2\t3\tyes\n1\t4\tno\n"
    table = read_text(text, make_settings())
    assert (len(table), [c.kind for c in table.columns]) == (3, ["category", "number", "category"])


def test_orange_declares_the_target_and_the_columns_that_are_no_inputs():
    head = "a\twear\tnote\tb\nc\tc\tc\tc\n\tclass\tmeta\t\n"
    table = read_text(
        head + "".join(f"{a}\t{w}\t{b}.5\t{b}\n" for a, b, _, w in DATA), make_settings()
    )
    roles = understand(table, make_settings())
    assert (roles.targets, roles.inputs) == ((1,), (0, 3))
    roles = understand(table, make_settings(target="b", use="note"))
    assert roles.targets == (3,) and 2 in roles.inputs


@pytest.mark.parametrize("units", ["m/s,kg,,mm", "[m/s],(kg),-,%", ",kg,,-"])
def test_a_row_of_units_is_kept_and_a_later_file_must_share_it(units):
    def read(units, like=None):
        text = "\n".join([",".join(NAMES), units, *map(",".join, DATA)])
        return read_text(text, make_settings(), like=like)

    table = read(units)
    assert cells(table) == CLEAN
    assert table.columns[1].notation.unit_words("load") == "kg"
    assert cells(read("m/s,KG,,", table.like)) == CLEAN
    with pytest.raises(InputError, match="'load' in lb, where the training rows had kg"):
        read(units.replace("kg", "lb"), table.like)


def test_a_column_that_passes_by_a_model_keeps_its_spelling_in_a_large_file(monkeypatch):
    like = read_text("\n".join(map(",".join, CLEAN)), make_settings()).like
    monkeypatch.setattr(delimited, "FIRST_BLOCK", 2000)
    rows = [[*NAMES, "version"], *([*row, f"1.{at % 20}"] for at, row in enumerate(DATA))]
    version = read_text("\n".join(map(",".join, rows)), make_settings(), like=like).columns[-1]
    assert [version.spellings[at] for at in version.spelled] == [row[-1] for row in rows[1:]]


def test_tabs_that_leave_gaps_are_not_padding():
    rows = [["a", "b", "c"], *([str(n), "" if n % 4 else "5", "7"] for n in range(20))]
    assert cells(read_text("\n".join(map("\t".join, rows)), make_settings())) == rows


def arff(attributes, data):
    head = "".join(f"@attribute {attribute}\n" for attribute in attributes)
    return read_text(f"@relation r\n{head}@data\n{data}", make_settings())


@pytest.mark.parametrize(
    "data",
    [
        "1,'a b' % first, of two\n2,'5%'%second",
        "1\t'a b'\n2\t\"5%\"",
        "1 'a b'\n2, '5%', {1}",
        "1,'a b',{0.5}\n{0 2, 1 '5%'}, {3}",
    ],
)
def test_arff_rows_as_weka_reads_them(data):
    table = arff(["x real % mm", "c {'a b','5%'} % kind"], data)
    assert cells(table) == [["x", "c"], ["1", "a b"], ["2", "5%"]]
    assert ("weights on lines 5, 6 are not used" in " ".join(table.notices)) == ("{3}" in data)


@pytest.mark.parametrize(
    ("form", "cell", "expected"),
    [
        ("MM/dd/yyyy", "01/02/2024", "2024-01-02"),
        ('"dd/MM/yyyy HH:mm"', '"01/02/2024 18:30"', "2024-02-01 18:30:00"),
        ("yyyyMMdd", "20240201", "2024-02-01"),
        ("\"yyyy-MM-dd'T'HH:mm:ss\"", "2024-02-01T06:00:00", "2024-02-01 06:00:00"),
    ],
)
def test_arff_dates_follow_their_declared_format(form, cell, expected):
    attributes = [f"d date {form}", "y real"]
    assert cells(arff(attributes, f"{cell},1\n?,2"))[1:] == [[expected, "1"], ["", "2"]]
    with pytest.raises(InputError, match="line 6, 'soon' is not a date in the declared format"):
        arff(attributes, f"{cell},1\nsoon,2")


def test_arff_keeps_a_declared_label_that_usually_means_missing():
    table = arff(["c {low, high, NA}", "y real"], "NA,1\n?,2\nlow,3")
    assert [row[0] for row in cells(table)[1:]] == ["NA", "", "low"]


def test_odd_rows_after_a_comment_do_not_end_the_table():
    odd = [["#5.5", "1", "hi", "2"], ["; 2.2", "1", "hi", "2"], ["! 4.4", "1", "hi", "2"]]
    text = "\n".join(map(",".join, [*CLEAN[:11], *odd, *CLEAN[11:]]))
    assert cells(read_text(text, make_settings()))[-390:] == DATA[10:]


@pytest.mark.parametrize(
    ("share", "gap", "left_out"), [(1, [], True), (400, [[]], True), (400, [], False)]
)
def test_a_last_row_of_sums_needs_no_label_and_one_of_means_needs_a_gap(share, gap, left_out):
    speed, load, wear = (f"{sum(float(r[at]) for r in DATA) / share:.2f}" for at in (0, 1, 3))
    text = "\n".join(map(",".join, [*CLEAN, *gap, [speed, load, "", wear]]))
    assert len(read_text(text, make_settings())) == 401 - left_out


def test_an_unfinished_column_beyond_an_empty_one_is_data():
    rows = [[*row[:3], "", row[3] if at <= 50 else ""] for at, row in enumerate(CLEAN)]
    assert list(read_text("\n".join(map(",".join, rows)), make_settings()).names) == NAMES


@pytest.mark.parametrize(
    ("corner", "stem", "rows"),
    [("material", "p", 3), ("variable", "p", 30), ("", "p", 30), ("metal", "s", 30)],
)
def test_the_corner_says_whether_serial_names_head_cases(corner, stem, rows):
    lines = [[corner, *(f"{stem}{n}" for n in range(30))]]
    lines += [
        [name, *(row[at] for row in DATA[:30])]
        for name, at in (("oak", 0), ("tin", 1), ("cork", 3))
    ]
    assert len(read_text("\n".join(map(",".join, lines)), make_settings())) == rows


@pytest.mark.parametrize(("settings", "count"), [({}, 3), ({"transpose": True}, 4)])
def test_totals_under_cases_in_columns_are_no_variable(settings, count):
    lines = [[NAMES[at], *(row[at] for row in DATA[:30])] for at in (0, 1, 3)]
    lines.append(["Total", *(f"{sum(float(row[at]) for at in (0, 1, 3)):g}" for row in DATA[:30])])
    table = read_text("\n".join(map(",".join, lines)), make_settings(**settings))
    assert (len(table), len(table.names)) == (30, count)
