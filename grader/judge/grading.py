"""The one grading function. Every interface goes through it, so they cannot disagree."""

import logging
import threading
from typing import Self

from grader.course.exercise import Exercise
from grader.course.loading import Course
from grader.course.locating import private_folders
from grader.errors import GradeError, GraderFault
from grader.feedback.diagnosis import diagnose
from grader.feedback.evidence import Evidence
from grader.judge.key import Key
from grader.judge.scoring import number
from grader.result import Feedback, Result, Status
from grader.sandbox.pool import Sandbox
from grader.sandbox.replies import CRASHED

log = logging.getLogger("grader")
log.addHandler(logging.NullHandler())


class Grader:
    """Grades submissions to one course, keeping its sandbox warm in between.

        with Grader() as grader:
            result = grader.grade(source, "residuals")

    Threads may share one, and take turns. For several cores, give each process its own.
    """

    def __init__(self, course: Course | None = None, sandbox: Sandbox | None = None) -> None:
        self.course = course or Course()
        self.sandbox = sandbox or Sandbox(private_folders(self.course.root))
        self._keys: dict[str, Key] = {}
        self._turn = threading.RLock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._turn:
            self.sandbox.close()

    def grade(self, source: str | bytes, exercise: str | None = None, file: str | None = None) -> Result:
        """Grade Python source; bytes are read as Python reads a file.

        Without `exercise`, it follows from the name `file` or the functions defined. Raises GradeError for
        an unknown exercise or a bad course. A fault of the grader gives the status "error" and no score.
        """
        with self._turn:
            chosen = self.course[exercise] if exercise else self.course.match(file or "the file", source)
            for _ in range(2):  # a sandbox process may have been killed since the last use
                try:
                    return self._grade(source, chosen, file)
                except GraderFault as fault:
                    log.warning("%s was not graded", file, exc_info=True)
                    cause = str(fault)
                except GradeError:
                    raise
                except Exception as error:
                    log.exception("%s was not graded", file)
                    cause = f"The grader failed with {type(error).__name__}."
                self.sandbox.close()
            feedback = Feedback("grader-fault", f"Not graded, through no fault of the submission. {cause}")
            points = number(chosen.spec.points)
            return Result(file, chosen.id, "error", None, points, self.sandbox.isolation, [feedback])

    def key(self, exercise: Exercise) -> Key:
        if exercise.id not in self._keys:
            self._keys[exercise.id] = Key(exercise, self.sandbox)
        return self._keys[exercise.id]

    def _grade(self, source: str | bytes, exercise: Exercise, file: str | None) -> Result:
        key = self.key(exercise)
        compiled = self.sandbox.compile(source, key.environment.rules)
        evidence = Evidence(exercise, source, compiled, key.comparison.same, key.mistakes)
        replies = dict.fromkeys(key.probes, CRASHED)
        if not (compiled.problem or compiled.violations):
            with self.sandbox.run(compiled, key.environment, key.watch) as run:
                visible = run.call([probe.code for probe in key.visible])
                # From here on the submission knows hidden inputs, so only verdicts are taken from it.
                hidden = run.call([probe.code for probe in key.hidden])
            replies.update(zip(key.visible + key.hidden, visible + hidden, strict=True))
            evidence.trials, evidence.notes, evidence.missing = (
                key.trials(key.visible, visible),
                run.notes,
                run.missing,
            )
        passed = [key.passes(probe, reply) for probe, reply in replies.items()]
        cases = [
            results["passed" if ok else "timeout" if reply.kind in ("timeout", "skipped") else "failed"]
            for results, ok, reply in zip(key.case_results, passed, replies.values(), strict=True)
        ]
        status: Status = "passed" if all(passed) else "failed"
        score, feedback = key.scale.score(passed), diagnose(evidence, cases)
        return Result(file, exercise.id, status, score, key.scale.full, self.sandbox.isolation, feedback, cases)
