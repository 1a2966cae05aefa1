from sklearn.ensemble import AdaBoostClassifier


def staged_errors(X_train, y_train, X_test, y_test, n_estimators, learning_rate):
    model = AdaBoostClassifier(n_estimators=n_estimators, learning_rate=learning_rate, random_state=0)
    model.fit(X_train, y_train)
    return [(predicted != y_test).mean() for predicted in model.staged_predict(X_test)]


def mistake_accuracy(X_train, y_train, X_test, y_test, n_estimators, learning_rate):
    return [1 - error for error in staged_errors(X_train, y_train, X_test, y_test, n_estimators, learning_rate)]


def mistake_training_error(X_train, y_train, X_test, y_test, n_estimators, learning_rate):
    return staged_errors(X_train, y_train, X_train, y_train, n_estimators, learning_rate)


def mistake_training_error__fitted_on_test(X_train, y_train, X_test, y_test, n_estimators, learning_rate):
    return staged_errors(X_test, y_test, X_test, y_test, n_estimators, learning_rate)


def mistake_rate_ignored(X_train, y_train, X_test, y_test, n_estimators, learning_rate):
    return staged_errors(X_train, y_train, X_test, y_test, n_estimators, 1.0)


def mistake_no_seed(X_train, y_train, X_test, y_test, n_estimators, learning_rate):
    model = AdaBoostClassifier(n_estimators=n_estimators, learning_rate=learning_rate).fit(X_train, y_train)
    return [1 - score for score in model.staged_score(X_test, y_test)]


def generate(rng):
    def points(size):
        return [[rng.randint(0, 4), rng.randint(0, 4)] for _ in range(size)]

    # One class is in the majority, so the first stump always beats guessing and the fit cannot fail.
    y_train = [0, 0, 1, 1, rng.randint(0, 1)]
    rng.shuffle(y_train)
    y_test = [rng.randint(0, 1) for _ in range(3)]
    arrays = ", ".join(f"np.array({values})" for values in (points(5), y_train, points(3), y_test))
    return f"staged_errors({arrays}, {rng.randint(1, 5)}, {rng.choice([0.1, 0.5, 1.0, 1.5])})"
