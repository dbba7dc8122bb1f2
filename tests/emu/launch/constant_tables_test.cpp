#include "tests/support/kernel_test.hpp"

namespace cubekit::test {
namespace {

using namespace AscendC;

const __gm__ int32_t kPrimes[8] = {2, 3, 5, 7, 11, 13, 17, 19};

GlobalTensor<int32_t> TableAt(const int32_t* address) {
    GlobalTensor<int32_t> table;
    table.SetGlobalBuffer(const_cast<int32_t*>(address));
    return table;
}

template <class Kernel, class... Arguments>
std::vector<Finding> FindingsOfTableKernel(const Kernel& kernel, Arguments... arguments) {
    testing::Emulation emulation;
    LaunchKernel({KernelType::AivOnly, 1}, kernel, arguments...);
    aclrtSynchronizeStream(nullptr);
    return emulation.TakeFindings();
}

TEST(ConstantTables, AKernelReadsItsOwn) {
    int32_t last = 0;
    EXPECT_THAT(FindingsOfTableKernel([&] {
                    const LocalTensor<int32_t> local(TPosition::VECCALC, 0, 8);
                    DataCopy(local, TableAt(kPrimes), 8);
                    PipeBarrier<PIPE_ALL>();
                    last = local.GetValue(7);
                }),
                IsEmpty());
    EXPECT_EQ(last, 19);
}

TEST(ConstantTables, CannotBeWrittenOrPassedByTheHost) {
    EXPECT_THAT(FindingsOfTableKernel([] { TableAt(kPrimes).SetValue(0, 1); }),
                Reports(FindingKind::Bounds, "constant table"));
    EXPECT_THAT(FindingsOfTableKernel([](const int32_t* host) { TableAt(host).GetValue(0); }, &kPrimes[0]),
                Reports(FindingKind::Bounds, "no allocation"));
}

}  // namespace
}  // namespace cubekit::test
