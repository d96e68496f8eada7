from datetime import time, timedelta

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

import pyhyperopt as ph

VALUES = np.random.default_rng(0).uniform(-3000, 3000, (30, 3)).round(2)
LABELS = ["yes", "None"] * 15
ROWS = [[*map(str, row), label] for row, label in zip(VALUES, LABELS, strict=True)]


def text(sep=",", rows=ROWS, header=("a", "b", "c", "y")):
    return "".join(sep.join(row) + "\n" for row in [header, *rows] if row)


def changed(cell):
    return text(rows=[*ROWS[:4], [cell, *ROWS[4][1:]], *ROWS[5:]])


def read(folder, content, name="t.csv", **options):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return ph.read_table(folder / name, **{"target": "y"} | options)


def assert_clean(data):
    assert data.columns == ["a", "b", "c"]
    np.testing.assert_allclose(data.X.to_numpy(float), VALUES)
    assert list(data.y) == LABELS


GROUPED = [[*(f"{v:,}" for v in row), label] for row, label in zip(VALUES, LABELS, strict=True)]
NUMBERED = [[str(number), *row] for number, row in enumerate(ROWS, 1)]
SAVED = {
    "clean": text(),
    "tabs": text("\t"),
    "decimal commas": text(";").replace(".", ","),
    "thousands": text("\t", GROUPED),
    "thousands with points": text(";", GROUPED).translate(str.maketrans(".,", ",.")),
    "mark and CRLF": "\ufeff" + text().replace("\n", "\r\n"),
    "blank rows": "\n" + text().replace("yes\n", "yes\n\n,,,\n"),
    "title": "Results, by site\n\n" + text(),
    "spaces": text(" , ").replace("\n", " \n"),
    "trailing separator": text().replace("\n", ",\n"),
    "index": text(rows=NUMBERED, header=("", "a", "b", "c", "y")),
    "row names of R": text(rows=NUMBERED),
    "totals and notes": text() + "Total,1,2,\n\nSource: the lab\n",
    "mean and deviation": text() + "Mean,1,2,\nSD,3,4,\n",
    "maximum": text() + f"Max,{VALUES[:, 1].max()},{VALUES[:, 2].max()},\n",
    "currency codes": text(rows=[[f"EUR {a}", *rest] for a, *rest in ROWS]),
    "units with digits": text(rows=[[f"{a} mg/m2", *rest] for a, *rest in ROWS]),
    "header again": text(rows=ROWS[:9]) + text(rows=ROWS[9:]),
}


@pytest.mark.parametrize("way", SAVED)
def test_csv_as_people_save_it(tmp_path, way):
    assert_clean(read(tmp_path, SAVED[way]))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (changed("oops"), "'oops' in row 6"),
        (changed("5 kg"), "'5 kg' in row 6"),
        (changed("1,2"), "Row 6 has 5 cells"),
        ("a,b,y\n1,2,u,4\n3,4,v\n5,6,u\n", "Row 2 has 4 cells"),
        (text(rows=[*ROWS[:4], ROWS[4][:3], *ROWS[5:]]), "Row 6 has 3 cells"),
        (text(header=()), "header_row=0"),
        (text(header=("a", "y", "c", "y")), "Several columns"),
        ("a;b;y\n1.234;2;u\n5.678;3;v\n", "decimal=','"),
        (text().replace("yes", "s\u00ed").encode("cp1252"), "encoding='cp1252'"),
        ('a,b,y\n1,2,u\n1,"v,u\n2,v,u\n3,"v,w\n', "quote in row 3"),
        ("a,b,y\n", "no rows"),
        ("pay,age,y\n757,421,22,0\n31,200,45,1\n9,050,60,1\n", "Row 2 has 4 cells"),
        ("a\tb\ty\n950\t1\tu\n1.200\t2\tv\n12.500\t3\tv\n", "decimal=','"),
        ("a,y\n" + "".join(f"{60 + i}{'kg' if i % 3 else 'lb'},u\n" for i in range(12)), "unit"),
        ("a,y\n1.2k,u\n1M,v\n40k,u\n", "'1M' in row 3 differs"),
        ("a,y\n" + "ND,u\n" * 9 + "0.2,v\n0.4,v\n", "'ND' in row 2"),
        ("a,b,y\n01/02/2024,1,u\n03/04/2024,2,v\n", "date_order='dmy'"),
        ("a,b,y\n2024-01-02,1,u\n2024-01-03,2,v\nunknown,3,v\n", "'unknown' in row 4"),
        ("a,b,y\n13/01/2024,1,u\n14/01/2024,2,v\n01/15/2024,3,v\n", "'01/15/2024' in row 4"),
        (text(header=("a", "Y", "c", "Y")), "Several columns"),
    ],
)
def test_doubt_is_refused_with_its_cause(tmp_path, content, message):
    with pytest.raises(ValueError, match=message):
        read(tmp_path, content)


@pytest.mark.parametrize("mark", ["?", "n/a", "-", "#DIV/0!", "unknown", "-999"])
def test_gaps_leave_a_column_numeric(tmp_path, mark):
    column = read(tmp_path, changed(mark), missing=["unknown", -999]).X["a"]
    assert column.dtype == float
    assert list(column.index[column.isna()]) == [6]


def test_rows_without_a_target_are_named(tmp_path):
    data = read(tmp_path, text().replace("yes", "?", 1))
    assert len(data.y) == 29
    assert data.notes == ["Left out row 2: no value for 'y'."]


def test_xlsx_with_a_title_and_several_sheets(tmp_path):
    pytest.importorskip("openpyxl")
    frame = pd.DataFrame(VALUES, columns=list("abc")).assign(y=LABELS)
    with pd.ExcelWriter(tmp_path / "t.xlsx", engine="openpyxl") as book:
        for name in ("one", "two"):
            frame.to_excel(book, sheet_name=name, startrow=2, startcol=1)
            book.sheets[name]["A1"] = "Results"
    with pytest.raises(ValueError, match="sheet='one'"):
        ph.read_table(tmp_path / "t.xlsx", "y")
    assert_clean(ph.read_table(tmp_path / "t.xlsx", "y", sheet="two"))


def test_arff_integers_are_not_cut(tmp_path):
    head = "@relation r\n@attribute a integer\n@attribute b real\n@attribute c numeric\n"
    content = head + "@attribute y {yes, None}\n@data\n" + text(header=())
    assert_clean(read(tmp_path, content, "t.arff", target=None))


def test_matrix_files(tmp_path):
    y = np.arange(30) % 2
    np.savez(tmp_path / "t.npz", X=VALUES, y=y)
    savemat(tmp_path / "t.mat", {"X": VALUES, "Y": y})
    for name in ("t.npz", "t.mat"):
        data = ph.read_table(tmp_path / name)
        np.testing.assert_array_equal(data.X, VALUES)
        np.testing.assert_array_equal(data.y, y)
    data = read(tmp_path, "1 1:2 3:4\n2 2:5\n", "t.libsvm", target=None)
    assert data.columns == ["1", "2", "3"]
    assert data.X.toarray().tolist() == [[2, 0, 4], [0, 5, 0]]


def test_pickles_are_refused(tmp_path):
    np.savez(tmp_path / "t.npz", X=VALUES, y=np.array(LABELS, object))
    with pytest.raises(ValueError, match="never loaded"):
        ph.read_table(tmp_path / "t.npz")


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("bodyfat.arff", (252, 14)),
        ("hepatitis.arff", (155, 19)),
        ("lymph.arff", (148, 18)),
        ("vote.arff", (435, 16)),
        ("colon.mat", (62, 2000)),
    ],
)
def test_published_files(shared, name, shape):
    assert ph.read_table(shared / "samples" / name).X.shape == shape


@pytest.mark.parametrize("slip", ["Yes", "YES", "yes.", "\uff59\uff45\uff53"])
def test_a_label_in_two_spellings_is_one_label(tmp_path, slip):
    data = read(tmp_path, content := text().replace("yes", slip, 1), target="Y")
    assert_clean(data)
    assert data.notes == [f"In 'y', read {slip!r} as 'yes'."]
    assert slip in set(read(tmp_path, content, categorical="y").y)


@pytest.mark.parametrize("labels", [["AA", "Aa", "aa"], ["AABB", "AaBb", "aabb"], ["a", "A"]])
def test_case_that_has_a_meaning_is_kept(tmp_path, labels):
    assert list(read(tmp_path, "a,y\n" + "".join(f"1,{each}\n" for each in labels)).y) == labels


@pytest.mark.parametrize(
    ("layout", "options"),
    [
        ("%Y-%m-%d", {}),
        ("%Y/%m/%d %H:%M", {"date_order": "dmy"}),
        ("%d.%m.%Y", {}),
        ("%d.%m.%y", {}),
        ("%d/%m/%Y", {}),
        ("%m/%d/%y %I:%M %p", {}),
        ("%d-%b-%Y", {}),
        ("%B %d, %Y", {}),
    ],
)
def test_dates_as_people_type_them(tmp_path, layout, options):
    days = pd.to_datetime(["2024-02-01", "2024-01-31", None, "2023-11-12"])
    rows = [[day, "1", "u"] for day in days.strftime(layout).fillna("n/a")]
    found = read(tmp_path, text(";", rows, ("a", "b", "y")), **options).X["a"]
    assert found.tolist() == days.tolist()


@pytest.mark.parametrize(("order", "months"), [("dmy", [2, 4]), ("mdy", [1, 3])])
def test_the_order_of_day_and_month_can_be_given(tmp_path, order, months):
    data = read(tmp_path, "a,b,y\n01/02/2024,1,u\n03/04/2024,2,v\n", date_order=order)
    assert data.X["a"].dt.month.tolist() == months


@pytest.mark.parametrize("name", ["Max", "average", "SE"])
def test_a_last_row_is_data_unless_its_numbers_sum_up_the_others(tmp_path, name):
    content = f"who,a,b,y\nAda,1,50,u\nBo,9,20,v\nCy,4,70,u\n{name},2,30,v\n"
    assert read(tmp_path, content).X["a"].tolist() == [1, 9, 4, 2]


def test_subtotals_are_known_by_their_sums(tmp_path):
    block = "x,1,20,0\nTotal,7,5,1\nx,3,40,1\nSubtotal,11,65,2\n"
    data = read(tmp_path, "kind,a,b,y\n" + 2 * block + "x,5,5,0\n")
    assert data.X["a"].tolist() == [1, 7, 3, 1, 7, 3, 5]


@pytest.mark.parametrize("mark", ["#VALUE!", "n.a.", "NA"])
def test_marks_for_a_gap_are_no_class_and_no_group(tmp_path, mark):
    content = text().replace("yes", mark, 1)
    assert set(read(tmp_path, content).y) == {"yes", "None"}
    with pytest.raises(ValueError, match="unknown group"):
        read(tmp_path, content, target="a", group="y")
    assert mark in set(read(tmp_path, content, target="a", group="y", categorical="y").groups)


def test_times_and_durations_of_a_sheet_are_numbers(tmp_path):
    book = pytest.importorskip("openpyxl").Workbook()
    book.active.append(["at", "took", "y"])
    for hour in (1, 5, 9):
        book.active.append([time(hour, 30), timedelta(days=hour), hour])
    book.save(tmp_path / "t.xlsx")
    X = ph.read_table(tmp_path / "t.xlsx", "y").X
    assert X["at"].tolist() == [5400, 19800, 34200]
    assert X["took"].dt.days.tolist() == [1, 5, 9]


def test_options_of_another_format_are_refused(tmp_path):
    with pytest.raises(ValueError, match="for xlsx files"):
        read(tmp_path, text(), sheet="one")


def test_typed_times_are_seconds_and_accents_have_one_spelling(tmp_path):
    data = read(tmp_path, "at,b,y\n9:30,1,S\u00fcd\n10:00:05,2,Su\u0308d\n")
    assert data.X["at"].tolist() == [34200, 36005]
    assert data.y.tolist() == ["S\u00fcd"] * 2
