// Turns the packed words of GPTQ and AWQ checkpoints into the weights that Dequantised takes. Plain host code.
#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

#include "cubekit/base/integer.hpp"
#include "cubekit/host/matrix.hpp"

namespace cubekit {

enum class Packing : uint8_t {
    Gptq,    ///< qweight is [K bits / 32, N], and each zero point is stored less 1.
    GptqV2,  ///< The same, with zero points as they are.
    Awq,     ///< The GEMM kind, of 4 bits: qweight is [K, N / 8], and a word has its even columns first.
};

/// What a checkpoint says of one linear layer. In all packings qzeros is [K / G, N bits / 32].
struct PackedLayer {
    Packing packing = Packing::Gptq;
    uint32_t bits = 4;  ///< 4 or 8.
    uint32_t k = 0;     ///< The layer's inputs.
    uint32_t n = 0;
    uint32_t groupSize = 0;  ///< 0 where the checkpoint says -1.
    /// GPTQ's g_idx, the group of each input. Empty means that they are in order.
    std::vector<int32_t> groupOf{};
};

/// The checkpoint's scales, which are [K / G, N], go with it as they are.
struct RepackedLayer {
    std::vector<int8_t> weights;  ///< Signed, and stored [N, K]. Of two int4 values, the first has a byte's low bits.
    MatrixShape weightShape;      ///< In bytes.
    std::vector<float> zeros;     ///< Whole numbers, shifted as the weights are.
    MatrixShape tableShape;
    /// Empty unless g_idx reorders the inputs. Then column i of A must be the layer's input `inputOrder[i]`.
    std::vector<uint32_t> inputOrder;
};

namespace detail {

inline void ExpectOfLayer(bool condition, const std::string& otherwise) {
    if (!condition) {
        throw std::invalid_argument("cubekit cannot repack this layer: " + otherwise);
    }
}

/// The inputs sorted by their groups, which must each be full but for the last.
inline std::vector<uint32_t> InputsByGroup(const PackedLayer& layer) {
    std::vector<uint32_t> order(layer.k);
    std::iota(order.begin(), order.end(), 0);
    const std::vector<int32_t>& groupOf = layer.groupOf;
    if (groupOf.empty()) {
        return order;
    }
    ExpectOfLayer(groupOf.size() == layer.k,
                  "g_idx has " + std::to_string(groupOf.size()) + " entries, and K is " + std::to_string(layer.k));
    std::stable_sort(order.begin(), order.end(), [&](uint32_t x, uint32_t y) { return groupOf[x] < groupOf[y]; });
    for (uint32_t i = 0; i < layer.k; ++i) {
        if (const int64_t group = layer.groupSize != 0 ? i / layer.groupSize : 0; groupOf[order[i]] != group) {
            ExpectOfLayer(false, "the groups of g_idx do not have the layer's group size, from group " +
                                     std::to_string(std::min<int64_t>(group, groupOf[order[i]])) + " on");
        }
    }
    return order;
}

template <int = 0>
RepackedLayer RepackWords(const PackedLayer& layer, const uint32_t* qweight, size_t weightWords, const uint32_t* qzeros,
                          size_t zeroWords) {
    const bool isAwq = layer.packing == Packing::Awq;
    const uint32_t bits = layer.bits;
    ExpectOfLayer(layer.packing <= Packing::Awq, "there is no such packing");
    ExpectOfLayer(bits == 4 || (bits == 8 && !isAwq),
                  "its weights have " + std::to_string(bits) + " bits; GPTQ's must have 4 or 8, and AWQ's 4");
    const uint32_t perWord = 32 / bits;
    const uint32_t multipleK = isAwq ? 2 : perWord;
    ExpectOfLayer(layer.k % multipleK == 0 && layer.n % perWord == 0,
                  "K must be a multiple of " + std::to_string(multipleK) + ", and N of " + std::to_string(perWord));
    const uint32_t groups = layer.groupSize != 0 ? CeilDiv(layer.k, layer.groupSize) : 1;
    const auto expectWords = [&](const char* name, size_t given, uint64_t values) {
        ExpectOfLayer(given == values / perWord, std::string(name) + " has " + std::to_string(given) +
                                                     " words, and its shape needs " + std::to_string(values / perWord));
    };
    expectWords("qweight", weightWords, uint64_t{layer.k} * layer.n);
    expectWords("qzeros", zeroWords, uint64_t{groups} * layer.n);

    const uint32_t mask = (1U << bits) - 1;
    const uint32_t middle = 1U << (bits - 1);
    const auto alongN = [&](const uint32_t* words, uint64_t row, uint32_t column) {
        const uint32_t place = isAwq ? column % 8 / 2 + column % 2 * 4 : column % perWord;
        return words[(row * layer.n + column) / perWord] >> place * bits & mask;
    };
    const auto alongK = [&](uint32_t row, uint32_t column) {
        return qweight[uint64_t{row / perWord} * layer.n + column] >> row % perWord * bits & mask;
    };
    const uint32_t perByte = 8 / bits;
    RepackedLayer result{{}, {layer.n, layer.k / perByte}, {}, {groups, layer.n}, InputsByGroup(layer)};
    result.weights.reserve(result.weightShape.Elements());
    for (uint32_t column = 0; column < layer.n; ++column) {
        for (uint32_t first = 0; first < layer.k; first += perByte) {
            uint32_t byte = 0;
            for (uint32_t i = 0; i < perByte; ++i) {
                const uint32_t row = result.inputOrder[first + i];
                byte |= ((isAwq ? alongN(qweight, row, column) : alongK(row, column)) ^ middle) << i * bits;
            }
            result.weights.push_back(static_cast<int8_t>(byte));
        }
    }
    for (uint32_t group = 0; group < groups; ++group) {
        for (uint32_t column = 0; column < layer.n; ++column) {
            const uint32_t zero = (alongN(qzeros, group, column) + (layer.packing == Packing::Gptq ? 1 : 0)) & mask;
            result.zeros.push_back(static_cast<float>(zero) - static_cast<float>(middle));
        }
    }
    if (std::is_sorted(result.inputOrder.begin(), result.inputOrder.end())) {
        result.inputOrder.clear();
    }
    return result;
}
CUBEKIT_BUILT_ONCE(RepackWords);

}  // namespace detail

/// The arguments are contiguous containers of 32-bit words. Throws std::invalid_argument if they do not suit the layer.
template <class Weights, class Zeros>
RepackedLayer Repack(const PackedLayer& layer, const Weights& qweight, const Zeros& qzeros) {
    const auto words = [](const auto* data) {
        static_assert(sizeof(*data) == 4 && std::is_integral_v<std::decay_t<decltype(*data)>>,
                      "cubekit: packed weights are int32_t or uint32_t");
        return reinterpret_cast<const uint32_t*>(data);
    };
    return detail::RepackWords(layer, words(std::data(qweight)), std::size(qweight), words(std::data(qzeros)),
                               std::size(qzeros));
}

}  // namespace cubekit
