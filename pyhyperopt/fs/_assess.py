"""`assess`: how well a selection holds on new data, and how stable it is."""

from dataclasses import replace
from typing import Any

import numpy as np

from pyhyperopt._data.splits import keeps_to_time
from pyhyperopt._search.binary import ALWAYS
from pyhyperopt._util import checks
from pyhyperopt._util.progress import Progress
from pyhyperopt.fs._assessment import Assessment
from pyhyperopt.fs._plan import make_plan
from pyhyperopt.fs._search import prepare, search
from pyhyperopt.fs._settings import Settings
from pyhyperopt.fs.evidence import wording
from pyhyperopt.fs.evidence.answers import Answers, deployed
from pyhyperopt.fs.evidence.folds import Folds, measured, predictions
from pyhyperopt.fs.evidence.scores import is_uneven, usual_metrics
from pyhyperopt.fs.judges.registry import implied_task


def _suited_to(model: Any, settings: Settings) -> Settings:
    """A regressor or a classifier settles the task, as it does as the judge."""
    try:
        task = None if model is None else implied_task(model, settings.scoring)
    except (TypeError, ValueError) as error:
        raise type(error)(str(error).replace("estimator=", "model=")) from None
    if task and settings.task not in ("auto", task):
        raise ValueError(f"task={settings.task!r}, but model is for {task}. Change one.")
    return replace(settings, task=task or settings.task, progress=False)


def assess(
    X: Any, y: Any, outer_cv: Any = 5, *, model: Any = None, repeats: int = 1, **arguments: Any
) -> Assessment:
    """Run `select` inside outer folds, and score each choice on the fold that it never saw.

    Everything is fitted inside the training part: filling, scaling, rankings and the search. The
    score is `scoring` if given, and otherwise accuracy or R2; ``metrics`` has the other usual ones.

    Parameters
    ----------
    X, y
        As in `select`.
    outer_cv : int, float, splitter or list of (train, test)
        With ``groups``, no group is on both sides. If ``cv`` is a `TimeSeriesSplit`, a number
        holds out later rows too.
    model : "linear", "trees", "knn", "opf" or a scikit-learn estimator, optional
        What is fitted on the chosen columns and scored; it has no say in the search. By default
        the judge or, for the default judge, the family that does best on the fold's training rows.
    repeats : int
        How often the outer folds are drawn. Folds that are not shuffled are used once.
    **arguments
        ``groups``, ``seed`` and any other argument of `select`, except ``checkpoint``.

    Returns
    -------
    Assessment

    Examples
    --------
    >>> import pyhyperopt as ph
    >>> from sklearn.datasets import load_iris
    >>> check = ph.fs.assess(*load_iris(return_X_y=True), model="linear", repeats=2, seed=0)
    >>> len(check.scores), check.score > 0.9
    (10, True)
    """
    if arguments.get("checkpoint") is not None:
        raise TypeError("assess() runs several searches, so it takes no checkpoint. Drop it.")
    given, repeats = Settings.read("assess()", arguments), checks.whole("repeats", repeats)
    settings = _suited_to(model, given)
    plan = make_plan(X, y, settings, True, outer_cv)
    folds = Folds.draw(plan, deployed(plan, model), outer_cv, repeats)

    kept, n_folds = plan.limits.unit_of == ALWAYS, len(folds.splits)
    rivals = {"baseline": np.ones_like(kept)} | ({"kept": kept} if kept.any() else {})
    answers: dict[str, list[Answers]] = {label: [] for label in ("score", *rivals)}
    selections, rows, n_trained = [], [], []
    progress = Progress(given.progress, "assess")
    try:
        for fold, (train, _) in enumerate(folds.splits):
            progress.update(fold / (n_folds + 1), f"fold {fold + 1} of {n_folds}")
            chosen = search(prepare(plan, train), settings, settings.seed)._without_judge()
            examiner = folds.examiner(fold, chosen._source.sample)  # type: ignore[union-attr]
            for label, mask in ({"score": chosen.support} | rivals).items():
                answers[label].append(examiner.answers(mask, needed=label == "score"))
            selections.append(chosen)
            rows.append(examiner.rows)
            n_trained.append(examiner.n_trained)
            del examiner  # before the next search takes its own memory
        progress.update(n_folds / (n_folds + 1), "all rows")
        as_in_select = settings.base.informed and not keeps_to_time(outer_cv)
        whole = plan if as_in_select else make_plan(X, y, settings, settings.base.informed)
        selection = search(prepare(whole, whole.sample.rows), settings, settings.seed)
        progress.update(1, "")
    finally:
        progress.close()

    tested, reporter = folds.tested(rows), folds.models[0]
    usual = usual_metrics(plan.sample.target, answers["score"][0].by_method)
    headline = name = reporter.scoring_name
    if settings.scoring in (None, "neighbors") and is_uneven(plan.sample):
        headline = "roc_auc" if "roc_auc" in usual else "balanced_accuracy"
    metrics = {
        each: dict(measured(tested, folds.scoring(each), each, answers))
        for each in dict.fromkeys([headline, name, *usual])
    }
    return Assessment(
        tested.scores(reporter.scoring, answers["score"]),
        tested.scores(reporter.scoring, answers["baseline"]),
        plan.sample.target.majority,
        name,
        selections,
        settings.seed,
        selection,
        headline,
        [each.model for each in answers["score"]],
        folds.repeats,
        metrics,
        predictions(tested, answers["score"]),
        wording.design(folds, outer_cv, repeats, answers, n_trained, len(tested.sample)),
        folds,
    )
