import math


def learner_weight(error, learning_rate=1.0, n_classes=2):
    return learning_rate * (math.log((1 - error) / error) + math.log(n_classes - 1))


def mistake_textbook_half(error, learning_rate=1.0, n_classes=2):
    return learner_weight(error, learning_rate, n_classes) / 2


def mistake_textbook_half__first_term(error, learning_rate=1.0, n_classes=2):
    return learning_rate * (math.log((1 - error) / error) / 2 + math.log(n_classes - 1))


def mistake_textbook_half__no_class_term(error, learning_rate=1.0, n_classes=2):
    return learning_rate * math.log((1 - error) / error) / 2


def mistake_textbook_half__alpha_alone(error, learning_rate=1.0, n_classes=2):
    return math.log((1 - error) / error) / 2


def mistake_log_base(error, learning_rate=1.0, n_classes=2):
    return learner_weight(error, learning_rate, n_classes) / math.log(2)


def mistake_log_base__ten(error, learning_rate=1.0, n_classes=2):
    return learner_weight(error, learning_rate, n_classes) / math.log(10)


def mistake_ratio_inverted(error, learning_rate=1.0, n_classes=2):
    return learning_rate * (math.log(error / (1 - error)) + math.log(n_classes - 1))


def mistake_no_class_term(error, learning_rate=1.0, n_classes=2):
    return learning_rate * math.log((1 - error) / error)


def mistake_rate_on_one_term(error, learning_rate=1.0, n_classes=2):
    return learning_rate * math.log((1 - error) / error) + math.log(n_classes - 1)


def mistake_rate_on_one_term__class_term(error, learning_rate=1.0, n_classes=2):
    return math.log((1 - error) / error) + learning_rate * math.log(n_classes - 1)


def generate(rng):
    error = rng.choice([0.5, 0.001, 0.999, rng.randint(1, 49) / 100, rng.randint(1, 99) / 100])
    arguments = [error, rng.choice([0.1, 0.25, 0.5, 1, 2]), rng.choice([2, 3, 4, 10])]
    given = arguments[: rng.choice([1, 2, 3, 3])]
    return f"learner_weight({', '.join(map(str, given))})"
