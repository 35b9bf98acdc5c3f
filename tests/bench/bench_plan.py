"""The memory that `plan` expects, over the peak of the run itself."""

import re
import shutil

from harness import PROGRAM, launch, spectrial

SHORT = ["--repeats", 1, "--folds", 3, "--iterations", 3]
VARIANTS = f"s-nmu: {{sparsity: {[round(0.004 * i, 3) for i in range(1, 201)]}}}"
COHORTS = {
    "tall": ["--size", 200000, "--points", 50],
    "many": ["--size", 4000],
    "small": ["--size", 199],
    "wide": ["--kind", "ms", "--size", 808, "--points", 7600],
}
JOBS = [
    ("tall", "pca", [*SHORT, "--methods", "pca", "--sources", 5]),
    ("tall", "g-nmu", [*SHORT, "--methods", "g-nmu", "--sources", 4]),
    ("many", "c-nmf", [*SHORT, "--methods", "c-nmf", "--sources", 4]),
    ("many", "isomap", [*SHORT, "--methods", "isomap", "--sources", 4]),
    ("wide", "nmf", [*SHORT, "--methods", "nmf", "--sources", 4]),
    ("wide", "g-nmu, counts sharing passes", [*SHORT, "--methods", "g-nmu", "--sources", "3..8"]),
    ("wide", "pca", [*SHORT, "--methods", "pca", "--sources", 5]),
    ("wide", "r-nmu", [*SHORT, "--methods", "r-nmu", "--sources", 4]),
    ("wide", "the search", [*SHORT, "--factorisations", "no"]),
    ("many", "the search", ["--factorisations", "no", "--repeats", 5]),
    ("small", "the search", ["--factorisations", "no"]),
    ("small", "200 variants", [*SHORT, "--methods", VARIANTS, "--sources", "3,4"]),
]


def run(bench):
    for cohort, name, flags in JOBS:
        path, out = bench.folder / f"{cohort}.nc", bench.folder / "out"
        if cohort == "tall" and bench.size == "quick":
            continue
        if not path.exists():
            spectrial("simulate", *COHORTS[cohort], "--seed", bench.seed, "--out", path)
        job = [path, *flags, "--threads", 2]
        value, unit = re.search(
            r"about ([\d.]+) (.)B per node", spectrial("plan", *job).stdout
        ).groups()
        timed = launch(["/usr/bin/time", "-f", "%M", PROGRAM, "run", *job, "--out", out])
        shutil.rmtree(out)
        peak = 1024 * int(timed.stderr.split()[-1])
        ratio = float(value) * {"M": 1e6, "G": 1e9}[unit] / peak
        for bound in ({"at_least": 1}, {"at_most": 1.5}):
            bench.measure(
                f"{cohort}, {name}: planned memory",
                ratio,
                "of the peak",
                **bound,
                remark=f"peak {peak / 1e6:.0f} MB",
            )
