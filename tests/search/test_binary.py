"""The empty subset, and limits on cost."""

import itertools

import numpy as np
import pytest

import pyhyperopt as ph

COSTS = [5, 1, 4, 2, 8, 3, 7, 0.5]
RULES = {"costs": COSTS, "feature_groups": [[0, 1], [2, 3]], "keep": [3]}


def cost(mask):
    return 5 * mask[0] + 4 * mask[2] + mask[4:] @ COSTS[4:]


@pytest.mark.parametrize("algo", ["auto", "HBO", "QPSO"])
@pytest.mark.parametrize("transfer", ["threshold", "S2", "V1"])
def test_every_subset_is_affordable_and_the_best_is_found(algo, transfer):
    space = ph.Binary(8, transfer, min_features=3, max_features=5, max_cost=12.5, **RULES)

    def worth(mask):
        assert 3 <= mask.sum() <= 5
        assert (mask[0], True, True) == tuple(mask[1:4])
        assert space.cost_of(mask) == cost(mask) <= 12.5
        return mask @ np.arange(8)

    best = ph.optimize(worth, space, algo, maximize=True, max_evals=300, seed=1)
    assert np.flatnonzero(best.x).tolist() == [2, 3, 6, 7]


def test_a_prefix_skips_what_it_cannot_afford():
    space = ph.Binary(8, max_cost=10, **RULES)
    masks = space._prefixes(np.array([4, 5, 6, 0, 7]), [1, 2, 6])
    assert [np.flatnonzero(mask).tolist() for mask in masks] == [[2, 3, 5], *[[2, 3, 5, 7]] * 2]


def test_a_prefix_leaves_enough_for_the_least_size():
    rng = np.random.default_rng(0)
    for costs in rng.integers(10, size=(30, 7)):
        most = np.sort(costs)[:3].sum() + rng.integers(8)
        first = next(c for c in itertools.combinations(range(7), 3) if costs[[*c]].sum() <= most)
        (mask,) = ph.Binary(7, min_features=3, costs=costs, max_cost=most)._prefixes(
            np.arange(7), [3]
        )
        assert tuple(np.flatnonzero(mask)) == first


def test_decimal_costs_add_up_as_written():
    space = ph.Binary(2, min_features=2, costs=[0.1, 0.2], max_cost=0.3)
    assert space.cost_of(ph.optimize(np.sum, space, x0=[1, 1], max_evals=5).x) == 0.3


def test_the_empty_subset_is_there_only_on_request():
    assert ph.optimize(np.sum, ph.Binary(6), max_evals=200, seed=0).fun == 1
    space = ph.Binary(6, min_features=0)
    assert ph.optimize(np.sum, space, max_evals=200, seed=0).fun == 0
    assert ph.optimize(np.sum, space, x0=[0] * 6, max_evals=1).fun == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"max_cost": 1}, "no costs"),
        ({"costs": [1, 2]}, "3 numbers"),
        ({"costs": [1, "a", 2]}, "3 numbers"),
        ({"costs": [1, -2, 3]}, r"costs\[1\]"),
        ({"costs": [1, 2, np.nan]}, r"costs\[2\]"),
        ({"costs": [1, 2, 3], "max_cost": np.nan}, "max_cost"),
        ({"costs": [1, 2, 3], "max_cost": 0.5}, "pays for no subset"),
        ({"costs": [1, 2, 3], "max_cost": 2.5, "min_features": 2}, "pays for no subset"),
        ({"costs": [1, 2, 3], "max_cost": 2, "keep": [2]}, "keep forces costs 3"),
    ],
)
def test_bad_costs_are_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        ph.Binary(3, **arguments)


def test_a_start_that_costs_too_much_is_refused():
    with pytest.raises(ValueError, match="x0 costs 5"):
        ph.Optimizer(ph.Binary(3, costs=[1, 2, 3], max_cost=4), x0=[0, 1, 1])
