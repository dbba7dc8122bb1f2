// Attention against a reference in double, under the strict checks.
#include "tests/support/attention_case.hpp"

namespace cubekit::test::attention {
namespace {

/// Small enough for the reference, and cut finely enough to have several tiles, steps and shares.
Case RandomCase(uint32_t seed) {
    std::mt19937 random(seed);
    const auto below = [&](uint32_t limit) { return static_cast<uint32_t>(random() % limit); };
    const auto oneOf = [&](const auto& values) { return values.begin()[below(static_cast<uint32_t>(values.size()))]; };
    using Sizes = std::initializer_list<uint32_t>;
    Case c;
    c.seed = seed;
    c.keyHeads = 1 + below(2);
    c.heads = c.keyHeads * oneOf(Sizes{1, 1, 2, 3});
    c.size = oneOf(Sizes{8, 16, 20, 40, 64});
    c.valueSize = oneOf(Sizes{0, 0, 5, 32});
    c.queryKind = static_cast<Kind>(below(3));
    c.pageKeys = oneOf(Sizes{0, 0, 0, 7, 16, 128});
    c.keyKind = c.pageKeys != 0 ? Kind::Padded : static_cast<Kind>(below(3));
    c.lists = static_cast<GroupList>(below(2));
    c.isTokenMajor = below(2) == 0;
    c.gap = oneOf(Sizes{0, 0, 3});
    c.amplitude = 2;
    for (uint32_t s = 0, count = 1 + below(3); s < count; ++s) {
        const auto queries = static_cast<int32_t>(oneOf(Sizes{0, 1, 1 + below(8), 1 + below(40), 1 + below(40)}));
        const auto keys = static_cast<int32_t>(oneOf(Sizes{below(2), below(30), below(300), below(600)}));
        c.queries.push_back(s != 0 && c.queryKind == Kind::Full ? c.queries[0] : queries);
        c.keys.push_back(s != 0 && c.keyKind == Kind::Full ? c.keys[0] : keys);
    }
    c.options.mask = {below(2) == 0, oneOf(Sizes{0, 0, 1 + below(8), 1 + below(300)})};
    c.options.tiling = {below(7), oneOf(Sizes{0, 16, 48}), oneOf(Sizes{0, 128, 256})};
    c.chip = below(2) == 0 ? "Ascend910B1" : "Ascend910B4";
    return c;
}

TEST(Attention, MatchesTheReferenceOnRandomRequests) {
    for (uint32_t seed = 0; seed < 60 && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        if (seed % 3 == 0) {
            ExpectRight<bfloat16_t>(RandomCase(seed));
        } else {
            ExpectRight<half>(RandomCase(seed));
        }
    }
}

}  // namespace
}  // namespace cubekit::test::attention
