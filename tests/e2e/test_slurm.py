"""submit and slurm/study.sbatch on a real, private Slurm cluster of three nodes."""

import functools
import os
import re
import shlex
import shutil
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from cluster import (
    FAULTY,
    TOOLS,
    differing,
    fresh_bits,
    ranks_writing_to,
    reuse,
    wait_until,
    write_study,
)
from harness import PROGRAM, ROOT, launch, spectrial
from test_plan import AWKWARD

# Under a sanitizer, the suppressions for MPI need whole stacks; see make/cluster.mk.
SANDBOX = {"SLURM_SANDBOX_NODES": "3", "ASAN_OPTIONS": "fast_unwind_on_malloc=0"}
THREE_NODES = ["--nodes", 3, "--ntasks", 3, "--cpus-per-task", 1]


def in_sandbox(test):
    """Runs the test's body, by way of this file's last lines, inside a cluster of its own."""

    @functools.wraps(test)
    def outside(tmp_path):
        if os.geteuid() != 0 or not shutil.which("sbatch"):
            pytest.skip("the Slurm sandbox needs root and Slurm")
        done = launch([TOOLS / "slurm-sandbox", sys.executable, __file__, test.__name__, tmp_path],
                      env=SANDBOX, status=None, timeout=600)
        if done.returncode == 125 and "did not start" not in done.stderr:
            pytest.skip(done.stderr)
        logs = "".join(path.read_text() for path in tmp_path.rglob("slurm-*.out"))
        assert done.returncode == 0, done.stderr + logs

    return outside


def for_both_launchers(scenario):
    with ThreadPoolExecutor() as pool:
        return list(pool.map(scenario, ["srun", "mpirun"]))


def describe(job_id):
    words = launch(["scontrol", "show", "job", job_id]).stdout.split()
    return dict(word.split("=", 1) for word in words if "=" in word)


def await_state(job_id, state):
    def arrived():
        time.sleep(0.1)
        job = describe(job_id)
        return job["JobState"] in (state, "COMPLETED", "FAILED", "CANCELLED") and job

    job = wait_until(arrived, f"job {job_id} to be {state}")
    assert job["JobState"] == state
    return job


def log_of(out):
    return "".join(path.read_text() for path in out.glob("slurm-*.out"))


def submit_and_hold(job, out, *flags):
    """The id of a job that has saved a few tasks and is waiting for a signal."""
    sign = out.with_suffix(".held")
    done = launch([FAULTY, "submit", job, "--out", out, *THREE_NODES, *flags],
                  env={"FAULT_AT": "task:8", "FAULT_FILE": str(sign)})
    wait_until(sign.exists, "the job to start")
    return done.stdout.split()[-1]


def warn(job_id):
    launch(["scancel", "--batch", "--signal=USR1", job_id])


@in_sandbox
def test_submit_on_three_nodes_gives_the_bits_of_a_laptop(tmp_path):
    job = write_study(tmp_path / AWKWARD)
    expected = fresh_bits(job, tmp_path / "laptop")

    def scenario(launcher):
        out = job.parent / launcher
        spectrial("submit", job, "--out", out, *THREE_NODES, "--time", 30, "--partition", "debug",
                  "--launcher", launcher, "--wait", env={"SBATCH_PARTITION": "elsewhere"})
        assert "3 ranks on 3 nodes, 3 compute threads" in log_of(out)
        return out

    for out in for_both_launchers(scenario):
        assert differing(out, expected) == []


@in_sandbox
def test_a_warned_job_requeues_itself_and_finishes_with_the_same_bits(tmp_path):
    job = write_study(tmp_path)
    expected = fresh_bits(job, tmp_path / "laptop")

    def scenario(launcher):
        out = tmp_path / launcher
        job_id = submit_and_hold(job, out, "--launcher", launcher)
        warn(job_id)
        await_state(job_id, "PENDING")
        second = spectrial("submit", job, "--out", out, status=2)
        assert f"job {job_id} is already queued" in second.stderr
        # Slurm would hold it for two minutes, by which time its first attempt is long gone.
        wait_until(lambda: f"slurmstepd: [{job_id}." not in launch(["ps", "-eo", "args"]).stdout,
                   "the first attempt to end")
        launch(["scontrol", "update", f"job={job_id}", "StartTime=now+2"])
        assert await_state(job_id, "COMPLETED")["Restarts"] == "1"
        reused, count = reuse(log_of(out))
        assert 6 <= reused < count and "stopped on request" in log_of(out)
        return out

    for out in for_both_launchers(scenario):
        assert differing(out, expected) == []


@in_sandbox
def test_requeues_are_bounded_and_a_cancelled_job_stays_cancelled(tmp_path):
    job = write_study(tmp_path)
    spent = submit_and_hold(job, tmp_path / "spent", "--requeues", 0)
    cancelled = submit_and_hold(job, tmp_path / "cancelled")
    warn(spent)
    launch(["scancel", cancelled])
    assert await_state(spent, "FAILED")["ExitCode"] == "75:0"
    assert await_state(cancelled, "CANCELLED")["Restarts"] == "0"
    assert "tasks are saved" in log_of(tmp_path / "cancelled")


@in_sandbox
def test_a_dead_worker_fails_the_job(tmp_path):
    job = write_study(tmp_path)

    def scenario(launcher):
        job_id = submit_and_hold(job, tmp_path / launcher, "--launcher", launcher)
        os.kill(ranks_writing_to(tmp_path / launcher)[2], signal.SIGKILL)
        ended = await_state(job_id, "FAILED")
        assert ended["Restarts"] == "0" and ended["ExitCode"] != "75:0"

    for_both_launchers(scenario)


@in_sandbox
def test_the_editable_script_runs_a_study(tmp_path):
    job, out = write_study(tmp_path), tmp_path / "an output"
    job_id = launch(["sbatch", "--parsable", "--nodes=2", ROOT / "slurm" / "study.sbatch", job,
                     "--out", out], cwd=tmp_path,
                    env={"PATH": f"{PROGRAM.parent}:{os.environ['PATH']}"}).stdout.strip()
    assert await_state(job_id, "COMPLETED")["Restarts"] == "0"
    assert "2 ranks on 2 nodes" in log_of(tmp_path)
    assert differing(out, fresh_bits(job, tmp_path / "laptop")) == []


@in_sandbox
def test_setup_lines_reach_the_ranks_when_the_site_exports_nothing(tmp_path):
    job = write_study(tmp_path)
    needed = [name for name in os.environ if name.startswith(("OMPI_", "ASAN_", "LSAN_"))]
    lines = [f"export {name}={shlex.quote(os.environ[name])}" for name in needed]

    def scenario(launcher):
        spectrial("submit", job, "--out", tmp_path / launcher, *THREE_NODES, "--launcher", launcher,
                  *(f"--setup={line}" for line in [*lines, "export SPECTRIAL_ISA=base"]), "--wait",
                  env={"SBATCH_EXPORT": "NONE"})
        assert "3 compute threads in all, base" in log_of(tmp_path / launcher)

    for_both_launchers(scenario)


@in_sandbox
def test_each_element_of_an_array_requeues_itself_alone(tmp_path):
    job, script = write_study(tmp_path), tmp_path / "array.sbatch"
    script.write_text((ROOT / "slurm" / "study.sbatch").read_text().replace(
        'arguments=("$@")', 'arguments=("$@" --out "out$SLURM_ARRAY_TASK_ID")\n'
        'export FAULT_AT=task:8 FAULT_FILE=held$SLURM_ARRAY_TASK_ID').replace(
        "program=spectrial", f"program={shlex.quote(str(FAULTY))}"))
    array = launch(["sbatch", "--parsable", "--array=1-2", script, job],
                   cwd=tmp_path).stdout.strip()
    wait_until(lambda: len(list(tmp_path.glob("held?"))) == 2, "both elements to start")
    assert describe(f"{array}_2")["JobId"] == array  # the last one has the whole array's id
    warn(f"{array}_2")
    await_state(f"{array}_2", "PENDING")
    assert f"Slurm job: {array}_1, RUNNING" in spectrial("status", tmp_path / "out1").stdout
    assert describe(f"{array}_1")["Restarts"] == "0"
    assert f"Slurm job: {array}_2, " in spectrial("status", tmp_path / "out2").stdout


@in_sandbox
def test_sigterm_to_the_script_lets_the_ranks_save(tmp_path):
    job = write_study(tmp_path)

    def scenario(launcher):
        job_id = submit_and_hold(job, tmp_path / launcher, "--launcher", launcher, "--requeues", 0)
        launch(["scancel", "--batch", "--signal=TERM", job_id])
        assert await_state(job_id, "FAILED")["ExitCode"] == "75:0"
        assert "tasks are saved" in log_of(tmp_path / launcher)

    for_both_launchers(scenario)


@in_sandbox
def test_commands_in_a_shell_that_srun_started(tmp_path):
    job = write_study(tmp_path)
    launch(["srun", "--mpi=pmix", "-n1", "sh", "-c",
            '"$0" run "$1" --out a && "$0" run "$1" --out b', PROGRAM, job], cwd=tmp_path)
    assert (tmp_path / "b/results.nc").exists()
    done = launch(["srun", "--mpi=pmix", "-n2", "sh", "-c", '"$0" run "$1" --out "c$SLURM_PROCID"',
                   PROGRAM, job], cwd=tmp_path, status=2)
    assert "share one study" in done.stderr


@in_sandbox
def test_status_follows_the_job_under_any_spelling_of_its_folder(tmp_path):
    job, out, sign = write_study(tmp_path), tmp_path / "out", tmp_path / "held"
    (tmp_path / "link").symlink_to(tmp_path)
    job_id = launch([FAULTY, "submit", job, "--out", out, "--sbatch", "--hold", "--time", 30],
                    env={"FAULT_AT": "task:8", "FAULT_FILE": str(sign)}).stdout.split()[-1]

    def status():
        return spectrial("status", tmp_path / "link/out", env={"SQUEUE_STATES": "FAILED"}).stdout

    assert re.search(rf"State: +queued\nSlurm job: {job_id}, PENDING \(JobHeld", status())
    launch(["scontrol", "release", job_id])
    wait_until(sign.exists, "the job to start")
    assert re.search(rf"(?s)State: +running.*job: {job_id}, RUNNING on n\d, time limit", status())
    launch(["scancel", job_id])
    await_state(job_id, "CANCELLED")
    assert re.search(rf"(?s)State: +stopped.*job: {job_id}, which squeue does not list", status())


if __name__ == "__main__":
    globals()[sys.argv[1]].__wrapped__(Path(sys.argv[2]))
