"""Runs the benchmark suites: each bench_NAME.py here defines run(bench)."""

import argparse
import importlib
import os
import random
import sys
import tempfile
import time
from pathlib import Path

# One BLAS thread per process on both sides; it must be set before NumPy loads.
os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", NUMBA_NUM_THREADS="1")
HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "e2e"))


class Bench:
    """What a suite gets: `size` (quick, usual or large), a fresh `seed` and a scratch `folder`."""

    def __init__(self, size, seed, folder):
        self.size, self.seed, self.folder = size, seed, Path(folder)
        self.gaps = []

    def seconds(self, work, repeats=3):
        """The shortest wall time of work()."""
        times = []
        for _ in range(repeats):
            start = time.perf_counter()
            work()
            times.append(time.perf_counter() - start)
        return min(times)

    def compare(self, name, ours, peer, target, remark=""):
        """Prints our seconds beside the peer's; `target` is the least ratio wanted."""
        ratio = peer / ours
        self.gaps.append((ratio / target, name))
        verdict = "met" if ratio >= target else "MISSED"
        print(f"{name:<46} {ours:8.3f} s  peer {peer:8.3f} s {ratio:6.1f}x"
              f"  target {target:g}x {verdict}  {remark}".rstrip(), flush=True)

    def measure(self, name, value, unit, *, at_most=None, at_least=None, remark=""):
        """Prints a figure that has no peer, with its bound if it has one."""
        verdict = ""
        if at_most or at_least:
            margin = at_most / max(value, 1e-3 * at_most) if at_most else value / at_least
            self.gaps.append((margin, name))
            verdict = (f"at {'most' if at_most else 'least'} {at_most or at_least:g} "
                       f"{'met' if margin >= 1 else 'MISSED'}")
        print(f"{name:<46} {value:8.4g} {unit}  {verdict}  {remark}".rstrip(), flush=True)


def main():
    known = sorted(path.stem.removeprefix("bench_") for path in HERE.glob("bench_*.py"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", help=", ".join(known))
    parser.add_argument("--size", choices=["quick", "usual", "large"], default="usual")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    args = parser.parse_args()
    print(f"size {args.size}, seed {args.seed}")
    gaps = []
    for name in args.suites or known:
        print(f"\n{name}", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            bench = Bench(args.size, args.seed, folder)
            importlib.import_module(f"bench_{name}").run(bench)
            gaps += bench.gaps
    print("\nLeast margin over target")
    for margin, name in sorted(gaps)[:10]:
        print(f"{margin:6.2f}  {name}")


if __name__ == "__main__":
    main()
