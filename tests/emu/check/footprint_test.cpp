#include "cubekit/emu/check/footprint.hpp"

#include <gtest/gtest.h>

#include <random>
#include <set>

#include "cubekit/emu/check/record.hpp"

namespace cubekit::detail::emu {
namespace {

using Bytes = std::set<uint64_t>;

Access RandomAccess(std::mt19937& random) {
    Access access{"", Use::Read, {Space::Ub, 1000 + random() % 60}, {1 + random() % 6}, 1};
    for (Pattern::Level& level : access.pattern.levels) {
        // Few different steps, so that two accesses often share one.
        const int64_t steps[] = {0, 3, 8, 8, 24, 24, -8, static_cast<int64_t>(random() % 50)};
        level = {static_cast<uint32_t>(1 + random() % 4), steps[random() % 8]};
    }
    return access;
}

Bytes Listed(const Access& access) {
    Bytes bytes;
    access.pattern.ForEachRun([&](int64_t offset) {
        for (uint64_t i = 0; i < access.pattern.run; ++i) {
            bytes.insert(access.operand.address + offset + i);
        }
    });
    return bytes;
}

void List(const Footprint& footprint, Bytes& bytes) {
    footprint.ForEachRun([&](uint64_t at, uint64_t count) {
        for (uint64_t i = 0; i < count; ++i) {
            bytes.insert(at + i);
        }
    });
}

TEST(Footprint, HoldsAndIntersectsExactlyTheListedBytes) {
    std::mt19937 random(1);
    int disjointButInterleaved = 0;
    for (int round = 0; round < 3000; ++round) {
        const Access a = RandomAccess(random);
        const Access b = RandomAccess(random);
        const Bytes inA = Listed(a);
        const Bytes inB = Listed(b);
        Bytes held;
        List(Footprint(a), held);
        ASSERT_EQ(held, inA);
        ASSERT_EQ(Footprint(a).end, *inA.rbegin() + 1);
        const auto common = std::find_if(inA.begin(), inA.end(), [&](uint64_t byte) { return inB.count(byte) != 0; });
        ASSERT_EQ(FirstCommonByte(Footprint(a), Footprint(b)), common == inA.end() ? kNoByte : *common) << round;
        disjointButInterleaved += common == inA.end() && Footprint(a).MayMeet(Footprint(b)) ? 1 : 0;
    }
    EXPECT_GT(disjointButInterleaved, 100);
}

Record ReadOf(const Footprint& bytes, uint64_t epoch) {
    return {bytes, {0, 0, epoch}, Site("k", 1), "", "", Use::Read, Pipe::S};
}

EpochMarks MarksAt(std::initializer_list<uint64_t> epochs) {
    EpochMarks marks;
    for (const uint64_t epoch : epochs) {
        marks.Add({epoch});
    }
    return marks;
}

TEST(Condenser, KeepsWhatEachMarkLeavesUnordered) {
    const auto after = [](const std::vector<Record>& records, uint64_t mark) {
        Bytes bytes;
        for (const Record& record : records) {
            if (record.stamp.epoch > mark) {
                List(record.bytes, bytes);
            }
        }
        return bytes;
    };
    std::mt19937 random(2);
    for (int round = 0; round < 100; ++round) {
        std::vector<Record> records;
        Access access = RandomAccess(random);
        for (uint64_t epoch = 1; epoch <= 40; ++epoch) {
            access = random() % 8 == 0 ? RandomAccess(random) : access;
            access.operand.address += round % 2 == 0 ? 8 * (random() % 4) : round;
            records.push_back(ReadOf(Footprint(access), epoch));
        }
        std::vector<Record> condensed = records;
        DropRepeats(condensed);
        Condenser::Run(condensed, MarksAt({7, 25, 40}));
        for (const uint64_t mark : {0, 7, 25}) {
            ASSERT_EQ(after(condensed, mark), after(records, mark)) << round << " " << mark;
        }
    }
}

TEST(Condenser, JoinsTheTilesOfAPanelIntoOneRecord) {
    std::vector<Record> records;
    for (uint64_t step = 0; step < 100; ++step) {
        for (const uint64_t column : {0, 4096}) {
            const Access tile{"", Use::Read, {Space::Gm, step * 64 * 10000 + column}, {512, {{64, 10000}}}, 1};
            records.push_back(ReadOf(Footprint(tile), step + 1));
        }
    }
    Condenser::Run(records, MarksAt({100}));
    ASSERT_EQ(records.size(), 2);
    EXPECT_EQ(records[0].bytes.levels[1].count, 6400);
}

}  // namespace
}  // namespace cubekit::detail::emu
