"""Text tables and workbooks, as people really save them."""

import datetime
import gzip
import hashlib
import zipfile

import numpy as np
import openpyxl
import pytest
from harness import spectrial, write_cohort
from importing import imported, refusal, save

IDS, CLASSES = ["007", "7", "1E3", "C1-02"], ["NO", "GL", "NA", "GL"]
AXIS = [3.2, 3.0, 2.0, 1.3]
X = [[1, 1, 2, 0], [2, 0.5, 0.25, -1.5], [1.5, 0.5, 0.5, -0.25], [1200.5, 3, 7, 4]]
ROWS = [["id", "class", *AXIS], *([i, c, *x] for i, c, x in zip(IDS, CLASSES, X, strict=True))]
COLUMNS = [["Sample", *IDS], ["Label", *CLASSES], *map(list, zip(AXIS, *X, strict=True))]


def text(rows, separator=",", end="\n", cell=str):
    return "".join(separator.join(map(cell, row)) + end for row in rows)


def with_comma(value):
    return str(value).replace(".", ",")


def check(cohort):
    assert (cohort.ids, cohort.labels["class"]) == (IDS, CLASSES)
    assert (cohort.axis.tolist(), cohort.x.tolist()) == (AXIS, X)


SAVINGS = {
    "plain": text,
    "tabs": lambda rows: text(rows, "\t"),
    "aligned spaces": lambda rows: text(rows, " ", cell=lambda value: f"{value:>8}"),
    "windows": lambda rows: "\ufeff" + text(rows, end="\r\n"),
    "old mac": lambda rows: text(rows, end="\r"),
    "no last line end": lambda rows: text(rows)[:-1],
    "quotes": lambda rows: text(rows, ", ", cell=lambda value: f'"{value}"'),
    "european": lambda rows: text(rows, ";", cell=with_comma) + ";;;;\n",
    "european with spaces": lambda rows: text(rows, " ", cell=with_comma),
    "quoted decimal commas": lambda rows: text(rows, cell=lambda value: f'"{with_comma(value)}"'),
    "sep line": lambda rows: "sep=|\n" + text(rows, "|"),
    "titles": lambda rows: 'Export; 5" tubes\nDate,2024-01-31\n,,,\n' + text(rows),
    "comments": lambda rows: "# by A, B\n#x\n" + text(rows) + "; the end\n",
    "gaps": lambda rows: text(rows, end=",\n \n"),
    "offset": lambda rows: "\n" + text([["", *row] for row in rows]),
    "footnote": lambda rows: text(rows) + "Source: our archive\n",
    "typography": lambda rows: text(rows, "\t").replace("\t-", "\t\u2212").replace("1200", "1,200"),
    "reversed": lambda rows: text([row[::-1] for row in rows]),
    "remarks": lambda rows: text([[*rows[0], "Remarks"], *([*r, '"a,\nb"'] for r in rows[1:])]),
    "gzip": lambda rows: (
        gzip.compress(text(rows[:2]).encode()) + gzip.compress(text(rows[2:]).encode())
    ),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("rows", [ROWS, COLUMNS], ids=["rows", "columns"])
def test_every_saving_gives_the_same_cohort(tmp_path, rows, saving):
    cohort = imported(tmp_path, save(tmp_path, "t.dat", SAVINGS[saving](rows)))
    if saving == "reversed" and rows is ROWS:
        cohort.axis, cohort.x = cohort.axis[::-1], cohort.x[:, ::-1]
    elif saving == "reversed":
        cohort.ids, cohort.x = cohort.ids[::-1], cohort.x[::-1]
        cohort.labels["class"].reverse()
    check(cohort)


@pytest.mark.parametrize(
    ("heads", "axis", "units"),
    [
        ("ppm_3.21,ppm_0.5,ppm_-0.5", [3.21, 0.5, -0.5], "ppm"),
        ("X3.21,X0.5,X.0.5", [3.21, 0.5, -0.5], "ppm"),
        ("x100_5,x101,x101_5", [100.5, 101, 101.5], "1"),
        ("mz-100,mz-101,mz-102", [100, 101, 102], "m/z"),
        ("900 nm,902 nm,904 nm", [900, 902, 904], "nm"),
        ("V1,V2,V3", [1, 2, 3], "1"),
        ("1.0-0.5,0.5 .. 0.0,0.0--0.5", [0.75, 0.25, -0.25], "1"),
    ],
)
def test_axis_headings_give_their_values(tmp_path, heads, axis, units):
    table = f"Sample ID,age,{heads},week1,DIAGNOSIS,Subject,center\na,61,5,4,6,9,GL,p,Bern\n"
    cohort = imported(tmp_path, save(tmp_path, "t.csv", table))
    assert (cohort.axis.tolist(), cohort.x.tolist(), cohort.units) == (axis, [[5, 4, 6]], units)
    assert cohort.labels == {"class": ["GL"], "patient": ["p"], "centre": ["Bern"]}
    assert "age and week1" in cohort.notes


@pytest.mark.parametrize(
    ("table", "ids", "axis"),
    [
        ('"X1.5" "X2.5" "X3.5"\n"a" 5 4 6\n"b" 7 9 8\n', ["a", "b"], [1.5, 2.5, 3.5]),
        (",1.5,2.5,3.5\n0,5,4,6\n1,7,9,8\n", ["0", "1"], [1.5, 2.5, 3.5]),
        ("# id,1.5,2.5,3.5\n1,5,4,6\n2,7,9,8\n", ["1", "2"], [1.5, 2.5, 3.5]),
        ("id,1,2,3\n1,5,4,6\n2,7,9,8\n", ["1", "2"], [1, 2, 3]),
        ("id,3,1,2\n#1,6,5,4\n#2,8,7,9\n", ["#1", "#2"], [1, 2, 3]),
        (
            "id,1,2,3\nname,au,au,au\na,5,4,6\nid,1,2,3\nb,7,9,8\nTotal,12,13,14\n",
            ["a", "b"],
            [1, 2, 3],
        ),
        ("id,1,2,3\na,5,4,6\nMean,5,4,6\nID,1.0,2.0,3.0\nSD,7,9,8\n", ["a", "SD"], [1, 2, 3]),
        ("id,1,2,3\na,5,4,6\nb,7,9,8\nMean,6,6.5,7\nSD,1,2.5,1\n", ["a", "b"], [1, 2, 3]),
        ("class,id,1,2,3\nSD,a,5,4,6\nAverage,b,7,9,8\nTotal,,12,13,14\n", ["a", "b"], [1, 2, 3]),
        ("ppm,GL,NO,Mean,SD\n3,5,7,6,1\n2,4,9,6.5,2.5\n1,6,8,7,1\n", ["GL", "NO"], [3, 2, 1]),
        ("id,RT,IM\nclass,GL,MM\n3,5,7\n2,4,9\n1,6,8\n", ["RT", "IM"], [3, 2, 1]),
        ("class,GL,GL\n3,5,7\n2,4,9\n1,6,8\n", ["t:1", "t:2"], [3, 2, 1]),
        ("ppm,a,ppm,b\n3,5,3,7\n2,4,2,9\n1,6,1,8\n", ["a", "b"], [3, 2, 1]),
        ("No.,a,b,Hz,ppm\n1,5,7,384,3\n2,4,9,256,2\n3,6,8,128,1\n", ["a", "b"], [3, 2, 1]),
        ("m/z,a,b,Relative\n90,5,7,78\n91,4,9,100\n92,6,8,89\n", ["a", "b"], [90, 91, 92]),
        ("id,p53,1,age,2,3,1p19q\na,0,5,61,4,6,1\nb,1,7,47,9,8,0\n", ["a", "b"], [1, 2, 3]),
        ("a,GL,5,4,6\nb,GL,7,9,8\n", ["a", "b"], [1, 2, 3]),
        (",s1,s2\n1100,5,7\n1102,4,9\n1104,6,8\n", ["s1", "s2"], [1100, 1102, 1104]),
        (",ppm,1,2\n0,3,5,7\n1,2,4,9\n2,1,6,8\n", ["1", "2"], [3, 2, 1]),
        ("feature,mz,rt,a,b\nF1,90,1,5,7\nF2,91,2,4,9\nF3,95,2,6,8\n", ["a", "b"], [90, 91, 95]),
        ('"a" "b" "rt"\n"1.5" 5 7 1\n"2.5" 4 9 1\n"3.5" 6 8 1\n', ["a", "b"], [1.5, 2.5, 3.5]),
    ],
)
def test_the_habits_of_other_programs_are_understood(tmp_path, table, ids, axis):
    cohort = imported(tmp_path, save(tmp_path, "t.csv", table))
    assert (cohort.ids, cohort.axis.tolist(), cohort.x.tolist()) == (
        ids,
        axis,
        [[5, 4, 6], [7, 9, 8]],
    )


@pytest.mark.parametrize(
    ("table", "setting", "value", "x"),
    [
        ("1.5,5,7\n2.5,4,9\n3.5,6,8\n", "layout", "columns", [[5, 4, 6], [7, 9, 8]]),
        ("0.5 1\n-0.3 2\n0.1 3\n", "layout", "columns", [[2, 3, 1]]),
        ("a,1,2,3\nb,4,5,6\n", "header", "no", [[1, 2, 3], [4, 5, 6]]),
        ("id\t1\t2\na\t1,234\t2\n", "decimal", "comma", [[1.234, 2]]),
        ("id\t1\t2\na\t1,234\t2\n", "decimal", "point", [[1234, 2]]),
        ("id,age,NAA,Cho\na,61,5,4\n", "point-columns", "NAA..Cho", [[5, 4]]),
        (
            "a,61,1.5,0.5,2.5\nb,47,2.5,1.5,3.5\nc,52,1,0.5,2\n",
            "point-columns",
            "4..5",
            [[0.5, 2.5], [1.5, 3.5], [0.5, 2]],
        ),
        ("id,label,diagnosis,1,2\na,x,GL,5,4\n", "class-column", "diagnosis", [[5, 4]]),
        ("id,date,1,2\na,01/02/2024,5,4\n", "date-order", "day-first", [[5, 4]]),
        ("id,1,2\nJosé,5,4\n".encode("cp1252"), "encoding", "windows-1252", [[5, 4]]),
        ("id\t1\t2\nJosé\t5\t4\n".encode("utf-16"), "encoding", "UTF-16", [[5, 4]]),
        ("id,1,2\na,1,2\nb,2,NaN\nc,3,7\n", "missing", "zero", [[1, 2], [2, 0], [3, 7]]),
        ("id,1,2\na,1,2\nb,2,\nc,3,7\n", "missing", "drop-point", [[1], [2], [3]]),
    ],
)
def test_what_is_open_is_refused_until_the_named_setting_decides(
    tmp_path, table, setting, value, x
):
    path = save(tmp_path, "t.csv", table)
    assert f"`{setting}`" in refusal(tmp_path, path)
    assert imported(tmp_path, path, f"--{setting}", value).x.tolist() == x


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("id,1,2\na,1,2\nb,2,NaN\n", "line 3, column 3: spectrum b at 2: the value is missing"),
        ("id,1,2\na,1,high\n", "line 2, column 3: spectrum a at 2: 'high' is not a finite number"),
        ("id,1,2\na,1e999,2\n", "'1e999' is not a finite number"),
        ('id,1,2,3\n"a\na",1,2,3\nb,1,2\n', "line 4: 3 cells, but the header has 4"),
        ("id,1,2,3\na,1,2,3\nb,1,2,3,4\nc,3,2,1\n", "line 3: 5 cells, but the header has 4"),
        ("id,1,,3\na,1,2,3\n", "line 2, column 3: a number in a column that has no heading"),
        ("id,#REF!,2,3\na,1,2,3\n", "line 1, column 2: '#REF!' is not an axis value"),
        ("ppm,a,b\n3,1,2\ntwo,1,2\n1,1,2\n", "line 3, column 1: 'two' is not an axis value"),
        ("1,5\n#DIV/0!,4\n3,6\n", "line 2, column 1: '#DIV/0!' is not an axis value"),
        ("ppm,y\n,1.5\n2,1\n1,3\n", "line 2, column 1: '' is not an axis value"),
        ("ppm,a,b\n,1.5,2\n2,1,2\n1,1,2\n", "line 2, column 1: '' is not an axis value"),
        ("id,1,2,3\na,5,4,6\nid,2,3,4\nb,7,9,8\n", "line 3: a second header, unlike the first"),
        ("id,V1,V2,V3\nppm,3,2,1\na,5,4,6\n", "line 2: a second header"),
        ("ppm,a,ppm,b\n3,5,3.5,7\n2,4,2.5,9\n1,6,1.5,8\n", "line 1, column 3: a second axis"),
        ("id,mz,counts\n1,7,5\n1,8,4\n2,7,6\n2,8,9\n", "line 1, column 1: the spectra stand one"),
        ("id,1,2,2\na,1,2,3\n", "points 2 and 3 have the same axis value"),
        ("id;1;2\na;0,5;1,5\nb;2.5;1,5\n", "'2.5' has another decimal mark"),
        ("id,1,2\na,1,2\n,3,4\n", "line 3, column 1: the id is blank"),
        ("id,1,2\na,1,2\na,3,4\n", "repeated ids"),
        ("id,patient,1,2\na,p,1,2\nb,,3,4\n", "patient is blank, though others have one: b"),
        ("id,date,1,2\na,2024-02-30,1,2\n", "line 2, column 2: '2024-02-30' is not a date"),
        ("id,date,1,2\na,13/01/2024,1,2\nb,01/13/2024,1,3\n", "in another order than the rest"),
        ("id,1,2\n", "holds no spectra"),
        ("Dear colleague,\nhere they are.\n", "holds no spectra"),
        ("", "is empty"),
        (b"\x7fELF\0\0\0", "binary file of no known format"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "old XLS workbook"),
        (gzip.compress(text(ROWS).encode(), mtime=0)[:-9], "cut short"),
    ],
)
def test_a_fault_is_refused_with_its_place_and_cause(tmp_path, table, message):
    said = refusal(tmp_path, save(tmp_path, "t.csv", table))
    assert message in said and "t.csv: " in said


@pytest.mark.parametrize("turned", [False, True], ids=["rows", "columns"])
@pytest.mark.parametrize(
    ("point", "typo"),
    [(0, "4.0o"), (0, "ca. 4.0"), (0, "40"), (0, "0.4"), (1, "39"), (10, "3.O"), (10, "three"),
     (10, "30"), (10, "3.0 ppm"), (10, "03-Jan"), (19, "2..1"), (19, "Z.1"), (19, "0.21")],
)
def test_a_slip_in_one_axis_value_is_refused_by_its_cell(tmp_path, turned, point, typo):
    axis = [f"{4 - i / 10:.1f}" for i in range(20)]
    axis[point] = typo
    rows = [["ppm" if turned else "id", *axis], ["a", *(i % 7 for i in range(20))]]
    path = save(tmp_path, "t.csv", text(zip(*rows, strict=True) if turned else rows))
    place = f"line {point + 2}, column 1" if turned else f"line 1, column {point + 2}"
    assert f"{place}: '{typo}' is " in refusal(tmp_path, path)


@pytest.mark.parametrize(
    "axis",
    [[*range(10), 14], [0, 1, *range(12, 40)], [*range(4), *range(5, 20)],
     [0.9, 1.3, 1.47, 2.02, 2.35, 3.21, 3.26, 3.43, 3.78]],
    ids=["gap before the last", "gap after the second", "one bin removed", "picked peaks"],
)
def test_an_uneven_axis_in_order_is_no_slip(tmp_path, axis):
    path = write_cohort(tmp_path / "t.csv", np.ones((1, len(axis))), axis)
    assert imported(tmp_path, path).axis.tolist() == axis


@pytest.mark.parametrize(
    ("heading", "stem"), [("Ki.67", "X"), ("pT2", "ppm_"), ("Na", ""), ("# scans", "")]
)
def test_a_measurement_beside_the_points_is_no_slip(tmp_path, heading, stem):
    table = f"id,{heading},{stem}3.5,{stem}3.0,{stem}2.5\na,12,5,4,6\nb,30,7,9,8\n"
    assert imported(tmp_path, save(tmp_path, "t.csv", table)).axis.tolist() == [3.5, 3, 2.5]


def test_a_slip_after_a_headings_prefix_is_refused(tmp_path):
    path = save(tmp_path, "t.csv", "id,X3.o,X2.5,X2.0,X1.5\na,5,4,6,1\n")
    assert "'X3.o' is not an axis value" in refusal(tmp_path, path)


@pytest.mark.parametrize("heading", ["Patient ID (anonymised)", "anon_patient_id", "Pt ID", "MRN"])
def test_patients_are_found_under_a_clinics_headings(tmp_path, heading):
    table = f"id,{heading},Diagnosis (WHO 2021),Sample (mg),1,2\na,p,GL,3,5,4\nb,p,GL,2,7,9\n"
    labels = imported(tmp_path, save(tmp_path, "t.csv", table)).labels
    assert labels == {"class": ["GL", "GL"], "patient": ["p", "p"]}


@pytest.mark.parametrize("turned", [False, True])
def test_a_bare_matrix_shows_its_layout_by_its_axis(tmp_path, turned):
    matrix = np.r_[[np.linspace(0.5, 2, 12)], np.random.default_rng(7).random((2, 12)) + [[1], [2]]]
    np.savetxt(tmp_path / "t.txt", matrix.T if turned else matrix)
    cohort = imported(tmp_path, tmp_path / "t.txt")
    assert np.array_equal(np.r_[[cohort.axis], cohort.x], matrix)


def test_the_first_faults_are_listed_and_the_rest_counted(tmp_path):
    path = save(tmp_path, "t.csv", "id,1,2\n" + "".join(f"s{i},1,x{i}\n" for i in range(25)))
    said = refusal(tmp_path, path)
    assert said.count("t.csv: line") == 10 and "25 faults in all" in said


def test_a_missing_value_outside_the_range_does_not_matter(tmp_path):
    path = save(tmp_path, "t.csv", "id,1,2,3\na,,5,4\n")
    assert imported(tmp_path, path, "--range", "2..3").x.tolist() == [[5, 4]]


def test_units_can_be_given_where_the_file_has_none(tmp_path):
    assert (
        imported(tmp_path, save(tmp_path, "t.csv", text(ROWS)), "--axis-units", "eV").units == "eV"
    )


def test_a_column_named_by_number_gives_up_its_other_role(tmp_path):
    path = save(tmp_path, "t.csv", "id,date,date,8,9\na,GL,x,5,4\n")
    assert imported(tmp_path, path, "--class-column", "2").labels == {"class": ["GL"]}


def test_a_named_column_must_exist(tmp_path):
    path = save(tmp_path, "t.csv", text(ROWS))
    assert "no input has such a column" in refusal(tmp_path, path, "--patient-column", "Proband")


def test_dates_in_any_spelling_become_iso(tmp_path):
    spellings = [
        "2024-02-01",
        "2024/2/1 10:30",
        "2024-02-01T23:59:00Z",
        "1.2.2024",
        "01.02.24",
        "1 Feb 2024",
        "01-FEB-24",
        '"Thursday, February 1st, 2024"',
        "20240201",
        "45323.75",
        "739283",
        "01/02/2024",
        "13/02/2024",
        "NA",
    ]
    rows = [["id", "date", 1, 2], *([i, date, 1, i] for i, date in enumerate(spellings))]
    dates = imported(tmp_path, save(tmp_path, "t.csv", text(rows))).labels["date"]
    assert dates == ["2024-02-01"] * 12 + ["2024-02-13", ""]


def test_spellings_of_one_class_or_patient_are_joined_aloud(tmp_path):
    table = "id,class,patient,1,2\na,Grade II,P1,1,2\nb,grade  ii,p1,1,3\nc,Grade II,P1,1,4\n"
    cohort = imported(tmp_path, save(tmp_path, "t.csv", table))
    assert cohort.labels == {"class": ["Grade II"] * 3, "patient": ["P1"] * 3}
    assert "'grade  ii' as 'Grade II'" in cohort.notes


def test_a_row_that_is_commented_out_is_mentioned(tmp_path):
    cohort = imported(tmp_path, save(tmp_path, "t.csv", text(ROWS).replace("1E3", "#1E3")))
    assert cohort.ids == ["007", "7", "C1-02"] and "line 4" in cohort.notes


def test_cohort_nc_keeps_every_bit_and_the_history(tmp_path):
    rng = np.random.default_rng(1)
    x = rng.normal(size=(30, 50)) * 10.0 ** rng.integers(-40, 40, size=(30, 50))
    axis = [f"{mode}_{100.125 + i}" for mode in ("neg", "pos") for i in range(25)]
    table = write_cohort(tmp_path / "t.csv", x, axis, batch=["1", "01"] * 15, age=range(30))
    table.write_text("# simulated, for a test\n" + table.read_text().replace("'", ""))
    direct = imported(tmp_path, table)
    spectrial("import", table, "--out", tmp_path / "cohort.nc")
    again = imported(tmp_path, tmp_path / "cohort.nc")
    assert hashlib.sha256(table.read_bytes()).hexdigest() in direct.attributes["input_sha256"]
    assert np.array_equal(again.x, x) and again.labels == direct.labels
    assert again.labels["batch"] == ["1", "01"] * 15
    assert (again.units, again.attributes["positive_start"]) == ("m/z", "25")
    assert again.attributes["simulated"] == "yes" and "age" in again.notes
    assert np.array_equal(imported(tmp_path, table, "--polarity", "positive").x, x[:, 25:])


def test_threads_change_neither_values_nor_messages(tmp_path):
    x = np.random.default_rng(8).integers(-999, 999, (300, 1000))
    path = write_cohort(tmp_path / "t.csv", x)
    assert np.array_equal(imported(tmp_path, path, "--threads", "4").x, x)
    path.write_text(path.read_text().replace(",777,", ",x,"))
    assert refusal(tmp_path, path, "--threads", "4") == refusal(tmp_path, path, "--threads", "1")


def test_a_large_file_has_the_right_digest(tmp_path):
    path = save(tmp_path, "t.csv", "# padding\n" * 200_000 + text(ROWS))
    assert (
        hashlib.sha256(path.read_bytes()).hexdigest()
        in imported(tmp_path, path).attributes["input_sha256"]
    )


def test_import_replaces_nothing_but_an_earlier_cohort(tmp_path):
    table, other = save(tmp_path, "t.csv", text(ROWS)), save(tmp_path, "other.csv", "precious")
    out = tmp_path / "cohort.nc"
    for _ in range(2):
        spectrial("import", table, "--out", out)
    for source, target in ((table, table), (table, other), (out, out)):
        before = target.read_bytes()
        spectrial("import", source, "--out", target, status=2)
        assert target.read_bytes() == before


def workbook(path, epoch=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    book.epoch = epoch or book.epoch
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("rows", [ROWS, COLUMNS], ids=["rows", "columns"])
def test_the_table_in_a_workbook_is_found(tmp_path, rows):
    placed = [["Our cohort"], [], *([None, *row] for row in rows)]
    check(imported(tmp_path, workbook(tmp_path / "b.xlsx", notes=[["Read me", 2024]], data=placed)))


def test_two_tables_in_a_workbook_need_a_choice(tmp_path):
    path = workbook(tmp_path / "b.xlsx", first=[["id", 1, 2], ["a", 3, 4]], second=ROWS)
    assert "first and second" in refusal(tmp_path, path)
    check(imported(tmp_path, path, "--sheet", "second"))


def test_a_workbook_may_hold_its_own_sample_sheet(tmp_path):
    path = workbook(
        tmp_path / "b.xlsx",
        samples=[row[:2] for row in ROWS],
        spectra=[[row[0], *row[2:]] for row in ROWS],
    )
    check(imported(tmp_path, path, "--samples", path))


@pytest.mark.parametrize("epoch", [None, datetime.datetime(1904, 1, 1)])
def test_workbook_dates_follow_its_date_system(tmp_path, epoch):
    rows = [["id", "date", 1, 2], ["a", datetime.datetime(2024, 2, 1, 18), 5, 4]]
    cohort = imported(tmp_path, workbook(tmp_path / "b.xlsx", epoch, data=rows))
    assert cohort.labels["date"] == ["2024-02-01"]


def test_a_blank_in_a_workbook_is_named_by_its_cell(tmp_path):
    path = workbook(tmp_path / "b.xlsx", data=[["id", *range(30)], ["a", *range(29)]])
    assert "sheet 'data', cell AE2: spectrum a at 29: the value is missing" in refusal(
        tmp_path, path
    )


def with_sheet_xml(folder, xml):
    original, path = workbook(folder / "plain.xlsx", data=ROWS), folder / "made.xlsx"
    with zipfile.ZipFile(original) as old, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, xml if "worksheets" in name else old.read(name))
    return path


def test_prefixes_text_runs_and_formulas_are_read(tmp_path):
    xml = """<x:w xmlns:x="x"><x:row><x:c t="str"><x:v>id</x:v></x:c><x:c><x:v>1</x:v></x:c>
      <x:c><x:v>2</x:v></x:c></x:row><x:row r="5"><x:c t="inlineStr"><x:is><x:r><x:t>a &amp;</x:t>
      </x:r><x:r><x:t> "b"</x:t></x:r><x:rPh><x:t>no</x:t></x:rPh></x:is></x:c>
      <x:c><x:f>2+3</x:f><x:v>5</x:v></x:c><x:c t="str"><x:v>4</x:v></x:c></x:row></x:w>"""
    cohort = imported(tmp_path, with_sheet_xml(tmp_path, xml))
    assert (cohort.ids, cohort.x.tolist()) == (['a & "b"'], [[5, 4]])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: '<!DOCTYPE w [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><w>&b;</w>', "DOCTYPE"),
        (lambda: "<w>" * 100, "nested deeper"),
        (lambda: '<w><row><c r="A99999999"><v>1</v></c></row></w>', "beyond the rows or columns"),
        (lambda: '<w><row><c t="s"><v>99</v></c></row></w>', "text that is missing"),
        (lambda: "<w><row><c><v>1</v>", "cut short"),
        (lambda: "<w>" + " " * (120 << 20) + "</w>", "grows beyond the limit"),
    ],
)
def test_a_hostile_worksheet_is_refused(tmp_path, make, message):
    assert message in refusal(tmp_path, with_sheet_xml(tmp_path, make()))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: gzip.compress(b"0" * (8 << 20)) * 1000, "inflates to more than"),
        (lambda: b"1," * 2_100_000, "limit of 2000000 cells"),
        (lambda: b"\n" * 10_000_100 + b"1,2", "limits are 10000000 lines"),
        (
            lambda: b"id" + b"".join(b",%d" % i for i in range(10**5)) + b"\na,1,2" * 10**5,
            "header has 100001",
        ),
    ],
)
def test_a_table_past_the_limits_is_refused(tmp_path, make, message):
    assert message in refusal(tmp_path, save(tmp_path, "t.csv", make()))
