"""Files on disk: encodings, containers, limits and the real samples."""

import csv
import datetime
import gzip
import struct
import subprocess
import sys

import numpy as np
import pytest
import xlsxwriter

from bpviz.data import limits
from bpviz.data.reading import read_table, source
from bpviz.errors import Cancelled, InputError
from bpviz.settings import make_settings


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.setattr(source.locale, "getencoding", lambda: "utf-8")

    def read(content, name="data.csv", progress=None, **settings):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(tmp_path / name, make_settings(**settings), progress)

    return read


def rows(table):
    return [[column.text(row) for column in table.columns] for row in range(len(table))]


def workbook(path, sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, lines in sheets.items():
            sheet = book.add_worksheet(name)
            for number, line in lines.items():
                sheet.write_row(number, 1, line)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(read, encoding):
    table = read("T °C,d µm\n1,2\n".encode(encoding))
    assert (table.names, table.dialect.encoding) == (("T °C", "d µm"), encoding)


def test_a_foreign_page_needs_its_name(read):
    content = "编号,色泽\n1,青绿\n2,乌黑\n".encode("gbk")
    with pytest.raises(InputError, match="set encoding"):
        read(content)
    assert read(content, encoding="gbk").names == ("编号", "色泽")
    with pytest.raises(InputError, match="not utf-8"):
        read(content, encoding="utf-8")
    with pytest.raises(InputError, match="no encoding 'hex'"):
        read(content, encoding="hex")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "no such file"),
        (b"", "is empty"),
        (bytes(range(256)) * 4, "binary"),
        (b"%PDF-1.7\n1,2\n", "PDF"),
        (b"PK\x03\x04 broken", "damaged"),
        (gzip.compress(b"1,2\n" * 99, mtime=0)[:-9], "cut short"),
    ],
)
def test_what_is_not_a_table_is_refused(read, content, message):
    with pytest.raises(InputError, match=f"data.csv: .*{message}"):
        read(content)


def test_a_folder_is_refused(read):
    with pytest.raises(InputError, match="folder"):
        read(None, name=".")


def test_gzip_is_known_by_content(read):
    assert rows(read(gzip.compress(b"a;b\n1,5;2\n"))) == [["1.5", "2"]]


def test_workbook_renamed_to_csv(read, tmp_path):
    day = datetime.date(2024, 2, 1)
    data = {0: ["Run 4"], 2: ["x", "day", "c"], 3: [1.234, day, "a"], 5: ["?", day, 7]}
    data |= {6: [2.5, day, "b"], 7: ["oops", day, "a"], 8: [3, day, "b"]}
    sheets = {"Cover": {0: ["Read me"]}, "Data": data, "More": {0: [1, 2], 1: [3, 4]}}
    workbook(tmp_path / "data.csv", sheets)
    table = read(None)
    assert (table.dialect.sheet, table.dialect.sheets) == ("Data", ("Cover", "Data", "More"))
    assert rows(table)[:2] == [["1.234", "2024-02-01", "a"], ["", "2024-02-01", "7"]]
    assert any("row 8, column 'x', 'oops'" in notice for notice in table.notices)
    assert rows(read(None, sheet="more")) == rows(read(None, sheet=3)) == [["1", "2"], ["3", "4"]]
    with pytest.raises(InputError, match="no sheet 'Gone'"):
        read(None, sheet="Gone")


def test_a_far_corner_cell_is_refused_before_loading(read, tmp_path):
    workbook(tmp_path / "data.csv", {"Data": {0: [1, 2], 1_000_000: [None] * 16_000 + [1]}})
    with pytest.raises(InputError, match="cell WQL1000001"):
        read(None)


def test_arff_dense_and_sparse(read):
    table = read(
        "% about\n@RELATION r\n@attribute 'leaf size' REAL\n@attribute c {1,'b, c'}\n@data\n"
        "1.234, 'b, c'\n% note\n?,1\n{0 5}\n{1 'b, c'}\n"
    )
    assert table.names == ("leaf size", "c")
    assert rows(table) == [["1.234", "b, c"], ["", "1"], ["5", "1"], ["0", "b, c"]]


def test_idx_images_find_their_labels(read, tmp_path):
    images = gzip.compress(struct.pack(">4I", 0x803, 2, 1, 2) + bytes([0, 255, 3, 4]))
    labels = struct.pack(">2I", 0x801, 2) + bytes([7, 1])
    with pytest.raises(InputError, match="labels are missing"):
        read(images, "t10k-images-idx3-ubyte.gz")
    with pytest.raises(InputError, match="only labels"):
        read(labels, "t10k-labels.idx1-ubyte")
    table = read(None, "t10k-images-idx3-ubyte.gz")
    assert table.names == ("label", "pixel 1", "pixel 2")
    assert rows(table) == [["7", "0", "255"], ["1", "3", "4"]]


@pytest.mark.parametrize(
    ("limit", "size", "content"),
    [
        ("MAX_ROWS", 5, b"1,2\n" * 9),
        ("MAX_COLUMNS", 2, b"1,2,3\n"),
        ("MAX_CELLS", 10, b"1,2\n" * 9),
        ("MAX_FILE_BYTES", 10**6, b"1,2\n" * 10**6),
        ("MAX_UNPACKED_BYTES", 10**6, gzip.compress(b"1,2\n" * 10**6)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_limits(read, monkeypatch, limit, size, content):
    monkeypatch.setattr(limits, limit, size)
    with pytest.raises(InputError, match="over the limit"):
        read(content)


@pytest.mark.parametrize("bounds", [(0, 256), (0, 10**7), (-99, 99)])
def test_large_files_report_progress_cancel_and_narrow(read, bounds):
    pixels = np.random.default_rng(0).integers(*bounds, (2000, 100))
    text = "".join(",".join(map(str, row)) + "\n" for row in pixels.tolist())
    shares = []
    table = read(text, progress=shares.append)
    assert shares == sorted(shares) and (shares[0], shares[-1]) == (0, 1)
    values = np.stack([column.values for column in table.columns], axis=1)
    assert values.dtype == np.float32 and (values == pixels).all()

    def cancel(share):
        if share:
            raise Cancelled

    with pytest.raises(Cancelled):
        read(None, progress=cancel)
    with pytest.raises(InputError, match="Line 2001 has 2 cells"):
        read(text + "1,2\n" + text)


def test_small_files_do_not_import_pandas():
    code = (
        "import sys; from bpviz.data.reading import read_text; from bpviz.settings import Settings;"
        "read_text('a,b\\n1,x', Settings()); sys.exit('pandas' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_real_files_have_their_true_shape(shared):
    manifest = (shared / "files/MANIFEST.tsv").read_text("utf-8").splitlines()
    for entry in csv.DictReader(manifest, delimiter="\t"):
        path = shared / "files" / entry["file"]
        settings = make_settings(encoding="gbk" if entry["encoding"] == "gbk" else None)
        if path.suffix == ".train":
            with pytest.raises(InputError, match="FANN"):
                read_table(path, settings)
            continue
        table = read_table(path, settings)
        found = len(table), len(table.columns), sum(c.missing.sum() for c in table.columns)
        assert found == tuple(int(entry[key]) for key in ("rows", "columns", "missing_cells")), path
        assert table.header == (entry["header"] == "yes"), path
