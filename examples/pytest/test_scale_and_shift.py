from pathlib import Path

import numpy as np

import cubekit

scale_and_shift = cubekit.operator(Path(__file__).parents[1] / "scale_and_shift")


@cubekit.sweep(rows=(1, 200), columns=(1, 2000), cases=25)
def test_scale_and_shift(rows, columns, rng):
    x = rng.standard_normal((rows, columns), np.float32)
    shift = rng.standard_normal(columns, np.float32)
    cubekit.assert_close(scale_and_shift(x, shift, scale=0.5), x * 0.5 + shift)
