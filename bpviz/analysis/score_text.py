"""Scores and summaries as people read them."""

from typing import Any

from bpviz.data.wording import counted

SPLIT_TITLES = {
    "train": "Training", "validation": "Validation", "cross_validation": "Out-of-fold",
    "test": "Test",
}  # fmt: skip
COLUMN_TEXT = (1, 2, 3, 6)  # the cells of `column_table` that hold words
MEASURE_TITLES = {
    "accuracy": "accuracy", "f1": "F1", "rmse": "RMSE", "mean_r2": "mean R²", "mae": "MAE",
    "mase": "MASE",
}  # fmt: skip
_UNDEFINED = "–"
_ERRORS = {"rmse": "RMSE", "mae": "MAE", "r2": "R²"}
_DISTANCES = {"mean": "Mean", "median": "Median", "p95": "95%"}
REBUILDING_TITLES = {
    "rmse": "RMSE", "pca_rmse": "PCA's RMSE", "mean_rmse": "Mean's RMSE", "r2": "R²",
    "pca_r2": "PCA's R²",
}  # fmt: skip
_MOST_TARGETS = 12


def number(value: float | None, figures: int = 4) -> str:
    """Without an exponent where plain digits do. A year must not read 1,954."""
    if value is None:
        return _UNDEFINED
    if not 10 ** (figures - 1) <= abs(value) < 1e9:
        return f"{value:.{figures}g}"
    return f"{value:,.0f}" if abs(round(value)) >= 10_000 else f"{value:.0f}"


def tick_text(value: float) -> str:
    """Every digit of a round value on an axis."""
    return number(value, 4 if 1000 <= abs(value) < 1e9 and float(value).is_integer() else 9)


def percent(share: float | None) -> str:
    """Never rounded up to a perfect score."""
    if share is None:
        return _UNDEFINED
    return f"{min(share, 0.999) if share < 1 else share:.1%}"


def measure_text(measure: str, value: float | None) -> str:
    return percent(value) if measure == "accuracy" else number(value, 3 if measure == "f1" else 4)


def interval_text(score: dict[str, Any]) -> str:
    """Of a cross-validated score, as in `RMSE 4.12 (95% interval: 3.8 to 4.5)`."""
    if "interval" not in score:  # a forecast's
        return f"MAE {number(score['mae'])}"
    measure = score["measure"]
    low, high = (percent(x) if measure == "accuracy" else number(x, 3) for x in score["interval"])
    value = measure_text(measure, score.get(measure))
    return f"{MEASURE_TITLES[measure]} {value} (95% interval: {low} to {high})"


def score_table(scores: dict[str, dict[str, Any]]) -> list[list[str]]:
    """A heading row, then a row for each measure with a cell for each split."""
    columns = [_cells(score) for score in scores.values()]
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    return [["", *(SPLIT_TITLES[split] for split in scores)], *rows]


def class_table(score: dict[str, Any]) -> list[list[str]]:
    """A heading row, then a row for each class of one split."""
    return [["Class", "Rows", "Recall", "Precision", "F1", "AUC"]] + [
        [
            *(name, f"{own['rows']:,}", percent(own["recall"] if own["rows"] else None)),
            percent(own["precision"] if own["found"] + own["false_alarms"] else None),
            *(number(own["f1"], 3), number(own["auc"], 3)),
        ]
        for name, own in score["classes"].items()
    ]


def column_score_table(score: dict[str, Any]) -> list[list[str]]:
    """A heading row, then a row for each column that an autoencoder rebuilds."""
    keys = "rmse", "r2", "pca_r2"
    rows = [
        [name, *(number(own[key], 3) for key in keys)] for name, own in score["columns"].items()
    ]
    return [["Column", *(REBUILDING_TITLES[key] for key in keys)], *rows]


def column_table(columns: list[dict[str, Any]]) -> list[list[str]]:
    """A heading row, then a row for each column of a data summary."""
    rows = [["", "Column", "Kind", "Role", "Missing", "Mean", "Remark"]]
    for position, column in enumerate(columns, 1):
        sentinels = f"{column['sentinels']:,} sentinels" if column.get("sentinels") else ""
        remark = "; ".join(filter(None, [column.get("reason"), sentinels]))
        words = [str(position), column["name"], column["kind"], column["role"]]
        rows.append([*words, f"{column['missing']:,}", number(column.get("mean")), remark])
    return rows


def rare_class_text(score: dict[str, Any]) -> str:
    """As in `finds 18 of 40 'fault' rows, with 3 false alarms`."""
    name, (rows, found, false_alarms) = score["rare_class"], _rare_counts(score)
    alarms = counted(false_alarms, "false alarm")
    if not rows:
        return f"has no '{name}' row to find, and gives {alarms}"
    return f"finds {found:,} of {rows:,} '{name}' {'row' if rows == 1 else 'rows'}, with {alarms}"


def _rare_counts(score: dict[str, Any]) -> list[int]:
    own = score["classes"].get(score["rare_class"], {})
    return [own.get(key, 0) for key in ("rows", "found", "false_alarms")]


def _cells(score: dict[str, Any]) -> dict[str, str]:
    if "baselines" in score:
        errors = {MEASURE_TITLES[key]: number(score[key]) for key in ("mae", "rmse", "mase")}
        others = {f"MAE, {way}": number(error) for way, error in score["baselines"].items()}
        return {"Origins": f"{score['rows']:,}", **errors, **others}
    if "mean_rmse" in score:
        own = {
            title: number(score[key]) for key, title in REBUILDING_TITLES.items() if key in score
        }
        return {"Rows": f"{score['rows']:,}", **own}
    own = _class_cells(score) if "accuracy" in score else _quantity_cells(score)
    return {"Rows": f"{score['rows']:,}", **own}


def _class_cells(score: dict[str, Any]) -> dict[str, str]:
    accuracy = {"Accuracy": percent(score["accuracy"])}
    if "rare_class" not in score:
        means = {f"Mean {key} of classes": percent(score[key]) for key in ("precision", "recall")}
        ranks = {"Mean F1 of classes": number(score["f1"], 3), "Mean AUC": number(score["auc"], 3)}
        return accuracy | means | ranks
    name, (rows, found, false_alarms) = score["rare_class"], _rare_counts(score)
    answered = found + false_alarms
    return {
        f"'{name}' found": f"{found:,} of {rows:,}",
        f"Recall of '{name}'": percent(found / rows if rows else None),
        f"Precision of '{name}'": percent(found / answered if answered else None),
        f"F1 of '{name}'": number(score["f1"], 3),
        "AUC": number(score["auc"], 3),
        **accuracy,
    }


def _quantity_cells(score: dict[str, Any]) -> dict[str, str]:
    targets = score["targets"]
    cells: dict[str, str] = {}
    if len(targets) == 1:
        return {title: number(score[key]) for key, title in _ERRORS.items()}
    if distance := score.get("distance"):
        unit = f" ({distance['unit']})" if 0 < len(distance["unit"]) < 4 else ""
        cells |= {f"{t} distance{unit}": number(distance[key]) for key, t in _DISTANCES.items()}
    else:
        cells["Mean R² of targets"] = number(score["mean_r2"])
    if distance or len(targets) > _MOST_TARGETS:
        cells |= {f"Pooled {title}": number(score[key]) for key, title in _ERRORS.items()}
    if len(targets) <= _MOST_TARGETS:
        for name, own in targets.items():
            cells |= {f"{title} of {name}": number(own[key]) for key, title in _ERRORS.items()}
    return cells
