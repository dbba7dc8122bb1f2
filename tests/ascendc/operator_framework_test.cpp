// The helpers of an operator's host side. Expected values are worked out from each one's definition.
#include <gmock/gmock.h>

#include "infershape_broadcast_util.h"
#include "platform/platform_info.h"
#include "util/math_util.h"

namespace cubekit::test {
namespace {

detail::op::Node NodeOf(const std::vector<std::vector<gert::Tensor>>& inputs,
                        std::vector<detail::op::AttributeValue> attributes = {}) {
    detail::op::Node node{"Probe", {}, {}, gert::RuntimeAttrs(std::move(attributes))};
    for (const std::vector<gert::Tensor>& parameter : inputs) {
        node.inputs.Add(parameter);
    }
    node.outputs.Add({gert::Tensor()});
    return node;
}

TEST(OperatorFramework, APlainIndexSkipsAbsentInputsAndAnIrIndexDoesNot) {
    const gert::Tensor a({2}, ge::DT_FLOAT);
    const gert::Tensor b({3}, ge::DT_INT8);
    const gert::Tensor c({4}, ge::DT_BF16);
    const gert::TilingContext context(NodeOf({{a, b}, {}, {c}}), &kChips[0], nullptr, false);
    EXPECT_EQ(context.GetInputDesc(2)->GetDataType(), ge::DT_BF16);
    EXPECT_EQ(context.GetDynamicInputShape(0, 1)->GetStorageShape(), gert::Shape{3});
    EXPECT_EQ(context.GetDynamicInputShape(0, 2), nullptr);
    EXPECT_EQ(context.GetOptionalInputTensor(1), nullptr);
    EXPECT_EQ(context.GetRequiredInputTensor(2)->GetSize(), 8U);
    EXPECT_EQ(context.GetAttrs()->GetInt(0), nullptr);
}

TEST(OperatorFramework, InfersByBroadcastingAndByReducing) {
    const gert::Tensor tall({5, 1, 3}, ge::DT_FLOAT);
    gert::InferShapeContext broadcast(NodeOf({{tall}, {gert::Tensor({4, 1}, ge::DT_FLOAT)}}));
    ASSERT_EQ(Ops::Base::InferShape4Broadcast(&broadcast), ge::GRAPH_SUCCESS);
    EXPECT_EQ(Ops::Base::ToString(*broadcast.GetOutputShape(0)), "[5, 4, 3]");

    int32_t axis = -1;
    const gert::Tensor axes({{1}, {1}}, {}, gert::kOnHost, ge::DT_INT32, &axis);
    for (const bool keeps : {false, true}) {
        gert::InferShapeContext reduce(NodeOf({{tall}, {axes}}, {detail::op::AttributeValue(keeps)}));
        ASSERT_EQ(Ops::Base::InferShape4Reduce(&reduce), ge::GRAPH_SUCCESS);
        EXPECT_EQ(Ops::Base::ToString(*reduce.GetOutputShape(0)), keeps ? "[5, 1, 1]" : "[5, 1]");
    }
    gert::Shape reduced{2, 3, 4};
    const int64_t outer[] = {0, -1};
    ASSERT_EQ(Ops::Base::ReduceDimsWithoutKeepDims(&reduced, outer, 2, &reduced), ge::GRAPH_SUCCESS);
    EXPECT_EQ(Ops::Base::ToString(reduced), "[3]");

    std::vector<std::string> errors;
    detail::op::ErrorSink() = &errors;
    gert::InferShapeContext clash(NodeOf({{tall}, {gert::Tensor({2}, ge::DT_FLOAT)}}));
    EXPECT_EQ(Ops::Base::InferShape4Broadcast(&clash), ge::GRAPH_FAILED);
    OP_LOGE_FOR_INVALID_SHAPEDIM("Probe", "x", std::to_string(3), "2");
    detail::op::ErrorSink() = nullptr;
    EXPECT_THAT(errors,
                ::testing::ElementsAre(::testing::HasSubstr("Probe: the shapes [[5, 1, 3], [2]] cannot be broadcast"),
                                       ::testing::HasSubstr("the rank of x cannot be 3; it should be 2")));
}

TEST(OperatorFramework, IntegerHelpersSurviveZeroAndOverflow) {
    using Ops::Base::CeilAlign;
    using Ops::Base::CeilDiv;
    EXPECT_THAT((std::vector{CeilDiv(7, 2), CeilDiv(-7, 2), CeilDiv(-7, -2), CeilDiv(7, 0)}),
                ::testing::ElementsAre(4, -3, 4, 7));
    EXPECT_THAT(
        (std::vector{CeilAlign(33, 32), CeilAlign(33, 0), CeilAlign(INT32_MAX, 32), Ops::Base::FloorAlign(63, 32)}),
        ::testing::ElementsAre(64, 0, INT32_MAX, 32));
    EXPECT_EQ(ge::GetSizeByDataType(ge::DT_INT4), 1004);
    EXPECT_EQ(ge::GetSizeInBytes(3, ge::DT_INT4), 2);
    EXPECT_EQ(ge::TypeUtils::SerialStringToFormat("FRACTAL_NZ"), 29);
}

TEST(OperatorFramework, CheckedCopiesRefuseWhatDoesNotFit) {
    char text[6] = "ab";
    EXPECT_EQ(strcat_s(text, sizeof text, "cde"), EOK);
    EXPECT_STREQ(text, "abcde");
    EXPECT_NE(strcat_s(text, sizeof text, "f"), EOK);
    EXPECT_STREQ(text, "");
    EXPECT_EQ(sprintf_s(text, sizeof text, "%d", 123456), -1);
    EXPECT_NE(memcpy_s(text, 2, "abc", 3), EOK);
    EXPECT_EQ(text[0], '\0');
}

TEST(OperatorFramework, ThePlatformHasOnlyItsOwnChipsKeys) {
    std::string value = "unset";
    const fe::PlatFormInfos coupled{FindChip("310P3")};
    EXPECT_FALSE(coupled.GetPlatformRes("AICoreintrinsicDtypeMap", "Intrinsic_fix_pipe_l0c2out", value));
    EXPECT_EQ(value, "unset");
    EXPECT_TRUE(fe::PlatFormInfos{FindChip("910_9382")}.GetPlatformRes("version", "Short_SoC_version", value));
    EXPECT_EQ(value, "Ascend910_93");

    fe::PlatformInfo info;
    fe::OptionalInfo optional;
    ASSERT_EQ(fe::PlatformInfoManager::Instance().GetPlatformInfo("Ascend910B4", info, optional), 0U);
    EXPECT_EQ(info.soc_info.vector_core_cnt, 40U);
    EXPECT_THAT(info.ai_core_intrinsic_dtype_map["Intrinsic_fix_pipe_l0c2out"],
                ::testing::ElementsAre("f32", "s32", "f16"));
}

}  // namespace
}  // namespace cubekit::test
