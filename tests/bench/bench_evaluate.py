"""evaluate, beside reading with pandas and scikit-learn's metrics, which give no intervals."""

import netCDF4
import numpy as np
import pandas as pd
from harness import spectrial
from scipy.special import softmax
from sklearn import metrics
from sklearn.calibration import calibration_curve


def peer(model_path, path):
    with netCDF4.Dataset(model_path) as model:
        parts = {name: np.asarray(model[name][:]) for name in model.variables}
    table = pd.read_csv(path, skiprows=1)
    spectra = table.select_dtypes("number").to_numpy()
    spectra = spectra / np.linalg.norm(spectra, axis=1, keepdims=True)
    features = (spectra - parts["novelty_mean"][0]) @ parts["source"].T
    posteriors = softmax((features - parts["lda_centre"].ravel()) @ parts["lda_weights"].T
                         + parts["lda_offsets"].ravel(), axis=1)
    truth = pd.Categorical(table["class"], parts["class"]).codes
    predicted = posteriors.argmax(1)
    calibration_curve(truth == predicted, posteriors.max(1), n_bins=8)
    found = []
    for rows in [slice(None), *table.groupby("centre").indices.values()]:
        confusion = metrics.confusion_matrix(truth[rows], predicted[rows])
        metrics.roc_auc_score(truth[rows], posteriors[rows], multi_class="ovr", average=None)
        found.append(1 - np.mean(confusion.diagonal() / confusion.sum(1)))
    return found[0]


def run(bench):
    training, many, model, out = (bench.folder / name for name in (
        "training.csv", "many.csv", "model.nc", "evaluation"))
    count = 10_000 if bench.size == "quick" else 100_000
    spectrial("simulate", "--out", training, "--seed", bench.seed)
    spectrial("simulate", "--out", many, "--seed", bench.seed + 1, "--size", count)
    spectrial("fit", training, "--methods", "pca", "--sources", 6, "--out", model)
    theirs = []
    bench.compare(f"evaluate {count} MR spectra at 3 centres",
                  bench.seconds(lambda: spectrial("evaluate", model, many, "--out", out), 2),
                  bench.seconds(lambda: theirs.append(peer(model, many)), 2), 2)
    with netCDF4.Dataset(out / "evaluation.nc") as ours:
        np.testing.assert_allclose(ours["ber"][:], theirs[0], atol=1e-4)
