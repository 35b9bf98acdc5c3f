"""Reading simulated tables, workbooks and MAT-files. Our times include SHA-256 and every check."""

import numpy as np
import openpyxl
import pandas as pd
from harness import DRIVERS, launch, spectrial
from scipy.io import loadmat, savemat


def ours(path, x):
    seconds, samples, points, total = map(
        float, launch([DRIVERS / "read_cohort", path]).stdout.split()
    )
    assert (samples, points) == x.shape and np.isclose(total, x.sum(), rtol=1e-6)
    return seconds


def axis_of(x):
    return 100.125 + 0.25 * np.arange(x.shape[1])


def write_table(path, x, number="%.7g"):
    row = ",".join([number] * x.shape[1])
    with path.open("w") as file:
        print("id,class", *axis_of(x), sep=",", file=file)
        for i, spectrum in enumerate(x):
            print(f"s{i},c{i % 3},{row % tuple(spectrum.tolist())}", file=file)
    return path


def against_pandas(bench, name, path, x):
    peer = bench.seconds(lambda: pd.read_csv(path), repeats=2)
    seconds = ours(path, x)
    bench.compare(name, seconds, peer, 2, f"{path.stat().st_size / seconds / 1e6:.0f} MB/s")
    return seconds


def bench_text(bench, rng, scale):
    x = rng.lognormal(3, 2, (int(808 * scale), 7600))
    path = write_table(bench.folder / "wide.csv", x)
    whole = against_pandas(bench, f"CSV {len(x)} x 7600, pandas", path, x)
    imported = bench.folder / "cohort.nc"
    bench.measure(
        "  import, with cohort.nc synced to disk",
        bench.seconds(lambda: spectrial("import", path, "--out", imported), repeats=2),
        "s",
    )
    bench.measure("  reading that cohort.nc", ours(imported, x), "s")

    part = x[: len(x) // 10]
    tenth = ours(write_table(path, part), part)
    bench.measure(
        "  time for ten times the rows", whole / tenth * 10 * len(part) / len(x), "x", at_most=13
    )
    against_pandas(
        bench, f"CSV {len(part)} x 7600, 17 digits, pandas", write_table(path, part, "%r"), part
    )

    turned = pd.DataFrame(part.T, axis_of(x), [f"s{i}" for i in range(len(part))])
    turned.to_csv(path, index_label="mz", float_format="%.7g")
    against_pandas(bench, f"CSV 7600 x {len(part)}, in columns, pandas", path, part)

    tall = rng.normal(1, 1, (int(100_000 * scale), 195))
    against_pandas(bench, f"CSV {len(tall)} x 195, pandas", write_table(path, tall), tall)


def bench_folder(bench, rng, scale):
    x = rng.lognormal(3, 2, (int(50 * scale), 20_000))
    folder = bench.folder / "spectra"
    folder.mkdir()
    for i, spectrum in enumerate(x):
        np.savetxt(folder / f"s{i}.txt", np.c_[axis_of(x), spectrum], "%.7g", "\t")
    peer = bench.seconds(lambda: [pd.read_csv(p, sep="\t", header=None) for p in folder.iterdir()])
    bench.compare(f"{len(x)} two-column files of 20000, pandas", ours(folder, x), peer, 2)


def bench_features(bench, rng, scale):
    x = rng.lognormal(9, 2, (100, int(20_000 * scale)))
    table = pd.DataFrame(x.T, columns=[f"s{i}.mzML Peak area" for i in range(len(x))])
    table.insert(0, "row retention time", rng.uniform(0, 20, len(table)))
    table.insert(0, "row m/z", rng.uniform(80, 1200, len(table)))
    path = bench.folder / "mzmine.csv"
    table.to_csv(path, index_label="row ID", float_format="%.8g")
    against_pandas(bench, f"MZmine, {len(table)} features of 100 samples, pandas", path, x)


def bench_workbook(bench, rng, scale):
    x = rng.lognormal(3, 2, (int(200 * scale), 1000)).round(4)
    path = bench.folder / "book.xlsx"
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.append(["id", "class", *axis_of(x).tolist()])
    for i, spectrum in enumerate(x.tolist()):
        sheet.append([f"s{i}", f"c{i % 3}", *spectrum])
    book.save(path)
    peer = bench.seconds(
        lambda: list(openpyxl.load_workbook(path, read_only=True).active.values), repeats=2
    )
    bench.compare(f"XLSX {len(x)} x 1000, openpyxl read-only", ours(path, x), peer, 5)


def bench_matlab(bench, rng, scale):
    x = rng.lognormal(3, 2, (int(400 * scale), 7600))
    path = bench.folder / "cohort.mat"
    savemat(path, {"X": x, "mz": axis_of(x)}, do_compression=True)
    bench.compare(
        f"MAT v7 {len(x)} x 7600, SciPy", ours(path, x), bench.seconds(lambda: loadmat(path)), 2
    )


def run(bench):
    rng = np.random.default_rng(bench.seed)
    scale = {"quick": 0.2, "usual": 1, "large": 5}[bench.size]
    for part in (bench_text, bench_folder, bench_features, bench_workbook, bench_matlab):
        part(bench, rng, scale)
