"""The mark that counts for each student and exercise. It is always worked out afresh, never stored."""

import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from decimal import ROUND_HALF_UP, Decimal
from functools import cache
from typing import NamedTuple

import sqlalchemy as sa

from grader.errors import GradeError
from grader.gradebook import tables as t
from grader.gradebook.book import Gradebook, chosen
from grader.gradebook.policies import Policies, Policy
from grader.judge.scoring import number
from grader.result import Result
from grader.text import clean, count


class Attempt(NamedTuple):
    id: str
    file: str
    source: str
    received: float
    handed_in: str | None
    flagged_late: bool
    free: bool
    version: str | None
    outcome: str | None


class Mark(NamedTuple):
    student: str
    exercise: str
    score: float | None  # None if it is not graded
    max_score: float | None
    attempts: list[Attempt]  # in order of hand-in
    counted: Attempt | None
    note: str = ""
    overridden: bool = False

    def shown(self, note: str) -> str:
        if self.score is None:
            return "not graded"
        return f"{self.score:g} / {self.max_score:g}{f' ({note})' if note else ''}"


Marks = dict[tuple[str, str], Mark]


def exact(value: float) -> Decimal:
    return Decimal(str(value))


def rounded(value: Decimal, full: float) -> float:
    """To two decimals, but never up to full marks."""
    near = value.quantize(Decimal("0.01"), ROUND_HALF_UP)
    return number(float(max(Decimal(0), exact(full) - Decimal("0.01")) if value < exact(full) <= near else near))


def total(scores: Iterable[float]) -> float:
    return number(float(sum(map(exact, scores), Decimal(0))))


def marks(
    book: Gradebook,
    exercises: Collection[str] = (),
    context: str | None = None,
    students: Collection[str] = (),
    instead: Mapping[str, str | None] = {},
    result_of: Callable[[str], Result] | None = None,
) -> Marks:
    """`instead` gives other outcomes for some submissions, to see what the marks were or would be."""
    c, attempts, contexts = t.submissions.c, defaultdict(list), {}
    query = sa.select(c.student, c.exercise, t.students.c.context, *(c[name] for name in Attempt._fields))
    query = query.join(t.students).where(*chosen(t.submissions, exercises, context, students)).order_by(c.number)
    for student, exercise, contexts[student], *fields in book.rows(query):
        fields[-1] = instead.get(fields[0], fields[-1])
        attempts[student, exercise].append(Attempt(*fields))
    policies, read = Policies(book, students), result_of or book.result

    @cache
    def scores(outcome: str | None) -> tuple[float | None, float | None]:
        return (read(outcome).score, read(outcome).max_score) if outcome else (None, None)

    found = {key: _mark(*key, tried, policies.of(contexts[key[0]], *key), scores) for key, tried in attempts.items()}
    query = t.overrides.select().where(*chosen(t.overrides, exercises, context, students))
    for key, row in {(row.student, row.exercise): row for row in book.rows(query.order_by("number"))}.items():
        if row.score is not None:
            mark = found.get(key) or Mark(*key, None, None, [], None)
            score, full = number(row.score), mark.max_score or number(row.max_score)
            note = f"override: {row.reason}"
            if row.max_score and full != row.max_score:  # the exercise's points have changed, so it keeps its share
                note = f"override of {score:g} / {row.max_score:g}: {row.reason}"
                score = rounded(exact(score) * exact(full) / exact(row.max_score), full)
            found[key] = mark._replace(score=score, max_score=full, note=note, overridden=True)
    return found


def _mark(
    student: str,
    exercise: str,
    attempts: list[Attempt],
    policy: Policy,
    scores: Callable[[str | None], tuple[float | None, float | None]],
) -> Mark:
    if len(attempts) > 1:
        timed = {item.source for item in attempts if item.handed_in}  # imported again, this time with its time
        attempts = [item for item in attempts if item.handed_in or item.source not in timed]
        attempts.sort(key=lambda item: policy.moment(item.handed_in) if item.handed_in else item.received)
    full = next(filter(None, (scores(item.outcome)[1] for item in reversed(attempts))), 0)
    valid: list[tuple[float, Attempt]] = []
    notes: dict[str, None] = {}
    used, owed = 0, None
    for attempt in attempts:
        score, penalty = scores(attempt.outcome)[0], policy.penalty(attempt.handed_in)
        if penalty >= 100:
            notes["work after the deadline does not count"] = None
        elif policy.attempts and used >= policy.attempts and not attempt.free:
            notes[f"work beyond {count(policy.attempts, 'attempt')} does not count"] = None
        elif score is None:
            owed = attempt
        else:
            used += not attempt.free
            valid.append((rounded(exact(score) * (100 - exact(penalty)) / 100, full) if penalty else score, attempt))
    if not valid:
        return Mark(
            student, exercise, None if owed else 0, full, attempts, owed, "not graded" if owed else "; ".join(notes)
        )
    score, counted = valid[-1] if policy.keep == "latest" else max(reversed(valid), key=lambda pair: pair[0])
    if days := policy.days_late(counted.handed_in):
        notes[f"{count(days, 'day')} late, less {policy.penalty(counted.handed_in):g}%"] = None
    elif counted.flagged_late and not counted.handed_in:
        notes["the LMS marks it late but gives no time, so no penalty is applied here"] = None
    elif policy.due and not counted.handed_in:
        notes["no hand-in time, so it counts as on time"] = None
    if owed:
        notes["an attempt is not graded yet"] = None
    return Mark(student, exercise, score, full, attempts, counted, "; ".join(notes))


def override(
    book: Gradebook, student: str, exercise: str, score: float | None, full: float, reason: str, by: str
) -> None:
    """A `score` of None lifts the override."""
    if not reason.strip():
        raise GradeError("An override needs a reason.")
    if score is not None and not 0 <= score <= full:
        raise GradeError(f"The score must be from 0 to {full:g}, which is full marks for `{exercise}`.")
    row = {"student": book.student(student).id, "exercise": exercise, "score": score, "max_score": full}
    with book.writing() as connection:
        connection.execute(
            t.overrides.insert(), row | {"reason": clean(reason.strip()), "author": by, "at": time.time()}
        )
