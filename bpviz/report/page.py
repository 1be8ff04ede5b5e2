"""The report's sections, in order."""

from importlib.metadata import version
from importlib.resources import files

from bpviz.analysis.diagnosis import diagnose
from bpviz.analysis.score_text import COLUMN_TEXT, SPLIT_TITLES, column_table, score_table
from bpviz.analysis.scores import confusion, held_out, predictions, scores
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
from bpviz.training.run import Run
from bpviz.training.snapshot import epoch_text

_MOST_COLUMNS, _MOST_CLASSES, _MOST_TARGETS = 40, 20, 4
_HEAD = Markup('<meta charset="utf-8"><meta name="viewport" content="width=device-width">')


def write_report(project: Project, path: StrPath) -> None:
    """Describe the project's current run, with the weights at its cursor."""
    run, model = project.current, Model.of(project.current)
    title, (command, remark) = run.dataset.table.name, repeat_command(project)
    sections = {
        "Scores": [
            tag("p", run.dataset.split_words),
            table(score_table(scores(model, run.dataset))),
            _answers(model, run.dataset),
        ],
        "Network": [network_figure(model)],
        "Training": _training(run),
        "Data": _data(project),
        "Settings": [_settings(run)],
        "Repeat this run": [*([tag("pre", command)] if command else []), tag("p", remark)],
    }
    size = counted(model.network.architecture.weight_count, "weight")
    body = [
        tag("h1", title),
        tag("p", f"{model.origin} · network {model} · {size}", class_="quiet"),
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
    return tag("div", tag("h3", f"{rows} by class"), table([heading, *lines]))


def _training(run: Run) -> list[Markup]:
    changes = (
        tag("li", f"Epoch {epoch_text(change.seen / run.problem.rows)}: {change.text}")
        for change in run.history.changes
    )
    effort = f"{counted(run.latest.updates, 'update')} took {run.stopwatch.seconds:.2f} s."
    curves = tag("div", *curve_figures(run), class_="pair")
    return [tag("p", f"{run.outcome()} {effort}"), tag("ul", *changes), curves]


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
