"""The default search beside tests/reference/search.py on the public cohorts, and on wide spectra.

The cohorts come from SPECTRIAL_DATA. Our time is the whole command, report included; the peer's
leaves out Python's start. The factorisations, which the peer lacks, are left out.
"""

import os
import shutil
import sys
from pathlib import Path

import xarray as xr
from harness import ROOT, launch, spectrial

COHORTS = [
    "forages-nir",
    "prostate-seldi",
    "vmet-desi",
    "mtbls1-urine-nmr",
    "mtbls79-dims",
    "species-maldi",
]
SEARCH = ["--factorisations", "no"]


def timed_run(bench, cohort, *flags):
    def run():
        shutil.rmtree(bench.folder / "out", ignore_errors=True)
        spectrial(
            "run", cohort, "--out", bench.folder / "out", "--threads", 2, *flags, timeout=3600
        )

    return bench.seconds(run, repeats=1)


def run(bench):
    gaps = []
    for name in COHORTS if os.environ.get("SPECTRIAL_DATA") else []:
        cohort = Path(os.environ["SPECTRIAL_DATA"], "data", name, "spectra.csv")
        results = bench.folder / "out" / "results.nc"
        ours = timed_run(bench, cohort, *SEARCH, "--repeats", 2 if bench.size == "quick" else 10)
        ber = xr.load_dataset(results, group="statistics").selected_ber.item()
        printed = launch(
            [sys.executable, ROOT / "tests/reference/search.py", cohort, "--folds-of", results],
            timeout=3600,
        ).stdout.split()
        peer_ber, peer = float(printed[1]), float(printed[3])
        if peer > 2:
            bench.compare(f"{name}: time", ours, peer, 2)
        else:
            bench.measure(f"{name}: time", ours, "s", remark=f"peer {peer:.3f} s")
        bench.measure(
            f"{name}: selected BER", ber, "", at_most=peer_ber + 0.04, remark=f"peer {peer_ber:.4f}"
        )
        size = results.stat().st_size + results.with_name("spectrial.journal").stat().st_size
        bench.measure(f"{name}: results and journal", size / 1e6, "MB", at_most=100)
        gaps.append((ber, peer_ber))
    if gaps:
        ours, peer = (sum(side) / len(gaps) for side in zip(*gaps, strict=True))
        bench.measure("mean selected BER", ours, "", at_most=peer)
    if bench.size != "quick":
        wide = bench.folder / "wide.nc"
        spectrial(
            "simulate",
            "--kind",
            "ms",
            "--size",
            808,
            "--points",
            7600,
            "--seed",
            bench.seed,
            "--out",
            wide,
        )
        bench.measure(
            "default run, 808 simulated mass spectra", timed_run(bench, wide), "s", at_most=60
        )
