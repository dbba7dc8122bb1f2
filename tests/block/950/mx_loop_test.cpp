// The main loop's MX products as a kernel makes them: task after task, each announced, and in buffers that are shared.
#include "cubekit/epilogue/block_epilogue.hpp"
#include "tests/object/950/mx_case.hpp"

namespace cubekit::test::object {
namespace {
namespace mx_loop {

using Type = MxMatrixType<fp8_e4m3fn_t, Order::Dynamic>;
using Loop = BlockMmad<CFG_DYNAMIC, Type, Type>;

constexpr GemmCoord kShape{64, 64, 450};
constexpr uint32_t kPairs = 8;
constexpr uint32_t kTask = 32;

MxSource<fp8_e4m3fn_t> SourceOf(const Gm<uint8_t>& values, const Gm<uint8_t>& scales, uint32_t first, bool isA) {
    const auto rows =
        GlobalMatrix<fp8_e4m3fn_t>(values.Address(), 64, kShape.k, kShape.k).Tile(first, 0, kTask, kShape.k);
    return {isA ? rows : rows.Transposed(),
            GlobalMatrix<ScalePair>(scales.Address(), kPairs, 64, kPairs, true).Tile(0, first, kPairs, kTask)};
}

/// With two loops, the second has planned for one slot of L1, and borrows two.
void Tasks(Bench& bench, uint32_t loops, bool keepsA) {
    const MxCase x(kShape, DataType::E4M3, DataType::E4M3, {}, {});
    Plan plan{
        Loop::kTypes, {1, {kTask, kTask, kShape.k}, {32, 16, 64}, 1, 1, 2, 1, 4, 2, 2, 2, 2}, Mdl(&Switches::kReorder)};
    plan.problem.shape = kShape;
    plan.tiling.scaleSpans = {2, 3, 1, 2};
    plan.schedule.prefetches = loops == 1;
    if (keepsA) {
        plan.schedule.resident = Resident::A;
        plan.tiling.stepKa = plan.tiling.depthA1 = kPairs;
    }
    Plan single = plan;
    single.tiling.depthB1 = 1;
    bench.Run([&] {
        CoreResources resources;
        CubeBuffers<> buffers(resources, {plan, single});
        Loop both[2];
        for (uint32_t i = 0; i < loops; ++i) {
            both[i].Open(resources, i == 0 ? plan : single, &buffers);
        }
        BlockEpilogue<EpilogueStore, CFG_DYNAMIC, float> epilogue(resources, plan);
        const auto aOf = [&](uint32_t task) { return SourceOf(x.gmA, x.gmScalesA, task / 2 * kTask, true); };
        const auto bOf = [&](uint32_t task) { return SourceOf(x.gmB, x.gmScalesB, task % 2 * kTask, false); };
        for (uint32_t task = 0; task < 4; ++task) {
            MxSource<fp8_e4m3fn_t> a = aOf(task);
            a.shareTag = keepsA ? 1 : 0;
            if (task < 3) {
                both[task % loops].Announce(aOf(task + 1), bOf(task + 1));
            }
            epilogue.SetOutput(GlobalMatrix<float>(x.gmC.Address(), 64, 64, 64)
                                   .Tile(task / 2 * kTask, task % 2 * kTask, kTask, kTask));
            both[task % loops](a, bOf(task), {}, epilogue);
        }
    });
    bench.Expect(Download(x.gmC), x.Product().values);
}

TEST(MxLoop, PrefetchesTheNextTasksScales) {
    Bench bench;
    Tasks(bench, 1, false);
    Tasks(bench, 1, true);
}

TEST(MxLoop, TakesTurnsWithAnotherLoop) {
    Bench bench;
    Tasks(bench, 2, false);
}

}  // namespace mx_loop
}  // namespace
}  // namespace cubekit::test::object
