from collections import Counter


def majority_vote(predictions):
    return max(predictions, key=predictions.count)


def check(got, want, predictions):
    """Accept any label that has as many votes as the winner."""
    try:
        return predictions.count(got) == predictions.count(want)
    except (ArithmeticError, TypeError, ValueError):  # Decimal("sNaN") raises even on ==.
        return False


def generate(rng):
    labels = rng.choice([[0, 1], [0, 1, 2], [-1, 2, 5, 9], ["ant", "bee", "cow"], [(0, 1), (1, 0)], [7, "7", None]])
    return f"majority_vote({rng.choices(labels, k=rng.randint(1, 7))})"


def mistake_count_returned(predictions):
    return max(Counter(predictions).values())


def mistake_count_returned__with_label(predictions):
    return Counter(predictions).most_common(1)[0]


def mistake_count_returned__in_a_list(predictions):
    return Counter(predictions).most_common(1)


def mistake_largest_label(predictions):
    return max(predictions)


def mistake_rounded_mean(predictions):
    return round(sum(predictions) / len(predictions))


def mistake_rounded_mean__half_up(predictions):
    return int(sum(predictions) / len(predictions) + 0.5)


def mistake_binary_only(predictions):
    return 1 if predictions.count(1) > predictions.count(0) else 0


def mistake_binary_only__tie_to_one(predictions):
    return 1 if predictions.count(1) >= predictions.count(0) else 0


def mistake_binary_only__sum(predictions):
    return 1 if sum(predictions) > len(predictions) / 2 else 0


def mistake_binary_only__sum_tie_to_one(predictions):
    return 1 if sum(predictions) >= len(predictions) / 2 else 0


def mistake_binary_only__ones_against_the_rest(predictions):
    return 1 if predictions.count(1) > len(predictions) / 2 else 0


def mistake_binary_only__zeros_against_the_rest(predictions):
    return 0 if predictions.count(0) > len(predictions) / 2 else 1
