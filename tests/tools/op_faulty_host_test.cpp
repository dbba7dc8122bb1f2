// `cubekit op` on an operator whose host side has the fault that its attribute names.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "cubekit/host/format.hpp"
#include "tests/tools/tool_test.hpp"

namespace cubekit::test {
namespace {

using ::testing::HasSubstr;

constexpr const char* kFaultyHost = R"(#include <cstdio>
#include "register/op_def_registry.h"
#include "register/tilingdata_base.h"
namespace optiling {
enum Axis { kRows, kColumns, kAxes };
BEGIN_TILING_DATA_DEF(CopyTiling)
TILING_DATA_FIELD_DEF_ARR(int32_t, kAxes, extents);
TILING_DATA_FIELD_DEF(int32_t, count);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Copy, CopyTiling)
}
template <class Context> static bool Has(Context* context, const std::string& fault) { return context->GetAttrs()->GetStr(0) == fault; }
namespace ops {
struct Copy : OpDef {
    explicit Copy(const char* name) : OpDef(name) {
        Input("x").ParamType(DYNAMIC).DataType({ge::DT_FLOAT16});
        Output("y").ParamType(DYNAMIC).DataType({ge::DT_FLOAT16});
        Attr("fault").AttrType(OPTIONAL).String("none");
        SetInferShape([](gert::InferShapeContext* context) {
            for (size_t i = 0; i < context->GetComputeNodeOutputNum() && !Has(context, "no_shape"); ++i) {
                *context->GetOutputShape(i) = Has(context, "scalar") ? gert::Shape() : *context->GetInputShape(i);
            }
            return ge::GRAPH_SUCCESS;
        });
        SetInferDataType([](gert::InferDataTypeContext* context) {
            return context->SetOutputDataType(0, Has(context, "type") ? ge::DT_INT32 : ge::DT_FLOAT16);
        });
        AICore().AddConfig("ascend910b").SetTiling([](gert::TilingContext* context) {
            std::printf("tiling\n");
            if (Has(context, "exit")) { std::exit(0); }
            if (Has(context, "abort")) { std::abort(); }
            if (Has(context, "throw")) { throw "bad shape"; }
            optiling::CopyTiling tiling;
            tiling.set_count(context->GetComputeNodeOutputNum());
            tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
            if (!Has(context, "no_size")) { context->GetRawTilingData()->SetDataSize(tiling.GetDataSize()); }
            return context->SetBlockDim(1);
        });
    }
};
OP_ADD(Copy);
})";

constexpr const char* kCopyKernel = R"(#include "kernel_operator.h"
#include "kernel_operator_list_tensor_intf.h"
extern "C" __global__ __aicore__ void copy(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR data) {
    GET_TILING_DATA(tiling, data);
    AscendC::printf("kernel\n");
    for (int i = 0; i < tiling.count * 2; ++i) {
        AscendC::GlobalTensor<half> from, to;
        from.SetGlobalBuffer(AscendC::ListTensorDesc(x).GetDataPtr<half>(i / 2));
        to.SetGlobalBuffer(AscendC::ListTensorDesc(y).GetDataPtr<half>(i / 2));
        to.SetValue(i % 2, from.GetValue(i % 2));
    }
})";

// One test, so that the operator is built once.
TEST(OpFaultyHost, NoFaultPassesInSilence) {
    const TemporaryFolder folder;
    setenv("CUBEKIT_CACHE", (folder.Path() / ".cache").c_str(), 1);
    std::filesystem::create_directory(folder.Path() / "op_host");
    std::filesystem::create_directory(folder.Path() / "op_kernel");
    folder.Write("op_host/copy.cpp", kFaultyHost);
    folder.Write("op_kernel/copy.cpp", kCopyKernel);
    const std::string oneAndTwo = RawBytes<uint16_t>({0x3c00, 0x4000});
    folder.Write("x.npy", Npy("<f2", "(2,)", oneAndTwo));
    folder.Write("bits.npy", Npy("<u2", "(2,)", oneAndTwo));
    const auto run = [&](const std::string& flags) { return RunTool(folder, ". --input x=x.npy " + flags, "op"); };

    struct Case {
        const char* fault;
        int status;
        const char* words;
    };
    for (const Case& each : {Case{"none", 0, R"("count":1)"},
                             {"no_shape", 0, R"("checked":2)"},
                             {"scalar", 1, "its shape is (), and should be (2)"},
                             {"type", 0, "Copy infers int32 for y"},
                             {"no_size", 1, "wrote past the 0 bytes that it gave SetDataSize"},
                             {"exit", 2, "the tiling function called exit"},
                             {"abort", 2, "the tiling function crashed"},
                             {"throw", 2, "threw an exception: bad shape"}}) {
        const ProcessResult result = run(fmt::format("--expect y=x.npy --json --attr fault={}", each.fault));
        EXPECT_EQ(result.status, each.status) << each.fault << result.err;
        EXPECT_TRUE(nlohmann::json::accept(result.out)) << result.out;
        EXPECT_THAT(result.out, HasSubstr(each.words));
    }

    EXPECT_EQ(run("--expect y=bits.npy --dtype y=float16").status, 0);
    // Saving a list's first tensor does not shorten the list.
    EXPECT_THAT(run("--input x=x.npy --output y=first.npy").out, HasSubstr("count = 2"));
    EXPECT_THAT(run("--input x=x.npy --expect y=x.npy").err, HasSubstr("only the 1 tensors that are expected"));
}

}  // namespace
}  // namespace cubekit::test
