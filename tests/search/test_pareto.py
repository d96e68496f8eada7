"""Several objectives."""

import itertools

import numpy as np
import pytest
from scipy.optimize import NonlinearConstraint

import pyhyperopt as ph

BOX = [(-1, 2)] * 6
both = pytest.mark.parametrize("algo", ["auto", "NSGA2"])


def arc(x):
    """Its front is the quarter of the unit circle."""
    angle = (x[0] + 1) / 3 * np.pi / 2
    return (1 + ((x[1:] - 0.37) ** 2).sum()) * np.array([np.cos(angle), np.sin(angle)])


def undominated(rows):
    rows = np.unique(rows, axis=0)
    return rows[(rows[:, None] <= rows).all(axis=2).sum(axis=0) == 1]


@both
@pytest.mark.parametrize("m", [2, 4])
def test_the_front_is_what_no_evaluated_point_beats(algo, m):
    def values(x):
        return np.round([np.abs(x - k / 3).sum() for k in range(m)], 1)

    seen = []
    front = ph.pareto(
        lambda x: seen.append(values(x)) or seen[-1], BOX, algo, n_objectives=m, max_evals=777
    )
    assert len(seen) == front.nfev == 777
    assert np.array_equal(np.unique(front.fun, axis=0), undominated(seen))
    assert np.array_equal(front.fun, [values(x) for x in front.x])
    assert front.success


@both
def test_it_covers_the_front_whatever_the_units_and_directions(algo):
    units = np.array([1e-6, -1e8])
    front = ph.pareto(
        lambda x: units * (arc(x) + 50), BOX, algo, maximize=[False, True], max_evals=5000, seed=0
    )
    found = front.fun / units - 50
    angles = np.linspace(0, np.pi / 2, 50)
    true = np.column_stack([np.cos(angles), np.sin(angles)])
    assert (found[:, None] - true).max(axis=2).min(axis=0).max() < 0.03
    assert found[front.balanced()] == pytest.approx([0.5**0.5] * 2, abs=0.1)


def test_the_default_crosses_local_fronts():
    def ridged(x):
        z = x[1:] - 0.81
        return np.array([x[0], 2 - x[0]]) + (z**2 + 3 * (1 - np.cos(20 * z))).sum()

    assert ph.pareto(ridged, BOX, max_evals=5000, seed=0).fun.sum(axis=1).min() < 2.001


def test_thinning_keeps_the_ends_and_spreads_evenly():
    whole, thin = (ph.pareto(arc, BOX, max_evals=4000, max_points=n, seed=0) for n in (9999, 17))
    assert len(thin) == 17 < len(whole)
    assert np.array_equal(thin.fun[[0, -1]], whole.fun[[0, -1]])
    gaps = np.linalg.norm(np.diff(thin.fun / np.ptp(thin.fun, axis=0), axis=0), axis=1)
    assert gaps.max() < 2.5 * gaps.min()


@both
def test_constraints_hold_in_both_forms(algo):
    given = NonlinearConstraint(lambda x: x[0] + x[1], 1, np.inf)
    how = {"max_evals": 3000, "seed": 0}
    front = ph.pareto(lambda x: x, [(0, 1)] * 2, algo, constraints=given, **how)
    joined = ph.pareto(lambda x: [*x, 1 - x.sum()], [(0, 1)] * 2, algo, n_constraints=1, **how)
    for each in (front, joined):
        assert 1 - 1e-12 <= each.x.sum(axis=1).min() <= np.median(each.x.sum(axis=1)) < 1.02
        assert np.ptp(each.x[:, 0]) > 0.9
        assert each.maxcv == 0


@both
def test_without_a_feasible_point_it_fails_with_the_least_violation(algo):
    front = ph.pareto(lambda x: [*arc(x), 3 - x[0]], BOX, algo, n_constraints=1, max_evals=2000)
    assert not front.success
    assert front.maxcv == pytest.approx(1, abs=0.05)
    assert np.allclose(3 - front.x[:, 0], front.maxcv)


@both
def test_failed_points_are_left_out(algo):
    same = {"max_evals": 1000, "seed": 0}
    front = ph.pareto(lambda x: [-9, np.nan] if x[0] > 1 else arc(x), BOX, algo, **same)
    alike = ph.pareto(lambda x: np.nan if x[0] > 1 else arc(x), BOX, algo, **same)
    assert len(front) > 5
    assert front.fun.tolist() == alike.fun.tolist()
    assert front.x[:, 0].max() <= 1
    nothing = ph.pareto(lambda x: [x[0], np.nan], BOX, algo, max_evals=300)
    assert (nothing.success, nothing.fun.shape, len(nothing.to_frame())) == (False, (0, 2), 0)
    with pytest.raises(ValueError, match="NaN"):
        nothing.balanced()


def test_a_front_of_subsets_is_exact():
    worth, weight = np.random.default_rng(0).integers(1, 50, (2, 12))
    front = ph.pareto(lambda m: [m @ weight, -(m @ worth)], ph.Binary(12), max_evals=1500, seed=0)
    masks = np.array([*itertools.product([0, 1], repeat=12)])[1:]
    assert np.array_equal(front.fun, undominated(np.column_stack([masks @ weight, -masks @ worth])))


@both
def test_named_variables_of_every_kind(algo):
    space = {"r": (0, 1), "c": ph.Choice(["a", "b"]), "m": ph.Binary(3), "p": ph.Permutation(3)}

    def fn(p):
        waste = (p["c"] == "a") + p["m"].sum() + (p["p"] != [2, 0, 1]).sum()
        return p["r"] + waste, waste - p["r"]

    frame = ph.pareto(fn, space, algo, max_evals=1500, seed=0).to_frame(["cost", "=time"])
    assert list(frame) == ["cost", "=time", *space]
    assert set(frame["c"]) == {"b"}
    assert np.allclose(frame["cost"] + frame["=time"], 2)


@both
def test_one_seed_gives_one_front_however_it_is_evaluated(algo, tmp_path):
    how = {"max_evals": 700, "seed": 3}
    expected = ph.pareto(arc, BOX, algo, **how)
    batched = ph.pareto(lambda xs: [arc(x) for x in xs], BOX, algo, vectorized=True, **how)
    how["checkpoint"] = tmp_path / "front"
    part = ph.pareto(arc, BOX, algo, callback=lambda front: front.nfev > 250, **how)
    assert (part.stop, part.nfev < 700) == ("callback", True)
    for other in (batched, ph.pareto(arc, BOX, algo, **how)):
        assert np.array_equal(other.x, expected.x)


@pytest.mark.parametrize("m", [2, 3])
def test_the_plot_shows_every_point(m):
    front = ph.pareto(lambda x: [*arc(x), x[1]][:m], BOX, n_objectives=m, max_evals=200, seed=0)
    ax = front.plot(names=["$a", "b", "c"][:m])
    ax.figure.canvas.draw()
    assert len(front) == (len(ax.collections[0].get_offsets()) if m == 2 else len(ax.lines) - 1)
    if m > 2:
        best, name = ax.get_xticklabels()[1].get_text().split()
        assert (float(best), name) == (pytest.approx(front.fun[:, 1].min(), abs=0.01), "b")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"n_objectives": 1}, "n_objectives"),
        ({"n_objectives": 3}, "3"),
        ({"max_points": 0}, "max_points"),
        ({"maximize": [True]}, "each objective"),
        ({"algo": "PSO"}, "NSGA2"),
        ({"target": 0}, "target"),
        ({"asynchronous": True}, "asynchronous"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        ph.pareto(arc, BOX, **arguments)


def test_the_default_spreads_along_an_equality():
    """Shares of six assets: the least risk is 1 / sum(1 / k), and the greatest gain is 6."""
    k, whole = np.arange(1, 7), NonlinearConstraint(np.sum, 1, 1)
    front = ph.pareto(lambda x: [x**2 @ k, -x @ k], [(0, 1)] * 6, constraints=whole, seed=0)
    assert front.success
    assert np.abs(front.x.sum(axis=1) - 1).max() <= 1e-4
    assert front.fun.min(axis=0) == pytest.approx([1 / (1 / k).sum(), -6], rel=0.02)


@pytest.mark.parametrize("seed", range(5))
def test_nsga2_breeds_from_the_best_fronts_and_the_least_crowded(seed):
    points = np.random.default_rng(seed).random((40, 3))
    left, survivors = points, []
    while len(survivors) < 20:
        front = undominated(left)
        left = left[~np.isin(left[:, 0], front[:, 0])]
        crowding = np.zeros(len(front))
        for column in front.T:
            order = column.argsort()
            crowding[order[1:-1]] += (column[order[2:]] - column[order[:-2]]) / np.ptp(column)
            crowding[order[[0, -1]]] = np.inf
        least = np.sort(crowding)[::-1][: 20 - len(survivors)].min()
        survivors.extend(front[crowding >= least, 0])
    seen = []
    copying = {"options": {"p_crossover": 0, "p_mutation": 0}, "n_agents": 20, "max_iter": 1}
    ph.pareto(
        lambda x: seen.append(x[0]) or x,
        [(0, 1)] * 3,
        "NSGA2",
        n_objectives=3,
        x0=points,
        **copying,
    )
    assert len(seen) == 60
    assert set(seen[40:]) <= set(survivors)


@both
def test_success_and_maxcv_describe_the_front_that_is_returned(algo, tmp_path):
    def cliff(x):
        return x[0], np.inf if x[0] < 0 else -x[0]

    how = {"max_evals": 150, "seed": 0, "checkpoint": tmp_path / "run"}
    limit = NonlinearConstraint(lambda x: x[0], -1, -0.5)
    front = ph.pareto(cliff, BOX, algo, constraints=limit, **how)
    assert not front.success
    assert front.maxcv == front.x[0, 0] + 0.5
    assert not ph.read_checkpoint(how["checkpoint"]).success


def test_infinity_is_a_good_value_to_maximise():
    front = ph.pareto(lambda x: (np.inf, x[0]), BOX, maximize=[True, False], max_evals=20)
    assert front.success
    assert front.fun[0, 0] == np.inf
