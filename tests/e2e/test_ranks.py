"""Threads, ranks and hosts change the time that a study takes and nothing else."""

import os
import re
import shutil
import signal
from pathlib import Path

import pytest
from cluster import TOOLS, Running, differing, fresh_bits, write_study
from harness import BUILD, DRIVERS, PROGRAM, instruction_sets, launch, spectrial

ENDLESS = ["--methods", "nmf", "--iterations", 100_000_000]


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    return write_study(tmp_path_factory.mktemp("study"))


@pytest.fixture(scope="module")
def expected(job):
    return fresh_bits(job, job.parent / "alone", "--threads", 1)


def on_two_hosts(private, ranks_per_host, *command):
    if os.geteuid() != 0 or not shutil.which("ip", path=os.environ["PATH"] + ":/usr/sbin:/sbin"):
        pytest.skip("making hosts out of network namespaces needs root and iproute2")
    # On a busy machine, ranks that yield would lose a time slice for every buffer sent.
    done = launch([TOOLS / "two-hosts", private, ranks_per_host, *command], status=None,
                  env={"OMPI_MCA_mpi_yield_when_idle": "0"})
    if done.returncode == 125:
        pytest.skip(f"this machine does not allow network namespaces: {done.stderr}")
    assert done.returncode == 0, done.stderr
    return done


@pytest.mark.parametrize("ranks, threads", [(None, 2), (1, 1), (2, 1), (5, 1), (2, 3)])
def test_results_are_the_same_bit_for_bit(job, expected, tmp_path, ranks, threads):
    done = spectrial("run", job, "--out", tmp_path, "--threads", threads, ranks=ranks)
    assert f"{(ranks or 1) * threads} compute thread" in done.stderr
    assert differing(tmp_path, expected) == []


def test_a_build_without_mpi_loads_none_and_gives_the_same_bits(job, expected, tmp_path):
    program = BUILD / "tests/spectrial-without-mpi"
    assert "libmpi" not in launch(["ldd", program]).stdout
    launch([program, "run", job, "--out", tmp_path])
    assert differing(tmp_path, expected) == []


def test_every_rank_computes_and_large_outcomes_arrive_whole():
    done = launch([DRIVERS / "schedule_tasks", 60, 1, 300_000], ranks=3)
    by_rank = [int(word) for word in done.stdout.split()[2:]]
    assert sum(by_rank) == 60 and len(by_rank) == 3 and min(by_rank) > 0


@pytest.mark.parametrize("text, flags, cause", [
    ("id,class,1,2\na,A,1,2\nb,B,1,x\n", [], "bad.csv"),  # only the master reads the spectra
    ("reapets: 3\n", [], "repeats"),  # and the job file
    (None, ["--sources", "500"], "500"),  # every rank finds this one
])
def test_bad_input_under_mpirun_gets_one_message(job, tmp_path, text, flags, cause):
    if text:
        job = tmp_path / ("bad.csv" if text.startswith("id") else "bad.yaml")
        job.write_text(text)
    done = spectrial("run", job, "--out", tmp_path / "out", *flags, ranks=3, status=2)
    messages = re.findall(r"(?m)^spectrial: .*", done.stderr)
    assert len(messages) == 1 and cause in messages[0]
    assert not (tmp_path / "out").exists()


def test_ranks_that_would_round_differently_are_refused(job, tmp_path):
    if len(instruction_sets()) < 2:
        pytest.skip("this processor has one instruction set")
    run = [PROGRAM, "run", job, "--out", tmp_path]
    done = launch(["env", f"SPECTRIAL_ISA={instruction_sets()[-1]}", *run,
                   ":", "-n", 1, "env", "SPECTRIAL_ISA=base", *run], ranks=1, status=2)
    assert re.search(r"rank 1 on \S+ computes with base", done.stderr)


def test_two_ranks_on_two_cores_run_one_compute_thread_each(job, tmp_path):
    cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))
    unset = [word for name in ("OPENBLAS", "OMP") for word in ("-u", f"{name}_NUM_THREADS")]
    done = launch(["--bind-to", "none", "taskset", "-c", cores, "env", *unset,
                   PROGRAM, "run", job, "--out", tmp_path], ranks=2)
    assert "2 ranks on 1 node, 2 compute threads in all" in done.stderr


def test_a_run_without_a_launcher_starts_no_mpi_and_no_blas_threads(job, tmp_path):
    with Running(job, tmp_path / "out", *ENDLESS, "--threads", 1) as run:
        process = Path(f"/proc/{run.pids[0]}")
        assert len(list((process / "task").iterdir())) <= 3  # dealer, lock and compute
        assert "mca_pml" not in (process / "maps").read_text()


def test_a_worker_that_falls_silent_is_a_failure_rather_than_a_hang(job, tmp_path):
    with Running(job, tmp_path / "out", "--iterations", 20_000, ranks=2, hold="task:2") as run:
        run.send(signal.SIGSTOP, [1])
        run.send(signal.SIGUSR1, [0])
        assert run.status() == 1
        assert "rank 1 has not answered" in run.log


def test_a_run_crosses_hosts_that_share_no_files(job, expected, tmp_path):
    private = write_study(tmp_path)
    done = on_two_hosts(tmp_path, 2, PROGRAM, "run", private, "--out", tmp_path / "out")
    assert "4 ranks on 2 nodes" in done.stderr
    assert differing(tmp_path / "out", expected) == []


def test_a_cohort_over_2_gib_crosses_whole_and_each_host_holds_one_copy(tmp_path):
    if int(re.search(r"MemAvailable: +(\d+)", Path("/proc/meminfo").read_text())[1]) < 7e6:
        pytest.skip("two copies of the cohort need 7 GB of free memory")
    done = on_two_hosts(tmp_path, 2, DRIVERS / "share_cohort", 27_001, 10_000)
    copies = done.stdout.splitlines()
    assert len(copies) == 4
    assert sorted(copy.split()[0] for copy in set(copies)) == ["first", "second"]
