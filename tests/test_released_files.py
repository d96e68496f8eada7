"""What release 0.1.0 stored for the wine data still opens."""

import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import load_wine

import pyhyperopt as ph

FIXTURES = Path(__file__).parent / "fixtures"
X, y = load_wine(return_X_y=True, as_frame=True)
needs_numpy_2 = pytest.mark.skipif(np.__version__ < "2", reason="NumPy 2 pickled the arrays")
pytestmark = pytest.mark.filterwarnings("ignore:Trying to unpickle")


@needs_numpy_2
def test_a_pickled_selector_transforms_and_fits_again():
    selector = pickle.loads((FIXTURES / "selector-0.1.pickle").read_bytes())
    chosen = ["alcohol", "flavanoids", "color_intensity", "proline"]
    np.testing.assert_array_equal(selector.transform(X), X[chosen])
    assert selector.selection_.names == chosen
    assert selector.selection_.search_score == 0.9761218563457323
    assert chosen in selector.selection_.front["names"].tolist()
    assert "Selected 4 of 13" in repr(selector.selection_)
    assert clone(selector).fit(X, y).support_.sum() <= 4


@needs_numpy_2
def test_a_pickled_forest_predicts():
    forest = pickle.loads((FIXTURES / "opf-0.1.pickle").read_bytes())
    assert (forest.predict(X.to_numpy()) == y).sum() == 147


def test_a_checkpoint_of_a_preset_resumes_bit_for_bit(tmp_path):
    path = shutil.copy(FIXTURES / "select-hbo-v1.txt", tmp_path)
    resumed = ph.fs.select(X, y, seed=0, preset="hbo", max_evals=300, checkpoint=path)
    assert (resumed.indices.tolist(), resumed.fun) == ([0, 9, 11, 12], 0.003076923076923077)


def test_a_checkpoint_of_the_default_selection_goes_on(tmp_path):
    path = shutil.copy(FIXTURES / "select-v1.txt", tmp_path)
    assert ph.read_checkpoint(path).nfev == 117
    assert ph.fs.select(X, y, seed=0, max_evals=300, checkpoint=path).nfev == 300
