def out_of_bag(rows, drawn_indices):
    return [row for position, row in enumerate(rows) if position not in drawn_indices]


def generate(rng):
    pool = rng.choice([list("abcdef"), list("xy"), [0, 1, 2, 3], [10, 20, 30, 40, 50]])
    size = rng.randint(1, 6)
    draws = rng.choice([size, size, rng.randint(0, 7)])
    return f"out_of_bag({rng.choices(pool, k=size)}, {rng.choices(range(size), k=draws)})"


def mistake_drawn_returned(rows, drawn_indices):
    return [row for position, row in enumerate(rows) if position in drawn_indices]


def mistake_drawn_returned__the_sample(rows, drawn_indices):
    return [rows[position] for position in drawn_indices]


def mistake_indices_returned(rows, drawn_indices):
    return [position for position in range(len(rows)) if position not in drawn_indices]


def mistake_matched_by_value(rows, drawn_indices):
    sample = [rows[position] for position in drawn_indices]
    return [row for row in rows if row not in sample]


def mistake_matched_by_value__first_position(rows, drawn_indices):
    return [row for row in rows if rows.index(row) not in drawn_indices]
