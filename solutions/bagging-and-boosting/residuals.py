def residuals(targets, predictions):
    return [target - guess for target, guess in zip(targets, predictions)]


def generate(rng):
    size = rng.randint(1, 5)
    targets = [rng.randint(-4, 9) for _ in range(size)]
    predictions = [target + rng.choice([-3, -2, -0.5, 0, 0, 0.25, 1, 4]) for target in targets]
    return f"residuals({targets}, {predictions})"


def mistake_sign_flipped(targets, predictions):
    return [guess - target for target, guess in zip(targets, predictions)]


def mistake_absolute(targets, predictions):
    return [abs(gap) for gap in residuals(targets, predictions)]


def mistake_squared(targets, predictions):
    return [gap**2 for gap in residuals(targets, predictions)]


def mistake_summed(targets, predictions):
    return sum(residuals(targets, predictions))


def mistake_summed__in_a_list(targets, predictions):
    return [sum(residuals(targets, predictions))]


def mistake_summed__backwards(targets, predictions):
    return sum(predictions) - sum(targets)


def mistake_summed__mean(targets, predictions):
    return sum(residuals(targets, predictions)) / len(targets)
