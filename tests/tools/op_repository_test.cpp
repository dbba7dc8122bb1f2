// Operators that are laid out, registered and built as those of a large repository are.
#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

#include "cubekit/host/format.hpp"
#include "cubekit_operator_folder.h"
#include "tests/tools/tool_test.hpp"
#include "tools/operator/storage.hpp"

namespace cubekit::test {
namespace {

using testing::Array;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class OpRepository : public ::testing::Test {
protected:
    OpRepository() { setenv("CUBEKIT_CACHE", (repository.Path() / ".cache").c_str(), 1); }

    void Add(const std::string& path, const std::string& text) const {
        std::filesystem::create_directories((repository.Path() / path).parent_path());
        repository.Write(path, text);
    }

    static std::string Fields(const testing::OperatorRun& run) {
        std::string text;
        for (const testing::TilingField& field : run.fields) {
            text += fmt::format("{}={} ", field.name, fmt::join(field.values, ","));
        }
        return text;
    }

    static auto Refuses(const char* cause) {
        return ::testing::ThrowsMessage<testing::OperatorError>(HasSubstr(cause));
    }

    TemporaryFolder repository;
};

/// y[i] = x[i][0] * factors[i] + count, and total += the number of tensors. The tiling lies in another folder.
TEST_F(OpRepository, ListsSharedSourcesAndGeneratedStructs) {
    Add("common/inc/op_host/counting.h", "namespace Shared { int Count(int n); int OnlyOnLaterChips(); }\n");
    Add("common/src/counting.cpp",
        "#include \"op_host/counting.h\"\nnamespace Shared { int Count(int n) { return n; } }\n");
    Add("math/sums/op_host/arch35/later.cpp",
        "#include \"counting.h\"\nint Shared::OnlyOnLaterChips() { return 0x51; }\n");
    Add("math/sums/op_host/arch35/never.cpp", "#error not for this chip\n");
    Add("math/sums/op_kernel/view.h",
        R"(template <class T> __aicore__ inline AscendC::GlobalTensor<T> View(__gm__ void* p) {
    AscendC::GlobalTensor<T> t; t.SetGlobalBuffer((__gm__ T*)p); return t; })");
    Add("math/sums/op_host/sums_tiling.cpp", R"(#include "register/op_impl_registry.h"
#include "counting.h"
namespace optiling {
constexpr int kHalf = 1;
constexpr int kMost = kHalf << 1;
BEGIN_TILING_DATA_DEF(Inner)
TILING_DATA_FIELD_DEF(int8_t, sign)
END_TILING_DATA_DEF
BEGIN_TILING_DATA_DEF(Unused)
TILING_DATA_FIELD_DEF(int64_t, other);
END_TILING_DATA_DEF;
BEGIN_TILING_DATA_DEF(Keyed)
TILING_DATA_FIELD_DEF(int16_t, count);
TILING_DATA_FIELD_DEF_STRUCT(Inner, inner);
TILING_DATA_FIELD_DEF_ARR(int32_t, kMost, factors);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Firsts, Unused)
REGISTER_TILING_DATA_CLASS(Firsts_7, Keyed)
struct Info { uint32_t cores; };
static ge::graphStatus Tile(gert::TilingContext* context) {
    const std::string mode = context->GetAttrs()->GetStr(1);
    if (mode == "later") { return Shared::OnlyOnLaterChips(); }
    Keyed tiling;
    tiling.SetDataPtr(context->GetRawTilingData()->GetData());
    tiling.set_count(Shared::Count(context->GetIrInputInstanceInfo(0)->GetInstanceNum()));
    tiling.inner.set_sign(context->GetOptionalInputShape(1) == nullptr ? -1 : 1);
    for (int i = 0; i < kMost; ++i) { tiling.get_factors()[i] = context->GetAttrs()->GetListInt(0)->GetData()[i]; }
    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
    *context->GetWorkspaceSizes(1) = (16 << 20) + context->GetCompileInfo<Info>()->cores;
    context->SetTilingKey(mode == "stray" ? 9 : 7);
    return context->SetBlockDim(1);
}
IMPL_OP_OPTILING(Firsts).Tiling(Tile).TilingParse<Info>([](gert::TilingParseContext* context) {
    context->GetCompiledInfo<Info>()->cores = platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
    return ge::GRAPH_SUCCESS;
}).InferShape([](gert::InferShapeContext* context) {
    for (size_t i = 0; i + 1 < context->GetComputeNodeOutputNum(); ++i) { *context->GetOutputShape(i) = {1}; }
    return ge::GRAPH_SUCCESS;
}).InferDataType([](gert::InferDataTypeContext* context) { return context->SetOutputDataType(0, ge::DT_INT64); });
})");
    Add("math/firsts/op_host/firsts_def.cpp", R"(#include "register/op_def_registry.h"
namespace ops {
struct Firsts : OpDef {
    explicit Firsts(const char* name) : OpDef(name) {
        Input("x").ParamType(DYNAMIC).DataType({ge::DT_INT32, ge::DT_INT32});
        Input("absent").ParamType(OPTIONAL).DataTypeList({ge::DT_BOOL});
        Input("total").DataTypeList({ge::DT_INT32});
        Output("y").ParamType(DYNAMIC).DataType({ge::DT_INT32, ge::DT_INT64});
        Output("total").DataTypeList({ge::DT_INT32});
        Attr("factors").ListInt();
        Attr("mode").AttrType(OPTIONAL).String("plain");
        AICore().AddConfig("ascend910b");
    }
};
OP_ADD(Firsts);
})");
    const std::string kernel = R"(#include "kernel_operator.h"
#include "kernel_operator_list_tensor_intf.h"
#include "../sums/view.h"
template <class T> __aicore__ void NeverBuilt() { static_assert(sizeof(T) == 0); }
extern "C" __global__ __aicore__ void firsts(GM_ADDR x, GM_ADDR absent, GM_ADDR total, GM_ADDR y, GM_ADDR sum, GM_ADDR workspace, GM_ADDR data) {
    GET_TILING_DATA(tiling, data);
    static_assert(sizeof(tiling) == 24 && offsetof(Keyed, factors) == 16 && ORIG_DTYPE_Y == DT_INT64);
    if (TILING_KEY_IS(7)) {
        for (int i = 0; i < tiling.count; ++i) {
            const auto first = View<DTYPE_X>(AscendC::ListTensorDesc(x).GetDataPtr<DTYPE_X>(i)).GetValue(0);
            View<DTYPE_Y>(AscendC::ListTensorDesc(y).GetDataPtr<DTYPE_Y>(i)).SetValue(0, first * tiling.factors[i] + EXTRA);
        }
        View<int>(workspace).SetValue(0, absent == nullptr && workspace == AscendC::GetUserWorkspace(workspace) ? tiling.count : 0);
        View<int>(sum).SetValue(0, View<int>(total).GetValue(0) + View<int>(workspace).GetValue(0));
    } else if (TILING_KEY_IS(8)) {
        NeverBuilt<int>();
    }
})";
    Add("math/firsts/op_kernel/firsts.cpp", kernel);
    Add("math/firsts/CMakeLists.txt",
        "add_kernel_sources(COMPUTE_UNITS ascend910b OPTIONS \"-DEXTRA=100\")\n"
        "add_kernel_sources(COMPUTE_UNITS ascend950 OPTIONS \"-DEXTRA=500\")\n");

    const testing::OperatorFolder op(repository.Path() / "math/firsts");
    EXPECT_THAT(op.Unlinked(), ::testing::IsEmpty());
    testing::OperatorCall call;
    call.inputs.emplace("x", Array::Of<int32_t>(ge::DT_INT32, {2}, {3, 0}));
    call.inputs.emplace("x", Array::Of<int32_t>(ge::DT_INT32, {1, 1}, {5}));
    call.inputs.emplace("total", Array::Of<int32_t>(ge::DT_INT32, {1}, {40}));
    EXPECT_THAT([&] { op.Run(call); }, Refuses("needs the attribute factors"));
    call.attributes["factors"] = "[2, -1]";
    const testing::OperatorRun run = op.Run(call);
    ASSERT_TRUE(run.ok) << ToString(run.findings.at(0));
    EXPECT_THAT(run.warnings, ElementsAre(HasSubstr("the tensors of x differ in rank")));
    EXPECT_EQ(run.workspaceBytes, (16U << 20) + 48);
    EXPECT_EQ(Fields(run), "count=2 inner.sign=-1 factors=2,-1 ");
    EXPECT_THAT(run["y"].Values<int64_t>(), ElementsAre(106));
    EXPECT_THAT(std::next(run.tensors.lower_bound("y"))->second.Values<int64_t>(), ElementsAre(95));
    EXPECT_THAT(run["total"].Values<int32_t>(), ElementsAre(42));

    call.outputShapes.emplace("total", testing::Extents{2});
    EXPECT_THAT([&] { op.Run(call); }, Refuses("changed in place, so it cannot be given a shape"));
    call.outputShapes.clear();

    // A changed header is seen, and its error is the cause.
    Add("math/sums/op_kernel/view.h", "#error a new mistake\n");
    EXPECT_THAT([&] { op.Run(call); }, Refuses("a new mistake"));
    Add("math/sums/op_kernel/view.h", "\n");
    call.attributes["mode"] = "stray";
    EXPECT_THAT([&] { op.Run(call); }, Refuses("chose the key 9, and the kernel has only 7, 8"));
    call.attributes["mode"] = "later";
    EXPECT_THAT([&] { op.Run(call); }, Refuses("the tiling function of Firsts failed with status 0x51"));
}

TEST_F(OpRepository, TheKeyChoosesATemplatesInstanceAndItsType) {
    Add("op_kernel/keys.h", R"(#include "ascendc/host_api/tiling/template_argument.h"
ASCENDC_TPL_ARGS_DECL(Probe, ASCENDC_TPL_DATATYPE_DECL(T, C_DT_FLOAT, C_DT_INT16, ASCENDC_TPL_INPUT(0)),
                      ASCENDC_TPL_UINT_DECL(kStep, 2, ASCENDC_TPL_UI_LIST, 10, 20, 30), ASCENDC_TPL_BOOL_DECL(kRaces, 0, 1));
ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_KERNEL_TYPE_SEL(ASCENDC_TPL_AIC_ONLY), ASCENDC_TPL_DATATYPE_SEL(T, C_DT_FLOAT),
                                     ASCENDC_TPL_UINT_SEL(kStep, ASCENDC_TPL_UI_LIST, 10), ASCENDC_TPL_BOOL_SEL(kRaces, 0)),
                ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_KERNEL_TYPE_SEL(ASCENDC_TPL_AIV_ONLY), ASCENDC_TPL_DATATYPE_SEL(T, C_DT_INT16),
                                     ASCENDC_TPL_UINT_SEL(kStep, ASCENDC_TPL_UI_LIST, 30), ASCENDC_TPL_BOOL_SEL(kRaces, 0, 1)), );
)");
    Add("op_host/probe.cpp", R"(#include "register/op_def_registry.h"
#include "../op_kernel/keys.h"
namespace ops {
struct Probe : OpDef {
    explicit Probe(const char* name) : OpDef(name) {
        Input("x").DataType({ge::DT_INT16});
        Output("y").DataType({ge::DT_INT16}).InitValue(ScalarVar(ScalarType::INT16, 1000)).OutputShapeDependOnCompute();
        Attr("step").Int();
        Attr("races").AttrType(OPTIONAL).Bool(false);
        AICore().AddConfig("ascend910b").SetTiling([](gert::TilingContext* context) {
            const int64_t step = *context->GetAttrs()->GetInt(0);
            ASCENDC_TPL_SEL_PARAM(context, context->GetInputDesc(0)->GetDataType(), step, *context->GetAttrs()->GetBool(1));
            return context->SetBlockDim(30 / step);
        });
    }
};
OP_ADD(Probe);
})");
    Add("op_kernel/probe.cpp", R"(#include "kernel_operator.h"
#include "keys.h"
template <typename T, int kStep, bool kRaces>
__global__ __aicore__ void probe(GM_ADDR x, GM_ADDR y, GM_ADDR shape, GM_ADDR workspace, GM_ADDR tiling) {
    AscendC::GlobalTensor<T> out;
    out.SetGlobalBuffer((__gm__ T*)y);
    out.SetValue(0, out.GetValue(0) + kStep + sizeof(T) + (g_coreType == AscendC::AIV ? 100 : 0));
    out.SetValue(3, 0);
    ((__gm__ uint64_t*)shape)[0] = 1;
    ((__gm__ uint64_t*)shape)[1] = 2;
    AscendC::LocalTensor<T> local(AscendC::TPosition::VECCALC, 0, 16);
    AscendC::Duplicate(local, T(1), 16);
    if (kRaces) { AscendC::Duplicate(local, T(2), 16); }
})");
    Add("op_kernel/CMakeLists.txt", "add_ops_compile_options(ALL OPTIONS --cce-auto-sync=off)\n");

    const testing::OperatorFolder op(repository.Path());
    testing::OperatorCall call;
    call.inputs.emplace("x", Array::Of<int16_t>(ge::DT_INT16, {1}, {0}));
    call.attributes["step"] = "30";
    EXPECT_THAT([&] { op.Run(call); }, Refuses("does not say what shape y has"));
    call.outputShapes.emplace("y", testing::Extents{3});
    const testing::OperatorRun run = op.Run(call);
    ASSERT_TRUE(run.ok) << ToString(run.findings.at(0));
    EXPECT_EQ(run.key, 6U + (2U << 8));
    EXPECT_THAT(run["y"].Values<int16_t>(), ElementsAre(1132, 1000));
    EXPECT_THAT(run.findings,
                ::testing::Contains(::testing::Field(&testing::Finding::message, HasSubstr("past the 6 bytes of y"))));

    call.attributes["races"] = "True";
    const testing::OperatorRun racing = op.Run(call);
    EXPECT_FALSE(racing.ok);
    EXPECT_EQ(racing["y"].Values<int16_t>().at(0), 1132);
    EXPECT_THAT(racing.findings,
                ::testing::Contains(::testing::Field(&testing::Finding::kind, testing::FindingKind::Race)));
    call.attributes["step"] = "20";
    EXPECT_THAT([&] { op.Run(call); }, Refuses("in no ASCENDC_TPL_ARGS_SEL"));

    // The tool outlives a crash of the host side long enough to name it.
    repository.Write("x.npy", Npy("<i2", "(1,)", "ab"));
    Add("op_host/crash.cpp", "#include <cstdlib>\nstatic const int kNever = (std::abort(), 0);\n");
    const ProcessResult crash = RunTool(repository, ". --input x=x.npy", "op");
    EXPECT_EQ(crash.status, 2);
    EXPECT_THAT(crash.err, HasSubstr("a constructor of the host side crashed"));
}

TEST(OpStorage, NzHoldsStripsOfWholeFractals) {
    // 2 matrices of 17 x 9 floats: 2 strips of 8 columns, each of 32 rows.
    std::vector<float> values(size_t{2} * 17 * 9);
    std::iota(values.begin(), values.end(), 1.0F);
    const Array array = Array::Of(ge::DT_FLOAT, {2, 17, 9}, values);
    EXPECT_THAT(folder::StorageExtents(array.shape, array.type, ge::FORMAT_FRACTAL_NZ), ElementsAre(2, 2, 2, 16, 8));
    const std::vector<uint8_t> stored = folder::ToStorage(array, ge::FORMAT_FRACTAL_NZ);
    const std::vector<float> words = Array{ge::DT_FLOAT, {}, stored}.Values<float>();
    EXPECT_EQ(words.at(8), 10);
    EXPECT_EQ(words.at(256), 9);
    EXPECT_EQ(words.at(257), 0);
    EXPECT_EQ(words.at(512 + 16 * 8 + 7), 17 * 9 + 16 * 9 + 8);
    EXPECT_EQ(folder::FromStorage(stored, array.shape, array.type, ge::FORMAT_FRACTAL_NZ).bytes, array.bytes);
}

TEST(OpStorage, Int4IsPackedLowNibbleFirst) {
    const Array array = Array::Of<int8_t>(ge::DT_INT4, {3}, {1, -2, 7});
    EXPECT_THAT(folder::ToStorage(array, ge::FORMAT_ND), ElementsAre(0xe1, 0x07));
    EXPECT_EQ(Compare(folder::FromStorage({0xe1, 0x07}, {3}, ge::DT_INT4, ge::FORMAT_ND),
                      Array::Of<int8_t>(ge::DT_INT8, {3}, {1, -2, 7}))
                  .wrong,
              0U);
}

TEST(OpCompare, TheToleranceFitsTheType) {
    const auto doubles = [](const std::vector<double>& values) {
        return Array::Of(ge::DT_DOUBLE, {static_cast<int64_t>(values.size())}, values);
    };
    const Array halves = Array::Of<uint16_t>(ge::DT_FLOAT16, {1, 3}, {0x3c00, 0x7c00, 0x7e00});
    EXPECT_EQ(Compare(halves, doubles({1.003, HUGE_VAL, NAN})).wrong, 0U);
    EXPECT_EQ(Compare(halves, doubles({1.005, -HUGE_VAL, 1})).wrong, 3U);
    EXPECT_EQ(Compare(Array::Of<float>(ge::DT_FLOAT, {2}, {1, 1}), doubles({1.0001, 1.001})).wrong, 1U);
    EXPECT_EQ(Compare(Array::Of<int64_t>(ge::DT_INT64, {1}, {INT64_MAX}),
                      Array::Of<int64_t>(ge::DT_INT64, {1}, {INT64_MAX - 1}))
                  .wrong,
              1U);
    EXPECT_THAT(Compare(halves, doubles({1, 2})).mismatch, HasSubstr("its shape is (1, 3), and should be (2)"));
}

}  // namespace
}  // namespace cubekit::test
