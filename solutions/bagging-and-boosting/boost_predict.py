def boost_predict(stumps, learning_rate, x):
    first, *later = [left if x <= threshold else right for threshold, left, right in stumps]
    return first + learning_rate * sum(later)


def generate(rng):
    values = [-4, -2, 0, 1, 3, 8]
    stumps = [(rng.choice([-1, 0, 1, 1.5, 2]), *rng.sample(values, 2)) for _ in range(rng.randint(1, 4))]
    return f"boost_predict({stumps}, {rng.choice([0, 0.1, 0.25, 0.5, 0.5, 1])}, {rng.randint(-1, 3)})"


def mistake_averaged(stumps, learning_rate, x):
    return boost_predict(stumps, learning_rate, x) / len(stumps)


def mistake_averaged__without_the_rate(stumps, learning_rate, x):
    return boost_predict(stumps, 1, x) / len(stumps)


def mistake_averaged__all_scaled(stumps, learning_rate, x):
    return learning_rate * boost_predict(stumps, 1, x) / len(stumps)


def mistake_averaged__corrections_only(stumps, learning_rate, x):
    return boost_predict(stumps, learning_rate / max(len(stumps) - 1, 1), x)


def mistake_first_stump_scaled(stumps, learning_rate, x):
    return learning_rate * boost_predict(stumps, 1, x)


def mistake_rate_ignored(stumps, learning_rate, x):
    return boost_predict(stumps, 1, x)
