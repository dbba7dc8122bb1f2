"""Sweeps find the planted bugs, and mismatches say where they lie."""

import hypothesis
import numpy as np
import pytest

import cubekit

NO_BUG, K_TAIL, IDLE_VECTOR_CORE, LONG_PITCH = range(4)


def draw(rng, *shape, dtype=np.float16):
    return rng.integers(1, 9, shape).astype(dtype)


def check_product(kernels, rng, m, n, k, pitch, bug):
    a = np.zeros((m, pitch), np.float16)
    a[:, :k] = draw(rng, m, k)
    b = draw(rng, n, k)
    c = np.empty((m, n), np.float32)
    kernels.Product[1](a, b, cubekit.unwritten(c), m, n, k, pitch, bug)
    cubekit.assert_close(c, a[:, :k].astype(float) @ b.T)


def over_depths(kernels, bug, **options):
    @cubekit.sweep(m=(1, 64), n=(1, 64), k=(1, 500), **options)
    def test(m, n, k, rng):
        check_product(kernels, rng, m, n, k, k, bug)

    test()


def over_pitches(kernels, bug, **options):
    @cubekit.sweep(m=(1, 64), pitch=(16, 100_000), **options)
    def test(m, pitch, rng):
        check_product(kernels, rng, m, 16, 16, pitch, bug)

    test()


def over_rows(kernels, bug, **options):
    @cubekit.sweep(rows=(1, 200), columns=(1, 100), **options)
    def test(rows, columns, rng):
        x = draw(rng, rows, columns, dtype=np.float32)
        y = np.zeros_like(x)
        kernels.Twice[4](x, y, rows, columns, bug)
        cubekit.assert_close(y, 2 * x)

    test()


@pytest.mark.parametrize(
    ("sweep", "bug", "smallest", "text"),
    [
        (over_depths, K_TAIL, {"m": 1, "n": 1, "k": 65}, r"written by Fixpipe at .*planted_bugs.hpp:\d+ on AIC 0"),
        (over_rows, IDLE_VECTOR_CORE, {"rows": 9, "columns": 1}, r"(?s)row 8 \(the last\).*no instruction wrote it"),
        (over_pitches, LONG_PITCH, {"m": 2, "pitch": 65536}, r"srcDValue is 0.*\[parameter\]"),
    ],
)
def test_a_planted_bug_is_found_and_shrunk(kernels, sweep, bug, smallest, text):
    sweep(kernels, NO_BUG, cases=15)
    with pytest.raises(cubekit.SweepError, match=text) as caught:
        sweep(kernels, bug)
    assert (caught.value.sizes, caught.value.chip) == (smallest, "Ascend910B1")


def test_the_failures_line_runs_that_case_alone(monkeypatch, request):
    seen = []

    @cubekit.sweep(a=(1, 9000), b=range(16, 900, 16))
    def test(a, b, chip):
        seen.append((a, b, cubekit.current_chip().name))
        hypothesis.assume(a != 777)
        if a >= 777 and b > 20 and chip.cube_cores == 20:
            pytest.fail("too long")

    with pytest.raises(cubekit.SweepError, match="too long") as caught:
        test()
    case = "a=778,b=32,chip=Ascend910B3"
    assert str(caught.value).endswith(f"CUBEKIT_CASE={case} pytest {request.node.nodeid}")
    monkeypatch.setenv("CUBEKIT_CASE", case)
    seen.clear()
    with pytest.raises(cubekit.SweepError):
        test()
    assert seen == [(778, 32, "Ascend910B3")]


class TestInAClass:
    @pytest.mark.parametrize("step", [1, 3])
    @cubekit.sweep(a=(5, 70_000), b=(0, 70_000), max_volume=10**6, cases=30, chips="950PR_9579")
    def test_a_sweep_leaves_other_parameters_to_pytest(self, a, b, step, chip, tmp_path):
        assert step in (1, 3)
        assert tmp_path.is_dir()
        assert (a >= 5, a * b <= 10**6, chip.cube_cores) == (True, True, 28)


def test_a_sweep_moves_to_the_chips_that_its_kernels_run_on():
    cores = []

    @cubekit.sweep(m=(1, 40), cases=30)
    def test(m, chip):
        cubekit.matmul(np.ones((m, 16), np.float16), np.ones((16, 16), np.float16), chip="310P3")
        cores.append(chip.cube_cores)

    test()
    assert set(cores[1:]) == {8, 10}


def test_sizes_is_a_strategy():
    assert hypothesis.find(cubekit.sizes(16, 100_000, 16), lambda size: size > 65535) % 16 == 0


def test_a_bad_sweep_is_named():
    with pytest.raises(ValueError, match="range of k"):
        cubekit.sweep(k=(9, 3))
    with pytest.raises(TypeError, match="k takes"):
        cubekit.sweep(k=[1, 2, 3])
    with pytest.raises(TypeError, match="no parameter named k"):
        cubekit.sweep(k=(1, 3))(lambda m: None)


def test_a_mismatch_finds_the_writer_through_views_and_later_launches(kernels):
    x = np.ones((48, 4), np.float32)
    y = np.zeros_like(x)
    kernels.Twice[2](x, y, 48, 4, IDLE_VECTOR_CORE)
    kernels.CopyBytes[1](y, np.zeros_like(y), 8)
    with pytest.raises(cubekit.MismatchError, match="no instruction wrote it") as caught:
        cubekit.assert_close(y, 2, tile=(8, 4))
    assert caught.value.where.startswith("8 of every 16 rows, from row 8; all columns; tiles (1, 0), (3, 0) and (5, 0)")
    with pytest.raises(cubekit.MismatchError) as caught:
        cubekit.assert_close(y[16:24].T, 3)
    assert (caught.value.wrong, caught.value.index, caught.value.writer.core) == (32, (0, 0), "AIV 2")
    with pytest.raises(cubekit.MismatchError) as caught:
        cubekit.assert_close(y.copy(), 3)
    assert "wr" not in str(caught.value).splitlines()[-1]
    with pytest.raises(cubekit.MismatchError, match=r"shape is \(48, 4\), and should be \(4,\)"):
        cubekit.assert_close(y, np.ones(4))
    cubekit.assert_close(np.float16([1000, np.nan]), [1000.9, np.nan])


def test_a_skipped_case_hides_no_other():
    def test(n):
        if n < 3:
            pytest.skip("too short")
        assert n < 50

    try:
        with pytest.raises(cubekit.SweepError, match="n=50,"):
            cubekit.sweep(n=(1, 100), cases=30)(test)()
        cubekit.sweep(n=(1, 9), cases=30)(test)()
    except pytest.skip.Exception:
        pytest.fail("the whole sweep was skipped")
    with pytest.raises(pytest.skip.Exception, match="too short"):
        cubekit.sweep(n=(1, 2), cases=5)(test)()


def test_a_tile_is_any_integer_or_a_pair():
    with pytest.raises(cubekit.MismatchError, match="tile 1"):
        cubekit.assert_close(np.arange(8) // 4, 0, tile=np.int64(4))
    with pytest.raises(TypeError, match=r"tile takes \(rows, columns\)"):
        cubekit.assert_close(np.ones(8), 0, tile=(4,))
