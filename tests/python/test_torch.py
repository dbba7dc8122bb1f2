"""CPU tensors of PyTorch. These tests are skipped where it is missing."""

from pathlib import Path

import pytest

import cubekit

torch = pytest.importorskip("torch")


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16", "float8_e4m3fn", "int64", "bool"])
def test_a_kernel_writes_into_a_tensor_of_any_strides(kernels, dtype):
    x = torch.arange(24.0).reshape(4, 6).to(getattr(torch, dtype))
    y = torch.zeros(6, 4).to(x.dtype).T
    kernels.CopyBytes[1](x, cubekit.unwritten(y), x.nbytes)
    assert torch.equal(y.float(), x.float())


def test_a_mismatch_of_tensors_names_the_writer(kernels):
    x = torch.ones(20, 4, requires_grad=True)
    y = torch.empty(20, 4)
    kernels.Twice[2](x, y, torch.tensor(20), 4, 0)
    cubekit.assert_close(y, 2 * x)
    with pytest.raises(cubekit.MismatchError, match="on AIV 1"):
        cubekit.assert_close(y[8:], x[8:])
    with pytest.raises(ValueError, match="y is read-only"):
        kernels.Twice[1](x, torch.zeros(1).expand(4), 1, 4, 0)
    with pytest.raises(TypeError, match=r"x is .* on meta"):
        kernels.Twice[1](x.to("meta"), y, 1, 4, 0)


def test_tensors_give_tensors():
    torch.manual_seed(0)
    a, b = torch.randn(30, 64).bfloat16(), torch.randn(20, 64).bfloat16().T
    torch.testing.assert_close(cubekit.matmul(a, b, out_dtype=torch.bfloat16), (a.float() @ b.float()).bfloat16())
    q, k, v = torch.randn(3, 1, 2, 40, 32).half()
    expected = torch.nn.functional.scaled_dot_product_attention(q.float(), k.float(), v.float(), is_causal=True)
    torch.testing.assert_close(cubekit.attention(q, k, v, causal=True), expected.half(), atol=3e-3, rtol=0)
    op = cubekit.operator(Path(__file__).parents[2] / "examples/scale_and_shift")
    x, shift = torch.randn(5, 7), torch.randn(7)
    torch.testing.assert_close(op(x, shift, scale=0.5), x * 0.5 + shift)
