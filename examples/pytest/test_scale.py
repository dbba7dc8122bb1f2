from pathlib import Path

import numpy as np

import cubekit

kernels = cubekit.compile(Path(__file__).with_name("scale.asc"))


@cubekit.sweep(length=(1, 100_000), tiles=1024)
def test_scale(length, chip, rng):
    x = rng.standard_normal(length, np.float32)
    y = np.empty_like(x)
    kernels.Scale[chip.vector_cores](x, cubekit.unwritten(y), 2.0, length)
    cubekit.assert_close(y, 2 * x, tile=1024)
