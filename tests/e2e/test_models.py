"""fit and predict."""

import io
import subprocess

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from harness import spectrial, write_cohort
from instrument_files import Scan, jmrui, mzml
from method_table import methods_with
from scipy.optimize import nnls
from studies import METHODS, blobs, every_method, flags, run_study, simulate, statistics

RANDOM = methods_with(without=["DETERMINISTIC"])


def fit(spectra, model, ranks=None, **settings):
    settings = {"methods": "r-nmu", "sources": 3, "iterations": 30} | settings
    return spectrial("fit", spectra, "--out", model, *flags(settings), ranks=ranks)


def predict(model, *spectra):
    return pd.read_csv(io.StringIO(spectrial("predict", model, *spectra).stdout), dtype={"id": str})


def keep_rows(source, target, rows):
    header, *lines = (line for line in source.read_text().splitlines() if line[0] != "#")
    target.write_text("\n".join([header, *(lines[i] for i in rows)]) + "\n")
    return target


@pytest.mark.parametrize("settings", [{}, {"harmonise": "combat", "transform": "sqrt",
                                           "negatives": "shift", "projection": "non-negative"}])
def test_a_model_of_a_folds_training_spectra_gives_that_folds_predictions(tmp_path, settings):
    cohort = tmp_path / "c.csv"
    blobs(cohort, points=30, centre=np.arange(45) % 2)
    settings = settings | {"calibrate": "no", "shrinkage": "auto"}
    methods = [method for method in METHODS if method not in RANDOM]
    results = run_study(cohort, tmp_path / "out", sources=3, **settings,
                        methods=every_method(3, without=RANDOM))
    assert results.method_deterministic.all()
    test = results.test_fold.values.ravel() == 0
    keep_rows(cohort, tmp_path / "train.csv", np.flatnonzero(~test))
    keep_rows(cohort, tmp_path / "test.csv", np.flatnonzero(test))
    for method in methods:
        fit(tmp_path / "train.csv", tmp_path / "m.nc", methods=method, **settings)
        found = predict(tmp_path / "m.nc", tmp_path / "test.csv")
        count = 0 if method == "none" else 3
        fold = results.sel({"method": method, "source_count": count}).squeeze()
        assert found.predicted.tolist() == ["ABC"[int(c)] for c in fold.predicted[test]], method
        np.testing.assert_allclose(found[["p_A", "p_B", "p_C"]], fold.posterior[test], atol=1e-7,
                                   err_msg=method)


def test_proportions_are_non_negative_least_squares_on_the_saved_sources(tmp_path):
    spectra, _ = blobs(tmp_path / "c.csv")
    fit(tmp_path / "c.csv", tmp_path / "m.nc", negatives="abs", sources=4)
    sources = xr.load_dataset(tmp_path / "m.nc").source.transpose("point", "component").values
    found = predict(tmp_path / "m.nc", tmp_path / "c.csv")
    weights = np.array([nnls(sources, x)[0] for x in np.abs(spectra)])
    np.testing.assert_allclose(found.filter(like="proportion"),
                               weights / weights.sum(1, keepdims=True), atol=1e-9)
    np.testing.assert_allclose(found.filter(regex=r"^f\d"),
                               np.linalg.lstsq(sources, np.abs(spectra).T, rcond=None)[0].T,
                               atol=1e-9)


def test_ordinary_cases_are_seldom_flagged_and_a_foreign_peak_always(tmp_path):
    table = pd.read_csv(simulate(tmp_path / "new.csv", centres=1, size=400, seed=2,
                                 centre_effect=0), comment="#")
    fit(simulate(tmp_path / "train.csv", centres=1, size=400, centre_effect=0), tmp_path / "m.nc")
    assert (predict(tmp_path / "m.nc", tmp_path / "new.csv").unlike_training == "yes").mean() < 0.04
    points = table.select_dtypes("number").columns
    # Near 2.65 ppm, where no simulated metabolite lies.
    table[points[80:84]] = table[points[80:84]].add(table[points].max(axis=1), axis=0)
    table.to_csv(tmp_path / "odd.csv", index=False)
    assert (predict(tmp_path / "m.nc", tmp_path / "odd.csv").unlike_training == "yes").all()


def test_empty_spectra_and_unseen_centres_keep_their_rows_and_are_named(tmp_path):
    spectra, _ = blobs(tmp_path / "c.csv", centre=["x", "y", "z"] * 15)
    fit(tmp_path / "c.csv", tmp_path / "m.nc", harmonise="centre-mean")
    write_cohort(tmp_path / "new.csv", spectra[:3] * [[1], [0], [1]], id=["=a", "b", "c"],
                 centre=["X", "y", "elsewhere"])
    found = predict(tmp_path / "m.nc", tmp_path / "new.csv")
    assert found.id.tolist() == ["'=a", "b", "c"]
    assert found.predicted.isna().tolist() == [False, True, False]
    assert found.harmonised.tolist() == ["yes", "yes", "no"]
    warnings = spectrial("predict", tmp_path / "m.nc", tmp_path / "new.csv").stderr
    assert "not scored (1 of 3): b" in warnings and "batch (1 of 3): c" in warnings


def test_a_reversed_wider_axis_gives_the_same_answer_and_a_short_one_is_refused(tmp_path):
    spectra, _ = blobs(tmp_path / "c.csv")
    fit(tmp_path / "c.csv", tmp_path / "m.nc")
    wider = np.hstack([spectra, np.full((45, 3), 9.0)])[:, ::-1]
    write_cohort(tmp_path / "wide.csv", wider, axis=np.arange(27, 0, -1))
    np.testing.assert_allclose(predict(tmp_path / "m.nc", tmp_path / "wide.csv").p_A,
                               predict(tmp_path / "m.nc", tmp_path / "c.csv").p_A, atol=1e-12)
    write_cohort(tmp_path / "short.csv", spectra[:, :20])
    assert "short.csv" in spectrial("predict", tmp_path / "m.nc", tmp_path / "short.csv",
                                    status=2).stderr


def test_a_model_of_an_imported_cohort_bins_raw_files_as_the_import_did(tmp_path):
    blobs(tmp_path / "c.csv")
    spectrial("import", tmp_path / "c.csv", "--bin-width", 3, "--range", "1..25", "--out",
              tmp_path / "c.nc")
    fit(tmp_path / "c.nc", tmp_path / "m.nc")
    pd.testing.assert_frame_equal(predict(tmp_path / "m.nc", tmp_path / "c.csv"),
                                  predict(tmp_path / "m.nc", tmp_path / "c.nc"))


@pytest.mark.parametrize("route", ["study", "second import"])
def test_a_model_mirrors_raw_files_as_the_first_import_did(tmp_path, route):
    rng = np.random.default_rng(0)
    files = [tmp_path / f"{i}.txt" for i in range(8)]
    for path in files:
        path.write_text(jmrui(rng.normal(size=16) + 1j * rng.normal(size=16), 5e-4))
    (tmp_path / "sheet.csv").write_text(
        "file,class\n" + "".join(f"{i}.txt,{'AB'[i % 2]}\n" for i in range(8)))
    spectrial("import", *files, "--samples", tmp_path / "sheet.csv", "--mirror", "--out",
              tmp_path / "c.nc")
    if route == "study":
        run_study(tmp_path / "c.nc", tmp_path / "next", methods="pca", sources=2, folds=2)
    else:
        spectrial("import", tmp_path / "c.nc", "--out", tmp_path / "next")
    fit(tmp_path / "next", tmp_path / "m.nc", methods="pca", sources=2)
    np.testing.assert_allclose(predict(tmp_path / "m.nc", *files).f1,
                               predict(tmp_path / "m.nc", tmp_path / "c.nc").f1, atol=1e-12)


def test_a_model_of_negative_ions_never_scores_positive_ones(tmp_path):
    heights = np.random.default_rng(3).random((12, 6))
    scans = {mode: [Scan(100 + np.arange(6), row, mode) for row in heights] for mode in "-+"}
    for name, modes in {"neg": "-", "pos": "+", "mixed": "+-"}.items():
        (tmp_path / name).write_text(mzml([scan for mode in modes for scan in scans[mode]]))
    fit(tmp_path / "neg", tmp_path / "m.nc", methods="pca")
    refused = spectrial("predict", tmp_path / "m.nc", tmp_path / "pos", status=2)
    assert "no negative scans" in refused.stderr
    mixed, alone = (predict(tmp_path / "m.nc", tmp_path / name) for name in ("mixed", "neg"))
    assert mixed.f1.tolist() == alone.f1.tolist()


def test_a_centre_with_one_training_spectrum_is_not_called_harmonised(tmp_path):
    blobs(tmp_path / "c.csv", centre=["lone"] + ["x", "y"] * 22)
    done = fit(tmp_path / "c.csv", tmp_path / "m.nc", harmonise="centre-mean")
    assert "Harmonised by centre: x and y\n" in done.stdout
    found = predict(tmp_path / "m.nc", tmp_path / "c.csv")
    assert found.harmonised.tolist() == ["no"] + ["yes"] * 44


def test_a_problems_own_source_count_outranks_the_jobs_as_in_a_study(tmp_path):
    blobs(tmp_path / "c.csv")
    job = {"methods": "pca", "sources": 5, "problems": "{p: {classes: [A, B], sources: 2}}"}
    assert run_study(tmp_path / "c.csv", tmp_path / "out", **job).source_count.values == [2]
    fit(tmp_path / "c.csv", tmp_path / "m.nc", **job)
    assert xr.load_dataset(tmp_path / "m.nc").source_count == 2


def test_without_classes_a_model_gives_features(tmp_path):
    write_cohort(tmp_path / "c.csv", np.random.default_rng(0).random((12, 9)))
    fit(tmp_path / "c.csv", tmp_path / "m.nc", methods="pca", sources=2)
    assert predict(tmp_path / "m.nc", tmp_path / "c.csv").columns.tolist() == [
        "id", "f1", "f2", "novelty", "unlike_training"]


@pytest.mark.parametrize("method, embeds", [("c-nmf", False), ("isomap", True)])
def test_a_model_holds_no_ids_and_says_when_it_holds_spectra(tmp_path, method, embeds):
    blobs(tmp_path / "secret.csv", id=[f"secret{i}" for i in range(45)],
          patient=[f"secret{i // 2}" for i in range(45)])
    done = fit(tmp_path / "secret.csv", tmp_path / "m.nc", methods=method)
    assert ("needs the training spectra" in done.stdout) == embeds
    assert b"secret" not in subprocess.check_output(["ncdump", tmp_path / "m.nc"])


def test_a_distributed_fit_predicts_like_a_serial_one(tmp_path):
    blobs(tmp_path / "c.csv")
    fit(tmp_path / "c.csv", tmp_path / "one.nc", methods="isomap")
    fit(tmp_path / "c.csv", tmp_path / "three.nc", 3, methods="isomap", eigensolver="distributed")
    pd.testing.assert_frame_equal(predict(tmp_path / "one.nc", tmp_path / "c.csv"),
                                  predict(tmp_path / "three.nc", tmp_path / "c.csv"), atol=1e-8)


def test_a_study_folder_gives_its_winner(tmp_path):
    blobs(tmp_path / "c.csv")
    results = run_study(tmp_path / "c.csv", tmp_path / "out", sources="2..4", negatives="clip",
                        methods="s-nmu: {sparsity: [0.1, 0.3], iterations: 25}",
                        problems="{p: [A, B], q: [B, C]}")
    best = statistics(tmp_path / "out").isel(problem=1)
    assert "--problem: p and q" in spectrial("fit", tmp_path / "out", "--out", tmp_path / "m.nc",
                                             status=2).stderr
    spectrial("fit", tmp_path / "out", "--problem", "q", "--out", tmp_path / "m.nc")
    model = xr.load_dataset(tmp_path / "m.nc")
    winner = results.isel(problem=1, method=int(best.best_method),
                          source_count=int(best.best_source_count))
    assert model.variant == winner.method.item()
    assert model["class"].values.tolist() == ["B", "C"]
    np.testing.assert_allclose(model.source, winner.source.dropna("component"), atol=1e-6)


def test_damaged_and_foreign_models_are_refused_and_never_overwritten(tmp_path):
    blobs(tmp_path / "c.csv")
    fit(tmp_path / "c.csv", tmp_path / "m.nc")
    whole = (tmp_path / "m.nc").read_bytes()
    flipped = bytearray(whole)
    flipped[whole.index(xr.load_dataset(tmp_path / "m.nc").lda_weights.values.tobytes())] ^= 1
    (tmp_path / "flipped.nc").write_bytes(flipped)
    (tmp_path / "cut.nc").write_bytes(whole[: len(whole) // 2])
    xr.Dataset({"x": ("t", [1.0])}).to_netcdf(tmp_path / "other.nc")
    spectrial("import", tmp_path / "c.csv", "--out", tmp_path / "cohort.nc")
    for name, cause in [("flipped.nc", "damaged"), ("cut.nc", "cut short"),
                        ("other.nc", "not one that spectrial wrote"),
                        ("cohort.nc", "a cohort file"), ("c.csv", "not a NetCDF-4 file")]:
        message = spectrial("predict", tmp_path / name, tmp_path / "c.csv", status=2).stderr
        assert name in message and cause in message
    assert "left alone" in spectrial("fit", tmp_path / "c.csv", "--methods", "pca", "--sources", 2,
                                     "--out", tmp_path / "cohort.nc", status=2).stderr


@pytest.mark.parametrize("command", ["fit", "run", "explore"])
def test_a_cohort_of_nothing_but_zeros_is_refused_for_that(tmp_path, command):
    write_cohort(tmp_path / "c.csv", np.zeros((4, 3)), classes="AABB")
    done = spectrial(command, tmp_path / "c.csv", "--methods", "pca", "--sources", 1, "--out",
                     tmp_path / "out", status=2)
    assert "every spectrum is all zero" in done.stderr
