"""Rerun the experiments of the HBO paper or the hypercomplex paper. The same command resumes.

python bench/papers.py hbo --data FOLDER
python bench/papers.py hypercomplex --data FOLDER --runs 5 --sets wine sonar
"""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from paper_tables import hbo_tables, hypercomplex_tables

import pyhyperopt as ph

HBO_SETS = """iris lung-cancer zoo wine glass breastcancer diabetes lymphography hepatitis
    heart-statlog heart-c vowel congress ionosphere wdbc vehicle german hillvalley arrhythmia
    waveform"""
HBO_ENTRANTS = "ALO AOA BSA CSA LFD PSO SMA TreeSeed Tunicate HBO"
HYPERCOMPLEX_SETS = """wine sonar vehicle segment orl mpeg7-fourier mpeg7-bas arcene splice isolet
    dna coil20 madelon mushrooms phishing pcmac basehock"""
HYPERCOMPLEX_BASES = ("ABC", "AIWPSO", "BA", "CS", "FA", "FPA", "PSO")
VARIANTS = [space + base for base in HYPERCOMPLEX_BASES for space in ("", "Q", "O")]
DEFAULT = {"default": {"preset": None}}


@dataclass(frozen=True)
class Part:
    """Some entrants of the study in the folder `study`."""

    study: str
    entrants: Any
    settings: dict[str, Any]
    baseline: bool = False


@dataclass(frozen=True)
class Paper:
    sets: list[str]
    runs: int
    parts: dict[str, Part]
    tables: Callable[[Path], Iterator[str]]


HELD_OUT = {"preset": "hbo", "test_size": 0.2}
PAPERS = {
    "hbo": Paper(
        HBO_SETS.split(),
        51,
        {  # the paper holds no rows out, so a second study does
            "baseline": Part("hbo-held-out", [], HELD_OUT, baseline=True),
            "paper": Part("hbo", HBO_ENTRANTS.split(), {"preset": "hbo", "test_size": None}),
            "held-out": Part("hbo-held-out", ["HBO"], HELD_OUT),
            "default": Part("hbo-held-out", DEFAULT, HELD_OUT),
        },
        hbo_tables,
    ),
    "hypercomplex": Paper(
        HYPERCOMPLEX_SETS.split(),
        25,
        {
            "baseline": Part("hypercomplex", [], {"preset": "hypercomplex"}, baseline=True),
            "paper": Part("hypercomplex", VARIANTS, {"preset": "hypercomplex"}),
            "default": Part("hypercomplex", DEFAULT, {"preset": "hypercomplex"}),
        },
        hypercomplex_tables,
    ),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("paper", choices=PAPERS)
    parser.add_argument("--data", type=Path, required=True, help="the folder of NAME.npz files")
    parser.add_argument("--runs", type=int, help="by default the paper's number")
    parser.add_argument("--sets", nargs="+", help="by default all, the cheapest first")
    parser.add_argument("--parts", nargs="*", help="by default all; none only prints the tables")
    parser.add_argument("--out", type=Path, default=Path("paper-results"))
    parser.add_argument("--jobs", type=int, default=-1)
    given = parser.parse_args()
    paper = PAPERS[given.paper]
    for asked, known in ((given.sets, paper.sets), (given.parts, paper.parts)):
        if unknown := set(asked or ()) - set(known):
            parser.error(f"{', '.join(unknown)} is not one of {', '.join(known)}")

    for name in given.sets or paper.sets:
        with np.load(given.data / f"{name}.npz") as file:
            problem = {name: (file["X"], file["y"])}
        for label in paper.parts if given.parts is None else given.parts:
            part = paper.parts[label]
            ph.study.compare(
                part.entrants,
                problem,
                runs=given.runs or paper.runs,
                seed=0,
                out=given.out / part.study,
                baseline=part.baseline,
                n_jobs=given.jobs,
                **part.settings,
            )
    print(*paper.tables(given.out), sep="\n")
    for study in {part.study for part in paper.parts.values()}:
        if (given.out / study).exists():
            page = given.out / f"{study}.html"
            print(ph.study.load(given.out / study).report(page, test="signed-rank"))


if __name__ == "__main__":
    main()
