#include "tests/support/kernel_test.hpp"

namespace cubekit::test {
namespace {

using namespace AscendC;

template <class Body>
std::string PrintedBy(const Body& body, KernelType type = KernelType::AivOnly, uint32_t blocks = 1) {
    ::testing::internal::CaptureStdout();
    const std::vector<Finding> findings = RunKernel(type, blocks, body);
    std::string text = ::testing::internal::GetCapturedStdout();
    EXPECT_THAT(findings, IsEmpty());
    return text;
}

TEST(Debugging, PrintfFormatsByTheArgumentsType) {
    const auto body = [] {
        AscendC::printf("%d %i %u %lu %x|", -(int64_t{1} << 40), true, UINT64_MAX, 7U, 255);
        PRINTF("%f %f %.1f %s %p %*d%c 5%%\n", half(1.5F), bfloat16_t(-2.0F), 0.5F, "text",
               reinterpret_cast<void*>(0x40), 3, 4, 'z');
    };
    EXPECT_EQ(PrintedBy(body),
              "[AIV Block 0/1] -1099511627776 1 18446744073709551615 7 ff|"
              "[AIV Block 0/1] 1.500000 -2.000000 0.5 text 0x40   4z 5%\n");
}

TEST(Debugging, PrintfNamesTheCore) {
    EXPECT_THAT(PrintedBy([] { PRINTF("x\n"); }, KernelType::MixAic1To2, 2),
                AllOf(HasSubstr("[AIC Block 1/2] x\n"), HasSubstr("[AIV Block 3/4] x\n")));
}

TEST(Debugging, DumpTensorShowsValuesFlatOrInAShape) {
    const auto body = [] {
        const LocalTensor<half> ub(TPosition::VECCALC, 96, 16);
        Duplicate(ub, half(0.25F), 16);
        Fence();
        DumpTensor(ub, 7, 2);
    };
    EXPECT_THAT(PrintedBy(body),
                HasSubstr("DumpTensor: desc=7, addr=0x60, data_type=float16, position=UB, dump_size=2\n"
                          "[0.250000, 0.250000]\n"));
    const Gm<int32_t> data(std::vector{1, -2, 3, 4, 5});
    const auto shaped = [&](uint32_t count) {
        const uint32_t shape[] = {2, 2};
        return PrintedBy([&] { DumpTensor(data.Tensor(), 0, count, ShapeInfo(2, shape)); });
    };
    EXPECT_THAT(shaped(4), HasSubstr("=4\n[[1,-2],\n[3,4]]\n"));
    EXPECT_THAT(shaped(3), HasSubstr("shape is [2, 2], dumpSize is 3, data is not enough.\n[[1,-2],\n[3,-]]\n"));
    EXPECT_THAT(shaped(5), HasSubstr("greater than shapeSize.\n[[1,-2],\n[3,4]]\n"));
    EXPECT_THAT(PrintedBy([&] { DumpAccChkPoint(data.Tensor(), 0, 3, 2); }), HasSubstr("\n[4, 5]\n"));
    EXPECT_THAT(RunOnVector([&] { DumpTensor(data.Tensor(), 0, 6); }), Reports(FindingKind::Bounds, "DumpTensor"));
}

// NDEBUG removes the macro, so this calls what it expands to.
TEST(Debugging, AssertionsAndTrapsAreFindings) {
    const detail::emu::AssertionFailure failure{detail::emu::Site::Here(), "n < 3"};
    EXPECT_THAT(RunOnVector([&] { failure("n is %d\n", 4); }),
                Reports(FindingKind::Assertion, "`n < 3' failed: n is 4"));
    EXPECT_THAT(RunOnCube([&] { failure(); }), Reports(FindingKind::Assertion, "n < 3"));
    EXPECT_THAT(RunOnVector([] { Trap(); }), Reports(FindingKind::Assertion, "Trap"));
}

}  // namespace
}  // namespace cubekit::test
