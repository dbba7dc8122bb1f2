// Unordered accesses to GM that give the same values in either order are a warning, and any others stay an error.
#include "tests/support/kernel_test.hpp"

namespace cubekit::test {
namespace {

constexpr uint32_t kTile = 1024;  // Too large to be a flag.

void WriteTile(const Gm<float>& to, uint32_t at, float value) {
    const AscendC::LocalTensor<float> tile(AscendC::TPosition::VECCALC, 0, kTile);
    AscendC::Duplicate(tile, value, kTile);
    Fence();
    AscendC::DataCopy(to.Tensor()[at], tile, kTile);
    Fence();
}

template <class Body>
void ExpectRace(bool isHarmless, const Body& body) {
    for (const uint32_t threads : {1, 4}) {
        testing::Settings settings;
        settings.threads = threads;
        const Gm<float> memory(4 * kTile);
        const auto findings = RunKernel(
            KernelType::MixAiv1To0, 4, [&] { body(memory, static_cast<uint32_t>(AscendC::GetBlockIdx())); }, settings);
        EXPECT_THAT(findings, testing::HasFinding(FindingKind::Race));
        EXPECT_EQ(::testing::Value(findings, testing::HasNoErrors()), isHarmless) << ::testing::PrintToString(findings);
    }
}

TEST(SameValues, BetweenWritesOnlyTheSharedBytesCount) {
    ExpectRace(true, [](const auto& memory, uint32_t core) { WriteTile(memory, core * kTile / 2, 5); });
    ExpectRace(false,
               [](const auto& memory, uint32_t core) { WriteTile(memory, core * kTile / 2, core == 2 ? 6 : 5); });
}

TEST(SameValues, UnwrittenDataIsNotTheSameOnTheChip) {
    ExpectRace(false, [](const auto& memory, uint32_t /*core*/) {
        AscendC::DataCopy(memory.Tensor(), AscendC::LocalTensor<float>(AscendC::TPosition::VECCALC, 0, kTile), kTile);
    });
}

TEST(SameValues, AReadMayMeetARewriteThatChangesNothing) {
    const auto rewriting = [](bool writesFirst, float again) {
        return [=](const auto& memory, uint32_t core) {
            if (core == 0 && writesFirst) {
                WriteTile(memory, 0, 0);
            }
            AscendC::SyncAll();
            if (core == 0) {
                WriteTile(memory, 0, again);
            } else {
                const AscendC::LocalTensor<float> both(AscendC::TPosition::VECCALC, 0, 2 * kTile);
                AscendC::DataCopy(both, memory.Tensor(), 2 * kTile);
            }
        };
    };
    ExpectRace(true, rewriting(true, 0));
    ExpectRace(false, rewriting(true, 1));
    ExpectRace(false, rewriting(false, 0));  // Only the host's zeros were there.
}

}  // namespace
}  // namespace cubekit::test
