// Whether the operands of one launch share bytes, and when that is safe. Host code.
#pragma once

#include <cstdint>

#include "cubekit/base/data_type.hpp"
#include "cubekit/base/strided_matrix.hpp"
#include "cubekit/config/status.hpp"

namespace cubekit::detail {

/// The bytes of `matrices` strided matrices, as runs of equal length. A null address has none.
struct Region {
    /// So many copies of what lies within, `step` bytes apart.
    struct Repeat {
        uint64_t count;
        uint64_t step;
    };

    Region(uint64_t start, DataType element, const StridedMatrix& matrix, uint32_t matrices = 1, uint64_t stride = 0)
        : address(start), type(element) {
        const uint32_t strip = matrix.stripColumns;
        const uint64_t runs = strip != 0 ? CeilDiv(matrix.StoredColumns(), strip) : matrix.StoredRows();
        length = start == 0 || runs == 0 || matrices == 0
                     ? 0
                     : BytesOf(type, strip != 0 ? uint64_t{matrix.StoredRows()} * strip : matrix.StoredColumns());
        repeats[0] = {runs, runs > 1 ? BytesOf(type, matrix.pitch * Max(strip, 1)) : 0};
        repeats[1] = {stride != 0 ? matrices : 1, matrices > 1 ? BytesOf(type, stride) : 0};
    }

    uint64_t End() const {
        return address + (repeats[0].count - 1) * repeats[0].step + (repeats[1].count - 1) * repeats[1].step + length;
    }

    /// One of `count` equal cuts of each run.
    [[nodiscard]] Region Section(uint32_t index, uint32_t count) const {
        Region section = *this;
        section.length /= count;
        section.address += index * section.length;
        return section;
    }

    /// Element for element.
    bool operator==(const Region& other) const {
        const auto isSame = [](Repeat x, Repeat y) { return x.count == y.count && x.step == y.step; };
        return address == other.address && BitsOf(type) == BitsOf(other.type) && length == other.length &&
               isSame(repeats[0], other.repeats[0]) && isSame(repeats[1], other.repeats[1]);
    }

    uint64_t address;
    DataType type;
    uint64_t length = 0;
    Repeat repeats[2]{};  ///< The rows or strips, and then the matrices.
};

/// Exact, so views that interleave do not overlap. It halves the wider repeat until the ranges are apart.
template <int = 0>
bool Overlaps(const Region& x, const Region& y) {
    if (x.length == 0 || y.length == 0 || x.End() <= y.address || y.End() <= x.address) {
        return false;
    }
    Region both[2] = {x, y};
    uint64_t period = 0;  // Of all repeats. Within it, each region is one run.
    Region::Repeat* widest = nullptr;
    Region* owner = nullptr;
    for (Region& region : both) {
        for (Region::Repeat& repeat : region.repeats) {
            for (uint64_t rest = repeat.count > 1 ? repeat.step : 0; rest != 0;) {
                const uint64_t remainder = period % rest;
                period = rest;
                rest = remainder;
            }
            if (repeat.count > 1 && repeat.step != 0 &&
                (widest == nullptr || repeat.count * repeat.step > widest->count * widest->step)) {
                widest = &repeat;
                owner = &region;
            }
        }
    }
    if (widest == nullptr) {
        return true;
    }
    if (const uint64_t gap = (y.address % period + period - x.address % period) % period;
        gap >= x.length && period - gap >= y.length) {
        return false;
    }
    const uint64_t count = widest->count;
    widest->count = count / 2;
    if (Overlaps(both[0], both[1])) {
        return true;
    }
    owner->address += widest->count * widest->step;
    widest->count = count - count / 2;
    return Overlaps(both[0], both[1]);
}
CUBEKIT_BUILT_ONCE(Overlaps);

struct Access {
    enum class Kind : uint8_t {
        Read,  ///< By a graph, a piece at a time, before it stores that piece.
        Store,
        Reduce,    ///< Written when all pieces are done.
        Multiply,  ///< Read by the cube cores, at any time.
        Scratch,   ///< The workspace.
    };
    Kind kind;
    Region region;
};

/// An output's matrices are apart if the first is apart from the rest.
inline Status CheckAlone(const Access& access) {
    Region first = access.region;
    Region rest = access.region;
    first.repeats[1].count = 1;
    rest.address += rest.repeats[1].step;
    const bool hasRest = rest.repeats[1].count-- > 1;
    return access.kind == Access::Kind::Store && hasRest && Overlaps(first, rest) ? Status{Rule::SelfOverlap}
                                                                                  : Status{};
}

/// Whether the kernel gives what the two would give one after the other.
inline Status CheckOrder(const Access& earlier, const Access& later) {
    using Kind = Access::Kind;
    const auto reads = [](const Access& access) { return access.kind == Kind::Read || access.kind == Kind::Multiply; };
    const bool isInPlace = earlier.kind == Kind::Read && later.kind == Kind::Store && earlier.region == later.region;
    if ((reads(earlier) && (reads(later) || later.kind == Kind::Reduce)) || isInPlace ||
        !Overlaps(earlier.region, later.region)) {
        return {};
    }
    return {later.kind == Kind::Read && earlier.kind != Kind::Scratch ? Rule::ReadAfterWrite : Rule::Overlap};
}

}  // namespace cubekit::detail
