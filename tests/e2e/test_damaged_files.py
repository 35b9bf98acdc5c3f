"""A stored file that has changed by accident is refused; one that was edited on purpose opens."""

import os
import shutil
import zlib

import h5py
import netCDF4
import numpy as np
import pytest
import xarray as xr
from harness import ROOT, spectrial


@pytest.fixture
def cohort(tmp_path):
    spectrial("simulate", "--size", 30, "--points", 24, "--out", tmp_path / "cohort.csv")
    spectrial("import", tmp_path / "cohort.csv", "--out", tmp_path / "cohort.nc")
    return tmp_path / "cohort.nc"


def test_a_file_ends_with_the_documented_checksum(cohort):
    content = cohort.read_bytes()
    assert content[-24:] == b"spectrial crc32 %08x" % zlib.crc32(content[:-24])


def test_a_changed_bit_is_refused_wherever_it_lies(cohort, tmp_path):
    sound = cohort.read_bytes()
    for place in np.random.default_rng(1).integers(8, len(sound) - 24, 25):
        cohort.write_bytes(sound[:place] + bytes([sound[place] ^ 16]) + sound[place + 1 :])
        message = spectrial("import", cohort, "--out", tmp_path / "again.nc", status=2).stderr
        assert "cohort.nc" in message and "damaged" in message


def test_a_pipe_in_place_of_a_model_is_refused_without_waiting(cohort, tmp_path):
    os.mkfifo(tmp_path / "model.nc")
    assert "a pipe" in spectrial("predict", tmp_path / "model.nc", cohort, status=2).stderr


@pytest.mark.parametrize("editor", [netCDF4.Dataset, h5py.File])
def test_a_file_edited_in_place_opens_with_its_change(cohort, tmp_path, editor):
    with editor(cohort, "r+") as file:
        file["intensity"][0, 0] = 0.125
    spectrial("import", cohort, "--out", tmp_path / "again.nc")
    assert xr.load_dataset(tmp_path / "again.nc").intensity[0, 0] == 0.125


@pytest.mark.parametrize("name, writer, command", [
    ("new.nc", ["import", "cohort.nc", "--out", "new.nc"],
     ["import", "new.nc", "--out", "again.nc"]),
    ("new/results.nc", ["run", "job.yaml", "--repeats", 1, "--out", "new"], ["report", "new"]),
    ("new.nc", ["fit", "job.yaml", "--methods", "pca", "--out", "new.nc"],
     ["predict", "new.nc", "cohort.nc"]),
])
def test_a_file_whose_last_bytes_are_zeroed_is_refused(tmp_path, name, writer, command):
    folder = shutil.copytree(ROOT / "tests/data/format-1", tmp_path / "old")
    spectrial(*writer, cwd=folder)
    sound = (folder / name).read_bytes()
    for count in (1, 9, 24, 32, 512, 4096, len(sound) // 2):
        (folder / name).write_bytes(sound[:-count] + bytes(count))
        message = spectrial(*command, cwd=folder, status=2, timeout=30).stderr
        assert name in message and "checksum does not match" in message


@pytest.mark.parametrize("encoding", [
    {"_FillValue": -9999.0},
    {"_FillValue": None, "missing_value": 1e30},
    {"_FillValue": -9999.0, "scale_factor": 0.25, "zlib": True},
])
def test_another_programs_missing_value_is_never_an_intensity(cohort, tmp_path, encoding):
    data, edited = xr.load_dataset(cohort), tmp_path / "edited.nc"
    data = data.drop_dims([name for name, size in data.sizes.items() if not size])
    data.to_netcdf(edited, encoding={"intensity": encoding})
    spectrial("import", edited, "--out", tmp_path / "again.nc")
    np.testing.assert_array_equal(xr.load_dataset(tmp_path / "again.nc").intensity, data.intensity)

    data.intensity[2, 5] = np.nan
    data.to_netcdf(edited, encoding={"intensity": encoding})
    message = spectrial("import", edited, "--out", tmp_path / "again.nc", status=2).stderr
    assert str(data["sample"].values[2]) in message and "point 6" in message
