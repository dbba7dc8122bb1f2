#include <atomic>

#include "cubekit_operator.h"
#include "register/tilingdata_base.h"
#include "tests/support/kernel_test.hpp"

namespace optiling {

BEGIN_TILING_DATA_DEF(RampTiling)
TILING_DATA_FIELD_DEF(int32_t, length);
TILING_DATA_FIELD_DEF_ARR(int32_t, 2, line);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Ramp, RampTiling)

}  // namespace optiling

namespace cubekit::test {
namespace {

using namespace AscendC;

/// Key 1 draws a line on a vector core, and key 2 its negative on a cube core.
void RampOperator(GM_ADDR /*x*/, GM_ADDR y, GM_ADDR /*workspace*/, GM_ADDR tiling) {
    GET_TILING_DATA(ramp, tiling);
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t sign = 0;
    if (TILING_KEY_IS(1) && ASCEND_IS_AIV) {
        sign = 1;
    } else if (TILING_KEY_IS(2) && ASCEND_IS_AIC) {
        KERNEL_TASK_TYPE(2, KERNEL_TYPE_AIC_ONLY);
        sign = -1;
    }
    GlobalTensor<int32_t> out;
    out.SetGlobalBuffer(reinterpret_cast<int32_t*>(y));
    for (int32_t i = 0; i < ramp.length; ++i) {
        out.SetValue(i, sign * (ramp.line[0] + i * ramp.line[1]));
    }
    DataCacheCleanAndInvalid<int32_t, CacheLine::ENTIRE_DATA_CACHE>(out);
}

ge::graphStatus TileRamp(gert::TilingContext* context) {
    const int32_t line[] = {5, 10};
    optiling::RampTiling tiling;
    tiling.set_length(static_cast<int32_t>(context->GetOutputShape(0)->GetStorageShape().GetShapeSize()));
    tiling.set_line(line);
    tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
    context->SetTilingKey(context->GetInputShape(0)->GetStorageShape().GetDim(1) > 10 ? 1 : 2);
    return context->SetBlockDim(1);
}

struct Weight {
    int value;
};
std::atomic<int> operatorTally;

void WeighCores(GM_ADDR /*workspace*/, GM_ADDR tiling) {
    REGISTER_TILING_DEFAULT(Weight);
    GET_TILING_DATA(weight, tiling);
    operatorTally += weight.value;
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_VECTOR_CORE);
}

void CountWorkspaces(GM_ADDR workspace, GM_ADDR /*tiling*/) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    KERNEL_TASK_TYPE(1, KERNEL_TYPE_MIX_AIV_1_0);
    KERNEL_TASK_TYPE(2, KERNEL_TYPE_MIX_AIC_1_0);
    operatorTally += workspace != nullptr ? 10 : 1;
}

class Operator : public ::testing::Test {
protected:
    Operator() { operatorTally = 0; }

    template <class Kernel, class Tiling, class... Tensors>
    static std::vector<Finding> Launch(const char* chip, const Kernel& kernel, const Tiling& tiling,
                                       const Tensors&... tensors) {
        testing::Emulation emulation(OnChip(chip));
        const bool hasFailed = LaunchOperator(nullptr, kernel, tiling, tensors...) != ACL_SUCCESS;
        EXPECT_EQ(aclrtSynchronizeStream(nullptr) != ACL_SUCCESS, hasFailed);
        std::vector<Finding> findings = emulation.TakeFindings();
        EXPECT_EQ(!findings.empty(), hasFailed);
        return findings;
    }

    static std::vector<Finding> Count(uint64_t key, size_t workspace, uint32_t blocks = 2, size_t tilingBytes = 0,
                                      ge::graphStatus status = ge::GRAPH_SUCCESS) {
        return Launch("Ascend910B1", CUBEKIT_KERNEL(CountWorkspaces), [=](gert::TilingContext* context) {
            context->SetBlockDim(blocks);
            context->SetTilingKey(key);
            context->GetWorkspaceSizes(1)[0] = workspace;
            context->GetRawTilingData()->SetDataSize(tilingBytes);
            return status;
        });
    }
};

TEST_F(Operator, TheShapeChoosesTheKeyAndTheKeyTheType) {
    const Gm<half> x(22);
    const Gm<int32_t> y(3);
    for (const auto& [columns, sign] : {std::pair{11, 1}, {10, -1}}) {
        EXPECT_THAT(Launch("Ascend910B1", CUBEKIT_KERNEL(RampOperator), TileRamp, OperatorInput{x.Data(), {2, columns}},
                           OperatorOutput{y.Data(), {3}, ge::DT_INT32}),
                    IsEmpty());
        EXPECT_THAT(y.Values(), ElementsAre(5 * sign, 15 * sign, 25 * sign));
    }
}

TEST_F(Operator, TilingStartsTheAiCoresAndTheVectorCores) {
    const auto tiling = [](gert::TilingContext* context) {
        const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
        context->GetTilingData<Weight>()->value = 100;
        return context->SetBlockDim(platform.GetCoreNumAiv() + platform.GetCoreNumVector());
    };
    EXPECT_THAT(Launch("Ascend310P3", CUBEKIT_KERNEL(WeighCores), tiling), IsEmpty());
    EXPECT_EQ(operatorTally, 100 * (8 + 7));
}

TEST_F(Operator, PureWorkDeclaredMixNeedsAWorkspace) {
    EXPECT_THAT(Count(0, 0), IsEmpty());
    for (const uint64_t key : {1U, 2U}) {
        EXPECT_THAT(Count(key, 0), Reports(FindingKind::Launch, "workspace of more than 0"));
        EXPECT_THAT(Count(key, 16), IsEmpty());
    }
    EXPECT_EQ(operatorTally, 42);
}

TEST_F(Operator, BadTilingStartsNothing) {
    EXPECT_THAT(Count(0, 0, 2, 0, ge::GRAPH_FAILED), Reports(FindingKind::Launch, "tiling function failed"));
    EXPECT_THAT(Count(0, 0, 2, 1U << 20), Reports(FindingKind::Launch, "larger than its buffer"));
    EXPECT_THAT(Count(0, SIZE_MAX), Reports(FindingKind::Launch, "no room"));
    EXPECT_THAT(Count(0, 0, 0), Reports(FindingKind::Launch, "block"));
    EXPECT_EQ(operatorTally, 0);
}

TEST_F(Operator, ReadingTilingDataThatWasNeverSetIsAFinding) {
    const auto tiling = [](gert::TilingContext* context) { return context->SetBlockDim(1); };
    EXPECT_THAT(Launch("Ascend310P3", CUBEKIT_KERNEL(WeighCores), tiling), Reports(FindingKind::Bounds, "null"));
}

}  // namespace
}  // namespace cubekit::test
