#include "tools/cubekit/operands.hpp"

#include <algorithm>
#include <cstring>
#include <random>
#include <vector>

#include "cubekit/base/integer.hpp"
#include "cubekit/config/buffer_use.hpp"
#include "kernel_operator.h"
#include "tools/cubekit/host_memory.hpp"

namespace cubekit::tool {
namespace {

/// bfloat16 often travels as its bits, in 16-bit integers. numpy has no int4, so that travels in int8.
bool HoldsType(const NpyHeader& header, DataType type) {
    return header.type == type || (type == DataType::I4 && header.type == DataType::I8) ||
           (type == DataType::BF16 && (header.type == DataType::U16 || header.type == DataType::I16));
}

/// The logical extents of an operand in a .npy file.
MatrixShape ShapeIn(const InputFile& file, bool transposed) {
    const std::vector<uint64_t>& shape = file.Header()->shape;
    if (shape.size() != 2) {
        throw InputError("{}: a matrix has 2 dimensions, and this array's shape is ({})", file.Label(),
                         fmt::join(shape, ", "));
    }
    return {static_cast<uint32_t>(shape[transposed ? 1 : 0]), static_cast<uint32_t>(shape[transposed ? 0 : 1])};
}

/// The logical extents of B in a .npy file of fractals, given K. N is taken to fill its last fractal.
MatrixShape ShapeInFractals(const InputFile& file, bool transposed, uint32_t k) {
    const std::vector<uint64_t>& shape = file.Header()->shape;
    if (shape.size() != 4) {
        throw InputError("{}: an NZ matrix has 4 dimensions, and this array's shape is ({})", file.Label(),
                         fmt::join(shape, ", "));
    }
    const uint64_t n = transposed ? shape[1] * shape[2] : shape[0] * shape[3];
    return {k, static_cast<uint32_t>(std::min<uint64_t>(n, UINT32_MAX))};
}

void RequireShape(const InputFile& file, bool transposed, MatrixShape wanted, DataType type) {
    if (file.Header()) {
        const MatrixShape shape = ShapeIn(file, transposed);
        if (shape.rows != wanted.rows || shape.columns != wanted.columns) {
            throw InputError("{}: the shapes do not match: it gives a {} x {} operand{}, and the product needs {} x {}",
                             file.Label(), shape.rows, shape.columns, transposed ? " once transposed" : "", wanted.rows,
                             wanted.columns);
        }
    } else if (file.DataBytes() != BytesOf(type, wanted.Elements())) {
        throw InputError("{}: {} x {} of {} takes {} bytes, and the file {}", file.Label(), wanted.rows, wanted.columns,
                         NameOf(type), BytesOf(type, wanted.Elements()),
                         file.DataBytes() == 0 ? "is empty" : fmt::format("has {}", file.DataBytes()));
    }
}

/// Takes 16 bits of the generator for each element, so the values are the same with every standard library, and in
/// every format. int4 and the padding of NZ need zeroed memory.
template <class T>
void FillRandomAs(uint8_t* data, uint64_t count, uint64_t seed, const detail::StridedMatrix& stored) {
    std::mt19937_64 random(seed);
    auto* values = reinterpret_cast<T*>(data);
    uint64_t bits = 0;
    for (uint64_t i = 0; i < count; ++i, bits >>= 16) {
        bits = i % 4 == 0 ? random() : bits;
        const auto draw = static_cast<int16_t>(bits);
        const uint64_t at =
            stored.stripColumns == 0 ? i : stored.StoredOffset(i / stored.StoredColumns(), i % stored.StoredColumns());
        if constexpr (std::is_same_v<T, AscendC::int4b_t>) {
            data[at / 2] |= static_cast<uint8_t>((draw & 15) << (at % 2 * 4));
        } else if constexpr (std::is_integral_v<T>) {
            values[at] = static_cast<T>(draw);
        } else {
            values[at] = static_cast<float>(draw) / 32767.0F;
        }
    }
}

void FillRandom(DataType type, uint8_t* data, uint64_t count, uint64_t seed, const detail::StridedMatrix& stored = {}) {
    switch (type) {
        case DataType::F16: return FillRandomAs<half>(data, count, seed, stored);
        case DataType::BF16: return FillRandomAs<bfloat16_t>(data, count, seed, stored);
        case DataType::F32: return FillRandomAs<float>(data, count, seed, stored);
        case DataType::I8: return FillRandomAs<int8_t>(data, count, seed, stored);
        case DataType::I4: return FillRandomAs<AscendC::int4b_t>(data, count, seed, stored);
        default: return FillRandomAs<int32_t>(data, count, seed, stored);
    }
}

void ReadInput(const InputFile& file, DataType type, uint8_t* data) {
    const bool isUnpacked = type == DataType::I4 && file.Header();
    isUnpacked ? file.PackInto(data) : file.ReadInto(data);
}

Matrix<uint8_t> AllocateBytes(uint64_t bytes) {
    // A matrix's extents have 32 bits each.
    constexpr uint32_t kRowBytes = 1U << 31;
    return Matrix<uint8_t>(bytes <= kRowBytes ? MatrixShape{1, static_cast<uint32_t>(bytes)}
                                              : MatrixShape{static_cast<uint32_t>(detail::CeilDiv(bytes, 4096)), 4096});
}

}  // namespace

Inputs::Inputs(const Options& options) : seed_(options.seed.value_or(1)) {
    if (options.seed && !options.a.empty() && !options.randomBias && !options.randomResidual) {
        throw InputError("--seed has no effect, since no input is random");
    }
    if (options.a.empty() != options.b.empty()) {
        throw InputError("--a and --b go together; give both, or neither for random inputs");
    }
    if (!options.a.empty()) {
        a_.emplace("--a", options.a);
        b_.emplace("--b", options.b);
    }
    SettleType(options);
    SettleShape(options);
    SettleBias(options);
    SettleResidual(options);
}

void Inputs::SettleType(const Options& options) {
    DataType type = options.type;
    std::string source = "--dtype says";
    for (const std::optional<InputFile>* file : {&a_, &b_}) {
        if (!*file || !(*file)->Header()) {
            continue;
        }
        const NpyHeader& header = *(*file)->Header();
        if (type == DataType::None) {
            type = header.type;
            source = (*file)->Label() + " holds";
        }
        if (!HoldsType(header, type)) {
            throw InputError("{}: the types do not match: it holds {}, and {} {}", (*file)->Label(),
                             NameOf(header.type), source, NameOf(type));
        }
        if (!IsFloating(type) && type != DataType::I8 && type != DataType::I4) {
            throw InputError("{}: it holds {}, and the chip multiplies f16, bf16, f32 or i8{}", (*file)->Label(),
                             NameOf(type),
                             BitsOf(type) == 16 ? "; add --dtype bf16 if these are the bits of bfloat16" : "");
        }
    }
    problem_.a.type = problem_.b.type = type == DataType::None ? DataType::F16 : type;
    problem_.c.type = options.outType == DataType::None ? AccumulatorOf(problem_.a.type) : options.outType;
}

void Inputs::SettleShape(const Options& options) {
    problem_.a.transposed = options.transposeA;
    problem_.b.transposed = options.transposeB;
    problem_.b.format = options.formatB;
    const bool isNz = options.formatB == Format::Nz;
    if (options.shape) {
        problem_.shape = *options.shape;
    } else if (a_ && a_->Header() && b_->Header()) {
        const MatrixShape a = ShapeIn(*a_, options.transposeA);
        const MatrixShape b =
            isNz ? ShapeInFractals(*b_, options.transposeB, a.columns) : ShapeIn(*b_, options.transposeB);
        if (a.columns != b.rows) {
            throw InputError(
                "the shapes do not match: A is {} x {} and B is {} x {}, and A needs as many columns as B has "
                "rows; see --trans-a and --trans-b",
                a.rows, a.columns, b.rows, b.columns);
        }
        problem_.shape = {a.rows, b.columns, a.columns};
    } else {
        throw InputError("{}", a_ ? "a raw file has no shape of its own; give --shape MxNxK"
                                  : "give --shape MxNxK for random inputs, or files with --a and --b");
    }
    if (a_) {
        const GemmCoord shape = problem_.shape;
        RequireShape(*a_, options.transposeA, {shape.m, shape.k}, problem_.a.type);
        isNz ? RequireFractals() : RequireShape(*b_, options.transposeB, {shape.k, shape.n}, problem_.b.type);
        // The bytes of a matrix in Fortran order are those of its transpose, which the kernel reads as well.
        problem_.a.transposed = options.transposeA != (a_->Header() && a_->Header()->isFortranOrder);
        problem_.b.transposed = options.transposeB != (b_->Header() && b_->Header()->isFortranOrder);
    }
}

void Inputs::RequireFractals() const {
    const detail::StridedMatrix stored = MatrixOf(detail::Side::B, problem_.shape, problem_.b);
    const std::vector<uint64_t> wanted{detail::CeilDiv(stored.StoredColumns(), stored.stripColumns),
                                       stored.pitch / kFractalRows, kFractalRows, stored.stripColumns};
    const std::string what = fmt::format("{} x {} of {} in NZ has the shape ({})", stored.StoredRows(),
                                         stored.StoredColumns(), NameOf(problem_.b.type), fmt::join(wanted, ", "));
    const std::optional<NpyHeader>& header = b_->Header();
    if (const uint64_t bytes = BytesOf(problem_.b.type, stored.Elements()); !header && b_->DataBytes() != bytes) {
        throw InputError("{}: {} and takes {} bytes, and the file has {}", b_->Label(), what, bytes, b_->DataBytes());
    }
    if (header && header->shape != wanted) {
        throw InputError("{}: the shapes do not match: {}, and this is ({})", b_->Label(), what,
                         fmt::join(header->shape, ", "));
    }
    if (header && header->isFortranOrder) {
        throw InputError("{}: an NZ matrix must be in C order; save numpy.ascontiguousarray of it", b_->Label());
    }
}

void Inputs::SettleBias(const Options& options) {
    const DataType input = problem_.a.type;
    const DataType wide = AccumulatorOf(input);
    if (options.randomBias || !options.bias.empty()) {
        problem_.bias = wide;
    }
    if (options.bias.empty()) {
        return;
    }
    const InputFile& file = bias_.emplace("--bias", options.bias);
    const uint32_t n = problem_.shape.n;
    if (!file.Header()) {
        biasFileType_ = BitsOf(input) == 16 && file.DataBytes() == BytesOf(input, n) ? input : wide;
        RequireShape(file, false, {1, n}, biasFileType_);
        return;
    }
    const NpyHeader& header = *file.Header();
    biasFileType_ = IsFloating(input) && HoldsType(header, input) ? input : header.type;
    if (biasFileType_ != wide && !(IsFloating(input) && IsFloating(biasFileType_))) {
        throw InputError("{}: it holds {}, and the bias of a product of {} is {}", file.Label(), NameOf(header.type),
                         NameOf(input), IsFloating(input) ? "f32, f16 or bf16" : "i32");
    }
    if (header.shape != std::vector<uint64_t>{n} && header.shape != std::vector<uint64_t>{1, n}) {
        throw InputError("{}: the shapes do not match: the bias is ({},) or (1, {}), and this is ({})", file.Label(), n,
                         n, fmt::join(header.shape, ", "));
    }
}

void Inputs::SettleResidual(const Options& options) {
    fusion_ = {options.randomResidual ? problem_.c.type : DataType::None, options.activation};
    if (options.residual.empty()) {
        return;
    }
    const InputFile& file = residual_.emplace("--residual", options.residual);
    const bool isBf16 = file.Header() && HoldsType(*file.Header(), DataType::BF16) &&
                        (problem_.a.type == DataType::BF16 || problem_.c.type == DataType::BF16);
    const DataType type = !file.Header() ? problem_.c.type : isBf16 ? DataType::BF16 : file.Header()->type;
    if (!IsFloating(type) && type != DataType::I32 && type != DataType::I8) {
        throw InputError("{}: it holds {}, and a residual is f32, f16, bf16, i32 or i8", file.Label(), NameOf(type));
    }
    RequireShape(file, false, {problem_.shape.m, problem_.shape.n}, type);
    fusion_.residual = type;
}

void Inputs::LoadResidual(uint8_t* residual) const {
    const GemmCoord shape = problem_.shape;
    if (!residual_) {
        FillRandom(fusion_.residual, residual, uint64_t{shape.m} * shape.n, ~seed_);
    } else if (!residual_->Header() || !residual_->Header()->isFortranOrder) {
        residual_->ReadInto(residual);
    } else {
        std::vector<uint8_t> columns(residual_->DataBytes());
        residual_->ReadInto(columns.data());
        const uint64_t size = BytesOf(fusion_.residual);
        for (uint64_t i = 0; i < uint64_t{shape.m} * shape.n; ++i) {
            std::memcpy(residual + i * size, &columns[(i % shape.n * shape.m + i / shape.n) * size], size);
        }
    }
}

void Inputs::LoadBias(uint8_t* bias) const {
    if (biasFileType_ == problem_.bias) {
        bias_->ReadInto(bias);
        return;
    }
    const auto widen = [&](auto narrow) {
        std::vector<decltype(narrow)> values(problem_.shape.n);
        bias_->ReadInto(reinterpret_cast<uint8_t*>(values.data()));
        std::copy(values.begin(), values.end(), reinterpret_cast<float*>(bias));
    };
    biasFileType_ == DataType::F16 ? widen(half{}) : widen(bfloat16_t{});
}

Operands Reserve(const Problem& problem, const Fusion& fusion, const Chip& chip, uint64_t workspaceBytes,
                 bool willTouch) {
    constexpr double kGiB = 1 << 30;
    const GemmCoord shape = problem.shape;
    const uint64_t countA = uint64_t{shape.m} * shape.k;
    const uint64_t countB = uint64_t{shape.k} * shape.n;
    const detail::StridedMatrix storedB = MatrixOf(detail::Side::B, problem.shape, problem.b);
    const uint64_t bytes[] = {
        BytesOf(problem.a.type, countA),
        BytesOf(problem.b.type, storedB.Elements() + problem.b.groupStride * (problem.groups.count - 1)),
        BytesOf(problem.c.type, uint64_t{shape.m} * shape.n),
        BytesOf(problem.bias, shape.n),
        BytesOf(fusion.residual, uint64_t{shape.m} * shape.n),
        workspaceBytes};
    // Padding can take the bytes of B to 2^64, which wraps.
    double gibibytes = bytes[1] == 0 && countB != 0 ? static_cast<double>(UINT64_MAX) / kGiB : 0;
    for (const uint64_t size : bytes) {
        gibibytes += static_cast<double>(size) / kGiB;
    }
    if (const double available = static_cast<double>(AvailableHostBytes()) / kGiB; willTouch && gibibytes > available) {
        throw InputError("the operands need {:.1f} GiB of memory, and the host has {:.1f} GiB available", gibibytes,
                         available);
    }
    if (const double capacity = static_cast<double>(chip.memoryBytes) / kGiB; gibibytes > capacity) {
        throw InputError("the operands need {:.1f} GiB of memory, and {} has {:.3g} GiB", gibibytes, chip.name,
                         capacity);
    }

    return {AllocateBytes(bytes[0]), AllocateBytes(bytes[1]), AllocateBytes(bytes[2]),
            AllocateBytes(bytes[3]), AllocateBytes(bytes[4]), AllocateBytes(bytes[5])};
}

Operands Inputs::Load(const Chip& chip, uint64_t workspaceBytes) const {
    const GemmCoord shape = problem_.shape;
    Operands operands = Reserve(problem_, fusion_, chip, workspaceBytes, true);
    // The inputs are filled in place, which the checker cannot see. Any byte of C that stays 0xff fails verification.
    for (const Matrix<uint8_t>* operand : {&operands.a, &operands.b, &operands.c, &operands.bias, &operands.residual}) {
        if (operand->Bytes() != 0) {
            aclrtMemset(operand->data, operand->Bytes(), operand == &operands.c ? 0xff : 0, operand->Bytes());
        }
    }
    if (a_) {
        ReadInput(*a_, problem_.a.type, operands.a.data);
        ReadInput(*b_, problem_.b.type, operands.b.data);
    } else {
        FillRandom(problem_.a.type, operands.a.data, uint64_t{shape.m} * shape.k, 3 * seed_);
        FillRandom(problem_.b.type, operands.b.data, uint64_t{shape.k} * shape.n, 3 * seed_ + 1,
                   MatrixOf(detail::Side::B, problem_.shape, problem_.b));
    }
    if (bias_) {
        LoadBias(operands.bias.data);
    } else if (problem_.bias != DataType::None) {
        FillRandom(problem_.bias, operands.bias.data, shape.n, 3 * seed_ + 2);
    }
    if (fusion_.residual != DataType::None) {
        LoadResidual(operands.residual.data);
    }
    return operands;
}

}  // namespace cubekit::tool
