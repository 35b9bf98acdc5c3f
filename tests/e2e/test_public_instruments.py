"""Every public instrument file gives what other programs read from it, or an allowed refusal."""

import json

import numpy as np
import pytest
from harness import public_data
from instrument_files import imported, refusal


def public(kind):
    folder = public_data("formats") / kind
    known = json.loads((folder / "expected.json").read_text())
    for path in folder.iterdir():
        assert (path.name in {name.split("/")[0] for name in known}
                or path.suffix in {".md", ".txt", ".json", ".ibd"})
    return [(folder / name, values) for name, values in known.items()]


def check(axis, spectrum, known, slack=1e-9):
    found = {"n_points": len(axis), "axis_first": axis[0], "axis_last": axis[-1],
             "sum": spectrum.sum(), "largest_peak_at": axis[spectrum.argmax()],
             "largest_peak_height": spectrum.max(), "first_value": spectrum[0],
             "last_value": spectrum[-1], "smallest_value_at": axis[spectrum.argmin()]}
    shared = found.keys() & known.keys()
    assert len(shared) >= 4
    assert {key: found[key] for key in shared} == pytest.approx(
        {key: known[key] for key in shared}, rel=1e-9, abs=slack)


# procs gives OFFSET to five decimals, so the axis is known no better.
@pytest.mark.parametrize("kind, slack", [("bruker-flex", 1e-9), ("bruker-nmr", 1e-5)])
def test_bruker(kind, slack):
    for path, known in public(kind):
        cohort = imported(path)
        check(cohort.axis, cohort.spectra[0], known, slack)


def test_bruker_folders_join():
    folder = public_data("formats")
    assert imported(folder / "bruker-flex" / "linear").patients == ["linear"] * 2
    assert len(imported(folder / "bruker-nmr").spectra) == 2


def test_imzml():
    for path, known in public("imzml"):
        cohort = imported(path)
        np.testing.assert_allclose(cohort.spectra.sum(1), known["sum_per_spectrum"], 1e-12)
        check(cohort.axis, cohort.spectra[0], known["first_spectrum"])
        check(cohort.axis, cohort.spectra[-1], known["last_spectrum"])
        assert cohort.patients == [path.stem] * known["n_spectra"]
        assert cohort.pixels == known["pixels_xy"]


def test_jcamp():
    for path, known in public("jcamp-dx"):
        if known.get("note") == "may be refused by name":
            assert ("NTUPLES" if "real" in known else "LINK") in refusal(path)
            continue
        cohort = imported(path)
        check(cohort.axis * known.get("frequency_mhz", 1), cohort.spectra[0], known)


@pytest.mark.parametrize("kind", ["mzml", "mzxml"])
def test_scans(kind):
    for path, known in public(kind):
        if known["n_spectra"] == 0:
            assert "holds no spectra" in refusal(path)
        elif "sums" in known:
            for level in set(known["ms_levels"]):
                assert imported(path, "--ms-level", level).spectra.sum(1).tolist() == [
                    total for total, at in zip(known["sums"], known["ms_levels"], strict=True)
                    if at == level]
        else:
            check_scans(path, known)


def check_scans(path, known):
    analysers = [["--analyser", name] for name in ("FTMS", "ITMS")
                 if name in known.get("note", "")] or [[]]
    sums = {}
    for mode, count in known["ms1_by_polarity"].items():
        flags = ["--bin-width", 1, "--polarity", "positive" if mode == "+" else "negative"]
        sums[mode] = np.concatenate([imported(path, *flags, *choice).spectra.sum(1)
                                     for choice in analysers])
        assert len(sums[mode]) == count
        if "ms1_intensity_by_polarity" in known:
            assert sums[mode].sum() == pytest.approx(known["ms1_intensity_by_polarity"][mode], 1e-7)
    every = np.concatenate(list(sums.values()))
    assert np.isclose([part[0] for part in sums.values()], known["first_spectrum"]["sum"]).any()
    if "sum_per_spectrum" in known:
        np.testing.assert_allclose(np.sort(every), sorted(known["sum_per_spectrum"]), 1e-12)


def test_a_public_profile_keeps_its_own_axis():
    path, known = next(item for item in public("mzml") if item[0].name == "test.mzML")
    cohort = imported(path)
    check(cohort.axis, cohort.spectra[0], known["first_spectrum"])
