"""The tables of a results section."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from bpviz.analysis.scores import CROSSED, confusion
from bpviz.data.dataset import SPLITS, Dataset
from bpviz.data.features import without_codes
from bpviz.data.roles import Roles
from bpviz.data.scaling import Spread
from bpviz.data.summary import summarise
from bpviz.data.table import Column, Table
from bpviz.data.wording import counted
from bpviz.jobs.predicting import echo_of, with_predictions
from bpviz.model.error_bars import LEVEL
from bpviz.report.results import TITLES, Results, rows_of
from bpviz.report.sheet import Sheet

_MOST_CONFUSED = 200  # classes


def score_sheets(results: Results) -> list[Sheet]:
    if results.classes:
        return [_class_scores(results), _by_class(results), *_confusion(results)]
    return [_quantity_scores(results), *_distances(results)]


def _quantity_scores(results: Results) -> Sheet:
    rows = []
    for name in results.model.encoder.targets:
        for split, found in results.found.items():
            own = results.scores[split]["targets"][name]
            errors = own["mse"], own["rmse"], own["mae"], as_percent(own["mape"])
            rows.append([name, TITLES[split], len(found.rows), *errors, own["r"], own["r2"]])
    heading = ["Target", "Split", "Rows", "MSE", "RMSE", "MAE", "MAPE (%)", "R", "R²"]
    remark = " MAPE is undefined where an actual value is 0."
    remark *= any((found.actual == 0).any() for found in results.found.values())
    if len(results.targets) > 1:
        sheet = Sheet.of("scores", f"Scores, in each target's units.{remark}", heading, rows)
        return replace(sheet, keys=2)
    caption = f"Scores for {results.targets[0]}.{remark}"
    return Sheet.of("scores", caption, heading[1:], [row[1:] for row in rows])


def _distances(results: Results) -> list[Sheet]:
    if not (held := results.scores[results.fairest].get("distance")):
        return []
    rows = (
        [TITLES[split], *(score["distance"][key] for key in ("mean", "median", "p95"))]
        for split, score in results.scores.items()
    )
    unit = f", in {held['unit']}" if held["unit"] else ""
    caption = f"Distance from the predicted to the actual position{unit}."
    return [Sheet.of("distances", caption, ["Split", "Mean", "Median", "95th percentile"], rows)]


def _class_scores(results: Results) -> Sheet:
    rare, rows = results.scores[results.fairest].get("rare_class"), []
    for split, score in results.scores.items():
        own = score if rare is None else score["classes"].get(rare, {})
        rows.append([TITLES[split], score["rows"], as_percent(score["accuracy"]), *_rates(own)])
    whose = "means over the classes" if rare is None else f"those of '{rare}'"
    caption = f"Scores for {results.targets[0]}. Precision, recall and F1 are {whose}."
    return Sheet.of("scores", caption, ["Split", "Rows", "Accuracy (%)", *_RATES], rows)


_RATES = ["Precision (%)", "Recall (%)", "F1", "AUC"]


def _rates(own: dict[str, Any]) -> list[float | None]:
    answered = own.get("found", 1) + own.get("false_alarms", 0)
    precision = own.get("precision") if answered else None
    recall = own.get("recall") if own.get("rows") else None
    return [as_percent(precision), as_percent(recall), own.get("f1"), own.get("auc")]


def _by_class(results: Results) -> Sheet:
    rows = (
        [name, own["rows"], own["found"], own["false_alarms"], *_rates(own)]
        for name, own in results.scores[results.fairest]["classes"].items()
    )
    heading = ["Class", "Rows", "Found", "False alarms", *_RATES]
    return Sheet.of("classes", f"The {rows_of(results.fairest)} by class.", heading, rows)


def _confusion(results: Results) -> list[Sheet]:
    if len(classes := results.classes) > _MOST_CONFUSED:
        return []
    counts = confusion(results.found[results.fairest], len(classes))
    caption = f"Confusion of the {rows_of(results.fairest)}. Each column is a predicted class."
    rows = ([name, *line] for name, line in zip(classes, counts.tolist(), strict=True))
    return [Sheet.of("confusion", caption, ["Actual", *classes], rows)]


def importance_sheets(results: Results) -> list[Sheet]:
    if not results.importance:
        return []
    total = sum(max(each.loss, 0) for each in results.importance)
    rows = (
        [each.name, each.loss, as_percent(max(each.loss, 0) / total if total else None)]
        for each in results.importance
    )
    heading = ["Input", results.importance_title, "Share (%)"]
    return [Sheet.of("importance", results.importance_caption, heading, rows)]


def column_sheet(dataset: Dataset) -> Sheet:
    """The targets come first, since a wide table is not shown whole."""
    table, roles = dataset.file.table, dataset.file.roles
    facts = summarise(table, roles, dataset.encoder.framing)["columns"]
    order = sorted(range(len(table.columns)), key=lambda at: at not in roles.targets)
    heading = ["Column", "Role", "Missing", "Minimum", "Maximum", "Mean", "SD", "Remark"]
    caption = f"The columns, over all {counted(len(table), 'row')}. SD is that of a sample."
    rows = ([facts[at]["name"], facts[at]["role"], *_described(table, roles, at)] for at in order)
    sheet = Sheet.of("columns", caption, heading, rows)
    return sheet if any(sheet.columns[-1].labels) else replace(sheet, columns=sheet.columns[:-1])


def _described(table: Table, roles: Roles, position: int) -> list[Any]:
    column, codes = table.columns[position], roles.sentinels.get(position, ())
    missing, figures, remark = column.missing, [math.nan] * 4, ""
    if column.kind == "number":
        values = without_codes(column.values, codes)
        missing = np.isnan(values)
        if (own := Spread.of(values[~missing])).count:
            sd = own.sd * math.sqrt(own.count / (own.count - 1)) if own.count > 1 else math.nan
            figures = [own.low, own.high, own.mean, sd]
        remark = "; ".join(f"{code:g} is missing" for code in codes)
    elif column.kind == "category":
        remark = f"{len(column.labels):,} {'category' if len(column.labels) == 1 else 'categories'}"
    elif column.kind == "date" and not missing.all():
        ends = np.nanargmin(column.values), np.nanargmax(column.values)
        remark = " to ".join(column.text(int(row)) for row in ends)
    remark = "; ".join(filter(None, [roles.reasons.get(position), remark]))
    return [int(missing.sum()), *figures, remark]


def row_keys(dataset: Dataset) -> tuple[Column, Column]:
    places = np.full(count := len(dataset.table), len(SPLITS), np.int32)
    for at, split in enumerate(SPLITS):
        places[dataset.rows[split]] = at
    titles = (*(TITLES.get(split, "No target") for split in SPLITS), "Unused")
    numbers = Column("Row", "number", np.arange(1.0, count + 1))
    return numbers, Column("Split", "category", places, titles)


def row_sheet(results: Results) -> Sheet:
    """Every row of the data, with its split and the model's answer."""
    model, table, keys = results.model, results.dataset.table, row_keys(results.dataset)
    answers = with_predictions(model, table).columns[len(echo_of(table).columns) :]
    actual, caption = model.encoder.actual(table), "Every row of the data."
    if results.classes:
        columns, figures = _class_columns(results, actual, answers), 3
    else:
        columns, figures = _quantity_columns(results, actual, answers), figures_for(actual)
        caption += " The error is the actual value less the predicted one."
        caption += f" Low and high bound the {LEVEL:.0%} interval." * bool(model.error_bars)
    if model.crossed:
        caption += " The out-of-fold answer is that of networks that never saw the row."
    return Sheet("predictions", caption, (*keys, *columns), len(keys), figures)


def _class_columns(
    results: Results, actual: np.ndarray, answers: tuple[Column, ...]
) -> list[Column]:
    predicted, *probabilities = answers
    right = np.where(actual < 0, -1, actual == predicted.values).astype(np.int32)
    columns = [
        Column("Actual", "category", actual, results.classes),
        replace(predicted, name="Predicted"),
        Column("Correct", "category", right, ("no", "yes")),
    ]
    if crossed := results.found.get(CROSSED):
        values = np.full(len(actual), -1, np.int32)
        values[crossed.rows] = crossed.predicted
        columns.append(Column("Out-of-fold", "category", values, results.classes))
    return columns + probabilities


def _quantity_columns(
    results: Results, actual: np.ndarray, answers: tuple[Column, ...]
) -> list[Column]:
    named, targets = {c.name: c.values for c in answers}, results.model.encoder.targets
    columns = []
    for at, name in enumerate(targets):
        predicted = named[f"predicted {name}"]
        parts = {"Actual": actual[:, at], "Predicted": predicted}
        parts["Error"] = actual[:, at] - predicted
        if results.model.error_bars:
            parts |= {"Low": named[f"low {name}"], "High": named[f"high {name}"]}
        if crossed := results.found.get(CROSSED):
            parts["Out-of-fold"] = np.full(len(actual), np.nan)
            parts["Out-of-fold"][crossed.rows] = crossed.predicted[:, at]
        ending = f" {name}" if len(targets) > 1 else ""
        columns += [Column(title + ending, "number", values) for title, values in parts.items()]
    return columns


def figures_for(actual: np.ndarray) -> int:
    """Values that lie close together, as latitudes do, need more."""
    highs, lows = np.nanmax(actual, axis=0), np.nanmin(actual, axis=0)
    closeness = np.abs(highs) / np.where(highs > lows, highs - lows, np.inf)
    return 4 + int(math.log10(np.clip(closeness.max(), 1, 1e8)))


def as_percent(share: float | None) -> float | None:
    return None if share is None else 100 * share
