import math

import numpy as np


def flipped_share(learner_weights, missed, flipped):
    totals = np.cumsum(learner_weights[:, None] * missed, axis=0)
    weights = np.exp(totals - totals.max(axis=1, keepdims=True))
    return weights[:, flipped].sum(axis=1) / weights.sum(axis=1)


def running(learner_weights, missed, axis=0):
    return np.cumsum(learner_weights[:, None] * missed, axis=axis)


def shifted(totals, axis=1):
    return totals - totals.max(axis=axis, keepdims=True)


def share(exponents, flipped, axis=1):
    weights = np.exp(exponents)
    return (weights / weights.sum(axis=axis, keepdims=True))[:, flipped].sum(axis=1)


def mistake_wrong_axis(learner_weights, missed, flipped):
    return share(shifted(running(learner_weights, missed, axis=1)), flipped)


def mistake_wrong_axis__unshifted(learner_weights, missed, flipped):
    return share(running(learner_weights, missed, axis=1), flipped)


def mistake_wrong_axis__shift(learner_weights, missed, flipped):
    return share(shifted(running(learner_weights, missed), axis=0), flipped)


def mistake_wrong_axis__rescaling(learner_weights, missed, flipped):
    return share(shifted(running(learner_weights, missed)), flipped, axis=0)


def mistake_wrong_axis__unshifted_rescaling(learner_weights, missed, flipped):
    return share(running(learner_weights, missed), flipped, axis=0)


def mistake_wrong_axis__shift_and_rescaling(learner_weights, missed, flipped):
    return share(shifted(running(learner_weights, missed), axis=0), flipped, axis=0)


def mistake_wrong_axis__last_sum(learner_weights, missed, flipped):
    return [flipped_share(learner_weights, missed, [point]).sum() for point in flipped]


def mistake_not_cumulative(learner_weights, missed, flipped):
    return share(learner_weights[:, None] * missed, flipped)


def mistake_overflow(learner_weights, missed, flipped):
    return share(running(learner_weights, missed), flipped)


def mistake_overflow__rescaled_last(learner_weights, missed, flipped):
    weights = np.exp(running(learner_weights, missed))
    return weights[:, flipped].sum(axis=1) / weights.sum(axis=1)


def mistake_overflow__math(learner_weights, missed, flipped):
    rows = [[math.exp(total) for total in row] for row in running(learner_weights, missed)]
    return [sum(row[point] for point in flipped) / sum(row) for row in rows]


def mistake_one_shift(learner_weights, missed, flipped):
    return share(shifted(running(learner_weights, missed), axis=None), flipped)


def generate(rng):
    points = rng.randint(1, 4)
    learner_weights = [rng.choice([0.5, 1.0, 1.0, 2.0]) for _ in range(rng.randint(1, 3))]
    missed = [[rng.random() < 0.5 for _ in range(points)] for _ in learner_weights]
    if rng.random() < 0.2:
        # The same points miss each time, so none has to recover from a weight too small for a float.
        learner_weights, missed = [300.0] * 3 + learner_weights, missed[:1] * 3 + missed
    flipped = rng.sample(range(points), rng.randint(1, max(1, points - 1)))
    return f"flipped_share(np.array({learner_weights}), np.array({missed}), np.array({flipped}))"
