"""The chips, and how the emulator runs."""

import contextlib
import functools
import os
from collections.abc import Iterator, Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from types import MappingProxyType
from typing import Literal, TypeAlias, get_args

from . import _core

Check: TypeAlias = Literal["off", "on", "strict"]
L2State: TypeAlias = Literal["warm", "cold", "profiler"]


@dataclass(frozen=True)
class Chip:
    name: str
    architecture: int
    """As __NPU_ARCH__ has it: 2201, 2002 or 3510."""
    cube_cores: int
    vector_cores: int
    ub_bytes: int


@functools.cache
def chip_named(chip: str | Chip) -> Chip:
    if not isinstance(chip, str | Chip):
        raise TypeError(f"a chip is given by its name, such as '910B1', not by {chip!r}")
    return chip if isinstance(chip, Chip) else Chip(*_core.chip(chip))


def chips() -> list[Chip]:
    """All that cubekit emulates."""
    return [chip_named(name) for name in _core.chips()]


_DEFAULT_CHIP = chips()[0]

# It has the keywords of `settings`, and the chip by its name.
overrides: ContextVar[Mapping[str, object]] = ContextVar("cubekit settings", default=MappingProxyType({}))
# While it is a list, it gets the chip of each call.
chips_used: ContextVar[list[Chip] | None] = ContextVar("cubekit chips used", default=None)


def environment_chip() -> Chip | None:
    name = os.environ.get("CUBEKIT_SOC")
    try:
        return chip_named(name) if name else None
    except ValueError as error:
        raise ValueError(f"CUBEKIT_SOC: {error}") from None


def current_chip() -> Chip:
    """That of the innermost `settings`, or else of CUBEKIT_SOC, or else the 910B1."""
    name = overrides.get().get("chip")
    return chip_named(str(name)) if name else environment_chip() or _DEFAULT_CHIP


def chip_of_build(own: Chip | None) -> Chip:
    """What was built for a chip of its own follows `settings` only within that chip's architecture."""
    if own is None:
        return current_chip()
    chip = chip_named(str(overrides.get().get("chip", own.name)))
    return chip if chip.architecture == own.architecture else own


def settings_on(chip: Chip) -> dict[str, object]:
    """For a call that runs on this chip."""
    if (used := chips_used.get()) is not None:
        used.append(chip)
    return {**overrides.get(), "chip": chip.name}


@contextlib.contextmanager
def settings(
    *,
    chip: str | Chip | None = None,
    check: Check | None = None,
    threads: int | None = None,
    auto_sync: bool | None = None,
    trace_nan: bool | None = None,
    mmad_reads_k_padding: bool | None = None,
    l2: L2State | None = None,
    megahertz: int | None = None,
    hbm: int | None = None,
) -> Iterator[None]:
    """Inside the block, and on its thread, these take the place of the environment's settings. Blocks may be nested."""
    for name, choice, choices in (("check", check, Check), ("l2", l2, L2State)):
        if choice is not None and choice not in get_args(choices):
            raise ValueError(f"{name} is {choice!r}; give one of {', '.join(map(repr, get_args(choices)))}")
    numbers = {"threads": threads, "megahertz": megahertz, "hbm": hbm}
    for name, number in numbers.items():
        least, most = _core.LIMITS[name]
        if number is not None and not (type(number) is int and least <= number <= most):
            raise ValueError(f"{name} is {number!r}; give a whole number from {least} to {most}")
    switches = {"auto_sync": auto_sync, "trace_nan": trace_nan, "mmad_reads_k_padding": mmad_reads_k_padding}
    for name, switch in switches.items():
        if not isinstance(switch, bool | None):
            raise TypeError(f"{name} is {switch!r}; give True or False")
    given = {"chip": None if chip is None else chip_named(chip).name, "check": check, "l2": l2}
    changes = {name: value for name, value in (given | numbers | switches).items() if value is not None}
    token = overrides.set({**overrides.get(), **changes})
    try:
        yield
    finally:
        overrides.reset(token)
