// What the validator and the vendor-style tilers say of the 950.
#include "tests/support/kernel_test.hpp"
#include "tiling/tiling_api.h"

#include "cubekit/config/validate_object.hpp"

namespace cubekit::test {
namespace {
namespace rules_950 {

using D = DataType;
using detail::Memory;

Problem Of(D a, D b, D c, Quantisation quantisation = Quantisation::None) {
    return {{128, 128, 128}, {a}, {b, true}, {c}, D::None, quantisation};
}

Problem WithScales(Problem problem) {
    problem.scalesA.type = problem.scalesB.type = D::E8M0;
    return problem;
}

Rule RuleOn(const Problem& problem, const Architecture& architecture = Ascend950::kValue) {
    return detail::ValidateProblem(problem, {}, architecture).rule;
}

TEST(Rules950, OfTypes) {
    constexpr Quantisation kScalar = Quantisation::Scalar;
    EXPECT_EQ(RuleOn(Of(D::I4, D::I4, D::I32)), Rule::NoInt4);
    EXPECT_EQ(RuleOn(Of(D::E4M3, D::HIF8, D::F32)), Rule::InputTypes);
    EXPECT_EQ(RuleOn(Of(D::E4M3, D::E4M3, D::F32), AtlasA2::kValue), Rule::InputTypes);
    EXPECT_EQ(RuleOn(Of(D::E2M1, D::E1M2, D::F32)), Rule::NeedsScales);
    EXPECT_EQ(RuleOn(WithScales(Of(D::E2M1, D::E1M2, D::BF16))), Rule::Ok);
    EXPECT_EQ(RuleOn(WithScales(Of(D::E4M3, D::E2M1, D::F32))), Rule::ScaledTypes);
    EXPECT_EQ(RuleOn(WithScales(Of(D::HIF8, D::HIF8, D::F32))), Rule::ScaledTypes);
    EXPECT_EQ(RuleOn(Of(D::E5M2, D::E4M3, D::F16)), Rule::Ok);
    EXPECT_EQ(RuleOn(Of(D::E5M2, D::E4M3, D::F16, kScalar)), Rule::Ok);
    EXPECT_EQ(RuleOn(Of(D::F16, D::F16, D::F16, kScalar)), Rule::Quantisation);
    EXPECT_EQ(RuleOn(Of(D::E4M3, D::E4M3, D::E4M3)), Rule::Quantisation);
    EXPECT_EQ(RuleOn(Of(D::E5M2, D::E5M2, D::E5M2, kScalar)), Rule::OutputType);
    EXPECT_EQ(RuleOn(Of(D::I8, D::I8, D::BF16)), Rule::Quantisation);
    EXPECT_EQ(RuleOn(Of(D::F16, D::F16, D::E4M3, kScalar), AtlasA2::kValue), Rule::OutputType);

    Problem sparse = Of(D::I8, D::I8, D::I32);
    sparse.b.format = Format::Sparse;
    EXPECT_EQ(RuleOn(sparse), Rule::NoSparse);
    Problem resident = WithScales(Of(D::E4M3, D::E4M3, D::F32));
    resident.a.format = Format::Resident;
    resident.shape.k = 96;
    EXPECT_EQ(RuleOn(resident), Rule::ScaledK);
}

TEST(Rules950, OfAnObject) {
    const auto ruleOn = [](const detail::ObjectUse& use, const Architecture& architecture = Ascend950::kValue) {
        return detail::ValidateObject(use, {MatmulTemplate::Norm}, architecture).rule;
    };
    detail::ObjectUse split;
    split.isMixed = true;
    split.policy = TilePolicy::SplitN;
    EXPECT_EQ(ruleOn(split), Rule::SplitTile);
    split.a.isShared = split.b.isShared = true;
    split.c.memory = Memory::Ub;
    EXPECT_EQ(ruleOn(split), Rule::Ok);
    EXPECT_EQ(ruleOn(split, AtlasA2::kValue), Rule::NotOnChip);
    split.converts = true;
    EXPECT_EQ(ruleOn(split), Rule::SplitTile);

    detail::ObjectUse scaled;
    scaled.a.isScaled = true;
    EXPECT_EQ(ruleOn(scaled), Rule::ScaledTypes);
    scaled.b.isScaled = true;
    EXPECT_EQ(ruleOn(scaled, AtlasA2::kValue), Rule::ScaledTypes);
    scaled.b.scaleMemory = Memory::Ub;
    EXPECT_EQ(ruleOn(scaled), Rule::NeedsMixed);

    detail::ObjectUse columns;
    columns.c.format = CubeFormat::COLUMN_MAJOR;
    EXPECT_EQ(ruleOn(columns, AtlasA2::kValue), Rule::OutputFormat);
    columns.c.memory = Memory::Ub;
    EXPECT_EQ(ruleOn(columns), Rule::OutputFormat);
}

TEST(Rules950, TheTilerFitsMxProducts) {
    namespace vendor = matmul_tiling;
    vendor::MultiCoreMatmulTiling tiler(vendor::PlatformInfo{platform_ascendc::SocVersion::ASCEND950});
    tiler.SetDim(32);
    tiler.SetAType(vendor::TPosition::GM, CubeFormat::ND, vendor::DataType::DT_FLOAT4_E2M1);
    tiler.SetBType(vendor::TPosition::GM, CubeFormat::ND, vendor::DataType::DT_FLOAT4_E1M2);
    tiler.SetCType(vendor::TPosition::GM, CubeFormat::ND, vendor::DataType::DT_BF16);
    tiler.SetOrgShape(1000, 1000, 9000);
    tiler.SetFixSplit(256, 256);
    TCubeTiling t;
    EXPECT_EQ(tiler.GetTiling(t), -1);
    EXPECT_EQ(tiler.GetStatus().rule, Rule::NeedsScales);
    ASSERT_EQ(tiler.SetMadType(vendor::MatrixMadType::MXMODE), 0);
    ASSERT_EQ(tiler.GetTiling(t), 0);
    EXPECT_EQ(t.baseK % 64, 0);
    const int32_t scalesK = t.depthA1 * (t.mxTypePara & 127) + t.depthB1 * (t.mxTypePara >> 8 & 127);
    EXPECT_EQ(t.mxTypePara >> 16, 0x0101);
    EXPECT_EQ(t.shareL1Size, 256 * t.baseK * (t.depthA1 + t.depthB1) / 2 + 256 * t.baseK / 32 * scalesK);
    EXPECT_LE(t.shareL1Size, 512 << 10);
}

}  // namespace rules_950
}  // namespace
}  // namespace cubekit::test
