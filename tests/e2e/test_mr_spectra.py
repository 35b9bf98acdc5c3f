"""NIfTI-MRS, jMRUI and LCModel files: the ppm axis, phasing, alignment, and damaged files."""

import json

import instrument_files
import numpy as np
import pytest
from harness import public_data
from instrument_files import (
    PATIENT,
    jmrui,
    lcmodel_coord,
    lcmodel_raw,
    nifti,
    refusal,
    save,
)

DWELL, MHZ = 5e-4, 128
# ppm, height and half-width: NAA, creatine, choline, inverted lactate and residual water.
LINES = [(2.01, 1, .02), (3.03, .5, .02), (3.21, .6, .02), (1.33, -.4, .02), (4.65, 20, .04)]


def imported(*arguments):
    return instrument_files.imported(*arguments, "--water", "keep")


def brain_fid(points=256, shift=0, degrees=0):
    time = np.arange(points) * DWELL
    return np.exp(1j * np.radians(degrees)) * sum(
        height * np.exp(2 * np.pi * MHZ * time * (1j * (4.65 - ppm - shift) - width))
        for ppm, height, width in LINES)


def spectrum_of(fid):
    return np.fft.fftshift(np.fft.fft(fid), axes=-1).real


def axis_of(points, carrier=4.65):
    return carrier - np.fft.fftshift(np.fft.fftfreq(points, DWELL)) / MHZ


def assert_spectra(cohort, fids, tolerance=1e-10):
    expected = spectrum_of(np.atleast_2d(fids))
    np.testing.assert_allclose(cohort.axis, axis_of(expected.shape[1]), atol=1e-6)
    np.testing.assert_allclose(cohort.spectra, expected, atol=tolerance * abs(expected).max())


FID = brain_fid()
RAW, JMRUI = lcmodel_raw(FID), jmrui(FID, DWELL)
SAME_FID = {
    "nifti2.nii.gz": nifti(FID, DWELL),
    "nifti1.nii": nifti(FID, DWELL * 1e3, version=1, kind="c8", units=18),
    "big1.nii": nifti(FID, DWELL, version=1, order=">", units=0),
    "big2.nii": nifti(FID, DWELL * 1e6, order=">", kind="c8", units=24),
    "jmrui.txt": JMRUI,
    "four-columns.txt": jmrui(FID, DWELL, frequency="128", columns=4),
    "windows.txt": ("\ufeff" + JMRUI.replace("\n", "\r\n").replace(".", ",")),
    "latin.txt": JMRUI.replace(PATIENT, PATIENT + " Müller").encode("latin-1"),
    "plain.RAW": RAW,
    "touching.RAW": lcmodel_raw(FID, per_line=8, width=19),
    "converter.RAW": lcmodel_raw(FID, "hzpppm = 1.28e2\n NumberOfPoints = 256\n dwellTime = .0005"),
    "bruker.RAW": lcmodel_raw(FID.conj(), extra="BRUKER=.TRUE."),
    "fortran90.RAW": RAW.replace(" $END\n", " /\n").replace("$S", "&S").replace("$NMID", "&nmid"),
}


@pytest.mark.parametrize("name", SAME_FID)
def test_every_format_gives_numpys_spectrum_and_hides_the_patient(tmp_path, name):
    cohort = imported(save(tmp_path / name, SAME_FID[name]))
    assert_spectra(cohort, FID, 1e-7)
    assert PATIENT not in cohort.messages and PATIENT.encode() not in cohort.stored


@pytest.mark.parametrize("points", [2, 3, 37, 4095, 2 * 743, 65537])
def test_any_length_is_transformed(tmp_path, points):
    fid = np.random.default_rng(points).normal(size=2 * points).view(complex)
    assert_spectra(imported(save(tmp_path / "a.nii", nifti(fid, DWELL))), fid)


def test_a_loose_header_gives_naa_unmirrored_and_settings_override_it(tmp_path):
    path = save(tmp_path / "a.nii",
                nifti([1, 1j, -1, -1j], 1 / 1056, units=0, SpectrometerFrequency=100))
    cohort = imported(path)
    np.testing.assert_allclose(cohort.axis, [9.93, 7.29, 4.65, 2.01])
    np.testing.assert_allclose(cohort.spectra, [[0, 0, 0, 4]], atol=1e-15)
    np.testing.assert_allclose(imported(path, "--mirror").spectra, [[0, 4, 0, 0]], atol=1e-15)
    np.testing.assert_allclose(imported(path, "--carrier", 4.7).axis, [9.98, 7.34, 4.7, 2.06])


@pytest.mark.parametrize("header, carrier", [
    ({"ResonantNucleus": "31P"}, 0), ({"SpecFreqChemShift": 4.8}, 4.8), ({"TxOffset": -2}, 4.65),
    ({"RxOffset": -2}, 2.65), ({"SpecFreqChemShift": 4.7, "RxOffset": 0.5}, 5.2)])
def test_the_header_places_the_carrier(tmp_path, header, carrier):
    cohort = imported(save(tmp_path / "a.nii", nifti(FID, DWELL, **header)))
    np.testing.assert_allclose(cohort.axis, axis_of(256, carrier), atol=1e-12)


def test_voxels_and_transients_are_spectra_of_one_patient(tmp_path):
    fids = np.random.default_rng(1).normal(size=(2, 3, 1, 16, 1, 8)).view(complex)
    in_order = fids.transpose(5, 4, 2, 1, 0, 3).reshape(-1, 16)
    for name, content in {"a.nii": nifti(fids, DWELL, dim_5="DIM_COIL", dim_6="DIM_DYN"),
                          "a.txt": jmrui(in_order, DWELL),
                          "a.RAW": lcmodel_raw(in_order.ravel(), extra="NUNFIL=16")}.items():
        cohort = imported(save(tmp_path / name, content))
        assert_spectra(cohort, in_order)
        assert len(cohort.patients) == 24 and len(set(cohort.patients)) == 1
    averaged = imported(tmp_path / "a.nii", "--average-transients", "--referencing", "peak")
    assert_spectra(averaged, in_order.mean(0))


def test_edit_conditions_are_refused_by_name(tmp_path):
    content = nifti(np.ones((1, 1, 1, 8, 2)), DWELL, dim_5="DIM_EDIT")
    assert "DIM_EDIT, of size 2" in refusal(save(tmp_path / "a.nii", content))


def test_a_given_phase_is_applied_and_a_headers_phase_is_reported(tmp_path):
    path = save(tmp_path / "a.txt", jmrui(brain_fid(degrees=-40), DWELL, phase="4E1"))
    cohort = imported(path, "--phase", 40)
    assert_spectra(cohort, FID)
    assert "Did not apply a jMRUI header's ZeroOrderPhase" in cohort.messages
    assert "degrees or auto" in refusal(path, "--phase", "yes")


def test_phasing_and_alignment_undo_each_transients_drift(tmp_path):
    drifts = [(0, 170), (.037, -95), (-.081, 30)]
    path = save(tmp_path / "a.txt", jmrui([brain_fid(2048, *drift) for drift in drifts], DWELL))
    assert_spectra(imported(path, "--phase", "auto", "--align", 2.01), [brain_fid(2048)] * 3, .01)
    phased = imported(path, "--phase", "auto")
    assert_spectra(phased, [brain_fid(2048, shift) for shift, _ in drifts], .01)
    assert "no spectrum is left" in refusal(path, "--align", 30)
    assert "no reference peak" in imported(path, "--align", 30, "--referencing", "peak").messages


def test_a_raw_file_without_its_axis_names_the_settings_that_give_it(tmp_path):
    path = save(tmp_path / "a.RAW", lcmodel_raw(FID, sequence="ECHOT=136"))
    message = refusal(path)
    assert "`dwell-time`" in message and "`frequency`" in message
    assert_spectra(imported(path, "--dwell-time", DWELL, "--frequency", MHZ), FID)


def test_fortran_exponents_of_three_digits_lose_their_letter(tmp_path):
    text = lcmodel_raw([]) + " 1.000000-100-2.000000-100\n 3.000000-100 0.000000E+00\n"
    cohort = imported(save(tmp_path / "a.RAW", text))
    np.testing.assert_allclose(cohort.spectra, [[-2e-100, 4e-100]])


COORD = lcmodel_coord(np.linspace(4, .5, 15), np.arange(15.) - 3)


def test_settings_for_fids_are_said_to_leave_coord_alone(tmp_path):
    cohort = imported(save(tmp_path / "a.COORD", COORD), "--phase", "auto", "--align", "2.01")
    np.testing.assert_array_equal(cohort.spectra, [np.arange(15) - 3])
    assert all(f"`{key}` had no effect" in cohort.messages for key in ("phase", "align"))


def test_coord_gives_the_phased_data_rather_than_the_fit(tmp_path):
    cohort = imported(save(tmp_path / "a.COORD", COORD))
    np.testing.assert_array_equal(cohort.axis, np.linspace(4, .5, 15))
    np.testing.assert_array_equal(cohort.spectra, [np.arange(15) - 3])
    assert PATIENT.encode() not in cohort.stored


NIFTI = nifti(FID, DWELL)
DAMAGED = {
    "is cut short: it declares 4096 bytes": NIFTI[:-1],
    "is cut short: its samples should start": NIFTI[:560],
    "it declares 17592186044416 bytes": NIFTI[:48] + (1 << 40).to_bytes(8, "little") + NIFTI[56:],
    "it is a NIfTI image": NIFTI[:12] + b"\x10\0" + NIFTI[14:],
    "JSON header is broken": NIFTI.replace(b'"PatientName": "', b'"PatientName":  '),
    "lacks the JSON header": NIFTI[:548] + b"\4" + NIFTI[549:],
    "FID 1 holds a sample that is not finite": nifti([1, np.nan], DWELL),
    "set `frequency`": nifti(FID, DWELL, SpectrometerFrequency=None),
    "gives no usable axis": nifti(FID, 1e300),
    "signal 1 has 255 points": JMRUI[:JMRUI.rindex("\n", 0, -1)],
    "holds 1 signals, but DatasetsInFile is 2": JMRUI.replace("InFile: 1", "InFile: 2"),
    "line 273: field 2 is not a number": JMRUI + f"1 {PATIENT}\n",
    "line 273: expected 2 numbers, not 3": JMRUI + "1 2 3\n",
    "line 7: SamplingInterval is not a number": JMRUI.replace("Interval: ", "Interval: x"),
    "the last sample has no imaginary part": RAW + "1.0\n",
    "holds 256 samples, but declares FIDs of 1024": lcmodel_raw(FID, extra="NUNFIL=1024"),
    "line 4: this namelist has no $END": RAW.replace(")'\n $END", ")'"),
    "SEQACQ": lcmodel_raw(FID, extra="SEQACQ=T"),
    "control file": " $LCMODL\n NUNFIL=1024\n $END\n",
    "does not have 10 points": COORD.replace("15 points", "10 points"),
    "after 15 of 16 points": COORD.replace("15 points", "16 points"),
    "holds no spectra": COORD.split("  15 points")[0],
}


@pytest.mark.parametrize("cause", DAMAGED)
def test_a_damaged_file_is_named_with_its_cause_but_not_its_patient(tmp_path, cause):
    message = refusal(save(tmp_path / "bad.dat", DAMAGED[cause]))
    assert "bad.dat" in message and cause in message and PATIENT.split()[0] not in message


def public(name):
    path = public_data("formats") / name
    return path, json.loads((path.parent / "expected.json").read_text())[path.name]


@pytest.mark.parametrize("name", ["nifti-mrs/metab.nii.gz", "nifti-mrs/metab_int_freq.nii.gz",
                                  "jmrui-text/made_from_metab.txt", "lcmodel/data.raw"])
def test_public_fids_give_their_known_axis_and_peaks(name):
    path, known = public(name)
    known = known.get("first_fid", known)
    flags = (["--dwell-time", known["dwell_s"], "--frequency", known["frequency_mhz"]]
             if path.suffix == ".raw" else [])
    real, imaginary = (imported(path, *flags, "--phase", degrees) for degrees in (0, -90))
    axis, spectrum = real.axis, real.spectra[0] + 1j * imaginary.spectra[0]
    assert len(axis) == known["n_points"]
    assert axis[[0, -1]] == pytest.approx([known["ppm_first"], known["ppm_last"]])
    assert axis[abs(spectrum).argmax()] == pytest.approx(known["largest_magnitude_ppm"])
    assert axis[(abs(spectrum) * (axis > .5) * (axis < 4.2)).argmax()] == pytest.approx(
        known["largest_magnitude_ppm_within_0p5_4p2"])
    assert abs(np.fft.ifft(spectrum)).sum() == pytest.approx(known["sum_abs_fid"])


def test_the_public_coord_file_gives_its_known_spectrum():
    path, known = public("lcmodel/svs_97.COORD")
    cohort = imported(path)
    assert cohort.spectra.shape == (1, known["n_points"])
    assert cohort.axis[[0, -1]].tolist() == [known["axis_first"], known["axis_last"]]
    assert cohort.spectra.sum() == pytest.approx(known["sum_phased_data"])
    assert cohort.axis[cohort.spectra.argmax()] == known["largest_peak_at"]
