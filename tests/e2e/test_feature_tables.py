"""Made-up tables in the shapes that MZmine, XCMS, MS-DIAL and Metabolomics Workbench write."""

import csv

import numpy as np
import pytest
from harness import spectrial
from importing import imported, refusal, save
from test_tables import text

X = [[510, 91, 33], [620, 87, 29]]
MZ = [132.1019, 90.055, 132.1019]
PEAKS = list(zip(["7", "2", "5"], MZ, [2.41, 0.92, 4.1], *X, strict=True))


def table(header, row, **options):
    return text([header.split(","), *(row.format(*peak).split(",") for peak in PEAKS)], **options)


MZMINE = table(
    "row ID,row m/z,row retention time,row CCS,a.mzML Peak height,a.mzML Peak area,"
    "a.mzML Peak RT,b.mzML Peak height,b.mzML Peak area,",
    "{0},{1},{2},140,1,{3},{2},2,{4},",
)
MSDIAL = text(
    [
        ["", "", "", "", "Class", "ill", "well", "NA", "NA"],
        ["", "", "", "", "File type", "Sample", "Sample", "NA", "NA"],
        ["", "", "", "", "Injection order", 1, 2, "NA", "NA"],
        ["", "", "", "", "Batch ID", 1, 2, "Average", "Stdev"],
    ],
    "\t",
) + table(
    "Alignment ID,Average Rt(min),Average Mz,Fill %,S/N,1,2,ill,ill",
    "{0},{2},{1},0.5,26,{3},{4},{3},0",
    separator="\t",
)
BY_MASS = ["132.1019/2.41", "90.055/0.92", "132.1019/4.1"]
XCMS = "mz,mzmin,mzmax,rt,rtmin,rtmax,npeaks,KO,WT,ms_level,ko15,wt15,isotopes,adduct,pcgroup"
XCMS_ROW = "{1},{1},{1},{2},{2},{2},2,1,0,1,{3},{4},,[M+H]+,{0}"
PROGRAMS = {
    "MZmine 2": (MZMINE, ["a.mzML", "b.mzML"], ["7", "2", "5"]),
    "MZmine with its columns moved": (
        table("a Peak area,row m/z,b Peak area,row ID,row retention time", "{3},{1},{4},{0},{2}"),
        ["a", "b"],
        ["7", "2", "5"],
    ),
    "masses last": (table("S1,S2,rt,mz", "{3},{4},{2},{1}"), ["S1", "S2"], BY_MASS),
    "MZmine 3": (
        table(
            "id,area,rt,mz,datafile:a:area,datafile:a:rt,datafile:b:area", "{0},9,{2},{1},{3},1,{4}"
        ),
        ["a", "b"],
        ["7", "2", "5"],
    ),
    "MS-DIAL": (MSDIAL, ["1", "2"], ["7", "2", "5"]),
    "MS-DIAL for GC": (MSDIAL.replace("Average Mz", "Quant mass"), ["1", "2"], ["7", "2", "5"]),
    "XCMS": (table(XCMS, XCMS_ROW), ["ko15", "wt15"], BY_MASS),
    "XCMS by write.csv": (table("," + XCMS, "{0}," + XCMS_ROW), ["ko15", "wt15"], BY_MASS),
    "XCMS by write.table": (
        table(XCMS, "FT{0}," + XCMS_ROW, separator=" ", cell='"{}"'.format),
        ["ko15", "wt15"],
        ["FT7", "FT2", "FT5"],
    ),
    "XCMS diffreport": (
        table("name,fold,pvalue,mzmed,rtmed,npeaks,KO,S1,S2", "F{0},2,0.1,{1},{2},2,2,{3},{4}"),
        ["S1", "S2"],
        ["F7", "F2", "F5"],
    ),
    "by hand": (
        "Our peaks\n"
        + table("Name,Class,m/z,RT [min],MS2 score,S1_mass,S2", "L{0},PC,{1},{2},1,{3},{4}"),
        ["S1_mass", "S2"],
        ["L7", "L2", "L5"],
    ),
}


@pytest.mark.parametrize("program", PROGRAMS)
def test_only_the_samples_become_spectra(tmp_path, program):
    content, ids, features = PROGRAMS[program]
    cohort = imported(tmp_path, save(tmp_path, "t.txt", content))
    assert (cohort.ids, cohort.features, cohort.x.tolist()) == (ids, features, X)
    assert (cohort.axis.tolist(), cohort.units) == (MZ, "m/z")
    labels = {"class": ["ill", "well"], "batch": ["1", "2"]} if "DIAL" in program else {}
    assert cohort.labels == labels


@pytest.mark.parametrize(
    "sheet",
    [
        "file,class\nb.mzML,well\na.mzML,ill\n",
        "id,class\na,ill\nb,well\n",
        "id,file,class\nS1,D:\\raw\\a.mzML,ill\nS2,D:\\raw\\b.mzML,well\n",
    ],
)
@pytest.mark.parametrize("extension", [".mzML", ""])
def test_a_sample_sheet_joins_by_the_raw_files(tmp_path, sheet, extension):
    path = save(tmp_path, "t.csv", MZMINE.replace(".mzML", extension))
    cohort = imported(tmp_path, path, "--samples", save(tmp_path, "s.csv", sheet))
    assert cohort.labels == {"class": ["ill", "well"]}


def test_a_sheet_whose_samples_repeat_says_how_to_go_on(tmp_path):
    sheet = save(tmp_path, "s.csv", "filename,Sample\na.mzML,p\nb.mzML,p\n")
    arguments = [save(tmp_path, "t.csv", MZMINE), "--samples", sheet]
    assert "column 'Sample' groups the files" in refusal(tmp_path, *arguments)
    assert imported(tmp_path, *arguments, "--patient-column", "Sample").labels == {
        "patient": ["p", "p"]
    }


def test_bins_sum_the_features_by_their_mass(tmp_path):
    cohort = imported(tmp_path, save(tmp_path, "t.csv", MZMINE), "--bin-width", "100")
    assert (cohort.x.tolist(), cohort.features) == ([[91, 543], [87, 649]], None)


def test_galaxy_has_the_exact_masses_in_a_second_table(tmp_path):
    matrix = save(tmp_path, "in/x.dataMatrix.tsv", table("name,a,b", "M{1:.0f}T{0},{3},{4}"))
    assert imported(tmp_path, matrix).axis.tolist() == [132, 90, 132]
    described = table("name,mz,rt,npeaks,KO,WT,peakidx", "M{1:.0f}T{0},{1},{2},2,1,1,26{0}")
    assert "has no intensities" in refusal(
        tmp_path, save(tmp_path, "in/x.variableMetadata.tsv", described)
    )
    for path in (matrix, matrix.parent):
        cohort = imported(tmp_path, path)
        assert (cohort.axis.tolist(), cohort.x.tolist()) == (MZ, X)
    save(tmp_path, "in/x.variableMetadata.tsv", described.replace("T7", "T8"))
    cohort = imported(tmp_path, matrix)
    assert cohort.axis.tolist() == [132, 90, 132] and "so it is not used" in cohort.notes


def workbench(
    factors, block="MS_METABOLITE", corner="Samples", names=("ala", "cit", "lac"), row=True
):
    return "\n".join(
        [
            "#METABOLOMICS WORKBENCH STUDY_ID:ST1",
            'PR:LAST_NAME   \t"Nobody, 1, 2',
            *(
                f"SUBJECT_SAMPLE_FACTORS  \tp\t{sample}\t{own}\t"
                for sample, own in zip("ab", factors, strict=True)
            ),
            f"{block}_DATA_START",
            f"{corner}\ta\tb",
            *(["Factors\t" + "\t".join(factors)] if row else []),
            *("\t".join(map(str, cells)) for cells in zip(names, *X, strict=True)),
            f"{block}_DATA_END",
            "METABOLITES_START\nmetabolite_name\tri\tmz\nala\t1\t2\nMETABOLITES_END\n",
        ]
    )


@pytest.mark.parametrize("row", [True, False])
@pytest.mark.parametrize(
    ("factors", "settings", "classes"),
    [
        (["Diet:fat", "Diet:lean"], [], ["Diet:fat", "Diet:lean"]),
        (
            ["Age:61 | Diet:fat", "Age:47 | Diet:lean"],
            [],
            ["Age:61 | Diet:fat", "Age:47 | Diet:lean"],
        ),
        (["Age:61 | Diet:fat", "Age:47 | Diet:lean"], ["--class-column", "diet"], ["fat", "lean"]),
        (["Sex:F | Diagnosis:AD", "Sex:F | Diagnosis:NO"], [], ["AD", "NO"]),
    ],
)
def test_a_workbench_file_gives_subjects_and_factors(tmp_path, row, factors, settings, classes):
    cohort = imported(tmp_path, save(tmp_path, "t.txt", workbench(factors, row=row)), *settings)
    assert (cohort.ids, cohort.features, cohort.x.tolist()) == (
        ["a", "b"],
        ["ala", "cit", "lac"],
        X,
    )
    assert cohort.labels == {"class": classes, "patient": ["p", "p"]}
    assert "Nobody" not in cohort.notes + str(cohort.attributes)


def test_a_workbench_file_of_nmr_bins_has_an_axis(tmp_path):
    content = workbench(
        ["x:1", "x:2"], "NMR_BINNED", "Bin range(ppm)", ["0.5...1", "1...1.5", "1.5...2"], False
    )
    cohort = imported(tmp_path, save(tmp_path, "t.txt", content.replace("\n", "\r\n")))
    assert (cohort.axis.tolist(), cohort.units, cohort.features) == (
        [0.75, 1.25, 1.75],
        "ppm",
        None,
    )


def test_a_faulty_workbench_file_is_refused_by_its_line(tmp_path):
    whole = workbench(["x:1", "x:2"])
    for content, message in [
        (whole.replace("\t87", "\tlow"), "line 9, column 3: spectrum b at 'cit'"),
        (whole[: whole.index("lac")], "cut short"),
        (whole[: whole.index("MS_")], "holds no spectra"),
    ]:
        said = refusal(tmp_path, save(tmp_path, "t.txt", content))
        assert message in said and "Nobody" not in said


def test_names_reach_the_report_and_are_matched_in_predict(tmp_path):
    names, classes = ["alanine", "citrate", "<b>lactate", "valine"], ["ill", "well"] * 10
    x = np.random.default_rng(1).uniform(9, 10, (4, 20))
    x[2, ::2] += 30
    head = [["Sample", *(f"S{i}" for i in range(20))], ["Label", *classes]]
    rows = [[name, *values] for name, values in zip(names, x.tolist(), strict=True)]
    path, out = save(tmp_path, "t.csv", text(head + rows)), tmp_path / "study"
    spectrial(
        "run", path, "--methods", "pca", "--sources", "1", "--normalise", "none", "--out", out
    )

    def read(name):
        return list(csv.DictReader((out / f"tables/{name}.csv").read_text().splitlines()))

    means = {(row["feature"], row["class"]): float(row["mean"]) for row in read("features")}
    assert [means[name, "ill"] for name in names] == pytest.approx(x[:, ::2].mean(1))
    assert read("sources")[0]["largest_features"].startswith("<b>lactate; ")
    figure = (out / "figures/features.svg").read_text()
    assert figure.index("&lt;b&gt;lactate") < figure.index("alanine")
    assert "&lt;b&gt;lactate" in next(out.glob("figures/sources-*.svg")).read_text()

    spectrial("fit", path, "--methods", "pca", "--sources", "1", "--out", tmp_path / "model.nc")
    shuffled = save(tmp_path, "new.csv", text(head[:1] + rows[::-1]))
    scores = [spectrial("predict", tmp_path / "model.nc", file).stdout for file in (path, shuffled)]
    assert scores[0] == scores[1] and "ill" in scores[0]
