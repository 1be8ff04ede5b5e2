"""The data of a run, as it was read."""

from dataclasses import dataclass
from typing import Any

from bpviz.data.dataset import Dataset, prepare
from bpviz.data.series.preparing import prepare_series
from bpviz.data.series.roles import is_forecast
from bpviz.data.table import Table
from bpviz.files import DataFile
from bpviz.model import Model
from bpviz.settings import Settings

EXAMPLE = "example:"


@dataclass(frozen=True, eq=False)
class Source:
    """The data file, and any separate validation and test files."""

    table: Table
    location: str = ""  # as the user would give it again: a path, or example:NAME
    validation: Table | None = None
    test: Table | None = None
    files: tuple[DataFile, ...] = ()  # that the tables were read from
    # An array of each row's split in an earlier run, while the next is made. It is not stored.
    kept: Any = None

    @property
    def path(self) -> str:
        """Where to read the data again, whatever the current folder is now."""
        named = (file.path for file in self.files[:1] if file.name == self.table.name)
        return next(named, self.location)

    def dataset(self, settings: Settings, model: Model | None = None) -> Dataset:
        """For new weights, or for an imported `model`."""
        if model is None and is_forecast(self.table, settings):
            return prepare_series(self.table, settings)
        held = self.validation, self.test
        if model is None:
            return prepare(self.table, settings, *held, kept=self.kept)
        return prepare(self.table, settings, *held, model.encoder, model.past, self.kept)
