"""The specs of exercises that are answered with code. `docs/specs.md` describes each field."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from grader.course.fields import Amount, Ban, Call, Code, Model, Module, Name, Slug, Spec, Value, Words
from grader.sandbox.rules import DEFAULT_IMPORTS


class Case(Model):
    call: Call
    expect: Value | None = None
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
    id: Slug
    message: Words
    passage: Words | None = None
    question: Words | None = None
    step: Words | None = None
    replaces: Name | None = None


class FunctionSpec(Spec):
    kind: Literal["function"]
    functions: Annotated[list[Name], Field(min_length=1)]
    starter: str | None = None
    setup: Code = ""
    forbid: list[Ban] = []
    imports: list[Module] = DEFAULT_IMPORTS
    keep_arguments: bool = False
    strict_types: bool = False
    tolerance: Annotated[float, Field(ge=0, lt=1)] = 1e-9
    absolute_tolerance: Amount = 1e-12
    checker: Name | None = None
    generator: Name | None = None
    generated: Annotated[int, Field(ge=0, le=5000)] = 10
    practice: Annotated[int, Field(ge=0, le=1000)] = 40
    seed: int = 0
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
