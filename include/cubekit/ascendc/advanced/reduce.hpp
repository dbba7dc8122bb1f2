// Sum, Mean, CumSum, and the reductions that take a pattern.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/ascendc/advanced/maths.hpp"
#include "cubekit/ascendc/advanced/rows.hpp"

namespace AscendC {

/// `outter` rows of `n` elements, which are `inner` apart.
struct SumParams {
    uint32_t outter = 1;
    uint32_t inner;
    uint32_t n;
};

struct MeanParams {
    uint32_t outter = 1;
    uint32_t inner;
    uint32_t n;
};

enum class CumSumAlgorithm { CUMSUM_ALGORITHM_LINEBYLINE, CUMSUM_ALGORITHM_SKLANSKY };

struct CumSumConfig {
    bool isLastAxis = true;
    bool isReuseSource = false;
    bool outputLastRow = false;
    CumSumAlgorithm algorithm = CumSumAlgorithm::CUMSUM_ALGORITHM_LINEBYLINE;
};

struct CumSumInfo {
    uint32_t outter = 0;
    uint32_t inner = 0;
};

inline constexpr CumSumConfig defaultCumSumConfig = {true, false, true};

/// A stands for the axis that is kept, and R for the one that is reduced.
namespace Pattern::Reduce {
struct AR {};
struct RA {};
}  // namespace Pattern::Reduce

}  // namespace AscendC

namespace cubekit::detail::emu::adv {

inline void SumRows(Steps& steps, Extent extent, const Span& dst, const Rows& src) {
    steps.RequireRange("n", extent.columns, 1, extent.rows > 1 ? src.pitch : UINT32_MAX);
    if (extent.columns <= dst.PerRepeat()) {
        steps.ReduceRepeats(Reduce::Kind::Sum, extent, dst, src);
        return;
    }
    const uint32_t repeats = CeilDiv(extent.columns, dst.PerRepeat());
    const Span partials = dst.Bytes(repeats) <= steps.Room() ? steps.Take(dst.type, repeats) : Span();
    for (uint32_t row = 0; row < extent.rows; ++row) {
        steps.SumAll(extent.columns, dst[row], src.At(row).span, partials);
    }
}

inline void MeanOfRows(Steps& steps, Extent extent, const Span& dst, const Rows& src, uint32_t sumBytes) {
    steps.Reserve(MeanSize(extent.columns, dst.Bytes(), sumBytes));
    if (sumBytes == dst.Bytes()) {
        SumRows(steps, extent, dst, src);
        steps.Apply(VectorOp::Mul, extent.rows, dst, dst, 1.0 / extent.columns);
        return;
    }
    steps.RequireRange("n", extent.columns, 1);
    for (uint32_t row = 0; row < extent.rows; ++row) {
        const float sum = Total(steps, extent.columns, {src.At(row)}, [](Evaluation& in) { return in[0]; });
        steps.Write(dst, row, sum / static_cast<float>(extent.columns));
    }
}

/// The chip has no instruction that multiplies lanes together. So a row is folded into one block, and the even and the
/// odd lanes of that are multiplied until one is left.
inline void MultiplyRows(Steps& steps, Extent extent, const Span& dst, const Rows& src) {
    const Span product = steps.Take(dst.type, kFloatLanes);
    const Span odd = product[kBlockFloats];
    for (uint32_t row = 0; row < extent.rows; ++row) {
        steps.Apply(VectorOp::Fill, kFloatLanes, product, 1);
        for (uint32_t column = 0; column < extent.columns; column += kFloatLanes) {
            steps.Apply(VectorOp::Mul, Min(kFloatLanes, extent.columns - column), product, product,
                        src.At(row, column));
        }
        for (uint32_t lanes = kFloatLanes / 2; lanes >= kBlockFloats; lanes /= 2) {
            steps.Apply(VectorOp::Mul, lanes, product, product, product[lanes]);
        }
        for (uint32_t lanes = kBlockFloats; lanes > 1; lanes /= 2) {
            steps.Pick(lanes, odd, product, 2, 1);
            steps.Pick(lanes, product, product, 2, 0);
            steps.Apply(VectorOp::Mul, lanes / 2, product, product, odd);
        }
        steps.ReduceRepeats(Reduce::Kind::Max, 1, dst[row], product);
    }
}

/// Any or All of bytes that are 0 or 1. The chip reduces only floating types.
inline void ReduceByteRows(Steps& steps, Reduction kind, Extent extent, const Span& dst, const Rows& src) {
    const Span results = steps.Take(DataType::F16, extent.rows);
    const Span widened = steps.Take(DataType::F16, extent.columns);
    for (uint32_t row = 0; row < extent.rows; ++row) {
        steps.Convert(extent.columns, widened, src.At(row));
        ReduceRows(steps, kind, extent.columns, results[row], widened, widened);
    }
    steps.Convert(extent.rows, dst, results);
}

struct PatternCall {
    Reduction kind;
    bool isMean;
    bool isAlongRows;
    bool reusesSource;
    Span dst;
    Span src;
    Extent extent;
    bool isPadded;
};

/// With registers the rows are dense, whatever srcInnerPad says.
inline void ReduceDenseRows(Steps& steps, const PatternCall& call) {
    const Extent extent = call.extent;
    const uint64_t elements = uint64_t{extent.rows} * extent.columns;
    const uint32_t results = call.isAlongRows ? extent.rows : extent.columns;
    if (elements != 0) {
        steps.ExpectApart(call.dst, results, call.src, elements, InPlace::Tolerated);
        steps.Run(FoldMatrix{steps.Name(), OpOf(call.kind), call.src.type, extent.rows, extent.columns,
                             call.isAlongRows, steps.Place(call.dst, results), steps.Place(call.src, elements)});
    }
}

inline void ReducePaddedRows(Steps& steps, const PatternCall& call) {
    const Extent extent = call.extent;
    const Rows src(call.src, AlignUp(extent.columns, call.src.PerBlock()));
    const DataType type = call.src.type;
    steps.RequireRange("an extent of srcShape", Min(extent.rows, extent.columns), 1);
    if (!call.isPadded && src.pitch != extent.columns && extent.rows > 1) {
        steps.Warn(FindingKind::Parameter, "srcInnerPad is false, but A2 and A3 read each row as padded to 32 bytes");
    }
    steps.ExpectApart(call.dst, call.isAlongRows ? extent.rows : extent.columns, call.src,
                      uint64_t{extent.rows - 1} * src.pitch + extent.columns, InPlace::Tolerated);
    steps.Reserve(
        ReductionSize(call.kind, call.isAlongRows, extent.rows, extent.columns, call.src.Bytes(), call.reusesSource));
    if (!call.isAlongRows) {
        const uint64_t kept = extent.rows > 2 && !call.reusesSource ? PowerOfTwoIn(extent.rows - 1) : 0;
        const Span folded = kept != 0 ? steps.Take(type, kept * src.pitch) : call.src;
        if (type == DataType::U8) {
            const auto pairs = [&](const Span& bytes) { return Rows(bytes.As(DataType::U16), src.pitch / 2); };
            ReduceColumns(steps, call.kind == Reduction::Max ? VectorOp::Or : VectorOp::And,
                          {extent.rows, CeilDiv(extent.columns, 2)}, pairs(call.dst).span, pairs(call.src),
                          pairs(folded));
        } else {
            ReduceColumns(steps, OpOf(call.kind), extent, call.dst, src, {folded, src.pitch});
        }
    } else if (type == DataType::U8) {
        ReduceByteRows(steps, call.kind, extent, call.dst, src);
    } else if (call.kind == Reduction::Product) {
        MultiplyRows(steps, extent, call.dst, src);
    } else {
        const uint32_t lanes = call.src.PerRepeat();
        const bool needsCopy = !call.reusesSource && extent.columns > lanes;
        ReduceRows(steps, call.kind, extent, call.dst, src,
                   needsCopy ? Rows(steps.Take(type, uint64_t{extent.rows} * lanes), lanes) : src);
    }
}

inline void ReduceByPattern(Steps& steps, const PatternCall& call) {
    const Extent extent = call.extent;
    (Steps::HasRegisters() ? ReduceDenseRows : ReducePaddedRows)(steps, call);
    if (call.isMean) {
        steps.Apply(VectorOp::Mul, call.isAlongRows ? extent.rows : extent.columns, call.dst, call.dst,
                    1.0 / (call.isAlongRows ? extent.columns : extent.rows));
    }
}

/// Each row of `sums` becomes the sum of the rows of `src` up to it. The two may be the same.
inline void AccumulateRows(Steps& steps, Extent extent, const Rows& sums, const Rows& src) {
    steps.Convert(extent.columns, sums, src);
    for (uint32_t row = 1; row < extent.rows; ++row) {
        steps.Apply(VectorOp::Add, extent.columns, sums.At(row), sums.At(row - 1), src.At(row));
    }
}

/// Sums in float. Along a row, the vector unit can add only after a transpose.
inline void CumulativeSum(Steps& steps, Extent extent, bool isLastAxis, const Span& dst, const Span& src) {
    steps.RequireRange("an extent of cumSumInfo", Min(extent.rows, extent.columns), 1);
    steps.RequireMultiple("the size of a row, in bytes,", src.Bytes(extent.columns), kBlockBytes);
    steps.Reserve(CumSumSize(extent.rows, extent.columns, src.Bytes(), isLastAxis));
    const bool widens = src.type != DataType::F32;
    const auto accumulate = [&](Extent part, const Span& to, const Span& from) {
        const Steps::Scope scope(steps);
        const uint32_t count = part.rows * part.columns;
        const Span sums = widens ? steps.Take(DataType::F32, count) : to;
        if (widens) {
            steps.Convert(count, sums, from);
        }
        AccumulateRows(steps, part, {sums, part.columns}, {widens ? sums : from, part.columns});
        if (widens) {
            steps.Convert(count, to, sums);
        }
    };
    if (!isLastAxis) {
        accumulate(extent, dst, src);
        return;
    }
    const uint32_t columns = extent.columns;
    const uint32_t fits = steps.Room() / (columns * (widens ? 6 : 4)) / kFractalRows * kFractalRows;
    const uint32_t height = Min(Max(fits, kFractalRows), AlignUp(extent.rows, kFractalRows));
    const Span turned = steps.Take(src.type, uint64_t{height} * columns);
    for (uint32_t row = 0; row < extent.rows; row += height) {
        const uint32_t rows = Min(height, extent.rows - row);
        steps.Move(turned, src[row * columns], 1, {columns, height, 1}, {rows, 1, columns});
        accumulate({columns, height}, turned, turned);
        steps.Move(dst[row * columns], turned, 1, {columns, 1, height}, {rows, columns, 1});
    }
}

/// The sum saturates. Each chunk is short enough for its own sum to be exact in float.
inline void SumOfXor(Steps& steps, uint32_t count, const Span& dst, const Span& a, const Span& b) {
    constexpr uint32_t kChunk = 128;
    const Span bits = steps.Take(DataType::I16, kChunk);
    double sum = 0;
    for (uint32_t done = 0; done < count; done += kChunk) {
        MapXor(steps, Min(kChunk, count - done), bits, a[done], b[done]);
        sum += Total(steps, Min(kChunk, count - done), {bits}, [](Evaluation& in) { return in[0]; });
    }
    steps.Write(dst, 0, Min(Max(sum, INT16_MIN), INT16_MAX));
}

}  // namespace cubekit::detail::emu::adv

namespace AscendC {

CUBEKIT_FLOAT_CALL(Sum, (class T, int32_t reduceDim = -1, bool isReuseSource = false, bool isBasicBlock = false),
                   (const LocalTensor<T>& dst, const LocalTensor<T>& src), (const SumParams& params, CUBEKIT_CALLER), {
                       CUBEKIT_TENSORS(dst, src);
                       static_assert(reduceDim == -1, "Sum reduces the last axis only");
                       if (params.n > emu::LanesPerRepeat<T>()) {
                           steps.Reserve(emu::adv::SumSize(params.n, sizeof(T)));
                       }
                       steps.ExpectApart(dst, params.outter, src, uint64_t{params.outter} * params.inner,
                                         emu::InPlace::Tolerated);
                       emu::adv::SumRows(steps, {params.outter, params.n}, dst, {src, params.inner});
                   })

CUBEKIT_FLOAT_CALL(
    Mean,
    (class T, class Accumulator = T, bool isReuseSource = false, bool isBasicBlock = false, int32_t reduceDim = -1),
    (const LocalTensor<T>& dst, const LocalTensor<T>& src), (const MeanParams& params, CUBEKIT_CALLER), {
        CUBEKIT_TENSORS(dst, src);
        static_assert(reduceDim == -1, "Mean reduces the last axis only");
        static_assert(emu::kIsOneOf<Accumulator, T, float>, "Mean sums in its own type, or in float");
        steps.ExpectApart(dst, params.outter, src, uint64_t{params.outter} * params.inner, emu::InPlace::Tolerated);
        emu::adv::MeanOfRows(steps, {params.outter, params.n}, dst, {src, params.inner}, sizeof(Accumulator));
    })

/// The last arguments are the types that the call takes on every chip, and `on950` says whether T is one more.
#define CUBEKIT_REDUCE(Name, Kind, isMean, on950, ...)                                                             \
    CUBEKIT_ADVANCED_CALL(                                                                                         \
        Name, (class T, class Axes, bool isReuseSource = false),                                                   \
        (const LocalTensor<T>& dst, const LocalTensor<T>& src),                                                    \
        (const uint32_t srcShape[], bool srcInnerPad, CUBEKIT_CALLER), {                                           \
            CUBEKIT_TENSORS(dst, src);                                                                             \
            static_assert(emu::kIsOneOf<T, __VA_ARGS__> || (CUBEKIT_FOR_950 && (on950)),                           \
                          #Name " with a pattern does not take this type; every chip has these: " #__VA_ARGS__);   \
            static_assert(emu::kIsOneOf<Axes, Pattern::Reduce::AR, Pattern::Reduce::RA>, "a pattern is AR or RA"); \
            emu::adv::ReduceByPattern(steps, {emu::adv::Reduction::Kind,                                           \
                                              isMean,                                                              \
                                              std::is_same_v<Axes, Pattern::Reduce::AR>,                           \
                                              isReuseSource,                                                       \
                                              dst,                                                                 \
                                              src,                                                                 \
                                              {srcShape[0], srcShape[1]},                                          \
                                              srcInnerPad});                                                       \
        })
CUBEKIT_REDUCE(ReduceSum, Sum, false, std::is_integral_v<T> && sizeof(T) >= 4, float)
CUBEKIT_REDUCE(ReduceMean, Sum, true, false, float)
CUBEKIT_REDUCE(ReduceProd, Product, false, false, float)
CUBEKIT_REDUCE(ReduceMax, Max, false, (std::is_integral_v<T> || emu::kIsOneOf<T, bfloat16_t>), half, float)
CUBEKIT_REDUCE(ReduceMin, Min, false, (std::is_integral_v<T> || emu::kIsOneOf<T, bfloat16_t>), half, float)
CUBEKIT_REDUCE(ReduceAny, Max, false, false, uint8_t, float)
CUBEKIT_REDUCE(ReduceAll, Min, false, false, uint8_t, float)
#undef CUBEKIT_REDUCE

CUBEKIT_ADVANCED_CALL(ReduceXorSum, (class T, bool isReuseSource = false),
                      (const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1),
                      (uint32_t calCount, CUBEKIT_CALLER), {
                          CUBEKIT_TENSORS(dst, src0, src1);
                          static_assert(emu::kIsOneOf<T, int16_t>, "ReduceXorSum takes int16_t");
                          steps.ExpectApart(dst, 1, src0, calCount);
                          steps.ExpectApart(dst, 1, src1, calCount);
                          steps.Reserve(emu::adv::XorSumSize(calCount, sizeof(T), isReuseSource));
                          emu::adv::SumOfXor(steps, calCount, dst, src0, src1);
                      })

CUBEKIT_FLOAT_CALL(CumSum, (class T, const CumSumConfig& config = defaultCumSumConfig),
                   (const LocalTensor<T>& dst, const LocalTensor<T>& lastRow, const LocalTensor<T>& src),
                   (const CumSumInfo& info, CUBEKIT_CALLER), {
                       CUBEKIT_TENSORS(dst, lastRow, src);
                       emu::adv::CumulativeSum(steps, {info.outter, info.inner}, config.isLastAxis, dst, src);
                       if (config.outputLastRow) {
                           steps.Move(lastRow, dst[(info.outter - 1) * info.inner], info.inner);
                       }
                   })

}  // namespace AscendC
