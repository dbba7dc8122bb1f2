"""The library's matmul and attention. Their keywords are the flags of `cubekit run`."""

import io
import math
import operator
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import ml_dtypes
import numpy as np

from . import _arrays, _core, _errors, _programs, _settings
from ._arrays import DTYPES, Array
from ._settings import Chip

_TYPE_NAMES = {dtype: name for name, dtype in reversed(DTYPES.items())}
# A .npy header cannot name these, so a flag does.
_NAMED_BY_FLAG = {DTYPES[name] for name in ("i4", "e4m3", "e5m2", "e2m1")}
# The tool's own business. Here the operands are arrays, the result is returned, and `settings` says how to run.
_NOT_FOR_ARRAYS = {"out", "json", "trace", "no_verify", "seed", "shape", "attention", "mx", "soc", "check", "threads"}


def _type_flag(dtype: Any, keyword: str) -> str:
    if isinstance(dtype, str) and dtype in DTYPES:
        return dtype
    known = _arrays.dtype_of(dtype)
    if known not in _TYPE_NAMES:
        raise ValueError(f"{keyword} is {known}, which the chip does not have")
    return _TYPE_NAMES[known]


def _joined(numbers: Any, keyword: str) -> str:
    try:
        return ("," if keyword == "groups" else "x").join(str(operator.index(number)) for number in numbers)
    except TypeError:
        raise TypeError(f"{keyword} takes a list of integers, not {numbers!r}") from None


def _as_bytes(array: Array, keyword: str) -> Array:
    """The tool gets small floats as bits, so it cannot tell that they are of another format than it reads."""
    if array.dtype in (DTYPES["i4"], ml_dtypes.uint4):
        return array.astype(np.int8 if array.dtype == DTYPES["i4"] else np.uint8)
    if array.dtype.kind in "iub":
        return array
    is_operand = keyword in ("a", "b") and array.dtype in _NAMED_BY_FLAG
    if not is_operand and not (keyword.endswith("scales") and array.dtype == DTYPES["e8m0"]):
        raise ValueError(f"`{keyword}`: it holds {array.dtype}, which the chip does not take there")
    return array.view(np.uint8)


def npy_header(array: Array) -> bytes:
    header = io.BytesIO()
    descr = "<V2" if array.dtype == DTYPES["bf16"] else array.dtype.str
    fields = {"descr": descr, "fortran_order": not array.flags.c_contiguous, "shape": array.shape}
    np.lib.format.write_array_header_1_0(header, fields)
    return header.getvalue()


@dataclass
class Request:
    """A product or an attention in the tool's words. Each array goes by the name of its flag."""

    flags: list[str] = field(default_factory=list)
    arrays: dict[str, Array] = field(default_factory=dict)

    def add(self, keywords: Mapping[str, Any]) -> None:
        for keyword, value in keywords.items():
            flag = "--" + keyword.replace("_", "-")
            if value is None or value is False:
                continue
            if keyword in ("help", "version"):
                raise TypeError(f"there is no keyword {keyword}")
            if keyword in ("bias", "residual", "zeros") or keyword.endswith("scales"):
                self.add_array(keyword, value)
            elif keyword.endswith("dtype"):
                self.flags.append(f"{flag}={_type_flag(value, keyword)}")
            elif value is True:
                self.flags.append(flag)
            elif isinstance(value, list | tuple) or _arrays.is_array(value):
                self.flags.append(f"{flag}={_joined(value, keyword)}")
            else:
                self.flags.append(f"{flag}={os.fspath(value) if isinstance(value, os.PathLike) else value}")

    def _narrowed(self, numbers: Array, keyword: str) -> Array:
        """Whole numbers count as floats where they are scales, or are added to a product of floats."""
        is_added_to_floats = keyword != "zeros" and "--a" in self.arrays and self.arrays["--a"].dtype != np.int8
        if numbers.dtype.kind == "f" or keyword.endswith("scales") or is_added_to_floats:
            return numbers.astype(np.float32)
        if (numbers.astype(np.int32) != numbers).any():
            raise OverflowError(f"{keyword} has a number that int32 cannot hold")
        return numbers.astype(np.int32)

    def add_array(self, keyword: str, value: Any, may_be_transposed: bool = False) -> None:
        array = _arrays.values_of(value, keyword)
        if not _arrays.is_array(value) and array.dtype.itemsize == 8:  # Python's own numbers have no width.
            array = self._narrowed(array, keyword)
        if array.itemsize == 1:
            array = _as_bytes(array, keyword)
        # The kernel reads a matrix in Fortran order as the transpose that it is.
        is_usable = may_be_transposed and array.ndim == 2 and array.flags.f_contiguous and array.dtype.isnative
        self.arrays["--" + keyword.replace("_", "-")] = array if is_usable else _arrays.dense(array)


def _refuse_tool_flags(function: str, keywords: Mapping[str, Any]) -> None:
    for keyword in keywords:
        if keyword in _NOT_FOR_ARRAYS or keyword.startswith("random_"):
            raise TypeError(f"{function} takes no {keyword}; cubekit.settings has the chip, the checks and the threads")


def _as_batch(array: Array, batch: tuple[int, ...]) -> Array:
    """The kernel has one axis of products, which all share an operand that lacks it."""
    matrix = array.shape[-2:]
    if math.prod(batch) == 0:  # The kernel takes no empty batch, so it gets one product, which is thrown away.
        return np.zeros(matrix, array.dtype)
    if math.prod(array.shape[:-2]) == 1:
        return array.reshape(matrix)
    return np.broadcast_to(array, batch + matrix).reshape(math.prod(batch), *matrix)


def product_request(a: Any, b: Any, **keywords: Any) -> tuple[Request, tuple[int, ...], list[int]]:
    """Also the result's leading axes if they are not the kernel's, and its axes that stand for a vector's one row."""
    _refuse_tool_flags("matmul", keywords)
    left, right = _arrays.view_of(a, "a"), _arrays.view_of(b, "b")
    if left.ndim == 0 or right.ndim == 0:
        raise ValueError(f"{'a' if left.ndim == 0 else 'b'} has no axes")
    dropped = [axis for axis, side in ((-2, left), (-1, right)) if side.ndim == 1]
    left = left[np.newaxis] if left.ndim == 1 else left
    right = right[:, np.newaxis] if right.ndim == 1 else right
    batch: tuple[int, ...] = ()
    if keywords.get("groups") is None and keywords.get("b_format") != "nz":
        batch = np.broadcast_shapes(left.shape[:-2], right.shape[:-2])
        left, right = _as_batch(left, batch), _as_batch(right, batch)
    for keyword, name, side in (("dtype", "a", left), ("b_dtype", "b", right)):
        if side.dtype not in _NAMED_BY_FLAG:
            continue
        given = keywords.get(keyword)
        if given is not None and _type_flag(given, keyword) != _TYPE_NAMES[side.dtype]:
            raise ValueError(f"`{keyword}` is {_type_flag(given, keyword)}, and `{name}` holds {side.dtype}")
        if name == "a" or right.dtype != left.dtype:
            keywords[keyword] = side.dtype
    request = Request()
    request.add_array("a", left, may_be_transposed=left.dtype not in _arrays.NIBBLES)
    request.add_array("b", right, may_be_transposed=right.dtype not in _arrays.NIBBLES)
    request.add(keywords)
    return request, batch, dropped


def attention_request(q: Any, k: Any, v: Any, **keywords: Any) -> Request:
    _refuse_tool_flags("attention", keywords)
    request = Request()
    for name, value in (("q", q), ("k", k), ("v", v)):
        request.add_array(name, _arrays.view_of(value, name))
    request.add(keywords)
    return request


def refusal_for(message: str) -> Exception:
    is_unknown_keyword = "not expected" in message
    return (TypeError if is_unknown_keyword else ValueError)(_programs.in_keywords(message))


def _run(request: Request, chip: str | Chip | None) -> Array:
    __tracebackhide__ = True
    lent = [
        (f"<array>{flag}", npy_header(array), _core.address_of(array), array.nbytes)
        for flag, array in request.arrays.items()
    ]
    flags = request.flags + [f"{flag}=<array>{flag}" for flag in request.arrays]
    settings = _settings.settings_on(_settings.current_chip() if chip is None else _settings.chip_named(chip))
    try:
        record, type_name, shape, data = _core.run_library(flags, lent, settings)
    except ValueError as refusal:
        raise refusal_for(str(refusal)) from None
    _errors.report(record)
    return np.frombuffer(data, DTYPES[type_name]).reshape(shape)


def matmul(
    a: Any,
    b: Any,
    *,
    out_dtype: Any = None,
    bias: Any = None,
    residual: Any = None,
    activation: str | None = None,
    groups: Sequence[int] | Array | None = None,
    chip: str | Chip | None = None,
    **options: Any,
) -> Any:
    """activation(a @ b + bias + residual), by the library's kernel. The result is float32, or int32 for integers.

    Vectors and leading axes are as for np.matmul. `options` are further flags of `cubekit run`, such as `row_scales`,
    `swiglu`, `scales`, `zeros`, `table` or `base=(128, 256, 64)`. A refusal is a ValueError.
    """
    __tracebackhide__ = True
    request, batch, dropped = product_request(
        a, b, out_dtype=out_dtype, bias=bias, residual=residual, activation=activation, groups=groups, **options
    )
    result = _run(request, chip)
    if batch:
        shape = batch + result.shape[-2:]
        result = np.empty(shape, result.dtype) if 0 in batch else result.reshape(shape)
    return _arrays.as_result(result.squeeze(tuple(dropped)), _arrays.is_tensor(a) or _arrays.is_tensor(b))


def attention(
    q: Any,
    k: Any,
    v: Any,
    *,
    causal: bool = False,
    window: int | None = None,
    chip: str | Chip | None = None,
    **options: Any,
) -> Any:
    """softmax(q kᵀ / √D) v over arrays of [batch, heads, length, D], in their type. A causal mask ends at the last key.

    k and v may have fewer heads than q. `options` are further flags of `cubekit run`, such as `page_size`.
    """
    __tracebackhide__ = True
    result = _run(attention_request(q, k, v, causal=causal, window=window, **options), chip)
    return _arrays.as_result(result, _arrays.is_tensor(q))
