def stump_predict(stump, x):
    threshold, left, right = stump
    return left if x <= threshold else right


def generate(rng):
    threshold = rng.choice([-3, -0.5, 0, 1, 2.5, 4])
    left, right = rng.sample([-4, -1.5, 0, 2, 5, 9], 2)
    return f"stump_predict({(threshold, left, right)}, {threshold + rng.choice([-5, -0.25, 0, 0, 0.25, 5])})"


def mistake_strict_comparison(stump, x):
    threshold, left, right = stump
    return left if x < threshold else right


def mistake_sides_swapped(stump, x):
    threshold, left, right = stump
    return right if x <= threshold else left


def mistake_sides_swapped__comparison_reversed(stump, x):
    threshold, left, right = stump
    return left if x >= threshold else right
