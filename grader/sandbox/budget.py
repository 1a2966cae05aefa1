"""How much time a submission may still use. All figures are multiples of the limit for one case."""

TOTAL = 15  # for everything that the submission does
PATIENCE = 2.3  # for whatever ran out of time or memory
SHORTEST = 1 / 64


class Budget:
    """Every case has the full limit until one overruns. After that each overrun shortens the next wait,
    so that an endless loop is answered quickly and the cases that do finish still count.
    """

    def __init__(self, limit: float) -> None:
        self._limit = limit
        self._left = TOTAL * limit
        self._patience = PATIENCE * limit
        self._overruns = {"case": 0, "statement": 0}
        self._slowest = 0.0

    @property
    def spent(self) -> bool:
        return self._left <= 0 or self._patience <= 0

    def allowance(self, unit: str) -> float:
        if not (overruns := self._overruns[unit]):
            return self._limit
        share = self._patience * (1.6 if unit == "case" else 0.4) / 4 ** min(overruns, 10)
        return min(self._limit, max(share, SHORTEST * self._limit, 4 * self._slowest))

    def charge(self, unit: str, seconds: float, overran: bool) -> None:
        self._left -= seconds
        if overran:
            self._patience -= seconds
            self._overruns[unit] += 1
        else:
            self._slowest = max(self._slowest, seconds)
