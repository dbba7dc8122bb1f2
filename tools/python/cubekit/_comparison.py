"""Compares a result with its reference, and says where it is wrong and what wrote it."""

import collections
import operator
import weakref
from typing import Any, NamedTuple

import numpy as np

from . import _arrays, _core
from ._arrays import Array


class Writer(NamedTuple):
    call: str
    file: str
    line: int
    core: str


class MismatchError(AssertionError):
    """`index` and `writer` are those of the first wrong element."""

    def __init__(
        self, text: str, wrong: int = 0, where: str = "", index: tuple[int, ...] = (), writer: Writer | None = None
    ) -> None:
        super().__init__(text)
        self.wrong = wrong
        self.where = where
        self.index = index
        self.writer = writer


class _Visit(NamedTuple):
    """Host memory that was in GM during a call."""

    owner: "weakref.ref[Any]"  # Once it is gone, the addresses may be another array's.
    host: int
    size: int
    device: int
    record: _core.Record


_visits: collections.deque[_Visit] = collections.deque(maxlen=64)


def note_visit(owner: Any, host: int, size: int, device: int, record: _core.Record) -> None:
    """`owner` is an array or a tensor, perhaps a view, whose memory has lain at `device`."""
    if isinstance(owner, np.ndarray):
        owner = owner.base if isinstance(owner.base, np.ndarray) else owner
    elif owner._base is not None:
        owner = owner._base
    _visits.append(_Visit(weakref.ref(owner), host, size, device, record))


def forget_visits() -> None:
    _visits.clear()


def _blame(mismatch: _core.Mismatch, got: Array) -> None:
    """The latest call that wrote the element counts. Later ones may have only read it."""
    host = _core.address_of(got) + sum(i * stride for i, stride in zip(mismatch.index, got.strides, strict=True))
    for visit in reversed(list(_visits)):
        is_there = visit.owner() is not None and 0 <= host - visit.host < visit.size
        if is_there and mismatch.blame(visit.record, visit.device + host - visit.host, got.itemsize):
            return


def _tile_of(given: Any) -> tuple[int, int] | None:
    if given is None:
        return None
    try:
        rows, columns = map(operator.index, given if np.ndim(given) else (1, given))
    except (TypeError, ValueError):
        raise TypeError(f"tile takes (rows, columns) or columns alone, not {given!r}") from None
    return rows, columns


def assert_close(
    got: Any,
    expected: Any,
    *,
    rtol: float | None = None,
    atol: float | None = None,
    tile: int | tuple[int, int] | None = None,
) -> None:
    """Raises MismatchError unless each element is within `atol + rtol * |expected|`. NaN equals NaN.

    By default the type of `got` sets the tolerance, as for `cubekit op --expect`. `expected` has the same shape, or is
    one number. With the kernel's `tile`, as (rows, columns) or as columns alone, the error also names the wrong tiles.
    """
    __tracebackhide__ = True
    result = _arrays.values_of(got, "the result")
    wanted = _arrays.values_of(expected, "the reference")
    if wanted.shape not in (result.shape, ()):
        raise MismatchError(f"the result's shape is {result.shape}, and should be {wanted.shape}", result.size)
    for name, bound in (("rtol", rtol), ("atol", atol)):
        if bound is not None and not bound >= 0:
            raise ValueError(f"{name} is {bound}; give a number that is not negative")
    pair = [result, np.broadcast_to(wanted, result.shape)]
    if any(side.dtype.kind == "c" for side in pair):
        pair = [side.astype(np.complex64) for side in pair]
    first, second = map(_arrays.dense, pair)
    try:
        mismatch = _core.compare(_arrays.tensor_row(first), _arrays.tensor_row(second), rtol, atol, _tile_of(tile))
    except _core.RefusalError as refusal:
        raise TypeError(str(refusal)) from None
    if mismatch is not None:
        _blame(mismatch, result)
        writer = mismatch.writer()
        raise MismatchError(
            mismatch.text(), mismatch.wrong, mismatch.where, tuple(mismatch.index), Writer(*writer) if writer else None
        )
