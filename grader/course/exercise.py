"""One exercise: its spec, with the solution and the lesson that belong to it."""

from pathlib import Path

from grader.course.lessons import Lesson
from grader.course.reading import read_spec
from grader.course.solutions import Solution, starter_for
from grader.errors import CourseError, did_you_mean
from grader.result import Passage


class Exercise:
    """Loading checks everything that can be checked without running the author's code."""

    def __init__(self, path: Path, solution_path: Path, lesson: Lesson | None) -> None:
        self.id = path.stem
        self.path = path
        self.spec = read_spec(path)
        self.lesson = lesson
        self.solution_path = solution_path
        self.solution = Solution(solution_path) if solution_path.exists() else None
        self._passages: dict[str, Passage] = {}
        self._tie("passage", self.spec.passage)
        for number, mistake in enumerate(self.spec.mistakes, 1):
            self._tie(f"mistakes[{number}].passage", mistake.passage)
        self._check_solution()

    @property
    def title(self) -> str:
        return self.spec.title or self.id

    @property
    def starter(self) -> str:
        return self.spec.starter or starter_for(self.spec.functions, self.solution)

    def passage(self, phrase: str | None = None) -> Passage | None:
        """The passage tied to `phrase`, or else to the exercise."""
        return self._passages.get(phrase or self.spec.passage or "")

    def fault(self, field: str, problem: str) -> CourseError:
        return CourseError(f"{self.path}: `{field}`: {problem}.")

    def _tie(self, field: str, phrase: str | None) -> None:
        if phrase is None:
            return
        if self.lesson is None:
            raise self.fault(field, "there is no lesson to quote; put a lesson.md or lesson.txt beside the spec")
        try:
            self._passages[phrase] = self.lesson.passage(phrase)
        except ValueError as error:
            raise self.fault(field, str(error)) from None

    def _check_solution(self) -> None:
        spec, solution, path = self.spec, self.solution, self.solution_path
        if solution is None:
            for number, case in enumerate(spec.cases, 1):
                if case.expect is None and not case.raises:
                    raise self.fault(f"cases[{number}].expect", f"it is missing; add it, or write the solution {path}")
        defined = solution.definitions if solution else {}
        if spec.checker and spec.checker not in defined:
            remedy = did_you_mean(spec.checker, defined).rstrip("?") or " Define it there"
            raise self.fault("checker", f"{path} has no function `{spec.checker}`.{remedy}")
        for number, mistake in enumerate(spec.mistakes, 1):
            if not (solution and solution.forms(mistake)):
                name = "mistake_" + mistake.id.replace("-", "_")
                raise self.fault(f"mistakes[{number}].id", f"it has no code; define `{name}` in {path}")
