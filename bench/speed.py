"""Prints every speed table as Markdown. A ratio is the peer's time over ours, in the same run.

python bench/speed.py --data FOLDER [PART ...]

The parts `knn opf run threads` take a few minutes.
The last lines name each peer's BLAS kernels. Where they are not this processor's best, set
OPENBLAS_CORETYPE: SkylakeX for AVX-512, Haswell for AVX2.
"""

import argparse
import os
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import fitness
import interfaces
import overhead
import scale
from common import report
from threadpoolctl import threadpool_info

YARDSTICK = "One matrix product"
PARTS = {
    "knn": ("One 5-NN evaluation", "Faster of scikit-learn and faiss", fitness.knn),
    "opf": ("One OPF evaluation, dense", YARDSTICK, partial(fitness.opf, fitness.DENSE_SETS)),
    "opf-binary": (
        "One OPF evaluation, binary or sparse",
        YARDSTICK,
        partial(fitness.opf, fitness.BINARY_AND_SPARSE_SETS),
    ),
    "run": ("A whole HBO run", "scikit-learn loop", fitness.whole_run),
    "python": ("Native against Python fitness", "KNeighborsClassifier", fitness.against_python),
    "threads": ("Two threads", "One thread", fitness.threads),
    "small": ("Two threads on small work", "One thread", fitness.threads_on_small_work),
}
PARTS_WITHOUT_DATA = {
    "overhead": ("Overhead, Python objective", "pygmo", partial(overhead.against_pygmo, False)),
    "native": ("Overhead, native Rosenbrock", "pygmo", partial(overhead.against_pygmo, True)),
    "twins": ("Overhead at 10 variables", "Twin", overhead.against_twins),
    "kinds": (
        "Other kinds of fitness",
        "scikit-learn",
        partial(interfaces.single_threaded, interfaces.fitness_kinds),
    ),
    "classifier": (
        "OPFClassifier",
        "scikit-learn's 1-NN",
        partial(interfaces.single_threaded, interfaces.opf_classifier),
    ),
    "estimator": (
        "select with a Python estimator",
        "cross_val_score",
        partial(interfaces.single_threaded, interfaces.python_estimator),
    ),
    "import": ("Start-up", "import numpy", interfaces.start_up),
}


def main() -> None:
    names = [*PARTS, *PARTS_WITHOUT_DATA, "large"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=names, help=", ".join(names))
    parser.add_argument("--data", type=Path, required=True, help="the folder of NAME.npz files")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(names):
        parser.error(f"unknown parts: {', '.join(unknown)}")
    os.environ["TQDM_DISABLE"] = "1"  # or drawing its progress bar would count against a peer
    for part in arguments.parts:
        if part == "large":
            scale.print_table()
            continue
        title, peer, rows = (PARTS | PARTS_WITHOUT_DATA)[part]
        timed = report(title, peer, rows(arguments.data) if part in PARTS else rows())
        if peer == YARDSTICK:
            mean = geometric_mean(1 / row.ratio for row in timed)
            print(f"\nThat is {mean:.2f} yardsticks.")
    # An OpenBLAS that does not know the processor falls back on slow kernels, which flatters us.
    for library in threadpool_info():
        if "architecture" in library:
            print(
                f"\n{Path(library['filepath']).parent.name} ran {library['architecture']} kernels."
            )


if __name__ == "__main__":
    main()
