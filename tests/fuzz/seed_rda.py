"""Writes small scanner files into the corpus folder given, which is named rda or philips."""

import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from scanner_files import rda, sdat, spar

STEPS = np.arange(96)
FID = np.exp((1.06j - .03) * STEPS) + np.exp((.58j - .03) * STEPS) + 9 * np.exp(-.04 * STEPS)

folder = Path(sys.argv[1])
for number, fids in enumerate([FID, np.array([FID, 1j * FID]), FID[:6].reshape(3, 2)]):
    for padding in range(6):  # the length chooses the job
        line = b"\r\n" + b" " * padding
        seed = (rda(fids, 5e-4).replace(b"\r\n", line, 1) if folder.name == "rda"
                else spar(fids, 5e-4).encode() + line + b"\0" + sdat(fids))
        (folder / f"seed-{number}-{padding}").write_bytes(seed)
