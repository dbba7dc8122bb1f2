// Less common habits of real sources, on which a second pass or a launcher may trip.
#include <gmock/gmock.h>

#include "tests/support/process.hpp"
#include "tools/cubekit-cc/dependency_rules.hpp"
#include "tools/cubekit-cc/rewriter.hpp"
#include "tools/cubekit-cc/source_needs.hpp"

namespace cubekit::test {
namespace {

class CcHabits : public ::testing::Test {
protected:
    std::string Printed(cc::Words arguments) const {
        arguments.insert(arguments.begin(), {CUBEKIT_BIN_DIR "/cubekit-cc", "-o", "app"});
        const ProcessResult build = RunProcess(arguments, folder.Path());
        EXPECT_EQ(build.status, 0) << build.err;
        const ProcessResult run = RunProcess({"./app"}, folder.Path());
        EXPECT_EQ(run.status, 0) << run.err;
        return run.out;
    }

    std::string PathOf(const char* name) const { return (folder.Path() / name).string(); }

    TemporaryFolder folder;
};

TEST_F(CcHabits, TwoPassesKeepNamesConstantsAndConstructorsStraight) {
    folder.Write("other.asc", R"(#include "kernel_operator.h"
__aicore__ int Kind() { if constexpr (g_coreType == AscendC::AIV) { return 7; } else { return 9; } }
)");
    folder.Write("main.asc", R"(#include "kernel_operator.h"
__aicore__ int Kind();
static const AscendC::DataCopyParams kCopy{1, 2, 0, 0};
__attribute__((constructor(300))) static void Start() { std::printf("start "); }
__attribute__((destructor)) static void End() { std::printf("end"); }
template <class T> __aicore__ T scale(T x) { return 10 * x; }
extern "C" __global__ __vector__ void scale(int x __attribute__((unused)), int y) {
    std::printf("%s %d %d %d ", __func__, scale<int>(y), kCopy.blockLen, Kind());
}
extern "C" __global__ __vector__ void hidden();
#ifdef __DAV_C220_VEC__
extern "C" __global__ __vector__ void hidden() { std::printf("hidden "); }
#endif
extern "C" uint32_t aclrtlaunch_hidden(uint32_t blocks, void* stream) { hidden<<<blocks, nullptr, stream>>>(); return 0; }
int main() { scale<<<1, nullptr, nullptr>>>(0, 3); return aclrtlaunch_hidden(1, nullptr); }
)");
    EXPECT_EQ(Printed({"main.asc", "other.asc"}), "start scale 30 2 7 hidden end");
}

TEST_F(CcHabits, AnOperatorTakesItsStructFromTheHostSide) {
    folder.Write("op_tiling.h", R"(#include "register/tilingdata_base.h"
namespace optiling {
BEGIN_TILING_DATA_DEF(OpTiling)
TILING_DATA_FIELD_DEF(int, size);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Op, OpTiling)
})");
    folder.Write("op.cpp", R"(#include "kernel_operator.h"
#include "ascendc/host_api/tiling/template_argument.h"
ASCENDC_TPL_ARGS_DECL(Op, ASCENDC_TPL_DATATYPE_DECL(T, C_DT_FLOAT16, C_DT_BF16, ), );
__aicore__ inline int Twice(OpTiling* tiling) { return tiling->size *= 2; }
enum class Mode : int { kOne = 1 };
extern "C" __global__ __aicore__ void op(Mode mode, GM_ADDR tiling) {
    GET_TILING_DATA(data, tiling);
    ASCENDC_ASSERT(data.size > 0, { KERNEL_LOG(KERNEL_ERROR, "size %d", data.size); });
    std::printf("%d %d %d", Twice(&data), static_cast<int>(mode), static_cast<int>(GET_TPL_TILING_KEY(C_DT_BF16)));
})");
    folder.Write("launch.h", "#include \"aclrtlaunch_op.h\"\n");
    folder.Write("main.cpp", R"(#include "launch.h"
int main() {
    void* tiling;
    const int size = 21;
    aclrtMalloc(&tiling, 4, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(tiling, 4, &size, 4, ACL_MEMCPY_HOST_TO_DEVICE);
    return ACLRT_LAUNCH_KERNEL(op)(1, nullptr, 1, tiling) + aclrtFree(tiling);
})");
    EXPECT_EQ(Printed({"--tiling-header=op_tiling.h", "main.cpp", "op.cpp"}), "42 1 27");
}

TEST_F(CcHabits, ALaunchersHeaderNamesNoTypeOfTheSource) {
    const cc::Rewritten rewritten =
        cc::Rewrite(R"(typedef struct { int a; } Plain; struct alignas(8) Wide final { int a; };
typedef unsigned int Count; using Size = Count; using Bytes = char*; enum Mode { kA };
__cubekit_global__ void k(Plain a, const Wide& b, Size c, Bytes d, Mode e, [[maybe_unused]] float f) {})",
                    {2201, cc::Pass::Only, cc::LauncherOptions{}});
    EXPECT_THAT(cc::LauncherHeader(rewritten.kernels.at(0)),
                ::testing::HasSubstr("const void* a, const void* b, unsigned int c, void* d, int64_t e, float f)"));
}

TEST_F(CcHabits, ALauncherLooksTypesUpInTheirScopes) {
    const cc::Rewritten rewritten =
        cc::Rewrite(R"(namespace one { using Len = long; enum Space {}; } namespace two::x { using Len = float; }
struct Space : Base {}; struct Config { typedef short Index; }; typedef unsigned char uint8_t;
namespace two::x { __cubekit_global__ void k(one::Len a, Len b, Space c, Config::Index d, std::uint8_t e) {} })",
                    {2201, cc::Pass::Only, cc::LauncherOptions{}});
    EXPECT_THAT(cc::LauncherHeader(rewritten.kernels.at(0)),
                ::testing::HasSubstr("long a, float b, const void* c, short d, unsigned char e)"));
}

TEST_F(CcHabits, ACapturedLaunchOutlivesItsVariables) {
    folder.Write("op.cpp", R"(#include "kernel_operator.h"
struct Step { int digit; };
extern "C" __global__ __vector__ void append(__gm__ int* to, Step step) { *to = *to * 10 + step.digit; }
void Enqueue(void (*&kernel)(int*, Step), void* stream, int* to) { kernel<<<1, nullptr, stream>>>(to, Step{2}); })");
    folder.Write("main.cpp", R"(#include <cstdio>
#include "aclrtlaunch_append.h"
struct Step { int digit; };
extern "C" void append(int*, Step);
void Enqueue(void (*&kernel)(int*, Step), void* stream, int* to);
int main() {
    int* number; aclrtStream stream; aclmdlRI model; Step step{1}; auto* kernel = append;
    aclrtMalloc((void**)&number, 4, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtCreateStream(&stream);
    aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL);
    ACLRT_LAUNCH_KERNEL(append)(1, stream, number, &step);
    Enqueue(kernel, stream, number);
    aclmdlRICaptureEnd(stream, &model);
    step.digit = 9; kernel = nullptr;
    aclmdlRIExecute(model, -1);
    aclmdlRIExecute(model, -1);
    std::printf("%d", *number);
})");
    EXPECT_EQ(Printed({"main.cpp", "op.cpp"}), "1212");
}

TEST_F(CcHabits, ThePlainExampleRuns) {
    EXPECT_EQ(Printed({CUBEKIT_SOURCE_DIR "/examples/launch_with_chevrons.asc"}), "the result is right\n");
}

TEST_F(CcHabits, ALiteralThatWouldAddLinesIsRefused) {
    EXPECT_THROW(cc::Rewrite("__cubekit_global__ void k(const char* s = R\"(a\nb)\") {}", {2201, cc::Pass::Cube}),
                 cc::SyntaxError);
}

TEST_F(CcHabits, ACommentAsksForNoSecondPass) {
    const auto testsMacros = [&](const char* text) {
        folder.Write("a.h", text);
        return cc::NeedsOf("# 1 \"" + PathOf("a.h") + "\"\n", {}).testsCoreMacros;
    };
    EXPECT_FALSE(testsMacros("// On __DAV_C220_VEC__\n/* or __DAV_CUBE__ */ auto s = \"__DAV_VEC__\";\n"));
    EXPECT_TRUE(testsMacros("#error don't\n#if defined(__DAV_VEC__)\n"));
}

TEST_F(CcHabits, ThePassesDependenciesMakeOneRule) {
    cc::DependencyRules rules({"-MF", PathOf("a.d")});
    for (const char* text : {"a.o: a.asc \\\n v.h\nv.h:\n", "a.o: c.h\n"}) {
        folder.Write("a.d", text);
        rules.Gather();
    }
    EXPECT_EQ(folder.Read("a.d"), "a.o: a.asc \\\n v.h \\\n c.h\nv.h:\n\n");
}

}  // namespace
}  // namespace cubekit::test
