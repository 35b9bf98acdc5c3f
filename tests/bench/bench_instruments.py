"""Reading mzML beside pymzML, and the baseline and scan median beside their fastest peers."""

import contextlib
import importlib.util
import os
import subprocess

import numpy as np
from harness import PROGRAM, spectrial
from instrument_files import Scan, mzml_frame, mzml_spectrum, preprocess

BINS, WINDOW, HALF_WIDTH = 7600, 51, 40
FLAGS = ["--range", "100..2000", "--bin-width", "0.25"]


def write_mzml(path, rng, megabytes, peaks, packed, times=1):
    """Simulated scans of `peaks` peaks. The file repeats 17 of them."""
    scans = [mzml_spectrum(i, Scan(np.sort(rng.uniform(100, 2000, peaks)),
                                   rng.lognormal(8, 2, peaks)), packed=packed) for i in range(17)]
    count = times * max(WINDOW, round(megabytes * 1e6 / len(scans[0]) / WINDOW) * WINDOW)
    start, end = mzml_frame(count)
    with open(path, "w") as file:
        file.write(start)
        for i in range(count):
            rest = scans[i % 17].partition(" defaultArrayLength")[2]
            file.write(f'<spectrum index="{i}" id="scan={i + 1}" defaultArrayLength{rest}')
        file.write(end)
    return count


def pymzml_scans(path):
    import pymzml

    with contextlib.redirect_stdout(None):  # it remarks that the file has no index
        yield from pymzml.run.Reader(str(path))


def pymzml_import(path):
    """The same work: bin each scan, and take the median of each window."""
    medians, window = [], []
    for scan in pymzml_scans(path):
        if scan.ms_level == 1:
            window.append(np.bincount(((scan.mz - 100) * 4).astype(int), scan.i, BINS))
        if len(window) == WINDOW:
            medians.append(np.partition(window, WINDOW // 2, axis=0)[WINDOW // 2])
            window = []
    return np.array(medians)


def pymzml_read(path):
    return sum(len(scan.mz) + len(scan.i) for scan in pymzml_scans(path))


def import_command(bench, path, window=WINDOW):
    return ["import", path, *FLAGS, "--scan-window", str(window), "--out", bench.folder / "out.nc"]


def bench_mzml(bench, rng):
    import netCDF4

    path = bench.folder / "scans.mzML"
    megabytes = {"quick": 20, "usual": 100, "large": 400}[bench.size]
    for peaks, packed in (500, True), (20000, True), (20000, False):
        count = write_mzml(path, rng, megabytes / (4 if peaks < 1000 else 1), peaks, packed)
        ours = bench.seconds(lambda: spectrial(*import_command(bench, path)))
        with netCDF4.Dataset(bench.folder / "out.nc") as file:
            np.testing.assert_allclose(file["intensity"][:], pymzml_import(path), rtol=1e-12)
        decoding = bench.seconds(lambda: pymzml_read(path), 2)
        bench.compare(f"mzML, {count} scans of {peaks}, {'zlib' if packed else 'plain'}", ours,
                      bench.seconds(lambda: pymzml_import(path), 2), 2,
                      f"pymzML and NumPy; decoding alone {decoding:.3f} s")
    seconds = []
    for times in 1, 10:
        write_mzml(path, rng, megabytes / 10, 2000, True, times)
        seconds.append(bench.seconds(lambda: spectrial(*import_command(bench, path))))
    bench.measure("mzML, ten times the scans", seconds[1] / seconds[0], "times as long", at_most=12)


def bench_memory(bench, rng):
    path = bench.folder / "scans.mzML"
    count = write_mzml(path, rng, 1000, 8000, True)
    for window in WINDOW, 1:
        child = subprocess.Popen([PROGRAM, *import_command(bench, path, window)],
                                 stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        assert status == 0
        result, peak = count // window * BINS * 8, usage.ru_maxrss * 1024
        bench.measure(f"1 GB of mzML, scan-window {window}", (peak - result) / 1e6,
                      "MB beyond the result", at_most=200, remark=f"result {result / 1e6:.0f} MB")


def baseline_peers(spectra):
    from scipy import ndimage

    width = 2 * HALF_WIDTH + 1

    def with_scipy():
        level = ndimage.maximum_filter1d(ndimage.minimum_filter1d(spectra, width), width)
        return np.maximum(spectra - ndimage.uniform_filter1d(level, width), 0)

    def with_bottleneck():
        import bottleneck as bn

        level = bn.move_mean(bn.move_max(bn.move_min(spectra, width), width), width)
        return np.maximum(spectra - np.roll(level, -3 * HALF_WIDTH, axis=1), 0)

    def with_pybaselines():
        from pybaselines import Baseline

        fitter = Baseline()
        level = [fitter.rolling_ball(x, HALF_WIDTH, HALF_WIDTH)[0] for x in spectra]
        return np.maximum(spectra - level, 0)

    return {"scipy": with_scipy, "bottleneck": with_bottleneck, "pybaselines": with_pybaselines}


def median_peers(scans):
    windows = scans.reshape(-1, WINDOW, BINS)

    def with_bottleneck():
        import bottleneck as bn

        return bn.median(windows, axis=1)

    return {"numpy.median": lambda: np.median(windows, axis=1), "bottleneck": with_bottleneck,
            "numpy.sort": lambda: np.array([np.sort(w, axis=0)[WINDOW // 2] for w in windows])}


def beside_fastest(bench, name, ours, peers):
    """Peers treat the ends differently, so results are compared away from them."""
    (result, seconds), inner = ours, np.s_[:, 3 * HALF_WIDTH:-3 * HALF_WIDTH]
    times = {}
    for peer, work in peers.items():
        if importlib.util.find_spec(peer.split(".")[0]):
            np.testing.assert_allclose(result[inner], work()[inner], rtol=1e-12, atol=1e-12)
            times[peer] = bench.seconds(work, 2)
    fastest = min(times, key=times.get)
    bench.compare(name, seconds, times[fastest], 2, f"{fastest}, the fastest of {len(times)}")


def bench_filters(bench, rng):
    count = WINDOW * {"quick": 4, "usual": 16, "large": 160}[bench.size]
    spectra = rng.lognormal(size=(count, BINS))
    baseline = preprocess("spectra", spectra, baseline=HALF_WIDTH, normalise="none")
    beside_fastest(bench, f"baseline, {count} x {BINS}", baseline, baseline_peers(spectra))
    wide = preprocess("spectra", spectra, baseline=25 * HALF_WIDTH, normalise="none")[1]
    bench.measure("baseline, 25 times as wide", wide / baseline[1], "times as long", at_most=1.5)
    beside_fastest(bench, f"scan median, {count} x {BINS}",
                   preprocess("median", spectra, scan_window=WINDOW), median_peers(spectra))


def run(bench):
    rng = np.random.default_rng(bench.seed)
    if bench.size == "large":
        bench_memory(bench, rng)  # first: a child's peak starts from its parent's
    bench_mzml(bench, rng)
    bench_filters(bench, rng)
