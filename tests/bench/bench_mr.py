"""HSVD, coil combination and the whole FID chain on simulated FIDs, beside the `suspect` package.

suspect takes minutes over a thousand FIDs, so it is timed on a sample of them and scaled.
"""

import numpy as np
import suspect
from harness import spectrial
from scanner_files import AUTO, GRID, fid_step, processed, save_case
from suspect.processing import channel_combination, water_suppression

# isort: split
from brain_fids import TISSUES, Case, noise

COUNTS = {"quick": (100, 4), "usual": (1000, 20), "large": (1000, 1000)}
RANK, COILS = 20, 16


def as_suspect(samples, case):
    return suspect.MRSData(samples, case.dwell, case.megahertz, ppm0=4.65)


def suspect_dry(case):
    data = as_suspect(case.fid, case)
    water = [
        part
        for part in water_suppression.hsvd(data, RANK)
        if abs(part["frequency"] / case.megahertz + case.shift) < 0.42
    ]
    return (data - water_suppression.construct_fid(water, data.time_axis())).spectrum().real


def suspect_combined(coils, case):
    return channel_combination.combine_channels(
        channel_combination.whiten(as_suspect(coils, case), 256)
    )


def compare_hsvd(bench, cases, sample):
    found, seconds = fid_step("hsvd", np.array([case.fid for case in cases]), RANK)
    parts = []
    peer = bench.seconds(
        lambda: parts.extend(
            water_suppression.hsvd(as_suspect(case.fid, case), RANK) for case in cases[:sample]
        ),
        1,
    )
    gap = 0
    for case, ours, theirs in zip(cases, found, parts, strict=False):
        steps = np.arange(len(case.fid))
        model = water_suppression.construct_fid(theirs, steps * case.dwell)
        gap = max(
            gap, abs(ours[:RANK] ** steps[:, None] @ ours[RANK:] - model).max() / abs(model).max()
        )
    bench.compare(
        f"HSVD of rank {RANK}, {len(cases)} FIDs", seconds, peer * len(cases) / sample, 5, "suspect"
    )
    bench.measure("  largest gap between the fitted FIDs", gap, "of the FID", at_most=1e-5)


def compare_coils(bench, rng, cases):
    coils = np.array(
        [
            np.outer(noise(rng, COILS), case.signal) + case.sigma * noise(rng, COILS, 1024)
            for case in cases
        ]
    )
    ours, seconds = fid_step("coils", coils, COILS)
    theirs = []
    peer = bench.seconds(lambda: theirs.extend(map(suspect_combined, coils, cases)), 1)
    likeness = min(
        abs(np.vdot(a, b)) / np.linalg.norm(a) / np.linalg.norm(b)
        for a, b in zip(ours, map(np.asarray, theirs), strict=True)
    )
    bench.compare(f"{COILS} coils, {len(cases)} FIDs", seconds, peer, 5, "suspect, whitened SVD")
    bench.measure("  least correlation of the combined FIDs", likeness, "", at_least=0.999)


def compare_import(bench, cases, sample):
    folder = bench.folder / "fids"
    folder.mkdir()
    paths = [save_case(folder / f"{i}.nii", case) for i, case in enumerate(cases)]
    ours = bench.seconds(
        lambda: spectrial(
            "import", folder, *AUTO, *GRID, "--threads", 1, "--out", bench.folder / "cohort.nc"
        ),
        1,
    )
    theirs = []
    peer = bench.seconds(lambda: theirs.extend(map(suspect_dry, cases[:sample])), 1)
    bench.compare(
        f"whole import on one thread, {len(cases)} FID files",
        ours,
        peer * len(cases) / sample,
        5,
        "suspect, water removal alone",
    )
    dry = processed(*paths[:sample])
    kept = (dry.axis > 0.5) & (dry.axis < 4)
    gaps = [
        np.std((a - np.asarray(b))[kept]) / (case.sigma * 32)
        for a, b, case in zip(dry.intensity, theirs, cases, strict=False)
    ]
    bench.measure("  median gap after water removal", np.median(gaps), "of the noise", at_most=0.5)


def run(bench):
    rng = np.random.default_rng(bench.seed)
    count, sample = COUNTS[bench.size]
    cases = [Case(rng, rng.choice(list(TISSUES)), 3, 135, points=1024) for _ in range(count)]
    compare_hsvd(bench, cases, sample)
    compare_coils(bench, rng, cases[:200])
    compare_import(bench, cases, sample)
