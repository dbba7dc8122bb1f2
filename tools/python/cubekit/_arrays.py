"""Arrays of numpy, ml_dtypes and PyTorch, as the emulator takes them. PyTorch is never imported here."""

import functools
import operator
import sys
from dataclasses import dataclass
from typing import Any, TypeAlias

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from . import _core

Array: TypeAlias = NDArray[Any]

# By the names of cubekit's table of element types. numpy has no hifloat8 and no e1m2, so those are their bits.
DTYPES: dict[str, np.dtype[Any]] = {
    name: np.dtype(dtype)
    for name, dtype in {
        **{f"{kind}{bits}": f"{kind}{bits // 8}" for kind in "iu" for bits in (8, 16, 32, 64)},
        "bool": np.bool_,
        "f16": np.float16,
        "f32": np.float32,
        "f64": np.float64,
        "bf16": ml_dtypes.bfloat16,
        "i4": ml_dtypes.int4,
        "e4m3": ml_dtypes.float8_e4m3fn,
        "e5m2": ml_dtypes.float8_e5m2,
        "e2m1": ml_dtypes.float4_e2m1fn,
        "e8m0": ml_dtypes.float8_e8m0fnu,
        "hif8": np.uint8,
        "e1m2": np.uint8,
    }.items()
}

# On the host these take a byte each, and on the chip half of one.
NIBBLES = (DTYPES["i4"], DTYPES["e2m1"], np.dtype(ml_dtypes.uint4))


@dataclass(frozen=True)
class Unwritten:
    array: Any


@dataclass(frozen=True)
class Workspace:
    size: int


def unwritten(array: Any) -> Unwritten:
    """Marks a kernel's output. Its values do not go to the device, and the checker reports what the kernel leaves out.

    Such elements come back as zeros.
    """
    return Unwritten(array)


def workspace(size: int) -> Workspace:
    """So many bytes of GM that start unwritten, and that nobody reads back."""
    if not 0 <= operator.index(size) < 2**63:
        raise ValueError(f"a workspace cannot have {size} bytes")
    return Workspace(operator.index(size))


def is_tensor(value: object) -> bool:
    return isinstance(value, getattr(sys.modules.get("torch"), "Tensor", ()))


def is_array(value: object) -> bool:
    return isinstance(value, np.ndarray) or is_tensor(value)


def dtype_of(given: Any) -> np.dtype[Any]:
    """From what np.dtype takes, or a type of PyTorch."""
    if isinstance(given, getattr(sys.modules.get("torch"), "dtype", ())):
        given = str(given).removeprefix("torch.")
    dtype: np.dtype[Any] = np.dtype(given)
    return dtype


@functools.cache
def name_of(dtype: np.dtype[Any]) -> str:
    """numpy takes microseconds over this."""
    return dtype.name


def view_of(value: Any, what: str) -> Array:
    """An array over the same memory. `what` names the value in an error."""
    if is_tensor(value):
        torch = sys.modules["torch"]
        if value.device.type != "cpu" or value.layout != torch.strided:
            raise TypeError(f"{what} is a {value.layout} tensor on {value.device}; give a dense one on the CPU")
        try:
            dtype = dtype_of(value.dtype)
        except TypeError:
            raise TypeError(f"{what} holds {value.dtype}, which numpy and ml_dtypes lack; view it as uint8") from None
        # PyTorch does not hand the types of ml_dtypes to numpy, so they pass as integers.
        bits = value.detach().view(getattr(torch, f"int{8 * dtype.itemsize}")) if dtype.itemsize <= 2 else value
        value = bits.detach().numpy().view(dtype)
    if not isinstance(value, np.ndarray):
        raise TypeError(f"{what} must be an array or a tensor, not {type(value).__name__}")
    if value.dtype.hasobject or value.dtype.kind in "SUmM":
        raise TypeError(f"{what} holds {value.dtype}, which is not a type of numbers")
    return value


def values_of(value: Any, what: str) -> Array:
    """The same for an input, which may also be a number or a list."""
    return view_of(value if is_array(value) else np.asarray(value), what)


def dense(array: Array) -> Array:
    """In C order and in the host's byte order. It is a copy only if it has to be."""
    if array.flags.c_contiguous and array.dtype.isnative:
        return array
    return np.array(array, array.dtype.newbyteorder("="), order="C")


def tensor_row(array: Array) -> tuple[str, tuple[int, ...], int, int]:
    """The extension's form of a dense array."""
    return name_of(array.dtype), array.shape, _core.address_of(array), array.nbytes


def packed(array: Array) -> Array:
    """Two elements to a byte, the even one in the low bits."""
    nibbles = np.pad(dense(array).reshape(-1).view(np.uint8) & 15, (0, array.size % 2))
    return np.asarray(nibbles[0::2] | nibbles[1::2] << 4)


def unpacked(pairs: Array, like: Array) -> Array:
    nibbles = np.stack([pairs & 15, pairs >> 4], axis=-1).reshape(-1)
    return nibbles[: like.size].view(like.dtype).reshape(like.shape)


def as_result(array: Array, wants_tensor: bool) -> Any:
    """A tensor over the same memory, if one is wanted and PyTorch has the type."""
    torch = sys.modules.get("torch")
    if not wants_tensor or torch is None or array.dtype in NIBBLES or not hasattr(torch, name_of(array.dtype)):
        return array
    bits = array.view(f"i{array.itemsize}") if array.itemsize <= 2 else array
    return torch.from_numpy(bits).view(getattr(torch, name_of(array.dtype)))
