"""Parallax, as measured from two pictures."""

import numpy as np


def shift_px(left, right, most_px):
    """How much further to the right a strip of rows is in the left eye's picture."""
    left, right = (np.diff(one.astype(float).sum(axis=-1), axis=1) for one in (left, right))
    shifts = np.arange(-most_px, most_px + 1)
    middle = np.s_[:, most_px:-most_px]
    fits = np.array([(left[middle] * np.roll(right, n, axis=1)[middle]).sum() for n in shifts])
    best = fits[1:-1].argmax() + 1
    before, at, after = fits[best - 1 : best + 2]
    return shifts[best] + (after - before) / (2 * (2 * at - before - after))


def eyes_apart_over_height(picture, rows):
    """On level ground, parallax grows from row to row by that ratio, whatever the lens is."""
    left, right = np.hsplit(np.asarray(picture), 2)
    shifts_px = np.array([shift_px(left[n - 3 : n + 4], right[n - 3 : n + 4], 30) for n in rows])
    first, second = np.triu_indices(len(rows), len(rows) // 3)
    return np.median((shifts_px[second] - shifts_px[first]) / (rows[second] - rows[first]))
