"""How often hidden replicates make noise beat chance, and how often an ordinary cohort is grouped.
All cohorts are simulated."""

import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import netCDF4
import numpy as np
from harness import spectrial

import replicates  # isort: skip

COHORTS = {"quick": 4, "usual": 200, "large": 200}
STUDY = ["--methods", "pca", "--sources", "2,3,5,8,12,16", "--whole-fits", "no", "--threads", 1]


def trial(design, studied, seed):
    """Whether the study beats chance, and the patients found per true patient."""
    with tempfile.TemporaryDirectory() as name:
        files, patient = design_named(design)(np.random.default_rng(seed), Path(name))
        if studied:
            spectrial("run", *files, *STUDY, "--out", Path(name, "study"))
        else:
            spectrial("import", *files, "--out", Path(name, "cohort.nc"))
        with netCDF4.Dataset(Path(name, "study/results.nc" if studied else "cohort.nc")) as file:
            found = file["patient" if "patient" in file.variables else "sample"][:]
            claimed = studied and file["statistics"]["beats_chance"][0] == 1
            return bool(claimed), len(set(found)) / len(set(patient))


def design_named(name):
    return (replicates.WITH_REPLICATES | replicates.ORDINARY)[name]


def run(bench):
    seeds = [[bench.seed, i] for i in range(COHORTS[bench.size])]
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for design in replicates.WITH_REPLICATES | replicates.ORDINARY:
            studied = design in replicates.WITH_REPLICATES
            claimed, found = np.array(list(pool.map(partial(trial, design, studied), seeds))).T
            share = 100 * (claimed if studied else found != 1).mean()
            bench.measure(f"{design}: {'beats chance' if studied else 'regrouped'}", share, "%",
                          at_most=7 if len(seeds) >= 200 and share else None,
                          remark=f"{found.mean():.2f} patients found per true one")
