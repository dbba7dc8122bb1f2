#include <algorithm>
#include <numeric>
#include <random>

#include "tests/support/checker_test.hpp"

namespace cubekit::test::checker {
namespace {
namespace global_copies {

using AscendC::DataCopyMVType;
using AscendC::PaddingMode;
using Values = std::vector<int16_t>;

constexpr uint32_t kElements = 4096;
constexpr int16_t kUntouched = -1;

Values Counting(size_t count = kElements) {
    Values values(count);
    std::iota(values.begin(), values.end(), 1);
    return values;
}

AscendC::LocalTensor<int16_t> Ub() { return {TPosition::VECCALC, 0, kElements}; }

/// The first elements of UB, after `load` has copied into it from 1, 2, 3 and so on.
Values Loaded(size_t count, const std::function<void(const AscendC::GlobalTensor<int16_t>&)>& load) {
    const Gm<int16_t> in(Counting());
    const Gm<int16_t> out(kElements);
    EXPECT_THAT(OnAiv([&] {
                    AscendC::Duplicate(Ub(), kUntouched, kElements);
                    Fence();
                    load(in.Tensor());
                    Fence();
                    AscendC::DataCopy(out.Tensor(), Ub(), kElements);
                }),
                Silent());
    Values values = out.Values();
    values.resize(count);
    return values;
}

TEST(GlobalCopies, CompactModePadsOnlyAfterTheLastBurst) {
    const Values loaded = Loaded(18, [](const auto& in) {
        AscendC::DataCopyPad<int16_t, PaddingMode::Compact>(Ub(), in, {3, 6, 4, 0, 0}, {true, 0, 0, 77});
    });
    EXPECT_THAT(loaded, ElementsAre(1, 2, 3, 6, 7, 8, 11, 12, 13, 77, 77, 77, 77, 77, 77, 77, kUntouched, kUntouched));
}

TEST(GlobalCopies, CompactModeStoresBurstsThatLieBackToBack) {
    const Gm<int16_t> in(Counting());
    const Gm<int16_t> out(8, kUntouched);
    EXPECT_THAT(OnAiv([&] {
                    AscendC::DataCopy(Ub(), in.Tensor(), 16);
                    Fence();
                    AscendC::DataCopyPad<int16_t, PaddingMode::Compact>(out.Tensor(), Ub(), {2, 6, 0, 4, 0});
                }),
                Silent());
    EXPECT_THAT(out.Values(), ElementsAre(1, 2, 3, kUntouched, kUntouched, 4, 5, 6));
}

TEST(GlobalCopies, ANegativeGapReadsOneBurstAgain) {
    const Values loaded = Loaded(19, [](const auto& in) {
        AscendC::DataCopyPad(Ub(), in, {2, 4, -4, 0, 0}, AscendC::DataCopyPadExtParams<int16_t>(true, 0, 0, 9));
    });
    EXPECT_THAT(Values(loaded.begin() + 15, loaded.end()), ElementsAre(9, 1, 2, 9));
    const Gm<int16_t> in(kElements);
    EXPECT_THAT(OnAiv([&] {
                    AscendC::DataCopyPad(Ub(), in.Tensor()[8], AscendC::DataCopyExtParams(2, 4, -6, 0, 0), {}, kBlamed);
                }),
                OnlyError(FindingKind::Parameter, {"srcStride is -6, outside -4"}));
}

TEST(GlobalCopies, APaddedCopyAlsoFillsL1) {
    const Gm<int16_t> in(Counting());
    Values seen;
    EXPECT_THAT(OnAic([&] {
                    const AscendC::LocalTensor<int16_t> l1(TPosition::A1, 0, 32);
                    AscendC::DataCopyPad(l1, in.Tensor(), AscendC::DataCopyExtParams(1, 4, 0, 0, 0), {true, 1, 1, 50});
                    Fence();
                    const auto* bytes = reinterpret_cast<const int16_t*>(l1.GetPhyAddr());
                    seen.assign(bytes, bytes + 4);
                }),
                Silent());
    EXPECT_THAT(seen, ElementsAre(50, 1, 2, 50));
}

TEST(GlobalCopies, LoopModeRepeatsACopyUntilItIsReset) {
    const Values loaded = Loaded(160, [](const auto& in) {
        AscendC::SetLoopModePara({2, 2, 10, 32, 200, 128}, DataCopyMVType::OUT_TO_UB);
        AscendC::DataCopy(Ub(), in, 16);
        AscendC::ResetLoopModePara(DataCopyMVType::OUT_TO_UB);
        AscendC::DataCopy(Ub()[128], in[500], 16);
    });
    Values firsts;
    for (size_t at = 0; at < loaded.size(); at += 16) {
        firsts.push_back(loaded[at]);
    }
    EXPECT_THAT(firsts, ElementsAre(1, 6, kUntouched, kUntouched, 101, 106, kUntouched, kUntouched, 501, kUntouched));
}

TEST(GlobalCopies, LoopModeThatStaysSetIsReported) {
    const Gm<int16_t> in(Counting());
    const Gm<int16_t> out(4, kUntouched);
    ExpectUntilMended(
        Only(Severity::Warning, FindingKind::State, {"loop mode", "ResetLoopModePara"}), [&](bool isMended) {
            return OnAiv([&] {
                AscendC::SetLoopModePara({2, 1, 32, 4, 0, 0}, DataCopyMVType::UB_TO_OUT, kBlamed);
                AscendC::DataCopy(Ub(), in.Tensor(), 32);
                Fence();
                AscendC::DataCopyPad(out.Tensor(), Ub(), AscendC::DataCopyExtParams(1, 2, 0, 0, 0));
                AscendC::ResetLoopModePara(isMended ? DataCopyMVType::UB_TO_OUT : DataCopyMVType::OUT_TO_UB);
            });
        });
    EXPECT_THAT(out.Values(), ElementsAre(1, kUntouched, 17, kUntouched));
}

constexpr AscendC::NdDmaConfig kNearest{true};
constexpr AscendC::NdDmaConfig kOneOnTheLeft{false, 1, 0};

TEST(GlobalCopies, NdDmaTransposesBroadcastsAndPads) {
    using Params = AscendC::NdDmaParams<int16_t, 2>;
    EXPECT_THAT(Loaded(6,
                       [](const auto& in) {
                           AscendC::DataCopy(Ub(), in, Params{{{3, 1}, {1, 2}, {2, 3}, {}, {}}, 0});
                       }),
                ElementsAre(1, 4, 2, 5, 3, 6));
    EXPECT_THAT(Loaded(6,
                       [](const auto& in) {
                           AscendC::DataCopy(Ub(), in, Params{{{0, 1}, {1, 3}, {3, 2}, {}, {}}, 0});
                       }),
                ElementsAre(1, 1, 1, 2, 2, 2));
    EXPECT_THAT(Loaded(6,
                       [](const auto& in) {
                           AscendC::DataCopy<int16_t, 2, kOneOnTheLeft>(
                               Ub(), in, Params{{{1, 2}, {1, 3}, {2, 1}, {5, 5}, {5, 5}}, 9});
                       }),
                ElementsAre(9, 9, 9, 9, 1, 2));
}

TEST(GlobalCopies, NdDmaMatchesAPlainLoopOnRandomAxes) {
    std::mt19937 random(19);
    const auto draw = [&](uint32_t below) { return static_cast<uint32_t>(random() % below); };
    for (int round = 0; round < 60; ++round) {
        AscendC::NdDmaParams<int16_t, 5> params{{}, 0};
        auto& info = params.loopInfo;
        uint32_t order[] = {0, 1, 2, 3, 4};
        std::shuffle(order, order + draw(6), random);
        uint32_t extents[5] = {};
        uint32_t span = 1;
        uint32_t total = 1;
        for (const uint32_t axis : order) {
            info.loopSize[axis] = 1 + draw(2);
            info.loopLpSize[axis] = static_cast<uint8_t>(draw(3) / 2);
            info.loopRpSize[axis] = static_cast<uint8_t>(draw(3) / 2);
            info.loopSrcStride[axis] = draw(2) == 0 ? draw(3) : draw(500);
            info.loopDstStride[axis] = span + draw(2);
            extents[axis] = info.loopLpSize[axis] + info.loopSize[axis] + info.loopRpSize[axis];
            span = info.loopDstStride[axis] * extents[axis];
            total *= extents[axis];
        }
        const bool isNearest = round % 2 == 0;
        Values expected(kElements, kUntouched);
        for (uint32_t element = 0; element < total; ++element) {
            int64_t from = 0;
            size_t to = 0;
            bool isPadding = false;
            for (uint32_t axis = 0, rest = element; axis < 5; rest /= extents[axis++]) {
                const int64_t index = int64_t{rest % extents[axis]} - info.loopLpSize[axis];
                const int64_t inside = std::clamp<int64_t>(index, 0, info.loopSize[axis] - 1);
                isPadding = isPadding || index != inside;
                from += inside * static_cast<int64_t>(info.loopSrcStride[axis]);
                to += size_t{rest % extents[axis]} * info.loopDstStride[axis];
            }
            expected[to] = static_cast<int16_t>(isPadding && !isNearest ? 0 : from + 1);
        }
        ASSERT_EQ(Loaded(kElements,
                         [&](const auto& in) {
                             if (isNearest) {
                                 AscendC::DataCopy<int16_t, 5, kNearest>(Ub(), in, params);
                             } else {
                                 AscendC::DataCopy(Ub(), in, params);
                             }
                         }),
                  expected)
            << "round " << round;
    }
}

TEST(GlobalCopies, NdDmaRacesOnlyWithTheElementsThatItTouches) {
    const Gm<int16_t> in(Counting());
    const AscendC::NdDmaParams<int16_t, 5> evenElements{{{1, 2, 4, 8, 16}, {2, 6, 14, 30, 62}, {2, 2, 2, 2, 2}, {}, {}},
                                                        0};
    ExpectUntilMended(OnlyRace({"NDDMA"}), [&](bool isMended) {
        return OnAiv([&] {
            AscendC::DataCopy(Ub(), in.Tensor(), evenElements, kOther);
            Ub().SetValue(isMended ? 113 : 114, int16_t{0}, kBlamed);
        });
    });
}

TEST(GlobalCopies, NdDmaNeedsItsCacheEmptiedOnceGmHasChanged) {
    const Gm<float> data(kTile);
    ExpectUntilMended(Only(Severity::Warning, FindingKind::Race, {"add NdDmaDci()"}, true), [&](bool isMended) {
        data[0] = 0;
        return OnAiv([&] {
            const AscendC::NdDmaParams<float, 1> row{{{1}, {1}, {64}, {}, {}}, 0};
            AscendC::DataCopy(UbTile(1), data.Tensor(), row, kOther);
            Produce(data.Tensor());
            Fence();
            if (isMended) {
                AscendC::NdDmaDci();
            }
            AscendC::DataCopy(UbTile(1), data.Tensor(), row, kBlamed);
        });
    });
}

}  // namespace global_copies
}  // namespace
}  // namespace cubekit::test::checker
