"""`spectrial explore`, against NumPy on the file's own embeddings."""

import re
from types import SimpleNamespace

import netCDF4
import numpy as np
import pytest
from harness import public_data, spectrial, write_cohort
from pytest import approx
from scipy import stats


def explore(path, *flags, out=None, **options):
    out = out or path.with_suffix(".out")
    done = spectrial("explore", path, "--out", out, *flags, **options)
    with netCDF4.Dataset(out / "explore.nc") as file:
        file.set_auto_mask(False)
        return SimpleNamespace(stdout=done.stdout, stderr=done.stderr, folder=out,
                               **{name: values[...] for name, values in file.variables.items()})


def make_cohort(path, class_effect=0.0, batch_effect=0.0, patients=48, points=30):
    """Two spectra per patient, two classes and twelve batches, in a shuffled order."""
    rng = np.random.default_rng(5)
    patient = rng.permutation(np.arange(patients).repeat(2))
    classes, batches = patient % 2, patient // 2 % 12
    spectra = (8 + rng.normal(size=(patients, points))[patient]
               + rng.normal(size=(len(patient), points)) / 4
               + class_effect * rng.normal(size=(2, points))[classes]
               + batch_effect * rng.normal(size=(12, points))[batches])
    write_cohort(path, spectra, classes=np.array(["A", "B"])[classes], patient=patient,
                 batch=[f"b{b}" for b in batches])
    return spectra


def similarities(vectors, measure="cosine"):
    if measure == "correlation":
        vectors = vectors - vectors.mean(axis=1, keepdims=True)
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return units @ units.T


def separation(similarity, tested, other, patient, fold=None):
    """The AUC and the difference of means, from Mann-Whitney's U in each stratum."""
    i, j = np.triu_indices(len(patient), 1)
    kept = (patient[i] != patient[j]) & (True if fold is None else fold[i] == fold[j])
    i, j = i[kept], j[kept]
    values, shared, totals = similarity[i, j].round(12), tested[i] == tested[j], np.zeros(3)
    for stratum in (other[i] == other[j], other[i] != other[j]):
        same, different = values[stratum & shared], values[stratum & ~shared]
        if weight := len(same) * len(different):
            totals += [stats.mannwhitneyu(same, different).statistic,
                       weight * (same.mean() - different.mean()), weight]
    return totals[:2] / totals[2]


@pytest.mark.parametrize(("measure", "points"),
                         [("cosine", 30), ("cosine", 90), ("correlation", 90)])
def test_separations_and_matrices_follow_from_the_embeddings(tmp_path, measure, points):
    spectra = make_cohort(tmp_path / "c.csv", 0.3, 0.3, points=points)
    e = explore(tmp_path / "c.csv", "--methods", "pca,umap", "--sources", "3,5", "--similarity",
                measure, "--similarity-size", 20)
    umap = e.embedding[1, 0, :, :3]
    assert e.order.tolist() == ["batch", "class"]
    assert list(dict.fromkeys(e.order_group[0])) == [f"b{b}" for b in range(12)]
    assert e.order_group[1].tolist() == sorted(e.diagnosis)
    assert e.order_group[1].tolist() == e.diagnosis[e.order_sample[1]].tolist()
    assert e.class_mean[1] == approx(
        (spectra / np.linalg.norm(spectra, axis=1, keepdims=True))[e.diagnosis == "B"].mean(axis=0))
    assert e.block_start.tolist() == list(range(0, 96, 5))
    for vectors, prefix, at in ((spectra, "raw_", ()), (e.embedding[0, 1], "", (0, 1)),
                                (umap - umap.mean(axis=0), "", (1, 0))):
        similarity = similarities(vectors, measure)
        for role, labels in (("class", (e.diagnosis, e.batch)), ("batch", (e.batch, e.diagnosis))):
            ours = [getattr(e, f"{prefix}{role}_{end}")[at] for end in ("separation", "difference")]
            assert ours == approx(separation(similarity, *labels, e.patient), abs=1e-6)
        for order, samples in enumerate(e.order_sample):
            blocks = np.split(samples, e.block_start[1:])
            means = [[similarity[np.ix_(a, b)].mean() for b in blocks] for a in blocks]
            assert getattr(e, f"{prefix}similarity")[at][order] == approx(np.array(means), abs=1e-6)
    assert e.score == approx(e.class_separation - np.maximum(e.batch_separation - 0.5, 0))
    assert np.argsort(e.rank, axis=None).tolist() == np.argsort(-e.score, axis=None).tolist()


@pytest.mark.parametrize("batch_effect", [0, 1])
@pytest.mark.parametrize("class_effect", [0, 1])
def test_planted_effects_are_found_and_no_others(tmp_path, class_effect, batch_effect):
    make_cohort(tmp_path / "c.csv", class_effect, batch_effect, patients=144)
    e = explore(tmp_path / "c.csv", "--methods", "pca", "--sources", 7)
    for role, planted in (("class", class_effect), ("batch", batch_effect)):
        for prefix in ("", "raw_"):
            auc, p = (getattr(e, f"{prefix}{role}_separation{end}").item() for end in ("", "_p"))
            assert (auc > 0.75 and p == 0.001) if planted else (abs(auc - 0.5) < 0.05 and p > 0.01)


def test_a_supervised_method_is_judged_on_held_out_spectra(tmp_path):
    make_cohort(tmp_path / "c.csv", points=600)  # so many that PLS-DA would separate any labels
    e = explore(tmp_path / "c.csv", "--methods", "pls-da", "--sources", 2)
    assert e.class_separation.item() == approx(0.5, abs=0.07)
    assert all(len(set(e.test_fold[e.patient == p])) == 1 for p in e.patient)
    expected = separation(similarities(e.embedding[0, 0]), e.diagnosis, e.batch, e.patient,
                          e.test_fold)
    assert e.class_separation.item() == approx(expected[0], abs=1e-6)


def test_a_sample_of_a_large_cohorts_pairs_is_close_to_all_of_them(tmp_path):
    spectra = make_cohort(tmp_path / "c.csv", 0.3, 0.3, patients=800, points=8)
    e = explore(tmp_path / "c.csv", "--methods", "pca", "--sources", 2, "--similarity-size", 50)
    expected = separation(similarities(spectra), e.diagnosis, e.batch, e.patient.astype(int))
    assert e.raw_class_separation == approx(expected[0], abs=0.005)
    assert e.raw_similarity.shape == (2, 50, 50)


def test_spectra_without_labels_still_get_embeddings_and_matrices(tmp_path):
    spectra = np.random.default_rng(1).random((30, 250))
    e = explore(write_cohort(tmp_path / "c.csv", spectra))
    assert "pls-da" not in e.method and e.order.tolist() == ["input"] and (e.failed < 1).all()
    assert e.raw_similarity[0] == approx(similarities(spectra), abs=1e-6)
    assert e.raw_class_reason == "the cohort has no classes" and (e.rank == -1).all()
    pca, top_n, five = list(e.method).index("pca"), list(e.method).index("top-n"), 1
    assert np.isfinite(e.embedding[pca, five, :, :5]).all()
    assert e.feature_count[top_n, five] == len(set(np.argsort(spectra)[:, -5:].ravel()))
    assert (e.folder / "report.html").exists()


def test_spectra_of_unknown_class_are_embedded_but_not_compared(tmp_path):
    spectra = np.random.default_rng(1).random((30, 12))
    classes = np.array(["A", "B", ""] * 10)
    e = explore(write_cohort(tmp_path / "c.csv", spectra, classes=classes), "--methods", "pls-da")
    known = classes != ""
    expected = separation(similarities(spectra[known]), classes[known], np.zeros(20), np.arange(20))
    assert e.raw_class_separation == approx(expected[0])
    assert np.isfinite(e.embedding[0, -1]).all() and "blank class or batch" in e.stderr


def test_threads_and_ranks_change_nothing(tmp_path):
    make_cohort(tmp_path / "c.csv", 0.5, 0.5)
    one, *others, distributed = (
        explore(tmp_path / "c.csv", "--sources", "2,3", *flags, out=tmp_path / f"{i}", ranks=ranks)
        for i, (ranks, flags) in enumerate((
            (None, ["--threads", 1]), (None, ["--threads", 3]), (3, []),
            (2, ["--eigensolver", "distributed"]))))
    for name in ("embedding", "similarity", "class_separation", "batch_separation_p", "rank"):
        for other in others:
            np.testing.assert_array_equal(getattr(other, name), getattr(one, name))
    np.testing.assert_allclose(distributed.embedding, one.embedding, atol=1e-8, rtol=1e-8)


@pytest.mark.parametrize(("flags", "cause"), [
    (["--methods", "pls-da"], "pls-da learns from classes"),
    (["--methods", "pca", "--sources", 9], "--sources"),
    (["--batch-by", "centre"], "has no centre"),
])
def test_an_impossible_job_is_refused_before_any_work(tmp_path, flags, cause):
    path = write_cohort(tmp_path / "c.csv", np.random.default_rng(1).random((8, 20)))
    assert cause in spectrial("explore", path, "--out", tmp_path / "out", *flags, status=2).stderr
    assert not (tmp_path / "out").exists()


def assert_same_file(one, other):
    arrays = [{name: values for name, values in vars(e).items() if isinstance(values, np.ndarray)}
              for e in (one, other)]
    np.testing.assert_equal(*arrays)


@pytest.mark.parametrize("ranks", [None, 2])
def test_an_exploration_resumes_from_a_torn_journal(tmp_path, ranks):
    make_cohort(tmp_path / "c.csv", 0.5, 0.5)
    job = [tmp_path / "c.csv", "--methods", "pca,pls-da,isomap,top-n: {sources: 5}",
           "--sources", 3, "--eigensolver", "distributed" if ranks else "auto"]
    whole = explore(*job, ranks=ranks)
    journal = whole.folder / "spectrial.explore.journal"
    journal.write_bytes(journal.read_bytes()[:journal.stat().st_size // 2])
    (whole.folder / "explore.nc").unlink()
    refused = spectrial("run", tmp_path / "c.csv", "--out", whole.folder, status=2)
    assert "holds an exploration" in refused.stderr
    resumed, again = explore(*job, ranks=ranks), explore(*job, ranks=ranks)
    assert re.search("Reused [1-3] of 5 tasks", resumed.stderr)
    assert "Reused 5 of 5 tasks" in again.stderr
    assert_same_file(resumed, whole)
    assert_same_file(again, whole)


def test_an_exploration_reuses_only_what_a_change_leaves_alone(tmp_path):
    path, job = tmp_path / "c.csv", {"--methods": "isomap", "--sources": 3}

    def assert_reused(count, change):
        job.update(change)
        flags = [word for pair in job.items() for word in pair]
        assert f"Reused {count} of" in explore(path, *flags).stderr

    make_cohort(path)
    assert_reused(0, {})
    assert_reused(2, {"--methods": "pca,isomap"})
    assert_reused(2, {"--methods": "pca,isomap: {neighbours: 7}"})
    assert_reused(1, {"--sources": 4})
    for flag, value in [("--seed", 9), ("--similarity", "correlation"), ("--similarity-size", 9),
                        ("--separation-permutations", 9), ("--harmonise-by", "batch")]:
        assert_reused(0, {flag: value})
    path.write_text(path.read_text().replace("b11", "b10"))
    assert_reused(0, {})
    make_cohort(path, 0.1)
    assert_reused(0, {})


def test_a_report_that_somebody_else_wrote_is_kept(tmp_path):
    make_cohort(tmp_path / "c.csv")
    (tmp_path / "report.html").write_text("mine")
    spectrial("explore", tmp_path / "c.csv", "--out", tmp_path, status=2)
    assert (tmp_path / "report.html").read_text() == "mine"


def test_mtbls79_shows_its_batch_effect(tmp_path):
    e = explore(public_data("data/mtbls79-dims/spectra.csv"), "--methods", "pca", out=tmp_path)
    assert e.raw_batch_separation > 0.55 and e.raw_batch_separation_p == 0.001


def test_the_terminal_gives_the_reason_for_each_dash(tmp_path):
    """Five folds of four patients hold no two together."""
    make_cohort(tmp_path / "cohort.csv", patients=4)
    found = explore(tmp_path / "cohort.csv", "--methods", "pca,pls-da", "--sources", "1,2",
                    "--separation-permutations", 0)
    assert np.isnan(found.class_separation).tolist() == [[False, False], [True, True]]
    assert found.stdout.count("pls-da has no class separation: fewer than two patients to "
                              "compare within a held-out fold.") == 1
    assert "pca has no" not in found.stdout and "There are no p-values" in found.stdout
