// Reads the lengths of a batch's sequences from GM, one sequence after another.
#pragma once

#include <cstdint>

#include "cubekit/base/call_site.hpp"
#include "cubekit/config/attention_call.hpp"
#include "cubekit/layout/basic_api.hpp"
#include "cubekit/layout/element.hpp"

namespace cubekit::detail {

/// Where the queries of a sequence lie, or its keys unless they are paged.
struct TokenSpan {
    uint32_t entry = 0;  ///< Of the batch.
    uint32_t start = 0;
    uint32_t length = 0;
};

struct Sequence {
    uint32_t index = 0;
    TokenSpan queries{};
    TokenSpan keys{};

    /// Among the keys. It is negative for the first queries where those outnumber the keys.
    CUBEKIT_HOST_DEVICE constexpr int64_t PositionOf(uint32_t query) const {
        return int64_t{query} + keys.length - queries.length;
    }
};

/// It stops the kernel at a length that is negative, or for which the operand has no room.
class SequenceWalk {
public:
    CUBEKIT_DEVICE explicit SequenceWalk(const AttentionCall& call) : call_(call) { Read(); }

    CUBEKIT_DEVICE bool IsDone() const { return sequence_.index >= call_.Sequences(); }
    CUBEKIT_DEVICE const Sequence& Current() const { return sequence_; }

    CUBEKIT_DEVICE void Advance() {
        ++sequence_.index;
        Read();
    }

private:
    CUBEKIT_DEVICE void Read() {
        if (!IsDone()) {
            sequence_.queries = Next(call_.queryLengths, call_.q.shape.length, queriesSoFar_, true);
            sequence_.keys = Next(call_.keyLengths, static_cast<uint32_t>(call_.KeyCapacity()), keysSoFar_, false);
        }
    }

    CUBEKIT_DEVICE TokenSpan Next(const SequenceLengths& lengths, uint32_t capacity, int64_t& soFar,
                                  bool isOfQueries) const {
        const uint32_t index = sequence_.index;
        if (!lengths.HasList()) {
            return {index, 0, capacity};
        }
        CUBEKIT_WORKS_ON("list of lengths");
        const auto start = static_cast<uint32_t>(lengths.IsPacked() ? soFar : 0);
        const int64_t value = TensorAt<int32_t>(lengths.address).GetValue(index);
        const int64_t least = lengths.isCumulative ? soFar : 0;
        const int64_t most = least + (capacity - start);
        if (value < least || value > most) {
            AscendC::printf("cubekit: the %s %s of sequence %u is %lld, outside %lld to %lld\n",
                            isOfQueries ? "query" : "key", lengths.isCumulative ? "end" : "length", index, value, least,
                            most);
            AscendC::Trap();
        }
        soFar += value - least;
        return {lengths.IsPacked() ? 0 : index, start, static_cast<uint32_t>(value - least)};
    }

    const AttentionCall& call_;
    Sequence sequence_;
    int64_t queriesSoFar_ = 0;
    int64_t keysSoFar_ = 0;
};

}  // namespace cubekit::detail
