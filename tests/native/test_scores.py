"""Native scores against scikit-learn's, and blends of judges."""

import numpy as np
import pytest
from sklearn import metrics

from pyhyperopt._native import core

OF_LABELS = {
    0: metrics.accuracy_score,
    2: metrics.balanced_accuracy_score,
    3: lambda *given, **more: metrics.f1_score(*given, average="macro", **more),
    4: metrics.matthews_corrcoef,
}
ROC_AUC, R2, NEG_MSE, NEG_LOG_LOSS, AVERAGE_PRECISION, NEG_BRIER, NEG_MAE = range(6, 13)
D2_BRIER, D2_LOG_LOSS = 13, 14


@pytest.fixture(params=["plain", "two weights", "any weights"])
def weights(request):
    rng = np.random.default_rng(1)
    kinds = {"two weights": rng.choice([0.5, 7.0], 200), "any weights": rng.random(200).round(1)}
    return kinds.get(request.param)


@pytest.mark.parametrize("n_classes", [2, 5])
@pytest.mark.parametrize("ties", [False, True])
def test_probabilities_score_as_in_scikit_learn(weights, n_classes, ties):
    rng = np.random.default_rng(0)
    y = rng.integers(n_classes, size=200, dtype=np.int32)
    members = np.eye(n_classes)[y]
    odds = rng.dirichlet(np.ones(n_classes), 200) + 0.2 * members
    chances = rng.multinomial(5, odds / 1.2) / 5 if ties else odds / 1.2
    scored = slice(1 if n_classes == 2 else 0, None)
    curves = members[:, scored], chances[:, scored]
    expected = {k: f(y, chances.argmax(1), sample_weight=weights) for k, f in OF_LABELS.items()}
    expected[ROC_AUC] = metrics.roc_auc_score(*curves, sample_weight=weights)
    expected[AVERAGE_PRECISION] = metrics.average_precision_score(*curves, sample_weight=weights)
    expected[NEG_LOG_LOSS] = -metrics.log_loss(y, chances, sample_weight=weights)
    expected[NEG_BRIER] = -metrics.brier_score_loss(y, chances, sample_weight=weights)
    expected[D2_BRIER] = metrics.d2_brier_score(y, chances, sample_weight=weights)
    expected[D2_LOG_LOSS] = metrics.d2_log_loss_score(y, chances, sample_weight=weights)
    found = {metric: core.score(metric, y, chances, weights) for metric in expected}
    assert found == pytest.approx(expected, abs=1e-12)


def test_areas_tell_apart_what_floats_do_not():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=500, dtype=np.int32)
    claims = rng.choice([-2.0, -0.0, 0.0, 0.5, 1e300], 500) * (
        1 + 1e-12 * rng.integers(9, size=500)
    )
    found = core.score(ROC_AUC, y, np.column_stack([-claims, claims]))
    assert found == pytest.approx(metrics.roc_auc_score(y, claims), abs=1e-12)


def test_values_score_as_in_scikit_learn(weights):
    y, guess = np.random.default_rng(0).normal(size=(2, 200))
    expected = {
        R2: metrics.r2_score(y, guess, sample_weight=weights),
        NEG_MSE: -metrics.mean_squared_error(y, guess, sample_weight=weights),
        NEG_MAE: -metrics.mean_absolute_error(y, guess, sample_weight=weights),
    }
    found = {metric: core.score(metric, y, guess, weights) for metric in expected}
    assert found == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(
    ("metric", "labels", "chance", "weight"),
    [(1, [0, 1], 0.5, 1), (R2, [0, 1], 0.5, 1), (0, [0, 2], 0.5, 1), (0, [0, 1], np.nan, 1),
     (0, [0, 1], 0.5, -1), (99, [0, 1], 0.5, 1)],
)  # fmt: skip
def test_what_cannot_be_scored_is_refused(metric, labels, chance, weight):
    with pytest.raises(ValueError, match="refused"):
        core.score(metric, np.int32(labels), np.full((2, 2), chance), np.full(2, float(weight)))


def test_a_blend_calls_a_python_part_point_by_point_and_passes_its_error_on():
    masks = np.random.default_rng(0).random((300, 6)) < 0.5
    size = core.PythonFunction(lambda mask: float(mask.sum()), 6, True)
    assert np.array_equal(core.Blend([size], [0.5]).evaluate(masks), masks.sum(axis=1) / 2)
    with pytest.raises(ZeroDivisionError):
        core.Blend([core.PythonFunction(lambda mask: 1 / 0, 6, True)], [1]).evaluate(masks)
