"""The key of an `answer` exercise: numbers, formulas and short text, one value a line."""

import math
import random
import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from grader.course.exercise import Exercise
from grader.course.questions import AnswerSpec, Part, WrongAnswer
from grader.judge.key import Key, Marking
from grader.judge.scoring import Scale
from grader.judge.typed import typed_text, unreadable, wrong
from grader.maths import Formula, Unreadable
from grader.maths.formula import Number, short
from grader.result import CaseResult, Feedback
from grader.text import count, one_line

_POINTS = 12
_EXACT = 1e-30
_FILLER = re.compile(r"(?i)^(about|approx(imately|\.)?|around|roughly)\s+|(?<!\s)\s+times\.?$")


class AnswerKey(Key):
    def __init__(self, exercise: Exercise, spec: AnswerSpec) -> None:
        self.scale = Scale(spec.points, [part.weight for part in spec.parts])
        self._parts: list[_PartKey] = []
        for number, part in enumerate(spec.parts, 1):
            self._parts.append(_PartKey(exercise, part, number, len(spec.parts) > 1, list(self._parts)))
        self.case_names = [part.label for part in self._parts]

    def mark(self, source: str | bytes) -> Marking:
        values = [line.strip() for line in typed_text(source).rstrip().split("\n")]
        if len(values) > len(self._parts):
            values = list(filter(None, values))
        if len(values) > len(self._parts):
            problem = unreadable(f"There are {len(values)} lines for {count(len(self._parts), 'part')}.")
            return Marking([CaseResult(part.label, False, "failed") for part in self._parts], [problem])
        values += [""] * (len(self._parts) - len(values))
        typed: dict[str, Formula] = {}
        said = [part.mark(value, typed) for part, value in zip(self._parts, values, strict=True)]
        cases = [
            CaseResult(part.label, False, "failed" if item and not item.note else "passed")
            for part, item in zip(self._parts, said, strict=True)
        ]
        return Marking(cases, sorted(filter(None, said), key=lambda item: item.note))


class _PartKey:
    def __init__(self, exercise: Exercise, part: Part, number: int, several: bool, earlier: list["_PartKey"]) -> None:
        self.exercise, self.part, self.number = exercise, part, number
        self.label = f"part {number}"
        self._prefix = f"Part {number}: " if several else ""
        rng = random.Random(exercise.id)
        self._points = [
            {name: rng.uniform(*bounds) for name, bounds in part.variables.items()}
            for _ in range(_POINTS if part.variables else 1)
        ]
        self._follows: Formula | None = None
        if not part.answer:
            return
        with self._checking("answer"):
            self.formula = Formula(part.answer, part.variables)
            self._want = self._values(self.formula)
        with self._checking("mistakes"):
            self._mistakes = [(item, self._values(Formula(item.answer, part.variables))) for item in part.mistakes]
        with self._checking("follows"):
            if part.follows:
                named = {key.part.name: key for key in earlier if key.part.name and key.part.answer}
                self._follows = Formula(part.follows, [*part.variables, *named])
                self._sources = {name: key for name, key in named.items() if self._follows.uses(name)}
                self._at = {name: Formula(value).value() for name, value in part.at.items()}
                followed = self._followed({name: key.formula for name, key in self._sources.items()})
                if not self._sources or not all(map(self._rounds_to, followed, self._want)):
                    raise Unreadable("It must give this part's answer from the `name` of an earlier part.")

    @contextmanager
    def _checking(self, field: str) -> Iterator[None]:
        try:
            yield
        except Unreadable as problem:
            raise self.exercise.fault(f"parts[{self.number}].{field}", str(problem).rstrip(".")) from None

    def _values(self, formula: Formula) -> list[Number]:
        return [formula.value(point) for point in self._points]

    def _followed(self, typed: dict[str, Formula]) -> list[Number]:
        assert self._follows
        return [
            self._follows.value(point | {name: typed[name].value(point | self._at) for name in self._sources})
            for point in self._points
        ]

    def mark(self, value: str, typed: dict[str, Formula]) -> Feedback | None:
        """What is wrong, or a note. `typed` gathers the earlier parts, by name."""
        if not value:
            return Feedback("no-answer", f"{self._prefix}No answer was given.")
        if _plain(value) in map(_plain, self.part.text):
            return None
        if not self.part.answer:
            known = next((item for item in self.part.mistakes if _plain(item.answer) == _plain(value)), None)
            return wrong(self.exercise, known, f"`{one_line(value, 80)}` is not the answer.", self._prefix)
        try:
            formula = Formula(_FILLER.sub("", value), self.part.variables)
            got = self._values(formula)
            restated = [self._matches(other, got, rounded=True) for other in formula.restated]
        except Unreadable as problem:
            return unreadable(f"{self._prefix}`{one_line(value, 60)}` cannot be read. {problem}")
        if not all(restated):
            return unreadable(f"{self._prefix}The sides of `{one_line(value, 60)}` differ. Give one value.")
        if self.part.name and (not self.part.variables or any(map(formula.uses, self.part.variables))):
            typed[self.part.name] = formula
        return self._judge(formula, got, typed)

    def _judge(self, formula: Formula, got: list[Number], typed: dict[str, Formula]) -> Feedback | None:
        if self._matches(formula, self._want):
            return None
        if self._follows and typed.keys() >= self._sources.keys():
            with suppress(Unreadable):
                # A rounded earlier answer may stand for the exact mistake that it shows.
                meant = {name: key.exact_mistake(typed[name]) or typed[name] for name, key in self._sources.items()}
                if any(self._matches(formula, self._followed(earlier)) for earlier in (typed, meant)):
                    message = f"{self._prefix}This follows correctly from your earlier answer, so it earns its marks."
                    return Feedback("follows-through", message, note=True)
        if self._matches(formula, self._want, rounded=True):
            advice = f"Give at least {self.part.digits} significant digits, or an exact expression."
            return Feedback("too-few-digits", f"{self._prefix}That is close, but rounded too far. {advice}")
        known = self._mistake(formula)
        reading = str(formula) + ("" if self.part.variables or formula.digits is not None else f" = {short(got[0])}")
        return wrong(self.exercise, known, f"`{one_line(reading)}` is not the answer.", self._prefix)

    def _mistake(self, formula: Formula) -> WrongAnswer | None:
        rounded = formula.digits != 1  # one digit is near too many things
        return next((item for item, values in self._mistakes if self._matches(formula, values, rounded)), None)

    def exact_mistake(self, formula: Formula) -> Formula | None:
        known = self._mistake(formula)
        return Formula(known.answer, self.part.variables) if known else None

    def _matches(self, formula: Formula, want: list[Number], rounded: bool = False) -> bool:
        """With `rounded`, also when it is right as far as its own digits go."""
        same: Callable[[Number, Number], bool] = self._rounds_to
        got, digits = self._values(formula), formula.digits
        if self.part.variables and max(formula.decimals, default=0) < self.part.digits:
            same = _equal
        elif rounded and digits and digits <= self.part.digits:
            return all(_cut_from(x, y, digits) for x, y in zip(got, want, strict=True))
        return all(map(same, got, want))

    def _rounds_to(self, got: Number, want: Number) -> bool:
        if not _is_whole(want):
            return bool(abs(got - want) <= _unit(want, self.part.digits) * 0.5000001)
        # A whole number needs no rounding, so only a trace of it from an earlier step is forgiven.
        near = abs(got - want) <= min(abs(want) / 10**self.part.digits, 0.25)
        return _equal(got, want) or bool(near)


def _is_whole(value: Number) -> bool:
    return bool(abs(value) < 1e15) and _equal(round(value), value)


def _equal(got: Number, want: Number) -> bool:
    return bool(abs(got - want) <= _EXACT * (abs(want) or 1e-10))


def _unit(value: Number, digits: int) -> Number:
    """The place value of a number's last significant digit."""
    return value.context.mpf(10) ** (math.floor(value.context.log10(abs(value))) - digits + 1)


def _cut_from(got: Number, want: Number, digits: int) -> bool:
    """Whether `got` is `want` rounded or cut off after so many digits."""
    if got * want <= 0 or _is_whole(want):
        return _equal(got, want)
    return bool(-0.5000001 <= (abs(want) - abs(got)) / _unit(want, digits) < (0.9999999 if digits > 1 else 0.5000001))


def _plain(text: str) -> str:
    """Words without their case, spacing, quotes, full stop or leading article."""
    text = unicodedata.normalize("NFKC", text).casefold().strip().strip("\"'`“”‘’.!").strip()
    return re.sub(r"^(an?|the)\s+|\s+|(?<=[^\W\d])[-_](?=[^\W\d])", "", text)
