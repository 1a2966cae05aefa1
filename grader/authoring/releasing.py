"""A student's copy of a course. Only what is named here is copied, so a new field cannot leak by default."""

import ast
import posixpath
from collections.abc import Iterator
from tempfile import TemporaryDirectory
from typing import Any

from grader.authoring.trimming import Trimmed, trim_setup, trim_suite
from grader.authoring.writing import as_toml
from grader.course.code import literal, parse
from grader.course.exercise import CodeExercise, Exercise
from grader.course.files import Files
from grader.course.loading import load_exercise
from grader.course.questions import AnswerSpec, ChoiceSpec
from grader.course.specs import ProgramSpec
from grader.errors import CourseError
from grader.judge.cases import CaseKey
from grader.judge.grading import Grader
from grader.judge.suites.key import SuiteKey
from grader.result import CaseResult
from grader.text import listing, one_line

_SHOWN = set(
    "kind title prompt points passage code several forbid imports data scratch time_limit memory_limit "
    "keep_arguments strict_types tolerance absolute_tolerance check_prompts tests module".split()
)
_README = """# Practice copy

Run `grade list` in this folder to see the exercises, `grade start ID` to begin one, and `grade submit FILE` to try it.

**Scores from this copy are for practice only.** It has just the visible cases. Your real mark comes from your
instructor's copy, which has more cases and the answers to the typed questions.
"""
_Fields = dict[str, Any]


class Release:
    def __init__(self, grader: Grader) -> None:
        self._grader = grader
        self.files: dict[str, str | bytes] = {"README.md": _README}
        self.remarks: list[str] = []
        self._visible: dict[Exercise, list[str]] = {}  # the tests that each suite keeps
        exercises = list(grader.course)
        suites = [key for key in map(grader.key, _coded(exercises)) if isinstance(key, SuiteKey)]
        for folder in dict.fromkeys(_folder(key.exercise) for key in suites):
            self._add_suites(folder, [key for key in suites if _folder(key.exercise) == folder])
        for exercise in exercises:
            self._add(exercise)

    def _add(self, exercise: Exercise) -> None:
        spec, lesson = exercise.spec, exercise.files.lesson
        fields = spec.model_dump(include=_SHOWN, exclude_defaults=True) | {"student_copy": True}
        if lesson and exercise.lesson:
            self.files[lesson] = exercise.lesson.text
            if isinstance(exercise, CodeExercise) and exercise.spoils(exercise.lesson.text):
                self.remarks.append(
                    f"{lesson} is copied as it is, and holds code from the solution of `{exercise.id}`."
                )
        if isinstance(spec, AnswerSpec):
            fields["parts"] = [{"prompt": part.prompt} for part in spec.parts]
        elif isinstance(spec, ChoiceSpec):
            fields["options"] = [{"text": option.text} for option in spec.options]
        elif isinstance(exercise, CodeExercise):
            self.files |= {f"{_folder(exercise)}/{name}": content for name, content in exercise.data.items()}
            fields = self._proved(exercise, fields | self._code(exercise))
        self.files[exercise.files.spec] = as_toml(fields)

    def _code(self, exercise: CodeExercise) -> _Fields:
        key, spec = self._grader.key(exercise), exercise.spec
        fields: _Fields = {"starter": exercise.starter} | ({"functions": spec.functions} if spec.functions else {})
        visible: list[ast.AST] = [exercise.answer, *_parsed(exercise.starter)]
        hidden: list[ast.AST] = []
        if isinstance(key, CaseKey):
            fields["cases"] = list(self._cases(key))
            fields |= {"several_answers": True} if key.exercise.spec.checker else {}
            for case in key.cases:
                (hidden if case.hidden else visible).append(parse(case.call))
        elif isinstance(key, SuiteKey):
            fields["visible"] = own = self._visible[exercise]
            others = [
                test
                for other, tests in self._visible.items()
                if (_folder(other), getattr(other.spec, "tests", "")) == (_folder(exercise), key.exercise.spec.tests)
                for test in tests
                if test not in own
            ]
            fields |= {"exclude": others} if others else {}
        setup = trim_setup(spec.setup, spec.prompt, visible, hidden)
        self._note_shared(f"The setup of `{exercise.id}`", setup)
        return fields | setup.texts

    def _cases(self, key: CaseKey) -> Iterator[_Fields]:
        for own, case, probe in zip(key.exercise.spec.cases, key.cases, key.probes, strict=False):
            if case.hidden:
                continue
            row = own.model_dump(exclude_defaults=True, exclude={"weight"})
            if isinstance(key.exercise.spec, ProgramSpec):
                yield row | {"expect": probe.want}
            elif case.raises or case.expect:
                yield row
            elif _is_literal(text := repr(probe.want)):
                yield row | {"expect": text}
            else:
                self.remarks.append(f"`{key.exercise.id}`: {case.call} is left out, as its value has no literal.")

    def _add_suites(self, folder: str, keys: list[SuiteKey]) -> None:
        """Together, as the exercises of a folder may share a test file or a conftest.py."""
        for key in keys:
            exercise = key.exercise
            self._visible[exercise] = list(dict.fromkeys(name for name, _ in key.visible))
            kept = self._trim([key]).texts
            for name in exercise.spec.support:
                if name not in kept and any(posixpath.basename(name) in text for text in kept.values()):
                    self._visible[exercise] = []
                    self.remarks.append(
                        f"`{exercise.id}` has no practice tests: they use {name}, which may hold hidden values."
                    )
        suite = self._trim(keys)
        self._note_shared(f"The test code in {folder}", suite)
        self.files |= {f"{folder}/{name}": text for name, text in suite.texts.items()}

    def _trim(self, keys: list[SuiteKey]) -> Trimmed:
        files: dict[str, bytes] = {}
        shown: dict[str, list[str]] = {}
        for exercise in (key.exercise for key in keys):
            files |= exercise.suite
            shown.setdefault(exercise.spec.tests, []).extend(self._visible[exercise])
        return trim_suite(files, shown, [key.exercise.answer for key in keys])

    def _note_shared(self, where: str, trimmed: Trimmed) -> None:
        if names := [f"`{name}`" for name in trimmed.shared]:
            self.remarks.append(
                f"{where} keeps {listing(names)}, which both visible and hidden cases use. Check it for hidden values."
            )

    def _proved(self, exercise: CodeExercise, fields: _Fields) -> _Fields:
        """Without the cases that the solution fails in the copy, as their data may depend on what was cut."""
        if not (exercise.solution and (fields.get("cases") or fields.get("visible"))):
            return fields
        results = self._try_copy(exercise, fields)
        if results and all(case.verdict == "passed" for case in results):
            return fields
        if "visible" in fields:
            self.remarks.append(f"`{exercise.id}` has no practice tests: they do not work without the hidden ones.")
            return fields | {"visible": []}
        kept = [row for row, case in zip(fields["cases"], results, strict=False) if case.verdict == "passed"]
        for row in fields["cases"]:
            if row not in kept:
                case = one_line(row.get("call") or repr(row.get("stdin", "")))
                self.remarks.append(f"`{exercise.id}`: {case} is left out, as the solution fails it in the copy.")
        return fields | {"cases": kept}

    def _try_copy(self, exercise: CodeExercise, fields: _Fields) -> list[CaseResult]:
        files = self.files | {exercise.files.spec: as_toml(fields)}
        contents = {name: text.encode() if isinstance(text, str) else text for name, text in files.items()}
        with TemporaryDirectory() as nothing_else:
            try:
                copy = load_exercise(Files(nothing_else, exercise.files.spec, exercise.files.lesson, {**contents}))
                return self._grader.grade(ast.unparse(exercise.answer), copy).cases
            except CourseError:
                return []


def _coded(exercises: list[Exercise]) -> list[CodeExercise]:
    return [exercise for exercise in exercises if isinstance(exercise, CodeExercise)]


def _folder(exercise: Exercise) -> str:
    return posixpath.dirname(exercise.files.spec)


def _parsed(starter: str) -> list[ast.Module]:
    """A starter may have gaps that are not Python."""
    try:
        return [parse(starter)]
    except ValueError:
        return []


def _is_literal(text: str) -> bool:
    try:
        literal(text)
    except ValueError:
        return False
    return True
