"""Philips and Siemens files, the slips of converters, and the public files after processing."""

import json

import numpy as np
import pytest
from harness import public_data
from instrument_files import PATIENT, imported, jmrui, lcmodel_raw, nifti, refusal, save
from scanner_files import AUTO, processed, rda, save_philips, sdat, spar

KEEP = ["--water", "keep"]
TIME = np.arange(256) * 5e-4


def peak(ppm, centre=4.65):
    return np.exp(2j * np.pi * (centre - ppm) * 128 * TIME - 40 * TIME)


def peaks(cohort):
    return cohort.axis[cohort.intensity.argmax(1)]


ROWS = np.array([peak(ppm) for ppm in (2.01, 3.03, 3.21, 1.3, 0.9, 3.55)])
SPECTRA = np.fft.fftshift(np.fft.fft(ROWS), axes=1).real


def test_a_vax_float_is_the_one_in_its_specification():
    assert sdat(np.array([1 + 0.5j])) == b"\x80\x40\0\0\0\xc0\0\0"


@pytest.mark.parametrize(
    "written, named", [("a.SDAT", "a.SDAT"), ("a.sdat", "a.spar"), ("a.SDAT", "")]
)
def test_a_philips_pair_is_one_input_by_either_name(tmp_path, written, named):
    save_philips(tmp_path / written, ROWS, 5e-4)
    cohort = imported(tmp_path / named, *KEEP)
    np.testing.assert_allclose(cohort.spectra, SPECTRA, atol=1e-5)
    assert cohort.axis[0] == pytest.approx(4.65 + 1000 / 128)
    assert PATIENT.encode() not in cohort.stored and len(set(cohort.patients)) == 1


@pytest.mark.parametrize("listed", ["a.SDAT", "scans/a.SDAT", "a.SPAR", "a"])
def test_a_sample_sheet_names_a_pair_by_either_file(tmp_path, listed):
    (tmp_path / "scans").mkdir()
    save_philips(tmp_path / "scans/a.SDAT", ROWS, 5e-4)
    (tmp_path / "sheet.csv").write_text(f"file,patient\n{listed},P9\n")
    cohort = imported(tmp_path / "scans", *KEEP, "--samples", tmp_path / "sheet.csv")
    assert set(cohort.patients) == {"P9"}


@pytest.mark.parametrize("decimal", ".,")
def test_an_rda_file_gives_its_voxels_in_order(tmp_path, decimal):
    path = save(tmp_path / "a.rda", rda(ROWS.reshape(1, 2, 3, -1), 5e-4, 128.5, 30.5, decimal))
    cohort = processed(path, *KEEP)
    np.testing.assert_allclose(cohort.intensity, SPECTRA, atol=1e-10)
    assert cohort.axis[0] == pytest.approx(4.65 + 1000 / 128.5) and cohort.echo_time[0] == 30.5
    assert PATIENT.encode() not in imported(path).stored


RDA, SPAR, SDAT = rda(ROWS[0], 5e-4), spar(ROWS[0], 5e-4), sdat(ROWS[0])
DAMAGED = {
    "take 4096 bytes, but 4095 follow": {"a.rda": RDA[:-1]},
    "its header does not end": {"a.rda": RDA[: RDA.index(b">>> End")]},
    "its header lacks VectorSize": {"a.rda": RDA.replace(b"VectorSize", b"Size")},
    "line 6: DwellTime is not a number": {"a.rda": RDA.replace(b"Time: 500", b"Time: x")},
    "take 2048 bytes, but its SDAT file has 2040": {"a.SPAR": SPAR, "a.SDAT": SDAT[:-8]},
    "its header lacks rows": {"a.SPAR": SPAR.replace("rows", "!"), "a.SDAT": SDAT},
    "a.SDAT is missing": {"a.SPAR": SPAR},
    "a.SPAR is missing": {"a.SDAT": SDAT},
    "its water reference a_ref.rda": {"a.rda": RDA, "a_ref.rda": RDA[:-1]},
}


@pytest.mark.parametrize("cause", DAMAGED)
def test_a_damaged_file_is_refused_with_its_cause(tmp_path, cause):
    paths = [save(tmp_path / name, content) for name, content in DAMAGED[cause].items()]
    message = refusal(paths[0])
    assert cause in message and PATIENT not in message


@pytest.mark.parametrize(
    "content, expected",
    [
        (nifti(peak(2.01, 4.8), 5e-4, ChemicalShiftOffset=4.8), [2.01]),
        (nifti(peak(2.01), 5e-4, SpectrometerFrequency=[128e6]), [2.01]),
        (nifti(ROWS[:3].T[None, None, None], 5e-4, dim_5="DIM_USER_0"), [2.01, 3.03, 3.21]),
        (
            jmrui(peak(0, 0), 5e-4).replace("MagneticField", "TypeOfNucleus: 2E0\nMagneticField"),
            [0],
        ),
        (
            jmrui(peak(0, 0), 5e-4).replace("MagneticField", "TypeOfNucleus: 23NA\nMagneticField"),
            [0],
        ),
    ],
    ids=["spant", "hertz", "user-dimension", "phosphorus", "sodium"],
)
def test_what_converters_write_puts_peaks_in_their_place(tmp_path, content, expected):
    np.testing.assert_allclose(
        peaks(processed(save(tmp_path / "a", content))), expected, atol=0.031
    )


def test_a_raw_file_of_many_voxels_asks_for_their_length(tmp_path):
    path = save(tmp_path / "a.RAW", lcmodel_raw(ROWS[:4].ravel()))
    assert "every 256 samples, as if it held 4 FIDs; set `fid-points`" in refusal(path)
    np.testing.assert_allclose(
        processed(path, "--fid-points", 256, *KEEP).intensity, SPECTRA[:4], atol=1e-9
    )


def test_lcmodels_water_file_is_no_case(tmp_path):
    save(tmp_path / "a.RAW", lcmodel_raw(1j * ROWS[0]))
    save(tmp_path / "a.H2O", lcmodel_raw(1e3j * peak(4.65)))
    np.testing.assert_allclose(processed(tmp_path).intensity, SPECTRA[:1], atol=1e-6)


def complex_spectrum(*arguments):
    real, imaginary = (
        processed(*arguments, *KEEP, "--water-reference", "ignore", "--phase", degrees)
        for degrees in (0, -90)
    )
    return real, real.intensity + 1j * imaginary.intensity


def public(name):
    path = public_data("formats") / name
    return path, json.loads((path.parent / "expected.json").read_text())[path.name]


VENDORS = [
    "philips-sdat/brain_te35_act.sdat",
    "philips-sdat/phantom_te135.SDAT",
    "philips-sdat/phantom_te30.SDAT",
    "siemens-rda/phantom_a.rda",
    "siemens-rda/phantom_b.rda",
]


@pytest.mark.parametrize("name", [*VENDORS, "philips-sdat/brain_te35_ref.sdat"])
def test_public_vendor_files_give_their_known_samples(name):
    path, known = public(name)
    cohort, (spectrum,) = complex_spectrum(path)
    fid = np.fft.ifft(np.fft.ifftshift(spectrum))
    np.testing.assert_allclose(fid[:3].view(float), np.ravel(known["first_samples"]), rtol=1e-6)
    assert abs(fid).sum() == pytest.approx(known["sum_abs_fid"])
    assert cohort.axis[[0, -1]] == pytest.approx([known["ppm_first"], known["ppm_last"]])
    assert cohort.axis[abs(spectrum).argmax()] == pytest.approx(known["largest_magnitude_ppm"])
    assert cohort.echo_time[0] == known["echo_time_ms"]


def test_public_coils_combine_to_their_known_spectrum():
    path, known = public("nifti-mrs/metab_raw_8.nii.gz")
    cohort, spectra = complex_spectrum(path)
    size, known = abs(spectra.mean(0)), known["combined"]
    # The known value weighs the coils by one noisy sample, which loses a little signal.
    assert len(spectra) == 8 and 1 < size.max() / known["largest_magnitude"] < 1.1
    assert cohort.axis[size.argmax()] == pytest.approx(known["largest_magnitude_ppm"], abs=0.011)
    assert cohort.axis[(size * (abs(cohort.axis - 2.6) < 0.8)).argmax()] == pytest.approx(
        known["naa_ppm"], abs=0.011
    )


@pytest.mark.parametrize(
    "name", [*VENDORS, "nifti-mrs/metab.nii.gz", "nifti-mrs/metab_raw_8.nii.gz"]
)
def test_public_fids_come_out_dry_with_naa_and_creatine_upright_in_their_places(name):
    cohort = processed(public(name)[0], *AUTO)
    spectrum = cohort.intensity[0] / cohort.intensity.max()
    assert peaks(cohort)[0] == pytest.approx(2.01, abs=0.012)
    assert spectrum[abs(cohort.axis - 3.03) < 0.02].max() > 0.4
    assert abs(spectrum[abs(cohort.axis - 4.8) < 0.4]).max() < 0.1
    assert spectrum[abs(cohort.axis - 2.6) < 0.8].min() > -0.15
