// `cubekit op` on the 950: the choice of chip and sources, opbase, the small types and a kernel in registers.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "cubekit_operator_folder.h"
#include "tests/tools/tool_test.hpp"
#include "tools/cubekit/array_file.hpp"
#include "tools/operator/kernel_settings.hpp"
#include "tools/operator/storage.hpp"

namespace cubekit::test {
namespace {

using testing::Array;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// The operator Narrow gives y = x * 0.5 in e4m3. Its tiler and a template lie in a stand-in for opbase.
class Op950 : public ::testing::Test {
protected:
    Op950() {
        setenv("CUBEKIT_CACHE", (top.Path() / ".cache").c_str(), 1);
        Add("ops/common/inc/.keep", "");
        Add("ops/cmake/third_party/opbase.cmake", "set(OPBASE_TAG_ID 0123abc)\n");
        Add("ops/narrow/op_host/arch22/narrow_tiling.cpp", "#error not for this chip\n");
        Add("ops/narrow/op_kernel/narrow.cpp", "#error not for this chip\n");
        Add("ops/narrow/op_kernel/arch35/tiling.h", "struct NarrowTiling { uint32_t count, lanes, ubBytes; };\n");
        Add("ops/narrow/op_host/arch35/narrow.cpp", R"(#include "register/op_def_registry.h"
#include "util/fp16.h"
#include "atvoss/elewise/elewise_tiling.h"
#include "narrow/op_kernel/arch35/tiling.h"
using namespace Ops::Base;
static_assert(sizeof(half) == 1);
static ge::graphStatus Tile(gert::TilingContext* context) {
    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    *context->GetTilingData<NarrowTiling>() = {CountOf(context), platform.GetVecRegLen() / 4, GetUbSize(context)};
    return context->SetBlockDim(1);
}
struct Narrow : ops::OpDef {
    explicit Narrow(const char* name) : OpDef(name) {
        Input("x").DataType({ge::DT_FLOAT});
        Output("y").DataType({ge::DT_FLOAT8_E4M3FN});
        ops::OpAICoreConfig config;
        AICore().SetTiling(Tile).AddConfig("ascend950", config.ExtendCfgInfo("opFile.value", "narrow_apt"));
    }
};
OP_ADD(Narrow);
)");
        Add("ops/narrow/op_kernel/narrow_apt.cpp", R"(#include "kernel_operator.h"
#include "atvoss/util/factor.h"
#include "arch35/tiling.h"
using namespace AscendC;
constexpr Reg::CastTrait kTrait{Reg::RegLayout::ZERO, Reg::SatMode::SAT, Reg::MaskMergeMode::ZEROING, RoundMode::CAST_RINT};
__global__ __aicore__ void narrow(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    REGISTER_TILING_DEFAULT(NarrowTiling);
    GET_TILING_DATA(t, tiling);
    GlobalTensor<float> xGm; xGm.SetGlobalBuffer((__gm__ float*)x);
    GlobalTensor<DTYPE_Y> yGm; yGm.SetGlobalBuffer((__gm__ DTYPE_Y*)y);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> in; pipe.InitBuffer(in, 1, 1024);
    TQue<TPosition::VECOUT, 1> out; pipe.InitBuffer(out, 1, 256);
    LocalTensor<float> wide = in.AllocTensor<float>();
    DataCopyPad(wide, xGm, {1, t.count * 4, 0, 0, 0}, DataCopyPadExtParams<float>{});
    in.EnQue(wide); wide = in.DeQue<float>();
    LocalTensor<DTYPE_Y> small = out.AllocTensor<DTYPE_Y>();
    __local_mem__ float* from = (__local_mem__ float*)wide.GetPhyAddr();
    __local_mem__ DTYPE_Y* to = (__local_mem__ DTYPE_Y*)small.GetPhyAddr();
    uint32_t left = t.count;
    __VEC_SCOPE__ {
        Reg::RegTensor<float> a;
        Reg::RegTensor<DTYPE_Y> b;
        for (uint16_t i = 0; i * t.lanes < t.count; ++i) {
            Reg::MaskReg mask = Reg::UpdateMask<float>(left);
            Reg::LoadAlign(a, from + i * t.lanes);
            Reg::Muls(a, a, kFactor, mask);
            Reg::Cast<DTYPE_Y, float, kTrait>(b, a, mask);
            Reg::StoreAlign<DTYPE_Y, Reg::StoreDist::DIST_PACK4_B32>(to + i * t.lanes, b, mask);
        }
    }
    out.EnQue(small); small = out.DeQue<DTYPE_Y>();
    DataCopyPad(yGm, small, DataCopyExtParams{1, t.count, 0, 0, 0});
    in.FreeTensor(wide); out.FreeTensor(small);
})");
    }

    void Add(const std::string& path, const std::string& text) const {
        std::filesystem::create_directories((top.Path() / path).parent_path());
        top.Write(path, text);
    }

    void AddOpbase(const std::string& place) const {
        Add(place + "/pkg_inc/op_common/atvoss/util/factor.h", "constexpr float kFactor = 0.5F;\n");
        Add(place + "/pkg_inc/op_common/atvoss/elewise/elewise_tiling.h", R"(#include "op_common/log/log.h"
#include "op_common/op_host/util/platform_util.h"
using namespace optiling;
namespace Ops::Base { struct half { char own; }; OPBASE_API uint32_t CountOf(gert::TilingContext* context); })");
        Add(place + "/include/op_common/log/log.h", "#error cubekit has its own\n");
        Add(place + "/src/op_common/atvoss/reduce/unused.cpp", "#error nothing calls it\n");
        Add(place + "/src/op_common/atvoss/elewise/count.cpp", R"(#include "op_common/atvoss/elewise/elewise_tiling.h"
namespace Ops::Base { uint32_t CountOf(gert::TilingContext* context) {
    const bool isDense = !context->InputIsView(0) && context->GetInputStride(0)->GetDimNum() == 0;
    return isDense ? context->GetInputShape(0)->GetShape().GetShapeSize() : 0;
} })");
    }

    ProcessResult Op(const std::string& flags) const { return RunTool(top, flags, "op"); }

    TemporaryFolder top;
};

TEST_F(Op950, RunsARegisterKernelWithATilerFromOpbase) {
    AddOpbase("ops/third_party/opbase");
    // Halved, these are 1, -1.5, 448 and a tie between 16 and 18.
    const float values[] = {2, -3, 896, 34};
    const uint8_t codes[] = {0x38, 0xbc, 0x7e, 0x58};
    std::vector<float> x;
    std::vector<uint8_t> y;
    for (size_t i = 0; i < 70; ++i) {
        x.push_back(values[i % 4]);
        y.push_back(codes[i % 4]);
    }
    top.Write("x.npy", Npy("<f4", "(70,)", RawBytes(x)));
    top.Write("y.npy", Npy("|u1", "(70,)", RawBytes(y)));
    const ProcessResult run = Op("ops/narrow --input x=x.npy --expect y=y.npy --output y=out.npy --json");
    ASSERT_EQ(run.status, 0) << run.out << run.err;
    EXPECT_EQ(top.Read("out.npy"), Npy("<V1", "(70,)", RawBytes(y)));
    const auto report = nlohmann::json::parse(run.out);
    EXPECT_EQ(report["soc"], "Ascend950PR_9589");
    EXPECT_EQ(report["tiling"], nlohmann::json::parse(R"({"count":70,"lanes":64,"ubBytes":253952})"));
    EXPECT_EQ(report["findings"].size(), 0U);
}

TEST_F(Op950, SaysWhatToFetchAndWhichChipsAnOperatorHas) {
    Add("old/op_kernel/old.cpp", "");
    Add("old/op_host/old.cpp", "#error for A2\nvoid Define() { AddConfig(\"ascend910b\"); }\nOP_ADD(Old);\n");
    const std::pair<const char*, const char*> cases[] = {
        {"ops/narrow", "includes atvoss/elewise/elewise_tiling.h, which is part of the vendor's opbase"},
        {"ops/narrow", "ops/third_party/opbase checkout 0123abc"},
        {"ops/narrow --opbase old", "--opbase old: it is no checkout of opbase"},
        {"old --opbase ops", "--opbase serves only the 950"},
        {"old --soc 950DT_9581", "Old has no AddConfig for ascend950; it has: ascend910b"}};
    for (const auto& [flags, cause] : cases) {
        const ProcessResult run = Op(std::string(flags) + " --build");
        EXPECT_EQ(run.status, 2) << flags;
        EXPECT_THAT(run.err, HasSubstr(cause)) << flags;
    }
}

TEST_F(Op950, FindsOpbaseAndTheKernelOfTheChip) {
    const auto found = [&](const folder::Words& flags, const std::string& given = "") {
        const folder::SourceTree tree(top.Path() / "ops/narrow", "ascend950", flags, given);
        return tree.Library().Folder().filename().string();
    };
    AddOpbase("elsewhere/mine");
    EXPECT_EQ(found({}), "");
    AddOpbase("opbase");
    EXPECT_EQ(found({}), "opbase");
    EXPECT_EQ(found({"-I" + (top.Path() / "elsewhere/mine/pkg_inc/op_common").string()}), "mine");
    EXPECT_EQ(found({}, top.Path() / "elsewhere/mine"), "mine");

    Add("ops/narrow/op_kernel/arch35/narrow.cpp", "");
    const auto kernelFor = [&](const char* chip) {
        const folder::SourceTree tree(top.Path() / "ops/narrow", chip, {});
        return KernelSettingsOf(tree, "Narrow", {}).source.parent_path().filename().string();
    };
    EXPECT_EQ(kernelFor("ascend950"), "op_kernel");
    Add("ops/narrow/op_kernel/CMakeLists.txt",
        "add_kernel_sources(KERNEL_SRC arch35/narrow.cpp COMPUTE_UNITS ascend950)");
    EXPECT_EQ(kernelFor("ascend950"), "arch35");
    EXPECT_EQ(kernelFor("ascend910b"), "op_kernel");
}

TEST(OpSmallTypes, ShareBytesOnTheDeviceAndCompareAsNumbers) {
    const Array nibbles{ge::DT_FLOAT4_E2M1, {4}, {1, 7, 0xa, 2}};
    EXPECT_THAT(folder::ToStorage(nibbles, ge::FORMAT_ND), ElementsAre(0x71, 0x2a));
    EXPECT_EQ(folder::FromStorage({0x71, 0x2a}, {4}, nibbles.type, ge::FORMAT_ND).bytes, nibbles.bytes);
    const Array bits{ge::DT_UINT1, {9}, {1, 0, 0, 1, 0, 0, 0, 0, 1}};
    EXPECT_THAT(folder::ToStorage(bits, ge::FORMAT_ND), ElementsAre(9, 1));
    EXPECT_EQ(folder::FromStorage({9, 1}, {9}, bits.type, ge::FORMAT_ND).bytes, bits.bytes);

    EXPECT_EQ(Compare(nibbles, Array::Of<float>(ge::DT_FLOAT, {4}, {0.5F, 6, -1, 1.5F})).wrong, 1U);
    // 1.125 is the neighbour of 1, and 1.5 is not.
    EXPECT_EQ(Compare({ge::DT_FLOAT8_E4M3FN, {2}, {0x39, 0x3c}}, Array::Of<float>(ge::DT_FLOAT, {2}, {1, 1})).wrong,
              1U);
}

TEST(OpSmallTypes, OpaqueBytesTakeTheOneTypeThatFits) {
    const auto typeOf = [](ge::DataType inFile, const std::vector<ge::DataType>& allowed) {
        return tool::TypeOfInput("--input x", "x", {inFile, {1}, {0x38}}, allowed);
    };
    const auto refuses = [](const char* cause) { return ::testing::ThrowsMessage<std::exception>(HasSubstr(cause)); };
    EXPECT_EQ(typeOf(ge::DT_UNDEFINED, {ge::DT_FLOAT, ge::DT_FLOAT8_E5M2, ge::DT_FLOAT8_E4M3FN}), ge::DT_FLOAT8_E4M3FN);
    EXPECT_EQ(typeOf(ge::DT_UINT8, {ge::DT_FLOAT8_E8M0}), ge::DT_FLOAT8_E8M0);
    EXPECT_EQ(typeOf(ge::DT_UINT8, {ge::DT_FLOAT8_E8M0, ge::DT_UINT8}), ge::DT_UINT8);
    EXPECT_THAT([&] { typeOf(ge::DT_UINT8, {ge::DT_HIFLOAT8, ge::DT_FLOAT8_E5M2}); }, refuses("--dtype x=hifloat8"));
    EXPECT_THAT([&] { typeOf(ge::DT_UNDEFINED, {ge::DT_FLOAT4_E2M1}); }, refuses("no float4_e2m1"));
    for (const char* name : {"e8m0", "float8_e8m0", "float8_e8m0fnu"}) {
        EXPECT_EQ(tool::TypeNamed(name), ge::DT_FLOAT8_E8M0);
    }
}

}  // namespace
}  // namespace cubekit::test
