import os
import subprocess
import sys
import tracemalloc

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import correlate
from sklearn.base import clone
from sklearn.datasets import make_circles, make_moons
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import SVC

from hfsweep.learners import cnn1d_network
from hfsweep.learners.cnn1d import CNN1D
from hfsweep.learners.pnn import PNN
from hfsweep.learners.rprop_mlp import RpropMLP
from hfsweep.learners.svm_knn import SvmKnn

# The shapes that the estimator checks compile too.
SMALL_CNN = CNN1D(filters=4, learning_rate=0.02, random_state=0)
each_learner = pytest.mark.parametrize(
    "learner", [PNN(), RpropMLP(random_state=0), SvmKnn(), SMALL_CNN], ids=repr
)
generated = settings(derandomize=True, database=None, deadline=None, max_examples=15)


def moons(rows=80, seed=0):
    return make_moons(rows, noise=0.3, random_state=seed)


@each_learner
def test_it_learns_what_no_line_separates(learner):
    X, y = make_circles(400, noise=0.08, factor=0.4, random_state=0)
    assert clone(learner).fit(X[:200], y[:200]).score(X[200:], y[200:]) > 0.95


@each_learner
@pytest.mark.parametrize("heavy", [0, 1])
def test_weights_decide_between_equal_rows_of_both_classes(learner, heavy):
    X, y = np.repeat([[0.0], [1.0]], 20, axis=0), np.arange(40) % 2
    fitted = clone(learner).fit(X, y, sample_weight=np.where(y == heavy, 9, 1))
    assert (fitted.predict(X) == heavy).all()


@each_learner
def test_rows_of_weight_zero_change_nothing(learner):
    X, y = moons()
    weighted = clone(learner).fit(X, y, sample_weight=np.arange(80) < 50)
    expected = clone(learner).fit(X[:50], y[:50]).decision_function(X)
    np.testing.assert_array_equal(weighted.decision_function(X), expected)


@each_learner
def test_scores_are_finite_far_from_the_training_rows_and_after_constant_ones(learner):
    X, y = moons()
    assert np.isfinite(clone(learner).fit(X, y).decision_function(X * 1e6)).all()
    assert np.isfinite(clone(learner).fit(X * 0, y).decision_function(X)).all()


@generated
@given(seed=st.integers(0, 999), theta_plus=st.floats(0.3, 0.9), theta_minus=st.floats(0.01, 0.3))
def test_pnn_ends_with_both_thresholds_met_and_scores_by_its_prototypes(seed, theta_plus, theta_minus):
    X, y = moons(seed=seed)
    pnn = PNN(theta_plus, theta_minus).fit(X, y)
    sums = []
    for label, prototypes in enumerate(pnn.prototypes_):
        activation = np.exp(-((X[:, None] - prototypes.centres) ** 2).sum(axis=2) / prototypes.widths)
        assert activation[y == label].max(axis=1).min() >= theta_plus - 1e-9
        assert activation[y != label].max(axis=0) == pytest.approx(theta_minus)
        widest = np.where(activation[y == label] >= theta_plus, prototypes.widths, 0).argmax(axis=1)
        np.testing.assert_array_equal(prototypes.counts, np.bincount(widest, minlength=activation.shape[1]))
        sums.append(activation @ prototypes.counts)
    np.testing.assert_allclose(pnn.predict_proba(X)[:, 1], sums[1] / sum(sums), atol=1e-12)


def test_pnn_counts_a_weight_as_that_many_rows():
    X, y = moons()
    repeats = np.arange(80) % 3 + 1
    repeated = PNN().fit(X.repeat(repeats, axis=0), y.repeat(repeats))
    np.testing.assert_allclose(PNN().fit(X, y, repeats).predict_proba(X), repeated.predict_proba(X))


def test_pnn_never_holds_all_its_distances_at_once():
    random = np.random.default_rng(0)
    pnn = PNN().fit(random.normal(size=(1000, 6)), random.integers(2, size=1000))
    new = random.normal(size=(30_000, 6))
    tracemalloc.start()
    pnn.predict(new)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < new.itemsize * len(new) * len(pnn.prototypes_[0].centres)


def test_rprop_takes_optaxs_steps_on_jaxs_gradients():
    X, y = moons()
    row_weights = np.linspace(0.5, 2, len(y))

    def error(flat):
        hidden = jax.nn.sigmoid(X @ flat[:6].reshape(2, 3) + flat[6:9])
        return (row_weights * (jax.nn.sigmoid(hidden @ flat[9:12] + flat[12]) - y) ** 2).sum()

    rule = optax.scale_by_rprop(0.1)

    @jax.jit
    def step(flat, state):
        # The state holds this round's step; the update that Optax returns is the last round's.
        _, state = rule.update(jax.grad(error)(flat), state)
        return flat - state.prev_updates, state

    with jax.enable_x64():
        flat = jnp.asarray(np.random.RandomState(0).uniform(-1, 1, 13))
        state = rule.init(flat)
        for _ in range(60):
            flat, state = step(flat, state)
    np.testing.assert_allclose(RpropMLP(3, 60, random_state=0).fit(X, y, row_weights).weights_, flat)


@generated
@given(
    seed=st.integers(0, 999),
    kernel=st.sampled_from(["rbf", "linear"]),
    k=st.sampled_from([1, 4, 5, 500]),
    margin=st.sampled_from([0, 0.5, 1]),
)
def test_svm_knn_is_the_svm_far_out_and_a_vote_in_kernel_space_near_the_boundary(seed, kernel, k, margin):
    (X, y), (new, _) = moons(seed=seed), moons(seed=seed + 1)
    svm = SVC(kernel=kernel, gamma=0.5).fit(X, y)
    f = svm.decision_function(new)
    gram = pairwise_kernels(
        np.vstack([new, svm.support_vectors_]), metric=kernel, filter_params=True, gamma=0.5
    )
    distances = (gram.diagonal()[:, None] + gram.diagonal() - 2 * gram)[: len(new), len(new) :]
    votes = (2 * y[svm.support_] - 1)[distances.argsort(axis=1)[:, :k]].sum(axis=1)
    far = np.abs(f) > margin
    hybrid = SvmKnn(gamma=0.5, kernel=kernel, n_neighbors=k, margin=margin).fit(X, y)
    np.testing.assert_array_equal(hybrid.predict(new), np.where(far | (votes == 0), f, votes) > 0)
    np.testing.assert_allclose(hybrid.decision_function(new)[far], f[far])
    assert (np.abs(hybrid.decision_function(new)[~far]) <= margin).all()


def test_cnn_scores_equal_a_network_of_scipys_convolutions_without_padding():
    random = np.random.default_rng(0)
    X = random.normal(size=(40, 5))
    cnn = clone(SMALL_CNN).fit(X, X[:, 0] > 0)
    *convolutions, (dense, dense_biases), (output, output_bias) = cnn.layers_

    def score(row):
        signal = row[:, None]
        for kernel, biases in convolutions:
            filters = kernel.T.reshape(len(biases), cnn.kernel_size, -1)
            edged = np.pad(signal, [(1, 1), (0, 0)])
            signal = (np.hstack([correlate(edged, one, "valid") for one in filters]) + biases).clip(0)
        pooled = np.concatenate([signal[start : start + 2].max(axis=0) for start in (0, 2, 4)])
        return ((pooled @ dense[: len(pooled)] + dense_biases).clip(0) @ output + output_bias).item()

    np.testing.assert_allclose(cnn.decision_function(X), [score(row) for row in X], rtol=1e-4, atol=1e-4)


def test_cnn_finds_a_pattern_wherever_it_lies_in_the_row():
    random = np.random.default_rng(0)
    X, y = random.normal(0, 0.2, (400, 8)), np.arange(400) % 2
    for row, label, start in zip(X, y, random.integers(7, size=400), strict=True):
        row[start : start + 2] += [1, -1] if label else [-1, 1]
    assert clone(SMALL_CNN).fit(X[:200], y[:200]).score(X[200:], y[200:]) > 0.95


def test_cnn_compiles_nothing_for_other_rows_rates_or_a_few_more_columns():
    X, y = moons(200)
    clone(SMALL_CNN).set_params(epochs=1).fit(X, y).predict(X)
    compiled = cnn1d_network._step._cache_size(), cnn1d_network.log_odds._cache_size()
    other = clone(SMALL_CNN).set_params(epochs=2, learning_rate=1, dropout=0)
    other.fit(np.tile(X, 3)[:77], y[:77]).predict(np.tile(X, 3)[:5])
    assert (cnn1d_network._step._cache_size(), cnn1d_network.log_odds._cache_size()) == compiled


def test_cnn_depends_on_its_seed_alone():
    X, y = moons()
    first, again, other = (clone(SMALL_CNN).set_params(random_state=seed).fit(X, y) for seed in (0, 0, 1))
    np.testing.assert_array_equal(first.predict_proba(X), again.predict_proba(X))
    assert (first.predict_proba(X) != other.predict_proba(X)).any()


# Large enough that XLA, given two threads, would split its sums and round them differently.
FIT_ON_CORES = """
import os, sys
os.sched_setaffinity(0, map(int, sys.argv[1:]))
import numpy as np
from hfsweep.learners.cnn1d import CNN1D
X = np.random.default_rng(0).normal(size=(256, 60))
cnn = CNN1D(filters=32, batch_size=128, epochs=3, random_state=0).fit(X, X[:, 0] > 0)
print(cnn.decision_function(X).tolist())
"""
CORES = sorted(map(str, os.sched_getaffinity(0))) if hasattr(os, "sched_getaffinity") else []


@pytest.mark.skipif(len(CORES) < 2, reason="needs two cores that a process can be pinned to")
def test_cnn_gives_the_same_scores_on_one_core_as_on_two():
    environment = {name: value for name, value in os.environ.items() if name != "PJRT_NPROC"}
    one, two = (
        subprocess.check_output([sys.executable, "-c", FIT_ON_CORES, *CORES[:count]], env=environment)
        for count in (1, 2)
    )
    assert one == two
