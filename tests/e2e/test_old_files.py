"""Files of every released format stay readable, and those of a later one are refused as such."""

import io
import shutil
import struct
import zlib

import netCDF4
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from harness import ROOT, spectrial

RUN = ["run", "job.yaml", "--repeats", 2, "--folds", 3, "--yardstick", "no",
       "--precision", "double", "--out", "study"]


@pytest.fixture(autouse=True, params=["format-1", "format-2"])
def old_files(request, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "tests/data" / request.param, tmp_path / "old"))


def test_a_cohort_keeps_its_spectra_and_labels():
    spectrial("import", "cohort.nc", "--out", "again.nc")
    old, new = xr.load_dataset("cohort.nc"), xr.load_dataset("again.nc")
    assert new.intensity.shape == (30, 24)
    for name in ("intensity", "axis", "sample", "class", "patient", "centre"):
        np.testing.assert_array_equal(new[name], old[name])


def test_results_give_a_report_of_their_own_numbers():
    spectrial("report", "study")
    table = pd.read_csv("study/tables/ber.csv", index_col="method")
    saved = xr.load_dataset("study/results.nc").pooled_ber.mean("repeat").squeeze().to_series()
    np.testing.assert_allclose(table.mean_ber[["pca", "r-nmu"]], saved[["pca", "r-nmu"]])


def test_an_exploration_gives_a_report_of_its_own_numbers():
    spectrial("report", "explored")
    table = pd.read_csv("explored/tables/separation.csv", index_col="method")
    saved = xr.load_dataset("explored/explore.nc").class_separation.squeeze().to_series()
    np.testing.assert_allclose(table.class_separation[["pca", "r-nmu"]], saved[["pca", "r-nmu"]])


def test_a_model_predicts_what_its_matrices_say():
    scores = pd.read_csv(io.StringIO(spectrial("predict", "model.nc", "cohort.nc").stdout))
    model, spectra = xr.load_dataset("model.nc"), xr.load_dataset("cohort.nc").intensity.values
    features = np.linalg.lstsq(model.source.values.T, abs(spectra).T, rcond=None)[0].T
    np.testing.assert_allclose(scores[["f1", "f2"]], features, rtol=1e-8)
    odds = np.exp((scores[["f1", "f2"]].values - model.lda_centre.values)
                  @ model.lda_weights.values.T + model.lda_offsets.values)
    np.testing.assert_allclose(scores[["p_GL", "p_MM"]], odds / odds.sum(axis=1, keepdims=True),
                               rtol=1e-8)


def test_a_model_with_steps_predicts_what_it_did_then():
    scores = pd.read_csv(io.StringIO(spectrial("predict", "log-model.nc", "cohort.nc").stdout))
    pd.testing.assert_frame_equal(scores, pd.read_csv("log-model.csv"), rtol=1e-8)


@pytest.mark.parametrize("blas_kernels", ["Nehalem", None])
def test_a_journal_resumes_to_the_results_that_it_gave_then(blas_kernels, monkeypatch):
    monkeypatch.delenv("OPENBLAS_CORETYPE", raising=False)
    if blas_kernels:
        monkeypatch.setenv("OPENBLAS_CORETYPE", blas_kernels)
    shutil.move("study/results.nc", "before.nc")
    assert "Reused 14 of 14 tasks" in spectrial(*RUN).stderr
    np.testing.assert_array_equal(xr.load_dataset("study/results.nc").posterior,
                                  xr.load_dataset("before.nc").posterior)
    assert "all is unchanged" in spectrial("compare", "before.nc", "study").stdout


@pytest.mark.parametrize("path, command", [
    ("cohort.nc", ["import", "cohort.nc", "--out", "again.nc"]),
    ("study/results.nc", ["report", "study"]),
    ("study/results.nc", ["compare", "study", "study"]),
    ("explored/explore.nc", ["report", "explored"]),
    ("model.nc", ["predict", "model.nc", "cohort.nc"]),
])
def test_a_newer_netcdf_file_is_refused_as_newer(path, command):
    with netCDF4.Dataset(path, "a") as file:
        file.format_version = "99"
    message = spectrial(*command, status=2).stderr
    assert path in message and "format version 99, from a newer spectrial" in message


def test_a_newer_journal_is_refused_as_newer_and_left_alone():
    with open("study/spectrial.journal", "r+b") as journal:
        head = journal.read(20) + struct.pack("<I", 99)
        newer = head + struct.pack("<I", zlib.crc32(head)) + journal.read()[8:]
        journal.seek(0)
        journal.write(newer)
    message = spectrial(*RUN, status=2).stderr
    assert "format version 99" in message and "newer spectrial" in message
    with open("study/spectrial.journal", "rb") as journal:
        assert journal.read() == newer
