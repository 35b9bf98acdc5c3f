"""A search's pipelines compared by decomposition and by recipe, against NumPy."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from studies import blobs, run_study, statistics


@pytest.fixture(scope="module")
def search(tmp_path_factory):
    folder = tmp_path_factory.mktemp("search")
    blobs(folder / "c.csv", sizes=(24, 30, 18), gap=0.45)
    results = run_study(folder / "c.csv", folder / "out", factorisations="no", repeats=2, folds=4)
    return results.isel(problem=0), statistics(folder / "out").isel(problem=0), folder / "out"


def fold_shares(results, among, count=None):
    """Each fold's share of the BER, times the folds, when it picks among these pipelines."""
    truth = results.true_class.values.astype(int)
    weights = 1 / np.bincount(truth)[truth] / results.sizes["class"]
    inner, brier = results.inner_ber.values.round(10), results.inner_brier.values.round(11)
    predicted, folds = results.predicted.values, results.test_fold.values
    shares = []
    for repeat, fold in np.ndindex(inner.shape[2:]):
        *_, k, m = min((inner[m, k, repeat, fold], brier[m, k, repeat, fold], k, m)
                       for m, k in np.argwhere(results.failed.values[..., repeat, fold] == 0)
                       if among[m] and count in (None, k))
        wrong = (predicted[m, k, repeat] != truth) & (folds[repeat] == fold)
        shares.append(weights[wrong].sum() * inner.shape[3])
    return np.array(shares)


def holm_p(results, pairs):
    """Nadeau and Bengio's test of each pair of fold_shares, with Holm's adjustment."""
    ratio = float(results.test_count.sum() / results.train_count.sum())
    gaps = np.array([a - b for a, b in pairs])
    n = gaps.shape[1]
    t = gaps.mean(1) / np.sqrt((1 / n + ratio) * gaps.var(1, ddof=1))
    p = 2 * stats.t.sf(abs(t), n - 1)
    order = np.argsort(p)
    p[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1)
    return p


def test_each_level_is_scored_at_the_choices_of_its_training_spectra(search):
    results, found, _ = search
    names, recipes = results.method_name.values, results.method_recipe.values
    assert list(found.decomposition) == ["none", "pca", "pls-da"] and len(found.recipe) == 4
    for r, recipe in enumerate(found.recipe.values):
        assert found.recipe_ber[r] == pytest.approx(fold_shares(results, recipes == recipe).mean())
    for d, name in enumerate(found.decomposition.values):
        own = names == name
        assert found.decomposition_ber[d] == pytest.approx(fold_shares(results, own).mean())
        k = 0 if name == "none" else 2
        assert found.decomposition_count_ber[d, k] == pytest.approx(
            fold_shares(results, own, k).mean())
        for r, recipe in enumerate(found.recipe.values):
            both = own & (recipes == recipe)
            expected = fold_shares(results, both).mean() if both.any() else np.nan
            np.testing.assert_allclose(found.decomposition_recipe_ber[d, r], expected)


def test_methods_are_tested_in_three_pairs_and_not_pipeline_by_pipeline(search):
    results, found, _ = search
    shares = [fold_shares(results, results.method_name.values == name)
              for name in found.decomposition.values]
    a, b = np.triu_indices(3, 1)
    assert "other_method" not in found.sizes
    pairs = [(shares[i], shares[j]) for i, j in zip(a, b, strict=True)]
    np.testing.assert_allclose(found.methods_corrected_holm_p.values[0, a, b],
                               holm_p(results, pairs))


@pytest.mark.parametrize("contrast", ["recipe", "shared"])
def test_recipes_and_methods_on_the_shared_recipe_are_tested_against_the_winner(search, contrast):
    results, found, _ = search
    names, recipes = results.method_name.values, results.method_recipe.values
    assert found.recipe[int(found.shared_recipe)] == ""
    factor, levels, among = ((recipes, found.recipe.values, True) if contrast == "recipe"
                             else (names, found.decomposition.values, recipes == ""))
    winner = factor[int(found.best_method)]
    others = levels != winner
    pairs = [(fold_shares(results, among & (factor == level)),
              fold_shares(results, among & (factor == winner)))
             for level in levels[others]]
    np.testing.assert_allclose(found[f"{contrast}_holm_p"].values[others], holm_p(results, pairs))
    np.testing.assert_allclose(found[f"{contrast}_difference"].values[others],
                               [(a - b).mean() for a, b in pairs], atol=1e-12)


def test_the_report_has_a_line_per_method_and_the_yardstick_beside_the_winner(search):
    results, found, out = search
    tables = {path.stem: pd.read_csv(path) for path in (out / "tables").glob("*.csv")}
    assert list(tables["methods"].method) == ["none", "pca", "pls-da"]
    np.testing.assert_allclose(tables["methods"].method_ber, found.decomposition_ber)
    np.testing.assert_allclose(tables["recipes"].recipe_ber, found.recipe_ber)
    assert tables["recipes"].selected_share.sum() == pytest.approx(1)
    assert len(tables["methods-by-recipe"]) == found.decomposition_recipe_ber.count() >= 10
    assert tables["summary"].yardstick_ber[0] == pytest.approx(float(found.yardstick_mean_ber))
    assert re.search(rf"yardstick\n.*{float(found.yardstick_mean_ber):.3f}\n",
                     results.done.stdout, re.S)
    assert not any("shrinkage=" in path.read_text() for path in (out / "figures").glob("*.svg"))


def test_beyond_thirty_methods_only_the_test_ber_is_compared(tmp_path):
    blobs(tmp_path / "c.csv")
    sparsities = [round(0.01 * (1 + i), 2) for i in range(31)]
    run_study(tmp_path / "c.csv", tmp_path / "out", methods=f"s-nmu: {{sparsity: {sparsities}}}",
              sources=2, folds=2, iterations=3)
    found = statistics(tmp_path / "out")
    assert list(found.measure) == ["test_ber"] and found.methods_difference.count() == 31 * 30
