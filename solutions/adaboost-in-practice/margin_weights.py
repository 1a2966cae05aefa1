import math

import numpy as np


def margin_weights(margins):
    lowest = min(margins)
    losses = [math.exp(lowest - margin) for margin in margins]
    total = sum(losses)
    return [loss / total for loss in losses]


def rescaled(losses):
    return [loss / sum(losses) for loss in losses]


def mistake_sign_flipped(margins):
    return margin_weights([-margin for margin in margins])


def mistake_sign_flipped__unshifted(margins):
    return rescaled([math.exp(margin) for margin in margins])


def mistake_sign_flipped__unshifted_numpy(margins):
    return rescaled(np.exp(margins))


def mistake_overflow(margins):
    return rescaled([math.exp(-margin) for margin in margins])


def mistake_overflow__numpy(margins):
    return rescaled(np.exp(-np.array(margins)))


def mistake_overflow__wrong_end(margins):
    return rescaled([math.exp(max(margins) - margin) for margin in margins])


def mistake_overflow__wrong_end_numpy(margins):
    return rescaled(np.exp(max(margins) - np.array(margins)))


def mistake_not_rescaled(margins):
    return [math.exp(min(margins) - margin) for margin in margins]


def mistake_not_rescaled__unshifted(margins):
    return np.exp(-np.array(margins))


def generate(rng):
    centres = rng.choice([[0], [0], [-998], [998], [-998, 0, 998]])
    margins = [rng.choice(centres) + rng.choice([-2, -1, 0, 0, 0.5, 1, 2]) for _ in range(rng.randint(1, 5))]
    return f"margin_weights({margins})"
