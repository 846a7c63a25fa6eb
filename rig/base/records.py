"""Memory layouts declared as annotated classes, so that names are checked and stated once.

A plain class describes a mutable record in a NumPy array. A NamedTuple describes a value, which
compiled code keeps in registers; `rig.base.packing` moves one to and from a record.
"""

import functools
import typing
from collections.abc import Iterator, Sequence
from typing import Any, Protocol, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")
Floats = NDArray[Any]  # float64, unless it is said otherwise


class Records(Protocol[T]):
    """A structured array: an index gives a record, and a field's name gives a column."""

    @overload
    def __getitem__(self, index: int, /) -> T: ...
    @overload
    def __getitem__(self, index: str, /) -> NDArray[Any]: ...
    @overload
    def __getitem__(self, index: slice | NDArray[Any], /) -> "Records[T]": ...
    def __setitem__(self, index: Any, value: Any, /) -> None: ...
    def __iter__(self) -> Iterator[T]: ...
    def __len__(self) -> int: ...
    def copy(self) -> "Records[T]": ...
    def tolist(self) -> list[Any]: ...


def layout(declaration: Any) -> np.dtype[Any]:
    """Returns a declaration's dtype. `Annotated[float, "f4"]` narrows a field from eight bytes."""
    return _layout(declaration)


@functools.cache
def _layout(declaration: Any) -> np.dtype[Any]:
    return np.dtype((np.record, _dtype(declaration)))


def _dtype(declaration: Any) -> np.dtype[Any]:
    origin = typing.get_origin(declaration)
    arguments = typing.get_args(declaration)
    if origin is typing.Annotated:
        return np.dtype(arguments[1])
    if origin is tuple:
        return np.dtype((_dtype(arguments[0]), len(arguments)))
    if declaration in (float, int, bool):
        return np.dtype({float: "f8", int: "i8", bool: "?"}[declaration])
    hints = typing.get_type_hints(declaration, include_extras=True)
    return np.dtype([(name, _dtype(hint)) for name, hint in hints.items()], align=True)


def zeros(declaration: type[T], count: int) -> Records[T]:
    return typing.cast(Records[T], np.zeros(count, layout(declaration)))


def all_zero(declaration: type[T]) -> T:
    """Returns a NamedTuple of floats with 0 in every field."""
    return _all_zero(typing.cast(Any, declaration))


@functools.cache
def _all_zero(declaration: Any) -> Any:
    if declaration is float:
        return 0.0
    if items := typing.get_args(declaration):
        return tuple(map(_all_zero, items))
    return declaration(*map(_all_zero, typing.get_type_hints(declaration).values()))


def packed(*values: T) -> Records[T]:
    """Returns NamedTuples of one kind as records."""
    return typing.cast(Records[T], np.array(list(values), layout(type(values[0]))))


def overlay(declaration: type[T], memory: Any) -> Sequence[T]:
    """Returns the same records through ctypes, whose fields Python reads twenty times faster."""
    memory = np.frombuffer(memory, np.uint8)
    count = len(memory) // layout(declaration).itemsize
    return typing.cast(Sequence[T], (_c_struct(layout(declaration)) * count).from_buffer(memory))


_c_struct: Any = functools.cache(np.ctypeslib.as_ctypes_type)
