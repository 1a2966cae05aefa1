"""Local classes and objects that stand for those at the other end of a `link`."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from grader.sandbox.inside.link import Link

GeneratorType = type(_ for _ in ())
_ARITHMETIC = "add sub mul matmul truediv floordiv mod divmod pow lshift rshift and or xor".split()
# These answer a question about their operand, which might be an expected value.
OPERATORS = frozenset(
    [f"__{side}{name}__" for name in _ARITHMETIC for side in ("", "r", "i")]
    + [f"__{name}__" for name in "lt le gt ge eq ne contains".split()]
)
SPECIAL = OPERATORS | {
    f"__{name}__"
    for name in "call iter next reversed len getitem setitem delitem bool hash int float complex index round trunc "
    "floor ceil neg pos abs invert enter exit bytes copy deepcopy repr str format".split()
}
FROZEN = (int, float, str, bytes, tuple, frozenset)  # a proxy of a subclass is one of these too, with the same value
DESCRIPTIVE = ("__name__", "__qualname__", "__doc__", "__dict__")
_LOOKS_LIKE: dict[str, type] = {"list": list, "dict": dict, "set": set, "generator": GeneratorType}
_ALWAYS = ("__repr__", "__str__", "__format__", "__copy__", "__deepcopy__")
_OF_EXCEPTIONS = ("args", "with_traceback", "add_note")


def is_dunder(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def specials_of(kind: type) -> list[str]:
    """The special methods that a class has beyond those of `object`. `!name` is one that it switches off."""
    found = {name: value for base in kind.__mro__[-2::-1] for name, value in vars(base).items() if name in SPECIAL}
    return [f"!{name}" if value is None else name for name, value in found.items()]


def looks_like(kind: type) -> str:
    return next((name for name, base in _LOOKS_LIKE.items() if issubclass(kind, base)), "")


def call_special(target: Any, name: str, args: tuple[Any, ...]) -> Any:
    """As the interpreter does: found on the class, and bound only if it is a descriptor. A mock's are not."""
    kind = type(target)
    for base in kind.__mro__:
        if name in vars(base):
            method = vars(base)[name]
            bind = getattr(type(method), "__get__", None)
            return (bind(method, target, kind) if bind else method)(*args)
    raise TypeError(f"'{kind.__name__}' object has no {name}")


def _forwarder(name: str) -> Callable[..., Any]:
    def forward(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        link = type.__getattribute__(self if isinstance(self, Mirror) else type(self), "__link__")
        if name == "__call__":
            return link.ask("call", self, args, tuple(kwargs.items()))
        if name == "__exit__":
            args = (*args[:2], None)  # a traceback leads to frames
        return link.special(self, name, () if name == "__deepcopy__" else args)

    return forward


class Mirror(type):
    """The type of proxy classes."""

    __link__: Link

    def __new__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any]) -> Mirror:
        raise TypeError(f"`{name}` cannot be derived from a class that lives in another process")

    def __getattr__(cls, name: str) -> Any:
        if is_dunder(name) and name not in ("__members__", "__dataclass_fields__", "__abstractmethods__"):
            raise AttributeError(name)
        return cls.__link__.attribute(cls, name)

    def __setattr__(cls, name: str, value: Any) -> None:
        cls.__link__.ask("set", cls, name, value)

    def __delattr__(cls, name: str) -> None:
        cls.__link__.ask("delete", cls, name)

    def __bool__(cls) -> bool:
        return True

    __call__ = _forwarder("__call__")


class EnumMirror(Mirror):
    """For a class that is itself a collection."""

    __iter__, __len__, __getitem__, __contains__ = map(
        _forwarder, ("__iter__", "__len__", "__getitem__", "__contains__")
    )


def mirror(
    link: Link, name: str, doc: str | None, bases: list[type], specials: list[str], like: str, listed: bool
) -> type:
    is_exception = any(issubclass(base, BaseException) for base in bases)

    def read(self: Any, attribute: str) -> Any:
        if attribute == "__class__" and like in _LOOKS_LIKE:
            return _LOOKS_LIKE[like]  # for isinstance
        local = attribute in _OF_EXCEPTIONS if is_exception else False
        if local or (is_dunder(attribute) and (is_exception or attribute not in DESCRIPTIVE)):
            return object.__getattribute__(self, attribute)
        return link.attribute(self, attribute)

    def write(self: Any, attribute: str, value: Any) -> None:
        if is_exception and (is_dunder(attribute) or attribute == "args"):
            BaseException.__setattr__(self, attribute, value)
        else:
            link.ask("set", self, attribute, value)

    namespace: dict[str, Any] = {"__link__": link, "__doc__": doc, "__module__": link.far_module}
    namespace |= {"__getattribute__": read, "__setattr__": write}
    namespace["__delattr__"] = lambda self, attribute: link.ask("delete", self, attribute)
    namespace["__dir__"] = lambda self: link.ask("dir", self)
    if is_exception:  # Python itself hashes and compares these, at times when no question can be asked
        namespace |= {special: getattr(BaseException, special) for special in ("__eq__", "__ne__", "__hash__")}
        namespace["__bool__"] = lambda self: True
    for special in ["__str__"] if is_exception else [*specials, *_ALWAYS]:
        if special.lstrip("!") in SPECIAL:
            namespace[special.lstrip("!")] = None if special[0] == "!" else _forwarder(special)
    if name in ("function", "_lru_cache_wrapper", "partial"):
        namespace["__get__"] = lambda self, owner, _=None: (
            self if owner is None else lambda *a, **k: self(owner, *a, **k)
        )
    kind = EnumMirror if listed or any(isinstance(base, EnumMirror) for base in bases) else Mirror
    return type.__new__(kind, name, tuple(bases), namespace)
