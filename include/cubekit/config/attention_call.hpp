// The record to which every request for attention lowers. It is plain data, and reaches the kernel by value.
#pragma once

#include <cstdint>

#include "cubekit/base/data_type.hpp"
#include "cubekit/base/integer.hpp"

namespace cubekit {

inline constexpr uint32_t kMaxHeadSize = 256;

/// In a paged cache, `batch` counts the pages and `length` the keys of one.
struct HeadsShape {
    uint32_t batch = 0;
    uint32_t heads = 0;
    uint32_t length = 0;
    uint32_t size = 0;  ///< Of one head of one token. Those elements are always adjacent.

    CUBEKIT_HOST_DEVICE constexpr bool IsEmpty() const { return batch == 0 || heads == 0 || length == 0 || size == 0; }
};

/// In elements.
struct HeadsStrides {
    uint64_t batch = 0;
    uint64_t head = 0;
    uint64_t token = 0;
};

/// Of a dense [batch, heads, length, size].
constexpr HeadsStrides HeadMajorStrides(HeadsShape shape) {
    const uint64_t head = uint64_t{shape.length} * shape.size;
    return {head * shape.heads, head, shape.size};
}

/// Of a dense [batch, length, heads, size].
constexpr HeadsStrides TokenMajorStrides(HeadsShape shape) {
    const uint64_t token = uint64_t{shape.heads} * shape.size;
    return {token * shape.length, shape.size, token};
}

/// Q, K, V or the output.
struct HeadsOperand {
    static constexpr uint32_t kElementBytes = 2;

    uint64_t address = 0;
    HeadsShape shape{};
    HeadsStrides strides{};

    CUBEKIT_HOST_DEVICE constexpr uint64_t At(uint32_t entry, uint32_t head, uint32_t token) const {
        return address + (entry * strides.batch + head * strides.head + token * strides.token) * kElementBytes;
    }
};

/// How long the sequences of a batch are, and where each lies.
struct SequenceLengths {
    enum class Kind : uint8_t {
        Full,    ///< Each fills its entry of the batch. There is no list.
        Padded,  ///< Each starts its own entry of the batch.
        Packed,  ///< They lie end to end in a batch of one.
    };

    Kind kind = Kind::Full;
    uint64_t address = 0;  ///< Of an int32_t for each sequence.
    uint32_t count = 0;
    bool isCumulative = false;  ///< Each value is the sum of the lengths up to its own.

    CUBEKIT_HOST_DEVICE constexpr bool HasList() const { return kind != Kind::Full; }
    CUBEKIT_HOST_DEVICE constexpr bool IsPacked() const { return kind == Kind::Packed; }
};

/// A row of int32_t page numbers for each sequence.
struct PageTable {
    bool isUsed = false;
    uint64_t address = 0;
    uint32_t rows = 0;
    uint32_t columns = 0;
    uint64_t pitch = 0;
};

/// The keys from `begin` up to `end`.
struct KeyRange {
    uint32_t begin = 0;
    uint32_t end = 0;

    CUBEKIT_HOST_DEVICE constexpr uint32_t Count() const { return end - begin; }
};

/// A query's position is counted among the keys, so that the last query is at the last key.
struct AttentionMask {
    bool isCausal = false;  ///< A query sees no key after its position.
    uint32_t window = 0;    ///< Unless it is 0, a query sees only keys that are less than so far from its position.

    /// The keys that some query sees, of those at the positions from `first` to `last`.
    CUBEKIT_HOST_DEVICE constexpr KeyRange SeenBy(int64_t first, int64_t last, uint32_t keys) const {
        const int64_t begin = window != 0 ? first - window + 1 : 0;
        const int64_t end = isCausal ? last + 1 : window != 0 ? last + window : keys;
        return {static_cast<uint32_t>(detail::Min(detail::Max(begin, 0), keys)),
                static_cast<uint32_t>(detail::Min(detail::Max(end, 0), keys))};
    }
};

/// out = softmax(scale q k^T, masked) v, for each sequence and head.
struct AttentionCall {
    DataType type = DataType::None;
    HeadsOperand q{};
    HeadsOperand k{};
    HeadsOperand v{};
    HeadsOperand out{};
    float scale = 1;
    AttentionMask mask{};
    SequenceLengths queryLengths{};
    SequenceLengths keyLengths{};
    PageTable pageTable{};

    CUBEKIT_HOST_DEVICE constexpr uint32_t Sequences() const {
        return queryLengths.IsPacked() ? queryLengths.count : q.shape.batch;
    }

    /// The query heads that share a head of keys.
    CUBEKIT_HOST_DEVICE constexpr uint32_t GroupHeads() const { return q.shape.heads / k.shape.heads; }

    /// The most keys that a sequence has room for.
    CUBEKIT_HOST_DEVICE constexpr uint64_t KeyCapacity() const {
        return uint64_t{pageTable.isUsed ? pageTable.columns : 1} * k.shape.length;
    }
};

}  // namespace cubekit
