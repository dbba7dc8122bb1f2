// The front door of attention: out = softmax(scale Q K^T, masked) V in one call, on A2, A3 and the 950.
// docs/attention.md describes it.
//
// Like Gemm, it runs on a Device or a Stream, and may be given a workspace. On a stream it needs one, which must stay
// until the stream is done; with Workspace::Query() nothing is queued.
#pragma once

#include <cmath>
#include <optional>
#include <type_traits>

#include "cubekit/host/attention_call.hpp"
#include "cubekit/host/heads_view.hpp"

namespace cubekit {

struct AttentionOptions {
    AttentionMask mask{};
    std::optional<float> scale{};    ///< Without it, 1 / sqrt(head size).
    SequenceLengths queryLengths{};  ///< From PaddedLengths or PackedLengths. They are the output's too.
    SequenceLengths keyLengths{};
    PageTable pageTable{};  ///< From PagesIn.
    AttentionTiling tiling{};
};

/// The record that a call with these arguments lowers to.
template <class Q, class K, class V, class T>
AttentionCall DescribeAttention(const HeadsView<Q>& q, const HeadsView<K>& k, const HeadsView<V>& v,
                                const HeadsView<T>& out, const AttentionOptions& options = {}) {
    static_assert(std::is_same_v<T, half> || std::is_same_v<T, bfloat16_t>,
                  "cubekit: the output of attention is half or bfloat16_t, and not const");
    static_assert(
        std::is_same_v<const Q, const T> && std::is_same_v<const K, const T> && std::is_same_v<const V, const T>,
        "cubekit: Q, K, V and the output of attention have one element type");
    const auto operandOf = [](const auto& view) {
        return HeadsOperand{reinterpret_cast<uint64_t>(view.data), view.shape, view.strides};
    };
    const float scale = options.scale.value_or(1 / std::sqrt(static_cast<float>(detail::Max(q.shape.size, 1))));
    return {kDataTypeOf<T>, operandOf(q), operandOf(k),         operandOf(v),       operandOf(out),
            scale,          options.mask, options.queryLengths, options.keyLengths, options.pageTable};
}

template <class ArchTag = DefaultArch, class Q, class K, class V, class T, class Modifier = PlainScores>
Status Attention(const GemmTarget& target, const HeadsView<Q>& q, const HeadsView<K>& k, const HeadsView<V>& v,
                 const HeadsView<T>& out, const AttentionOptions& options = {}, const Modifier& modifier = {}) {
    return detail::RunAttentionAs<T, ArchTag>(target, DescribeAttention(q, k, v, out, options), options.tiling,
                                              modifier, nullptr);
}

template <class ArchTag = DefaultArch, class Q, class K, class V, class T, class Modifier = PlainScores>
Status Attention(const GemmTarget& target, const HeadsView<Q>& q, const HeadsView<K>& k, const HeadsView<V>& v,
                 const HeadsView<T>& out, Workspace& workspace, const AttentionOptions& options = {},
                 const Modifier& modifier = {}) {
    return detail::RunAttentionAs<T, ArchTag>(target, DescribeAttention(q, k, v, out, options), options.tiling,
                                              modifier, &workspace);
}

}  // namespace cubekit
