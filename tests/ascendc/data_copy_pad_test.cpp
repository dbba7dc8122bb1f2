#include "tests/support/vector_test.hpp"

namespace cubekit::test {
namespace {

using namespace AscendC;

TEST(DataCopyPadded, PadsEachBurstToWholeBlocks) {
    const Gm<int32_t> in(As<int32_t>(Ramp(8, 1)));
    InUb([&](UbArena& ub) {
        const auto d = ub.Out<int32_t>(24);
        DataCopyPad(d, in.Tensor()[1], {2, 12, 4, 1, 0}, {true, 0, 0, -1});
        Numbers expected = ThenKept({2, 3, 4, 2, 2, 2, 2, 2}, 16);
        expected.insert(expected.end(), {6, 7, 8, 6, 6, 6, 6, 6});
        EXPECT_EQ(Take(d), expected);
        DataCopyPad(d, in.Tensor(), {1, 12, 0, 0, 0}, {true, 2, 4, -1});
        EXPECT_EQ(Take(d), ThenKept({-1, -1, 1, 2, 3, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1}, 24));
        DataCopyPad(d, in.Tensor(), DataCopyParams{1, 12, 0, 0}, DataCopyPadParams{true, 1, 0, 7});
        EXPECT_EQ(Take(d), ThenKept({7, 1, 2, 3, 7, 7, 7, 7}, 24));
        SetPadValue(5);
        DataCopyPad(d, in.Tensor(), {1, 12, 0, 0, 0}, {false, 0, 1, -1});
        EXPECT_EQ(Take(d), ThenKept({1, 2, 3, 5, 5, 5, 5, 5}, 24));
        DataCopyPad(d, in.Tensor(), {1, 0, 0, 0, 0}, {true, 1, 1, -1});
        EXPECT_EQ(Take(d), ThenKept({}, 24));
    });
}

TEST(DataCopyPadded, WritesExactlyItsBytesToGm) {
    const Gm<int8_t> out(12, -1);
    InUb([&](UbArena& ub) {
        const auto x = ub.In<int8_t>(Ramp(96));
        DataCopyPad(out.Tensor()[1], x, {2, 3, 1, 1, 0});
        Fence();
        DataCopyPad(out.Tensor()[9], x, DataCopyParams{2, 1, 0, 1});
    });
    EXPECT_EQ(out.Values<double>(), (Numbers{-1, 0, 1, 2, -1, 64, 65, 66, -1, 0, -1, 32}));
}

TEST(DataCopyPadded, RefusesWhatTheChipDoesNotDo) {
    const Gm<float> in(8);
    EXPECT_THAT(FindingsOfCall<float>([&](auto x) {
                    DataCopyPad(x, in.Tensor(), {1, 6, 0, 0, 0}, {});
                }),
                Reports(FindingKind::Parameter, "blockLen"));
    EXPECT_THAT(FindingsOfCall<float>([&](auto x) {
                    DataCopyPad(x, in.Tensor(), {1, 4, 0, 0, 0}, {true, 9, 0, 0});
                }),
                Reports(FindingKind::Parameter, "padding"));
    EXPECT_THAT(FindingsOfCall<float>(
                    [&](auto x) {
                        DataCopyPad(in.Tensor(), x, {1, 4, 0, 0, 0});
                    },
                    true),
                Reports(FindingKind::Unsupported, "DataCopyPad"));
}

TEST(DataCopySliced, PicksRunsAndRowsInBothDirections) {
    const Gm<float> in(As<float>(Ramp(90)));
    const Gm<float> out(90, -1);
    const SliceInfo sparse[] = {{2, 20, 3, 1, 30}, {0, 2, 1, 1, 3}};
    const SliceInfo dense[] = {{0, 15, 0, 1, 16}, {0, 1, 0, 1, 2}};
    const Numbers picked = Tabulate(4, 8, [](uint32_t run, uint32_t i) { return run / 2 * 60 + 2 + run % 2 * 11 + i; });
    InUb([&](UbArena& ub) {
        const auto d = ub.Out<float>(32);
        SetAtomicAdd<float>();  // It concerns only writes to GM.
        DataCopy(d, in.Tensor(), dense, sparse, 2);
        SetAtomicNone();
        EXPECT_EQ(Peek(d), picked);
        DataCopy(out.Tensor(), d, sparse, dense, 2);
    });
    EXPECT_EQ(out.Values<double>(),
              Series(90, [&](uint32_t i) { return std::count(picked.begin(), picked.end(), i) != 0 ? i : -1.0; }));
}

}  // namespace
}  // namespace cubekit::test
