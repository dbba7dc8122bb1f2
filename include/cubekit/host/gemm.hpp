// The front door: C = A B + bias in one call.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/config/get_mm_config.hpp"
#include "cubekit/host/device.hpp"
#include "cubekit/host/launch.hpp"
#include "cubekit/kernel/basic_matmul.hpp"
#include "cubekit/tiler/tiler.hpp"

namespace cubekit {
namespace detail {

template <class T>
Storage StorageOf(const MatrixView<T>& view) {
    return {kDataTypeOf<std::remove_const_t<T>>, view.transposed, view.pitch, view.format};
}

inline Status CheckShapes(MatrixShape a, MatrixShape b, MatrixShape c) {
    if (a.columns != b.rows) {
        return {Rule::InnerExtents, {a.columns, b.rows}};
    }
    if (c.rows != a.rows) {
        return {Rule::OutputRows, {a.rows, c.rows}};
    }
    return c.columns != b.columns ? Status{Rule::OutputColumns, {b.columns, c.columns}} : Status{};
}

/// A `Bias` of void means none.
template <const MatmulConfig& Config, class ArchTag, class A, class B, class C, class Bias>
Status QueueGemm(const Stream& stream, const MatrixView<A>& a, const MatrixView<B>& b, const MatrixView<C>& c,
                 const MatrixView<Bias>& bias, const PlanRequest& request) {
    using Kernel =
        DefaultMatmul<Config, MatrixType<std::remove_const_t<A>, Order::Dynamic>,
                      MatrixType<std::remove_const_t<B>, Order::Dynamic>, C, std::remove_const_t<Bias>, ArchTag>;
    static_assert(std::is_void_v<Bias> || kDataTypeOf<std::remove_const_t<Bias>> != DataType::None,
                  "cubekit: a bias is float, half or int32_t");
    if (const Status status = CheckShapes(a.shape, b.shape, c.shape); !status) {
        return status;
    }
    const bool isBiasRow =
        bias.shape.rows == 1 && bias.shape.columns == c.shape.columns && (!bias.transposed || bias.pitch <= 1);
    if (!std::is_void_v<Bias> && !isBiasRow) {
        return {Rule::BiasExtent, {c.shape.columns, bias.shape.rows, bias.shape.columns}};
    }
    const Problem problem{{a.shape.rows, b.shape.columns, a.shape.columns},
                          StorageOf(a),
                          StorageOf(b),
                          StorageOf(c),
                          StorageOf(bias).type};
    const Planned planned = MakePlan(Config, problem, stream.chip, request);
    if (!planned.status) {
        return planned.status;
    }
    return Launch<Kernel>(stream, {planned.plan, AddressOf(a), AddressOf(b), AddressOf(c), AddressOf(bias)});
}

inline Status ThenSynchronize(const Status& queued, const Device& device) {
    return queued ? Synchronize(device.GetStream()) : queued;
}

}  // namespace detail

/// Queues C = A B on the caller's stream. The tiler chooses whatever the config and `request` leave open.
template <const MatmulConfig& Config = CFG_DYNAMIC, class ArchTag = DefaultArch, class A, class B, class C>
Status Gemm(const Stream& stream, const MatrixView<A>& a, const MatrixView<B>& b, const MatrixView<C>& c,
            const PlanRequest& request = {}) {
    return detail::QueueGemm<Config, ArchTag>(stream, a, b, c, MatrixView<void>{}, request);
}

/// Queues C = A B + bias. The bias is one row, and is added to every row.
template <const MatmulConfig& Config = CFG_DYNAMIC, class ArchTag = DefaultArch, class A, class B, class C, class Bias>
Status Gemm(const Stream& stream, const MatrixView<A>& a, const MatrixView<B>& b, const MatrixView<C>& c,
            const MatrixView<Bias>& bias, const PlanRequest& request = {}) {
    return detail::QueueGemm<Config, ArchTag>(stream, a, b, c, bias, request);
}

/// C = A B. Returns when C is complete.
template <const MatmulConfig& Config = CFG_DYNAMIC, class ArchTag = DefaultArch, class A, class B, class C>
Status Gemm(const Device& device, const MatrixView<A>& a, const MatrixView<B>& b, const MatrixView<C>& c,
            const PlanRequest& request = {}) {
    return detail::ThenSynchronize(Gemm<Config, ArchTag>(device.GetStream(), a, b, c, request), device);
}

/// C = A B + bias. Returns when C is complete.
template <const MatmulConfig& Config = CFG_DYNAMIC, class ArchTag = DefaultArch, class A, class B, class C, class Bias>
Status Gemm(const Device& device, const MatrixView<A>& a, const MatrixView<B>& b, const MatrixView<C>& c,
            const MatrixView<Bias>& bias, const PlanRequest& request = {}) {
    return detail::ThenSynchronize(Gemm<Config, ArchTag>(device.GetStream(), a, b, c, bias, request), device);
}

}  // namespace cubekit
