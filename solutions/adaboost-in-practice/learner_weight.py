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
