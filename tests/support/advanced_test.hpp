// What tests of the high-level calls share. They run without automatic sync, and must report nothing.
#pragma once

#include <functional>
#include <random>

#include "cubekit/ascendc/tiling/advanced/advanced.hpp"
#include "tests/support/vector_test.hpp"

namespace cubekit::test {

/// With a TPipe, whose free UB lies past the arena.
inline std::vector<Finding> FindingsInUb(const std::function<void(UbArena&)>& body) {
    const auto kernel = [&] {
        AscendC::TPipe pipe;
        AscendC::TBuf<AscendC::TPosition::VECCALC> reserved;
        pipe.InitBuffer(reserved, 160 * 1024);
        UbArena arena;
        body(arena);
    };
    return RunOnVector(kernel, WithoutAutoSync());
}

inline void RunInUb(const std::function<void(UbArena&)>& body) { EXPECT_THAT(FindingsInUb(body), IsEmpty()); }

/// The answer of a size query.
struct TmpSize {
    /// The two ends take different paths through a call.
    AscendC::LocalTensor<uint8_t> Take(UbArena& ub, bool isMost) const {
        return ub.Out<uint8_t>(isMost ? most : least);
    }

    uint32_t most = 0;
    uint32_t least = 0;
};

template <class... Extents>
ge::Shape ShapeOf(Extents... extents) {
    return ge::Shape({static_cast<int64_t>(extents)...});
}

class Draws {
public:
    explicit Draws(uint32_t seed) : random_(seed) {}

    uint32_t Between(uint32_t low, uint32_t high) { return low + static_cast<uint32_t>(random_() % (high - low + 1)); }
    bool Flip() { return Between(0, 1) == 1; }

    /// Values that T holds exactly.
    template <class T = float>
    Numbers Uniform(uint32_t count, double low, double high) {
        return Series(count, [&](uint32_t) {
            const double value = low + (high - low) * static_cast<double>(random_()) / 0x1p32;
            return static_cast<double>(static_cast<T>(static_cast<float>(value)));
        });
    }

private:
    std::mt19937 random_;
};

/// A few units in the last place.
template <class T>
inline constexpr double kTolerance = std::is_same_v<T, float>  ? 4e-6
                                     : std::is_same_v<T, half> ? 1e-3
                                                               : 8e-3;

/// Stands in an expected result for an element that may hold anything.
inline constexpr double kAny = -123456789;

/// Within `tolerance` of each expected value, or of `floor` if that is larger. Infinities and NaN must be the same.
inline ::testing::AssertionResult IsClose(const Numbers& actual, const Numbers& expected, double tolerance,
                                          double floor = 1) {
    if (actual.size() != expected.size()) {
        return ::testing::AssertionFailure() << actual.size() << " elements, not " << expected.size();
    }
    for (size_t i = 0; i < actual.size(); ++i) {
        const double want = expected[i];
        const bool matches = std::isfinite(want)
                                 ? std::abs(actual[i] - want) <= tolerance * std::max(std::abs(want), floor)
                                 : actual[i] == want || (std::isnan(want) && std::isnan(actual[i]));
        if (!matches && want != kAny) {
            return ::testing::AssertionFailure() << "element " << i << " is " << actual[i] << ", not " << want;
        }
    }
    return ::testing::AssertionSuccess();
}

inline double SumOver(uint32_t count, const std::function<double(uint32_t)>& term) {
    double sum = 0;
    for (uint32_t i = 0; i < count; ++i) {
        sum += term(i);
    }
    return sum;
}

}  // namespace cubekit::test
