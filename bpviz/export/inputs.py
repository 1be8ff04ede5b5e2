"""What a model's raw inputs mean, in terms that any format can express."""

import unicodedata
from dataclasses import dataclass

from bpviz.data.features import Source
from bpviz.data.names import label_key, loose_labels
from bpviz.data.notation import Notation, split_name
from bpviz.data.reading.numbers import MISSING, NO_VALUE, marker_values

# What counts as an empty cell among numbers and dates, in any letter case.
MISSING_WORDS = tuple(sorted(NO_VALUE | {"inf", "+inf", "-inf", "infinity", "-infinity"}))


@dataclass(frozen=True)
class Spelling:
    """A way to write the category at `position`, or a missing one at -1.

    Unless it is `exact`, it fits in any letter case and with any run of spaces for each space, and
    one with a `number` fits every way to write that. Spaces around a cell never matter.
    """

    text: str
    position: int
    exact: bool = False
    number: float | None = None


@dataclass(frozen=True)
class Input:
    source: Source
    notation: Notation

    @property
    def unit(self) -> str:
        """What a number means here; empty if nothing says."""
        if self.source.kind != "number":
            return "days since 1970-01-01" if self.source.kind == "date" else ""
        limits = [f"{code!r} for {text}" for code, text in self.notation.limits.items()]
        return "; ".join(filter(None, [self.notation.unit_words(self.source.name), *limits]))

    @property
    def title(self) -> str:
        return titled(self.source.name, self.unit)

    @property
    def markers(self) -> list[float]:
        """Numbers that the user calls missing. Unlike sentinels, they are never replaced."""
        return marker_values(self.notation) if self.source.kind == "number" else []

    @property
    def exceptions(self) -> dict[str, int]:
        """Cells that likeness to a label would misjudge, with their positions: the training file's
        odd spellings, and words for a gap that might pass for a label, as NA for Na."""
        loose, labels = loose_labels(self.source.labels), self.source.labels
        gaps = sorted(MISSING.union(self.notation.markers).difference(labels))
        spellings = self.notation.spellings.items()
        return {word: -1 for word in gaps if label_key(word) in loose} | {
            rare: labels.index(usual) for rare, usual in spellings if usual in labels
        }

    @property
    def spellings(self) -> list[Spelling]:
        """The first that fits a cell decides. If none does, the category is missing."""
        loose, others = loose_labels(self.source.labels), []
        exact = [Spelling(*pair, exact=True) for pair in self.exceptions.items()]
        for position, label in enumerate(self.source.labels):
            if (key := label_key(label)) not in loose:
                exact.append(Spelling(label, position, exact=True))
            elif isinstance(key, float):
                others.append(Spelling(label, position, number=key))
            else:
                # Other programs know upper and lower case, but not that ß is ss, or é is e and ´.
                spaced = " ".join(label.split())
                forms = {t.lower(): t for t in (key, unicodedata.normalize("NFD", spaced), spaced)}
                others += [Spelling(text, position) for text in forms.values()]
        return exact + others


def titled(name: str, unit: str) -> str:
    return name if unit in ("", split_name(name)[1]) else f"{name} ({unit})"
