// Turns the integer products of split activations back into a product in float, on a vector core.
#pragma once

#include <cstdint>

#include "cubekit/quant/activation_splitter.hpp"
#include "cubekit/quant/table_part.hpp"

namespace cubekit::detail {

/// It takes a few segments at a time, and adds factor (p0 + p1 step + p2 step^2 - zero sum) scale for each. Their rows
/// lie one below another in UB and are summed apart, so that one row of A still makes long instructions.
class TermAccumulator {
    using HardEvent = AscendC::HardEvent;
    using TPosition = AscendC::TPosition;

public:
    CUBEKIT_DEVICE TermAccumulator(CoreResources& resources, const TermLayout& layout, GM_ADDR terms,
                                   const WeightScales& weights)
        : layout_(layout), terms_(terms), weights_(weights) {
        // The sizes put what an instruction reads and what it writes into different sets of UB's banks.
        inputs_.Open(resources, 2, kFactorsAt + kMostTermRows * TermLayout::kFactorBytes);
        scales_ = resources.Allocate<float, TPosition::VECCALC>(2 * kTableBytes + kBytesInRepeat)[kRepeatFloats];
        scaled_ = resources.Allocate<float, TPosition::VECCALC>(kSumBytes + kBytesInRepeat)[kRepeatFloats];
        values_ = resources.Allocate<float, TPosition::VECCALC>(kSumBytes);
        sums_.Open(resources, 1, kSumBytes);
    }

    /// Starts on a part of the result: the rows of A and the columns of B that `piece` names. No call of Add will bring
    /// more than `segments`.
    CUBEKIT_DEVICE void Begin(const Piece& piece, uint32_t segments) {
        piece_ = piece;
        segments_ = segments;
        sums_.Claim(0);
        VectorOps(segments * piece.Count()).Duplicate(sums_[0], 0.0F);
    }

    /// Directly after Begin.
    CUBEKIT_DEVICE void AddBias(const WeightTable& bias) {
        CUBEKIT_WORKS_ON("bias");
        const TablePart part{piece_.group, 0, piece_.column, 1, piece_.columns, piece_.Pitch()};
        inputs_.Claim(stage_);
        part.Fetch(inputs_[stage_], bias);
        inputs_.HandOver(stage_);
        part.Read(scales_, inputs_[stage_], bias, 0.0F);
        VectorOps::Finish();
        inputs_.Release(stage_);
        Spread(sums_[0], scales_, piece_, 1, 0);
        stage_ = 1 - stage_;
    }

    /// Starts to load the tables and factors of the segments from `first` on, which need not wait for the cube core.
    CUBEKIT_DEVICE void FetchFactors(uint32_t first, uint32_t segments) {
        CUBEKIT_WORKS_ON("workspace");
        const uint32_t factorBytes = piece_.rows * TermLayout::kFactorBytes;
        const UbBytes staged = inputs_[stage_];
        inputs_.Claim(stage_);
        FetchTables(staged[kScalesAt], staged[kScalesAt + kTableBytes], weights_, TablesOf(first, segments));
        LoadRows(staged[kFactorsAt], terms_ + layout_.FactorOffset(piece_.row, first),
                 {segments, factorBytes, uint64_t{layout_.rows} * TermLayout::kFactorBytes, factorBytes});
    }

    /// The same for their products, whose rows are ordered by segment, row and term.
    CUBEKIT_DEVICE void FetchProducts(const GlobalMatrix<half>& products, uint32_t segments) {
        CUBEKIT_WORKS_ON("workspace");
        const uint32_t terms = TermsFor(layout_.type);
        const UbBytes staged = inputs_[stage_];
        for (uint32_t term = 0; term < terms; ++term) {
            LoadRows(staged[term * kTermBytes],
                     reinterpret_cast<GM_ADDR>(products.Tile(term, 0, 1, 1).Data().GetPhyAddr(0)),
                     {segments * piece_.rows, piece_.columns * 2, terms * products.Pitch() * 2, piece_.Pitch() * 2});
        }
    }

    /// Adds what was fetched.
    CUBEKIT_DEVICE void Add(uint32_t first, uint32_t segments) {
        const uint32_t count = segments * piece_.Count();
        const TermScale scale = TermScaleFor(layout_.type);
        const auto unshift = static_cast<float>(1 << scale.shift);
        const TablePart tables = TablesOf(first, segments);
        const UbBytes staged = inputs_[stage_];
        const Values factors = staged[kFactorsAt].ReinterpretCast<float>();
        const Values zeros = scales_[kMostTermScales];
        inputs_.HandOver(stage_);
        ReadTables(scales_, zeros, staged[kScalesAt], staged[kScalesAt + kTableBytes], weights_, tables);
        VectorOps(count).Widen(values_, staged, DataType::F16, {});
        float weight = 1.0F;
        for (uint32_t term = 1; term < TermsFor(layout_.type); ++term) {
            weight *= scale.step;
            AscendC::Axpy(values_, staged[term * kTermBytes].ReinterpretCast<half>(), static_cast<half>(weight),
                          static_cast<int32_t>(count));
            VectorOps::Finish();
        }
        if (weights_.HasZeros()) {
            if (scale.shift != 0) {
                VectorOps(tables.rows * tables.pitch).Muls(zeros, zeros, 1.0F / unshift);
            }
            AddOuter(values_, factors[kBlockFloats], true, zeros, tables, segments);
        }
        const auto pitch = static_cast<uint8_t>(piece_.Pitch() / kBlockFloats);
        for (uint32_t column = 0; column < piece_.columns; column += kRepeatFloats) {
            AscendC::Mul(scaled_[column], values_[column], factors, uint64_t{kRepeatFloats},
                         static_cast<uint8_t>(segments * piece_.rows), {1, 1, 0, pitch, pitch, 2});
        }
        if (scale.shift != 0) {
            AscendC::Muls(scales_, scales_, unshift, static_cast<int32_t>(tables.rows * tables.pitch));
        }
        VectorOps::Finish();
        inputs_.Release(stage_);
        AddOuter(sums_[0], scaled_, false, scales_, tables, segments);
        stage_ = 1 - stage_;
    }

    /// Stores the sums in rows of `type` that lie `pitch` elements apart.
    CUBEKIT_DEVICE void Store(GM_ADDR to, uint64_t pitch, DataType type = DataType::F32, bool relu = false) {
        const uint32_t size = BitsOf(type) / 8;
        const UbBytes result = sums_[0].ReinterpretCast<uint8_t>();
        Reducer{Reduction::Sum}.FoldRows(sums_[0], segments_, piece_.Count());
        if (relu || type != DataType::F32) {
            const VectorOps v(piece_.Count());
            if (relu) {
                v.Relu(values_, sums_[0]);
            } else {
                v.Move(values_, sums_[0]);
            }
            v.Narrow(result, values_, type, {}, {});
        }
        sums_.HandOver(0);
        StoreRows(to, result, {piece_.rows, piece_.columns * size, pitch * size, piece_.Pitch() * size});
        sums_.Release(0);
    }

private:
    static constexpr uint32_t kSumBytes = kMostTermSums * sizeof(float);
    static constexpr uint32_t kTermBytes = kMostTermSums * sizeof(half);
    static constexpr uint32_t kTableBytes = kMostTermScales * sizeof(float);
    // An input slot has the terms, the two tables, and the factors.
    static constexpr uint32_t kScalesAt = 3 * kTermBytes;
    static constexpr uint32_t kFactorsAt = kScalesAt + 2 * kTableBytes;

    /// With groups of scales, a segment is a group.
    CUBEKIT_DEVICE TablePart TablesOf(uint32_t first, uint32_t segments) const {
        const bool hasGroups = weights_.groupSize != 0;
        return {piece_.group,   hasGroups ? first : 0, piece_.column, hasGroups ? segments : 1,
                piece_.columns, piece_.Pitch()};
    }

    /// Adds x times the table's row for each segment. x is as large as `out`, or has every second block for a row.
    CUBEKIT_DEVICE void AddOuter(const Values& out, const Values& x, bool isPerRow, const Values& table,
                                 const TablePart& part, uint32_t segments) const {
        // A repeat takes a row. Those of one instruction share the table's row, or have one each.
        const bool isOneRun = part.rows == 1 || piece_.rows == 1;
        const uint32_t rows = isOneRun ? segments * piece_.rows : piece_.rows;
        const auto pitch = static_cast<uint8_t>(piece_.Pitch() / kBlockFloats);
        const AscendC::BinaryRepeatParams strides(1, isPerRow ? 0 : 1, 1, pitch, isPerRow ? 2 : pitch,
                                                  isOneRun && part.rows != 1 ? pitch : 0);
        for (uint32_t run = 0; run < (isOneRun ? 1 : segments); ++run) {
            for (uint32_t column = 0; column < piece_.columns; column += kRepeatFloats) {
                const uint32_t at = run * piece_.Count() + column;
                AscendC::MulAddDst(out[at], x[isPerRow ? run * rows * 2 * kBlockFloats : at],
                                   table[run * part.pitch + column], uint64_t{kRepeatFloats},
                                   static_cast<uint8_t>(rows), strides);
            }
        }
        VectorOps::Finish();
    }

    TermLayout layout_;
    GM_ADDR terms_;
    WeightScales weights_;
    StagedBuffer<uint8_t, TPosition::VECIN, HardEvent::MTE2_V, HardEvent::V_MTE2> inputs_;
    StagedBuffer<float, TPosition::VECOUT, HardEvent::V_MTE3, HardEvent::MTE3_V> sums_;
    Values scales_;  ///< And after them the zero points.
    Values values_;
    Values scaled_;
    Piece piece_{};
    uint32_t segments_ = 0;
    uint32_t stage_ = 0;
};

}  // namespace cubekit::detail
