"""Methods that step after every batch. Their arithmetic is in kernels/updates.py."""

from dataclasses import replace

from bpviz.training.optimizers.base import Optimizer

SGD = Optimizer("Gradient descent", "Δw = −η·g", learning_rate=0.1)
MOMENTUM = Optimizer("Momentum", "v ← m·v + η·g,  Δw = −v", vectors=1, learning_rate=0.02)
ADAM = Optimizer(
    "Adam",
    "m ← β_{1}·m + (1 − β_{1})·g,  v ← β_{2}·v + (1 − β_{2})·g^{2},  "
    "m̂ = ⟦m|1 − β_{1}^{t}⟧,  v̂ = ⟦v|1 − β_{2}^{t}⟧,  Δw = −η·⟦m̂|√{v̂} + ε⟧",
    vectors=2,
    learning_rate=0.003,
)
ADAMW = replace(ADAM, title="AdamW", formula=f"{ADAM.formula} − η·λ·w")
# Its batch is always one row, and its arithmetic is in kernels/perceptron.py.
PERCEPTRON = Optimizer("Perceptron", "w_{i} ← w_{i} + η·(t − y)·x_{i}", learning_rate=0.1)
