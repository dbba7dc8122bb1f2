"""matmul, attention, profile and tune, against numpy."""

from xml.etree import ElementTree

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import cubekit


def draw(shape, dtype, seed=0):
    """Small whole numbers, whose products add up exactly."""
    return np.random.default_rng(seed).integers(-4, 5, shape).astype(dtype)


def product(a, b):
    return a.astype(np.float64) @ b.astype(np.float64)


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16, np.float32, ">f4", np.int8])
def test_matmul_takes_any_strides(dtype):
    rng = np.random.default_rng(2)
    forms = (
        lambda rows, columns: draw((rows, columns), dtype),
        lambda rows, columns: draw((columns, rows), dtype).T,
        lambda rows, columns: draw((2 * rows, columns + 3), dtype)[::-2, 3:],
        lambda rows, columns: np.broadcast_to(draw(columns, dtype), (rows, columns)),
    )
    for left in forms:
        for right in forms:
            m, n, k = rng.integers(1, 70, 3)
            a, b = left(m, k), right(k, n)
            c = cubekit.matmul(a, b)
            assert c.dtype == (np.int32 if dtype == np.int8 else np.float32)
            assert_array_equal(c, product(a, b), strict=False)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ((5,), (5,)),
        ((5,), (5, 3)),
        ((2, 4, 5), (5,)),
        ((1, 4, 5), (5, 3)),
        ((2, 1, 4, 5), (3, 5, 6)),
        ((0, 5), (5, 3)),
        ((4, 0), (0, 3)),
        ((0, 4, 5), (5, 3)),
    ],
)
def test_matmul_has_numpys_shapes(left, right):
    a, b = draw(left, np.float16), draw(right, np.float16, 1)
    assert_array_equal(cubekit.matmul(a, b), product(a, b).astype(np.float32), strict=True)


def test_matmul_fuses_and_takes_the_tools_flags():
    a, b, bias = draw((20, 64), np.float16), draw((64, 48), np.float16, 1), draw(48, np.float32, 2)
    c = cubekit.matmul(a, b, bias=bias, activation="relu", out_dtype=ml_dtypes.bfloat16, base=(16, 32, 16), cores=2)
    assert_array_equal(c, np.maximum(product(a, b) + bias, 0).astype(ml_dtypes.bfloat16), strict=True)
    assert_array_equal(cubekit.matmul(a, b, row_scales=0.5), product(a, b) / 2)
    experts = draw((3, 64, 48), np.float16, 3)
    expected = np.vstack([product(a[:7], experts[0]), product(a[7:], experts[2])])
    assert_array_equal(cubekit.matmul(a, experts, groups=[7, 0, 13]), expected)


def test_matmul_of_small_types():
    a, b = draw((20, 64), ml_dtypes.int4), draw((48, 64), ml_dtypes.int4, 1).T
    assert_array_equal(cubekit.matmul(a, b), product(a, b))
    x, scales = a.astype(np.float16), draw((2, 48), np.float16, 2)
    weights = b.astype(np.float16) * scales.repeat(32, axis=0)
    assert_array_equal(cubekit.matmul(x, b, scales=scales, weight_method="dequantise"), product(x, weights))
    a8, b8 = x.astype(ml_dtypes.float8_e4m3fn), b.astype(np.float32).astype(ml_dtypes.float8_e5m2)
    assert_array_equal(cubekit.matmul(a8, b8, chip="950PR_9589"), product(a, b))
    a4, b4 = (side.astype(np.float32).astype(ml_dtypes.float4_e2m1fn) for side in (a, b))
    twos, ones = np.full((20, 2), 2, ml_dtypes.float8_e8m0fnu), np.ones((2, 48), ml_dtypes.float8_e8m0fnu)
    assert_array_equal(cubekit.matmul(a4, b4, a_scales=twos, b_scales=ones, chip="950PR_9589"), 2 * product(a, b))


def test_a_refusal_names_the_keyword():
    a = draw((4, 5), np.float16)
    with pytest.raises(ValueError, match="5") as caught:
        cubekit.matmul(a, a)
    assert "--" not in str(caught.value)
    assert "<array>" not in str(caught.value)
    with pytest.raises(ValueError, match=r"^`bias`: "):
        cubekit.matmul(a, a.T, bias=np.zeros(3, np.float32))
    with pytest.raises(ValueError, match=r"`a`.*(f8|float64)"):
        cubekit.matmul(a.astype(np.float64), a.T.astype(np.float64))
    with pytest.raises(TypeError, match="`bais`"):
        cubekit.matmul(a, a.T, bais=1)
    with pytest.raises(TypeError, match="takes no out;"):
        cubekit.matmul(a, a.T, out=a)


def test_attention():
    rng = np.random.default_rng(3)
    q = rng.standard_normal((2, 20, 4, 32)).astype(np.float16).transpose(0, 2, 1, 3)
    k, v = rng.standard_normal((2, 2, 2, 50, 32)).astype(np.float16)
    scores = product(q, k.repeat(2, axis=1).transpose(0, 1, 3, 2)) / np.sqrt(32)
    weights = np.exp(scores) * np.tri(20, 50, 30)
    expected = product(weights / weights.sum(-1, keepdims=True), v.repeat(2, axis=1))
    assert_allclose(cubekit.attention(q, k, v, causal=True), expected, atol=3e-3)
    assert cubekit.profile(cubekit.attention, q, k, v, causal=True).report["attention"] == [2, 4, 2, 20, 50, 32]


def test_a_profile_of_arrays_is_that_of_their_shape():
    a, b = np.empty((256, 512), ml_dtypes.bfloat16), np.empty((384, 512), ml_dtypes.bfloat16).T
    profile = cubekit.profile(cubekit.matmul, a, b)
    assert profile.microseconds == cubekit.profile(shape=(256, 384, 512), dtype="bf16", trans_b=True).microseconds
    assert ElementTree.fromstring(profile._repr_svg_()).tag.endswith("svg")
    assert f"{profile.microseconds:.2f} us, modelled" in str(profile)
    with cubekit.settings(l2="cold", chip="910B4"):
        cold = cubekit.profile(cubekit.matmul, a, b)
    assert (cold.report["l2"], cold.report["soc"]) == ("cold", "Ascend910B4")
    with pytest.raises(ValueError, match="`shape` takes MxNxK"):
        cubekit.profile(shape=(1, 2))


def test_matmul_reads_the_table_that_tune_writes(tmp_path):
    a, b = draw((64, 96), np.float16), draw((96, 48), np.float16, 1)
    tuning = cubekit.tune(cubekit.matmul, a, b, out=tmp_path / "table.json")
    assert tuning.microseconds == tuning.ranking[0]["modelled_us"] <= cubekit.profile(cubekit.matmul, a, b).microseconds
    assert cubekit.profile(cubekit.matmul, a, b, table=tmp_path / "table.json").microseconds == tuning.microseconds
    assert_array_equal(cubekit.matmul(a, b, table=tmp_path / "table.json"), product(a, b))


def test_no_number_is_read_as_another():
    a, b = np.ones((2, 32)), np.ones((32, 2))
    e4m3 = ml_dtypes.float8_e4m3fn
    with pytest.raises(ValueError, match="`b`: it holds float8_e4m3fnuz"):
        cubekit.matmul(a.astype(e4m3), b.astype(ml_dtypes.float8_e4m3fnuz), chip="950PR_9589")
    with pytest.raises(ValueError, match="`dtype` is e5m2, and `a` holds float8_e4m3fn"):
        cubekit.matmul(a.astype(e4m3), b.astype(e4m3), dtype="e5m2", chip="950PR_9589")
    with pytest.raises(OverflowError, match="bias has a number"):
        cubekit.matmul(a.astype(np.int8), b.astype(np.int8), bias=[1, 2**32])
    with pytest.raises(TypeError, match="groups takes a list of integers"):
        cubekit.matmul(a.astype(np.float16), np.ones((2, 32, 2), np.float16), groups=[1.5, 1.5])
    assert cubekit.matmul(a.astype(np.float16), b.astype(np.float16), bias=[1, 2]).tolist() == [[33, 34]] * 2


def test_a_timeline_is_not_saved_under_another_formats_name(tmp_path):
    with pytest.raises(ValueError, match=r"saved as \.svg or \.json"):
        cubekit.profile(shape=(16, 16, 16)).save(tmp_path / "timeline.png")
    assert not list(tmp_path.iterdir())
