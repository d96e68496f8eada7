"""Slow, plain versions of the classifiers, in float64."""

import numpy as np
from scipy.spatial.distance import cdist


def nearest(X, train, test, k, groups=None):
    """Rows and squared distances, nearest first; ties go to the earlier training row."""
    distances = cdist(X[test], X[train], "sqeuclidean")
    if groups is not None:
        distances[groups[test][:, None] == groups[train]] = np.inf
    order = np.argsort(distances, axis=1, kind="stable")[:, :k]
    return train[order], np.take_along_axis(distances, order, axis=1)


def knn_accuracy(X, y, train, test, k, groups=None):
    rows, _ = nearest(X, train, test, k, groups)
    return np.mean([np.bincount(labels).argmax() for labels in y[rows]] == y[test])


def neighbors_score(X, y, k):
    everyone = np.arange(len(y))
    rows, distances = nearest(X, everyone, everyone, k, everyone)
    weights = np.exp(-(distances - distances[:, :1]) / (0.3 * distances[:, -1:] + 1e-300))
    wrong = (weights * (y[rows] != y[:, None])).sum(axis=1) / weights.sum(axis=1)
    return 1 - np.mean(wrong**2)


def opf_predict(X, y, queries):
    """Prototypes from Prim's tree, then the conquest of the complete graph."""
    weight, n = cdist(X, X, "sqeuclidean"), len(y)
    key, parent, outside = weight[0].copy(), np.zeros(n, int), np.arange(n) > 0
    cost = np.full(n, np.inf)
    while outside.any():
        node = np.where(outside, key, np.inf).argmin()
        outside[node] = False
        if y[node] != y[parent[node]]:
            cost[[node, parent[node]]] = 0
        parent = np.where(outside & (weight[node] < key), node, parent)
        key = np.minimum(key, weight[node])
    if np.isinf(cost).all():
        cost[0] = 0
    waiting = np.ones(n, bool)
    while waiting.any():
        node = np.where(waiting, cost, np.inf).argmin()
        waiting[node] = False
        cost = np.minimum(cost, np.maximum(cost[node], weight[node]))
    order = np.argsort(cost, kind="stable")
    offers = np.maximum(cost[order], cdist(queries, X[order], "sqeuclidean"))
    return y[order[offers.argmin(axis=1)]]
