"""One study, run by spectrial and then by the NumPy baseline on the same folds and starts."""

import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import netCDF4
import numpy as np
from harness import DRIVERS, launch, spectrial

# isort: split
import study as baseline

# The baselines make no figures, yardstick or learning curve, so those fits are left out.
FITS_ALONE = {"whole-fits": "no", "yardstick": "no", "learning-curve": "no"}


@dataclass
class Outcome:
    seconds: float
    errors: dict  # test BER by (problem, method, count, repeat, fold)
    folds: dict  # by problem: repeats by spectra of the problem
    points: int


def flags(settings):
    return [word for key, value in settings.items() for word in (f"--{key}", value)]


def read_outcome(path, seconds):
    with netCDF4.Dataset(path) as file:
        file.set_auto_mask(False)
        problems, methods, counts, ber = (
            file[name][:] for name in ("problem", "method", "source_count", "test_ber"))
        errors = {(problems[p], methods[m], int(counts[k]), r, f): ber[p, m, k, r, f]
                  for p, m, k, r, f in np.argwhere(file["failed"][:] >= 0).tolist()}
        folds = {name: own[:, own[0] >= 0]
                 for name, own in zip(problems, file["test_fold"][:], strict=True)}
        return Outcome(seconds, errors, folds, len(file["axis"]))


def ours(cohort, settings, job=None, **options):
    """Times the whole process."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        spectrial("run", *([job] if job else []), cohort, "--out", folder, *flags(settings),
                  timeout=3600, **options)
        return read_outcome(Path(folder, "results.nc"), time.perf_counter() - start)


def starting_clusters(cohort, settings, job):
    # The driver ends each fit after its start, and a failed fit in floats would be tried again.
    pairs = ({"job": job} if job else {}) | {"spectra": cohort} | settings | FITS_ALONE | {
        "precision": "double"}
    words = [word for pair in pairs.items() for word in pair]
    printed = launch([DRIVERS / "study_clusters", *words])
    return {(problem, method, *map(int, numbers[:3])): np.array(numbers[3:], int)
            for problem, method, *numbers in map(str.split, printed.stdout.splitlines())}


def theirs(cohort, settings, followed, job=None, first_folds=None):
    """The baseline's seconds and errors. It is spared its own folds and k-means."""
    shared = {key: value for key, value in settings.items() if key != "dtype"}
    return baseline.run(cohort, baseline.read_job(job, **settings), followed.folds,
                        starting_clusters(cohort, shared, job), first_folds)


def count_equal(errors, expected):
    assert errors.keys() == expected.keys()
    return sum(abs(errors[key] - expected[key]) < 1e-12 for key in errors)
