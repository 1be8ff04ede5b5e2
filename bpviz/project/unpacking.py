"""Members back to a project. The kernels check no bounds, so everything is checked here."""

import json
from dataclasses import replace
from typing import Any

import numpy as np

from bpviz.data import stored
from bpviz.data.dataset import SPLITS, Dataset, appended
from bpviz.data.encoder import Encoder
from bpviz.data.rarity import has_rare_class
from bpviz.data.roles import Roles
from bpviz.data.series.framing import Framing
from bpviz.data.series.preparing import roles_of_windows
from bpviz.data.series.series import Series
from bpviz.data.series.windows import Framed
from bpviz.data.splitting.division import Division
from bpviz.data.splitting.past import Past
from bpviz.data.table import Table
from bpviz.errors import InputError
from bpviz.files import DataFile
from bpviz.project import schema, version1
from bpviz.project.contents import Project
from bpviz.project.members import (
    MANIFEST,
    MAX_JSON_BYTES,
    MAX_MANIFEST_BYTES,
    Damaged,
    Reader,
    read_array,
    require,
    texts,
)
from bpviz.project.schema import VERSION
from bpviz.project.source import Source
from bpviz.project.sweeps import SweepRecord
from bpviz.project.tables import unpack_table
from bpviz.settings import Settings, make_settings
from bpviz.training.crossed import Committee, OutOfFold, Placing, Seat, Sequel
from bpviz.training.defaults import resolve
from bpviz.training.history import Change, History
from bpviz.training.optimizers import array_count
from bpviz.training.problem import Problem
from bpviz.training.run import Run
from bpviz.training.snapshot import Snapshot

_MAX_CURVE_POINTS = 2_000_000
_FAULTS = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)


def unpack(read: Reader, name: str) -> Project:
    """`name` is what messages call the file."""
    try:
        manifest = json.loads(read(MANIFEST, MAX_MANIFEST_BYTES))
        require(manifest["format"] == "bpviz", "it is not a bpviz project")
        if (version := manifest["version"]) <= VERSION:
            unpacker = _Unpacker(read, version)
            sources = dict(unpacker.run(entry) for entry in manifest["runs"])
            sweeps = [unpacker.sweep(entry) for entry in manifest.get("sweeps", ())]
            project = Project(list(sources)[manifest["current"]], sources, sweeps)
            project.add(project.current)
            return project
    except _FAULTS as error:
        cause = str(error).rstrip(".") if isinstance(error, Damaged | InputError) else repr(error)
        raise InputError(f"{name} is damaged and cannot be opened: {cause:.200}.") from None
    raise InputError(
        f"{name} was saved by a newer bpviz (format {version}; this one reads up to {VERSION}). "
        "Upgrade bpviz to open it."
    )


class _Unpacker:
    """Remembers what it has read, so that runs share their data again."""

    def __init__(self, read: Reader, version: int) -> None:
        self.read, self.version = read, version
        self.known: dict[Any, Any] = {}

    def source(self, entry: Any) -> Source:
        files = tuple(
            DataFile(str(file["path"]), int(file["size"]), str(file["digest"]))
            for file in entry.get("files", ())
        )
        key = (*entry["tables"].items(), entry["location"], files)
        if key not in self.known:
            tables = {role: self.table(name) for role, name in entry["tables"].items()}
            self.known[key] = Source(location=str(entry["location"]), files=files, **tables)
        return self.known[key]

    def sweep(self, entry: Any) -> SweepRecord:
        source, results = self.source(entry), self.read(entry["results"], MAX_JSON_BYTES)
        dataset = self.dataset(entry["dataset"], source)
        return SweepRecord.from_json(json.loads(results), source, dataset)

    def run(self, entry: Any) -> tuple[Run, Source]:
        source = self.source(entry)
        dataset = self.dataset(entry["dataset"], source)
        settings = [resolve(make_settings(**each), dataset) for each in entry["settings"]]
        problem = Problem(dataset, settings[0])
        for each in settings:
            problem.engine(each.rule, each.freeze)  # refuses what cannot be trained
        snapshots = [self.snapshot(each, problem, settings) for each in entry["snapshots"]]
        moments = [snapshot.seen for snapshot in snapshots]
        require(moments == sorted(set(moments)) and moments[0] == 0, "its history is out of order")
        if self.version == 1:
            if dataset not in self.known:
                self.known[dataset] = version1.completed(
                    dataset, source, snapshots[0], problem.layout
                )
            problem = Problem(self.known[dataset], settings[0])
        history = History(snapshots[0], problem.rows / problem.points)
        history.snapshots = snapshots
        history.changes = [Change(int(seen), str(text)) for seen, text in entry["changes"]]
        history.restore_curve(self.curve(entry["curve"]))
        require(len(history.curve) or not moments[-1], "its curve is missing")
        run = Run(problem, make_settings(**entry["asked"]), history, str(entry["name"]))
        if entry["cursor"] is not None:
            cursor = self.snapshot(entry["cursor"], problem, settings)
            run.place_cursor(cursor, bool(entry.get("rewound")))
        # Version 1 does not say how many were a branch's own, so all count as worth keeping.
        run.own_updates = int(entry.get("own_updates", run.latest.updates))
        run.visible, run.stopwatch.seconds = bool(entry["visible"]), float(entry["seconds"])
        if self.version == 1 and len(dataset.encoder.classes) == 2 and has_rare_class(dataset):
            run.set_threshold(0.5)  # as it then answered
        if entry.get("crossed"):
            run.crossed = self.crossed(entry["crossed"], dataset)
            run.remark = str(entry["remark"])
        if entry.get("committee"):
            require(run.crossed, "a committee has no score")
            run.committee = self.committee(entry["committee"], run)
        if entry.get("sequel"):
            seats = self.seats(entry["sequel"]["seats"])
            require(dataset.series and seats[0].run.dataset.series, "a sequel has no series")
            run.sequel = Sequel(seats, int(entry["sequel"]["seen"]))
        return run, source

    def crossed(self, entry: Any, dataset: Dataset) -> OutOfFold:
        count, width = entry["rows"], len(dataset.encoder.answer_names)
        require(0 < count <= len(dataset.table), "it has too many out-of-fold rows")
        rows, folds, values = (
            read_array(self.read, f"{entry['arrays']}/{part}.npy", shape)
            for part, shape in (("rows", (count,)), ("folds", (count,)), ("values", (count, width)))
        )
        known = np.isin(rows, np.union1d(dataset.rows["train"], dataset.rows["validation"])).all()
        numbered = np.array_equal(used := np.unique(folds), np.arange(len(used)))
        require(known and numbered, "its folds do not fit its rows")
        rows, folds = rows.astype(np.intp), folds.astype(np.intp)
        return OutOfFold(rows, folds, values.astype(float), int(entry["seen"]))

    def seats(self, entries: Any, head: Run | None = None) -> tuple[Seat, ...]:
        seats = tuple(Seat(self.run(s["run"])[0], float(s["share"])) for s in entries)
        head = head or seats[0].run
        require(abs(sum(seat.share for seat in seats) - 1) < 1e-6, "its shares do not add up")
        for seat in seats:
            own, first = seat.run.dataset.encoder, head.dataset.encoder
            alike = (own.features, own.answer_names) == (first.features, first.answer_names)
            require(alike and seat.run.problem.dtype == head.problem.dtype, "its members differ")
        return seats

    def committee(self, entry: Any, head: Run) -> Committee:
        seats = self.seats(entry["seats"], head)
        placings = tuple(stored.load(Placing, each, "search") for each in entry["placings"])
        asked, effort = make_settings(**entry["asked"]), str(entry["effort"])
        seconds, complete = float(entry["seconds"]), bool(entry["complete"])
        trace = tuple(map(float, entry["trace"]))
        by_fold = tuple(
            tuple((make_settings(**own), float(share)) for own, share in mix)
            for mix in entry["by_fold"]
        )
        folds = head.crossed.fold_count if head.crossed else 0
        require(len(by_fold) == folds and all(by_fold), "its folds lack their recipes")
        return Committee(seats, by_fold, asked, effort, placings, trace, seconds, complete)

    def curve(self, entry: Any) -> np.ndarray:
        if (key := (entry["array"], entry["points"])) in self.known:
            return self.known[key]
        require(0 <= entry["points"] <= _MAX_CURVE_POINTS, "its curve is too long")
        rows = read_array(self.read, entry["array"], (len(schema.CURVE_ROWS), entry["points"]))
        return self.known.setdefault(key, schema.curve_from_array(rows))

    def snapshot(self, entry: Any, problem: Problem, known: list[Settings]) -> Snapshot:
        settings, layout = known[entry["settings"]], problem.layout
        key = (entry["arrays"], problem.architecture, problem.dtype, array_count(settings))
        if key not in self.known:
            rows = read_array(self.read, key[0], (1 + key[-1], len(layout.live)), "f")
            optimizer_arrays = np.zeros((len(rows) - 1, layout.size), problem.dtype)
            optimizer_arrays[:, layout.live] = rows[1:]
            self.known[key] = layout.expand(rows[0], problem.dtype), optimizer_arrays
        positions = schema.position_from_json(entry["position"], settings, problem.rows)
        memory = {name: float(value) for name, value in entry["memory"].items()}
        require(memory.get("mu", 1) > 0, "its damping is impossible")  # 0 would never be raised
        weights, optimizer_arrays = self.known[key]
        return Snapshot(weights, optimizer_arrays, memory, positions, settings, problem.rows)

    def dataset(self, name: str, source: Source) -> Dataset:
        if (name, source) in self.known:
            return self.known[name, source]
        entry = json.loads(self.read(f"{name}.json", MAX_JSON_BYTES))
        encoder, table, series = Encoder.from_json(entry["encoder"]), source.table, None
        roles = Roles.from_json(entry["roles"], bool(encoder.framing))
        columns = len(roles.inputs) + len(roles.targets) + len(roles.reasons)
        require(columns == len(table.columns), "its roles do not fit its columns")
        for other in source.validation, source.test:
            table = table if other is None else appended(table, roles, other)
        if encoder.framing:
            series = self.series(name, entry["series"], table, roles, encoder.framing)
            table, roles = series.as_table(), roles_of_windows(series)
        rows = {}
        for split in SPLITS:
            require(0 <= entry["rows"][split] <= len(table), "a split is too long")
            found = read_array(self.read, f"{name}/{split}.npy", (entry["rows"][split],), "iu")
            require(
                ((found >= 0) & (found < len(table))).all(), "a split names rows that are absent"
            )
            rows[split] = found.astype(np.intp)
        require(len(rows["train"]), "it has no training rows")
        dataset = Dataset(table, roles, encoder, rows, texts(entry["notices"]), series=series)
        if self.version > 1:
            division = Division.from_json(entry["division"], table)
            dataset = replace(dataset, division=division, past=Past.from_json(entry["past"]))
        encoder.encode(table, rows=rows["train"][:1])
        encoder.encode_targets(table, rows=rows["train"][:1])
        return self.known.setdefault((name, source), dataset)

    def series(self, name: str, entry: Any, table: Table, roles: Roles, framing: Framing) -> Series:
        """A committee's members each have a dataset, and all of them one series."""
        framed, (validation, test) = Framed.of(table, framing), map(int, entry["bounds"])
        slots = len(framed.timeline.values)
        require(0 < entry["origins"] <= slots, "it has too many origins")
        origins = read_array(self.read, f"{name}/origins.npy", (entry["origins"],), "iu")
        require(np.isin(origins, framed.timeline.known).all(), "an origin has no value")
        if (key := (table, repr(framing), validation, test, origins.tobytes())) not in self.known:
            windows = framed.at(origins.astype(np.intp))
            self.known[key] = Series(table, roles, framed, (validation, test), windows)
        return self.known[key]

    def table(self, name: str) -> Table:
        if name not in self.known:
            self.known[name] = unpack_table(self.read, name)
        return self.known[name]
