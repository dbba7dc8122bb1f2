// The MX scales of A and B, from files or at random.
#pragma once

#include <cstdint>
#include <optional>

#include "tools/cubekit/operands.hpp"
#include "tools/cubekit/side_input.hpp"

namespace cubekit::tool {

/// Where the scale of a block along K lies among the pairs that the kernel reads. `outer` is A's row or B's column.
inline uint64_t ScaleOffset(detail::Side side, const Problem& problem, uint32_t group, uint32_t block, uint32_t outer) {
    const uint64_t first = group * detail::ScalesOf(side, problem).groupStride;
    return sizeof(ScalePair) * (first + detail::ScaleMatrixOf(side, problem).Offset(block / 2, outer)) + block % 2;
}

/// One operand's scales. In memory they lie in pairs along K, in the operand's own order. Members throw InputError.
class MxInput {
public:
    explicit MxInput(detail::Side side) : side_(side) {}

    /// Reads the file's header. With no file, each matrix of the operand gets random scales of its own.
    void Settle(const std::string& path, Problem& problem);
    void Load(const Problem& problem, uint64_t seed, uint8_t* pairs) const;

private:
    detail::Side side_;
    std::optional<SideInput> file_;
    uint32_t blocks_ = 0;  ///< Along K, in the file.
};

}  // namespace cubekit::tool
