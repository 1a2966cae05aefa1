def residuals(targets, predictions):
    return [target - guess for target, guess in zip(targets, predictions)]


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
