"""One exercise: its spec, with the solution and the lesson that belong to it."""

import ast
import builtins
import re
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache

from grader.course import spoilers
from grader.course.fields import Model, Spec, parse
from grader.course.files import Files
from grader.course.lessons import Lesson
from grader.course.reading import read_spec
from grader.course.solutions import Solution, starter_for
from grader.course.specs import Case, CodeSpec, FunctionSpec, Mistake, ProgramSpec, PytestSpec
from grader.errors import CourseError, did_you_mean
from grader.result import Passage
from grader.sandbox.trusted import imported_by

MAX_DATA = 32 << 20


def load_exercise(files: Files) -> "Exercise":
    """Loading checks everything that can be checked without running the author's code."""
    spec = read_spec(files.text(files.spec), files.path(files.spec))
    if isinstance(spec, FunctionSpec | ProgramSpec):
        return CaseExercise(files, spec)
    if isinstance(spec, PytestSpec):
        return SuiteExercise(files, spec)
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
    spec: CodeSpec

    def __init__(self, files: Files, spec: CodeSpec) -> None:
        super().__init__(files, spec)
        name = "solutions" + files.spec.removeprefix("exercises").rpartition(".")[0] + ".py"
        self.solution_path = path = files.path(name)
        self.solution = solution = None if files.read(name) is None else Solution(path, files.text(name))
        self.data = {name: self.beside("data", name) for name in spec.data}
        if sum(map(len, self.data.values())) > MAX_DATA:
            raise self.fault("data", f"the files hold more than {MAX_DATA >> 20} MB; use a smaller sample")
        for number, mistake in enumerate(spec.mistakes, 1):
            if not (solution and solution.forms(mistake)):
                name = "mistake_" + mistake.id.replace("-", "_")
                raise self.fault(f"mistakes[{number}].id", f"it has no code; define `{name}` in {path}")

    def read_beside(self, name: str) -> bytes | None:
        return self.files.read(f"{self.files.spec.rpartition('/')[0]}/{name}")

    def beside(self, field: str, name: str) -> bytes:
        if (content := self.read_beside(name)) is None:
            raise self.fault(field, f"there is no file {name} beside the spec; put it there")
        return content

    @property
    def file_name(self) -> str:
        """What a student calls their file."""
        return f"{self.id}.py"

    @cached_property
    def starter(self) -> str:
        return self.spec.starter or starter_for(self.spec.functions, self.solution)

    @cached_property
    def answer(self) -> ast.Module:
        """The solution as a student might hand it in, without its mistakes, generator and checker."""
        aids = [getattr(self.spec, field, None) for field in ("generator", "checker")]
        return (
            self.solution.without_aids([*filter(None, aids)], self.spec.functions)
            if self.solution
            else ast.Module([], [])
        )

    def mistaken_programs(self) -> Iterator[tuple[Mistake, str, ast.Module]]:
        """Each form of each known mistake, as a whole program."""
        for mistake in self.spec.mistakes:
            assert self.solution
            for form in self.solution.forms(mistake):
                yield (
                    mistake,
                    form,
                    self.solution.with_form(form, mistake.replaces or next(iter(self.spec.functions), None)),
                )

    @cached_property
    def spoils(self) -> Callable[[str], bool]:
        bodies = [
            node.body if isinstance(node, ast.FunctionDef | ast.ClassDef) else [node] for node in self.answer.body
        ]
        resembles = spoilers.of_code([ast.unparse(statement) for body in bodies for statement in body])
        returned = [node.value for node in ast.walk(self.answer) if isinstance(node, ast.Return)]
        calls = [_bare(ast.unparse(value)) for value in returned if isinstance(value, ast.Call)]
        return lambda text: resembles(text) or any(len(call) > 12 and call in _bare(text) for call in calls)


def _bare(code: str) -> str:
    return re.sub(r"[\s()]", "", code)


class CaseExercise(CodeExercise):
    spec: FunctionSpec | ProgramSpec

    def __init__(self, files: Files, spec: FunctionSpec | ProgramSpec) -> None:
        super().__init__(files, spec)
        self.cases = [case if isinstance(case, Case) else case.as_call() for case in spec.cases]
        if not (spec.student_copy or any(case.weight for case in self.cases)):
            raise self.fault(
                "cases",
                "every weight is 0; give at least one case a weight" if self.cases else "it is empty; fill it in",
            )
        path, defined = self.solution_path, self.solution.definitions if self.solution else {}
        for number, case in enumerate([] if self.solution else self.cases, 1):
            if case.expect is None and not case.raises:
                raise self.fault(f"cases[{number}].expect", f"it is missing; add it, or write the solution {path}")
        for field, name in (("checker", spec.checker), ("generator", spec.generator)):
            if name and name not in defined:
                remedy = did_you_mean(name, defined).rstrip("?") or " Define it there"
                raise self.fault(field, f"{path} has no function `{name}`.{remedy}")


class SuiteExercise(CodeExercise):
    spec: PytestSpec

    def __init__(self, files: Files, spec: PytestSpec) -> None:
        super().__init__(files, spec)
        self.suite = {name: self.beside("support", name) for name in spec.support}
        self.suite[spec.tests] = self.beside("tests", spec.tests)
        try:
            modules = suite_modules(spec.tests, spec.module, self.read_beside)
        except ValueError as error:
            raise self.fault("tests", f"{error}; fix it") from None
        self.suite |= {name: content for name, (content, _) in modules.items()}
        used = [name for _, tree in modules.values() for name in _names_from(spec.module, tree)]
        defined = self.solution.public_names if self.solution else None
        self.public_names = defined or [name for name in used if not hasattr(builtins, name)]
        wanted = [name for name in dict.fromkeys(used) if name in self.public_names]
        self.spec = spec.model_copy(update={"functions": spec.functions or wanted})

    @property
    def file_name(self) -> str:
        return f"{self.spec.module}.py"


def suite_modules(tests: str, module: str, read: Callable[[str], bytes | None]) -> dict[str, tuple[bytes, ast.Module]]:
    """The test file, conftest.py, and the modules beside them that they import, apart from the student's."""
    found = {}
    queue = [tests, "conftest.py"]
    for name in queue:
        if name != f"{module}.py" and (content := read(name)) is not None:
            try:
                found[name] = content, (tree := parse(content))
            except ValueError as error:
                raise ValueError(f"{name}: {error}") from None
            queue += sorted({f"{other}.py" for other in imported_by(tree)} - set(queue))
    return found


def _names_from(module: str, tree: ast.Module) -> list[str]:
    """The names that a test file takes from `module`."""
    nodes = list(ast.walk(tree))
    aliases = {node.asname or node.name for node in nodes if isinstance(node, ast.alias) and node.name == module}
    names = [
        alias.name
        for node in nodes
        if isinstance(node, ast.ImportFrom) and node.module == module
        for alias in node.names
    ]
    if "*" in names:
        bound = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
        bound |= {getattr(node, field, None) or "" for node in nodes for field in ("name", "asname", "arg")}
        names += [node.id for node in nodes if isinstance(node, ast.Name) and node.id not in bound]
    names += [
        node.attr for node in nodes if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") in aliases
    ]
    return [name for name in names if name != "*"]


def ties(model: Model, place: str = "") -> Iterator[tuple[str, str]]:
    """Each `passage` in a spec, with the name of its field."""
    for name, value in vars(model).items():
        if name == "passage" and value:
            yield place + name, value
        elif isinstance(value, list):
            for number, item in enumerate(value, 1):
                if isinstance(item, Model):
                    yield from ties(item, f"{place}{name}[{number}].")
