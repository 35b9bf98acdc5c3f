"""Formats that are not read are refused by name, with their usual converter."""

import bz2
import gzip
import io
import lzma
import struct

import h5py
import netCDF4
import numpy as np
import pytest
import scipy.io
from importing import imported, refusal, save

X = np.array([[5.0, 4, 6], [7, 9, 8]])
REST = bytes(200)
RDS = b"X\n\0\0\0\3" + REST


def written(write, **options):
    stream = io.BytesIO()
    write(stream, **options)
    return stream.getvalue()


def hdf5(stream):
    with h5py.File(stream, "w") as file:
        file["mzML"] = file["mzML_spectrumIndex"] = [0]


def andi():
    file = netCDF4.Dataset("run", "w", format="NETCDF3_CLASSIC", memory=1024)
    file.createDimension("point_number", 2)
    file.createVariable("mass_values", "f4", "point_number")[:] = [90, 91]
    return bytes(file.close())


FILES = {
    "0001": (bytes(128) + b"DICM" + REST, "DICOM", "spec2nii dicom"),
    "old.IMA": (b"\x08\0\5\0" + REST, "DICOM", "spec2nii philips_dcm"),
    "meas_vd.dat": (struct.pack("<II", 0, 2) + REST, "twix", "spec2nii twix"),
    "meas_vb.dat": (struct.pack("<II", 9000, 4) + b"Config" + REST, "twix", "spec2nii twix"),
    "P12345.7": (struct.pack("<f", 26.002) + REST, "P-file", "spec2nii ge"),
    "renamed": (struct.pack(">f", 7) + REST + b"GE_MED_NMR", "P-file", "spec2nii ge"),
    "run.raw": (
        b"\x01\xa1" + "Finnigan".encode("utf-16-le") + REST,
        "Thermo",
        "ThermoRawFileParser",
    ),
    "film.SPC": (b"\0K" + REST, "Galactic SPC", "JCAMP-DX"),
    "film.7": (b"\n\n\xfe\xfe" + REST, "OPUS", "JCAMP-DX"),
    "run.cdf": (andi(), "ANDI-MS", "OpenChrom"),
    "run.h5": (written(hdf5), "mzMLb", "msconvert"),
    "old.mat": (written(scipy.io.savemat, mdict={"X": X}, format="4"), "version 4", "save -v7"),
    "x.npy": (written(np.save, arr=X), "NumPy", "savetxt"),
    "x.npz": (written(np.savez_compressed, x=X), "NumPy", "savetxt"),
    "x.RData": (gzip.compress(b"RDX3\n" + RDS), "R data", "write.csv"),
    "x.rds": (lzma.compress(RDS), "R data", "write.csv"),
    "x.rda": (bz2.compress(b"RDX2\n" + RDS), "R data", "write.csv"),
    "x.csv.bz2": (bz2.compress(b"1,2\n"), "bzip2", "bunzip2"),
    "x.xls": (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + REST, "XLS", "XLSX or CSV"),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_is_refused_by_name(tmp_path, name):
    content, kind, way_out = FILES[name]
    cause = refusal(tmp_path, save(tmp_path, name, content)).partition(f"{name}: is ")[2]
    assert kind in cause and way_out in cause and "UTF" not in cause


def test_a_vendors_folder_is_refused_once(tmp_path):
    for name in ("_FUNC001.DAT", "_FUNC001.IDX", "_HEADER.TXT"):
        save(tmp_path, f"in/run.raw/{name}", REST)
    said = refusal(tmp_path, tmp_path / "in")
    assert said.count("\n") == 1 and "run.raw: is a Waters" in said and "msconvert" in said


@pytest.mark.parametrize("name", ["t.xls", "t.dat", "t.raw", "t.spc", "t.dcm", "P1.7", "t.rda"])
def test_a_table_is_read_whatever_its_extension(tmp_path, name):
    path = save(tmp_path, name, "AKTE,1,2,3\na,5,4,6\nb,7,9,8\n")
    assert np.array_equal(imported(tmp_path, path).x, X)


def test_what_numpy_is_told_to_save_is_read(tmp_path):
    x = np.random.default_rng(1).random((5, 20))
    np.savetxt(tmp_path / "x.txt", np.vstack([np.linspace(4, 1, 20), x]))
    assert np.array_equal(imported(tmp_path, tmp_path / "x.txt").x, x)
