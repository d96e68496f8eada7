"""One search behind an Optimizer: its C run, its checkpoint, and the loops that evaluate."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._native import core
from pyhyperopt._search.constraints import Floats, Rows
from pyhyperopt._search.domain import Domain
from pyhyperopt._search.objective import Calling, Evaluator, open_objective, wants_maximum
from pyhyperopt._search.outside import SteeredRun, as_positions
from pyhyperopt._search.registry import Variant, registry
from pyhyperopt._search.result import Best, Result, make_result
from pyhyperopt._util.progress import Progress

if TYPE_CHECKING:
    from pyhyperopt._search.resume import Recorder

PAUSE_SECONDS = 0.1  # between updates of the checkpoint and the progress bar


class Driver:
    def __init__(
        self,
        domain: Domain,
        variant: Variant,
        rows: Rows,
        config: dict[str, Any],
        recorder: Recorder | None,
    ) -> None:
        self.domain, self.variant, self.rows, self.recorder = domain, variant, rows, recorder
        self.direction_given = config["maximize"] is not None
        self.config = config | {"maximize": config["maximize"] or False}
        self.halted, self.n_reported, self._began_at = False, 0, time.monotonic()
        self._n_drawn = 0  # before the first row
        self._run = self._new_run(self.config)

    def _new_run(self, config: dict[str, Any]) -> core.Run:
        self._sized = None not in self.rows.sizes
        more = {"ends": self.rows.ends(), "keep_journal": self.recorder is not None}
        try:
            return self.variant._new_run(config | more)
        except MemoryError:
            raise MemoryError(
                f"Not enough memory for {self.variant.name} with {self.domain.length:,} "
                f"variables and n_agents={config['n_agents'] or 'its default'}; a search "
                "may use 8 GiB. Use fewer agents or variables."
            ) from None

    @property
    def run(self) -> core.Run:
        """Caught up with its checkpoint. That waits until the direction is known."""
        if self.recorder is not None and not self.recorder.resumed:
            self._run = self.recorder.resume(self.config, self._new_run)
            self.n_reported = self._run.nit
        return self._run

    @property
    def done(self) -> bool:
        return self.run.stop is not None or (self.halted and not self._run.concluding)

    def fit_constraints(self) -> None:
        """The first row shows how many values there are, and a run of that size takes over.

        It proposes the same first points, so no evaluation is lost.
        """
        if self._sized:
            return
        old, seconds = self._run, self.config["max_time"]
        left = seconds and max(seconds - (time.monotonic() - self._began_at), 1e-9)
        self._run = self._new_run(self.config | {"max_time": left})
        if isinstance(old, SteeredRun) and isinstance(self._run, SteeredRun):
            self._run.take_over(old)
        self._run.ask()
        if old.streaming:
            self.stream(self._n_drawn)

    def stream(self, n_taken: int = 0) -> None:
        """Turns to single points for good. The caller has `n_taken` of them from a plain ask."""
        if not self.run.streaming:
            self._run.stream()
            self.draw(n_taken)

    def recall(self) -> None:
        self._run.recall()
        self._n_drawn = 0

    def draw(self, count: int) -> list[NDArray[Any]]:
        points: list[NDArray[Any]] = []
        while len(points) < count and (point := self._run.draw()) is not None:
            points.append(point)
        self._n_drawn += 0 if self._sized else len(points)
        return points

    def check_streams(self, what: str) -> None:
        built_in = type(self.variant) is Variant and self.rows.n_objectives == 1
        if built_in and core.can_stream(self.variant.algorithm.name):
            return
        able = ", ".join(filter(core.can_stream, registry()))
        raise ValueError(
            f"{what} needs an algorithm that can move before it has all its values, and "
            f"{self.variant.name} cannot. These can, for one objective: {able}."
        )

    def save(self, last: bool = False) -> None:
        if self.recorder is not None:
            self.recorder.save(self._run, self.best_of, last)

    def after_values(self, report: Callable[[], Any] | None) -> None:
        """`report` calls the user back, once for each iteration."""
        self.save()
        while report is not None and not self.halted and self.n_reported < self._run.nit:
            self.n_reported += 1
            if report():
                self.halted = True
                self._run.conclude()

    def _suit(self, fn: Any) -> None:
        """Some objectives carry their direction."""
        if self.direction_given or not wants_maximum(fn):
            return
        if self._run.report().point is not None:
            raise ValueError(
                f"{fn!r:.80} must be maximised, but this Optimizer has been minimising. "
                "Create it with maximize=True."
            )
        self.config["maximize"] = self.direction_given = True
        self._run = self._new_run(self.config)
        if self.recorder is not None:
            self.recorder.resumed = False

    @contextmanager
    def opened(self, fn: Any, how: Calling) -> Iterator[Evaluator]:
        """Holds the checkpoint and the workers."""
        recorder = self.recorder
        with nullcontext() if recorder is None else recorder.file.log.locked():
            self._suit(fn)
            self.n_reported, self.halted = self.run.nit, False
            with open_objective(fn, self.domain, self.variant, self.rows, how) as evaluate:
                if recorder is not None:
                    recorder.check(self._run, fn, evaluate, self.config.get("noisy", False))
                    recorder.begin()
                self._began_at = time.monotonic()
                try:
                    yield evaluate
                finally:
                    self.save(last=True)

    def _take_rows(self, evaluate: Evaluator) -> None:
        """Of some waiting points. Those that came before an error count."""
        rows: list[Floats] = []
        deadline = self._began_at + (self.config["max_time"] or math.inf)
        try:
            if len(points := self._run.ask()):
                evaluate.gather(points[: evaluate.batch or None], rows, deadline)
        finally:
            if rows:
                self.fit_constraints()
                self._run.tell(np.concatenate(rows))

    # These two are no generators, which would turn a user's StopIteration into a RuntimeError.
    def _in_batches(
        self, evaluate: Evaluator, after: Callable[[], None], seconds: float, stepwise: bool
    ) -> None:
        if not self._sized:
            self._take_rows(evaluate)
            after()
        objective = evaluate.for_library()
        while not self.done:
            if evaluate.parallel and evaluate.native is None:
                self._take_rows(evaluate)
            else:
                self._run.advance(objective, seconds, stepwise)
            after()

    def _as_they_finish(self, evaluate: Evaluator, after: Callable[[], None]) -> None:
        """After a stop or an error, the evaluations that are under way still count."""
        workers, failure = evaluate.workers, None
        self.stream()
        self.recall()
        while True:
            if failure is None and not self.done:
                for point in self.draw(workers.room()):
                    workers.submit(point[None])
            if not workers.n_busy:
                break
            try:
                points, answers = workers.next_finished()
                rows = evaluate.rows_of(points, answers)
            except Exception as error:
                failure = failure or error
                continue
            self.fit_constraints()
            self._run.learn(points[0], rows[0])
            after()
        if failure is not None:
            raise failure

    def finish(
        self, fn: Any, how: Calling, report: Callable[[], Any] | None, shown: bool | None
    ) -> None:
        progress = Progress(shown, self.variant.name)
        pause = PAUSE_SECONDS if progress.enabled or self.recorder is not None else math.inf

        def after() -> None:
            self.after_values(report)
            if progress.enabled:
                state = self._run.report()
                progress.update(state.progress, f"best {state.value:.6g}")

        with self.opened(fn, how) as evaluate, closing(progress):
            if how.asynchronous or self._run.streaming:
                self._as_they_finish(evaluate, after)
            else:
                self._in_batches(evaluate, after, pause, report is not None)

    def evaluate_outside(self, evaluate: Evaluator, given: Any) -> Floats:
        """The values to minimise at some positions; fewer than asked once the run has stopped."""
        values, most = [np.empty(0)], self._run.most_positions
        positions = as_positions(given, len(self._run.lower), "The optimiser")
        for at in range(0, len(positions), most):
            if self._run.stop is None:
                self._run.offer(positions[at : at + most], False)
                if not self._sized:
                    rows = evaluate(self._run.ask()[:1])
                    self.fit_constraints()
                    self._run.offer(positions[:most], False)
                    self._run.tell(rows)
                self.evaluate_waiting(evaluate)
                values.append(self._run.outcome()[1])
        return np.concatenate(values)

    def evaluate_waiting(self, evaluate: Evaluator) -> None:
        if not self._sized:
            self._take_rows(evaluate)
        if self._sized:
            self._run.advance(evaluate.for_library(), math.inf, False)

    def best_of(self, report: core.Report) -> Best:
        failure, value = None, report.row[0]
        if report.point is None:
            return Best(constr=np.empty(0))
        if (n := self.rows.n_objectives) > 1 and not np.all(
            np.where(self.config["maximize"], -report.row[:n], report.row[:n]) < math.inf
        ):
            failure = (
                f"An objective was NaN or infinitely bad at each of the {self._run.nfev} points."
            )
        elif report.worst is not None:
            failure = (
                f"No feasible point was found. The nearest violates "
                f"{self.rows.name_of(report.worst)} by {report.violation:.3g}, and none by more."
            )
        elif math.isnan(report.value):
            failure = f"The objective returned NaN at all {self._run.nfev} points."
        elif n == 1 and value == (-math.inf if self.config["maximize"] else math.inf):
            failure = "The objective returned no finite value at any allowed point."
            if len(report.history) and np.isfinite(report.history["fun"][-1]):
                failure = "A fresh evaluation of the recommended point was infinite."
                failure += " Return NaN for one that fails, and it is left out of the mean."
        x, constr = self.domain._show(report.point), report.row[n:]
        return Best(x, report.value, report.violation, constr, report.error, failure)

    def result(self) -> Result:
        run, recorder = self.run, self.recorder
        report, nfev, nit, note = run.report(), run.nfev, run.nit, ""
        improvements = report.history
        if recorder is not None and recorder.carried:
            nfev, nit = nfev + recorder.earlier_nfev, nit + recorder.earlier_nit
            improvements["nfev"] += recorder.earlier_nfev
            note = recorder.note
        return make_result(
            self.best_of(report),
            nfev=nfev,
            nit=nit,
            stop=run.stop or ("callback" if self.halted and not run.concluding else None),
            algo=self.variant.name,
            seed=self.config["seed"],
            improvements=improvements,
            note=note,
        )
