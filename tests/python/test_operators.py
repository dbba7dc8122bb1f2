"""An operator's folder as a function."""

import platform
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

import cubekit

FOLDER = Path(__file__).parents[2] / "examples/scale_and_shift"
X = np.arange(300, dtype=np.float32).reshape(3, 100).T
SHIFT = np.float32([10, 20, 30])


@pytest.fixture(scope="module")
def op():
    return cubekit.operator(FOLDER)


def test_a_run_has_the_outputs_and_the_tiling_for_the_current_chip(op):
    run = op.run(X, shift=SHIFT, scale=np.float32(2))
    np.testing.assert_array_equal(run.outputs["y"], 2 * X + SHIFT)
    assert run.tiling == {"rows": 100, "columns": 3, "rowsPerCore": 3, "scale": 2}
    assert (run.tiling_key, run.blocks) == (2, 34)
    with cubekit.settings(chip="910B3"):
        assert op.run(X[:48], SHIFT).blocks == 24
    assert "Muls" in [line["instruction"] for line in cubekit.profile(op, X, SHIFT).lines]


def test_a_mismatch_names_the_operators_line_and_core(op):
    expected = X + SHIFT
    expected[7, 1] = -1
    with pytest.raises(cubekit.MismatchError) as caught:
        cubekit.assert_close(op(X, SHIFT), expected)
    assert (Path(caught.value.writer.file).name, caught.value.writer.core) == ("scale_and_shift.cpp", "AIV 2")


def test_a_bad_call_is_named(op):
    with pytest.raises(TypeError, match="no input or attribute scales; it has x, shift, scale"):
        op(X, scales=2)
    with pytest.raises(TypeError, match="attributes go by name"):
        op(X, SHIFT, 2)
    with pytest.raises(TypeError, match="x must be an array"):
        op(1.0)
    with pytest.raises(cubekit.OperatorError, match="float64"):
        op(X.astype(np.float64))
    with pytest.raises(cubekit.OperatorError, match="x has 1 axes, and must have 2"):
        op(SHIFT)


HOST = """
#include "register/op_def_registry.h"
static ge::graphStatus Tile(gert::TilingContext* context) {
    const auto* terms = context->GetAttrs()->GetListInt(0);
    *context->GetTilingData<int64_t>() = terms->GetData()[0] / terms->GetData()[1];
    return context->SetBlockDim(1);
}
namespace ops {
struct Gather : OpDef {
    explicit Gather(const char* name) : OpDef(name) {
        Input("parts").ParamType(DYNAMIC).DataType({ge::DT_BF16}).Format({ge::FORMAT_ND});
        Input("count").ParamType(REQUIRED).DataType({ge::DT_INT64}).Format({ge::FORMAT_ND});
        Output("count").ParamType(REQUIRED).DataType({ge::DT_INT64}).Format({ge::FORMAT_ND});
        Output("heads").ParamType(REQUIRED).DataType({ge::DT_BF16}).Format({ge::FORMAT_ND});
        Attr("terms").AttrType(REQUIRED).ListInt();
        AICore().SetTiling(Tile).AddConfig("ascend910b");
    }
};
OP_ADD(Gather);
}
"""
KERNEL = """
#include "kernel_operator.h"
#include "kernel_operator_list_tensor_intf.h"
extern "C" __global__ __aicore__ void gather(GM_ADDR parts, GM_ADDR, GM_ADDR count, GM_ADDR heads, GM_ADDR, GM_ADDR t) {
    AscendC::ListTensorDesc list(parts);
    for (uint32_t i = 0; i < list.GetSize(); ++i) {
        reinterpret_cast<__gm__ uint16_t*>(heads)[i] = *list.GetDataPtr<uint16_t>(i);
    }
    *reinterpret_cast<__gm__ int64_t*>(count) += *reinterpret_cast<__gm__ int64_t*>(t);
}
"""


def test_lists_inputs_in_place_and_a_tiling_function_that_crashes(tmp_path):
    for side, text in (("op_host", HOST), ("op_kernel", KERNEL)):
        (tmp_path / side).mkdir()
        (tmp_path / side / "gather.cpp").write_text(text)
    gather = cubekit.operator(tmp_path, instrument=False)
    parts = [np.array(values, ml_dtypes.bfloat16) for values in ([1.5, 0], [-2], [3, 0, 0])]
    count = np.array([100])
    shapes = {"heads": (3,)}
    if platform.machine() == "x86_64":  # Other processors divide by zero without a trap.
        with pytest.raises(cubekit.OperatorError, match="tiling function of Gather crashed: a division by zero"):
            gather(parts, count, terms=[1, 0], output_shapes=shapes)
    same, heads = gather(parts, count, terms=np.array([12, 4]), output_shapes=shapes)
    assert (same is count, count[0]) == (True, 103)
    assert (heads.dtype, heads.tolist()) == (ml_dtypes.bfloat16, [1.5, -2, 3])
    count.flags.writeable = False
    with pytest.raises(ValueError, match="count is read-only"):
        gather(parts, count, terms=(1, 1), output_shapes=shapes)
