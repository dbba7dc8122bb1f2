// The basic kernel with the vector cores' help, where the plan's schedule asks for it: they add up the tiles that are
// split along K, and may store all the others too.
#pragma once

#include <cstdint>

#include "cubekit/epilogue/plain_store.hpp"
#include "cubekit/kernel/basic_matmul.hpp"
#include "cubekit/kernel/tile_crossing.hpp"

namespace cubekit {

/// With `kUsesUb`, the whole tiles that the vector cores store go straight to their UB.
template <class BlockMmad_, class BlockEpilogue_, class BlockScheduler_,
          bool kUsesUb = BlockMmad_::ArchTag::kValue.abilities.groupPaths>
class MixedMatmul {
    using Tasks = detail::CubeTasks<BlockMmad_, BlockEpilogue_, BlockScheduler_>;
    using VectorEpilogue =
        cubekit::BlockEpilogue<EpilogueVisitor<kUsesUb, 4, typename Tasks::ArchTag>, BlockMmad_::kConfig,
                               typename BlockMmad_::ElementAccumulator, detail::PlainStore>;
    using Crossing = detail::TileCrossing<Tasks, VectorEpilogue>;

public:
    using BlockMmad = BlockMmad_;
    using BlockEpilogue = BlockEpilogue_;
    using BlockScheduler = BlockScheduler_;
    using ArchTag = typename Tasks::ArchTag;

    static constexpr KernelType kKernelType = KernelType::MixAic1To2;
    static constexpr UbBudget kUbBudget = VectorEpilogue::kBudget;
    static_assert(ArchTag::kValue.abilities.mixedKernels,
                  "cubekit: a coupled chip has no vector cores to help; use BasicMatmul");

    struct Arguments {
        Plan plan{};
        GM_ADDR a = nullptr;
        GM_ADDR b = nullptr;
        GM_ADDR c = nullptr;
        GM_ADDR bias = nullptr;
        StoreOptions store{};
        GM_ADDR workspace = nullptr;
        GM_ADDR scalesA = nullptr;  ///< Of an MX product: pairs that lie as the plan's problem says.
        GM_ADDR scalesB = nullptr;
    };
    using Params = Arguments;

    // Host code.

    static uint64_t GetWorkspaceSize(const Plan& plan) {
        return Crossing::PartBytes(plan) + (plan.schedule.vectorStores ? Crossing::WholeTileBytes(plan.problem) : 0);
    }

    /// The first rule that a launch would break.
    static Status Check(const Arguments& arguments, const Chip& chip) {
        if (const Status status = detail::CheckStoringKernel<Tasks>(arguments, chip); !status) {
            return status;
        }
        const uint64_t needed = GetWorkspaceSize(arguments.plan);
        return needed != 0 && arguments.workspace == nullptr ? Status{Rule::Workspace, {needed, 0}} : Status{};
    }

    static uint32_t Blocks(const Arguments& arguments) { return arguments.plan.tiling.cores; }

    /// A launch is shorter without vector cores.
    static bool NeedsVectorCores(const Arguments& arguments) {
        return detail::UsesVectorCores(arguments.plan.schedule);
    }

    CUBEKIT_DEVICE void operator()(const Arguments& arguments) const { detail::RunBothSides<MixedMatmul>(arguments); }

    // The two sides, for a kernel that wraps this one.

    CUBEKIT_DEVICE static void RunCube(CoreResources& resources, const Arguments& arguments, BlockMmad& mmad) {
        const Plan& plan = arguments.plan;
        Crossing crossing(resources, plan, arguments.workspace, plan.schedule.vectorStores);
        BlockEpilogue epilogue(resources, plan, arguments.store);
        crossing.RunCube(mmad, arguments, [&](const Task& task, const typename BlockMmad::Tile& tile) {
            detail::StoreTile(epilogue, arguments, task, tile);
        });
    }

    template <class Feed>
    CUBEKIT_DEVICE static void RunVector(CoreResources& resources, const Arguments& arguments, Feed& feed) {
        const Plan& plan = arguments.plan;
        Crossing crossing(resources, plan, arguments.workspace, plan.schedule.vectorStores);
        const detail::PlainStore store = detail::PlainStoreOf(arguments.c, plan.problem, arguments.store.relu);
        VectorEpilogue epilogue(resources, plan.problem.shape, store, nullptr, CallSite());
        crossing.RunVector(epilogue, feed);
    }
};

/// The usual composition of the mixed kernel.
template <const MatmulConfig& Config, class TypeA, class TypeB, class ElementC, class BiasElement = void,
          class ArchTag = DefaultArch>
using DefaultMixedMatmul = MixedMatmul<BlockMmad<Config, TypeA, TypeB, BiasElement, ArchTag>,
                                       BlockEpilogue<EpilogueStore, Config, ElementC, ArchTag>, WorkScheduler<Config>>;

}  // namespace cubekit
