"""Delimited text: each quirk gives the clean table, or a message that names the cause."""

import numpy as np
import pytest

from bpviz.data.notation import Expected
from bpviz.data.reading import read_table, read_text
from bpviz.errors import InputError
from bpviz.settings import make_settings

CLEAN = {"x": ["1.5", "-2", "3", "4.25"], "y": ["10", "2000", "30", "7"], "kind": list("abab")}
ROWS = "1.5,10,a\n-2,2000,b\n3,30,a\n4.25,7,b\n"


def read(text, like=None, **settings):
    like = like and {name: Expected(*one.split()) for name, one in like.items()}
    return read_text(text, make_settings(**settings), like=like)


def cells(table):
    return {c.name: [c.text(row) for row in range(len(table))] for c in table.columns}


@pytest.mark.parametrize(
    "text",
    [
        "x,y,kind\n" + ROWS,
        "\ufeffx,y,kind\r\n" + ROWS.replace("\n", "\r"),
        "sep=,\nx,y,kind\n" + ROWS,
        "Bench run\nOperator,Kim\n\nx,y,kind\n" + ROWS,
        "Bench run,,\n,,\nx,y,kind\n" + ROWS + ",,\n,,\n",
        "# made by hand, twice\nx,y,kind\n# warm-up\n" + ROWS,
        "# x,y,kind\n" + ROWS,
        pytest.param("#gain=2\n" * 400 + "x,y,kind\n" + ROWS, id="long preamble"),
        "x,y,kind\nmm,kg,\n" + ROWS,
        "x,y,kind\n-,-,\n" + ROWS,
        "Measured,Measured,Label\nx,y,kind\n" + ROWS,
        "x,y,kind\n" + ROWS + "Total,2047,\nSource: the lab\n",
        "x,y,kind\n" + ROWS + "6.75,2047,Total\n",
        "x,y,kind\n1.5,10,a\n-2,2000,b\nx,y,kind\n3,30,a\n4.25,7,b",
        ",x,y,kind,\n,1.5,10,a,\n,-2,2000,b\n,3,30,a,\n,4.25,7,b,,\n",
        "x;y;kind\n1,5;10;a\n−2;2.000;b\n3;30; a \n4,25;7;b\n",
        'x,y,kind\n"1,5",10,a\n-2,2 000,b\n3,30,a\n"4,25",7,b\n',
        'x, y, kind\n1.5, 10, "a"\n(2), "2,000", b\n3., 30, a\n4.25, 7e0, b\n',
        "x\ty\tkind\n1.5 cm\t$10\ta\n-2 cm\t$2,000\tb\n3 cm\t$30\ta\n4.25 cm\t$7\tb\n",
        "   x     y kind\n 1.5    10    a\n  -2  2000    b\n   3\t\t30    a\n4.25     7    b\n",
        "```\n|x|y|kind|\n|---|---|---|\n|1.5|10|a|\n|-2|2000|b|\n|3|30|a|\n|4.25|7|b|\n```",
    ],
)
def test_quirks_give_the_clean_table(text):
    assert cells(read(text)) == CLEAN


@pytest.mark.parametrize(
    ("text", "header", "shape"),
    [
        (ROWS, False, (4, 3)),
        ("Bench run\n" + ROWS, False, (4, 3)),
        ("0 0 0\n0 1 1\n1 0 1\n1 1 0", False, (4, 3)),
        ("1,5\n2,7\n3,9", False, (3, 2)),
        ("1 200\n2 300\n3 400", False, (3, 2)),
        ("oops,3.5,1.4,0.2\n4.9,3,1.4,0.2\n4.7,3.2,1.3,0.2\n5,3.6,1.4,0.3", False, (4, 4)),
        ("sunny,no\nrain,yes\nsunny,yes\nrain,no", False, (4, 2)),
        ("sky,play\nsunny,no\nrain,yes\nsunny,yes", True, (3, 2)),
        ("sample,900,902,904,fat\na,.1,.4,.2,88\nb,.3,.2,.6,87", True, (2, 5)),
        ("0,1,2\n.5,.2,.7\n.1,.3,.2\n.5,.2,.7\n.9,.3,.4\n.2,.1,.5", True, (5, 3)),
        ("x y\nr1 1 2\nr2 3 4\nr3 5 6\nr4 1 1", True, (4, 3)),
        ("petal length  kind\n5.1  a b\n4.9  c", True, (2, 2)),
        ("city\nNew York\nParis\nSan Jose\nParis", True, (4, 1)),
        ("mass\n1,5\n2,7", True, (2, 1)),
        ("name,age\nAnn,31\nBob,40\nEve,22\nMax,35", True, (4, 2)),
        ('n,note\n1,"two\nlines"\n2,5" disk', True, (2, 2)),
    ],
)
def test_header_and_shape(text, header, shape):
    table = read(text)
    assert (table.header, (len(table), len(table.columns))) == (header, shape)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b,c\n1,2,3\n4,5\n6,7,8", "Line 3 has 2 cells .* before column 3"),
        ("a,b\n1,2\n\n3,4,5\n6,7", "Line 4 has 3 cells"),
        ("a,b,c\n1,2,3\n4,5,6\n7,8", "Line 4 has 2 cells"),
        ("1,2\n1,2,3\n3,4,5\n4,5,6", "Line 1 has 2 cells"),
        ("a,b\n1,2\nsome words\n3,4", "Line 3 has 1 cell"),
        ("a,b,c\n1,2\n4,5\n1,2", "header on line 1 has 3 names"),
        ('a,b\n1,"x\n2,y\n3,z\n', "Line 2 has a quotation mark"),
        ("a;b\n1.234;2\n2.345;3", "line 2, column 'a', '1.234'.*set decimal"),
        ("a\tb\n1,234\t2\n2,345\t3", "'1,234'.*set decimal"),
        ("d,y\n01/02/2024,1\n03/02/2024,2", "'01/02/2024'.*date_order"),
        ("a,b\n", "no rows"),
        (" \n", "no table"),
        ("2 2 1\n0 1\n1\n1 1\n0\n", "FANN"),
        ("1 1:0.5 3:2\n-1 2:1\n", "libsvm"),
        ('[{"a": 1, "b": 2}]', "JSON"),
        ("<html><body>1,2</body></html>", "HTML"),
    ],
)
def test_refusals_name_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_settings_override_each_guess():
    assert cells(read("a;b\n1.234;2", decimal=","))["a"] == ["1234"]
    assert cells(read("a;b\n1.234;2", decimal="."))["a"] == ["1.234"]
    assert cells(read("d,y\n01/02/2024,1", date_order="mdy"))["d"] == ["2024-01-02"]
    assert cells(read("d,y\n01/02/2024,1", date_order="dmy"))["d"] == ["2024-02-01"]
    assert read("a:b\n1:2", separator=":").names == ("a", "b")
    assert read("7,3\n1,2", header=True).names == ("7", "3")
    assert len(read("a,b\n1,2", header=False)) == 2
    assert read("9,9\n8,8\na,b\n1,2", skip=2).names == ("a", "b")
    assert cells(read("a,b\n-200.0,x\n1,void", missing=["-200", "void"])) == {
        "a": ["", "1"],
        "b": ["x", ""],
    }
    assert read("a,b\n01,2\n1,3", categories="a").columns[0].labels == ("01", "1")
    assert cells(read("a,b\nlow,2\nhigh,3\n4,5", numbers="1", header=True))["a"][-1] == "4"


def test_skipped_rows_are_reported():
    table = read("a,b\n1,2\n3\n4,5\n6,7,8\n9,0", bad_rows="skip")
    assert cells(table)["a"] == ["1", "4", "9"]
    assert "lines 3, 5" in table.notices[0]


def test_a_stray_word_is_missing_and_reported():
    table = read("a,b\n1,2\n\n3,oops\n5,6\n7,#DIV/0!")
    assert cells(table)["b"] == ["2", "", "6", ""]
    assert len(table.notices) == 1
    assert "line 4, column 'b', 'oops'" in table.notices[0]


def test_a_doubtful_point_gets_a_notice():
    table = read("a,b\n1.234,2\n2.345,3")
    assert cells(table)["a"] == ["1.234", "2.345"]
    assert "'1.234'" in table.notices[0]


@pytest.mark.parametrize(
    ("words", "kind", "expected"),
    [
        (["50%", "2.5 %"], "number", ["0.5", "0.025"]),
        (["18:00", "6:30 am"], "number", ["18", "6.5"]),
        (["18.00.00", "10.12.00"], "number", ["18", "10.2"]),
        (["25.12.2023", "01.02.2024"], "date", ["2023-12-25", "2024-02-01"]),
        (["12/25/23 18:30", "1/2/24"], "date", ["2023-12-25 18:30:00", "2024-01-02"]),
        (["5 Jan 2024", "March 3, 2024"], "date", ["2024-01-05", "2024-03-03"]),
        (["2024-01-05T10:00:00+01:00", "NA"], "date", ["2024-01-05 09:00:00", ""]),
        (["None", "Some", "NA", "?"], "category", ["None", "Some", "", ""]),
        (["TRUE", "FALSE"], "category", ["TRUE", "FALSE"]),
        (["yes", "Yes ", "yes", "no"], "category", ["yes", "yes", "yes", "no"]),
        (["AA", "Aa", "aa"] * 2, "category", ["AA", "Aa", "aa"] * 2),
        (["2", "3", "4", "more"] * 2, "category", ["2", "3", "4", "more"] * 2),
        (["01234", "10001"], "category", ["01234", "10001"]),
        (["9007199254740993", "7"], "category", ["9007199254740993", "7"]),
        ([f"name{n}" for n in range(9)], "text", [f"name{n}" for n in range(9)]),
        (["", ""], "number", ["", ""]),
    ],
)
def test_kinds(words, kind, expected):
    table = read("n\tvalue\n" + "".join(f"{n}\t{word}\n" for n, word in enumerate(words)))
    assert (table.columns[1].kind, cells(table)["value"]) == (kind, expected)


def test_names_are_made_distinct():
    assert read("a,,a,a (2)\n1,2,3,4").names == ("a", "column 2", "a (3)", "a (2)")


def test_coordinates_keep_their_precision():
    assert read("n,e\n4864920.123456,1").columns[0].values[0] == np.float64(4864920.123456)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1,01,3", [["1"], ["01"], ["3"]]),
        ("1,01", [["1"], ["01"]]),
        ("CODE,x\n01,2", [["01"], ["2"]]),
        ("x,code,y\n1,a,", [["1"], ["a"], [""]]),
        ("1,,3", [["1"], [""], ["3"]]),
        ("x\n1\n2", [["1", "2"]]),
    ],
)
def test_few_rows_are_read_like_the_training_file(text, expected):
    like = {"x": "number", "code": "category", "y": "number target"}
    assert list(cells(read(text, like)).values()) == expected


def test_inputs_alone_keep_their_kinds_when_both_ends_are_absent():
    like = {"id": "number ignored", "t": "number", "code": "category", "y": "number target"}
    assert list(cells(read("20.5,1.10\n", like)).values()) == [["20.5"], ["1.10"]]


def test_one_cell_is_read_like_the_training_file():
    assert cells(read("New York", {"city": "category"})) == {"column 1": ["New York"]}
    assert cells(read("1,5", {"x": "number"})) == {"column 1": ["1.5"]}


@pytest.mark.parametrize("rows", [3, 60, 3000])
def test_utf8_full_of_symbols_is_not_taken_for_a_legacy_page(tmp_path, rows):
    path = tmp_path / "signs.csv"
    path.write_text("".join(f"−{n % 7}.5,−{n % 3}.25,±°µ\n" for n in range(rows)), "utf-8")
    table = read_table(path, make_settings(header=False))
    assert table.columns[0].values[:2].tolist() == [-0.5, -1.5]
    assert table.columns[2].labels == ("±°µ",)


def test_day_numbers_are_dates_only_under_a_dates_name():
    table = read("Start date,mandate,y\n45292,45292,1\n45323.5,45323.5,2\n,45000,3\n")
    assert [table.columns[0].text(row) for row in range(3)] == [
        "2024-01-01",
        "2024-02-01 12:00:00",
        "",
    ]
    assert table.columns[1].kind == "number"
