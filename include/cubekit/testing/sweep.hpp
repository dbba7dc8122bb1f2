// Runs a test over shapes that favour the chip's edges, and shrinks a failure to its smallest shape.
#pragma once

#include <algorithm>
#include <cstdint>
#include <exception>
#include <functional>
#include <map>
#include <numeric>
#include <optional>
#include <ostream>
#include <random>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "cubekit/testing/emulation.hpp"
#include "cubekit/testing/mismatch.hpp"
#include "cubekit/testing/shapes.hpp"

namespace cubekit::testing {

struct SweepOptions {
    uint32_t cases = 100;
    uint64_t seed = 1;
    /// The kernel's own tile sizes, whose multiples then count as edges.
    std::vector<int64_t> tiles{};
    /// Once one size is drawn, the others are kept so small that the product of all stays below this.
    double maxVolume = 1 << 24;
    Settings settings = EnvironmentSettings();
    /// A failure moves to the first of them on which it fails too. By default they are ChipsLike(*settings.chip).
    std::vector<const Chip*> chips{};
};

/// One shape on one chip.
class Case {
public:
    Case(std::vector<Dimension> dimensions, std::vector<int64_t> sizes, const Chip& chip)
        : dimensions_(std::move(dimensions)), sizes_(std::move(sizes)), chip_(&chip) {}

    /// Throws std::out_of_range if the sweep has no such dimension, or if its size does not fit.
    uint32_t operator[](const std::string& name) const {
        const int64_t size = SizeOf(name);
        if (size > UINT32_MAX) {
            throw std::out_of_range(name + " does not fit 32 bits; use SizeOf");
        }
        return static_cast<uint32_t>(size);
    }

    int64_t SizeOf(const std::string& name) const {
        for (size_t i = 0; i < dimensions_.size(); ++i) {
            if (dimensions_[i].name == name) {
                return sizes_[i];
            }
        }
        throw std::out_of_range("the sweep has no dimension named '" + name + "'");
    }

    const Chip& GetChip() const { return *chip_; }

    /// Whole numbers from -8 to 8 but 0. Every type holds them, sums of their products are exact in float, and no
    /// dropped term is 0. Each run of a case gets the same.
    std::vector<float> Random(uint64_t count) {
        std::vector<float> values(count);
        for (float& value : values) {
            const auto drawn = static_cast<int>(random_() % 16) - 8;
            value = static_cast<float>(drawn < 0 ? drawn : drawn + 1);
        }
        return values;
    }

    /// As CUBEKIT_CASE takes it, such as "m=1,k=65,chip=Ascend910B1".
    std::string Text() const {
        std::string text;
        for (size_t i = 0; i < dimensions_.size(); ++i) {
            text += dimensions_[i].name + "=" + std::to_string(sizes_[i]) + ",";
        }
        return text + "chip=" + chip_->name;
    }

private:
    std::vector<Dimension> dimensions_;
    std::vector<int64_t> sizes_;
    const Chip* chip_;
    std::mt19937 random_;
};

struct SweepFailure {
    Case smallest;
    std::string reason;  ///< The findings, and the mismatch or the exception.
    std::optional<Mismatch> mismatch;
    std::vector<Finding> findings;
};

struct SweepResult {
    /// True if every case passed.
    explicit operator bool() const { return !failure; }

    uint32_t runs = 0;  ///< Shrinking included.
    std::optional<SweepFailure> failure;
};

inline std::string ToString(const SweepResult& result) {
    if (!result.failure) {
        return "all " + std::to_string(result.runs) + " cases pass";
    }
    return result.failure->reason +
           "\nto run the smallest failing case alone: CUBEKIT_CASE=" + result.failure->smallest.Text();
}

inline std::ostream& operator<<(std::ostream& out, const SweepResult& result) { return out << ToString(result); }

/// Runs the kernel for one case, and returns what FindMismatch does.
using SweepBody = std::function<std::optional<Mismatch>(Case&)>;

}  // namespace cubekit::testing

namespace cubekit::detail {

/// The case that CUBEKIT_CASE names. Empty if it is not set, or has other dimensions, and so is for another sweep.
/// Throws std::invalid_argument.
inline std::optional<testing::Case> CaseFromEnvironment(const std::vector<testing::Dimension>& dimensions,
                                                        const Chip& usual) {
    const std::string text = emu::Environment("CUBEKIT_CASE");
    const auto refusal = [&](const std::string& reason) {
        return std::invalid_argument("CUBEKIT_CASE is '" + text + "'; " + reason);
    };
    const Chip* chip = &usual;
    std::map<std::string, int64_t> given;
    std::istringstream items(text);
    for (std::string item; std::getline(items >> std::ws, item, ',');) {
        const size_t equals = std::min(item.find('='), item.size());
        const std::string name = item.substr(0, equals);
        const std::string value = item.substr(std::min(equals + 1, item.size()));
        if (name == "chip") {
            chip = &testing::ChipNamed(value);
        } else if (value.empty() || value.size() > 18 || value.find_first_not_of("0123456789") != std::string::npos) {
            throw refusal("give names and whole numbers, as in m=1,k=65,chip=910B1");
        } else {
            given[name] = std::stoll(value);
        }
    }
    Sizes sizes;
    for (const testing::Dimension& dimension : dimensions) {
        if (given.size() != dimensions.size() || given.count(dimension.name) == 0) {
            return std::nullopt;
        }
        sizes.push_back(given[dimension.name]);
    }
    return text.empty() ? std::nullopt : std::optional(testing::Case(dimensions, sizes, *chip));
}

/// Only `%` is applied to the generator, so that a seed gives the same shapes under every standard library.
inline testing::Point DrawPoint(const std::vector<testing::Dimension>& dimensions,
                                const std::vector<const Chip*>& chips, const testing::SweepOptions& options,
                                std::mt19937_64& random) {
    testing::Point point{random() % chips.size(), Sizes(dimensions.size())};
    std::vector<size_t> left(dimensions.size());
    std::iota(left.begin(), left.end(), 0);
    for (double volume = 1; !left.empty(); left.pop_back()) {
        std::swap(left[random() % left.size()], left.back());
        const testing::Dimension range = Within(dimensions[left.back()], volume, options.maxVolume);
        const std::vector<Sizes> edges = EdgesOf(range, *chips[point.chip], options.tiles);
        const size_t list = random() % (edges.size() + 1);
        const int64_t size =
            list < edges.size()
                ? edges[list][random() % edges[list].size()]
                : SizeAtOrBelow(range, range.low + static_cast<int64_t>(random() % (range.high - range.low + 1)));
        point.sizes[left.back()] = size;
        volume *= static_cast<double>(std::max<int64_t>(size, 1));
    }
    return point;
}

inline std::optional<testing::SweepFailure> RunCase(const testing::Case& given, testing::Settings settings,
                                                    const testing::SweepBody& body) {
    settings.chip = &given.GetChip();
    testing::Emulation emulation(settings);
    const testing::WriteLog log;
    testing::SweepFailure failure{given, given.Text() + " fails:", {}, {}};
    std::string complaint;
    try {
        testing::Case used = given;
        failure.mismatch = body(used);
        complaint = failure.mismatch ? "\n" + ToString(*failure.mismatch) : "";
    } catch (const std::exception& error) {
        complaint = std::string("\nthe test threw an exception: ") + error.what();
    }
    emu::SynchronizeDevice();  // So that the next case does not inherit a stream's failure.
    failure.findings = emulation.TakeFindings();
    bool hasFailed = !complaint.empty();
    for (const testing::Finding& finding : failure.findings) {
        hasFailed = hasFailed || finding.severity == testing::Severity::Error;
        failure.reason += "\n" + ToString(finding);
    }
    failure.reason += complaint;
    return hasFailed ? std::optional(failure) : std::nullopt;
}

}  // namespace cubekit::detail

namespace cubekit::testing {

/// A case fails if `body` returns a mismatch or throws, or if the checker finds an error. With CUBEKIT_CASE, only that
/// case is run. Throws std::invalid_argument for a bad range.
[[nodiscard]] inline SweepResult Sweep(const std::vector<Dimension>& dimensions, const SweepBody& body,
                                       const SweepOptions& options = {}) {
    detail::CheckRanges(dimensions, options.tiles);
    if (options.cases == 0) {
        throw std::invalid_argument("a sweep needs at least one case");
    }
    const std::vector<const Chip*> chips = options.chips.empty() ? ChipsLike(*options.settings.chip) : options.chips;
    if (const std::optional<Case> named = detail::CaseFromEnvironment(dimensions, *chips[0])) {
        return {1, detail::RunCase(*named, options.settings, body)};
    }
    SweepResult result;
    const auto fails = [&](const Point& point) {
        ++result.runs;
        const auto failure = detail::RunCase({dimensions, point.sizes, *chips[point.chip]}, options.settings, body);
        result.failure = failure ? failure : result.failure;
        return failure.has_value();
    };
    std::mt19937_64 random(options.seed);
    std::set<Point> drawn;
    for (uint32_t i = 0; i < options.cases && !result.failure; ++i) {
        const Point point = detail::DrawPoint(dimensions, chips, options, random);
        if (drawn.insert(point).second && fails(point)) {
            detail::Shrinker(dimensions, chips, options.tiles, fails).Shrink(point);
        }
    }
    return result;
}

}  // namespace cubekit::testing
