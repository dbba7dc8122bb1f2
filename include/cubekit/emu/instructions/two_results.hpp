// TwoResults.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "cubekit/emu/instructions/lanes.hpp"
#include "cubekit/emu/isa/vector_pairs.hpp"

namespace cubekit::detail::emu {

inline void Describe(const TwoResults& op, const Datapath& /*core*/, Description& description) {
    DescribeVector(op.name, op.type, 2 * uint64_t{op.count}, description);
    const uint64_t bytes = BytesOf(op.type, op.count);
    const LaneOrder order{op.kind == TwoResults::Kind::WideProduct ? Sharing::Free : Sharing::Apart};
    if (op.hasOneSource) {
        description.Add("src", Use::Read, op.src[0], {2 * bytes}, 0, order);
    } else {
        description.Add("src0", Use::Read, op.src[0], {bytes}, 0, order);
        description.Add("src1", Use::Read, op.src[1], {bytes}, 0, order);
    }
    description.Add("dst0", Use::Write, op.dst[0], {bytes});
    description.Add("dst1", Use::Write, op.dst[1], {bytes});
}

inline void Execute(const TwoResults& op, Datapath& core) {
    const uint64_t size = BytesOf(op.type);
    const uint64_t bytes = size * op.count;
    uint8_t* sources = core.Scratch(4 * bytes);
    uint8_t* results = sources + 2 * bytes;
    std::memcpy(sources, core.Bytes(op.src[0]), bytes);
    std::memcpy(sources + bytes, core.Bytes(op.src[1]), bytes);
    for (uint64_t at = 0; at < bytes; at += size) {
        if (op.kind == TwoResults::Kind::Interleave) {
            std::memcpy(results + 2 * at, sources + at, size);
            std::memcpy(results + 2 * at + size, sources + bytes + at, size);
        } else if (op.kind == TwoResults::Kind::DeInterleave) {
            std::memcpy(results + at, sources + 2 * at, size);
            std::memcpy(results + bytes + at, sources + 2 * at + size, size);
        } else {
            const auto factor = [&](const uint8_t* element) {
                return static_cast<uint64_t>(op.type == DataType::I32 ? Element<DataType::I32>::Load(element)
                                                                      : Element<DataType::U32>::Load(element));
            };
            const uint64_t product = factor(sources + at) * factor(sources + bytes + at);
            StoreBits(results + at, static_cast<uint32_t>(product));
            StoreBits(results + bytes + at, static_cast<uint32_t>(product >> 32));
        }
    }
    std::memcpy(core.Bytes(op.dst[0]), results, bytes);
    std::memcpy(core.Bytes(op.dst[1]), results + bytes, bytes);
}

inline void Spread(const TwoResults& op, Datapath& core, const Description& /*description*/) {
    if (op.kind != TwoResults::Kind::WideProduct) {
        Execute(op, core);
        return;
    }
    const uint64_t size = BytesOf(op.type);
    for (uint64_t at = 0; at < size * op.count; at += size) {
        const uint8_t* a = core.Bytes(op.src[0]) + at;
        const uint8_t* b = core.Bytes(op.src[1]) + at;
        const uint8_t origin = std::max(*std::max_element(a, a + size), *std::max_element(b, b + size));
        std::memset(core.Bytes(op.dst[0]) + at, origin, size);
        std::memset(core.Bytes(op.dst[1]) + at, origin, size);
    }
}

}  // namespace cubekit::detail::emu
