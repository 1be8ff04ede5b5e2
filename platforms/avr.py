"""Builds C exports with Arduino's flags, runs their self-tests in simavr, and holds the flash, the
RAM and the board that each header states against what it took."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import bpviz
from bpviz.export import export_model
from bpviz.model import Model
from platforms.tools import Failure, program, run
from tests.export import conftest as made
from tests.export.series import RECIPES, series_named

_INSTALL = "sudo apt-get install gcc-avr avr-libc simavr"
_FLAGS = (
    "-Os -std=gnu11 -Wall -Wextra -ffunction-sections -fdata-sections -Wl,--gc-sections,--relax"
)
UNO, MEGA = "atmega328p", "atmega2560"
_SPARE = 1500, 150  # bytes of flash and RAM by which a figure may pass twice the truth


def models() -> Iterator[tuple[str, Model]]:
    for name in *made.DENSE, *made.WHOLE:
        yield name, made.case_named(name).model
    for name in RECIPES:
        yield f"forecast {name}", series_named(name).model
    for inputs, hidden, dtype in [
        (100, ["100"], "float32"),
        (100, ["100"], "float64"),
        (64, ["200", "200"], "float32"),
        (64, ["250", "250"], "float32"),
    ]:
        sources = made.numbers(*(f"x{n}" for n in range(inputs)))
        case = made.make_case(
            sources, hidden, ["softsign", "linear"], dtype, **made.quantities("y")
        )
        yield f"{inputs}-{'-'.join(hidden)}-1 {dtype}", case.model
    yield "iris float64", bpviz.train("example:iris", dtype="float64", epochs=50).model
    further = {"features": "x1^2,x1*x2,sin(x2),log(x1+9)", "epochs": 50}
    yield "moons further", bpviz.train("example:moons", **further).model
    steps = np.arange(1500.0)
    wave = np.sin(steps * np.pi / 24) + np.random.default_rng(0).normal(0, 0.2, len(steps))
    series = {"horizon": 6, "season": 48, "epochs": 2, "dtype": "float64"}
    yield "forecast long", bpviz.train(pd.DataFrame({"level": wave}), **series).final


def check(work: Path) -> None:
    for name in "avr-gcc", "simavr":
        program(name, _INSTALL)
    faults = []
    for name, model in models():
        try:
            print(f"{name:24}{try_model(model, work)}", flush=True)
        except Failure as fault:
            faults.append(f"{name}: {fault}")
    if faults:
        raise Failure("\n".join(faults))


def try_model(model: Model, work: Path) -> str:
    export_model(model, work / "net.c", force=True)
    said = " ".join((work / "net.h").read_text("utf-8").replace("\n *", " ").split())
    if "too few for" in said:
        if not _self_test(MEGA, work)[0]:
            raise Failure("it is said to need more than seven digits, but passes its self-test")
        return "needs more digits, as its header says"
    if "more than a Mega 2560 has" in said:
        try:
            _build(MEGA, work, "-nostartfiles")
        except Failure as refusal:
            if "This chip is too small" in str(refusal):
                return "is too large, as its header and the compiler say"
        raise Failure("it is said to be too large, but the compiler does not say so")
    chip = UNO if "fits an Arduino Uno" in said else MEGA
    for each in dict.fromkeys([chip, MEGA]):
        if status := _self_test(each, work)[0]:
            raise Failure(f"row {status} of its self-test differs on {each}")
    figures = re.findall(r"takes about ([\d,]+) bytes of flash and ([\d,]+) of RAM", said)[0]
    stated, taken = [int(n.replace(",", "")) for n in figures], _taken(chip, work)
    words = f"flash {taken[0]:,} of {stated[0]:,} stated, RAM {taken[1]:,} of {stated[1]:,}"
    if not all(t <= s <= 2 * t + spare for s, t, spare in zip(stated, taken, _SPARE, strict=True)):
        raise Failure(words)
    return f"passes on {chip}: {words}"


def _build(chip: str, work: Path, *more: object) -> list[int]:
    """The sizes of its code, its data and its zeros."""
    out = work / "net.elf"
    if said := run("avr-gcc", f"-mmcu={chip}", *_FLAGS.split(), work / "net.c", *more, "-o", out):
        raise Failure(f"avr-gcc warns: {said[:2000]}")
    return [int(size) for size in run("avr-size", out).splitlines()[1].split()[:3]]


def _self_test(chip: str, work: Path, *more: str) -> tuple[int, int]:
    """Its status, and the RAM that it used."""
    main = Path(__file__).with_name("avr_main.c")
    _, data, zeros = _build(
        chip, work, main, "-flto", "-DBPVIZ_SELF_TEST", "-Dmain=self_test", *more
    )
    said = run("simavr", "-m", chip, "-f", 16_000_000, work / "net.elf", seconds=120)
    if not (found := re.search(r"status, stack: (\d+) (\d+)", said)):
        raise Failure(f"its self-test did not finish on {chip}: {said[-300:]}")
    return int(found[1]), int(found[2]) + data + zeros


def _taken(chip: str, work: Path) -> tuple[int, int]:
    """The flash and RAM of all that a program can call, without intervals."""
    kept = [f"-Wl,--undefined=net_{name}" for name in ("predict", "forecast", "category", "names")]
    code, names, _ = _build(chip, work, "-nostartfiles", *kept)
    return code + names, names + _self_test(chip, work, "-DNET_INTERVAL=0")[1]
