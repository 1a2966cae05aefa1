"""One cause, before it is dressed as feedback."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from grader.feedback.evidence import Trial

if TYPE_CHECKING:
    from grader.course.specs import Mistake


class Finding(NamedTuple):
    id: str
    message: str
    line: int | None = None
    trial: Trial | None = None  # the call that shows it
    mistake: Mistake | None = None  # the author's, with its passage and hints
    note: bool = False
    doubtful: bool = False  # more inputs could confirm it or show a better cause
