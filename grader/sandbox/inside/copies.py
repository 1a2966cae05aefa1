"""The library types that cross a `link` by value. Both ends use this, and the test's end distrusts what it gets."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

SCALARS = (type(None), bool, int, float, complex, str, bytes)
# Not any name, since that of a time zone can be `dateutil/` and the path of a file.
_PANDAS_DTYPE = r"\w+(\[[\w-]+(, ([A-Z][\w+:/-]*|left|right|both|neither))?\])?"


def _from(module: str, name: str) -> Any:
    return getattr(__import__(module), name)


def _clock(value: Any) -> list[Any]:
    offset = value.utcoffset()
    zone = None if offset is None else _from("datetime", "timezone")(offset)
    return [value.hour, value.minute, value.second, value.microsecond, zone]


def _pairs(value: Any) -> list[Any]:
    return [part for pair in value.items() for part in pair]


def _dtype(name: str) -> Any:
    dtype = _from("numpy", "dtype")(str(name))
    if dtype.hasobject:  # its bytes would be taken as pointers
        raise TypeError("an array of objects cannot be read from bytes")
    return dtype


def _array(name: str, shape: tuple[int, ...], data: bytes | tuple[Any, ...]) -> Any:
    if isinstance(data, tuple):
        return _from("numpy", "fromiter")(data, object, len(data)).reshape(shape)
    return _from("numpy", "frombuffer")(data, _dtype(name)).reshape(shape).copy()


def _array_parts(value: Any) -> list[Any]:
    return [value.dtype.str, value.shape, tuple(value.flat) if value.dtype.hasobject else value.tobytes()]


def _pandas_dtype(name: str) -> str:
    if not _from("re", "fullmatch")(_PANDAS_DTYPE, name):
        raise TypeError(f"pandas values of the type {name} cannot be passed")
    return name


def _column(value: Any) -> tuple[Any, ...]:
    return tuple(value.tolist()), str(value.dtype), value.name


def _index(value: Any) -> tuple[Any, ...]:
    return tuple(value.tolist()), str(value.dtype), tuple(value.names)


def _make_index(items: tuple[Any, ...], dtype: str, names: tuple[Any, ...]) -> Any:
    if len(names) > 1:
        return _from("pandas", "MultiIndex").from_tuples(items, names=names)
    return _from("pandas", "Index")(list(items), dtype=_pandas_dtype(dtype), name=names[0], tupleize_cols=False)


def _series(column: tuple[Any, ...], index: tuple[Any, ...]) -> Any:
    return _from("pandas", "Series")(list(column[0]), _make_index(*index), _pandas_dtype(column[1]), column[2])


def _frame(labels: tuple[Any, ...], index: tuple[Any, ...], *columns: tuple[Any, ...]) -> Any:
    data = {number: _series(column, index).array for number, column in enumerate(columns)}
    return _from("pandas", "DataFrame")(data, _make_index(*index)).set_axis(_make_index(*labels), axis=1)


def _library(module: str, name: str, parts: Callable[[Any], list[Any]], shape: str) -> tuple[Any, Any]:
    """`shape` names the type of each part. A constructor given others may do far more than make a value."""

    def make(*given: Any) -> Any:
        for part, kinds in zip(given, shape.split(), strict=True):
            if name_of(type(part)).rpartition(".")[2] not in kinds.split("|"):
                raise TypeError(f"these are not the parts of a {name}")
        return _from(module, name)(*given)

    return parts, make


_DAY, _CLOCK = "int int int ", "int int int int timezone|NoneType"


# By type: what it is taken apart into, and what puts it together again.
VALUES: dict[str, tuple[Callable[[Any], list[Any]], Callable[..., Any]]] = {
    "builtins.tuple": (list, lambda *items: items),
    "builtins.frozenset": (list, lambda *items: frozenset(items)),
    "builtins.range": (lambda value: [value.start, value.stop, value.step], range),
    "builtins.slice": (lambda value: [value.start, value.stop, value.step], slice),
    "builtins.dict_keys": (list, lambda *items: dict.fromkeys(items).keys()),
    "builtins.dict_values": (list, lambda *items: dict(enumerate(items)).values()),
    "builtins.dict_items": (list, lambda *items: dict(items).items()),
    "builtins.ellipsis": (lambda _: [], lambda: ...),
    "builtins.NotImplementedType": (lambda _: [], lambda: NotImplemented),
    "fractions.Fraction": _library(
        "fractions", "Fraction", lambda value: [value.numerator, value.denominator], "int int"
    ),
    "decimal.Decimal": _library("decimal", "Decimal", lambda value: [str(value)], "str"),
    "uuid.UUID": _library("uuid", "UUID", lambda value: [value.hex], "str"),
    "datetime.date": _library("datetime", "date", lambda value: [value.year, value.month, value.day], _DAY),
    "datetime.time": _library("datetime", "time", _clock, _CLOCK),
    "datetime.datetime": _library(
        "datetime", "datetime", lambda value: [*value.timetuple()[:3], *_clock(value)], _DAY + _CLOCK
    ),
    "datetime.timedelta": _library(
        "datetime", "timedelta", lambda span: [span.days, span.seconds, span.microseconds], "int int int"
    ),
    "datetime.timezone": _library("datetime", "timezone", lambda value: [value.utcoffset(None)], "timedelta"),
    "numpy.generic": (lambda value: [value.dtype.str, value.tobytes()], lambda name, data: _array(name, (), data)[()]),
    "pandas.NAType": (lambda _: [], lambda: _from("pandas", "NA")),
    "pandas.NaTType": (lambda _: [], lambda: _from("pandas", "NaT")),
    "pandas.Timestamp": _library("pandas", "Timestamp", lambda value: [value.isoformat()], "str"),
    "pandas.Index": (lambda value: list(_index(value)), _make_index),
    "pandas.Series": (lambda value: [_column(value), _index(value.index)], _series),
    "pandas.DataFrame": (
        lambda value: [_index(value.columns), _index(value.index), *(_column(column) for _, column in value.items())],
        _frame,
    ),
}


def _fill_items(target: Any, items: list[Any]) -> None:
    target.clear()
    (target.update if isinstance(target, set) else target.extend)(items)


def _fill_pairs(target: Any, parts: list[Any]) -> None:
    target.clear()
    for key, value in zip(parts[::2], parts[1::2], strict=True):
        target[key] = value


def _fill_array(target: Any, parts: list[Any]) -> None:
    if parts[1] != target.shape:  # or a few bytes could be spread over gigabytes
        raise ValueError("an array cannot change its shape in place")
    target[...] = _array(*parts)


def _container(name: str) -> tuple[Any, ...]:
    module, _, kind = name.partition(".")
    contents = (_pairs, _fill_pairs) if kind in ("dict", "OrderedDict", "Counter") else (list, _fill_items)
    return *_library(module, kind, lambda _: [], ""), *contents


# What can change in place, and is kept alike at both ends: its settings, its maker, its contents and its filler.
CONTAINERS: dict[str, tuple[Any, ...]] = {
    **{f"builtins.{name}": _container(f"builtins.{name}") for name in ("list", "dict", "set", "bytearray")},
    **{f"collections.{name}": _container(f"collections.{name}") for name in ("OrderedDict", "Counter")},
    "collections.deque": (
        lambda value: [value.maxlen],
        lambda limit: _from("collections", "deque")((), limit),
        list,
        _fill_items,
    ),
    "collections.defaultdict": (
        lambda value: [value.default_factory],
        lambda factory: _from("collections", "defaultdict")(factory),
        _pairs,
        _fill_pairs,
    ),
    "numpy.ndarray": (
        lambda value: [value.dtype.str, value.shape],
        lambda name, shape: _from("numpy", "zeros")(shape, object if name == "|O" else _dtype(name)),
        _array_parts,
        _fill_array,
    ),
}


def name_of(kind: type) -> str:
    """The key of a type in the tables above, if it is in them."""
    package = str(kind.__module__).partition(".")[0]
    if package == "numpy" and issubclass(kind, sys.modules["numpy"].generic):
        return "numpy.generic"
    if package == "pandas" and issubclass(kind, sys.modules["pandas"].Index):
        return "pandas.Index"
    return f"{package}.{kind.__name__}"


def is_standard(kind: type) -> bool:
    """Whether it is one of the standard library's types in the tables above."""
    name = name_of(kind)
    return (name in VALUES or name in CONTAINERS) and not name.startswith(("numpy.", "pandas."))


def plain_copy(value: Any) -> tuple[Any, ...]:
    """The data in a subclass or imitation of a plain type, without asking any of its comparisons. Else ()."""
    kind = type(value)
    for base, read in ((int, int.__index__), (float, float.__float__), (str, str.__str__), (bytes, bytes.__bytes__)):
        if issubclass(kind, base):
            return (read(value),)
    for collection in (tuple, list, set, frozenset):
        if issubclass(kind, collection):
            return (collection(collection.__iter__(value)),)
    if issubclass(kind, dict):
        return (dict(dict.items(value)),)
    if collections := sys.modules.get("collections"):
        if issubclass(kind, collections.UserList | collections.UserString):
            return plain_copy(value.data)
    imitated = sys.modules["_collections_abc"]
    if issubclass(kind, imitated.Mapping):
        return (dict(value),)
    return (set(value),) if issubclass(kind, imitated.Set) else ()
