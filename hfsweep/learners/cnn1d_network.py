"""The arithmetic of `CNN1D`. Compiled once for each shape of network, whatever the rows or learning rate."""

import os
from collections.abc import Iterable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax.typing import ArrayLike

# XLA sizes its thread pools from this when it first computes. A sweep already has a worker on every core,
# and more threads would round sums differently from one machine to the next.
os.environ.setdefault("PJRT_NPROC", "1")

Layers = list[tuple[Any, Any]]  # weights and biases
ADAM = optax.scale_by_adam()


def train(layers: Layers, batches: Iterable[tuple[ArrayLike, ...]], columns: int, rate: float) -> Layers:
    """Take one step of Adam for each batch. Of a padded row, the first `columns` values are real."""
    moments = _first_moments(layers)
    for batch in batches:
        layers, moments = _step(layers, moments, batch, columns, rate)
    return [(np.array(weights), np.array(biases)) for weights, biases in layers]


@jax.jit
def log_odds(layers: Layers, rows: jax.Array, columns: int, dropout_mask: ArrayLike = 1.0) -> jax.Array:
    *convolutions, (dense, dense_biases), (output, output_bias) = layers
    count, width = rows.shape
    real = (jnp.arange(width) < columns)[:, None]
    signal = rows[:, :, None]
    for kernel, biases in convolutions:
        signal = jax.nn.relu(_convolve(signal, kernel) + biases) * real
    pooled = jnp.maximum(signal[:, 0::2], signal[:, 1::2]).reshape(count, -1)
    hidden = jax.nn.relu(pooled @ dense + dense_biases) * dropout_mask
    return jnp.ravel(hidden @ output + output_bias)


def _convolve(signal: jax.Array, kernel: jax.Array) -> jax.Array:
    """A convolution that keeps the length, as one matrix product over the signal's windows."""
    _, width, channels = signal.shape
    size = len(kernel) // channels
    padded = jnp.pad(signal, [(0, 0), ((size - 1) // 2, size // 2), (0, 0)])
    return jnp.concatenate([padded[:, shift : shift + width] for shift in range(size)], axis=2) @ kernel


_first_moments = jax.jit(ADAM.init)


@jax.jit
def _step(layers: Layers, moments: Any, batch: Any, columns: int, rate: float) -> tuple[Layers, Any]:
    rows, labels, weights, dropout_mask = batch

    def loss(layers: Layers) -> jax.Array:
        scores = log_odds(layers, rows, columns, dropout_mask)
        return jnp.mean(weights * optax.sigmoid_binary_cross_entropy(scores, labels))

    direction, moments = ADAM.update(jax.grad(loss)(layers), moments)
    return jax.tree.map(lambda value, step: value - rate * step, layers, direction), moments
