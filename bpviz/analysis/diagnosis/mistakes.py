"""Settings that keep a network from fitting. Each is only a suspect until a trial bears it out."""

import math

from bpviz.analysis.diagnosis.case import Case
from bpviz.analysis.diagnosis.finding import Finding
from bpviz.analysis.diagnosis.rates import scaling_remedy
from bpviz.settings import as_text
from bpviz.training.defaults import resolve
from bpviz.training.recipe import batch_rows

_UNUSUAL_BATCH = 8  # times the automatic size


def no_biases(case: Case) -> Finding | None:
    if case.settings.bias or not case.settled:
        return None
    sentence = "The neurons have no biases, so none can shift its function to where the data lie."
    return Finding("no_biases", sentence, "", {"bias": True}, "Turn the biases on")


def frozen(case: Case) -> Finding | None:
    if not (case.settings.freeze and case.settled):
        return None
    sentence = f"The frozen weights ({as_text(case.settings.freeze)}) hold the network back."
    return Finding("frozen", sentence, "", {"freeze": ()}, "Unfreeze them", 0)


def bounded_output(case: Case) -> Finding | None:
    output = case.run.problem.architecture.layers[-1].function
    can_die = math.isfinite(output.dead_below)
    suits = not can_die if case.run.problem.classify else not output.bends
    if suits or not case.settled:
        return None
    sentence = f"The {output.name} output cannot reach the targets."
    remedy = {"output_activation": "linear", "loss": "squared"}
    return Finding("bounded_output", sentence, "", remedy, "Use a linear output")


def unscaled(case: Case) -> Finding | None:
    remedy = scaling_remedy(case)
    if case.settings.scaling == "none" and case.settled:
        remedy["scaling"] = "standard"
    if not remedy:
        return None
    sentence = "The data's values are too large, too small or too uneven to use unscaled."
    return Finding("unscaled", sentence, "", remedy, "Scale the data")


def large_batches(case: Case) -> Finding | None:
    if not (case.usual_rate and case.settled):
        return None
    batch = batch_rows(case.settings, case.run.problem.rows)
    usual = resolve(case.settings.changed(batch_size=None), case.run.dataset).batch_size or batch
    if batch < _UNUSUAL_BATCH * usual:
        return None
    sentence = f"Batches of {batch:,} rows leave too few updates in an epoch."
    return Finding("large_batches", sentence, "", {"batch_size": usual}, "Use smaller batches", 0)


def too_much_decay(case: Case) -> Finding | None:
    if not ((decay := case.settings.in_effect("weight_decay")) and case.settled):
        return None
    sentence = f"A weight decay of {decay:g} holds the weights too close to zero."
    remedy = {"weight_decay": float(f"{min(decay / 100, 1e-3):.2g}")}
    return Finding("too_much_decay", sentence, "", remedy, "Lower the weight decay", 0)


def too_much_l1(case: Case) -> Finding | None:
    if not ((l1 := case.settings.in_effect("l1")) and case.settled):
        return None
    sentence = f"An L1 penalty of {l1:g} pulls weights to zero that the network needs."
    remedy = {"l1": float(f"{min(l1 / 10, 1e-3):.2g}")}
    return Finding("too_much_l1", sentence, "", remedy, "Lower the L1 penalty", 0)


def too_much_dropout(case: Case) -> Finding | None:
    if not ((share := case.settings.in_effect("dropout")) and case.settled):
        return None
    sentence = f"Dropout of {share:.0%} leaves too few neurons to learn with."
    return Finding("too_much_dropout", sentence, "", {"dropout": 0}, "Turn dropout off", 0)
