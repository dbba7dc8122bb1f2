// A scheduler that a user writes can do what the library's can.
#include "tests/support/graph_case.hpp"

namespace cubekit::test {
namespace {

/// Cuts every tile of every matrix of a batch into two parts along K.
class TwoParts {
public:
    static constexpr const MatmulConfig& kConfig = CFG_DYNAMIC;
    static constexpr SchedulerAbilities kAbilities{/*groups=*/true, /*sections=*/false, /*split=*/true};

    static uint64_t PartSlotCount(const Plan& plan) { return 2 * TwoParts(plan).SplitTileCount(); }

    explicit TwoParts(const Plan& plan) : plan_(plan) {}

    uint64_t SplitTileCount() const { return Tiles() * plan_.problem.groups.count; }
    uint64_t TaskCount() const { return 2 * SplitTileCount(); }

    Task SplitTileAt(uint64_t tile) const {
        Task task = SwizzledTask(plan_.problem.shape, plan_.tiling, tile % Tiles());
        task.group = static_cast<uint32_t>(tile / Tiles());
        task.slot = 2 * tile;
        task.slots = 2;
        return task;
    }

    Task TaskAt(uint64_t index) const {
        constexpr uint32_t kCut = 16;
        Task task = SplitTileAt(index / 2);
        task.origin.k = index % 2 == 0 ? 0 : kCut;
        task.extent.k = index % 2 == 0 ? kCut : task.extent.k - kCut;
        task.slot = index;
        task.slots = 1;
        return task;
    }

private:
    uint64_t Tiles() const { return TilesIn(plan_.problem.shape, plan_.tiling.single); }

    const Plan& plan_;
};

template <class Scheduler>
using KernelWith = MixedMatmul<BlockMmad<CFG_DYNAMIC, MatrixType<half>, MatrixType<half>>,
                               BlockEpilogue<EpilogueStore, CFG_DYNAMIC, float>, Scheduler>;

TEST(OwnScheduler, SplitsABatchOnceItStatesThoseAbilities) {
    GraphCase<> test({96, 40, 100});
    const auto out = test.Output<float>();
    const auto stored = [](DataType type, uint64_t pitch, uint64_t rows) {
        return Storage{type, false, pitch, Format::Nd, rows * pitch};
    };
    Problem problem{{48, 40, 100},
                    stored(DataType::F16, test.a.View().pitch, 48),
                    stored(DataType::F16, test.b.View().pitch, 0),
                    stored(DataType::F32, out.View().pitch, 48)};
    problem.groups = {Grouping::Batch, 2};
    PlanRequest request = TilesOf(32, 32, 3);
    request.schedule = Schedule{KSplit::Slices};
    const Planned planned = MakePlan(CFG_DYNAMIC, problem, test.device.GetChip(), request);
    ASSERT_TRUE(planned.status) << ToString(planned.status);
    Workspace workspace = Workspace::Owning();
    ASSERT_TRUE(workspace.Provide(KernelWith<TwoParts>::GetWorkspaceSize(planned.plan)));
    const auto launch = [&](auto kernel) {
        return Launch<decltype(kernel)>(test.device.GetStream(), {planned.plan,
                                                                  AddressOf(test.a.View()),
                                                                  AddressOf(test.b.View()),
                                                                  AddressOf(out.View()),
                                                                  nullptr,
                                                                  {},
                                                                  workspace.At(0)});
    };
    EXPECT_EQ(launch(KernelWith<SwizzleScheduler<CFG_DYNAMIC>>{}).rule, Rule::NeedsWorkScheduler);
    ASSERT_TRUE(launch(KernelWith<TwoParts>{}));
    ASSERT_TRUE(test.IsClean(Synchronize(test.device.GetStream())));
    EXPECT_TRUE(Holds(out, [&](uint32_t row, uint32_t column) { return test.Product(row, column); }));
}

}  // namespace
}  // namespace cubekit::test
