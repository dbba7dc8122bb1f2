// Gives a kernel quantised weights: a block's vector cores dequantise each panel of B into a small ring in GM, from
// which the cube core reads it.
#pragma once

#include <cstdint>

#include "cubekit/block/block_mmad.hpp"
#include "cubekit/config/validate_weights.hpp"
#include "cubekit/kernel/cube_tasks.hpp"
#include "cubekit/kernel/prologue.hpp"
#include "cubekit/pipeline/kernel_scope.hpp"
#include "cubekit/pipeline/tile_channel.hpp"
#include "cubekit/quant/dequantiser.hpp"
#include "cubekit/scheduler/task.hpp"

namespace cubekit {
namespace detail {

/// Panels of B, K by N. Each is dense in its slot, which is how ND2NZ reads it fastest.
template <class T>
class PanelChannel {
    using Ring = TileChannel<Direction::VectorToCube, T, kWeightRingSlots>;

public:
    CUBEKIT_HOST_DEVICE static uint64_t WorkspaceBytes(const Plan& plan) {
        return Ring::WorkspaceBytes(plan.tiling.cores, 1, SlotElements(plan));
    }

    CUBEKIT_DEVICE PanelChannel(CoreResources& resources, const Plan& plan, GM_ADDR workspace)
        : ring_(resources, workspace, 1, SlotElements(plan)), isTransposed_(plan.problem.b.transposed) {}

    CUBEKIT_DEVICE GlobalMatrix<T> Claim(uint32_t k, uint32_t n) { return ViewIn(ring_.Claim(1, 1), k, n); }
    CUBEKIT_DEVICE void Publish() const { ring_.Publish(); }
    CUBEKIT_DEVICE GlobalMatrix<T> Await(uint32_t k, uint32_t n) { return ViewIn(ring_.Await(1, 1), k, n); }
    CUBEKIT_DEVICE void Release() const { ring_.Release(); }

private:
    CUBEKIT_HOST_DEVICE static uint32_t SlotElements(const Plan& plan) {
        return AlignUp(PanelDepth(plan.tiling), kBlockElements<T>) * AlignUp(plan.tiling.base.n, kBlockElements<T>);
    }

    CUBEKIT_DEVICE GlobalMatrix<T> ViewIn(const GlobalMatrix<T>& slot, uint32_t k, uint32_t n) const {
        return {slot.Data(), k, n, AlignUp(isTransposed_ ? k : n, kBlockElements<T>), isTransposed_};
    }

    Ring ring_;
    bool isTransposed_;
};

/// The vector cores' side. It follows the block's tasks, ahead of the epilogue, with which it takes turns in UB.
template <class T, class Scheduler>
class WeightFeed {
public:
    CUBEKIT_DEVICE WeightFeed(const Plan& plan, PanelChannel<T>& channel, Dequantiser& dequantiser)
        : plan_(plan),
          channel_(channel),
          dequantiser_(dequantiser),
          scheduler_(plan),
          tasks_(scheduler_, SectionsOf(plan.problem)) {}

    /// Sends the weights of the next whole tile, and of any parts of split tiles before it.
    CUBEKIT_DEVICE void Advance() {
        AscendC::PipeBarrier<PIPE_ALL>();
        for (bool isSent = false; !isSent && !tasks_.IsDone(); tasks_.Advance()) {
            const Task& task = tasks_.Current();
            Send(task);
            isSent = task.slots == 0 && task.section + 1 == SectionsOf(plan_.problem);
        }
        AscendC::PipeBarrier<PIPE_ALL>();
    }

    /// Sends all that are left.
    CUBEKIT_DEVICE void Finish() {
        for (AscendC::PipeBarrier<PIPE_ALL>(); !tasks_.IsDone(); tasks_.Advance()) {
            Send(tasks_.Current());
        }
        AscendC::PipeBarrier<PIPE_ALL>();
    }

private:
    /// Each vector core takes half of a panel's stored rows.
    CUBEKIT_DEVICE void Send(const Task& task) {
        const uint32_t depth = PanelDepth(plan_.tiling);
        const uint32_t column = ProductColumn(plan_.problem, task);
        for (uint32_t k = 0; k < task.extent.k; k += depth) {
            const GlobalMatrix<T> panel = channel_.Claim(Min(depth, task.extent.k - k), task.extent.n);
            const uint32_t first = FirstOwnRow(panel.StoredRows());
            if (panel.IsTransposed()) {
                dequantiser_(OwnRows(panel.Transposed()).Transposed(), task.group, task.origin.k + k, column + first);
            } else {
                dequantiser_(OwnRows(panel), task.group, task.origin.k + k + first, column);
            }
            channel_.Publish();
        }
    }

    const Plan& plan_;
    PanelChannel<T>& channel_;
    Dequantiser& dequantiser_;
    Scheduler scheduler_;
    TaskWalk<Scheduler> tasks_;
};

}  // namespace detail

/// The last argument of a BlockMmad whose B comes from the vector cores. Its view of B gives only the extents.
template <class T, class ArchTag = AtlasA2>
struct StreamedWeights {
    template <detail::Side kSide>
    static constexpr bool kCopies = kSide == detail::Side::B;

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

    detail::PanelChannel<T>* channel = nullptr;
};

/// Kernel is a MixedMatmul or a visitor kernel, whose BlockMmad has StreamedWeights. Its plan is for a dense ND B of
/// the loop's type, in the weights' order. An int8 A is widened first if the loop multiplies half.
template <class Kernel>
class DequantisingMatmul {
    using T = typename Kernel::BlockMmad::ElementA;

public:
    using ArchTag = typename Kernel::ArchTag;
    static constexpr KernelType kKernelType = KernelType::MixAic1To2;

    struct Arguments {
        typename Kernel::Params kernel;  ///< With the addresses of the operands as they are.
        Storage a{};                     ///< How they lie there.
        Storage b{};
        WeightScales weights{};
        GM_ADDR workspace = nullptr;  ///< Apart from the kernel's own.
    };
    using Params = Arguments;

    /// `a` is how A lies in memory.
    CUBEKIT_HOST_DEVICE static uint64_t GetWorkspaceSize(const Plan& plan, const Storage& a) {
        const Problem& problem = plan.problem;
        const uint64_t widened = a.groupStride != 0
                                     ? problem.groups.count * problem.a.groupStride
                                     : detail::MatrixOf(problem.a, problem.shape.m, problem.shape.k).Elements();
        return detail::PanelChannel<T>::WorkspaceBytes(plan) + (a.type != kDataTypeOf<T> ? widened * sizeof(T) : 0);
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
        const Problem expected = WithStreamedWeights(stored, kDataTypeOf<T>);
        const bool isScaled = arguments.weights.HasScales() || arguments.weights.HasZeros();
        return detail::FirstRefusal(
            {{!detail::IsSameStorage(expected.a, plan.problem.a), {Rule::StreamedStorage, {}, Field::a}},
             {!detail::IsSameStorage(expected.b, plan.problem.b), {Rule::StreamedStorage, {}, Field::b}},
             {isScaled && !IsFloating(kDataTypeOf<T>), {Rule::StrayWeightScale, {}, Field::b}},
             detail::ValidateStreaming(plan, arguments.b, arguments.weights.groupSize, chip.architecture),
             {arguments.workspace == nullptr, {Rule::Workspace, {GetWorkspaceSize(plan, arguments.a), 0}}}});
    }

    static uint32_t Blocks(const Arguments& arguments) { return Kernel::Blocks(arguments.kernel); }

    CUBEKIT_DEVICE void operator()(const Arguments& arguments) const {
        const KernelScope<ArchTag> scope;
        typename Kernel::Params params = arguments.kernel;
        const Plan& plan = params.plan;
        if (arguments.a.type != kDataTypeOf<T>) {
            params.a = arguments.workspace + detail::PanelChannel<T>::WorkspaceBytes(plan);
            detail::RunPrologue([&](CoreResources& resources) { WidenA(resources, arguments, params.a); });
        }
        CoreResources resources;
        detail::PanelChannel<T> channel(resources, plan, arguments.workspace);
        if ASCEND_IS_AIC {
            typename Kernel::BlockMmad mmad(resources, plan, CallSite());
            mmad.copies.channel = &channel;
            Kernel::RunCube(resources, params, mmad);
        } else {
            const GemmCoord shape = plan.problem.shape;
            detail::Dequantiser dequantiser(resources, params.b, arguments.b, shape.k, shape.n, arguments.weights,
                                            kDataTypeOf<T>);
            detail::WeightFeed<T, typename Kernel::BlockScheduler> feed(plan, channel, dequantiser);
            resources.ReuseUb();
            Kernel::RunVector(resources, params, feed);
        }
    }

private:
    /// Each vector core takes a band of each matrix's stored rows.
    CUBEKIT_DEVICE static void WidenA(CoreResources& resources, const Arguments& arguments, GM_ADDR widened) {
        const Problem& problem = arguments.kernel.plan.problem;
        const GemmCoord shape = problem.shape;
        detail::Dequantiser widener(resources, arguments.kernel.a, arguments.a, shape.m, shape.k, {}, kDataTypeOf<T>);
        CUBEKIT_ON_HOST_BACKEND(widener.sourceName = "A");
        const bool isTransposed = problem.a.transposed;
        const GemmCoord used = UsedShape(problem);
        const uint32_t rows = isTransposed ? used.k : used.m;
        const uint32_t band = detail::CeilDiv(rows, detail::VectorCoreCount());
        const uint32_t first = detail::Min(static_cast<uint32_t>(AscendC::GetBlockIdx()) * band, rows);
        const uint32_t count = detail::Min(band, rows - first);
        const GemmCoord start{isTransposed ? 0 : first, 0, isTransposed ? first : 0};
        for (uint32_t group = 0; group < (arguments.a.groupStride != 0 ? problem.groups.count : 1); ++group) {
            const auto whole =
                detail::ViewOf<MatrixType<T, Order::Dynamic>>(widened, problem.a, shape.m, shape.k, 0, group);
            widener(whole.Tile(start.m, start.k, isTransposed ? used.m : count, isTransposed ? count : used.k), group,
                    start.m, start.k);
        }
    }
};

}  // namespace cubekit
