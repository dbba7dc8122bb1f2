// Vector operations on the rows of a matrix of floats in UB: reductions of each row, and a value broadcast along each.
#pragma once

#include <cstdint>

#include "cubekit/epilogue/vector_ops.hpp"
#include "cubekit/layout/global_matrix.hpp"
#include "cubekit/pipeline/core_resources.hpp"

namespace cubekit {

/// Row-major. It starts with a block, and its pitch is a multiple of 8, up to RowOps::kMaxPitch.
using ValueRows = LocalMatrix<float>;

/// Each operation is complete before the next starts. A list with a value for each row starts with a block, and has
/// room for a multiple of 8 values.
class RowOps {
public:
    /// The floats of a block, and of one repeat of an instruction.
    static constexpr uint32_t kBlock = 8;
    static constexpr uint32_t kRepeat = 64;
    /// A repeat's stride has 8 bits.
    static constexpr uint32_t kMaxPitch = 255 * kBlock;
    static constexpr uint32_t kSpareValues = 1024;
    static constexpr uint32_t kMaxReduced = kSpareValues * kBlock;
    static constexpr uint32_t kUbBytes = kSpareValues * sizeof(float);

    CUBEKIT_DEVICE explicit RowOps(CoreResources& resources)
        : spare_(resources.Allocate<float, AscendC::TPosition::VECCALC>(kUbBytes)) {}

    // out[r] is the maximum or the sum of row r. The rows are dense and a multiple of 64 wide, so pad them with Fill.
    // They hold up to kMaxReduced values in all.

    CUBEKIT_DEVICE void Max(const Values& out, const ValueRows& x) const { Reduce<true>(out, x); }
    CUBEKIT_DEVICE void Sum(const Values& out, const ValueRows& x) const { Reduce<false>(out, x); }

    // x[r][c] = x[r][c] op perRow[r].

    CUBEKIT_DEVICE void Add(const ValueRows& x, const Values& perRow) const { Broadcast<Op::Add>(x, perRow); }
    CUBEKIT_DEVICE void Sub(const ValueRows& x, const Values& perRow) const { Broadcast<Op::Sub>(x, perRow); }
    CUBEKIT_DEVICE void Mul(const ValueRows& x, const Values& perRow) const { Broadcast<Op::Mul>(x, perRow); }
    CUBEKIT_DEVICE void Div(const ValueRows& x, const Values& perRow) const { Broadcast<Op::Div>(x, perRow); }

    /// Sets the columns from `begin` up to `end` in up to 255 rows. Unlike the others it does not wait, since fills of
    /// different places need no order: call VectorOps::Finish after the last.
    CUBEKIT_DEVICE static void Fill(const ValueRows& x, uint32_t begin, uint32_t end, float value) {
        Require(x, x.Rows() <= kMaxRepeats && end <= x.Columns());
        while (begin < end && x.Rows() != 0) {
            const uint32_t start = begin / kBlock * kBlock;
            if (x.Rows() == 1 && start == begin) {
                AscendC::Duplicate(x.Data()[begin], value, static_cast<int32_t>(end - begin));
                return;
            }
            const uint32_t stop = detail::Min(end, start + kRepeat);
            uint64_t lanes[2] = {~uint64_t{0} >> (kRepeat - (stop - begin)) << (begin - start), 0};
            AscendC::Duplicate(x.Data()[start], value, lanes, static_cast<uint8_t>(x.Rows()), 1, StrideOf(x));
            begin = stop;
        }
    }

    /// kSpareValues floats, which any operation of this class may overwrite.
    CUBEKIT_DEVICE const Values& Spare() const { return spare_; }

private:
    enum class Op : uint8_t { Add, Sub, Mul, Div };

    static constexpr uint32_t kMaxRepeats = 255;

    CUBEKIT_DEVICE static uint8_t StrideOf(const ValueRows& x) { return static_cast<uint8_t>(x.Pitch() / kBlock); }

    CUBEKIT_DEVICE static void Require([[maybe_unused]] const ValueRows& x, [[maybe_unused]] bool fits) {
        CUBEKIT_REQUIRE_THAT(fits && x.Pitch() % kBlock == 0 && x.Pitch() <= kMaxPitch && x.Columns() <= x.Pitch() &&
                                 !x.IsTransposed() && x.StripColumns() == 0,
                             Rule::RowShape, {x.Rows(), x.Columns(), x.Pitch()});
    }

    /// One flat pass leaves a value for each block. Those of a row are folded to one repeat, and that to one value.
    template <bool kIsMax>
    CUBEKIT_DEVICE void Reduce(const Values& out, const ValueRows& x) const {
        const uint32_t count = x.Rows() * x.Columns();
        Require(x, x.Pitch() == x.Columns() && x.Columns() != 0 && x.Columns() % kRepeat == 0 && count <= kMaxReduced);
        if (count == 0) {
            return;
        }
        const auto repeats = static_cast<int32_t>(count / kRepeat);
        const auto rows = static_cast<uint8_t>(x.Rows());
        const uint32_t blocks = x.Columns() / kBlock;
        const auto stride = static_cast<uint8_t>(blocks / kBlock);
        if constexpr (kIsMax) {
            AscendC::BlockReduceMax(spare_, x.Data(), repeats, int32_t{kRepeat}, 1, 1, kBlock);
        } else {
            AscendC::BlockReduceSum(spare_, x.Data(), repeats, int32_t{kRepeat}, 1, 1, kBlock);
        }
        VectorOps::Finish();
        for (uint32_t done = kRepeat; done < blocks; done += kRepeat) {
            const uint64_t lanes = detail::Min(blocks - done, kRepeat);
            const AscendC::BinaryRepeatParams params(1, 1, 1, stride, stride, stride);
            if constexpr (kIsMax) {
                AscendC::Max(spare_, spare_[done], spare_, lanes, rows, params);
            } else {
                AscendC::Add(spare_, spare_[done], spare_, lanes, rows, params);
            }
            VectorOps::Finish();
        }
        const auto lanes = static_cast<int32_t>(detail::Min(blocks, kRepeat));
        if constexpr (kIsMax) {
            AscendC::WholeReduceMax(out, spare_, lanes, rows, 1, 1, stride, AscendC::ReduceOrder::ORDER_ONLY_VALUE);
        } else {
            AscendC::WholeReduceSum(out, spare_, lanes, rows, 1, 1, stride);
        }
        VectorOps::Finish();
    }

    /// Each row's value is spread over a block, which the operation then reads with a stride of 0. An instruction
    /// repeats down the rows or along one, whichever takes fewer.
    template <Op kOp>
    CUBEKIT_DEVICE void Broadcast(const ValueRows& x, const Values& perRow) const {
        constexpr uint32_t kBand = kSpareValues / kBlock;
        Require(x, true);
        const auto pitch = static_cast<uint32_t>(x.Pitch());
        const uint32_t repeats = x.Columns() / kRepeat;
        for (uint32_t first = 0; first < x.Rows(); first += kBand) {
            const uint32_t rows = detail::Min(x.Rows() - first, kBand);
            AscendC::Brcb(spare_, perRow[first], static_cast<uint8_t>(detail::CeilDiv(rows, kBlock)), {1, kBlock});
            VectorOps::Finish();
            const bool isAlongRows = rows < repeats;
            for (uint32_t row = 0; isAlongRows && row < rows; ++row) {
                Apply<kOp>(x.Data()[(first + row) * pitch], spare_[row * kBlock], kRepeat, repeats,
                           {1, 1, 0, kBlock, kBlock, 0});
            }
            for (uint32_t column = isAlongRows ? repeats * kRepeat : 0; column < x.Columns(); column += kRepeat) {
                Apply<kOp>(x.Data()[first * pitch + column], spare_, detail::Min(x.Columns() - column, kRepeat), rows,
                           {1, 1, 0, StrideOf(x), StrideOf(x), 1});
            }
            VectorOps::Finish();
        }
    }

    template <Op kOp>
    CUBEKIT_DEVICE static void Apply(const Values& x, const Values& blocks, uint64_t lanes, uint32_t repeats,
                                     const AscendC::BinaryRepeatParams& params) {
        const auto times = static_cast<uint8_t>(repeats);
        if constexpr (kOp == Op::Add) {
            AscendC::Add(x, x, blocks, lanes, times, params);
        } else if constexpr (kOp == Op::Sub) {
            AscendC::Sub(x, x, blocks, lanes, times, params);
        } else if constexpr (kOp == Op::Mul) {
            AscendC::Mul(x, x, blocks, lanes, times, params);
        } else {
            AscendC::Div(x, x, blocks, lanes, times, params);
        }
    }

    Values spare_;
};

}  // namespace cubekit
