"""Cuts a setup, or the files of a test suite, down to what the visible cases need."""

import ast
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from grader.course.code import parse
from grader.course.slicing import globals_in, is_main_guard, made_by, needed_for
from grader.sandbox.trusted import imported_by

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_Assignment = ast.Assign | ast.AnnAssign | ast.AugAssign
_HOOK = re.compile(r"(?i)set_?up|tear_?down|pytest_|pytestmark|__\w+__")
_GENERATING = "pytest_generate_tests"


class Trimmed(NamedTuple):
    texts: dict[str, str]
    shared: list[str]  # data that had to stay, though hidden cases use it too


def trim_setup(setup: str, prompt: str, visible: list[ast.AST], hidden: list[ast.AST]) -> Trimmed:
    """`visible` is the code that must still run. What the prompt offers to students stays too."""
    body = parse(setup).body
    wanted = {name for tree in visible for name in globals_in(tree)}
    wanted |= set(re.findall(r"\w+", " ".join(re.findall(r"`+([^`]+)`", prompt))))
    for node in body:
        is_offered = isinstance(node, _Function | ast.ClassDef) and re.search(rf"\b{node.name}\(", prompt)
        if is_offered or isinstance(node, ast.Import | ast.ImportFrom):
            wanted |= made_by(node)
    kept = needed_for(wanted, body)
    return Trimmed({"setup": _text(kept)} if kept else {}, _shared(kept, hidden))


def trim_suite(files: Mapping[str, bytes], shown: Mapping[str, list[str]], solutions: list[ast.Module]) -> Trimmed:
    """`shown` has the visible tests of each test file, named as `Class::test`."""
    trees = {name: parse(content) for name, content in files.items() if name.endswith(".py")}
    ever_used = _mentions(trees.values())
    hidden = [test for name, tree in trees.items() for test in _cut_tests(tree, shown.get(name, []))]
    for tree in trees.values():
        tree.body = [part for node in tree.body if not is_main_guard(node) for part in _one_name_each(node)]
    texts = None
    while texts != (texts := {name: _text(tree.body) for name, tree in trees.items()}):
        imported = {f"{module}.py" for module in imported_by(*trees.values())}
        trees = {name: tree for name, tree in trees.items() if name in {*shown, "conftest.py", *imported}}
        for name, tree in trees.items():
            roots = {test.partition("::")[0] for test in shown.get(name, [])}
            tree.body = needed_for(roots | _asked_of(name, trees), tree.body)
        used = _mentions([*trees.values(), *solutions])
        for node in _nodes(trees.values()):
            if isinstance(node, ast.ClassDef):
                _cut_members(node, used, ever_used)
    return Trimmed(texts, _shared([node for node in _nodes(trees.values()) if isinstance(node, ast.stmt)], hidden))


def _text(body: list[ast.stmt]) -> str:
    return ast.unparse(ast.Module(body, [])) + "\n"


def _nodes(trees: Iterable[ast.AST]) -> list[ast.AST]:
    return [node for tree in trees for node in ast.walk(tree)]


def _mentions(trees: Iterable[ast.AST]) -> set[str]:
    """Whatever may be a use of a name: as a variable, an attribute, a fixture, or in a string."""
    found = set()
    for node in _nodes(trees):
        match node:
            case ast.Name(name, ast.Load()) | ast.Attribute(_, name, ast.Load()) | ast.arg(name):
                found.add(name)
            case ast.Constant(str(name)):
                found.add(name)
    return found


def _one_name_each(node: ast.stmt) -> list[ast.stmt]:
    if isinstance(node, ast.ImportFrom):
        return [ast.ImportFrom(node.module, [alias], node.level) for alias in node.names]
    return [node]


def _decorators(node: ast.AST) -> str:
    return " ".join(map(ast.unparse, getattr(node, "decorator_list", [])))


def _is_test(node: ast.AST) -> bool:
    return isinstance(node, _Function) and node.name.startswith("test") and "fixture" not in _decorators(node)


def _cut_tests(tree: ast.Module, shown: list[str]) -> Iterator[ast.AST]:
    """Take the hidden tests out, and yield them. A test that a visible one inherits stays."""
    classes = {node.name: node for node in ast.walk(tree) if isinstance(node, ast.ClassDef)}
    kept = set()
    for *owners, name in (test.split("::") for test in shown):
        family = owners[-1:] or [""]
        for owner in family:
            kept.add((owner, name))
            if owner in classes and name not in {getattr(item, "name", "") for item in classes[owner].body}:
                family += {ast.unparse(base) for base in classes[owner].bases} - set(family)

    def cut(parent: ast.AST, owner: str) -> Iterator[ast.AST]:
        for body in (value for _, value in ast.iter_fields(parent) if isinstance(value, list)):
            for index, node in enumerate(body):
                if _is_test(node) and (owner, node.name) not in kept:
                    body[index] = ast.Pass()
                    yield node
                elif isinstance(node, ast.stmt | ast.ExceptHandler) and not isinstance(node, _Function):
                    yield from cut(node, node.name if isinstance(node, ast.ClassDef) else owner)

    return cut(tree, "")


def _asked_of(file: str, trees: Mapping[str, ast.Module]) -> set[str]:
    """The names that pytest and the other files take from this one."""
    module, asked = file.removesuffix(".py"), set[str]()
    nodes = _nodes(trees.values())
    aliases = {node.asname or node.name for node in nodes if isinstance(node, ast.alias) and node.name == module}
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and node.module == module:
            others = [tree for name, tree in trees.items() if name != file]
            asked |= _mentions(others) if node.names[0].name == "*" else {alias.name for alias in node.names}
        elif isinstance(node, ast.Attribute) and getattr(node.value, "id", "") in aliases:
            asked.add(node.attr)
    parameters = {node.arg for node in nodes if isinstance(node, ast.arg)}
    requests = [
        node for node in nodes if isinstance(node, ast.Call) and re.search("fixture[sv]", ast.unparse(node.func))
    ]
    requested = parameters | _mentions(requests)
    for node in trees[file].body:
        made, marks = made_by(node), _decorators(node)
        if _GENERATING in made:
            is_asked = bool(_strings(node) & parameters) or not _strings(node)
        elif isinstance(node, _Function) and "fixture" in marks:
            is_asked = "autouse" in marks or bool(requested & {node.name, *re.findall(r"name='(\w+)'", marks)})
        elif isinstance(node, ast.ImportFrom):  # it may be a fixture
            is_asked = bool(made & requested)
        else:
            is_asked = any(map(_HOOK.match, made))
        asked |= made if is_asked else set()
    return asked


def _strings(tree: ast.AST) -> set[str]:
    texts = [node.value for node in ast.walk(tree) if isinstance(node, ast.Constant) and isinstance(node.value, str)]
    return set(re.findall(r"\w+", " ".join(texts)))


def _defined(node: ast.stmt) -> set[str]:
    """As `made_by`, but `self.rows = ...` defines `rows`."""
    made = made_by(node)
    if made and made <= {"self", "cls"}:
        owned = [part for part in ast.walk(node) if isinstance(part, ast.Attribute)]
        return {part.attr for part in owned[:1] if getattr(part.value, "id", "") in made}
    return made


def _cut_members(node: ast.ClassDef, used: set[str], ever_used: set[str]) -> None:
    """A member that no test ever mentions may be for the student's code, unless this is a class of tests."""
    has_tests = any(_is_test(item) for item in node.body)

    def is_spare(item: ast.stmt) -> bool:
        names = _defined(item)
        if not names or any(map(_HOOK.match, names)) or "autouse" in _decorators(item) or names & used:
            return False
        return has_tests or names <= ever_used

    def stays(item: ast.stmt) -> bool:
        if any(map(_is_test, ast.walk(item))):
            return True
        is_emptied = isinstance(item, ast.ClassDef) and item.name.startswith("Test") and item.name not in used
        return not (isinstance(item, ast.Pass) or is_emptied or is_spare(item))

    node.body = list(filter(stays, node.body[bool(ast.get_docstring(node)) :])) or [ast.Pass()]
    for method in node.body:
        if isinstance(method, _Function) and (re.match("(?i)set_?up", method.name) or "fixture" in _decorators(method)):
            spare = [item for item in method.body if isinstance(item, _Assignment) and made_by(item) <= {"self", "cls"}]
            method.body = [item for item in method.body if not (item in spare and is_spare(item))] or [ast.Pass()]


def _shared(kept: list[ast.stmt], hidden: list[ast.AST]) -> list[str]:
    theirs = {*_mentions(hidden), _GENERATING} if hidden else set()
    holders = [
        node
        for node in kept
        if (isinstance(node, _Assignment | _Function) and any(map(_is_table, ast.walk(node)))) and not _is_test(node)
    ]
    local = {part for node in kept if _is_test(node) for part in ast.walk(node)}
    return sorted({name for node in holders if node not in local for name in _defined(node)} & theirs)


def _is_table(node: ast.AST) -> bool:
    """Data with several entries, of which the visible cases may use only some."""
    if isinstance(node, ast.Dict):
        return len(node.keys) > 1
    if not (isinstance(node, ast.List | ast.Tuple) and isinstance(node.ctx, ast.Load)):
        return False
    return any(isinstance(item, ast.Constant | ast.List | ast.Tuple | ast.Dict) for item in node.elts[1:])
