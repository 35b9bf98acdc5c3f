"""Tables that could be misread: each gives the right cohort, or advice that works when followed."""

import zipfile

import numpy as np
import pytest
from importing import imported, refusal, save
from test_tables import ROWS, text, workbook

X = [[5, 4, 6], [7, 9, 8]]
WAVES = np.linspace(400.5, 700.5, 9).tolist()


def turned(table):
    return text(zip(*(line.split(",") for line in table.splitlines()), strict=True))


def read(folder, table, *settings):
    return imported(folder, save(folder, "t.csv", table), *settings)


@pytest.mark.parametrize("turn", [str, turned], ids=["rows", "columns"])
@pytest.mark.parametrize(
    ("table", "ids", "points"),
    [
        ("Sample,Label,ala,cit,lac\nS1,ill,5,4,6\nS2,well,7,9,8\n", ["S1", "S2"], "ala cit lac"),
        ("Sample,Class,ala,cit,lac\n1,0,5,4,6\n2,1,7,9,8\n", ["1", "2"], "ala cit lac"),
        ("Name,ala,cit,lac\nSample03,5,4,6\nQC_1,7,9,8\n", ["Sample03", "QC_1"], "ala cit lac"),
        (",class,ala,cit,lac\na,ill,5,4,6\nb,well,7,9,8\n", ["a", "b"], "ala cit lac"),
        (",Group,ala,cit,lac\n101,ill,5,4,6\n105,well,7,9,8\n", ["101", "105"], "ala cit lac"),
        (
            "id,class,Age (y),m1,m2,m3,Total\na,x,61,5,4,6,15\nb,y,47,7,9,8,24\n",
            ["a", "b"],
            "m1 m2 m3",
        ),
        (
            "id,class,C00031,C00041,C00158\na,x,5,4,6\nb,y,7,9,8\n",
            ["a", "b"],
            "C00031 C00041 C00158",
        ),
        ("id,class,2-HB,3-HB,ala\na,x,5,4,6\nb,y,7,9,8\n", ["a", "b"], "2-HB 3-HB ala"),
        ("id,class,ala,223548,cit\na,x,5,4,6\nb,y,7,9,8\n", ["a", "b"], "ala 223548 cit"),
        ("id,class,NN,NN,ala\na,x,5,4,6\nb,y,7,9,8\n", ["a", "b"], ["NN", "NN (2)", "ala"]),
        (
            "id,class,feature1,feature2,feature3\na,x,5,4,6\nb,y,7,9,8\n",
            ["a", "b"],
            "feature1 feature2 feature3",
        ),
        (
            "samples,88.04__31,104.1__46,104.1__210\nS03,5,4,6\nS01,7,9,8\n",
            ["S03", "S01"],
            "88.04__31 104.1__46 104.1__210",
        ),
        (",M88T31,M104T46,M90T2_1\n1,5,4,6\n2,7,9,8\n", ["1", "2"], "M88T31 M104T46 M90T2_1"),
        (
            "id,B8_4612,B5_2331,B0_9920\nWT1.1,5,4,6\nWT1.2,7,9,8\n",
            ["WT1.1", "WT1.2"],
            [8.4612, 5.2331, 0.992],
        ),
        ("id,class,A900,A902,A904\nP1,x,5,4,6\nP2,y,7,9,8\n", ["P1", "P2"], [900, 902, 904]),
        (
            "id,0.9...0.96,0.96...1,1...1.1\nM1T1,5,4,6\nM1T2,7,9,8\n",
            ["M1T1", "M1T2"],
            [0.93, 0.98, 1.05],
        ),
        (",3.5,2.5,1.5\ntumour,5,4,6\nnormal,7,9,8\n", ["tumour", "normal"], [3.5, 2.5, 1.5]),
    ],
)
def test_a_table_and_its_transpose_give_one_cohort(tmp_path, turn, table, ids, points):
    cohort = read(tmp_path, turn(table))
    assert (cohort.ids, cohort.x.tolist()) == (ids, X)
    points = points.split() if isinstance(points, str) else points
    assert (cohort.features or pytest.approx(cohort.axis.tolist())) == points
    way = "rows" if turn is str else "columns"
    assert f"t.csv: spectra in {way}; ids {ids[0]}, {ids[1]}; " in cohort.summary
    assert f" {points[0]}, {points[1]}, " in cohort.summary


@pytest.mark.parametrize(
    ("table", "ids"),
    [
        ("name,ala,cit,lac\nP07,5,4,6\nP03,7,9,8\n", ["P07", "P03"]),
        ("id,met1,met2,met3\nA_1,5,4,6\nA_2,7,9,8\n", ["A_1", "A_2"]),
        (",ala,cit,lac\ntumour,5,4,6\nnormal,7,9,8\n", ["tumour", "normal"]),
        (",ala,cit,lac\nP1.1,5,4,6\nP1.2,7,9,8\n", ["P1.1", "P1.2"]),
        ("Sample,ala,cit,lac\n877,5,4,6\n1043,7,9,8\n", ["877", "1043"]),
    ],
)
def test_names_on_both_edges_need_layout(tmp_path, table, ids):
    for saved, way in ((table, "rows"), (turned(table), "columns")):
        if way == "columns" and ids[0].isdigit():
            saved = turned("Sample,ala,cit,lac\n1043,5,4,6\n877,7,9,8\n2210,1,3,2\n")
            ids = ["1043", "877", "2210"]
        assert "`layout`" in refusal(tmp_path, save(tmp_path, "t.csv", saved))
        cohort = read(tmp_path, saved, "--layout", way)
        assert (cohort.ids, cohort.x[:2].tolist()) == (ids, X)
        assert cohort.features == table.split()[0].split(",")[1:]


@pytest.mark.parametrize(
    ("table", "advice", "settings", "x"),
    [
        ("5,7\n4,9\n6,8\n1,2\n", "`layout` to columns", "--layout columns", [[2, 9, 7, 8]]),
        (
            "5,7,1\n4,9,3\n6,8,2\n3,1,5\n",
            "`layout` to rows",
            "--layout rows",
            [[5, 7, 1], [4, 9, 3], [6, 8, 2], [3, 1, 5]],
        ),
        (
            "5,7,1\n4,9,3\n6,8,2\n3,1,5\n",
            "columns with `header` set to no",
            "--layout columns --header no",
            [[5, 4, 6, 3], [7, 9, 8, 1], [1, 3, 2, 5]],
        ),
        (",a,b\n0,5,7\n1,4,9\n2,6,8\n", "`layout`", "--layout columns", X),
        (",1,2\n132.1,6,8\n90.05,5,7\n104.2,4,9\n", "`layout`", "--layout columns", X),
        ("Sample,1,2\nalanine,5,7\ncitrate,4,9\nlactate,6,8\n", "`layout`", "--layout columns", X),
        ("nm,900,902,904\n1,5,4,6\n2,7,9,8\n", "`layout`", "--layout rows", X),
        ("id,class,NAA,Cho\na,x,5,4\n", "`point-columns`", "--point-columns NAA..Cho", [[5, 4]]),
        ("id,ala,cit,lac\na,5,4,6\nb,7,9,8\n", "`point-columns`", "--point-columns ala..lac", X),
        (
            "id,dx,a,b,c\np,x,5,NA,6\n",
            "spectrum p at 'b': the value is missing",
            "--missing zero",
            [[5, 0, 6]],
        ),
        (
            "m/z,a\n90.5,5\n91,1\n104.2,3\n104.2,4\n190,6\n191,2\n",
            "`bin-width`",
            "--bin-width 100",
            [[6, 15]],
        ),
        (
            b"#\xb0\nid,1,2,3\n#Jos\xe9,5,4,6\n#2,7,9,8\n",
            "line 3 is not UTF-8",
            "--encoding windows-1252",
            X,
        ),
    ],
)
def test_the_advice_of_a_refusal_works(tmp_path, table, advice, settings, x):
    assert advice in refusal(tmp_path, save(tmp_path, "t.csv", table))
    assert read(tmp_path, table, *settings.split()).x.tolist() == x


@pytest.mark.parametrize(
    ("table", "ids", "axis"),
    [
        (
            "Metabolite,Class,HMDB,PubChem,S1,S2\nala,acid,H1,5950,5,7\ncit,acid,H2,311,4,9\n"
            "lac,acid,H3,612,6,8\n",
            ["S1", "S2"],
            [1, 2, 3],
        ),
        ("a,b,Sample\nill,well,Label\n5,7,ala\n4,9,cit\n6,8,lac\n", ["a", "b"], [1, 2, 3]),
        ("Mass,Time,Res.,a,b\n90,2,9,5,7\n91,1,8,4,9\n95,4,7,6,8\n", ["a", "b"], [90, 91, 95]),
        ("m/z,RT (minutes),a,b\n90,2,5,7\n91,1,4,9\n90,4,6,8\n", ["a", "b"], [90, 91, 90]),
        ("row ID,row m/z,a,b\n1,90,5,7\n2,91,4,9\n3,90,6,8\n", ["a", "b"], [90, 91, 90]),
        ("nm,400,500,600\ncm-1,25000,20000,16667\na,5,4,6\nb,7,9,8\n", ["a", "b"], [400, 500, 600]),
        ("compound,1,2\nala,5,7\ncit,4,9\nlac,6,8\nSource: us\n", ["1", "2"], [1, 2, 3]),
        (",S1,S2\n132.1,6,8\n90.05,5,7\n104.2,4,9\n", ["S1", "S2"], [90.05, 104.2, 132.1]),
        ("Proband,score,class,ala,cit,lac\n11,3,x,5,4,6\n12,1,y,7,9,8\n", ["11", "12"], [1, 2, 3]),
        (
            "Sample / wavelength (nm);1000;1250;2000\nSample / wavenumber (cm-1);10000;8000;5000\n"
            "oil a;5;4;6\noil b;7;9;8\n",
            ["oil a", "oil b"],
            [1000, 1250, 2000],
        ),
        (
            "ppm,3.5,2.5,1.5\nFrequency in Hz,448,320,192\na,5,4,6\nb,7,9,8\n",
            ["a", "b"],
            [3.5, 2.5, 1.5],
        ),
        (
            "nm,Energy (eV),a,b\n400,3.1,5,7\n500,2.5,4,9\n600,2.1,6,8\n",
            ["a", "b"],
            [400, 500, 600],
        ),
        (
            "16.5\t14.5\t12.5\tmap_x\tFilename\t12.0 - 16.0\t99\nc\tc\tc\tc\tstring\tc\tc\n"
            "\t\t\tmeta\tmeta\tmeta\tmeta\n5\t4\t6\t0\tf1\t3.1\t1\n7\t9\t8\t1\tf2\t3.3\t2\n",
            ["f1", "f2"],
            [16.5, 14.5, 12.5],
        ),
        ("id,16.5,14.5,12.5,12.0 - 16.0\na,5,4,6,15\nb,7,9,8,24\n", ["a", "b"], [16.5, 14.5, 12.5]),
        ("id,x,y,1.5,2.5,3.5\n1,0,0,5,4,6\n2,0,1,7,9,8\n", ["1", "2"], [1.5, 2.5, 3.5]),
    ],
)
def test_what_stands_beside_the_spectra_is_not_taken_for_them(tmp_path, table, ids, axis):
    cohort = read(tmp_path, table)
    assert (cohort.ids, cohort.axis.tolist(), cohort.x.tolist()) == (ids, axis, X)


@pytest.mark.parametrize(
    "table",
    [
        "m/z\tIntensity\tResolution\tCharge\tNoise\n200.5\t41\t9\t1\t3\n202.5\t38\t8\t1\t4\n"
        "204.5\t77\t7\t2\t5\n",
        "m/z,time,Intens.,SN,Quality Fac.,Area\n200.5,1,41,9,1,3\n202.5,2,38,8,1,4\n"
        "204.5,3,77,7,2,5\n",
        "Peak,ppm,Hz,Intensity (a.u.),Width\n1,200.5,401,41,9\n2,202.5,405,38,8\n"
        "3,204.5,409,77,7\n",
        "nm,Dark,Reference,Absorbance\n200.5,1,90,41\n202.5,2,91,38\n204.5,1,95,77\n",
        "#Exposure=\t2\n#Name=\tquartz\n#Gain=\t1\n#Hole\t300\n#Date=\t03.04.2025 11:20\n"
        "200.5\t41\n202.5\t38\n204.5\t77\n",
        "X,Y,Wave,Intensity\n0,0,200.5,41\n0,0,202.5,38\n0,0,204.5,77\n",
        "#Wave\t\t#Intensity\n200.5\t41\n202.5\t38\n204.5\t77\n",
        b"# lamp at 40 \xb0C\n200.5 41\n202.5 38\n204.5 77\n; 5 \xb5m\n",
        b"Lamp at 40 \xb0C\nnm,y\n200.5,41\n202.5,38\n204.5,77\n",
    ],
)
def test_one_spectrum_stays_one(tmp_path, table):
    cohort = read(tmp_path, table)
    assert (cohort.ids, cohort.axis.tolist()) == (["t"], [200.5, 202.5, 204.5])
    assert cohort.x.tolist() == [[41, 38, 77]]
    assert "spectra in columns; points 200.5, 202.5, 204.5" in cohort.summary


@pytest.mark.parametrize("turn", [str, turned], ids=["rows", "columns"])
def test_a_repeated_axis_value_is_averaged_aloud(tmp_path, turn):
    cohort = read(
        tmp_path, turn("id,4.1,3.2,2.3,2.3,1.4,0.5\na,30,34,51,49,37,31\nb,1,2,3,5,6,7\n")
    )
    assert cohort.axis.tolist() == [4.1, 3.2, 2.3, 1.4, 0.5] and "averaged" in cohort.notes
    assert cohort.x.tolist() == [[30, 34, 50, 37, 31], [1, 2, 4, 6, 7]]


def points(*keys):
    return [
        [*key, wave, (7 * i + k) % 11 + 0.5]
        for k, key in enumerate(keys)
        for i, wave in enumerate(WAVES)
    ]


@pytest.mark.parametrize(
    "rows",
    [
        points((0.5, 4.5), (2.5, 4.5)),
        points((0, 0), (0, 1), (1, 0)),
        points((1,), (2,), (3,)),
        points(("a",), ("b",)),
        [["#X", "", "#Y", "", "#Wave", "", "#Intensity"], *points((0.5, 4.5), (2.5, 4.5))],
        [["x", "y", "Welle", "Wert"], *points((0.5, 4.5), (2.5, 4.5))],
        [
            ["oil", "class", "nm", "value", "sd"],
            *([*row, 1] for row in points(("a", "x"), ("b", "y"))),
        ],
        [["oil", "nm", "value"], *sorted(points(("a",), ("b",)), key=lambda row: row[1])],
        [["file", "m/z", "counts"], ["a", 90.1, 5], ["a", 95.3, 4], ["b", 90.2, 6], ["b", 99, 1]],
    ],
)
def test_a_long_table_is_refused_as_such(tmp_path, rows):
    path = save(tmp_path, "t.txt", text(rows, "\t"))
    assert "long table" in refusal(tmp_path, path, "--bin-width", "1")


def test_a_long_table_is_read_once_it_is_pivoted(tmp_path):
    rows = points(("a",), ("b",))
    assert "pivot it" in refusal(tmp_path, save(tmp_path, "t.csv", text(rows)))
    spectra = {key: [row[2] for row in rows if row[0] == key] for key in "ab"}
    cohort = read(tmp_path, text([["id", *WAVES], *([key, *x] for key, x in spectra.items())]))
    assert cohort.x.tolist() == list(spectra.values())


@pytest.mark.parametrize("error", ["#N/A", "#REF!", "#WERT!", "#NAME?", "Err:502"])
def test_a_spreadsheets_error_is_no_label(tmp_path, error):
    rows = [["id", "class", 1, 2], ["a", "GL", 5, 4], ["b", error, 7, 9]]
    said = refusal(tmp_path, workbook(tmp_path / "b.xlsx", data=rows))
    assert f"cell B3: '{error}' is a spreadsheet's error" in said
    assert "line 2, column 3" in refusal(tmp_path, save(tmp_path, "t.csv", turned(text(rows))))
    spectra = save(tmp_path, "t.csv", text([row[0], *row[2:]] for row in rows))
    sheet = save(tmp_path, "s.csv", f"id,patient\nc,{error}\na,p\nb,{error}\n")
    assert "s.csv: line 4, column 2" in refusal(tmp_path, spectra, "--samples", sheet)
    save(tmp_path, "s.csv", f"id,patient\nc,{error}\na,p\nb,q\n")
    assert imported(tmp_path, spectra, "--samples", sheet).labels["patient"] == ["p", "q"]


def test_a_workbooks_escapes_are_decoded(tmp_path):
    plain, path = workbook(tmp_path / "plain.xlsx", data=ROWS), tmp_path / "b.xlsx"
    with zipfile.ZipFile(plain) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            part = old.read(name).replace(b">GL<", b">GL_x000D_\n<")
            new.writestr(name, part.replace(b">NO<", b">_x00e9__x005F_x0041_ _x41_<"))
    assert imported(tmp_path, path).labels["class"] == ["é_x0041_ _x41_", "GL", "NA", "GL"]


@pytest.mark.parametrize("turn", [str, turned], ids=["rows", "columns"])
def test_the_class_in_other_words_is_no_feature(tmp_path, turn):
    x = np.random.default_rng(2).integers(5, 99, (10, 3)).tolist()
    rows = [
        [f"P{i}_baseline", "ab"[i % 2], i % 2, own[0], 7 * (i % 2), *own[1:], 1 + i % 2]
        for i, own in enumerate(x)
    ]
    head = ["id", "class", "relapse", "ala", "outcome", "cit", "lac", "arm"]
    cohort = read(tmp_path, turn(text([head, *rows])))
    assert (cohort.features, cohort.x.tolist()) == (["ala", "cit", "lac"], x)
    assert "relapse, outcome and arm" in cohort.notes
