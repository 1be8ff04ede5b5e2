"""One update from one batch of rows."""

from typing import Any, NamedTuple

from bpviz.kernels.losses import Score
from bpviz.kernels.machine.jit import Record, inlined, kernel
from bpviz.kernels.passes import propagate
from bpviz.kernels.plan import Dropout
from bpviz.kernels.updates import Stretch, stretch_of, update
from bpviz.kernels.views import Gradient, Net, Rows


class Learner(NamedTuple):
    """A network in training."""

    recipe: Record  # the settings
    scoring: Record  # the loss
    position: Record  # how far training has got
    net: Net
    whole: Stretch  # all the weights
    spans: Any  # a plan.SPAN for each part of them that is not frozen


@inlined
def dropout_of(learner: Learner, place: int = 0) -> Dropout:
    """For the update in hand, from that place in its batch on."""
    return Dropout(learner.recipe.dropout, learner.recipe.seed, learner.position.updates, place)


@inlined
def learn_from(learner: Learner, rows: Rows) -> Score:
    mean_gradient = Gradient(learner.whole.g, 1 / rows.count, True)
    found = propagate(learner.scoring, learner.net, rows, mean_gradient, dropout_of(learner))
    update_all(learner)
    return found


@kernel
def update_all(learner: Learner) -> None:
    for index in range(len(learner.spans)):
        span = learner.spans[index]
        stretch = stretch_of(learner.whole, span.start, span.stop)
        update(learner.recipe, learner.position, stretch, span.decays != 0)
