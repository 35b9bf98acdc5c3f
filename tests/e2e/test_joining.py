"""Several files into one cohort: folders, sample sheets, a common axis, and the checks."""

import numpy as np
import pytest
from harness import spectrial, write_cohort
from importing import imported, refusal, save
from scipy.stats import chi2_contingency


def two_columns(folder, name, axis, values):
    return save(folder, name, "".join(f"{a} {v}\n" for a, v in zip(axis, values, strict=True)))


def table(folder, name, axis, spectra, **labels):
    spectra = np.atleast_2d(spectra).astype(float)
    ids = [f"{name}{i}" for i in range(len(spectra))]
    return write_cohort(folder / f"{name}.csv", spectra, axis, id=ids, **labels)


@pytest.fixture
def folder(tmp_path):
    for number, name in enumerate(["s10.txt", "s2.txt", "deep/s1.dpt"]):
        two_columns(tmp_path, f"in [1]/{name}", [1, 2, 3], [number, 5, 4])
    for name in ("README.txt", ".DS_Store", "~$lock.xlsx"):
        save(tmp_path, f"in [1]/{name}", "not a spectrum")
    return tmp_path / "in [1]"


def test_folders_and_patterns_give_each_file_once_in_natural_order(tmp_path, folder):
    cohort = imported(tmp_path, folder, folder / "s2.txt")
    assert (cohort.ids, cohort.x[:, 0].tolist()) == (["s1", "s2", "s10"], [2, 1, 0])
    assert "README.txt" in cohort.notes
    assert imported(tmp_path, folder / "s*.txt").ids == ["s2", "s10"]
    assert "no file matches" in refusal(tmp_path, folder / "*.mzML")


def test_files_of_one_name_are_told_apart_by_their_folders(tmp_path):
    for number, centre in enumerate(["bern", "lyon"]):
        two_columns(tmp_path, f"in/{centre}/1.txt", [1, 2, 3], [number, 5, 4])
    assert imported(tmp_path, tmp_path / "in").ids == ["bern/1", "lyon/1"]


def test_an_instruments_remarks_never_become_labels(tmp_path):
    path = save(tmp_path, "s.csv", "Name,Smith\nPatient,Smith\nPoints,3\nnm,abs\n1,5\n2,4\n3,6\n")
    cohort = imported(tmp_path, path)
    assert (cohort.ids, cohort.labels, cohort.x.tolist()) == (["s"], {}, [[5, 4, 6]])


@pytest.mark.parametrize("top", ["", "Scan 1\n\nppm y\n", "5,0 1\n", "9 NA\n"])
def test_a_long_two_column_file_reads_like_a_short_one(tmp_path, top):
    def read(count):
        rows = "".join(f"{4 - i / 16} {i % 7 + 0.5}\n" for i in range(count)).replace(".", ",")
        return imported(tmp_path, save(tmp_path, "s.txt", top + rows), "--missing", "zero")

    short, long = read(10), read(50)
    assert np.array_equal(long.x[:, :-40], short.x) and np.array_equal(long.axis[:-40], short.axis)
    assert long.x[0, -50:].tolist() == [i % 7 + 0.5 for i in range(50)] and long.ids == ["s"]


def test_every_faulty_file_is_listed(tmp_path, folder):
    for name in ("a.txt", "b.txt"):
        two_columns(folder, name, [1, 2, 3], [1, "oops", 3])
    said = refusal(tmp_path, folder)
    assert "a.txt: line 2" in said and "b.txt: line 2" in said


def test_a_url_is_only_ever_a_path(tmp_path):
    assert "never a URL" in refusal(tmp_path, "file://" + str(table(tmp_path, "a", [1, 2], [1, 2])))


@pytest.mark.parametrize(
    ("sheet", "ids"),
    [
        ("id\tclass\ns10\tC\ns1\tA\ns2\tB\n", ["s1", "s2", "s10"]),
        (
            "Ours\n\nFile name;Diagnosis;Age\ns10.txt;C;1\nD:\\x\\deep\\s1.dpt;A;2\ns2;B;3\n",
            ["s1", "s2", "s10"],
        ),
        ("sample,file,group\ns2,s10.txt,C\nx,s1.dpt,A\ns10,s2.txt,B\n", ["x", "s10", "s2"]),
        ("subject,class\ns10,C\ns1,A\ns2,B\nelse,D\n", ["s1", "s2", "s10"]),
        ('"","class"\n"s10","C"\n"s1","A"\n"s2","B"\n', ["s1", "s2", "s10"]),
    ],
)
def test_a_sheet_joins_by_id_file_or_patient(tmp_path, folder, sheet, ids):
    cohort = imported(tmp_path, folder, "--samples", save(folder, "sheet.csv", sheet))
    assert (cohort.ids, cohort.labels["class"]) == (ids, ["A", "B", "C"])


def test_unmatched_and_repeated_ids_are_listed(tmp_path):
    spectra = save(tmp_path, "t.csv", "id,1,2\n007,1,2\n8,3,4\n")
    said = refusal(tmp_path, spectra, "--samples", save(tmp_path, "s.csv", "id,class\n7,A\n8,B\n"))
    assert "match no single row: 007" in said and "match no spectrum: 7" in said
    sheet = save(tmp_path, "s.csv", "id,class\n007,A\n8,B\n8,A\n")
    assert "repeated in the sample sheet: 8" in refusal(tmp_path, spectra, "--samples", sheet)


@pytest.mark.parametrize("row", ["1.txt", "bern/1.txt"])
def test_one_row_never_labels_two_files_of_one_name(tmp_path, row):
    for centre, values in (("bern", [1, 5, 2]), ("lyon", [3, 1, 1])):
        two_columns(tmp_path, f"all/{centre}/1.txt", [1, 2, 3], values)
    sheet = save(tmp_path, "s.csv", f"file,class\n{row},GL\n")
    said = refusal(tmp_path, tmp_path / "all", "--samples", sheet)
    assert "share a row" in said and "lyon/1.txt" in said
    sheet.write_text("file,class\nlyon/1.txt,MM\nbern/1.txt,GL\n")
    assert imported(tmp_path, tmp_path / "all", "--samples", sheet).labels["class"] == ["GL", "MM"]


def test_a_sheets_row_that_skips_a_cell_is_refused(tmp_path):
    spectra = save(tmp_path, "t.csv", "id,1,2\na,5,4\nb,7,9\n")
    rows = "id,class,patient,centre,remark\na,GL,p1,Bern\nb,{}p2,Bern\nSource: our archive\n"
    said = refusal(tmp_path, spectra, "--samples", save(tmp_path, "s.csv", rows.format("")))
    assert "line 3: 3 cells, but the header has 5" in said
    cohort = imported(tmp_path, spectra, "--samples", save(tmp_path, "s.csv", rows.format(",")))
    assert cohort.labels["patient"] == ["p1", "p2"]


def test_a_sheet_may_label_whole_files_and_says_what_it_replaces(tmp_path):
    files = [
        table(tmp_path, name, [1, 2], [[1, i], [2, i]], centre=["?", ""])
        for i, name in enumerate("ab")
    ]
    sheet = save(tmp_path, "s.csv", "file,site\na.csv,Bern\nb.csv,Lyon\n")
    cohort = imported(tmp_path, *files, "--samples", sheet)
    assert cohort.labels["centre"] == ["Bern", "Bern", "Lyon", "Lyon"]
    assert "centre of a0 and centre of b0" in cohort.notes


def test_different_axes_are_interpolated_over_their_shared_range(tmp_path):
    rng = np.random.default_rng(2)
    coarse, fine = np.linspace(4.5, 0.5, 41), np.linspace(0.73, 4.21, 200)
    a, b = rng.random(41), rng.random(200)
    files = table(tmp_path, "b", fine, b), table(tmp_path, "a", coarse, a)
    files += ("--resample", "interpolate")
    cohort = imported(tmp_path, *files)
    shared = (coarse >= 0.73) & (coarse <= 4.21)
    assert np.array_equal(cohort.axis, coarse[shared]) and np.array_equal(cohort.x[1], a[shared])
    assert np.allclose(cohort.x[0], np.interp(cohort.axis, fine, b), rtol=0, atol=1e-12)
    assert "one grid of 35 points" in cohort.notes

    even = imported(tmp_path, *files, "--range", "1..4", "--points", "8")
    assert np.allclose(even.axis, np.linspace(1, 4, 8))
    assert np.allclose(even.x[1], np.interp(even.axis, coarse[::-1], a[::-1]))
    assert "never extrapolated" in refusal(tmp_path, *files, "--range", "0.5..4", "--points", "8")


def test_nothing_is_interpolated_across_a_gap(tmp_path):
    gapped, whole = np.r_[0:10, 20:30] + 100.0, np.arange(100.5, 129, 2)
    cohort = imported(
        tmp_path, table(tmp_path, "a", gapped, gapped), table(tmp_path, "b", whole, -whole)
    )
    assert cohort.axis.tolist() == [a for a in whole if not 109 < a < 120]
    assert np.allclose(cohort.x, [cohort.axis, -cohort.axis])


def test_an_axis_printed_with_fewer_digits_is_the_same_axis(tmp_path):
    axis = 100 + np.cumsum(np.random.default_rng(3).exponential(size=40) + 0.05)
    cohort = imported(
        tmp_path, table(tmp_path, "a", axis, axis), table(tmp_path, "b", axis.round(4), -axis)
    )
    assert np.array_equal(cohort.x, [axis, -axis]) and "grid" not in cohort.notes


def test_peak_lists_are_binned_and_never_interpolated(tmp_path):
    files = (
        two_columns(tmp_path, "a.txt", [100.1, 100.2, 102.6, 103.0, 105.5], [1, 2, 3, 4, 5]),
        two_columns(tmp_path, "b.txt", [101.5, 101.6, 103.4, 103.9, 106.9], [6, 7, 8, 9, 1]),
    )
    assert "`bin-width`" in refusal(tmp_path, *files)
    assert "`bin-width`" in refusal(tmp_path, files[0], "--points", "9")
    cohort = imported(tmp_path, *files, "--bin-width", "1")
    assert cohort.axis.tolist() == [100.5 + i for i in range(7)]
    assert cohort.x.tolist() == [[3, 0, 3, 4, 0, 5, 0], [0, 13, 0, 17, 0, 0, 1]]


def test_binned_profiles_keep_only_the_bins_that_all_reach(tmp_path):
    files = [
        table(tmp_path, name, np.arange(low, low + 6, 0.5), np.full(12, low))
        for name, low in (("a", 100), ("b", 102))
    ]
    cohort = imported(tmp_path, *files, "--bin-width", "2", "--range", "100..108")
    assert (cohort.axis.tolist(), cohort.x.tolist()) == ([103, 105], [[400, 400], [408, 408]])


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ("id,1,2,3\na,5,4,6\n", "id,7,8,9\nb,5,4,7\n", "share no range"),
        ("id,ppm_1,ppm_2\na,5,4\n", "id,mz_1,mz_2\nb,5,3\n", "its axis is in m/z"),
        ("a,5,4,6\n", "b,5,4,6,3\n", "it has no axis"),
        ("id,1,2\na,5,4\n", "id,neg_1,neg_2,pos_1,pos_2\nb,5,4,6,3\n", "`polarity`"),
    ],
)
def test_axes_that_cannot_be_matched_are_refused(tmp_path, first, second, message):
    assert message in refusal(
        tmp_path, save(tmp_path, "a.csv", first), save(tmp_path, "b.csv", second)
    )


def test_copies_of_a_spectrum_share_a_patient(tmp_path):
    x = np.random.default_rng(4).random((7, 40)) + 1
    x[1], x[3] = x[0], [float(f"{3 * value:.6g}") for value in x[2]]
    x[5], x[6] = x[4] * np.r_[1.001, np.ones(39)], 0
    cohort = imported(tmp_path, table(tmp_path, "s", None, x, patient=list("abbcdef")))
    assert cohort.labels["patient"] == list("aaaadef")
    assert "s0 = s1" in cohort.notes and "s2 = s3" in cohort.notes
    assert "empty (all zero), and a study will leave them out: s6" in cohort.notes


def test_a_copy_never_straddles_the_folds(tmp_path):
    import netCDF4

    x = np.random.default_rng(5).random((12, 20))
    path = table(tmp_path, "s", None, np.r_[x, x], classes=list("AB") * 12)
    spectrial(
        "run",
        path,
        "--methods",
        "pca",
        "--sources",
        "2",
        "--repeats",
        "3",
        "--out",
        tmp_path / "run",
    )
    with netCDF4.Dataset(tmp_path / "run" / "results.nc") as results:
        folds = results["test_fold"][0]
    assert np.array_equal(folds[:, :12], folds[:, 12:]) and len(np.unique(folds)) == 5


def brain(axis):
    return sum(
        height / (1 + ((axis - shift) / 0.04) ** 2)
        for shift, height in ((2.01, 3), (3.03, 2), (3.21, 1.5))
    )


def test_a_mirrored_ppm_axis_is_noticed(tmp_path):
    axis = np.linspace(4.5, 0.5, 200)
    files = [
        table(tmp_path, name, axis, x)
        for name, x in (("a", brain(axis)), ("b", brain(axis) + 1), ("c", brain(axis)[::-1]))
    ]
    said = refusal(tmp_path, *files)
    assert "c.csv match the others only when reversed" in said and "a.csv" not in said
    assert len(imported(tmp_path, *files, "--allow-mirrored").ids) == 3

    wide = np.linspace(9.3, 0, 400)
    assert "mirrored" not in imported(tmp_path, table(tmp_path, "d", wide, brain(wide))).notes
    assert "mirrored" in imported(tmp_path, table(tmp_path, "e", wide, brain(9.3 - wide))).notes


def test_small_and_confounded_classes_get_warnings(tmp_path):
    x = np.random.default_rng(6).random((40, 5))
    classes, centres = ["A"] * 20 + ["B"] * 20, ["x"] * 18 + ["y"] * 21 + ["z"]
    sound = imported(
        tmp_path, table(tmp_path, "s", None, x, classes=classes, centre=list("xy") * 20)
    )
    assert sound.notes == "" and "A (20) and B (20)" in sound.summary

    patients = [*range(20), *"pq" * 10]
    notes = imported(
        tmp_path, table(tmp_path, "s", None, x, classes=classes, centre=centres, patient=patients)
    ).notes
    phi2 = chi2_contingency([[18, 2, 0], [0, 19, 1]])[0] / 40
    assert (
        f"confounded with centre (Cramer's V {np.sqrt((phi2 - 2 / 39) / (1 - 1 / 39)):.2f})"
        in notes
    )
    assert "B (2 patients)" in notes


def test_a_patient_name_at_two_centres_is_named(tmp_path):
    rows = "id,patient,centre,1,2\na,7,Bern,1,2\nb,8,Bern,1,3\nc,8,Bern,1,4\nd,7,Lyon,1,5\n"
    notes = imported(tmp_path, save(tmp_path, "t.csv", rows)).notes
    assert "put the centre in the name: 7\n" in notes
