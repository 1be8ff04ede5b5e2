"""The inputs that can be switched on and off, and the settings that do so."""

from collections.abc import Iterable, Iterator
from itertools import islice, product
from typing import Any

from bpviz.data.dataset import Dataset
from bpviz.data.further import terms_of
from bpviz.data.names import folded
from bpviz.data.selection import select
from bpviz.data.terms import Term, Terms
from bpviz.settings import Settings

Switch = Term | str  # a further input, or a plain column by its name

_MOST_OF_A_KIND, _MOST_TO_PAIR = 30, 100


def why_fixed(dataset: Dataset) -> str:
    """Empty if it can have further inputs."""
    if dataset.encoder.autoencodes:
        return "An autoencoder takes no further inputs. Data chooses the columns that it rebuilds."
    inputs = "pixels" if dataset.encoder.image else "the past of a series" if dataset.series else ""
    return inputs and f"This network's inputs are {inputs}, so it takes no further inputs."


def title_of(switch: Switch) -> str:
    return switch if isinstance(switch, str) else switch.title


def _distinct(switches: Iterable[Switch]) -> Iterator[Switch]:
    seen = set()
    for switch in switches:
        if switch not in seen:
            seen.add(switch)
            yield switch


class Switches:
    def __init__(self, dataset: Dataset, asked: Settings) -> None:
        encoder, table, self._asked = dataset.encoder, dataset.table, asked
        self._names, self._terms = table.names, Terms(table.names)
        barred = {*encoder.targets, dataset.division.group}
        self._columns = [name for name in self._names if name not in barred]
        self._numbers = [
            column.name
            for column in table.columns
            if column.kind == "number" and column.name not in barred
        ]
        self._positive = {s.name for s in encoder.inputs if s.low > 0}
        plain = (encoder.inputs[f.source].name for f in encoder.features if not f.is_further)
        self.on: list[Switch] = [*dict.fromkeys(plain), *terms_of(encoder)]

    def offered(self, typed: str = "") -> tuple[list[Switch], bool]:
        """Those that fit what is typed, and whether there are more."""
        words = folded(typed).split()

        def fits(*names: str) -> bool:
            return all(any(word in folded(name) for name in names) for word in words)

        numbers = [name for name in self._numbers if fits(name)]
        logs = (Term("log", (name,)) for name in numbers if name in self._positive)
        kinds: list[Iterable[Switch]] = [
            (name for name in self._columns if fits(name)),
            (Term("power", (name,), 2) for name in numbers),
            (term for term in self._products(words) if fits(*term.columns)),
            (Term("sine", (name,)) for name in numbers),
            logs,
        ]
        found = [list(islice(_distinct(kind), _MOST_OF_A_KIND + 1)) for kind in kinds]
        listed = [switch for kind in found for switch in kind[:_MOST_OF_A_KIND]]
        own = [t for t in self.on if isinstance(t, Term) and fits(*t.columns)]
        is_long = any(len(kind) > _MOST_OF_A_KIND for kind in found)
        # In a long list, those in use would be hard to find again.
        ordered = [*own, *listed] if is_long else [*listed, *own]
        return list(_distinct([*self._terms.meanings(typed), *ordered])), is_long

    def _products(self, words: list[str]) -> Iterator[Term]:
        named = [n for n in self._numbers if any(word in folded(n) for word in words)]
        firsts = (named if words else self._numbers)[:_MOST_TO_PAIR]
        pairs = product(firsts, firsts if words[1:] else self._numbers)
        return (self._terms.product(a, b) for a, b in pairs if a != b)

    def settings_for(self, wanted: list[Switch]) -> dict[str, Any]:
        before, after = ({s for s in own if isinstance(s, str)} for own in (self.on, wanted))
        ignored, used = (
            {self._names[at] for at in select(items, self._names)}
            for items in (self._asked.ignore, self._asked.use)
        )
        terms = [switch for switch in wanted if isinstance(switch, Term)]
        # A column that is off stays off, though a further input now brings it in.
        off = (before | {name for term in terms for name in term.columns}) - after
        return {
            "features": list(map(self._terms.text, terms)) or None,
            "ignore": self._ordered((ignored - after) | off),
            "use": self._ordered((used - off) | (after - before) | (after & ignored)),
        }

    def _ordered(self, names: set[str]) -> list[str] | None:
        return [name for name in self._names if name in names] or None
