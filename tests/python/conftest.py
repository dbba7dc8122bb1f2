from pathlib import Path

import pytest

import cubekit

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def kernels():
    return cubekit.compile(ROOT / "tests/python/kernels.asc", include_dirs=ROOT)


@pytest.fixture(scope="session")
def line_of():
    """The number of the line of kernels.asc that holds a text."""
    lines = (ROOT / "tests/python/kernels.asc").read_text().splitlines()
    return lambda text: next(number for number, line in enumerate(lines, 1) if text in line)
