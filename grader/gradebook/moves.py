"""Whose mark a regrade moved, from what to what, and on which cases."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

from grader.gradebook.batch import Batch
from grader.gradebook.marks import marks


class Move(NamedTuple):
    student: str
    exercise: str
    before: float | None
    after: float | None
    cases: tuple[str, ...]  # what changed, in words
    note: str  # why the mark stays, if it does


def moves(batch: Batch) -> list[Move]:
    """Also those whose work now scores differently, while an override or another attempt holds the mark."""
    book = batch.book

    @cache
    def verdicts(version: str | None, outcome: str) -> dict[str, tuple[str, bool]]:
        names, cases = batch.case_names.get(version) or book.case_names(version), batch.result(outcome).cases
        labels = [
            f"{case.label}: {name}" if name != case.label else name for name, case in zip(names, cases, strict=False)
        ]
        return {
            name: (label, case.verdict == "passed") for name, label, case in zip(names, labels, cases, strict=False)
        }

    @cache
    def differences(old: tuple[str | None, str], new: tuple[str | None, str]) -> tuple[str, ...]:
        was, now = verdicts(*old), verdicts(*new)
        if not was:
            return ("now graded",)
        found = [
            f"{'now passes' if ok else 'now fails' if name in was else 'fails the new'} {label}"
            for name, (label, ok) in now.items()
            if ok != was.get(name, ("", True))[1]
        ]
        found += [f"no longer has to pass {label}" for name, (label, ok) in was.items() if not (ok or name in now)]
        if not found and batch.result(old[1]).score != batch.result(new[1]).score:
            return ("the cases' weights or points changed",)
        return tuple(found)

    changed: dict[tuple[str, str], dict[str, tuple[str, ...]]] = defaultdict(dict)
    for row, version, outcome in batch.changes:
        assert row.outcome
        if cases := differences((row.version, row.outcome), (version, outcome)):
            changed[row.student, row.exercise][row.id] = cases
    if not changed:
        return []
    exercises = {exercise for _, exercise in changed}
    old = {item.submission.id: item.submission.outcome for item in batch.changes}
    before = {key: mark.score for key, mark in marks(book, exercises, instead=old, result_of=batch.result).items()}
    after = marks(
        book, exercises, instead={item.submission.id: item.outcome for item in batch.changes}, result_of=batch.result
    )
    found = []
    for key, by_attempt in sorted(changed.items()):
        mark = after[key]
        counted = by_attempt.get(mark.counted.id) if mark.counted else None
        if mark.overridden:
            note = "the override stands"
        elif counted or before[key] != mark.score:
            note = ""
        else:
            note = "another attempt counts" if mark.counted else mark.note
        found.append(Move(*key, before[key], mark.score, counted or next(iter(by_attempt.values())), note))
    return found
