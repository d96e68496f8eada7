import numpy as np
import pytest

from pyhyperopt.hypercomplex import conjugate, inverse, multiply, norm, span


def numbers(k, count=3):
    return np.random.default_rng(k).normal(size=(count, 50, k))


def test_quaternion_units():
    one, i, j, k = np.eye(4)
    for a, b, c in [(i, j, k), (j, k, i), (k, i, j)]:
        assert multiply(a, b).tolist() == c.tolist()
        assert multiply(b, a).tolist() == (-c).tolist()
        assert multiply(a, a).tolist() == (-one).tolist()


@pytest.mark.parametrize("k", [4, 8])
def test_norms_multiply_and_inverses_undo(k):
    a, b, _ = numbers(k)
    assert norm(multiply(a, b)) == pytest.approx(norm(a) * norm(b))
    assert multiply(multiply(b, a), inverse(a)) == pytest.approx(b)
    assert conjugate(multiply(a, b)) == pytest.approx(multiply(conjugate(b), conjugate(a)))


def test_octonions_double_quaternions():
    left, right, _ = numbers(8)
    a, b, c, d = left[:, :4], left[:, 4:], right[:, :4], right[:, 4:]
    halves = multiply(a, c) - multiply(conjugate(d), b), multiply(d, a) + multiply(b, conjugate(c))
    assert multiply(left, right) == pytest.approx(np.hstack(halves))


@pytest.mark.parametrize(("k", "associative"), [(4, True), (8, False)])
def test_both_are_alternative_but_only_quaternions_associate(k, associative):
    def associates(a, b, c):
        return np.allclose(multiply(multiply(a, b), c), multiply(a, multiply(b, c)))

    a, b, c = numbers(k)
    assert associates(a, a, b)
    assert associates(b, a, a)
    assert associates(a, b, c) == associative


@pytest.mark.parametrize("p", [1, 2, 3.5, np.inf])
@pytest.mark.parametrize("k", [4, 8])
def test_norm_and_span(p, k):
    q = np.abs(numbers(k)) / 5
    assert norm(q, p) == pytest.approx(np.linalg.norm(q, p, axis=-1))
    assert norm(1e-200 * q, p) * 1e200 == pytest.approx(norm(1e200 * q, p) / 1e200)
    assert span(q, -1, np.arange(50), p) == pytest.approx(
        -1 + np.arange(1, 51) * norm(q, p) / k ** (1 / p)
    )
    assert span([[0] * k, [1] * k], 0.1, 0.7, p).tolist() == [0.1, 0.7]


def test_shapes():
    assert multiply(np.ones((5, 1, 4)), np.ones((3, 4))).shape == (5, 3, 4)
    assert norm(np.ones((0, 8))).shape == (0,)
    with pytest.raises(ValueError, match="4 or 8"):
        norm(np.ones(3))
    with pytest.raises(ValueError, match="mix"):
        multiply(np.ones(4), np.ones(8))
