"""The test's end of a `link`. It decides what a submission is asked, and what it may do with the test's objects."""

import builtins
import io
import operator
import random
import re
import sys
import threading
import time
import types
import unittest
from collections.abc import Callable, Iterator
from typing import Any
from unittest.mock import MagicMock, NonCallableMock

from grader.sandbox.inside import proxies
from grader.sandbox.inside.link import Link, find
from grader.sandbox.rules import DEFAULT_IMPORTS

_KEPT_ALIKE = 200  # containers, between one request and the next
_PLAIN_METHODS = {name for kind in (str, list, dict, set) for name in dir(kind) if not name.startswith("_")}
_PURE = ("builtins", "operator", "_operator", "math", "cmath", "statistics", "collections", "fractions", "decimal")
_CLOSED = (types.ModuleType, types.FrameType, types.TracebackType, types.CodeType, unittest.TestCase)
_REACHING = re.compile(r"\{[^{}]*\.(_|[a-z]{1,2}_)")  # `str.format` can follow attributes
_PATCHABLE = [
    *[(builtins, name) for name in ("input", "print", "open")],
    *[
        (random, name)
        for name in ("random", "randint", "randrange", "choice", "choices", "shuffle", "sample", "uniform")
    ],
    *[(time, name) for name in ("time", "sleep", "monotonic", "perf_counter")],
    (sys, "stdin"),
]


class TrustedEnd(Link):
    def __init__(self, module: str, folder: str, exchange: Callable[[Any], Any], uses_random: bool) -> None:
        super().__init__(0)
        self.far_module, self._folder, self._exchange = module, folder, exchange
        self._uses_random = uses_random
        self.allowed: set[str] | None = None  # the telling questions that the reference solution is asked here
        self.used: set[str] = set()
        self.sent_inputs = False
        self.last_result: Any = None
        self._forgotten: list[int] = []
        self._turn, self._depth = threading.RLock(), 0
        self._originals = [getattr(owner, name) for owner, name in _PATCHABLE]
        self._patched, self._random = list(self._originals), random.getstate()

    def exchange(self, message: list[Any]) -> Any:
        forgotten, self._forgotten = self._forgotten, []
        return self._exchange([*message, forgotten])

    def let_go(self, keep: int = 0) -> None:
        """Stop keeping the older containers alike, or each request would cost more than the last."""
        if len(self.shared) > keep:
            self._forgotten += (older := list(self.shared)[: len(self.shared) - keep])
            self.forget(older)

    def ask(self, action: str, *operands: Any) -> Any:
        with self._turn:
            self._depth += 1
            try:
                if self._depth == 1 and action != "begin":
                    self._follow_patches()
                self.sent_inputs |= (
                    action == "set"
                    or (action == "call" and any(operands[1:]))
                    or (action == "special" and bool(operands[2]))
                )
                self.last_result = result = super().ask(action, *operands)
                return result
            finally:
                self._depth -= 1
                if not self._depth:
                    self.let_go(_KEPT_ALIKE)

    def _follow_patches(self) -> None:
        for index, (owner, name) in enumerate(_PATCHABLE):
            value = getattr(owner, name)
            if owner is sys and not isinstance(value, io.StringIO):
                value = self._originals[index]
            if value is not self._patched[index]:
                self._patched[index] = value
                self.ask("patch", owner.__name__, name, *[value] * (value is not self._originals[index]))
        if self._uses_random and (state := random.getstate()) != self._random:
            self._random = state
            self.ask("seed", state)

    # What the submission is asked.

    def _may_ask(self, name: str) -> bool:
        self.used.add(name)
        if self.allowed is None:
            return sys._getframe(3).f_code.co_name not in ("assertAlmostEqual", "assertNotAlmostEqual")
        return name in self.allowed

    def special(self, proxy: Any, name: str, args: tuple[Any, ...]) -> Any:
        """An object that says yes to everything must not pass for an expected value, so its data answers for it."""
        about_plain = name in proxies.OPERATORS and not all(isinstance(type(arg), proxies.Mirror) for arg in args)
        if name == "__hash__" and isinstance(proxy, proxies.FROZEN):
            return hash(self.ask("plain", proxy)[0])
        if not about_plain or (name not in ("__eq__", "__ne__") and self._may_ask(name)):
            return super().special(proxy, name, args)
        for data in self._plain(proxy):
            if name in ("__eq__", "__ne__"):
                return getattr(operator, name)(data, *args)
            return getattr(data, name)(*args) if hasattr(data, name) else NotImplemented
        return any(item == args[0] for item in proxy) if name == "__contains__" else NotImplemented

    def attribute(self, proxy: Any, name: str) -> Any:
        if name.startswith(("_pytest", "pytest")):
            raise AttributeError(name)
        if name in _PLAIN_METHODS and proxy is not self.module and not self._may_ask(name):
            return getattr(next(iter(self._plain(proxy)), None), name)
        return super().attribute(proxy, name)

    def _plain(self, proxy: Any) -> tuple[Any, ...]:
        data = self.ask("plain", proxy)
        return data if type(data) is tuple and not any(isinstance(type(item), proxies.Mirror) for item in data) else ()

    module: Any = None

    def own_version(self, module: str, name: str) -> Any:
        found = find(module, name) if module.partition(".")[0] in ("builtins", *DEFAULT_IMPORTS) else None
        if not isinstance(found, type):
            return None
        if issubclass(found, BaseException):
            return (
                RuntimeError
                if issubclass(found, KeyboardInterrupt | unittest.SkipTest)
                else found
                if found.__module__.partition(".")[0] in ("builtins", *DEFAULT_IMPORTS)
                else None
            )
        return found if found in (object, bool, list, dict, set, complex, type(None), *proxies.FROZEN) else None

    # What the submission may do.

    def _pack(self, value: Any, depth: int) -> list[Any]:
        """A library's function goes by name, and the submission uses its own copy."""
        if id(value) not in self.numbers and isinstance(
            value, types.BuiltinFunctionType | types.MethodDescriptorType | types.FunctionType
        ):
            module = getattr(value, "__module__", None) or "builtins"
            if module in _PURE and find(module, value.__qualname__) is value:
                return ["named", module, value.__qualname__]
        return super()._pack(value, depth)

    def check_export(self, value: Any) -> None:
        if isinstance(value, _CLOSED) or (
            type(value).__module__.startswith(("_pytest", "pluggy")) and not isinstance(value, BaseException)
        ):
            raise TypeError(f"a {type(value).__name__} cannot be passed to the submission")

    def _is_the_authors(self, kind: type) -> bool:
        file = getattr(sys.modules.get(kind.__module__), "__file__", None) or ""
        return file.startswith(self._folder) and not issubclass(kind, unittest.TestCase)

    def _is_open(self, target: Any) -> bool:
        """Whether its public attributes and its operators are there for the submission to use."""
        if isinstance(target, type):
            return self._is_the_authors(target)
        shareable = (
            io.IOBase,
            random.Random,
            types.SimpleNamespace,
            NonCallableMock,
            re.Pattern,
            re.Match,
            *proxies.FROZEN,
        )
        return (
            isinstance(target, shareable)
            or self._is_the_authors(type(target))
            or type(target).__module__.startswith("numpy.random")
        )

    def perform(self, action: str, *operands: Any) -> Any:
        target = operands[0]
        if self.numbers.get(id(target), 1) % 2 != self.parity:
            raise TypeError("that is not one of the test's objects")
        match action, operands[1:]:
            case "call", (args, kwargs) if not isinstance(target, type) or self._is_the_authors(target):
                if any(isinstance(item, str) and _REACHING.search(item) for item in (*args, *dict(kwargs).values())):
                    raise TypeError("that text cannot be passed to the test's code")
                return target(*args, **dict(kwargs))
            case "special", (name, args) if name in proxies.SPECIAL and name not in (
                "__call__",
                "__copy__",
                "__deepcopy__",
            ):
                harmless = ("__repr__", "__str__", "__format__", "__hash__", "__iter__", "__next__", "__len__")
                if self._is_open(target) or name in harmless:
                    return getattr(type(target), name)(target, *args)
            case "get", (str(name),) if self._may_touch(target, name):
                return getattr(target, name)
            case "set", (str(name), value) if self._may_touch(target, name) and not name.startswith("_"):
                if not isinstance(target, type | NonCallableMock) and not callable(getattr(type(target), name, None)):
                    return setattr(target, name, value)
        if action == "get":
            raise AttributeError(f"'{type(target).__name__}' object has no attribute {operands[1]!r}")
        raise TypeError(f"that cannot be done with the test's {type(target).__name__}")

    def _may_touch(self, target: Any, name: str) -> bool:
        if name in ("__name__", "__qualname__", "__doc__", "_fields", "_asdict", "_replace"):
            return True
        if isinstance(target, Iterator) and name in ("send", "close"):
            return True
        if isinstance(target, NonCallableMock) and name in (*dir(MagicMock), "method_calls"):
            return False  # its record of calls is the test's evidence
        return not name.startswith("_") and name != "mro" and self._is_open(target)
