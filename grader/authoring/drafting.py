"""Drafts a spec from an author's solution. Its inputs are guesses, tried out in the sandbox."""

import ast
import random
from contextlib import suppress
from itertools import islice, product
from pathlib import Path
from typing import Any

from grader.authoring.scaffolding import SCHEMA
from grader.authoring.strength import survivors
from grader.authoring.writing import as_toml
from grader.course.exercise import load_exercise
from grader.course.fields import parse
from grader.course.files import Files
from grader.course.solutions import Solution
from grader.errors import GradeError
from grader.judge.cases import CaseKey
from grader.sandbox import trusted
from grader.sandbox.pool import Sandbox
from grader.sandbox.rules import DEFAULT_IMPORTS, Environment, Rules
from grader.sandbox.values import find_opaque

_WORD = 'rng.choice(["a", "cat", "Dog", "sun", "level"])'
# Code that draws an argument, by the type that it stands for. Where there is no hint they are tried in this order.
_SHAPES = {
    "list": "[rng.randint(-9, 9) for _ in range(size)]",
    "int": "rng.randint(1, 9)",
    "str": f'" ".join({_WORD} for _ in range(size))',
    "float": "rng.randint(1, 19) / 20",
    "list[list": "[[rng.randint(-9, 9) for _ in range(3)] for _ in range(size)]",
    "list[str": f"[{_WORD} for _ in range(size)]",
    "dict": f"{{{_WORD}: rng.randint(0, 9) for _ in range(size)}}",
    "bool": "rng.random() < 0.5",
}
_DRAWS = 200
_HEADER = (
    f"#:schema ../../{SCHEMA}\n# A draft. Write the prompt, and check that every input is one that the task allows.\n"
)


class Draft:
    def __init__(self, solution: Solution, sandbox: Sandbox) -> None:
        self._solution, self._sandbox = solution, sandbox
        body = solution.tree.body
        self._functions = [
            node
            for node in body
            if isinstance(node, ast.FunctionDef)
            and not node.name.startswith(("_", "mistake_"))
            and node.name not in ("main", "generate", "check")
        ]
        # What a file does only when it is run is a demonstration, unless it is all that there is.
        self._loaded = ast.Module(
            [
                node
                for node in body
                if isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom | ast.Assign)
            ],
            [],
        )
        packages = {name.partition(".")[0] for name in trusted.imported_by(solution.tree)} - {
            "sys",
            "typing",
            "__future__",
        }
        self._fields: dict[str, Any] = (
            {"imports": [*DEFAULT_IMPORTS, *sorted(extra)]} if (extra := packages - set(DEFAULT_IMPORTS)) else {}
        )

    def _prompt(self, otherwise: str) -> str:
        texts = [
            ast.get_docstring(self._solution.tree),
            *(text and f"`{node.name}`: {text}" for node in self._functions for text in [ast.get_docstring(node)]),
        ]
        return "\n\n".join(text.partition(">>>")[0].strip() for text in texts if text) or otherwise

    def suite(self, tests: Path, module: str) -> str:
        try:
            nodes = ast.walk(parse(tests.read_bytes()))
        except ValueError as error:
            raise GradeError(f"{tests}: {error}.") from None
        names = [node.name for node in nodes if isinstance(node, ast.FunctionDef) and node.name.startswith("test")]
        fields = {
            "kind": "pytest",
            "prompt": self._prompt(f"Write {module}.py."),
            "tests": tests.name,
            "module": module,
        }
        return _HEADER + as_toml(fields | self._fields | {"visible": names[: max(1, len(names) // 3)]})

    def spec(self, id: str, kind: str | None, lesson: str) -> tuple[str, str]:
        """The spec, and the solution file with a generator added if one was found."""
        reads = any(
            getattr(node, "id", getattr(node, "attr", "")) in ("input", "stdin")
            for node in ast.walk(self._solution.tree)
        )
        kind = kind or ("program" if reads or not self._functions else "function")
        names = [node.name for node in self._functions] if kind == "function" else []
        if kind == "function" and not names:
            raise GradeError(
                f"{self._solution.path} defines no function. For a class, give its test file with --tests."
            )
        self._environment = Environment(Rules(names, [], None, []), time_limit=0.2, kind=kind)
        examples = self._working(self._examples(names, lesson))
        bodies = (
            [self._guess(node, examples) for node in self._functions] if names else [self._best(_stdin_generators())]
        )
        drawn = [self._working(_draw(body, _DRAWS)) for body in bodies]
        calls = list(dict.fromkeys([*examples[:8], *(call for found in drawn for call in sorted(found[:4], key=len))]))
        if not calls:
            raise GradeError(
                f"No input could be found for {self._solution.path}. Put an example call in a docstring, after >>>."
            )
        fields: dict[str, Any] = {"kind": kind, "title": id.replace("_", " ").capitalize()}
        fields["prompt"] = self._prompt(f"Write {', '.join(f'`{name}`' for name in names) or 'the program'}.")
        fields |= {"functions": names} if names else {}
        text = self._solution.text
        if "generate" in self._solution.definitions:
            fields["generator"] = "generate"
        elif all(body and len(found) == len(_draw(body, _DRAWS)) for body, found in zip(bodies, drawn, strict=True)):
            fields["generator"], text = "generate", f"{text.rstrip()}\n\n\n{_generator(bodies)}"
        shown = {*examples[:3], *(call for found in drawn for call in sorted(found[:4], key=len)[:2])}
        fields |= self._fields | {"cases": [_row(call, hidden=call not in shown) for call in calls]}
        fields["cases"] += [_row(call, hidden=True) for call in self._exposing(id, fields, text)]
        return _HEADER + as_toml(fields), text

    def _exposing(self, id: str, fields: dict[str, Any], solution: str) -> list[str]:
        contents = {f"exercises/{id}.toml": as_toml(fields).encode(), f"solutions/{id}.py": solution.encode()}
        exercise: Any = load_exercise(Files("", f"exercises/{id}.toml", None, {**contents}))
        found = survivors(CaseKey(exercise, self._sandbox))[1]
        return list(dict.fromkeys(survivor.exposed_by for survivor in found if survivor.exposed_by))

    def _examples(self, names: list[str], lesson: str) -> list[str]:
        """The calls in doctests, demonstrations and the lesson."""
        lines = [line.strip().removeprefix(">>> ") for line in f"{self._solution.text}\n{lesson}".split("\n")]
        lines += [piece for line in lines for piece in line.split("`")[1::2]]
        calls = []
        for line in lines:
            with suppress(ValueError):
                nodes = ast.walk(parse(line)) if any(f"{name}(" in line for name in names) else []
                calls += [
                    ast.unparse(node)
                    for node in nodes
                    if isinstance(node, ast.Call) and getattr(node.func, "id", "") in names
                ]
        return list(dict.fromkeys(calls))

    def _values(self, calls: list[str]) -> dict[str, bytes]:
        """For the calls that give plain data."""
        tree = self._loaded if self._environment.kind == "function" else self._solution.tree
        with self._sandbox.run(trusted.compile_program(tree), self._environment, trusted=True) as run:
            replies = run.call([trusted.compile_call(parse(call)) for call in calls])
        good = [(call, reply) for call, reply in zip(calls, replies, strict=True) if reply.kind == "value"]
        return {call: bytes(reply.value) for call, reply in good if not find_opaque(reply.result())}

    def _working(self, calls: list[str]) -> list[str]:
        return list(self._values(calls))

    def _guess(self, function: ast.FunctionDef, examples: list[str]) -> str:
        given = next((parse(call).body[0] for call in examples if call.startswith(f"{function.name}(")), None)
        shown = getattr(getattr(given, "value", None), "args", [])
        required = function.args.args[: len(function.args.args) - len(function.args.defaults)]
        choices = []
        for index, parameter in enumerate(required):
            hint = (
                ast.unparse(parameter.annotation).lower()
                if parameter.annotation
                else _type_of(shown[index : index + 1])
            )
            known = max((name for name in _SHAPES if hint.startswith(name)), key=len, default=None)
            choices.append([_SHAPES[known]] if known else list(_SHAPES.values()))
        # Among equally good guesses, those whose arguments are of one type come first.
        combinations = sorted(islice(product(*choices), 4096), key=lambda shapes: len(set(shapes)))[:64]
        return self._best([_call_code(function, shapes) for shapes in combinations])

    def _best(self, bodies: list[str]) -> str:
        """The first whose inputs all work, and give different results."""

        def merit(body: str) -> tuple[float, bool]:
            calls = _draw(body, 8)
            values = self._values(calls)
            return len(values) / len(calls), len(set(values.values())) > 1

        best = next((body for body in bodies if merit(body) == (1, True)), None) or max(bodies, key=merit)
        return best if merit(best)[0] else ""


def _type_of(nodes: list[ast.expr]) -> str:
    with suppress(ValueError, IndexError):
        value = ast.literal_eval(nodes[0])
        return type(value).__name__ + (f"[{type(value[0]).__name__}" if isinstance(value, list) and value else "")
    return ""


def _call_code(function: ast.FunctionDef, shapes: tuple[str, ...]) -> str:
    names = [
        f"{parameter.arg}_" if parameter.arg in ("rng", "size") else parameter.arg for parameter in function.args.args
    ]
    lines = [f"{name} = {shape}" for name, shape in zip(names, shapes, strict=False)]
    arguments = ", ".join(f"{{{name}!r}}" for name in names[: len(shapes)])
    return "\n".join([*lines, f'return f"{function.name}({arguments})"'])


def _stdin_generators() -> list[str]:
    number, row = "str(rng.randint(1, 20))", '" ".join(str(rng.randint(1, 20)) for _ in range(size))'
    lines = [f"[{line} for _ in range({count})]" for line in (number, row, _SHAPES["str"]) for count in (1, 2, 3)]
    lines += [f"[str(size), {row}]", f"[str(size), *({number} for _ in range(size))]"]
    return [f'return "\\n".join({code}) + "\\n"' for code in lines]


def _generator(bodies: list[str]) -> str:
    lines = [
        "def generate(rng):",
        "    size = rng.randint(1, 6)",
        *[f"    which = rng.randrange({len(bodies)})"] * (len(bodies) > 1),
    ]
    for index, body in enumerate(bodies):
        is_last = index == len(bodies) - 1
        lines += [f"    if which == {index}:"] * (not is_last) + [
            " " * (4 if is_last else 8) + line for line in body.split("\n")
        ]
    return "\n".join(lines) + "\n"


def _draw(body: str, count: int) -> list[str]:
    """The calls that a guess gives. The code run here is our own, from the shapes above."""
    if not body:
        return []
    names: dict[str, Any] = {}
    exec(_generator([body]), names)
    rng = random.Random(0)
    drawn = [names["generate"](rng) for _ in range(count)]
    return list(dict.fromkeys(f"with_input({text!r})" if text.endswith("\n") else text for text in drawn))


def _row(call: str, hidden: bool) -> dict[str, Any]:
    stdin = call.removeprefix("with_input")
    return ({"call": call} if stdin == call else {"stdin": ast.literal_eval(stdin)}) | (
        {} if hidden else {"hidden": False}
    )
