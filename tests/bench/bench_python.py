"""The same fit and the same study through Python and through the command."""

import sys
import warnings

import xarray as xr
from harness import ROOT
from harness import spectrial as command

sys.path.insert(0, str(ROOT / "python"))


def run(bench):
    import spectrial

    warnings.simplefilter("ignore", spectrial.SpectrialWarning)
    table, cohort, model = (bench.folder / name for name in ("c.csv", "c.nc", "model.nc"))
    for name, flags, method in (("MR", ["--size", 1000], "c-nmf"),
                                ("mass", ["--kind", "ms", "--size", 300], "pca")):
        command("simulate", *flags, "--seed", bench.seed, "--out", table)
        command("import", table, "--out", cohort)  # the quickest input for the command
        data = xr.load_dataset(cohort)
        X, y, patient = data.intensity.values, data["class"].values, data.patient.values
        classifier = spectrial.Classifier(method, 6)

        def in_python(classifier=classifier, X=X, y=y, patient=patient):
            classifier.fit(X, y, patient=patient).save(model)

        def by_command(method=method):
            command("fit", cohort, "--methods", method, "--sources", 6, "--out", model)

        bench.compare(f"fit {method} to {len(X)} {name} spectra in Python",
                      bench.seconds(in_python), bench.seconds(by_command), 0.91,
                      "the peer is the command")

    folders = (bench.folder / f"study{i}" for i in range(4))
    bench.compare(
        f"study of {len(X)} mass spectra in Python",
        bench.seconds(lambda: spectrial.run(X, y, patient=patient, axis=data.axis.values,
                                            methods="pca", sources=5, repeats=3,
                                            out=next(folders)), 2),
        bench.seconds(lambda: command("run", cohort, "--methods", "pca", "--sources", 5,
                                      "--repeats", 3, "--out", next(folders)), 2),
        0.91, "the peer is the command")
