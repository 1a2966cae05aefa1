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
from grader.course.specs import Mistake
from grader.errors import CourseError

Definition = ast.FunctionDef | ast.ClassDef


class Solution:
    def __init__(self, path: Path, text: str) -> None:
        self.path, self.text = path, text
        try:
            self.tree = parse(self.text)
        except ValueError as error:
            raise CourseError(f"{path}: {error}; fix it.") from None
        self._ran: set[ast.stmt] = set()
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
        """A function that runs in the judge, such as a checker. It sees the names of `setup`.

        Only the statements that it depends on are run, so the judge need not import what the solution does.
        """
        names = vars(self._module)
        if name not in names:
            before = parse(setup).body
            needed = [node for node in _needed_for(name, before + self.tree.body) if node not in self._ran]
            self._ran.update(needed)
            try:
                with contextlib.redirect_stdout(io.StringIO()):
                    exec(compile(ast.Module(needed, []), self.path, "exec"), names)
            except (Exception, SystemExit) as error:
                raise CourseError(f"{self.path}: running it raised {error!r}; fix it.") from None
        function: Callable[..., Any] = names[name]
        return function

    @cached_property
    def _module(self) -> ModuleType:
        module = ModuleType(f"grader.solution.{self.path.stem}")
        sys.modules[module.__name__] = module  # dataclasses look their module up
        return module


def _needed_for(name: str, statements: list[ast.stmt]) -> list[ast.stmt]:
    """The statements that make or change `name`, and so on for all that those mention."""
    mentions = [{node.id for node in ast.walk(item) if isinstance(node, ast.Name)} for item in statements]
    makes = list(map(_made_by, statements))
    wanted, chosen = {name, "*", "annotations"}, set[int]()
    while more := [index for index, names in enumerate(makes) if index not in chosen and names & wanted]:
        chosen.update(more)
        wanted.update(*(mentions[index] for index in more))
    return [statements[index] for index in sorted(chosen)]


def _made_by(statement: ast.stmt) -> set[str]:
    if isinstance(statement, Definition):
        return {statement.name}
    nodes = list(ast.walk(statement))
    made = {(node.asname or node.name).partition(".")[0] for node in nodes if isinstance(node, ast.alias)}
    made |= {node.name for node in nodes if isinstance(node, Definition)}
    for node in nodes:
        if isinstance(node, ast.Name | ast.Subscript | ast.Attribute) and isinstance(node.ctx, ast.Store):
            made |= {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
        elif isinstance(node, ast.Expr) and isinstance(
            node.value, ast.Call
        ):  # as in `DATA.sort()` or `random.shuffle(DATA)`
            if isinstance(node.value.func, ast.Attribute):
                made |= {part.id for part in ast.walk(node.value) if isinstance(part, ast.Name)}
    return made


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
