"""What auto, CMAES and LSHADE achieve."""

import numpy as np
import pytest

import pyhyperopt as ph


def shifted(name, n):
    return getattr(ph.functions, name)(n, np.random.default_rng(n).uniform(-2, 2, n))


def median_error(function, seeds=5, **settings):
    best = [ph.optimize(function, seed=seed, **settings).fun for seed in range(seeds)]
    return np.median(best) - function.optimum


def rotated(function):
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(function.n, function.n)))[0]
    return lambda x: function((x - function.argmin) @ rotation + function.argmin)


@pytest.mark.parametrize(
    ("name", "n", "max_evals"),
    [
        ("sphere", 10, 200),
        ("sphere", 1000, 10_000),
        ("ellipsoid", 100, 3_000),
        ("rosenbrock", 10, 2_000),
        ("rastrigin", 1, 500),
        ("rastrigin", 30, 20_000),
        ("styblinski_tang", 100, 20_000),
        ("ackley", 20, 40_000),
    ],
)
def test_auto_solves(name, n, max_evals):
    assert median_error(shifted(name, n), max_evals=max_evals) < 1e-6


def test_auto_reaches_its_share_of_bbob_targets():
    ioh = pytest.importorskip("ioh")
    reached = []
    for number in range(1, 25):
        for instance in (1, 2, 3):
            problem = ioh.get_problem(number, instance, 10)
            optimum = problem.optimum.y
            result = ph.optimize(problem, max_evals=20_000, target=optimum + 1e-8, seed=instance)
            reached.append(result.fun - optimum <= np.logspace(2, -8, 51))
    assert np.mean(reached) >= 0.81


@pytest.mark.parametrize("n", [6, 14])
def test_auto_finds_the_bottom_of_a_rippled_bowl(n):
    rastrigin = shifted("rastrigin", n)
    settings = {"max_evals": 2000 * n, "target": 1e-6}
    runs = [ph.optimize(rotated(rastrigin), rastrigin.bounds, seed=s, **settings) for s in range(5)]
    assert np.median([run.fun for run in runs]) <= 1e-6


def test_a_vast_budget_does_not_put_off_evolution():
    ridge = rotated(ph.functions.sphere(6))
    result = ph.optimize(
        lambda x: np.floor(ridge(x) ** 0.25 * 100),
        [(-5, 6)] * 6,
        max_evals=10**9,
        target=0,
        callback=lambda progress: progress.nfev > 30_000,
        seed=0,
    )
    assert result.fun == 0


def test_auto_moves_integers_on_a_small_budget():
    space = {f"real{i}": ph.Real(-5, 5) for i in range(3)}
    space |= {f"whole{i}": ph.Integer(-5, 5) for i in range(3)}

    def distance(point):
        return sum((value - 2) ** 2 for value in point.values())

    best = [ph.optimize(distance, space, max_evals=200, seed=seed).fun for seed in range(15)]
    assert np.median(best) < 0.5  # so every integer is right


def test_a_wide_space_has_both_its_reals_and_its_integers_searched():
    space = {f"x{i}": ph.Integer(-9, 9) if i % 2 else ph.Real(-9, 9) for i in range(80)}
    result = ph.optimize(
        lambda point: sum((v - 2) ** 2 for v in point.values()), space, max_evals=1900, seed=0
    )
    assert result.fun < 150  # the best of the first points leaves over 1,000 in its integers


def test_auto_is_not_misled_by_noise():
    noise, sphere = np.random.default_rng(0), shifted("sphere", 8)
    result = ph.optimize(
        lambda x: sphere(x) + 0.1 * noise.normal(), sphere.bounds, max_evals=5000, seed=0
    )
    assert sphere(result.x) < 0.2


def test_auto_finds_an_optimum_with_only_a_time_limit():
    result = ph.optimize(shifted("rastrigin", 10), max_time=30, target=1e-8, seed=0)
    assert result.fun <= 1e-8


def test_auto_asks_in_batches():
    optimizer = ph.Optimizer([(-5, 5)] * 10, max_evals=10_000, seed=0)
    function, n_batches = rotated(shifted("rastrigin", 10)), 0
    while not optimizer.done:
        optimizer.tell(function(optimizer.ask()))
        n_batches += 1
    assert n_batches < 10_000 / 8


@pytest.mark.parametrize("algo", ["auto", "CMAES"])
def test_an_optimum_on_the_bounds_is_reached(algo):
    goal = np.array([1003, 1000.4, 998, 1001, 1000.99])
    result = ph.optimize(lambda x: np.sum((x - goal) ** 2), [(1000, 1001)] * 5, algo=algo, seed=0)
    np.testing.assert_allclose(result.x, np.clip(goal, 1000, 1001), rtol=0, atol=1e-5)


def test_cmaes_converges_as_fast_as_pycma():
    cma = pytest.importorskip("cma")
    ellipsoid = shifted("ellipsoid", 10)
    function, start = rotated(ellipsoid), np.zeros(10)
    sigma = 0.2 * np.ptp(ellipsoid.bounds)
    ours, theirs = [], []
    for seed in range(1, 6):
        settings = {"algo": "CMAES", "x0": start, "target": 1e-8, "seed": seed}
        ours.append(ph.optimize(function, ellipsoid.bounds, **settings).nfev)
        options = {"ftarget": 1e-8, "seed": seed, "verbose": -9, "verb_log": 0}
        options["bounds"] = list(ellipsoid.bounds[0])
        peer = cma.CMAEvolutionStrategy(start, sigma, options).optimize(function)
        theirs.append(peer.result.evaluations)
    assert np.mean(ours) < 1.2 * np.mean(theirs)


def test_cmaes_doubles_its_population_at_each_restart():
    optimizer = ph.Optimizer([(0, 1)] * 3, algo="CMAES", n_agents=6, max_evals=700, seed=0)
    sizes = []
    while not optimizer.done:
        sizes.append(len(optimizer.ask()))
        optimizer.tell(np.ones(sizes[-1]))
    assert list(dict.fromkeys(sizes))[:4] == [6, 12, 24, 48]


def test_diagonal_cmaes_learns_the_scales_of_many_variables():
    assert median_error(shifted("ellipsoid", 150), 1, algo="CMAES", max_evals=80_000) < 1e-6


@pytest.mark.parametrize("algo", ["auto", "CMAES", "LSHADE"])
def test_an_informed_population_is_exploited(algo):
    rng = np.random.default_rng(0)
    goal = rng.random(200) < 0.2
    starts = goal ^ (rng.random((30, 200)) < 0.1)
    result = ph.optimize(
        lambda mask: np.sum(mask != goal),
        ph.Binary(200, transfer="threshold"),
        algo=algo,
        x0=starts,
        max_evals=1500,
        seed=0,
    )
    assert result.fun <= np.sum(starts != goal, axis=1).min() / 2


ROUNDINGS = {"float32": lambda v: float(np.float32(v)), "six digits": lambda v: float(f"{v:.6g}")}


@pytest.mark.parametrize("rounding", ROUNDINGS.values(), ids=ROUNDINGS)
@pytest.mark.parametrize(("n", "max_evals"), [(3, 100), (10, 300), (40, 600), (10, 20_000)])
@pytest.mark.parametrize(("offset", "error"), [(0, 1e-10), (50, 2e-3)])
def test_auto_solves_a_rounded_sphere(rounding, n, max_evals, offset, error):
    sphere, seen = shifted("sphere", n), []

    def rounded(x):
        seen.append(sphere(x))
        return rounding(seen[-1] + offset)

    ph.optimize(rounded, sphere.bounds, max_evals=max_evals, seed=0)
    assert min(seen[:1200]) < error  # sooner than CMA-ES alone


def test_auto_learns_an_ill_conditioned_bowl_from_few_points():
    ellipsoid = shifted("ellipsoid", 6)
    function = rotated(ellipsoid)
    best = [ph.optimize(function, ellipsoid.bounds, max_evals=150, seed=s).fun for s in range(5)]
    assert np.median(best) < 1e-8


def test_the_model_proposes_as_many_points_at_once_as_asked():
    optimizer = ph.Optimizer([(-5, 5)] * 4, max_evals=100, options={"batch": 6}, seed=0)
    sphere = shifted("sphere", 4)
    optimizer.tell(sphere(optimizer.ask()))
    for _ in range(5):
        points = optimizer.ask()
        assert len(np.unique(points, axis=0)) == 6
        optimizer.tell(sphere(points))


@pytest.mark.parametrize("beyond", [np.nan, 1e3])
def test_auto_follows_the_edge_of_a_cliff(beyond):
    def cliff(x):
        return beyond if x[0] > 0.5 else np.sum((x - 1) ** 2)

    assert ph.optimize(cliff, [(-5, 5)] * 20, max_evals=3000, seed=0).fun < 0.25 + 1e-3


@pytest.mark.parametrize(
    ("algo", "name", "n", "error"),
    [
        ("auto", "sphere", 4, 0.05),
        ("auto", "ellipsoid", 8, 0.1),
        ("auto", "sphere", 20, 0.2),
        ("auto", "ellipsoid", 20, 2),
        ("CMAES", "sphere", 4, 0.3),
    ],
)
def test_the_recommendation_is_far_finer_than_the_noise(algo, name, n, error):
    function, noise = shifted(name, n), np.random.default_rng(0)
    settings = {"noisy": True, "max_evals": 4000}
    results = [
        ph.optimize(
            lambda x: function(x) + noise.normal(), function.bounds, algo, seed=s, **settings
        )
        for s in range(5)
    ]
    assert np.median([function(result.x) for result in results]) < error


def test_noisy_values_at_a_bound_and_without_noise():
    noise, settings = np.random.default_rng(0), {"noisy": True, "max_evals": 2000, "seed": 0}
    sloped = ph.optimize(lambda x: x.sum() + 0.05 * noise.normal(), [(0, 1)] * 4, **settings)
    assert sloped.x.sum() < 0.05
    assert ph.optimize(shifted("sphere", 4), **settings).fun < 1e-10


@pytest.mark.parametrize("rounding", [float, *ROUNDINGS.values()], ids=["exact", *ROUNDINGS])
def test_auto_meets_curved_constraints_in_few_evaluations(rounding):
    """The least sum on the unit sphere, with one variable held up by an inequality."""
    constraints = [
        {"type": "eq", "fun": lambda x: rounding(x @ x - 1)},
        {"type": "ineq", "fun": lambda x: rounding(x[0] - 0.6)},
    ]
    result = ph.optimize(
        lambda x: rounding(x.sum()), [(-2, 3)] * 5, constraints=constraints, max_evals=300, seed=0
    )
    assert result.success
    assert result.fun == pytest.approx(0.6 - 4 * 0.4, abs=5e-4)


@pytest.mark.parametrize(
    "constraint",
    [lambda x: 2 - x.sum(), lambda x: float(x.sum() < 2)],
    ids=["graded", "pass or fail"],
)
def test_auto_evolves_where_slopes_are_of_no_use(constraint):
    def terraces(x):
        return np.floor(1000 * np.abs(x).max()) / 1000, constraint(x)

    result = ph.optimize(terraces, [(-5, 5)] * 4, n_constraints=1, max_evals=4000, seed=0)
    assert result.success
    assert result.fun < 0.51


def run_with_workers(function, algo, n_workers, max_evals, seed, **settings):
    """Jobs end in a random order, and each worker gets a new point at once."""
    optimizer = ph.Optimizer([(-5, 5)] * 6, algo, max_evals=max_evals, seed=seed, **settings)
    rng, out = np.random.default_rng(seed), list(optimizer.ask(n_workers))
    while out:
        x = out.pop(rng.integers(len(out)))
        optimizer.tell([function(x)], [x])
        if not optimizer.done:
            out.extend(optimizer.ask(1))
    return optimizer.result().fun


@pytest.mark.parametrize(
    ("algo", "function", "max_evals"),
    [
        ("auto", rotated(shifted("ellipsoid", 6)), 400),
        ("auto", shifted("rastrigin", 6), 7000),
        ("CMAES", shifted("sphere", 6), 1500),
        ("CMAES", lambda x: np.sum(x + 5), 3000),
    ],
)
def test_results_may_come_late_and_in_any_order(algo, function, max_evals):
    assert np.median([run_with_workers(function, algo, 8, max_evals, s) for s in range(3)]) < 1e-6


def test_constraints_are_followed_while_results_come_late():
    best = run_with_workers(lambda x: (x.sum(), x @ x - 6), "auto", 8, 1000, 0, n_constraints=1)
    assert best == pytest.approx(-6, abs=1e-6)
