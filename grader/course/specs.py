"""The spec of an exercise. `docs/specs.md` describes each field."""

import ast
import builtins
import keyword
import math
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from grader.sandbox.rules import DEFAULT_IMPORTS


def parse(code: str) -> ast.Module:
    try:
        tree = ast.parse(code)
        compile(tree, "<spec>", "exec", dont_inherit=True)
    except SyntaxError as error:
        raise ValueError(f"this is not valid Python ({error.msg}, in its line {error.lineno})") from None
    except (RecursionError, MemoryError):
        raise ValueError("this is nested too deeply for Python") from None
    return tree


class _SpecialFloats(ast.NodeTransformer):
    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Constant(getattr(math, node.id)) if node.id in ("nan", "inf") else node


def literal(text: str) -> Any:
    try:
        return ast.literal_eval(_SpecialFloats().visit(ast.parse(text.strip(), mode="eval")))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        raise ValueError(
            """write a Python literal in a string, such as "[1, 2]" or "'yes'", """
            "or leave `expect` out to use the solution's value"
        ) from None


def _code(text: str) -> str:
    parse(text)
    return text


def _call(text: str) -> str:
    body = parse(text.strip()).body
    if not body or not isinstance(body[-1], ast.Expr):
        raise ValueError('end it with the expression whose value is checked, such as "mean([1, 2])"')
    return text.strip()


def _literal(text: str) -> str:
    literal(text)
    return text


def _name(text: str) -> str:
    if not text.isidentifier() or keyword.iskeyword(text):
        raise ValueError(f"`{text}` is not a Python name; give the name alone, without brackets")
    return text


def _ban(text: str) -> str:
    _name(text.removeprefix("."))
    if not text.startswith(".") and not hasattr(builtins, text):
        raise ValueError(f'`{text}` is not a builtin; to ban a method, write ".{text}"')
    return text


def _module(text: str) -> str:
    if text != "*" and not all(part.isidentifier() for part in text.split(".")):
        raise ValueError(f'`{text}` is not a module name; write it as in an import, such as "sklearn"')
    return text


def _slug(text: str) -> str:
    if not all(word.isalnum() and word.isascii() for word in text.split("-")) or text != text.lower():
        raise ValueError('use lower-case words joined by "-", such as "sign-flipped"')
    return text


Code = Annotated[str, AfterValidator(_code)]
Name = Annotated[str, AfterValidator(_name)]
Words = Annotated[str, Field(min_length=1)]
Amount = Annotated[float, Field(ge=0, le=1e6)]


class Model(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, defer_build=True)


class Case(Model):
    call: Annotated[str, AfterValidator(_call)]
    expect: Annotated[str, AfterValidator(_literal)] | None = None
    raises: Name | None = None
    hidden: bool = True
    label: str = ""
    weight: Amount = 1

    @model_validator(mode="after")
    def _one_outcome(self) -> Self:
        if self.expect is not None and self.raises:
            raise ValueError("give `expect` or `raises`, not both")
        return self


class Mistake(Model):
    id: Annotated[str, AfterValidator(_slug)]
    message: Words
    passage: Words | None = None
    question: Words | None = None
    step: Words | None = None
    replaces: Name | None = None


class FunctionSpec(Model):
    kind: Literal["function"]
    prompt: Words
    title: str = ""
    points: Amount = 10
    passage: Words | None = None
    functions: Annotated[list[Name], Field(min_length=1)]
    starter: str | None = None
    setup: Code = ""
    forbid: list[Annotated[str, AfterValidator(_ban)]] = []
    imports: list[Annotated[str, AfterValidator(_module)]] = DEFAULT_IMPORTS
    keep_arguments: bool = False
    strict_types: bool = False
    tolerance: Annotated[float, Field(ge=0, lt=1)] = 1e-9
    absolute_tolerance: Amount = 1e-12
    checker: Name | None = None
    time_limit: Annotated[float, Field(ge=0.1, le=600)] = 1
    memory_limit: Annotated[int, Field(ge=16, le=65536)] = 256
    cases: Annotated[list[Case], Field(min_length=1, max_length=5000)]
    mistakes: list[Mistake] = []

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not any(case.weight for case in self.cases):
            raise ValueError("`cases`: every weight is 0; give at least one case a weight")
        ids = [mistake.id for mistake in self.mistakes]
        for mistake in self.mistakes:
            if ids.count(mistake.id) > 1:
                raise ValueError(f"`mistakes`: two have the id `{mistake.id}`; rename one")
            if mistake.replaces and mistake.replaces not in self.functions:
                raise ValueError(f"`mistakes`: `replaces` names `{mistake.replaces}`; name one of `functions`")
        return self


Spec = FunctionSpec
KINDS: dict[str, type[Spec]] = {"function": FunctionSpec}
