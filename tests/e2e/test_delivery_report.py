"""`import --report`: overlays by centre, and the outliers, worst first."""

import numpy as np
import pandas as pd
from harness import spectrial, write_cohort
from scanner_files import AUTO, GRID, save_case

# isort: split
from brain_fids import Case


def report(folder, *arguments, **options):
    return spectrial(
        "import",
        *arguments,
        "--out",
        folder / "cohort.nc",
        "--report",
        folder / "report",
        **options,
    )


def test_damaged_spectra_come_first_and_an_unusual_class_does_not(tmp_path):
    rng, axis = np.random.default_rng(0), np.linspace(900, 1700, 80)
    classes = np.repeat(["common", "rare"], [24, 6])
    spectra = np.exp(-(((axis - np.where(classes == "rare", 1500, 1100)[:, None]) / 60) ** 2))
    spectra = spectra * rng.uniform(1, 9, (30, 1)) + rng.normal(0, 0.01, spectra.shape)
    spectra[3] *= -1
    spectra[7] = 0
    spectra[11] = np.roll(spectra[11], 4)
    ids = [f"<i>{i}</i>" for i in range(30)]
    report(
        tmp_path,
        write_cohort(
            tmp_path / "a.csv",
            spectra,
            axis,
            id=ids,
            classes=classes,
            centre=["north", "south"] * 15,
        ),
    )
    table = pd.read_csv(tmp_path / "report/tables/delivery-spectra.csv")
    assert list(table.id[:3]) == [ids[7], ids[3], ids[11]] and len(table) == 30
    assert set(table["class"][table.outlier == "yes"]) == {"common"}
    shapes = spectra[:24] / np.maximum(np.linalg.norm(spectra[:24], axis=1, keepdims=True), 1e-300)
    np.testing.assert_allclose(
        table.correlation[2], np.corrcoef(spectra[11], np.median(shapes, 0))[0, 1]
    )
    overlays = (tmp_path / "report/figures/delivery-overlays.svg").read_text()
    assert "north" in overlays and "south" in overlays
    assert "<i>" not in (tmp_path / "report/report.html").read_text()


def test_fids_bring_their_quality_and_the_names_of_those_left_out(tmp_path):
    rng = np.random.default_rng(1)
    paths = [
        save_case(tmp_path / f"case{snr}.nii", Case(rng, "normal", 3, 30, snr))
        for snr in (6, 30, 40, 50)
    ]
    for _ in range(2):  # a report replaces the last
        report(tmp_path, *paths, *AUTO, *GRID, "--min-snr", 15)
    (row,) = pd.read_csv(tmp_path / "report/tables/delivery.csv").itertuples()
    assert (row.spectra, row.echo_time) == (3, 30) and 32 < row.snr < 48
    assert "case6" in (tmp_path / "report/report.html").read_text()


def test_another_page_is_not_replaced(tmp_path):
    (tmp_path / "report").mkdir()
    (tmp_path / "report/report.html").write_text("mine")
    done = report(tmp_path, write_cohort(tmp_path / "a.csv", np.eye(3)), status=2)
    assert "use another folder" in done.stderr
    assert (tmp_path / "report/report.html").read_text() == "mine"
