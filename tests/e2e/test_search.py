"""The default search, recipes, the ridge and the yardstick."""

import io
import shutil

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from harness import ROOT, public_data, spectrial, write_cohort
from instrument_files import preprocess
from scipy.signal import savgol_filter
from scipy.special import softmax
from scipy.stats import zscore
from sklearn.cross_decomposition import PLSRegression
from studies import blobs, run_study, statistics

RAW = {"normalise": "none"}
SEARCH = {"factorisations": "no"}


@pytest.mark.parametrize("order", [0, 1, 2])
@pytest.mark.parametrize("points, window", [(60, 3), (60, 15), (9, 9)])
def test_smoothing_and_derivatives_equal_scipy_up_to_the_ends(order, points, window):
    spectra = np.random.default_rng(0).normal(size=(11, points))
    result, _ = preprocess("spectra", spectra, derivative=order, smooth=window, **RAW)
    np.testing.assert_allclose(result, savgol_filter(spectra, window, 2, order), atol=1e-12)


def test_a_derivative_never_reaches_across_a_gap(tmp_path):
    spectra = np.random.default_rng(1).normal(size=(8, 50))
    axis = np.r_[1:31, 61:81] / 7
    write_cohort(tmp_path / "c.csv", spectra, axis, classes=np.arange(8) % 2)
    results = run_study(
        tmp_path / "c.csv",
        tmp_path / "out",
        methods="pca",
        sources=1,
        folds=2,
        derivative=1,
        smooth=7,
        **RAW,
    )
    expected = np.hstack([savgol_filter(part, 7, 2, 1) for part in np.hsplit(spectra, [30])])
    np.testing.assert_allclose(results.class_mean[0], expected[::2].mean(0), atol=1e-6)


def test_snv_and_the_logarithm_follow_their_definitions_at_any_gain():
    spectra = np.random.default_rng(2).lognormal(size=(9, 41)) - 0.3
    spectra[:3, 5:] = 0
    sizes = abs(spectra)
    typical = np.maximum(np.median(sizes, axis=1), sizes.mean(1) / 10)[:, None]
    for gain in (1e-7, 1, 1e9):
        np.testing.assert_allclose(
            preprocess("spectra", gain * spectra, normalise="snv")[0],
            zscore(spectra, axis=1, ddof=1),
            atol=1e-12,
        )
        np.testing.assert_allclose(
            preprocess("spectra", gain * spectra, transform="log", **RAW)[0],
            np.arcsinh(spectra / typical),
            atol=1e-12,
        )


def ridged_posteriors(features, classes, train, ridge):
    means = np.array([features[train & (classes == c)].mean(0) for c in range(3)])
    residuals = features[train] - means[classes[train]]
    within = residuals.T @ residuals / (train.sum() - 3)
    weights = np.linalg.solve(
        within + ridge * within.diagonal().mean() * np.eye(len(within)), means.T
    )
    return softmax(features @ weights - (means * weights.T).sum(1) / 2, axis=1)


def treated(spectra, train, step, value):
    if step == "scale":
        return (
            spectra / spectra[train].std(0, ddof=1) ** {"none": 0, "pareto": 0.5, "auto": 1}[value]
        )
    reference = np.median(spectra[train] / abs(spectra[train]).sum(1, keepdims=True), axis=0)
    usable = (spectra > 0) & (reference > 0)
    return spectra / np.nanmedian(np.where(usable, spectra / reference, np.nan), axis=1)[:, None]


@pytest.mark.parametrize("points", [12, 80])
@pytest.mark.parametrize(
    "step, value", [("scale", "none"), ("scale", "pareto"), ("scale", "auto"), ("normalise", "pqn")]
)
def test_ridges_on_learnt_steps_equal_numpy_in_outer_and_inner_folds(tmp_path, points, step, value):
    centres = np.arange(45) % 4
    spectra, classes = blobs(tmp_path / "c.csv", points=points, gap=0.2, centre=centres)
    results = run_study(
        tmp_path / "c.csv",
        tmp_path / "out",
        methods="none",
        shrinkage="0.01,3",
        validation="leave-centre-out",
        calibrate="no",
        **{step: value},
    ).squeeze()
    train = centres != 0
    features = treated(spectra, train, step, value)
    for ridge in (0.01, 3):
        own = results.sel({"method": f"none[shrinkage={ridge}]"})
        np.testing.assert_allclose(
            own.posterior[~train],
            ridged_posteriors(features, classes, train, ridge)[~train],
            atol=1e-8,
        )
        inner = np.choose(
            centres[:, None],
            [
                ridged_posteriors(features, classes, train & (centres != held), ridge)
                for held in range(4)
            ],
        )
        wrong = [(inner[train & (classes == c)].argmax(1) != c).mean() for c in range(3)]
        assert own.inner_ber[0].item() == pytest.approx(np.mean(wrong))


@pytest.mark.parametrize("points", [20, 80])
def test_the_ladder_equals_fits_to_the_spectra_themselves(tmp_path, points):
    spectra, classes = blobs(tmp_path / "c.csv", points=points, gap=0.3)
    job = {"methods": "pca,pls-da", "scale": "none", "calibrate": "no"}
    ladder = run_study(tmp_path / "c.csv", tmp_path / "ladder", **job).squeeze()
    assert ladder.source_count.values.tolist() == [2, 3, 5, 8, 12]
    named = run_study(tmp_path / "c.csv", tmp_path / "named", sources="2,3,5,8,12", **job).squeeze()
    for name in ("posterior", "inner_ber", "inner_brier", "train_auc"):
        np.testing.assert_allclose(ladder[name], named[name], atol=1e-7, err_msg=name)
    np.testing.assert_allclose(
        ladder.leading_source, named.source.sel(source_count=8)[:, :8], atol=1e-6
    )
    train = ladder.test_fold.values != 0
    indicators = zscore(np.eye(3)[classes[train]])
    scores = PLSRegression(3, scale=False, tol=1e-22, max_iter=10**5).fit(
        spectra[train], indicators
    )
    np.testing.assert_allclose(
        ladder.posterior.sel({"method": "pls-da", "source_count": 3})[~train],
        ridged_posteriors(scores.transform(spectra), classes, train, 0)[~train],
        atol=1e-6,
    )


def profiles(path, classes, signal, seed=0, **labels):
    """Simulated: a narrow class peak under a large, smooth, random background."""
    rng, x = np.random.default_rng(seed), np.linspace(0, 1, 90)
    background = rng.normal(size=(len(classes), 12)) @ np.cos(np.outer(np.arange(12), x) * np.pi)
    spectra = (
        30
        + background
        + 0.01 * rng.normal(size=background.shape)
        + signal * classes[:, None] * np.exp(-(((x - 0.4) / 0.02) ** 2))
    )
    write_cohort(path, spectra, classes=classes, **labels)
    return spectra


def test_the_default_finds_what_the_old_grid_misses_and_fit_freezes_its_winner(tmp_path):
    classes = np.arange(60) % 2
    profiles(tmp_path / "c.csv", classes, 0.1)
    old = run_study(tmp_path / "c.csv", tmp_path / "old", methods="pca", sources="2..8")
    assert statistics(tmp_path / "old").selected_ber.item() > 0.25
    assert old["method"].values.tolist() == ["pca"]
    assert (old.yardstick_predicted.values.ravel() != classes).mean() < 0.05
    results = run_study(tmp_path / "c.csv", tmp_path / "out", **SEARCH)
    found = statistics(tmp_path / "out")
    assert found.selected_ber.item() < 0.05
    assert set(results.method_name.values) == {"none", "pca", "pls-da"}
    assert any("derivative=2" in recipe for recipe in results.method_recipe.values)
    spectrial("fit", tmp_path / "out", "--out", tmp_path / "m.nc")
    winner = results["method"].values[int(found.best_method.item())]
    frozen = xr.load_dataset(tmp_path / "m.nc").attrs["settings"]
    for pair in filter(None, winner.partition("[")[2].rstrip("]").split(",")):
        assert pair.replace("=", ": ") in frozen
    profiles(tmp_path / "new.csv", classes, 0.1, seed=1)
    scored = pd.read_csv(
        io.StringIO(spectrial("predict", tmp_path / "m.nc", tmp_path / "new.csv").stdout)
    )
    assert (scored.predicted != classes).mean() < 0.05


def test_the_default_stays_at_chance_without_a_signal(tmp_path):
    errors = []
    for seed in range(12):
        profiles(tmp_path / "c.csv", np.arange(40) % 2, 0, seed)
        run_study(tmp_path / "c.csv", tmp_path / str(seed), whole_fits="no", **SEARCH)
        errors.append(statistics(tmp_path / str(seed)).selected_ber.item())
    assert np.mean(errors) == pytest.approx(0.5, abs=0.07)


def test_changing_the_held_out_centre_changes_nothing_that_the_search_learns(tmp_path):
    centres, classes, runs = np.arange(48) % 4, np.arange(48) // 24, []
    spectra = profiles(tmp_path / "c.csv", classes, 0.02)
    for name in ("before", "after"):
        write_cohort(tmp_path / "c.csv", spectra, classes=classes, centre=centres)
        runs.append(
            run_study(
                tmp_path / "c.csv",
                tmp_path / name,
                validation="leave-centre-out",
                normalise="unit-length,snv,pqn",
                whole_fits="no",
                **SEARCH,
            )
        )
        spectra[centres == 0] = 3 * spectra[centres == 0, ::-1]
    for name in ("train_auc", "inner_ber", "inner_brier"):
        before, after = (run[name] for run in runs)
        assert before.isel(fold=0).equals(after.isel(fold=0)), name
        assert not before.isel(fold=1).equals(after.isel(fold=1)), name


def test_a_listed_pipeline_gives_what_it_gives_alone(tmp_path):
    blobs(tmp_path / "c.csv")
    job = {"methods": "r-nmu", "sources": "2,3"}
    listed = run_study(
        tmp_path / "c.csv",
        tmp_path / "listed",
        shrinkage="auto,0.5",
        **job,
        recipes="[{}, {transform: sqrt, scale: [pareto, auto]}]",
    )
    assert listed.sizes["method"] == 6
    for label, own in {
        "r-nmu": {},
        "r-nmu[transform=sqrt,scale=auto,shrinkage=0.5]": {
            "transform": "sqrt",
            "scale": "auto",
            "shrinkage": 0.5,
        },
    }.items():
        alone = run_study(tmp_path / "c.csv", tmp_path / str(len(own)), **job, **own)
        np.testing.assert_array_equal(listed.posterior.sel({"method": [label]}), alone.posterior)


def test_factorisations_join_when_cheap_and_after_the_first_answer(tmp_path):
    blobs(tmp_path / "c.csv")
    cheap = run_study(tmp_path / "c.csv", tmp_path / "cheap")
    assert "r-nmu" in cheap["method"] and "So far" in cheap.attrs["done"].stderr
    dear = run_study(tmp_path / "c.csv", tmp_path / "dear", iterations=10**8)
    assert "r-nmu" not in dear["method"] and "--factorisations yes" in dear.attrs["done"].stderr


@pytest.mark.parametrize(
    "command, flags, cause",
    [
        ("run", ["--smooth", 4], "odd number"),
        ("run", ["--recipes", "[{transfrom: log}]"], "transform"),
        ("run", ["--shrinkage", "0.1,lots"], "lots"),
        ("explore", ["--transform", "sqrt,log"], "one value of transform"),
        ("fit", ["--methods", "none", "--shrinkage", "1,2"], "one value of shrinkage"),
    ],
)
def test_wrong_choices_are_refused_with_their_cause(tmp_path, command, flags, cause):
    blobs(tmp_path / "c.csv")
    done = spectrial(command, tmp_path / "c.csv", *flags, "--out", tmp_path / "out", status=2)
    assert cause in done.stderr


def test_a_model_of_format_1_keeps_the_logarithm_that_it_was_trained_with(tmp_path):
    folder = shutil.copytree(ROOT / "tests/data/format-1", tmp_path / "old")
    found, released = (
        pd.read_csv(text)
        for text in (
            io.StringIO(spectrial("predict", folder / "log-model.nc", folder / "cohort.nc").stdout),
            folder / "log-model.csv",
        )
    )
    np.testing.assert_allclose(found.filter(like="p_"), released.filter(like="p_"), rtol=1e-9)


@pytest.mark.parametrize("cohort, most", [("forages-nir", 0.07), ("mtbls79-dims", 0.07)])
def test_the_default_does_well_on_real_cohorts(tmp_path, cohort, most):
    run_study(public_data(f"data/{cohort}/spectra.csv"), tmp_path / "out", **SEARCH)
    assert statistics(tmp_path / "out").selected_ber.item() < most


def test_copies_of_a_spectrum_get_the_same_bits_wherever_they_stand(tmp_path):
    """More spectra than points, and a count that leaves BLAS an edge."""
    rng = np.random.default_rng(4)
    rows = np.r_[0:397, 0:6]
    spectra = (rng.random((397, 37)) + 0.2 * (np.arange(397) % 2)[:, None] * rng.random(37))[rows]
    cohort = write_cohort(tmp_path / "cohort.csv", spectra, classes=rows % 2, patient=rows)
    spectrial("run", cohort, "--factorisations", "no", "--repeats", 1, "--out", tmp_path / "study")
    posterior = xr.load_dataset(tmp_path / "study/results.nc").posterior
    assert np.isfinite(posterior).any()
    np.testing.assert_array_equal(posterior[..., :6, :], posterior[..., 397:, :])
