"""Converts between the typed records of `takeback.wit` and wasmtime's untyped values."""

import dataclasses
import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin

from wasmtime.component import Record, Variant

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MILLISECOND = timedelta(milliseconds=1)
EARLIEST, LATEST = ((limit.replace(tzinfo=UTC) - EPOCH) // MILLISECOND for limit in (datetime.min, datetime.max))
SURROGATE = re.compile("[\ud800-\udfff]")


def record(**fields: object) -> Record:
    result = Record()
    vars(result).update({wit_name(name): value for name, value in fields.items()})
    return result


def lower(value: Any, hint: Any, name: str) -> Any:
    """Converts `value`, whose type should be `hint`, to wasmtime's form. `name` is what an error calls the value."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        return None if value is None else lower(value, arguments[0], name)
    if origin is Literal:
        if value not in arguments:
            raise ValueError(f"{name} must be one of {', '.join(arguments)}, not {value!r}")
        return value
    if not isinstance(value, origin or hint) or (origin is Sequence and isinstance(value, str)):
        raise TypeError(f"{name} must be a {'list' if origin else hint.__name__}, not {type(value).__name__}")
    if origin is Sequence:
        return [lower(item, arguments[0], f"each of {name}") for item in value]
    if isinstance(value, str):
        return well_formed(value)
    if isinstance(value, datetime):
        return (value.astimezone(UTC) - EPOCH) // MILLISECOND
    if isinstance(value, Variant):
        return value
    if dataclasses.is_dataclass(hint):
        return record(**{f.name: lower(getattr(value, f.name), f.type, f.name) for f in dataclasses.fields(hint)})
    return value


def lift(value: Any, hint: Any) -> Any:
    """Converts `value` from wasmtime's form to the type `hint`."""
    origin, arguments = get_origin(hint), get_args(hint)
    if value is None or hint is Variant:
        return value
    if origin in (Union, UnionType):
        return lift(value, arguments[0])
    if origin is Sequence:
        return [lift(item, arguments[0]) for item in value]
    if hint is datetime:
        return EPOCH + min(max(value, EARLIEST), LATEST) * MILLISECOND
    if isinstance(value, Record):
        return hint(**{f.name: lift(getattr(value, wit_name(f.name)), f.type) for f in dataclasses.fields(hint)})
    return value


def listed(name: str, items: Sequence[str]) -> Sequence[str]:
    """Refuses a string, which would otherwise be taken for a list of its characters."""
    if isinstance(items, str) or not isinstance(items, Sequence):
        raise TypeError(f"{name} must be a list, not {type(items).__name__}")
    return items


def well_formed(text: str) -> str:
    """Replaces lone surrogates with U+FFFD. `json.loads` and file names can give them, and a WIT string has none."""
    return text if text.isascii() else SURROGATE.sub("\ufffd", text)


def wit_name(name: str) -> str:
    return name.rstrip("_").replace("_", "-")
