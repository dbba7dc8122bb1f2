// The config that the reference gives as its example of GetMMConfig, put to work.
#include "cubekit/host/gemm.hpp"
#include "tests/object/bench.hpp"

namespace cubekit::test::object {
namespace {

constexpr MatmulConfig kExample = GetMMConfig<MatmulConfigMode::CONFIG_NORM>(
    MatmulShapeParams{128, 128, 128, 64, 64, 64}, MatmulQuantParams{false, false}, MatmulBatchParams{false},
    MatmulFuncParams{false, true});

TEST(ReferenceExample, GemmSplitsAKThatIsLongerThanSingleCoreK) {
    const Device device;
    for (const uint32_t k : {128U, 256U, 300U}) {
        const Dense a = Dense::Random(40, k, 1);
        const Dense b = Dense::Random(k, 150, 2);
        const auto gmA = device.Upload<half>(std::vector<half>(a.values.begin(), a.values.end()), {40, k});
        const auto gmB = device.Upload<half>(std::vector<half>(b.values.begin(), b.values.end()), {k, 150});
        const auto gmC = device.Allocate<float>({40, 150});
        ASSERT_TRUE(Gemm<kExample>(device, gmA, gmB, gmC)) << k;
        const std::vector<float> c = device.Download(gmC);
        EXPECT_EQ(Values(c.begin(), c.end()), (a * b).values) << k;
    }
}

}  // namespace
}  // namespace cubekit::test::object
