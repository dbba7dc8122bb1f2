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
    c.keyHeads = oneOf(Sizes{1, 2, 2, 4});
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
    c.chip = below(2) == 0 ? c.chip : CUBEKIT_FOR_950 ? "950DT_9591" : "Ascend910B4";
    return c;
}

TEST(Attention, MatchesTheReferenceOnRandomRequests) {
    for (uint32_t seed = 0; seed < 48 && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        if (seed % 3 == 0) {
            ExpectRight<bfloat16_t>(RandomCase(seed));
        } else {
            ExpectRight<half>(RandomCase(seed));
        }
    }
}

Case Of(std::vector<int32_t> queries, std::vector<int32_t> keys, AttentionTiling tiling = {}) {
    Case c{std::move(queries), std::move(keys)};
    c.options.tiling = tiling;
    return c;
}

TEST(Attention, TakesEveryHeadSize) {
    for (uint32_t size = 16; size <= kMaxHeadSize && !HasFailure(); size += 16) {
        SCOPED_TRACE(size);
        Case c = Of({9}, {200}, {2});
        c.size = size - size % 48 / 4;  // Two in three are no multiple of 16.
        c.valueSize = size;
        ExpectRight(c);
    }
}

TEST(Attention, FillsItsBuffersAtTheLargestTiles) {
    for (const auto& [size, rows] : {std::pair{64, 512}, {128, 368}, {256, 176}}) {
        SCOPED_TRACE(size);
        // Each row sees few keys, which keeps the reference quick.
        Case c = Of({rows}, {rows}, {1, static_cast<uint32_t>(rows), 1024});
        c.size = static_cast<uint32_t>(size);
        c.options.mask = {true, 3};
        ExpectRight(c);
    }
}

TEST(Attention, TakesSeveralWholeStepsThroughSeveralBaseTiles) {
    Case c = Of({75}, {1700}, {1, 160, 1024});
    c.heads = 2;
    c.size = 4;
    c.options.mask.isCausal = true;
    ExpectRight(c);
    c = Of({70}, {900}, {1, 80, 1024});
    c.size = 4;
    c.valueSize = 144;
    ExpectRight(c);
}

TEST(Attention, GivesZerosForRowsThatSeeNoKey) {
    // With more queries than keys, the first ones lie before every key: whole tiles of them, and parts of a tile.
    Case c = Of({50, 4, 0, 3}, {7, 0, 9, 1}, {3, 16});
    c.options.mask.isCausal = true;
    ExpectRight(c);
}

TEST(Attention, MergesPartsInWhichARowSeesNoKey) {
    Case c = Of({400}, {400}, {3, 400, 128});
    c.size = 16;
    c.options.mask = {true, 5};
    ExpectRight(c);
}

TEST(Attention, CopiesTheValueOfASingleKey) {
    Case c = Of({1, 5}, {1, 1});
    c.heads = 3;
    ExpectRight<bfloat16_t>(c);
}

TEST(Attention, ReadsThousandsOfPages) {
    Case c = Of({1, 2}, {5000, 1301}, {5});
    c.size = 16;
    c.pageKeys = 2;
    ExpectRight(c);
}

TEST(Attention, KeepsScoresThatHalfCannotHold) {
    for (const float scale : {1.0F, -1.0F}) {
        Case c = Of({6}, {700}, {3, 16, 128});
        c.amplitude = 300;
        c.options.scale = scale;
        ExpectRight(c);
        ExpectRight<bfloat16_t>(c);
    }
}

TEST(Attention, AveragesTheValuesUnderAScaleOfZero) {
    Case c = Of({5}, {70});
    c.options.scale = 0;
    c.options.mask.isCausal = true;
    ExpectRight(c);
}

TEST(Attention, JoinsAdjacentHeadsOfKeysInDecoding) {
    for (const int32_t queries : {1, 2}) {
        Case c = Of({queries, 1}, {520, 130}, {3});
        c.heads = 8;
        c.keyHeads = 4;
        c.size = 32;
        c.valueSize = 16;
        c.isTokenMajor = true;
        c.pageKeys = 48;
        c.options.mask.isCausal = true;
        Trial<half> trial(c);
        EXPECT_GT(trial.Planned().plan.joinedHeads, 1U);
        EXPECT_TRUE(trial.Launch());
        trial.ExpectRight();
    }
}

TEST(Attention, TakesRowsWiderThanOneCopyCanDescribe) {
    Case c = Of({2}, {3});
    c.gap = kMaxNd2NzPitch;
    ExpectRight(c);
}

TEST(Attention, SplitsKeysOverAllCoresWithTheSameBitsInEveryRun) {
    Case c = Of({1}, {3200}, {24});
    c.heads = 3;
    c.size = 16;
    std::vector<std::vector<float>> results;
    for (const uint32_t threads : {1, 3}) {
        c.threads = threads;
        Trial<half> trial(c);
        EXPECT_TRUE(trial.Launch());
        trial.ExpectRight();
        results.push_back(trial.Output());
    }
    EXPECT_EQ(results[0], results[1]);
}

/// A soft cap, and then a bias that depends on everything that a piece tells.
struct CapAndSlope {
    SoftCap cap;

    CUBEKIT_DEVICE void operator()(const ScorePiece& piece) const {
        cap(piece);
        const ValueRows& scores = piece.Scores();
        const Values& bias = piece.Ops().Spare();
        const VectorOps v(scores.Columns());
        for (uint32_t row = 0; row < scores.Rows(); ++row) {
            const Values line = scores.Tile(row, 0, 1, scores.Columns()).Data();
            AscendC::CreateVecIndex(bias, static_cast<float>(piece.FirstKey() - piece.PositionOf(row)),
                                    scores.Columns());
            VectorOps::Finish();
            v.Abs(bias, bias);
            v.Muls(bias, bias, -0.01F * static_cast<float>(1 + piece.HeadOf(row) + piece.Sequence()));
            v.Add(line, line, bias);
        }
    }
};

TEST(Attention, AppliesAModifierBetweenTheScaleAndTheMask) {
    Case c = Of({21, 3}, {150, 300}, {3, 32, 128});
    c.heads = 4;
    c.keyHeads = 2;
    c.size = 16;
    c.amplitude = 6;
    c.options.mask.window = 140;
    Trial<half> trial(c);
    EXPECT_TRUE(trial.Launch(CapAndSlope{{4}}));
    trial.ExpectRight([](double score, uint32_t sequence, uint32_t head, int64_t position, uint32_t key) {
        return 4 * std::tanh(score / 4) - 0.01 * (1 + head + sequence) * std::abs(static_cast<double>(key - position));
    });
}

/// What the kernel prints as it stops, once `spoil` has changed its lists.
template <class Spoil>
std::string LastWords(const Case& c, const Spoil& spoil) {
    Trial<half> trial(c);
    spoil(trial);
    ::testing::internal::CaptureStdout();
    const Status status = trial.Launch();
    std::string words = ::testing::internal::GetCapturedStdout();
    EXPECT_EQ(status.rule, Rule::LaunchFailed);
    EXPECT_THAT(trial.TakeFindings(),
                AllOf(::testing::Not(IsEmpty()), Each(testing::IsFinding(FindingKind::Assertion))));
    return words;
}

TEST(Attention, StopsAtABadPageOrLength) {
    Case c = Of({2, 3}, {40, 33}, {2});
    c.pageKeys = 16;
    c.queryKind = Kind::Packed;
    EXPECT_THAT(LastWords(c, [](auto& trial) { trial.Table()[4] = 6; }),
                HasSubstr("page 1 of sequence 1 is 6, outside 0 to 5"));
    EXPECT_THAT(LastWords(c, [](auto& trial) { trial.Table()[0] = -1; }), HasSubstr("page 0 of sequence 0 is -1"));
    EXPECT_THAT(LastWords(c, [](auto& trial) { trial.KeyList()[1] = 49; }),
                HasSubstr("the key length of sequence 1 is 49, outside 0 to 48"));
    EXPECT_THAT(LastWords(c, [](auto& trial) { trial.KeyList()[0] = -2; }),
                HasSubstr("key length of sequence 0 is -2"));
    EXPECT_THAT(LastWords(c, [](auto& trial) { trial.QueryList()[1] = 6; }),
                HasSubstr("the query length of sequence 1 is 6, outside 0 to 5"));
    c.lists = GroupList::Ends;
    EXPECT_THAT(LastWords(c, [](auto& trial) { trial.QueryList()[1] = 1; }),
                HasSubstr("the query end of sequence 1 is 1, outside 2 to 7"));
}

}  // namespace
}  // namespace cubekit::test::attention
