#include "tools/cubekit/inputs.hpp"

#include <algorithm>
#include <vector>

#include "cubekit/config/gate.hpp"
#include "tools/cubekit/group_sizes.hpp"
#include "tools/cubekit/input_shapes.hpp"
#include "tools/cubekit/input_types.hpp"
#include "tools/cubekit/random.hpp"

namespace cubekit::tool {
namespace {

using detail::Side;

bool HasRandomInput(const Options& options, DataType a) {
    const bool lacksScales = options.mx.b.empty() || (options.mx.a.empty() && IsSmallFloat(a));
    return options.a.empty() || options.randomBias || options.randomResidual || options.randomRowScales ||
           options.randomColumnScales || (options.mx.draws && lacksScales);
}

bool HasFractions(const Options& options) {
    return options.isGated || options.randomRowScales || options.randomColumnScales || !options.rowScales.empty() ||
           !options.columnScales.empty();
}

/// The kernel would stop at such a group.
void ExpectWholePairs(const std::vector<int64_t>& sizes, uint32_t k) {
    int64_t end = 0;
    for (size_t group = 0; group < sizes.size(); ++group) {
        end += sizes[group];
        if (end % kMxStep != 0 && end != k) {
            throw InputError(
                "--groups: group {} ends at K = {}, and with MX scales all but the last end at multiples of {}", group,
                end, kMxStep);
        }
    }
}

void LoadInput(Side side, const std::optional<InputFile>& file, const Problem& problem, uint64_t seed, uint8_t* data) {
    const Storage& stored = StorageOf(side, problem);
    if (!file) {
        const detail::StridedMatrix matrix = MatrixOf(side, problem.shape, stored);
        const uint64_t matrices = stored.groupStride != 0 ? problem.groups.count : 1;
        FillRandom(stored.type, data, matrices * matrix.rows * matrix.columns, seed, matrix);
    } else if (BitsOf(stored.type) == 4 && file->Header()) {
        file->PackInto(stored.type, data);
    } else {
        file->ReadInto(data);
    }
}

}  // namespace

Inputs::Inputs(const Options& options, const Chip& chip) : seed_(options.seed.value_or(1)) {
    if (options.a.empty() != options.b.empty()) {
        throw InputError("--a and --b go together; give both, or neither for random inputs");
    }
    if (!options.a.empty()) {
        a_.emplace("--a", options.a, NpyTypes::WithSmallFloats);
        b_.emplace("--b", options.b, NpyTypes::WithSmallFloats);
    }
    SettleTypes(options, chip);
    if (options.seed && !HasRandomInput(options, problem_.a.type)) {
        throw InputError("--seed has no effect, since no input is random");
    }
    SettleShape(options);
    SettleGroups(options);
    SettleStorage(Side::A, a_, options);
    SettleStorage(Side::B, b_, options);
    if (options.weights.AreGiven()) {
        fusion_.weights = weights_.Settle(options, problem_);
    }
    if (options.mx.AreGiven()) {
        SettleMxScales(options.mx);
    }
    fused_.Settle(options, problem_, fusion_);
}

void Inputs::SettleTypes(const Options& options, const Chip& chip) {
    const InputTypes types = TypesOfInputs(options, a_, b_, chip);
    problem_.a.type = types.a;
    problem_.b.type = types.b;
    const DataType usual = HasFractions(options) ? DataType::F32 : SumTypeOf(problem_);
    problem_.c.type = options.outType == DataType::None ? usual : options.outType;
}

void Inputs::SettleShape(const Options& options) {
    problem_.a.transposed = options.transposeA;
    problem_.b.transposed = options.transposeB;
    problem_.b.format = options.formatB;
    problem_.isGated = options.isGated;
    if (options.shape) {
        problem_.shape = *options.shape;
    } else if (a_ && a_->Header() && b_->Header()) {
        problem_.shape = ShapeOfProduct(*a_, *b_, problem_);
    } else {
        throw InputError("{}", a_ ? "a raw file has no shape of its own; give --shape MxNxK"
                                  : "give --shape MxNxK for random inputs, or files with --a and --b");
    }
    if (options.isGated && problem_.shape.n % 2 != 0) {
        throw InputError("a gate takes the two halves of N, and N is {}, which is odd", problem_.shape.n);
    }
}

void Inputs::SettleGroups(const Options& options) {
    Groups& groups = problem_.groups;
    if (!options.groups.empty()) {
        const bool isAlongM = options.groupAxis == Grouping::AlongM;
        const std::vector<int64_t> sizes =
            ReadGroupSizes(options.groups, isAlongM ? problem_.shape.m : problem_.shape.k, isAlongM ? 'M' : 'K');
        if (options.mx.AreGiven() && !isAlongM) {
            ExpectWholePairs(sizes, problem_.shape.k);
        }
        const auto count = static_cast<uint32_t>(sizes.size());
        groupSizes_ = Matrix<int64_t>({1, count});
        aclrtMemcpy(groupSizes_.data, groupSizes_.Bytes(), sizes.data(), groupSizes_.Bytes(),
                    ACL_MEMCPY_HOST_TO_DEVICE);
        groups = {options.groupAxis, count, reinterpret_cast<uint64_t>(groupSizes_.data)};
    } else if (options.batch != 0) {
        groups = {Grouping::Batch, options.batch};
    } else if (a_) {
        const std::optional<uint32_t> most = std::max(StackedCount(*a_, problem_.a), StackedCount(*b_, problem_.b));
        groups = most ? Groups{Grouping::Batch, *most} : Groups{};
    }
    problem_.c.groupStride = groups.Results() > 1 ? uint64_t{problem_.shape.m} * ResultShape(problem_).n : 0;
}

void Inputs::SettleStorage(Side side, const std::optional<InputFile>& file, const Options& options) {
    Storage& stored = side == Side::A ? problem_.a : problem_.b;
    const Groups& groups = problem_.groups;
    const detail::StridedMatrix matrix = MatrixOf(side, problem_.shape, stored);
    const bool isShared = options.shared == (side == Side::A ? Shared::A : Shared::B);
    uint32_t matrices = HasOneForEachProduct(side, groups) && !isShared ? groups.count : 1;
    if (file) {
        matrices = MatricesIn(*file, stored, matrix, matrices);
        // The bytes of a matrix in Fortran order are those of its transpose, which the kernel reads as well.
        stored.transposed = stored.transposed != (file->Header() && file->Header()->isFortranOrder);
    }
    stored.groupStride = matrices > 1 ? matrix.Elements() : 0;
}

/// Beside fp4 weights, an A of 16 bits has no scales, and one of fp8 may do without.
void Inputs::SettleMxScales(const MxFlags& flags) {
    scalesB_.Settle(flags.b, problem_);
    if (!IsSmallFloat(problem_.a.type)) {
        return;
    }
    if (flags.draws || !flags.a.empty()) {
        scalesA_.Settle(flags.a, problem_);
    } else {
        problem_.scalesA = {DataType::E8M0};
        problem_.hasUnitScalesA = true;
    }
}

Operands Inputs::Load(const Chip& chip, uint64_t workspaceBytes) const {
    Operands operands = Reserve(problem_, fusion_, chip, workspaceBytes, Use::Values);
    Poison(operands.c);
    LoadInput(Side::A, a_, problem_, SeedOf(Draw::A, seed_), operands.a.data);
    LoadInput(Side::B, b_, problem_, SeedOf(Draw::B, seed_), operands.b.data);
    if (HasIntegerWeights(problem_)) {
        weights_.Load(problem_, fusion_.weights, seed_, operands);
    }
    if (HasMxScales(Side::A, problem_)) {
        scalesA_.Load(problem_, seed_, operands.scalesA.data);
    }
    if (HasMxScales(Side::B, problem_)) {
        scalesB_.Load(problem_, seed_, operands.scalesB.data);
    }
    fused_.Load(problem_, fusion_, seed_, operands);
    return operands;
}

}  // namespace cubekit::tool
