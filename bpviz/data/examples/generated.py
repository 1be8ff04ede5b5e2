"""Examples made from a formula and a seed. More noise moves the same points further."""

import numpy as np
from numpy.random import Generator

from bpviz.data.examples.columns import classes, numbers
from bpviz.data.table import Column


def conjunction() -> list[Column]:
    return numbers(x1=[0, 0, 1, 1], x2=[0, 1, 0, 1], AND=[0, 0, 0, 1])


def disjunction() -> list[Column]:
    return numbers(x1=[0, 0, 1, 1], x2=[0, 1, 0, 1], OR=[0, 1, 1, 1])


def xor() -> list[Column]:
    return numbers(x1=[0, 0, 1, 1], x2=[0, 1, 0, 1], y=[0, 1, 1, 0])


def blobs(count: int, noise: float, rng: Generator) -> list[Column]:
    side = np.arange(count) % 2
    centres = np.where(side, 0.45 + 0.45j, -0.45 - 0.45j)
    return _plane(centres + rng.normal(0, 0.12, (count, 2)) @ [1, 1j], side, noise, rng, "A", "B")


def quadrants(count: int, noise: float, rng: Generator) -> list[Column]:
    quarter = np.arange(count) % 4
    points = rng.uniform(0.05, 1, (count, 2)) @ [1, 1j] * 1j**quarter
    return _plane(points, quarter % 2, noise, rng, "A", "B")


def circles(count: int, noise: float, rng: Generator) -> list[Column]:
    side = np.arange(count) % 2
    points = np.where(side, 1.0, 0.45) * np.exp(2j * np.pi * rng.random(count))
    return _plane(points, side, noise, rng, "inner", "outer")


def spirals(count: int, noise: float, rng: Generator) -> list[Column]:
    side = np.arange(count) % 2
    # The square root spreads the points evenly along each arm.
    along = np.sqrt(rng.uniform(0.005, 1, count))
    points = along * np.exp(1j * np.pi * (3.5 * along + side))
    return _plane(points, side, noise, rng, "A", "B")


def moons(count: int, noise: float, rng: Generator) -> list[Column]:
    side = np.arange(count) % 2
    arc = np.exp(1j * np.pi * rng.random(count))
    return _plane(np.where(side, arc, 1 + 0.5j - arc), side, noise, rng, "lower", "upper")


def sine(count: int, noise: float, rng: Generator) -> list[Column]:
    x = np.sort(rng.uniform(-2 * np.pi, 2 * np.pi, count))
    return numbers(x=x.round(4), y=rng.normal(np.sin(x), noise).round(4))


def slope(count: int, noise: float, rng: Generator) -> list[Column]:
    x1, x2 = rng.uniform(-1, 1, (2, count)).round(4)
    return numbers(x1=x1, x2=x2, y=rng.normal(0.6 * x1 + 0.4 * x2, noise).round(4))


def hills(count: int, noise: float, rng: Generator) -> list[Column]:
    x1, x2 = rng.uniform(-1, 1, (2, count)).round(4)
    height = np.cos(1.5 * np.pi * x1) * np.sin(np.pi * x2)
    return numbers(x1=x1, x2=x2, y=rng.normal(height, noise).round(4))


def chaos(count: int, noise: float, rng: Generator) -> list[Column]:
    """A population whose growth depends on its size 17 steps before."""
    sizes = [1.2] * 18
    for _ in range(300 + 2 * count):
        sizes.append(0.9 * sizes[-1] + 0.2 * sizes[-18] / (1 + sizes[-18] ** 10))
    return numbers(cells=rng.normal(sizes[-2 * count :: 2], noise).round(4))


def positioning(count: int, noise: float, rng: Generator) -> list[Column]:
    """Eight access points on a 40 m by 25 m floor, with log-distance path loss in dBm."""
    stations = np.array([2 + 2j, 20 + 1j, 38 + 3j, 11 + 12j, 29 + 13j, 1 + 23j, 21 + 24j, 39 + 22j])
    places = rng.uniform(0, 40, count) + 1j * rng.uniform(0, 25, count)
    metres = np.hypot(np.abs(stations[:, None] - places), 2.0)
    strengths = np.rint(-35 - 28 * np.log10(metres) + rng.normal(0, noise, metres.shape))
    heard = {f"AP{number}": values for number, values in enumerate(strengths, 1)}
    return numbers(**heard, x=places.real.round(2), y=places.imag.round(2))


def _plane(
    points: np.ndarray, side: np.ndarray, noise: float, rng: Generator, *labels: str
) -> list[Column]:
    x1, x2 = rng.normal([points.real, points.imag], noise).round(4)
    return [*numbers(x1=x1, x2=x2), classes("class", side, *labels)]
