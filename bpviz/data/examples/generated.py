"""Examples made from a formula and a fixed seed."""

import numpy as np

from bpviz.data.examples.columns import classes, numbers
from bpviz.data.table import Column


def conjunction() -> list[Column]:
    return numbers(x1=[0, 0, 1, 1], x2=[0, 1, 0, 1], y=[0, 0, 0, 1])


def disjunction() -> list[Column]:
    return numbers(x1=[0, 0, 1, 1], x2=[0, 1, 0, 1], y=[0, 1, 1, 1])


def xor() -> list[Column]:
    return numbers(x1=[0, 0, 1, 1], x2=[0, 1, 0, 1], y=[0, 1, 1, 0])


def circles() -> list[Column]:
    rng = np.random.default_rng(1)
    side = np.arange(400) % 2
    points = np.where(side, 1.0, 0.45) * np.exp(2j * np.pi * rng.random(len(side)))
    return _plane(points, side, 0.08, rng, "inner", "outer")


def spirals() -> list[Column]:
    rng = np.random.default_rng(2)
    side = np.arange(600) % 2
    # The square root spreads the points evenly along each arm.
    along = np.sqrt(rng.uniform(0.005, 1, len(side)))
    points = along * np.exp(1j * np.pi * (3.5 * along + side))
    return _plane(points, side, 0.02, rng, "A", "B")


def moons() -> list[Column]:
    rng = np.random.default_rng(3)
    side = np.arange(400) % 2
    arc = np.exp(1j * np.pi * rng.random(len(side)))
    return _plane(np.where(side, arc, 1 + 0.5j - arc), side, 0.13, rng, "lower", "upper")


def sine() -> list[Column]:
    rng = np.random.default_rng(4)
    x = np.sort(rng.uniform(-2 * np.pi, 2 * np.pi, 200))
    return numbers(x=x.round(4), y=(np.sin(x) + rng.normal(0, 0.1, len(x))).round(4))


def chaos() -> list[Column]:
    """A population whose growth depends on its size 17 steps before."""
    sizes = [1.2] * 18
    for _ in range(1700):
        sizes.append(0.9 * sizes[-1] + 0.2 * sizes[-18] / (1 + sizes[-18] ** 10))
    return numbers(cells=np.round(sizes[-1400::2], 4))


def positioning() -> list[Column]:
    """Eight access points on a 40 m by 25 m floor, with log-distance path loss in dBm."""
    rng = np.random.default_rng(5)
    stations = np.array([2 + 2j, 20 + 1j, 38 + 3j, 11 + 12j, 29 + 13j, 1 + 23j, 21 + 24j, 39 + 22j])
    places = rng.uniform(0, 40, 1000) + 1j * rng.uniform(0, 25, 1000)
    metres = np.hypot(np.abs(stations[:, None] - places), 2.0)
    strengths = np.rint(-35 - 28 * np.log10(metres) + rng.normal(0, 2, metres.shape))
    heard = {f"AP{number}": values for number, values in enumerate(strengths, 1)}
    return numbers(**heard, x=places.real.round(2), y=places.imag.round(2))


def _plane(
    points: np.ndarray, side: np.ndarray, noise: float, rng: np.random.Generator, *labels: str
) -> list[Column]:
    x1, x2 = rng.normal([points.real, points.imag], noise).round(4)
    return [*numbers(x1=x1, x2=x2), classes("class", side, *labels)]
