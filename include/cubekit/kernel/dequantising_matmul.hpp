// Gives a kernel quantised weights: a block's vector cores dequantise each panel of B. They write it into the cube
// core's L1 if the chip can do that, and otherwise into a small ring in GM, from which the cube core reads it.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/arch/kernel_type.hpp"
#include "cubekit/block/block_mmad.hpp"
#include "cubekit/config/validate_weights.hpp"
#include "cubekit/kernel/cube_tasks.hpp"
#include "cubekit/kernel/direct_weight_feed.hpp"
#include "cubekit/kernel/prologue.hpp"
#include "cubekit/kernel/weight_feed.hpp"
#include "cubekit/pipeline/kernel_scope.hpp"
#include "cubekit/scheduler/work_scheduler.hpp"

namespace cubekit {

/// The last argument of a BlockMmad whose B comes from the vector cores. Its view of B gives only the extents.
template <class T, class ArchTag = DefaultArch>
struct StreamedWeights {
    static constexpr bool kIsDirect = ArchTag::kValue.abilities.groupPaths;
    using Channel = std::conditional_t<kIsDirect, detail::DirectPanels<T, ArchTag>, detail::PanelChannel<T>>;

    template <detail::Side kSide>
    static constexpr bool kCopies = kSide == detail::Side::B && !kIsDirect;
    template <detail::Side kSide>
    static constexpr bool kLends = kSide == detail::Side::B&& kIsDirect;

    template <detail::Side kSide>
    CUBEKIT_DEVICE void Copy(const AscendC::LocalTensor<T>& to, const detail::PanelBlock& block) const {
        CUBEKIT_WORKS_ON("workspace");
        const GlobalMatrix<T> panel = channel->Await(block.k, block.outer).Transposed();
        const bool isKInner = !panel.IsTransposed();
        const uint32_t rows = detail::AlignUp(
            panel.StoredRows(), isKInner ? kFractalRows : detail::Max(kFractalRows, detail::kBlockElements<T>));
        detail::ZeroKPadding<ArchTag>(to, rows, panel, isKInner);
        detail::CopyToL1<ArchTag>(to, rows, panel, false);
        channel->Release();
    }

    Channel* channel = nullptr;
};

/// Kernel is a MixedMatmul or a visitor kernel, whose BlockMmad has StreamedWeights. Its plan is for a dense ND B of
/// the loop's type, in the weights' order. An integer A that is narrower than the loop's type is widened first. fp4
/// weights are widened to the fp8 of an MX loop, or scaled to 16 bits.
template <class Kernel>
class DequantisingMatmul {
    using T = typename Kernel::BlockMmad::ElementA;
    using Stream = decltype(Kernel::BlockMmad::copies);
    using Channel = typename Stream::Channel;
    using Feed =
        std::conditional_t<Stream::kIsDirect,
                           detail::DirectWeightFeed<T, typename Kernel::ArchTag, typename Kernel::BlockScheduler>,
                           detail::WeightFeed<T, typename Kernel::BlockScheduler>>;

    static_assert(std::is_same_v<typename Kernel::BlockScheduler, WorkScheduler<Kernel::BlockMmad::kConfig>>,
                  "cubekit: streamed weights follow the order of WorkScheduler");

public:
    using ArchTag = typename Kernel::ArchTag;
    static constexpr KernelType kKernelType = KernelType::MixAic1To2;

    struct Arguments {
        typename Kernel::Params kernel;  ///< With the addresses of the operands as they are.
        Storage a{};                     ///< How they lie there.
        Storage b{};
        WeightScales weights{};
        GM_ADDR workspace = nullptr;  ///< Apart from the kernel's own.
        uint32_t team = 1;            ///< The blocks that share each panel of B.
    };
    using Params = Arguments;

    /// `a` is how A lies in memory.
    CUBEKIT_HOST_DEVICE static uint64_t GetWorkspaceSize(const Plan& plan, const Storage& a, uint32_t team = 1) {
        const Problem& problem = plan.problem;
        const uint64_t widened = a.groupStride != 0
                                     ? problem.groups.count * problem.a.groupStride
                                     : detail::MatrixOf(problem.a, problem.shape.m, problem.shape.k).Elements();
        return Channel::WorkspaceBytes(plan, team) + (a.type != kDataTypeOf<T> ? widened * sizeof(T) : 0);
    }

    /// Host code: the first rule that a launch would break.
    static Status Check(const Arguments& arguments, const Chip& chip) {
        const Plan& plan = arguments.kernel.plan;
        if (const Status status = Kernel::Check(arguments.kernel, chip); !status) {
            return status;
        }
        Problem stored = plan.problem;
        stored.a = arguments.a;
        stored.b = arguments.b;
        if (const Status status = detail::ValidateWeights(stored, arguments.weights, chip.architecture); !status) {
            return status;
        }
        const bool isWidenedA = !IsFloating(stored.a.type) && !IsSmallFloat(kDataTypeOf<T>);
        const Problem expected = WithStreamedWeights(stored, kDataTypeOf<T>);
        const bool isScaled = arguments.weights.HasScales() || arguments.weights.HasZeros();
        const uint64_t needed = GetWorkspaceSize(plan, arguments.a, detail::Max(arguments.team, 1));
        return detail::FirstRefusal(
            {{!detail::IsSameStorage(isWidenedA ? expected.a : stored.a, plan.problem.a),
              {Rule::StreamedStorage, {}, Field::a}},
             {!detail::IsSameStorage(expected.b, plan.problem.b), {Rule::StreamedStorage, {}, Field::b}},
             {isScaled && !IsFloating(kDataTypeOf<T>), {Rule::StrayWeightScale, {}, Field::b}},
             detail::ValidateStreaming(plan, arguments.b, arguments.weights.groupSize, chip.architecture),
             detail::CheckTableAddresses(arguments.weights, stored),
             detail::ValidateTeams(plan, arguments.team, ArchTag::kValue),
             {arguments.workspace == nullptr && needed != 0, {Rule::Workspace, {needed, 0}}}});
    }

    static uint32_t Blocks(const Arguments& arguments) { return Kernel::Blocks(arguments.kernel); }

    CUBEKIT_DEVICE void operator()(const Arguments& arguments) const {
        const KernelScope<ArchTag> scope;
        typename Kernel::Params params = arguments.kernel;
        const Plan& plan = params.plan;
        if constexpr (!IsSmallFloat(kDataTypeOf<T>)) {
            if (arguments.a.type != kDataTypeOf<T>) {
                params.a = arguments.workspace + Channel::WorkspaceBytes(plan, arguments.team);
                detail::RunPrologue([&](CoreResources& resources) { WidenA(resources, arguments, params.a); });
            }
        }
        CoreResources resources;
        Channel channel(resources, plan, arguments.team, arguments.workspace);
        if ASCEND_IS_AIC {
            typename Kernel::BlockMmad mmad(resources, plan, CallSite());
            mmad.copies.channel = &channel;
            mmad.KeepInStep(arguments.team);
            Kernel::RunCube(resources, params, mmad);
        } else {
            const GemmCoord shape = plan.problem.shape;
            Feed feed(resources, plan, arguments.team, channel,
                      {params.b, arguments.b, shape.k, shape.n, arguments.weights});
            resources.ReuseUb();
            Kernel::RunVector(resources, params, feed);
        }
    }

private:
    /// Each vector core takes a band of each matrix's stored rows.
    CUBEKIT_DEVICE static void WidenA(CoreResources& resources, const Arguments& arguments, GM_ADDR widened) {
        const Problem& problem = arguments.kernel.plan.problem;
        const GemmCoord shape = problem.shape;
        detail::Dequantiser widener(resources, {arguments.kernel.a, arguments.a, shape.m, shape.k, {}}, kDataTypeOf<T>);
        CUBEKIT_ON_HOST_BACKEND(widener.sourceName = "A");
        const bool isTransposed = problem.a.transposed;
        const GemmCoord used = UsedShape(problem);
        const detail::Band band = detail::BandOf(
            isTransposed ? used.k : used.m, static_cast<uint32_t>(AscendC::GetBlockIdx()), detail::VectorCoreCount());
        const GemmCoord start{isTransposed ? 0 : band.first, 0, isTransposed ? band.first : 0};
        for (uint32_t group = 0; group < (arguments.a.groupStride != 0 ? problem.groups.count : 1); ++group) {
            const auto whole =
                detail::ViewOf<MatrixType<T, Order::Dynamic>>(widened, problem.a, shape.m, shape.k, 0, group);
            widener(
                whole.Tile(start.m, start.k, isTransposed ? used.m : band.count, isTransposed ? band.count : used.k),
                group, start.m, start.k);
        }
    }
};

}  // namespace cubekit
