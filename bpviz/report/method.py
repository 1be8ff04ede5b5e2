"""A paragraph of method, in which each sentence rests on what the run records."""

import re
from importlib.metadata import version

from bpviz.analysis.reconstruction import unit_words
from bpviz.analysis.sparsity import zero_words
from bpviz.data.dataset import Dataset
from bpviz.data.wording import counted, listed, quoted
from bpviz.jobs.fitting.chosen import is_distilled
from bpviz.model import Model
from bpviz.model.error_bars import LEVEL
from bpviz.network.activations import ACTIVATIONS
from bpviz.network.architecture import Architecture
from bpviz.network.losses import LOSSES
from bpviz.project import Project
from bpviz.report.results import Results
from bpviz.report.series.method import after_fitting, before_fitting
from bpviz.report.series.results import SeriesResults
from bpviz.settings import Settings, as_text
from bpviz.training.crossed import Committee
from bpviz.training.ending import goes_back_to_best
from bpviz.training.optimizers import optimizer_of
from bpviz.training.recipe import batch_rows
from bpviz.training.run import Run
from bpviz.training.snapshot import epoch_text
from bpviz.training.starting import first_weights

_MOST_NAMED = 12
_ADVICE = re.compile(r" To predict for these same ones, .*?\(use\)\.")  # for the user, not a reader
_RANGES = {"unit": "0 to 1", "symmetric": "−1 to 1", "soft": "0.01 to 1"}
_METHODS = {
    "sgd": "gradient descent",
    "momentum": "gradient descent with momentum",
    "adaptive": "gradient descent with a variable learning rate",
    "rprop": "resilient back-propagation (Rprop)",
    "cg": "conjugate gradients",
}
_STARTS = {"glorot": "Glorot", "he": "He", "lecun": "LeCun", "nguyen_widrow": "Nguyen-Widrow"}
_SCHEDULES = {
    "step": "multiplied by {factor:g} every {every} epochs",
    "plateau": "multiplied by {factor:g} after {every} epochs without progress",
    "inverse": "falling so as to halve in the first {every} epochs",
    "cosine": "falling to 0 along a cosine",
}


def method(project: Project, results: Results) -> str:
    run, model = results.run, results.model
    if isinstance(results, SeriesResults):
        before, after = before_fitting(results.series), after_fitting(results)
    else:
        before, after = [*_data(run.dataset), *_split(run.dataset)], _answering(run, model)
    if model.committee and run.committee:
        fitting = _committee(run.committee)
    else:
        fitting = [_network(model.network.architecture), *_training(run)]
    sentences = [
        *before,
        *_coding(run, model),
        *fitting,
        *after,
        _comparisons(project),
        f"The software is bpviz {version('bpviz')}.",
    ]
    return " ".join(filter(None, sentences))


def _data(dataset: Dataset) -> list[str]:
    encoder, known = dataset.encoder, _sizes(dataset)
    used = [encoder.inputs[at].name for at in sorted(encoder.used)]
    inputs = f"{counted(len(used), 'input')} ({listed(used, _MOST_NAMED)})"
    if encoder.image:
        inputs = "pictures of {}×{} pixels".format(*encoder.image)
    aim = quoted(encoder.targets, _MOST_NAMED)
    aim += f", one of {len(encoder.classes):,} classes," if encoder.classes else ""
    job = f"predicts {aim} from {inputs}"
    if encoder.autoencodes:
        job = f"is an autoencoder, which rebuilds {inputs} from its narrowest layer"
        job += f"; it never sees '{encoder.label}'" * bool(encoder.label)
    others = len(dataset.table) - sum(known.values())
    return [
        f"The data ({dataset.table.name}) have {counted(len(dataset.table), 'row')}, and the "
        f"model {job}.",
        f"Rows without a usable target ({others:,}) are left out." if others else "",
    ]


def _sizes(dataset: Dataset) -> dict[str, int]:
    uses = {"train": "training", "validation": "validation", "test": "testing"}
    return {use: len(dataset.rows[s]) for s, use in uses.items() if len(dataset.rows[s])}


def _split(dataset: Dataset) -> list[str]:
    sizes = _sizes(dataset)
    if len(sizes) == 1:
        return ["All rows with a target are used for training."]
    total = sum(sizes.values())
    parts = [f"{count:,} ({count / total:.0%}) for {use}" for use, count in sizes.items()]
    together = any(notice.endswith("repeats stay in one split.") for notice in dataset.notices)
    repeats = "Rows with the same inputs stay in one split." * together
    return [f"The rows are divided into {listed(parts)}.", *_holding(dataset), repeats]


def _holding(dataset: Dataset) -> list[str]:
    doubt = dataset.division.doubt
    return [
        _ADVICE.sub("", dataset.division.reason),
        f"The held-out scores may be optimistic: {doubt}." if doubt else "",
    ]


def _coding(run: Run, model: Model) -> list[str]:
    dataset, encoder = run.dataset, model.encoder
    plain = [f for f in encoder.features if f.op == "value"]
    steps = []
    if any((f.offset, f.scale) != (0, 1) for f in plain):
        if dataset.past:
            steps.append("numeric inputs keep the scaling of the imported network")
        elif span := _RANGES.get(run.settings.scaling or ("unit" if encoder.image else "")):
            steps.append(f"numeric inputs are scaled so that the training rows span {span}")
        elif all(not f.scale or f.offset == encoder.inputs[f.source].typical for f in plain):
            steps.append("numeric inputs are standardised on the training rows")
        else:
            steps.append("numeric inputs are shifted and scaled by the training rows' statistics")
    elif plain:
        steps.append("numeric inputs are used as given")
    if any(source.kind == "category" for source in encoder.inputs):
        steps.append("categories are one-hot coded")
    if any(f.op == "sin" for f in encoder.features):
        steps.append("the cycles of dates enter as sines and cosines")
    if further := [f.name for f in encoder.features if f.is_further]:
        off = listed([encoder.inputs[at].name for at in encoder.only_further], _MOST_NAMED)
        steps.append(
            f"further inputs ({listed(further, _MOST_NAMED)}) are worked out from the raw values "
            f"before any scaling{off and f', and take the place of {off}'}"
        )
    columns, roles = encoder.align(dataset.table), dataset.roles
    coded = {f.source for f in plain if encoder.inputs[f.source].sentinels}
    gapped = [f for f in plain if columns[f.source].missing.any()]
    if roles.replacement is None:
        gapped += [f for f in plain if f.source in coded]
    elif coded:
        steps.append(f"codes for no reading become {roles.replacement:g}")
    if gapped:
        means = all(f.fill == encoder.inputs[f.source].typical for f in gapped)
        steps.append(f"missing numbers take {'the training mean' if means else 'a fixed value'}")
    logs = [bool(member.encoder.log_shift) for member in model.members]
    if any(logs):
        steps.append(
            f"the target is learnt as its logarithm{'' if all(logs) else ' by some members'}"
        )
    if encoder.autoencodes:
        steps.append(f"errors are measured {unit_words(encoder)}, over the cells that are filled")
    elif not encoder.framing and set(encoder.target_scale) - {1}:
        steps.append("targets are rescaled for training, and all results are in their own units")
    sentence = "; ".join(steps)
    return [f"{sentence[:1].upper()}{sentence[1:]}."] if steps else []


def _network(architecture: Architecture) -> str:
    *hidden, output = (layer for layer in architecture.layers if layer.word or layer.has_weights)
    parts = [
        f"{each.title} ({ACTIVATIONS[each.activation].title})" if each.has_weights else each.title
        for each in hidden
    ]
    inside = "no hidden layer"
    if hidden:
        inside = f"{'hidden layers' if hidden[1:] else 'a hidden layer'} of {listed(parts, 64)}"
    if output.activation == "step" and not hidden:
        bias = "a bias" if architecture.bias else "no bias"
        weights = counted(architecture.inputs, "weight")
        return f"The model is a perceptron: one neuron with {weights}, {bias} and a step output."
    kind = "convolutional" if architecture.convolutional else "feed-forward"
    numbers = "weights and biases" if architecture.bias else "weights, and no biases"
    return (
        f"The model is a {kind} neural network ({architecture}) with {inside}, and "
        f"{counted(output.units, f'{ACTIVATIONS[output.activation].title} output')}; in all it has "
        f"{architecture.weight_count:,} {numbers}."
    )


def _training(run: Run) -> list[str]:
    if is_distilled(run) and run.crossed and run.crossed.seen == run.cursor.seen:
        return [
            "It is distilled: trained to imitate a committee of networks, chosen by "
            "cross-validation, on the training rows and on rows made up between them."
        ]
    first, cursor = run.history.snapshots[0], run.cursor
    settings = first.settings
    drawn = _STARTS.get(settings.init or "", f"'{settings.init}'")
    how = f"by {drawn} initialisation"
    if run.problem.has_steps:
        how = "so that the first layer has steps where the training rows show changes"
    start = f"Its first weights are set {how} (seed {settings.seed})."
    if run.dataset.past:
        start = "It starts from the weights of a network that was trained before."
    elif settings.initial_weights or (first_weights(run.problem, settings) != first.weights).any():
        start = "It starts from given weights, and not from random ones."
    diverged = run.latest.stopped == "diverged"
    if not cursor.updates and (diverged or not run.latest.updates):
        tried = "Training diverges, so these" if diverged else "These"
        return [start, f"{tried} weights are used without any training."]
    changes = [
        f"at epoch {epoch_text(change.seen / run.problem.rows)}, {change.text}"
        for change in run.history.changes
        if 0 < change.seen <= cursor.seen
    ]
    zeros = zero_words(run.problem.architecture, cursor.weights, cursor.settings)
    return [
        start,
        _recipe(settings, run.problem.rows),
        f"Changes are made by hand: {'; '.join(changes)}." if changes else "",
        _ending(run),
        f"That leaves {zeros}." if zeros else "",
    ]


def _recipe(settings: Settings, rows: int) -> str:
    def used(name: str) -> bool:
        return settings.applies(name) and bool(getattr(settings, name))

    details = []
    if used("learning_rate"):
        rate = f"learning rate {settings.learning_rate:g}"
        course = _SCHEDULES.get(settings.schedule or "", "") if used("schedule") else ""
        course = course.format(factor=settings.schedule_factor, every=settings.schedule_every)
        adapts = course or not settings.applies("schedule")
        details.append(", ".join(filter(None, [f"{'initial ' * bool(adapts)}{rate}", course])))
    if used("momentum"):
        early = f" ({settings.momentum_start:g} before update {settings.momentum_switch:,})"
        details.append(f"momentum {settings.momentum:g}{early * used('momentum_switch')}")
    if settings.is_perceptron:
        details += ["one row at a time", *_frozen(settings)]
        return f"It is trained by the perceptron rule ({'; '.join(details)})."
    batch = batch_rows(settings, rows)
    details.append("full batch" if batch >= rows else f"batches of {counted(batch, 'row')}")
    if used("weight_decay"):
        details.append(f"weight decay {settings.weight_decay:g}")
    if used("l1"):
        details.append(f"an L1 penalty of {settings.l1:g}")
    if used("dropout"):
        details.append(f"dropout of {100 * settings.dropout:g}% in the dense hidden layers")
    if settings.class_weight != "none":
        details.append("classes weighted equally")
    details += _frozen(settings)
    if used("rule") and settings.rule != "exact":
        details.append("Rashid's rule in place of the exact gradient")
    name = _METHODS.get(settings.optimizer or "", optimizer_of(settings).title)
    loss = LOSSES[settings.loss or "squared"].title
    return (
        f"It is trained by back-propagation to minimise {loss}, with {name} ({'; '.join(details)})."
    )


def _frozen(settings: Settings) -> list[str]:
    return [f"frozen: {as_text(settings.freeze)}"] if settings.freeze else []


def _ending(run: Run) -> str:
    latest, cursor = run.latest, run.cursor
    settings, epoch = latest.settings, epoch_text(latest.epoch)
    watched = "validation" if run.problem.validation_rows else "training"
    how = {
        None: f"is interrupted at epoch {epoch}",
        "epochs": f"runs for {epoch} {'epoch' if epoch == '1' else 'epochs'}",
        "patience": f"stops at epoch {epoch}, after "
        f"{counted(settings.patience or 0, 'epoch')} without a lower {watched} error",
        "rise": f"stops at epoch {epoch}, when the {watched} error rises by {settings.rise:.0%}",
        "goal": f"stops at epoch {epoch}, when the error reaches {settings.goal}",
        "converged": f"converges at epoch {epoch}",
        "diverged": f"diverges at epoch {epoch}",
    }[latest.stopped]
    if settings.is_perceptron and latest.stopped == "converged":
        how = f"stops at epoch {epoch}, when no training row is wrong"
    elif settings.is_perceptron and latest.stopped == "epochs":
        how += " without separating the classes"
    kept = f"the weights of epoch {epoch_text(cursor.epoch)}"
    if goes_back_to_best(run.problem, latest) and run.rests_on(cursor):
        since = " since the last change" * any(change.seen for change in run.history.changes)
        kept += f", which have the lowest {watched} error{since},"
    elif cursor.seen == latest.seen:
        kept = "the last weights"
    return f"Training {how}, and {kept} are used."


def _committee(committee: Committee) -> list[str]:
    runs = [seat.run for seat in committee.seats]
    shapes = list(dict.fromkeys(str(run.problem.architecture) for run in runs))
    methods = list(dict.fromkeys(optimizer_of(run.settings).title for run in runs))
    fewest, most = (epoch_text(end(run.latest.epoch for run in runs)) for end in (min, max))
    tried = counted(sum(placing.folds > 0 for placing in committee.placings), "recipe")
    early = "" if committee.complete else ", in a search that is stopped early"
    model = f"The model is the weighted mean of {len(runs)} neural networks ({listed(shapes, 16)})."
    rewound = any(run.cursor.seen < run.latest.seen for run in runs)
    kept = ", and keeps the weights that have the lowest validation error" * rewound
    return [
        model if runs[1:] else _network(runs[0].problem.architecture),
        f"Cross-validation chooses among {tried} for a network and its training{early} "
        f"(seed {committee.asked.seed}).",
        f"{'Each network' if runs[1:] else 'The network'} is then trained on all the training rows "
        f"by back-propagation with {listed(methods)}, for "
        f"{most if fewest == most else f'{fewest} to {most}'} epochs{kept}.",
    ]


def _answering(run: Run, model: Model) -> list[str]:
    sentences, dataset, encoder = [], run.dataset, model.encoder
    untested = not len(dataset.rows["test"])
    if crossed := model.crossed:
        sentences.append(
            f"Out-of-fold scores are from {crossed.fold_count}-fold cross-validation, in which "
            f"{counted(len(crossed.rows), 'row')} are answered by networks not trained on them."
        )
        if len(_sizes(dataset)) == 1:
            how, doubt = _holding(dataset)
            sentences += [f"For each fold, {how[:1].lower()}{how[1:]}", doubt] if how else []
    elif untested and len(dataset.rows["validation"]):
        sentences.append("There are no test rows, so no score is independent of the training.")
    elif untested:
        sentences.append("The scores are therefore those of rows that the model has seen.")
    if threshold := model.threshold:
        chosen = "out-of-fold" if crossed else "validation" if run.problem.validation_rows else ""
        why = f", chosen for its F1 on the {chosen or 'training'} rows"
        sentences.append(
            f"'{encoder.classes[threshold.rare]}' is answered above a probability of "
            f"{threshold.level:g}{why * (run.asked.threshold is None)}."
        )
    if encoder.non_negative:
        some = f" of {quoted(encoder.non_negative, _MOST_NAMED)}"
        some *= len(encoder.non_negative) < len(encoder.targets)
        sentences.append(f"Negative predictions{some} are set to 0.")
    if encoder.ceiling is not None and len(model.members) == 1:
        sentences.append(f"Predictions are capped at {encoder.ceiling:g}.")
    if model.error_bars:
        sentences.append(f"The {LEVEL:.0%} intervals are calibrated on out-of-sample errors.")
    return sentences


def _comparisons(project: Project) -> str:
    """A score that was picked from many flatters, so a reader should know."""
    others = len(project.runs) - 1
    tried = [counted(others, "other run")] * bool(others)
    tried += [f"{counted(len(project.sweeps), 'sweep')} of settings"] * bool(project.sweeps)
    return f"The project also holds {listed(tried)}." if tried else ""
