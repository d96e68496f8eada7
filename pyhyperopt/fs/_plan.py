"""`select`'s arguments, checked and merged with their preset before any work is done."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._search.binary import Binary
from pyhyperopt._search.optimizer import Optimizer
from pyhyperopt._search.registry import resolve
from pyhyperopt._util import checks
from pyhyperopt.fs._limits import read_groups, read_starts
from pyhyperopt.fs._model import Model, read_problem
from pyhyperopt.fs._presets import PRESETS, Preset
from pyhyperopt.fs._splits import Data, reusable

BUDGETS = ("max_evals", "max_iter", "max_time")
SEARCH_ARGUMENTS = (
    *BUDGETS,
    "n_agents",
    "options",
    "target",
    "patience",
    "callback",
    "checkpoint",
    "progress",
)


@dataclass(frozen=True)
class Plan:
    """Everything that a selection needs, except which rows it may see."""

    data: Data
    model: Model
    cv: Any
    max_rows: int | None
    limits: Binary
    starts: NDArray[np.bool_]
    penalty: float | None
    informed: bool
    seed: int
    n_jobs: int | None
    search: dict[str, Any]  # for Optimizer


def _search_arguments(preset: Preset, given: dict[str, Any]) -> dict[str, Any]:
    algo = given["algo"]
    variant = resolve(preset.algo if algo is None or resolve(algo).name == "auto" else algo)
    search = {name: given[name] for name in SEARCH_ARGUMENTS if given[name] is not None}
    variant.settings(search.get("options"))
    usual = preset.options.get(variant.algorithm.name, {})
    budget = {} if search.keys() & set(BUDGETS) else preset.budget
    search = {"algo": variant.name, "n_agents": preset.n_agents, **budget, **search}
    search["options"] = usual | dict(search.get("options", {}))
    Optimizer(Binary(1), **search)  # refuses bad values now, not after the rankings
    return search


def _model(X: Any, y: Any, preset: Preset, given: dict[str, Any]) -> tuple[Data, Model]:
    estimator = preset.estimator if given["estimator"] is None else given["estimator"]
    same = {name: given[name] for name in ("groups", "n_neighbors", "scoring", "scale", "task")}
    every_row = _max_rows(preset, given["max_rows"]) is None
    data, model = read_problem(X, y, estimator=estimator, every_row=every_row, **same)
    if given["scoring"] is None and preset.scoring and data.target.codes is not None:
        model = replace(model, scoring=preset.scoring)
    if model.scale == "auto" and model.built_in:
        model = replace(model, scale=preset.scale)
    return data, model


def _seed(given: dict[str, Any]) -> int:
    seed = given["seed"]
    if seed is None and given["checkpoint"] is not None:
        from pyhyperopt._search.checkpoint import Checkpoint

        seed = Checkpoint(given["checkpoint"]).seed
    return checks.seed_of(seed)


def _max_rows(preset: Preset, given: Any) -> int | None:
    if isinstance(given, str):
        checks.one_of("max_rows", given, ("auto",))
        return preset.max_rows
    return None if given is None else checks.whole("max_rows", given, 2)


def _penalty(preset: Preset, given: Any) -> float | None:
    if given is None:
        return preset.penalty
    if checks.real("penalty", given, 0, 1) == 1:
        raise ValueError("penalty=1 would ignore the score. Use a share below 1, such as 0.01.")
    return float(given)


def make_plan(X: Any, y: Any, given: dict[str, Any]) -> Plan:
    """`given` has every keyword argument of `select`."""
    preset = PRESETS[checks.one_of("preset", given["preset"], PRESETS)]
    search = _search_arguments(preset, given)
    data, model = _model(X, y, preset, given)
    table = data.table
    table.kept = [] if given["keep"] is None else table.positions("keep", given["keep"])
    limits = Binary(
        table.n_features,
        preset.transfer if given["transfer"] is None else given["transfer"],
        limit=preset.transfer_limit,
        min_features=given["min_features"],
        max_features=given["max_features"],
        keep=table.kept,
        feature_groups=read_groups(table, given["feature_groups"]),
    )
    cv = next(each for each in (given["cv"], preset.cv, model.default_cv) if each is not None)
    return Plan(
        data=data,
        model=model,
        cv=reusable(cv),
        max_rows=_max_rows(preset, given["max_rows"]),
        limits=limits,
        starts=read_starts(table, given["x0"], limits),
        penalty=_penalty(preset, given["penalty"]),
        informed=preset.informed,
        seed=_seed(given),
        n_jobs=checks.jobs(given["n_jobs"]),
        search=search,
    )
