"""A default study and every command that follows it, on awkward shapes whose sizes vary with the
seed: through the command, two MPI ranks and the C API. The spectra are simulated.

The peer is tests/reference/search.py on the same folds, without Python's start. The factorisations,
which it lacks, are left out. The ranks' times include the start of mpirun and MPI.
Each figure, the peer's too, is the best of three at the usual size.
"""

import shutil
import sys
import time
from dataclasses import dataclass

import numpy as np
from harness import DRIVERS, PROGRAM, ROOT, launch, spectrial, write_cohort

LINES = 25


@dataclass(frozen=True)
class Shape:
    spectra: int
    points: int
    classes: int
    centres: int
    replicates: int = 1


SHAPES = {
    "tall": Shape(12000, 45, 3, 5),
    "wide": Shape(70, 60000, 2, 2),
    "many classes": Shape(600, 250, 30, 3),
    "many centres": Shape(900, 130, 4, 60, replicates=3),
}


def write_cohorts(folder, shape, rng):
    """cohort.csv, and new.csv with as many new patients from the same centres."""
    size, points = (rng.uniform(0.85, 1.15, 2) * (shape.spectra, shape.points)).astype(int)
    offsets = (np.arange(points) - rng.uniform(0, points, (LINES, 3, 1))) / max(1.5, points / 500)
    lines = (1 / (1 + offsets**2)).sum(1)
    by_class = rng.normal(size=(shape.classes, LINES))
    by_centre = rng.normal(size=(shape.centres, LINES))
    patient = np.arange(size) // shape.replicates
    for name in ("cohort", "new"):
        centre = rng.integers(shape.centres, size=size)[patient]
        heights = rng.normal(size=(size, LINES))[patient] + by_class[patient % shape.classes] / 2
        spectra = np.exp(0.3 * (heights + by_centre[centre] / 5)) @ lines
        write_cohort(
            folder / f"{name}.csv",
            (spectra + rng.normal(0.3, 0.05, spectra.shape)).round(4),
            id=[f"{name}{i}" for i in range(size)],
            classes=[f"c{code}" for code in patient % shape.classes],
            patient=[f"{name}-p{code}" for code in patient],
            centre=[f"site{code}" for code in centre],
        )
    return f"{size} x {points}"


def timed(folder, *words):
    """A command's wall seconds and peak megabytes."""
    done = launch(["time", "-f", "%e %M", PROGRAM, *words], cwd=folder, timeout=3600)
    seconds, kilobytes = map(float, done.stderr.split()[-2:])
    return seconds, kilobytes / 1024


def on_ranks(folder, *words):
    unbound = {"OMPI_MCA_hwloc_base_binding_policy": "none"}  # as docs/cluster.md advises
    start = time.perf_counter()
    spectrial(*words, ranks=2, cwd=folder, env=unbound, timeout=3600)
    return time.perf_counter() - start


def once(folder, settings):
    """Seconds by way and step, and the commands' megabytes."""
    study = ["run", "cohort.csv", *(word for key, value in settings.items()
                                    for word in (f"--{key}", value))]
    commands = {
        "run": [*study, "--out", "study"],
        "resume": [*study, "--out", "study"],
        "status": ["status", "study"],
        "report": ["report", "study"],
        "compare": ["compare", "study", "study"],
        "fit": ["fit", "study", "--out", "model.nc"],
        "predict": ["predict", "model.nc", "new.csv"],
        "cases": ["predict", "model.nc", "new.csv", "--report", "cases"],
        "evaluate": ["evaluate", "model.nc", "new.csv", "--out", "evaluation"],
    }
    for made in (path for path in folder.iterdir() if path.is_dir()):
        shutil.rmtree(made)
    found = {}
    for step, words in commands.items():
        found["command", step], found["MB", step] = timed(folder, *words)
    printed = launch([DRIVERS / "time_features", folder, *sum(settings.items(), ())], timeout=3600)
    found |= {("C API", step): float(value)
              for step, value in map(str.split, printed.stdout.splitlines())}
    found["two ranks", "run"] = on_ranks(folder, *study, "--out", "ranks")
    found["two ranks", "fit"] = on_ranks(folder, *commands["fit"])
    searched = launch([sys.executable, ROOT / "tests/reference/search.py", "cohort.csv",
                       "--folds-of", "study/results.nc"], cwd=folder, timeout=3600)
    return found | {("peer", "run"): float(searched.stdout.split()[3])}


def survey(bench, name, folder):
    repeats, tries = {"quick": (1, 1), "usual": (2, 3), "large": (10, 1)}[bench.size]
    runs = [once(folder, {"factorisations": "no", "repeats": repeats}) for _ in range(tries)]
    best = {key: min(found[key] for found in runs) for key in runs[0]}
    for way in ("command", "two ranks", "C API"):
        bench.compare(f"{name}: search by {way}", best[way, "run"], best["peer", "run"], 2)
    for step in (step for way, step in best if way == "command"):
        others = "".join(f"; {way} {best[way, step]:.2f} s" for way in ("C API", "two ranks")
                         if (way, step) in best)
        bench.measure(f"{name}: {step}", best["command", step], "s",
                      remark=f"{best['MB', step]:.0f} MB{others}")
    saved = sum(path.stat().st_size for path in (folder / "study").iterdir())
    bench.measure(f"{name}: results and journal", saved / 1e6, "MB")


def run(bench):
    rng = np.random.default_rng(bench.seed)
    for name, shape in SHAPES.items():
        folder = bench.folder / name
        folder.mkdir()
        print(f"{name}: {write_cohorts(folder, shape, rng)}", flush=True)
        survey(bench, name, folder)
        shutil.rmtree(folder)
