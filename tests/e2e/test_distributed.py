"""Eigenproblems distributed over several ranks by ScaLAPACK give what one process gives."""

import numpy as np
import pytest
from harness import DRIVERS, launch
from method_table import methods_with

# isort: split
from embeddings import mass_spectra

METHODS = methods_with("DISTRIBUTES")
NEW_CASES = 7


def fit(eigensolver, jobs, ranks=None):
    """One line of words per rank and job; see tests/drivers/fit_distributed.c."""
    done = launch([DRIVERS / "fit_distributed", eigensolver,
                   *(",".join(map(str, job)) for job in jobs)], ranks=ranks, timeout=120)
    return [line.split() for line in done.stdout.splitlines()]


def jobs_for(path, count, points, k=3, **simulation):
    mass_spectra(count + NEW_CASES, points, count, **simulation)[0].tofile(path)
    return [(path, method, k, points, count) for method in METHODS]


def result(job, rank):
    """The diagnostics, and the features with one row per spectrum."""
    path, method, k, _, count = job
    return np.split(np.fromfile(f"{path}.{method}.{rank}"), [-k * (count + NEW_CASES)])


@pytest.mark.parametrize("ranks", [2, 3, 4, 6])
def test_every_rank_gets_the_serial_result_at_sizes_around_the_block(tmp_path, ranks):
    jobs = [job for count in (5, 63, 64, 65, 100, 128, 129, 64 * ranks + 1)
            for job in jobs_for(tmp_path / f"wide{count}", count, 200)]
    jobs += jobs_for(tmp_path / "tall", 200, 65)
    jobs += jobs_for(tmp_path / "pieces", 150, 90, replicates=75, noise=0.1)
    jobs += jobs_for(tmp_path / "no-gram", 150, 90, k=1)
    fit("serial", jobs)
    expected = [result(job, 0) for job in jobs]
    lines = fit("distributed", jobs, ranks)
    assert [line[2:4] for line in lines] == [["distributed", "done"]] * (ranks * len(jobs))
    for job, (diagnostics, features) in zip(jobs, expected, strict=True):
        for rank in range(ranks):
            ours = result(job, rank)
            np.testing.assert_allclose(ours[0], diagnostics, rtol=1e-8, err_msg=str(job))
            assert np.abs(ours[1] - features).max() < 1e-8 * np.abs(features).max(), job


def test_only_large_cohorts_are_distributed_unless_the_setting_says_so(tmp_path):
    small, large = (jobs_for(tmp_path / str(count), count, 8)[0] for count in (1999, 2000))
    assert [line[2] for line in fit("auto", [small, large], 2) if line[0] == "0"] == [
        "alone", "distributed"]
    assert {line[2] for line in fit("serial", [large], 2)} == {"alone"}


def test_one_rank_that_stops_takes_the_others_with_it(tmp_path):
    jobs = jobs_for(tmp_path / "spectra", 150, 90)
    stopping = [(*job, rank, polls) for job in jobs for rank in (0, 2) for polls in (0, 2, 4, 6)]
    lines = fit("distributed", stopping + jobs, 3)
    for rank in "012":
        outcomes = [line[3] for line in lines if line[0] == rank]
        assert outcomes == ["stopped"] * len(stopping) + ["done"] * len(jobs)
