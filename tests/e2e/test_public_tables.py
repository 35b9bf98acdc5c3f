"""Files that other programs wrote, against the values that other readers find in them."""

import collections
import json

import numpy as np
import pytest
from harness import public_data
from importing import imported, refusal


def expectations(kind):
    folder = public_data(f"formats/{kind}")
    return [
        (folder / name, facts)
        for name, facts in json.loads((folder / "expected.json").read_text()).items()
    ]


@pytest.mark.parametrize("kind", ["csv", "feature-tables", "mat", "two-column", "xlsx"])
def test_every_file_has_its_true_values(kind):
    names = {path.name for path in public_data(f"formats/{kind}").iterdir()}
    others = {"SOURCE.md", "expected.json", "sheet.tsv", "mzmine_samples.tsv"}
    assert {path.name for path, _ in expectations(kind)} == {
        name for name in names - others if not name.startswith("LICENSE")
    }


def test_tables_and_two_column_files(tmp_path):
    sheet = ["--samples", public_data("formats/csv/sheet.tsv")]
    for path, facts in expectations("csv") + expectations("two-column"):
        cohort = imported(tmp_path, path, *(sheet if path.name == "european.csv" else []))
        classes = cohort.labels.get("class")
        found = {
            "n_spectra": len(cohort.x),
            "n_points": len(cohort.axis),
            "total_points": cohort.x.size,
            "axis_first": cohort.axis[0],
            "axis_last": cohort.axis[-1],
            "ids": cohort.ids,
            "labels": classes,
            "classes": collections.Counter(classes),
            "sum": cohort.x.sum(),
            "total_intensity": cohort.x.sum(),
            "row_sums": cohort.x.sum(1).tolist(),
            "largest_peak_at": cohort.axis[cohort.x[0].argmax()],
        }
        for key, value in (facts | facts.get("first_spectrum", {})).items():
            if key not in ("reader", "note", "first_spectrum"):
                assert found[key] == pytest.approx(value), (path.name, key)


def test_feature_tables(tmp_path):
    folder = public_data("formats/feature-tables")
    sheet = ["--samples", folder / "mzmine_samples.tsv", "--class-column", "Sample"]
    for path, facts in expectations("feature-tables"):
        if facts["n_samples"] == 0:
            assert "has no intensities" in refusal(tmp_path, path)
            continue
        settings, missing = sheet if path.name == "mzmine.csv" else [], facts["missing_values"]
        if missing:
            assert f"{missing} faults in all" in refusal(tmp_path, path)
            settings = ["--missing", "zero"]
        cohort = imported(tmp_path, path, *settings)
        largest = cohort.x[0].argmax()
        found = {
            "n_samples": len(cohort.x),
            "n_features": len(cohort.features),
            "first_sample": cohort.ids[0],
            "last_sample": cohort.ids[-1],
            "first_feature": cohort.features[0],
            "last_feature": cohort.features[-1],
            "zeros": (cohort.x == 0).sum() - missing,
            "sum": cohort.x.sum(),
            "first_sample_sum": cohort.x[0].sum(),
            "first_sample_largest_feature": cohort.features[largest],
            "first_sample_largest_value": cohort.x[0, largest],
            "first_sample_largest_mz": cohort.axis[largest],
            "mz_first": cohort.axis[0],
            "mz_last": cohort.axis[-1],
            "classes": collections.Counter(cohort.labels.get("class")),
        }
        for key in facts.keys() - {"reader", "note", "missing_values"}:
            assert found[key] == pytest.approx(facts[key], rel=1e-12), (path.name, key)


def test_workbooks(tmp_path):
    for path, facts in expectations("xlsx"):
        if path.name.startswith("iris"):
            assert "holds no spectra" in refusal(tmp_path, path)
            cohort = imported(
                tmp_path, path, "--point-columns", "1..4", "--class-column", "Species"
            )
            assert [*cohort.x[0], cohort.labels["class"][0]] == facts["first_two_rows"][1]
            assert cohort.x.sum() == pytest.approx(facts["sum_numeric"])
        elif path.name.startswith("nonstandard"):
            cohort = imported(tmp_path, path)
            assert cohort.x.sum() + cohort.axis.sum() == facts["sum_numeric"]
        else:
            assert "holds no spectra" in refusal(tmp_path, path)


def test_mat_files(tmp_path):
    compared = 0
    for path, facts in expectations("mat"):
        if "complex" in path.name or "string" in path.name:
            assert "holds no spectra" in refusal(tmp_path, path)
            continue
        for name, variable in facts["variables"].items():
            if not isinstance(variable, dict) or len(variable["shape"]) != 2:
                continue
            x = imported(tmp_path, path, "--variable", name, "--layout", "rows").x
            assert list(x.shape) == variable["shape"] and x.sum() == pytest.approx(variable["sum"])
            assert np.allclose(x[0, :3], variable["first_row_start"]), (path.name, name)
            compared += 1
    assert compared > 40


@pytest.mark.parametrize(
    "name",
    [
        "forages-nir",
        "mtbls1-urine-nmr",
        "wine-nmr",
        "vmet-desi",
        "prostate-seldi",
        "mtbls79-dims",
        "species-maldi",
    ],
)
def test_real_cohorts_read_to_the_bit(tmp_path, name):
    path = public_data(f"data/{name}/spectra.csv")
    header, *rows = (line.split(",") for line in path.read_text().splitlines())
    first = sum(not heading[0].isdigit() for heading in header)
    cohort = imported(tmp_path, path)
    assert cohort.ids == [row[0] for row in rows]
    assert cohort.axis.tolist() == list(map(float, header[first:]))
    assert cohort.x.tolist() == [list(map(float, row[first:])) for row in rows]
