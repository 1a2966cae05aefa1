import random


def bootstrap_sample(items, rng):
    size = len(items)
    positions = [rng.randrange(size) for _ in items]
    return [items[position] for position in positions]


def generate(rng):
    pool = rng.choice([list("abcdef"), [10, 20, 30, 40, 50, 60]])
    size = rng.randint(1, 6)
    items = rng.choices(pool, k=size) if rng.random() < 0.3 else rng.sample(pool, size)
    return f"bootstrap_sample({items}, random.Random({rng.randrange(100)}))"


def mistake_no_replacement(items, rng):
    return rng.sample(items, len(items))


def mistake_no_replacement__shuffled(items, rng):
    sample = list(items)
    rng.shuffle(sample)
    return sample


def mistake_no_replacement__popped(items, rng):
    pool = list(items)
    return [pool.pop(rng.randrange(len(pool))) for _ in items]


def mistake_no_replacement__redrawn(items, rng):
    positions = []
    while len(positions) < len(items):
        position = rng.randrange(len(items))
        if position not in positions:
            positions.append(position)
    return [items[position] for position in positions]


def mistake_indices_returned(items, rng):
    return [rng.randrange(len(items)) for _ in items]


def mistake_global_generator(items, rng):
    return [random.choice(items) for _ in items]


def mistake_global_generator__choices(items, rng):
    return random.choices(items, k=len(items))


def mistake_one_draw_repeated(items, rng):
    return [rng.choice(items)] * len(items) if items else []


def mistake_one_draw_repeated__unguarded(items, rng):
    return [items[rng.randrange(len(items))]] * len(items)


def mistake_last_never_drawn(items, rng):
    return [items[rng.randrange(len(items) - 1)] for _ in items]


def mistake_other_rng_method(items, rng):
    return rng.choices(items, k=len(items))
