"""Turns a model's values into JSON, keys and numbers, and back."""

from __future__ import annotations

import contextlib
import enum
import hashlib
import importlib
import json
import marshal
import math
import pickle
import struct
import zlib
from array import array
from collections.abc import Mapping, Sequence
from itertools import chain, repeat
from operator import itemgetter
from typing import Any

# How a value crosses the pipe. All but PICKLED are only floats, which is far quicker.
PICKLED, FLOAT, TUPLE, LIST, ARRAY = range(5)

DEEPEST = 32  # containers within each other, which ends a value that holds itself
MOST_KEYS = 1 << 15  # that are cached


class Mistake(Exception):
    """A breach of the rules for a model, which needs no traceback."""


def is_numpy(value: object) -> bool:
    return type(value).__module__ == "numpy" and hasattr(value, "tolist")


def gather(container: Any, indices: Sequence[Any]) -> Sequence[Any]:
    """Returns the items at some indices, in one call of compiled code."""
    return itemgetter(*indices)(container) if len(indices) > 1 else [container[i] for i in indices]


def packed(code: str, items: Sequence[Any]) -> bytes:
    """Returns numbers as the bytes of a C array, in half the time that array() takes."""
    return struct.pack(f"{len(items)}{code}", *items)


class Numbering(dict[Any, int]):
    """Numbers values in the order in which they are looked up."""

    def __missing__(self, value: Any) -> int:
        number = self[value] = len(self)
        return number


def fields(value: object) -> dict[str, Any]:
    """Returns the attributes of a dataclass or of any other object."""
    found = dict(getattr(value, "__dict__", {}))
    for cls in type(value).__mro__:
        slots = getattr(cls, "__slots__", ())
        for name in [slots] if isinstance(slots, str) else slots:
            if not name.startswith("__") and hasattr(value, name):
                found[name] = getattr(value, name)
    return found


def has_only_attributes(value: object) -> bool:
    """Reports whether vars gives all that is in a value."""
    return hasattr(value, "__dict__") and type(value).__bases__ == (object,) and not hasattr(value, "__slots__")


def plain(value: Any, depth: int = 0) -> Any:
    """Returns a value as JSON would hold it, with numbers that are equal spelled alike."""
    kind = type(value)
    if value is None or kind is str or kind is int or kind is bool:
        return value
    if kind is float:
        return int(value) if value.is_integer() and abs(value) < 2**53 else value
    if depth > DEEPEST:
        raise Mistake(f"a value of the class {kind.__name__} holds itself, or is nested over {DEEPEST} deep")
    if kind is tuple or kind is list:  # the commonest, before the slower tests
        return [plain(item, depth + 1) for item in value]
    if is_numpy(value):
        return plain(value.tolist(), depth + 1)
    if isinstance(value, enum.Enum):
        return value.name or value.value
    for base in (str, int, float):
        if isinstance(value, base):
            return plain(base(value))
    if isinstance(value, Mapping):
        items = {name(key): plain(item, depth + 1) for key, item in value.items()}
        return dict(sorted(items.items()))
    if isinstance(value, (set, frozenset)):
        return sorted((plain(item, depth + 1) for item in value), key=repr)
    if isinstance(value, Sequence):
        return [plain(item, depth + 1) for item in value]
    attributes = fields(value)
    if attributes:
        return {key: plain(item, depth + 1) for key, item in attributes.items()}
    return kind.__name__ if " at 0x" in repr(value) else repr(value)  # an address differs from process to process


def finite(data: Any) -> Any:
    """Spells out the floats that JSON lacks."""
    if isinstance(data, float) and not math.isfinite(data):
        return json.dumps(data)
    if isinstance(data, list):
        return [finite(item) for item in data]
    if isinstance(data, dict):
        return {key: finite(item) for key, item in data.items()}
    return data


def text(value: object) -> str:
    """Returns a value's JSON."""
    return json.dumps(finite(plain(value)), separators=(",", ":"), ensure_ascii=False)


def name(value: object) -> str:
    """Returns a value as a name: a string itself, and anything else as its JSON."""
    data = plain(value)
    return data if isinstance(data, str) else text(data)


def truths_as_numbers(data: Any) -> Any:
    """Makes True and 1 alike in a plain value, as they are to Python's == and so to a cache."""
    if isinstance(data, list):
        return [truths_as_numbers(item) for item in data]
    if isinstance(data, dict):
        return {key: truths_as_numbers(item) for key, item in data.items()}
    return int(data) if isinstance(data, bool) else data


def hashed(value: object) -> int:
    kind = type(value).__name__ if hasattr(value, "__dict__") else ""
    data = marshal.dumps((kind, truths_as_numbers(plain(value))), 2)  # later versions tell shared objects from equal ones
    return int.from_bytes(hashlib.blake2b(data, digest_size=8).digest(), "little")


class KeyCache(dict[Any, int]):
    def __missing__(self, value: Any) -> int:
        key = self[value] = hashed(value)
        return key


KEYS = KeyCache()
KEYS_BY_CONTENTS: dict[Any, int] = {}


def keys(values: Sequence[Any]) -> bytes:
    """Returns 64 bits for each value that are the same in every process, as hash() is not."""
    for cache in (KEYS, KEYS_BY_CONTENTS):
        if len(cache) > MOST_KEYS:
            cache.clear()
    kind: Any = type(values[0])
    if kind.__hash__ is not object.__hash__:  # which goes by the address, and so never recurs
        with contextlib.suppress(TypeError):  # a list, a dict, an array or a plain dataclass has no hash
            return packed("Q", gather(KEYS, values))
    found = contents(values)
    try:
        return packed("Q", gather(KEYS_BY_CONTENTS, found))
    except KeyError:
        for content, value in zip(found, values):
            if content not in KEYS_BY_CONTENTS:
                KEYS_BY_CONTENTS[content] = hashed(value)
        return packed("Q", gather(KEYS_BY_CONTENTS, found))


def contents(values: Sequence[Any]) -> Sequence[Any]:
    """Returns something hashable for each value, which is the same only for equal values. It is far quicker than hashed."""
    kind, *others = set(map(type, values))
    try:
        if not others and has_only_attributes(values[0]):  # pickling their class would take longer than pickling those
            return list(zip(repeat(kind), map(pickle.dumps, map(vars, values))))
        if not others and is_numpy(values[0]):
            return [pickle.dumps(value.tolist()) for value in values]
        return list(map(pickle.dumps, values))
    except Exception:  # a state need not pickle, and may fail to in any way
        return list(map(hashed, values))


def numbers(data: Any) -> list[float]:
    """Returns the numbers in a plain value. A string gives a checksum."""
    if isinstance(data, dict):
        data = list(data.values())
    if isinstance(data, list):
        return [number for item in data for number in numbers(item)]
    if isinstance(data, str):
        return [zlib.crc32(data.encode(errors="replace"))]
    return [float(data or 0)]


def flat_numbers(values: Sequence[Any], width: int) -> bytes | None:
    """Returns the doubles in values that are all numbers, or all sequences or objects of width numbers, and otherwise None.

    It agrees with numbers(plain(value)), and is several times quicker.
    """
    kind, *others = set(map(type, values))
    if not others and has_only_attributes(values[0]):
        values = [vars(value).values() for value in values]
    elif others or not issubclass(kind, (tuple, list)):
        values = list(zip(values))
    items = list(chain.from_iterable(values))
    if set(map(len, values)) == {width} and set(map(type, items)) <= {float, int, bool}:
        return packed("d", items)
    return None


def float_form(values: Sequence[Any]) -> int:
    """Returns the form of values that are all floats, or equally long sequences of them."""
    kinds = set(map(type, values))
    if kinds == {float}:
        return FLOAT
    if len(kinds) > 1:
        return PICKLED
    first = values[0]
    if is_numpy(first) and {(value.dtype.char, value.shape) for value in values} == {("d", (first.size,))}:
        return ARRAY if first.size else PICKLED
    if kinds <= {tuple, list} and first and type(first[0]) is float:
        alike = len(set(map(len, values))) == 1 and set(map(type, chain.from_iterable(values))) == {float}
        if alike:
            return TUPLE if kinds == {tuple} else LIST
    return PICKLED


def encode(values: Any) -> list[Any]:
    """Returns the parts of a message for some actions or observations, in a list or an array."""
    if is_numpy(values):
        if values.dtype.kind == "f" and values.ndim <= 2:
            return [bytes([FLOAT if values.ndim == 1 else ARRAY]), values.astype("d").tobytes()]
        values = values.tolist() if values.ndim == 1 else list(map(tuple, values.tolist()))
    form = PICKLED if type(values[0]) is str else float_form(values)
    if form != PICKLED:
        return [bytes([form]), packed("d", values if form == FLOAT else list(chain.from_iterable(values)))]
    numbering = Numbering()
    try:
        indices, distinct = gather(numbering, values), list(numbering)
    except TypeError:  # lists, dicts and arrays are each sent
        indices, distinct = range(len(values)), values
    parts: list[Any] = [bytes([PICKLED]), packed("i", indices)]
    for value in distinct:
        parts += [text(value).encode(errors="replace"), pickled(value)]
    return parts


def pickled(value: object) -> bytes:
    try:
        return pickle.dumps(value)
    except (pickle.PicklingError, TypeError, AttributeError) as error:
        raise Mistake(f"an action or observation must be a value that pickle takes, and {value!r} is not: {error}") from None


def decode(part: memoryview) -> Any:
    """Returns an action or an observation that this model's code has given before."""
    form, data = part[0], part[1:]
    if form == PICKLED:
        return pickle.loads(data)
    floats = array("d", bytes(data))
    if form == FLOAT:
        return floats[0]
    if form == ARRAY:
        return importlib.import_module("numpy").array(floats)
    return tuple(floats) if form == TUPLE else list(floats)


def shaped(data: Any, like: Any) -> Any:
    """Returns plain data as a value of the same type as another, or raises ValueError."""
    is_number = type(data) in (int, float)
    if isinstance(like, enum.Enum):
        if isinstance(data, str) and data in type(like).__members__:
            return type(like)[data]
    elif is_numpy(like):
        items = shaped(data, like.tolist())
        return importlib.import_module("numpy").array(items, like.dtype)[()]
    elif like is None or isinstance(like, (bool, str)):
        if type(data) is type(like):
            return data
    elif isinstance(like, int):
        if is_number and float(data).is_integer():
            return int(data)
    elif isinstance(like, float):
        if is_number or data in ("Infinity", "-Infinity", "NaN"):
            return float(data)
    elif isinstance(like, (tuple, list)):
        if isinstance(data, list) and len(data) == len(like):
            items = [shaped(*pair) for pair in zip(data, like)]
            return getattr(like, "_make", type(like))(items)  # a named tuple has _make
    elif isinstance(like, dict):
        if isinstance(data, dict) and data.keys() == set(map(name, like)):
            return {key: shaped(data[name(key)], item) for key, item in like.items()}
    elif fields(like):
        value = object.__new__(type(like))
        for key, item in shaped(data, fields(like)).items():
            object.__setattr__(value, key, item)  # which a frozen dataclass allows too
        return value
    raise ValueError(data)


def parse(source: str, examples: Sequence[Any], closed: bool) -> Any:
    """Returns the value whose JSON is source: one of the examples or, unless closed, one like them."""
    data = json.loads(source)
    wanted = text(data)
    for example in examples:
        if text(example) == wanted:
            return example
    for example in [] if closed else examples:
        try:
            return shaped(data, example)
        except ValueError:
            continue
    shown = ", ".join(list(dict.fromkeys(map(text, examples)))[: 8 if closed else 2])
    raise ValueError(f"expected JSON such as {shown[:200]}, not {source[:40]}")
