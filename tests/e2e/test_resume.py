"""Whatever interrupts a study, the same command finishes it with the same bits."""

import fcntl
import os
import random
import resource
import shutil
import signal
import struct
import zlib

import netCDF4
import numpy as np
import pytest
from cluster import (
    FAULTY,
    JOB,
    JOURNAL,
    Running,
    bits,
    differing,
    fresh_bits,
    reuse,
    saved_tasks,
    small_cohort,
    write_study,
)
from harness import PROGRAM, instruction_sets, launch, spectrial, write_cohort

KILLS = int(os.environ.get("SPECTRIAL_KILLS", 10))
NO_FLOCK = {"FAULT_NO_FLOCK": "1"}
# mpirun otherwise waits a second between telling survivors to stop and killing them.
NO_GRACE = {"OMPI_MCA_odls_base_sigkill_timeout": "0"}


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    return write_study(tmp_path_factory.mktemp("study"))


@pytest.fixture(scope="module")
def expected(job):
    return fresh_bits(job, job.parent / "finished")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def finished(job, expected, out):
    return shutil.copytree(job.parent / "finished", out)


def rerun(job, out, *flags, **options):
    return reuse(spectrial("run", job, "--out", out, *flags, **options).stderr)


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_finished_study_computes_nothing_again(job, expected, finished):
    count = len(saved_tasks(finished))
    assert rerun(finished / "job.yaml", finished, ranks=2) == (count, count)
    assert differing(finished, expected) == []


@pytest.mark.parametrize("flags", [
    ["--repeats", 3], ["--methods", "s-nmu,r-nmu,g-nmu,c-nmf,nmf"]])
def test_a_larger_grid_reuses_all_of_the_smaller(job, finished, tmp_path, flags):
    before = len(saved_tasks(finished))
    reused, count = rerun(job, finished, *flags)
    assert reused == before < count
    assert differing(finished, fresh_bits(job, tmp_path / "fresh", *flags)) == []


@pytest.mark.parametrize("flags", [
    ["--seed", 2], ["--iterations", 41], ["--folds", 4], ["--projection", "non-negative"],
    ["--priors", "observed"], ["--shrinkage", "ledoit-wolf"], ["--transform", "sqrt"],
    ["--range", "1..50"], ["--fit-on", "all"], ["--whole-fits", "no"]], ids=lambda flags: flags[0])
def test_a_changed_setting_never_returns_a_stale_number(job, finished, tmp_path, flags):
    rerun(job, finished, *flags)
    assert differing(finished, fresh_bits(job, tmp_path / "fresh", *flags)) == []


@pytest.mark.parametrize("change", ["value", "new case", "patients"])
def test_changed_data_recompute_only_the_problems_that_hold_them(tmp_path, out, change):
    job = write_study(tmp_path / "study", JOB + "problems: {AB: [A, B], BC: [B, C]}\n")
    spectra, classes = small_cohort()
    patients = [f"p{i:02d}" for i in range(len(classes))]
    write_cohort(job.parent / "cohort.csv", spectra, classes=classes, patient=patients)
    _, count = rerun(job, out)
    if change == "value":
        spectra[-1, 7] += 1e-9
    elif change == "new case":
        spectra, classes = np.vstack([spectra, spectra[-1] + 1]), [*classes, "C"]
        patients.append("new")
    else:
        patients[-1] = patients[-2]
    write_cohort(job.parent / "cohort.csv", spectra, classes=classes, patient=patients)
    reused, _ = rerun(job, out)
    assert count / 2 <= reused < count * 0.6
    assert differing(out, fresh_bits(job, tmp_path / "fresh")) == []


def test_tasks_reused_from_another_instruction_set_are_named(job, out):
    if len(instruction_sets()) < 2:
        pytest.skip("this processor has one instruction set")
    widest = instruction_sets()[-1]
    rerun(job, out, "--repeats", 1, env={"SPECTRIAL_ISA": "base"})
    done = spectrial("run", job, "--out", out, env={"SPECTRIAL_ISA": widest})
    assert "were computed with base" in done.stderr
    with netCDF4.Dataset(out / "results.nc") as results:
        assert "base" in results.instruction_set and widest in results.instruction_set


@pytest.mark.parametrize("seed", range(KILLS))
def test_after_sigkill_a_rerun_redoes_only_unsaved_work(job, expected, out, seed):
    rng = random.Random(seed)
    count = len(saved_tasks(job.parent / "finished"))
    victims = [[0], [rng.choice([1, 2])], [0, 1, 2]][seed % 3]
    moment = [f"task:{rng.randint(2, count)}", f"append:{rng.randint(1, count)}",
              f"rename:{rng.randint(1, 2)}"][seed // 3 % 3]
    with Running(job, out, ranks=3, hold=moment, env=NO_GRACE) as run:
        run.send(signal.SIGKILL, victims)
        assert run.status() not in (0, 75)
    saved = len(saved_tasks(out))
    kind, number = moment.split(":")
    assert saved >= (count if kind == "rename" else int(number) - 2)
    assert rerun(job, out, ranks=rng.choice([None, None, 2])) == (saved, count)
    assert len(saved_tasks(out)) == count
    assert differing(out, expected) == []
    assert not list(out.rglob("*.partial"))


@pytest.mark.parametrize("number, ranks, told", [
    (signal.SIGUSR1, None, None), (signal.SIGTERM, None, None), (signal.SIGINT, None, None),
    (signal.SIGUSR1, 3, None), (signal.SIGTERM, 3, [2])])
def test_a_signal_ends_fits_that_would_last_for_hours(job, out, number, ranks, told):
    with Running(job, out, "--iterations", 100_000_000, ranks=ranks) as run:
        for _ in range(2):  # launchers may deliver it twice
            run.send(number, told)
        assert run.status() == 75
        assert "the same command resumes" in run.log


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_twelve_fits_stopped_after_five_resume_on_fewer_ranks(job, out, tmp_path, number):
    flags = ["--methods", "nmf", "--sources", 3, "--repeats", 4, "--whole-fits", "no",
             "--threads", 1, "--yardstick", "no"]
    with Running(job, out, *flags, ranks=4, hold="task:7", env=NO_GRACE) as run:
        assert len(saved_tasks(out)) == 5
        second = spectrial("run", job, "--out", out, *flags, status=2)
        assert f"in use by another run (process {run.pids[0]} on" in second.stderr
        run.send(number)
        assert run.status() == (75 if number == signal.SIGTERM else 137)
    saved = len(saved_tasks(out))
    assert saved >= 5 and rerun(job, out, *flags, ranks=2) == (saved, 12)
    assert differing(out, fresh_bits(job, tmp_path / "fresh", *flags)) == []


def test_without_flock_a_live_run_is_respected_and_a_dead_one_is_not(job, expected, out):
    again = [FAULTY, "run", job, "--out", out]
    with Running(job, out, hold="task:9", env=NO_FLOCK):
        assert "in use" in launch(again, env=NO_FLOCK, status=2).stderr
    assert "Checking" not in launch(again, env=NO_FLOCK).stderr
    assert differing(out, expected) == []


def test_the_lock_of_a_crashed_run_on_another_host_expires(job, finished):
    (finished / "spectrial.lock").write_text("1 elsewhere token 000000000042\n")
    assert "run on elsewhere" in spectrial("run", job, "--out", finished).stderr


def test_a_torn_tail_costs_one_task(job, expected, finished):
    tasks = saved_tasks(finished)
    os.truncate(finished / JOURNAL, tasks[-1][1] - 1)
    assert rerun(job, finished) == (len(tasks) - 1, len(tasks))
    assert differing(finished, expected) == []


@pytest.mark.parametrize("offset", [10, 37, 60], ids=["key", "size", "outcome"])
def test_a_flipped_byte_costs_one_task(job, expected, finished, offset):
    tasks, data = saved_tasks(finished), bytearray((finished / JOURNAL).read_bytes())
    data[tasks[len(tasks) // 2][0] + offset] ^= 0x10
    (finished / JOURNAL).write_bytes(data)
    done = spectrial("run", job, "--out", finished)
    assert "damaged" in done.stderr and reuse(done.stderr) == (len(tasks) - 1, len(tasks))
    assert differing(finished, expected) == []
    assert rerun(job, finished) == (len(tasks), len(tasks))


def test_a_newer_journal_is_refused_and_left_alone(job, finished):
    data = (finished / JOURNAL).read_bytes()
    head = data[:20] + struct.pack("<I", 7)
    (finished / JOURNAL).write_bytes(head + struct.pack("<I", zlib.crc32(head)) + data[28:])
    before = files(finished)
    assert "format version 7" in spectrial("run", job, "--out", finished, status=2).stderr
    assert files(finished) == before


@pytest.mark.parametrize("growing", [JOURNAL, "results.nc"])
def test_a_file_that_cannot_grow_is_an_error_that_damages_nothing(job, finished, tmp_path, growing):
    flags = ["--repeats", 3] if growing == JOURNAL else []
    limit = (finished / growing).stat().st_size + (5000 if growing == JOURNAL else -5000)
    before = (finished / "results.nc").read_bytes()
    done = spectrial("run", job, "--out", finished, *flags, status=1,
                     preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
    assert growing in done.stderr
    assert (finished / "results.nc").read_bytes() == before
    assert not list(finished.rglob("*.partial"))
    rerun(job, finished, *flags)
    assert differing(finished, fresh_bits(job, tmp_path / "fresh", *flags)) == []


@pytest.mark.parametrize("spare_kb", [0, 8, 120])
def test_a_full_disk_is_an_error_that_damages_nothing(job, finished, tmp_path, spare_kb):
    disk, after = tmp_path / "disk", tmp_path / "after"
    disk.mkdir()
    trial = launch(["unshare", "--mount", "mount", "-t", "tmpfs", "tmpfs", disk], status=None)
    if trial.returncode:
        pytest.skip("mounting a small disk needs root")
    script = """mount -t tmpfs -o size=32m tmpfs "$1" && cp -r "$2" "$1/out"
        cat /dev/zero >"$1/ballast" 2>/dev/null; truncate -s "-$4K" "$1/ballast"
        "$5" run "$6" --out "$1/out" --repeats 3; status=$?
        cp -r "$1/out" "$3"; exit $status"""
    done = launch(["unshare", "--mount", "sh", "-c", script, "sh", disk, finished, after, spare_kb,
                   PROGRAM, job], status=1)
    assert "No space left on device" in done.stderr
    assert (after / "results.nc").read_bytes() == (finished / "results.nc").read_bytes()
    assert rerun(job, after, "--repeats", 3)[0] >= len(saved_tasks(finished))
    assert differing(after, fresh_bits(job, tmp_path / "fresh", "--repeats", 3)) == []


def test_a_read_only_folder_is_refused_before_any_work(job, finished):
    as_a_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    before = files(finished)
    finished.chmod(0o555)
    done = launch([*as_a_user, PROGRAM, "run", job, "--out", finished, "--repeats", 3], status=1)
    finished.chmod(0o755)
    assert "Permission denied" in done.stderr and "compute" not in done.stderr
    assert files(finished) == before


def test_a_reader_keeps_the_earlier_results_while_they_are_replaced(job, finished):
    with netCDF4.Dataset(finished / "results.nc") as earlier:
        rerun(job, finished, "--repeats", 3)
        assert earlier["repeat"][:].tolist() == [0, 1]
    with open(finished / "results.nc", "rb") as locked:
        fcntl.flock(locked, fcntl.LOCK_EX)
        spectrial("report", finished)
        rerun(job, finished, "--repeats", 4)
        assert bits(finished)["//repeat"] == np.arange(4, dtype=np.int32).tobytes()


@pytest.mark.parametrize("name", ["results.nc", "report.html", "job.yaml", "figures/ber.svg"])
def test_somebody_elses_files_are_never_replaced(job, out, name):
    (out / name).parent.mkdir(parents=True)
    (out / name).write_text("mine")
    assert name.split("/")[0] in spectrial("run", job, "--out", out, status=2).stderr
    assert files(out) == {out / name: b"mine"}


def test_a_job_file_of_the_users_in_a_study_folder_is_not_replaced(job, finished):
    shutil.copy(job, finished / "job.yaml")
    spectrial("run", job, "--out", finished, status=2)
    assert (finished / "job.yaml").read_text() == JOB
