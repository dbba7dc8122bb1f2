// The two graphs that serve every job. Their operands may be absent, so that a program holds few kernels.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/host/gemm_call.hpp"
#include "cubekit/runtime/job.hpp"

namespace cubekit::detail {

/// Combines its child with an operand, if that is given. An absent one keeps its room in UB, and costs no instruction.
template <class Operation, class Child, class Operand>
struct VisitorIfGiven : Node {
    static constexpr GraphCost kCost = VisitorCompute<Operation, Child, Operand>::kCost;

    template <class Visitor>
    CUBEKIT_HOST_DEVICE void ForEachChild(const Visitor& visitor) const {
        visitor(child);
        if (isGiven) {
            visitor(operand);
        }
    }

    CUBEKIT_DEVICE Value Evaluate(Visit& visit) const {
        const Value x = child.Evaluate(visit);
        if (!isGiven) {
            return x;
        }
        const Value y = operand.Evaluate(visit);
        const Value result = visit.NewValue();
        Operation{}(VectorOps(visit.piece.Count()), result.data, x.data, y.data);
        visit.Free(y);
        visit.Free(x);
        return result;
    }

    Child child;
    Operand operand;
    bool isGiven;
};

/// The operation works in place, so the child is the product or another result that is made anew for each row.
template <class S, class Operation, class Child, class Operand>
CUBEKIT_DEVICE auto Lower(const VisitorIfGiven<Operation, Child, Operand>& node, PieceSources& sources) {
    const auto child = Lower<S>(node.child, sources);
    const UbBytes untaken = sources.visit.input;
    const auto operand = Lower<typename S::template After<decltype(child)>>(node.operand, sources);
    if (!node.isGiven) {  // Fetch has passed it over. It has no type, so its step loads nothing.
        sources.visit.input = untaken;
    }
    constexpr uint32_t kValue = decltype(child)::kUse.value;
    using Combine = OperationStep<Operation, kValue, kValue, decltype(operand)::kUse.value>;
    return InTurn(InTurn(child, operand), OnlyIf(node.isGiven, Combine{}));
}

template <class Operation, class Child, class Operand>
VisitorIfGiven<Operation, Child, Operand> IfGiven(const Child& child, const Operand& loaded) {
    return {{}, child, loaded, loaded.operand.type != DataType::None};
}

inline GraphOperand FusedOperandAt(uint8_t* data, const runtime::FusedOperand& fused, MatrixShape shape,
                                   const Groups& groups) {
    GraphOperand operand{GmAddress(data), shape.rows, shape.columns, 0, fused.type};
    operand.groupStride = fused.groupStride;
    operand.matrices = fused.groupStride != 0 ? groups.count : 1;
    return operand;
}

inline GraphOperand ResultOf(const runtime::Job& job, const runtime::JobAddresses& at) {
    const Storage& stored = job.stored.c;
    const GemmCoord shape = ResultShape(job.stored);
    GraphOperand c = FusedOperandAt(at.c, {stored.type, stored.groupStride}, {shape.m, shape.n}, job.stored.groups);
    c.pitch = stored.pitch;
    c.isRowMajor = stored.format == Format::Nd && !stored.transposed;
    return c;
}

inline auto ScaledProductOf(const runtime::Job& job, const runtime::JobAddresses& at) {
    const GemmCoord shape = job.stored.shape;
    const Groups& groups = job.stored.groups;
    const runtime::Fusion& fusion = job.fusion;
    const auto rows = PerRow(FusedOperandAt(at.rowScales, fusion.rowScales, {1, shape.m}, groups));
    const auto columns = PerColumn(FusedOperandAt(at.columnScales, fusion.columnScales, {1, shape.n}, groups));
    const auto offsets = PerColumn(FusedOperandAt(at.offsets, fusion.offsets, {1, shape.n}, groups));
    return IfGiven<cubekit::op::Add>(IfGiven<cubekit::op::Mul>(IfGiven<cubekit::op::Mul>(Acc{}, rows), columns),
                                     offsets);
}

inline auto ResidualOf(const runtime::Job& job, const runtime::JobAddresses& at) {
    const GemmCoord shape = ResultShape(job.stored);
    const runtime::FusedOperand residual{job.fusion.residual, job.fusion.residualStride};
    return Load(FusedOperandAt(at.residual, residual, {shape.m, shape.n}, job.stored.groups));
}

inline auto GraphOf(const runtime::Job& job, const runtime::JobAddresses& at) {
    const auto sum = IfGiven<cubekit::op::Add>(ScaledProductOf(job, at), ResidualOf(job, at));
    return Store(ResultOf(job, at), Activate(job.fusion.activation, sum));
}

inline auto GatedGraphOf(const runtime::Job& job, const runtime::JobAddresses& at) {
    const auto x = ScaledProductOf(job, at);
    const auto gated = Activate(job.fusion.activation, FirstHalf(x)) * SecondHalf(x);
    return Store(ResultOf(job, at), IfGiven<cubekit::op::Add>(gated, ResidualOf(job, at)));
}

/// Calls `use(graph)` with the job's graph, if it has one.
template <class Use>
void WithGraphOf(const runtime::Job& job, const runtime::JobAddresses& at, const Use& use) {
    if (job.usesGraph && job.stored.isGated) {
        use(GatedGraphOf(job, at));
    } else if (job.usesGraph) {
        use(GraphOf(job, at));
    }
}

/// An address that the job would not read is a mistake.
inline Status CheckAddresses(const runtime::Fusion& fusion, const runtime::JobAddresses& at) {
    const auto untyped = [](const uint8_t* address, const runtime::FusedOperand& operand) {
        return Breach{address != nullptr && !operand.IsGiven(),
                      {Rule::GraphOperand, {static_cast<uint64_t>(operand.type)}}};
    };
    return FirstRefusal({{at.residual != nullptr && fusion.residual == DataType::None, {Rule::StrayResidual}},
                         untyped(at.rowScales, fusion.rowScales),
                         untyped(at.columnScales, fusion.columnScales),
                         untyped(at.offsets, fusion.offsets),
                         untyped(at.weightScales, {fusion.weights.scales.type}),
                         untyped(at.weightZeros, {fusion.weights.zeros.type})});
}

/// A file holds the kernels of one architecture with vector cores. That of A2 comes with the 310P's.
template <class ArchTag>
using SeparatedJobTag = std::conditional_t<ArchTag::kValue.abilities.mixedKernels, ArchTag, AtlasA2>;

template <class ArchTag>
Status CheckJobChip(const Chip& chip) {
    constexpr Architecture kBuilt = SeparatedJobTag<ArchTag>::kValue;
    const Architecture& asked = chip.architecture;
    const bool isServed = asked.abilities.mixedKernels ? asked.npuArch == kBuilt.npuArch : !kBuilt.abilities.mx;
    return isServed ? Status{} : Status{Rule::WrongArchitecture, {kBuilt.npuArch, asked.npuArch}};
}

/// An operand with no such scales keeps only its address, which the kernel then refuses.
inline ScaleTable PairsAt(const uint8_t* address, Side side, const Problem& problem) {
    const Storage& stored = ScalesOf(side, problem);
    const bool isGiven = stored.type != DataType::None && (side == Side::B || !problem.hasUnitScalesA);
    return {reinterpret_cast<uint64_t>(address), isGiven ? DataType::U16 : DataType::None, ScaleMatrixOf(side, problem),
            stored.groupStride != 0 ? problem.groups.count : 1, stored.groupStride};
}

inline GemmCall CallOf(const runtime::Job& job, const runtime::JobAddresses& at) {
    GemmCall call{job.stored, GmAddress(at.a), GmAddress(at.b), GmAddress(job.usesGraph ? nullptr : at.c),
                  GmAddress(at.bias)};
    call.relu = job.fusion.activation == Activation::Relu;
    call.mx = {PairsAt(at.scalesA, Side::A, job.stored), PairsAt(at.scalesB, Side::B, job.stored)};
    return call;
}

/// Fills in what a job needs under that family of WeightKernels.
template <class Family, class Graph>
void MeasureWeightJob(runtime::Job& job, const GemmCall& call, const Graph& graph, const Chip& chip) {
    job.workspaceBytes = Family::WorkspaceBytes(call, job, graph);
    job.buffers = BufferUse(job.plan, chip.architecture);
    job.buffers.ub = Family::kUbBytes;
}

}  // namespace cubekit::detail
