#include "tools/cubekit/fused_inputs.hpp"

#include "cubekit/config/gate.hpp"
#include "tools/cubekit/random.hpp"

namespace cubekit::tool {
namespace {

using runtime::FusedOperand;

uint64_t StrideFor(uint32_t count, uint64_t elements) { return count > 1 ? elements : 0; }

/// `count` products may each have a vector of `length` scales.
FusedOperand SettleScales(std::optional<SideInput>& input, const char* flag, const std::string& path, bool isRandom,
                          const Problem& problem, uint32_t length, uint32_t count) {
    if (path.empty()) {
        return isRandom ? FusedOperand{DataType::F32, StrideFor(count, length)} : FusedOperand{};
    }
    const SideInput& scales = input.emplace(flag, path, DataType::F32, HasBfloat16(problem));
    if (!IsFloating(scales.Type())) {
        throw InputError("{}: it holds {}, and scales are f32, f16 or bf16", scales.File().Label(),
                         NameOf(scales.Type()));
    }
    return {scales.Type(), scales.Elements() == 1 ? 0 : scales.Expect("a vector of scales", {1, length}, count)};
}

}  // namespace

void FusedInputs::Settle(const Options& options, Problem& problem, Fusion& fusion) {
    fusion.activation = options.activation;
    fusion.rowScales = SettleScales(rowScales_, "--row-scales", options.rowScales, options.randomRowScales, problem,
                                    problem.shape.m, problem.groups.Results());
    fusion.columnScales = SettleScales(columnScales_, "--column-scales", options.columnScales,
                                       options.randomColumnScales, problem, problem.shape.n, problem.groups.count);
    SettleBias(options, problem, fusion);
    SettleResidual(options, problem, fusion);
}

/// A floating bias is added after the scales, and one of i32 to the integer sums before them.
void FusedInputs::SettleBias(const Options& options, Problem& problem, Fusion& fusion) {
    const DataType input = problem.a.type;
    const DataType sum = SumTypeOf(problem);
    const uint32_t n = problem.shape.n;
    FusedOperand bias{fusion.IsScaled() ? DataType::F32 : sum, StrideFor(problem.groups.count, n)};
    if (!options.bias.empty()) {
        const InputFile& file = bias_.emplace("--bias", options.bias, bias.type, HasBfloat16(problem)).File();
        if (!file.Header() && BitsOf(input) == 16 && file.DataBytes() == BytesOf(input, n)) {
            bias_.emplace("--bias", options.bias, input, false);
        }
        const DataType type = bias_->Type();
        if (type != sum && !(IsFloating(type) && IsFloating(bias.type))) {
            throw InputError("{}: it holds {}, and the bias of a product of {} is {}", bias_->File().Label(),
                             NameOf(type), NameOf(input),
                             IsFloating(sum) ? "f32, f16 or bf16" : "i32, or floating if there are scales");
        }
        bias = {IsFloating(type) ? DataType::F32 : type, bias_->Expect("the bias", {1, n}, problem.groups.count)};
    } else if (!options.randomBias) {
        return;
    }
    if (fusion.IsScaled() && IsFloating(bias.type)) {
        fusion.offsets = bias;
    } else {
        problem.bias = bias.type;
        problem.groups.biasStride = bias.groupStride;
    }
}

void FusedInputs::SettleResidual(const Options& options, const Problem& problem, Fusion& fusion) {
    const MatrixShape shape{problem.shape.m, ResultShape(problem).n};
    if (options.randomResidual) {
        fusion.residual = problem.c.type;
        fusion.residualStride = StrideFor(problem.groups.Results(), shape.Elements());
    } else if (!options.residual.empty()) {
        const DataType type =
            residual_.emplace("--residual", options.residual, problem.c.type, HasBfloat16(problem)).Type();
        if (!IsFloating(type) && type != DataType::I32 && type != DataType::I8) {
            throw InputError("{}: it holds {}, and a residual is f32, f16, bf16, i32 or i8", residual_->File().Label(),
                             NameOf(type));
        }
        fusion.residual = type;
        fusion.residualStride = residual_->Expect("the residual", shape, problem.groups.Results());
    }
}

void FusedInputs::Load(const Problem& problem, const Fusion& fusion, uint64_t seed, const Operands& operands) const {
    const auto countOf = [&](uint64_t elements, uint64_t stride) {
        return elements + stride * (problem.groups.count - 1);
    };
    const auto loadValues = [&](const std::optional<SideInput>& input, const FusedOperand& operand,
                                const Buffer& buffer, uint64_t elements, uint64_t ownSeed) {
        if (operand.IsGiven() && input) {
            input->ReadInto(operand.type, buffer.data, countOf(elements, operand.groupStride));
        } else if (operand.IsGiven()) {
            FillRandom(operand.type, buffer.data, countOf(elements, operand.groupStride), ownSeed);
        }
    };
    const auto loadScales = [&](const std::optional<SideInput>& input, const FusedOperand& operand,
                                const Buffer& buffer, uint64_t elements, Draw draw, double typical) {
        if (input) {
            input->ReadInto(operand.type, buffer.data, countOf(elements, operand.groupStride));
        } else if (operand.IsGiven()) {
            FillRandomScales(operand.type, buffer.data, countOf(elements, operand.groupStride), SeedOf(draw, seed),
                             typical);
        }
    };
    const GemmCoord shape = problem.shape;
    loadValues(bias_, {problem.bias, problem.groups.biasStride}, operands.bias, shape.n, SeedOf(Draw::Bias, seed));
    loadValues(bias_, fusion.offsets, operands.offsets, shape.n, SeedOf(Draw::Bias, seed));
    loadValues(residual_, {fusion.residual, fusion.residualStride}, operands.residual,
               uint64_t{shape.m} * ResultShape(problem).n, SeedOf(Draw::Residual, seed));
    loadScales(rowScales_, fusion.rowScales, operands.rowScales, shape.m, Draw::RowScales, UnitScaleOf(problem.a.type));
    loadScales(columnScales_, fusion.columnScales, operands.columnScales, shape.n, Draw::ColumnScales,
               HasQuantisedWeights(problem) ? 1 : UnitScaleOf(problem.b.type));
}

}  // namespace cubekit::tool
