"""A user's own algorithm runs wherever a name does."""

import numpy as np
import pytest

import pyhyperopt as ph

BOX = [(-5, 5)] * 3
SAME = {"max_evals": 407, "seed": 0}
spaces = pytest.mark.parametrize("space", ["real", "quaternion", "octonion"])


class Walk:
    def __init__(self, lower, upper, rng, size=10, told=None):
        self.x, self.step, self.rng = rng.uniform(lower, upper), (upper - lower) / 10, rng
        self.size, self.told = size, [] if told is None else told

    def ask(self):
        return self.rng.normal(self.x, self.step, (self.size, len(self.x)))

    def tell(self, positions, values):
        self.told.append((positions, values))
        self.x = positions[values.argmin()]


def bowl(x):
    return ((x - 1) ** 2).sum(axis=-1)


def outcome(result):
    return result.x.tolist(), result.fun, result.nfev, result.nit, result.history.tolist()


@pytest.mark.parametrize("size", [1, 10, 1500])
def test_it_is_told_what_was_evaluated_and_the_budget_is_exact(size):
    told, seen, budget = [], [], 3 * size + size // 2

    def height(x):
        seen.append(x)
        return np.nan if x[0] > 4 else x[0]

    how = {"options": {"size": size, "told": told}, "maximize": True, "seed": 0}
    result = ph.optimize(height, BOX, ph.Algorithm(Walk), max_evals=budget, **how)
    positions, values = map(np.concatenate, zip(*told, strict=True))
    assert len(seen) == result.nfev == budget
    assert np.abs(seen).max() <= 5
    assert positions.tolist() == np.array(seen[: 3 * size]).tolist()
    assert values.tolist() == np.where(positions[:, 0] > 4, np.inf, -positions[:, 0]).tolist()


@spaces
@pytest.mark.parametrize("constraints", [None, {"type": "eq", "fun": lambda x: x[:2] - 0.5}])
def test_one_seed_gives_one_result_however_it_is_driven(space, constraints, tmp_path):
    same = {"bounds": BOX, "algo": ph.Algorithm(Walk, space), "constraints": constraints, **SAME}
    optimizer = ph.Optimizer(**same)
    while not optimizer.done:
        optimizer.tell(bowl(optimizer.ask()))
    ph.optimize(bowl, checkpoint=tmp_path / "run", callback=lambda r: r.nit == 3, **same)
    expected = ph.optimize(bowl, **same)
    assert (expected.success, expected.nfev) == (True, 407)
    for result in (
        optimizer.result(),
        ph.optimize(bowl, vectorized=True, **same),
        ph.optimize(bowl, checkpoint=tmp_path / "run", **same),
    ):
        assert outcome(result) == outcome(expected)


@spaces
def test_it_selects_columns_with_a_native_fitness(space, blobs):
    walk = ph.Algorithm(Walk, space)
    selection = ph.fs.select(*blobs(), preset="hbo", algo=walk, max_features=3, **SAME)
    assert (selection.nfev, len(selection.indices) <= 3) == (407, True)
    assert set(selection.indices) & {0, 1, 2}


def test_one_that_only_repeats_itself_still_ends():
    class Stuck(Walk):
        def ask(self):
            return self.x

    result = ph.optimize(np.sum, ph.Binary(5), ph.Algorithm(Stuck), seed=0)
    assert (result.stop, result.nfev, result.fun) == ("exhausted", 31, 1)


@pytest.mark.parametrize("wrong", [np.zeros((2, 4)), np.zeros((0, 3)), None])
def test_a_wrong_shape_is_refused_and_the_best_survives(wrong):
    class Tired(Walk):
        def ask(self):
            return wrong if len(self.told) == 2 else super().ask()

    optimizer = ph.Optimizer(BOX, ph.Algorithm(Tired), **SAME)
    with pytest.raises(ValueError, match=r"Tired.ask\(\) gave shape"):
        optimizer.run(bowl)
    assert (optimizer.result().nfev, optimizer.result().fun) == (20, bowl(optimizer.result().x))


def test_a_changed_algorithm_cannot_resume(tmp_path):
    ph.optimize(bowl, BOX, ph.Algorithm(Walk), checkpoint=tmp_path / "run", **SAME)
    other = type("Walk", (Walk,), {"ask": lambda self: Walk.ask(self) / 2})
    with pytest.raises(ph.CheckpointError, match="points are not those"):
        ph.optimize(bowl, BOX, ph.Algorithm(other), checkpoint=tmp_path / "run", **SAME)


def test_it_resumes_after_a_restart_under_constraints_of_unknown_size(tmp_path):
    def run(**more):
        limit = {"type": "ineq", "fun": lambda order: order[:2] - 1}
        how = {"constraints": limit, "max_evals": 100, "seed": 0} | more
        return ph.optimize(lambda order: order[0], ph.Permutation(5), ph.Algorithm(Stuck), **how)

    class Stuck(Walk):
        def ask(self):
            return self.x

    assert outcome(run(checkpoint=tmp_path / "run")) == outcome(run())
    assert outcome(run(checkpoint=tmp_path / "run")) == outcome(run())
