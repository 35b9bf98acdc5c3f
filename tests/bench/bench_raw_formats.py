"""Simulated Bruker spots and an imzML image, beside the readers of R and Python.

The peers only read, into memory. spectrial also takes checksums, joins, checks and saves.
"""

import importlib.util
import shutil
import subprocess
import sys

import numpy as np
from harness import PROGRAM
from instrument_files import Scan
from raw_files import flex_spot, imzml

SPOT_POINTS, PIXEL_POINTS = 22431, 8399
# R's reader needs these records too.
ACQUISITION = {"NoSHOTS": 100, "AQ_mod": 0, "AQOP_m": 0, "ACQMID": 0, "TgIDS": "<a>", "TgSer": 1,
               "SPOTNO": "<A1>", "PATCHNO": "<A1>", "HPClBLo": 0, "HPClBHi": 0, "HPClOrd": 0,
               "Lift1": 0, "Lift2": 0, "TLift": 0, "HPCStr": "<>", "NTBCal": "<>"}
R_FLEX = "x <- readBrukerFlexData::readBrukerFlexDir(commandArgs(TRUE), removeMetaData = TRUE)"
R_IMZML = "x <- MALDIquantForeign::importImzMl(commandArgs(TRUE), verbose = FALSE)"
PYIMZML = """
import sys, numpy
from pyimzml.ImzMLParser import ImzMLParser
image = ImzMLParser(sys.argv[1])
x = numpy.array([image.getspectrum(i)[1] for i in range(len(image.coordinates))], float)
"""


def measured(bench, command):
    """Seconds and peak megabytes. Through GNU time, since a child inherits its parent's peak."""
    figures = bench.folder / "time.txt"
    subprocess.run(["time", "-f", "%e %M", "-o", figures, *command], check=True,
                   capture_output=True)
    seconds, kilobytes = map(float, figures.read_text().split())
    return seconds, kilobytes * 1024 / 1e6


def r_peer(script):
    package = script.split()[2].partition(":")[0]
    found = shutil.which("Rscript") and not subprocess.run(
        ["Rscript", "-e", f"library({package})"], capture_output=True, check=False).returncode
    return {package: ["Rscript", "-e", script]} if found else {}


def beside_peers(bench, name, path, values, peers):
    out = bench.folder / "out.nc"
    seconds, peak = measured(bench, [PROGRAM, "import", path, "--out", out])
    out.unlink()
    bench.measure(f"{name}, peak memory", peak - values * 8e-6, "MB beyond the result", at_most=100,
                  remark=f"result {values * 8e-6:.0f} MB")
    for peer, command in peers.items():
        theirs, memory = measured(bench, [*command, path])
        bench.compare(name, seconds, theirs, 2, f"{peer}, which needs {memory:.0f} MB")


def run(bench):
    rng = np.random.default_rng(bench.seed)
    if not shutil.which("time"):
        print("skipped: GNU time is not installed")
        return
    spots = 100 if bench.size == "quick" else 1000
    for spot in range(spots):  # each has a calibration of its own, so all are interpolated
        flex_spot(bench.folder / "spots" / f"S{spot // 2}", f"0_A{spot % 2 + 1}",
                  rng.integers(0, 30000, SPOT_POINTS), ML2=274 + rng.random(), **ACQUISITION)
    beside_peers(bench, f"{spots} Bruker spots", bench.folder / "spots", spots * SPOT_POINTS,
                 r_peer(R_FLEX))

    megabytes = {"quick": 20, "usual": 100, "large": 1000}[bench.size]
    count, mz = int(megabytes * 1e6 / 4 / PIXEL_POINTS), np.linspace(100, 800, PIXEL_POINTS)
    scans = (Scan(mz, rng.random(PIXEL_POINTS, np.float32)) for _ in range(count))
    path = imzml(bench.folder / "image.imzML", scans, [(i % 200 + 1, i // 200 + 1)
                                                       for i in range(count)], continuous=True)
    peers = r_peer(R_IMZML)
    if importlib.util.find_spec("pyimzml"):
        peers["pyimzML"] = [sys.executable, "-c", PYIMZML]
    beside_peers(bench, f"imzML of {megabytes} MB", path, count * PIXEL_POINTS, peers)
