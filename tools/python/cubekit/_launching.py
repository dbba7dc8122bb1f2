"""One launch of a compiled kernel: its arguments go to the device, and its results come back."""

import enum
import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _arrays, _comparison, _core, _errors, _types
from ._arrays import Array, Unwritten

if TYPE_CHECKING:
    from ._core import _Type


class _Role(enum.IntEnum):
    """As the extension's HostArray has them."""

    WRITABLE = 0
    READ_ONLY = 1
    UNWRITTEN = 2
    WORKSPACE = 3


class _Operand:
    """An array of a launch. `stored` has the bytes that GM gets, and is a copy only if it has to be."""

    def __init__(self, name: str, value: Any, array: Array) -> None:
        is_marked = isinstance(value, Unwritten)
        self.given = value.array if is_marked else value
        self.array = array
        self.is_packed = array.itemsize == 1 and array.dtype in _arrays.NIBBLES
        self.stored = _arrays.packed(array) if self.is_packed else _arrays.dense(array)
        # Elements that were expanded from one cannot take results of their own.
        is_expanded = self.stored is not array and any(
            stride == 0 and extent > 1 for stride, extent in zip(array.strides, array.shape, strict=True)
        )
        self.is_writable = not is_expanded and array.flags.writeable
        if is_marked and not self.is_writable:
            raise ValueError(f"{name} is read-only, so it cannot be an unwritten output")
        role = _Role.UNWRITTEN if is_marked else _Role.WRITABLE if self.is_writable else _Role.READ_ONLY
        self.host = _core.address_of(self.stored)
        self.row = (name, role.value, self.host, self.stored.nbytes)

    def share_copy(self, others: Sequence["_Operand | None"]) -> None:
        """One strided view that is passed twice is one array in GM too."""
        for other in others:
            if other is not None and other.array.__array_interface__ == self.array.__array_interface__:
                self.stored, self.host = other.stored, other.host
                self.row = (*self.row[:2], self.host, self.stored.nbytes)

    def collect(self, device: int, is_changed: bool, record: _core.Record) -> None:
        if not self.is_writable:
            return
        if self.stored is not self.array:
            if is_changed:
                np.copyto(self.array, _arrays.unpacked(self.stored, self.array) if self.is_packed else self.stored)
        elif _arrays.is_array(self.given):
            _comparison.note_visit(self.given, self.host, self.stored.nbytes, device, record)


class Function:
    """One overload of a kernel, in one build."""

    def __init__(self, name: str, block: "_Type", names: str, handle: object) -> None:
        self.name = name
        self._size = block[1]
        self._handle = handle
        members = block[5][::-1]
        given = names.split(",") + [""] * len(members)
        self.names = [given[i] or f"argument {i + 1}" for i in range(len(members))]
        self._parameters = [
            (offset, _types.type_of(member), f"{name}'s {label}")
            for (_, offset, member), label in zip(members, self.names, strict=True)
        ]

    def __str__(self) -> str:
        declared = (f"{kind.name} {name}" for (_, kind, _), name in zip(self._parameters, self.names, strict=True))
        return f"{self.name}({', '.join(declared)})"

    def bind(self, values: Sequence[Any], keywords: Mapping[str, Any]) -> _types.Memory:
        """Raises TypeError or OverflowError, naming the argument."""
        if keywords or len(values) != len(self.names):
            values = self._in_order(values, keywords)
        memory = _types.Memory(self._size, takes_arrays=True)
        for (offset, kind, what), value in zip(self._parameters, values, strict=True):
            kind.write(memory, offset, value, what)
        return memory

    def _in_order(self, values: Sequence[Any], keywords: Mapping[str, Any]) -> list[Any]:
        rest = self.names[len(values) :]
        for name in keywords:
            if name not in rest:
                problem = "twice" if name in self.names else "and has no such parameter"
                raise TypeError(f"{self} was given {name} {problem}")
        missing = [name for name in rest if name not in keywords]
        if missing or len(values) > len(self.names):
            count = len(values) + len(keywords)
            lack = f"; it lacks {', '.join(missing)}" if missing else ""
            raise TypeError(f"{self} takes {len(self.names)} arguments, and was given {count}{lack}")
        return [*values, *(keywords[name] for name in rest)]

    def launch(
        self, memory: _types.Memory, blocks: int, key: int | None, settings: dict[str, object], is_timed: bool
    ) -> _core.Record:
        __tracebackhide__ = True
        operands: list[_Operand | None] = []
        rows = []
        for _, name, value, array in memory.pointers:
            operand = None if array is None else _Operand(name, value, array)
            if operand is not None and operand.stored is not array:
                operand.share_copy(operands)
            operands.append(operand)
            rows.append(operand.row if operand is not None else (name, _Role.WORKSPACE.value, 0, value.size))
        pointers = [(pointer[0], i) for i, pointer in enumerate(memory.pointers)]
        frame, _ = _errors.users_frame()
        file = os.fsencode(frame.f_code.co_filename)
        record, places = _core.launch(
            self._handle, settings, blocks, key, bytes(memory.bytes), rows, pointers, file, frame.f_lineno, is_timed
        )
        for operand, (device, is_changed) in zip(operands, places, strict=True):
            if operand is not None:
                operand.collect(device, is_changed, record)
        _errors.report(record)
        return record
