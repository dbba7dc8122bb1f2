// The basic kernel: each cube core takes its tasks in turn, and stores the results itself.
#pragma once

#include <cstdint>

#include "cubekit/arch/kernel_type.hpp"
#include "cubekit/epilogue/block_epilogue.hpp"
#include "cubekit/kernel/cube_tasks.hpp"

namespace cubekit {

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
    };
    using Params = Arguments;

    /// Host code: the first rule that a launch with these arguments would break.
    static Status Check(const Arguments& arguments, const Chip& chip) {
        const Quantisation quantisation = arguments.plan.problem.quantisation;
        const bool lacksWords = quantisation == Quantisation::Vector && arguments.store.words == nullptr;
        const bool hasStrayScale = (quantisation != Quantisation::Scalar && arguments.store.word != 0) ||
                                   (quantisation != Quantisation::Vector && arguments.store.words != nullptr);
        return detail::FirstRefusal(
            {Tasks::Check(arguments, arguments.c, chip), lacksWords ? Status{Rule::NullOperand} : Status{},
             hasStrayScale ? detail::RefuseTypes(Rule::Quantisation, Tasks::kTypes.a.type, Tasks::kTypeC) : Status{}});
    }

    /// Host code: the launch's block count.
    static uint32_t Blocks(const Arguments& arguments) { return arguments.plan.tiling.cores; }

    CUBEKIT_DEVICE void operator()(const Arguments& arguments) const {
        using ElementC = typename BlockEpilogue::ElementC;
        if ASCEND_IS_AIV {  // There are vector cores only if a prologue has brought them.
            return;
        }
        AscendC::InitSocState();
        const Plan& plan = arguments.plan;
        const auto c = detail::ViewOf<MatrixType<ElementC>>(
            arguments.c, plan.problem.c, plan.problem.shape.m, plan.problem.shape.n,
            detail::OutputStripColumns<ElementC>(detail::PlanView<BlockMmad::kConfig>(plan).GetSwitches()));
        CoreResources resources;
        BlockMmad mmad(resources, plan);
        BlockEpilogue epilogue(resources, plan, arguments.store);
        Tasks::ForEachTask(plan, [&](const Task& task) {
            epilogue.SetOutput(c.Tile(task.origin.m, task.origin.n, task.extent.m, task.extent.n), task.origin.n);
            Tasks::Multiply(mmad, arguments, task, epilogue);
        });
    }
};

/// The usual composition of the basic kernel.
template <const MatmulConfig& Config, class TypeA, class TypeB, class ElementC, class BiasElement = void,
          class ArchTag = DefaultArch>
using DefaultMatmul = BasicMatmul<BlockMmad<Config, TypeA, TypeB, BiasElement, ArchTag>,
                                  BlockEpilogue<EpilogueStore, Config, ElementC, ArchTag>, SwizzleScheduler<Config>>;

}  // namespace cubekit
