"""An unfinished study: its status, its progress, its report and its folder."""

import re
import shutil
import signal

import pandas as pd
import pytest
from cluster import JOB, Running, differing, fresh_bits, reuse, saved_tasks, wait_until, write_study
from harness import PROGRAM, ROOT, launch, spectrial

# One thread, so that tasks finish in the order in which they are dealt: 12 to each repeat.
GRID = ["--methods", "nmf,c-nmf", "--repeats", 4, "--whole-fits", "no", "--yardstick", "no",
        "--threads", 1]


@pytest.fixture
def job(tmp_path):
    return write_study(tmp_path / "study")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def status(folder):
    return dict(re.findall(r"(?m)^([\w ]+): +(.*)", spectrial("status", folder).stdout))


def percent(folder):
    return int(status(folder)["Progress"].partition("%")[0])


def stop_after(job, out, tasks, *flags, number=signal.SIGKILL):
    out.with_suffix(".held").unlink(missing_ok=True)
    with Running(job, out, *flags, hold=f"task:{tasks + 2}") as run:
        run.send(number)
        run.status()


def test_status_follows_a_study_from_running_through_stopped_to_done(job, out):
    with Running(job, out, *GRID, hold="task:9") as run:
        assert status(out)["State"].startswith(f"running, as process {run.pids[0]} on ")
        run.send(signal.SIGKILL)
        run.status()
    assert status(out)["State"] == "stopped"
    spectrial("run", job, "--out", out, *GRID)
    assert status(out) == {"State": "done", "Progress": "100% of the work",
                           "Report": str(out / "report.html")}
    assert not (out / "spectrial.progress.yaml").exists()


def test_status_of_other_folders(tmp_path):
    assert status(ROOT / "tests/data/format-1/study")["State"] == "done"
    assert status(ROOT / "tests/data/format-1/explored")["State"] == "done"
    assert "holds no study" in spectrial("status", tmp_path, status=2).stderr


def test_progress_is_the_share_of_the_whole_study_and_resumes_where_it_was(job, out):
    # Every task costs the same, so the share of the work is the share of the tasks.
    flags = ["--methods", "nmf", "--sources", 3, "--repeats", 40, "--whole-fits", "no",
             "--iterations", 20_000, "--yardstick", "no", "--threads", 1]
    with Running(job, out, *flags) as run:
        wait_until(lambda: re.search(r"about \d+ s left|\d+ min left", status(out)["Progress"]),
                   "an estimate of the time left")
        run.send(signal.SIGTERM)
        assert run.status() == 75
    saved = len(saved_tasks(out))
    assert status(out)["Saved"] == f"{saved} of 120 tasks"
    assert percent(out) in (100 * saved // 120, (100 * saved - 1) // 120) and percent(out) > 0
    before = percent(out)
    stop_after(job, out, 0, *flags)
    assert percent(out) >= before - 1 and status(out)["Saved"] == f"{saved} of 120 tasks"


def test_an_unfinished_study_reports_its_complete_repeats_and_says_so(job, out, tmp_path):
    stop_after(job, out, 5, *GRID)
    assert "no repeat of it is complete" in spectrial("report", out, status=2).stderr
    shutil.rmtree(out)
    out.with_suffix(".held").unlink()

    with Running(job, out, *GRID, hold="task:31") as run:
        notice = "The study is unfinished: this report covers 2 of 4 repeats."
        assert notice in spectrial("report", out).stderr
        assert notice in (out / "report.html").read_text()
        assert not (out / "results.nc").exists()
        spectrial("run", job, "--out", tmp_path / "two", *GRID, "--repeats", 2)
        for name in ("tables/ber.csv", "tables/peaks.csv"):
            partial, two = (pd.read_csv(at / name) for at in (out, tmp_path / "two"))
            pd.testing.assert_frame_equal(partial[two.columns], two)
            assert notice in partial.values
        run.release()
        assert run.status() == 0
    assert "unfinished" not in (out / "report.html").read_text()
    assert differing(out, fresh_bits(job, tmp_path / "four", *GRID)) == []


def test_the_default_search_too_reports_its_complete_repeats(job, out):
    stop_after(job.parent / "cohort.csv", out, 100, "--repeats", 20, "--folds", 2, "--threads", 1)
    assert re.search(r"covers 1?\d of 20 repeats, without the factorisations",
                     spectrial("report", out).stderr)


def test_earlier_results_are_reported_until_a_longer_study_has_more_repeats(job, out):
    spectrial("run", job, "--out", out, *GRID, "--repeats", 1)
    stop_after(job, out, 3, *GRID)
    assert status(out)["State"] == "stopped"
    assert "this report is of the earlier" in spectrial("report", out).stderr
    stop_after(job, out, 12, *GRID)
    assert "covers 2 of 4 repeats" in spectrial("report", out).stderr


@pytest.mark.parametrize("command", ["run", "explore", "import"])
def test_a_backslash_in_the_output_is_refused_before_any_work(job, tmp_path, command):
    message = spectrial(command, job, "--out", tmp_path / "a\\b", status=2).stderr
    assert "backslash" in message and "compute" not in message
    assert [path.name for path in tmp_path.iterdir()] == ["study"]


def test_a_product_that_cannot_be_replaced_is_refused_before_any_work(job, out):
    spectrial("run", job, "--out", out, "--repeats", 1)
    shutil.rmtree(out / "figures")
    (out / "figures").write_text("mine")
    message = spectrial("run", job, "--out", out, status=2).stderr
    assert "figures" in message and "compute" not in message


def test_a_study_may_lie_in_the_folder_of_its_spectra(job):
    job.unlink()
    command = ["run", ".", "--out", ".", "--methods", "pca", "--sources", 2, "--repeats", 2]
    spectrial(*command, cwd=job.parent)
    first = (job.parent / "tables/ber.csv").read_text()
    reused, count = reuse(spectrial(*command, cwd=job.parent).stderr)
    assert reused == count and (job.parent / "tables/ber.csv").read_text() == first


def test_a_folder_deleted_during_a_run_is_not_said_to_hold_the_tasks(job, out):
    with Running(job, out, hold="task:5") as run:
        shutil.rmtree(out)
        run.release()
        assert run.status() == 1
    assert "deleted or moved" in run.log and "are saved" not in run.log


def test_the_saved_job_can_be_submitted_again_with_its_resources(tmp_path, out):
    job = write_study(tmp_path / "study", JOB + "nodes: 2\ntime: '4:00:00'\n")
    script = tmp_path / "script"
    script.write_text(spectrial("submit", job, "--out", out, "--partition", "long", "--launcher",
                                "mpirun", "--dry-run").stdout)
    out.mkdir()
    launch(["bash", script])
    for saved in ("job.yaml", "spectrial.submitted.yaml"):
        again = spectrial("submit", out / saved, "--out", out, "--dry-run").stdout
        assert (re.findall(r"(?m)^#SBATCH.*|^launcher.*", again)
                == re.findall(r"(?m)^#SBATCH.*|^launcher.*", script.read_text()))


def test_a_launched_shell_of_one_rank_runs_one_command_after_another(job, tmp_path):
    launch(["sh", "-c", '"$0" run "$1" --out a --repeats 1 && "$0" run "$1" --out b --repeats 1',
            PROGRAM, job], ranks=1, cwd=tmp_path)
    assert status(tmp_path / "b")["State"] == "done"


@pytest.mark.parametrize("script", [
    '"$0" run study0/job.yaml --seed "1$PMIX_RANK" --out "out$PMIX_RANK"',
    'cd "study$PMIX_RANK" && "$0" run job.yaml --out out'])
def test_ranks_that_were_each_given_a_study_are_refused(tmp_path, script):
    for rank in range(2):
        write_study(tmp_path / f"study{rank}")
    done = launch(["sh", "-c", script, PROGRAM], ranks=2, cwd=tmp_path, status=2)
    assert "rank 1 has" in done.stderr and "share one study" in done.stderr
    assert not list(tmp_path.rglob("out*"))
