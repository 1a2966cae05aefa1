"""One end of a link between a test and a submission, each in its own process.

The ends take turns. A request is answered by `return`, by `raise`, or by a request in the other direction, as when the
submission calls a callback. Plain values are copied. Lists, dicts and the like are copied and then kept alike, so a
change in place shows at both ends. Anything else stays where it is, and the other end gets a proxy.
"""

from __future__ import annotations

import sys
from _operator import is_

from grader.sandbox.inside import copies, proxies
from grader.sandbox.inside.wire import MAX_DEPTH

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Message = list[Any]


class Link:
    far_module = ""  # what the other end's classes give as their module

    def __init__(self, parity: int) -> None:
        self.parity = self._last = parity  # each end numbers things in its own way
        self.things: dict[int, Any] = {}  # objects of both ends: the real one, or its proxy
        self.numbers: dict[int, int] = {}  # by `id`
        self.shared: dict[int, tuple[str, list[Any]]] = {}  # each container's type, and its contents when last alike

    def exchange(self, message: Message) -> Message:
        raise NotImplementedError

    def perform(self, action: str, *operands: Any) -> Any:
        """Do what the other end asks."""
        raise NotImplementedError

    def own_version(self, module: str, name: str) -> Any:
        """This end's own class or function of that name, if it may be used for the other's. Else None."""
        raise NotImplementedError

    def check_export(self, value: Any) -> None:
        """Raise TypeError if the other end may not have a proxy of this."""

    def known(self, number: int) -> Any:
        return self.things[number]

    def parts_of(self, error: BaseException) -> tuple[Any, ...]:
        """Its arguments, its public attributes and its cause."""
        attributes = tuple(item for item in vars(error).items() if not item[0].startswith("_"))
        return tuple(error.args), attributes, error.__cause__ if error.__cause__ is not error else None

    def special(self, proxy: Any, name: str, args: tuple[Any, ...]) -> Any:
        return self.ask("special", proxy, name, args)

    def attribute(self, proxy: Any, name: str) -> Any:
        return self.ask("get", proxy, name)

    def ask(self, action: str, *operands: Any) -> Any:
        reply = self.exchange(self.write(action, operands))
        while True:
            action, operands = self.read(reply)
            if action == "return":
                return operands[0]
            if action == "raise":
                raise operands[0]
            reply = self.exchange(self.serve(action, operands))

    def serve(self, action: str, operands: tuple[Any, ...]) -> Message:
        try:
            return self.write("return", (self.perform(action, *operands),))
        except BaseException as error:
            self.on_raise(error)
            return self.write("raise", (error,))

    def on_raise(self, error: BaseException) -> None:
        """Hears of each exception that is about to cross."""

    def write(self, action: str, operands: tuple[Any, ...]) -> Message:
        last, before, changes = self._last, dict(self.shared), []
        try:
            for number, (kind, old) in before.items():
                now = copies.CONTAINERS[kind][2](self.things[number])
                if not (len(now) == len(old) and all(map(is_, now, old))) and not (
                    kind == "numpy.ndarray" and _same_array(now, old)
                ):
                    self.shared[number] = kind, now
                    changes.append([number, *self._pack_all(now, 3)])
            return [action, changes, *self._pack_all(operands, 1)]
        except BaseException:
            # The other end will never see this message, so it must not be thought to know what was in it.
            self.forget([number for number in self.things if number > last and number % 2 == self.parity])
            self.shared = before
            raise

    def read(self, message: Message) -> tuple[str, tuple[Any, ...]]:
        action, changes, *operands = message
        for number, *contents in changes:
            parts = [*map(self._unpack, contents)]
            if number in self.shared:
                self._fill(number, self.shared[number][0], parts)
        return action, tuple(map(self._unpack, operands))

    def forget(self, numbers: list[int]) -> None:
        for number in numbers:
            self.shared.pop(number, None)
            if number in self.things:
                self.numbers.pop(id(self.things.pop(number)), None)

    def _keep(self, thing: Any, number: int | None = None) -> int:
        if number is None:
            number = self._last = self._last + 2
        elif type(number) is not int or number % 2 == self.parity or number in self.things:
            raise ValueError("the other end sent a number that is not its own to give")
        self.things[number], self.numbers[id(thing)] = thing, number
        return number

    def _pack_all(self, values: Any, depth: int) -> list[Any]:
        if depth >= MAX_DEPTH - 2:
            raise ValueError(f"a value nested over {MAX_DEPTH - 3} deep cannot be passed")
        return [value if type(value) in copies.SCALARS else self._pack(value, depth + 1) for value in values]

    def _pack(self, value: Any, depth: int) -> list[Any]:
        if id(value) in self.numbers:
            return ["known", self.numbers[id(value)]]
        kind = type(value)
        name = copies.name_of(kind)
        if name in copies.VALUES:
            return [name, *self._pack_all(copies.VALUES[name][0](value), depth)]
        if name in copies.CONTAINERS:
            settings, _, contents, _ = copies.CONTAINERS[name]
            packed, number, now = self._pack_all(settings(value), depth + 1), self._keep(value), contents(value)
            self.shared[number] = name, now
            return [name, number, packed, *self._pack_all(now, depth)]
        self.check_export(value)
        if issubclass(kind, type):
            plain = [base for base in value.__bases__ if base in proxies.FROZEN or not _is_container(base)]
            bases, doc = self._pack_all(plain, depth + 1), value.__doc__ if type(value.__doc__) is str else None
            shape = [
                doc and doc[:2000],
                proxies.specials_of(value),
                proxies.looks_like(value),
                hasattr(kind, "__iter__"),
            ]
            return ["class", self._keep(value), str(value.__module__), value.__name__, bases, *shape]
        data: tuple[Any, ...] = copies.plain_copy(value) if issubclass(kind, proxies.FROZEN) else ()
        if issubclass(kind, BaseException):
            data = self.parts_of(value)
        packed = self._pack_all([kind, *data], depth)
        return ["object", self._keep(value), *packed]

    def _unpack(self, item: Any) -> Any:
        if type(item) in copies.SCALARS:
            return item
        tag, *parts = item
        if tag == "known":
            return self.known(*parts)
        if tag == "named":
            return self.own_version(*parts)
        if tag in copies.VALUES:
            return copies.VALUES[tag][1](*map(self._unpack, parts))
        number, *parts = parts
        if tag in copies.CONTAINERS:
            made = copies.CONTAINERS[tag][1](*map(self._unpack, parts[0]))
            self._keep(made, number)
            self._fill(number, tag, [*map(self._unpack, parts[1:])])
        elif tag == "class":
            module, name, bases, doc, specials, like, listed = parts
            bases = [base for base in map(self._unpack, bases) if base is not object]
            usable = [
                base
                for base in bases
                if isinstance(base, proxies.Mirror) or base in proxies.FROZEN or issubclass(base, BaseException)
            ]
            made = self.own_version(module, name) or proxies.mirror(self, name, doc, usable, specials, like, listed)
            self._keep(made, number)
        elif tag == "object":
            made = self._instance(*map(self._unpack, parts))
            self._keep(made, number)
        else:
            raise ValueError("the other end sent a value of no known kind")
        return made

    def _fill(self, number: int, kind: str, parts: list[Any]) -> None:
        self.shared.pop(number, None)  # filling a set may ask for a hash, and a half-filled one is no news
        copies.CONTAINERS[kind][3](self.things[number], parts)
        self.shared[number] = kind, copies.CONTAINERS[kind][2](self.things[number])

    def _instance(self, kind: Any, *data: Any) -> Any:
        if issubclass(kind, BaseException):
            return _exception(kind, *data)
        if kind is object:
            return object()
        if not isinstance(kind, proxies.Mirror):
            kind = proxies.mirror(self, kind.__name__, None, [], [*proxies.specials_of(kind)], "", False)
        base = next((base for base in proxies.FROZEN if issubclass(kind, base)), object)
        if any(type(item) is not base for item in data):
            raise TypeError("the other end sent data that does not fit its class")
        return base.__new__(kind, *data)


def _exception(kind: Any, args: tuple[Any, ...], attributes: tuple[Any, ...], cause: Any) -> Any:
    """Made without running any code of its class."""
    native = next(base for base in kind.__mro__ if base.__module__ == "builtins" and issubclass(base, BaseException))
    error = native.__new__(kind, *args)
    try:  # noqa: SIM105
        native.__init__(error, *args)
    except TypeError:
        pass
    error.args = args
    if cause is not None:
        error.__cause__ = cause
    if not isinstance(kind, proxies.Mirror):
        vars(error).update((name, value) for name, value in attributes if type(name) is str and name[:1] != "_")
    return error


def _is_container(kind: type) -> bool:
    return copies.name_of(kind) in copies.CONTAINERS


def _same_array(now: list[Any], old: list[Any]) -> bool:
    return now == old if isinstance(now[2], bytes) else now[1] == old[1] and all(map(is_, now[2], old[2]))


def find(module: str, name: str) -> Any:
    """A name in a module that is loaded already. Not by `getattr`, which makes some libraries import more."""
    found: Any = sys.modules.get(module)
    for part in name.split("."):
        found = getattr(found, "__dict__", {}).get(part)
    return found
