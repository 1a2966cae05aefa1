"""An exercise's solution file: the reference, the known mistakes' code, and functions for the judge."""

import ast
import contextlib
import copy
import io
import sys
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.course.fields import parse
from grader.course.reading import read_text
from grader.course.specs import Mistake
from grader.errors import CourseError

Definition = ast.FunctionDef | ast.ClassDef


class Solution:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.text = read_text(path)
        try:
            self.tree = parse(self.text)
        except ValueError as error:
            raise CourseError(f"{path}: {error}; fix it.") from None
        self.definitions = {node.name: node for node in self.tree.body if isinstance(node, Definition)}

    def forms(self, mistake: Mistake) -> list[str]:
        """The names of the functions that make this mistake."""
        stem = "mistake_" + mistake.id.replace("-", "_")
        return [name for name in self.definitions if name == stem or name.startswith(stem + "__")]

    def code_of(self, names: list[str]) -> list[Definition]:
        return reachable(self.definitions, names)

    def stand_in(self, form: str, target: str) -> ast.Module:
        """Code that puts the function `form` in the place of `target`, run after the solution itself.

        Inside it, `target` still means the reference, so a mistake can be written as a change to its value.
        """
        wrong = copy.deepcopy(self.definitions[form])
        for node in ast.walk(wrong):
            if isinstance(node, ast.Name) and node.id == target:
                node.id = "_reference"
        return ast.Module([*parse(f"_reference = {target}").body, wrong, *parse(f"{target} = {form}").body], [])

    def function(self, name: str, setup: str) -> Callable[..., Any]:
        """A function that runs in the judge, such as a checker. It sees the names of `setup`."""
        names = vars(self._module)
        if name not in names:
            try:
                with contextlib.redirect_stdout(io.StringIO()):
                    exec(compile(setup, "<setup>", "exec"), names)
                    exec(compile(self.tree, self.path, "exec"), names)
            except (Exception, SystemExit) as error:
                raise CourseError(f"{self.path}: running it raised {error!r}; fix it.") from None
        function: Callable[..., Any] = names[name]
        return function

    @cached_property
    def _module(self) -> ModuleType:
        module = ModuleType(f"grader.solution.{self.path.stem}")
        sys.modules[module.__name__] = module  # dataclasses look their module up
        return module


def reachable(definitions: Mapping[str, Definition], names: list[str]) -> list[Definition]:
    """The definitions of `names`, and of the helpers that they use."""
    found: dict[str, Definition] = {}
    wanted = names[::-1]
    while wanted:
        if (name := wanted.pop()) in definitions and name not in found:
            found[name] = definitions[name]
            if len(found) < len(definitions):
                wanted += [node.id for node in ast.walk(found[name]) if isinstance(node, ast.Name)]
    return list(found.values())


def starter_for(names: list[str], solution: Solution | None) -> str:
    """Empty functions and classes, with the solution's signatures."""
    parts = []
    for name in names:
        node = solution.definitions.get(name) if solution else None
        if isinstance(node, ast.ClassDef):
            parts.append(f"class {name}:\n    ...\n")
            continue
        signature = copy.deepcopy(node.args) if node else None
        for argument in ast.walk(signature) if signature else ():
            if isinstance(argument, ast.arg):
                argument.annotation = None  # it may name something that the starter does not import
        parts.append(f"def {name}({ast.unparse(signature) if signature else '*args, **kwargs'}):\n    ...\n")
    return "\n\n".join(parts)
