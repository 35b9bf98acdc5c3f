"""What the commands tell someone who is trying them for the first time, and what they prevent."""

import numpy as np
import pytest
from harness import spectrial, write_cohort
from scipy import stats
from studies import blobs, run_study, statistics

QUICK = ["--sources", 2, "--iterations", 5]


@pytest.fixture
def signed(tmp_path):
    """A quarter of its values are negative."""
    spectra = np.random.default_rng(0).uniform(1, 2, (12, 8)) * [1, 1, -1, 1, 1, 1, -1, 1]
    return write_cohort(tmp_path / "signed.csv", spectra, classes=list("AB") * 6)


@pytest.mark.parametrize("command", ["run", "explore"])
def test_a_command_tells_the_sign_rule_and_ends_by_naming_its_report(tmp_path, signed, command):
    log = spectrial(command, signed, "--methods", "nmf,pca", "--negatives", "clip", *QUICK,
                    "--out", tmp_path / "out").stderr
    assert "25% of the values are negative; `negatives: clip` sets them to zero for nmf\n" in log
    assert log.endswith(f"{tmp_path}/out/report.html\n")


def test_no_sign_rule_is_told_where_none_applies(signed):
    assert "negative" not in spectrial("plan", signed, "--methods", "pca", *QUICK).stderr


def test_simulate_replaces_only_a_simulated_cohort(tmp_path, signed):
    before = signed.read_text()
    assert "left alone" in spectrial("simulate", "--out", signed, status=2).stderr
    assert signed.read_text() == before
    for size in (30, 20):
        spectrial("simulate", "--size", size, "--out", tmp_path / "simulated.csv")
    assert len((tmp_path / "simulated.csv").read_text().splitlines()) == 22


def test_a_studys_winner_is_not_fitted_to_other_spectra_unasked(tmp_path):
    cohort, study, model = tmp_path / "c.csv", tmp_path / "study", tmp_path / "m.nc"
    blobs(cohort)
    spectrial("run", cohort, "--methods", "pca", "--repeats", 1, *QUICK, "--out", study)
    spectrial("fit", study, "--out", model)
    frozen = model.read_bytes()
    blobs(cohort, seed=1)
    assert "changed since this study" in spectrial("fit", study, "--out", model, status=2).stderr
    assert model.read_bytes() == frozen
    spectrial("fit", study, cohort, "--out", model)
    assert model.read_bytes() != frozen


def test_common_slips_are_named(tmp_path, signed):
    for words, cause in [(["predict", tmp_path, signed], "is a folder, not a model file"),
                         (["predict", "m.nc", signed, "--out", "s.csv"], "> scores.csv")]:
        assert cause in spectrial(*words, status=2).stderr


@pytest.mark.parametrize("flag", ["--phase=auto", "--align=2", "--mirror", "--scan-window=3"])
def test_a_step_for_instrument_files_says_that_it_left_a_table_alone(tmp_path, signed, flag):
    log = spectrial("import", signed, flag, "--out", tmp_path / "c.nc").stderr
    assert f"`{flag[2:].split('=')[0]}` had no effect" in log


def test_an_output_folder_among_the_spectra_is_not_read_back(tmp_path, signed):
    command = ["run", tmp_path, "--methods", "pca", *QUICK, "--out", tmp_path / "study"]
    first, again = spectrial(*command), spectrial(*command)
    assert again.stdout == first.stdout and "in a folder of spectra: study" in again.stderr
    assert "output folder of a run" in spectrial("plan", tmp_path / "study", status=2).stderr


def test_stats_passes_over_a_row_of_units(tmp_path):
    (tmp_path / "plain.csv").write_text("a,b\n1,2\n3,5\n4,9\n")
    (tmp_path / "units.csv").write_text("a,b\n%,%\n1,2\n3,5\n4,9\n")
    plain, units = (spectrial("stats", tmp_path / name) for name in ("plain.csv", "units.csv"))
    assert units.stdout == plain.stdout


# Wilson's limit for n patients without an error is z^2 / (n + z^2). Here z is Student's t, widened
# for five folds. Equal classes share the risk; otherwise the rare one bears it, a third of the BER.
@pytest.mark.parametrize(("sizes", "at_risk", "weight"), [((10, 10, 10), 30, 1), ((8, 8, 8), 24, 1),
                                                          ((5, 30, 30), 5, 1 / 3)])
def test_a_cohort_without_errors_does_not_promise_none(tmp_path, sizes, at_risk, weight):
    z_squared = 1.25 * stats.t.isf(0.025, sum(sizes) - 3) ** 2
    limit = weight * z_squared / (at_risk + z_squared)
    blobs(tmp_path / "c.csv", sizes=sizes, gap=50)
    run_study(tmp_path / "c.csv", tmp_path / "out", methods="pca", sources=2)
    found = statistics(tmp_path / "out")
    assert found.selected_ber.item() == 0
    assert found.selected_ber_high.item() == pytest.approx(limit)


def test_harmonising_a_centre_of_one_class_is_refused(tmp_path):
    blobs(tmp_path / "c.csv", sizes=(20, 20), centre=["lone"] * 4 + ["x", "y"] * 18)
    plan = ["plan", tmp_path / "c.csv", "--methods", "pca", *QUICK]
    fit = ["fit", tmp_path / "c.csv", "--methods", "pca", "--sources", 2, "--out", tmp_path / "m"]
    for command in (plan, fit):
        refused = spectrial(*command, "--harmonise", "combat", status=2)
        assert "only one class: lone;" in refused.stderr
    assert "only one class" not in spectrial(*plan).stderr
