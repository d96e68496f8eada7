"""The keyword arguments of `select`, and what follows from them without the data."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from pyhyperopt._data.splits import reusable
from pyhyperopt._search.binary import Binary
from pyhyperopt._search.optimizer import Optimizer
from pyhyperopt._search.registry import Variant, resolve
from pyhyperopt._search.result import Result
from pyhyperopt._util import checks
from pyhyperopt.fs._presets import PRESETS, Preset

BUDGETS = ("max_evals", "max_iter", "max_time")
LEAST_SECONDS = 0.01  # for the search, if the start took all of max_time


@dataclass(frozen=True, kw_only=True, eq=False)
class Settings:
    """As the caller gave them; `select` says what each means. The properties add the preset."""

    algo: str | Variant | None = None
    estimator: Any = None
    preset: str | None = None
    n_neighbors: int = 5
    scoring: Any = None
    cv: Any = None
    groups: Any = None
    sample_weight: Any = None
    scale: str | None = "auto"
    task: str = "auto"
    max_rows: int | str | None = "auto"
    min_features: int | None = None
    max_features: int | None = None
    keep: Any = None
    feature_groups: Any = None
    costs: Any = None
    max_cost: float | None = None
    x0: Any = None
    penalty: float | None = None
    transfer: str | None = None
    n_agents: int | None = None
    options: Mapping[str, Any] | None = None
    max_evals: int | None = None
    max_iter: int | None = None
    max_time: float | None = None
    target: float | None = None
    patience: int | None = None
    seed: Any = None
    n_jobs: int | None = None
    callback: Callable[[Result], Any] | None = None
    checkpoint: str | os.PathLike[str] | None = None
    progress: bool | None = None

    @classmethod
    def read(cls, caller: str, arguments: Mapping[str, Any]) -> Settings:
        """Checked, so that a bad value costs no work, and with a seed that is a number."""
        checks.known_names(caller, arguments, DEFAULTS)
        given = cls(**arguments)
        checks.one_of("preset", given.preset, PRESETS)
        if given.penalty is not None and checks.real("penalty", given.penalty, 0, 1) == 1:
            raise ValueError("penalty=1 would ignore the score. Use a share below 1, such as 0.01.")
        seed, max_rows = given.seed, given.max_rows
        if seed is None and given.checkpoint is not None:
            from pyhyperopt._search.checkpoint import Checkpoint

            seed = Checkpoint(given.checkpoint).seed
        if isinstance(max_rows, str):
            checks.one_of("max_rows", max_rows, ("auto",))
        elif max_rows is not None:
            max_rows = checks.whole("max_rows", max_rows, 2)
        settings = replace(
            given,
            seed=checks.seed_of(seed),
            cv=reusable(given.cv),
            max_rows=max_rows,
            n_neighbors=checks.whole("n_neighbors", given.n_neighbors),
            n_jobs=checks.jobs(given.n_jobs),
        )
        settings.variant._settings(settings.options)
        settings.optimizer(Binary(1), settings.seed)
        evals, agents = settings.max_evals, settings.n_agents  # 1e3 is a whole number too
        return replace(settings, max_evals=evals and int(evals), n_agents=agents and int(agents))

    @property
    def base(self) -> Preset:
        return PRESETS[self.preset]

    @property
    def variant(self) -> Variant:
        unnamed = self.algo is None or resolve(self.algo).name == "auto"
        return resolve(self.base.algo if unnamed else self.algo)

    @property
    def judge(self) -> Any:
        if self.estimator is not None:
            return self.estimator
        return "knn" if self.scoring == "neighbors" else self.base.estimator

    @property
    def frugal(self) -> bool:
        """Whether the caller left the search to us."""
        return self.algo is None and (self.max_evals, self.max_iter, self.max_time) == (None,) * 3

    @property
    def population(self) -> int:
        return self.base.n_agents if self.n_agents is None else self.n_agents

    @property
    def budget(self) -> tuple[int | None, int | None, float | None]:
        """Evaluations, iterations and seconds."""
        given = self.max_evals, self.max_iter, self.max_time
        return (self.base.max_evals, self.base.max_iter, None) if given == (None,) * 3 else given

    @property
    def size_share(self) -> float | None:
        return self.base.penalty if self.penalty is None else float(self.penalty)

    def released_best(self) -> list[Any]:
        """The best subset in a checkpoint of release 0.1, whose default search is no more."""
        if self.checkpoint is None or not self.base.informed:
            return []
        from pyhyperopt._search.checkpoint import Checkpoint

        best = Checkpoint(self.checkpoint).released_best()
        return [] if best is None else [best]

    def optimizer(self, domain: Binary, seed: int, x0: Any = None, spent: float = 0) -> Optimizer:
        """`spent` seconds come off ``max_time``."""
        max_evals, max_iter, max_time = self.budget
        usual = self.base.options.get(self.variant.algorithm.name, {})
        return Optimizer(
            domain,
            self.variant,
            n_agents=self.population,
            options=usual | dict(self.options or {}),
            max_evals=max_evals,
            max_iter=max_iter,
            max_time=max(max_time - spent, LEAST_SECONDS) if max_time and spent else max_time,
            target=self.target,
            patience=self.patience,
            x0=x0,
            seed=seed,
            callback=self.callback,
            checkpoint=self.checkpoint,
            n_jobs=self.n_jobs,
            progress=self.progress,
        )


DEFAULTS = {each.name: each.default for each in fields(Settings)}
