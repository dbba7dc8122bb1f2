#include "tools/cubekit/weight_inputs.hpp"

#include <string>
#include <vector>

#include "cubekit/tiler/weight_choice.hpp"
#include "tools/cubekit/fused_inputs.hpp"
#include "tools/cubekit/random.hpp"

namespace cubekit::tool {
namespace {

MatrixShape ShapeOfTables(const Problem& problem, uint32_t groupSize) {
    return {groupSize != 0 ? detail::CeilDiv(problem.shape.k, groupSize) : 1, problem.shape.n};
}

/// The group size that the rows of a .npy table imply. It is 0 for one row, and where none fits.
uint32_t GroupSizeIn(const SideInput& scales, const Problem& problem) {
    const std::optional<NpyHeader>& header = scales.File().Header();
    // Beside several Bs, a table of two dimensions has a row for each of them.
    const size_t rank = problem.b.groupStride != 0 ? 3 : 2;
    if (!header || header->shape.size() < rank || header->shape.back() != problem.shape.n) {
        return 0;
    }
    const uint64_t rows = header->shape[header->shape.size() - 2];
    for (const uint32_t size : {32, 64, 128}) {
        if (rows > 1 && ShapeOfTables(problem, size).rows == rows) {
            return size;
        }
    }
    return 0;
}

WeightTable TableOf(DataType type, MatrixShape shape, uint32_t matrices) {
    WeightTable table{0, type, shape.rows, shape.columns};
    table.matrices = matrices;
    table.groupStride = matrices > 1 ? shape.Elements() : 0;
    return table;
}

WeightTable TableIn(const SideInput& input, DataType type, const Problem& problem, uint32_t groupSize) {
    const std::optional<NpyHeader>& header = input.File().Header();
    const bool hasOneForEachB = header && header->shape == std::vector<uint64_t>{problem.groups.count, 1, 1};
    if (groupSize == 0 && (input.Elements() == 1 || hasOneForEachB)) {
        return TableOf(type, {1, 1}, hasOneForEachB ? problem.groups.count : 1);
    }
    const MatrixShape shape = ShapeOfTables(problem, groupSize);
    const std::string what =
        groupSize != 0 ? fmt::format("a table for groups of {}", groupSize) : "a table with no --group-size";
    return TableOf(type, shape,
                   input.Expect(what.c_str(), shape, problem.groups.count) != 0 ? problem.groups.count : 1);
}

/// The kernels read floating zero points, so integers are converted to a type that holds them.
DataType TypeOfZeros(const SideInput& zeros) {
    const DataType type = zeros.Type();
    if (!IsFloating(type) && type != DataType::I8 && type != DataType::U8 && type != DataType::I32) {
        throw InputError("{}: it holds {}, and zero points are f32, f16, bf16, i8, u8 or i32", zeros.File().Label(),
                         NameOf(type));
    }
    if (IsFloating(type)) {
        return type;
    }
    return type == DataType::I32 ? DataType::F32 : DataType::F16;
}

uint64_t EntriesOf(const WeightTable& table) { return uint64_t{table.matrices} * table.rows * table.columns; }

}  // namespace

DataType TypeOfWeights(const WeightOptions& options, DataType a, const std::optional<InputFile>& b) {
    const bool hasHeader = b && b->Header();
    if (options.type == DataType::None && !hasHeader) {
        throw InputError("--scales needs --b-dtype i8 or i4, unless --b is a .npy file");
    }
    const DataType type = options.type != DataType::None ? options.type : DataType::I8;
    if (hasHeader && !HoldsType(*b->Header(), type)) {
        throw InputError("{}: it holds {}, and quantised weights are saved as int8, with one value in each element",
                         b->Label(), ElementsOf(*b->Header()));
    }
    if (!detail::IsWidened(type, a)) {
        throw InputError("weights of {} go with an A of {}, and A is {}{}", NameOf(type),
                         type == DataType::I4 ? "f16, bf16 or i8" : "f16 or bf16", NameOf(a),
                         a == type ? "; to scale a product of equal types, use --row-scales and --column-scales" : "");
    }
    return type;
}

WeightScales WeightInputs::Settle(const Options& options, const Problem& problem) {
    const WeightOptions& given = options.weights;
    const DataType usual = detail::ScaledInputOf(problem.a.type);
    WeightScales weights;
    weights.groupSize = given.groupSize;
    if (given.scales.empty()) {
        if (!options.b.empty()) {
            throw InputError("the weights in --b {} need --scales", options.b);
        }
        const MatrixShape shape = given.isPerTensor ? MatrixShape{1, 1} : ShapeOfTables(problem, given.groupSize);
        weights.scales = TableOf(usual, shape, problem.b.groupStride != 0 ? problem.groups.count : 1);
        weights.zeros = given.drawsZeros ? weights.scales : WeightTable{};
        return weights;
    }
    const SideInput& scales = scales_.emplace("--scales", given.scales, usual, HasBfloat16(problem));
    if (!IsFloating(scales.Type())) {
        throw InputError("{}: it holds {}, and scales are f32, f16 or bf16", scales.File().Label(),
                         NameOf(scales.Type()));
    }
    weights.groupSize = given.groupSize != 0 ? given.groupSize : GroupSizeIn(scales, problem);
    weights.scales = TableIn(scales, scales.Type(), problem, weights.groupSize);
    if (!given.zeros.empty()) {
        const SideInput& zeros = zeros_.emplace("--zeros", given.zeros, usual, HasBfloat16(problem));
        weights.zeros = TableIn(zeros, TypeOfZeros(zeros), problem, weights.groupSize);
    }
    return weights;
}

void WeightInputs::Load(const Problem& problem, const WeightScales& weights, uint64_t seed,
                        const Operands& operands) const {
    const double unit = UnitScaleOf(problem.b.type);
    if (scales_) {
        scales_->ReadInto(weights.scales.type, operands.weightScales.data, EntriesOf(weights.scales));
    } else {
        FillRandomScales(weights.scales.type, operands.weightScales.data, EntriesOf(weights.scales),
                         SeedOf(Draw::WeightScales, seed), unit);
    }
    if (zeros_) {
        zeros_->ReadInto(weights.zeros.type, operands.weightZeros.data, EntriesOf(weights.zeros));
    } else {  // They lie in the middle quarter of the weights' range.
        FillRandomWholes(weights.zeros.type, operands.weightZeros.data, EntriesOf(weights.zeros),
                         SeedOf(Draw::WeightZeros, seed), static_cast<uint32_t>(0.25 / unit));
    }
}

}  // namespace cubekit::tool
