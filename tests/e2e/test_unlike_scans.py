"""Only like scans are pooled, and what a scan did not measure is not zero."""

import numpy as np
import pytest
from instrument_files import Scan, imported, mzml_frame, mzml_spectrum, mzxml, refusal, save, term

TISSUE, LOCK_MASS = Scan([552.5, 553.5], [10, 20]), Scan([554.3], [9000])


def run(folder, scans):
    """Each scan comes with what its `scan` element adds and, perhaps, the start of its id."""
    text = ""
    for index, (scan, terms, *prefix) in enumerate(scans):
        plain = mzml_spectrum(index, scan).replace(term(1000512, "FTMS p ESI Full ms"), terms)
        text += plain.replace('id="', 'id="' + "".join(prefix))
    return save(folder / "a.mzML", text.join(mzml_frame(len(scans)))), "--bin-width", 1


def window(low, high):
    return term(1000501, low) + term(1000500, high)


def filter_line(low, high, more=""):
    return term(1000512, f"FTMS - p ESI {more}SIM ms [{low:.2f}-{high:.2f}]")


@pytest.mark.parametrize("first, second", [
    (("", "function=1 process=0 "), (window(554, 555), "function=2 process=0 ")),
    (("", "cycle=1 experiment=1 "), ("", "cycle=1 experiment=2 ")),
    ((term(1000616, 1) + window(50, 900),), (term(1000616, 2) + window(554, 555),)),
    ((term(1000616, 1) + filter_line(50, 900),),
     (term(1000616, 2) + filter_line(50, 900, "sid "),))])
def test_functions_are_never_pooled_unasked(tmp_path, first, second):
    arguments = *run(tmp_path, [(TISSUE, *first), (LOCK_MASS, *second)] * 3), "--scan-window", 3
    assert "functions 1 and 2" in refusal(*arguments)
    assert imported(*arguments, "--function", 1).spectra.tolist() == [[10, 20]]
    assert "no spectra of `function` 3" in refusal(*arguments, "--function", 3)


def test_each_ion_mode_may_have_its_own_function(tmp_path):
    positive = Scan(TISSUE.mz, [3, 4], "+")
    scans = [(TISSUE, "", "function=1 "), (positive, "", "function=2 ")]
    cohort = imported(*run(tmp_path, scans), "--polarity", "both")
    assert cohort.spectra.tolist() == [[10, 20, 3, 4]]
    arguments = *run(tmp_path, [*scans, (LOCK_MASS, "", "function=3 ")]), "--polarity", "both"
    assert "functions 1 and 3" in refusal(*arguments)
    assert imported(*arguments, "--function", "1,2").spectra.tolist() == [[10, 20, 3, 4]]


def test_the_scans_of_a_calibrant_are_left_out(tmp_path):
    scans = [(TISSUE, "", "function=1 "), (LOCK_MASS, term(1000928), "function=2 ")] * 2
    text = mzxml([TISSUE, LOCK_MASS, TISSUE]).replace('num="2"', 'num="2" scanType="calibration"')
    for path in run(tmp_path, scans)[0], save(tmp_path / "a.mzXML", text):
        cohort = imported(path, "--bin-width", 1)
        assert cohort.spectra.tolist() == [[10, 20]] * 2 and "calibrant" in cohort.messages


@pytest.mark.parametrize("state", [window, filter_line])
@pytest.mark.parametrize("order", [[0, 0, 0, 1, 1, 1, 2, 2, 2], [0, 1, 2] * 3])
def test_stitched_windows_give_each_bin_from_the_scans_that_cover_it(tmp_path, state, order):
    arguments = run(tmp_path, [(Scan([100.5 + 2 * k, 101.5 + 2 * k], [10 + 10 * k, 15 + 10 * k]),
                                state(100 + 2 * k, 102 + 2 * k) + term(1000616, k + 1))
                               for k in order])
    assert imported(*arguments, "--scan-window", 9).spectra.tolist() == [[10, 15, 20, 25, 30, 35]]
    assert "`scan-window` to the scans of a whole cycle (9" in refusal(*arguments)


def test_a_narrow_scan_says_nothing_of_the_rest(tmp_path):
    narrow = Scan([103.5], [200]), window(102.9, 105)
    wide = Scan([101.5, 102.5, 103.5, 107.5], [100, 70, 200, 50]), window(100, 110)
    arguments = run(tmp_path, [narrow, wide] * 3)
    assert imported(*arguments, "--scan-window", 3).spectra.tolist() == [
        [100, 70, 200, 0, 0, 0, 50]] * 2
    assert "did not measure m/z 101.5" in refusal(*arguments)
    assert imported(*arguments, "--missing", "drop-point").axis.tolist() == [102.5, 103.5, 104.5]


def test_a_range_that_only_repeats_the_outermost_peaks_is_no_limit(tmp_path):
    scans = [Scan([100.123, 102.456], [1, 2]), Scan([101.321, 102.654], [3, 4])]
    cohort = imported(*run(tmp_path, [(scan, window(*scan.mz)) for scan in scans]))
    assert cohort.spectra.tolist() == [[1, 0, 2], [0, 3, 4]]


@pytest.mark.parametrize("empty", [Scan([], []), Scan(TISSUE.mz, [0, 0])])
def test_empty_scans_do_not_pull_the_median_down(tmp_path, empty):
    cohort = imported(*run(tmp_path, [(TISSUE, ""), (empty, "")] * 2), "--scan-window", 4)
    assert cohort.spectra.tolist() == [[10, 20]] and "2 empty scans" in cohort.messages


@pytest.mark.parametrize("accession", [1002476, 1002815, 1001581])
def test_slices_of_ion_mobility_are_not_taken_for_spectra(tmp_path, accession):
    assert "ion mobility" in refusal(*run(tmp_path, [(TISSUE, term(accession, k)) for k in (0, 1)]))
    assert len(imported(*run(tmp_path, [(TISSUE, term(accession, 4))] * 2)).spectra) == 2


def test_fragments_of_different_precursors_are_not_pooled(tmp_path):
    fragments = Scan(TISSUE.mz, TISSUE.intensity, level=2)
    text = mzxml([fragments] * 2)
    for mz in 600, 700:
        text = text.replace('">\n<peaks', f'"><precursorMz>{mz}</precursorMz><peaks', 1)
    scans = [(fragments, term(1000744, mz)) for mz in (600, 700)]
    for path in run(tmp_path, scans)[0], save(tmp_path / "a.mzXML", text):
        assert "m/z 600 with those of 700" in refusal(path, "--ms-level", 2, "--scan-window", 2)
        np.testing.assert_array_equal(imported(path, "--ms-level", 2).spectra, [[10, 20]] * 2)
