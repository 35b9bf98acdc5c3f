"""Running a study, and making cohorts for it."""

import numpy as np
import xarray as xr
from harness import spectrial, write_cohort
from method_table import methods_with

METHODS = methods_with()


def every_method(peaks, without=()):
    """A value of `methods`, with top-N at this count."""
    return ",".join(f"{name}: {{sources: {peaks}}}" if name == "top-n" else name
                    for name in METHODS if name not in without)


def flags(settings):
    return [word for key, value in settings.items()
            for word in (f"--{key.replace('_', '-')}", value)]


def run_study(spectra, out, *, ranks=None, **settings):
    """Runs a short study, and returns its results with the finished process in attrs["done"]."""
    settings = {"repeats": 1, "iterations": 30} | settings
    done = spectrial("run", spectra, "--out", out, *flags(settings), ranks=ranks)
    return xr.load_dataset(out / "results.nc").assign_attrs(done=done)


def statistics(out):
    return xr.load_dataset(out / "results.nc", group="statistics")


def simulate(path, **settings):
    spectrial("simulate", "--out", path, *flags(settings))
    return path


def blobs(path, sizes=(14, 20, 11), points=24, gap=0.5, seed=0, **labels):
    """Writes simulated overlapping classes A, B, ...; returns unit-length spectra and classes."""
    rng = np.random.default_rng(seed)
    classes = np.repeat(np.arange(len(sizes)), sizes)
    spectra = 1 + gap * rng.normal(size=(len(sizes), points))[classes]
    spectra += rng.normal(size=spectra.shape)
    write_cohort(path, spectra, classes=[chr(65 + c) for c in classes], **labels)
    return spectra / np.linalg.norm(spectra, axis=1, keepdims=True), classes
