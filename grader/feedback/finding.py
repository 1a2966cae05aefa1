"""One cause, before it is dressed as feedback."""

from typing import NamedTuple

from grader.feedback.evidence import Trial


class Finding(NamedTuple):
    id: str
    message: str
    line: int | None = None
    trial: Trial | None = None  # the call that shows it
    passage: str | None = None  # the author's tie to the lesson
    note: bool = False
