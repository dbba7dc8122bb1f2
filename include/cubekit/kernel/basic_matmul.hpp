// The basic kernel: each cube core takes its tasks in turn, and stores the results itself.
#pragma once

#include <cstdint>

#include "cubekit/arch/kernel_type.hpp"
#include "cubekit/epilogue/block_epilogue.hpp"
#include "cubekit/kernel/cube_tasks.hpp"

namespace cubekit {
namespace detail {

/// Host code: the rules of a kernel that has one output, C.
template <class Tasks, class Arguments>
Status CheckStoringKernel(const Arguments& arguments, const Chip& chip) {
    const Problem& problem = arguments.plan.problem;
    const Quantisation quantisation = problem.quantisation;
    const bool lacksWords = quantisation == Quantisation::Vector && arguments.store.words == nullptr;
    const bool hasStrayScale = (quantisation != Quantisation::Scalar && arguments.store.word != 0) ||
                               (quantisation != Quantisation::Vector && arguments.store.words != nullptr);
    const bool isShared =
        problem.groups.Results() > 1 && problem.c.groupStride == 0 && problem.shape.m != 0 && problem.shape.n != 0;
    return FirstRefusal({Tasks::Check(arguments, arguments.c == nullptr, chip),
                         {lacksWords, {Rule::NullOperand}},
                         {hasStrayScale, RefuseTypes(Rule::Quantisation, Tasks::kTypes.a.type, Tasks::kTypeC)},
                         {isShared, {Rule::SharedResult, {problem.groups.count}, Field::c}},
                         ExpectSections(problem, 1)});
}

template <class BlockEpilogue, class Arguments, class Tile>
CUBEKIT_DEVICE void StoreTile(BlockEpilogue& epilogue, const Arguments& arguments, const Task& task, const Tile& tile) {
    using ElementC = typename BlockEpilogue::ElementC;
    const Problem& problem = arguments.plan.problem;
    const uint32_t strip =
        OutputStripColumns(kDataTypeOf<ElementC>, PlanView<BlockEpilogue::kConfig>(arguments.plan).GetSwitches());
    const auto c =
        ViewOf<MatrixType<ElementC>>(arguments.c, problem.c, problem.shape.m, problem.shape.n, strip, task.group);
    epilogue.SetOutput(c.Tile(task.origin.m, task.origin.n, task.extent.m, task.extent.n), task.origin.n);
    epilogue(tile);
}

}  // namespace detail

template <class BlockMmad_, class BlockEpilogue_, class BlockScheduler_>
class BasicMatmul {
    using Tasks = detail::CubeTasks<BlockMmad_, BlockEpilogue_, BlockScheduler_>;

public:
    using BlockMmad = BlockMmad_;
    using BlockEpilogue = BlockEpilogue_;
    using BlockScheduler = BlockScheduler_;
    using ArchTag = typename Tasks::ArchTag;
    static constexpr KernelType kKernelType = ArchTag::kValue.isSeparated ? KernelType::AicOnly : KernelType::AiCore;

    struct Arguments {
        Plan plan{};
        GM_ADDR a = nullptr;
        GM_ADDR b = nullptr;
        GM_ADDR c = nullptr;
        GM_ADDR bias = nullptr;
        StoreOptions store{};
        GM_ADDR scalesA = nullptr;  ///< Of an MX product: pairs that lie as the plan's problem says.
        GM_ADDR scalesB = nullptr;
    };
    using Params = Arguments;

    /// Host code: the first rule that a launch with these arguments would break.
    static Status Check(const Arguments& arguments, const Chip& chip) {
        return detail::UsesVectorCores(arguments.plan.schedule) && kKernelType == KernelType::AicOnly
                   ? Status{Rule::NeedsVectorCores, {}, Field::schedule}
                   : detail::CheckStoringKernel<Tasks>(arguments, chip);
    }

    /// Host code: the launch's block count.
    static uint32_t Blocks(const Arguments& arguments) { return arguments.plan.tiling.cores; }

    CUBEKIT_DEVICE void operator()(const Arguments& arguments) const {
        const KernelScope<ArchTag> scope;
        if ASCEND_IS_AIV {  // There are vector cores only if a prologue has brought them.
            return;
        }
        const Plan& plan = arguments.plan;
        CoreResources resources;
        BlockMmad mmad(resources, plan, CallSite());
        BlockEpilogue epilogue(resources, plan, arguments.store);
        BlockScheduler scheduler(plan);
        Tasks::ForEachProduct(
            scheduler, mmad, arguments, [](const Task& /*task*/) {},
            [&](const Task& task, const auto& tile) { detail::StoreTile(epilogue, arguments, task, tile); });
    }
};

/// The usual composition of the basic kernel.
template <const MatmulConfig& Config, class TypeA, class TypeB, class ElementC, class BiasElement = void,
          class ArchTag = DefaultArch>
using DefaultMatmul = BasicMatmul<BlockMmad<Config, TypeA, TypeB, BiasElement, ArchTag>,
                                  BlockEpilogue<EpilogueStore, Config, ElementC, ArchTag>, WorkScheduler<Config>>;

}  // namespace cubekit
