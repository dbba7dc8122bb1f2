"""The C++ types of a kernel's parameters, and how each takes a Python value."""

import ctypes
import dataclasses
import numbers
import operator
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _arrays
from ._arrays import DTYPES, Array, Unwritten, Workspace

if TYPE_CHECKING:
    from ._core import _Type


class Memory:
    """The bytes of a struct or of a launch's arguments, and the arrays that pointers among them are to lead to."""

    def __init__(self, size: int, takes_arrays: bool) -> None:
        self.bytes = bytearray(size)
        self.takes_arrays = takes_arrays
        # An offset, a name, the value as it was given, and its array unless it is a workspace.
        self.pointers: list[tuple[int, str, Any, Array | None]] = []

    def put(self, offset: int, data: bytes) -> None:
        self.bytes[offset : offset + len(data)] = data


def _kind_of(value: object) -> str:
    return f"an array of {value.dtype}" if _arrays.is_array(value) else type(value).__name__  # type: ignore[attr-defined]


def _raw_array(value: object) -> Array | None:
    """What is already laid out as bytes."""
    if isinstance(value, np.void):
        return np.frombuffer(value.tobytes(), np.uint8)
    if isinstance(value, bytes | bytearray | ctypes.Structure | ctypes.Union | ctypes.Array):
        return np.frombuffer(memoryview(value).cast("B"), np.uint8)
    return None


class Type:
    """One that Python knows only by its size."""

    def __init__(self, description: "_Type") -> None:
        _, self.size, spelling, *_ = description
        self.name = re.sub(r"^.*?T = |\]$|cubekit_types::", "", spelling)

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype((np.void, self.size))

    def write(self, memory: Memory, offset: int, value: Any, what: str) -> None:
        """`what` names the value in an error."""
        is_record = isinstance(value, np.ndarray) and (value.dtype.names is not None or value.dtype == np.uint8)
        raw = value if is_record else _raw_array(value)
        if raw is None:
            raise TypeError(f"{what} is a {self.name}, and cannot be made from {_kind_of(value)}")
        if raw.nbytes != self.size:
            raise TypeError(f"{what} is a {self.name} of {self.size} bytes, and was given {raw.nbytes}")
        memory.put(offset, raw.tobytes())


class Number(Type):
    def __init__(self, description: "_Type") -> None:
        super().__init__(description)
        self._dtype = DTYPES[description[3]]
        self._range: range | None = None
        if self._dtype.kind == "b":
            self._range = range(2)
        elif self._dtype == DTYPES["i4"]:
            self._range = range(-8, 8)
        elif self._dtype.kind in "iu":
            limits = np.iinfo(self._dtype)
            self._range = range(limits.min, limits.max + 1)

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._dtype

    def write(self, memory: Memory, offset: int, value: Any, what: str) -> None:
        number = value
        if not isinstance(value, int | float) and getattr(value, "ndim", None) == 0:
            number = value.item()
        if not isinstance(number, int if self._range is not None else int | float | numbers.Real):
            wanted = "a number" if self._range is None else "an integer"
            raise TypeError(f"{what} is of type {self._dtype} and takes {wanted}, not {_kind_of(value)}")
        if self._range is not None and operator.index(number) not in self._range:
            raise OverflowError(f"{what} is of type {self._dtype}, which cannot hold {number}")
        memory.put(offset, np.array(number if self._range is not None else float(number), self._dtype).tobytes())


class FixedArray(Type):
    def __init__(self, description: "_Type", element: Type) -> None:
        super().__init__(description)
        self._element = element
        self._count = self.size // max(element.size, 1)

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype((self._element.dtype, (self._count,)))

    def write(self, memory: Memory, offset: int, value: Any, what: str) -> None:
        """As in C++, a shorter list leaves the rest alone."""
        if not isinstance(value, list | tuple | range) and getattr(value, "ndim", 0) == 0:
            raise TypeError(f"{what} takes a list of up to {self._count} values, not {_kind_of(value)}")
        if len(value) > self._count:
            raise TypeError(f"{what} has {self._count} elements, and was given {len(value)}")
        for i, item in enumerate(value):
            self._element.write(memory, offset + i * self._element.size, item, f"{what}[{i}]")


def _fields_in(value: Any) -> Mapping[str, Any] | None:
    if dataclasses.is_dataclass(value) and not isinstance(value, type | Unwritten | Workspace):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return dict(value._asdict())
    return value if isinstance(value, Mapping) else None


class Struct(Type):
    """Calling it with its fields makes one. Those that are left out keep their initial values, or else are zero."""

    def __init__(self, description: "_Type") -> None:
        super().__init__(description)
        members = sorted(description[5], key=lambda member: member[1])
        self._members = {name: (offset, type_of(member)) for name, offset, member in members}
        self._defaults = description[6]

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(
            {
                "names": list(self._members),
                "offsets": [offset for offset, _ in self._members.values()],
                "formats": [member.dtype for _, member in self._members.values()],
                "itemsize": self.size,
            }
        )

    def write(self, memory: Memory, offset: int, value: Any, what: str) -> None:
        fields = _fields_in(value)
        if fields is None:
            super().write(memory, offset, value, what)
            return
        memory.put(offset, self._defaults)
        for name, item in fields.items():
            if name not in self._members:
                raise TypeError(f"{what} has no field {name!r}; {self.name} has {', '.join(self._members) or 'none'}")
            place, member = self._members[name]
            member.write(memory, offset + place, item, f"{what}.{name}")

    def make(self, value: Any, what: str) -> Array:
        memory = Memory(self.size, takes_arrays=False)
        self.write(memory, 0, value, what)
        return np.frombuffer(memory.bytes, self.dtype).reshape(())

    def __call__(self, /, **fields: Any) -> Array:
        return self.make(fields, self.name)

    def __repr__(self) -> str:
        return f"<struct {self.name} of {self.size} bytes: {', '.join(self._members)}>"


class Pointer(Type):
    def __init__(self, description: "_Type", target: Type | None) -> None:
        super().__init__(description)
        self._target = target
        # GM_ADDR and void* take any array.
        self._element = target.dtype if isinstance(target, Number) and target.dtype != np.uint8 else None

    @property
    def dtype(self) -> np.dtype[Any]:
        return DTYPES["u64"]

    def write(self, memory: Memory, offset: int, value: Any, what: str) -> None:
        if value is None:
            return
        if not memory.takes_arrays:
            raise TypeError(f"{what} is a pointer, and takes an array only in a dict that a kernel gets by value")
        if isinstance(value, Workspace):
            memory.pointers.append((offset, what, value, None))
        else:
            given = value.array if isinstance(value, Unwritten) else value
            memory.pointers.append((offset, what, value, self._array_for(given, what)))

    def _array_for(self, value: Any, what: str) -> Array:
        target = self._target
        if _arrays.is_array(value):
            array = _arrays.view_of(value, what)
        elif _fields_in(value) is not None and isinstance(target, Struct):
            array = target.make(value, what)
        elif (raw := _raw_array(value)) is not None:
            array = raw
        else:
            hint = "" if _fields_in(value) is None else "; make the struct by its name, as in kernels.MyTiling(...)"
            raise TypeError(f"{what} is a pointer and takes an array, not {_kind_of(value)}{hint}")
        wanted = self._element
        if wanted is not None and array.dtype != wanted:
            is_packed = array.dtype == np.uint8 and wanted in _arrays.NIBBLES
            if not is_packed and array.dtype.newbyteorder("=") != wanted:
                raise TypeError(f"{what} points to {wanted}, and was given {_kind_of(array)}")
        if isinstance(target, Struct) and array.nbytes % target.size != 0:
            raise TypeError(f"{what} points to a {target.name} of {target.size} bytes, and was given {array.nbytes}")
        return array


def type_of(description: "_Type") -> Type:
    kind = description[0]
    element = None if description[4] is None else type_of(description[4])
    if kind == "pointer":
        return Pointer(description, element)
    if element is not None:
        return FixedArray(description, element)
    return {"number": Number, "struct": Struct, "opaque": Type}[kind](description)
