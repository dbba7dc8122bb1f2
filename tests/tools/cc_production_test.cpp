// Production habits under cubekit-cc: two passes, the compiler's attributes, launchers and operator projects.
#include <gmock/gmock.h>

#include "tests/support/process.hpp"
#include "tools/cubekit-cc/process.hpp"

namespace cubekit::test {
namespace {

using ::testing::HasSubstr;
using Words = std::vector<std::string>;

/// The parameter is the optimisation level.
class CcProduction : public ::testing::TestWithParam<const char*> {
protected:
    ProcessResult Cc(Words arguments, Words environment = {}) const {
        environment.insert(environment.begin(), "/usr/bin/env");
        environment.insert(environment.end(), {CUBEKIT_BIN_DIR "/cubekit-cc", GetParam(), "-Wall", "-Werror"});
        arguments.insert(arguments.begin(), environment.begin(), environment.end());
        return RunProcess(arguments, folder.Path());
    }

    std::string Output(Words arguments) const {
        arguments.insert(arguments.end(), {"-o", "app"});
        const ProcessResult build = Cc(arguments);
        EXPECT_EQ(build.status, 0) << build.err;
        const ProcessResult run = RunProcess({"./app"}, folder.Path());
        EXPECT_EQ(run.status, 0) << run.err;
        return run.out;
    }

    TemporaryFolder folder;
};

INSTANTIATE_TEST_SUITE_P(, CcProduction, ::testing::Values("-O0", "-O2"),
                         [](const auto& level) { return level.param + 1; });

TEST_P(CcProduction, EachKindOfCoreRunsItsOwnHalf) {
    folder.Write("common.h", R"(#define __aicore__ [aicore]
#include <atomic>
#include "kernel_operator.h"
inline std::atomic<int> sum;
__forceinline__ [host, aicore] int Worth() { if ASCEND_IS_AIC { return 100; } else { return 1; } }
inline void Show() { std::printf("%d ", sum.exchange(0)); }
struct Pair { int a, b; };
extern "C" __global__ __aicore__ void Keyed(int);
)");
    folder.Write("vector.h", "");
    folder.Write("two.asc", R"(#include "common.h"
#ifdef __DAV_C220_VEC__
#include "vector.h"
constexpr int kScale = 2;
#else
constexpr int kScale = 3;
#endif
template <int kCore = g_coreType> __aicore__ int Constant() { return kCore == AscendC::AIC ? 1000 : 10; }
[[maybe_unused]] static const int started = std::printf("once ");
template <int N, class... T> [[bisheng::core_ratio(1, 2)]] __global__ void K(const Pair pair, unsigned int, T... rest) {
#pragma unroll
    for (int i = 0; i < N; ++i) sum += Constant() + pair.b * (0 + ... + rest);
}
static __global__ __attribute__((aiv)) void Own(void) {
    volatile int worth = Worth() * kScale;
    sum += worth;
}
__global__ __attribute__((aic)) void Own(Pair, int aicore = 0) { const int one[] = {1}; sum += Worth() * kScale * one[aicore]; }
extern "C" __global__ __aicore__ void Keyed(int n) { sum += n * Worth(); KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_1); }
void Two() {
    K<1><<<1>>>(Pair{}, 0U); Show();
    K<2><<<1>>>(Pair{0, 1}, 0U, 1, short{2}); Show();
    Own<<<3>>>(); Show();
    Own<<<1>>>(Pair{}); Show();
})");
    // This file is compiled once, and has a Worth of its own.
    folder.Write("one.asc", R"(#include "common.h"
void Two();
__global__ __mix__(1, 2) void One() { sum += Worth(); }
int main() { Two(); One<<<1>>>(); Show(); Keyed<<<2>>>(2); Show(); })");
    ASSERT_EQ(Cc({"-g", "-c", "-MD", "two.asc"}).err, "");
    EXPECT_THAT(folder.Read("two.d"), HasSubstr("vector.h"));
    EXPECT_EQ(Output({"two.o", "one.asc"}), "once 1020 2058 6 300 102 404 ");

    const std::string gdb = cc::FindProgram({"gdb"});
    if (gdb.empty()) {
        GTEST_SKIP() << "gdb is not installed, so no breakpoint was tried";
    }
    const ProcessResult session = RunProcess(
        {gdb, "-nx", "-batch", "-ex", "break two.asc:16", "-ex", "run", "-ex", "print worth", "./app"}, folder.Path());
    if (session.err.find("ptrace") != std::string::npos) {
        GTEST_SKIP() << "this system lets no debugger trace a process";
    }
    EXPECT_THAT(session.out, ::testing::AllOf(HasSubstr("Own"), HasSubstr("two.asc:16"), HasSubstr("$1 = 2")))
        << session.err;
}

TEST_P(CcProduction, ClangTakesWhatOnlyItAccepts) {
    folder.Write("app.asc", R"(#include "kernel_operator.h"
struct Kernel {
    int unset;
    template <int32_t kCore = g_coreType> void operator()();
    template <> void operator()<AscendC::AIC>() { AscendC::CrossCoreWaitFlag(3); AscendC::printf("cube %d", unset); }
    template <> void operator()<AscendC::AIV>() { AscendC::CrossCoreSetFlag<2, PIPE_MTE3>(3); }
};
inline int OnlyOnACore() {
#if defined(__DAV_CUBE__) || defined(__DAV_VEC__)
    const int known = 1;
#endif
    return known;
}
template <class K> __global__ void Adapter() { K kernel; if (OnlyOnACore()) kernel(); }
int main() { Adapter<Kernel><<<1>>>(); })");
    const ProcessResult withGcc = Cc({"-fsyntax-only", "app.asc"}, {"CUBEKIT_CXX=g++"});
    EXPECT_THAT(withGcc.err, ::testing::AllOf(HasSubstr("app.asc:5:"), HasSubstr("set CUBEKIT_CXX to clang++")));
    if (cc::FindProgram({"clang++"}).empty()) {
        GTEST_SKIP() << "clang++ is not installed";
    }
    EXPECT_EQ(Output({"app.asc", "-mllvm", "-cce-aicore-record-overflow=true", "-Xhost-start", "-Xhost-end"}),
              "[AIC Block 0/1] cube 0");
}

TEST_P(CcProduction, AnOperatorsKernelIsLaunchedByNameAndByItsTilingFunction) {
    folder.Write("tiling.h", "struct Common { int scale; };\nstruct Wide { Common common; int more[2]; };\n");
    folder.Write("kernel.cpp", R"(#include "kernel_operator.h"
#include "tiling.h"
#if ORIG_DTYPE_X == DT_FLOAT16
#error the type is float
#endif
extern "C" __global__ __aicore__ void op(GM_ADDR x, GM_ADDR, GM_ADDR tiling) {
    REGISTER_TILING_DEFAULT(Common);
    REGISTER_TILING_FOR_TILINGKEY("TILING_KEY_VAR == 2", Wide);
    auto* value = reinterpret_cast<__gm__ DTYPE_X*>(x);
    if (TILING_KEY_IS(1)) {
        GET_TILING_DATA(data, tiling);
        *value *= data.scale;
    } else if (TILING_KEY_IS(2)) {
        GET_TILING_DATA_PTR_WITH_STRUCT(Wide, wide, tiling);
        __tiling_data_ptr__ Wide* same = wide;
        COPY_TILING_WITH_STRUCT(Common, &same->common, common);
        COPY_TILING_WITH_ARRAY(int, 2, wide->more, more);
        *value += common->scale * (*more)[1];
    }
}
__global__ __aicore__ void direct(GM_ADDR x, uint32_t step, GM_ADDR workspace, Common common) {
    *reinterpret_cast<DTYPE_X*>(x) = step + common.scale + (workspace - GetSysWorkSpacePtr() == 16 << 20);
})");
    folder.Write("main.cpp", R"(#include "aclrtlaunch_direct.h"
#include "cubekit_operator.h"
#include "tikicpulib.h"
#include "tiling.h"
extern "C" void op(GM_ADDR, GM_ADDR, GM_ADDR);
int main() {
    auto* x = static_cast<float*>(AscendC::GmAlloc(4));
    Common common{4};
    std::printf("%u", ACLRT_LAUNCH_KERNEL(direct)(1, nullptr, x, 2, AscendC::GmAlloc(17 << 20), &common));
    for (const int key : {1, 2}) {
        std::printf(" %g", *x);
        cubekit::LaunchOperator(nullptr, CUBEKIT_KERNEL(op), [=](gert::TilingContext* context) {
            *context->GetTilingData<Wide>() = {{3}, {0, 10}};
            context->SetTilingKey(key);
            return context->SetBlockDim(1);
        }, cubekit::OperatorOutput{x, {1}, ge::DT_FLOAT});
    }
    std::printf(" %g", *x);
})");
    EXPECT_EQ(Output({"main.cpp", "kernel.cpp", "-DDTYPE_X=float", "-DORIG_DTYPE_X=DT_FLOAT", "-DHAVE_WORKSPACE",
                      "-DHAVE_TILING"}),
              "0 7 21 51");
}

}  // namespace
}  // namespace cubekit::test
