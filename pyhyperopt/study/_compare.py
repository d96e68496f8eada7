"""`compare`, the way into studies."""

import os
import warnings
from collections.abc import Iterator
from contextlib import closing, nullcontext
from dataclasses import replace
from numbers import Real
from typing import Any

from pyhyperopt._data.splits import reusable
from pyhyperopt._util import checks
from pyhyperopt._util.progress import Progress
from pyhyperopt.fs._trials import DEFAULTS
from pyhyperopt.study._cell import Cell, Key, Problem, Record, key_of
from pyhyperopt.study._entrants import Entrant, read_entrants
from pyhyperopt.study._study import Study
from pyhyperopt.study._workers import run_cells
from pyhyperopt.study.problems import read_problems
from pyhyperopt.study.problems.data import DataProblem
from pyhyperopt.study.problems.function import FunctionProblem
from pyhyperopt.study.store.folder import Folder, StudyError, as_json
from pyhyperopt.study.store.manifest import Manifest, from_format_1, make_manifest, merged
from pyhyperopt.study.store.resume import Resumption

MOST_CELLS = 1_000_000
TEST_SIZES = {"hypercomplex": 0.5}  # by preset
USUAL_TEST_SIZE = 0.3
NOT_PASSED_ON = ("algo", "seed", "n_jobs", "progress", "checkpoint")


def _test_size(given: Any, preset: Any) -> Any:
    if isinstance(given, str):
        checks.one_of("test_size", given, ("auto",))
        return TEST_SIZES.get(str(preset), USUAL_TEST_SIZE)
    if not isinstance(given, Real | None):
        return reusable(given)
    if given is not None and checks.real("test_size", given, 0, 1) == 1:
        raise ValueError("test_size=1 leaves no rows to select on. Use a share such as 0.3.")
    return float(given or 0)


def _is_default(name: str, value: Any) -> bool:
    usual = DEFAULTS.get(name)
    return type(value) is type(usual) and value == usual


def _check_settings(caller: str, settings: dict[str, Any], known: list[str]) -> None:
    for name, value in settings.items():
        if name in NOT_PASSED_ON:
            raise TypeError(
                f"{caller} takes no {name}: the study sets the algorithm, seed, workers and saving "
                "of each run. See compare()'s algorithms, seed, n_jobs, progress and out."
            )
        if isinstance(value, Iterator):
            raise TypeError(f"{name} is a generator, which only one run could use. Give a list.")
    checks.known_names(caller, settings, known)


def _first_cells(
    problems: list[Problem], entrants: list[Entrant], shared: dict[str, Any], seed: int
) -> list[Cell]:
    """Run 0 of each problem and entrant, checked so that a bad setting costs no work."""
    known = [name for problem in problems for name in problem.arguments]
    known = [name for name in dict.fromkeys(known) if name not in NOT_PASSED_ON]
    _check_settings("compare()", shared, [*(compare.__kwdefaults__ or ()), *known])
    for entrant in entrants:
        _check_settings(f"The entrant {entrant.label!r}", entrant.settings, known)
    for problem in problems:
        _check_settings(f"The problem {problem.name!r}", problem.settings, [*problem.arguments])
    if entrants[-1].algo is None and not any(isinstance(each, DataProblem) for each in problems):
        raise ValueError(
            "baseline=True is all the columns of a data set, and there is none. Drop it."
        )
    cells = []
    for problem in problems:
        for entrant in entrants:
            if entrant.algo is None and not isinstance(problem, DataProblem):
                continue
            cells.append(Cell.of(problem, entrant, shared, seed))
            try:
                problem.check(cells[-1])
            except (TypeError, ValueError) as error:
                kind = TypeError if isinstance(error, TypeError) else ValueError
                raise kind(f"{entrant.label!r} on {problem.name!r}: {error}") from error
    return cells


def _resume(
    folder: Folder,
    manifest: Manifest,
    cells: list[Cell],
    shared: dict[str, Any],
    n_jobs: int | None,
) -> tuple[Manifest, dict[Key, Record], list[Cell]]:
    """The folder's manifest with this call's added, its runs, and cells that match them."""
    if (old := folder.read_manifest()) is None:
        return manifest, {}, cells
    records = folder.read_records(old)
    finished = {key: each for key, each in records.items() if not each["error"]}
    whole = merged(old, manifest, finished)
    cells = [
        replace(cell, problem=replace(cell.problem, pays_for_repeats=True))
        if isinstance(cell.problem, FunctionProblem) and from_format_1(whole, cell.problem.name)
        else cell
        for cell in cells
    ]
    if reason := Resumption(old, manifest, finished, cells, shared, n_jobs).objection():
        raise StudyError(
            f"The folder {folder.path} holds a different study: {reason}. Choose another folder, "
            "or give what has changed a new name; pyhyperopt.study.load(folder) opens it as it is."
        )
    return whole, records, cells


def compare(
    algorithms: Any,
    problems: Any,
    *,
    runs: int = 25,
    seed: Any = None,
    out: str | os.PathLike[str] | None = None,
    baseline: bool = False,
    test_size: Any = "auto",
    n_jobs: int | None = None,
    progress: bool | None = None,
    **settings: Any,
) -> Study:
    """Run every algorithm on every problem, `runs` times.

    Parameters
    ----------
    algorithms : list or dict
        Names, or a dict from labels to entrants. An entrant is a name, settings such as
        ``{"algo": "PSO", "n_agents": 50}``, an `Algorithm`, or your own
        ``f(objective, bounds, max_evals, seed)``, which minimises an `Objective`.
    problems : dict or list
        Each is ``(X, y)``, ``(X, y, groups)``, ``(function, bounds)``, or a function that carries
        its bounds, such as those of `functions`. A tuple may end with a dict of the problem's own
        settings, such as ``constraints`` or ``sample_weight``.
    runs : int
    seed : int, optional
        With the names and the run's number, it gives each run its seed and its split.
        By default that of `out`, or a fresh one.
    out : path, optional
        A folder in which runs are saved as they end. A later call does only the missing and
        failed ones, so it may also add runs, entrants and problems.
    baseline : bool
        Add the entrant "all columns" on data sets.
    test_size : float, "auto", None, splitter or list of (train, test)
        The share of rows that no search sees: by default 0.3, and 0.5 with
        ``preset="hypercomplex"``. None holds out nothing, so there are no ``test_`` scores.
        Runs take the splits of a splitter or a list in turn.
    n_jobs : int, optional
        joblib workers, each with one thread. By default runs take turns, unless
        ``joblib.parallel_config`` says otherwise, and native fitness uses all cores.
    progress : bool, optional
    **settings
        ``max_evals``, ``preset`` and other arguments of `fs.select` or `optimize`, for everyone.

    Returns
    -------
    Study

    Examples
    --------
    >>> import pyhyperopt as ph
    >>> from sklearn.datasets import load_iris
    >>> problems = {"iris": load_iris(return_X_y=True), "sphere": ph.functions.sphere(3)}
    >>> study = ph.study.compare(["HBO", "PSO"], problems, runs=2, seed=0, max_evals=60)
    >>> study.table()["mean"].shape
    (2, 2)
    """
    runs, n_jobs = checks.whole("runs", runs), checks.jobs(n_jobs)
    bar = Progress(None if progress is None else checks.flag("progress", progress), "compare")
    entrants = read_entrants(algorithms, checks.flag("baseline", baseline))
    listed = read_problems(problems, _test_size(test_size, settings.get("preset")))
    if (n_cells := runs * len(entrants) * len(listed)) > MOST_CELLS:
        raise ValueError(
            f"runs={runs} makes {n_cells:,} runs in all, over the limit of {MOST_CELLS:,}. "
            "Use fewer, or split the study."
        )
    folder = None if out is None else Folder(out)
    old = None if folder is None else folder.read_manifest()
    seed = old["seed"] if old and seed is None else checks.seed_of(seed)
    firsts = _first_cells(listed, entrants, settings, seed)
    settings = {name: each for name, each in settings.items() if not _is_default(name, each)}
    # Run by run, so that a study which is cut short is still balanced.
    cells = [replace(cell, run=run) for run in range(runs) for cell in firsts]

    whole = manifest = make_manifest(seed, settings, firsts)
    records: dict[Key, Record] = {}
    with folder.locked() if folder else nullcontext(), closing(bar):
        if folder is not None:
            whole, records, cells = _resume(folder, manifest, cells, settings, n_jobs)
        missing = [cell for cell in cells if cell.key not in records or records[cell.key]["error"]]
        if folder is not None and missing:
            folder.begin(whole, records)
        for n_done, record in enumerate(map(as_json, run_cells(missing, n_jobs)), 1):
            records[key_of(record)] = record
            if folder is not None:
                folder.append(record)
            bar.update(n_done / len(missing), f"run {n_done:,} of {len(missing):,}")

    asked = {
        part: {name: whole[part][name] for name in manifest[part]}
        for part in ("problems", "entrants")
    }
    study = Study(whole | asked, [records[cell.key] for cell in cells])
    if len(study.failures):
        warnings.warn(study._failure_note(), stacklevel=2)
    return study
