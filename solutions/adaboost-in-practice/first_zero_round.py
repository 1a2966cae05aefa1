def first_zero_round(staged_errors):
    return staged_errors.index(0) + 1 if 0 in staged_errors else None


def mistake_counted_from_zero(staged_errors):
    return staged_errors.index(0) if 0 in staged_errors else None


def mistake_number_when_never(staged_errors):
    return first_zero_round(staged_errors) or 0


def mistake_number_when_never__minus_one(staged_errors):
    return first_zero_round(staged_errors) or -1


def mistake_number_when_never__argmax(staged_errors):
    return first_zero_round(staged_errors) or 1


def mistake_number_when_never__last_round(staged_errors):
    return first_zero_round(staged_errors) or len(staged_errors)


def mistake_number_when_never__past_the_end(staged_errors):
    return first_zero_round(staged_errors) or len(staged_errors) + 1


def mistake_number_when_never__argmin(staged_errors):
    return staged_errors.index(min(staged_errors)) + 1


def generate(rng):
    return f"first_zero_round({rng.choices([0.0, 0.0, 0.001, 0.1, 0.1, 0.2, 0.5, 1.0], k=rng.randint(1, 6))})"
