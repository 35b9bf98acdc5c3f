"""A whole study gives the errors of the NumPy and scikit-learn baseline, fold by fold."""

import pytest
import side_by_side
from harness import ROOT, write_cohort

# isort: split
import cohort


@pytest.fixture(scope="module")
def noisy_cohort(tmp_path_factory):
    spectra, classes = cohort.simulate(seed=4, scale=0.6, noise=0.12)
    return write_cohort(tmp_path_factory.mktemp("cohort") / "cohort.csv", spectra[:, ::2],
                        classes=classes)


def assert_same_errors(path, settings, job=None):
    settings |= {"iterations": 40, "threads": 1, "whole-fits": "no", "precision": "double"}
    ours = side_by_side.ours(path, settings, job)
    expected = side_by_side.theirs(path, settings, ours, job)[1]
    assert len(set(expected.values())) > 10
    assert ours.errors == pytest.approx(expected, abs=1e-12)


def test_the_papers_job_agrees(noisy_cohort):
    assert_same_errors(noisy_cohort, {"repeats": 2, "folds": 2}, ROOT / "jobs" / "ungan2025.yaml")


@pytest.mark.parametrize("negatives", ["split", "shift"])
def test_every_factorisation_agrees_under_a_learnt_sign_rule(noisy_cohort, negatives):
    assert_same_errors(noisy_cohort, {"methods": "nmf,c-nmf,l-nmu,g-nmu,r-nmu,s-nmu", "repeats": 1,
                                      "folds": 3, "sources": "4..5", "negatives": negatives})
