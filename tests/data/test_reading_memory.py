import numpy as np
import pandas as pd
import pytest

from bpviz.data.notation import Expected
from bpviz.data.reading import table_from, target_names
from bpviz.errors import InputError
from bpviz.settings import Settings, make_settings


def cells(table):
    return {c.name: [c.text(row) for row in range(len(table))] for c in table.columns}


@pytest.mark.parametrize(
    "data",
    [
        {"a": [1.5, None], "b": ["x", "y"]},
        [{"a": 1.5, "b": "x"}, {"b": "y"}],
        pd.DataFrame({"a": [1.5, np.nan], "b": ["x", "y"]}),
        (pd.DataFrame({"a": [1.5, np.inf]}), pd.Series(["x", "y"], name="b")),
    ],
)
def test_named_forms(data):
    table = table_from(data, Settings())
    assert table.header and cells(table) == {"a": ["1.5", ""], "b": ["x", "y"]}


@pytest.mark.parametrize("form", [list, tuple, np.array, pd.DataFrame])
def test_unnamed_forms(form):
    table = table_from(form([(1, 2), (3, 4)]), Settings())
    assert not table.header and cells(table) == {"column 1": ["1", "3"], "column 2": ["2", "4"]}


def test_targets_go_last_under_their_names():
    x = np.eye(2)
    for data, names in (
        ((x, [0, 1]), ("y",)),
        ((x.tolist(), x), ("y1", "y2")),
        ((pd.DataFrame({"y": [1, 2]}), [0, 1]), ("y (2)",)),
    ):
        assert target_names(data) == names == table_from(data, Settings()).names[-len(names) :]
    assert target_names(x) == ()


@pytest.mark.parametrize(("rows", "shared"), [(10, False), (5_000_000, True)])
def test_only_a_huge_array_is_not_copied(rows, shared):
    x = np.zeros((rows, 3), np.float32)
    table = table_from((x, x[:, 0] + 1), Settings())
    assert [np.shares_memory(column.values, x) for column in table.columns[:3]] == [shared] * 3


def test_pandas_types():
    frame = pd.DataFrame(
        {
            "day": pd.to_datetime(["2024-01-02", None]),
            "code": pd.Categorical([1, 2]),
            "count": pd.array([1, None], dtype="Int64"),
            "ok": [True, False],
            "id": [2**60 + 1, 2],
        }
    )
    table = table_from(frame, Settings())
    assert [c.kind for c in table.columns] == ["date", "category", "number", "category", "category"]
    assert [c.text(0) for c in table.columns] == ["2024-01-02", "1", "1", "True", str(2**60 + 1)]


def test_settings_and_like_apply_to_arrays():
    x = np.array([[1.0, -200], [2, 5]])
    table = table_from(x, make_settings(missing=-200, categories=1))
    assert table.columns[0].labels == ("1", "2") and cells(table)["column 2"] == ["", "5"]
    assert x[0, 1] == -200
    assert (
        table_from(x, Settings(), {"a": Expected("category"), "b": Expected("number")})
        .columns[0]
        .kind
        == "category"
    )
    assert len(table_from([1, 2], Settings(), dict.fromkeys("abc", Expected("number")))) == 1


@pytest.mark.parametrize(
    ("data", "message"),
    [([[1, 2], [3]], "row 2"), ([], "no rows"), (5, "not int"), (([1, 2, 3], [1, 2]), "equally")],
)
def test_refusals(data, message):
    with pytest.raises(InputError, match=message):
        table_from(data, Settings())
