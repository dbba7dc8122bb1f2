"""Selects the chip and the level of checks, and gives each test a clean device."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import get_args

import pytest

from . import _comparison, _errors, _programs, _settings, _sweeps
from ._errors import Finding
from ._settings import Chip

_CHIPS = pytest.StashKey[list[Chip]]()


@dataclass
class Device:
    """What the fixture `cubekit_device` gives."""

    chip: Chip
    findings: list[Finding] = field(default_factory=list)
    """Of all this test's launches so far."""


def pytest_addoption(parser: pytest.Parser) -> None:
    chips = "the chip, or several with commas between, on each of which every test then runs (default: CUBEKIT_SOC)"
    check = "the checker's level: off, on or strict (default: CUBEKIT_CHECK)"
    group = parser.getgroup("cubekit")
    group.addoption("--cubekit-chip", metavar="NAMES", help=chips)
    group.addoption("--cubekit-check", metavar="LEVEL", help=check)
    parser.addini("cubekit_chip", chips)
    parser.addini("cubekit_check", check)


def pytest_configure(config: pytest.Config) -> None:
    """The choices go into the environment, where builds at import time, threads and child processes see them too."""
    config.addinivalue_line("markers", "cubekit(**settings): run the test under these keywords of cubekit.settings")
    names = config.getoption("cubekit_chip") or config.getini("cubekit_chip")
    check = config.getoption("cubekit_check") or config.getini("cubekit_check")
    if check and check not in get_args(_settings.Check):
        raise pytest.UsageError(f"--cubekit-check is {check!r}; give off, on or strict")
    try:
        chips = list(dict.fromkeys(_settings.chip_named(name) for name in names.replace(",", " ").split()))
    except ValueError as error:
        raise pytest.UsageError(f"--cubekit-chip: {error}") from None
    config.stash[_CHIPS] = chips
    patch = pytest.MonkeyPatch()
    config.add_cleanup(patch.undo)
    if chips:
        patch.setenv("CUBEKIT_SOC", chips[0].name)
    if check:
        patch.setenv("CUBEKIT_CHECK", check)


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    marked = next((m.kwargs["chip"] for m in metafunc.definition.iter_markers("cubekit") if "chip" in m.kwargs), None)
    chips = metafunc.config.stash[_CHIPS] if marked is None else _programs.listed(marked)
    if len(chips) > 1:
        names = [_settings.chip_named(chip).name for chip in chips]
        metafunc.parametrize("cubekit_device", names, indirect=True)


def _arguments_for(request: pytest.FixtureRequest) -> list[str]:
    """The chips are part of a test's name, and the level of checks may be why it fails."""
    config = request.config
    given = {flag: config.getoption(flag) for flag in ("--cubekit-chip", "--cubekit-check")}
    flags = [f"{flag}={value}" for flag, value in given.items() if value]
    return [*flags, config.cwd_relative_nodeid(request.node.nodeid)]


@pytest.fixture(autouse=True)
def cubekit_device(request: pytest.FixtureRequest) -> Iterator[Device]:
    """The test's chip and findings. No setting, finding or record of writes passes from one test to the next."""
    given = {}
    for marker in reversed(list(request.node.iter_markers("cubekit"))):
        if marker.args:
            raise TypeError("the marker cubekit takes only keywords, as in cubekit(chip='910B4', check='strict')")
        given.update(marker.kwargs)
    if hasattr(request, "param"):
        given["chip"] = request.param
    elif given.get("chip") is not None:
        given["chip"] = _programs.listed(given["chip"])[0]
    _comparison.forget_visits()
    with _settings.settings(**given), contextlib.ExitStack() as stack:
        device = Device(_settings.current_chip())
        _errors.collectors.append(device.findings)
        stack.callback(_errors.collectors.pop)
        _sweeps.pytest_arguments[:] = _arguments_for(request)
        stack.callback(_sweeps.pytest_arguments.clear)
        yield device
