"""Every algorithm evaluates the points that its equations give for the same random numbers."""

import numpy as np
import pytest
import transcriptions
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from transcriptions import Trace

import pyhyperopt as ph
from pyhyperopt._native.core import Rng

BOUNDS = [(-2, 3), (-1, 1), (0.5, 4), (-3, -1), (-1, 2)]
CASES = [
    *[(name, {}) for name in ph.algorithms() if name not in ("auto", "CMAES")],
    ("HBO", {"degree": 2}),
    ("PSO", {"w": 0.9, "w_end": 0.2, "c1": 2, "c2": 2, "v_max": 0.2}),
    ("ABC", {"limit": 2}),
    ("BA", {"f_max": 1}),
    ("CS", {"form": "single"}),
    ("FA", {"gamma": 10, "beta_min": 0.2, "noise": "relative", "alpha_decay": 0.01}),
    ("ALO", {"window": "raw"}),
    ("LFD", {"threshold": 0.8}),
    ("SMA", {"z": 0.3}),
]


def bumpy(x):
    return float(np.sum((x - 0.7) ** 2 + 0.3 * np.sin(5 * x)))


def negative(x):
    return bumpy(x) - 20


def terraced(x):
    return round(bumpy(x))


def evaluated(objective, bounds, **settings):
    points = []
    ph.optimize(lambda x: points.append(x) or objective(x), bounds, **settings)
    return np.array(points)


def transcribed(name, trace, options, starts=()):
    population = [*starts, *(trace.uniform() for _ in range(trace.n - len(starts)))]
    getattr(transcriptions, name.lower())(trace, *trace.evaluate_all(population), **options)
    return np.array(trace.points)


@pytest.mark.parametrize(("n_agents", "objective"), [(14, bumpy), (21, negative), (10, terraced)])
@pytest.mark.parametrize(("name", "options"), CASES, ids=str)
def test_a_run_follows_the_equations(name, options, n_agents, objective):
    """Only the run hides values that are above their cutoffs, so this checks those too."""
    expected = transcribed(name, Trace(objective, BOUNDS, n_agents, 12, seed=n_agents), options)
    found = evaluated(
        objective, BOUNDS, algo=name, options=options, n_agents=n_agents, max_iter=12, seed=n_agents
    )
    np.testing.assert_allclose(found, expected, rtol=1e-7, atol=1e-7)


@pytest.mark.parametrize(("prefix", "k"), [("Q", 4), ("O", 8)])
@pytest.mark.parametrize("name", ["ABC", "CS", "FA", "HBO", "LFD"])
def test_a_hypercomplex_run_is_the_real_one_on_coefficients(name, prefix, k):
    lo, hi = np.transpose(BOUNDS)

    def span(q):
        return lo + (hi - lo) * np.sqrt(np.mean(q.reshape(-1, k) ** 2, axis=1))

    trace = Trace(lambda q: bumpy(span(q)), [(0, 1)] * (k * len(BOUNDS)), 9, 6, seed=1, group=k)
    expected = [span(q) for q in transcribed(name, trace, {})]
    found = evaluated(bumpy, BOUNDS, algo=prefix + name, n_agents=9, max_iter=6, seed=1)
    np.testing.assert_allclose(found, expected, rtol=1e-7, atol=1e-7)


@pytest.mark.parametrize("max_full", [100, 0])
def test_cmaes_follows_the_tutorial(max_full):
    bounds, start = [(-20, 30), (-10, 10), (-15, 15), (-30, 40)], np.zeros(4)
    options = {"sigma": 0.01, "max_full": max_full}
    expected = transcribed("CMAES", Trace(bumpy, bounds, 12, 15, seed=2), options, [start])
    found = evaluated(
        bumpy, bounds, algo="CMAES", options=options, n_agents=12, max_iter=15, seed=2, x0=start
    )
    np.testing.assert_allclose(found, expected, rtol=1e-7, atol=1e-7)


@pytest.mark.parametrize("t", [5, 40, 200, 380])
def test_scaled_walks_of_alo_are_distributed_like_whole_ones(t):
    horizon, width, n_agents = 400, 400, 16
    optimizer = ph.Optimizer(
        [(-1, 1)] * width,
        algo="ALO",
        n_agents=n_agents,
        max_iter=horizon,
        x0=np.zeros((n_agents, width)),  # a constant objective keeps every antlion there
        seed=t,
    )
    for _ in range(t):
        optimizer.tell(np.ones(len(optimizer.ask())))
    ants = optimizer.ask() * transcriptions.alo_ratio((t + 1) / (horizon + 1))
    # Where one of an ant's two windows is a point, the ant lies at +-place or +-(1 - place).
    shown = [abs(ant) for ant in ants if np.ptp(np.sign(ant.round(9))) < 2 and np.ptp(ant) > 0]
    steps = np.random.default_rng(0).choice([-1, 1], (5000, horizon + 1))
    walks = np.cumsum(np.pad(steps, [(0, 0), (1, 0)]), axis=1)
    places = (walks[:, t] - walks.min(axis=1)) / np.ptp(walks, axis=1)
    assert stats.wasserstein_distance(np.ravel(shown), places) < 0.015


def test_normals_are_normal_out_to_the_tails():
    rng = Rng(0)
    draws = np.array([rng.normal() for _ in range(1_000_000)])
    edges = [-np.inf, -4, -3.6, *np.linspace(-3.4, 3.4, 137), 3.6, 4, np.inf]
    expected = np.diff(stats.norm.cdf(edges)) * len(draws)
    assert stats.chisquare(np.histogram(draws, edges)[0], expected).pvalue > 0.001


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(degree=st.integers(2, 12), n_agents=st.integers(2, 50), seed=st.integers(0, 999))
def test_a_heap_of_any_degree_and_size_orders_hbo_as_a_plain_one(degree, n_agents, seed):
    options = {"degree": degree}
    expected = transcribed("HBO", Trace(terraced, BOUNDS, n_agents, 4, seed=seed), options)
    found = evaluated(
        terraced, BOUNDS, algo="HBO", options=options, n_agents=n_agents, max_iter=4, seed=seed
    )
    np.testing.assert_allclose(found, expected, rtol=1e-7, atol=1e-7)
