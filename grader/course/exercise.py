"""One exercise: its spec, with the solution and the lesson that belong to it."""

import ast
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache

from grader.course import spoilers
from grader.course.fields import Model, Spec
from grader.course.files import Files
from grader.course.lessons import Lesson
from grader.course.reading import read_spec
from grader.course.solutions import Solution, starter_for
from grader.course.specs import FunctionSpec
from grader.errors import CourseError, did_you_mean
from grader.result import Passage


def load_exercise(files: Files) -> "Exercise":
    """Loading checks everything that can be checked without running the author's code."""
    spec = read_spec(files.text(files.spec), files.path(files.spec))
    if isinstance(spec, FunctionSpec):
        return CodeExercise(files, spec)
    return Exercise(files, spec)


@lru_cache(maxsize=64)
def _lesson(name: str, text: str) -> Lesson:
    return Lesson(name.removeprefix("exercises/"), text)


class Exercise:
    def __init__(self, files: Files, spec: Spec) -> None:
        self.files, self.spec, self.path = files, spec, files.path(files.spec)
        self.id = self.path.stem
        self.lesson = lesson = _lesson(files.lesson, files.text(files.lesson)) if files.lesson else None
        self._passages: dict[tuple[str | None, str], Passage | None] = {}
        for field, phrase in ties(spec):
            if lesson is None:
                raise self.fault(field, "there is no lesson to quote; put a lesson.md or lesson.txt beside the spec")
            try:
                lesson.find(phrase)
            except ValueError as error:
                raise self.fault(field, str(error)) from None

    @property
    def title(self) -> str:
        return self.spec.title or self.id

    def fault(self, field: str, problem: str) -> CourseError:
        return CourseError(f"{self.path}: `{field}`: {problem}.")

    def passage(self, tie: str | None = None, about: str = "") -> Passage | None:
        """The passage tied to a hint; else the best one `about` it; else the exercise's own."""
        if (tie, about) not in self._passages:
            self._passages[tie, about] = self._choose(tie, about)
        return self._passages[tie, about]

    def _choose(self, tie: str | None, about: str) -> Passage | None:
        if self.lesson is None:
            return None
        for phrase in filter(None, [tie, self.spec.passage]):
            if passage := self.lesson.quote(*self.lesson.find(phrase), self.spoils):
                return passage
        from grader.course.search import search

        return search(self.lesson, f"{self.id} {self.spec.title}", f"{about} {self.spec.prompt}", self.spoils)

    @cached_property
    def spoils(self) -> Callable[[str], bool]:
        """Whether a sentence gives the answer away."""
        return spoilers.of_question(self.spec)


class CodeExercise(Exercise):
    spec: FunctionSpec

    def __init__(self, files: Files, spec: FunctionSpec) -> None:
        super().__init__(files, spec)
        name = "solutions" + files.spec.removeprefix("exercises").rpartition(".")[0] + ".py"
        self.solution_path = files.path(name)
        self.solution = None if files.read(name) is None else Solution(self.solution_path, files.text(name))
        self._check_solution()

    @cached_property
    def starter(self) -> str:
        return self.spec.starter or starter_for(self.spec.functions, self.solution)

    @cached_property
    def spoils(self) -> Callable[[str], bool]:
        definitions = self.solution.code_of(self.spec.functions) if self.solution else []
        return spoilers.of_code([ast.unparse(statement) for node in definitions for statement in node.body])

    def _check_solution(self) -> None:
        spec, solution, path = self.spec, self.solution, self.solution_path
        if solution is None:
            for number, case in enumerate(spec.cases, 1):
                if case.expect is None and not case.raises:
                    raise self.fault(f"cases[{number}].expect", f"it is missing; add it, or write the solution {path}")
        defined = solution.definitions if solution else {}
        for field, name in (("checker", spec.checker), ("generator", spec.generator)):
            if name and name not in defined:
                remedy = did_you_mean(name, defined).rstrip("?") or " Define it there"
                raise self.fault(field, f"{path} has no function `{name}`.{remedy}")
        for number, mistake in enumerate(spec.mistakes, 1):
            if not (solution and solution.forms(mistake)):
                name = "mistake_" + mistake.id.replace("-", "_")
                raise self.fault(f"mistakes[{number}].id", f"it has no code; define `{name}` in {path}")


def ties(model: Model, place: str = "") -> Iterator[tuple[str, str]]:
    """Each `passage` in a spec, with the name of its field."""
    for name, value in vars(model).items():
        if name == "passage" and value:
            yield place + name, value
        elif isinstance(value, list):
            for number, item in enumerate(value, 1):
                if isinstance(item, Model):
                    yield from ties(item, f"{place}{name}[{number}].")
