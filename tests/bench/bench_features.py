"""A default study and every command that follows it, on awkward shapes whose sizes vary with the
seed: through the command, two MPI ranks and the C API. The spectra are simulated.

The peer is tests/reference/search.py on the same folds, without Python's start. The factorisations,
which it lacks, are left out. The ranks' times include the start of mpirun and MPI.
"""

import shutil
import sys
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


def on_ranks(bench, folder, *words):
    unbound = {"OMPI_MCA_hwloc_base_binding_policy": "none"}  # as docs/cluster.md advises
    return bench.seconds(
        lambda: spectrial(*words, ranks=2, cwd=folder, env=unbound, timeout=3600), repeats=1)


def survey(bench, name, folder):
    repeats = {"quick": 1, "usual": 2, "large": 10}[bench.size]
    settings = {"factorisations": "no", "repeats": repeats}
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
    by_command = {step: timed(folder, *words) for step, words in commands.items()}
    printed = launch([DRIVERS / "time_features", folder, *sum(settings.items(), ())], timeout=3600)
    by_api = {step: float(value) for step, value in map(str.split, printed.stdout.splitlines())}
    by_ranks = {"run": on_ranks(bench, folder, *study, "--out", "ranks"),
                "fit": on_ranks(bench, folder, *commands["fit"])}
    searched = launch([sys.executable, ROOT / "tests/reference/search.py", "cohort.csv",
                       "--folds-of", "study/results.nc"], cwd=folder, timeout=3600)
    peer = float(searched.stdout.split()[3])
    for way, seconds in (("command", by_command["run"][0]), ("two ranks", by_ranks["run"]),
                         ("C API", by_api["run"])):
        bench.compare(f"{name}: search by {way}", seconds, peer, 2)
    for step, (seconds, megabytes) in by_command.items():
        ranks = f", two ranks {by_ranks[step]:.2f} s" if step in by_ranks else ""
        bench.measure(f"{name}: {step}", seconds, "s",
                      remark=f"{megabytes:.0f} MB; C API {by_api[step]:.2f} s{ranks}")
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
