"""The factorisations that fit all sources at once, against NumPy, scikit-learn and SciPy."""

import functools
import re

import numpy as np
import pandas as pd
import pytest
from harness import ROOT, fit_method, instruction_sets, public_data
from method_table import methods_with
from scipy.optimize import nnls
from sklearn.decomposition import NMF

# isort: split
import cohort
import factorisations as reference

METHODS = methods_with("MIXES", without=["NESTED_IN_K"])
SIGNED = methods_with("MIXES", "SIGNED", without=["NESTED_IN_K"])
DIAGNOSTICS = re.findall(r'^DIAGNOSTIC\(\w+, "(\w+)"',
                         (ROOT / "src/stage/diagnostics.def").read_text(), re.MULTILINE)


def diagnostic(fitted, name):
    return fitted["diagnostics"][DIAGNOSTICS.index(name), -1]


def unit_length(spectra):
    return spectra / np.linalg.norm(spectra, axis=0)


@functools.cache
def brain_spectra():
    """Simulated, with inverted peaks: 195 points by 67 spectra."""
    return unit_length(cohort.simulate(seed=3)[0][::3].T)


def mixtures(points, count, seed=0, rank=6):
    """Noisy mixtures of signed sources, some of whose inner products are negative."""
    rng = np.random.default_rng(seed)
    sources = rng.exponential(size=(points, rank)) - 0.8
    return unit_length(sources @ rng.exponential(size=(rank, count)) ** 2
                       + rng.normal(0, 0.3, (points, count)))


def for_method(method, spectra):
    return spectra if method in SIGNED else np.abs(spectra)


def classes_of(spectra):
    return np.arange(spectra.shape[1]) % 3


def fit(method, spectra, k, **settings):
    labels = classes_of(spectra) if method == "dc-nmf" else None
    return fit_method(method, spectra, k, labels=labels, **settings)


def oracle(method, x, k, clusters, iterations):
    w, h, a = reference.start_clusters(x, clusters)
    return {
        "nmf": lambda: reference.fit_nmf_mu(x, *reference.start_nndsvd(x, k), iterations),
        "nmf-hals": lambda: reference.fit_nmf_hals(x, *reference.start_nndsvd(x, k), iterations),
        "l-nmu": lambda: reference.fit_lnmu(x, k, iterations),
        "g-nmu": lambda: reference.lagrangian(x, w, h, iterations),
        "c-nmf": lambda: reference.fit_cnmf(x, a, h, iterations),
        "dc-nmf": lambda: reference.fit_dcnmf(x, classes_of(x), a, h, iters=iterations),
        "semi-nmf": lambda: reference.fit_semi_nmf(x, h, iterations),
    }[method]()


def assert_same_model(fitted, x, w, h, tolerance):
    w, h = reference.tidy(w, h)
    weights = np.linalg.norm(h, axis=1)
    expected = (w * (weights > 1e-12 * np.linalg.norm(x)))[:, np.argsort(-weights, kind="stable")]
    assert np.linalg.norm(fitted["source"] - expected, axis=0).max() < tolerance
    assert diagnostic(fitted, "reconstruction_error") == pytest.approx(
        np.linalg.norm(x - w @ h) / np.linalg.norm(x), abs=tolerance)


def assert_matches_oracle(method, x, k, iterations, tolerance, clusters=None):
    clusters = reference.kmeans(x, k) if clusters is None else clusters
    w, h = oracle(method, x, k, clusters, iterations)
    for isa in instruction_sets():
        fitted = fit(method, x, k, iterations=iterations, clusters=clusters, isa=isa)
        assert_same_model(fitted, x, w, h, tolerance)
    return fitted, w, h


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("points", "count", "k"), [
    (37, 29, 1), (61, 43, 4), (83, 51, 7), (45, 59, 11),
    (1031, 131, 3),  # several panels of rows
    (19, 123, 5),  # the Gram matrix is applied through the spectra
])
def test_sources_match_the_reference_on_every_instruction_set(method, points, count, k):
    assert_matches_oracle(method, for_method(method, mixtures(points, count)), k, 100, 1e-9)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("points", "count"), [(1103, 1151), (331, 3803)])
def test_so_do_those_of_cohorts_that_are_streamed_from_memory(method, points, count):
    assert_matches_oracle(method, for_method(method, mixtures(points, count)), 3, 4, 1e-9)


@pytest.mark.parametrize("method", METHODS)
def test_sources_match_the_reference_after_5000_iterations(method):
    tolerance = 1e-6 if method.endswith("nmu") else 1e-9
    assert_matches_oracle(method, for_method(method, brain_spectra()), 5, 5000, tolerance)


@pytest.mark.parametrize("method", METHODS)
def test_thirty_one_sources_match_the_reference(method):
    assert_matches_oracle(method, for_method(method, mixtures(101, 77, rank=40)), 31, 20, 1e-9)


@pytest.mark.parametrize("method", SIGNED)
@pytest.mark.parametrize(("points", "count", "signed"), [(50, 45, False), (13, 45, False),
                                                         (170, 331, True), (131, 333, True)])
def test_each_form_of_the_gram_matrix_matches_the_reference(method, points, count, signed):
    x = mixtures(points, count)
    assert (x.T @ x < 0).any()
    assert_matches_oracle(method, x if signed else np.abs(x), 3, 30, 1e-9)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", ["forages-nir", "prostate-seldi"])
def test_sources_match_the_reference_on_real_spectra(method, name):
    table = pd.read_csv(public_data(f"data/{name}/spectra.csv"), skiprows=lambda row: row % 5)
    x = table.drop(columns=["id", "class", "patient"], errors="ignore").to_numpy(float).T
    x = unit_length(x[:, x.any(axis=0)])
    assert_matches_oracle(method, for_method(method, x), 4, 100, 1e-9)


@pytest.mark.filterwarnings("ignore:Maximum number of iterations")
@pytest.mark.parametrize(("method", "solver", "tol"), [("nmf", "mu", 0), ("nmf-hals", "cd", 1e-4)])
def test_nmf_matches_scikit_learn(method, solver, tol):
    x = np.abs(brain_spectra())
    w, h = reference.start_nndsvd(x, 4)
    peer = NMF(4, init="custom", solver=solver, tol=tol, max_iter=200)
    h = peer.fit_transform(x.T.copy(), W=h.T.copy(), H=w.T.copy()).T
    fitted = fit(method, x, 4, iterations=200)
    assert_same_model(fitted, x, peer.components_.T, h, 1e-9)
    assert diagnostic(fitted, "iterations_run") == peer.n_iter_


def test_hals_says_whether_it_converged():
    x = np.abs(mixtures(40, 30))
    assert diagnostic(fit("nmf-hals", x, 2, iterations=3), "converged") == 0
    finished = fit("nmf-hals", x, 2, iterations=5000)
    assert diagnostic(finished, "converged") == 1
    assert 3 < diagnostic(finished, "iterations_run") < 5000


@pytest.mark.parametrize("method", ["l-nmu", "g-nmu"])
def test_nmu_takes_raw_negatives_and_reports_its_violation(method):
    x = brain_spectra()
    fitted, w, h = assert_matches_oracle(method, x, 3, 100, 1e-9)
    violation = np.linalg.norm(reference.pos(w @ h - x)) / np.linalg.norm(x)
    assert diagnostic(fitted, "violation") == pytest.approx(violation, rel=1e-9)
    assert diagnostic(fitted, "sparsity") == pytest.approx((w == 0).mean())


def test_nmu_revives_an_emptied_source_as_the_reference_does(monkeypatch):
    revivals = []
    plain_sweep = reference.revive_sweep

    def counting_sweep(factor, gram, target):
        plain_sweep(factor, gram, target)
        revivals.append((factor == reference.TINY).all(axis=1).any())

    monkeypatch.setattr(reference, "revive_sweep", counting_sweep)
    assert_matches_oracle("l-nmu", mixtures(45, 59) - 0.1, 8, 20, 1e-9)
    assert any(revivals[::2]) and any(revivals[1::2]), "this input must empty both W and H"


def test_dc_nmf_without_its_penalties_is_c_nmf():
    x = brain_spectra()
    plain = fit("c-nmf", x, 4, iterations=200)["source"]
    for weight in (0, 1e-14):  # the second goes through the discriminant terms
        reduced = fit("dc-nmf", x, 4, iterations=200, options={"alpha": weight, "beta": weight})
        assert np.abs(reduced["source"] - plain).max() < 1e-9


def test_dc_nmf_follows_its_options():
    x = brain_spectra()
    clusters = reference.kmeans(x, 3)
    _, h, a = reference.start_clusters(x, clusters)
    options = {"alpha": 3, "beta": 0.2}
    fitted = fit("dc-nmf", x, 3, iterations=50, clusters=clusters, options=options)
    assert_same_model(fitted, x, *reference.fit_dcnmf(x, classes_of(x), a, h, 3, 0.2, 50), 1e-9)


def test_dc_nmf_refuses_an_unbounded_objective():
    with pytest.raises(AssertionError, match="beta must be below 1"):
        fit("dc-nmf", brain_spectra(), 3, options={"beta": 1})


@pytest.mark.parametrize("method", ["nmf", "nmf-hals", "c-nmf", "semi-nmf"])
def test_the_objective_never_rises(method):
    x = for_method(method, brain_spectra())
    errors = [diagnostic(fit(method, x, 4, iterations=t), "reconstruction_error")
              for t in (1, 2, 3, 10, 11, 150)]
    assert (np.diff(errors) < 1e-14).all()
    assert errors[-1] < errors[0]


@pytest.mark.parametrize("method", ["c-nmf", "semi-nmf"])
def test_signed_spectra_of_rank_one_are_fitted_exactly(method):
    fitted = fit(method, np.outer([2, -1, 1], [1, 2, 3]), 1)
    assert fitted["source"][:, 0] == pytest.approx(np.array([2, -1, 1]) / 6**0.5)
    assert fitted["features"][0] == pytest.approx(np.array([1, 2, 3]) * 6**0.5)
    assert diagnostic(fitted, "reconstruction_error") < 1e-12


@pytest.mark.parametrize("method", METHODS)
def test_an_empty_bin_and_an_empty_spectrum_stay_empty(method):
    fitted = fit(method, np.outer([1, 0, 2], [1, 0, 2]), 1)
    assert fitted["source"][:, 0] == pytest.approx(np.array([1, 0, 2]) / 5**0.5)
    assert fitted["features"][0] == pytest.approx(np.array([1, 0, 2]) * 5**0.5)


DEGENERATE = {
    "identical": np.tile(np.abs(mixtures(21, 1)), 9),
    "duplicates": np.tile(np.abs(mixtures(21, 3)), 4),
    "one bin": np.outer(np.arange(11) == 4, np.arange(1.0, 8)),
    "orthogonal": np.eye(7),
    "zeros": np.zeros((9, 7)),
    "huge": 1e30 * np.abs(mixtures(21, 9)),
    "tiny": 1e-30 * np.abs(mixtures(21, 9)),
}


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("kind", DEGENERATE)
def test_degenerate_spectra_give_unit_or_dead_sources(method, kind):
    fitted = fit(method, DEGENERATE[kind], 6, iterations=300)
    lengths = np.linalg.norm(fitted["source"], axis=0)
    dead = lengths == 0
    assert lengths[~dead] == pytest.approx(1)
    assert diagnostic(fitted, "dead_components") == dead.sum()
    assert np.isfinite(fitted["features"]).all()
    assert not fitted["features"][dead].any()
    if kind in ("identical", "duplicates", "one bin"):
        assert np.abs(fitted["source"] @ fitted["features"] - DEGENERATE[kind]).max() < 0.05


@pytest.mark.parametrize("k", [1, 3, 8, 13])
def test_projections_match_numpy_and_scipy(k):
    x, cases = np.abs(brain_spectra()), cohort.simulate(seed=4)[0][::7].T
    for isa in instruction_sets():
        plain = fit("nmf", x, k, iterations=20, cases=cases, isa=isa)
        bounded = fit("nmf", x, k, iterations=20, cases=cases, isa=isa, options={"non-negative": 1})
        w = plain["source"]
        assert np.abs(plain["features"] - np.linalg.lstsq(w, cases, rcond=None)[0]).max() < 1e-9
        expected = np.column_stack([nnls(w, case)[0] for case in cases.T])
        assert np.abs(bounded["features"] - expected).max() < 1e-9


@pytest.mark.parametrize("non_negative", [0, 1])
def test_a_case_gets_the_same_bits_whatever_comes_with_it(non_negative):
    x, cases = brain_spectra(), mixtures(195, 11)
    project = functools.partial(fit, "c-nmf", x, 5, iterations=10,
                                options={"non-negative": non_negative})
    together = project(cases=cases)["features"]
    for chosen in ([10], [7, 2, 9]):
        assert np.array_equal(project(cases=cases[:, chosen])["features"], together[:, chosen])
