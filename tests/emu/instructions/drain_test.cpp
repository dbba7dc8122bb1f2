#include "tests/support/kernel_test.hpp"

namespace cubekit::test {
namespace {

using namespace AscendC;

TEST(Drain, ReadsItsScalesBeforeItsOutputOverwritesThem) {
    constexpr uint64_t kScaleOfTwo = 0x40000000;
    const Gm<uint64_t> scales(16, kScaleOfTwo);
    const Gm<half> out(256);
    const auto findings = RunOnCube([&] {
        const LocalTensor<uint64_t> words(TPosition::C1, 0, 16);
        const LocalTensor<half> result(TPosition::C1, 0, 256);
        const LocalTensor<int8_t> a(TPosition::A2, 0, 512);
        const LocalTensor<int8_t> b(TPosition::B2, 0, 512);
        const LocalTensor<int32_t> c(TPosition::CO1, 0, 256);
        DataCopy(words, scales.Tensor(), 16);
        Fill(a.ReinterpretCast<uint16_t>(), {1, 1, 0, 0x0101});
        Fill(b.ReinterpretCast<uint16_t>(), {1, 1, 0, 0x0101});
        Fence();
        Mmad(c, a, b, {16, 16, 32, 0, false, true});
        Fence();
        FixpipeParamsV220 params(16, 16, 16, 16, false);
        params.quantPre = VDEQF16;
        Fixpipe<half, int32_t, CFG_NZ>(result, c, words, params);
        Fence();
        DataCopy(out.Tensor(), result, 256);
    });
    EXPECT_THAT(findings, IsEmpty());
    EXPECT_THAT(out.Values<float>(), Each(32 * 2));
}

}  // namespace
}  // namespace cubekit::test
