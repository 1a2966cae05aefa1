"""A student's copy of a course. Only what is named here is copied, so a new field cannot leak by default."""

import ast
import re
from collections.abc import Iterator
from typing import Any

from grader.authoring.writing import as_toml
from grader.course.exercise import CodeExercise, Exercise
from grader.course.fields import literal, parse
from grader.course.questions import AnswerSpec, ChoiceSpec
from grader.course.slicing import globals_in, needed_for
from grader.course.specs import ProgramSpec
from grader.judge.cases import CaseKey
from grader.judge.grading import Grader
from grader.judge.suites.key import SuiteKey
from grader.sandbox.trusted import imported_by

_SHOWN = set(
    "kind title prompt points passage code several forbid imports data scratch time_limit memory_limit "
    "keep_arguments strict_types tolerance absolute_tolerance check_prompts tests module".split()
)
_HOOKS = re.compile(r"(?i)(set_?up|tear_?down|pytest_|pytestmark)")
_README = """# Practice copy

Run `grade list` in this folder to see the exercises, `grade start ID` to begin one, and `grade submit FILE` to try it.

**Scores from this copy are for practice only.** It has just the visible cases. Your real mark comes from your
instructor's copy, which has more cases and the answers to the typed questions.
"""


class Release:
    def __init__(self, grader: Grader) -> None:
        self._grader = grader
        self.files: dict[str, str | bytes] = {"README.md": _README}
        self.remarks: list[str] = []
        for exercise in grader.course:
            self._add(exercise)

    def _add(self, exercise: Exercise) -> None:
        spec = exercise.spec
        fields = spec.model_dump(include=_SHOWN, exclude_defaults=True) | {"student_copy": True}
        if exercise.files.lesson and exercise.lesson:
            self.files[exercise.files.lesson] = exercise.lesson.text
            if isinstance(exercise, CodeExercise) and exercise.spoils(exercise.lesson.text):
                self.remarks.append(
                    f"{exercise.files.lesson} is copied as it is, and holds code from the solution of `{exercise.id}`."
                )
        if isinstance(spec, AnswerSpec):
            fields["parts"] = [{"prompt": part.prompt} for part in spec.parts]
        elif isinstance(spec, ChoiceSpec):
            fields["options"] = [{"text": option.text} for option in spec.options]
        elif isinstance(exercise, CodeExercise):
            fields |= self._code(exercise)
        self.files[exercise.files.spec] = as_toml(fields)

    def _code(self, exercise: CodeExercise) -> dict[str, Any]:
        key, spec, folder = self._grader.key(exercise), exercise.spec, exercise.files.spec.rpartition("/")[0]
        beside: dict[str, str | bytes] = {**exercise.data}
        fields: dict[str, Any] = {"starter": exercise.starter} | (
            {"functions": spec.functions} if spec.functions else {}
        )
        if isinstance(key, CaseKey):
            fields["cases"] = list(self._cases(key))
            fields |= {"several_answers": True} if key.exercise.spec.checker else {}
        elif isinstance(key, SuiteKey):
            fields["visible"], suite = self._suite(key)
            beside |= suite
        # The setup may also build the inputs of hidden cases.
        mentioned = re.findall(r"\w+", f"{fields} {spec.prompt}")
        setup = needed_for(
            [*mentioned, *(name for node in exercise.answer.body for name in globals_in(node))], parse(spec.setup).body
        )
        for name, content in beside.items():
            # Exercises may share a test file or a conftest.py, and each keeps a different part of it.
            if self.files.setdefault(f"{folder}/{name}", content) != content:
                self.remarks.append(
                    f"`{exercise.id}` shares {name} with another exercise, so it has no practice tests."
                )
                fields["visible"] = []
        return fields | ({"setup": ast.unparse(ast.Module(setup, [])) + "\n"} if setup else {})

    def _cases(self, key: CaseKey) -> Iterator[dict[str, Any]]:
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

    def _suite(self, key: SuiteKey) -> tuple[list[str], dict[str, str]]:
        spec, suite = key.exercise.spec, key.exercise.suite
        shown = list(dict.fromkeys(name for name, _ in key.visible))
        tests = parse(suite[spec.tests])
        roots = [name.partition("::")[0] for name in shown]
        for node in tests.body:
            if isinstance(node, ast.ClassDef):
                _keep_members(node, shown)
        kept: dict[str, str] = {}
        queue = {spec.tests: tests} | ({"conftest.py": parse(suite["conftest.py"])} if "conftest.py" in suite else {})
        while queue:
            tree = queue.pop(name := next(iter(queue)))
            tree.body = _kept(tree.body, [*roots, *re.findall(r"\w+", " ".join(kept.values()))])
            kept[name] = ast.unparse(tree) + "\n"
            modules = {f"{module}.py" for module in imported_by(tree)} & suite.keys() - kept.keys()
            queue |= {module: parse(suite[module]) for module in sorted(modules)}
        if needs := [
            name
            for name in spec.support
            if name not in kept and any(name.rpartition("/")[2] in text for text in kept.values())
        ]:
            self.remarks.append(
                f"`{key.exercise.id}` has no practice tests: they use {needs[0]}, which may hold hidden values."
            )
        return (shown, kept) if shown and not needs else ([], {spec.tests: ""})


def _is_literal(text: str) -> bool:
    try:
        literal(text)
    except ValueError:
        return False
    return True


def _keep_members(node: ast.ClassDef, shown: list[str]) -> None:
    """Leave a class its visible tests and what they need. A class with no tests is a helper, and stays whole."""
    tests = [item for item in node.body if isinstance(item, ast.FunctionDef) and item.name.startswith("test")]
    if tests:
        wanted = [item.name for item in tests if f"{node.name}::{item.name}" in shown]
        node.body = _kept(node.body, wanted) or [ast.Pass()]


def _kept(body: list[ast.stmt], wanted: list[str]) -> list[ast.stmt]:
    """Tests also reach things as attributes and as fixtures, and some hooks run unasked."""
    for node in body:
        decorators = " ".join(map(ast.unparse, getattr(node, "decorator_list", [])))
        name = getattr(node, "name", "")
        wanted = wanted + [name] * bool(_HOOKS.match(name) or "autouse" in decorators)
    while True:
        kept = needed_for(wanted, body)
        parts = [part for node in kept for part in ast.walk(node)]
        reached = {
            part.attr if isinstance(part, ast.Attribute) else part.arg
            for part in parts
            if isinstance(part, ast.Attribute | ast.arg)
        }
        if reached <= set(wanted):
            return kept
        wanted = [*wanted, *reached]
