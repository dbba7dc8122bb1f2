// The kernels of A2's published rows.
#include <stdexcept>

#include "benchmarks/attention_workloads.hpp"
#include "benchmarks/published_products.hpp"

namespace cubekit::calibration {
namespace {

bool Has(const Row& row, const char* word) { return row.Text("switches").find(word) != std::string::npos; }

PlanRequest RequestOf(const Row& row) {
    if (row["base_m"] == 0) {
        return {};
    }
    PlanRequest request{{row["cores"],
                         {row["single_m"] / std::max(row["sample"], 1U), row["single_n"], 0},
                         {row["base_m"], row["base_n"], row["base_k"]}},
                        Switches{}};
    Tiling& tiling = request.tiling;
    // A published step may be longer than K.
    const auto steps = [&](const char* column) {
        return std::min(row[column], detail::CeilDiv(row["k"], row["base_k"]));
    };
    tiling.stepKa = steps("step_ka");
    tiling.stepKb = steps("step_kb");
    tiling.depthA1 = std::min(row["depth_a1"], 2 * tiling.stepKa);
    tiling.depthB1 = std::min(row["depth_b1"], 2 * tiling.stepKb);
    tiling.stepM = tiling.stepN = 1;
    tiling.swizzle = {static_cast<uint32_t>(row.Text("swizzle")[0] - '0'),
                      static_cast<SwizzleDirection>(row.Text("swizzle")[2] - '0')};
    request.switches->kind = row.Text("template") == "norm" ? MatmulTemplate::Norm : MatmulTemplate::Mdl;
    request.switches->unitFlag = row["unit_flag"] != 0;
    request.switches->kReorder = Has(row, "k_reorder");
    request.switches->preload = Has(row, "preload_n") ? Preload::N : Preload::None;
    request.schedule = Schedule{};
    request.schedule->prefetches = row.Text("template") == "prefetching";
    return request;
}

/// bfloat16 takes the same time as half.
template <class InA, class InB>
Status Multiply(const Row& row) {
    const Device device;
    const uint32_t m = row["m"] / std::max(row["sample"], 1U);
    const uint32_t n = row["n"];
    const uint32_t k = row["k"];
    const Matrix<uint8_t> bytesOfA({m, static_cast<uint32_t>(BytesOf(kDataTypeOf<InA>, k))});
    const Matrix<uint8_t> bytesOfB({n, static_cast<uint32_t>(BytesOf(kDataTypeOf<InB>, k))});
    const MatrixView<InA> a{reinterpret_cast<InA*>(bytesOfA.data), {m, k}};
    const MatrixView<InB> b{reinterpret_cast<InB*>(bytesOfB.data), {k, n}, 0, row["trans_b"] != 0};
    const Matrix<float> wide({m, n});
    const Matrix<half> narrow({m, n});
    GemmOptions options(RequestOf(row));
    if (row["base_m"] != 0) {
        options.nd2nz = row.Text("kernel") == "nd2nz" ? Nd2Nz::B : Nd2Nz::None;
    }
    if constexpr (!std::is_same_v<InA, InB>) {
        const Matrix<half> scales({1, n});
        const Matrix<half> zeros({1, n});
        options.weightMethod = WeightMethod::Dequantise;
        return Gemm(device, a, Dequantised(b, scales, zeros), narrow, options);
    } else if constexpr (std::is_same_v<InA, half>) {
        return row.Text("c_type") == "fp32" ? Gemm(device, a, b, wide, options) : Gemm(device, a, b, narrow, options);
    } else {
        const Matrix<float> rows({m, 1});
        const Matrix<float> columns({1, n});
        return Gemm(device, a, b, Store(narrow, Acc{} * PerColumn(columns) * PerRow(rows)), options);
    }
}

Status MultiplyInTypes(const Row& row) {
    return row.Text("kernel") == "weight_only" ? Multiply<half, AscendC::int4b_t>(row)
           : row.Text("type") == "int8"        ? Multiply<int8_t, int8_t>(row)
                                               : Multiply<half, half>(row);
}

}  // namespace

void LaunchOnA2(const Row& row) {
    if (row["heads"] != 0) {
        const uint32_t heads = row["heads"] / std::max(row["sample"], 1U);
        benchmarks::attention::LaunchAttention<AtlasA2>({{{row["groups"], row["m"], row["n"]}},
                                                         heads,
                                                         row["key_heads"],
                                                         row["k"],
                                                         AttentionMask{Has(row, "causal")},
                                                         Has(row, "paged") ? 128U : 0U});
    } else if (row["k"] == 0) {
        (row["passes"] != 0 ? Read : Transform)(row);
    } else if (row["vector_cores"] != 0) {
        (row.Text("type") == "int8"   ? MultiplyByHand<MatrixType<int8_t, Order::Dynamic>>
         : row.Text("type") == "int4" ? MultiplyByHand<MatrixType<AscendC::int4b_t, Order::Dynamic>>
                                      : MultiplyByHand<MatrixType<half, Order::Dynamic>>)(row);
    } else if (const Status status = MultiplyInTypes(row); !status) {
        throw std::runtime_error(row.Text("id") + ": " + ToString(status));
    }
}

}  // namespace cubekit::calibration
