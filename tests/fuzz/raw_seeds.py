"""Writes seeds into the corpus folder given, which is named after its fuzzer (see file_set.h).

Each seed_NAME.py of these fuzzers is a link to this file.
"""

import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from raw_files import PROCS, UUID, acqu, asdf_lines, imzml_text, jcamp, numpress, parameters

VALUES = [5, 9, 9, 9, 13, 17, 400, 2]
COUNTS = np.array(VALUES, "<i4").tobytes()
HPC = {"HPClUse": "yes", "HPClOrd": 1, "HPClBLo": 1, "HPClBHi": 999,
       "HPCStr": "<V1.0VectorDouble 2 0.1 1e-4 >"}
NMR = {"XUNITS": "HZ", ".OBSERVE FREQUENCY": 100, ".OBSERVE NUCLEUS": "^1H", "$OFFSET": 7,
       ".SHIFT REFERENCE": "(INTERNAL, TMS, 2, 3)"}
PIXELS = [((1, 1), (16, 2), (32, 2)), ((2, 1, 1), (16, 2), (40, 2))]
SETS = {
    "flex": [(acqu(8), COUNTS), (acqu(8, "-", BYTORDA=1, **HPC), COUNTS)],
    "bruker_nmr": [(parameters(PROCS | {"SI": 8}), COUNTS),
                   (parameters(PROCS | {"SI": 4, "DTYPP": 2}), COUNTS)],
    "imzml": [(imzml_text(PIXELS), UUID + np.array([100., 101]).tobytes() + COUNTS)],
    "jcamp": [(jcamp(asdf_lines(VALUES, form, 3), 8, **NMR), b"") for form in ("PAC", "DIFDUP")]
    + [(jcamp("1,2 3,?;4,1e+2", 3, "PEAK TABLE=(XY..XY)", XUNITS="M/Z"), b"")],
}

folder = Path(sys.argv[1])
if folder.name == "numpress":
    seeds = [bytes([number, 8]) + numpress(method, VALUES)
             for number, method in enumerate(["linear", "pic", "slof"])]
else:
    seeds = [header.encode() + b"\n" * padding + b"\0" + data  # the length chooses the job
             for header, data in SETS[folder.name] for padding in range(3)]
for number, seed in enumerate(seeds):
    (folder / f"seed-{number}").write_bytes(seed)
