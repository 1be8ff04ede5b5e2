import csv
import itertools
import json

import numpy as np
import pytest

from bpviz.data.examples import EXAMPLES
from bpviz.data.reading import read_table
from bpviz.data.roles import Roles, understand
from bpviz.data.selection import select
from bpviz.data.summary import summarise
from bpviz.errors import InputError
from bpviz.settings import make_settings
from tests.data.made_up import headerless, noise, prepared, table

A, B, C, D = (noise(seed) for seed in range(4))
KIND = np.arange(200) % 3
WORDS = np.array(["red", "green", "blue"])[KIND]
SIGNALS = {f"AP{n}": np.rint(-70 + 8 * noise(n)) for n in range(24)}
PIXELS = np.random.default_rng(0).integers(0, 256, (64, 200))


def roles_of(data, **settings):
    return understand(data, make_settings(**settings))


def ignored(data, **settings):
    return {data.names[at]: why for at, why in roles_of(data, **settings).reasons.items()}


@pytest.mark.parametrize(
    ("data", "targets", "task"),
    [
        (table(a=A, b=B, c=C), ["c"], "regress"),
        (table(a=A, label=KIND, c=C), ["label"], "classify"),
        (table(a=A, b=B, colour=WORDS, year=2000 + KIND), ["colour"], "classify"),
        (table(X1=A, X2=B, Y1=C, Y2=D), ["Y1", "Y2"], "regress"),
        (table(x=A, y=B, depth=C), ["depth"], "regress"),
        (table(longitude=A, latitude=B, rooms=C, worth=D), ["worth"], "regress"),
        (table(**SIGNALS, lon=A, lat=B, floor=KIND), ["lon", "lat"], "regress"),
        (table(fat=A, nm900=B, nm902=C, nm904=D), ["fat"], "regress"),
        (table(a=A, b=np.where(np.arange(200) < 190, B, np.nan), c=C), ["b"], "regress"),
        (headerless(KIND, KIND + A / 3, KIND - B / 3, C), ["column 1"], "classify"),
        (headerless(WORDS, A, B, A + B + C / 2), ["column 4"], "regress"),
        (headerless(A, B, KIND, [f"car {n}" for n in range(200)]), ["column 1"], "regress"),
        (headerless(KIND, *PIXELS), ["column 1"], "classify"),
        (headerless(*PIXELS, KIND), ["column 65"], "classify"),
        (headerless(range(-3, 4), [9, 4, 1, 0, 1, 4, 9]), ["column 2"], "regress"),
        (headerless(A, np.arange(200)), ["column 2"], "regress"),
    ],
)
def test_the_target_and_task_are_guessed_and_said(data, targets, task):
    roles = roles_of(data)
    assert ([data.names[at] for at in roles.targets], roles.task) == (targets, task)
    assert targets[0] in roles.notices[0]


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("instant", np.delete(np.arange(1, 202), 50), "row number"),
        ("n", np.random.default_rng(0).permutation(200), "row number"),
        ("PatientID", 5000 + np.arange(200) // 4, "identifier"),
        ("who", [f"person {n % 150}" for n in range(200)], "free text"),
        ("timestamp", 1.6e9 + 60 * np.arange(200), "timestamp"),
        ("batch", np.full(200, 7), "same in every row"),
        ("fahrenheit", C * 1.8 + 32, "copy"),
    ],
)
def test_useless_inputs_are_ignored_with_a_reason_unless_kept(name, cells, reason):
    data = table(**{name: cells}, a=A + C, y=C)
    assert list(ignored(data)) == [name]
    assert reason in ignored(data)[name]
    assert ignored(data, use=name) == {}


def test_restatements_of_the_target_are_ignored():
    assert list(ignored(table(a=A + 2 * KIND, code=KIND * 5, colour=WORDS))) == ["code"]
    assert list(ignored(table(a=A, b=A + B + C, c=C, total=A + C))) == ["a", "c"]
    ids = np.random.default_rng(0).integers(10**6, 10**6 + 900, 200)
    assert list(ignored(headerless(ids, A, WORDS))) == ["column 1"]


def test_honest_inputs_stay():
    bits = np.array(list(itertools.product([0, 1], repeat=3))).T
    for data in (
        headerless(np.arange(1, 201), A),
        table(day=np.arange(1, 201), a=A, y=A + B + np.arange(200) / 100),
        table(day=np.arange(1, 201), a=A, y=A * np.arange(-100, 100)),
        table(a=A, b=B, y=A + C / 1000),
        table(a=A, b=B, y=A + B),
        table(x=A, y=2 * A),
        table(humid=np.rint(50 + 9 * A), b=B, y=C),
        headerless(*bits, bits[0]),
    ):
        assert ignored(data) == {}


def with_code(values, code):
    return np.where(np.arange(200) % 20 == 0, code, values)


@pytest.mark.parametrize(
    ("values", "code", "found"),
    [
        (np.abs(A) * 600, -200, True),
        (A, -9999, True),
        (A, -999.25, True),
        (SIGNALS["AP0"], 100, True),
        (1 + KIND, 99, True),
        (1000 + A, 0, False),
        (KIND, -1, False),
        (np.abs(A) * 30, 100, False),
        (10.0**KIND, 1000, False),
        (np.rint(np.abs(A) * 5), 365, False),
    ],
)
def test_codes_far_outside_the_rest_are_sentinels(values, code, found):
    data = table(a=with_code(values, code), b=B, y=C)
    assert roles_of(data).sentinels == ({0: (code,)} if found else {})
    assert roles_of(data, sentinels="keep").sentinels == {}


def test_pixels_form_an_image_but_a_spectrum_does_not():
    assert roles_of(headerless(KIND, *PIXELS)).image == (8, 8)
    assert roles_of(headerless(KIND, *PIXELS), image="4x16").image == (4, 16)
    assert roles_of(headerless(KIND, *PIXELS), image="none").image is None
    spectrum = 1 + np.cumsum(noise(0, 64, 200), axis=0) / 50
    assert roles_of(headerless(*spectrum, KIND)).image is None
    digits = [column.values for column in EXAMPLES["digits"].table().columns]
    roles = roles_of(headerless(digits[-1], *digits[:-1]))
    assert (roles.image, roles.targets) == ((8, 8), (0,))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"target": "a,b", "task": "classify"}, "Only one column"),
        ({"target": "colour", "task": "regress"}, "holds words"),
        ({"target": "a", "group": "a"}, "both a target and the group"),
        ({"target": "a", "ignore": "2-3"}, "left as an input"),
        ({"image": "3x3"}, "9 pixels"),
    ],
)
def test_impossible_choices_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        roles_of(table(a=A, b=B, colour=WORDS), **settings)


def test_too_many_categories_are_ignored_or_refused():
    data = table(town=[f"t{n % 1200}" for n in range(3600)], a=noise(0, 3600), y=noise(1, 3600))
    assert "1,000 categories" in ignored(data)["town"]
    for settings in ({"use": "town"}, {"target": "town"}, {"task": "classify", "target": "y"}):
        with pytest.raises(InputError, match="limit is 1,000"):
            roles_of(data, **settings)


def test_roles_and_summary_are_plain_json():
    data = table(id=np.arange(200), a=with_code(A, -9999), colour=WORDS)
    roles = roles_of(data)
    assert Roles.from_json(json.loads(json.dumps(roles.to_json()))) == roles
    with pytest.raises(InputError, match="one role"):
        Roles.from_json({**roles.to_json(), "inputs": [7]})
    summary = json.loads(json.dumps(summarise(data, roles), allow_nan=False))
    first, second, third = summary["columns"]
    assert (summary["rows"], summary["header"], summary["task"]) == (200, True, "classify")
    assert (first["role"], first["reason"]) == ("ignored", "an identifier")
    assert (second["missing"], second["sentinels"]) == (0, 10)
    assert second["mean"] == pytest.approx(A[np.arange(200) % 20 > 0].mean())
    assert third == {"name": "colour", "kind": "category", "role": "target", "missing": 0}


@pytest.mark.parametrize("name", [name for name in EXAMPLES if name != "chaos"])  # a series
def test_examples_need_no_settings(name):
    data = EXAMPLES[name].table()
    roles = prepared(data).roles
    count = 2 if name in ("positioning", "mazur") else 1
    assert roles.targets == tuple(range(len(data.columns)))[-count:]
    assert not roles.reasons and not roles.sentinels
    classes = name in (
        "and",
        "or",
        "xor",
        "circles",
        "spirals",
        "moons",
        "blobs",
        "quadrants",
        "iris",
        "digits",
    )
    assert roles.task == ("classify" if classes else "regress")


def test_real_files_are_understood(shared):
    with (shared / "files/MANIFEST.tsv").open(encoding="utf-8") as manifest:
        entries = list(csv.DictReader(manifest, delimiter="\t"))
    for entry in (entry for entry in entries if entry["file"] != "two-spiral.train"):
        # Nothing in this file singles out one of its thirteen measurements.
        target = entry["target"] if entry["file"] == "AirQualityUCI.csv" else None
        settings = make_settings(target=target, encoding={"gbk": "gbk"}.get(entry["encoding"]))
        data = read_table(shared / "files" / entry["file"], settings)
        roles = understand(data, settings)
        assert list(roles.targets) == select([entry["target"]], data.names), entry["file"]
        assert entry["task"][:7] in (roles.task[:7], "either"), entry["file"]
