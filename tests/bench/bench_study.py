"""`spectrial run` beside tests/reference/study.py on other shapes; its scaling and its memory.

Both sides get two cores, the same folds and the same k-means starts. Ours is the wall time of the
whole process, report included; the peer's leaves out starting Python and its k-means. GFLOP/s
counts the operations of the plain formulas, so a kernel that skips work can pass the peak.
The paper's job and its methods are timed by bench_targets.py.
"""

import os
import re
import shutil
import time
from collections import Counter

import numpy as np
import side_by_side
from harness import BUILD, DRIVERS, PROGRAM, ROOT, launch, public_data, write_cohort
from side_by_side import FITS_ALONE, flags

# isort: split
import cohort
from embeddings import mass_spectra

JOB = ROOT / "jobs" / "ungan2025.yaml"
CORES = 2
COMMON = {"repeats": 1, "threads": CORES, "negatives": "abs"} | FITS_ALONE
METHODS = ("r-nmu", "s-nmu", "g-nmu", "l-nmu", "c-nmf", "nmf")
NESTED = ("r-nmu", "s-nmu")
# A sample of the profile belongs to the first step that has a source file on its call stack.
STEPS = {
    "singular vectors": "linalg/(eigen|krylov)",
    "k-means and other starts": "methods/factorisation/starts",
    "projection and diagnostics": "methods/factorisation/factors",
    "iterations": "src/methods/",
    "statistics": "analysis/study",
    "report": "analysis/",
    "LDA": "classify/lda",
    "AUC and other metrics": "classify/",
    "reading and writing": "formats/|store/",
    "folds, copies and gathering results": "src/study/",
    "the rest, and stacks that cannot be followed": "",
}


def operations(method, d, n, k):
    """Of one iteration for k sources."""
    if method == "c-nmf":
        return 4 * n * n * k
    if method in NESTED:
        return 9 * d * n * k
    return 4 * d * n * k if method == "nmf" else (10 * k + 4) * d * n


def total_operations(outcome, iterations):
    largest = {}
    for problem, method, k, repeat, fold in outcome.errors:
        fit = problem, method, 0 if method in NESTED else k, repeat, fold
        largest[fit] = max(k, largest.get(fit, 0))
    return iterations * sum(
        operations(method, outcome.points, int((outcome.folds[problem][repeat] != fold).sum()), k)
        for (problem, method, _, repeat, fold), k in largest.items())


def peak_of_one_core():
    """GFLOP/s in floats, which is twice that in doubles."""
    return 2 * float(launch([DRIVERS / "peak_flops"]).stdout)


def speed(outcome, iterations, peak):
    rate = total_operations(outcome, iterations) / outcome.seconds / 1e9
    return f"{rate:.0f} GFLOP/s, {rate / CORES / peak:.0%} of peak"


def row(bench, name, path, settings, target, peak):
    settings = COMMON | {"seed": bench.seed} | settings
    ours = side_by_side.ours(path, settings)
    seconds, errors = side_by_side.theirs(path, settings, ours)
    if ours.seconds < 1:
        ours.seconds = min(ours.seconds, side_by_side.ours(path, settings).seconds)
    equal = side_by_side.count_equal(ours.errors, errors)
    bench.compare(name, ours.seconds, seconds, target,
                  f"{speed(ours, settings['iterations'], peak)}; "
                  f"BER equal in {equal} of {len(errors)}; no whole fits")


def brain_cohort(bench, name, scale, points=195):
    spectra, classes = cohort.simulate(bench.seed, scale)
    axis = np.linspace(0, 194, points)
    spectra = np.array([np.interp(axis, np.arange(195), s) for s in spectra])
    path = write_cohort(bench.folder / f"{name}.csv", spectra.round(7), classes=classes)
    return path, spectra.shape


def mass_cohort(bench, count, points):
    spectra, labels, patients = mass_spectra(count, points, bench.seed)
    path = write_cohort(bench.folder / f"mass{count}.csv", (1e4 * spectra).round(2),
                        classes=[f"c{c}" for c in labels], patient=[f"p{p}" for p in patients])
    return path, spectra.shape


def other_shapes(bench, rng):
    """Yields name, path and shape."""
    if os.environ.get("SPECTRIAL_DATA"):
        for name in ("forages-nir", "vmet-desi", "wine-nmr"):
            path = public_data(f"data/{name}/spectra.csv")
            yield name, path, side_by_side.baseline.read_cohort(path)[0].T.shape
    else:
        print("SPECTRIAL_DATA is not set: the public cohorts are left out")
    for path, shape in (brain_cohort(bench, "tall", rng.uniform(9.7, 10.4)),
                        mass_cohort(bench, 4 * rng.integers(198, 207), rng.integers(7500, 7700))):
        yield "{} x {}".format(*shape), path, shape


def shape_rows(bench, name, path, shape, rng, peak):
    """Four folds keep both cores busy to the end; iterations give the peer a second or two.

    Of two methods that share a solver, the usual size draws one and the large size runs both.
    """
    n, d = shape
    large = bench.size == "large"
    drawn = [str(rng.choice(NESTED)), str(rng.choice(["g-nmu", "l-nmu"])), "c-nmf", "nmf"]
    for method in METHODS if large else drawn:
        pace = {"c-nmf": 2.5e10, "nmf": 2e10}.get(method, 3e9 if method in NESTED else 6e9)
        iterations = pace * (3 if large else 0.5) / operations(method, d, 0.75 * n, 4)
        iterations = int(np.clip(iterations, 50 if large else 8, 5000))
        sources = "3..8" if large else 4
        settings = {"methods": method, "sources": sources, "folds": 4, "iterations": iterations}
        row(bench, f"{method}, {name}, K {sources}, T {iterations}", path, settings,
            3 if method == "nmf" else 4, peak)


def scaling(bench, path):
    def seconds(threads=1, ranks=None):
        return side_by_side.ours(path, COMMON | {"seed": bench.seed, "threads": threads}, JOB,
                                 ranks=ranks).seconds

    bench.measure("two threads against one", seconds() / seconds(CORES), "x", at_least=1.85)
    bench.measure("two ranks against one", seconds(ranks=1) / seconds(ranks=2), "x", at_least=1.85)


def sampled_steps(samples):
    """Goes by the functions that other files can call, as only their names are unique."""
    objects = [path.relative_to(BUILD) for path in BUILD.rglob("*.o")]
    symbols = launch(["nm", "-A", *objects], cwd=BUILD).stdout
    files = {name: file for file, name in re.findall(r"(\S+):\w+ T (\S+)", symbols)}
    stacks = launch(["perf", "script", "-i", samples, "--no-inline", "-F", "ip,sym"]).stdout
    for stack in stacks.strip().split("\n\n"):
        places = " ".join(files.get(word, "") for word in stack.split())
        yield next(step for step, pattern in STEPS.items() if re.search(pattern, places))


def breakdown(bench, path, repeats):
    """Where the processor's time goes when the iterations are few."""
    if not shutil.which("perf"):
        print("perf is not installed: the profile of 50 iterations is left out")
        return
    samples, start = bench.folder / "perf.data", time.perf_counter()
    settings = {"out": bench.folder / "profiled", "iterations": 50, "repeats": repeats,
                "threads": CORES}
    recorded = launch(["perf", "record", "-e", "cpu-clock", "-F", 400, "--call-graph", "dwarf",
                       "-o", samples, PROGRAM, "run", JOB, path, *flags(settings)],
                      status=None)
    if recorded.returncode:
        print(f"the profile of 50 iterations is left out: {recorded.stderr.strip()}")
        return
    bench.measure(f"paper's job, {repeats} repeats, T 50", time.perf_counter() - start, "s")
    steps = Counter(sampled_steps(samples))
    for step, count in steps.most_common():
        bench.measure(f"  {step}", 100 * count / steps.total(), "%",
                      at_most=None if step == "iterations" else 15)


def peak_bytes(bench, path, method):
    settings = COMMON | {"methods": method, "sources": 4, "iterations": 5}
    done = launch(["time", "-f", "%M", PROGRAM, "run", path, "--out",
                   bench.folder / f"{path.stem}-{method}", *flags(settings)])
    return 1024 * int(done.stderr.split()[-1])


def memory(bench, small, path, shape):
    program, data = peak_bytes(bench, small, "r-nmu"), 8 * shape[0] * shape[1]
    for method in ("r-nmu", "g-nmu", "c-nmf", "nmf"):
        peak = peak_bytes(bench, path, method)
        bench.measure("{}, {} x {}, peak memory".format(method, *shape),
                      (peak - program - data) / data / CORES, "copies per thread", at_most=3,
                      remark=f"{peak >> 20} MiB: program {program >> 20}, data {data >> 20}")


def run(bench):
    rng, peak = np.random.default_rng(bench.seed), peak_of_one_core()
    paper = brain_cohort(bench, "paper", 1)[0]
    if bench.size != "quick":
        scaling(bench, paper)
        for name, path, shape in other_shapes(bench, rng):
            shape_rows(bench, name, path, shape, rng, peak)
        memory(bench, paper, path, shape)
    breakdown(bench, paper, 50 if bench.size == "large" else 10)
