"""Training, loading and showing runs from Python."""

import warnings
from concurrent.futures import Executor
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from bpviz.api.predictor import Predictor
from bpviz.data.dataset import Dataset
from bpviz.data.series.refusing import refuse_forecast
from bpviz.data.table import Table
from bpviz.errors import InputError
from bpviz.files import DataFile, StrPath
from bpviz.jobs.forecasting import final_model
from bpviz.jobs.resuming import open_to_train, prepare_to_resume
from bpviz.jobs.setups.line import as_line, from_line, is_line
from bpviz.jobs.setups.rebuilding import Rebuilder
from bpviz.jobs.transferring import reading_for_other_data, real_dataset
from bpviz.model import Model
from bpviz.model.error_bars import LEVEL
from bpviz.project import Project, load_project, save_project
from bpviz.settings import Settings, label, make_settings
from bpviz.training.presets import PRESETS

if TYPE_CHECKING:
    import pandas as pd

    from bpviz.api.sweeps import SweepResult


_OF_A_FORECAST = ("task", "horizon", "lags", "season", "target_transform")


class TrainedRun(Predictor):
    """What `train` returns. It answers with the weights that the run rests on."""

    def __init__(self, project: Project) -> None:
        self.project = project

    @property
    def model(self) -> Model:
        return Model.of(self.project.current)

    @property
    def final(self) -> Model:
        return final_model(self.project.current)

    def own_table(self) -> Table:
        return self.project.source.table

    @property
    def settings(self) -> dict[str, Any]:
        """Every setting, with automatic ones resolved."""
        from bpviz.analysis.comparison import settings_in_force

        run = self.project.current
        chosen = settings_in_force(run.dataset, run.settings) if run.dataset.series else {}
        return run.settings.model_dump() | {n: chosen[n] for n in _OF_A_FORECAST if n in chosen}

    @property
    def epochs(self) -> int:
        return int(self.project.current.latest.epoch)

    @property
    def updates(self) -> int:
        return self.project.current.latest.updates

    @property
    def seconds(self) -> float:
        """Time spent training."""
        run = self.project.current
        return run.committee.seconds if run.committee else run.stopwatch.seconds

    @property
    def threshold(self) -> float | None:
        """Set it to move it, or to None to have it chosen again."""
        return super().threshold

    @threshold.setter
    def threshold(self, level: float | None) -> None:
        self.project.current.set_threshold(level)

    @property
    def members(self) -> list["TrainedRun"]:
        """A committee's networks, each as a run of its own. Any other run is its only member."""
        from bpviz.jobs.fitting.seating import member_run

        if not (committee := self.project.current.committee):
            return [self]
        runs = [member_run(seat) for seat in committee.seats]
        for run in runs:
            run.set_threshold(self.project.current.asked.threshold)
        return [TrainedRun(Project.of(run, self.project.source)) for run in runs]

    @property
    def shares(self) -> list[float]:
        """Each member's part in the answer."""
        return [member.share for member in self.model.members]

    @property
    def stopped(self) -> str:
        """Why training stopped, and which weights are in use."""
        return self.project.current.outcome()

    @property
    def diverged(self) -> bool:
        return self.project.current.latest.stopped == "diverged"

    @property
    def state(self) -> dict[str, float]:
        """The method's own numbers, such as `mu` or the `effective` number of parameters."""
        return dict(self.project.current.cursor.memory)

    @property
    def notices(self) -> list[str]:
        run, preset = self.project.current, PRESETS.get(self.project.current.asked.preset or "")
        inherited = make_settings(**preset.settings if preset else {})
        own = [
            name for name, value in run.asked.given().items() if value != getattr(inherited, name)
        ]
        idle = [label(name) for name in own if not run.settings.applies(name)]
        remarks = [f"{name} has no effect beside the other settings." for name in idle]
        return [*run.dataset.notices, *remarks]

    @property
    def split(self) -> str:
        """Which rows are held out, and why."""
        from bpviz.analysis.remarks import split_words

        return split_words(self.model, self.project.current.dataset)

    @property
    def verdict(self) -> str:
        """Whether the network beats simpler ways to answer, as far as the held-out rows show."""
        from bpviz.analysis.verdict import verdict

        return verdict(self.model, self.project.current.dataset)

    @property
    def rows(self) -> dict[str, np.ndarray]:
        """The 0-based rows of the data in each split."""
        return {name: rows.copy() for name, rows in self.project.current.dataset.rows.items()}

    @property
    def scores(self) -> dict[str, dict[str, Any]]:
        from bpviz.analysis.scores import scores

        return scores(self.model, self.project.current.dataset)

    @property
    def findings(self) -> list[str]:
        """What is going wrong with the training, if anything, and what to try."""
        from bpviz.analysis.diagnosis import diagnose

        return [str(finding) for finding in diagnose(self.project.current)]

    @property
    def sweeps(self) -> list["SweepResult"]:
        """The sweeps that the project holds, oldest first."""
        from bpviz.api.sweeps import SweepResult
        from bpviz.jobs.sweeping import Sweep

        return [SweepResult(Sweep(record)) for record in self.project.sweeps]

    @property
    def history(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.project.current.curves())

    def interval(self, rows: Any, level: float = LEVEL) -> tuple[np.ndarray, np.ndarray]:
        refuse_forecast(self.model.encoder)
        if not (self.model.encoder.classes or self.model.error_bars):
            with suppress(InputError):  # the want of held-out rows is the better message
                self.cross_validate()
        return super().interval(rows, level)

    def cross_validate(
        self, folds: int | None = None, executor: Executor | None = None
    ) -> dict[str, Any]:
        """Train the same settings without each fold. The score also joins `scores`."""
        from bpviz.jobs.crossing import cross_validate

        run = self.project.current
        run.crossed = cross_validate(run, folds, executor)
        return self.scores["cross_validation"]

    @property
    def out_of_fold(self) -> "pd.DataFrame":
        """By 0-based row: its fold, its target, and the answer of networks that never saw it."""
        import pandas as pd

        from bpviz.analysis.scores import CROSSED, predictions

        refuse_forecast(self.model.encoder)
        if not self.model.crossed:
            self.cross_validate()
        model, encoder = self.model, self.model.encoder
        assert model.crossed
        found = predictions(model, self.project.current.dataset, CROSSED)
        columns: dict[str, Any] = {"fold": model.crossed.folds + 1}
        for at, name in enumerate(encoder.targets):
            for title, values in (name, found.actual), (f"predicted {name}", found.predicted):
                columns[title] = self._class_values()[values] if encoder.classes else values[:, at]
        columns |= {
            f"p({name})": model.crossed.values[:, at] for at, name in enumerate(encoder.classes)
        }
        return pd.DataFrame(columns, found.rows)

    def distil(self, hidden: Any = None, executor: Executor | None = None) -> "TrainedRun":
        """One small network that imitates a committee. Its `stopped` says what was given up."""
        from bpviz.jobs.fitting import distil

        return TrainedRun(
            Project.of(distil(self.project.current, hidden, executor), self.project.source)
        )

    def resume(self, **settings: Any) -> "TrainedRun":
        """Go on from where training stopped, for `epochs` more. Training settings may change."""
        prepare_to_resume(self.project, **settings).train()
        return self

    def changes(self, data: StrPath | None = None) -> dict[str, Any]:
        """How the data file, or `data` in its place, now differs, and the score on its new rows."""
        from bpviz.jobs.updating import change_in

        return change_in(self.project, data).to_json()

    def update(self, data: StrPath | None = None, executor: Executor | None = None) -> "TrainedRun":
        """Train on the file as it is now, as a new run. Old rows keep their splits."""
        from bpviz.jobs.updating import change_in, next_run

        self.project.add(*next_run(change_in(self.project, data), self.project, executor))
        self.project.current.train()
        return self

    def explain(self, row: int = 1) -> Any:
        """Every number of an update on that row of the data, counted from 1."""
        from bpviz.teaching.walkthrough import explain_row

        if not isinstance(row, int | np.integer):
            raise InputError(f"The row must be a whole number, not {row!r}.")
        return explain_row(self.project.current, row - 1)

    def setup(self) -> str:
        """A line of text from which `load`, or the window, makes this run again."""
        from bpviz.jobs.setups.capturing import setup_of

        return as_line(setup_of(self.project.current, self.project.source))

    def practice(self, row: int = 1, decimals: int = 0) -> Any:
        """That update as questions. Print it for the next, and call its `answer` or `show`."""
        from bpviz.teaching.practice import Practice

        return Practice(self.explain(row).walk, decimals=decimals)

    def as_numpy(self) -> Any:
        """A short script that trains to these weights. Print it, or call its `save`."""
        from bpviz.teaching.script import script_writer

        return script_writer(self.project)(lambda share: None)

    def worksheet(self, folder: StrPath, variants: int = 1, **options: Any) -> Path:
        """`bpviz.worksheet` for a network like this one."""
        from bpviz.api.worksheets import worksheet

        return worksheet(folder, variants=variants, run=self, **options)

    def save(self, path: StrPath, force: bool = False) -> Path:
        """Returns where the project is. If another program has changed the file since this run
        read or wrote it, that is a new file beside it, and there is a warning."""
        saved = save_project(self.project, path, force)
        if saved.instead_of:
            warnings.warn(str(saved), stacklevel=2)
        return saved.path.expanduser()

    def report(self, path: StrPath, force: bool = False) -> Path:
        """Write a page about the run, and return the folder of tables and figures beside it."""
        from bpviz.report.writing import write_report

        return write_report(self.project, path, force)

    def data_files(self) -> list[DataFile]:
        return self.project.data_files()

    def training_data(self) -> Dataset | None:
        return real_dataset(self.project)

    def reading_settings(self) -> Settings:
        return reading_for_other_data(self.project.current)


def train(data: Any = None, *, start_from: Any = None, **settings: Any) -> TrainedRun:
    """Train on a path, `example:NAME`, a DataFrame or arrays as `(X, y)`.

    `start_from` is an `.npz` or `.json` export, or a `Predictor`, to go on from.
    """
    if start_from is not None and not isinstance(start_from, Predictor):
        start_from = load(start_from)
    project, _ = open_to_train(data, settings, start_from and start_from.model)
    project.current.train()
    return TrainedRun(project)


def fit(
    data: Any = None, *, effort: str = "normal", executor: Executor | None = None, **settings: Any
) -> TrainedRun:
    """The most accurate model that cross-validation finds: a small committee of networks.

    It takes data and settings as `train` does. Ctrl+C keeps the best so far.
    """
    from bpviz.jobs.fitting import plan_search

    search = plan_search(data, effort, settings)
    try:
        search.run(executor)
    except KeyboardInterrupt:
        if not search.done:
            raise
    return TrainedRun(Project.of(search.finish(executor), search.source))


def load(path: StrPath) -> Any:
    """A `TrainedRun` from a project or a set-up, or a `Predictor` from an `.npz` or `.json`."""
    from bpviz.export import import_model, is_importable

    if is_line(path):
        return TrainedRun(Rebuilder([Path()]).course(from_line(str(path))).hurry().project())
    return Predictor(import_model(path)) if is_importable(path) else TrainedRun(load_project(path))


def show(run: TrainedRun | None = None) -> None:
    """Open the window, and return when it is closed."""
    if run is not None and not isinstance(run, TrainedRun):
        raise InputError("show takes what train or load returned for a project.")
    from bpviz.gui.app import launch

    launch(run.project if run else None)
