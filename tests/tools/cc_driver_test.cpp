// Each build costs seconds, so one program checks many things.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/process.hpp"

namespace cubekit::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

/// Show prints how many cores of each kind have called Tick: cube/vector/coupled.
constexpr const char* kTickHeader = R"(#include <atomic>
#include "cubekit_operator.h"
#include "tikicpulib.h"
using namespace AscendC;
inline std::atomic<int> ticks[3];
inline void Tick() { ++ticks[g_coreType]; }
inline void Show() { std::printf("%d/%d/%d ", ticks[AIC].exchange(0), ticks[AIV].exchange(0), ticks[MIX].exchange(0)); }
template <class T> void VectorWork() { Duplicate(LocalTensor<T>(TPosition::VECCALC, 0, 8), T(1), 8); }
template <class T> void CubeWork() { Mmad(LocalTensor<float>(), LocalTensor<T>(), LocalTensor<T>(), MmadParams()); }
)";

class CcDriver : public ::testing::Test {
protected:
    CcDriver() { folder.Write("tick.h", kTickHeader); }

    ProcessResult Cc(std::vector<std::string> arguments) const {
        arguments.insert(arguments.begin(), CUBEKIT_BIN_DIR "/cubekit-cc");
        return RunProcess(arguments, folder.Path());
    }

    ProcessResult BuildAndRun(const std::string& source, std::vector<std::string> flags = {}) const {
        folder.Write("app.asc", source);
        flags.insert(flags.end(), {"-Wall", "-Werror", "app.asc", "-o", "app"});
        const ProcessResult build = Cc(flags);
        EXPECT_EQ(build.status, 0) << build.err;
        return RunProcess({"./app"}, folder.Path());
    }

    TemporaryFolder folder;
};

TEST_F(CcDriver, AttributesOverloadsTemplatesAndTheHarness) {
    const ProcessResult run = BuildAndRun(R"(#include "tick.h"
__global__ __cube__ void A(int) { Tick(); }
__vector__ __global__ void A(GM_ADDR, GM_ADDR) { Tick(); }
extern "C" __mix__(1, 1) __global__ void B() { Tick(); }
template <int kVectors> __global__ __mix__(1, kVectors) void C() { Tick(); }
namespace ns { template <KernelMetaType kType, class... T> __global__ void D(T...) { Tick(); KERNEL_TASK_TYPE_DEFAULT(kType); } }
template <class... T> void Forward(T... rest) { ns::D<KERNEL_TYPE_MIX_AIC_1_1><<<1>>>(rest..., 0); }
__global__ __aicore__ void Undeclared(bool works) { Tick(); if (works) { VectorWork<float>(); CubeWork<half>(); } }
int main() {
    int blocks = 2;
    A<<<blocks++>>>(1); Show();
    A<<<blocks, nullptr, nullptr>>>(0, NULL); Show();
    B<<<2, 0, 0>>>(); Show();
    C<2><<<2>>>(); Show();
    C<0><<<2>>>(); Show();
    ns::D<KERNEL_TYPE_AIV_ONLY><<<4>>>(1.0); Show();
    ns::D<KERNEL_TYPE_AIC_ONLY><<<4>>>(1.0); Show();
    Forward(1, 2); Show();
    Undeclared<<<1>>>(false); Show();
    for (KernelMode mode : {KernelMode::AIC_MODE, KernelMode::AIV_MODE, KernelMode::MIX_MODE}) {
        SetKernelMode(mode);
        ICPU_RUN_KF(Undeclared, 5, false); Show();
    }
})");
    EXPECT_EQ(run.out, "2/0/0 0/3/0 2/2/0 2/4/0 2/0/0 0/4/0 4/0/0 1/1/0 1/2/0 5/0/0 0/5/0 5/10/0 ");
    EXPECT_EQ(run.status, 0) << run.err;
}

TEST_F(CcDriver, EachLinkedFileKeepsItsOwnTypes) {
    folder.Write("cube.asc", R"(#include "tick.h"
__global__ void Cube(bool works) { Tick(); if (works) CubeWork<half>(); }
static __global__ void Local() { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_1); Tick(); }
void LaunchLocal() { Local<<<1>>>(); })");
    ASSERT_EQ(Cc({"-c", "-MD", "cube.asc"}).err, "");
    EXPECT_THAT(folder.Read("cube.d"), AllOf(::testing::StartsWith("cube.o: cube.asc"), HasSubstr("tick.h")));
    const ProcessResult run = BuildAndRun(R"(#include "tick.h"
__global__ void Cube(bool);
void LaunchLocal();
__global__ void Vector() { Tick(); VectorWork<float>(); }
static __global__ void Local() { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2); Tick(); }
int main() { Cube<<<2>>>(false); Show(); Vector<<<2>>>(); Show(); LaunchLocal(); Show(); Local<<<1>>>(); Show(); })",
                                          {"cube.o"});
    EXPECT_EQ(run.out, "2/0/0 0/2/0 1/1/0 1/2/0 ");
    EXPECT_EQ(run.status, 0) << run.err;
}

TEST_F(CcDriver, ATemplateSelectionOverridesTheMacros) {
    const ProcessResult run = BuildAndRun(R"(#include "tick.h"
#include "ascendc/host_api/tiling/template_argument.h"
ASCENDC_TPL_ARGS_DECL(Op, ASCENDC_TPL_UINT_DECL(N, ASCENDC_TPL_4_BW, ASCENDC_TPL_UI_LIST, 10, 20, 30));
ASCENDC_TPL_SEL(
    ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_KERNEL_TYPE_SEL(ASCENDC_TPL_AIV_ONLY), ASCENDC_TPL_UINT_SEL(N, ASCENDC_TPL_UI_LIST, 10)),
    ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_KERNEL_TYPE_SEL(ASCENDC_TPL_MIX_AIC_1_2), ASCENDC_TPL_UINT_SEL(N, ASCENDC_TPL_UI_LIST, 20)));
__global__ void Op(GM_ADDR, GM_ADDR) { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY); Tick(); VectorWork<float>(); }
int main() {
    for (auto choice : {std::pair{10, 0}, {20, 32}, {20, 0}, {30, 32}}) {
        cubekit::LaunchOperator(nullptr, CUBEKIT_KERNEL(Op), [=](gert::TilingContext* context) {
            ASCENDC_TPL_SEL_PARAM(context, choice.first);
            *context->GetWorkspaceSizes(1) = choice.second;
            return context->SetBlockDim(2);
        });
        Show();
    }
})");
    EXPECT_EQ(run.out, "0/2/0 2/4/0 0/0/0 0/0/0 ");
    EXPECT_THAT(run.err,
                AllOf(HasSubstr("workspace of more than 0"), HasSubstr("key 2 is in no ASCENDC_TPL_ARGS_SEL")));
}

TEST_F(CcDriver, FindingsOnTheCoupledChipNameTheLineAndFailTheProgram) {
    const ProcessResult run = BuildAndRun(R"(#include "tick.h"
static_assert(__NPU_ARCH__ == 2002);
__global__ void Good() { Tick(); }
__global__ void Bad() { GlobalTensor<float>().GetValue(0); }
__global__ void Asserts(int n) { assert(n < 3, "n is %d", n); }
int main() { Good<<<3>>>(); Show(); Bad<<<1>>>(); Asserts<<<1>>>(7); return 0; })",
                                          {"--npu-arch=dav-2002"});
    EXPECT_EQ(run.out, "0/0/3 ");
    EXPECT_THAT(run.err, AllOf(HasSubstr("app.asc:4: error:"), HasSubstr("app.asc:5: error:"), HasSubstr("n is 7")));
    EXPECT_EQ(run.status, 1);
}

TEST_F(CcDriver, TheCheckerFollowsTheBuildFlagAndTheEnvironment) {
    const std::string source = R"(#include "kernel_operator.h"
using namespace AscendC;
__global__ __vector__ void K() { LocalTensor<float> x(TPosition::VECCALC, 0, 8); Duplicate(x, 1.0F, 8);
    Abs(x, x, 8); }
int main() { K<<<2>>>(); K<<<2>>>(); })";
    const auto runWith = [&](const char* variable) {
        return RunProcess({"/usr/bin/env", "CUBEKIT_FINDINGS=found.json", variable, "./app"}, folder.Path());
    };
    EXPECT_EQ(BuildAndRun(source).status, 0);
    EXPECT_EQ(BuildAndRun(source, {"--cce-auto-sync=off"}).status, 1);

    EXPECT_THAT(runWith("CUBEKIT_CHECK=on").err, AllOf(HasSubstr("app.asc:4: error:"), HasSubstr("[race]")));
    nlohmann::json found = nlohmann::json::parse(folder.Read("found.json"));
    ASSERT_EQ(found.size(), 1U);
    EXPECT_THAT(found[0]["message"].get<std::string>(), HasSubstr("PipeBarrier<PIPE_V>"));
    found[0].erase("message");
    EXPECT_EQ(found[0], nlohmann::json::parse(R"({"severity": "error", "kind": "race", "file": "app.asc", "line": 4,
                                                  "core": "AIV 0", "other_file": "app.asc", "other_line": 3})"));

    EXPECT_EQ(runWith("CUBEKIT_CHECK=off").status, 0);
    EXPECT_EQ(folder.Read("found.json"), "[]\n");
    const std::pair<const char*, const char*> refused[] = {{"CUBEKIT_CHECK=1", "give off, on or strict"},
                                                           {"CUBEKIT_FINDINGS=absent/found.json", "cannot write"}};
    for (const auto& [variable, cause] : refused) {
        const ProcessResult run = runWith(variable);
        EXPECT_EQ(run.status, 1) << variable;
        EXPECT_THAT(run.err, HasSubstr(cause));
    }
}

TEST_F(CcDriver, CompileErrorsNameTheUsersLine) {
    folder.Write("name.asc", "__global__ void K(int) {}\nint main() {\n K<<<1,\n 0>>>(\n1);\n missing();\n}\n");
    folder.Write("syntax.asc", "int main() {\n K<<<1>>(2);\n}\n");
    for (const auto& [file, place] : {std::pair{"name.asc", "name.asc:6:"}, {"syntax.asc", "syntax.asc:2: error:"}}) {
        const ProcessResult build = Cc({file, "-o", "app"});
        EXPECT_EQ(build.status, 1);
        EXPECT_THAT(build.err, HasSubstr(place));
        EXPECT_EQ(folder.Names().count("app"), 0U);
    }
}

TEST_F(CcDriver, BadUsageNamesTheCause) {
    folder.Write("a.asc", "kept");
    const std::pair<std::vector<std::string>, const char*> cases[] = {
        {{}, "no input files"},
        {{"absent.asc"}, "'absent.asc' is not a file"},
        {{"a.asc", "-o"}, "-o needs a value"},
        {{"a.asc", "--npu-arch=dav-1"}, "not 'dav-1'"},
        {{"a.asc", "--cce-auto-sync=yes"}, "on or off"},
        {{"a.asc", "-o", "./a.asc"}, "would overwrite"},
        {{"-c", "a.asc", "a.asc", "-o", "a.o"}, "-o names one file"}};
    for (const auto& [arguments, cause] : cases) {
        const ProcessResult result = Cc(arguments);
        EXPECT_EQ(result.status, 2) << cause;
        EXPECT_THAT(result.err, HasSubstr(cause));
    }
    EXPECT_EQ(folder.Read("a.asc"), "kept");
}

TEST_F(CcDriver, BuildsForThe950WithItsMacrosItsChipAndItsReservedUb) {
    const ProcessResult run = BuildAndRun(R"(#include <cstdio>
#include "acl/acl.h"
#include "kernel_operator.h"
static_assert(__NPU_ARCH__ == 3510 && __CCE_AICORE__ == 310 && ASC_UB_SIZE == 254 * 1024);
__global__ __vector__ void Fill(uint32_t at) {
    AscendC::Duplicate(AscendC::LocalTensor<float>(AscendC::TPosition::VECCALC, at, 8), 1.0F, 8);
}
int main() {
    for (const uint32_t at : {ASC_UB_SIZE - 32, 256U * 1024}) {
        Fill<<<1>>>(at);
        std::printf("%d ", aclrtSynchronizeStream(nullptr) == ACL_SUCCESS);
    }
    std::printf("%s", aclrtGetSocName());
}
)",
                                          {"--npu-arch=dav-3510", "--cce-disable-vf-stack-reserved-ubuf"});
    EXPECT_EQ(run.out, "1 0 Ascend950PR_9589");
    EXPECT_THAT(run.err, AllOf(HasSubstr("262144 to 262176 does not fit the 260096 bytes"),
                               HasSubstr("which has 262144 bytes")));
    EXPECT_THAT(run.err, ::testing::Not(HasSubstr("260064")));
}

TEST_F(CcDriver, RefusesSimtTheTensorApiAndTheAiCpuByName) {
    folder.Write("tiling.aicpu", "");
    folder.Write("simt.asc", "#include \"simt_api/device_functions.h\"\n");
    folder.Write("tensor.asc", "#include \"tensor_api/tensor.h\"\n");
    EXPECT_THAT(Cc({"--enable-simt", "simt.asc"}).err, HasSubstr("SIMT is not emulated"));
    EXPECT_THAT(Cc({"-E", "--npu-arch=dav-3510", "simt.asc"}).err, HasSubstr("it belongs to SIMT"));
    EXPECT_THAT(Cc({"-E", "--npu-arch=dav-3510", "tensor.asc"}).err, HasSubstr("it is the Tensor API"));
    EXPECT_THAT(Cc({"tiling.aicpu"}).err, HasSubstr("is for the AI CPU"));
}

}  // namespace
}  // namespace cubekit::test
