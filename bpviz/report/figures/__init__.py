"""Figures for print, one column wide. The page shows the same ones."""

from bpviz.report.figures.classes import class_plates
from bpviz.report.figures.codes import code_plates
from bpviz.report.figures.courses import course_plates
from bpviz.report.figures.forecast_errors import error_plates
from bpviz.report.figures.importance import importance_plates
from bpviz.report.figures.network import network_plate
from bpviz.report.figures.plate import Plate
from bpviz.report.figures.quantities import quantity_plates
from bpviz.report.figures.training import training_plates
from bpviz.report.results import Results
from bpviz.report.series.results import SeriesResults


def plates_of(results: Results) -> list[Plate]:
    if isinstance(results, SeriesResults):
        answers = [*error_plates(results), *course_plates(results)]
    elif results.model.encoder.autoencodes:
        answers = code_plates(results)
    else:
        answers = class_plates(results) if results.classes else quantity_plates(results)
    return [
        *answers,
        *importance_plates(results),
        *training_plates(results),
        network_plate(results.model),
    ]
