"""The report's sections, in order."""

from importlib.metadata import version
from importlib.resources import files

from bpviz.analysis.diagnosis import diagnose
from bpviz.analysis.remarks import remarks_on_scores, split_words
from bpviz.analysis.score_text import (
    COLUMN_TEXT,
    SPLIT_TITLES,
    class_table,
    column_table,
    percent,
    score_table,
)
from bpviz.analysis.scores import confusion, held_out, predictions, scores, scores_of
from bpviz.analysis.verdict import verdict
from bpviz.data.dataset import Dataset
from bpviz.data.summary import summarise
from bpviz.data.wording import counted, quoted
from bpviz.files import StrPath, atomic_write
from bpviz.model import Model
from bpviz.project import Project
from bpviz.report.charts import curve_figures, scatter_figure
from bpviz.report.command import repeat_command
from bpviz.report.markup import Markup, table, tag
from bpviz.report.network import network_figure
from bpviz.settings import NAMES, as_text, label
from bpviz.training.crossed import Committee
from bpviz.training.run import Run
from bpviz.training.snapshot import epoch_text

_MOST_COLUMNS, _MOST_CLASSES, _MOST_TARGETS = 40, 20, 4
_HEAD = Markup('<meta charset="utf-8"><meta name="viewport" content="width=device-width">')


def write_report(project: Project, path: StrPath) -> None:
    """Describe the project's current run, with the weights at its cursor."""
    run, model = project.current, Model.of(project.current)
    title, (command, remark) = run.dataset.table.name, repeat_command(project)
    found, first = scores(model, run.dataset), "first member's " if model.committee else ""
    sections = {
        "Scores": [
            tag("p", split_words(model, run.dataset)),
            table(score_table(found)),
            *(tag("p", sentence) for sentence in remarks_on_scores(model, run.dataset, found)),
            _answers(model, run.dataset),
        ],
        **({"Committee": _committee(run.committee)} if model.committee and run.committee else {}),
        f"{first}Network".capitalize(): [network_figure(model)],
        f"{first}Training".capitalize(): _training(run),
        "Data": _data(project),
        f"{first}Settings".capitalize(): [_settings(run)],
        "Repeat this run": [*([tag("pre", command)] if command else []), tag("p", remark)],
    }
    size = counted(model.weight_count, "weight")
    body = [
        tag("h1", title),
        tag("p", f"{model.origin} · {model} · {size}", class_="quiet"),
        tag("p", verdict(model, run.dataset), class_="verdict"),
        *(tag("p", str(finding), class_="finding") for finding in diagnose(run)),
        *(tag("section", tag("h2", name), *parts) for name, parts in sections.items()),
        tag("footer", f"Made with bpviz {version('bpviz')}."),
    ]
    style = Markup(files("bpviz.report").joinpath("report.css").read_text("utf-8"))
    head = tag("head", _HEAD, tag("title", f"{title}: bpviz report"), tag("style", style))
    page = tag("html", head, tag("body", tag("main", *body)), lang="en")
    with atomic_write(path) as file:
        file.write(f"<!DOCTYPE html>\n{page}\n".encode(errors="replace"))


def _answers(model: Model, dataset: Dataset) -> Markup:
    split, encoder = held_out(model, dataset), model.encoder
    found, rows = predictions(model, dataset, split), f"{SPLIT_TITLES[split]} rows"
    if encoder.task == "regress":
        charts = (
            scatter_figure(f"{rows}, {name}", found.actual[:, at], found.predicted[:, at])
            for at, name in enumerate(encoder.targets[:_MOST_TARGETS])
        )
        return tag("div", *charts, class_="pair")
    if len(encoder.classes) > _MOST_CLASSES:
        return Markup()
    counts = zip(encoder.classes, confusion(found, len(encoder.classes)), strict=True)
    lines = [[name, *(f"{count:,}" if count else "·" for count in line)] for name, line in counts]
    heading = ["Actual ↓ Predicted →", *encoder.classes]
    figures = table(class_table(scores_of(found, dataset)))
    return tag("div", tag("h3", f"{rows} by class"), table([heading, *lines]), figures)


def _committee(committee: Committee) -> list[Markup]:
    members = [
        [seat.run.name, str(seat.run.problem.architecture), f"{seat.share:.0%}"]
        for seat in committee.seats
    ]
    recipes = [
        [each.title, percent(each.error), str(each.folds), f"{each.share:.0%}"]
        for each in sorted(committee.placings, key=lambda each: (each.error is None, each.error))
    ]
    return [
        tag("p", f"{committee.outcome} The answer is their mean, weighted by their shares."),
        table([["Member", "Network", "Share"], *members], (0, 1)),
        tag("h3", f"The recipes of {committee.effort} effort"),
        table([["Recipe", "Error, of guessing's", "Folds", "Share"], *recipes]),
    ]


def _training(run: Run) -> list[Markup]:
    changes = (
        tag("li", f"Epoch {epoch_text(change.seen / run.problem.rows)}: {change.text}")
        for change in run.history.changes
    )
    effort = f"{counted(run.latest.updates, 'update')} took {run.stopwatch.seconds:.2f} s."
    curves = tag("div", *curve_figures(run), class_="pair")
    return [
        tag("p", effort if run.committee else f"{run.outcome()} {effort}"),
        tag("ul", *changes),
        curves,
    ]


def _data(project: Project) -> list[Markup]:
    dataset = project.current.dataset
    summary = summarise(project.source.table, dataset.roles)
    heading, *lines = column_table(summary["columns"])
    if len(lines) > _MOST_COLUMNS:
        rare = sorted(range(len(lines)), key=lambda at: dataset.roles.role(at) == "input")
        lines = [lines[at] for at in sorted(rare[:_MOST_COLUMNS])]
    left_out = len(summary["columns"]) - len(lines)
    shape = f"{counted(summary['rows'], 'row')} and {counted(len(summary['columns']), 'column')}"
    return [
        tag("p", f"{shape}, to predict {quoted(dataset.encoder.targets)}."),
        table([heading, *lines], COLUMN_TEXT),
        tag("p", f"{left_out:,} more columns are not listed." if left_out else "", class_="quiet"),
        tag("ul", *(tag("li", notice) for notice in dataset.notices), class_="quiet"),
    ]


def _settings(run: Run) -> Markup:
    settings = run.cursor.settings
    entries = (
        tag("div", tag("dt", label(name)), tag("dd", f"{as_text(value):.200}"))
        for name in NAMES
        if (value := getattr(settings, name)) is not None
        and settings.applies(name)
        and (value != () or name == "hidden")
    )
    return tag("dl", *entries, class_="settings")
