"""JAX, with the whole epoch under `jit` and `lax.scan`."""

import time

import jax
import jax.numpy as jnp
import numpy as np

from peers.workloads import FILTER_SIDE, MOMENTUM, POOL, SIDE, Job, Result, Workload, by_epochs

FUNCTIONS = {"sigmoid": jax.nn.sigmoid, "tanh": jnp.tanh, "relu": jax.nn.relu}
PLACES = SIDE - FILTER_SIDE + 1


def patches(rows: jax.Array) -> jax.Array:
    """One row for each place of the filter: on a CPU, XLA's own convolution is half as fast."""
    pictures, offsets = rows.reshape(-1, SIDE, SIDE), range(FILTER_SIDE)
    strips = jnp.stack([pictures[:, :, i : i + PLACES] for i in offsets], -1)
    squares = jnp.concatenate([strips[:, i : i + PLACES] for i in offsets], -1)
    return squares.reshape(-1, FILTER_SIDE**2)


def pooled(maps: jax.Array) -> jax.Array:
    windows = maps.reshape(-1, PLACES // POOL, POOL, PLACES // POOL, POOL, maps.shape[-1])
    return windows.mean(axis=(2, 4)).transpose(0, 3, 1, 2).reshape(len(windows), -1)


def sums(spec: Workload, layers: list, a: jax.Array) -> jax.Array:
    """The output layer's z. Weights are [from][to]."""
    function = FUNCTIONS[spec.activation]
    for index, (w, b) in enumerate(layers[:-1]):
        filters = spec.convolution and index == 0
        a = pooled(function(patches(a) @ w + b)) if filters else function(a @ w + b)
    return a @ layers[-1][0] + layers[-1][1]


def stepped(spec: Workload, state: tuple, gradient: list) -> tuple:
    layers, mean, square, count = state
    each = jax.tree.map
    step = each(lambda g: spec.rate * g, gradient)
    if spec.optimizer == "momentum":
        step = mean = each(lambda v, s: MOMENTUM * v + s, mean, step)
    elif spec.optimizer == "adam":
        count += 1
        mean = each(lambda m, g: 0.9 * m + 0.1 * g, mean, gradient)
        square = each(lambda v, g: 0.999 * v + 0.001 * g * g, square, gradient)
        rate, correction = spec.rate / (1 - 0.9**count), (1 - 0.999**count) ** -0.5
        step = each(lambda m, v: rate * m / (jnp.sqrt(v) * correction + 1e-8), mean, square)
    return each(jnp.subtract, layers, step), mean, square, count


def measure(job: Job) -> Result:
    spec = job.spec

    def loss(layers: list, x: jax.Array, t: jax.Array) -> jax.Array:
        z = sums(spec, layers, x)
        each = -t * jax.nn.log_softmax(z) if spec.softmax else (jax.nn.sigmoid(z) - t) ** 2 / 2
        return each.sum() / spec.batch

    def update(state: tuple, batch: tuple) -> tuple:
        return stepped(spec, state, jax.grad(loss)(state[0], *batch)), None

    layers = [(jnp.array(w.T), jnp.array(b)) for w, b in job.layers]
    state = (layers, *(jax.tree.map(jnp.zeros_like, layers) for _ in range(2)), jnp.float32(0))
    batches = tuple(jnp.array(v.reshape(-1, spec.batch, v.shape[1])) for v in (job.x, job.targets))

    def scan(state: tuple, batches: tuple) -> tuple:
        return jax.lax.scan(update, state, batches, unroll=spec.convolution)[0]

    started = time.perf_counter()
    compiled = jax.jit(scan, donate_argnums=0).lower(state, batches).compile()
    start_up = time.perf_counter() - started

    def epoch() -> None:
        nonlocal state
        state = jax.block_until_ready(compiled(state, batches))

    def outputs() -> np.ndarray:
        last = jax.nn.softmax if spec.softmax else jax.nn.sigmoid
        return np.asarray(jax.jit(lambda layers, x: last(sums(spec, layers, x)))(state[0], job.x))

    return by_epochs(job, epoch, outputs, start_up)
