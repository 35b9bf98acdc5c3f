"""The study's classifier and metrics, against scikit-learn and NumPy."""

import numpy as np
import pytest
from harness import public_data, write_cohort
from scipy.special import logit, softmax
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from studies import METHODS, blobs, every_method, run_study, simulate, statistics


def only(results, name):
    return results[name].isel(problem=0, method=0, source_count=0, repeat=0, missing_dims="ignore")


def delong_half_width(positive, negative):
    psi = (positive[:, None] > negative) + 0.5 * (positive[:, None] == negative)
    return 1.959964 * np.sqrt(psi.mean(1).var(ddof=1) / len(positive)
                              + psi.mean(0).var(ddof=1) / len(negative))


@pytest.mark.parametrize("priors", ["equal", "observed"])
@pytest.mark.parametrize("shrinkage, sources", [("none", 4), ("ledoit-wolf", 6), ("auto", 22)])
def test_posteriors_match_scikit_learn(tmp_path, priors, shrinkage, sources):
    spectra, classes = blobs(tmp_path / "c.csv")
    results = run_study(tmp_path / "c.csv", tmp_path / "out", methods="pca", sources=sources,
                        priors=priors, shrinkage=shrinkage, calibrate="no")
    for fold in range(5):
        test = only(results, "test_fold").values == fold
        features = PCA(sources, svd_solver="full").fit(spectra[~test]).transform(spectra)
        n, sizes = (~test).sum(), np.bincount(classes[~test])
        weights = np.full(3, 1 / 3) if priors == "equal" else sizes / n
        if shrinkage == "none":
            # scikit-learn pools with the observed shares and divides by n, not n - C.
            lda = LinearDiscriminantAnalysis("lsqr").fit(features[~test], classes[~test])
            scores = (lda.decision_function(features[test]) - np.log(sizes / n)) * (n - 3) / n
            expected = softmax(scores + np.log(weights), axis=1)
        else:
            lda = LinearDiscriminantAnalysis("lsqr", "auto", weights)
            expected = lda.fit(features[~test], classes[~test]).predict_proba(features[test])
        np.testing.assert_allclose(only(results, "posterior")[test], expected, atol=1e-8)


def test_the_dual_form_matches_scikit_learn(tmp_path):
    rng = np.random.default_rng(1)
    classes = np.arange(30) % 2
    spectra = 10 + rng.normal(size=(30, 90)) + 0.2 * classes[:, None] * rng.normal(size=90)
    write_cohort(tmp_path / "c.csv", spectra, classes=classes)
    results = run_study(tmp_path / "c.csv", tmp_path / "out", methods="top-n", sources=90,
                        normalise="none", calibrate="no")
    test = only(results, "test_fold").values == 0
    lda = LinearDiscriminantAnalysis("lsqr", "auto", [0.5, 0.5]).fit(spectra[~test], classes[~test])
    np.testing.assert_allclose(only(results, "posterior")[test], lda.predict_proba(spectra[test]),
                               atol=1e-8)


def test_metrics_follow_from_the_saved_predictions(tmp_path):
    _, classes = blobs(tmp_path / "c.csv", gap=0.3)
    results = run_study(tmp_path / "c.csv", tmp_path / "out", methods="c-nmf", sources=3, folds=3,
                        calibrate="no")
    predicted, folds = only(results, "predicted").values, only(results, "test_fold").values
    log_odds = logit(only(results, "posterior").values)
    assert (predicted == log_odds.argmax(1)).all()
    pooled = 1 - balanced_accuracy_score(classes, predicted)
    assert only(results, "pooled_ber") == pytest.approx(pooled)
    assert only(results, "ber_share").mean() == pytest.approx(pooled)
    for fold in range(3):
        truth, guess, scores = (a[folds == fold] for a in (classes, predicted, log_odds))
        assert only(results, "test_ber")[fold] == pytest.approx(
            1 - balanced_accuracy_score(truth, guess))
        for c in range(3):
            auc = roc_auc_score(truth == c, scores[:, c])
            half = delong_half_width(scores[truth == c, c], scores[truth != c, c])
            found = [only(results, f"test_{name}").values[fold, c]
                     for name in ("accuracy", "auc", "auc_low", "auc_high")]
            assert found == pytest.approx([(guess[truth == c] == c).mean(), auc,
                                           max(auc - half, 0), min(auc + half, 1)], abs=1e-7)


def test_patients_who_change_class_get_the_interval_of_a_patient_bootstrap(tmp_path):
    rng = np.random.default_rng(2)
    patients, classes = np.repeat(np.arange(80), 2), np.arange(160) % 2
    spectra = 9 + (rng.normal(size=(80, 1))[patients] + 0.3 * rng.normal(size=(160, 1))
                   + 0.6 * classes[:, None]) + 0.01 * rng.normal(size=(160, 4))
    write_cohort(tmp_path / "c.csv", spectra, classes=classes, patient=patients)
    results = run_study(tmp_path / "c.csv", tmp_path / "out", methods="pca", sources=1,
                        normalise="none", calibrate="no")
    scores = only(results, "posterior").values[:, 1].reshape(80, 2)
    draws = scores[rng.integers(80, size=(2000, 80))]
    spread = (draws[:, :, None, 1] > draws[:, None, :, 0]).mean((1, 2)).std()
    half = (only(results, "pooled_auc_high") - only(results, "pooled_auc_low")).values[1] / 2
    assert half == pytest.approx(1.96 * spread, rel=0.1)
    assert half < 0.6 * delong_half_width(scores[:, 1], scores[:, 0])


def test_changing_the_held_out_centre_changes_nothing_learnt(tmp_path):
    rng = np.random.default_rng(3)
    centres, classes = np.arange(60) % 3, np.arange(60) // 20
    spectra = 1 + rng.normal(size=(60, 40))
    runs = []
    for name in ("before", "after"):
        write_cohort(tmp_path / f"{name}.csv", spectra, classes=classes, centre=centres)
        runs.append(run_study(tmp_path / f"{name}.csv", tmp_path / name, methods=",".join(METHODS),
                              sources=3, validation="leave-centre-out", whole_fits="no"))
        spectra[centres == 0] = 5 * rng.normal(size=(20, 40))
        classes[centres == 0] = rng.integers(3, size=20)
    for name in ("train_ber", "train_auc", "inner_ber", "reconstruction_error", "feature_count"):
        before, after = (run[name] for run in runs)
        assert before.isel(fold=0).equals(after.isel(fold=0)), name
        assert not before.isel(fold=1).equals(after.isel(fold=1)) or name == "feature_count"


def test_patient_effects_without_class_effects_score_at_chance(tmp_path):
    grouped, split = [], []
    for seed in range(4):
        rng = np.random.default_rng(seed)
        patients = np.repeat(np.arange(30), 5)
        spectra = 3 + rng.normal(size=(30, 40))[patients] + 0.1 * rng.normal(size=(150, 40))
        for errors, labels in ((grouped, {"patient": patients}), (split, {})):
            write_cohort(tmp_path / "c.csv", spectra, classes=patients % 2, **labels)
            results = run_study(tmp_path / "c.csv", tmp_path / f"{seed}{len(labels)}", repeats=3,
                                methods="c-nmf,pls-da", sources=20, independent="yes")
            errors.append(float(results.pooled_ber.mean()))
    assert np.mean(grouped) == pytest.approx(0.5, abs=0.08)
    assert np.mean(split) < 0.25, "this cohort should be able to show a leak"


def test_fitting_on_all_leaks_and_says_so_everywhere(tmp_path):
    blobs(tmp_path / "c.csv", sizes=(20, 20), points=300, gap=0)
    honest, leaky = (run_study(tmp_path / "c.csv", tmp_path / mode, methods="pls-da", sources=3,
                               fit_on=mode, repeats=3) for mode in ("training", "all"))
    assert leaky.pooled_ber.mean() < 0.1 < 0.3 < honest.pooled_ber.mean()
    assert "leak" not in honest.attrs and "LEAKY" in leaky.attrs["leak"]
    assert "leak" in leaky.attrs["done"].stdout.lower()
    outputs = [path for path in (tmp_path / "all").rglob("*")
               if path.suffix in (".html", ".svg", ".csv")]
    assert len(outputs) > 5
    assert [path for path in outputs if "leak" not in path.read_text().lower()] == []


def test_a_failed_fit_is_counted_and_ends_nothing(tmp_path):
    spectra = -np.abs(np.random.default_rng(4).normal(size=(20, 12)))
    write_cohort(tmp_path / "c.csv", spectra, classes=np.arange(20) % 2)
    # No spectrum has a positive peak for top-n to keep.
    results = run_study(tmp_path / "c.csv", tmp_path / "out", sources=2,
                        methods="pca,top-n: {sources: 2}")
    assert results.failed.sum("fold").values.ravel().tolist() == [0, 5]
    assert np.isnan(results.pooled_ber.values.ravel()).tolist() == [False, True]
    assert results.failure.size and "5 of 10" in results.attrs["done"].stdout


def test_k_fold_is_optimistic_about_new_centres_and_leave_centre_out_is_not(tmp_path):
    cohort = simulate(tmp_path / "c.csv", class_effect=0, centre_effect=4, confounding=0.7,
                      only_classes="A2,GL,MM", size=240)
    errors = {mode: run_study(cohort, tmp_path / mode, methods="pca", sources=8, validation=mode)
              for mode in ("k-fold", "leave-centre-out")}
    assert errors["k-fold"].pooled_ber.item() < 0.5
    assert errors["leave-centre-out"].pooled_ber.item() > 0.62
    assert "confounded with centre" in errors["k-fold"].attrs["done"].stderr


@pytest.mark.parametrize("harmonise", ["centre-mean", "combat"])
def test_harmonising_confounded_centres_creates_no_signal(tmp_path, harmonise):
    cohort = simulate(tmp_path / "c.csv", class_effect=0, centre_effect=2, confounding=0.7,
                      only_classes="A2,GL,MM", size=240)
    plain, corrected = (run_study(cohort, tmp_path / how, methods="pca", sources=8, repeats=3,
                                  harmonise=how).pooled_ber.mean() for how in ("none", harmonise))
    assert corrected >= max(plain, 0.58)


def test_identical_repeats_are_run_once_and_unseen_centres_are_counted(tmp_path):
    blobs(tmp_path / "c.csv", centre=np.arange(45) % 3)
    results = run_study(tmp_path / "c.csv", tmp_path / "out", methods="pca", sources=3, repeats=9,
                        validation="leave-centre-out", harmonise="centre-mean")
    assert results.sizes["repeat"] == 1
    assert only(results, "unharmonised").values.tolist() == [15, 15, 15]


def test_permutation_p_is_small_with_signal_and_uniform_without(tmp_path):
    def p_value(gap, seed):
        blobs(tmp_path / "c.csv", sizes=(15, 15), gap=gap, seed=seed)
        out = tmp_path / f"{gap}-{seed}"
        run_study(tmp_path / "c.csv", out, methods="pca,pls-da", sources="1..3", permutations=39,
                  whole_fits="no")
        return statistics(out).permutation_p.item()

    assert p_value(1, 0) == 1 / 40
    assert np.mean([p_value(0, seed) for seed in range(16)]) == pytest.approx(0.55, abs=0.2)


@pytest.mark.parametrize("cohort", ["forages-nir", "vmet-desi", "mtbls1-urine-nmr",
                                    "prostate-seldi"])
def test_real_cohorts_run_on_two_ranks_with_the_six_factorisations(tmp_path, cohort):
    results = run_study(public_data(f"data/{cohort}/spectra.csv"), tmp_path / "out", ranks=2,
                        methods=",".join(METHODS[:6]), sources=6)
    assert results.test_ber.dims == ("problem", "method", "source_count", "repeat", "fold")
    assert results.failed.sum() == 0
    assert (results.pooled_ber < 1 - 1 / results.sizes["class"]).all()
    assert ("all zero" in results.attrs["done"].stderr) == (cohort == "prostate-seldi")
    if "patient" in results:
        assert only(results, "test_fold").groupby(results.patient).std().max() == 0


@pytest.mark.parametrize("cohort", ["vmet-desi", "species-maldi"])
def test_real_mass_spectra_run_with_every_method(tmp_path, cohort):
    results = run_study(public_data(f"data/{cohort}/spectra.csv"), tmp_path / "out", folds=2,
                        methods=every_method(25), sources=6,
                        iterations=20, whole_fits="no")
    assert results.failed.sum() == 0
    assert (results.pooled_ber.min("source_count") < 1 - 1 / results.sizes["class"]).all()


@pytest.mark.parametrize("harmonise", ["centre-mean", "combat"])
def test_harmonising_real_batches_hides_them_and_keeps_the_classes(tmp_path, harmonise):
    results = run_study(public_data("data/mtbls79-dims/spectra.csv"), tmp_path / "out",
                        methods="pca", sources=5, harmonise=harmonise)
    (batch_before, batch_after), (class_before, class_after) = (
        results[name].values[0] for name in ("site_separation", "class_separation"))
    assert batch_after < batch_before - 0.03
    assert class_after > class_before - 0.02
