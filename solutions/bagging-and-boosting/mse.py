from operator import sub


def mse(targets, predictions):
    gaps = map(sub, targets, predictions)
    return sum(gap**2 for gap in gaps) / len(targets)


def generate(rng):
    targets = [rng.randint(-4, 9) for _ in range(rng.randint(1, 5))]
    predictions = [target + rng.choice([-3, -2, -0.5, 0, 0, 1, 3]) for target in targets]
    return f"mse({targets}, {predictions})"


def mistake_summed(targets, predictions):
    return sum((target - guess) ** 2 for target, guess in zip(targets, predictions))


def mistake_absolute(targets, predictions):
    return sum(abs(target - guess) for target, guess in zip(targets, predictions)) / len(targets)


def mistake_root(targets, predictions):
    return mse(targets, predictions) ** 0.5
