def bag_average(model_preds):
    return [sum(column) / len(column) for column in zip(*model_preds)]


def generate(rng):
    models, points = rng.randint(1, 4), rng.randint(1, 4)
    table = [rng.choices([-3, -1, 0, 0.5, 1, 2, 5, 8], k=points) for _ in range(models)]
    return f"bag_average({table})"


def mistake_wrong_axis(model_preds):
    return [sum(row) / len(row) for row in model_preds]


def mistake_wrong_axis__over_model_count(model_preds):
    return [sum(row) / len(model_preds) for row in model_preds]


def mistake_wrong_axis__whole_table(model_preds):
    return sum(map(sum, model_preds)) / sum(map(len, model_preds))


def mistake_no_division(model_preds):
    return [sum(column) for column in zip(*model_preds)]


def mistake_wrong_divisor(model_preds):
    return [sum(column) / len(model_preds[0]) for column in zip(*model_preds)]


def mistake_wrong_divisor__always_two(model_preds):
    return [sum(column) / 2 for column in zip(*model_preds)]


def mistake_wrong_divisor__one_short(model_preds):
    return [sum(column) / (len(column) - 1) for column in zip(*model_preds)]


def mistake_wrong_divisor__all_values(model_preds):
    return [sum(column) / sum(map(len, model_preds)) for column in zip(*model_preds)]


def mistake_floor_division(model_preds):
    return [sum(column) // len(column) for column in zip(*model_preds)]


def mistake_floor_division__truncated(model_preds):
    return [int(mean) for mean in bag_average(model_preds)]
