"""The formats that are read, apart from the readers so that the command line starts at once."""

NAMES = ("csv", "xlsx", "xls", "parquet", "arff", "keel", "mat", "npz", "libsvm", "libopf")
# The reader for each name, and for each ending of a file.
FORMATS = (
    {name: name for name in NAMES}
    | dict.fromkeys(("tsv", "tab", "txt", "data", "dat"), "csv")
    | dict.fromkeys(("xls", "xlsm"), "xlsx")
    | dict.fromkeys(("svm", "svmlight"), "libsvm")
    | {"keel": "arff", "pq": "parquet"}
)
