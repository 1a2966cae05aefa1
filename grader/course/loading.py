"""A course folder. Specs are read when first asked for, so one bad spec does not stop the others."""

import os
import re
from collections.abc import Iterator
from pathlib import Path, PurePath

from grader.course.exercise import CodeExercise, Exercise, load_exercise
from grader.course.lessons import Lesson
from grader.course.locating import locate
from grader.course.reading import read_text
from grader.errors import CourseError, GradeError, did_you_mean
from grader.text import listing, one_line

_LESSONS = ("lesson.md", "lesson.txt")
_DEFINED = re.compile(r"(?:^|\r)(?:\ufeff)?(?:(?:def|class)[ \t]+(\w+)|(\w+)[ \t]*=[ \t]*lambda)", re.MULTILINE)


class Course:
    """`Course("my-course")["residuals"]`. With no folder: the course around us, else the bundled one."""

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        self.root = locate(folder)
        self._paths: dict[str, Path] = {}
        self._exercises: dict[str, Exercise] = {}
        self._lessons: dict[Path, Lesson | None] = {}
        top = self.root / "exercises"
        for path in sorted(top.rglob("*.[tT][oO][mM][lL]")):
            if any(part.startswith((".", "_")) for part in path.relative_to(top).parts):
                continue
            if other := self._paths.get(path.stem):
                raise CourseError(f"{path}: {other} has the same id, `{path.stem}`; rename one of them.")
            self._paths[path.stem] = path
        if not self._paths:
            raise CourseError(f"{top} holds no exercise; add a spec such as exercises/lesson-1/mean.toml.")

    @property
    def ids(self) -> list[str]:
        return list(self._paths)

    def __iter__(self) -> Iterator[Exercise]:
        return (self[id] for id in self._paths)

    def __getitem__(self, id: str) -> Exercise:
        if id not in self._exercises:
            if id not in self._paths:
                remedy = did_you_mean(id, self._paths) or " `grade list` shows them all."
                raise GradeError(f"There is no exercise `{one_line(id)}`.{remedy}")
            path = self._paths[id]
            solution = self.root / "solutions" / path.relative_to(self.root / "exercises").with_suffix(".py")
            self._exercises[id] = load_exercise(path, solution, self._lesson(path.parent))
        return self._exercises[id]

    def survey(self) -> tuple[list[Exercise], list[CourseError]]:
        """The exercises that load, and what is wrong with the others."""
        usable, problems = [], []
        for id in self._paths:
            try:
                usable.append(self[id])
            except CourseError as problem:
                problems.append(problem)
        return usable, problems

    def _lesson(self, folder: Path) -> Lesson | None:
        if folder not in self._lessons:
            path = min((path for path in folder.iterdir() if path.name.lower() in _LESSONS), default=None)
            source = path.relative_to(self.root / "exercises").as_posix() if path else ""
            self._lessons[folder] = Lesson(source, read_text(path)) if path else None
        return self._lessons[folder]

    def match(self, file: str, source: str | bytes) -> Exercise:
        """The exercise that a file answers, by its name or by the functions that it defines."""
        stem = PurePath(file).stem
        if stem in self._paths:
            return self[stem]
        words = _words(stem)
        if same := [id for id in self._paths if _words(id) == words]:
            return self[same[0]]
        text = source if isinstance(source, str) else source.decode("utf-8", "replace")
        defined = {name for pair in _DEFINED.findall(text) for name in pair}
        usable, problems = self.survey()
        coded = [exercise for exercise in usable if isinstance(exercise, CodeExercise)]
        by_code = [exercise for exercise in coded if defined.intersection(exercise.spec.functions)]
        whole = [exercise for exercise in by_code if defined.issuperset(exercise.spec.functions)]
        by_name = [exercise for exercise in coded if _words(exercise.id) in words]
        found = [exercise for exercise in by_code if exercise in by_name] or whole or by_code or by_name
        if len(found) == 1:
            return found[0]
        if problems and not found:
            raise problems[0]  # it may be the very exercise
        choices = listing([exercise.id for exercise in found], 6)
        cause = f"it could be {choices}" if found else "neither its name nor its functions match an exercise"
        raise GradeError(f"Cannot tell which exercise {one_line(file)} is for: {cause}. Name one with --exercise.")


def _words(name: str) -> str:
    """`Bag Average (1)` as `_bag_average_1_`, in which another name can be sought."""
    return "_" + "_".join(re.findall(r"[^\W_]+", name.casefold())) + "_"
