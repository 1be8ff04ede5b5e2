"""Random tables in random dialects come back as written; random text never crashes the reader."""

import csv
import datetime
import io
import random
from contextlib import suppress

import pytest

from bpviz.data.notation import Expected
from bpviz.data.reading import delimited, read_table, read_text
from bpviz.data.writing import write_table
from bpviz.errors import InputError
from bpviz.settings import Settings, make_settings

LABELS = ["red", "dark blue", "a,b", 'the "best"', "None", "x;y", "two\nlines"]
NAMES = ["size", "T °C", "d µm", "net mass", "cost, net", "kind", "when"]


def random_column(rng, kind, rows, decimal):
    """Each cell as it is written, and as `Column.text` should give it."""
    form = rng.choice(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y"])
    labels, gaps = rng.sample(LABELS, 2), rng.random() < 0.3
    grouping = rng.choice(["", ","])
    for row in range(rows):
        if gaps and row % 5 == 3:
            yield rng.choice(["", "NA", "?", "#N/A"]), ""
        elif kind == "category":
            yield labels[row % 2], labels[row % 2]
        elif kind == "date":
            day = datetime.date(rng.randint(1990, 2030), rng.randint(1, 12), rng.randint(13, 28))
            yield day.strftime(form), day.isoformat()
        elif kind == "whole":
            yield (str(rng.randint(-99, 9999)),) * 2
        else:
            word = f"{rng.uniform(-1, 1) * 10 ** rng.randint(0, 7):{grouping}.2f}"
            swapped = word.translate(str.maketrans(".,", ",.")) if decimal == "," else word
            yield swapped, f"{float(word.replace(',', '')):.15g}"


def random_file(rng, rows):
    kinds = ["real", *rng.choices(["real", "whole", "category", "date"], k=rng.randint(1, 5))]
    rng.shuffle(kinds)
    decimal = rng.choice(".,")
    columns = [list(random_column(rng, kind, rows, decimal)) for kind in kinds]
    names = rng.sample(NAMES, len(kinds)) if rng.random() < 0.6 else None
    text = io.StringIO()
    writer = csv.writer(
        text,
        delimiter=rng.choice(",;\t|"),
        quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        lineterminator=rng.choice(["\n", "\r\n"]),
    )
    writer.writerows(rng.choice([[], [["Bench results"], []], [["# exported"]]]))
    writer.writerows([names] if names else [])
    kept = [row for row in zip(*columns, strict=True) if any(text for _, text in row)]
    writer.writerows([written for written, _ in row] for row in kept)
    writer.writerows([[]] * rng.randint(0, 2))
    return text.getvalue(), names, [[text for _, text in row] for row in kept]


def rows_of(table):
    return [[column.text(row) for column in table.columns] for row in range(len(table))]


@pytest.mark.parametrize("in_blocks", [False, True])
def test_random_dialects_read_and_write_back(tmp_path, monkeypatch, in_blocks):
    if in_blocks:
        monkeypatch.setattr(delimited, "FIRST_BLOCK", 1500)
        monkeypatch.setattr(delimited, "BLOCK", 1000)
    monkeypatch.setattr("locale.getencoding", lambda: "utf-8")
    path = tmp_path / "data.txt"
    for seed in range(50 if in_blocks else 250):
        rng = random.Random(seed)
        text, names, expected = random_file(rng, 150 if in_blocks else rng.randint(6, 30))
        path.write_bytes(text.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])))
        table = read_table(path, Settings())
        assert rows_of(table) == expected, seed
        assert table.header == bool(names) and table.names == tuple(names or table.names), seed
        with path.open("wb") as file:
            write_table(table, file)
        assert rows_of(read_table(path, Settings())) == expected, seed


def test_only_input_errors_escape():
    pieces = [*",,,;;\t|  \n\n\n\n\"'#%-.:/{}\0\r", "1", "2", "3.5", "1,234", "a", "b c", "NA", "²"]
    pieces += ["01/02/2024", "18:00", "sep=", "Total", "1e999", "---", "9" * 30, "٣", "5%", "007"]
    arff = "@relation r\n@attribute a real\n@attribute b {x,y}\n@data\n"
    options = {"separator": [",", "space"], "header": [True, False], "skip": [1, 9]}
    options |= {"decimal": ".,", "bad_rows": ["skip"], "numbers": "1", "categories": "2"}
    kinds = [{"a": "date"}, {"a": "number", "b c": "category", "d": "text"}]
    likes = [None, None, *({name: Expected(kind) for name, kind in k.items()} for k in kinds)]
    rng = random.Random(0)
    read = 0
    for _ in range(4000):
        text = arff * (rng.random() < 0.1) + "".join(rng.choices(pieces, k=rng.randint(0, 25)))
        chosen = {name: rng.choice(one) for name, one in options.items() if rng.random() < 0.15}
        with suppress(InputError):
            table = read_text(text, make_settings(**chosen), like=rng.choice(likes))
            assert {len(column.values) for column in table.columns} == {len(table)} != {0}
            write_table(table, io.BytesIO())
            read += 1
    assert read > 1000


def test_a_fault_reads_the_same_in_a_large_file(monkeypatch):
    faults = ["oops", "", "inf", "True", '"', '"a"b', '""', "1,2", "\n", "\n,,\n", "\n# c\n", " 7 "]
    faults += ["1e400", "007", "-", "5%", "9" * 20, "\t", "\0", '"1,5"', "1_0", "0x1f", "\n \n"]

    def outcome(text, first_block):
        monkeypatch.setattr(delimited, "FIRST_BLOCK", first_block)
        try:
            return rows_of(read_text(text, Settings()))
        except InputError as error:
            return str(error)

    for fault in faults:
        for column in range(3):
            rows = [[str(n), f"{n}.5", "ab"[n % 2]] for n in range(40)]
            rows[30][column] = fault
            text = "n,x,kind\n" + "\n".join(map(",".join, rows))
            assert outcome(text, 150) == outcome(text, 10**6), (fault, column)
