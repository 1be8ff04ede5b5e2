"""Writing a report: a page, and beside it a folder of its tables and figures."""

from pathlib import Path

from bpviz.data.table import Progress
from bpviz.files import DataFile, StrPath, check_output, write_bytes
from bpviz.model import Model
from bpviz.project import Project
from bpviz.report import autoencoder
from bpviz.report.document import document, figure_block, taken_in
from bpviz.report.figures import plates_of
from bpviz.report.figures.fonts import font_for
from bpviz.report.figures.plate import printed
from bpviz.report.folder import check_folder, folder_of, write_folder
from bpviz.report.formula import formula_of, refusal
from bpviz.report.latex import escaped
from bpviz.report.method import method
from bpviz.report.page import Contents, page
from bpviz.report.results import Results
from bpviz.report.series import tables as series_tables
from bpviz.report.series.results import SeriesResults
from bpviz.report.tables import column_sheet, importance_sheets, row_sheet, score_sheets
from bpviz.training.run import Run

_TRAINED, _TABLES_DONE, _FIGURES_DONE = 0.1, 0.2, 0.8


def write_report(
    project: Project, path: StrPath, force: bool = False, progress: Progress = lambda share: None
) -> Path:
    """Describe the project's current run, with the weights at its cursor. Returns the folder.

    Everything is made before anything is written, so cancelling leaves the last report whole.
    """
    projects = [DataFile(str(file)) for file in project.stamps if file.exists()]
    kept = [*project.data_files(), *projects]
    check_output(path, kept, force=force)
    check_folder(folder := folder_of(path), kept, force)
    results = _results(project.current, progress)
    contents = _contents(project, results, progress)
    html = page(project, results, contents).encode(errors="replace")
    progress(_FIGURES_DONE)
    files = _files(contents, results.dataset.table.name)
    decimal = project.source.table.dialect.decimal
    files |= {f"{sheet.name}.csv": sheet.csv(decimal) for sheet in contents.short_sheets}
    files[f"{contents.rows.name}.csv"] = contents.rows.csv(
        decimal, lambda share: progress(_FIGURES_DONE + (1 - _FIGURES_DONE) * share)
    )
    write_folder(folder, files, kept, force)
    write_bytes(path, html)
    return folder


def _results(run: Run, progress: Progress) -> Results:
    if run.dataset.series:
        return SeriesResults.of(run, lambda share: progress(_TRAINED * share))
    return Results(run, Model.of(run))


def _contents(project: Project, results: Results, progress: Progress) -> Contents:
    if isinstance(results, SeriesResults):
        future, scores = series_tables.future_sheets(results), series_tables.score_sheets(results)
        rows, rows_title = series_tables.row_sheet(results), "Every forecast"
    elif results.model.encoder.autoencodes:
        future, scores = [], autoencoder.score_sheets(results)
        rows, rows_title = autoencoder.row_sheet(results), "Every row"
    else:
        future, scores = [], score_sheets(results)
        rows, rows_title = row_sheet(results), "Every row"
    progress((_TRAINED + _TABLES_DONE) / 2)
    importance, columns = importance_sheets(results), column_sheet(results.dataset)
    plates, figures = plates_of(results), []
    for at, plate in enumerate(plates):
        progress(_TABLES_DONE + (_FIGURES_DONE - _TABLES_DONE) * at / len(plates))
        figures.append(printed(plate, results.letters))
    formula = None if refusal(results.model) else formula_of(results.model)
    words = method(project, results)
    return Contents(words, future, scores, importance, columns, rows, rows_title, figures, formula)


def _files(contents: Contents, title: str) -> dict[str, bytes]:
    formula = contents.formula
    tables = [contents.columns, *contents.future, *contents.scores, *contents.importance]
    weights = formula.sheets if formula else []
    sheets = [*contents.short_sheets, contents.rows]
    texts = {"method.txt": contents.method, "method.tex": escaped(contents.method)}
    texts |= {"formula.txt": formula.text, "formula.tex": formula.latex} if formula else {}
    texts |= {f"{sheet.name}.tex": sheet.latex() for sheet in sheets if sheet.fits_print}
    files = {name: f"{text.rstrip()}\n".encode(errors="replace") for name, text in texts.items()}

    def inputs(names: list[str]) -> list[str]:
        return [taken_in(name) for name in names if f"{name}.tex" in texts]

    blocks = [figure_block(each.plate.name, each.plate.caption) for each in contents.figures]
    sections = {
        "Method": inputs(["method"]),
        "Tables": inputs([sheet.name for sheet in tables]),
        "Formula": inputs(["formula", *(sheet.name for sheet in weights)]),
        "Figures": blocks,
        contents.rows_title: inputs([contents.rows.name]),
    }
    files["results.tex"] = document(title, sections, files, font_for).encode(errors="replace")
    for figure in contents.figures:
        files |= {f"{figure.plate.name}.{kind}": file for kind, file in figure.files.items()}
    return files
