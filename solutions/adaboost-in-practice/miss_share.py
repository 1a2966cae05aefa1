def miss_share(error, learning_rate):
    misses = error * ((1 - error) / error) ** learning_rate
    return misses / (misses + 1 - error)


def mistake_always_half(error, learning_rate):
    return 0.5


def mistake_not_rescaled(error, learning_rate):
    return error * ((1 - error) / error) ** learning_rate


def mistake_not_rescaled__textbook(error, learning_rate):
    return error * ((1 - error) / error) ** (learning_rate / 2)


def mistake_textbook_half(error, learning_rate):
    return miss_share(error, learning_rate / 2)


def mistake_hits_shrunk(error, learning_rate):
    return miss_share(error, 2 * learning_rate)


def generate(rng):
    error = rng.choice([0.5, 0.001, 0.999, rng.randint(1, 49) / 100, rng.randint(1, 99) / 100])
    return f"miss_share({error}, {rng.choice([0.01, 0.1, 0.25, 0.5, 0.9, 1, 1.5, 2])})"
