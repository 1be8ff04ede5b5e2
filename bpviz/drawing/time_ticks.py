"""Round dates and times for an axis."""

import numpy as np

# Each is a NumPy unit, how many of it, its length in days, and the part of an ISO date to show.
_SPACINGS = [
    *(("s", n, n / 86_400, slice(11, 19)) for n in (1, 2, 5, 15, 30)),
    *(("m", n, n / 1440, slice(11, 16)) for n in (1, 2, 5, 15, 30)),
    *(("h", n, n / 24, slice(11, 16)) for n in (1, 3, 6, 12)),
    *(("D", n, n, slice(10)) for n in (1, 2, 4, 7, 14)),
    *(("M", n, n * 30.4, slice(7)) for n in (1, 2, 3, 6)),
    *(("Y", n, n * 365.25, slice(4)) for n in (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)),
]


def date_ticks(low: float, high: float, most: int) -> tuple[list[str], np.ndarray]:
    """Their names, and their places in days since 1970. A midnight among times shows its date."""
    fitting = (each for each in _SPACINGS if (high - low) / each[2] <= most)
    unit, count, _, shown = next(fitting, _SPACINGS[-1])
    first, last = (
        np.datetime64(round(end * 86_400), "s").astype(f"M8[{unit}]") for end in (low, high)
    )
    every = np.arange(first, last + 1)
    moments = every[(every.astype(int) + 1970 * (unit == "Y")) % count == 0].astype("M8[s]")
    texts = (str(text) for text in np.datetime_as_string(moments))
    names = [
        text[:10] if shown.start and text.endswith("T00:00:00") else text[shown] for text in texts
    ]
    return names, moments.astype(float) / 86_400
