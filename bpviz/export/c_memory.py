"""The flash and RAM that a C export needs, on any chip and on an 8-bit AVR."""

import textwrap
from typing import NamedTuple

import numpy as np

from bpviz.data.wording import listed
from bpviz.export import c_answers, c_forecast
from bpviz.export.c_text import comment
from bpviz.export.examples import TOLERANCES
from bpviz.export.forecast import SMALLER
from bpviz.export.format import shrinking
from bpviz.export.steps import Steps


class Memory(NamedTuple):
    flash: int
    ram: int

    def plus(self, flash: int, ram: int) -> "Memory":
        return Memory(self.flash + flash, self.ram + ram)


# What each has for a sketch, after its boot loader and the serial port's code and buffers.
_BOARDS = {"an Arduino Uno": Memory(30_500, 1_850), "an Arduino Mega 2560": Memory(252_000, 8_000)}
_AVR = 4  # bytes in a float, and in a double too
_GUARD = """
#ifdef __AVR__
#include <avr/io.h>
#if FLASHEND < {least.flash} || RAMEND - RAMSTART < {least.ram}
#error "This chip is too small: the model needs {needed}."
#endif
#endif
"""


def _values(steps: Steps, real: int, double: int) -> Memory:
    """For numbers of these sizes, without code, intervals or a forecast's history."""
    flash = steps.model.weight_count * real + 3 * double * len(steps.features)
    doubles = len(steps.sources) + len(steps.answers) * (2 if steps.is_committee else 1)
    ram = sum(c_answers.buffer_sizes(steps.members)) * real + double * doubles
    if not (forecast := steps.forecast):
        return Memory(flash, ram)
    framing = forecast.framing
    flash += c_forecast.matrix_of(steps, forecast).size * real + 4 * len(framing.lags)
    flash += double * (framing.horizon + 2 * len(forecast.terms))
    return Memory(
        flash, ram + double * (framing.season + 1 + len(framing.offsets) + 3 * framing.horizon)
    )


def _interval(steps: Steps, real: int, double: int) -> Memory:
    assert steps.interval is not None
    width = steps.interval.width
    ram = sum(c_answers.buffer_sizes([width])) * real + double * len(steps.answers)
    return Memory(width.architecture.weight_count * real, ram)


def _history(steps: Steps) -> int:
    """How many numbers a forecast is passed."""
    forecast = steps.forecast
    return sum(forecast.framing.window + one.ahead for one in forecast.columns) if forecast else 0


def _least_on_avr(steps: Steps) -> Memory:
    return _values(steps, _AVR, _AVR).plus(0, _AVR * _history(steps))


def _on_avr(steps: Steps) -> Memory:
    """With code, the stack and names, which an AVR keeps in RAM. The allowances are a little over
    what avr-gcc -Os was measured to take, and platforms/avr.py holds them to that."""
    spellings = [spelling.text for one in steps.given for spelling in one.spellings]
    names = [] if steps.forecast else steps.answers
    text = sum(len(name.encode()) + 3 for name in names)
    text += sum(2 * len(spelling.encode()) + 10 for spelling in spellings)
    calls = sum(2 + stage.W.size // 4000 for member in steps.members for stage in member.stages)
    further = sum(feature.is_further for feature in steps.features)
    code = 3200 + 70 * len(steps.sources) + 80 * len(steps.features) + 80 * calls
    code += 1000 * (bool(spellings) + bool(further)) + 80 * further
    code += 100 * len(steps.members) * len(steps.answers) * (not steps.classifies)
    if forecast := steps.forecast:
        code += 3500 + 100 * (len(forecast.terms) + len(forecast.taps))
    return _least_on_avr(steps).plus(code + text, (260 if forecast else 160) + text)


def _about(memory: Memory) -> str:
    flash, ram = -(-memory.flash // 100) * 100, -(-memory.ram // 10) * 10
    return f"about {flash:,} bytes of flash and {ram:,} of RAM"


def _too_fine(steps: Steps) -> list[str]:
    """Columns that vary too little, for their size, to be held in 32 bits."""
    least = np.finfo(np.float32).eps / TOLERANCES["float32"]
    if steps.forecast:
        return []  # a model does not know the level of its series
    inputs = [s.name for s in steps.sources if 0 < s.high - s.low < least * abs(s.high)]
    quantities = [one for one in steps.members[0].quantities if one.shift is None]
    return inputs + [one.name for one in quantities if abs(one.scale) < least * abs(one.offset) / 2]


def _on_any_chip(steps: Steps) -> str:
    real = steps.dtype.itemsize
    flash, ram = _values(steps, real, 8)
    if forecast := steps.forecast:
        words = (
            f"needs about {flash:,} bytes of flash, besides code, and {ram:,} bytes of RAM, "
            f"besides {8 * _history(steps):,} for the history that you pass"
        )
        if not forecast.framing.is_smoothed:
            return words
        matrix = c_forecast.matrix_of(steps, forecast).nbytes
        return f"{words}. The smoothing's matrix takes {matrix:,} bytes of that flash; {SMALLER}"
    words = (
        f"needs about {flash:,} bytes of flash for weights and scaling, besides code, "
        f"and {ram:,} bytes of RAM for its values"
    )
    if not steps.interval:
        return words
    flash, ram = _interval(steps, real, 8)
    return f"{words}; intervals, if you build them in, add {flash:,} and {ram:,} bytes"


def _on_arduino(steps: Steps) -> str:
    if fine := _too_fine(steps):
        names = listed(fine[:3] + ["others"] * (len(fine) > 3))
        return f"An 8-bit Arduino keeps seven digits, too few for {names}: use a 32-bit board"
    needed = _on_avr(steps)
    words = f"On an 8-bit Arduino it takes {_about(needed)} in all"
    words += ", without intervals" if steps.interval else ""
    for board, has in _BOARDS.items():
        if needed.flash <= has.flash and needed.ram <= has.ram:
            return f"{words}, and fits {board}"
    remedy = "" if steps.forecast else f", or {shrinking(steps)}"
    return f"{words}, which is more than a Mega 2560 has: use a 32-bit board{remedy}"


def remark(steps: Steps) -> str:
    return f"; it {_on_any_chip(steps)}. {_on_arduino(steps)}"


def header_lines(steps: Steps) -> list[str]:
    sentences = [f"It {_on_any_chip(steps)}.", f"{_on_arduino(steps)}."]
    if steps.forecast:
        sentences.append("A double has seven digits there, which the history's changes must fit.")
    return [comment(line) for line in textwrap.wrap(" ".join(sentences), 96)]


def guard(steps: Steps) -> str:
    """A stack that overflows gives wrong answers with no word from the linker."""
    return _GUARD.format(least=_least_on_avr(steps), needed=_about(_on_avr(steps)))
