// A program that has a __BLOCK_LOCAL__ variable runs all of its launches on one thread, so this test stands alone.
#include "tests/support/kernel_test.hpp"

namespace cubekit::test {

__BLOCK_LOCAL__ __inline__ int64_t ownToEachCore = 7;

namespace {

TEST(BlockLocal, EachCoreHasItsOwnVariables) {
    const Gm<int64_t> seen(4 * 8);
    const auto kernel = [&] {
        ownToEachCore += AscendC::GetBlockIdx();
        AscendC::SyncAll();
        seen.Tensor().SetValue(8 * AscendC::GetBlockIdx(), ownToEachCore);
    };
    for (int launch = 0; launch < 2; ++launch) {
        EXPECT_THAT(RunKernel(KernelType::MixAiv1To0, 4, kernel), IsEmpty());
        EXPECT_THAT((std::vector{seen[0], seen[8], seen[16], seen[24]}), ElementsAre(7, 8, 9, 10));
    }
}

}  // namespace
}  // namespace cubekit::test
