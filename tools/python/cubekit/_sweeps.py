"""Runs a test over shapes that favour the chip's edges. Hypothesis is imported only when a sweep needs it."""

import functools
import inspect
import os
import shlex
import sys
import unittest
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from . import _core, _programs, _settings
from ._settings import Chip

if TYPE_CHECKING:
    from hypothesis.strategies import DrawFn, SearchStrategy

_Range: TypeAlias = tuple[str, int, int, int]
# The chip's place among the sweep's, and a size for each dimension.
_Point: TypeAlias = tuple[int, tuple[int, ...]]

# While a test runs under the plugin, these are the arguments with which pytest runs it alone.
pytest_arguments: list[str] = []


class SweepError(AssertionError):
    """The smallest case that fails. Its `__cause__` is what the test raised there."""

    def __init__(self, text: str, sizes: dict[str, int] | None = None, chip: str = "") -> None:
        super().__init__(text)
        self.sizes = sizes or {}
        self.chip = chip


def _range_of(name: str, given: object) -> _Range:
    if isinstance(given, range) and len(given) > 0 and given.step > 0:
        return name, given[0], given[-1], given.step
    if isinstance(given, tuple) and len(given) in (2, 3) and all(isinstance(n, int | np.integer) for n in given):
        return name, int(given[0]), int(given[1]), int(given[2]) if len(given) == 3 else 1
    raise TypeError(f"{name} takes (low, high), (low, high, step) or a rising range, not {given!r}")


def _sizes_within(
    dimension: _Range, chip: str, tiles: Sequence[int], volume: float, max_volume: float
) -> "SearchStrategy[int]":
    from hypothesis import strategies

    _, low, _, step = dimension
    high, edges = _core.edges(dimension, chip, tiles, volume, max_volume)
    anywhere = strategies.integers(0, (high - low) // step).map(lambda steps: low + steps * step)
    return strategies.one_of(anywhere, *map(strategies.sampled_from, edges))


def sizes(
    low: int, high: int, step: int = 1, *, tiles: Iterable[int] = (), chip: str | Chip | None = None
) -> "SearchStrategy[int]":
    """A Hypothesis strategy for the sizes that `sweep` draws, from `low` to `high`, both included."""
    dimension = _range_of("sizes", (low, high, step))
    own: list[int] = _programs.listed(tiles)
    _core.check_ranges([dimension], own)
    return _sizes_within(dimension, _settings.chip_named(chip or _settings.current_chip()).name, own, 1, 1)


class _Sweep:
    """One run of a swept test."""

    def __init__(
        self,
        test: Callable[[dict[str, Any]], None],
        ranges: list[_Range],
        chips: list[str],
        tiles: list[int],
        max_volume: float,
    ) -> None:
        self._test = test
        self._ranges = ranges
        self._chips = chips
        self._tiles = tiles
        self._max_volume = max_volume
        self._failure: tuple[_Point, BaseException] | None = None
        self._skip: BaseException | None = None
        self._has_passed = False

    def _sizes_at(self, point: _Point) -> dict[str, int]:
        return {dimension[0]: size for dimension, size in zip(self._ranges, point[1], strict=True)}

    def _draw(self, draw: "DrawFn") -> _Point:
        """The dimensions come in any order, so that each has its turn at being the large one."""
        from hypothesis import strategies

        chip = draw(strategies.integers(0, len(self._chips) - 1))
        drawn = [0] * len(self._ranges)
        volume = 1.0
        for i in draw(strategies.permutations(range(len(drawn)))):
            drawn[i] = draw(_sizes_within(self._ranges[i], self._chips[chip], self._tiles, volume, self._max_volume))
            volume *= max(drawn[i], 1)
        return chip, tuple(drawn)

    def _attempt(self, point: _Point) -> None:
        """Keeps a failure from Hypothesis, which would run it again and add a report of its own."""
        from hypothesis.errors import HypothesisException

        __tracebackhide__ = True
        # What pytest's functions raise is no Exception.
        pytest = sys.modules.get("pytest")
        failed = pytest.fail.Exception if pytest else Exception
        skipped = (unittest.SkipTest, *((pytest.skip.Exception, pytest.xfail.Exception) if pytest else ()))
        chip = _settings.chip_named(self._chips[point[0]])
        try:
            with _settings.settings(chip=chip):
                self._test({**self._sizes_at(point), "chip": chip, "rng": np.random.default_rng(0)})
        except HypothesisException:  # As from `assume`.
            raise
        except skipped as skip:  # One shape that is left out must not hide the failures of the others.
            self._skip = skip
        except (Exception, failed) as error:
            self._failure = point, error
        else:
            self._has_passed = True

    def _under_hypothesis(self, cases: int, seed: int | None, only: _Point | None) -> None:
        import hypothesis

        @hypothesis.settings(
            max_examples=cases,
            phases=[hypothesis.Phase.generate if only is None else hypothesis.Phase.explicit],
            database=None,
            deadline=None,
            suppress_health_check=list(hypothesis.HealthCheck),
        )
        @hypothesis.given(point=hypothesis.strategies.composite(lambda draw: self._draw(draw))())
        def run(point: _Point) -> None:
            if only is not None or self._failure is None:
                self._attempt(point)

        if only is not None:
            hypothesis.example(point=only)(run)()
        else:
            (run if seed is None else hypothesis.seed(seed)(run))()

    def _fails(self, chip: int, drawn: Sequence[int]) -> bool:
        before = self._failure
        self._under_hypothesis(1, None, (chip, tuple(drawn)))
        return self._failure is not before

    def _usual_chips(self) -> list[str]:
        """Those like the current chip, unless the smallest case shows that the kernels were built for another."""
        current = _settings.current_chip()
        used: list[Chip] = []
        self._chips = [current.name]
        token = _settings.chips_used.set(used)
        try:
            self._fails(0, [low for _, low, _, _ in self._ranges])
        finally:
            _settings.chips_used.reset(token)
        self._failure = None
        return _core.chips_like((used[0] if used and current not in used else current).name)

    def run(self, cases: int, seed: int | None) -> None:
        __tracebackhide__ = True
        if named := _core.named_case(self._ranges, (self._chips or [_settings.current_chip().name])[0]):
            self._chips = [named[0]]
            self._fails(0, named[1])
        else:
            self._chips = self._chips or self._usual_chips()
            self._under_hypothesis(cases, seed, None)
            if self._failure is not None:
                # Hypothesis would stop at an edge or at a drawn size. This shrinker also searches between them.
                _core.shrink(self._ranges, self._chips, self._tiles, *self._failure[0], self._fails)
        if self._failure is None:
            if self._skip is not None and not self._has_passed:
                raise self._skip
            return
        point, error = self._failure
        smallest, chip = self._sizes_at(point), self._chips[point[0]]
        case = ",".join(f"{name}={value}" for name, value in {**smallest, "chip": chip}.items())
        test = os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" (")[0]
        command = f"CUBEKIT_CASE={case}" + (f" pytest {shlex.join(pytest_arguments or [test])}" if test else "")
        text = f"{case} fails:\n{str(error) or repr(error)}\nto run the smallest failing case alone: {command}"
        raise SweepError(text, smallest, chip) from error


def sweep(
    *,
    cases: int = 100,
    seed: int | None = 1,
    tiles: int | Iterable[int] = (),
    chips: str | Chip | Iterable[str | Chip] = (),
    max_volume: float = 2**24,
    **ranges: tuple[int, int] | tuple[int, int, int] | range,
) -> Callable[[Callable[..., object]], Callable[..., None]]:
    """Decorates a test, which is then run for many shapes and chips. A failure is shrunk, and raises SweepError.

    Each range, such as `k=(1, 4096)` with both ends included, fills the parameter of its name. The test may also take
    `chip`, and `rng`, which gives the same numbers in each case. Its other parameters are left to the caller.
    """
    dimensions = [_range_of(name, given) for name, given in ranges.items()]
    own_tiles: list[int] = _programs.listed(tiles)
    own_chips: list[str | Chip] = _programs.listed(chips)
    chip_names = [_settings.chip_named(chip).name for chip in own_chips]
    _core.check_ranges(dimensions, own_tiles)
    if cases < 1:
        raise ValueError("a sweep needs at least one case")
    if not max_volume >= 1:
        raise ValueError(f"max_volume is {max_volume}; give at least 1")

    def decorate(test: Callable[..., object]) -> Callable[..., None]:
        signature = inspect.signature(test)
        if missing := [name for name in ranges if name not in signature.parameters]:
            raise TypeError(f"{test.__name__} has no parameter named {', '.join(missing)}")
        filled = [name for name in signature.parameters if name in (*ranges, "chip", "rng")]
        rest = signature.replace(parameters=[p for p in signature.parameters.values() if p.name not in filled])

        @functools.wraps(test)
        def swept(*arguments: Any, **keywords: Any) -> None:
            __tracebackhide__ = True
            given = rest.bind(*arguments, **keywords).arguments

            def run_case(values: dict[str, Any]) -> None:
                __tracebackhide__ = True
                if (returned := test(**given, **{name: values[name] for name in filled})) is not None:
                    raise TypeError(f"{test.__name__} returns a {type(returned).__name__}; a swept test asserts")

            _Sweep(run_case, dimensions, chip_names, own_tiles, max_volume).run(cases, seed)

        swept.__signature__ = rest  # type: ignore[attr-defined]
        return swept

    return decorate
