"""The baseline, scan median, transforms and harmonisation beside independent implementations."""


import numpy as np
import pytest
from harness import instruction_sets, launch, need_r_package
from instrument_files import preprocess


def kneen_annegarn(spectra, half):
    level = spectra
    for reduce in (np.min, np.max, np.mean):
        level = np.stack([reduce(level[:, max(i - half, 0):i + half + 1], axis=1)
                          for i in range(spectra.shape[1])], axis=1)
    return np.maximum(spectra - level, 0)


@pytest.mark.parametrize("isa", instruction_sets())
@pytest.mark.parametrize("points, half", [(2, 1), (9, 1), (81, 40), (82, 40), (333, 7), (50, 500)])
def test_baseline_follows_its_definition_up_to_the_ends(points, half, isa):
    spectra = np.random.default_rng(points).standard_cauchy((11, points))
    result, _ = preprocess("spectra", spectra, isa=isa, baseline=half, normalise="none")
    np.testing.assert_allclose(result, kneen_annegarn(spectra, half), rtol=1e-12, atol=1e-12)


@pytest.mark.parametrize("isa", instruction_sets())
def test_scan_median_equals_numpy_for_every_window(isa):
    rng = np.random.default_rng(1)
    for window in [*range(1, 20), 32, 33, 50, 51, 257]:
        # From nearly empty bins to full ones, with ties and both signs.
        scans = rng.integers(-3, 9, (2 * window, 61)) * (
            rng.random((2 * window, 61)) < np.linspace(0, 1, 61))
        result, _ = preprocess("median", scans, isa=isa, scan_window=window)
        np.testing.assert_array_equal(result, np.median(scans.reshape(2, window, 61), axis=1))


@pytest.mark.parametrize("isa", instruction_sets())
@pytest.mark.parametrize("transform, function", [("sqrt", np.sqrt), ("log1p", np.log1p)])
@pytest.mark.parametrize("normalise, order", [("unit-length", 2), ("total", 1)])
def test_transforms_keep_the_sign_and_come_before_normalising(transform, function, normalise,
                                                              order, isa):
    rng = np.random.default_rng(2)
    spectra = rng.normal(size=(9, 37)) * 10 ** rng.uniform(-20, 20, (9, 37))
    spectra[:, 3] = 0
    expected = np.sign(spectra) * function(np.abs(spectra))
    expected /= np.linalg.norm(expected, order, axis=1, keepdims=True)
    result, _ = preprocess("spectra", spectra, isa=isa, transform=transform, normalise=normalise)
    np.testing.assert_allclose(result, expected, rtol=1e-14)


@pytest.mark.parametrize("normalise", ["unit-length", "total"])
def test_preprocessing_gives_the_same_bits_on_every_instruction_set(normalise):
    spectra = np.random.default_rng(4).lognormal(size=(13, 203))
    results = {preprocess("spectra", spectra, isa=isa, baseline=9, transform="sqrt",
                          normalise=normalise)[0].tobytes() for isa in instruction_sets()}
    assert len(results) == 1


# sva stops iterating at a relative change of 1e-4; the second run lets it converge.
SVA = """
folder <- commandArgs(TRUE)[1]
x <- t(as.matrix(read.table(file.path(folder, "x"))))
sites <- scan(file.path(folder, "sites"))
writeBin(c(sva::ComBat(x, sites)), file.path(folder, "stock"))
solver <- sva:::it.sol
formals(solver)$conv <- 1e-13
assignInNamespace("it.sol", solver, "sva")
writeBin(c(sva::ComBat(x, sites)), file.path(folder, "converged"))
"""


def test_combat_equals_the_sva_package(tmp_path):
    need_r_package("sva")
    rng = np.random.default_rng(3)
    sites = rng.permutation(np.repeat([0, 1, 2], [2, 9, 20]))
    spectra = (rng.normal(size=(31, 43)) * rng.uniform(.5, 2, (3, 43))[sites]
               + rng.normal(5, 1, (3, 43))[sites])
    spectra[sites == 1, 4] = 0.1
    spectra[:, 7] = 0
    np.savetxt(tmp_path / "x", spectra)
    np.savetxt(tmp_path / "sites", sites)
    (tmp_path / "combat.R").write_text(SVA)
    launch(["Rscript", tmp_path / "combat.R", tmp_path])
    for isa in instruction_sets():
        result, _ = preprocess("harmonise", spectra, sites, isa=isa, harmonise="combat")
        for name, tolerance in ("converged", 1e-10), ("stock", 1e-4):
            np.testing.assert_allclose(result.ravel(), np.fromfile(tmp_path / name), atol=tolerance)
