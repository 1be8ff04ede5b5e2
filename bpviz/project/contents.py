"""What a project holds: the data as it was read, and the runs made on it."""

import itertools
from dataclasses import dataclass, field

from bpviz.data.dataset import Dataset, prepare
from bpviz.data.table import Table
from bpviz.model import Model
from bpviz.settings import Settings
from bpviz.training.run import Run


@dataclass(frozen=True, eq=False)
class Source:
    """The data file, and any separate validation and test files."""

    table: Table
    location: str = ""  # as the user would give it again: a path, or example:NAME
    validation: Table | None = None
    test: Table | None = None

    def dataset(self, settings: Settings, network: Model | None = None) -> Dataset:
        """For new weights, or for an imported `network`."""
        if network is None:
            return prepare(self.table, settings, self.validation, self.test)
        held = self.validation, self.test
        return prepare(self.table, settings, *held, network.encoder, network.past)


@dataclass(eq=False)
class Project:
    """`sources` lists the runs in order, each with the data it was made from."""

    current: Run
    sources: dict[Run, Source] = field(default_factory=dict)

    @classmethod
    def of(cls, run: Run, source: Source) -> "Project":
        return cls(run, {run: source})

    @property
    def runs(self) -> list[Run]:
        return list(self.sources)

    @property
    def source(self) -> Source:
        return self.sources[self.current]

    def data_files(self) -> list[str]:
        """Where each run's data, validation rows and test rows were read from, as given."""
        return [
            name
            for run, source in self.sources.items()
            for name in (source.location, run.asked.validation, run.asked.test)
            if name and isinstance(name, str)
        ]

    def fresh_name(self) -> str:
        names = {run.name for run in self.sources}
        numbered = (f"Run {number}" for number in itertools.count(len(names) + 1))
        return next(name for name in numbered if name not in names)

    def add(self, run: Run, source: Source | None = None, instead_of: Run | None = None) -> None:
        """Make `run` the current one. All runs share one budget for their histories."""
        shared = (kept for old, kept in self.sources.items() if old.dataset is run.dataset)
        entry = (run, source or next(shared, self.source))
        entries = [
            entry if old is instead_of else (old, kept) for old, kept in self.sources.items()
        ]
        self.current.release()
        self.sources, self.current = dict([*entries, entry]), run
        for each in self.sources:
            each.budget_share = 1 / len(self.sources)
            each.fit_budget()

    def copy(self) -> "Project":
        return Project(self.current, dict(self.sources))
