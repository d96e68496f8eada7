import bz2
import gzip
import lzma
import sys
import zipfile
from compression import zstd
from datetime import date

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat
from scipy.sparse import issparse

import pyhyperopt as ph

PLAIN = "a,b,y\n1.5,2,u\n3,4.5,v\n"
HEAD = "@relation r\n@attribute a numeric\n@attribute 'b b' real % kg\n"
HEAD += "@attribute y {u,'v, w'}\n@data\n"
PACKERS = {"gz": gzip, "bz2": bz2, "xz": lzma, "zst": zstd}
GENES = "gene\tS1\tS2\tS3\nTP53\t1.5\t2\t3\nMAX\t4\t5\t6.5\n"


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(content, name="t.csv", *target, beside=None, **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        if beside is not None:
            (tmp_path / "labels.csv").write_text(beside)
            options["labels"] = "labels.csv"
        return ph.read_table(name, *target, **options)

    return read


def values(data):
    return (data.X.toarray() if issparse(data.X) else data.X.to_numpy(float)).tolist()


def column(read, cells, **options):
    rows = "".join(f"{cell};{place % 2}\n" for place, cell in enumerate(cells))
    return read("a;y\n" + rows, "t.csv", "y", **options).X["a"].tolist()


@pytest.mark.parametrize(("ending", "module"), PACKERS.items())
def test_packed_files(read, ending, module):
    packed = module.compress(PLAIN.encode())
    assert values(read(packed, f"t.csv.{ending}", "y")) == [[1.5, 2], [3, 4.5]]
    with pytest.raises(ValueError, match=f"cannot be read as {ending}"):
        read(packed[:-9], f"t.csv.{ending}")


def test_a_zip_must_hold_one_file(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "t.zip", "w") as archive:
        archive.writestr("in/t.csv", PLAIN)
        archive.writestr("__MACOSX/._t.csv", "")
    assert values(ph.read_table(path, "y")) == [[1.5, 2], [3, 4.5]]
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("other.csv", PLAIN)
    with pytest.raises(ValueError, match="2 files"):
        ph.read_table(path, "y")


@pytest.mark.parametrize(
    ("content", "name", "format"),
    [
        ("-1 1:1.5 2:2\n+1 1:3 2:4.5\n", "t.txt", "libsvm"),
        ("-1 1:1.5 2:2\n+1 1:3 2:4.5\n", "bare", "libsvm"),
        ("2 2 2\n0 1 1.5 2\n1 2 3 4.5\n", "t.txt", "libopf"),
        ("% about\n" + HEAD + "1.5,2,u\n3,4.5,u\n", "t.dat", "arff"),
    ],
)
def test_a_name_that_hides_the_format(read, content, name, format):
    with pytest.raises(ValueError, match=f"format='{format}'"):
        read(content, name)
    assert values(read(content, name, format=format)) == [[1.5, 2], [3, 4.5]]


@pytest.mark.parametrize("name", ["t.xls", "t.xlsx", "t.mat", "t.npz", "t.arff", "t.svm"])
def test_text_under_the_name_of_another_format(read, name):
    with pytest.raises(ValueError, match="format="):
        read(PLAIN, name)


@pytest.mark.parametrize(
    "content",
    [
        "1.5\t\t2\tu\n3\t4.5\tv\n",
        "  1.5   2   \tu \n  3     4.5 \tv\n",
        '1.5  2\t"u u"\n3  4.5\t"v"\n',
        "1,5 2,0 u\n3 4,5 v\n",
        "1.5|2|u\n3|4.5|v\n",
        "1.5,2,'u, u'\n3,4.5,'v'\n",
    ],
)
def test_separators(read, content):
    assert values(read(content, "t.data", "column3", header_row=0)) == [[1.5, 2], [3, 4.5]]


def test_two_tabs_are_a_gap_where_the_rows_then_agree(read):
    X = read("a\tb\ty\n1\t\tu\n3\t4\tv\n", "t.tsv", "y").X
    assert X["b"].isna().tolist() == [True, False]


def test_a_class_column_without_a_name(read):
    content = PLAIN.replace(",y", "")
    assert read(content, "t.csv", "column3").y.tolist() == ["u", "v"]
    with pytest.raises(ValueError, match="target='column3'"):
        read(content, "t.csv", "b")


def test_a_very_long_cell(read):
    assert values(read(PLAIN.replace("u", "ACGT" * 50_000), "t.csv", "y")) == [[1.5, 2], [3, 4.5]]


def test_a_word_far_down_a_long_column_leaves_the_rest_as_written(read):
    data = read("a,b,y\n" + "01,1,0\n" * 300_000 + "X1,1,1\nX2,2,1\n", "t.csv", "y")
    assert set(data.X["a"]) == {"01", "X1", "X2"}


@pytest.mark.parametrize(
    "content",
    [
        "a,b,y\n1,2,none\n2,1,part\n7,1,none\n4,4,total\n",
        "a,b,y\n1,2,none\n2,1,part\n3,3,total\n7,1,total\n",
        "a,b,y\n1e-11,2e-11,0\n2e-11,1e-11,1\n1e-11,1e-11,0\n9e-11,9e-11,1\n",
        "who,a,b,y\nAda,1,2,5\nBo,2,9,7\nCy,9,1,6\nMax,9,9,7\n",
        "firm,a,b,y\nBP,1,2,5\nEni,2,9,7\nOMV,9,1,6\nTotal,8,3,7\n",
        "a,y\n1,u\n1,v\n1,u\n3,v\n",
        "a,b,y\n1,2,u\n1,3,v\n1,2,u\ninf,inf,v\n",
    ],
)
def test_what_could_be_a_row_of_data_is_read(read, content):
    assert len(read(content, "t.csv", "y").y) == 4


@pytest.mark.parametrize(
    "ending",
    [
        "Total,$12.00,12,18",
        ",$12.00,12,18",
        "Total,$4.00,4,18",
        "Average,$4.00,4,6",
        "Min,$1.00,1,5\nMax,$9.00,9,7\nSD,$4.36,4.36,1",
        "Total,$12.00,12,18\nMean,$4.00,4,6\n\nSource: the lab",
    ],
)
def test_rows_that_sum_up_the_others_are_left_out(read, ending):
    data = read(
        f"who,a,b,y\nAda,$1.00,2,5\nBo,$2.00,9,7\nCy,$9.00,1,6\n{ending}\n",
        "t.csv",
        "y",
        ignore="who",
    )
    assert values(data) == [[1, 2], [2, 9], [9, 1]]
    assert any("Left out" in note for note in data.notes)


def test_a_total_that_does_not_add_up_stops_the_reading(read):
    content = "who,a,b,y\nAda,1,2,5\nBo,2,9,7\nCy,9,1,6\nTotal,40,50,60\n"
    with pytest.raises(ValueError, match="skip_rows=5"):
        read(content, "t.csv", "y")
    assert len(read(content, "t.csv", "y", categorical="who").y) == 4


@pytest.mark.parametrize(
    "cells",
    [
        ["1Story", "2Story", "1.5Fin", "SLvl", "1Story", "2.5Unf"],
        ["1Story", "2Story", "1.5Fin", "1Story"],
        [*map(str, range(3100, 3140)), "PC 17599", "A/5 21171", "STON/O2. 3101282"],
        ["0", "1", "2", "3+"] + ["0"] * 20,
        ["None", "1", "2", "3"] + ["1"] * 20,
        ["2", "4", "more"],
        ["250.01", "428", "414.1", "V45", "E888"],
        ["-", "+", "-"],
    ],
)
def test_labels_that_look_like_numbers(read, cells):
    assert column(read, cells) == cells


def test_numbers_in_rarer_spellings(read):
    assert column(read, ["\uff11\uff0e\uff15", "1.25-", "(2.5)"]) == [1.5, -1.25, -2.5]
    assert column(read, ["0.0000000000000000001234", "1.5"]) == [1.234e-19, 1.5]


def test_years_of_two_digits(read):
    now = date.today().year
    for years in ([1955, 1978, 2003], [now - 2, now, now + 4], [now - 90, now - 50, now - 1]):
        for layout in ("28/01/{:02}", "28-Jan-{:02}"):
            days = column(read, [layout.format(year % 100) for year in years])
            assert days == [pd.Timestamp(year, 1, 28) for year in years]


@pytest.mark.parametrize(
    "rows",
    [
        "1.5,2,u,\n3,4.5,'v, w',\n",
        "1.5,2,u % it's, checked\n% a remark\n\n3,4.5,'v, w'%again\n",
        "1.5\t2\tu\n3 4.5  'v, w'\n",
        '\'1.5\' , 2 , "u"\n3, 4.5 "v, w"\n',
        "{0 1.5, 1 2}\n{0 3,1 4.5,2 'v, w'}\n",
    ],
)
def test_arff_rows(read, rows):
    data = read(HEAD + rows, "t.arff")
    assert (data.columns, values(data)) == (["a", "b b"], [[1.5, 2], [3, 4.5]])
    assert (data.y.tolist(), issparse(data.X)) == (["u", "v, w"], rows[0] == "{")


@pytest.mark.parametrize("rows", ["1,2,u\n3,4,u,{2.5}\n", "{0 1, 1 2}\n{0 3, 1 4}, {2.5}\n"])
def test_arff_weights(read, rows):
    data = read(HEAD + rows, "t.arff")
    assert (values(data), data.weights.tolist()) == ([[1, 2], [3, 4]], [1, 2.5])


def test_sparse_arff_omits_the_first_level(read):
    data = read(HEAD.replace("numeric", "{lo,hi}") + "{1 2}\n{0 hi, 1 ?}\n{}\n", "t.arff")
    assert data.X["a"].tolist() == ["lo", "hi", "lo"]
    np.testing.assert_array_equal(data.X["b b"], [2, np.nan, 0])


@pytest.mark.parametrize(
    ("layout", "cell"),
    [
        ('"dd/MM/yyyy"', "04/01/1955"),
        ("MM-dd-yy", "01-04-55"),
        ("yyyyMMdd", "19550104"),
        ("\"yyyy-MM-dd'T'HH:mm:ss\"", "1955-01-04T00:00:00"),
        ("'d MMM yyyy'", "'4 Jan 1955'"),
        ("", "1955-01-04T00:00:00"),
    ],
)
def test_arff_dates(read, layout, cell):
    data = read(HEAD.replace("numeric", f"date {layout}") + f"{cell},1,u\n?,2,u\n", "t.arff")
    assert data.X["a"].tolist() == [pd.Timestamp(1955, 1, 4), pd.NaT]


@pytest.mark.parametrize("row", ["1,u", "1,2,3,u", "1,2,x", "one,2,u"])
def test_a_bad_arff_row_is_named(read, row):
    with pytest.raises(ValueError, match=r"[Rr]ow 2 of the data"):
        read(HEAD + f"1,2,u\n{row}\n", "t.arff")


def test_arff_numbers_are_floats_as_saved_studies_know_them(read):
    assert read(HEAD + "1,2,u\n", "t.arff").X.dtypes.tolist() == [float, float]


def test_arff_names_end_at_any_space(read):
    assert read(HEAD.replace(" a ", "\xa0 rain\xa0 ") + "1,2,u\n", "t.arff").columns[0] == "rain"


def test_repeated_names_are_numbered(read):
    assert read("a,a (2),a,a,y\n1,2,3,4,u\n", "t.csv", "y").columns[::3] == ["a", "a (3)"]


def test_keel(read):
    head = (
        "@relation r\n@attribute y{u, v v}\n@attribute a real[1,3]\n@attribute id integer [1, 2]\n"
    )
    rows = "@inputs a\n@outputs y\n@data\nu, 1.5, 1\nv v, <null>, 2\n"
    data = read(head + rows, "t.dat", format="keel")
    assert (data.columns, data.y.tolist()) == (["a"], ["u", "v v"])
    np.testing.assert_array_equal(data.X["a"], [1.5, np.nan])


def test_libsvm_queries_can_be_the_groups(read):
    data = read("1 qid:7 1:2\n0 qid:9 2:3\n", "t.svm", group="qid")
    assert (values(data), data.groups.tolist()) == ([[2, 0], [0, 3]], ["7", "9"])


def test_libopf_counts_are_checked(read):
    with pytest.raises(ValueError, match="LibOPF"):
        read("3 2 2\n0 1 1.5 2\n1 2 3 4.5\n", format="libopf")


@pytest.mark.parametrize(
    "labels",
    [
        "id,y\nS3,w\nS1,u\nS9,z\nS2,v\n",
        "S3,w\nS1,u\nS2,v\n",
        "y,id\nw,S3\nu,S1\nv,S2\n",
        ",id,y\n0,S3,w\n1,S1,u\n2,S2,v\n",
        "y\nu\nv\nw\n",
    ],
)
def test_genes_as_rows(read, labels):
    data = read(GENES, "t.tsv", transpose=True, beside=labels)
    assert (data.columns, values(data)) == (["TP53", "MAX"], [[1.5, 4], [2, 5], [3, 6.5]])
    assert data.y.tolist() == ["u", "v", "w"]
    assert data.as_written(["sample", "TP53"]).iloc[1].tolist() == ["S2", "2"]


def test_the_class_can_be_one_of_the_rows(read):
    content = "gene\tabout\tS1\tS2\nTP53\tp53\t1.5\t2\ny\t\tu\tv\n"
    data = read(content, "t.tsv", "y", transpose=True, ignore="about")
    assert (values(data), data.y.tolist()) == ([[1.5], [2]], ["u", "v"])


def test_labels_bring_groups_and_weights_but_no_features(read):
    labels = "id,y,lab,w,stage\nS3,1,A,2,x\nS1,0,B,3,z\n"
    data = read(GENES, "t.tsv", "y", transpose=True, beside=labels, group="lab", sample_weight="w")
    assert values(data) == [[1.5, 4], [3, 6.5]]
    assert [list(each) for each in (data.y, data.groups, data.weights)] == [
        [0, 1],
        ["B", "A"],
        [3, 2],
    ]


def test_labels_are_paired_by_a_shared_column_and_not_by_an_index(read):
    data = read(",a,id\n0,1.5,7\n1,2.5,8\n", beside=",id,y\n0,8,v\n1,7,u\n")
    assert (values(data), data.y.tolist()) == ([[1.5], [2.5]], ["u", "v"])


def test_labels_without_names_go_by_order(read):
    data = read("1 2 3\n4 5 6\n", "t.txt", header_row=0, transpose=True, beside="1\n0\n1\n")
    assert (values(data), data.y.tolist()) == ([[1, 4], [2, 5], [3, 6]], [1, 0, 1])


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ("id,y\nS1,u\nS1,v\nS2,v\n", "'S1' twice"),
        ("id,y\nT1,u\nT2,v\nT3,v\n", "such as 'S1'"),
        ("y\nu\nv\n", "2 labels for 3 rows"),
    ],
)
def test_labels_that_do_not_fit(read, labels, message):
    with pytest.raises(ValueError, match=message):
        read(GENES, "t.tsv", transpose=True, beside=labels)


@pytest.mark.parametrize("weight", ["-1", "", "inf"])
def test_a_bad_weight_is_named(read, weight):
    with pytest.raises(ValueError, match="'w' in row 3"):
        read(f"a,w,y\n1,2,u\n2,{weight},v\n", "t.csv", "y", sample_weight="w")


def test_merged_cells(tmp_path):
    book = pytest.importorskip("openpyxl").Workbook()
    rows = [["Trial"], ["y", "Blood"], [None, "a", "b"], ["u", 1, 2], [None, 3], ["v", 5, 6]]
    for row in rows:
        book.active.append(row)
    for cells in ("A1:C1", "A2:A3", "B2:C2", "A4:A5", "C4:C5"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "t.xlsx")
    data = ph.read_table(tmp_path / "t.xlsx", "y")
    assert (data.columns, values(data)) == (["a", "b"], [[1, 2], [3, 2], [5, 6]])
    assert data.y.tolist() == ["u", "u", "v"]


def test_parquet(tmp_path):
    pytest.importorskip("pyarrow")
    size = pd.Categorical(["S", "L"], ["S", "L"], ordered=True)
    frame = pd.DataFrame({"a": [1.5, 2], "size": size, "zip": ["007", "12"], "y": ["u", "v"]})
    frame.set_axis(["p", "q"]).to_parquet(tmp_path / "t.parquet")
    data = ph.read_table(tmp_path / "t.parquet", "y")
    assert data.X.to_dict("list") == {"a": [1.5, 2], "size": ["S", "L"], "zip": ["007", "12"]}
    assert data.X["size"].cat.ordered
    frame.assign(a=[[1], [2]]).to_parquet(tmp_path / "t.parquet")
    with pytest.raises(ValueError, match="ignore='a'"):
        ph.read_table(tmp_path / "t.parquet", "y")


@pytest.mark.parametrize(("module", "extra"), [("pyarrow", "parquet"), ("pymatreader", "mat")])
def test_a_missing_extra_is_named(read, monkeypatch, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ImportError, match=rf"pip install 'pyhyperopt\[{extra}\]'"):
        read("MATLAB 7.3", f"t.{extra}")


def test_mat_73_can_be_read_without_the_extra_by_saving_it_again(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "pymatreader", None)
    with pytest.raises(ImportError, match=r"'-v7', or on Python 3\.14"):
        read("MATLAB 7.3", "t.mat")


def test_mat_73(tmp_path):
    pytest.importorskip("pymatreader")
    import h5py

    with h5py.File(path := tmp_path / "t.mat", "w", userblock_size=512) as file:
        for name, array in {"X": [[1.0, 2, 3], [4, 5, 6]], "Y": [[1.0, 2, 1]]}.items():
            file.create_dataset(name, data=array).attrs["MATLAB_class"] = np.bytes_("double")
    with path.open("r+b") as stream:
        stream.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
    data = ph.read_table(path)
    assert (values(data), data.y.tolist()) == ([[1, 4], [2, 5], [3, 6]], [1, 2, 1])


def test_mat_with_a_column_for_each_sample(tmp_path):
    savemat(path := tmp_path / "t.mat", {"X": [[1, 2, 3], [4, 5, 6]], "Y": [1, 2, 1]})
    with pytest.raises(ValueError, match="transpose=True"):
        ph.read_table(path)
    data = ph.read_table(path, transpose=True)
    assert (data.columns, values(data)) == (["x1", "x2"], [[1, 4], [2, 5], [3, 6]])


def test_big_endian_arrays(tmp_path):
    np.savez(
        tmp_path / "t.npz", X=np.array([[1, 2], [3, 4], [5, 6]], ">f8"), y=np.arange(3, dtype=">i4")
    )
    data = ph.read_table(tmp_path / "t.npz")
    assert (values(data), data.y.tolist()) == ([[1, 2], [3, 4], [5, 6]], [0, 1, 2])
    assert all(dtype.isnative for dtype in [*data.X.dtypes, data.y.dtype])


def test_labels_with_names_are_not_paired_by_order(read):
    with pytest.raises(ValueError, match="same heading"):
        read("a,sample\n1.5,7\n2.5,8\n", beside="id,y\n8,v\n7,u\n")
