"""Each export of a forecast is given raw history in its real consumer, and must equal the app."""

import ctypes
import io
import json
import re
import runpy
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import onnx
import pandas as pd
import pytest
from click.testing import CliRunner
from xlsxwriter.utility import xl_rowcol_to_cell

import bpviz
from bpviz.cli.forecast import command
from bpviz.errors import InputError
from bpviz.export import FORMATS, export_model, refusal
from tests.export import octave
from tests.export.runtime import onnx_session
from tests.export.series import ODD_NAME, RECIPES, monthly, reframed, series_named
from tests.export.spreadsheet import MAIN, calculate, edited, sheet, type_into

pytestmark = pytest.mark.filterwarnings("ignore:The default load_merged_cells")
STRICT = ["-Wall", "-Wextra", "-pedantic", "-Werror"]


@pytest.fixture(params=RECIPES)
def series(request):
    return series_named(request.param)


def faulty_calls():
    """For the case with known columns and the calendar."""
    case = series_named("known")
    call = case.call(case.newer)
    exact = call.latest(case.framing.window)

    def ahead(name, cell):
        return replace(call, others=call.others | {name: [*call.others[name][:-1], cell]})

    return {
        "short": call.latest(case.framing.window - 1),
        "first missing": replace(exact, history=[np.nan, *exact.history[1:]]),
        "last missing": replace(call, history=[*call.history[:-1], np.nan]),
        "no number ahead": ahead(ODD_NAME, np.nan),
        "no label ahead": ahead("event", None),
        "no time": replace(call, time=np.nan),
    }


def test_the_cases_are_what_they_are_named():
    framings = {name: series_named(name).framing for name in RECIPES}
    assert framings["monthly"].scale.shift is not None and framings["group"].scale.shift
    assert not framings["sine"].is_smoothed
    assert len(framings["hourly"].seasons) == 2 and framings["hourly"].cycles
    assert framings["hourly"].layout.sentinels and framings["past"].layout.sentinels
    numbers, labels = framings["known"].effects
    assert numbers.bends and labels.labels and framings["known"].cycles
    assert any(tap.relative for tap in framings["past"].taps)
    assert len(series_named("committee").model.members) > 1
    sources = series_named("known").model.encoder.inputs
    assert len({source.labels for source in sources if source.labels}) > 1


@pytest.mark.parametrize("suffix", [".py", ".npz"])
def test_a_runs_export_gives_the_runs_forecast(suffix, tmp_path):
    frame = pd.DataFrame(monthly(np.arange(60), np.random.default_rng(3)))
    run = bpviz.train(frame, horizon=12, epochs=3)
    run.export(path := tmp_path / f"sales{suffix}")
    if suffix == ".py":
        found = np.transpose(runpy.run_path(path)["forecast"](frame.sales))
    else:
        found = bpviz.load(path).forecast(frame).iloc[:, 1:]
    np.testing.assert_allclose(found, run.forecast().iloc[:, 1:], 1e-6)


@pytest.mark.parametrize("suffix", FORMATS)
def test_the_usage_lines_show_the_forecast(suffix):
    usage = FORMATS[suffix].usage(series_named("known").model, f"sold{suffix}")
    assert "predict" not in usage and re.search("(?i)forecast|low, high", usage)
    if suffix in (".npz", ".json", ".csv", ".onnx", ".py"):
        compile(usage, "usage", "exec")


@pytest.mark.parametrize("suffix", FORMATS)
def test_the_size_limit_counts_the_matrix(suffix):
    model = reframed(series_named("monthly").model, window=3000, lags=tuple(range(2000)))
    reason = refusal(FORMATS[suffix], model)
    assert "fewer lags" in reason if FORMATS[suffix].most_weights else reason is None


@pytest.mark.parametrize("suffix", [".json", ".csv", ".c", ".py", ".m"])
def test_no_export_holds_the_series(suffix, tmp_path):
    export_model(series_named("monthly").model, path := tmp_path / f"net{suffix}")
    numbers = np.array(re.findall(r"\d+\.\d+", path.read_text("utf-8")), float)
    values = monthly(np.arange(96), np.random.default_rng(0))["sales"]
    assert np.abs(numbers[:, None] / values - 1).min() > 1e-7


def test_without_a_band_its_ends_are_nan(tmp_path):
    case = series_named("monthly")
    bare, call = replace(case, model=reframed(case.model, widths=())), case.call(case.newer)
    for suffix in FORMATS:
        export_model(bare.model, tmp_path / f"bare{suffix}")
    for values, *ends in (
        python_module(bare, tmp_path)["forecast"](call.history),
        onnx_function(bare, tmp_path)(call.latest(case.framing.window)),
        bpviz.load(tmp_path / "bare.npz").forecast(case.newer).iloc[:, 1:].to_numpy().T,
    ):
        assert np.isfinite(values).all() and np.isnan(ends).all()


# Python


def python_module(case, folder):
    export_model(case.model, folder / "net.py")
    return runpy.run_path(folder / "net.py")


def test_python(series, tmp_path):
    module = python_module(series, tmp_path)
    assert "predict" not in module and f"{series.framing.window:,} values" in module["__doc__"]
    exact = series.call(series.newer).latest(series.framing.window)
    series.check(module["forecast"](**vars(exact)), series.newer)
    series.check(module["forecast"](**vars(series.call(series.gappy))), series.gappy)


def test_python_takes_pandas_and_any_date(tmp_path):
    case = series_named("known")
    forecast, frame = python_module(case, tmp_path)["forecast"], case.newer.copy()
    frame.loc[len(frame) - 2, "event"] = "never seen"
    day = frame.day.iloc[-6]
    for time in day, day.date(), day.to_datetime64(), f"{day:%Y-%m-%d}":
        case.check(forecast(frame.sold.dropna(), frame, time), frame)


def test_python_refuses(tmp_path):
    case = series_named("known")
    forecast, good = python_module(case, tmp_path)["forecast"], case.call(case.newer)
    calls = [
        *faulty_calls().values(),
        replace(good, others=None),
        replace(good, history=good.history + [80.0] * 5),
        replace(good, history=case.newer),
    ]
    reasons = "100 values", "has 99", "last value", "temp.* is missing", "event' is missing", "time"
    for call, reason in zip(calls, [*reasons, "others", "next 5", "one column"], strict=True):
        with pytest.raises(ValueError, match=reason):
            forecast(**vars(call))


# C


def c_function(case, folder, gcc):
    export_model(case.model, folder / "net.c")
    flags = "-std=c99", "-O1", "-shared", "-fPIC", "net.c", "-o", "net.so", "-lm"
    subprocess.run([gcc, *STRICT, *flags], cwd=folder, check=True)
    library = ctypes.CDLL(str(folder / "net.so"))
    assert not hasattr(library, "net_predict")

    def array(column, cells):
        def code(cell):
            library.net_category.restype = ctypes.c_double
            return np.nan if cell is None else library.net_category(column, cell.encode())

        return np.ctypeslib.as_ctypes(
            np.array([c if isinstance(c, float) else code(c) for c in cells])
        )

    def forecast(call):
        history, *others = map(array, range(9), [call.history, *call.others.values()])
        time = [] if call.time is None else [ctypes.c_double(call.time)]
        found, count = np.zeros((3, case.framing.horizon)), ctypes.c_long(len(history))
        status = library.net_forecast(
            history, count, *others, *time, *map(np.ctypeslib.as_ctypes, found)
        )
        return status, found

    return forecast


def test_c(series, program, tmp_path):
    forecast = c_function(series, tmp_path, program("gcc"))
    exact = series.call(series.newer).latest(series.framing.window)
    for call, frame in (exact, series.newer), (series.call(series.gappy), series.gappy):
        status, found = forecast(call)
        assert status == 0
        series.check(found, frame)
    build = [program("g++"), *STRICT, "-DBPVIZ_SELF_TEST", "-x", "c++", "net.c", "-o", "check"]
    subprocess.run(build, cwd=tmp_path, check=True)
    assert subprocess.run(tmp_path / "check").returncode == 0


def test_c_refuses(program, tmp_path):
    forecast = c_function(series_named("known"), tmp_path, program("gcc"))
    codes = dict(re.findall(r"#define NET_(\w+) (\d) /", (tmp_path / "net.h").read_text("utf-8")))
    reasons = ["TOO_SHORT"] * 2 + ["LAST_MISSING"] + ["AHEAD_MISSING"] * 2 + ["TIME_MISSING"]
    for call, reason in zip(faulty_calls().values(), reasons, strict=True):
        status, found = forecast(call)
        assert status == int(codes[reason]) and np.isnan(found).all()


def test_the_c_self_test_notices_a_fault(program, tmp_path):
    export_model(series_named("monthly").model, path := tmp_path / "net.c")
    path.write_text(path.read_text().replace("unit * 0.8 *", "unit * 0.7 *"))
    build = [program("gcc"), "-DBPVIZ_SELF_TEST", "net.c", "-lm", "-o", "check"]
    subprocess.run(build, cwd=tmp_path, check=True)
    assert subprocess.run(tmp_path / "check").returncode == 1


def test_the_flash_figure_counts_the_matrix(program, tmp_path):
    said = export_model(series_named("hourly").model, tmp_path / "net.c")
    subprocess.run([program("gcc"), "-c", "net.c"], cwd=tmp_path, check=True)
    sections = subprocess.check_output([program("size"), "-A", "net.o"], cwd=tmp_path, text=True)
    flash = int(re.search(r"([\d,]+) bytes of flash", said)[1].replace(",", ""))
    assert flash == pytest.approx(int(re.search(r"\.rodata +(\d+)", sections)[1]), 0.02)
    assert "season" in said


# MATLAB


def octave_call(name, call):
    def vector(cells):
        is_text = any(isinstance(cell, str) for cell in cells)
        return octave.cell_array([cells]) if is_text else str(cells).replace("nan", "NaN")

    time = [] if call.time is None else [str(call.time + 719529).replace("nan", "NaN")]
    return f"{name}({', '.join([*map(vector, [call.history, *call.others.values()]), *time])})"


@pytest.fixture(scope="module")
def from_octave(program, tmp_path_factory):
    folder, lines = tmp_path_factory.mktemp("octave"), []
    for name in RECIPES:
        case = series_named(name)
        export_model(case.model, folder / f"{name}_net.m")
        lines.append(octave.parsed_strictly(f"{name}_net"))
        exact = case.call(case.newer).latest(case.framing.window)
        for key, call in ("exact", exact), ("gappy", case.call(case.gappy)):
            lines.append(f"[y, low, high] = {octave_call(f'{name}_net', call)};")
            lines.append(f"out.{name}_{key} = [y, low, high].';")
    good = series_named("known").call(series_named("known").newer)
    calls = [
        *faulty_calls().values(),
        replace(good, time=None),
        replace(good, history=good.history[1:]),
    ]
    for at, call in enumerate(calls):
        lines.append(f"try, {octave_call('known_net', call)}; catch e, out.e{at} = e.message; end")
    return octave.run(program("octave"), folder, "\n".join(lines))


@pytest.mark.parametrize("name", RECIPES)
def test_octave(name, from_octave):
    case = series_named(name)
    case.check(from_octave[f"{name}_exact"], case.newer)
    case.check(from_octave[f"{name}_gappy"], case.gappy)


def test_octave_refuses(from_octave):
    reasons = "100 values", "has 99", "ends with", "$x is missing", "event is missing", "one time"
    for at, reason in enumerate([*reasons, "column2, time", "5 ahead"]):
        assert reason in from_octave[f"e{at}"][0]


def test_the_function_may_be_called_forecast(tmp_path):
    export_model(series_named("known").model, path := tmp_path / "forecast.m")
    assert "function [y, low, high] = forecast(history, column1, column2, time)" in path.read_text(
        "utf-8"
    )


# ONNX


def onnx_function(case, folder):
    export_model(case.model, path := folder / "net.onnx")
    onnx.checker.check_model(path, full_check=True)
    session = onnx_session(path)
    names = list(json.loads(session.get_modelmeta().custom_metadata_map["inputs"]))

    def forecast(call):
        columns = [call.history, *call.others.values(), [call.time]]
        cells = (["" if cell is None else cell for cell in column] for column in columns)
        return session.run(["values", "low", "high"], dict(zip(names, cells, strict=False)))

    return forecast


def test_onnx(series, tmp_path):
    forecast, window = onnx_function(series, tmp_path), series.framing.window
    series.check(forecast(series.call(series.newer).latest(window)), series.newer)
    assert np.isnan(forecast(series.call(series.gappy).latest(window))).all()
    assert [path.name for path in tmp_path.iterdir()] == ["net.onnx"]


def test_onnx_refuses(tmp_path):
    forecast = onnx_function(series_named("known"), tmp_path)
    short, *calls = faulty_calls().values()
    with pytest.raises(Exception, match=r"Got: \d+ Expected: 10[05]"):
        forecast(short)
    assert all(np.isnan(forecast(call.latest(100))).all() for call in calls)


# The workbook


def pasted(call):
    """A change of the History sheet."""
    times = [] if call.time is None else [[None] * (len(call.history) - 1) + [call.time + 25569]]

    def change(data):
        data[1:], rows = [], {}
        for at, column in enumerate([*times, call.history, *call.others.values()]):
            for line, value in enumerate(column, 1):
                rows.setdefault(line, ElementTree.Element(MAIN + "row", r=str(line + 1)))
                cell = ElementTree.SubElement(rows[line], MAIN + "c", r=xl_rowcol_to_cell(line, at))
                type_into(cell, value)
        data.extend(rows.values())

    return change


@pytest.fixture(scope="module")
def workbooks(program, tmp_path_factory):
    folder = tmp_path_factory.mktemp("workbooks")
    (typed := folder / "typed").mkdir()
    for name in RECIPES:
        case = series_named(name)
        export_model(case.model, folder / f"{name}.xlsx")
        edited(folder / f"{name}.xlsx", typed / f"{name}.xlsx", {2: pasted(case.call(case.newer))})
    for name, call in faulty_calls().items():
        if name != "last missing":  # there, the history simply ends a row earlier
            edited(folder / "known.xlsx", typed / f"{name}.xlsx", {2: pasted(call)})
    call = series_named("monthly").call(series_named("monthly").newer)
    far = replace(call, history=[None] * 500 + call.history)
    edited(folder / "monthly.xlsx", typed / "monthly.xlsx", {2: pasted(far)})
    edited(folder / "known.xlsx", typed / "example.xlsx", {})
    changes = {7: lambda data: type_into(data[-1][-1], 0.5)}  # of Matrix
    edited(folder / "known.xlsx", typed / "tampered.xlsx", changes)
    calculate(program("soffice"), typed.iterdir(), folder)
    return folder


def results(path, horizon):
    rows = sheet(path, "Forecast")
    return rows[-horizon - 2][0], np.transpose([row[1:4] for row in rows[-horizon:]])


@pytest.mark.parametrize("name", RECIPES)
def test_libreoffice(name, workbooks):
    case, path = series_named(name), workbooks / "done" / f"{name}.xlsx"
    problem, found = results(path, case.framing.horizon)
    assert not problem and sheet(path, "Check")[1][0] == "history was changed"
    case.check(found, case.newer)


def test_the_workbook_says_why_it_has_no_forecast(workbooks):
    reasons = {"short": "needs 100", "first missing": "has no value", "no time": "the time"}
    for name, reason in (
        reasons | dict.fromkeys(["no number ahead", "no label ahead"], "5 rows")
    ).items():
        problem, found = results(workbooks / "done" / f"{name}.xlsx", 5)
        assert reason in problem and found.dtype != float


def test_the_workbook_checks_itself_and_stores_what_it_calculates(workbooks):
    example, tampered = (workbooks / "done" / f"{name}.xlsx" for name in ("example", "tampered"))
    assert [sheet(path, "Check")[1][0] for path in (example, tampered)] == ["OK", "DIFFERS"]
    for name in "Forecast", "Window", "Course", "Network":
        stored, calculated = (
            pd.DataFrame(sheet(path, name)).apply(pd.to_numeric, errors="coerce")
            for path in (workbooks / "known.xlsx", example)
        )
        dates = stored.abs() > 1e6
        np.testing.assert_allclose(stored.mask(dates), calculated.mask(dates), 1e-4, 1e-4)


# Files of numbers


@pytest.mark.parametrize("suffix", [".npz", ".json"])
def test_it_opens_again(suffix, series, tmp_path):
    export_model(series.model, path := tmp_path / f"net{suffix}")
    with pytest.warns(UserWarning, match="Gaps are filled"):
        found = bpviz.load(path).forecast(series.gappy)
    series.check(found.iloc[:, -3:].T, series.gappy)


def test_the_command_line_forecasts_from_an_export(tmp_path):
    case = series_named("known")
    export_model(case.model, tmp_path / "net.json")
    case.newer.to_csv(tmp_path / "newer.csv", index=False)
    done = CliRunner().invoke(command, [str(tmp_path / name) for name in ("net.json", "newer.csv")])
    assert done.exit_code == 0, done.exception
    case.check(pd.read_csv(io.StringIO(done.stdout)).iloc[:, 1:].T, case.newer)


def as_numbers(call, labels):
    """As the manual's lines take them."""
    columns = [call.history, *call.others.values()]
    columns = [
        np.array([labels(at).index(c) if isinstance(c, str) else c for c in column], float)
        for at, column in enumerate(columns)
    ]
    return [np.where(column == -999, np.nan, column) for column in columns]


def test_the_manuals_numpy_lines_forecast(series, manual, tmp_path, monkeypatch):
    export_model(series.model, tmp_path / "model.npz")
    monkeypatch.chdir(tmp_path)
    call, arrays = series.call(series.newer), dict(np.load("model.npz"))
    columns = as_numbers(call, lambda at: list(arrays["label_text"][arrays["label_column"] == at]))
    exec(manual("With NumPy alone"), names := {"columns": columns, "time": call.time})
    series.check([names[name] for name in ("values", "low", "high")], series.newer)


def test_the_csv_files_hold_what_the_arrays_do(tmp_path):
    case = series_named("known")
    for name in "net.csv", "net.npz":
        export_model(case.model, tmp_path / name)
    weights, arrays = (
        pd.read_csv(tmp_path / "net.csv", dtype={"layer": str}),
        dict(np.load(tmp_path / "net.npz")),
    )
    matrix = weights[weights.layer == "course"].pivot(index="to", columns="from", values="value")
    assert matrix.loc["course, in 5 days", "z, 2 days ago"] == pytest.approx(
        arrays["matrix"][-1, -3]
    )
    parts = dict(list(pd.read_csv(tmp_path / "net.scaling.csv").groupby("part")))
    assert parts["given"].argument.tolist() == [100, 105, 105, 1]
    for found, key in [
        (parts["effect"].scale, "effect_size"),
        (parts["effect"].argument, "effect_argument"),
        (-parts["lag"].argument, "lags"),
        (parts["tap"].argument, "tap_offset"),
        (parts["unit"].offset, "least_unit"),
        (parts["unit"].scale, "unit_follows"),
        (parts["trust"].scale, "trust"),
        (parts["band"].scale, "widths"),
        (parts["limit"].argument, "series_floor"),
    ]:
        np.testing.assert_allclose(found, arrays[key])


def framing_in(fields):
    return fields["details"]["encoder"]["framing"]


DAMAGE = {
    "matrix is missing": lambda fields: fields.pop("matrix"),
    "matrix should have the shape": lambda fields: fields["matrix"].pop(),
    "matrix does not agree": lambda fields: fields["matrix"][3].reverse(),
    "widths does not agree": lambda fields: fields["widths"].reverse(),
    "effect_size does not agree": lambda fields: framing_in(fields)["effects"][0].update(slope=1),
    "forecast is missing": lambda fields: fields["details"]["encoder"].pop("framing"),
    "windows do not fit": lambda fields: framing_in(fields).update(window=3),
    "trust should": lambda f: (f.update(trust=-1), framing_in(f).update(trust=-1)),
}


@pytest.mark.parametrize("reason", DAMAGE)
def test_a_damaged_forecast_is_refused(reason, tmp_path):
    export_model(series_named("known").model, path := tmp_path / "net.json")
    DAMAGE[reason](fields := json.loads(path.read_bytes()))
    path.write_text(json.dumps(fields))
    with pytest.raises(InputError, match=reason):
        bpviz.load(path)
