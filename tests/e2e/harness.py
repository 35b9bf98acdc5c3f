"""What the end-to-end tests and the benchmarks share: paths, launchers and small cohorts."""

import functools
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SPECTRIAL_BUILD", ROOT / "build"))
PROGRAM = BUILD / "spectrial"
DRIVERS = BUILD / "tests" / "drivers"
sys.path.insert(0, str(ROOT / "tests" / "reference"))

# Lets mpirun start as root and beyond the core count, and start quickly.
MPI_ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_pml": "ob1",
}


def launch(command, *, ranks=None, status=0, env=None, timeout=300, **options):
    """Runs a command, under mpirun if `ranks` is given, and checks its exit status unless None."""
    launcher = ["mpirun", "--oversubscribe", "-n", ranks] if ranks else []
    done = subprocess.run(
        [str(word) for word in [*launcher, *command]],
        env={**os.environ, **MPI_ENVIRONMENT, **(env or {})},
        stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=timeout, **options,
    )
    assert status in (None, done.returncode), f"exit {done.returncode}:\n{done.stderr}"
    return done


def spectrial(*arguments, **options):
    return launch([PROGRAM, *arguments], **options)


def public_data(relative):
    """A path under SPECTRIAL_DATA; skips the test where that is not set."""
    if not os.environ.get("SPECTRIAL_DATA"):
        import pytest

        pytest.skip("SPECTRIAL_DATA does not name the folder of public cohorts and files")
    return Path(os.environ["SPECTRIAL_DATA"]).resolve() / relative


def need_r_package(name):
    """Skips the test unless R has the package."""
    probe = ["Rscript", "-e", f"quit(status = !nzchar(system.file(package = '{name}')))"]
    if not shutil.which("Rscript") or launch(probe, status=None).returncode:
        import pytest

        pytest.skip(f"R with the package {name} is not installed")


@functools.cache
def instruction_sets():
    return launch([DRIVERS / "isas"]).stdout.split()


def write_cohort(path, spectra, axis=None, **labels):
    """Writes spectra (one per row) as a cohort table. `classes` becomes the class column."""
    columns = {"id": labels.pop("id", [f"s{i:04d}" for i in range(len(spectra))])}
    columns |= {"class" if name == "classes" else name: values for name, values in labels.items()}
    axis = np.arange(1, spectra.shape[1] + 1) if axis is None else axis
    rows = [[*columns, *map(repr, np.asarray(axis).tolist())]]
    for *names, spectrum in zip(*columns.values(), spectra.tolist(), strict=True):
        rows.append([*map(str, names), *map(repr, spectrum)])
    Path(path).write_text("".join(",".join(row) + "\n" for row in rows))
    return path


def fit_method(method, spectra, k, *, iterations=0, seed=1, cases=None, labels=None, clusters=None,
               options=None, isa=None, env=None):
    """Fits one method to spectra in columns, with no preprocessing.

    Returns the model's parts, its `diagnostics`, the `features` of `cases` (or of the training
    spectra) and the `seconds` of the fit and of the projection.
    """
    with tempfile.TemporaryDirectory() as folder:
        for name, values, kind in (("spectra", spectra, float), ("cases", cases, float),
                                   ("labels", labels, np.intc), ("clusters", clusters, np.intc)):
            if values is not None:
                np.ascontiguousarray(np.asarray(values, kind).T).tofile(Path(folder, name))
        done = launch([DRIVERS / "fit_method", folder, method, k, iterations, seed, len(spectra),
                       *(f"{name}={value}" for name, value in (options or {}).items())],
                      env={**({"SPECTRIAL_ISA": isa} if isa else {}), **(env or {})})
        fitted = {"seconds": [float(word) for word in done.stdout.split()]}
        for path in Path(folder).glob("*.out"):
            name, rows, _ = path.name.split(".")
            fitted[name] = np.fromfile(path).reshape(-1, max(int(rows), 1)).T
        return fitted
