// Several products in one launch, and how a launch's work is shared among the cores. docs/kernels.md describes both.
#pragma once

#include <cstdint>

#include "cubekit/base/macros.hpp"

namespace cubekit {

inline constexpr uint32_t kMaxGroups = 1 << 20;
inline constexpr uint32_t kMaxSlices = 1024;

enum class Grouping : uint8_t {
    None,
    Batch,   ///< Each product has the problem's whole shape.
    AlongM,  ///< The groups share out the rows of A and C.
    AlongK,  ///< The groups share out K, and each has a C of its own.
};

/// Group g finds each operand g times its stride further on.
struct Groups {
    Grouping kind = Grouping::None;
    uint32_t count = 1;
    uint64_t sizes = 0;         ///< Along M or K: the address in GM of an int64_t for each group.
    bool isCumulative = false;  ///< Each is where its group ends, and not its size.
    uint64_t biasStride = 0;

    CUBEKIT_HOST_DEVICE constexpr bool HasSizes() const { return kind == Grouping::AlongM || kind == Grouping::AlongK; }

    /// How many results of M x N there are.
    CUBEKIT_HOST_DEVICE constexpr uint32_t Results() const {
        return kind == Grouping::Batch || kind == Grouping::AlongK ? count : 1;
    }
};

enum class KSplit : uint8_t {
    None,
    Slices,  ///< Split-K: every tile is cut into slices of single.k.
    Stream,  ///< Stream-K: the tiles of the last, partial round are shared evenly among all cores.
};

enum class Resident : uint8_t { None, A, B };

struct Schedule {
    KSplit split = KSplit::None;
    bool isAtomic = false;  ///< The parts of a tile are added as they come, so float sums may differ between runs.
    /// A core takes a run of neighbouring tasks, and keeps this operand in L1 while they share it.
    Resident resident = Resident::None;
    bool prefetches = false;    ///< A tile's first panels are fetched during the tile before it.
    bool vectorStores = false;  ///< The vector cores store the result even where Fixpipe could.
};

namespace detail {

CUBEKIT_HOST_DEVICE constexpr bool UsesVectorCores(const Schedule& schedule) {
    return schedule.split != KSplit::None || schedule.vectorStores;
}

}  // namespace detail
}  // namespace cubekit
