// The basic kernel: each cube core takes its tasks in turn.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/arch/kernel_type.hpp"
#include "cubekit/block/block_mmad.hpp"
#include "cubekit/config/validator.hpp"
#include "cubekit/epilogue/block_epilogue.hpp"
#include "cubekit/scheduler/swizzle_scheduler.hpp"
#include "kernel_operator.h"

namespace cubekit {

template <class BlockMmad_, class BlockEpilogue_, class BlockScheduler_>
class BasicMatmul {
public:
    using BlockMmad = BlockMmad_;
    using BlockEpilogue = BlockEpilogue_;
    using BlockScheduler = BlockScheduler_;
    using ArchTag = typename BlockMmad::ArchTag;
    static constexpr KernelType kKernelType = ArchTag::kValue.isSeparated ? KernelType::AicOnly : KernelType::AiCore;

    struct Arguments {
        Plan plan{};
        GM_ADDR a = nullptr;
        GM_ADDR b = nullptr;
        GM_ADDR c = nullptr;
        GM_ADDR bias = nullptr;
    };

    /// Host code: the first rule that a launch with these arguments would break.
    static Status Check(const Arguments& arguments, const Chip& chip) {
        if (chip.architecture.npuArch != ArchTag::kValue.npuArch) {
            return {Rule::WrongArchitecture, {ArchTag::kValue.npuArch, chip.architecture.npuArch}};
        }
        const Problem& problem = arguments.plan.problem;
        const GemmCoord shape = problem.shape;
        const bool hasBias = problem.bias != DataType::None;
        const bool computes = shape.m != 0 && shape.n != 0;
        const struct {
            Field field;
            DataType planned;
            DataType built;
            bool isOrderRight;
            bool isMissing;
        } operands[] = {
            {Field::a, problem.a.type, kTypes.a.type,
             BlockMmad::TypeA::IsTransposed(problem.a.transposed) == problem.a.transposed,
             shape.k != 0 && arguments.a == nullptr},
            {Field::b, problem.b.type, kTypes.b.type,
             BlockMmad::TypeB::IsTransposed(problem.b.transposed) == problem.b.transposed,
             shape.k != 0 && arguments.b == nullptr},
            {Field::c, problem.c.type, kTypes.c.type, true, arguments.c == nullptr},
            {Field::bias, problem.bias, hasBias || arguments.bias != nullptr ? kTypes.bias : DataType::None, true,
             hasBias && arguments.bias == nullptr},
        };
        for (const auto& operand : operands) {
            if (operand.planned != operand.built) {
                return detail::RefuseTypes(Rule::KernelTypes, operand.planned, operand.built, operand.field);
            }
            if (!operand.isOrderRight) {
                return {Rule::KernelOrder, {}, operand.field};
            }
            if (computes && operand.isMissing) {
                return {Rule::NullOperand, {}, operand.field};
            }
        }
        return detail::FirstRefusal(
            {detail::ValidateWithoutObject(BlockMmad::kConfig, problem, arguments.plan.switches),
             Validate(BlockMmad::kConfig, arguments.plan, chip)});
    }

    /// Host code: the launch's block count.
    static uint32_t Blocks(const Arguments& arguments) { return arguments.plan.tiling.cores; }

    CUBEKIT_DEVICE void operator()(const Arguments& arguments) const {
        AscendC::InitSocState();
        const Problem& problem = arguments.plan.problem;
        const GemmCoord shape = problem.shape;
        const Switches switches = detail::PlanView<BlockMmad::kConfig>(arguments.plan).GetSwitches();
        using ElementC = typename BlockEpilogue::ElementC;
        constexpr uint32_t kStrip = detail::kBlockElements<typename BlockMmad::ElementA>;
        const auto a = View<typename BlockMmad::TypeA>(arguments.a, problem.a, shape.m, shape.k, kStrip);
        const auto b = View<typename BlockMmad::TypeB>(arguments.b, problem.b, shape.k, shape.n, kStrip);
        const auto c = View<MatrixType<ElementC>>(arguments.c, problem.c, shape.m, shape.n,
                                                  detail::OutputStripColumns<ElementC>(switches));
        const uint32_t biasRows = problem.bias != DataType::None ? 1 : 0;
        const GlobalMatrix<typename BlockMmad::ElementBias> bias(arguments.bias, biasRows, shape.n, shape.n);

        CoreResources resources;
        BlockMmad mmad(resources, arguments.plan);
        BlockEpilogue epilogue(resources, arguments.plan);
        const BlockScheduler scheduler(arguments.plan);
        const auto cores = static_cast<uint64_t>(AscendC::GetBlockNum());
        for (auto index = static_cast<uint64_t>(AscendC::GetBlockIdx()); index < scheduler.TaskCount();
             index += cores) {
            const Task task = scheduler.TaskAt(index);
            const GemmCoord at = task.origin;
            const GemmCoord extent = task.extent;
            epilogue.SetOutput(c.Tile(at.m, at.n, extent.m, extent.n));
            OperandSource<typename BlockMmad::ElementA> left = a.Tile(at.m, at.k, extent.m, extent.k);
            OperandSource<typename BlockMmad::ElementB> right = b.Tile(at.k, at.n, extent.k, extent.n);
            (problem.sharesA ? left.shareTag : right.shareTag) = switches.kind == MatmulTemplate::IbShare ? 1 : 0;
            mmad(left, right, bias.Tile(0, at.n, biasRows, extent.n), epilogue);
        }
    }

private:
    static_assert(&BlockMmad::kConfig == &BlockEpilogue::kConfig && &BlockMmad::kConfig == &BlockScheduler::kConfig,
                  "cubekit: the main loop, the epilogue and the scheduler must share one config");
    static_assert(std::is_same_v<ArchTag, typename BlockEpilogue::ArchTag>,
                  "cubekit: the main loop and the epilogue must share one ArchTag");

    static constexpr Problem kTypes{{},
                                    BlockMmad::kTypes.a,
                                    BlockMmad::kTypes.b,
                                    {kDataTypeOf<typename BlockEpilogue::ElementC>},
                                    BlockMmad::kTypes.bias};
    static constexpr Status kVerdict = detail::FirstRefusal(
        {detail::ValidateTypes(kTypes, ArchTag::kValue),
         detail::ValidateWithoutObject(BlockMmad::kConfig, kTypes, detail::SwitchesOf(BlockMmad::kConfig))});
    static_assert(detail::kRequire<kVerdict>);

    template <class Type>
    CUBEKIT_DEVICE static GlobalMatrix<typename Type::Element> View(GM_ADDR address, const Storage& storage,
                                                                    uint32_t rows, uint32_t columns,
                                                                    uint32_t stripColumns) {
        return {address,
                rows,
                columns,
                PitchOf(storage, rows, columns),
                Type::IsTransposed(storage.transposed),
                storage.format == Format::Nz ? stripColumns : 0};
    }
};

/// The usual composition of the basic kernel.
template <const MatmulConfig& Config, class TypeA, class TypeB, class ElementC, class BiasElement = void,
          class ArchTag = DefaultArch>
using DefaultMatmul = BasicMatmul<BlockMmad<Config, TypeA, TypeB, BiasElement, ArchTag>,
                                  BlockEpilogue<EpilogueStore, Config, ElementC, ArchTag>, SwizzleScheduler<Config>>;

}  // namespace cubekit
