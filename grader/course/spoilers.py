"""Recognises sentences that would give an answer away."""

from __future__ import annotations

import builtins
import keyword
import re
import unicodedata
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from grader.course.fields import Spec


_TOKEN = re.compile(r"\.?[^\W\d]\w*|\d+|\S")
_PYTHON = {*keyword.kwlist, *vars(builtins)}
_RUN = 9  # tokens in a row that make a quotation
_NUMBER = re.compile(r"(?<![\w.])\d+(?:\.\d+)?(?!\w)")


def _shape(text: str) -> list[str]:
    """Tokens, with every name of the writer's own choosing made alike."""
    return ["_" if token.isidentifier() and token not in _PYTHON else token for token in _TOKEN.findall(text)]


def _is_telling(run: list[str]) -> bool:
    """Plain words and plain arithmetic are what a lesson is made of; this is recognisably Python."""
    pythonic = any(token == "[" or token in _PYTHON or token[0] == "." != token for token in run)
    return pythonic and sum(token in "()[]" for token in run) >= 2


def of_code(statements: list[str]) -> Callable[[str], bool]:
    runs = set()
    for tokens in map(_shape, statements):
        for start in range(max(1, len(tokens) - _RUN + 1)):
            run = tokens[start : start + _RUN]
            if _is_telling(run) or (len(statements) == 1 and run[0] == "return" and len(tokens) > 3):
                runs.add(" ".join(run))

    def spoils(sentence: str) -> bool:
        shape = f" {' '.join(_shape(sentence))} "
        return any(f" {run} " in shape for run in runs)

    return spoils


def _words(text: str) -> set[str]:
    words = re.findall(r"\w+", text.casefold())
    return {word.removesuffix("s") for word in words if len(word) > 3} or set(words)


def of_question(spec: Spec) -> Callable[[str], bool]:
    from grader.course.questions import AnswerSpec, ChoiceSpec

    phrases, formulas, numbers = [], [], []
    if isinstance(spec, ChoiceSpec):
        phrases = [_words(option.text) - _words(spec.prompt) for option in spec.options if option.correct]
    if isinstance(spec, AnswerSpec):
        from grader.maths import Formula

        phrases = [_words(text) for part in spec.parts if not part.answer for text in part.text]
        for part in spec.parts:
            if part.answer and not part.variables:
                numbers.append(abs(float(Formula(part.answer).value())))
            if part.answer and not _NUMBER.fullmatch(part.answer):
                formulas.append(_bare(part.answer))

    def spoils(sentence: str) -> bool:
        stated = [float(text) for text in _NUMBER.findall(sentence)]
        said = _words(sentence) | set(re.findall(r"\w+", sentence.casefold()))
        return (
            any(len(phrase & said) > 0.6 * len(phrase) for phrase in phrases)
            or any(formula in _bare(sentence) for formula in formulas)
            # A small whole number is in many sentences that say nothing about the answer.
            or any(abs(x - want) <= 0.01 * want for x in stated for want in numbers if want not in range(11))
        )

    return spoils


def _bare(text: str) -> str:
    return re.sub(r"[\s(){}*^·×\\]", "", unicodedata.normalize("NFKC", text).replace("−", "-"))
