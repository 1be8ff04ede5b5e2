"""A project as members."""

import itertools
import weakref
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np

from bpviz.data import stored
from bpviz.data.dataset import Dataset
from bpviz.project import schema
from bpviz.project.contents import Project
from bpviz.project.members import MANIFEST, Members, array_bytes, json_bytes, narrowed, plain
from bpviz.project.schema import VERSION
from bpviz.project.source import Source
from bpviz.project.sweeps import SweepRecord
from bpviz.project.tables import pack_table
from bpviz.settings import Settings
from bpviz.training.crossed import Committee, OutOfFold, Seat, Sequel
from bpviz.training.run import Run
from bpviz.training.snapshot import Snapshot

# A file keeps fewer snapshots than memory does. The moments between are trained again on demand.
_SAVED_HISTORY_BYTES = 16_000_000

_numbers = itertools.count(1)
_names: "weakref.WeakKeyDictionary[Any, str]" = weakref.WeakKeyDictionary()


def pack(project: Project) -> Members:
    """Quick, and safe while a run trains: the slow work happens as members are asked for."""
    members: Members = {}
    runs = project.sources
    manifest = {
        "format": "bpviz",
        "version": VERSION,
        "current": list(runs).index(project.current),
        "runs": [_run(run, source, members) for run, source in runs.items()],
        "sweeps": [_sweep(sweep, members) for sweep in project.sweeps if sweep.outcomes],
    }
    return {MANIFEST: partial(json_bytes, manifest), **members}


def _name(kind: str, thing: Any) -> str:
    """The same name for as long as an immutable thing lives."""
    return _names.setdefault(thing, f"{kind}{next(_numbers)}")


def _settings(settings: Settings) -> dict[str, Any]:
    return settings.model_dump(mode="json", exclude_unset=True)


def _run(run: Run, source: Source, members: Members) -> dict[str, Any]:
    latest, cursor, rewound = run.standing
    history = run.history.until(latest)
    history.thin(_SAVED_HISTORY_BYTES, run.spacing(), latest.best_seen)
    settings = list({id(s.settings): s.settings for s in [*history.snapshots, cursor]}.values())
    live = run.problem.layout.live

    def snapshot(moment: Snapshot) -> dict[str, Any]:
        name = _name("snapshot", moment) + ".npy"
        members[name] = lambda: array_bytes(
            np.vstack([moment.weights, moment.optimizer_arrays])[:, live]
        )
        return {
            "arrays": name,
            "settings": next(i for i, s in enumerate(settings) if s is moment.settings),
            "position": schema.position_to_json(moment),
            "memory": {field: plain(float(value)) for field, value in moment.memory.items()},
        }

    curve, points = f"curve-of-{_name('snapshot', latest)}-{len(history.curve)}.npy", history.curve
    members[curve] = lambda: array_bytes(schema.curve_to_array(points))
    return {
        "name": run.name,
        "visible": run.visible,
        "seconds": run.stopwatch.seconds,
        **_data(source, run.dataset, members),
        "asked": _settings(run.asked),
        "settings": [_settings(each) for each in settings],
        "curve": {"array": curve, "points": len(points)},
        "changes": history.changes,
        "snapshots": [snapshot(moment) for moment in history.snapshots],
        "cursor": None if cursor is latest else snapshot(cursor),
        "rewound": rewound,
        "own_updates": run.own_updates,
        "remark": run.remark,
        "crossed": run.crossed and _crossed(run.crossed, members),
        "committee": run.committee and _committee(run.committee, source, members),
        **({"sequel": _sequel(sequel, source, members)} if (sequel := run.sequel) else {}),
    }


def _crossed(crossed: OutOfFold, members: Members) -> dict[str, Any]:
    name = _name("crossed", crossed)
    for part in "rows", "folds", "values":
        members[f"{name}/{part}.npy"] = narrowed(getattr(crossed, part))
    return {"arrays": name, "rows": len(crossed.rows), "seen": crossed.seen}


def _seats(seats: tuple[Seat, ...], source: Source, members: Members) -> list[dict[str, Any]]:
    return [{"share": seat.share, "run": _run(seat.run, source, members)} for seat in seats]


def _sequel(sequel: Sequel, source: Source, members: Members) -> dict[str, Any]:
    return {"seats": _seats(sequel.seats, source, members), "seen": sequel.seen}


def _committee(committee: Committee, source: Source, members: Members) -> dict[str, Any]:
    return {
        "seats": _seats(committee.seats, source, members),
        "by_fold": [[(_settings(own), share) for own, share in mix] for mix in committee.by_fold],
        "asked": _settings(committee.asked),
        "effort": committee.effort,
        "placings": [stored.dump(placing) for placing in committee.placings],
        "trace": committee.trace,
        "seconds": committee.seconds,
        "complete": committee.complete,
    }


def _sweep(sweep: SweepRecord, members: Members) -> dict[str, Any]:
    outcomes = sweep.outcomes.copy()
    results = f"{_name('sweep', sweep)}-{len(outcomes)}.json"
    members[results] = lambda: json_bytes(sweep.to_json(outcomes))
    return {"results": results, **_data(sweep.source, sweep.dataset, members)}


def _data(source: Source, dataset: Dataset, members: Members) -> dict[str, Any]:
    tables = {key: getattr(source, key) for key in ("table", "validation", "test")}
    return {
        "location": source.location,
        "files": [asdict(file) for file in source.files],
        "tables": {
            key: pack_table(table, _name("table", table), members)
            for key, table in tables.items()
            if table is not None
        },
        "dataset": _dataset(dataset, members),
    }


def _dataset(dataset: Dataset, members: Members) -> str:
    name, series = _name("dataset", dataset), dataset.series
    members[f"{name}.json"] = lambda: json_bytes(
        {
            "roles": dataset.file.roles.to_json(),
            "encoder": dataset.encoder.to_json(),
            "notices": dataset.notices,
            "division": dataset.division.to_json(),
            "past": dataset.past.to_json(),
            "rows": {split: len(rows) for split, rows in dataset.rows.items()},
            **(
                {"series": {"bounds": series.bounds, "origins": len(dataset.table)}}
                if series
                else {}
            ),
        }
    )
    for split, rows in dataset.rows.items():
        members[f"{name}/{split}.npy"] = narrowed(rows)
    if series:
        members[f"{name}/origins.npy"] = narrowed(series.windows.origins)
    return name
