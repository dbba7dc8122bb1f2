// Says in words where the wrong elements of a result lie.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cubekit/base/integer.hpp"

namespace cubekit::testing {

using Extents = std::vector<int64_t>;

/// Along the last two axes. A tile of a vector has one row.
struct TileShape {
    int64_t rows = 1;
    int64_t columns = 1;
};

}  // namespace cubekit::testing

namespace cubekit::detail {

/// "a, b and c". Only the first few are spelt out.
inline std::string Enumerated(const std::vector<std::string>& items) {
    constexpr size_t kMostShown = 6;
    const size_t shown = items.size() > kMostShown ? kMostShown - 1 : items.size();
    std::string text;
    for (size_t i = 0; i < shown; ++i) {
        text.append(i == 0 ? "" : i + 1 == items.size() ? " and " : ", ").append(items[i]);
    }
    return shown == items.size() ? text : text + " and " + std::to_string(items.size() - shown) + " more";
}

/// "1, 2, 3"
inline std::string Joined(const testing::Extents& numbers) {
    std::string text;
    for (const int64_t number : numbers) {
        text.append(text.empty() ? "" : ", ").append(std::to_string(number));
    }
    return text;
}

inline int64_t VolumeOf(const testing::Extents& shape) {
    return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies<>());
}

/// In row-major order.
inline int64_t PlaceOf(const testing::Extents& index, const testing::Extents& shape) {
    int64_t place = 0;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
        place = place * shape[axis] + index[axis];
    }
    return place;
}

/// Of the element at `place` in row-major order.
inline testing::Extents IndexAt(uint64_t place, const testing::Extents& shape) {
    testing::Extents index(shape.size());
    for (size_t axis = shape.size(); axis-- != 0; place /= static_cast<uint64_t>(shape[axis])) {
        index[axis] = static_cast<int64_t>(place) % shape[axis];
    }
    return index;
}

/// Takes the wrong elements one by one.
class WrongPlaces {
public:
    WrongPlaces(testing::Extents shape, std::optional<testing::TileShape> tile)
        : shape_(std::move(shape)), cell_(tile.value_or(testing::TileShape{kLeastTile, kLeastTile})), hasTile_(tile) {}

    void Add(uint64_t place) {
        axes_.resize(shape_.size());
        int64_t row = 0;
        int64_t column = 0;
        for (size_t axis = shape_.size(); axis-- != 0; place /= static_cast<uint64_t>(shape_[axis])) {
            const int64_t index = static_cast<int64_t>(place) % shape_[axis];
            axes_[axis].resize(shape_[axis]);
            axes_[axis][index] = true;
            column = axis + 1 == shape_.size() ? index : column;
            row = axis + 2 == shape_.size() ? index : row;
        }
        ++cells_[{row / cell_.rows, column / cell_.columns}];
        ++count_;
    }

    /// Such as "rows 8 to 15 of 40; all columns". Empty if none is wrong, or if there are no axes.
    std::string Text() const {
        std::string text;
        double spanned = 1;
        for (size_t axis = 0; axis < axes_.size(); ++axis) {
            text.append(axis == 0 ? "" : "; ").append(AxisText(axis));
            spanned *= static_cast<double>(std::count(axes_[axis].begin(), axes_[axis].end(), true));
        }
        // The axes alone do not show a pattern such as a chessboard's.
        const bool isBox = static_cast<double>(count_) >= kFull * spanned;
        const std::optional<testing::TileShape> tile = hasTile_ ? cell_ : isBox ? std::nullopt : FilledTile();
        return tile && !text.empty() ? text + "; " + TilesText(*tile) : text;
    }

private:
    using Counts = std::map<std::pair<int64_t, int64_t>, int64_t>;

    struct Run {
        int64_t first;
        int64_t count;
    };

    static constexpr int64_t kLeastTile = 16;
    static constexpr int64_t kLargestTile = 512;
    /// A few elements of a wrong region pass by chance.
    static constexpr double kFull = 0.95;

    int64_t Columns() const { return shape_.back(); }
    int64_t Rows() const { return shape_.size() > 1 ? shape_[shape_.size() - 2] : 1; }

    static std::vector<Run> RunsIn(const std::vector<bool>& isWrong) {
        std::vector<Run> runs;
        for (size_t i = 0; i < isWrong.size(); ++i) {
            if (isWrong[i] && (i == 0 || !isWrong[i - 1])) {
                runs.push_back({static_cast<int64_t>(i), 0});
            }
            if (isWrong[i]) {
                ++runs.back().count;
            }
        }
        return runs;
    }

    /// Whether three or more runs repeat to the axis's end, which may cut the last short.
    static bool Repeats(const std::vector<Run>& runs, int64_t extent) {
        if (runs.size() < 3) {
            return false;
        }
        const int64_t period = runs[1].first - runs[0].first;
        int64_t first = runs[0].first;
        for (const Run& run : runs) {
            if (run.first != first || run.count != std::min(runs[0].count, extent - first)) {
                return false;
            }
            first += period;
        }
        return first >= extent;
    }

    std::string AxisText(size_t axis) const {
        const size_t fromEnd = shape_.size() - axis;
        const std::string one = shape_.size() == 1 ? "element"
                                : fromEnd == 1     ? "column"
                                : fromEnd == 2     ? "row"
                                                   : "index";
        const std::string many = fromEnd > 2 ? "indices" : one + "s";
        const std::string along = fromEnd > 2 ? " along axis " + std::to_string(axis) : "";
        const int64_t extent = shape_[axis];
        const std::vector<Run> runs = RunsIn(axes_[axis]);
        const Run first = runs.front();
        if (first.count == extent) {
            return (extent == 1 ? "the only " + one : "all " + many) + along;
        }
        if (Repeats(runs, extent)) {
            return std::to_string(first.count) + " of every " + std::to_string(runs[1].first - first.first) + " " +
                   many + along + ", from " + one + " " + std::to_string(first.first);
        }
        std::vector<std::string> spans;
        spans.reserve(runs.size());
        for (const Run& run : runs) {
            spans.push_back(std::to_string(run.first) +
                            (run.count == 1 ? "" : " to " + std::to_string(run.first + run.count - 1)));
        }
        const std::string listed = (runs.size() == 1 && first.count == 1 ? one : many) + " " + Enumerated(spans);
        return listed + along +
               (first.first + first.count == extent ? " (the last)" : " (of " + std::to_string(extent) + ")");
    }

    Counts CountsBy(testing::TileShape tile) const {
        Counts tiles;
        for (const auto& [cell, count] : cells_) {
            tiles[{cell.first * cell_.rows / tile.rows, cell.second * cell_.columns / tile.columns}] += count;
        }
        return tiles;
    }

    /// The largest tile of a matrix, with sides that are powers of two, of which whole ones are wrong.
    std::optional<testing::TileShape> FilledTile() const {
        std::optional<testing::TileShape> best;
        for (int64_t rows = kLeastTile; shape_.size() == 2 && rows <= kLargestTile && rows < Rows(); rows *= 2) {
            for (int64_t columns = kLeastTile; columns <= kLargestTile && columns < Columns(); columns *= 2) {
                int64_t area = 0;
                for (const auto& [at, count] : CountsBy({rows, columns})) {
                    area +=
                        std::min(rows, Rows() - at.first * rows) * std::min(columns, Columns() - at.second * columns);
                }
                if (static_cast<double>(count_) >= kFull * static_cast<double>(area) &&
                    (!best || rows * columns > best->rows * best->columns)) {
                    best = {rows, columns};
                }
            }
        }
        return best;
    }

    std::string TilesText(testing::TileShape tile) const {
        const bool isVector = shape_.size() == 1;
        std::vector<std::string> names;
        for (const auto& [at, count] : CountsBy(tile)) {
            names.push_back(isVector ? std::to_string(at.second) : "(" + Joined({at.first, at.second}) + ")");
        }
        const int64_t all = CeilDiv(Rows(), tile.rows) * CeilDiv(Columns(), tile.columns);
        const std::string size = (isVector ? "" : std::to_string(tile.rows) + " x ") + std::to_string(tile.columns);
        return (names.size() == 1 ? "tile " : "tiles ") + Enumerated(names) + " (of " + std::to_string(all) +
               ", each of " + size + ")";
    }

    testing::Extents shape_;
    testing::TileShape cell_;  ///< The tile that was given, or else the least that is looked for.
    bool hasTile_;
    std::vector<std::vector<bool>> axes_;  ///< Along each, the indices that a wrong element has.
    Counts cells_;
    uint64_t count_ = 0;
};

}  // namespace cubekit::detail
