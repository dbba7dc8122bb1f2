#include <cmath>

#include "tests/support/kernel_test.hpp"

namespace cubekit::test {
namespace {

using namespace AscendC;

std::vector<Finding> CopyThroughUb(const Gm<float>& in, const Gm<float>& out, uint32_t count) {
    return RunOnVector([&] {
        const LocalTensor<float> ub(TPosition::VECCALC, 0, count);
        DataCopy(ub, in.Tensor(), count);
        Fence();
        DataCopy(out.Tensor(), ub, 8);
    });
}

TEST(Admission, ACopyThatReadsALittlePastItsAllocationIsAWarningAndReadsPoison) {
    const Gm<float> out(8);
    const auto findings = CopyThroughUb(Gm<float>(7, 1), out, 8);
    ASSERT_THAT(findings, Reports(FindingKind::Bounds, "bytes 0 to 32 of its GM allocation, which has 28"));
    EXPECT_EQ(findings[0].severity, testing::Severity::Warning);
    EXPECT_EQ(out[6], 1);
    EXPECT_TRUE(std::isnan(out[7]));
}

TEST(Admission, AFartherReadAnyWriteAndAScalarReadAreErrors) {
    const Gm<float> seven(7);
    const auto isError = ElementsAre(::testing::Field(&Finding::severity, testing::Severity::Error));
    EXPECT_THAT(CopyThroughUb(seven, Gm<float>(8), 1032), isError);
    EXPECT_THAT(CopyThroughUb(Gm<float>(8), seven, 8), isError);
    EXPECT_THAT(RunOnVector([&] { seven.Tensor().GetValue(7); }), isError);
}

}  // namespace
}  // namespace cubekit::test
