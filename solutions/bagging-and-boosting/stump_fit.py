from itertools import pairwise
from math import isclose
from statistics import pvariance


def stump_fit(xs, ys):
    candidates = []
    for low, high in pairwise(sorted(set(xs))):
        left = [y for x, y in zip(xs, ys) if x <= low]
        right = [y for x, y in zip(xs, ys) if x > low]
        candidates.append((spread(left) + spread(right), ((low + high) / 2, mean(left), mean(right))))
    _, best = min(candidates)
    return best


def mean(values):
    return sum(values) / len(values)


def spread(values):
    """The squared error of predicting the mean for all of the values."""
    return len(values) * pvariance(values)


def check(got, want, xs, ys):
    """Accept any midway stump whose error is the least, give or take rounding."""
    if not isinstance(got, list | tuple) or len(got) != 3:
        return False
    splits = splits_at([(low + high) / 2 for low, high in pairwise(sorted(set(xs)))], xs, ys)
    least, _ = min(splits)
    best = [stump for error, stump in splits if isclose(error, least, abs_tol=1e-20)]
    try:
        return any(all(isclose(a, b, abs_tol=1e-12) for a, b in zip(got, stump)) for stump in best)
    except (ArithmeticError, TypeError, ValueError):  # One of the three is not a number that fits in a float.
        return False


def generate(rng):
    xs = rng.sample(range(-2, 7), rng.randint(2, 4))
    xs += rng.choices(xs, k=rng.choice([0, 0, 1, 2]))
    rng.shuffle(xs)
    if rng.random() < 0.3:
        xs.sort()
    targets = rng.choice([[0, 6], range(-3, 10), range(-3, 10)])
    return f"stump_fit({xs}, {rng.choices(targets, k=len(xs))})"


def scored(threshold, left, right):
    return spread(left) + spread(right), (threshold, mean(left), mean(right))


def splits_at(thresholds, xs, ys):
    """The error and the stump for each threshold that leaves rows on both sides."""
    rows = list(zip(xs, ys))
    return [
        scored(threshold, [y for x, y in rows if x <= threshold], [y for x, y in rows if x > threshold])
        for threshold in thresholds
        if threshold < max(xs)
    ]


def cuts(rows, between_equals):
    """The error and the stump for each way to cut the list of rows in two, as it stands."""
    xs, ys = zip(*rows)
    places = [i for i in range(1, len(xs)) if between_equals or xs[i - 1] != xs[i]]
    return [scored((xs[i - 1] + xs[i]) / 2, ys[:i], ys[i:]) for i in places]


def first_best(splits):
    return min(splits, key=lambda split: split[0])[1]


def mistake_unsorted_input(xs, ys):
    return first_best(cuts(zip(xs, ys), between_equals=False))


def mistake_unsorted_input__every_cut(xs, ys):
    return first_best(cuts(zip(xs, ys), between_equals=True))


def mistake_unsorted_input__thresholds_only(xs, ys):
    return first_best(splits_at([(a + b) / 2 for a, b in pairwise(xs) if a != b], xs, ys))


def mistake_unsorted_input__every_threshold(xs, ys):
    return first_best(splits_at([(a + b) / 2 for a, b in pairwise(xs)], xs, ys))


def mistake_unsorted_input__targets_left_behind(xs, ys):
    return stump_fit(sorted(xs), ys)


def mistake_equal_xs_split(xs, ys):
    return first_best(cuts(sorted(zip(xs, ys)), between_equals=True))


def mistake_equal_xs_split__sorted_by_x_alone(xs, ys):
    return first_best(cuts(sorted(zip(xs, ys), key=lambda row: row[0]), between_equals=True))


def mistake_equal_xs_split__thresholds_only(xs, ys):
    return first_best(splits_at([(a + b) / 2 for a, b in pairwise(sorted(xs))], xs, ys))


def mistake_threshold_not_midway(xs, ys):
    return first_best(splits_at(sorted(set(xs)), xs, ys))
