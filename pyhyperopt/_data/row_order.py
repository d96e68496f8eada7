"""The order in which judges get the rows."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from pyhyperopt._data.sample import Sample
from pyhyperopt._data.table import remembered
from pyhyperopt._util.orders import first_mentions

ONE_PASS_ROWS = 7  # for each ordered pair of folds; with more, packing each fold is cheaper


@remembered
def one_pass_blocks(sample: Sample) -> NDArray[np.int32] | None:
    """Each row's fold, if each fold trains on all the other rows in their order and the folds
    are small. k-NN then packs the rows once for all folds, and has each fold skip its own."""
    if sample.folds is None:
        return sample.blocks
    n_rows, n_folds = len(sample), len(sample.folds)
    if n_rows > ONE_PASS_ROWS * n_folds * (n_folds - 1):
        return None
    blocks = np.full(n_rows, n_folds, np.int32)
    for number, (_, test) in enumerate(sample.folds):
        blocks[test] = number
    for number, (train, test) in enumerate(sample.folds):
        others = np.flatnonzero(blocks != number)
        if (blocks[test] != number).any() or not np.array_equal(train, others):
            return None
    return blocks


@remembered
def shuffled(sample: Sample, seed: int | None) -> Sample:
    """So that ties do not follow the order of a file. Held-out rows stay last."""
    if seed is None:
        return sample
    order = np.random.default_rng([seed, 2]).permutation(len(sample))
    if sample.n_fit is not None:
        order = order[np.argsort(order >= sample.n_fit, kind="stable")]
    sample = sample.within(order)
    return replace(
        sample, folds=sample.folds and [(np.sort(a), np.sort(b)) for a, b in sample.folds]
    )


@remembered
def in_kernel_order(sample: Sample, seed: int | None) -> Sample:
    """Shuffled, and as the kernels read it fastest: the first fold's rows side by side."""
    sample, n = shuffled(sample, seed), len(sample)
    if sample.folds is None or one_pass_blocks(sample) is not None:
        return sample
    order = first_mentions(np.concatenate([*sample.folds[0], np.arange(n)]))
    return sample if (order == np.arange(n)).all() else sample.within(order)
