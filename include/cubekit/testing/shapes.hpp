// Shapes for a sweep: where the edges of a range lie, and how a failing shape is made smaller.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <set>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "cubekit/arch/chip.hpp"

namespace cubekit::testing {

/// The sizes from `low` to `high`, both included, that lie a multiple of `step` above `low`.
struct Dimension {
    std::string name;
    int64_t low = 1;
    int64_t high = 1;
    int64_t step = 1;
};

/// Where a sweep runs: the chip, and a size for each dimension.
struct Point {
    bool operator<(const Point& other) const { return std::pair(chip, sizes) < std::pair(other.chip, other.sizes); }

    size_t chip = 0;  ///< Its place among the sweep's.
    std::vector<int64_t> sizes;
};

/// `chip` first, and then one of its architecture for each other number of cores.
inline std::vector<const Chip*> ChipsLike(const Chip& chip) {
    std::vector<const Chip*> others;
    for (const Chip& other : kChips) {
        if (other.architecture.npuArch == chip.architecture.npuArch) {
            others.push_back(&other);
        }
    }
    // An operator is defined for A2 or for A3, which only their names tell apart.
    const auto likeness = [name = std::string(chip.name)](const Chip* other) {
        const std::string otherName = other->name;
        return std::mismatch(name.begin(), name.end(), otherName.begin(), otherName.end()).first - name.begin();
    };
    std::stable_sort(others.begin(), others.end(), [&](auto* a, auto* b) { return likeness(a) > likeness(b); });
    std::vector<const Chip*> chips{&chip};
    for (const Chip* other : others) {
        if (std::none_of(chips.begin(), chips.end(),
                         [&](auto* known) { return known->cubeCores == other->cubeCores; })) {
            chips.push_back(other);
        }
    }
    return chips;
}

}  // namespace cubekit::testing

namespace cubekit::detail {

using Sizes = std::vector<int64_t>;

/// No sum of two sizes overflows.
inline constexpr int64_t kLargestSize = int64_t{1} << 40;

/// Throws std::invalid_argument.
inline void CheckRanges(const std::vector<testing::Dimension>& dimensions, const Sizes& tiles) {
    for (const testing::Dimension& dimension : dimensions) {
        const std::string& name = dimension.name;
        const auto isNamesake = [&](const auto& other) { return other.name == name; };
        if (name.empty() || name == "chip" || name.find_first_of(",= '\"") != std::string::npos ||
            std::count_if(dimensions.begin(), dimensions.end(), isNamesake) != 1) {
            throw std::invalid_argument("'" + name + "' cannot name a dimension: a name is one word, is used once, " +
                                        "and is not 'chip'");
        }
        if (dimension.low < 0 || dimension.high < dimension.low || dimension.high > kLargestSize ||
            dimension.step < 1 || dimension.step > kLargestSize) {
            throw std::invalid_argument("the range of " + name + " must have 0 <= low <= high <= 2^40, and a step " +
                                        "of at least 1");
        }
    }
    if (std::any_of(tiles.begin(), tiles.end(), [](int64_t tile) { return tile < 1 || tile > kLargestSize; })) {
        throw std::invalid_argument("a tile must have from 1 to 2^40 elements");
    }
}

/// The largest size of the dimension that is at most `size`, which is not below its range.
inline int64_t SizeAtOrBelow(const testing::Dimension& dimension, int64_t size) {
    return size - (size - dimension.low) % dimension.step;
}

/// The dimension, cut so that a size of it times `volume` stays within `maxVolume`. A sweep draws its dimensions in a
/// random order, and the first may always reach its end.
inline testing::Dimension Within(testing::Dimension dimension, double volume, double maxVolume) {
    if (volume > 1 && static_cast<double>(dimension.high) * volume > maxVolume) {
        dimension.high = std::max(dimension.low, static_cast<int64_t>(maxVolume / volume));
    }
    return dimension;
}

/// The sizes at which kernels change their path, and their neighbours. There is a sorted list for each cause that lies
/// in the range. A sweep picks a list first, so the few sizes near 65535 come up as often as the many small ones.
inline std::vector<Sizes> EdgesOf(const testing::Dimension& dimension, const Chip& chip, Sizes tiles) {
    const bool hasOwnTiles = !tiles.empty();
    tiles = hasOwnTiles ? tiles : Sizes{16, 128};
    Sizes tileEnds;
    Sizes cores{chip.cubeCores, chip.vectorCores, chip.cubeCores + chip.vectorCores};
    for (const int64_t tile : tiles) {
        tileEnds.insert(tileEnds.end(), {tile, 2 * tile, 3 * tile});
        cores.insert(cores.end(), {tile * chip.cubeCores, tile * chip.vectorCores});
    }
    Sizes powers;
    for (int64_t power = 64; power <= kLargestSize; power *= 2) {
        powers.push_back(power);
    }
    const auto ubBytes = static_cast<int64_t>(chip.architecture.capacity.ub);
    const Sizes causes[] = {
        {dimension.low, dimension.high},
        {2, 4, 8, 16, 32, 48},  // A fractal, and a block of 32 bytes in each size of element.
        powers,
        hasOwnTiles ? tileEnds : Sizes{},
        cores,
        // 255 repeats of 256 bytes, 4095 bursts, 65535 bytes, and UB, in elements of 4 and of 2 bytes.
        {255 * 64, 255 * 128, 4096, 16384, 32768, ubBytes / 4, ubBytes / 2},
        {65536, 65536 * 8, 65536 * 16}};  // A field of 16 bits that counts elements, or blocks.
    std::vector<Sizes> lists;
    for (const Sizes& centres : causes) {
        Sizes sizes;
        for (const int64_t centre : centres) {
            const int64_t below = SizeAtOrBelow(dimension, std::max(centre, dimension.low));
            for (const int64_t size : {below - dimension.step, below, below + dimension.step}) {
                if (centre >= dimension.low && size >= dimension.low && size <= dimension.high) {
                    sizes.push_back(size);
                }
            }
        }
        std::sort(sizes.begin(), sizes.end());
        sizes.erase(std::unique(sizes.begin(), sizes.end()), sizes.end());
        if (!sizes.empty()) {
            lists.push_back(sizes);
        }
    }
    return lists;
}

/// Makes a failing point smaller, until no step that it knows keeps it failing.
class Shrinker {
public:
    using Test = std::function<bool(const testing::Point&)>;

    Shrinker(const std::vector<testing::Dimension>& dimensions, const std::vector<const Chip*>& chips,
             const Sizes& tiles, Test fails)
        : dimensions_(dimensions), chips_(chips), tiles_(tiles), fails_(std::move(fails)) {}

    /// The result is `failing`, or else the last point for which `fails` was true.
    testing::Point Shrink(testing::Point failing) {
        best_ = std::move(failing);
        for (bool hasShrunk = true; hasShrunk;) {
            const testing::Point before = best_;
            for (size_t i = 0; i < dimensions_.size(); ++i) {
                LowerOne(i);
            }
            for (size_t i = 0; i < dimensions_.size(); ++i) {
                for (size_t j = i + 1; j < dimensions_.size(); ++j) {
                    LowerEqualPair(i, j);
                }
            }
            for (size_t chip = 0; chip < best_.chip; ++chip) {
                Try({chip, best_.sizes});
            }
            hasShrunk = best_ < before;
        }
        return best_;
    }

private:
    static constexpr size_t kMostTries = 2000;
    static constexpr int64_t kSmallSizes = 20;

    /// Keeps the point if it fails. Every point that is tried is smaller than the best, so a known one has passed.
    bool Try(const testing::Point& point) {
        if (tried_.size() == kMostTries || !tried_.insert(point).second || !fails_(point)) {
            return false;
        }
        best_ = point;
        return true;
    }

    bool TrySize(size_t i, int64_t size) {
        testing::Point point = best_;
        point.sizes[i] = size;
        return Try(point);
    }

    /// Below the best, in rising order: the first few sizes, and the edges.
    Sizes CandidatesOf(size_t i) const {
        const testing::Dimension& dimension = dimensions_[i];
        Sizes sizes;
        for (int64_t n = 0; n < kSmallSizes; ++n) {
            sizes.push_back(dimension.low + n * dimension.step);
        }
        for (const Sizes& edges : EdgesOf(dimension, *chips_[best_.chip], tiles_)) {
            sizes.insert(sizes.end(), edges.begin(), edges.end());
        }
        std::sort(sizes.begin(), sizes.end());
        sizes.erase(std::lower_bound(sizes.begin(), sizes.end(), best_.sizes[i]), sizes.end());
        sizes.erase(std::unique(sizes.begin(), sizes.end()), sizes.end());
        return sizes;
    }

    /// Failures seldom grow with the size alone, so the candidates are tried from below. Then comes a bisection up to
    /// the first that fails, and then steps of whole units, which keep a remainder.
    void LowerOne(size_t i) {
        const testing::Dimension& dimension = dimensions_[i];
        int64_t passing = dimension.low;
        for (const int64_t size : CandidatesOf(i)) {
            if (TrySize(i, size)) {
                break;
            }
            passing = size;
        }
        while (best_.sizes[i] - passing > dimension.step) {
            const int64_t middle = SizeAtOrBelow(dimension, (passing + best_.sizes[i]) / 2);
            passing = TrySize(i, middle) ? passing : middle;
        }
        for (const int64_t unit : Units()) {
            int64_t stride = unit;
            while (2 * stride <= best_.sizes[i]) {
                stride *= 2;
            }
            for (; stride >= unit; stride /= 2) {
                if (stride % dimension.step == 0 && best_.sizes[i] - stride >= dimension.low) {
                    TrySize(i, best_.sizes[i] - stride);
                }
            }
        }
    }

    /// What kernels divide their work by: blocks, cores, tiles, and a tile for each core.
    Sizes Units() const {
        const int64_t cubes = chips_[best_.chip]->cubeCores;
        const int64_t vectors = chips_[best_.chip]->vectorCores;
        Sizes units{2, cubes, vectors};
        for (const int64_t tile : tiles_) {
            units.insert(units.end(), {tile, tile * cubes, tile * vectors});
        }
        return units;
    }

    /// A failure may need a square.
    void LowerEqualPair(size_t i, size_t j) {
        const testing::Dimension& other = dimensions_[j];
        for (const int64_t size : best_.sizes[i] == best_.sizes[j] ? CandidatesOf(i) : Sizes{}) {
            testing::Point point = best_;
            point.sizes[i] = point.sizes[j] = size;
            if (size >= other.low && SizeAtOrBelow(other, size) == size && Try(point)) {
                return;
            }
        }
    }

    const std::vector<testing::Dimension>& dimensions_;
    const std::vector<const Chip*>& chips_;
    const Sizes& tiles_;
    Test fails_;
    testing::Point best_;
    std::set<testing::Point> tried_;
};

}  // namespace cubekit::detail
