"""From simulated FIDs to spectra: coils, transients, eddy currents, water, reference and phase."""

import itertools
from types import SimpleNamespace

import numpy as np
import pytest
from instrument_files import nifti, refusal, save
from scanner_files import AUTO, GRID, fid_step, processed, save_case
from scipy.linalg import hankel

# isort: split
import brain_fids
import fids
from brain_fids import Case, binned, line, noise


def correlation(a, b):
    return np.corrcoef(a, b)[0, 1]


def real_spectrum(fid):
    return np.fft.fftshift(np.fft.fft(fid)).real


def errors(cohort, name, case):
    """Of the phase in degrees and of the shift in ppm."""
    row = cohort.row[name]
    return (
        abs((cohort.phase[row] + case.phase + 180) % 360 - 180),
        abs(cohort.shift[row] + case.shift),
    )


@pytest.mark.parametrize("seed, align", [(0, "auto"), (1, "auto"), (2, 2.01)])
def test_tumours_without_naa_come_out_like_their_truth(tmp_path, seed, align):
    cases = fids.cases(seed)
    for name, (samples, _) in cases.items():
        save(
            tmp_path / f"{name}.nii",
            nifti(
                samples[None, None, None],
                fids.DWELL,
                dim_5="DIM_DYN",
                SpectrometerFrequency=[fids.MHZ],
                EchoTime=0.135,
            ),
        )
    cohort = processed(tmp_path, *GRID, "--phase", "auto", "--align", align, "--average-transients")
    found = np.array(
        [
            correlation(cohort.intensity[cohort.row[name]], truth)
            for name, (_, truth) in cases.items()
        ]
    )
    assert (found > 0.9).sum() >= 38 and found.min() > 0.8


@pytest.mark.parametrize(
    "snr, water, most_lost", [(40, 20, 0), (40, 0, 1), (15, 500, 1), (5, 0, 15)]
)
def test_any_tissue_field_and_echo_is_referenced_or_else_named(tmp_path, snr, water, most_lost):
    rng = np.random.default_rng(snr + water)
    cases = {
        f"{tissue}-{tesla:.0f}T-{echo}": Case(rng, tissue, tesla, echo, snr, water)
        for tissue, tesla, echo in itertools.product(
            brain_fids.TISSUES, (1.5, 3, 7), (30, 135, 288)
        )
    }
    for name, case in cases.items():
        save_case(tmp_path / f"{name}.nii", case)
    cohort = processed(tmp_path, *AUTO, *GRID, "--allow-mixed-echo")
    lost = cases.keys() - cohort.row.keys()
    assert len(lost) <= most_lost and all(name in cohort.notes for name in lost)
    found = np.array([errors(cohort, name, cases[name]) for name in cohort.row])
    assert (found.max(0) < [35 if snr > 10 else 50, 0.05]).all()
    assert (np.median(found, 0) < [10, 0.01]).all()


@pytest.mark.parametrize("echo, sign", [(30, 1), (135, -1), (288, 1)])
def test_lactate_alone_points_as_its_echo_time_says(tmp_path, echo, sign):
    case = Case(np.random.default_rng(echo), "cyst", 1.5, echo)
    cohort = processed(save_case(tmp_path / "a.nii", case), *AUTO, *GRID)
    top = abs(cohort.intensity[0]).argmax()
    assert np.sign(cohort.intensity[0, top]) == sign and abs(cohort.axis[top] - 1.32) < 0.08


@pytest.mark.parametrize(
    "lines",
    [
        [(1.28, 3, 12), (0.9, 1, 12), (1.33, -1.5, 4)],
        [(3.8, 2, 8), (3.21, 1, 4), (3.03, 0.6, 4), (2.01, 0.5, 4)],
        [(2.6, 3, 8), (3.21, 0.7, 4), (3.03, 0.5, 4)],
    ],
    ids=["lipid-over-lactate", "mannitol", "citrate"],
)
def test_tall_lines_other_than_the_usual_do_not_mislead(tmp_path, lines):
    time = np.arange(2048) * 5e-4
    fid = sum(
        size * line(ppm + 0.1, 128, time) * np.exp(-np.pi * hertz * time)
        for ppm, size, hertz in [*lines, (4.65, 20j, 7)]
    )
    fid = 1j * fid + 0.15 * noise(np.random.default_rng(0), 2048)
    cohort = processed(save(tmp_path / "a.nii", nifti(fid, 5e-4, EchoTime=0.135)), *AUTO)
    assert abs(cohort.phase[0] + 90) < 15 and abs(cohort.shift[0] + 0.1) < 0.015


def lines_fid(rng, lines, shift, phase):
    """At 1.5 T, from the ppm, amplitude and width in Hz of each line."""
    time = np.arange(1024) * 1e-3
    fid = sum(
        size * line(ppm + shift, 63.87, time) * np.exp(-np.pi * hertz * time)
        for ppm, size, hertz in lines
    )
    samples = fid * np.exp(1j * np.radians(phase)) + 0.15 * noise(rng, 1024)
    return nifti(samples, 1e-3, SpectrometerFrequency=[63.87], EchoTime=0.135)


@pytest.mark.parametrize("water, most_lost", [(20, 3), (0, 30)])
def test_unlisted_lines_give_the_right_reference_or_none(tmp_path, water, most_lost):
    rng = np.random.default_rng(water)
    tissues = [[(2.8, 1, 4), (3.35, 1, 4), (3.21, 1.5, 4), (2.01, 0.5, 4)]] * 20 + [
        [(ppm, 2.5, 4), (3.21, 1.8, 4), (3.03, 0.7, 4), (2.01, 0.6, 4), (1.33, -0.4, 4)]
        for ppm in [
            *np.arange(0.8, 1.9, 0.05),
            *np.arange(2.2, 2.9, 0.05),
            *np.arange(3.4, 4, 0.05),
        ]
    ]
    cases = {}
    for i, lines in enumerate(tissues):
        case = SimpleNamespace(shift=rng.uniform(-0.2, 0.2), phase=rng.uniform(-180, 180))
        varied = [(ppm, size * rng.lognormal(0, 0.25), hertz) for ppm, size, hertz in lines]
        wet = (4.65, water * np.exp(2j * np.pi * rng.random()), 7)
        save(tmp_path / f"{i}.nii", lines_fid(rng, [*varied, wet], case.shift, case.phase))
        cases[str(i)] = case
    cohort = processed(tmp_path, *AUTO, *GRID)
    assert len(cases) - len(cohort.row) <= most_lost
    found = np.array([errors(cohort, name, cases[name]) for name in cohort.row])
    assert (found.max(0) < [35, 0.05]).all()


def test_necrosis_among_meningiomas_is_not_taken_for_a_mirrored_axis(tmp_path):
    """Reversed about 2.25 ppm, lipid lies on choline."""
    rng = np.random.default_rng(12)
    for i, peak in enumerate([(1.29, 3, 8), (3.21, 2, 6), (3.21, 2, 5)]):
        save(tmp_path / f"{i}.nii", lines_fid(rng, [peak, (4.65, 20, 7)], 0, 0))
    assert len(processed(tmp_path, "--range", "0..4.5", "--points", 200).sample) == 3


def test_noise_and_a_lactate_of_unknown_echo_time_are_left_out(tmp_path):
    rng = np.random.default_rng(0)
    case = Case(rng, "normal", 3, 135)
    save_case(tmp_path / "brain.nii", case)
    time = np.arange(2048) * case.dwell
    doublet = line(1.32, case.megahertz, time) * np.cos(np.pi * 6.93 * time) * np.exp(-15 * time)
    save_case(tmp_path / "lactate.nii", case, doublet + 0.05 * noise(rng, 2048), EchoTime=None)
    for i in range(20):
        save_case(tmp_path / f"noise{i}.nii", case, noise(rng, 2048) + i * np.exp(-20 * time))
    cohort = processed(tmp_path, *AUTO, *GRID)
    assert list(cohort.sample) == ["brain"]
    assert "Left out 21 of 22" in cohort.notes and "lactate, noise0" in cohort.notes
    assert "too weak or ambiguous" in refusal(tmp_path / "noise3.nii", *AUTO)


def test_a_named_peak_is_found_outside_its_window_or_not_at_all(tmp_path):
    case = Case(np.random.default_rng(4), "normal", 3, 30, water=0)
    time = np.arange(2048) * case.dwell
    moved = case.fid * line(4.65 - case.shift - 0.17, case.megahertz, time)
    cohort = processed(save_case(tmp_path / "a.nii", case, moved), "--align", 2.01)
    assert cohort.shift[0] == pytest.approx(0.172, abs=0.01)
    two = (line(4.8, 50, time) + 0.2 * line(4.6, 50, time)) * np.exp(-5 * time)
    path = save(
        tmp_path / "p.nii", nifti(two, case.dwell, ResonantNucleus="31P", SpectrometerFrequency=50)
    )
    assert "no spectrum is left" in refusal(path, "--align", 0)
    assert processed(path, "--align", 0, "--align-window", 0.2).shift[0] == pytest.approx(
        -0.15, abs=0.003
    )
    assert "`align` must name a peak" in refusal(path, "--align", "auto")


def numpy_hsvd(fid, rank):
    rows = len(fid) // 2
    left = np.linalg.svd(hankel(fid[:rows], fid[rows - 1 : -1]))[0][:, :rank]
    poles = np.linalg.eigvals(np.linalg.lstsq(left[:-1], left[1:], rcond=None)[0])
    return poles, np.linalg.lstsq(poles ** np.arange(len(fid))[:, None], fid, rcond=None)[0]


@pytest.mark.parametrize("points, rank", [(512, 20), (301, 8), (16, 3)])
def test_hsvd_finds_the_sinusoids_of_a_dense_svd(points, rank):
    fid = Case(np.random.default_rng(points), "glioma", 3, 30, points=points).fid
    poles, amplitudes = fid_step("hsvd", fid[None], rank)[0].reshape(2, rank)
    expected_poles, expected = numpy_hsvd(fid, rank)
    ours, theirs = np.argsort(np.angle(poles)), np.argsort(np.angle(expected_poles))
    np.testing.assert_allclose(poles[ours], expected_poles[theirs], atol=1e-6)
    np.testing.assert_allclose(amplitudes[ours], expected[theirs], rtol=1e-3)


@pytest.mark.parametrize(
    "tesla, water, first_sample", [(1.5, 50, 1), (3, 2000, 1), (7, 0, 1), (3, 50, 0.5)]
)
def test_water_goes_by_default_and_the_metabolites_stay(tmp_path, tesla, water, first_sample):
    case = Case(np.random.default_rng(1), "glioma", tesla, 30, snr=200, water=water)
    time = np.arange(2048) * case.dwell
    dry = (
        case.clean
        * line(4.65 + case.shift, case.megahertz, time)
        * np.exp(1j * np.radians(case.phase))
    )
    samples = case.fid * np.where(time == 0, first_sample, 1)
    cohort = processed(save_case(tmp_path / "a.nii", case, samples))
    gap = abs(cohort.intensity[0] - real_spectrum(dry)) / abs(np.fft.fft(dry)).max()
    assert gap[cohort.axis - case.shift < 3.9].max() < 0.04 and gap.max() < 0.25
    kept = processed(tmp_path / "a.nii", "--water", "keep")
    np.testing.assert_allclose(
        kept.intensity[0], real_spectrum(samples), atol=1e-9 * abs(samples).sum()
    )


@pytest.mark.parametrize(
    "header, flags",
    [
        ({"ResonantNucleus": "31P", "SpecFreqChemShift": 4.65}, []),
        ({"ResonantNucleus": None}, ["--carrier", 0]),
        ({"SpecFreqChemShift": 4.65}, ["--nucleus", "p31"]),
    ],
)
def test_other_nuclei_keep_what_lies_at_the_place_of_water(tmp_path, header, flags):
    time = np.arange(256) * 5e-4
    fid = (1 + line(9.3, 128, time)) * np.exp(-30 * time)
    cohort = processed(save(tmp_path / "a.nii", nifti(fid, 5e-4, **header)), *flags)
    np.testing.assert_allclose(cohort.intensity[0], real_spectrum(fid), atol=1e-9)


def drifting(rng, case, count, hertz, degrees):
    """Transients whose mean would have the case's SNR; and that mean, had nothing drifted."""
    time = np.arange(2048)[:, None] * case.dwell
    phases = np.radians(degrees) * rng.normal(size=count)
    drift = np.exp(2j * np.pi * np.linspace(-hertz, hertz, count) * time + 1j * phases)
    still = case.signal[:, None] + case.sigma * np.sqrt(count) * noise(rng, 2048, count)
    return still * drift, still.mean(1)


@pytest.mark.parametrize(
    "snr, water, hertz, degrees",
    [
        (60, 20, 10, 40),
        (60, 0, 10, 40),
        (12, 20, 10, 40),
        (15, 0, 10, 0),
    ],
)
def test_registration_undoes_drift(tmp_path, snr, water, hertz, degrees):
    rng = np.random.default_rng(snr)
    case = Case(rng, "normal", 3, 135, snr, water)
    transients, still = drifting(rng, case, 64, hertz, degrees)
    save_case(tmp_path / "drifting.nii", case, transients, dim_5="DIM_DYN")
    save_case(tmp_path / "still.nii", case, still)
    cohort = processed(tmp_path, *AUTO, *GRID)
    truth = binned(case.clean, case.megahertz, case.dwell)
    ours, best = (spectrum @ truth for spectrum in cohort.intensity)
    assert ours / best == pytest.approx(1, abs=0.06)
    assert correlation(cohort.intensity[0], truth) > correlation(cohort.intensity[1], truth) - 0.04


@pytest.mark.parametrize("water", [0, 3])
def test_registration_of_weak_steady_transients_invents_nothing(tmp_path, water):
    """Judged on the FID: a real spectrum folds in the noise of its end, which any shift changes."""
    rng = np.random.default_rng(6)
    case = Case(rng, "normal", 3, 135, 6, water)
    transients, still = drifting(rng, case, 64, 0, 0)
    path = save_case(tmp_path / "a.nii", case, transients, dim_5="DIM_DYN")
    real, imaginary = (
        processed(path, "--average-transients", "--water", "keep", "--phase", degrees).intensity[0]
        for degrees in (0, -90)
    )
    mean = np.fft.ifft(np.fft.ifftshift(real + 1j * imaginary))
    tissue = case.clean * line(4.65 + case.shift, case.megahertz, np.arange(2048) * case.dwell)
    assert np.vdot(tissue, mean) / np.vdot(tissue, still) == pytest.approx(1, abs=0.02)


def test_water_of_unsteady_phase_does_not_scatter_the_metabolites(tmp_path):
    rng = np.random.default_rng(5)
    case = Case(rng, "normal", 3, 135, water=0)
    transients, still = drifting(rng, case, 32, 0, 0)
    water = brain_fids.water_fid(case.megahertz, case.hertz, np.arange(2048) * case.dwell)
    transients += 20 * abs(case.clean[0]) * np.outer(water, np.exp(1j * rng.normal(size=32)))
    save_case(tmp_path / "unsteady.nii", case, transients, dim_5="DIM_DYN")
    save_case(tmp_path / "still.nii", case, still)
    cohort = processed(tmp_path, *AUTO, *GRID)
    assert cohort.intensity[1].max() == pytest.approx(cohort.intensity[0].max(), rel=0.05)


def test_transients_kept_apart_share_the_reference_of_their_mean(tmp_path):
    rng = np.random.default_rng(6)
    case = Case(rng, "necrosis", 1.5, 135, snr=12, water=3)
    path = save_case(tmp_path / "a.nii", case, drifting(rng, case, 32, 0, 0)[0], dim_5="DIM_DYN")
    cohort = processed(path, *AUTO[:4], *GRID)
    assert len(cohort.sample) == 32 and len(set(cohort.phase)) == 1
    assert (
        correlation(cohort.intensity.mean(0), binned(case.clean, case.megahertz, case.dwell)) > 0.9
    )


def test_coils_reach_the_best_snr_although_their_noise_is_correlated():
    rng = np.random.default_rng(7)
    signal = Case(rng, "normal", 3, 30).signal
    gains, mixing = (
        noise(rng, 8),
        (np.eye(8) + 0.3 * noise(rng, 8, 8)) * rng.uniform(0.5, 2, (8, 1)),
    )
    coils = np.outer(gains, signal) + 1e-2 * abs(signal[0]) * mixing @ noise(rng, 8, 2048)
    best = np.linalg.solve(mixing @ mixing.conj().T, gains).conj()
    ideal = np.linalg.norm(gains) * signal * np.exp(-1j * np.angle(signal[0]))
    least = np.std((best @ coils / (best @ gains) - signal)[1024:]) * np.linalg.norm(gains)
    combined = fid_step("coils", coils[None], 8)[0][0]
    assert np.std((combined - ideal)[1024:]) < 1.1 * least
    np.testing.assert_allclose(combined[:20], ideal[:20], atol=0.03 * abs(ideal[0]))


@pytest.mark.parametrize("tags", [("DIM_COIL", "DIM_DYN"), ("DIM_DYN", "DIM_COIL")])
def test_each_voxels_coils_are_combined_wherever_they_stand(tmp_path, tags):
    rng = np.random.default_rng(8)
    voxels = noise(rng, 2, 64) * np.exp(-np.arange(64) / 4)
    voxels *= np.exp(-1j * np.angle(voxels[:, :1]))
    gains = noise(rng, 2, 3)
    samples = np.einsum("vt,vc,d->vtcd", voxels, gains, [1, 2])
    samples = samples if tags[0] == "DIM_COIL" else samples.swapaxes(2, 3)
    path = save(
        tmp_path / "a.nii", nifti(samples[:, None, None], 5e-4, dim_5=tags[0], dim_6=tags[1])
    )
    expected = [
        size * np.linalg.norm(gain) * real_spectrum(fid)
        for size in (1, 2)
        for gain, fid in zip(gains, voxels, strict=True)
    ]
    np.testing.assert_allclose(processed(path, "--water", "keep").intensity, expected, atol=1e-6)


def with_eddy_currents(seed):
    """A case, its FID with the distortion, and a water reference with the same."""
    rng = np.random.default_rng(seed)
    case = Case(rng, "normal", 3, 30, snr=100)
    time = np.arange(2048) * case.dwell
    eddy = np.exp(2j * np.exp(-time / 0.03) + 1j * np.sin(150 * time) * np.exp(-time / 0.1))
    water = (
        2000
        * abs(case.clean[0])
        * line(4.65 + case.shift, case.megahertz, time)
        * np.exp(1j * np.radians(case.phase) - 20 * time)
    )
    return case, case.fid * eddy, water * eddy + case.sigma * noise(rng, 2048)


@pytest.mark.parametrize(
    "names",
    [
        ("p1", "p1_ref"),
        ("p1_act", "p1_ref"),
        ("P1_WS", "P1_W"),
        ("metab_raw", "wref_raw"),
        ("sub-1_svs", "sub-1_mrsref"),
    ],
)
def test_a_water_reference_corrects_eddy_currents_and_is_no_case(tmp_path, names):
    case, fid, water = with_eddy_currents(9)
    for name, samples in zip(names, (fid, water), strict=True):
        save_case(tmp_path / f"{name}.nii.gz", case, samples)
    truth = binned(case.clean, case.megahertz, case.dwell)
    cohort = processed(tmp_path, *GRID)
    assert list(cohort.sample) == [names[0]] and correlation(cohort.intensity[0], truth) > 0.99
    plain = processed(tmp_path / f"{names[0]}.nii.gz", *GRID, *AUTO, "--water-reference", "ignore")
    assert correlation(plain.intensity[0], truth) < 0.95


def test_a_name_alone_makes_no_water_reference_and_a_corrected_fid_is_left_so(tmp_path):
    case, _, water = with_eddy_currents(10)
    patient = Case(np.random.default_rng(0), "normal", 3, 30, water=3)
    for name, samples in {
        "a": case.fid,
        "a_ref": water,
        "b": patient.fid,
        "b_w": patient.fid * 2,
        "lone_ref": water,
    }.items():
        save_case(tmp_path / f"{name}.nii", case, samples)
    save_case(tmp_path / "c.nii", case, water, WaterSuppressed=False)
    cohort = processed(tmp_path, *GRID, *AUTO)
    assert list(cohort.sample) == ["a", "b", "b_w"]
    assert "Did not correct eddy currents" in cohort.notes
    assert correlation(cohort.intensity[0], binned(case.clean, case.megahertz, case.dwell)) > 0.95
    assert "`water-reference: ignore`" in refusal(tmp_path / "lone_ref.nii")
    assert len(processed(tmp_path, "--water-reference", "ignore").sample) == 6


def test_fewer_points_average_the_noise_away(tmp_path):
    fid = noise(np.random.default_rng(11), 8192)
    path = save(tmp_path / "a.nii", nifti(fid, 5e-4))
    fine, coarse, skipped = (
        processed(path, "--water", "keep", "--range", "0.5..4.2", *flags)
        for flags in ([], ["--points", 195], ["--points", 195, "--resample", "interpolate"])
    )
    bins = len(fine.axis) / 194
    assert coarse.intensity.std() == pytest.approx(fine.intensity.std() / np.sqrt(bins), rel=0.15)
    np.testing.assert_allclose(
        skipped.intensity[0, 1:-1],
        np.interp(skipped.axis, fine.axis[::-1], fine.intensity[0, ::-1])[1:-1],
    )


def test_averaging_keeps_a_line_straight_and_an_area_whole_and_spans_no_gap(tmp_path):
    axis = np.arange(1000.0)
    spike = np.where(axis == 503, 37.0, 0)
    table = (
        "id,"
        + ",".join(map(str, axis))
        + "".join(
            f"\n{name}," + ",".join(map(str, row))
            for name, row in (("line", 2 * axis), ("spike", spike))
        )
    )
    cohort = processed(save(tmp_path / "a.csv", table), "--points", 28)
    np.testing.assert_allclose(cohort.intensity[0], 2 * cohort.axis, atol=1e-9)
    assert cohort.intensity[1].sum() == pytest.approx(1)
    gapped = np.r_[0:45, 55:101].astype(float)
    table = "id," + ",".join(map(str, gapped)) + "\na," + ",".join(map(str, 1.0 + (gapped > 50)))
    cohort = processed(save(tmp_path / "b.csv", table), "--points", 4)
    np.testing.assert_allclose(cohort.intensity[0], [1, 1, 2, 2])
