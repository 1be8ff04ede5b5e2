"""How many threads train fastest, found by trying.

No rule could know it. Two processors may share a core, or lie so far apart that meeting costs more
than sharing saves, and other programs come and go.
"""

_TRIAL_SECONDS = 0.004  # of training that make one timing
_SOON, _SELDOM = 2, 64  # timings between trials
_WORTH_MORE_THREADS = 1.05
_SLUMP = 0.7


class Headcount:
    """It keeps to one number of threads, and now and then tries half or twice as many."""

    def __init__(self) -> None:
        self._halvings = self._step = 0  # from the most that are to be had; more for a trial
        self._most, self._last_step = 1, -1
        self._wait = self._left = _SOON
        self._rate = self._rate_at_trial = 0.0
        self._rows, self._seconds = 0, 0.0

    def within(self, most: int) -> int:
        if most != self._most:
            self._most, self._step, self._rows, self._seconds = most, 0, 0, 0.0
            self._halvings = min(self._halvings, most.bit_length() - 1)
        return most >> (self._halvings + self._step)

    def note(self, rows: int, seconds: float) -> None:
        """What the number last given has done."""
        self._rows, self._seconds = self._rows + rows, self._seconds + seconds
        if self._seconds >= _TRIAL_SECONDS and self._most > 1:
            rate, self._rows, self._seconds = self._rows / self._seconds, 0, 0.0
            self._judge_trial(rate) if self._step else self._go_on(rate)

    def _go_on(self, rate: float) -> None:
        self._rate, self._left = (rate + (self._rate or rate)) / 2, self._left - 1
        if self._left <= 0 or self._rate < _SLUMP * self._rate_at_trial:
            possible = 0 <= self._halvings - self._last_step < self._most.bit_length()
            self._step = -self._last_step if possible else self._last_step

    def _judge_trial(self, rate: float) -> None:
        if rate * _WORTH_MORE_THREADS**self._step > self._rate:
            self._halvings, self._rate, self._wait = self._halvings + self._step, rate, _SOON
            self._last_step = -self._step  # so the next trial goes further the same way
        else:
            self._last_step, self._wait = self._step, min(4 * self._wait, _SELDOM)
        self._step, self._left, self._rate_at_trial = 0, self._wait, self._rate
