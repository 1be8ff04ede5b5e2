"""Files that are cut short, corrupted, oversized or too new."""

import io
import json
import random
import tracemalloc
import zipfile
from contextlib import suppress

import numpy as np
import pytest

from bpviz import InputError
from bpviz.jobs.predicting import with_predictions
from bpviz.model import Model
from bpviz.project import load_project, save_project
from tests.project.samples import members_of, rich_project, write_zip
from tests.training.samples import assert_same_run

ODD_VALUES = [
    None, True, -1, 0, 1, 3, 10**6, 10**30, -1e300, 0.5, "", "x", "nan", "-inf", "lm", "float64",
    [], {}, [0], ["999"], [[1, 2]], {"a": 1},
]  # fmt: skip


@pytest.fixture(scope="module")
def good(tmp_path_factory):
    folder = tmp_path_factory.mktemp("good")
    save_project(rich_project(folder), folder / "good.bpviz")
    return folder / "good.bpviz"


@pytest.fixture
def bad(tmp_path):
    return tmp_path / "bad.bpviz"


def with_manifest(good, change):
    members = members_of(good)
    manifest = json.loads(members["project.json"])
    change(manifest)
    return {**members, "project.json": json.dumps(manifest)}


def assert_refused_in_little_memory(path, message):
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=message):
            load_project(path)
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()


def test_what_is_no_project(bad):
    assert_refused_in_little_memory(bad, "Could not open")
    bad.write_text("a,b\n1,2\n")
    assert_refused_in_little_memory(bad, "not a bpviz project")
    assert_refused_in_little_memory(write_zip(bad, {"a.txt": "1"}), "project.json is missing")
    assert_refused_in_little_memory(write_zip(bad, {"project.json": "[" * 10**5}), "damaged")


@pytest.mark.parametrize("share", [0, 0.1, 0.6, 0.999])
def test_a_file_cut_short(good, bad, share):
    bad.write_bytes(good.read_bytes()[: int(share * good.stat().st_size)])
    assert_refused_in_little_memory(bad, "bad.bpviz is damaged")


def test_a_newer_version(good, bad):
    write_zip(bad, with_manifest(good, lambda manifest: manifest.update(version=3, runs=None)))
    assert_refused_in_little_memory(bad, "newer bpviz.*Upgrade")


def test_a_zip_bomb(bad):
    with (
        zipfile.ZipFile(bad, "w", zipfile.ZIP_DEFLATED) as archive,
        archive.open("project.json", "w") as member,
    ):
        for _ in range(110):
            member.write(bytes(10**6))
    assert_refused_in_little_memory(bad, "would unpack to 110 MB")


def test_one_member_named_over_and_over(good, bad):
    def repeat(manifest):
        run = manifest["runs"][0]
        manifest["runs"] = [{**run, "location": str(number)} for number in range(100)]

    members = with_manifest(good, repeat)
    for name in [name for name in members if name.startswith("dataset") and name.endswith("json")]:
        members[name] += b" " * 10**6
    assert_refused_in_little_memory(write_zip(bad, members), "too large")


def test_a_network_past_the_limit(good, bad):
    def enlarge(manifest):
        manifest["runs"][0]["settings"][0]["hidden"] = ["99999", "99999"]

    assert_refused_in_little_memory(write_zip(bad, with_manifest(good, enlarge)), "limit")


def test_a_pickled_array_is_not_loaded(good, bad):
    members = members_of(good)
    name = next(name for name in members if name.startswith("snapshot"))
    np.save(file := io.BytesIO(), np.full(np.load(io.BytesIO(members[name])).shape, None))
    write_zip(bad, {**members, name: file.getvalue()})
    assert_refused_in_little_memory(bad, "wrong shape")


def test_a_flipped_bit_is_refused_or_harmless(good, bad):
    original, dice, refused = load_project(good), random.Random(0), 0
    for _ in range(100):
        data = bytearray(good.read_bytes())
        data[dice.randrange(len(data))] ^= 1 << dice.randrange(8)
        bad.write_bytes(data)
        try:
            opened = load_project(bad)
        except InputError:
            refused += 1
            continue
        for one, other in zip(opened.runs, original.runs, strict=True):
            assert_same_run(one, other)
    assert refused > 50


def slots(value):
    """Every (container, key) inside a JSON value."""
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from slots(value[key])


def tampered(members, dice):
    kind = dice.choice(["project.json", "project.json", ".json", ".npy"])
    name = dice.choice([name for name in members if name.endswith(kind)])
    if kind == ".npy":
        data = bytearray(members[name])
        data[dice.randrange(len(data))] = dice.choice(b"\0\xff\x7f('9")
        return {**members, name: bytes(data)}
    document = json.loads(members[name])
    container, key = dice.choice(list(slots(document)))
    if dice.random() < 0.15:
        del container[key]
    else:
        container[key] = dice.choice(ODD_VALUES)
    return {**members, name: json.dumps(document)}


def use(project, path):
    for run in project.runs:
        with_predictions(Model.of(run), run.dataset.table)
        run.outcome(), run.curves(), run.at(75, within=0.1)
        run.advance(run.latest.seen + 60)
    save_project(project, path)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_tampered_file_is_refused_or_can_be_used(good, bad):
    members, opened = members_of(good), 0
    for seed in range(150):
        write_zip(bad, tampered(members, random.Random(seed)))
        with suppress(InputError):
            use(load_project(bad), bad)
            opened += 1
    assert 20 < opened < 130
