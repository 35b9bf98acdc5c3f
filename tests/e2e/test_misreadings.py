"""Simulated files whose values, and not their headings, show that a reading would be wrong."""

import netCDF4
import numpy as np
import pytest
from harness import spectrial
from importing import imported, refusal, save
from raw_files import flex_spot, jcamp
from test_tables import text


def spectra(kind, count, points):
    rng = np.random.default_rng(count)
    if kind == "smooth":
        x = np.sin(np.linspace(0, 7, points)) + rng.uniform(2, 9, (count, 1))
    else:
        x = rng.lognormal(3, 1.5, points) * rng.lognormal(0, .3, (count, points))
    return x.round(4)


@pytest.mark.parametrize("kind", ["smooth", "peaks"])
@pytest.mark.parametrize("corner, step, name", [
    ("Sample", 1, "{}"), ("", 10, "{}"), ("id", 3, "m{}x"), ("", 1, "C{:05}")])
def test_numbered_samples_in_columns_are_not_taken_for_points(tmp_path, kind, corner, step, name):
    x = spectra(kind, 12, 30)
    ids = [101 + step * i for i in range(len(x))]
    rows = [[name.format(i + 1), *point] for i, point in enumerate(x.T.tolist())]
    path = save(tmp_path, "t.csv", text([[corner, *ids], *rows]))
    assert "`layout`" in refusal(tmp_path, path)
    cohort = imported(tmp_path, path, "--layout", "columns")
    assert (cohort.ids, cohort.x.tolist()) == ([str(i) for i in ids], x.tolist())


@pytest.mark.parametrize("kind", ["smooth", "peaks"])
def test_a_wide_bare_matrix_is_read_only_as_its_values_lie(tmp_path, kind):
    x = spectra(kind, 20, 40)
    assert imported(tmp_path, save(tmp_path, "t.csv", text(x.tolist()))).x.tolist() == x.tolist()
    x = spectra(kind, 40, 20)
    path = save(tmp_path, "t.csv", text(x.T.tolist()))
    assert "columns with `header` set to no" in refusal(tmp_path, path)
    cohort = imported(tmp_path, path, "--layout", "columns", "--header", "no")
    assert cohort.x.tolist() == x.tolist()


@pytest.mark.parametrize("kind", ["smooth", "peaks"])
def test_evenly_stepped_ids_in_rows_are_not_taken_for_an_axis(tmp_path, kind):
    x = spectra(kind, 12, 30)
    rows = [[10 * i + 101, *row] for i, row in enumerate(x.tolist())]
    path = save(tmp_path, "t.csv", text([["", *(f"m{i}x{i}" for i in range(30))], *rows]))
    assert "`layout`" in refusal(tmp_path, path)
    assert imported(tmp_path, path, "--layout", "rows").x.tolist() == x.tolist()


def test_covariates_are_no_features(tmp_path):
    x = spectra("peaks", 12, 8)
    names = ["ala", "cit", "lac", "glc", "gln", "val", "leu", "VLDL size"]
    rows = [[f"s{i}", "ab"[i % 2], 40 + 5 * i, 60.5 + i, *row, 1.5 * i, 30 - i]
            for i, row in enumerate(x.tolist())]
    header = ["id", "class", "Karnofsky", "Age at diagnosis", *names, "OS_months", "MMSE"]
    cohort = imported(tmp_path, save(tmp_path, "t.csv", text([header, *rows])))
    assert (cohort.features, cohort.x.tolist()) == (names, x.tolist())
    assert "Karnofsky" in cohort.notes


@pytest.mark.parametrize("first", ["mass 101.3", "about 120"])
def test_a_worded_first_peak_is_refused(tmp_path, first):
    table = "id,class,{},180.2,183.9,250.4,420.7,433.1\na,x,1,2,3,4,5,6\nb,y,2,4,1,7,3,9\n"
    path = save(tmp_path, "t.csv", table.format(first))
    assert f"'{first}' is not an axis value" in refusal(tmp_path, path)
    assert imported(tmp_path, save(tmp_path, "t.csv", table.format("Ki67"))).x.shape == (2, 5)


def test_transmittance_is_never_pooled_with_absorbance(tmp_path):
    rng = np.random.default_rng(0)

    def spectrum(name, units):
        values = " ".join(map(str, rng.integers(1, 99, 9)))
        return save(tmp_path, name, jcamp(f"1000 {values}", 9, YUNITS=units))

    odd = spectrum("odd.jdx", "Transmittance")
    paths = [spectrum(f"s{i}.jdx", "ABSORBANCE") for i in range(8)]
    assert "odd holds transmittance and s" in refusal(tmp_path, odd, *paths)
    spectrial("import", *paths, "--out", tmp_path / "saved.nc")
    assert "odd holds transmittance and s" in refusal(tmp_path, odd, tmp_path / "saved.nc")
    labels = [[f"s{i}", "ab"[i % 2]] for i in range(8)]
    sheet = save(tmp_path, "sheet.csv", text([["id", "class"], *labels]))
    model = tmp_path / "model.nc"
    spectrial("fit", *paths, "--samples", sheet, "--methods", "pca", "--sources", 2, "--out", model)
    spectrial("predict", model, paths[0])
    assert "trained on absorbance" in spectrial("predict", model, odd, status=2).stderr


def test_a_cohort_built_by_hand_keeps_labels_of_other_names(tmp_path):
    def build(form):
        with netCDF4.Dataset(tmp_path / "own.nc", "w", format=form) as file:
            file.createDimension("sample", 3)
            file.createDimension("point", 4)
            file.createVariable("intensity", "f8", ("sample", "point"))[:] = spectra("peaks", 3, 4)
            file.createVariable("axis", "f8", ("point",))[:] = [1.5, 2.5, 3.5, 4.5]
            for name, values in {"Class": [0, 0, 1], "subject": [7, 7, 8]}.items():
                file.createVariable(name, "i4", ("sample",))[:] = values
        return tmp_path / "own.nc"

    labels = imported(tmp_path, build("NETCDF4")).labels
    assert labels == {"class": ["0", "0", "1"], "patient": ["7", "7", "8"]}
    assert "save it as NetCDF-4" in refusal(tmp_path, build("NETCDF3_CLASSIC"))


def test_spots_filled_by_several_jobs_are_each_interpolated(tmp_path):
    rng = np.random.default_rng(1)
    for spot in range(30):
        flex_spot(tmp_path / "in" / f"S{spot}", "0_A1", rng.integers(0, 30000, 40000),
                  ML2=274 + 9 * rng.random())
    cohort = imported(tmp_path, tmp_path / "in", "--resample", "interpolate")
    for spot in (0, 13, 29):
        own = imported(tmp_path, tmp_path / "in" / f"S{spot}")
        assert own.axis[0] - .01 <= cohort.axis[0] and cohort.axis[-1] <= own.axis[-1] + .01
        # A point within a hundredth of a step of the grid's is taken as it is.
        np.testing.assert_allclose(cohort.x[spot], np.interp(cohort.axis, own.axis, own.x[0]),
                                   rtol=0, atol=300)
