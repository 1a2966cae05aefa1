"""A typed formula: its grammar, its value to 50 digits, and how it was read."""

import operator
import re
from collections.abc import Callable, Collection, Mapping
from functools import cache
from typing import Any

import lark
import mpmath

from grader.maths.spelling import FUNCTIONS, MAX_LENGTH, NUMBER, Unreadable, tokens

Number = Any  # mpmath's
MAX_NESTING = 40
MAX_DIGITS = 1000  # no step may have more before the point, or more zeros after it

_mp = mpmath.mp.clone()
_mp.dps = 50
_LARGEST = _mp.mpf(10) ** MAX_DIGITS
_TOO_LARGE = f"Part of it is beyond 10^{MAX_DIGITS}, or below 10^-{MAX_DIGITS}, and is not worked out."
_NAMES = "|".join(FUNCTIONS)
# Things side by side are multiplied, at the rank of `*`. A function without brackets takes the next power.
_GRAMMAR = rf"""
    ?sum: product | sum "+" product -> add | sum "-" product -> sub
    ?product: signed | product "*" signed -> mul | product "/" signed -> div | product applied -> mul
    ?signed: applied | "-" signed -> neg | "+" signed
    ?applied: power | FUNCTION signed -> call
    ?power: atom | atom "^" signed -> pow
    ?atom: NUMBER | NAME | group | CALL group -> call | "\x00" group group -> div | atom "%" -> percent
    ?group: "(" sum ")"
    CALL.3: /({_NAMES})(?= \()/
    FUNCTION.2: /({_NAMES})\b/
    NAME: /[^\W\d]\w*/
    NUMBER: /{NUMBER}/
    %ignore " "
"""
_SYMBOLS = {"add": " + ", "sub": " - ", "mul": " * ", "div": " / ", "pow": "^"}


@cache
def _parser() -> lark.Lark:
    return lark.Lark(_GRAMMAR, start="sum", parser="lalr", lexer="basic")


class Formula:
    """`Formula("x^2 / r where r = 1 + x", ["x"])`. Reading and `value` raise only Unreadable."""

    def __init__(self, text: str, variables: Collection[str] = ()) -> None:
        if len(text) > MAX_LENGTH:
            raise Unreadable(f"It is longer than {MAX_LENGTH} characters.")
        main, *clauses = re.split(r"(?:(?:[,;]\s*|\s)(?:where|with|and)\s|[,;])\s*(?=[^\W\d]\w*\s*=)", text)
        defined = {name.strip(): value for name, _, value in (clause.partition("=") for clause in clauses)}
        names = [*variables, *defined]
        self._tokens: list[str] = []
        self._defined = {name: self._parse(value, names) for name, value in defined.items()}
        sides = re.split(r"[=≈~]+|\\approx", main.strip().removesuffix("."))
        if len(sides) > 1 and re.fullmatch(r"\s*([^\W\d]\w*(\([^()\d]*\))?)?\s*", sides[0]):
            del sides[0]  # a label, as in `a = ln 2`
        self._tree = self._parse(sides[0], names)
        self.restated = [Formula(side, variables) for side in sides[1:]]  # as in `ln 2 ≈ 0.69`

    def _parse(self, text: str, names: list[str]) -> Any:
        found = tokens(text, names)
        if not found:
            raise Unreadable("It is empty.")
        if found.count("(") != found.count(")"):
            raise Unreadable("Its brackets do not pair up.")
        self._tokens += found
        try:
            return _parser().parse(" ".join(found))
        except lark.LarkError:
            raise Unreadable("A number or a sign is missing, or out of place.") from None

    def uses(self, name: str) -> bool:
        return name in self._tokens

    @property
    def digits(self) -> int | None:
        """The significant digits typed, if it is just a number."""
        bare = [token for token in self._tokens if token not in "+-%"]
        return _significant(bare[0]) if len(bare) == 1 and re.fullmatch(NUMBER, bare[0]) else None

    @property
    def decimals(self) -> list[int]:
        """The significant digits of each number in it that has a decimal point."""
        return [_significant(token) for token in self._tokens if "." in token]

    def value(self, point: Mapping[str, Any] | None = None) -> Number:
        names = {"e": +_mp.e, "pi": +_mp.pi} | {name: _mp.mpf(value) for name, value in (point or {}).items()}

        def work_out(node: Any, depth: int) -> Number:
            if depth > MAX_NESTING:
                raise Unreadable(f"It is nested over {MAX_NESTING} deep, or defined by itself.")
            if isinstance(node, lark.Token):
                if node.type == "NUMBER":
                    return _number(node)
                if node in self._defined and node not in done:
                    names[node] = work_out(self._defined[node], depth + 1)
                    done.add(node)
                if node not in names:
                    raise Unreadable(f"`{node}` has no value here.")
                return names[node]
            if node.data == "call":
                return _checked(_FUNCTIONS[node.children[0]], work_out(node.children[1], depth + 1))
            # A long sum is a deep tree, but it is not nested.
            deeper = [depth + (node.data not in ("add", "sub", "mul", "div")), depth + 1]
            return _checked(_OPERATORS[node.data], *map(work_out, node.children, deeper))

        done: set[str] = set()
        return work_out(self._tree, 0)

    def __str__(self) -> str:
        return _write(self._tree)


def short(value: Number) -> str:
    return str(_mp.nstr(value, 6)).removesuffix(".0")


def _significant(number: str) -> int:
    return len(re.split("[eE]", number)[0].replace(".", "").lstrip("0"))


def _number(text: str) -> Number:
    if len(re.split("[eE]", text + "e")[1].lstrip("+-0")) > 4:
        raise Unreadable(_TOO_LARGE)
    return _checked(_mp.mpf, str(text))


def _checked(step: Callable[..., Number], *operands: Any) -> Number:
    try:
        value = step(*operands)
    except ZeroDivisionError:
        raise Unreadable("It divides by zero.") from None
    if not isinstance(value, _mp.mpf) or not _mp.isfinite(value):
        raise Unreadable("Part of it is not a real number, as with the root or logarithm of a negative one.")
    if value and not 1 / _LARGEST <= abs(value) <= _LARGEST:
        raise Unreadable(_TOO_LARGE)
    return value


def _bounded(step: Callable[[Number], Number]) -> Callable[[Number], Number]:
    """For what grows like exp: the size is judged before any work is done."""

    def checked(x: Number) -> Number:
        if abs(x) > 3 * MAX_DIGITS:
            raise Unreadable(_TOO_LARGE)
        return step(x)

    return checked


def _power(base: Number, exponent: Number) -> Number:
    if base and abs(exponent) * max(abs(_mp.ln(abs(base))), 1e-20) > 3 * MAX_DIGITS:
        raise Unreadable(_TOO_LARGE)
    return base**exponent if base else _mp.zero ** _mp.sign(exponent)


_OPERATORS: dict[str, Callable[..., Number]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "neg": operator.neg,
    "pow": _power,
    "percent": lambda x: x / 100,
}
_FUNCTIONS: dict[str, Callable[[Number], Number]] = (
    {name: getattr(_mp, name, abs) for name in FUNCTIONS}
    | {name: _bounded(getattr(_mp, name)) for name in ("exp", "sinh", "cosh")}
    | {"log2": lambda x: _mp.log(x, 2), "cbrt": lambda x: _mp.sign(x) * _mp.cbrt(abs(x))}
)


def _write(node: Any, inside: str = "") -> str:
    if isinstance(node, lark.Token):
        return str(node)
    kind, (first, *rest) = node.data, node.children
    if kind == "call":
        return f"{first}({_write(rest[0])})"
    if kind in _SYMBOLS:
        text = _write(first, "" if kind in ("add", "sub") else kind) + _SYMBOLS[kind] + _write(rest[0], "right")
    else:
        text = f"-{_write(first, kind)}" if kind == "neg" else f"{_write(first, kind)}%"
    return f"({text})" if inside and not inside == kind == "mul" else text
