// The part that the kernels share: the inputs, and each cube core's turn at the tasks.
#pragma once

#include <cstdint>

#include "cubekit/block/block_mmad.hpp"
#include "cubekit/config/validator.hpp"
#include "cubekit/scheduler/swizzle_scheduler.hpp"
#include "kernel_operator.h"

namespace cubekit::detail {

/// `stripColumns` counts if the storage is NZ.
template <class Type>
CUBEKIT_DEVICE GlobalMatrix<typename Type::Element> ViewOf(GM_ADDR address, const Storage& storage, uint32_t rows,
                                                           uint32_t columns, uint32_t stripColumns) {
    return {address,
            rows,
            columns,
            PitchOf(storage, rows, columns),
            Type::IsTransposed(storage.transposed),
            storage.format == Format::Nz ? stripColumns : 0};
}

/// Params has a plan, and the addresses a, b and bias.
template <class BlockMmad, class BlockEpilogue, class BlockScheduler>
struct CubeTasks {
    using ArchTag = typename BlockMmad::ArchTag;
    static_assert(&BlockMmad::kConfig == &BlockEpilogue::kConfig && &BlockMmad::kConfig == &BlockScheduler::kConfig,
                  "cubekit: the main loop, the epilogue and the scheduler must share one config");
    static_assert(std::is_same_v<ArchTag, typename BlockEpilogue::ArchTag>,
                  "cubekit: the main loop and the epilogue must share one ArchTag");

    static constexpr DataType kTypeC = kDataTypeOf<typename BlockEpilogue::ElementC>;
    static constexpr Problem kTypes{
        {},
        BlockMmad::kTypes.a,
        BlockMmad::kTypes.b,
        {kTypeC},
        BlockMmad::kTypes.bias,
        NeedsScale(BlockMmad::kTypes.a.type, kTypeC) ? Quantisation::Scalar : Quantisation::None};
    static constexpr Status kVerdict =
        FirstRefusal({ValidateTypes(kTypes, ArchTag::kValue),
                      ValidateWithoutObject(BlockMmad::kConfig, kTypes, SwitchesOf(BlockMmad::kConfig))});
    static_assert(kRequire<kVerdict>);

    /// Host code. `c` is where the cube cores write.
    template <class Params>
    static Status Check(const Params& params, GM_ADDR c, const Chip& chip) {
        if (chip.architecture.npuArch != ArchTag::kValue.npuArch) {
            return {Rule::WrongArchitecture, {ArchTag::kValue.npuArch, chip.architecture.npuArch}};
        }
        const Problem& problem = params.plan.problem;
        const GemmCoord shape = problem.shape;
        const bool hasBias = problem.bias != DataType::None;
        if (params.bias != nullptr && kTypes.bias == DataType::None) {
            return {Rule::KernelHasNoBias, {}, Field::bias};
        }
        const struct {
            Field field;
            DataType planned;
            DataType built;
            bool isOrderRight;
            bool isMissing;
        } operands[] = {
            {Field::a, problem.a.type, kTypes.a.type,
             BlockMmad::TypeA::IsTransposed(problem.a.transposed) == problem.a.transposed,
             shape.k != 0 && params.a == nullptr},
            {Field::b, problem.b.type, kTypes.b.type,
             BlockMmad::TypeB::IsTransposed(problem.b.transposed) == problem.b.transposed,
             shape.k != 0 && params.b == nullptr},
            {Field::c, problem.c.type, kTypes.c.type, true, c == nullptr},
            {Field::bias, problem.bias, hasBias || params.bias != nullptr ? kTypes.bias : DataType::None, true,
             hasBias && params.bias == nullptr},
        };
        for (const auto& operand : operands) {
            if (operand.planned != operand.built) {
                return RefuseTypes(Rule::KernelTypes, operand.planned, operand.built, operand.field);
            }
            if (!operand.isOrderRight) {
                return {Rule::KernelOrder, {}, operand.field};
            }
            if (shape.m != 0 && shape.n != 0 && operand.isMissing) {
                return {Rule::NullOperand, {}, operand.field};
            }
        }
        return FirstRefusal({ValidateWithoutObject(BlockMmad::kConfig, problem, params.plan.switches),
                             Validate(BlockMmad::kConfig, params.plan, chip)});
    }

    /// The tasks of this core's block, which a cube core and its vector cores all see alike.
    template <class Visitor>
    CUBEKIT_DEVICE static void ForEachTask(const Plan& plan, const Visitor& visitor) {
        const BlockScheduler scheduler(plan);
        const auto blocks = static_cast<uint64_t>(AscendC::GetBlockNum());
        for (auto index = static_cast<uint64_t>(AscendC::GetBlockIdx() / AscendC::GetTaskRatio());
             index < scheduler.TaskCount(); index += blocks) {
            visitor(scheduler.TaskAt(index));
        }
    }

    template <class Params, class Store>
    CUBEKIT_DEVICE static void Multiply(BlockMmad& mmad, const Params& params, const Task& task, Store&& store) {
        constexpr uint32_t kStrip = kBlockElements<typename BlockMmad::ElementA>;
        const Problem& problem = params.plan.problem;
        const GemmCoord shape = problem.shape;
        const GemmCoord at = task.origin;
        const GemmCoord extent = task.extent;
        const uint32_t biasRows = problem.bias != DataType::None ? 1 : 0;
        const GlobalMatrix<typename BlockMmad::ElementBias> bias(params.bias, biasRows, shape.n, shape.n);
        OperandSource<typename BlockMmad::ElementA> a =
            ViewOf<typename BlockMmad::TypeA>(params.a, problem.a, shape.m, shape.k, kStrip)
                .Tile(at.m, at.k, extent.m, extent.k);
        OperandSource<typename BlockMmad::ElementB> b =
            ViewOf<typename BlockMmad::TypeB>(params.b, problem.b, shape.k, shape.n, kStrip)
                .Tile(at.k, at.n, extent.k, extent.n);
        (problem.sharesA ? a.shareTag : b.shareTag) =
            PlanView<BlockMmad::kConfig>(params.plan).GetSwitches().kind == MatmulTemplate::IbShare ? 1 : 0;
        mmad(a, b, bias.Tile(0, at.n, biasRows, extent.n), store);
    }
};

}  // namespace cubekit::detail
