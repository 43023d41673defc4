"""Converts a tree of frozen dataclasses to JSON and named arrays, and back by its annotations.

An array is stored under its path in the tree. A class with a `type_tag` is stored with a `type`
key, which selects among the members of a union. No field is filled from its default on loading.
"""

import math
from dataclasses import fields, is_dataclass
from functools import cache
from types import GenericAlias, NoneType
from typing import (
    Annotated,
    Any,
    Literal,
    TypeAliasType,
    Union,
    get_args,
    get_origin,
    get_type_hints,
)

import numpy as np

from kinelex.arrays import Array


def serialize_dataclass(instance: object) -> tuple[dict[str, Any], dict[str, Array]]:
    arrays: dict[str, Array] = {}

    def serialize_value(value: Any, path: tuple[str, ...]) -> Any:
        if isinstance(value, np.ndarray):
            arrays["/".join(path)] = value
            return "/".join(path)
        if is_dataclass(value):
            tag = {"type": value.type_tag} if hasattr(value, "type_tag") else {}
            names = (field.name for field in fields(value))
            return tag | {
                name: serialize_value(getattr(value, name), (*path, name)) for name in names
            }
        if isinstance(value, tuple):
            return [serialize_value(item, (*path, str(index))) for index, item in enumerate(value)]
        return value.item() if isinstance(value, np.generic) else value

    return serialize_value(instance, ()), arrays


def deserialize_dataclass[T](cls: type[T], header: dict[str, Any], arrays: dict[str, Array]) -> T:
    """Raise `ValueError` or `KeyError` where `header` does not match the annotations of `cls`."""

    def deserialize_value(value: Any, annotation: Any, name: str) -> Any:
        if isinstance(annotation, TypeAliasType):
            annotation = annotation.__value__
        origin = get_origin(annotation)
        arguments = get_args(annotation)
        if origin is Union:
            member = next((one for one in arguments if _matches_member(value, one)), None)
            return deserialize_value(value, member or arguments[0], name)
        if _is_array(annotation):
            return arrays[value]
        if origin is Annotated:
            value = deserialize_value(value, arguments[0], name)
            is_valid = arguments[1].minimum <= value <= arguments[1].maximum
        elif origin is tuple and type(value) is list:
            types = arguments[:1] * len(value) if arguments[-1] is ... else arguments
            return tuple(deserialize_value(*pair, name) for pair in zip(value, types, strict=True))
        elif _is_dataclass(annotation) and _matches_member(value, annotation):
            hints = _get_field_types(annotation)
            if missing_keys := hints.keys() - value.keys():
                raise ValueError(f"{name} lacks {min(missing_keys)}")
            return annotation(
                **{key: deserialize_value(value[key], hint, key) for key, hint in hints.items()}
            )
        elif _is_named_tuple(annotation):
            types = tuple(_get_field_types(annotation).values())
            return annotation(*deserialize_value(value, GenericAlias(tuple, types), name))
        else:
            is_valid = _matches_member(value, annotation)
        if not is_valid:
            raise ValueError(f"{name} cannot be {value!r:.40}")
        return value

    result: T = deserialize_value(header, cls, "the header")
    return result


def _matches_member(value: Any, annotation: Any) -> bool:
    """Return whether a JSON `value` is a scalar, literal or dataclass of the type `annotation`."""
    if is_dataclass(annotation):
        return type(value) is dict and value.get("type") == getattr(annotation, "type_tag", None)
    if get_origin(annotation) is Literal:
        return value in get_args(annotation)
    if annotation is float:
        return type(value) in (int, float) and math.isfinite(value)
    return annotation in (NoneType, bool, int, str) and type(value) is annotation


def _is_dataclass(annotation: Any) -> bool:
    """Unlike `is_dataclass`, this does not narrow the type of `annotation`."""
    return is_dataclass(annotation)


def _is_array(annotation: Any) -> bool:
    return bool(annotation == Array)


def _is_named_tuple(annotation: Any) -> bool:
    return isinstance(annotation, type) and hasattr(annotation, "_fields")


@cache
def _get_field_types(cls: Any) -> dict[str, Any]:
    hints = get_type_hints(cls, include_extras=True)
    names = [field.name for field in fields(cls)] if is_dataclass(cls) else cls._fields
    return {name: hints[name] for name in names}
