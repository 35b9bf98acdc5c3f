"""Spectra of one sample that are joined end to end. All are simulated."""

import csv
import io

import netCDF4
import numpy as np
import pytest
from harness import spectrial, write_cohort
from importing import imported, refusal
from scanner_files import save_case

# isort: split
from brain_fids import Case

RNG = np.random.default_rng(3)
N, FIT = 12, ["--methods", "pca", "--sources", 2]
CLASSES, IDS = np.array(["a", "b"] * 6), np.array([f"s{i}" for i in range(N)])
PPM = {"long": np.linspace(4, 1, 31), "short": np.linspace(4.2, .5, 38)}
X = {"long": RNG.uniform(1, 2, (N, 31)), "short": 1000 * RNG.uniform(1, 2, (N, 38))}
JOINED = np.c_[X["long"], X["short"]]


def delivery(folder, block, rows=range(N), **labels):
    rows = list(rows)
    labels = {"id": IDS, "classes": CLASSES, "block": np.full(N, block)} | labels
    return write_cohort(folder / f"{block}.csv", X[block][rows], PPM[block],
                        **{name: np.asarray(values)[rows] for name, values in labels.items()})


def both(folder, **labels):
    return delivery(folder, "short", RNG.permutation(N), **labels), delivery(folder, "long")


def test_blocks_are_joined_by_id_each_on_its_own_axis(tmp_path):
    files = both(tmp_path)
    for path in files:
        spectrial("import", path, "--out", path.with_suffix(".nc"))
    for inputs in (files, [path.with_suffix(".nc") for path in files]):
        cohort = imported(tmp_path, *inputs)
        assert np.array_equal(cohort.x, JOINED) and cohort.ids == list(IDS)
        assert np.array_equal(cohort.axis, np.r_[PPM["long"], PPM["short"]])
    cut = imported(tmp_path, *files, "--range", "2..3", "--points", 5)
    assert cut.axis.tolist() == [3, 2.75, 2.5, 2.25, 2] * 2


def test_blocks_of_one_table_are_joined_by_patient(tmp_path):
    x = RNG.random((2 * N, 20))
    table = write_cohort(tmp_path / "t.csv", x, patient=np.arange(2 * N) // 2,
                         te=["030", "135"] * N)
    assert np.array_equal(imported(tmp_path, table, "--block-column", "te").x, x.reshape(N, 40))


def test_an_incomplete_sample_is_named_and_a_contradiction_is_refused(tmp_path):
    cohort = imported(tmp_path, delivery(tmp_path, "short", range(1, N)),
                      delivery(tmp_path, "long"))
    assert np.array_equal(cohort.x, JOINED[1:]) and "every other block: s0" in cohort.notes
    assert "in one block and" in refusal(tmp_path, *both(tmp_path, classes=CLASSES[::-1]))
    assert "no single partner" in refusal(tmp_path, *both(tmp_path, id=np.char.add(IDS, "x")))


def test_the_blocks_of_a_trials_design_join_nothing(tmp_path):
    table = write_cohort(tmp_path / "t.csv", X["long"], block=np.arange(N) // 4)
    assert np.array_equal(imported(tmp_path, table).x, X["long"])


def test_blocks_weigh_alike_and_are_drawn_side_by_side(tmp_path):
    spectrial("run", *both(tmp_path), *FIT, "--folds", 3, "--repeats", 1, "--out", tmp_path / "out")
    alike = np.hstack([x / np.linalg.norm(x, axis=1, keepdims=True) for x in X.values()])
    with netCDF4.Dataset(tmp_path / "out" / "results.nc") as results:
        np.testing.assert_allclose(results["class_mean"][0], alike[::2].mean(axis=0), rtol=1e-6)
        assert list(results["block_name"][:]) == ["long", "short"]
        assert list(results["block_first"][:]) == [0, 31]
    page = (tmp_path / "out" / "report.html").read_text()
    assert "(ppm): long | short" in page and "joins the blocks long and short" in page


@pytest.mark.parametrize("flags", [[], ["--bin-width", .25]])
def test_a_model_scores_only_samples_with_all_of_its_blocks(tmp_path, flags):
    files, model, joined = both(tmp_path), tmp_path / "model.nc", tmp_path / "joined.nc"
    spectrial("import", *files, *flags, "--out", joined)
    spectrial("fit", joined, *FIT, "--out", model)
    rows = list(csv.reader(io.StringIO(spectrial("predict", model, *files).stdout)))
    assert len(rows) == N + 1
    assert rows == list(csv.reader(io.StringIO(spectrial("predict", model, joined).stdout)))
    assert "long and short" in spectrial("predict", model, files[0], status=2).stderr
    lacking = delivery(tmp_path, "short", range(1, N))
    assert "s0" in spectrial("predict", model, lacking, files[1], status=2).stderr


def fids(folder, echoes, patients):
    """A folder of FIDs, and its sample sheet. `echoes` are those of the blocks early and late."""
    rng, rows = np.random.default_rng(patients[0]), ["file,patient,class,block"]
    folder.mkdir()
    for p in patients:
        kind = ["normal", "glioma"][p % 2]
        for block, echo in zip(["early", "late"], echoes, strict=True):
            save_case(folder / f"p{p}{block}.nii", Case(rng, kind, 1.5, echo))
            rows.append(f"p{p}{block}.nii,p{p},{kind},{block}")
    folder.with_suffix(".csv").write_text("\n".join(rows))
    return folder, "--samples", folder.with_suffix(".csv")


def test_each_block_of_fids_keeps_its_echo_time(tmp_path):
    training = fids(tmp_path / "old", (30, 135), range(8))
    cohort, study, model = tmp_path / "old.nc", tmp_path / "study", tmp_path / "model.nc"
    spectrial("import", *training, "--out", cohort)
    spectrial("run", cohort, *FIT, "--folds", 2, "--repeats", 1, "--out", study)
    spectrial("fit", study, "--out", model)
    raw, saved = (np.array([float(row["f1"]) for row in csv.DictReader(
        io.StringIO(spectrial("predict", model, *cases).stdout))])
        for cases in (training, [cohort]))
    assert len(raw) == 8
    np.testing.assert_allclose(raw, saved, rtol=1e-9)
    wrong = fids(tmp_path / "new", (30, 30), [8, 9])
    assert "trained at 135 ms" in spectrial("predict", model, *wrong, status=2).stderr
    spectrial("import", *wrong, "--out", tmp_path / "new.nc")
    assert "cannot be pooled" in refusal(tmp_path, cohort, tmp_path / "new.nc")


def test_polarity_both_joins_ion_modes_that_come_in_files_of_their_own(tmp_path):
    x = RNG.random((N, 40))
    table = write_cohort(tmp_path / "t.csv", x,
                         [f"{mode}_{100 + i}" for mode in ("neg", "pos") for i in range(20)])
    table.write_text(table.read_text().replace("'", ""))
    files = [tmp_path / f"{mode}.nc" for mode in ("positive", "negative")]
    for path in files:
        spectrial("import", table, "--polarity", path.stem, "--out", path)
    assert np.array_equal(imported(tmp_path, *files, "--polarity", "both").x, x)
    assert "only positive ions" in refusal(tmp_path, files[0], "--polarity", "both")
