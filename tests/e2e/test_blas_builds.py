"""OpenBLAS comes in three builds. `./bootstrap ci` unpacks the two that are not the default."""

import numpy as np
import pytest
import xarray as xr
from cluster import differing, fresh_bits, small_cohort
from harness import DRIVERS, PROGRAM, ROOT, launch, spectrial, write_cohort

# Large enough for OpenBLAS to use its shared buffers and, if allowed, its own threads.
STUDY = ["--methods", "pca,ica,semi-nmf", "--sources", 6, "--repeats", 2, "--iterations", 30]


def environment(build):
    if build == "pthread":
        return {}
    folder = next(ROOT.glob(f"build/blas/usr/lib/*/openblas-{build}"), None)
    env = {"LD_LIBRARY_PATH": str(folder), "OMP_NUM_THREADS": "2", "OPENBLAS_NUM_THREADS": "2"}
    if f"{folder}/libopenblas" not in launch(["ldd", PROGRAM], env=env).stdout:
        pytest.skip(f"the {build} build of OpenBLAS is not unpacked, or the program has its own")
    return env


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("blas")
    spectra, classes = small_cohort(per_class=70, points=300)
    table = write_cohort(folder / "cohort.csv", spectra, classes=classes)
    return table, fresh_bits(table, folder / "one", *STUDY, "--threads", 1)


@pytest.mark.parametrize("build", ["pthread", "openmp", "serial"])
def test_four_threads_give_the_bits_of_one(build, study, tmp_path):
    table, expected = study
    log = spectrial("run", table, *STUDY, "--threads", 4, "--out", tmp_path,
                    env=environment(build)).stderr
    assert differing(tmp_path, expected) == []
    assert ("1 compute thread in" if build == "serial" else "4 compute threads") in log
    assert ("serial build" in log) == (build == "serial")


@pytest.mark.parametrize("build", ["openmp", "serial"])
def test_a_programs_own_threads_may_call_the_library_at_once(build, tmp_path):
    spectrial("simulate", "--size", 60, "--out", "cohort.csv", cwd=tmp_path)
    for folder, threads in (("alone", 1), ("together", 2)):
        launch([DRIVERS / "api_threads", "cohort.csv", folder, threads], cwd=tmp_path,
               env=environment(build))
    for thread in range(2):
        folder = tmp_path / f"together/{thread}"
        np.testing.assert_array_equal(np.fromfile(folder / "own.bin"),
                                      np.fromfile(tmp_path / "alone/0/own.bin"))
        xr.testing.assert_equal(xr.load_dataset(folder / "study/results.nc"),
                                xr.load_dataset(tmp_path / "alone/0/study/results.nc"))
