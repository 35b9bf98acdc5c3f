"""Peak lists matched within a tolerance, features matched by name, and cohort files from xarray."""

import csv
import io

import numpy as np
import pandas as pd
import pytest
import xarray
from harness import DRIVERS, launch, public_data, spectrial, write_cohort
from importing import imported, refusal

FIT = ["--methods", "pca", "--sources", 3]
CLASSES = ["a", "b"] * 6
RNG = np.random.default_rng(4)
# Among them a triplet 1.5 ppm apart, closer than the shift.
MZ = np.sort(np.r_[RNG.uniform(100, 900, 57), 500 * (1 + 1.5e-6 * np.arange(3))])
X = RNG.uniform(1, 2, (12, 60))


def table(path, x, mz):
    return write_cohort(path, x, mz, id=[f"{path.stem}{i}" for i in range(len(x))],
                        classes=CLASSES[:len(x)])


def scores(*arguments):
    """Every column but the id."""
    return [row[1:] for row in csv.reader(io.StringIO(spectrial("predict", *arguments).stdout))]


@pytest.mark.parametrize("step", [1, -1])
def test_shifted_tables_join_peak_to_peak_and_a_missing_peak_is_zero(tmp_path, step):
    other = RNG.uniform(1, 2, X.shape)
    shifted = MZ * (1 + 3e-6 + 3e-7 * RNG.uniform(-1, 1, 60))
    files = (table(tmp_path / "a.csv", X[:, 5:], MZ[5:]),
             table(tmp_path / "b.csv", other[:, :50][:, ::step], shifted[:50][::step]))
    assert "`match-ppm`" in refusal(tmp_path, *files)
    assert "widen `match-ppm`" in refusal(tmp_path, *files, "--match-ppm", 1)
    cohort = imported(tmp_path, *files, "--match-ppm", 5)
    np.testing.assert_allclose(cohort.axis, MZ, rtol=5e-7)
    peak = np.arange(60)
    assert np.array_equal(cohort.x, np.r_[X * (peak >= 5), other * (peak < 50)])
    assert "45 of the 50 peaks" in cohort.notes


def test_predict_matches_to_the_models_peaks(tmp_path):
    train, model = table(tmp_path / "a.csv", X, MZ), tmp_path / "model.nc"
    shifted = table(tmp_path / "b.csv", np.c_[X, X[:, 0]], np.r_[MZ * (1 - 3e-6), 950])
    spectrial("fit", train, *FIT, "--out", model)
    expected = scores(model, train)
    assert "set `match-ppm`" in spectrial("predict", model, shifted, status=2).stderr
    assert scores(model, shifted, "--match-ppm", 5) == expected

    spectrial("import", train, "--match-ppm", 5, "--out", tmp_path / "a.nc")
    spectrial("fit", tmp_path / "a.nc", *FIT, "--out", model)
    assert scores(model, shifted) == expected
    assert (launch([DRIVERS / "predict_cohort", model, shifted]).stdout
            == launch([DRIVERS / "predict_cohort", model, train]).stdout)
    for message, x, mz in [("widen", X, MZ * (1 + 2e-5)), ("span only", X[:, :30], MZ[:30])]:
        wrong = table(tmp_path / "c.csv", x, mz)
        assert message in spectrial("predict", model, wrong, status=2).stderr


@pytest.mark.parametrize("name", ["mtbls79-dims", "vmet-desi", "prostate-seldi"])
def test_a_shift_of_3_ppm_changes_no_prediction_on_real_peak_tables(tmp_path, name):
    real, model = public_data(f"data/{name}/spectra.csv"), tmp_path / "model.nc"
    header, rows = real.read_text().split("\n", 1)
    header = [head if head.isalpha() else f"{float(head) * (1 + 3e-6):.6f}"
              for head in header.split(",")]
    (tmp_path / "shifted.csv").write_text(",".join(header) + "\n" + rows)
    spectrial("fit", real, "--match-ppm", 5, *FIT, "--out", model)
    assert scores(model, tmp_path / "shifted.csv") == scores(model, real)


NAMES = np.array([f"metabolite <{i}>" for i in range(60)])


def features(path, x, order, mz=None, names=NAMES):
    order = np.asarray(order)
    axis = ("point", np.arange(1, len(order) + 1), {"kind": "numbered"})
    xarray.Dataset({"intensity": (("sample", "point"), x[:, order]), "class": ("sample", CLASSES),
                    "axis": axis if mz is None else ("point", mz[order], {"units": "m/z"}),
                    "feature": ("point", names[order])},
                   {"sample": [f"{path.stem}{i}" for i in range(len(x))]}).to_netcdf(path)
    return path


@pytest.mark.parametrize("mz", [None, MZ.round(-1)])
def test_named_features_are_matched_by_name(tmp_path, mz):
    order, both, model = RNG.permutation(60), tmp_path / "both.nc", tmp_path / "model.nc"
    other = RNG.uniform(1, 2, X.shape)
    first = features(tmp_path / "a.nc", X, range(55), mz)
    done = spectrial("import", first, features(tmp_path / "b.nc", other, order[order > 4], mz),
                     "--out", both)
    assert "50 named features" in done.stderr
    assert np.array_equal(xarray.load_dataset(both).intensity, np.r_[X, other][:, 5:55])
    spectrial("fit", both, *FIT, "--out", model)
    spectrial("run", both, *FIT, "--folds", 3, "--repeats", 1, "--out", tmp_path / "study")
    for path in (both, model, tmp_path / "study" / "results.nc"):
        assert list(xarray.load_dataset(path).feature) == list(NAMES[5:55])
    assert scores(model, features(tmp_path / "c.nc", X, order, mz)) == scores(model, first)
    lacking = features(tmp_path / "d.nc", X, order[order != 20], mz)
    assert "metabolite <20>" in spectrial("predict", model, lacking, status=2).stderr
    assert refusal(tmp_path, first, "--points", 30)


def test_features_that_share_only_their_numbers_are_not_joined(tmp_path):
    numbers = np.arange(60).astype(str)
    assert "by name and m/z" in refusal(
        tmp_path, features(tmp_path / "a.nc", X, range(60), MZ, numbers),
        features(tmp_path / "b.nc", X + 1, range(60), MZ + 1, numbers))


@pytest.mark.parametrize("kind", ["f8", "f4", "i8", "i4", "i2"])
def test_a_cohort_built_in_xarray_is_read(tmp_path, kind):
    x = RNG.integers(-99, 99, (12, 60)).astype(kind)
    xarray.Dataset({"intensity": (("sample", "point"), x), "class": ("sample", CLASSES),
                    "patient": ("sample", np.arange(12) // 2),
                    "date": ("sample", ["2024-02-01"] * 12)},
                   {"sample": np.arange(12),
                    "axis": ("point", 400 + np.arange(60), {"units": "nm"})}
                   ).to_netcdf(tmp_path / "mine.nc")
    cohort = imported(tmp_path, tmp_path / "mine.nc")
    assert np.array_equal(cohort.x, x) and (cohort.axis[0], cohort.units) == (400, "nm")
    assert cohort.labels["patient"] == [str(i // 2) for i in range(12)] and cohort.ids[11] == "11"
    assert "not a cohort file" in spectrial("import", table(tmp_path / "a.csv", X, MZ), "--out",
                                            tmp_path / "mine.nc", status=2).stderr


@pytest.mark.parametrize("label, values", [("date", pd.date_range("2024", periods=12)),
                                           ("patient", np.array(CLASSES, "S"))])
def test_a_label_that_cannot_be_read_is_not_passed_over(tmp_path, label, values):
    xarray.Dataset({"intensity": (("sample", "point"), X), "axis": ("point", MZ),
                    label: ("sample", values)}).to_netcdf(tmp_path / "mine.nc")
    assert "save labels as strings" in refusal(tmp_path, tmp_path / "mine.nc")


def test_a_cohort_is_not_saved_under_another_formats_name(tmp_path):
    source = table(tmp_path / "a.csv", X, MZ)
    for name in ("x.csv", "x.XLSX", "x.tsv.gz"):
        assert ".nc" in spectrial("import", source, "--out", tmp_path / name, status=2).stderr
        assert not (tmp_path / name).exists()
