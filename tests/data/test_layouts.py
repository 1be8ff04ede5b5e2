"""Targets in unusual places, and files that arrive after the training file."""

import numpy as np
import pytest

from bpviz.data.dataset import prepare
from bpviz.data.examples import EXAMPLES
from bpviz.settings import make_settings
from tests.data.made_up import headerless, noise, prepared, table

A, B, C = (noise(seed) for seed in range(3))
ROWS = np.arange(200)
KIND = ROWS % 3


@pytest.mark.parametrize(
    ("last", "targets"),
    [
        ({"Jahr": 2007 + KIND}, ("c",)),
        ({"Datum": 20240101 + ROWS % 28}, ("c",)),
        ({"Bemerkung": np.where(ROWS % 20, "", np.where(KIND, "ok", "neu"))}, ("c",)),
        ({"Note": 1 + ROWS % 5}, ("Note",)),
        ({"u": KIND == 0, "v": KIND == 1, "w": KIND == 2}, ("u", "v", "w")),
    ],
)
def test_a_last_column_is_not_always_the_target(last, targets):
    assert prepared(table(a=A, b=B, c=C, **last)).encoder.targets == targets


def test_a_label_before_an_oblong_image():
    *pixels, digit = (column.values[:300] for column in EXAMPLES["digits"].table().columns)
    images = np.kron(np.reshape(pixels, (8, 8, -1)), np.full((3, 2, 1), 15))
    roles = prepared(headerless(digit, *images.reshape(384, -1))).roles
    assert (roles.targets, roles.image) == ((0,), (24, 16))


def test_a_column_of_nothing_but_the_code_is_reported_as_such():
    roles = prepared(table(s=np.where(KIND, A, -9999), dead=np.full(200, -9999), y=C)).roles
    assert roles.reasons == {1: "no readings, only the code -9999"}


def test_a_code_that_only_the_test_file_has_is_not_scored():
    other = table(a=B[:20], y=np.where(ROWS[:20] < 3, -9999, A[:20]))
    dataset = prepare(table(a=A, y=C), make_settings(test="other.csv"), test=other)
    assert dataset.rows["predict"].tolist() == [200, 201, 202]


def test_an_input_that_is_blank_throughout_is_flagged():
    encoder = prepared(table(max_load=A, b=B, y=C)).encoder
    (flag,) = encoder.flags(table(**{"Max Load": [np.nan] * 2}, b=[0, 1]))
    assert "No row has a value for 'max_load'" in flag
