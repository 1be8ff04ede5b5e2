"""What any model can do from Python, with or without its project."""

import warnings
from typing import TYPE_CHECKING, Any

import numpy as np

from bpviz.api.frames import as_frame
from bpviz.data.dataset import Dataset
from bpviz.data.series.indexed import with_times
from bpviz.data.series.refusing import refuse_forecast
from bpviz.data.table import Table
from bpviz.data.wording import counted
from bpviz.errors import InputError
from bpviz.files import DataFile, StrPath
from bpviz.jobs.forecasting import NOT_A_FORECAST, forecast_table
from bpviz.jobs.opening import read_rows
from bpviz.model import Model, TableRows
from bpviz.model.error_bars import LEVEL
from bpviz.model.halves import Halves
from bpviz.settings import Settings

if TYPE_CHECKING:
    import pandas as pd

    from bpviz.report.formula import Formula


class Predictor:
    """A network with its scaling and names. `load` gives one for an `.npz` or `.json` export."""

    def __init__(self, model: Model) -> None:
        self._model = model

    @property
    def model(self) -> Model:
        return self._model

    @property
    def weights(self) -> list[np.ndarray]:
        """A copy of each layer's W[to][from]."""
        return [layer.W.copy() for layer in self.model.network.layers]

    @property
    def biases(self) -> list[np.ndarray]:
        return [layer.b.copy() for layer in self.model.network.layers]

    @property
    def classes(self) -> list[Any]:
        """The class of each column of `probabilities`."""
        return self._class_values().tolist()

    def predict(self, rows: Any) -> np.ndarray:
        """Class names, or real units: one value a row, or a column for each of several targets.

        `rows` are raw: a path, a DataFrame, an array, a list of rows or of dicts, or one row.
        """
        answers = self.model.predict(self._read(rows))
        if answers.of_classes:
            return self._class_values()[answers.predicted]
        return answers.values[:, 0] if answers.values.shape[1] == 1 else answers.values

    def probabilities(self, rows: Any) -> np.ndarray:
        if self.model.encoder.task != "classify":
            raise InputError("This network predicts quantities, so it has no class probabilities.")
        return self.model.predict(self._read(rows)).values

    def interval(self, rows: Any, level: float = LEVEL) -> tuple[np.ndarray, np.ndarray]:
        """The low and high ends, shaped as `predict` is. They hold that share of new rows."""
        low, high = self.model.interval(self._read(rows), level)
        return (low[:, 0], high[:, 0]) if low.shape[1] == 1 else (low, high)

    def codes(self, rows: Any) -> np.ndarray:
        """An autoencoder's narrowest layer, as (rows, its width)."""
        return Halves.of(self.model).codes(TableRows(self._read(rows)))

    def decode(self, codes: Any) -> np.ndarray:
        """The rows that an autoencoder makes of codes, in real units."""
        halves = Halves.of(self.model)
        width = halves.front.architecture.outputs
        try:
            values = np.asarray(codes, float)
        except (TypeError, ValueError):
            values = np.full(1, np.nan)
        values = values.reshape(-1, 1) if width == 1 and values.ndim < 2 else np.atleast_2d(values)
        if values.shape[1:] != (width,) or not np.isfinite(values).all():
            raise InputError(f"Each code must be {counted(width, 'finite number')}.")
        return halves.decoded(values)

    @property
    def threshold(self) -> float | None:
        """The probability above which the rarer of two classes is answered."""
        if len(self.model.encoder.classes) != 2:
            return None
        return self.model.threshold.level if self.model.threshold else 0.5

    def flags(self, rows: Any) -> list[str]:
        """Cells that cannot be read, unseen categories, and values outside the training range."""
        encoder, table = self.model.encoder, self._table(rows)
        return [*encoder.unread(table), *encoder.flags(table)]

    def forecast(self, data: Any = None) -> "pd.DataFrame":
        """The next steps of a series: the time, the target, and the ends of a 90% band.

        They start where `data` ends, or else where the run's own data do.
        """
        table, notices = self.forecast_table(data)
        for notice in notices:
            warnings.warn(notice, stacklevel=2)
        frame, time = as_frame(table), table.columns[0]
        is_whole = time.kind == "number" and not (time.values % 1).any()
        return frame.astype({time.name: int}) if is_whole else frame

    def forecast_table(
        self, data: Any = None, reading: dict[str, Any] | None = None
    ) -> tuple[Table, list[str]]:
        """`forecast` as the command line writes it, with what is to be said of `data`."""
        if not self.model.encoder.framing:
            raise InputError(NOT_A_FORECAST)
        if data is None:
            return forecast_table(self.final, self.own_table())[0], []
        return forecast_table(self.final, self._series(data, **reading or {}))

    def _series(self, data: Any, **reading: Any) -> Table:
        encoder = self.model.encoder
        if times := encoder.framing and encoder.framing.layout.timing.columns:
            data = with_times(data, times[0])
        return read_rows(data, self.reading_settings().changed(**reading), like=encoder.file_like)

    @property
    def final(self) -> Model:
        """What forecasts and is exported."""
        return self.model

    def own_table(self) -> Table:
        raise InputError("An export holds no data. Name the series to forecast from.")

    def formula(self) -> "Formula":
        """A small network's equations as text, with `.latex` and the tables of `.weights`."""
        from bpviz.report.formula import formula_of

        return formula_of(self.model)

    def score(self, data: Any) -> dict[str, Any]:
        """Judge it on rows that have the target: `rows`, `scores`, `unseen` and `notices`."""
        from bpviz.jobs.scoring import score_rows

        table = self._series(data) if self.model.encoder.framing else self._table(data)
        return score_rows(self.final, table, self.training_data()).to_json()

    def optimize(self, aim: Any, limits: Any = None, **more: Any) -> list[dict[str, Any]]:
        """The inputs that give the "max", the "min" or a value: a few answers, best first.

        `more` are `sums`, `target`, `leave_data`, `whole`, `count` and `seed`.
        """
        from bpviz.jobs.optimizing import InputSearch, Question

        question = Question(aim, {} if limits is None else limits, **more)
        return [a.to_json() for a in InputSearch(self.model, self.training_data(), question).run()]

    def training_data(self) -> Dataset | None:
        """An export has none."""
        return None

    def export(self, path: StrPath, force: bool = False) -> None:
        """Write the model in the format that the suffix names."""
        from bpviz.export import export_model

        export_model(self.final, path, self.data_files(), force)

    def data_files(self) -> list[DataFile]:
        """The files that the network was trained on, which no output replaces."""
        return []

    def _read(self, rows: Any) -> Table:
        table = self._table(rows)
        for notice in *self.model.encoder.unread(table), *self.model.encoder.undefined(table):
            warnings.warn(notice, stacklevel=3)
        return table

    def _table(self, rows: Any) -> Table:
        encoder = self.model.encoder
        refuse_forecast(encoder)
        if isinstance(rows, list | tuple | np.ndarray) and len(rows) and _is_cell(rows[0]):
            rows = [[value] for value in rows] if len(encoder.inputs) == 1 else [list(rows)]
        return read_rows(rows, self.reading_settings(), like=encoder.like)

    def reading_settings(self) -> Settings:
        return Settings()

    def _class_values(self) -> np.ndarray:
        encoder = self.model.encoder
        if not encoder.numeric_classes:
            return np.array(encoder.classes, object)
        values = np.array(encoder.classes, float)
        return values.astype(int) if (values == values.round()).all() else values

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.model}: {self.model.origin}>"


def _is_cell(value: Any) -> bool:
    return np.isscalar(value) or not hasattr(value, "__len__")
