"""The tables in which an autoencoder's report differs."""

from bpviz.analysis.reconstruction import unit_words
from bpviz.analysis.score_text import REBUILDING_TITLES
from bpviz.jobs.predicting import code_columns
from bpviz.report.results import TITLES, Results, rows_of
from bpviz.report.sheet import Sheet
from bpviz.report.tables import row_keys


def score_sheets(results: Results) -> list[Sheet]:
    scores, unit = results.scores, unit_words(results.model.encoder)
    rows = (
        [TITLES[s], scores[s]["rows"], *map(scores[s].get, REBUILDING_TITLES)]
        for s in results.splits
    )
    caption = f"Errors of reconstruction, {unit}. PCA has as many components as the code."
    sheets = [Sheet.of("scores", caption, ["Split", "Rows", *REBUILDING_TITLES.values()], rows)]
    if columns := scores[results.fairest]["columns"]:
        rows = ([name, *map(own.get, REBUILDING_TITLES)] for name, own in columns.items())
        caption = f"The {rows_of(results.fairest)} by column, each in its own unit."
        sheets.append(Sheet.of("by-column", caption, ["Column", *REBUILDING_TITLES.values()], rows))
    return sheets


def row_sheet(results: Results) -> Sheet:
    keys, model = row_keys(results.dataset), results.model
    caption = (
        f"Every row of the data, with its code. Its error is an RMSE, {unit_words(model.encoder)}."
    )
    return Sheet("codes", caption, (*keys, *code_columns(model, results.dataset.table)), len(keys))
