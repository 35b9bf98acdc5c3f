"""The embeddings beside scikit-learn and umap-learn, on simulated mass spectra.

Each side fits five components and projects the training spectra, on one core.
"""

import warnings

import netCDF4
import numpy as np
from harness import DRIVERS, fit_method, launch, spectrial
from side_by_side import FITS_ALONE, flags
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import NMF, PCA, FastICA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.manifold import Isomap, trustworthiness
from sklearn.model_selection import StratifiedGroupKFold

# isort: split
import cohort
from embeddings import DiffusionMap, mass_spectra

K = 5
STUDY_COUNTS = (3, 5, 7)


def umap(spectra, _):
    from umap import UMAP

    return UMAP(n_neighbors=5, n_components=K, n_epochs=500).fit_transform(spectra)


def ica_after_pca(spectra, _):
    """Several times faster than FastICA's own whitening, which is a full SVD."""
    return FastICA(K, w_init=np.eye(K), whiten=False).fit_transform(
        PCA(K, whiten=True).fit_transform(spectra))


# Method: the least ratio wanted at 808 by 7600, and its peer.
PEERS = {
    "pca": (2, lambda x, _: PCA(K).fit_transform(x)),
    "isomap": (3, lambda x, _: Isomap(n_components=K).fit_transform(x)),
    "pls-da": (4, lambda x, y: PLSRegression(K).fit(x, np.eye(y.max() + 1)[y]).x_scores_),
    "nmf-hals": (6, lambda x, _: NMF(K, init="nndsvda").fit_transform(x)),
    "umap": (5, umap),
    "ica": (2, ica_after_pca),
    "diffusion-map": (2, lambda x, _: DiffusionMap(K, solver="sparse").fit_transform(x)),
}


def compare(bench, spectra, labels, methods, *, headline=False, repeats=3):
    for method in methods:
        target, peer = PEERS[method]
        results = []
        fits = [fit_method(method, spectra.T, K, labels=labels) for _ in range(repeats)]
        if method == "umap":
            # Compiles it, and beyond 4096 spectra its approximate search too.
            umap(spectra[:100 if len(spectra) < 4096 else 4096, :50], None)
        theirs = bench.seconds(lambda: results.append(peer(spectra, labels)),  # noqa: B023
                               1 if method == "nmf-hals" else repeats)
        remark = ""
        if method == "umap" and len(spectra) < 1000:
            remark = "trustworthiness {:.3f}, peer {:.3f}".format(
                *(trustworthiness(spectra, y) for y in (fits[0]["coordinates"].T, results[0])))
        bench.compare(f"{method}, {len(spectra)} x {spectra.shape[1]}",
                      min(sum(fit["seconds"]) for fit in fits), theirs, target if headline else 2,
                      remark)


def peer_study(path, repeats):
    """The errors of one fit per fold and method, whose first components serve each count."""
    with netCDF4.Dataset(path) as file:
        file.set_auto_mask(False)
        x, labels, patients = (file[name][:] for name in ("intensity", "class", "patient"))
    x /= np.linalg.norm(x, axis=1, keepdims=True)
    errors = []
    for repeat in range(repeats):
        folds = StratifiedGroupKFold(5, shuffle=True, random_state=repeat)
        for train, test in folds.split(x, labels, patients):
            training, held_out = x[train], x[test]
            for kind in (PCA, Isomap):
                embedding = kind(n_components=max(STUDY_COUNTS))
                fitted, placed = embedding.fit_transform(training), embedding.transform(held_out)
                for k in STUDY_COUNTS:
                    lda = LinearDiscriminantAnalysis().fit(fitted[:, :k], labels[train])
                    errors.append(1 - lda.score(placed[:, :k], labels[test]))
    return errors


def study(bench, path):
    """A row of bench_targets.py, on an imported cohort."""
    folders = (bench.folder / f"study{i}" for i in range(3))
    ours = bench.seconds(lambda: spectrial(
        "run", path, "--out", next(folders), "--methods", "pca,isomap", "--sources",
        ",".join(map(str, STUDY_COUNTS)), "--repeats", 5, "--folds", 5, "--threads", 1,
        *flags(FITS_ALONE)))
    timed = 5 if bench.size == "large" else 1
    theirs = bench.seconds(lambda: peer_study(path, timed), 1) * 5 / timed
    bench.compare("5 x 5-fold study of pca and isomap", ours, theirs, 12,
                  "no whole fits" + ("" if timed == 5 else "; peer: one repeat, times five"))


def distributed_memory(bench, spectra):
    path = bench.folder / "spectra"
    spectra.tofile(path)
    for method in ("isomap", "diffusion-map", "pca"):
        job = f"{path},{method},{K},{spectra.shape[1]},{len(spectra)}"
        alone, distributed = (
            max(int(line.split()[-1]) for line in launch(
                [DRIVERS / "fit_distributed", "auto", job],
                ranks=ranks).stdout.splitlines()) / 1024
            for ranks in (None, 4))
        # On this cohort only Isomap has an n by n matrix, and so it sets a run's peak.
        bench.measure(f"{method}, peak memory of one of 4 ranks", distributed / alone, "of serial",
                      at_most=0.5 if method == "isomap" else None,
                      remark=f"{distributed:.0f} MiB against {alone:.0f}")


def run(bench):
    warnings.simplefilter("ignore")
    embeddings = ["pca", "isomap", "umap", "ica", "diffusion-map"]
    if bench.size == "quick":
        compare(bench, *mass_spectra(400, 2000, bench.seed)[:2], ["pca", "isomap", "ica"])
        return
    spectra, labels, _ = mass_spectra(808, 7600, bench.seed)
    compare(bench, spectra, labels, PEERS, headline=True)
    compare(bench, *mass_spectra(96, 20874, bench.seed)[:2], embeddings)
    tall = cohort.simulate(bench.seed, 30.15)[0][:6000]
    tall /= np.linalg.norm(tall, axis=1, keepdims=True)
    distributed_memory(bench, tall)
    if bench.size == "large":
        compare(bench, tall, None, embeddings, repeats=2)
        compare(bench, *mass_spectra(8080, 7600, bench.seed)[:2],
                [method for method in embeddings if method != "umap"], repeats=1)
