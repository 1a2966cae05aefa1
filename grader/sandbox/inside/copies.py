"""The library types that cross a `link` by value. Both ends use this, and the test's end distrusts what it gets."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

SCALARS = (type(None), bool, int, float, complex, str, bytes)


def _from(module: str, name: str) -> Any:
    return getattr(__import__(module), name)


def _clock(value: Any) -> list[Any]:
    zone = value.tzinfo and value.utcoffset()
    return [
        value.hour,
        value.minute,
        value.second,
        value.microsecond,
        value.tzinfo and _from("datetime", "timezone")(zone),
    ]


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


def _column(value: Any) -> tuple[Any, ...]:
    return tuple(value.tolist()), str(value.dtype), value.name


def _index(value: Any) -> tuple[Any, ...]:
    return tuple(value.tolist()), str(value.dtype), tuple(value.names)


def _make_index(items: tuple[Any, ...], dtype: str, names: tuple[Any, ...]) -> Any:
    if len(names) > 1:
        return _from("pandas", "MultiIndex").from_tuples(items, names=names)
    return _from("pandas", "Index")(list(items), dtype=str(dtype), name=names[0], tupleize_cols=False)


def _series(column: tuple[Any, ...], index: tuple[Any, ...]) -> Any:
    return _from("pandas", "Series")(list(column[0]), _make_index(*index), str(column[1]), column[2])


def _frame(labels: tuple[Any, ...], index: tuple[Any, ...], *columns: tuple[Any, ...]) -> Any:
    data = {number: _series(column, index).array for number, column in enumerate(columns)}
    return _from("pandas", "DataFrame")(data, _make_index(*index)).set_axis(_make_index(*labels), axis=1)


def _library(module: str, name: str, parts: Callable[[Any], list[Any]]) -> tuple[Any, Any]:
    return parts, lambda *given: _from(module, name)(*given)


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
    "fractions.Fraction": _library("fractions", "Fraction", lambda value: [value.numerator, value.denominator]),
    "decimal.Decimal": _library("decimal", "Decimal", lambda value: [str(value)]),
    "uuid.UUID": _library("uuid", "UUID", lambda value: [value.hex]),
    "datetime.date": _library("datetime", "date", lambda value: [value.year, value.month, value.day]),
    "datetime.time": _library("datetime", "time", _clock),
    "datetime.datetime": _library("datetime", "datetime", lambda value: [*value.timetuple()[:3], *_clock(value)]),
    "datetime.timedelta": _library("datetime", "timedelta", lambda span: [span.days, span.seconds, span.microseconds]),
    "datetime.timezone": _library("datetime", "timezone", lambda value: [value.utcoffset(None)]),
    "numpy.generic": (lambda value: [value.dtype.str, value.tobytes()], lambda name, data: _array(name, (), data)[()]),
    "pandas.NAType": (lambda _: [], lambda: _from("pandas", "NA")),
    "pandas.NaTType": (lambda _: [], lambda: _from("pandas", "NaT")),
    "pandas.Timestamp": _library("pandas", "Timestamp", lambda value: [value.isoformat()]),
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
    target[...] = _array(*parts)


def _container(name: str, settings: Callable[[Any], list[Any]] = lambda _: []) -> tuple[Any, ...]:
    pairs = name.lower().endswith(("dict", "counter"))
    module, _, kind = name.partition(".")
    return *_library(module, kind, settings), _pairs if pairs else list, _fill_pairs if pairs else _fill_items


# What can change in place, and is kept alike at both ends: its settings, its maker, its contents and its filler.
CONTAINERS: dict[str, tuple[Any, ...]] = {
    **{f"builtins.{name}": _container(f"builtins.{name}") for name in ("list", "dict", "set", "bytearray")},
    **{f"collections.{name}": _container(f"collections.{name}") for name in ("OrderedDict", "Counter")},
    "collections.deque": _container("collections.deque", lambda value: [(), value.maxlen]),
    "collections.defaultdict": _container("collections.defaultdict", lambda value: [value.default_factory]),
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
    return (
        (dict(value),)
        if issubclass(kind, imitated.Mapping)
        else (set(value),)
        if issubclass(kind, imitated.Set)
        else ()
    )
