"""The report's sections, in order."""

from dataclasses import dataclass
from importlib.metadata import version
from importlib.resources import files

from bpviz.analysis.comparison import settings_in_force
from bpviz.analysis.diagnosis import diagnose
from bpviz.analysis.remarks import remarks_on_scores, split_words
from bpviz.analysis.score_text import (
    percent,
)
from bpviz.analysis.verdict import verdict
from bpviz.data.wording import counted, listed
from bpviz.model import Model
from bpviz.project import Project
from bpviz.report.command import repeat_command
from bpviz.report.figures.fonts import font_for
from bpviz.report.figures.plate import Printed
from bpviz.report.formula import Formula, refusal
from bpviz.report.markup import Markup, figure, table, tag
from bpviz.report.results import Results
from bpviz.report.series.results import SeriesResults
from bpviz.report.sheet import Sheet
from bpviz.settings import NAMES, as_text, label
from bpviz.training.crossed import Committee
from bpviz.training.run import Run
from bpviz.training.snapshot import epoch_text

_MOST_ROWS, _MOST_COLUMNS, _MOST_CELLS = 48, 21, 15_000
_FILES = "The folder beside this page has each table and figure as files."
_HEAD = Markup('<meta charset="utf-8"><meta name="viewport" content="width=device-width">')


@dataclass(frozen=True, eq=False)
class Contents:
    """What the page and the folder both hold."""

    method: str
    future: list[Sheet]
    scores: list[Sheet]
    importance: list[Sheet]
    columns: Sheet
    rows: Sheet
    rows_title: str
    figures: list[Printed]
    formula: Formula | None

    @property
    def short_sheets(self) -> list[Sheet]:
        weights = self.formula.sheets if self.formula else []
        return [self.columns, *self.future, *self.scores, *self.importance, *weights]


def page(project: Project, results: Results, contents: Contents) -> str:
    run, model, dataset = results.run, results.model, results.dataset
    title, (command, remark) = dataset.table.name, repeat_command(project)
    first = "first member's " if model.committee else ""

    def figures(section: str) -> Markup:
        own = (each for each in contents.figures if each.plate.section == section)
        return tag("div", *(figure(f.plate.caption, f.files["svg"]) for f in own), class_="pair")

    sections = {
        "Method": [tag("p", contents.method)],
        "Forecast": [*_future(results, contents), figures("Forecast")] if dataset.series else [],
        "Scores": [
            tag("p", split_words(model, dataset)),
            *(_sheet(sheet) for sheet in contents.scores if len(sheet.columns) <= _MOST_COLUMNS),
            *(tag("p", words) for words in remarks_on_scores(model, dataset, results.scores)),
            figures("Scores"),
            *(tag("p", words, class_="quiet") for words in _shortfalls(results)),
        ],
        "Importance": [
            tag("div", _sheet(sheet), figures("Importance"), class_="pair")
            for sheet in contents.importance
        ],
        "Committee": _committee(run.committee) if model.committee and run.committee else [],
        f"{first}Network".capitalize(): [figures("Network")],
        "Formula": _formula(contents.formula, model),
        f"{first}Training".capitalize(): [*_training(run), figures("Training")],
        "Data": [
            _sheet(contents.columns),
            tag("ul", *(tag("li", notice) for notice in dataset.notices), class_="quiet"),
        ],
        contents.rows_title: [_long(contents.rows)],
        f"{first}Settings".capitalize(): [_settings(run)],
        "Repeat this run": [*([tag("pre", command)] if command else []), tag("p", remark)],
    }
    size = counted(model.weight_count, "weight")
    body = [
        tag("h1", title),
        tag("p", f"{model.origin} · {model} · {size}", class_="quiet"),
        tag("p", verdict(model, dataset), class_="verdict"),
        *(tag("p", str(finding), class_="finding") for finding in diagnose(run)),
        *(tag("section", tag("h2", name), *parts) for name, parts in sections.items() if parts),
        tag("footer", f"Made with bpviz {version('bpviz')}. {_FILES}"),
    ]
    style = Markup(files("bpviz.report").joinpath("report.css").read_text("utf-8"))
    head = tag("head", _HEAD, tag("title", f"{title}: bpviz report"), tag("style", style))
    return f"<!DOCTYPE html>\n{tag('html', head, tag('body', tag('main', *body)), lang='en')}\n"


def _sheet(sheet: Sheet, most: int = _MOST_ROWS, kind: str = "") -> Markup:
    caption = sheet.caption
    if len(sheet) > most:
        caption += f" These are the first {most:,} of the {len(sheet):,} in {sheet.name}.csv."
    cells = table(sheet.cells(most), sheet.text_columns)
    return tag("div", tag("p", caption, class_="quiet"), cells, class_=kind)


def _long(sheet: Sheet) -> Markup:
    return _sheet(sheet, _MOST_CELLS // len(sheet.columns), "long")


def _future(results: Results, contents: Contents) -> list[Markup]:
    assert isinstance(results, SeriesResults)
    return [*map(_long, contents.future)] or [tag("p", results.no_future, class_="finding")]


def _shortfalls(results: Results) -> list[str]:
    """What the figures leave out."""
    remarks = results.left_out
    if lacking := [letter for letter in results.letters if not font_for(letter)]:
        remarks.append(
            f"The figures show ? for {listed(lacking)}, which no font on this computer has. "
            "Install one, such as a Noto font, and empty Matplotlib's cache."
        )
    return remarks


def _formula(formula: Formula | None, model: Model) -> list[Markup]:
    if not formula:
        return [tag("p", refusal(model) or "", class_="quiet")]
    return [tag("pre", formula), *map(_sheet, formula.sheets)]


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
    return [tag("p", effort if run.committee else f"{run.outcome()} {effort}"), tag("ul", *changes)]


def _settings(run: Run) -> Markup:
    settings = run.cursor.settings
    values = settings_in_force(run.dataset, settings) if run.dataset.series else dict(settings)
    entries = (
        tag("div", tag("dt", label(name)), tag("dd", f"{as_text(value):.200}"))
        for name in NAMES
        if (value := values[name]) is not None
        and settings.applies(name)
        and (value != () or name == "hidden")
    )
    return tag("dl", *entries, class_="settings")
