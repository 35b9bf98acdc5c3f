"""Writes Philips and Siemens files from their specifications, and reads what FIDs become."""

import tempfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from harness import DRIVERS, launch, spectrial
from instrument_files import PATIENT, nifti, save

AUTO = ["--phase", "auto", "--align", "auto", "--average-transients"]
GRID = ["--range", "0.5..4.2", "--points", 195]


def sdat(fids):
    """A VAX float has the bits of four times the IEEE one, with its halves swapped."""
    values = 4 * np.conj(fids).astype(np.complex64).ravel().view("<f4")
    return values.view("<u2").reshape(-1, 2)[:, ::-1].tobytes()


def spar(fids, dwell, megahertz=128, echo=35, nucleus="1H"):
    rows, samples = np.atleast_2d(fids).shape
    return (
        f"! samples : 7\r\n\r\npatient_name : {PATIENT}\r\nsamples : {samples}\r\n"
        f"rows : {rows}.000000\r\nsynthesizer_frequency : {megahertz * 1e6:f}\r\n"
        f"sample_frequency : {1 / dwell:.10g}\r\nnucleus : {nucleus}\r\necho_time : {echo}\r\n"
        "spectrum_echo_time : 1\r\n"
    )


def save_philips(path, fids, dwell, **header):
    """`path` is the SDAT file, whose letter case the SPAR file follows."""
    save(
        path.with_suffix(".SPAR" if path.suffix.isupper() else ".spar"), spar(fids, dwell, **header)
    )
    return save(path, sdat(fids))


def rda(fids, dwell, megahertz=128, echo=30, decimal="."):
    """`fids` is z, y, x and time; or just time."""
    fids = np.asarray(fids, "<c16")
    *sizes, points = (1, 1, 1, *fids.shape)[-4:]
    lines = [
        ">>> Begin of header <<<",
        f"PatientName: {PATIENT} Müller",
        "StudyDescription: ",
        f"TE: {echo:f}",
        "TEMP: 7",
        f"DwellTime: {dwell * 1e6:g}",
        f"MRFrequency: {megahertz:f}",
        "Nucleus: 1H",
        f"VectorSize: {points}",
        *(f"CSIMatrixSize[{i}]: {size}" for i, size in enumerate(sizes[::-1])),
        "CSIMatrixSizeOfScan[0]: 9",
        ">>> End of header <<<",
        "",
    ]
    return "\r\n".join(lines).replace(".", decimal).encode("cp1252") + fids.tobytes()


def save_case(path, case, samples=None, **header):
    """A brain_fids.Case, or other `samples` (time first) from its scanner."""
    samples = case.fid if samples is None else samples
    return save(path, nifti(samples[None, None, None], case.dwell, **case.header | header))


def processed(*arguments):
    """Every variable of the cohort file, with `row`, a spectrum's place by its id."""
    import netCDF4

    with tempfile.TemporaryDirectory() as folder:
        done = spectrial("import", *arguments, "--out", Path(folder, "cohort.nc"))
        with netCDF4.Dataset(Path(folder, "cohort.nc")) as file:
            file.set_auto_mask(False)
            found = {name: file[name][:] for name in file.variables}
    return SimpleNamespace(
        **found, notes=done.stderr, row={name: i for i, name in enumerate(found["sample"])}
    )


def fid_step(step, fids, count):
    """Runs HSVD of rank `count`, or combines `count` coils. Returns the result and its seconds."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "fids")
        np.ascontiguousarray(fids, complex).tofile(path)
        done = launch([DRIVERS / "fid_steps", step, path, fids.shape[-1], count])
        return np.fromfile(path, complex).reshape(len(fids), -1), float(done.stdout)
