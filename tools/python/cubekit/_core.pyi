"""The extension in tools/python/extension. Arrays pass as addresses, and the caller keeps them alive."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

VERSION: str
LIMITS: dict[str, tuple[int, int]]  # Of the settings that are numbers.

_Settings: TypeAlias = dict[str, object]
# A type's name, a shape, an address and a count of bytes.
_Tensor: TypeAlias = tuple[str, Sequence[int], int, int]
# A name, the lowest and the highest size, and the step.
_Range: TypeAlias = tuple[str, int, int, int]
# A kind, bytes, a spelling, a number's name, an element, the members (name, offset, type) and the default bytes.
_Type: TypeAlias = tuple[str, int, str, str, _Type | None, list[tuple[str, int, _Type]], bytes]

class RefusalError(Exception): ...

class Profile:
    def json(self) -> str: ...
    def text(self) -> str: ...
    def svg(self) -> str: ...
    def trace(self) -> str: ...

class Record:
    profile: Profile | None
    def findings(self) -> list[tuple[str, str]]:
        """Each as JSON and as text."""

class Mismatch:
    wrong: int
    where: str
    index: list[int]
    def text(self) -> str: ...
    def writer(self) -> tuple[str, str, int, str] | None: ...
    def blame(self, record: Record, address: int, count: int, /) -> bool:
        """Looks for the writer of these bytes of GM. False if that call has surely not written them."""

class OperatorFolder:
    def name(self) -> str: ...
    def signature(self) -> list[str]: ...
    def unlinked(self) -> list[str]: ...
    def warnings(self) -> list[str]: ...
    def parameters(self) -> list[tuple[str, str, bool]]:
        """Each one's name and role, and whether it is a list of tensors."""
    def run(
        self,
        inputs: Sequence[tuple[str, _Tensor]],
        attributes: Sequence[tuple[str, str]],
        shapes: Sequence[tuple[str, Sequence[int]]],
        types: Sequence[tuple[str, str]],
        formats: Sequence[tuple[str, str]],
        is_deterministic: bool,
        is_timed: bool,
        /,
    ) -> tuple[
        Record,
        list[tuple[str, str, list[int], bytearray, int]],  # Tensors: a name, a type, a shape, bytes, a GM address.
        list[tuple[str, list[str], bool]],  # Tiling fields: a name, values, and whether it is an array.
        int,  # The key.
        int,  # The blocks.
        int,  # The workspace's bytes.
        list[str],  # Warnings.
    ]: ...

def address_of(array: object, /) -> int: ...
def chip(name: str, /) -> tuple[str, int, int, int, int]: ...
def chips() -> list[str]: ...
def chips_like(name: str, /) -> list[str]: ...
def build(compiler: str, arguments: Sequence[str], subject: str, /) -> str: ...
def load(library: str, /) -> list[tuple[str, str, _Type | None, str, object]]:
    """Each export's kind, name, type, parameters' names and handle."""

def launch(
    kernel: object,
    settings: _Settings,
    blocks: int,
    tiling_key: int | None,
    arguments: bytes,
    arrays: Sequence[tuple[str, int, int, int]],  # A name, a role, an address and a count of bytes.
    pointers: Sequence[tuple[int, int]],  # An offset among the arguments, and the index of its array.
    file: bytes,
    line: int,
    is_timed: bool,
    /,
) -> tuple[Record, list[tuple[int, bool]]]:
    """Also each array's address in GM, and whether the kernel has changed it."""

def chip_for(folder: str, /) -> str: ...
def open_operator(
    folder: str,
    settings: _Settings,
    compiler: str,
    name: str,
    flags: Sequence[str],
    opbase: str,
    instruments: bool | None,
    /,
) -> OperatorFolder: ...
def compare(
    got: _Tensor, expected: _Tensor, rtol: float | None, atol: float | None, tile: tuple[int, int] | None, /
) -> Mismatch | None: ...
def run_library(
    flags: Sequence[str], arrays: Sequence[tuple[str, bytes, int, int]], settings: _Settings, /
) -> tuple[Record, str, list[int], bytearray]: ...
def check_ranges(ranges: Sequence[_Range], tiles: Sequence[int], /) -> None: ...
def edges(
    dimension: _Range, chip: str, tiles: Sequence[int], volume: float, max_volume: float, /
) -> tuple[int, list[list[int]]]:
    """The highest size that the volume leaves, and a list of sizes for each cause."""

def shrink(
    ranges: Sequence[_Range],
    chips: Sequence[str],
    tiles: Sequence[int],
    chip: int,
    sizes: Sequence[int],
    fails: Callable[[int, list[int]], bool],
    /,
) -> None: ...
def named_case(ranges: Sequence[_Range], usual_chip: str, /) -> tuple[str, list[int]] | None: ...
