// The tensors in UB that a kernel has taken pointers to. A pointer has no size, so these are all that tells where the
// stores of a vector function should end.
#pragma once

#include <cstdint>
#include <vector>

#include "cubekit/base/integer.hpp"
#include "cubekit/emu/isa/operand.hpp"

namespace cubekit::detail::emu {

class PointerExtents {
public:
    struct Extent {
        bool Holds(uint64_t first, uint64_t last) const { return begin <= first && last <= end; }

        uint64_t begin = 0;
        uint64_t end = 0;  ///< The rest of a tensor's last block is its own.
    };

    /// The views of a tensor share its end, and so one entry. Too many tensors turn the check off.
    void Add(const Operand& tensor) {
        constexpr size_t kMostTensors = 256;
        const bool isKnown = tensor.extent != Operand::kUnknownExtent && extents_.size() < kMostTensors;
        const Extent added = isKnown ? Extent{tensor.address, AlignUp(tensor.address + tensor.extent, kBlockBytes)}
                                     : Extent{0, Operand::kUnknownExtent};
        for (Extent& extent : extents_) {
            if (extent.end == added.end) {
                extent.begin = Min(extent.begin, added.begin);
                return;
            }
        }
        extents_.push_back(added);
    }

    /// Of the tensors that hold the byte, the one that goes furthest. Its end is 0 if there is none.
    Extent Around(uint64_t byte) const {
        Extent best;
        for (const Extent& extent : extents_) {
            best = extent.Holds(byte, byte + 1) && extent.end > best.end ? extent : best;
        }
        return best;
    }

private:
    std::vector<Extent> extents_;
};

}  // namespace cubekit::detail::emu
