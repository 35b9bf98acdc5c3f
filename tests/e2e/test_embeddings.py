"""PCA, ICA, Isomap, UMAP and the diffusion map against independent implementations."""

import re
import warnings

import numpy as np
import pytest
from harness import ROOT, fit_method, instruction_sets
from method_table import methods_with
from sklearn.decomposition import PCA, FastICA
from sklearn.manifold import Isomap, trustworthiness
from sklearn.metrics import pairwise_distances

# isort: split
from embeddings import DiffusionMap, mass_spectra

METHODS = methods_with("GRAM_SUFFICES")
GRAPH_METHODS = methods_with("GRAM_SUFFICES", "KEEPS_SPECTRA")
DIAGNOSTICS = re.findall(r'^DIAGNOSTIC\(\w+, "(\w+)"',
                         (ROOT / "src/stage/diagnostics.def").read_text(), re.MULTILINE)


def fit(method, spectra, k, cases=None, **options):
    """As fit_method, with spectra and features in rows and the diagnostics by name."""
    fitted = fit_method(method, spectra.T, k, cases=None if cases is None else cases.T, **options)
    return fitted | dict(zip(DIAGNOSTICS, fitted["diagnostics"][:, -1], strict=True)) | {
        "features": fitted["features"].T}


def assert_same_up_to_sign(ours, expected, tolerance=1e-8):
    signs = np.sign(np.sum(ours * expected, axis=0))
    error = np.linalg.norm(ours * signs - expected, axis=0) / np.linalg.norm(expected, axis=0)
    assert error.max() < tolerance


def swiss_roll(count, seed):
    rng = np.random.default_rng(seed)
    turn = rng.uniform(5, 13, count)
    roll = np.c_[turn * np.cos(turn), turn * np.sin(turn), rng.uniform(0, 15, count)]
    return roll @ rng.normal(size=(3, 12)) / 30 + rng.normal(0, 0.005, (count, 12))


def clusters(count, size, spread, seed=0):
    rng = np.random.default_rng(seed)
    centres = np.repeat(rng.normal(size=(count, 10)), size, 0)
    return centres + rng.normal(0, spread, (count * size, 10))


# Small enough to reduce whole; wide and tall for iteration; too large for a Gram matrix.
@pytest.mark.parametrize(("count", "points", "k"),
                         [(60, 200, 5), (300, 701, 5), (700, 259, 5), (650, 640, 2), (90, 40, 1)])
def test_pca_matches_scikit_learn(count, points, k):
    spectra = mass_spectra(count + 9, points, 1)[0]
    ours = fit("pca", spectra[:count], k, spectra)
    peer = PCA(k, svd_solver="full").fit(spectra[:count])
    assert_same_up_to_sign(ours["source"], peer.components_.T)
    assert_same_up_to_sign(ours["features"], peer.transform(spectra))
    assert np.all(ours["source"].max(axis=0) > -ours["source"].min(axis=0))
    residual = spectra[:count] - peer.inverse_transform(peer.transform(spectra[:count]))
    assert ours["reconstruction_error"] == pytest.approx(np.linalg.norm(residual) / count**0.5)


def test_pca_keeps_its_precision_on_a_large_pedestal():
    spectra = mass_spectra(50, 120, 2)[0] + 1e4
    assert_same_up_to_sign(fit("pca", spectra, 4)["features"],
                           PCA(4, svd_solver="full").fit_transform(spectra))


@pytest.mark.parametrize("isa", instruction_sets())
def test_ica_matches_scikit_learn_and_unmixes(isa):
    rng = np.random.default_rng(3)
    signals, mixing = rng.laplace(size=(800, 4)), rng.normal(size=(4, 30)) * [[4], [3], [2], [1]]
    spectra = signals @ mixing + rng.normal(0, 0.01, (800, 30))
    ours = fit("ica", spectra, 4, isa=isa)
    peer = FastICA(4, w_init=np.eye(4), whiten="unit-variance").fit(spectra)
    lengths = np.linalg.norm(peer.mixing_, axis=0)
    order = np.argsort(-lengths)
    assert (ours["converged"], ours["iterations_run"]) == (1, peer.n_iter_)
    assert_same_up_to_sign(ours["source"], (peer.mixing_ / lengths)[:, order])
    assert_same_up_to_sign(ours["features"], (peer.transform(spectra) * lengths)[:, order])
    assert np.abs(np.diag(np.corrcoef(ours["features"].T, signals.T)[:4, 4:])).min() > 0.98


def test_ica_records_that_it_did_not_converge():
    ours = fit("ica", np.random.default_rng(0).normal(size=(100, 8)), 6, iterations=3)
    assert (ours["converged"], ours["iterations_run"]) == (0, 3)


@pytest.mark.parametrize("isa", instruction_sets())
@pytest.mark.parametrize(("spectra", "neighbours", "connected"), [
    (swiss_roll(420, 1), 8, True),
    (mass_spectra(130, 333, 1, replicates=10, noise=0.05)[0], 5, False),
])
def test_isomap_matches_scikit_learn(spectra, neighbours, connected, isa):
    training = spectra[np.arange(len(spectra)) % 7 > 0]
    ours = fit("isomap", training, 4, spectra, options={"neighbours": neighbours}, isa=isa)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of the disconnected graph
        peer = Isomap(n_neighbors=neighbours, n_components=4, eigen_solver="dense").fit(training)
    assert (ours["graph_components"] == 1) == connected
    assert_same_up_to_sign(ours["coordinates"].T, peer.embedding_)
    new = np.arange(len(spectra)) % 7 == 0
    assert_same_up_to_sign(ours["features"][new], peer.transform(spectra[new]))
    assert np.array_equal(ours["features"][~new], ours["coordinates"].T)


def test_isomap_bridges_a_disconnected_graph_by_its_closest_pair():
    line = np.array([[0.0], [1], [3], [20], [21], [23]])
    ours = fit("isomap", line, 1, options={"neighbours": 2})
    assert ours["graph_components"] == 2
    assert_same_up_to_sign(ours["features"], line - line.mean(), 1e-12)


def test_isomap_has_no_axis_for_a_negative_eigenvalue():
    angle = np.arange(6) * np.pi / 3
    hexagon = np.c_[np.cos(angle), np.sin(angle), np.zeros((6, 3))]
    ours = fit("isomap", hexagon, 5, options={"neighbours": 2})
    # The ring's geodesics give eigenvalues 6, 6, 1.5, 0, -2, -2.
    assert np.sum(ours["features"] ** 2, axis=0) == pytest.approx([6, 6, 1.5, 0, 0])
    assert ours["dead_components"] == 2


@pytest.mark.parametrize("bandwidth", [0, 1], ids=["variable", "fixed"])
@pytest.mark.parametrize("spectra", [swiss_roll(330, 2), mass_spectra(140, 301, 2)[0]])
def test_diffusion_map_matches_its_formulas(spectra, bandwidth):
    ours = fit("diffusion-map", spectra[20:], 4, spectra, options={"bandwidth": bandwidth})
    peer = DiffusionMap(4, variable=not bandwidth).fit(spectra[20:])
    assert_same_up_to_sign(ours["coordinates"].T, peer.coordinates)
    assert_same_up_to_sign(ours["features"], peer.transform(spectra))


@pytest.mark.parametrize(("spread", "neighbours"), [(0.3, 8), (0.02, 8), (0.02, 64)])
def test_diffusion_map_widens_until_the_graph_is_connected(spread, neighbours):
    spectra = clusters(3, 40, spread)
    ours = fit("diffusion-map", spectra, 2, options={"neighbours": neighbours})
    peer = DiffusionMap(2, neighbours).fit(spectra)
    assert ours["graph_components"] == 3
    assert (ours["neighbours_used"], ours["bandwidth_doublings"]) == (peer.k, peer.doublings)
    # Eigenvalues down to 1e-10 of the largest are known to either side only this well.
    assert_same_up_to_sign(ours["features"], peer.transform(spectra), 1e-5)


@pytest.mark.parametrize("unit", [2.0**-60, 2.0**40])
def test_a_fixed_bandwidth_suits_any_unit_of_intensity(unit):
    spectra = swiss_roll(150, 3)
    plain, scaled = (fit("diffusion-map", x, 3, options={"bandwidth": 1})["features"]
                     for x in (spectra, spectra * unit))
    assert_same_up_to_sign(scaled / unit, plain)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_umap_has_the_graph_of_umap_learn(metric, umap_learn):
    spectra = mass_spectra(120, 200, 4)[0] * np.linspace(1, 2, 120)[:, None]
    ours = fit("umap", spectra, 2, iterations=1, options={"metric": int(metric == "cosine")})
    graph = np.zeros((120, 120))
    graph[tuple(ours["edges"][:2].astype(int))] = ours["edges"][2]
    peer = umap_learn(n_neighbors=5, metric="precomputed", transform_mode="graph").fit(
        pairwise_distances(spectra, metric=metric)).graph_
    assert np.abs(graph + graph.T - peer.toarray()).max() < 1e-4


def test_umap_is_as_trustworthy_as_umap_learn(umap_learn):
    spectra = swiss_roll(80, 5)
    theirs = umap_learn(n_neighbors=5, n_epochs=100, random_state=0).fit_transform(spectra)
    peer = trustworthiness(spectra, theirs)
    for isa in instruction_sets():
        ours = fit("umap", spectra, 2, iterations=100, isa=isa)
        assert trustworthiness(spectra, ours["coordinates"].T) == pytest.approx(peer, abs=0.02)
        assert trustworthiness(spectra, ours["features"]) == pytest.approx(peer, abs=0.02)


@pytest.fixture
def umap_learn(monkeypatch):
    """Uncompiled: on inputs this small, compiling would take far longer than running."""
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield pytest.importorskip("umap", reason="umap-learn is not installed").UMAP


@pytest.mark.parametrize("method", METHODS)
def test_a_position_does_not_depend_on_the_rest_of_the_batch(method):
    i = np.arange(30)
    helix = np.c_[np.cos(i / 3), np.sin(i / 3), i / 10]
    alone = fit(method, helix, 2, helix[[20]] + 0.05)["features"]
    for others in (helix[[3, 11]] + 0.05, helix, np.tile(helix - 0.02, (9, 1))):
        together = fit(method, helix, 2, np.r_[others, helix[[20]] + 0.05])["features"]
        assert np.array_equal(together[-1:], alone)


@pytest.mark.parametrize("method", GRAPH_METHODS)
def test_a_training_spectrum_is_recalled_where_it_would_be_placed(method):
    spectra = np.c_[swiss_roll(150, 6), np.zeros(150)]
    disguised = spectra * np.r_[np.ones(12), -1]  # equal values, but -0 has other bits
    assert np.array_equal(fit(method, spectra, 3)["features"],
                          fit(method, spectra, 3, disguised)["features"])


@pytest.mark.parametrize("method", GRAPH_METHODS)
@pytest.mark.parametrize("copies", [2, 12, 80])
def test_duplicates_are_counted_and_stay_together(method, copies):
    spectra = swiss_roll(200, 7)
    spectra[:copies] = spectra[0]
    ours = fit(method, spectra, 2)
    assert ours["duplicates"] == copies - 1
    assert np.all(ours["features"][:copies] == ours["features"][0])
    assert trustworthiness(spectra[copies:], ours["features"][copies:]) > 0.8


@pytest.mark.parametrize("method", GRAPH_METHODS)
def test_neighbours_are_capped_at_those_available(method):
    ours = fit(method, swiss_roll(4, 8), 4, options={"neighbours": 100})
    assert ours["neighbours_used"] == (3 if method == "isomap" else 4)
    assert ours["dead_components"] == 1
    assert not ours["features"][:, 3].any()


@pytest.mark.parametrize("method", methods_with("GRAM_SUFFICES", without=["KEEPS_SPECTRA"]))
def test_components_past_the_rank_are_zero(method):
    rng = np.random.default_rng(9)
    ours = fit(method, rng.laplace(size=(40, 2)) @ rng.normal(size=(2, 25)) + 3, 4)
    assert ours["dead_components"] == 2
    assert ours["features"][:, :2].all()
    assert not ours["features"][:, 2:].any()


@pytest.mark.parametrize("method", METHODS)
def test_identical_spectra_get_identical_finite_features(method):
    features = fit(method, np.tile([0.1, 0.7, 0.3], (70, 1)), 2)["features"]
    assert np.isfinite(features).all()
    assert np.all(features == features[0])
