// The definition and the tiling function of y = x * scale + shift, where x is a matrix and shift an optional row.
#include "../op_kernel/scale_and_shift_tiling.h"
#include "log/log.h"
#include "register/op_def_registry.h"
#include "util/math_util.h"
#include "util/platform_util.h"

namespace optiling {

static ge::graphStatus TileScaleAndShift(gert::TilingContext* context) {
    constexpr int64_t kRowsInUb = 5;
    const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
    OP_CHECK_IF(shape.GetDimNum() != 2, OP_LOGE(context, "x has %zu axes, and must have 2", shape.GetDimNum()),
                return ge::GRAPH_FAILED);
    const int64_t rowBytes = shape[1] * ge::GetSizeByDataType(context->GetInputDesc(0)->GetDataType());
    OP_CHECK_IF(kRowsInUb * Ops::Base::CeilAlign<int64_t>(rowBytes, 32) > Ops::Base::GetUbSize(context),
                OP_LOGE(context, "rows of %ld bytes do not fit UB", rowBytes), return ge::GRAPH_FAILED);
    const gert::StorageShape* shift = context->GetOptionalInputShape(1);
    OP_CHECK_IF(shift != nullptr && shift->GetStorageShape().GetShapeSize() != shape[1],
                OP_LOGE(context, "shift must have %ld elements", shape[1]), return ge::GRAPH_FAILED);

    auto* tiling = context->GetTilingData<ScaleAndShiftTiling>();
    tiling->rows = static_cast<uint32_t>(shape[0]);
    tiling->columns = static_cast<uint32_t>(shape[1]);
    tiling->rowsPerCore = Ops::Base::CeilDiv(tiling->rows, Ops::Base::GetAivCoreNum(context));
    tiling->scale = *context->GetAttrs()->GetFloat(0);
    context->SetTilingKey(shift != nullptr ? KEY_SHIFTED : KEY_PLAIN);
    return context->SetBlockDim(Ops::Base::CeilDiv(tiling->rows, tiling->rowsPerCore));
}

}  // namespace optiling

namespace ops {

class ScaleAndShift : public OpDef {
public:
    explicit ScaleAndShift(const char* name) : OpDef(name) {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT16, ge::DT_FLOAT}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
        Input("shift")
            .ParamType(OPTIONAL)
            .DataType({ge::DT_FLOAT16, ge::DT_FLOAT})
            .Format({ge::FORMAT_ND, ge::FORMAT_ND});
        Output("y").ParamType(REQUIRED).Follow("x");
        Attr("scale").AttrType(OPTIONAL).Float(1);
        AICore().SetTiling(optiling::TileScaleAndShift).AddConfig("ascend910b").AddConfig("ascend910_93");
    }
};

OP_ADD(ScaleAndShift);

}  // namespace ops
