// Unwritten data is followed byte by byte, and reported only where it reaches the host or the scalar unit.
#include "tests/support/checker_test.hpp"
#include "tikicpulib.h"

namespace cubekit::test::checker {
namespace {

using namespace AscendC;

/// `compute` leaves exactly `clean` good floats at the start of UB tile 1. One more must be reported.
void ExpectCleanPrefix(uint32_t clean, const Code& compute) {
    ExpectUntilMended(OnlyJunk({"(4 bytes, from byte " + std::to_string(4 * clean)}), [&](bool isMended) {
        const uint32_t count = clean + (isMended ? 0 : 1);
        return WithOutput(count, [&](const GlobalTensor<float>& out) {
            compute();
            Fence();
            DataCopyPad(out, UbTile(1), DataCopyExtParams(1, 4 * count, 0, 0, 0), kBlamed);
        });
    });
}

void WriteFloats(int32_t count, uint32_t tile = 0) {
    Duplicate(UbTile(tile), 1.0F, count);
    Fence();
}

TEST(JunkPadding, FollowsLanesAndCopies) {
    ExpectCleanPrefix(5, [] { WriteFloats(5), Adds(UbTile(1), UbTile(), 1.0F, 64, kOther); });
    ExpectCleanPrefix(5, [] { WriteFloats(5), DataCopy(UbTile(1), UbTile(), 64, kOther); });
}

TEST(JunkPadding, FollowsATripThroughAWorkspace) {
    const Gm<float> workspace(64);
    ExpectCleanPrefix(5, [&] {
        WriteFloats(5);
        DataCopy(workspace.Tensor(), UbTile(), 64, kOther);
        Consume(workspace.Tensor(), 64);
    });
}

TEST(JunkPadding, FollowsATranspose) {
    ExpectCleanPrefix(3, [] {
        WriteFloats(6 * 8);  // Six rows of 16 halves become six columns.
        Transpose(UbTile(1).ReinterpretCast<half>(), UbTile().ReinterpretCast<half>(), kOther);
    });
}

TEST(JunkPadding, FollowsOnlyTheSideThatSelectTakes) {
    ExpectCleanPrefix(12, [] {
        WriteFloats(5, 0);
        WriteFloats(12, 2);
        const LocalTensor<uint16_t> bits = UbTile(3).ReinterpretCast<uint16_t>();
        Duplicate(bits, uint16_t{0x1f}, 16);
        Fence();
        Select(UbTile(1), bits, UbTile(0), UbTile(2), SELMODE::VSEL_TENSOR_TENSOR_MODE, 64, kOther);
    });
}

TEST(JunkPadding, SpoilsOnlyTheReductionsThatTakeItIn) {
    ExpectCleanPrefix(2, [] { WriteFloats(20), BlockReduceSum(UbTile(1), UbTile(), 1, 64, 1, 1, 8, kOther); });
    ExpectCleanPrefix(
        1, [] { WriteFloats(80), ReduceRepeat<ReduceType::SUM>(UbTile(1), UbTile(), 64, 2, 1, 1, 8, {}, kOther); });
}

TEST(JunkPadding, SpoilsOnlyItsOwnRowsOfAProduct) {
    const Gm<half> a(5 * 16);
    ExpectUntilMended(OnlyJunk({"Fixpipe stores junk", "(64 bytes, from byte 320", "L1"}), [&](bool isMended) {
        const uint16_t rows = isMended ? 5 : 6;
        const auto kernel = [&](const GlobalTensor<float>& out) {
            const CubeTiles tiles;
            const LocalTensor<half> a1(TPosition::A1, 0, 256);
            DataCopy(a1, a.Tensor(), 5 * 16);
            Fence();
            LoadData(tiles.a, a1, {0, 1, 1, 0, 0, false, 0}, kOther);
            Fence();
            tiles.Multiply(16, 16, true);
            Fence();
            tiles.Store(out, rows, 0, kBlamed);
        };
        return WithOutput(16U * rows, kernel, KernelType::AicOnly);
    });
}

TEST(JunkPadding, TakesNoPartInAProductAlongK) {
    const Gm<half> a(16 * 5);
    const auto kernel = [&](const GlobalTensor<float>& out) {
        const CubeTiles tiles;
        const LocalTensor<half> b1(TPosition::B1, 0, 256);
        DataCopy(b1, a.Tensor(), 5 * 16);
        Fence();
        LoadData(tiles.b, b1, {0, 1, 1, 0, 0, true, 0});
        Fence();
        Mmad(tiles.c, tiles.a, tiles.b, MmadParams(16, 16, 5, 0, false, true));
        Fence();
        tiles.Store(out);
    };
    EXPECT_THAT(WithOutput(256, kernel, KernelType::AicOnly), Silent());
}

TEST(UnwrittenData, IsReportedWhenAScalarLoadTakesIt) {
    EXPECT_THAT(OnAiv([] { WriteFloats(5), UbTile().GetValue(4), UbTile().GetValue(5, kBlamed); }),
                Only(Severity::Warning, FindingKind::Unwritten, {"UB that nothing has written"}));
    EXPECT_THAT(OnAiv([] { Abs(UbTile(1), UbTile(), 8, kOther), Fence(), UbTile(1).GetValue(0, kBlamed); }),
                OnlyJunk({"GetValue reads junk", "Abs"}));
}

TEST(UnwrittenData, IsReportedAtTheEndOfALaunchInMemoryThatTheHostShares) {
    GlobalTensor<float> out;
    out.SetGlobalBuffer(static_cast<float*>(GmAlloc(64)));
    ExpectUntilMended(OnlyJunk({"reaches the host (12 bytes, from byte 20"}), [&](bool isMended) {
        return OnAiv([&] {
            WriteFloats(isMended ? 8 : 5);
            Abs(UbTile(1), UbTile(), 8, kOther);
            Fence();
            DataCopy(out, UbTile(1), 8, kBlamed);
        });
    });
    GmFree(out.GetPhyAddr(0));
}

}  // namespace
}  // namespace cubekit::test::checker
