"""The ask/tell loop as users see it."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NoReturn

from pyhyperopt._native import core
from pyhyperopt._search.domain import domain_of
from pyhyperopt._search.objective import as_values, bounds_of, open_objective, wants_maximum
from pyhyperopt._search.registry import resolve
from pyhyperopt._search.result import Result, make_result
from pyhyperopt._util import checks
from pyhyperopt._util.progress import Progress

if TYPE_CHECKING:
    from pyhyperopt._search.resume import Recorder

PAUSE_SECONDS = 0.1  # between updates of the checkpoint and the progress bar


def _optional(check: Callable[[str, Any], Any], name: str, value: Any, unset: Any = 0) -> Any:
    return unset if value is None else check(name, value)


class Optimizer:
    """A search that you drive with `ask` and `tell`, or hand a function with `run`.

    Parameters
    ----------
    bounds : list of (low, high), scipy.optimize.Bounds, dict or Binary
        What to search. Equal bounds fix a variable. A dict holds Real, Integer and Choice
        variables, and its points are dicts. An objective that carries bounds will do too.
    algo : str
        A name from `algorithms`, in any case. A Q or O prefix selects quaternions or octonions.
    n_agents : int, optional
        The population; by default the algorithm's own.
    options : dict, optional
        The algorithm's options, and ``p_norm`` for quaternions and octonions.
    max_evals, max_iter : int, optional
        The budget; by default 2,000 evaluations per variable. Schedules follow it.
    max_time : float, optional
        Seconds. Without a budget, the search restarts with doubling budgets until then.
    target : float, optional
        Stop after the batch in which a value at least this good appears.
    patience : int, optional
        Stop after this many iterations without improvement.
    x0 : point or list of points, optional
        Evaluated first, exactly as given.
    maximize : bool, optional
        By default False, except for a `fs.Fitness` and for ioh's maximisation problems.
    seed : int or numpy.random.Generator, optional
        One seed gives one result, however the points are evaluated.
    callback : callable, optional
        Gets the `Result` so far after each iteration; a true value stops the search.
    checkpoint : path, optional
        A file that records the search, and from which the same call resumes.
    vectorized : bool
        In `run`, the objective takes many points and returns a value for each.
    n_jobs : int, optional
        In `run`, joblib workers for a Python objective, or threads for a native one.
    progress : bool, optional
        By default, `run` shows a bar on a terminal or in a notebook after two seconds.
    """

    def __init__(
        self,
        bounds: Any,
        algo: str = "auto",
        *,
        n_agents: int | None = None,
        options: Mapping[str, Any] | None = None,
        max_evals: int | None = None,
        max_iter: int | None = None,
        max_time: float | None = None,
        target: float | None = None,
        patience: int | None = None,
        x0: Any = None,
        maximize: bool | None = None,
        seed: Any = None,
        callback: Callable[[Result], Any] | None = None,
        checkpoint: str | os.PathLike[str] | None = None,
        vectorized: bool = False,
        n_jobs: int | None = None,
        progress: bool | None = None,
    ) -> None:
        if callable(bounds) and not hasattr(bounds, "lb"):  # the bounds of ioh are callable too
            maximize = (wants_maximum(bounds) or None) if maximize is None else maximize
            bounds = bounds_of(bounds)
        self._domain = domain_of(bounds)
        self._variant = resolve(algo)
        self._direction_given = maximize is not None
        self._driving: dict[str, Any] = {}
        self._drive(callback=callback, vectorized=vectorized, n_jobs=n_jobs, progress=progress)
        self._recorder: Recorder | None = None
        if checkpoint is not None:
            from pyhyperopt._search.resume import Recorder

            self._recorder = Recorder(checkpoint, self._domain, self._variant.name)
            seed = self._recorder.file.seed if seed is None else seed
        self._config = {
            **self._variant.settings(options),
            **self._domain.config(),
            "n_agents": _optional(self._check_agents, "n_agents", n_agents),
            "max_evals": _optional(checks.whole, "max_evals", max_evals),
            "max_iter": _optional(checks.whole, "max_iter", max_iter),
            "max_time": _optional(checks.positive, "max_time", max_time),
            "target": _optional(checks.real, "target", target, None),
            "patience": _optional(checks.whole, "patience", patience),
            "starts": None if x0 is None else self._domain.starts(x0),
            "maximize": _optional(checks.flag, "maximize", maximize, False),
            "seed": checks.seed_of(seed),
        }
        if x0 is not None and len(self._config["starts"]) > (max_evals or math.inf):
            raise ValueError(
                f"x0 has {len(self._config['starts'])} points, but max_evals={max_evals}. "
                "Raise max_evals or give fewer points."
            )
        self._guard = core.Guard()
        self._n_asked = self._reported_nit = 0
        self._halted = False
        self._run = self._new_run()

    def _check_agents(self, name: str, n_agents: Any) -> int:
        return checks.whole(name, n_agents, self._variant.algorithm.min_agents)

    def _drive(self, **given: Any) -> None:
        """Checks and keeps the arguments that say how, not what, to search."""
        checks.known_names("run()", given, ("vectorized", "n_jobs", "callback", "progress"))
        driving = self._driving | given
        checks.flag("vectorized", driving["vectorized"])
        checks.jobs(driving["n_jobs"])
        _optional(checks.flag, "progress", driving["progress"])
        if not (driving["callback"] is None or callable(driving["callback"])):
            raise TypeError(f"callback={driving['callback']!r} cannot be called. Pass a function.")
        self._driving = driving

    def _new_run(self) -> core.Run:
        try:
            return core.Run(**self._config, keep_journal=self._recorder is not None)
        except MemoryError:
            raise MemoryError(
                f"Not enough memory for {self._variant.name} with {self._domain.length:,} "
                f"variables and n_agents={self._config['n_agents'] or 'its default'}; a search "
                "may use 8 GiB. Use fewer agents or variables."
            ) from None

    def _resumed(self) -> core.Run:
        """The run, caught up with its checkpoint. That waits until the direction is known."""
        if self._recorder is not None and not self._recorder.resumed:
            run = self._new_run()  # a refusal must not leave half a replay behind
            self._recorder.resume(run, self._config)
            self._run, self._reported_nit = run, run.nit
        return self._run

    def __reduce__(self) -> NoReturn:
        raise TypeError("An Optimizer cannot be pickled. Pass checkpoint= to save and resume it.")

    @property
    def done(self) -> bool:
        """Whether the search has stopped."""
        return self._resumed().stop is not None or self._halted

    def ask(self) -> Any:
        """The points to evaluate next: an (n, dimensions) array, or a list of dicts.

        They are cut to the remaining budget, and stay the same until they are told.
        """
        with self._guard:
            if self.done:
                raise RuntimeError("The search is done, so there is nothing to ask. See result().")
            points = self._run.ask()
            self._n_asked = len(points)
        return points if self._domain.plain else [self._domain.show(each) for each in points]

    def tell(self, values: Any) -> None:
        """Give the value of each point from `ask`, in order."""
        with self._guard:
            if not self._n_asked:
                raise RuntimeError(
                    "tell() came before ask(). Ask for points, then tell their values."
                )
            checked = as_values(values, self._n_asked, "tell()")
            if self._recorder is not None:
                self._recorder.begin(self._run)
            self._run.tell(checked)
            self._n_asked = 0
            self._after_values()

    def _after_values(self) -> None:
        if self._recorder is not None:
            self._recorder.save(self._run)
        callback = self._driving["callback"]
        while callback is not None and not self._halted and self._reported_nit < self._run.nit:
            self._reported_nit += 1
            self._halted = bool(callback(self.result()))

    def run(self, fn: Any, **how: Any) -> Result:
        """Evaluate `fn` until the search stops.

        `how` may replace ``vectorized``, ``n_jobs``, ``callback`` and ``progress``. After an
        exception or Ctrl-C, `result` holds the best so far and `run` can go on.
        """
        with self._guard:
            self._drive(**how)
            if not self._direction_given and wants_maximum(fn):
                self._turn_to_maximum(fn)
            self._n_asked, self._reported_nit, self._halted = 0, self._resumed().nit, False
            vectorized, n_jobs = self._driving["vectorized"], self._driving["n_jobs"]
            with open_objective(
                fn, self._domain, self._variant, vectorized=vectorized, n_jobs=n_jobs
            ) as objective:
                if self._recorder is not None:
                    self._recorder.begin(self._run, fn, objective)
                self._advance(objective)
        return self.result()

    def _turn_to_maximum(self, fn: Any) -> None:
        if self._run.nfev:
            raise ValueError(
                f"{fn!r:.80} must be maximised, but this Optimizer has been minimising. "
                "Create it with maximize=True."
            )
        self._config["maximize"] = self._direction_given = True
        self._run = self._new_run()
        if self._recorder is not None:
            self._recorder.resumed = False

    def _advance(self, objective: core.Objective) -> None:
        progress = Progress(self._driving["progress"], self._variant.name)
        pause = PAUSE_SECONDS if progress.enabled or self._recorder is not None else math.inf
        try:
            while not self.done:
                self._run.advance(objective, pause, self._driving["callback"] is not None)
                self._after_values()
                if progress.enabled:
                    _, best, _, share, _ = self._run.report()
                    progress.update(share, f"best {best:.6g}")
        finally:
            progress.close()
            if self._recorder is not None:
                self._recorder.save(self._run)

    def result(self) -> Result:
        """The best so far; call it at any time."""
        run = self._resumed()
        point, value, _, _, improvements = run.report()
        return make_result(
            None if point is None else self._domain.show(point),
            value,
            nfev=run.nfev,
            nit=run.nit,
            stop=run.stop or ("callback" if self._halted else None),
            algo=self._variant.name,
            seed=self._config["seed"],
            improvements=improvements,
        )


ARGUMENTS = tuple(Optimizer.__init__.__kwdefaults__ or ())


def optimize(fn: Any, bounds: Any = None, algo: str = "auto", **arguments: Any) -> Result:
    """Minimise `fn` within `bounds`.

    Parameters
    ----------
    fn : callable
        Takes one point and returns a number. NaN never wins. A ctypes function or numba cfunc
        ``double f(double *x, int n)`` runs without the GIL.
    bounds : list of (low, high), scipy.optimize.Bounds, dict or Binary
        Not needed when `fn` carries them, as `functions`, `fs.Fitness` and ioh problems do.
    algo : str
        A name from `algorithms`. A Q or O prefix selects quaternions or octonions.
    **arguments
        ``max_evals``, ``seed`` and the other arguments of `Optimizer`.

    Returns
    -------
    Result
    """
    checks.known_names("optimize()", arguments, ARGUMENTS)
    return Optimizer(bounds_of(fn) if bounds is None else bounds, algo, **arguments).run(fn)
