"""Plain SGD needs no gradient array: the backward pass adds its step straight to the weights."""

from bpviz.kernels.learning import Learner
from bpviz.kernels.losses import Score
from bpviz.kernels.machine.jit import inlined
from bpviz.kernels.passes import propagate
from bpviz.kernels.plan import NO_DROPOUT
from bpviz.kernels.views import Gradient, Rows


@inlined
def learn_directly(learner: Learner, rows: Rows) -> Score:
    step = Gradient(learner.net.weights, -(learner.position.rate / rows.count), False)
    return propagate(learner.scoring, learner.net, rows, step, NO_DROPOUT)
