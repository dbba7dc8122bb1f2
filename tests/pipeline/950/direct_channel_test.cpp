// A kernel that sends a product from L0C to UB and on to L1, and multiplies it again. Nothing in between touches GM.
#include "cubekit/pipeline/direct_channel.hpp"

#include "tests/support/graph_case.hpp"
#include "tests/support/mutation.hpp"

namespace cubekit::test {
namespace {
namespace direct_channel {

using Up = TileChannel<Direction::CubeToVector, half, 2, DirectPath<>>;
using Down = TileChannel<Direction::VectorToCube, half, 2, DirectPath<>>;
using Loop = BlockMmad<CFG_DYNAMIC, MatrixType<half>, MatrixType<half>>;
constexpr uint32_t kBand = 48;
constexpr uint32_t kWidth = 32;

/// Y = (X W) W, for X of `rows` by 32, a band of rows at a time on one block.
struct Twice {
    explicit Twice(uint32_t height) : rows(height) {
        std::mt19937 random(height);
        x.Randomise(random);
        w.Randomise(random);
    }

    std::vector<Finding> Run(const testing::InstructionFilter& drops = nullptr) const {
        testing::Emulation emulation(WithoutAutoSync());
        emulation.DropSync(drops);
        Problem problem{{kBand, kWidth, kWidth}, {DataType::F16}, {DataType::F16}, {DataType::F32}};
        const Tiling tiling{1, {kBand, kWidth, 0}, {kBand, kWidth, kWidth}};
        const Plan first = MakePlan(CFG_DYNAMIC, problem, CurrentChip(), {tiling}).plan;
        Plan second = first;
        second.problem.a.format = Format::Resident;
        LaunchKernel({KernelType::MixAic1To2, 1}, [&] {
            const KernelScope<> scope;
            CoreResources resources;
            Up up(resources, kBand, kWidth);
            Down down(resources, kBand, kWidth);
            if ASCEND_IS_AIC {
                OnCube(resources, first, second, up, down);
            } else {
                OnVector(resources, up, down);
            }
        });
        aclrtSynchronizeStream(nullptr);
        return emulation.TakeFindings();
    }

    template <class T>
    static GlobalMatrix<T> InGm(const StoredMatrix<T>& matrix) {
        const MatrixView<T> view = matrix.View();
        return {AddressOf(view), view.shape.rows, view.shape.columns, view.pitch};
    }

    /// The first product runs three bands ahead, so that both rings fill up.
    void OnCube(CoreResources& resources, const Plan& first, const Plan& second, Up& up, Down& down) const {
        Loop there(resources, first);
        Loop back(resources, second);
        BlockEpilogue<EpilogueStore, CFG_DYNAMIC, float> store(resources, second);
        constexpr uint32_t kAhead = 3 * kBand;
        for (uint32_t row = 0; row < rows + kAhead; row += kBand) {
            if (row < rows) {
                there(InGm(x).Tile(row, 0, std::min(kBand, rows - row), kWidth), InGm(w), {},
                      [&](const Loop::Tile& tile) { up.Send(tile); });
            }
            if (row >= kAhead) {
                const uint32_t height = std::min(kBand, rows - (row - kAhead));
                const LocalMatrix<half> band = down.Await(height, kWidth);
                OperandSource<half> a(GlobalMatrix<half>(nullptr, height, kWidth, kWidth));
                a.resident = {band.Data(), static_cast<uint32_t>(band.Pitch())};
                store.SetOutput(InGm(y).Tile(row - kAhead, 0, height, kWidth));
                back(a, InGm(w), {}, store);
                down.Release();
            }
        }
    }

    /// Each strip of a core's rows goes to L1 straight from the slot, where its rows lie a pitch apart.
    void OnVector(CoreResources& resources, Up& up, Down& down) const {
        using AscendC::HardEvent;
        detail::StagedBuffer<half, AscendC::TPosition::VECOUT, HardEvent::V_MTE3, HardEvent::MTE3_V> strips;
        strips.Open(resources, 1, kBand * kWidth * sizeof(half));
        for (uint32_t row = 0; row < rows; row += kBand) {
            const uint32_t height = std::min(kBand, rows - row);
            const LocalMatrix<half> own = up.Await(height, kWidth);
            const LocalMatrix<half> nz(strips[0], own.Rows(), kWidth, kBand, false, 16);
            strips.Claim(0);
            for (uint32_t column = 0; column < kWidth && own.Rows() != 0; column += 16) {
                AscendC::DataCopy(nz.Tile(0, column, 1, 1).Data(), own.Tile(0, column, 1, 1).Data(),
                                  AscendC::DataCopyParams(static_cast<uint16_t>(own.Rows()), 1, 1, 0));
            }
            up.Release();
            strips.HandOver(0);
            CopyStripsToL1(down.Claim(height, kWidth).Tile(Up::FirstOwnRow(height), 0, own.Rows(), kWidth), nz);
            down.Publish();
            strips.Release(0);
        }
    }

    double Expected(uint32_t row, uint32_t column) const {
        double sum = 0;
        for (uint32_t j = 0; j < kWidth; ++j) {
            double hidden = 0;
            for (uint32_t i = 0; i < kWidth; ++i) {
                hidden += x.Value(row, i) * w.Value(i, j);
            }
            sum += RoundToBits(hidden, 11) * w.Value(j, column);
        }
        return sum;
    }

    uint32_t rows;
    StoredMatrix<half> x{{rows, kWidth}, false, 0};
    StoredMatrix<half> w{{kWidth, kWidth}, false, 0};
    StoredMatrix<float> y{{rows, kWidth}, false, 0};
};

TEST(DirectChannel, CarriesRaggedBandsBothWays) {
    for (const uint32_t rows : {1U, 16U, 17U, 33U, 48U, 7 * kBand + 5}) {
        const Twice test(rows);
        ASSERT_THAT(test.Run(), IsEmpty()) << rows;
        EXPECT_TRUE(Holds(test.y, [&](uint32_t row, uint32_t column) { return test.Expected(row, column); })) << rows;
    }
}

TEST(DirectChannel, EachOfItsFlagsIsNeeded) {
    const Twice test(7 * kBand);
    for (const uint32_t flag : {0, 1, 2, 3}) {
        const auto drops = [&](const testing::Instruction& seen) {
            return MutantOf(seen) == "flag " + std::to_string(flag);
        };
        EXPECT_THAT(test.Run(drops), ::testing::Contains(::testing::Field(&Finding::kind, FindingKind::Race))) << flag;
    }
}

TEST(DirectChannel, StopsAKernelWhoseOtherPartsReachIntoItsSlots) {
    ::testing::internal::CaptureStdout();
    const std::vector<Finding> findings = RunKernel(KernelType::MixAic1To2, 1, [] {
        CoreResources resources;
        resources.Allocate<uint8_t, AscendC::TPosition::VECCALC>(200 << 10);
        resources.ReuseUb();
        const Up up(resources, 256, 256);
    });
    EXPECT_THAT(findings, ::testing::Not(IsEmpty()));
    // Two slots of 128 rows of 256 halves, and the spare bytes.
    EXPECT_THAT(::testing::internal::GetCapturedStdout(), HasSubstr("131328 bytes for a TileChannel"));
}

}  // namespace direct_channel
}  // namespace
}  // namespace cubekit::test
