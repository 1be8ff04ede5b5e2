"""The `.npz`, `.json` and `.csv` exports, and opening the first two again."""

import csv
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import bpviz
from bpviz.errors import InputError
from bpviz.export import export_model, import_model, importing, is_importable

both = pytest.mark.parametrize("suffix", [".npz", ".json"])


def rewritten(model, path, **changes):
    """An export with some fields changed, or removed where the change is None."""
    export_model(model, path)
    is_json = path.suffix == ".json"
    fields = json.loads(path.read_bytes()) if is_json else dict(np.load(path))
    fields = {key: value for key, value in (fields | changes).items() if value is not None}
    path.write_text(json.dumps(fields)) if is_json else np.savez(path, **fields)
    return path


@both
def test_the_round_trip_is_exact(suffix, case, tmp_path):
    export_model(case.model, tmp_path / f"m{suffix}")
    again, model = import_model(tmp_path / f"m{suffix}"), case.model
    assert (again.origin, again.encoder, again.threshold) == (
        model.origin,
        model.encoder,
        model.threshold,
    )
    for ours, theirs in zip(again.members, model.members, strict=True):
        assert (ours.encoder, ours.share) == (theirs.encoder, theirs.share)
        assert ours.network.architecture == theirs.network.architecture
        assert ours.network.weights.tobytes() == theirs.network.weights.tobytes()
    assert bool(again.error_bars) == bool(model.error_bars)
    for level in (0.2, 0.9, 0.99) if model.error_bars else ():
        assert np.array_equal(again.interval(case.table, level), model.interval(case.table, level))


def test_no_member_passes_for_the_committee(cases, tmp_path):
    export_model(cases["committee_log_first"].model, tmp_path / "m.npz")
    assert not {"W1", "b1", "activations", "target_scale"} & {*np.load(tmp_path / "m.npz")}


def test_a_file_of_version_1_still_opens():
    network = bpviz.load(Path(__file__).with_name("version1.json"))
    # ((x - 1) × 0.5 × 3 - 2) × 10 + 100, where a missing x is 3
    assert network.predict([[5.0], [np.nan]]).tolist() == [140, 110]


@pytest.mark.parametrize("name", ["map", "counts", "logarithm"])
def test_the_manuals_numpy_lines_rebuild_the_predictions(
    name, cases, manual, tmp_path, monkeypatch
):
    case = cases[name]
    export_model(case.model, tmp_path / "model.npz")
    monkeypatch.chdir(tmp_path)
    names = {"rows": np.array(case.rows)}
    exec(manual("NumPy arrays and JSON"), names)
    case.check(names["values"], None)


@both
def test_a_trained_run_exports_predicts_and_trains_on(suffix, tmp_path):
    run, path = bpviz.train("example:iris", hidden=(4,), epochs=5), tmp_path / f"m{suffix}"
    run.export(path)
    rows = [[5.1, 3.5, 1.4, 0.2], [6.7, 3.0, 5.2, 2.3]]
    assert (bpviz.load(path).probabilities(rows) == run.probabilities(rows)).all()
    later = bpviz.train(
        "example:iris", start_from=path, epochs=1, optimizer="sgd", learning_rate=1e-6
    )
    assert later.weights[0] == pytest.approx(run.weights[0], abs=1e-4)


@both
def test_numbers_changed_by_hand_take_effect(suffix, cases, tmp_path):
    changes = {"b2": [1, 2, 3], "scale": [4.0, 5.0, 6.0]}
    model = import_model(rewritten(cases["softmax"].model, tmp_path / f"m{suffix}", **changes))
    assert model.network.layers[1].b.tolist() == [1, 2, 3]
    assert [feature.scale for feature in model.encoder.features] == [4, 5, 6]


@both
@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": None}, "not a network exported by bpviz"),
        ({"version": 3}, "later release"),
        ({"W2": None}, "W2 is missing"),
        ({"b1": [1.0]}, r"b1 should have the shape \(5,\)"),
        ({"b2": [0, 1e300, 0]}, "b2 is not finite"),
        ({"b2": [0, float("nan"), 0]}, "b2 is not finite"),
        ({"b2": ["1", "2", "3"]}, "other than numbers"),
        ({"dtype": "object"}, "dtype"),
        ({"hidden": ["999999999"]}, "limit"),
        ({"activations": ["eval", "softmax"]}, "activation"),
        ({"source": [0, 1, 7]}, "features"),
        ({"scale": [1.0]}, "damaged"),
        ({"details": "[]"}, "damaged"),
    ],
)
def test_a_changed_file_is_refused_with_the_cause(suffix, changes, message, cases, tmp_path):
    with pytest.raises(InputError, match=message):
        import_model(rewritten(cases["softmax"].model, tmp_path / f"m{suffix}", **changes))


@both
@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("committee_log_first", {"shares": None}, "is missing"),
        ("committee_log_first", {"shares": [0.5, 0.3, 0.1]}, "add up to 1"),
        ("committee_log_first", {"shares": [0.25] * 4}, "member4_.* is missing"),
        ("committee_log_first", {"member2_W1": [[1.0]]}, "member2_W1 should have the shape"),
        ("committee_log_first", {"member1_log_shift": None}, "member1_log_shift is missing"),
        ("logarithm", {"log_shift": [1.0]}, "outputs"),
        ("logarithm", {"width_b3": [1.0]}, "width_b3 should have the shape"),
        ("logarithm", {"width_hidden": ["17", "7"]}, "width_W1 should have the shape"),
        ("logarithm", {"interval_levels": None}, "interval_levels is missing"),
        ("logarithm", {"interval_levels": [0.5, 0.4, 0.9]}, "should rise"),
        ("logarithm", {"interval_factors": [[1.0]] * 3}, "should have the shape"),
        ("logarithm", {"interval_factors": [[1.0, -1.0]] * 3}, "0 at least"),
        ("threshold", {"threshold": 1.5}, "between 0 and 1"),
        ("threshold", {"threshold_class": 2}, "neither 0 nor 1"),
        ("softmax", {"threshold": 0.2, "threshold_class": 1}, "two classes"),
    ],
)
def test_so_is_a_changed_committee_threshold_or_interval(
    suffix, name, changes, message, cases, tmp_path
):
    with pytest.raises(InputError, match=message):
        import_model(rewritten(cases[name].model, tmp_path / f"m{suffix}", **changes))


@both
def test_damage_anywhere_is_an_input_error_or_harmless(suffix, cases, tmp_path):
    path, random, refused = tmp_path / f"m{suffix}", np.random.default_rng(1), 0
    export_model(cases["mixed"].model, path)
    sound = path.read_bytes()
    samples = [b"", b"null", b"[" * 100_000, b"a,b\n1,2\n", sound[:500]]
    for place in random.integers(len(sound), size=150):
        samples.append(sound[:place] + bytes([random.integers(256)]) + sound[place + 1 :])
    for sample in samples:
        path.write_bytes(sample)
        try:
            import_model(path)
        except InputError as error:
            refused += path.name in str(error)
    assert refused > 80


def test_a_pickle_is_never_run(cases, tmp_path):
    class Marker:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    path = rewritten(cases["softmax"].model, tmp_path / "m.npz", b1=np.array([Marker()]))
    with pytest.raises(InputError):
        import_model(path)
    assert not (tmp_path / "ran").exists()


def test_oversized_files_are_refused_unread(tmp_path, monkeypatch):
    monkeypatch.setattr(importing, "MAX_BYTES", 1_000_000)
    with zipfile.ZipFile(tmp_path / "m.npz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("W1.npy", bytes(3_000_000))
    (tmp_path / "m.json").write_bytes(bytes(3_000_000))
    for name in "m.npz", "m.json":
        with pytest.raises(InputError, match="holds 3 MB"):
            import_model(tmp_path / name)


def test_only_our_suffixes_are_importable(tmp_path):
    assert is_importable("M.NPZ") and is_importable(Path("m.json"))
    assert not any(map(is_importable, ["m.csv", "m.bpviz", None, np.zeros(2)]))
    with pytest.raises(InputError, match="Could not open"):
        import_model(tmp_path / "absent.npz")


def test_the_csv_has_a_row_for_each_weight(dense_case, tmp_path):
    model = dense_case.model
    export_model(model, tmp_path / "m.csv")
    with (tmp_path / "m.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["layer", "from", "to", "value"]
    assert len(rows) == model.weight_count
    assert not any(cell.startswith("=") for row in rows for cell in row)
    if model.committee:
        assert all(row[0].startswith("member") for row in rows)
        return
    last = [row for row in rows if row[0] == str(len(model.network.layers))]
    assert {row[2].removeprefix("'") for row in last} == set(model.encoder.output_names)
    names = [feature.name for feature in model.encoder.features]
    assert [row[1].removeprefix("'") for row in rows[: len(names)]] == names
    for number, (weights, biases) in enumerate(model.network.layers, 1):
        own = [row for row in rows if row[0] == str(number)]
        found = np.array([row[3] for row in own if row[1] != "bias"], weights.dtype)
        assert (found == weights.ravel()).all()
        found = np.array([row[3] for row in own if row[1] == "bias"], weights.dtype)
        assert found.tolist() == biases.tolist() * model.network.architecture.bias


def test_the_two_csv_files_are_enough_to_predict(tmp_path):
    run = bpviz.train("example:positioning", hidden=3, activation="tanh", epochs=2)
    run.export(tmp_path / "m.csv")
    weights, scaling = pd.read_csv(tmp_path / "m.csv"), pd.read_csv(tmp_path / "m.scaling.csv")
    inputs, layers, outputs = (
        scaling[scaling.part == part] for part in ("input", "layer", "output")
    )
    raw = np.linspace(-80, -50, len(inputs))
    x = ((raw - inputs.offset) * inputs.scale).to_numpy()
    for number, function in enumerate(layers.function, 1):
        z = weights[weights.layer == number].value.to_numpy().reshape(-1, len(x) + 1) @ [*x, 1]
        x = np.tanh(z) if function == "tanh" else z
    np.testing.assert_allclose(x * outputs.scale + outputs.offset, run.predict(raw)[0], rtol=1e-5)
