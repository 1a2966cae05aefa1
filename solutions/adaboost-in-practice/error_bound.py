import math


def error_bound(errors):
    return math.prod(2 * math.sqrt(error * (1 - error)) for error in errors)


def mistake_summed(errors):
    return sum(error_bound([error]) for error in errors)


def mistake_summed__from_one(errors):
    return 1 + sum(error_bound([error]) for error in errors)


def mistake_no_two(errors):
    return error_bound(errors) / 2 ** len(errors)


def mistake_no_two__only_once(errors):
    return 2 * error_bound(errors) / 2 ** len(errors)


def generate(rng):
    values = [0.01, 0.1, 0.1, 0.2, 0.25, 0.3, 0.4, 0.5, 0.5, 0.8] * 3 + [0.0, 1.0]
    return f"error_bound({rng.choices(values, k=rng.randint(1, 5))})"
