"""Job files and flags: what they mean, and how mistakes are refused."""

import numpy as np
import pytest
import xarray as xr
from harness import ROOT, spectrial, write_cohort
from studies import blobs, simulate

JOB = """\
spectra: c.csv
merge:
  AB: [A, B]
problems:
  one: [A, C]
  two: {classes: [AB, C], sources: 2..3}
methods:
  - pca
  - s-nmu: {sparsity: [0.1, 0.2], sources: 2}
sources: 4
repeats: 2
iterations: 20
"""


def run_job(tmp_path, text, *flags, name="out", **options):
    (tmp_path / "job.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return spectrial("run", tmp_path / "job.yaml", "--out", tmp_path / name, *flags, **options)


def test_problems_mergers_variants_and_counts_shape_the_grid(tmp_path):
    blobs(tmp_path / "c.csv")
    run_job(tmp_path, JOB, "--repeats", 1)
    results = xr.load_dataset(tmp_path / "out" / "results.nc")
    assert results.method.values.tolist() == ["pca", "s-nmu(sparsity=0.1)", "s-nmu"]
    assert results["class"].values.tolist() == ["A", "AB", "C"]
    assert results.source_count.values.tolist() == [2, 3, 4]
    assert results.true_class.notnull().sum("sample").values.tolist() == [25, 45]
    assert results.pooled_ber.notnull().squeeze("repeat").values.astype(int).tolist() == [
        [[0, 0, 1], [1, 0, 0], [1, 0, 0]], [[1, 1, 0], [1, 0, 0], [1, 0, 0]]]
    for variable in results.variables.values():
        assert {"long_name", "units"} <= variable.attrs.keys()


def test_numbers_depend_on_names_not_on_places_in_the_job(tmp_path):
    blobs(tmp_path / "c.csv")
    run_job(tmp_path, JOB, "--methods", "c-nmf,g-nmu", name="first")
    run_job(tmp_path, "spectra: c.csv\nproblems: {other: [C, A]}\nmethods: g-nmu\nsources: 3,4\n"
                      "repeats: 3\niterations: 20\n", name="second")
    first, second = (xr.load_dataset(tmp_path / name / "results.nc").posterior.isel(problem=0).sel(
        {"method": "g-nmu", "source_count": 4, "repeat": [0, 1], "class": ["A", "C"]}).values
        for name in ("first", "second"))
    assert np.isfinite(first).sum() == 100
    np.testing.assert_array_equal(first, second)


@pytest.mark.parametrize("respell", [
    lambda job: "\ufeff" + job.replace("\n", "\r\n"),
    lambda job: job.encode("utf-16"),
    lambda job: "# Title\n---\n\n" + job + "samples:\n\n---\n",
    lambda job: job.replace("repeats", "Repeats").replace("s-nmu", "S_NMU"),
    lambda job: job.replace("[A, C]", "a, c"),
    lambda job: job.replace("sources: 4", "sources: &usual ['4']") + "folds: 5.0\n",
])
def test_a_job_saved_another_way_means_the_same(tmp_path, respell):
    blobs(tmp_path / "c.csv")
    assert run_job(tmp_path, respell(JOB), name="other").stdout == run_job(tmp_path, JOB).stdout


def test_class_names_stay_text(tmp_path):
    blobs(tmp_path / "c.csv")
    table = (tmp_path / "c.csv").read_text()
    (tmp_path / "c.csv").write_text(table.replace(",A,", ",NO,").replace(",B,", ",007,"))
    run_job(tmp_path, "spectra: c.csv\nproblems: {1e3: [NO, 007]}\nmethods: pca\nrepeats: 1\n")
    results = xr.load_dataset(tmp_path / "out" / "results.nc")
    assert (results.problem.item(), *results["class"].values) == ("1e3", "007", "NO")


BOMB = "a0: &a0 [x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{i + 1}: &a{i + 1} [{', '.join([f'*a{i}'] * 8)}]\n" for i in range(12))


@pytest.mark.parametrize("old, new, words", [
    ("repeats:", "repaets:", ["line 11", "'repaets'", "did you mean 'repeats'"]),
    ("- pca", "- pcaa", ["line 8", "unknown method", "did you mean 'pca'"]),
    ("sparsity", "sparsty", ["line 9", "did you mean 'sparsity'"]),
    ("0.2]", "7]", ["line 9", "sparsity must be from"]),
    ("[A, C]", "[A, D]", ["line 5", "unknown class 'D'", "AB, A, B and C"]),
    ("[AB, C]", "[AB, A]", ["line 6", "counts class A twice"]),
    ("[A, C]", "[A]", ["line 5", "needs two or more"]),
    ("AB: [A, B]", "C: [A, B]", ["line 3", "already a class"]),
    ("sources: 4", "sources: 21", ["line 10", "21 sources are more than the 20 training spectra"]),
    ("sources: 4", "sources: 8..3", ["line 10", "'8..3'"]),
    ("repeats: 2", "repeats: two", ["line 11", "whole number", "'two'"]),
    ("repeats: 2", "folds: 26", ["line 11", "26 folds are more than the 25 patients"]),
    ("repeats: 2", "negatives: absolute", ["line 11", "split, abs, clip, shift and raw"]),
    ("repeats: 2", "sources: 3", ["line 11", "given twice"]),
    ("repeats: 2", "validation: leave-centre-out", ["line 11", "centre column"]),
    ("repeats: 2", "harmonise: combat", ["line 11", "centre or batch column"]),
    ("  AB:", "\tAB:", ["line 3", "tab"]),
    ("- pca", "- pca\n  - PCA", ["line 9", "listed twice"]),
    ("repeats: 2", "repeats: " + "[" * 100000, ["line 11", "nested more than 16"]),
    ("repeats: 2\n", BOMB, ["more than 200,000 values"]),
], ids=lambda value: str(value)[:20])
def test_a_mistake_gets_one_message_with_place_and_cause(tmp_path, old, new, words):
    blobs(tmp_path / "c.csv")
    done = run_job(tmp_path, JOB.replace(old, new), status=2)
    assert done.stderr.count("\n") == 1
    assert [word for word in ["job.yaml", *words] if word not in done.stderr] == [], done.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("sizes, patients", [((6, 5, 1), range(12)), ((4, 2), [1, 1, 2, 2, 3, 3])])
def test_a_class_of_one_patient_is_refused_by_name(tmp_path, sizes, patients):
    blobs(tmp_path / "c.csv", sizes=sizes, patient=patients)
    done = spectrial("run", tmp_path / "c.csv", "--folds", 2, "--out", tmp_path / "out", status=2)
    assert f"class {'ABC'[len(sizes) - 1]} has only 1 patient" in done.stderr


@pytest.mark.parametrize("arguments, message", [
    (["runn"], "did you mean 'run'"),
    (["run", "c.csv"], "--out is missing"),
    (["run", "c.csv", "--out", "o", "--fold", "3"], "did you mean '--folds'"),
    (["run", "c.csv", "--out", "o", "--folds"], "--folds needs a value"),
    (["run", "c.csv", "--out", "o", "--methods", "\x1bc"], "\\u001b"),
    (["run", "c.csv", "--out", "o", "--methods", "nmf", "--negatives", "raw"], "nmf cannot take"),
    (["report", "o", "--folds", "3"], "does not apply to report"),
    (["run", "none.yaml", "--out", "o"], "none.yaml: No such file"),
])
def test_wrong_usage_is_explained(tmp_path, arguments, message):
    blobs(tmp_path / "c.csv")
    assert message in spectrial(*arguments, cwd=tmp_path, status=2).stderr


def test_unnormalised_intensities_whose_squares_overflow_are_refused(tmp_path):
    spectra, classes = blobs(tmp_path / "c.csv")
    write_cohort(tmp_path / "c.csv", 1e200 * spectra, classes=classes)
    assert "too far from 1" in spectrial("run", tmp_path / "c.csv", "--normalise", "none", "--out",
                                         tmp_path / "out", status=2).stderr


def test_default_source_counts_shrink_to_fit_a_small_cohort(tmp_path):
    blobs(tmp_path / "c.csv", sizes=(4, 4), points=5)
    spectrial("run", tmp_path / "c.csv", "--out", tmp_path / "out", "--iterations", 10)
    results = xr.load_dataset(tmp_path / "out" / "results.nc")
    assert results.source_count.values.tolist() == [0, 2, 3, 4, 5]
    assert results.failed.sum() == 0


def test_ungans_job_has_the_papers_problems(tmp_path):
    spectrial("run", ROOT / "jobs" / "ungan2025.yaml", simulate(tmp_path / "c.csv"), "--repeats", 1,
              "--iterations", 10, "--out", tmp_path / "out")
    results = xr.load_dataset(tmp_path / "out" / "results.nc")
    assert results.true_class.notnull().sum("sample").values.tolist() == [66, 113, 90, 144, 184]
    assert results.pooled_ber.notnull().sum(["method", "source_count"]).values.ravel().tolist() == [
        24, 24, 24, 20, 20]


def test_the_settings_page_is_the_one_that_the_table_generates():
    assert (ROOT / "docs" / "settings.md").read_text() == spectrial("help", "settings").stdout, (
        "run: build/spectrial help settings > docs/settings.md")
