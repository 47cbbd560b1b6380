"""Seeded, stratified choices of rows, the same on every machine and in every numpy."""

import numpy as np

from engine.arrays import Array, Bools, Ints


def shuffle_keys(rows: Ints, seed: int) -> Array:
    """A random-looking number for each row, from its position and the seed (SplitMix64)."""
    keys: Array = rows.astype(np.uint64)
    keys = (keys + np.uint64((seed << 32) + 1)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        keys = (keys ^ (keys >> np.uint64(shift))) * np.uint64(factor)
    return np.asarray(keys ^ (keys >> np.uint64(31)))


def _shuffled_by_class(rows: Ints, classes: Ints, seed: int) -> Ints:
    order = shuffle_keys(rows, seed).argsort()
    return order[classes[order].astype(np.int16).argsort(kind="stable")]


def pick_test_rows(rows: Ints, classes: Ints, share: float, seed: int) -> Bools:
    """Marks `share` of the rows, from each class alike. Every class keeps a training row."""
    sizes = np.bincount(classes)
    exact = sizes * share
    quota = np.floor(exact + 1e-9).astype(np.intp)
    spare = int(np.ceil(len(rows) * share - 1e-9)) - int(quota.sum())
    with_room = np.flatnonzero((quota < sizes - 1) & (exact > quota))
    quota[with_room[np.argsort((quota - exact)[with_room], kind="stable")[:spare]]] += 1
    place_in_class = np.arange(len(rows)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    is_test = np.empty(len(rows), bool)
    is_test[_shuffled_by_class(rows, classes, seed)] = place_in_class < np.repeat(quota, sizes)
    return is_test


def assign_folds(rows: Ints, classes: Ints, folds: int, seed: int) -> Ints:
    """Deals each class's rows out to the folds in turn."""
    fold = np.empty(len(rows), np.intp)
    fold[_shuffled_by_class(rows, classes, seed)] = np.arange(len(rows)) % folds
    return fold
