import io
from dataclasses import replace

import numpy as np
import pytest

from bpviz.data.reading import read_text
from bpviz.data.table import Column, Dialect, Table
from bpviz.data.writing import write_table
from bpviz.settings import Settings


def written(*columns, **dialect):
    file = io.BytesIO()
    write_table(Table("t", columns, dialect=Dialect(**dialect)), file)
    return file.getvalue()


def labels(name, *words):
    return Column(name, "category", np.arange(len(words), dtype=np.int32), words)


def test_input_cells_come_back_intact():
    source = (
        "id;month;day;time;share;x\n"
        "12345678901234567890;01;25.12.2023;18.00.00;45%;1,5\n"
        "12345678901234567891;12;01.02.2024;19.30.00;-2%;\n"
    )
    table = read_text(source, Settings())
    added = Column("y", "number", np.array([0.1, 2], np.float32))
    file = io.BytesIO()
    write_table(replace(table, columns=(*table.columns, added)), file)
    lines = zip(source.splitlines(), ["y", "0,1", "2"], strict=True)
    assert file.getvalue().decode().splitlines() == [f"{line};{y}" for line, y in lines]


def test_formulas_stay_text():
    text = written(labels("=name", "=1+1", "@x", "-2+3", "+cmd", "-1", "+")).decode()
    assert text.split() == ["'=name", "'=1+1", "'@x", "'-2+3", "'+cmd", "-1", "+"]


def test_numbers_and_dates():
    x = Column("x", "number", np.array([0.1 + 0.2, np.nan]))
    day = Column("day", "date", np.array([1, 1.5]))
    assert written(x, day, decimal=",") == (
        b'x,day\n"0,30000000000000004",1970-01-02\n,1970-01-02 12:00:00\n'
    )
    assert written(x, day, separator=" ").endswith(b'\n"" 1970-01-02T12:00:00\n')


@pytest.mark.parametrize(
    ("encoding", "word", "used"),
    [("cp1252", "°C", "cp1252"), ("cp1252", "好", "utf-8-sig"), ("utf-16", "好", "utf-16")],
)
def test_encoding(encoding, word, used):
    assert written(labels("a", word), encoding=encoding) == f"a\n{word}\n".encode(used)
