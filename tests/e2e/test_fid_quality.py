"""What is measured in FIDs, which cases are left out, and which protocols may meet."""

import io
import shutil

import numpy as np
import pandas as pd
import pytest
from harness import ROOT, spectrial
from instrument_files import lcmodel_raw, nifti, refusal, save
from scanner_files import AUTO, GRID, processed, save_case

# isort: split
from brain_fids import Case, line, noise

TIME = np.arange(2048) * 5e-4


def singlet(rng, snr, hertz, water=0):
    """NAA, and water of its width. A line's height is its amplitude over pi * width * dwell."""
    fid = (line(2.01, 128, TIME) + water) * np.exp(-np.pi * hertz * TIME + 2j)
    return fid + noise(rng, 2048) / (np.pi * hertz * 5e-4) / snr / np.sqrt(2048)


@pytest.mark.parametrize("flags", [[], ["--water", "keep"], AUTO])
def test_snr_linewidth_and_water_are_those_that_were_simulated(tmp_path, flags):
    rng = np.random.default_rng(0)
    truth = np.array([(25, 4, 3), (100, 8, 10), (400, 15, 1)])
    for i, values in enumerate(truth):
        save(tmp_path / f"{i}.nii", nifti(singlet(rng, *values), 5e-4, EchoTime=0.03))
    cohort = processed(tmp_path, *flags)
    np.testing.assert_allclose(
        np.c_[cohort.snr, cohort.linewidth, cohort.residual_water], truth, rtol=0.12
    )
    np.testing.assert_allclose(
        np.c_[cohort.echo_time, cohort.field_strength], [[30, 3.006]] * 3, atol=1e-3
    )


def delivery(folder, echo=135, tesla=1.5):
    """Two tumours from two centres. North's meningiomas 0 and 2 are noisy."""
    rng, rows = np.random.default_rng(echo), ["file,class,centre"]
    folder.mkdir()
    for tissue in ("glioma", "meningioma"):
        for i in range(8):
            noisy = tissue == "meningioma" and i in (0, 2)
            save_case(
                folder / f"{tissue}{i}.nii", Case(rng, tissue, tesla, echo, 8 if noisy else 40)
            )
            rows.append(f"{tissue}{i}.nii,{tissue},{'south' if i % 2 else 'north'}")
    return [folder, "--samples", save(folder.with_suffix(".csv"), "\n".join(rows)), *AUTO, *GRID]


STUDY = ["--methods", "pca", "--sources", 2]


def test_a_studys_report_counts_the_cases_left_out_by_class_and_centre(tmp_path):
    spectrial("import", *delivery(tmp_path / "fids"), "--out", tmp_path / "cohort.nc")
    done = spectrial(
        "run",
        tmp_path / "cohort.nc",
        "--min-snr",
        15,
        *STUDY,
        "--folds",
        2,
        "--repeats",
        1,
        "--out",
        tmp_path / "study",
    )
    page = (tmp_path / "study/report.html").read_text()
    assert (
        "Left out 2 of 16 spectra whose SNR is below 15; by class, glioma 0 of 8, meningioma 2 "
        "of 8; by centre, north 2 of 8, south 0 of 8"
    ) in page
    assert "meningioma0 and meningioma2" in done.stderr and "meningioma0" not in page
    assert "HSVD" in page


def test_broad_lines_are_left_out_but_lipid_is_not_taken_for_a_bad_shim(tmp_path):
    rng = np.random.default_rng(1)
    lipid = 10 * line(1.3, 128, TIME) * np.exp(-np.pi * 25 * TIME + 2j)
    for name, fid in {
        "sharp": singlet(rng, 50, 5),
        "broad": singlet(rng, 50, 14),
        "fatty": singlet(rng, 50, 5) + lipid,
    }.items():
        save(tmp_path / f"{name}.nii", nifti(fid, 5e-4))
    cohort = processed(tmp_path, "--max-linewidth", 10)
    assert list(cohort.sample) == ["fatty", "sharp"] and "as narrow as 10 Hz: broad" in cohort.notes
    assert "no spectrum is left" in refusal(tmp_path, "--max-linewidth", 1)


def test_short_and_long_echo_are_not_pooled_and_other_fields_are_told(tmp_path):
    rng = np.random.default_rng(2)
    short, long, strong = (
        save_case(tmp_path / f"{name}.nii", Case(rng, "normal", tesla, echo))
        for name, tesla, echo in [("a", 1.5, 30), ("b", 1.5, 135), ("c", 3, 144)]
    )
    assert "a has a short echo time (30 ms) and b a long one (135 ms)" in refusal(short, long)
    for path in (short, long):
        spectrial("import", path, "--out", path.with_suffix(".nc"))
    assert "cannot be pooled" in refusal(tmp_path / "a.nc", tmp_path / "b.nc")
    assert "echo time differs" in processed(short, long, "--allow-mixed-echo").notes
    notes = processed(long, strong).notes
    assert (
        "field strength differs between spectra, from 1.5 to 3 T" in notes and "echo" not in notes
    )


def predictions(*arguments):
    done = spectrial("predict", *arguments)
    return pd.read_csv(io.StringIO(done.stdout), index_col="id"), done.stderr


def test_a_model_keeps_its_processing_its_limits_and_its_protocol(tmp_path):
    model, cohort = tmp_path / "model.nc", tmp_path / "cohort.nc"
    spectrial("import", *delivery(tmp_path / "fids"), "--min-snr", 15, "--out", cohort)
    spectrial("fit", cohort, *STUDY, "--out", model)
    from_files, notes = predictions(model, tmp_path / "fids")
    assert len(from_files) == 14 and "SNR is below 15" in notes
    np.testing.assert_allclose(from_files.f1, predictions(model, cohort)[0].f1, rtol=1e-9)
    rng = np.random.default_rng(3)
    short = save_case(tmp_path / "short.nii", Case(rng, "glioma", 1.5, 30))
    assert "trained at 135 ms" in spectrial("predict", model, short, status=2).stderr
    strong = save_case(tmp_path / "strong.nii", Case(rng, "glioma", 3, 135))
    assert "differs from the model's, 1.5 T: strong (3 T)" in predictions(model, strong)[1]


def test_the_sample_sheet_gives_each_file_its_dwell_time_frequency_and_echo(tmp_path):
    for name, megahertz, dwell in [("a", 64, 1e-3), ("b", 128, 5e-4)]:
        time = np.arange(512) * dwell
        save(
            tmp_path / f"{name}.RAW",
            lcmodel_raw(line(2.01, megahertz, time) * np.exp(-20 * time), sequence=""),
        )
    sheet = save(
        tmp_path / "sheet.csv",
        "file,class,dwell time,Frequency,echo-time\na.RAW,x,0.001,64,135\nb.RAW,y,5e-4,128,144\n",
    )
    cohort = processed(tmp_path, "--samples", sheet)
    np.testing.assert_allclose(cohort.axis[cohort.intensity.argmax(1)], 2.01, atol=0.02)
    np.testing.assert_array_equal(cohort.echo_time, [135, 144])


def test_a_version_1_model_processes_fids_as_the_release_did(tmp_path):
    old = shutil.copytree(ROOT / "tests/data/format-1/fids", tmp_path / "old")
    expected = pd.read_csv(old / "predictions.csv", index_col="id")
    files = sorted(old.glob("*.nii"))
    found = predictions(old / "model.nc", *files)[0]
    assert list(found.index) == list(expected.index)
    np.testing.assert_allclose(found[["f1", "f2"]], expected[["f1", "f2"]], rtol=1e-5)
    flags = [
        "--phase",
        "auto",
        "--align",
        2.01,
        "--average-transients",
        "--range",
        "0.5..4.2",
        "--points",
        24,
        "--water",
        "keep",
        "--water-reference",
        "ignore",
        "--referencing",
        "peak",
        "--resample",
        "interpolate",
    ]
    then = processed(old / "cohort.nc").intensity
    np.testing.assert_allclose(processed(*files, *flags).intensity, then, atol=1e-5 * then.max())
