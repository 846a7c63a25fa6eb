"""Hashes all that goes into a compiled function, and nothing else.

numba's own cache misses edits to a callee, and is spoilt by an edit to a comment.
"""

import dis
import enum
import hashlib
import sys
import typing
from collections.abc import Iterator, Sequence
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np

_LIBRARIES = {"llvmlite", "numba", "numpy", *sys.stdlib_module_names}  # known by their versions


def code_digest(*roots: Any) -> str:
    """Returns a hash of functions, types and constants, with whatever they refer to."""
    words, seen, waiting = list[str](), set[Any](), list[Any]([roots])
    while waiting:
        word, parts = _describe(waiting.pop(), seen)
        words += word
        waiting += reversed(parts)
    return hashlib.sha256("\0".join(words).encode()).hexdigest()[:32]


def _is_ours(module_name: str | None) -> bool:
    return (module_name or "").partition(".")[0] not in _LIBRARIES


def _describe(value: Any, seen: set[Any]) -> tuple[list[str], Sequence[Any]]:
    """Returns the words that stand for a value itself, and the parts that it refers to."""
    if type(value) in (str, int, float):  # most are, so this saves time
        return [repr(value)], ()
    value = getattr(value, "__wrapped__", value)  # a jitted function, an intrinsic or a cached one
    if isinstance(value, FunctionType | type):
        name = [f"{value.__module__}.{value.__qualname__}"]
        if value in seen or not _is_ours(value.__module__):
            return name, ()
        seen.add(value)
        return name, _class_parts(value) if isinstance(value, type) else _function_parts(value)
    if isinstance(value, tuple | list):
        return [], (type(value), len(value), *value)
    if isinstance(value, dict):
        return [], list(value.items())
    if isinstance(value, frozenset):
        return [], sorted(value, key=repr)
    if isinstance(value, np.ndarray):
        return [f"{value.dtype} {value.shape} {value.tobytes().hex()}"], ()
    if isinstance(value, ModuleType):
        return [value.__name__], ()
    if isinstance(value, numba.types.BaseTuple):  # its name leaves out those of its fields
        return [], (getattr(value, "instance_class", tuple), *value)
    if typing.get_origin(value):
        return [], (typing.get_origin(value), *typing.get_args(value))
    # A marker's repr is an address, which differs at each start.
    return ["object" if type(value) is object else repr(value)], ()


def _class_parts(kind: type) -> list[Any]:
    if issubclass(kind, enum.Enum):
        return list(kind)
    return [getattr(kind, name, None) for name in ("__annotations__", "_field_defaults")]


def _function_parts(function: FunctionType) -> list[Any]:
    enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
    code = _code_parts(function.__code__, function.__globals__)
    return [vars(function), function.__defaults__, enclosed, *code]


def _code_parts(code: CodeType, known: dict[str, Any]) -> Iterator[Any]:
    """Yields each instruction and what it names, which leaves out lines and docstrings."""
    yield code.co_varnames
    named = None
    for instruction in dis.get_instructions(code):
        operation, argument = instruction.opname, instruction.argval
        if operation == "LOAD_GLOBAL":
            named = known.get(argument, argument)
        elif operation in ("LOAD_ATTR", "LOAD_METHOD") and isinstance(named, ModuleType):
            named = getattr(named, argument) if _is_ours(named.__name__) else argument
        elif operation == "KW_NAMES":
            named = code.co_consts[instruction.arg or 0]
        else:
            named = argument
        yield operation
        yield list(_code_parts(named, known)) if isinstance(named, CodeType) else named
