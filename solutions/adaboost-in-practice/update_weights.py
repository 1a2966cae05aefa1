import math
from itertools import pairwise


def update_weights(weights, missed, learner_weight):
    grown = [weight * math.exp(learner_weight) if miss else weight for weight, miss in zip(weights, missed)]
    total = sum(grown)
    return [weight / total for weight in grown]


def scaled(weights, missed, on_miss, on_hit):
    return [weight * (on_miss if miss else on_hit) for weight, miss in zip(weights, missed)]


def mistake_not_rescaled(weights, missed, learner_weight):
    return scaled(weights, missed, math.exp(learner_weight), 1)


def mistake_not_rescaled__textbook(weights, missed, learner_weight):
    return scaled(weights, missed, math.exp(learner_weight / 2), math.exp(-learner_weight / 2))


def mistake_hits_boosted(weights, missed, learner_weight):
    return update_weights(weights, [not miss for miss in missed], learner_weight)


def mistake_hits_shrunk(weights, missed, learner_weight):
    return update_weights(weights, missed, 2 * learner_weight)


def mistake_no_exponential(weights, missed, learner_weight):
    grown = scaled(weights, missed, learner_weight, 1)
    return [weight / sum(grown) for weight in grown]


def generate(rng):
    size = rng.randint(1, 5)
    cuts = [0, *sorted(rng.sample(range(1, 10), size - 1)), 10]
    weights = [(high - low) / 10 for low, high in pairwise(cuts)]
    missed = [rng.random() < 0.4 for _ in weights]
    return f"update_weights({weights}, {missed}, {rng.choice([-1, 0, 0.1, 0.5, 1, 2, 5])})"
