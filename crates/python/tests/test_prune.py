import numpy as np
import pandas as pd
import pytest
from imblearn.pipeline import make_pipeline
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.datasets import load_breast_cancer
from sklearn.preprocessing import MinMaxScaler, minmax_scale

import widemargin as wm

RAW, y = load_breast_cancer(return_X_y=True)
X = minmax_scale(RAW)


def test_unshuffled_pruning_matches_the_wdbc_reference():
    pruner = wm.DensityPruner(shuffle=False).fit(X, y)
    removed = np.setdiff1d(np.arange(len(X)), pruner.sample_indices_)
    assert (len(removed), removed[:5].tolist(), removed.sum()) == (
        160,
        [20, 21, 40, 46, 48],
        49_305,
    )
    assert (pruner.min_pts_, pruner.low_pts_) == (19, 15)
    assert pruner.epsilon_ == pytest.approx(0.492141, abs=1e-6)
    assert pruner.pruning_rate_ == 160 / 569


def test_seed_determines_the_shuffled_selection():
    first, again, other = (
        wm.DensityPruner(random_state=seed).fit(X, y).sample_indices_.tolist() for seed in (1, 1, 2)
    )
    assert first == again != other


def test_fit_resample_preserves_container_types():
    pruner = wm.DensityPruner()
    frame = pd.DataFrame(X).add_prefix("x").set_axis(np.arange(len(X)) + 1000)
    rows, labels = pruner.fit_resample(frame, pd.Series(np.array(["m", "b"])[y], frame.index))
    assert_array_equal(rows.index, pruner.sample_indices_ + 1000)
    assert_array_equal(labels.index, rows.index)
    rows, labels = pruner.fit_resample(sparse.coo_array(X), y.tolist())
    assert_array_equal(rows.toarray(), X[pruner.sample_indices_])
    assert labels == y[pruner.sample_indices_].tolist()


@pytest.mark.parametrize("mode", ["density", "boundary"])
def test_pipeline_prunes_during_fit_only(mode):
    pipeline = make_pipeline(MinMaxScaler(), wm.DensityPruner(mode=mode), wm.SVC()).fit(RAW, y)
    assert pipeline[-1].shape_fit_[0] == len(pipeline[1].sample_indices_) < len(y)
    assert pipeline.score(RAW, y) > 0.95


def test_density_parameter_in_boundary_mode_raises():
    with pytest.raises(ValueError, match="epsilon is set, but has no effect"):
        wm.DensityPruner(mode="boundary", epsilon=0.5).fit(X, y)
