"""Counts that share their passes over large spectra remain tasks of their own, bit for bit."""

import re

import numpy as np
import pytest
from cluster import JOURNAL, bits, differing, reuse, saved_tasks
from harness import spectrial, write_cohort

FLAGS = ["--methods", "g-nmu,nmf", "--sources", "2..5", "--repeats", 2, "--folds", 2,
         "--iterations", 4, "--yardstick", "no", "--learning-curve", "no"]


def sharing(log):
    return sum(map(int, re.findall(r"(\d+) fits share their passes", log)))


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    """A fold trains on 1.05 million values."""
    folder, rng = tmp_path_factory.mktemp("shared"), np.random.default_rng(3)
    spectra = rng.random((140, 6)) @ rng.random((6, 15000)) ** 4 + rng.random((140, 15000))
    table = write_cohort(folder / "cohort.csv", np.rint(100 * spectra).astype(int),
                         classes=np.arange(140) % 2, patient=np.arange(140))
    spectrial("import", table, "--out", folder / "cohort.nc")
    return folder / "cohort.nc"


@pytest.fixture(scope="module")
def alone(cohort):
    """With a thread for each task, none is joined to another."""
    out = cohort.with_name("alone")
    assert sharing(spectrial("run", cohort, *FLAGS, "--threads", 40, "--out", out).stderr) == 0
    return bits(out)


@pytest.mark.parametrize("ranks", [None, 2])
def test_sharing_changes_no_bit(cohort, alone, tmp_path, ranks):
    log = spectrial("run", cohort, *FLAGS, "--threads", 1, "--out", tmp_path, ranks=ranks).stderr
    assert sharing(log) >= 20
    assert differing(tmp_path, alone) == []


def test_a_study_that_stopped_between_companions_resumes(cohort, alone, tmp_path):
    run = ["run", cohort, *FLAGS, "--threads", 1, "--out", tmp_path]
    spectrial(*run)
    records = saved_tasks(tmp_path)
    with open(tmp_path / JOURNAL, "r+b") as journal:
        journal.truncate(records[3][1])
    log = spectrial(*run).stderr
    assert reuse(log) == (4, len(records)) and sharing(log)
    assert differing(tmp_path, alone) == []


def test_doubles_and_small_cohorts_share_nothing(cohort, tmp_path):
    run = ["run", cohort, *FLAGS, "--threads", 1]
    assert sharing(spectrial(*run, "--precision", "double", "--out", tmp_path / "a").stderr) == 0
    assert sharing(spectrial(*run, "--range", "1..5000", "--out", tmp_path / "b").stderr) == 0


def test_the_longest_task_of_a_plan_is_that_of_joined_counts(cohort):
    """A time limit is chosen by it. Counts 2 to 4 together cost about twice as much as 5 alone."""

    def longest_over_all(threads):
        plan = spectrial("plan", cohort, "--methods", "g-nmu", "--sources", "2..5", "--repeats", 2,
                         "--folds", 2, "--iterations", 10, "--yardstick", "no",
                         "--threads", threads).stdout
        whole, longest = (float(value) * {"s": 1, "min": 60}[unit] for value, unit in re.findall(
            r"(?:core-hours \(|task takes )([\d.]+) (\w+)", plan))
        return longest / whole

    assert longest_over_all(1) > 1.5 * longest_over_all(40)
