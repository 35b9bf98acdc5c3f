"""A huge point or offset must not drown the rest of the spectra in their inner products."""

import numpy as np
import pytest
import xarray as xr
from harness import fit_method, spectrial, write_cohort
from method_table import methods_with
from scipy.spatial.distance import cdist

# isort: split
import factorisations as reference

CLASSES = np.arange(36) % 3


def modest_spectra():
    """30 points by 36 spectra; each class raises five points of its own."""
    rng = np.random.default_rng(0)
    return 0.5 + rng.random((30, 36)) + 2 * (np.arange(30)[:, None] // 5 == CLASSES)


def shifted(x, kind):
    """Exactly x plus a constant spectrum, as x is first rounded to what the sum can hold."""
    offset = np.full((30, 1), 1e8) if kind == "offset" else 1e8 * (np.arange(30)[:, None] == 29)
    return x + offset, (x + offset) - offset


@pytest.mark.parametrize("kind", ["point", "offset"])
@pytest.mark.parametrize("method", methods_with("GRAM_SUFFICES", "DETERMINISTIC"))
def test_a_constant_spectrum_changes_no_features(method, kind):
    huge, modest = shifted(modest_spectra(), kind)
    found, expected = (fit_method(method, x[:, :30], 2, cases=x)["features"]
                       for x in (huge, modest))
    np.testing.assert_allclose(abs(found), abs(expected), atol=1e-4 * abs(expected).max())


@pytest.mark.parametrize("metric", [0, 1])
def test_umap_keeps_the_classes_apart_under_either_metric(metric):
    x = shifted(modest_spectra(), "point")[0]
    features = fit_method("umap", x[:, :30], 2, cases=x, options={"metric": metric})["features"].T
    nearest = cdist(features[30:], features[:30]).argmin(axis=1)
    np.testing.assert_array_equal(CLASSES[nearest], CLASSES[30:])


@pytest.mark.parametrize("count", [20, 36])
def test_pca_finds_the_components_behind_huge_points_that_vary(count):
    x = modest_spectra()[:, :count]
    x[28:] *= 1e8
    axes = np.linalg.svd(x - x.mean(axis=1, keepdims=True))[0][:, :4]
    cosines = fit_method("pca", x, 4)["source"].T @ axes
    np.testing.assert_allclose(abs(cosines), np.eye(4), atol=1e-6)


def test_the_singular_start_sees_past_a_huge_point():
    x = shifted(modest_spectra(), "point")[0]
    expected = reference.tidy(*reference.fit_nmf_mu(x, *reference.start_nndsvd(x, 3), 1))[0]
    found = fit_method("nmf", x, 3, iterations=1)["source"]
    assert cdist(found[:29].T, expected[:29].T, "cosine").min(axis=0).max() < 1e-9


@pytest.mark.parametrize("normalise", [[], ["--normalise", "none"]])
def test_a_study_of_the_methods_on_inner_products_makes_no_errors(tmp_path, normalise):
    path = write_cohort(tmp_path / "cohort.csv", shifted(modest_spectra(), "point")[0].T,
                        classes=[f"c{c}" for c in CLASSES])
    methods = methods_with("GRAM_SUFFICES")
    spectrial("run", path, "--out", tmp_path / "study", "--methods",
              ",".join(methods), "--sources", 3, "--folds", 3, "--repeats", 1,
              *normalise)
    errors = xr.load_dataset(tmp_path / "study/results.nc").pooled_ber.values
    assert errors.ravel().tolist() == [0] * len(methods)
