"""Scores and summaries as people read them."""

from typing import Any

SPLIT_TITLES = {"train": "Training", "validation": "Validation", "test": "Test"}
COLUMN_TEXT = (1, 2, 3, 6)  # the cells of `column_table` that hold words
MEASURE_TITLES = {"accuracy": "accuracy", "rmse": "RMSE", "mean_r2": "mean R²"}
_UNDEFINED = "–"
_ERRORS = {"rmse": "RMSE", "mae": "MAE", "r2": "R²"}
_DISTANCES = {"mean": "Mean", "median": "Median", "p95": "95%"}
_MOST_TARGETS = 12


def number(value: float | None) -> str:
    if value is None:
        return _UNDEFINED
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e9 else f"{value:.4g}"


def percent(share: float | None) -> str:
    """Never rounded up to a perfect score."""
    if share is None:
        return _UNDEFINED
    return f"{min(share, 0.999) if share < 1 else share:.1%}"


def measure_text(measure: str, value: float | None) -> str:
    return percent(value) if measure == "accuracy" else number(value)


def score_table(scores: dict[str, dict[str, Any]]) -> list[list[str]]:
    """A heading row, then a row for each measure with a cell for each split."""
    columns = [_cells(score) for score in scores.values()]
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    return [["", *(SPLIT_TITLES[split] for split in scores)], *rows]


def column_table(columns: list[dict[str, Any]]) -> list[list[str]]:
    """A heading row, then a row for each column of a data summary."""
    rows = [["", "Column", "Kind", "Role", "Missing", "Mean", "Remark"]]
    for position, column in enumerate(columns, 1):
        sentinels = f"{column['sentinels']:,} sentinels" if column.get("sentinels") else ""
        remark = "; ".join(filter(None, [column.get("reason"), sentinels]))
        words = [str(position), column["name"], column["kind"], column["role"]]
        rows.append([*words, f"{column['missing']:,}", number(column.get("mean")), remark])
    return rows


def _cells(score: dict[str, Any]) -> dict[str, str]:
    cells = {"Rows": f"{score['rows']:,}"}
    if "accuracy" in score:
        return cells | {
            k.capitalize(): percent(score[k]) for k in ("accuracy", "precision", "recall")
        }
    if distance := score.get("distance"):
        unit = f" ({distance['unit']})" if 0 < len(distance["unit"]) < 4 else ""
        cells |= {f"{t} distance{unit}": number(distance[key]) for key, t in _DISTANCES.items()}
    if distance or not 1 < len(score["targets"]) <= _MOST_TARGETS:
        cells |= {title: number(score[key]) for key, title in _ERRORS.items()}
    if 1 < len(score["targets"]) <= _MOST_TARGETS:
        for name, own in score["targets"].items():
            cells |= {f"{title} of {name}": number(own[key]) for key, title in _ERRORS.items()}
    return cells
