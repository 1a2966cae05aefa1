"""Whether a program's output is the one wanted, apart from its prompts and how it writes numbers."""

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import msgspec

from grader.course.code import Call
from grader.feedback.evidence import Probe
from grader.judge.oracle import Oracle

# Not part of a word, a date or a version, and without leading zeros, which are there for their looks.
_NUMBER = re.compile(r"((?<![\w.])-?(?:0|[1-9]\d{0,300})(?:\.\d{1,300})?(?:[eE][-+]?\d{1,3})?(?!\w|\.\d))")
_ASKS = (b":", b"?", b">")


class ProgramOracle(Oracle):
    def meaning(self, value: Any) -> Any:
        spec = self.exercise.spec
        assert spec.kind == "program"
        return _tidy(next(_readings(value, spec.check_prompts), ""))

    def work_out(self, cases: list[Call]) -> list[Probe]:
        probes = super().work_out(cases)
        for probe in probes:
            probe.want = _tidy(probe.want)
        return probes

    def is_right(self, probe: Probe, value: Any) -> bool:
        spec = self.exercise.spec
        assert spec.kind == "program"
        if spec.checker:
            return super().is_right(probe, self.meaning(value))
        return any(self.same(text, probe.want) for text in _readings(value, spec.check_prompts))

    def same(self, got: Any, want: Any) -> bool:
        if not (isinstance(got, str) and isinstance(want, str)):
            return False
        ours, theirs = _tidy(got), _tidy(want)
        if ours == theirs or self.comparison.strict_types:
            return ours == theirs
        pieces, wanted = _NUMBER.split(ours), _NUMBER.split(theirs)
        numbers = (
            x == y or self.comparison.same(_number(x), _number(y))
            for x, y in zip(pieces[1::2], wanted[1::2], strict=True)
        )
        return pieces[::2] == wanted[::2] and all(numbers)


def _tidy(text: str) -> str:
    """Without the space that does not count, so that feedback and known mistakes do not turn on it either."""
    return "\n".join(line.rstrip() for line in text.split("\n")).strip("\n")


def _number(text: str) -> int | float:
    exact = Fraction(text)
    return int(exact) if exact.denominator == 1 else float(text)


def _readings(value: Any, check_prompts: bool) -> Iterator[str]:
    """The output without prompts, with them, and with each on a line of its own; and without printed ones."""
    try:
        text, prompts = msgspec.convert(value, tuple[str, list[tuple[int, str]]])
    except msgspec.ValidationError:
        return
    data = text.encode("utf-8", "replace")
    edges = sorted(min(max(at, 0), len(data)) for at, _ in prompts)
    before = [data[start:end] for start, end in zip([0, *edges], edges, strict=False)]
    rest, asked = data[max(edges, default=0) :], [prompt.encode("utf-8", "replace") for _, prompt in prompts]
    if not check_prompts:  # or `input("not ")` before `print("prime")` would be right either way
        asked = [prompt if prompt.rstrip().endswith(_ASKS) else b"" for prompt in asked]
    ways = [
        before,
        [piece + prompt for piece, prompt in zip(before, asked, strict=True)],
        [piece + prompt + b"\n" * bool(prompt) for piece, prompt in zip(before, asked, strict=True)],
        [piece[: piece.rstrip().rfind(b"\n") + 1] if piece.rstrip().endswith(_ASKS) else piece for piece in before],
    ]
    for pieces in ways[1:3] if check_prompts else ways:
        yield (b"".join(pieces) + rest).decode("utf-8", "replace")
