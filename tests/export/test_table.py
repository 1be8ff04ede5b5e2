"""What holds for every format."""

import errno
import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from bpviz.data.encoder import Encoder
from bpviz.engine.fixed import FixedNetwork
from bpviz.engine.layout import layout_of
from bpviz.errors import InputError, WriteError
from bpviz.export import FORMATS, export_model, refusal
from bpviz.model import Member, Model
from bpviz.network.architecture import build_architecture

every_format = pytest.mark.parametrize("suffix", FORMATS)


def contents(folder):
    return {path.name: path.is_file() and path.read_bytes() for path in folder.iterdir()}


def blank_model(inputs, *hidden):
    architecture = build_architecture(inputs, 1, hidden, ["tanh"], "linear")
    weights = np.zeros(layout_of(architecture).size, np.float32)
    return Model(Encoder.identity(inputs, 1), FixedNetwork(architecture, weights))


@every_format
def test_the_answer_names_the_files_and_the_origin(suffix, cases, tmp_path):
    said = export_model(cases["softmax"].model, tmp_path / f"net{suffix.upper()}")
    assert "Run 1, epoch 7" in said
    assert contents(tmp_path) and all(name in said for name in contents(tmp_path))


@every_format
def test_convolution_is_refused_before_writing_where_it_does_not_fit(suffix, cases, tmp_path):
    model = cases["convolution"].model
    reason = refusal(FORMATS[suffix], model)
    assert (reason is None) == (suffix in (".npz", ".json", ".onnx"))
    if reason:
        with pytest.raises(InputError, match=r"convolution.*fits \.npz, \.json and \.onnx\.$"):
            export_model(model, tmp_path / f"net{suffix}")
        assert not contents(tmp_path)


@every_format
def test_weights_that_are_not_finite_are_refused(suffix, cases, tmp_path):
    model = cases["softmax"].model
    weights = model.network.weights.copy()
    weights[0] = np.inf
    model = replace(model, network=replace(model.network, weights=weights))
    with pytest.raises(InputError, match="earlier epoch"):
        export_model(model, tmp_path / f"net{suffix}")


@every_format
@pytest.mark.parametrize("failing", [0, -1], ids=["first file", "last file"])
def test_a_full_disk_leaves_earlier_files_intact(suffix, failing, cases, tmp_path, monkeypatch):
    path = tmp_path / f"net{suffix}"
    export_model(cases["logarithm"].model, path)
    before = contents(tmp_path)
    fails = [False] * len(before)
    fails[failing] = True

    def fsync(descriptor):
        if fails and fails.pop(0):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(WriteError, match="No space"):
        export_model(cases["committee_log_first"].model, path)
    assert contents(tmp_path) == before


@every_format
def test_a_place_that_cannot_be_written_leaves_nothing(suffix, cases, tmp_path):
    (tmp_path / f"folder{suffix}").mkdir()
    for name in f"folder{suffix}", f"absent/net{suffix}":
        with pytest.raises(WriteError):
            export_model(cases["softmax"].model, tmp_path / name)
    assert list(contents(tmp_path)) == [f"folder{suffix}"]


@pytest.mark.parametrize("suffix", [".npz", ".json", ".csv", ".onnx", ".py"])
@pytest.mark.parametrize("name", ["softmax", "mixed", "only_categories", "committee_log_first"])
def test_the_usage_lines_run(suffix, name, cases, tmp_path, monkeypatch):
    model, path = cases[name].model, tmp_path / f"my {name}{suffix}"
    export_model(model, path)
    monkeypatch.chdir(tmp_path)
    usage = FORMATS[suffix].usage(model, path)
    assert path.name in usage
    exec(usage, {"rows": cases[name].table})


def test_an_unknown_suffix_lists_the_known_ones(cases, tmp_path):
    with pytest.raises(InputError, match=r"net\.pkl.*\.onnx"):
        export_model(cases["softmax"].model, tmp_path / "net.pkl")


def test_a_network_too_large_for_a_workbook_is_told_what_fits():
    sheet = FORMATS[".xlsx"]
    assert refusal(sheet, blank_model(784, "300")) is None
    assert "up to 2,000,000 weights" in refusal(sheet, blank_model(784, "3000"))
    assert "16,384 columns" in refusal(sheet, blank_model(6000, "2"))
    assert refusal(sheet, blank_model(784, "3000")).endswith("fits .npz, .json, .csv and .onnx.")


def twelve_of(model):
    return replace(model, committee=(Member(model.encoder, model.network, 1 / 12),) * 12)


@every_format
def test_a_committee_fits_or_is_told_to_distil(suffix):
    chosen = FORMATS[suffix]
    assert refusal(chosen, twelve_of(blank_model(300, "256", "64"))) is None
    if chosen.most_weights:
        assert "distil" in refusal(chosen, twelve_of(blank_model(2000, "256")))
    if suffix == ".xlsx":
        assert "distil" in refusal(chosen, twelve_of(blank_model(2, "900")))


@pytest.mark.parametrize("suffix", [".csv", ".onnx"])
def test_only_our_own_interval_file_is_replaced_or_removed(suffix, cases, tmp_path):
    path, companion = tmp_path / f"m{suffix}", tmp_path / f"m.interval{suffix}"
    for name in "logarithm", "committee_log_first", "counts":
        export_model(cases[name].model, path)
        assert companion.exists() == (name != "counts")
    companion.write_text("mine")
    with pytest.raises(InputError, match="is kept"):
        export_model(cases["logarithm"].model, path)
    export_model(cases["counts"].model, path)
    assert companion.read_text() == "mine"


def test_importing_the_package_loads_no_heavy_library():
    code = "import sys, bpviz.export; print({'onnx', 'xlsxwriter', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
