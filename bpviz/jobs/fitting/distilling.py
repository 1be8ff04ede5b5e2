"""One small network that imitates a committee."""

from concurrent.futures import Executor

import numpy as np

from bpviz.analysis.measures import main_measure
from bpviz.analysis.score_text import MEASURE_TITLES, measure_text
from bpviz.analysis.scores import CROSSED, scores
from bpviz.data.dataset import Dataset
from bpviz.data.matrices import Matrix, filled_per_row, stacked
from bpviz.data.table import Progress
from bpviz.engine.inputs import is_sparse
from bpviz.errors import InputError
from bpviz.jobs.fitting.recipes import Codings
from bpviz.jobs.pooling import as_finished
from bpviz.model import Member, Model, TableRows
from bpviz.model.folding import LEAST_HISTORY_MB, gathered
from bpviz.model.member import answers_of, mean_answer
from bpviz.settings import Settings
from bpviz.training.bare import fitted
from bpviz.training.crossed import Mix
from bpviz.training.defaults import resolve
from bpviz.training.problem import Coded, architecture_for, coded
from bpviz.training.run import Run
from bpviz.training.trainer import Interrupt

_MADE_UP_ROWS, _MOST_VALUES = 20_000, 2e7
_UPDATES, _BATCH, _RATE, _MOST_SHRINK = 20_000, 64, 0.02, 30
_MOVED, _BLUR = 0.3, 0.5  # the share of a row's columns that move, and the most of the way


def distil(
    run: Run,
    hidden: object = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
    name: str = "Distilled",
) -> Run:
    """Its `remark` says what was given up. It is trained again without each of the committee's
    folds, from the teachers that were chosen without that fold, so the two scores compare."""
    committee, crossed, dataset = run.committee, run.crossed, run.dataset
    if not (committee and crossed):
        raise InputError("Only a committee can be distilled. Best fit makes one.")
    asked = _student(run, hidden)
    splits = crossed.splits(dataset)
    answers: dict[int, np.ndarray] = {}

    def tell() -> bool:
        if progress:
            progress(len(answers) / (len(splits) + 1))
        return False

    jobs = (
        (at, (dataset.with_rows(rows, asked), asked, committee.by_fold[at]))
        for at, rows in enumerate(splits)
    )
    for at, values in as_finished(_answer_fold, jobs, dataset.table, executor, tell):
        answers[at] = values
    members = [Member.of(seat.run, share=seat.share) for seat in committee.seats]
    weights = _imitating(members, dataset, asked, tell).network.weights
    student = Run.start(dataset, asked, name, weights).train()
    student.crossed = gathered(
        splits, [answers[at] for at in range(len(splits))], student.cursor.seen
    )
    student.remark = _given_up(Model.of(run, run.at(crossed.seen)), Model.of(student), dataset)
    return student


def _student(run: Run, hidden: object) -> Settings:
    """As a run it has the imitation's weights, and one epoch too gentle to undo them."""
    assert run.committee
    outputs = len(run.dataset.encoder.output_names)
    own = run.committee.asked.changed(
        **{
            name: getattr(run.asked, name)
            for name in ("validation", "test", "target_transform", "ceiling", "threshold")
        }
    )
    return own.changed(
        hidden=max(16, min(2 * outputs, 64)) if hidden is None else hidden, activation="tanh",
        init="glorot", optimizer="adam", learning_rate=1e-6, weight_decay=0, epochs=1,
        schedule="constant", stop="never", freeze=None, l1=None, dropout=None,
        dtype=run.problem.dtype,
    )  # fmt: skip


def _answer_fold(
    dataset: Dataset,
    asked: Settings,
    teachers: Mix,
    interrupted: Interrupt,
) -> np.ndarray | None:
    members, codings = [], Codings(dataset, dataset.rows)
    for own, share in teachers:
        run = Run.start(codings.of(own), own.changed(history_mb=LEAST_HISTORY_MB))
        members.append(Member.of(run.train(interrupted), share=share))
    student = _imitating(members, dataset, asked, interrupted)
    return (
        None
        if interrupted()
        else answers_of([student], TableRows(dataset.table, dataset.rows["test"]))
    )


def _imitating(
    teachers: list[Member], dataset: Dataset, asked: Settings, interrupted: Interrupt
) -> Member:
    settings, encoder = resolve(asked, dataset), dataset.encoder
    inputs = _with_made_up_rows(dataset, settings)
    wanted = mean_answer(teachers, inputs)
    if encoder.log_shift:
        wanted = np.maximum(wanted, dataset.actual("train").min(axis=0) / 2)
    for step in encoder.answer_steps:
        wanted = step.forward(wanted)
    epochs = max(_UPDATES * _BATCH // len(wanted), 3)
    # With few rows for its inputs, most directions of the weights are never put right by a row.
    shrink = min(_MOST_SHRINK * len(encoder.features) / len(dataset.rows["train"]), _MOST_SHRINK)
    settings = settings.changed(
        optimizer="adamw",
        weight_decay=shrink / (_RATE * _UPDATES),
        learning_rate=_RATE,
        schedule="cosine",
        epochs=epochs,
        batch_size=_BATCH,
    )
    shape = architecture_for(dataset, settings)
    return Member(encoder, fitted(shape, Coded(inputs, wanted), settings, interrupted))


def _with_made_up_rows(dataset: Dataset, settings: Settings) -> Matrix:
    """The real rows, and others in which some columns move towards those of another row."""
    real, encoder = coded(dataset, "train", str(settings.dtype)).inputs, dataset.encoder
    random = np.random.default_rng(settings.seed)
    count = int(min(_MADE_UP_ROWS, _MOST_VALUES / max(filled_per_row(real), 1)))
    one, other = (real[random.integers(real.shape[0], size=count)] for _ in range(2))
    shape = (count, len(encoder.inputs))
    whole = np.array([source.kind == "category" for source in encoder.inputs])
    sources = encoder.first_sources
    if is_sparse(real):  # only the columns in which the two differ can move, and go all the way
        gaps = (other - one).tocoo()
        cells, own = np.unique(
            gaps.row * np.int64(shape[1]) + sources[gaps.col], return_inverse=True
        )
        gaps.data *= (random.random(len(cells)) < _MOVED)[own]
        return stacked([real, one + gaps.tocsr()])
    ways = np.where(whole, 1, _BLUR * random.random(shape)) * (random.random(shape) < _MOVED)
    ways[::2, ~whole] = random.random((len(ways[::2]), 1))  # keeps columns that move together so
    ways = ways[:, sources].astype(real.dtype)
    return np.vstack([real, one + ways * (other - one)])


def _given_up(committee: Model, student: Model, dataset: Dataset) -> str:
    measure = main_measure(dataset)
    before, after = (scores(model, dataset)[CROSSED][measure] for model in (committee, student))
    return (
        f"The {student} network has {student.weight_count:,} weights in place of "
        f"{committee.weight_count:,}. On the same out-of-fold rows its {MEASURE_TITLES[measure]} "
        f"is {measure_text(measure, after)}, against the committee's "
        f"{measure_text(measure, before)}."
    )
