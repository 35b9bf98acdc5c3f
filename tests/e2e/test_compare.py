"""compare."""

import os
import re

import numpy as np
from harness import spectrial, write_cohort
from studies import blobs, run_study, simulate, statistics


def rows(text):
    return [line.split() for line in text.splitlines()]


def nested_votes(folder, results):
    predicted = statistics(folder).selected_predicted[0]
    return {sample: "ABC"[np.bincount(votes.astype(int)).argmax()]
            for sample, votes in zip(results["sample"].values, predicted.values.T, strict=True)}


def test_every_kind_of_change_is_told(tmp_path):
    spectra, classes = blobs(tmp_path / "unused.csv", gap=0.3)
    ids, names = [f"case{i}" for i in range(45)], ["ABC"[c] for c in classes]
    write_cohort(tmp_path / "old.csv", spectra[:44], id=ids[:44], classes=names[:44])
    spectra[5, 0] += 1
    names[7] = "B"
    write_cohort(tmp_path / "new.csv", spectra[1:], id=ids[1:], classes=names[1:])
    old = run_study(tmp_path / "old.csv", tmp_path / "old", methods="pca", repeats=3)
    new = run_study(tmp_path / "new.csv", tmp_path / "new", methods="pca", repeats=3, seed=2)
    text = spectrial("compare", tmp_path / "old", tmp_path / "new").stdout

    assert "1 added, 1 removed, 1 relabelled, 1 altered" in text
    assert "class was A, is B" in text and ["seed", "1", "2"] in rows(text)
    for case, change in [(44, "added"), (0, "removed"), (7, "relabelled"), (5, "altered")]:
        assert [f"case{case}", change] in [row[:2] for row in rows(text)]
    errors = [statistics(tmp_path / name).selected_ber.item() for name in ("old", "new")]
    assert "selected BER went from {:.3f} to {:.3f}".format(*errors) in text
    before, after = nested_votes(tmp_path / "old", old), nested_votes(tmp_path / "new", new)
    flipped = {(case, before[case], after[case]) for case in before.keys() & after.keys()
               if before[case] != after[case]}
    assert flipped
    assert {(row[1], row[3], row[4]) for row in rows(text)
            if len(row) == 5 and row[0] == "all" and row[1].startswith("case")} == flipped

    page = tmp_path / "new" / "comparison.html"
    assert "1 relabelled" in page.read_text() and "case44" not in page.read_text()
    spectrial("compare", tmp_path / "old", tmp_path / "new", "--case-tables")
    assert "case44" in page.read_text()
    assert "left alone" in spectrial("compare", tmp_path / "old", tmp_path / "new", "--out",
                                     tmp_path / "old.csv", status=2).stderr


def test_a_corrected_class_is_judged_as_it_stood_and_centres_and_dates_are_given(tmp_path):
    """Four cases that stand apart are called A at first, and then B."""
    spectra = 1 + np.random.default_rng(1).normal(size=(24, 6)) / 100
    spectra[12:, 0] += 1
    spectra[:4, 1] += 1
    study = tmp_path / "study"
    for first in "AB":
        write_cohort(tmp_path / "c.csv", spectra, classes=[*first * 4, *"A" * 8, *"B" * 12],
                     patient=range(24), centre=[*"xy" * 12])
        run_study(tmp_path / "c.csv", study, methods="pca", sources=2)
        (tmp_path / f"{first}.nc").write_bytes((study / "results.nc").read_bytes())
    os.utime(tmp_path / "A.nc", (0, 86400))
    text = spectrial("compare", tmp_path / "A.nc", study).stdout
    assert ["all", "24", "4", "0", "0"] in rows(text)  # flipped, yet right both times
    high = statistics(study).selected_centre_ber_high.values[0, 1]
    assert [row[-1] for row in rows(text) if row[:2] == ["all", "y"]] == [f"{high:.3f}]"]

    page = (study / "comparison.html").read_text()
    assert "saved on 1970-01-02 at 00:00:00 UTC" in page
    run_study(tmp_path / "c.csv", study, methods="pca", sources=3)
    (dated,) = study.glob("comparison*")
    assert re.fullmatch(r"comparison\.\d{4}-\d\d-\d\d\.html", dated.name)
    assert dated.read_text() == page


def test_new_preprocessing_is_not_taken_for_altered_cases(tmp_path):
    blobs(tmp_path / "c.csv")
    for transform in ("none", "sqrt"):
        run_study(tmp_path / "c.csv", tmp_path / transform, methods="pca", transform=transform)
    text = spectrial("compare", tmp_path / "none", tmp_path / "sqrt").stdout
    assert "The preprocessing changed the spectra" in text and "s0000  altered" not in text


def test_a_centre_with_one_class_recomputes_only_that_classs_problems(tmp_path):
    (tmp_path / "cases").mkdir()
    simulate(tmp_path / "cases" / "first.csv", first_centre=2)
    for validation in ("k-fold", "leave-centre-out"):
        (tmp_path / "cases" / "late.csv").unlink(missing_ok=True)
        settings = {"methods": "c-nmf", "sources": 3, "validation": validation, "yardstick": "no",
                    "problems": "{without: [A2, GL], with: [A2, MM]}"}
        out = tmp_path / validation
        run_study(tmp_path / "cases", out, **settings)
        (tmp_path / "before.nc").write_bytes((out / "results.nc").read_bytes())
        # Its name sorts first, so every other centre's number shifts.
        simulate(tmp_path / "cases" / "late.csv", centres=1, only_classes="MM", size=9, seed=2)
        log = run_study(tmp_path / "cases", out, **settings).attrs["done"].stderr
        assert ("Reused 6 of 12" if validation == "k-fold" else "Reused 4 of 9") in log
        text = spectrial("compare", tmp_path / "before.nc", out).stdout
        assert ["added", "MM", "C1", "9"] in rows(text)
        assert "without is unchanged" in text and "with went from 75 to 84 spectra" in text
