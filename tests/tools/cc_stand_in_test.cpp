// What cubekit-cc says of a program that compiles here, and would not build or not work on a card.
#include <gmock/gmock.h>

#include "tests/support/process.hpp"
#include "tools/cubekit-cc/command_line.hpp"
#include "tools/cubekit-cc/dropped_launches.hpp"

namespace cubekit::test {
namespace {

class CcStandIn : public ::testing::Test {
protected:
    ProcessResult Cc(const std::string& level, const cc::Words& flags) const {
        cc::Words command{"/usr/bin/env", "CUBEKIT_CHECK=" + level, CUBEKIT_BIN_DIR "/cubekit-cc", "app.asc"};
        command.insert(command.end(), flags.begin(), flags.end());
        return RunProcess(command, folder.Path());
    }

    /// A word that does not start with a dash is made as a file in the folder.
    cc::CommandLine Parsed(cc::Words words) const {
        for (std::string& word : words) {
            if (word[0] != '-') {
                folder.Write(word, "");
                word = folder.Path() / word;
            }
        }
        return cc::Parse(words);
    }

    /// The numbers of the lines of app.asc at which there is a message of that kind.
    static std::set<int> LinesWith(const std::string& kind, const std::string& messages) {
        std::set<int> lines;
        std::istringstream text(messages);
        for (std::string line; std::getline(text, line);) {
            if (line.find(": " + kind + ": ") != std::string::npos) {
                lines.insert(line.rfind("app.asc:", 0) == 0 ? std::stoi(line.substr(8)) : -1);
            }
        }
        return lines;
    }

    static std::set<int> LinesMarked(const std::string& mark, const std::string& source) {
        std::set<int> lines;
        std::istringstream text(source);
        int number = 1;
        for (std::string line; std::getline(text, line); ++number) {
            if (line.find(mark) != std::string::npos) {
                lines.insert(number);
            }
        }
        return lines;
    }

    TemporaryFolder folder;
};

TEST_F(CcStandIn, AutomaticSyncFollowsTheLanguageAndTheFlag) {
    using cc::AutoSync;
    const std::pair<cc::Words, AutoSync> cases[] = {
        {{"a.asc"}, AutoSync::On},
        {{"a.cpp"}, AutoSync::On},
        {{"-xasc", "a.cce"}, AutoSync::On},
        {{"--cce-aicore-arch=dav-c220", "a.asc"}, AutoSync::On},
        {{"-xcce", "-xnone", "a.cpp"}, AutoSync::On},
        {{"-xcce", "--cce-auto-sync", "a.cpp"}, AutoSync::On},
        {{"a.cce", "--cce-auto-sync=on"}, AutoSync::On},
        {{"a.cce"}, AutoSync::NotAskedFor},
        {{"-xcce", "a.asc"}, AutoSync::NotAskedFor},
        {{"a.asc", "-xcce"}, AutoSync::NotAskedFor},
        {{"a.cpp", "--cce-aicore-lang"}, AutoSync::NotAskedFor},
        {{"a.cpp", "--cce-aicore-arch=dav-c220-vec"}, AutoSync::NotAskedFor},
        {{"a.cce", "--cce-auto-sync-log=sync.txt"}, AutoSync::NotAskedFor},
        {{"-xcce", "a.cpp", "--cce-auto-sync=off"}, AutoSync::Off},
        {{"a.asc", "--cce-auto-sync=off"}, AutoSync::Off}};
    for (const auto& [words, expected] : cases) {
        EXPECT_EQ(Parsed(words).inputs.at(0).autoSync, expected) << ::testing::PrintToString(words);
    }
    const cc::CommandLine mixed = Parsed({"a.asc", "-lm", "-xcce", "b.cpp"});
    EXPECT_EQ(mixed.inputs.at(0).autoSync, AutoSync::On);
    EXPECT_EQ(mixed.inputs.at(2).autoSync, AutoSync::NotAskedFor);
}

TEST_F(CcStandIn, ACoreChoosesTheArchitecture) {
    EXPECT_EQ(Parsed({"a.cpp", "--cce-aicore-arch=dav-m200"}).npuArch, 2002U);
    EXPECT_EQ(Parsed({"a.cpp", "--cce-aicore-arch=dav-c310-vec"}).npuArch, 3510U);
    EXPECT_EQ(Parsed({"a.cpp", "--cce-aicore-arch=dav-c220-cube"}).npuArch, 2201U);
    EXPECT_EQ(Parsed({"a.cpp", "--npu-arch=dav-2201", "--cce-aicore-arch=dav-m200"}).npuArch, 2201U);
    EXPECT_THAT(Parsed({"a.cpp", "--cce-aicore-arch=dav-c100"}).warnings,
                ::testing::ElementsAre(::testing::HasSubstr("dav-c100 is not emulated")));
}

TEST_F(CcStandIn, LaunchesAreFoundInHostCodeAndThroughItsFunctions) {
    const auto launches = cc::LaunchesIn(R"(# 1 "a.asc"
extern "C" { uint32_t aclrtlaunch_k(uint32_t, void*); void Inner(); }
void Outer() { Inner(); }
namespace ns { __attribute__((cold)) void Inner() { aclrtlaunch_k(1, s); } }
__aicore__ void OnTheDevice() { Outer(); }
struct S { void Run() { k<T><<<1>>>(); } };
int main() { other.Run(); other->Outer(); operator<<<int>(a, b);
    Outer(); }
)");
    EXPECT_THAT(cc::DroppedLaunches(launches.value(), {}),
                ::testing::ElementsAre("a.asc:2", "a.asc:3", "a.asc:5", "a.asc:7"));
    EXPECT_FALSE(cc::LaunchesIn("void Open() {"));
}

TEST_F(CcStandIn, ALaunchThatTheHostPassDropsIsAWarningUnlessAskedOtherwise) {
    const std::string source = R"(static_assert(CUBEKIT_AUTO_SYNC == 2);
extern "C" uint32_t aclrtlaunch_Other(uint32_t, void*);
#define ACLRT_LAUNCH_KERNEL(name) aclrtlaunch_##name
__global__ __vector__ void Kernel(int) {}
int main() {
#ifndef __NPU_ARCH__
#elif __CCE_AICORE__ >= 220
#if 1
    Kernel<<<1>>>(0);  // dropped
#endif
    ACLRT_LAUNCH_KERNEL(Other)(1, nullptr);  // dropped
#endif
#if !defined(__CCE_AICORE__) || __CCE_AICORE__ >= 220
    Kernel<<<1>>>(1);
#endif
#if defined(__NPU_HOST__) || __NPU_ARCH__ == 2201
    Kernel<<<1>>>(2);
#endif
#ifdef __NPU_ARCH__
    Kernel<<<1>>>(3);
#else
    Kernel<<<1>>>(3);
#endif
})";
    folder.Write("app.asc", source);
    const ProcessResult usual = Cc("on", {"-xcce", "-fsyntax-only"});
    EXPECT_EQ(usual.status, 0) << usual.err;
    EXPECT_EQ(LinesWith("warning", usual.err), LinesMarked("// dropped", source));
    const ProcessResult refused = Cc("on", {"-xcce", "-c", "-Werror"});
    EXPECT_EQ(refused.status, 1);
    EXPECT_EQ(LinesWith("error", refused.err), LinesMarked("// dropped", source));
    EXPECT_EQ(folder.Names().count("app.o"), 0U);
}

TEST_F(CcStandIn, TheDeviceRulesJudgeDeviceCodeAlone) {
    const std::string source = R"(#include <cmath>
#include <limits>
#include <tuple>
#include "kernel_operator.h"
#ifndef __aicore__
#define __aicore__
#endif
struct Tiling { uint32_t n; };
int counter;
__gm__ int table[4];
int Unmarked() { return 1; }
constexpr int Bare(int x) { return x; }
__host__ __aicore__ inline int Shared(int x) { return x; }
__aicore__ float ForOtherFiles(uint32_t n) { return float(n); }  // refused
template <class T> inline [aicore] void Work(GM_ADDR p, int n) {
    float x = sqrt(float(n)) + static_cast<float>(1.0 / 3) + std::numeric_limits<float>::max();
    table[0] = Bare(n) + Shared(n) + std::get<0>(std::make_tuple(n));
    auto* same = (__gm__ T*)p;
    printf("%f", x);
    x /= static_cast<uint32_t>(n);
    half h = (half)static_cast<uint32_t>(n);  // refused
    n = static_cast<uint32_t>(x);  // refused
    x *= 0.5;  // refused
    x = std::sqrt(x);  // refused
    n = counter;  // refused
    n = Unmarked();  // refused
    T* plain = (T*)same;  // refused
    auto* other = (__ubuf__ T*)p;  // refused
}
template <class T> __global__ __vector__ void Kernel(GM_ADDR p) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    GET_TILING_DATA_WITH_STRUCT(Tiling, tiling, p);
    if (TILING_KEY_IS(1)) { Work<T>(p, tiling.n); }
}
double OnTheHost(uint8_t* plain, GM_ADDR p) {
    Kernel<float><<<1, nullptr, nullptr>>>(plain);
    return static_cast<uint32_t>(Shared(*(int*)p));
})";
    folder.Write("app.asc", source);
    const ProcessResult asked = Cc("on", {"-fsyntax-only", "--device-rules"});
    if (!std::filesystem::exists(CUBEKIT_BIN_DIR "/../lib/cubekit_device_rules.so")) {
        EXPECT_EQ(asked.status, 2);
        EXPECT_THAT(asked.err, ::testing::HasSubstr("clang, libclang-dev and llvm-dev"));
        return;
    }
    EXPECT_EQ(asked.status, 1);
    EXPECT_EQ(LinesWith("error", asked.err), LinesMarked("// refused", source)) << asked.err;

    folder.Write("app.asc", "__global__ __vector__ void Kernel(double) {}");
    EXPECT_THAT(Cc("strict", {"-fsyntax-only"}).err, ::testing::HasSubstr("app.asc:1: error: device code uses double"));
}

TEST_F(CcStandIn, TheDeviceRulesFollowAProgramIntoItsVectorFunctions) {
    if (!std::filesystem::exists(CUBEKIT_BIN_DIR "/../lib/cubekit_device_rules.so")) {
        GTEST_SKIP() << "the plugin is not built";
    }
    const std::string source = R"(#define CUBEKIT_BASIC_API_ONLY
#include "kernel_operator.h"
__aicore__ inline int Plain(int x) { return x; }
__host__ __aicore__ inline int Shared(int x) { return x; }
template <class Pointer>
__simd_vf__ inline void Function(Pointer unknown, __ubuf__ float* near,
                                 __gm__ float* far,  // refused
                                 int n) {
    AscendC::Reg::RegTensor<float> x;
    AscendC::Reg::LoadAlign(x, near);
    while (Shared(n) == 0) {}
    Plain(n);  // refused
}
__global__ __vector__ void Kernel(__gm__ float* far, int n) {
    __ubuf__ float* near = nullptr;
    asc_vf_call<Function<__ubuf__ float*>>(near, near, far, n);
    AscendC::Reg::UpdateMask<float>(*(uint32_t*)&n);  // refused
    fp8_e4m3fn_t zero = 0;
    n = (float)zero;  // refused
})";
    folder.Write("app.asc", source);
    const ProcessResult result = Cc("on", {"--npu-arch=dav-3510", "-fsyntax-only", "--device-rules"});
    EXPECT_EQ(LinesWith("error", result.err), LinesMarked("// refused", source)) << result.err;
}

TEST_F(CcStandIn, ALaunchIsJudgedByWhatItsKernelDeclaresAndByTheFlags) {
    const std::string source = R"(#include "acl/acl.h"
#include "kernel_operator.h"
using namespace AscendC;
__global__ __mix__(0, 1) void Eager() { SyncAll(); }
__schedmode__(1) __global__ __mix__(0, 1) void Batched() { SyncAll(); }
__global__ __aicore__ void Untyped(GM_ADDR) {
    const LocalTensor<float> x(TPosition::VECCALC, 0, 64);
    Duplicate(x, 1.0F, 64);
    Abs(x, x, 64);  // warned
    PipeBarrier<PIPE_ALL>();
}
int main() {
    aclrtStream one, other;
    aclrtCreateStream(&one), aclrtCreateStream(&other);
    Eager<<<30, nullptr, one>>>();
    Batched<<<30, nullptr, other>>>();
    Eager<<<30, nullptr, other>>>();  // warned
    Untyped<<<1, nullptr, one>>>((uint8_t*)&other);  // warned
    Untyped<<<1, nullptr, one>>>(nullptr);  // strict
})";
    folder.Write("app.asc", source);
    const std::string compiler = CUBEKIT_BIN_DIR "/cubekit-cc";
    ASSERT_EQ(RunProcess({compiler, "-xcce", "app.asc", "-o", "app"}, folder.Path()).status, 0);
    const ProcessResult usual = RunProcess({"./app"}, folder.Path());
    EXPECT_EQ(usual.status, 0);
    EXPECT_EQ(LinesWith("warning", usual.err), LinesMarked("// warned", source)) << usual.err;
    const ProcessResult strict = RunProcess({"/usr/bin/env", "CUBEKIT_CHECK=strict", "./app"}, folder.Path());
    EXPECT_EQ(strict.status, 1);
    EXPECT_EQ(LinesWith("error", strict.err), LinesMarked("  // ", source)) << strict.err;
}

}  // namespace
}  // namespace cubekit::test
