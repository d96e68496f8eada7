"""The ask/tell loop as users see it."""

import math
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._native import core
from pyhyperopt._search.constraints import TOLERANCE, Floats, Rows
from pyhyperopt._search.domain import domain_of
from pyhyperopt._search.driver import Driver
from pyhyperopt._search.objective import Calling, bounds_of, constraints_at, wants_maximum
from pyhyperopt._search.registry import Variant, resolve
from pyhyperopt._search.result import Result
from pyhyperopt._util import checks

MOST_ASKED = 100_000
RUN_ARGUMENTS = ("args", "vectorized", "asynchronous", "n_jobs", "callback", "progress")


def _optional(check: Callable[[str, Any], Any], name: str, value: Any, unset: Any = 0) -> Any:
    return unset if value is None else check(name, value)


class Optimizer:
    """A search that you drive with `ask` and `tell`, or hand a function with `run`.

    Parameters
    ----------
    bounds : list of (low, high), scipy.optimize.Bounds, Binary, Permutation or dict
        What to search. Equal bounds fix a variable. A dict names Real, Integer, Choice, Binary
        and Permutation variables, and its points are dicts. An objective that carries bounds will
        do too.
    algo : str or Algorithm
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
    constraints : LinearConstraint, NonlinearConstraint, dict or a list of them, optional
        SciPy's. Each function gets one point, as the objective does, once for each evaluation.
    n_constraints : int, optional
        The objective returns its value, and then this many numbers that must be at most 0.
    constraint_tol : float
        How nearly a constraint with equal ends must be met.
    noisy : bool
        The same point gives different values. The result is then a recommended point, with the
        mean of fresh evaluations that are made within the budget.
    seed : int, numpy.random.SeedSequence or numpy.random.Generator, optional
        One seed gives one result, however the points are evaluated.
    callback : callable, optional
        Gets the `Result` so far after each iteration; a true value stops the search.
    checkpoint : path, optional
        A file that records the search, and from which the same call resumes.
    args : tuple
        In `run`, more arguments for the objective.
    asynchronous : bool
        In `run`, a worker gets a new point as soon as it is free, so the result depends on timing.
        For "auto", "CMAES" and "Random".
    vectorized : bool
        In `run`, the objective takes many points and returns a value for each.
    n_jobs : int, optional
        In `run`, joblib workers for a Python objective, or threads for a native one. By
        default, as `joblib.parallel_config` says.
    progress : bool, optional
        By default, `run` shows a bar on a terminal or in a notebook after two seconds.

    Examples
    --------
    >>> import pyhyperopt as ph
    >>> optimizer = ph.Optimizer([(-5, 5)] * 2, max_evals=300, seed=0)
    >>> while not optimizer.done:
    ...     optimizer.tell([((x - 1) ** 2).sum() for x in optimizer.ask()])
    >>> optimizer.result().x.round(3)
    array([1., 1.])
    """

    _n_objectives = 1

    def __init__(
        self,
        bounds: Any,
        algo: str | Variant = "auto",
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
        constraints: Any = None,
        n_constraints: int | None = None,
        constraint_tol: float = TOLERANCE,
        noisy: bool = False,
        seed: Any = None,
        callback: Callable[[Result], Any] | None = None,
        checkpoint: str | os.PathLike[str] | None = None,
        args: Any = (),
        asynchronous: bool = False,
        vectorized: bool = False,
        n_jobs: int | None = None,
        progress: bool | None = None,
    ) -> None:
        if callable(bounds) and not hasattr(bounds, "lb"):  # the bounds of ioh are callable too
            maximize = (wants_maximum(bounds) or None) if maximize is None else maximize
            bounds = bounds_of(bounds)
        domain = self._domain = domain_of(bounds)
        variant = resolve(algo, self._n_objectives)
        rows = Rows(domain, self._n_objectives, n_constraints, constraints)
        recorder = None
        if checkpoint is not None:
            from pyhyperopt._search.resume import Recorder

            recorder = Recorder(checkpoint, domain, rows, variant.name)
            seed = recorder.file.seed if seed is None else seed
        agents = partial(checks.whole, low=variant.algorithm.min_agents)
        config = {
            **variant._settings(options),
            **domain._config(),
            "n_agents": _optional(agents, "n_agents", n_agents),
            "max_evals": _optional(checks.whole, "max_evals", max_evals),
            "max_iter": _optional(checks.whole, "max_iter", max_iter),
            "max_time": _optional(checks.positive, "max_time", max_time),
            "target": _optional(checks.real, "target", target, None),
            "patience": _optional(checks.whole, "patience", patience),
            "starts": None if x0 is None else domain._starts(x0),
            "maximize": _optional(self._directions, "maximize", maximize, None),
            "seed": checks.seed_of(seed),
        }
        # These are left out unless they matter, as the checkpoints of format 1 lack them.
        if checks.flag("noisy", noisy):
            config["noisy"] = True
        if checks.positive("constraint_tol", constraint_tol) != TOLERANCE:
            config["tolerance"] = float(constraint_tol)
        if self._n_objectives > 1:
            config["n_objectives"] = self._n_objectives
            if noisy or asynchronous or target is not None:
                raise ValueError("Several objectives take no target, noisy or asynchronous.")
        usual = math.inf if max_iter or max_time else core.EVALS_PER_VARIABLE * domain.length
        if x0 is not None and len(config["starts"]) > (budget := max_evals or usual):
            raise ValueError(
                f"x0 has {len(config['starts'])} points, but max_evals={budget}. "
                "Raise max_evals or give fewer points."
            )
        self._driver, self._guard = Driver(domain, variant, rows, config, recorder), core.Guard()
        self._asked: Any = ()  # the points that `tell` takes by default
        self._set_how(Calling(args, vectorized, asynchronous, n_jobs), callback, progress)

    def _directions(self, name: str, given: Any) -> bool | list[bool]:
        if self._n_objectives == 1 or np.ndim(given) == 0:
            return checks.flag(name, given)
        if len(given) != self._n_objectives:
            raise ValueError(f"{name}={given!r} needs one entry for each objective.")
        return [checks.flag(name, each) for each in given]

    def _set_how(self, how: Calling, callback: Any, progress: Any) -> None:
        checks.flag("vectorized", how.vectorized)
        if checks.flag("asynchronous", how.asynchronous):
            self._driver.check_streams("asynchronous=True")
        _optional(checks.flag, "progress", progress)
        if not (callback is None or callable(callback)):
            raise TypeError(f"callback={callback!r} cannot be called. Pass a function.")
        args = how.args if isinstance(how.args, tuple) else (how.args,)  # as SciPy does
        self._how = how._replace(args=args, n_jobs=checks.jobs(how.n_jobs))
        self._callback, self._progress = callback, progress

    def _report(self) -> Callable[[], Any] | None:
        return None if self._callback is None else lambda: self._callback(self.result())

    @property
    def _run(self) -> core.Run:
        return self._driver.run

    def _supersede_release(self) -> None:
        """Says that this search is not what it was in format 1, so goes on from such a file."""
        if self._driver.recorder is not None:
            self._driver.recorder.superseded = True

    def __reduce__(self) -> NoReturn:
        raise TypeError("An Optimizer cannot be pickled. Pass checkpoint= to save and resume it.")

    @property
    def done(self) -> bool:
        """Whether the search has stopped.

        Returns
        -------
        bool

        Examples
        --------
        >>> import pyhyperopt as ph
        >>> optimizer = ph.Optimizer([(-5, 5)], max_evals=1)
        >>> optimizer.done, optimizer.run(sum).nfev, optimizer.done
        (False, 1, True)
        """
        return self._driver.done

    def ask(self, n: int | None = None) -> Any:
        """The points to evaluate next.

        Parameters
        ----------
        n : int, optional
            This many new points, even while others await their values; for "auto", "CMAES" and
            "Random". By default, those that await values, which stay the same until they are told.

        Returns
        -------
        ndarray of shape (points, variables), or a list of dicts
            Cut to the budget, so it is empty if all the rest has been asked for already.

        Examples
        --------
        >>> import pyhyperopt as ph
        >>> optimizer = ph.Optimizer([(-5, 5)] * 2, max_evals=5)
        >>> optimizer.ask(3).shape, optimizer.ask(3).shape
        ((3, 2), (2, 2))
        """
        driver = self._driver
        with self._guard:
            if driver.done:
                raise RuntimeError("The search is done, so there is nothing to ask. See result().")
            run = driver.run
            if n is None and not run.streaming:
                self._asked = run.ask()
            else:
                if n is None:
                    driver.recall()
                    n = run.n_pending or run.n_agents
                else:
                    n = checks.whole("n", n, 0, MOST_ASKED)
                    driver.check_streams("ask(n)")
                    driver.stream(len(self._asked))
                kind = bool if self._domain.masks else float
                self._asked = np.array(driver.draw(n), kind).reshape(-1, self._domain.length)
                driver.save()
            return self._domain._show_all(self._asked.copy())

    def tell(self, values: Any, points: Any = None) -> None:
        """Give the values of points. The functions in `constraints` are called here.

        Parameters
        ----------
        values : array_like
            What the objective returned for each point. NaN will do for one that failed.
        points : list of points, optional
            By default those of the last `ask`, in order. Otherwise any that were asked, in any
            order, or results that you had before, which cost none of the budget.

        Examples
        --------
        >>> import pyhyperopt as ph
        >>> optimizer = ph.Optimizer([(-5, 5)], seed=0)
        >>> optimizer.tell([0.25], [[0.5]])
        >>> first, second = optimizer.ask(2)
        >>> optimizer.tell([second[0] ** 2], [second])
        >>> optimizer.result().nfev, optimizer.result().fun <= 0.25
        (1, True)
        """
        driver = self._driver
        with self._guard:
            told = self._asked if points is None else points
            if not len(told) and not np.size(np.asarray(values, object)):
                return
            order = None
            if points is not None:
                told = self._points(points)
                order = None if driver.run.streaming else self._order_asked(told)
            elif not len(told):
                raise RuntimeError(
                    "tell() came before ask(). Ask for points, then tell their values."
                )
            rows = driver.rows.own_rows(values, len(told), "tell()")
            if functions := driver.rows.functions:
                rows = driver.rows.joined(rows, constraints_at(functions, self._domain, told))
                driver.fit_constraints()
            run = driver.run
            if run.streaming or (points is not None and order is None):
                for point, row in zip(told, rows, strict=True):
                    run.learn(point, row)
            else:
                run.tell(rows if order is None else rows[order])
            self._asked = ()
            if driver.recorder is not None or self._callback is not None:
                driver.after_values(self._report())

    def _points(self, given: Any) -> NDArray[Any]:
        try:
            if len(self._asked) or self._run.n_pending:
                given = self._domain._rounded_in(given)
            return self._domain._starts(given)
        except (TypeError, ValueError) as error:
            # A variable may be called x0 too.
            raise type(error)(re.sub(r"(?<!['\"])\bx0\b", "points", str(error))) from None

    def _order_asked(self, told: NDArray[Any]) -> list[int] | None:
        """Where each waiting point is, if `told` holds just those. For some of them it streams."""
        driver = self._driver
        # Another process may have asked for them, before this one took up its checkpoint.
        waiting: Any = driver.run.ask() if len(self._asked) or driver.recorder else ()
        places: dict[bytes, list[int]] = {}
        for at, point in enumerate(told):
            places.setdefault(point.tobytes(), []).append(at)
        as_told = self._points(self._domain._show_all(waiting)) if len(waiting) else ()
        order = [found.pop(0) for point in as_told if (found := places.get(point.tobytes()))]
        if len(order) == len(told) == len(waiting):
            return order
        if len(self._asked) or (order and driver.run.nfev):
            driver.check_streams("Telling other points than all that were asked")
            driver.stream(len(self._asked))
        return None

    def run(self, fn: Any, **how: Any) -> Result:
        """Evaluate `fn` until the search stops.

        After an exception or Ctrl-C, `result` holds the best so far and `run` can go on.

        Parameters
        ----------
        fn : callable
            The objective, as for `optimize`.
        **how
            May replace ``args``, ``vectorized``, ``asynchronous``, ``n_jobs``, ``callback`` and
            ``progress``.

        Returns
        -------
        Result

        Examples
        --------
        >>> import pyhyperopt as ph
        >>> ph.Optimizer([(-5, 5)], max_evals=100).run(lambda x, a: abs(x[0] - a), args=(2,)).nfev
        100
        """
        checks.known_names("run()", how, RUN_ARGUMENTS)
        with self._guard:
            if how:
                callback = how.pop("callback", self._callback)
                progress = how.pop("progress", self._progress)
                self._set_how(self._how._replace(**how), callback, progress)
            self._asked = ()
            self._driver.finish(fn, self._how, self._report(), self._progress)
        return self.result()

    @contextmanager
    def _opened(self, fn: Any) -> Iterator[Callable[[Any], Floats]]:
        """For `Outside`: evaluates `x0`, and gives a function from positions to their values."""
        with self._guard, self._driver.opened(fn, self._how) as evaluate:
            self._driver.evaluate_waiting(evaluate)
            yield partial(self._driver.evaluate_outside, evaluate)

    def _box(self) -> tuple[Floats, Floats]:
        return self._driver.run.lower.copy(), self._driver.run.upper.copy()

    def result(self) -> Result:
        """The best so far; call it at any time.

        Returns
        -------
        Result

        Examples
        --------
        >>> import pyhyperopt as ph
        >>> ph.Optimizer([(-5, 5)]).result().message
        'The search has not finished.'
        """
        return self._driver.result()


ARGUMENTS = tuple(Optimizer.__init__.__kwdefaults__ or ())


def optimize(fn: Any, bounds: Any = None, algo: str | Variant = "auto", **arguments: Any) -> Result:
    """Minimise `fn` within `bounds`.

    Parameters
    ----------
    fn : callable
        Takes one point and returns a number. NaN never wins. A ctypes function or numba cfunc
        ``double f(double *x, int n)`` runs without the GIL.
    bounds : list of (low, high), scipy.optimize.Bounds, Binary, Permutation or dict
        Not needed when `fn` carries them, as `functions`, `fs.Fitness` and ioh problems do.
    algo : str or Algorithm
        A name from `algorithms`. A Q or O prefix selects quaternions or octonions.
    **arguments
        ``max_evals``, ``seed`` and the other arguments of `Optimizer`.

    Returns
    -------
    Result

    Examples
    --------
    >>> import pyhyperopt as ph
    >>> on_or_above = {"type": "ineq", "fun": lambda x: x[0] + x[1] - 2}
    >>> result = ph.optimize(lambda x: x @ x, [(-5, 5)] * 2, constraints=on_or_above, seed=0)
    >>> result.x.round(2), result.maxcv
    (array([1., 1.]), 0.0)
    """
    checks.known_names("optimize()", arguments, ARGUMENTS)
    return Optimizer(bounds_of(fn) if bounds is None else bounds, algo, **arguments).run(fn)
