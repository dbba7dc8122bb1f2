// What the host functions of the high-level calls share. They answer for A2 and A3, but where they ask
// HostHasRegisters.
#pragma once

#include <cstdint>
#include <cstdio>

#include "cubekit/ascendc/advanced/temporary_sizes.hpp"
#include "cubekit/ascendc/emulated/language.hpp"
#include "cubekit/ascendc/graph/tensor.h"
#include "cubekit/ascendc/tiling/platform/platform_ascendc.h"

namespace cubekit::detail::emu::adv {

/// Whether the calls of the chip that is emulated loop over registers.
inline bool HostHasRegisters() {
    return (IsInKernel() ? ChipIsa() : isa::InstructionSetOf(CurrentChip()->architecture.npuArch)).tensorCallsLoop;
}

/// Says why on standard error, and returns false.
inline bool Decline(const char* call, const char* reason) {
    std::fprintf(stderr, "cubekit: %s: %s\n", call, reason);
    return false;
}

/// A size that no type has is reported, and answered as that of float.
inline uint32_t TypeSize(uint32_t bytes, const char* call = __builtin_FUNCTION()) {
    const bool isValid = bytes == 1 || bytes == 2 || bytes == 4 || bytes == 8;
    return isValid || Decline(call, "the size of a type must be 1, 2, 4 or 8") ? bytes : uint32_t{sizeof(float)};
}

/// An axis that the shape lacks is reported, and counts as 0.
inline uint32_t ExtentOf(const ge::Shape& shape, size_t axis, const char* call = __builtin_FUNCTION()) {
    const bool exists = axis < shape.GetDimNum() || Decline(call, "the shape has too few axes");
    return exists ? static_cast<uint32_t>(Max<int64_t>(shape.GetDim(axis), 0)) : 0;
}

/// Of all the axes but the last `dropped`.
inline uint64_t ElementsOf(const ge::Shape& shape, size_t dropped = 0) {
    uint64_t elements = 1;
    for (size_t axis = 0; axis + dropped < shape.GetDimNum(); ++axis) {
        elements *= ExtentOf(shape, axis);
    }
    return elements;
}

/// A shape as rows of its last axis.
inline uint32_t RowsOf(const ge::Shape& shape) { return static_cast<uint32_t>(ElementsOf(shape, 1)); }
inline uint32_t ColumnsOf(const ge::Shape& shape) {
    return shape.GetDimNum() == 0 ? 1 : ExtentOf(shape, shape.GetDimNum() - 1);
}

inline uint32_t LeastOf(TemporarySize size) { return static_cast<uint32_t>(Min(size.least, UINT32_MAX)); }
inline uint32_t MostOf(TemporarySize size) { return LeastOf(Exactly(Max(size.most, size.least))); }

inline bool Answer(TemporarySize size, uint32_t& maxValue, uint32_t& minValue) {
    maxValue = MostOf(size);
    minValue = LeastOf(size);
    return true;
}

}  // namespace cubekit::detail::emu::adv

namespace AscendC {

using TensorShape = ge::Shape;
using TensorDataType = ge::DataType;

}  // namespace AscendC

// These define queries. `Parameters` stand in parentheses, and the rest is a TemporarySize that is made of them.
#define CUBEKIT_QUERY_LIST(...) __VA_ARGS__

/// Get<Name>MaxMinTmpSize, whose last two parameters receive the answer.
#define CUBEKIT_RANGE_QUERY(Name, Parameters, ...)                                                                \
    inline void Get##Name##MaxMinTmpSize(CUBEKIT_QUERY_LIST Parameters, uint32_t& maxValue, uint32_t& minValue) { \
        using namespace ::cubekit::detail::emu::adv;                                                              \
        Answer(__VA_ARGS__, maxValue, minValue);                                                                  \
    }

/// Get<Name>MaxTmpSize and Get<Name>MinTmpSize.
#define CUBEKIT_END_QUERIES(Name, Parameters, ...)     \
    inline uint32_t Get##Name##MaxTmpSize Parameters { \
        using namespace ::cubekit::detail::emu::adv;   \
        return MostOf(__VA_ARGS__);                    \
    }                                                  \
    inline uint32_t Get##Name##MinTmpSize Parameters { \
        using namespace ::cubekit::detail::emu::adv;   \
        return LeastOf(__VA_ARGS__);                   \
    }

#define CUBEKIT_ALL_QUERIES(Name, Parameters, ...)     \
    CUBEKIT_RANGE_QUERY(Name, Parameters, __VA_ARGS__) \
    CUBEKIT_END_QUERIES(Name, Parameters, __VA_ARGS__)

/// Get<Name>TmpBufferFactorSize: the space is `factor` times the source's size, and `extra` bytes.
#define CUBEKIT_FACTOR_QUERY(Name, Parameters, factor, extra)                                             \
    inline void Get##Name##TmpBufferFactorSize(CUBEKIT_QUERY_LIST Parameters, uint32_t& maxLiveNodeCount, \
                                               uint32_t& extraBuf) {                                      \
        using namespace ::cubekit::detail::emu::adv;                                                      \
        maxLiveNodeCount = factor;                                                                        \
        extraBuf = extra;                                                                                 \
    }
