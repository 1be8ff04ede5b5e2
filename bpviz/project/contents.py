"""What a project holds: the data as it was read, and the runs made on it."""

import itertools
import os
from dataclasses import dataclass, field, replace
from pathlib import Path

from bpviz.files import DataFile
from bpviz.project.source import Source
from bpviz.project.sweeps import SweepRecord
from bpviz.training.run import Run


@dataclass(eq=False)
class Project:
    """`sources` lists the runs in order, each with the data it was made from."""

    current: Run
    sources: dict[Run, Source] = field(default_factory=dict)
    # A copy shares the rest, so Undo does not take it back.
    sweeps: list[SweepRecord] = field(default_factory=list)
    # What each project file held when it was last read or written. None if it was absent.
    stamps: dict[Path, str | None] = field(default_factory=dict)
    lineage: object = field(default_factory=object)  # the same for all copies of one project

    @classmethod
    def of(cls, run: Run, source: Source) -> "Project":
        return cls(run, {run: source})

    @property
    def runs(self) -> list[Run]:
        return list(self.sources)

    @property
    def source(self) -> Source:
        return self.sources[self.current]

    def data_files(self) -> list[DataFile]:
        """The files that the data, validation rows and test rows were read from."""
        uses = [(source, run.asked) for run, source in self.sources.items()]
        uses += [(sweep.source, sweep.asked) for sweep in self.sweeps]
        files: list[DataFile] = []
        for source, asked in uses:
            files += source.files
            for given in source.location, asked.validation, asked.test:
                if given and isinstance(given, str):
                    files += self._likely_places(given, source)
        return list(dict.fromkeys(files))

    def _likely_places(self, given: str, source: Source) -> list[DataFile]:
        """Data travels with its project. Older projects record only the name as it was given."""
        beside = [file.parent / given for file in list(self.stamps)]
        places = [DataFile(str(place)) for place in beside if os.path.lexists(place)]
        if DataFile(given).name not in [file.name for file in source.files]:
            places.append(DataFile(given))
        return places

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
        return replace(self, sources=dict(self.sources))
