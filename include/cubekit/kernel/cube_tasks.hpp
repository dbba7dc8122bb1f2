// The part that the kernels share: the inputs, and each cube core's turn at the tasks.
#pragma once

#include <cstdint>

#include "cubekit/block/block_mmad.hpp"
#include "cubekit/config/validator.hpp"
#include "cubekit/layout/basic_api.hpp"
#include "cubekit/pipeline/kernel_scope.hpp"
#include "cubekit/scheduler/work_scheduler.hpp"
#include "cubekit/tile/any_format.hpp"

namespace cubekit::detail {

/// A group's matrix. `stripColumns` counts if the storage is NZ.
template <class Type>
CUBEKIT_DEVICE GlobalMatrix<typename Type::Element> ViewOf(GM_ADDR address, const Storage& storage, uint32_t rows,
                                                           uint32_t columns, uint32_t stripColumns,
                                                           uint32_t group = 0) {
    // An operand with no elements may be null.
    return {address + (address != nullptr ? group * storage.groupStride * kElementBits<typename Type::Element> / 8 : 0),
            rows,
            columns,
            PitchOf(storage, rows, columns),
            Type::IsTransposed(storage.transposed),
            storage.format == Format::Nz ? stripColumns : 0};
}

/// The first column of a task in B.
CUBEKIT_DEVICE uint32_t ProductColumn(const Problem& problem, const Task& task) {
    return task.section * ResultShape(problem).n + task.origin.n;
}

/// Stops the kernel at a group along K that cuts a block of scales. Only the kernel knows the groups' sizes.
CUBEKIT_DEVICE void RequireWholeBlocks(const Problem& problem, const Task& task, uint32_t block) {
    const uint32_t end = task.origin.k + task.extent.k;
    if (task.extent.k != 0 && (task.origin.k % block != 0 || (end % block != 0 && end != problem.shape.k))) {
        AscendC::printf(
            "cubekit: group %u starts or ends within %u elements of K whose scales go together; pad the "
            "groups to multiples of that\n",
            task.group, block);
        AscendC::Trap();
    }
}

/// A task's part of an operand's MX scales.
CUBEKIT_DEVICE GlobalMatrix<ScalePair> PairsOf(Side side, GM_ADDR address, const Problem& problem, const Task& task) {
    RequireWholeBlocks(problem, task, kMxStep);
    const StridedMatrix all = ScaleMatrixOf(side, problem);
    const uint64_t offset = address != nullptr ? task.group * ScalesOf(side, problem).groupStride : 0;
    const bool isA = side == Side::A;
    if (isA && problem.hasUnitScalesA) {
        return {address, 0, task.extent.m, 0};
    }
    return GlobalMatrix<ScalePair>(address + offset * sizeof(ScalePair), all.rows, all.columns, all.pitch,
                                   all.transposed, all.stripColumns)
        .Tile(task.origin.k / kMxStep, isA ? task.origin.m : ProductColumn(problem, task),
              CeilDiv(task.extent.k, kMxStep), isA ? task.extent.m : task.extent.n);
}

constexpr Problem WithOutput(Problem types, DataType c) {
    types.c = {c};
    return types;
}

/// The addresses of the MX scales in a kernel's arguments, which need not have any.
template <class Params, class = void>
struct ScaleAddresses {
    explicit ScaleAddresses(const Params& /*params*/) {}

    GM_ADDR a = nullptr;
    GM_ADDR b = nullptr;
};

template <class Params>
struct ScaleAddresses<Params, std::void_t<decltype(Params::scalesA)>> {
    explicit ScaleAddresses(const Params& params) : a(params.scalesA), b(params.scalesB) {}

    GM_ADDR a;
    GM_ADDR b;
};

/// Params has a plan, and the addresses a, b and bias. For an MX product it also has scalesA and scalesB.
template <class BlockMmad_, class BlockEpilogue, class BlockScheduler_>
struct CubeTasks {
    using BlockMmad = BlockMmad_;
    using BlockScheduler = BlockScheduler_;
    using ArchTag = typename BlockMmad::ArchTag;
    static_assert(&BlockMmad::kConfig == &BlockEpilogue::kConfig && &BlockMmad::kConfig == &BlockScheduler::kConfig,
                  "cubekit: the main loop, the epilogue and the scheduler must share one config");
    static_assert(std::is_same_v<ArchTag, typename BlockEpilogue::ArchTag>,
                  "cubekit: the main loop and the epilogue must share one ArchTag");

    static constexpr DataType kTypeC = kDataTypeOf<typename BlockEpilogue::ElementC>;
    static constexpr Problem kTypes = WithOutput(BlockMmad::kTypes, kTypeC);
    static constexpr bool kIsMx = kTypes.IsScaled();
    static constexpr Status kVerdict = ValidateKernel(BlockMmad::kConfig, kTypes, ArchTag::kValue);
    static_assert(kRequire<kVerdict>);

    /// Host code. `lacksOutput` says that the address to which the cube cores write is null.
    template <class Params>
    static Status Check(const Params& params, bool lacksOutput, const Chip& chip) {
        const Problem& problem = params.plan.problem;
        const GemmCoord shape = problem.shape;
        const bool hasBias = problem.bias != DataType::None;
        const bool hasResult = shape.m != 0 && shape.n != 0 && problem.groups.count != 0;
        const auto operand = [&](Field field, const Storage& planned, DataType type, bool transposed, bool isNull) {
            return FirstRefusal({{planned.type != type, RefuseTypes(Rule::KernelTypes, planned.type, type, field)},
                                 {planned.transposed != transposed, {Rule::KernelOrder, {}, field}},
                                 {hasResult && isNull, {Rule::NullOperand, {}, field}}});
        };
        const auto scalesOf = [&](Field field, const Storage& planned, GM_ADDR address) {
            const DataType type = kTypes.scalesA.type;
            const bool isRead = kIsMx && (field != Field::scalesA || !problem.hasUnitScalesA);
            return FirstRefusal(
                {operand(field, {planned.type}, type, false, isRead && shape.k != 0 && address == nullptr),
                 {!isRead && address != nullptr, RefuseTypes(Rule::KernelTypes, DataType::E8M0, DataType::None, field)},
                 {reinterpret_cast<uint64_t>(address) % sizeof(ScalePair) != 0, {Rule::OddPairs, {}, field}}});
        };
        const ScaleAddresses<Params> scales(params);
        const uint32_t built = ArchTag::kValue.npuArch;
        const Status status = FirstRefusal({
            {chip.architecture.npuArch != built, {Rule::WrongArchitecture, {built, chip.architecture.npuArch}}},
            {params.bias != nullptr && kTypes.bias == DataType::None, {Rule::KernelHasNoBias, {}, Field::bias}},
            operand(Field::a, problem.a, TypeTakenFor<typename BlockMmad::TypeA>(problem.a.type),
                    BlockMmad::TypeA::IsTransposed(problem.a.transposed), shape.k != 0 && params.a == nullptr),
            operand(Field::b, problem.b, TypeTakenFor<typename BlockMmad::TypeB>(problem.b.type),
                    BlockMmad::TypeB::IsTransposed(problem.b.transposed), shape.k != 0 && params.b == nullptr),
            operand(Field::c, problem.c, kTypes.c.type, problem.c.transposed, lacksOutput),
            scalesOf(Field::scalesA, problem.scalesA, scales.a),
            scalesOf(Field::scalesB, problem.scalesB, scales.b),
            {hasBias || params.bias != nullptr,
             operand(Field::bias, {problem.bias}, kTypes.bias, false, params.bias == nullptr)},
            {!kAbilitiesOf<BlockScheduler>.Follow(params.plan), {Rule::NeedsWorkScheduler}},
        });
        return status ? ValidateLaunch(BlockMmad::kConfig, params.plan, chip) : status;
    }

    /// Multiplies this cube core's tasks, and calls `begin(task)` before each, and `store(task, tile)` for each base
    /// tile.
    template <class Params, class Begin, class Store>
    CUBEKIT_DEVICE static void ForEachProduct(BlockScheduler& scheduler, BlockMmad& mmad, const Params& params,
                                              const Begin& begin, const Store& store) {
        const Problem& problem = params.plan.problem;
        const Resident resident = params.plan.schedule.resident;
        const bool shares = PlanView<BlockMmad::kConfig>(params.plan).GetSwitches().kind == MatmulTemplate::IbShare;
        for (TaskWalk<BlockScheduler> tasks(scheduler, SectionsOf(problem)); !tasks.IsDone(); tasks.Advance()) {
            const Task& task = tasks.Current();
            begin(task);
            SourceFor<typename BlockMmad::TypeA> a = ViewOfA(params, task);
            SourceFor<typename BlockMmad::TypeB> b = ViewOfB(params, task);
            a.shareTag = resident == Resident::A || (shares && problem.sharesA) ? 1 : 0;
            b.shareTag = resident == Resident::B || (shares && !problem.sharesA) ? 1 : 0;
            mmad.Announce(ViewOfA(params, tasks.Next()), ViewOfB(params, tasks.Next()));
            mmad(
                a, b, ViewOfBias(params, task), [&](const typename BlockMmad::Tile& tile) { store(task, tile); },
                CallSite());
        }
    }

private:
    static constexpr uint32_t kStrip = kBlockElements<typename BlockMmad::ElementA>;

    template <class Params>
    CUBEKIT_DEVICE static auto ViewOfA(const Params& params, const Task& task) {
        const Problem& problem = params.plan.problem;
        const auto values =
            ViewOf<typename BlockMmad::TypeA>(params.a, problem.a, problem.shape.m, problem.shape.k, kStrip, task.group)
                .Tile(task.origin.m, task.origin.k, task.extent.m, task.extent.k);
        if constexpr (kIsMx) {
            return AnnouncedFor<typename BlockMmad::TypeA>(values, PairsOf(Side::A, params.scalesA, problem, task));
        } else {
            return values;
        }
    }

    template <class Params>
    CUBEKIT_DEVICE static auto ViewOfB(const Params& params, const Task& task) {
        const Problem& problem = params.plan.problem;
        const auto values =
            ViewOf<typename BlockMmad::TypeB>(params.b, problem.b, problem.shape.k, problem.shape.n, kStrip, task.group)
                .Tile(task.origin.k, ProductColumn(problem, task), task.extent.k, task.extent.n);
        if constexpr (kIsMx) {
            return AnnouncedFor<typename BlockMmad::TypeB>(values, PairsOf(Side::B, params.scalesB, problem, task));
        } else {
            return values;
        }
    }

    template <class Params>
    CUBEKIT_DEVICE static auto ViewOfBias(const Params& params, const Task& task) {
        const Problem& problem = params.plan.problem;
        const uint32_t rows = problem.bias != DataType::None && task.addsBias ? 1 : 0;
        const Storage stored{problem.bias, false, 0, Format::Nd, rows * problem.groups.biasStride};
        return ViewOf<MatrixType<typename BlockMmad::ElementBias>>(params.bias, stored, rows, problem.shape.n, 0,
                                                                   task.group)
            .Tile(0, ProductColumn(problem, task), rows, task.extent.n);
    }
};

}  // namespace cubekit::detail
