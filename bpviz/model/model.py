"""A network, or a committee of them, with what turns its outputs into answers."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bpviz.data.autoencoding import refuse_autoencoder
from bpviz.data.dataset import Dataset
from bpviz.data.encoder import Encoder
from bpviz.data.splitting.past import UNKNOWN, Past, is_exportable
from bpviz.data.table import Table
from bpviz.engine.fixed import FixedNetwork
from bpviz.errors import InputError
from bpviz.model.calibration import Calibration, FromHeldOut
from bpviz.model.error_bars import LEVEL, ErrorBars
from bpviz.model.folding import FOLDS
from bpviz.model.forecaster import Forecaster
from bpviz.model.member import Member, answers_of
from bpviz.model.rows import RawRows, TableRows
from bpviz.model.threshold import Threshold
from bpviz.remembering import while_it_lives
from bpviz.training.crossed import OutOfFold
from bpviz.training.run import Run
from bpviz.training.snapshot import Snapshot, epoch_text
from bpviz.training.timing import seconds_per_row

_QUICK_SECONDS = 1.0  # by estimate, for cross-validating unasked
_UNCALIBRATED = Calibration()


@dataclass(frozen=True, eq=False)
class Answers:
    values: np.ndarray  # probabilities as (rows, classes), or real units as (rows, targets)
    of_classes: bool
    calibration: Calibration | FromHeldOut = _UNCALIBRATED

    @property
    def predicted(self) -> np.ndarray:
        """Class indices, or the real units."""
        if not self.of_classes:
            return self.values
        if threshold := self.calibration.threshold:
            return threshold.classes(self.values)
        return self.values.argmax(axis=1).astype(np.int32)

    @property
    def probabilities(self) -> np.ndarray | None:
        return self.values if self.of_classes else None


@dataclass(frozen=True, eq=False)
class Model:
    """Whatever wants answers calls `predict`. Only views of the inside need `network`, which
    like `encoder` is the first member's."""

    encoder: Encoder
    network: FixedNetwork
    origin: str = ""  # the run and epoch that the weights come from
    met: Past | Dataset = UNKNOWN  # the rows that the weights have met, or were trained on last
    committee: tuple[Member, ...] = ()
    calibration: Calibration | FromHeldOut = _UNCALIBRATED

    @classmethod
    def of(cls, run: Run, snapshot: Snapshot | None = None) -> "Model":
        """The run's model at the cursor, or at another moment."""
        # The last three are what else it depends on.
        return _model_of(run, snapshot or run.cursor, run.crossed, run.name, run.asked, run.latest)

    @property
    def members(self) -> tuple[Member, ...]:
        return self.committee or (Member(self.encoder, self.network),)

    @property
    def alone(self) -> "Model":
        """Its first member, as the picture shows it."""
        if not self.committee:
            return self
        return replace(self, committee=(), calibration=Calibration(self.threshold))

    def predict(self, rows: Table | RawRows) -> Answers:
        values = answers_of(self.members, _as_rows(rows))
        return Answers(values, self.encoder.task == "classify", self.calibration)

    def interval(
        self, rows: Table | RawRows, level: float = LEVEL
    ) -> tuple[np.ndarray, np.ndarray]:
        """The low and high ends for each row and target."""
        if self.encoder.task == "classify":
            raise InputError("This network predicts classes, which have probabilities instead.")
        refuse_autoencoder(self.encoder, "error bars")
        if not self.error_bars:
            raise InputError("This network has no error bars, since too few rows were held out.")
        rows = _as_rows(rows)
        with np.errstate(all="ignore"):
            return self.error_bars.around(self.predict(rows).values, rows, self.encoder, level)

    @cached_property
    def forecaster(self) -> Forecaster:
        """For a run on a series. `predict` gives only its networks' corrections."""
        assert isinstance(self.met, Dataset)
        assert self.met.series
        return Forecaster(self.members, self.met.series)

    @property
    def threshold(self) -> Threshold | None:
        """None where the likelier class is answered."""
        return self.calibration.threshold

    @property
    def error_bars(self) -> ErrorBars | None:
        """The first use trains small networks, so the window asks in the background."""
        has_none = self.encoder.framing or self.encoder.autoencodes
        return None if has_none else self.calibration.error_bars

    @property
    def crossed(self) -> OutOfFold | None:
        return self.calibration.crossed

    @property
    def dtype(self) -> str:
        """The precision that it needs compiled."""
        return self.network.dtype

    @property
    def products(self) -> int:
        """What one row costs."""
        return sum(member.network.architecture.products for member in self.members)

    @property
    def weight_count(self) -> int:
        return sum(member.network.architecture.weight_count for member in self.members)

    @property
    def is_finite(self) -> bool:
        return all(np.isfinite(member.network.weights).all() for member in self.members)

    @property
    def past(self) -> Past:
        return self.met.past_once_trained() if isinstance(self.met, Dataset) else self.met

    @property
    def exported_past(self) -> Past:
        """Hashing takes time, so rows that are too many to export are not hashed first."""
        too_many = isinstance(self.met, Dataset) and not is_exportable(len(self.met.table))
        return UNKNOWN if too_many or self.encoder.framing else self.past.for_export()

    def __str__(self) -> str:
        count = len(self.committee)
        return f"committee of {count}" if count > 1 else str(self.network.architecture)


def _as_rows(rows: Table | RawRows) -> RawRows:
    return TableRows(rows) if isinstance(rows, Table) else rows


@while_it_lives
def _model_of(run: Run, snapshot: Snapshot, crossed: OutOfFold | None, *_: object) -> Model:
    crossed = crossed if crossed and crossed.seen == snapshot.seen else None
    own, origin = Member.of(run, snapshot), f"{run.name}, epoch {epoch_text(snapshot.epoch)}"
    committee: tuple[Member, ...] = ()
    if run.committee and crossed:
        committee = tuple(Member.of(seat.run, share=seat.share) for seat in run.committee.seats)
        origin = run.name
    may_cross = not crossed and not run.problem.classify and _is_quick_to_repeat(run, snapshot)
    calibration = FromHeldOut(committee or (own,), run.dataset, run.asked, crossed, may_cross)
    met = run.dataset if run.latest.updates or run.dataset.series else run.dataset.past
    return Model(own.encoder, own.network, origin, met, committee, calibration)


def _is_quick_to_repeat(run: Run, snapshot: Snapshot) -> bool:
    seconds = FOLDS * run.latest.seen * seconds_per_row(run.problem, run.settings)
    return run.rests_on(snapshot) and seconds < _QUICK_SECONDS and run.is_repeatable
