"""The rule for a panel's size, on curves whose shape is known."""

import numpy as np
import pytest

from pyhyperopt.fs.screening.size import Curve, gains_beyond, telling

SIZES = 2 ** np.arange(7)


def curve(means, noise=0.0):
    signs = np.array([[1], [-1], [1], [-1]]) * (-1) ** np.arange(7)
    return Curve(SIZES, np.array(means) + noise * signs, 1)


@pytest.mark.parametrize(("last_gain", "size"), [(0.002, 8), (0.008, 16)])
def test_a_doubling_must_pay_for_itself(last_gain, size):
    assert curve([0.2, 0.4, 0.6, 0.8, *[0.8 + last_gain] * 3]).size == size


def test_noise_leans_to_the_middle_of_a_plateau():
    plateau = [0.1, *[0.8] * 6]
    assert curve(plateau).size == 2
    assert 8 <= curve(plateau, noise=0.05).size <= 12


def test_only_a_clear_gain_lets_longer_panels_in():
    rising = np.linspace(0.5, 0.6, 7)
    assert gains_beyond([curve(rising, 0.002)], 2)
    assert not gains_beyond([curve(rising, 0.05)], 2)


def test_a_model_that_explains_little_has_no_say():
    good, fair, blind = (curve([level] * 7) for level in (0.8, 0.5, 0.1))
    assert [each.promise for each in telling([blind, good, fair])] == [good.promise, fair.promise]
