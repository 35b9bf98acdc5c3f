"""What the tests of resuming, signals and clusters share: a small study, and runs to interrupt."""

import contextlib
import os
import re
import signal
import struct
import subprocess
import time
from pathlib import Path

import netCDF4
import numpy as np
from harness import BUILD, MPI_ENVIRONMENT, PROGRAM, ROOT, spectrial, write_cohort

FAULTY = BUILD / "tests" / "faulty-spectrial"  # see tests/tools/faults.c
TOOLS = ROOT / "tests" / "tools"
JOURNAL = "spectrial.journal"
PATIENCE = 120
JOB = """\
spectra: cohort.csv
methods: [nmf, c-nmf, g-nmu, r-nmu]
sources: 3..4
repeats: 2
folds: 3
iterations: 40
"""


def small_cohort(per_class=12, points=61):
    rng = np.random.default_rng(5)
    classes = np.repeat(["A", "B", "C"], per_class)
    means = dict(zip("ABC", rng.random((3, points)), strict=True))
    return np.array([means[name] + 2 * rng.random(points) for name in classes]), classes


def write_study(folder, job=JOB):
    """Returns the path of the job file."""
    folder.mkdir(exist_ok=True)
    spectra, classes = small_cohort()
    write_cohort(folder / "cohort.csv", spectra, classes=classes)
    (folder / "job.yaml").write_text(job)
    return folder / "job.yaml"


def bits(folder):
    """Every variable of results.nc, statistics included, as bytes."""

    def walk(group):
        for name, variable in group.variables.items():
            values = np.asarray(variable[...])
            yield f"{group.path}/{name}", (
                values.tolist() if values.dtype == object else values.tobytes())
        for child in group.groups.values():
            yield from walk(child)

    with netCDF4.Dataset(Path(folder, "results.nc")) as results:
        results.set_auto_mask(False)
        assert np.isfinite(results["pooled_ber"][...]).any()
        return dict(walk(results))


def differing(folder, expected):
    found = bits(folder)
    return sorted(name for name in found.keys() | expected.keys()
                  if found.get(name) != expected.get(name))


def fresh_bits(job, folder, *flags):
    spectrial("run", job, "--out", folder, *flags)
    return bits(folder)


def reuse(log):
    """The tasks reused and in all, from the last run in a log."""
    return tuple(map(int, re.findall(r"Reused (\d+) of (\d+) tasks", log)[-1]))


def saved_tasks(folder):
    """Where each whole task record of the journal starts and ends, by docs/internals/storage.md."""
    data, start, records = Path(folder, JOURNAL).read_bytes(), 28, []
    while start + 48 <= len(data):
        key, size = struct.unpack_from("<4x32sI", data, start)
        end = start + 48 + size
        if end <= len(data) and any(key) and b"curve 1\0" not in data[start + 40:start + 56]:
            records.append((start, end))
        start = end
    return records


def wait_until(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.01)
    return value


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def ranks_writing_to(folder):
    """The pid of each MPI rank whose arguments name this folder."""
    pids = {}
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if os.fsencode(folder) in (process / "cmdline").read_bytes().split(b"\0"):
                if rank := re.search(rb"\bPMIX_RANK=(\d+)", (process / "environ").read_bytes()):
                    pids[int(rank[1])] = int(process.name)
    return pids


class Running:
    """A run in the background. With `hold`, entering waits until it has reached that moment."""

    def __init__(self, job, out, *flags, ranks=None, hold=None, env=None):
        self.out, self.ranks, self.hold = out, ranks, hold
        self.sign, self.log_path = out.with_suffix(".held"), out.with_suffix(".log")
        faults = {"FAULT_AT": hold, "FAULT_FILE": str(self.sign)} if hold else {}
        launcher = ["mpirun", "--oversubscribe", "-n", ranks] if ranks else []
        command = [*launcher, FAULTY if hold else PROGRAM, "run", job, "--out", out, *flags]
        with open(self.log_path, "w") as log:
            self.process = subprocess.Popen(
                list(map(str, command)), stdin=subprocess.DEVNULL, stdout=log, stderr=log,
                env={**os.environ, **MPI_ENVIRONMENT, **faults, **(env or {})})

    def __enter__(self):
        try:
            started = self.sign.exists if self.hold else lambda: "compute thread" in self.log
            wait_until(lambda: started() or self.process.poll() is not None, "the run to start")
            assert self.process.poll() is None, self.log
        except BaseException:
            self.process.terminate()
            raise
        by_rank = ranks_writing_to(self.out) if self.ranks else {0: self.process.pid}
        self.pids = [by_rank[rank] for rank in range(self.ranks or 1)]
        return self

    def __exit__(self, *_):
        if self.process.poll() is None:
            self.send(signal.SIGKILL)
            self.process.wait()

    @property
    def log(self):
        return self.log_path.read_text()

    def send(self, number, ranks=None):
        for rank in ranks or range(len(self.pids)):
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.pids[rank], number)

    def release(self):
        Path(f"{self.sign}.go").touch()

    def status(self):
        status = self.process.wait(PATIENCE)
        wait_until(lambda: not any(map(is_alive, self.pids)), "every rank to end")
        return status
