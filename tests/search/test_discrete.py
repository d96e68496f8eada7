"""What `auto` does with bits, permutations, integers and choices."""

import numpy as np
import pytest

import pyhyperopt as ph

HIDDEN = np.random.default_rng(0).random(300) < 0.5
MIXED = {
    "rate": ph.Real(1e-4, 1, log=True),
    "depth": ph.Integer(1, 1000, log=True),
    "kind": ph.Choice(range(7)),
    "offset": ph.Real(-1, 1),
}


def wrong_bits(mask):
    return (mask != HIDDEN[: len(mask)]).sum()


def tuning(p):
    kinds = [3, 1, 4, 2, 5, 0, 6]
    shape = np.log10(p["rate"] / 0.02) ** 2 + np.log10(p["depth"] / 12) ** 2
    return shape + kinds[p["kind"]] / 4 + (p["offset"] - 0.3) ** 2


def tour_length(order):
    """The best tour goes round the circle, and has length 1."""
    cities = np.exp(2j * np.pi * (order * 7 % len(order)) / len(order))
    return np.abs(cities - np.roll(cities, 1)).mean() / (2 * np.sin(np.pi / len(order)))


def test_independent_bits_take_a_few_evaluations_each():
    assert ph.optimize(wrong_bits, ph.Binary(300), max_evals=1800, seed=0).fun == 0


def test_it_leaves_traps_that_no_single_flip_leaves():
    def traps(mask):
        right = (mask == HIDDEN[:40]).reshape(-1, 4).sum(axis=1)
        return np.where(right == 4, 0, 1 + right).sum()

    assert ph.optimize(traps, ph.Binary(40), max_evals=8000, target=0, seed=0).fun == 0


@pytest.mark.parametrize("form", ["size", "cost", "constraint"])
def test_it_trades_members_at_a_limit(form):
    worth = np.random.default_rng(1).permutation(60)
    limits = {"size": {"max_features": 8}, "cost": {"costs": [2] * 60, "max_cost": 17}}
    at_most = {"type": "ineq", "fun": lambda mask: 8 - mask.sum()} if form == "constraint" else None
    space = ph.Binary(60, **limits.get(form, {}))
    found = ph.optimize(lambda m: -(m @ worth), space, constraints=at_most, max_evals=4000, seed=0)
    assert sorted(worth[found.x]) == list(range(52, 60))


def test_it_finds_the_best_tour():
    found = ph.optimize(tour_length, ph.Permutation(40), max_evals=5000, seed=0)
    assert found.fun == pytest.approx(1)


def test_it_sorts_where_neighbours_do_not_matter():
    goal = np.random.default_rng(0).permutation(20)
    assert (
        ph.optimize(lambda p: (p != goal).sum(), ph.Permutation(20), max_evals=4000, seed=0).fun
        == 0
    )


def test_a_small_grid_is_searched_well_and_no_cell_twice():
    space = {name: ph.Choice(range(3)) for name in "abcde"}
    for seed in range(5):
        costs, seen = np.random.default_rng(seed).random((5, 3)), []

        def fn(p, costs=costs, seen=seen):
            seen.append(tuple(p.values()))
            return costs[range(5), seen[-1]].sum()

        found = ph.optimize(fn, space, seed=seed)
        assert (found.stop, len(seen), len(set(seen))) == ("exhausted", 243, 243)
        assert seen.index(tuple(costs.argmin(axis=1))) < 50


def test_mixed_variables_with_few_evaluations_and_with_many():
    assert (
        np.median([ph.optimize(tuning, MIXED, max_evals=80, seed=s).fun for s in range(5)]) < 0.01
    )
    assert ph.optimize(tuning, MIXED, max_evals=1500, seed=0).fun < 1e-10


def test_reals_follow_a_change_of_integer_along_a_constraint():
    space = {"n": ph.Integer(1, 12), "a": (0, 10), "b": (0, 10)}

    def fn(p):
        return p["n"] + p["a"] + p["b"], 400 - p["n"] ** 2 * p["a"] * p["b"]

    found = ph.optimize(fn, space, n_constraints=1, max_evals=2000, seed=0)
    assert (found.x["n"], found.fun) == (6, pytest.approx(6 + 40 / 6, abs=1e-4))


def test_masks_and_permutations_among_named_variables():
    space = {"mask": ph.Binary(20), "tour": ph.Permutation(12), **MIXED}

    def fn(p):
        return wrong_bits(p["mask"]) + tour_length(p["tour"]) + tuning(p)

    assert ph.optimize(fn, space, max_evals=6000, seed=0).fun == pytest.approx(1, abs=1e-6)


@pytest.mark.parametrize(
    ("fn", "space", "budget", "noise", "good"),
    [
        (wrong_bits, ph.Binary(40), 3000, 2, 1),
        (tour_length, ph.Permutation(12), 3000, 0.1, 1.2),
        (tuning, MIXED, 150, 0.1, 0.1),
        (tuning, MIXED, 3000, 0.5, 0.1),
    ],
)
def test_under_noise_it_recommends_a_good_point(fn, space, budget, noise, good):
    rng = np.random.default_rng(0)
    found = ph.optimize(
        lambda x: fn(x) + noise * rng.normal(), space, noisy=True, max_evals=budget, seed=0
    )
    assert fn(found.x) <= good


@pytest.mark.parametrize(
    ("fn", "space", "budget", "good"),
    [
        (wrong_bits, ph.Binary(60), 600, 0),
        (tour_length, ph.Permutation(20), 2000, 1 + 1e-9),
        (tuning, MIXED, 1500, 1e-6),
    ],
)
def test_results_may_come_in_any_order(fn, space, budget, good):
    optimizer, rng = ph.Optimizer(space, max_evals=budget, seed=0), np.random.default_rng(0)
    waiting = list(optimizer.ask(7))
    while not optimizer.done:
        waiting.extend(optimizer.ask(1))
        point = waiting.pop(rng.integers(len(waiting)))
        optimizer.tell([fn(point)], [point])
    assert optimizer.result().fun <= good


@pytest.mark.parametrize("algo", ["auto", "QPSO", "CMAES"])
def test_a_grid_of_one_cell_is_evaluated_once(algo):
    space = {"kind": ph.Choice(["only"]), "n": ph.Integer(3, 3, log=True), "r": ph.Real(2, 2)}
    result = ph.optimize(lambda p: p["n"] * p["r"], space, algo)
    assert (result.nfev, result.stop, result.fun) == (1, "exhausted", 6)


def test_a_choice_of_branches_that_hold_variables_is_refused():
    with pytest.raises(TypeError, match="holds a variable"):
        ph.Choice({"svm": {"C": ph.Real(0, 1)}, "tree": {}})


@pytest.mark.parametrize("make", [lambda: [np.zeros(2)], lambda: float("nan")])
def test_x0_finds_a_choice_that_cannot_be_compared(make):
    values = [[np.ones(2)], make()]
    result = ph.optimize(len, {"c": ph.Choice(values)}, x0={"c": make()}, max_evals=1)
    assert result.x["c"] is values[1]
