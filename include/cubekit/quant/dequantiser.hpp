// Turns a part of an integer matrix in GM into rows of a wider type in GM, with its zero points and scales applied.
#pragma once

#include <cstdint>

#include "cubekit/base/call_site.hpp"
#include "cubekit/config/plan.hpp"
#include "cubekit/config/weight_tiling.hpp"
#include "cubekit/config/weights.hpp"
#include "cubekit/layout/global_matrix.hpp"
#include "cubekit/pipeline/staged_buffer.hpp"
#include "cubekit/quant/weight_source.hpp"

namespace cubekit::detail {

/// It works on one vector core, and takes all of UB. The result keeps the order of the source, so that nothing is
/// transposed. Half weights whose tables are half too are computed in half, and all others in float.
class Dequantiser {
    using HardEvent = AscendC::HardEvent;
    using TPosition = AscendC::TPosition;

public:
    CUBEKIT_DEVICE Dequantiser(CoreResources& resources, const WeightSource& source, DataType to)
        : source_(source), to_(to) {
        // Each step reads from one set of UB's banks and writes to another. A set spans 64 KiB.
        steps_[0] = resources.Allocate<uint8_t, TPosition::VECCALC>(kStepBytes);
        results_.Open(resources, 2, kPiece * sizeof(half));
        steps_[1] = resources.Allocate<uint8_t, TPosition::VECCALC>(kStepBytes);
        inputs_.Open(resources, 2, kStepBytes / 2);
        steps_[2] = resources.Allocate<uint8_t, TPosition::VECCALC>(kStepBytes);
        tables_ = resources.Allocate<uint8_t, TPosition::VECCALC>(kStepBytes)[kBytesInRepeat];
    }

    /// Fills `result`, which has the source's order, from the part that starts at `row` and `column` of a group's
    /// matrix.
    template <class T>
    CUBEKIT_DEVICE void operator()(const GlobalMatrix<T>& result, uint32_t group, uint32_t row, uint32_t column) {
        Convert(reinterpret_cast<GM_ADDR>(result.Data().GetPhyAddr(0)), result.Pitch(),
                {group, source_.layout.transposed ? column : row, source_.layout.transposed ? row : column,
                 result.StoredRows(), result.StoredColumns()});
    }

    /// Call when another part has had its turn in UB.
    CUBEKIT_DEVICE void Resume() { held_ = {}; }

    CUBEKIT_ON_HOST_BACKEND(const char* sourceName = "B";)  ///< For findings.

private:
    static constexpr uint32_t kPiece = kWeightPieceElements;
    static constexpr uint32_t kStepBytes = kPiece * sizeof(float);
    static constexpr uint32_t kTableBytes = WidestWeightPiece(false) * sizeof(float);
    /// A block for each scale of a transposed piece. With groups of 32 that start anywhere, there are up to 384.
    static constexpr uint32_t kSpreadBytes = 384 * kBlockBytes;

    /// A piece whose rows run along N lies within one group of scales.
    CUBEKIT_DEVICE void Convert(GM_ADDR result, uint64_t pitch, const WeightPiece& whole) {
        const uint32_t size = BitsOf(to_) / 8;
        const uint32_t widest = WidestWeightPiece(source_.IsNz());
        for (uint32_t across = 0; across < whole.columns; across += widest) {
            WeightPiece piece{whole.group, 0, whole.across + across, 0, Min(widest, whole.columns - across)};
            piece.pitch = AlignUp(piece.columns, kWeightRowAlignment);
            const uint32_t tallest = TallestWeightPiece(piece.columns);
            for (uint32_t down = 0; down < whole.rows; down += piece.rows) {
                piece.down = whole.down + down;
                piece.rows = Min(tallest, whole.rows - down);
                piece.rows = source_.layout.transposed ? piece.rows : source_.weights.RunFrom(piece.down, piece.rows);
                Fetch(piece);
                Compute(piece);
                CUBEKIT_WORKS_ON("workspace");
                results_.HandOver(stage_);
                StoreRows(result + (down * pitch + across) * size, results_[stage_],
                          {piece.rows, piece.columns * size, pitch * size, piece.pitch * size});
                results_.Release(stage_);
                stage_ = 1 - stage_;
            }
        }
    }

    CUBEKIT_DEVICE UbBytes StagedScales() const { return inputs_[stage_][kPiece]; }
    CUBEKIT_DEVICE UbBytes StagedZeros() const { return inputs_[stage_][kPiece + kTableBytes]; }

    CUBEKIT_DEVICE void Fetch(const WeightPiece& piece) {
        CUBEKIT_WORKS_ON(sourceName);
        inputs_.Claim(stage_);
        source_.Load(inputs_[stage_], piece);
        if (!(source_.TablesOf(piece) == held_)) {
            FetchTables(StagedScales(), StagedZeros(), source_.weights, source_.TablesOf(piece));
        }
        inputs_.HandOver(stage_);
    }

    CUBEKIT_DEVICE void Compute(const WeightPiece& piece) {
        constexpr AscendC::RoundMode kExact = AscendC::RoundMode::CAST_NONE;
        const bool isScaled = source_.weights.HasScales() || source_.weights.HasZeros();
        const bool suitsHalf = to_ == DataType::F16 && source_.RoundsOnceIn(to_);
        const UbBytes result = results_[stage_];
        const auto halves = (suitsHalf && !isScaled ? result : steps_[2]).ReinterpretCast<half>();
        results_.Claim(stage_);
        if (source_.stored.type == DataType::I4) {
            CastElements(halves, inputs_[stage_].ReinterpretCast<AscendC::int4b_t>(), kExact, piece.Count());
        } else {
            CastElements(halves, inputs_[stage_].ReinterpretCast<int8_t>(), kExact, piece.Count());
        }
        if (isScaled && suitsHalf) {
            PrepareTables<half>(piece);
        } else if (isScaled) {
            PrepareTables<float>(piece);
        }
        VectorOps::Finish();
        inputs_.Release(stage_);
        if (to_ == DataType::I8) {
            CastElements(result.ReinterpretCast<int8_t>(), halves, kExact, piece.Count());
            VectorOps::Finish();
        } else if (!suitsHalf) {
            const Values widened = steps_[0].ReinterpretCast<float>();
            const Values scaled = isScaled ? steps_[2].ReinterpretCast<float>() : widened;
            const VectorOps v(piece.Count());
            v.Widen(widened, steps_[2], DataType::F16, {});
            if (isScaled) {
                Scale(scaled, widened, piece);
            }
            v.Narrow(result, scaled, to_, {}, {});
        } else if (isScaled) {
            Scale(result.ReinterpretCast<half>(), halves, piece);
        }
    }

    /// Table 0 has the scales and table 1 the zero points. For a transposed source, each value fills a block.
    template <class T>
    CUBEKIT_DEVICE AscendC::LocalTensor<T> Table(uint32_t which, bool isSpread) const {
        return tables_[isSpread ? 2 * kTableBytes + which * kSpreadBytes : which * kTableBytes].ReinterpretCast<T>();
    }

    template <class T>
    CUBEKIT_DEVICE void PrepareTables(const WeightPiece& piece) {
        const TablePart part = source_.TablesOf(piece);
        if (part == held_) {
            return;
        }
        held_ = part;
        ReadTables(Table<T>(0, false), Table<T>(1, false), StagedScales(), StagedZeros(), source_.weights, part);
        if (source_.layout.transposed) {
            VectorOps::Finish();
            for (uint32_t which = 0; which < (source_.weights.HasZeros() ? 2 : 1); ++which) {
                AscendC::Brcb(Table<T>(which, true), Table<T>(which, false),
                              static_cast<uint8_t>(part.rows * part.pitch / kBlocksInRepeat), {1, kBlocksInRepeat});
            }
        }
    }

    template <class T>
    CUBEKIT_DEVICE void Scale(const AscendC::LocalTensor<T>& out, const AscendC::LocalTensor<T>& in,
                              const WeightPiece& piece) const {
        const AscendC::LocalTensor<T> centred = source_.weights.HasZeros() ? steps_[1].ReinterpretCast<T>() : in;
        if (source_.weights.HasZeros()) {
            Combine(centred, in, 1, piece, [](const auto&... arguments) { AscendC::Sub(arguments...); });
        }
        Combine(out, centred, 0, piece, [](const auto&... arguments) { AscendC::Mul(arguments...); });
    }

    /// One instruction takes a few columns of all rows. Its second operand repeats down them, or along them.
    template <class T, class Instruction>
    CUBEKIT_DEVICE void Combine(const AscendC::LocalTensor<T>& out, const AscendC::LocalTensor<T>& in, uint32_t which,
                                const WeightPiece& piece, const Instruction& instruction) const {
        constexpr uint32_t kPerBlock = kBlockBytes / sizeof(T);
        const bool isTransposed = source_.layout.transposed;
        const TablePart part = source_.TablesOf(piece);
        const auto pitch = static_cast<uint8_t>(piece.pitch / kPerBlock);
        const AscendC::BinaryRepeatParams strides(1, 1, isTransposed ? 0 : 1, pitch, pitch, isTransposed ? 1 : 0);
        for (uint32_t column = 0, lanes = 0; column < piece.columns; column += lanes) {
            const uint32_t k = piece.across + column;
            lanes = Min(piece.columns - column, kBytesInRepeat / sizeof(T));
            lanes = isTransposed ? source_.weights.RunFrom(k, lanes) : lanes;
            const uint32_t first =
                isTransposed ? (source_.weights.RowOf(k) - part.row) * part.pitch * kPerBlock : column;
            instruction(out[column], in[column], Table<T>(which, isTransposed)[first], uint64_t{lanes},
                        static_cast<uint8_t>(piece.rows), strides);
        }
        VectorOps::Finish();
    }

    WeightSource source_;
    DataType to_;
    StagedBuffer<uint8_t, TPosition::VECIN, HardEvent::MTE2_V, HardEvent::V_MTE2> inputs_;
    StagedBuffer<uint8_t, TPosition::VECOUT, HardEvent::V_MTE3, HardEvent::MTE3_V> results_;
    UbBytes steps_[3];
    UbBytes tables_;    ///< Half a row of banks after the steps, so that an instruction's operands do not meet.
    TablePart held_{};  ///< What `tables_` holds.
    uint32_t stage_ = 0;
};

}  // namespace cubekit::detail
