"""What each chosen column does for its panel, on the rows that guided the search."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import ndtr, softmax, stdtrit

from pyhyperopt._data.cells import cells_of
from pyhyperopt._data.chunks import in_chunks
from pyhyperopt._data.left_out import spaced
from pyhyperopt._data.sample import Sample
from pyhyperopt._data.splits import split
from pyhyperopt._data.table import Rows
from pyhyperopt._search.binary import ALWAYS, Binary
from pyhyperopt.fs.evidence.answers import Answers, answers_of
from pyhyperopt.fs.evidence.intervals import Tested
from pyhyperopt.fs.evidence.scores import ByMethod, from_predictions, guesses, is_uneven
from pyhyperopt.fs.judges.base import EXPLAINED, Judge, Mask
from pyhyperopt.fs.judges.registry import helper_model

ALIKE = 0.5**0.5  # a substitute shares half the variance; else noise could replace a weak column
CELLS_TO_RANK, FEWEST_ROWS, MOST_ROWS = 4_000_000, 200, 5000


@dataclass(frozen=True)
class Parts:
    """The rows of `Selection.table`, with columns given by their places. `score` is the panel's."""

    scoring: str
    score: float
    rows: dict[int, dict[str, Any]]

    def frame(self, names: list[Any]) -> pd.DataFrame:
        index = pd.Index([names[at] for at in self.rows], name="column", tupleize_cols=False)
        frame = pd.DataFrame(list(self.rows.values()), index)
        frame["substitutes"] = [[names[other] for other in each] for each in frame["substitutes"]]
        frame.columns.name = f"{self.scoring} on the search's rows"
        frame.attrs = {"scoring": self.scoring, "score": self.score}
        return frame.sort_values("loss_if_dropped", ascending=False, kind="stable")


def _outcome(sample: Sample) -> NDArray[Any]:
    parts = sample.target.parts
    if not parts:
        return np.zeros(len(sample))
    return parts[0].values if parts[0].codes is None else parts[0].codes


def _ranks(block: NDArray[Any]) -> NDArray[np.float64]:
    """Along each row, centred and of length 1. A gap ranks in the middle."""
    ranks = pd.DataFrame(block.T).rank()
    centred = (ranks - ranks.mean()).fillna(0).to_numpy().T
    return np.asarray(centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-9))


def _ranked(sample: Sample, features: Rows) -> NDArray[np.float64]:
    """A category's levels are ranked by their mean outcome."""
    cells = cells_of(sample.table)
    block = cells.block(features, sample.rows)
    for at in np.flatnonzero(cells.is_label[features]):
        codes = block[at].astype(np.intp)
        block[at] = np.bincount(codes, _outcome(sample))[codes] / np.bincount(codes)[codes]
    return _ranks(block)


def _likeness(sample: Sample, chosen: Rows) -> NDArray[np.float64]:
    """The size of each column's correlation with each chosen one; 0 where chance could give it."""
    cells, n_features = cells_of(sample.table), sample.table.n_features
    if not cells.sparse:
        n_rows = min(max(CELLS_TO_RANK // n_features, FEWEST_ROWS), MOST_ROWS)
        sample = sample.take(spaced(len(sample), n_rows))
    ours = _ranked(sample, chosen)
    if cells.sparse:  # ranks would fill it
        matrix = cells.matrix[sample.rows].astype(np.float64)
        matrix.data = np.nan_to_num(matrix.data, posinf=0, neginf=0)
        sums, squares = (np.ravel(each.sum(axis=0)) for each in (matrix, matrix.power(2)))
        found = ours @ matrix / np.sqrt(np.maximum(squares - sums**2 / len(sample), 1e-18))
    else:
        chunks = in_chunks(np.arange(n_features), len(sample))
        found = np.hstack([ours @ _ranked(sample, some).T for some in chunks])
    by_chance = np.tanh(np.sqrt(2 * np.log(20 * n_features) / len(sample)))
    return np.where(np.abs(found) >= max(ALIKE, by_chance), np.abs(found), 0)


def _direction(sample: Sample, column: int) -> int:
    """The sign of its rank correlation with y, if that is two standard errors from 0."""
    target = sample.target
    unordered = cells_of(sample.table).is_label[column] or np.size(target.classes) > 2
    if unordered or target.outputs is not None:
        return 0
    pair = np.vstack([_ranked(sample, np.array([column])), _ranks(_outcome(sample)[None])])
    pair -= np.average(pair, axis=1, weights=sample.weights)[:, None]
    weights = 1 if sample.weights is None else sample.weights
    terms, n = np.bincount(sample.blocks, weights * pair[0] * pair[1]), sample.n_blocks
    t = stdtrit(n - 1, ndtr(2))
    bar = t * np.sqrt(n / (n - 1 + t**2))  # Student's test; with few groups, 2 is out of reach
    return int(np.sign(terms.sum())) * bool(abs(terms.sum()) > bar * np.linalg.norm(terms))


def _chance(judge: Judge, support: Mask) -> tuple[float, float]:
    """The score of no column at all, and the standard error of the panel's."""
    sample, model = judge.sample, judge.model
    scoring = "neg_brier_score" if model.scoring == "neighbors" else model.scoring  # 1 apart
    if from_predictions(scoring, sample.target):
        tests, answers = [np.concatenate(judge.tested())], [answers_of(judge, support)]
    else:
        folds = sample.folds or split(sample, min(5, len(np.unique(sample.blocks))), 0).folds or []
        judges = (model.judge(replace(sample, folds=[fold])) for fold in folds)
        tests = [test for _, test in folds]
        answers = [Answers(score=each.score(support)) for each in judges]
    tested = Tested(sample, tests, 1, True, sample.in_time_order, model.seed or 0)
    empty = tested.chance(scoring) + (model.scoring == "neighbors")
    return empty, tested.estimate(scoring, answers).error


def _row_losses(sample: Sample, said: ByMethod) -> NDArray[np.float64]:
    """Squared errors, of the classes' chances where there are any."""
    target, losses = sample.target, np.zeros(len(sample))
    for part, claim in zip(target.parts, said["predict"].reshape(len(sample), -1).T, strict=True):
        if part.codes is None:
            losses += (claim - part.values) ** 2 / part.values.var()
            continue
        chances = np.equal.outer(claim, part.classes) * 1.0
        if target.outputs is None and "decision_function" in said:
            chances = softmax(said["decision_function"], axis=1)
        elif target.outputs is None:
            chances = said.get("predict_proba", chances)
        losses += np.square(chances - np.eye(len(part.classes))[part.codes]).sum(axis=1)
    return losses


def _test_of_gains(judge: Judge, support: Mask, n_tests: int) -> Callable[[Mask], bool]:
    """Whether some of the panel's columns do more, alone or in it, than the best of noise would.

    A gain in squared error over its standard error is half the usual z of a regression.
    """
    if judge.sample.target.task == "other":
        return lambda own: True
    sample = judge.sample.take(np.concatenate(judge.tested()))
    weights = np.ones(len(sample)) if sample.weights is None else sample.weights
    units = sample.rows if sample.groups is None else sample.groups
    bar, guessed = np.sqrt(2 * np.log(n_tests + 1)), _row_losses(sample, guesses(sample))

    def losses(mask: Mask) -> NDArray[np.float64]:
        if not (mask.any() and judge.accepts(mask)):
            return guessed
        return _row_losses(sample, answers_of(judge, mask).by_method)

    def clear(gains: NDArray[np.float64]) -> bool:
        spread = np.bincount(units, weights * (gains - np.average(gains, weights=weights)))
        return bool(2 * gains @ weights > bar * np.linalg.norm(spread))

    whole = losses(support)
    return lambda own: clear(guessed - losses(own)) or clear(losses(support & ~own) - whole)


def parts(
    judge: Judge, limits: Binary, support: Mask, usable: Mask, n_tried: int, supports: Mask | None
) -> Parts:
    """The rows of a table. `supports` are the outer folds' choices, if there are any.

    Those, and the `n_tried` columns most like a chosen one, are tried in its place if alike.
    """
    sample, model, families = replace(judge.sample), judge.model, judge.model.traits.families
    if model.scoring == EXPLAINED and not model.scoring_given and is_uneven(sample):
        judge = replace(model, scoring="roc_auc").judge(sample)  # as summaries have it
    chosen, kept = np.flatnonzero(support), limits.unit_of == ALWAYS
    seen = support if supports is None else supports.any(axis=0)

    def unit(column: int) -> Mask:
        own = np.arange(limits.length) == column
        return own if kept[column] else limits._whole_units(own) & ~kept

    def affordable(mask: Mask) -> bool:
        return limits.max_cost is None or limits.cost_of(mask) <= limits.max_cost

    whole, (empty, error), found = judge.score(support), _chance(judge, support), {}
    tests = []
    if supports is not None:  # one by one, since a family that suits the table ill blurs a blend
        testers = [helper_model(name, sample, model).judge(sample) for name in families] or [judge]
        tests = [_test_of_gains(each, support, len(support) * len(testers)) for each in testers]
    for column, likeness in zip(chosen.tolist(), _likeness(judge.sample, chosen), strict=True):
        own, rest = unit(column), support & ~unit(column)
        alike = np.flatnonzero((likeness > 0) & usable & ~support)
        alike = alike[np.argsort(-likeness[alike], kind="stable")]
        tried = alike[(np.arange(len(alike)) < n_tried) | seen[alike]].tolist()
        tried = [other for other in tried if affordable(rest | unit(other))]
        masks = [own, rest if rest.any() else own, *(rest | unit(other) for other in tried)]
        alone, without, *swapped = judge.score(np.array(masks)).tolist()
        others = [other for other, s in zip(tried, swapped, strict=True) if s >= whole - error]
        found[column] = part = {
            "alone": alone,
            "loss_if_dropped": whole - (without if rest.any() else empty),
            "direction": _direction(judge.sample, column),
            "substitutes": others,
            "kept": bool(kept[column]),
        }
        if limits.costs is not None:
            part["cost"] = limits.cost_of(own)
        if supports is not None:
            share, either = supports[:, column].mean(), supports[:, [column, *others]].any(1).mean()
            standing = "forced" if kept[column] else "may be chance"
            if not kept[column] and either > 0.5 and any(tells(own) for tells in tests):
                standing = "stable" if share > 0.5 else "interchangeable"
            part |= {"frequency": share, "frequency_with_substitutes": either, "standing": standing}
    return Parts(judge.model.scoring_name, float(whole), found)
