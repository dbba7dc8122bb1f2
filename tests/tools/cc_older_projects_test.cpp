// What operator projects and older builds ask of the compiler.
#include <gmock/gmock.h>

#include "tests/support/process.hpp"
#include "tools/cubekit-cc/command_line.hpp"
#include "tools/cubekit-cc/rewriter.hpp"

namespace cubekit::test {
namespace {

using ::testing::HasSubstr;

class CcOlderProjects : public ::testing::Test {
protected:
    ProcessResult BuildAndRun(cc::Words arguments) const {
        arguments.insert(arguments.begin(), {CUBEKIT_BIN_DIR "/cubekit-cc", "-o", "app"});
        const ProcessResult build = RunProcess(arguments, folder.Path());
        EXPECT_EQ(build.status, 0) << build.err;
        return RunProcess({"./app"}, folder.Path());
    }

    TemporaryFolder folder;
};

TEST_F(CcOlderProjects, TheKeyIsAConstantThoughItIsChosenAtTheLaunch) {
    folder.Write("main.ASC", R"(#include "tikicpulib.h"
template <bool kIsEight> __aicore__ int Of() { return kIsEight ? 80 : 0; }
__aicore__ int Elsewhere() { if constexpr (TILING_KEY_IS(7)) { return 7; } else { return 0; } }
__global__ __aicore__ void Kernel(GM_ADDR) {
    constexpr bool isSeven = TILING_KEY_IS(7);
    if constexpr (isSeven) { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY); std::printf("seven "); }
    std::printf("%d %d %d;", Of<TILING_KEY_IS(8)>(), Elsewhere(), int(g_coreType));
}
__global__ __vector__ void Narrow(GM_ADDR p, int n) { std::printf("%d %d %d", int(float(__bf16(257.0F))), p == nullptr, n); }
template <class T> struct Box { static int Get() { return 1; } };
template <class T> int Size() { return 1; }
int main() {
    for (int key : {7, 8, 9}) { ICPU_SET_TILING_KEY(key); ICPU_RUN_KF(Kernel, 1, nullptr); }
    void* none = nullptr;
    Narrow<<<Size<Box<Box<int>>>(), nullptr, nullptr>>>(none, Size<Box<Box<int>>>());
})");
    folder.Write("my flags", "\xef\xbb\xbf'main.ASC' -lascendcl -l runtime\n");
    EXPECT_EQ(BuildAndRun({"@my flags"}).out, "seven 0 7 1;80 0 1;0 0 1;256 1 1");
}

TEST_F(CcOlderProjects, AHeadersOtherIncludesNeverReachTheKernel) {
    folder.Write("op_tiling.h", R"(#include "register/tilingdata_base.h"
#include "../a/header/of/the/repository.h"
namespace optiling {
namespace base { constexpr int MAX_COUNT = 2; }
const uint16_t MAX_COUNT = base::MAX_COUNT + 1;
class Tiler : public FromThatHeader {};
BEGIN_TILING_DATA_DEF(OpTiling)
TILING_DATA_FIELD_DEF_ARR(int16_t, MAX_COUNT, sizes);
TILING_DATA_FIELD_DEF_STRUCT(TCubeTiling, cube);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Op, OpTiling)
})");
    folder.Write("op.cpp", R"(#include "tikicpulib.h"
#if TILING_KEY_VAR == 5 && TILING_KEY_IS(5)
constexpr int MAX_COUNT = 9;
#endif
__global__ __vector__ void Op(GM_ADDR address) {
    GET_TILING_DATA(tiling, address);
    std::printf("%d %d %d %zu", MAX_COUNT, tiling.sizes[2], tiling.cube.M, sizeof tiling);
}
int main() {
    auto* words = static_cast<int32_t*>(AscendC::GmAlloc(208));
    words[1] = 4;
    words[3] = 6;
    ICPU_RUN_KF(Op, 1, reinterpret_cast<uint8_t*>(words));
})");
    EXPECT_EQ(BuildAndRun({"op.cpp", "--tiling-header=op_tiling.h", "--tiling-key=5"}).out, "9 4 6 208");
}

TEST_F(CcOlderProjects, CoverageLiesBesideTheProgramInEveryPass) {
    folder.Write("main.asc", R"(#include "kernel_operator.h"
struct Knob { int value; };
template <class T, const Knob& kKnob> __aicore__ void Show() { std::printf("%d", kKnob.value); }
template <class T> struct Holder { __aicore__ void Run() { static constexpr Knob knob{4}; Show<T, knob>(); } };
__global__ __vector__ void Kernel() { Holder<void>().Run(); }
int main() { Kernel<<<1, nullptr, nullptr>>>(); })");
    EXPECT_EQ(BuildAndRun({"main.asc", "--coverage", "--two-passes"}).out, "4");
    EXPECT_THAT(folder.Names(),
                ::testing::IsSupersetOf({"app-main.vector.gcno", "app-main.vector.gcda", "app-main.host.gcda"}));
    EXPECT_EQ(folder.Names().count("app-main.vector.o"), 0U);
    // clang names that constant in its debug information, and does not emit it.
    EXPECT_EQ(BuildAndRun({"main.asc", "--prefer-clang", "-O0", "-g"}).out, "4");
}

TEST_F(CcOlderProjects, FlagsGoToTheStepThatNeedsThem) {
    folder.Write("a.asc", "");
    const std::string source = folder.Path() / "a.asc";
    const cc::CommandLine line = cc::Parse({source, "-finput-charset=GBK"});
    EXPECT_THAT(line.preprocessorFlags, ::testing::ElementsAre("-finput-charset=GBK"));
    EXPECT_THAT(line.commonFlags, ::testing::IsEmpty());

    const std::string loop = folder.Path() / "loop";
    folder.Write("loop", "@" + loop);
    const auto refuses = [](const char* cause) {
        return ::testing::ThrowsMessage<std::invalid_argument>(HasSubstr(cause));
    };
    EXPECT_THAT([&] { cc::Parse({"@" + loop}); }, refuses("names itself"));
    EXPECT_THAT([&] { cc::Parse({"@absent"}); }, refuses("does not exist"));
    EXPECT_THAT([&] { cc::Parse({source, "--tiling-key=-1"}); }, refuses("whole number"));
}

}  // namespace
}  // namespace cubekit::test
