// Turns a part of an integer matrix in GM into rows of a wider type in GM, with its zero points and scales applied.
#pragma once

#include <cstdint>

#include "cubekit/base/call_site.hpp"
#include "cubekit/config/plan.hpp"
#include "cubekit/config/weight_tiling.hpp"
#include "cubekit/config/weights.hpp"
#include "cubekit/layout/global_matrix.hpp"
#include "cubekit/pipeline/staged_buffer.hpp"
#include "cubekit/quant/table_part.hpp"

namespace cubekit::detail {

/// It works on one vector core, and takes all of UB. The result keeps the order of the source, so that nothing is
/// transposed. Half weights whose tables are half too are computed in half, and all others in float.
class Dequantiser {
    using HardEvent = AscendC::HardEvent;
    using TPosition = AscendC::TPosition;

public:
    /// The source is `rows` by `columns`, which for weights are K and N.
    CUBEKIT_DEVICE Dequantiser(CoreResources& resources, GM_ADDR source, const Storage& stored, uint32_t rows,
                               uint32_t columns, const WeightScales& weights, DataType to)
        : source_(source), stored_(stored), layout_(MatrixOf(stored, rows, columns)), weights_(weights), to_(to) {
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
                {group, layout_.transposed ? column : row, layout_.transposed ? row : column, result.StoredRows(),
                 result.StoredColumns()});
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

    /// Stored rows and columns.
    struct Piece {
        uint32_t group;
        uint32_t down;
        uint32_t across;
        uint32_t rows;
        uint32_t columns;

        CUBEKIT_DEVICE uint32_t Pitch() const { return AlignUp(columns, kWeightRowAlignment); }
        CUBEKIT_DEVICE uint32_t Count() const { return rows * Pitch(); }
    };

    CUBEKIT_DEVICE void Convert(GM_ADDR result, uint64_t pitch, const Piece& whole) {
        const uint32_t size = BitsOf(to_) / 8;
        const uint32_t widest = WidestWeightPiece(layout_.stripColumns != 0);
        for (uint32_t across = 0; across < whole.columns; across += widest) {
            Piece piece{whole.group, 0, whole.across + across, 0, Min(widest, whole.columns - across)};
            const uint32_t tallest = TallestWeightPiece(piece.columns);
            for (uint32_t down = 0; down < whole.rows; down += piece.rows) {
                piece.down = whole.down + down;
                piece.rows = Min(tallest, whole.rows - down);
                piece.rows = layout_.transposed ? piece.rows : weights_.RunFrom(piece.down, piece.rows);
                Fetch(piece);
                Compute(piece);
                CUBEKIT_WORKS_ON("workspace");
                results_.HandOver(stage_);
                StoreRows(result + (down * pitch + across) * size, results_[stage_],
                          {piece.rows, piece.columns * size, pitch * size, piece.Pitch() * size});
                results_.Release(stage_);
                stage_ = 1 - stage_;
            }
        }
    }

    /// A piece whose rows run along N lies within one group of scales.
    CUBEKIT_DEVICE TablePart TablesOf(const Piece& piece) const {
        if (!layout_.transposed) {
            return {piece.group, weights_.RowOf(piece.down), piece.across, 1, piece.columns, piece.Pitch()};
        }
        const uint32_t first = weights_.RowOf(piece.across);
        const uint32_t last = weights_.RowOf(piece.across + piece.columns - 1);
        return {piece.group, first, piece.down, last - first + 1, piece.rows, AlignUp(piece.rows, kFractalRows)};
    }

    CUBEKIT_DEVICE UbBytes StagedScales() const { return inputs_[stage_][kPiece]; }
    CUBEKIT_DEVICE UbBytes StagedZeros() const { return inputs_[stage_][kPiece + kTableBytes]; }

    CUBEKIT_DEVICE void Fetch(const Piece& piece) {
        CUBEKIT_WORKS_ON(sourceName);
        const auto bytes = [&](uint64_t count) { return BytesOf(stored_.type, count); };
        const bool isNz = layout_.stripColumns != 0;
        const uint32_t width = isNz ? layout_.stripColumns : piece.columns;
        inputs_.Claim(stage_);
        for (uint32_t column = 0; column < piece.columns; column += width) {
            const uint64_t offset =
                piece.group * stored_.groupStride + layout_.StoredOffset(piece.down, piece.across + column);
            LoadRows(inputs_[stage_][static_cast<uint32_t>(bytes(column))], source_ + bytes(offset),
                     {piece.rows, static_cast<uint32_t>(bytes(width)), bytes(isNz ? width : layout_.pitch),
                      static_cast<uint32_t>(bytes(piece.Pitch()))});
        }
        if (!(TablesOf(piece) == held_)) {
            FetchTables(StagedScales(), StagedZeros(), weights_, TablesOf(piece));
        }
        inputs_.HandOver(stage_);
    }

    /// Whether half arithmetic rounds a weight only once, as float does, given whole zero points.
    CUBEKIT_DEVICE bool SuitsHalf() const {
        constexpr float kLargestOffset = 1024;
        const auto isHalf = [](const WeightTable& table) { return !table.IsGiven() || table.type == DataType::F16; };
        const float scale = weights_.uniform.scale;
        const float offset = weights_.uniform.offset;
        return to_ == DataType::F16 && isHalf(weights_.scales) && isHalf(weights_.zeros) &&
               static_cast<float>(static_cast<half>(scale)) == scale && offset >= -kLargestOffset &&
               offset <= kLargestOffset && static_cast<float>(static_cast<int32_t>(offset)) == offset;
    }

    CUBEKIT_DEVICE void Compute(const Piece& piece) {
        constexpr AscendC::RoundMode kExact = AscendC::RoundMode::CAST_NONE;
        const bool isScaled = weights_.HasScales() || weights_.HasZeros();
        const bool suitsHalf = SuitsHalf();
        const UbBytes result = results_[stage_];
        const auto halves = (suitsHalf && !isScaled ? result : steps_[2]).ReinterpretCast<half>();
        results_.Claim(stage_);
        if (stored_.type == DataType::I4) {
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
    CUBEKIT_DEVICE void PrepareTables(const Piece& piece) {
        const TablePart part = TablesOf(piece);
        if (part == held_) {
            return;
        }
        held_ = part;
        ReadTables(Table<T>(0, false), Table<T>(1, false), StagedScales(), StagedZeros(), weights_, part);
        if (layout_.transposed) {
            VectorOps::Finish();
            for (uint32_t which = 0; which < (weights_.HasZeros() ? 2 : 1); ++which) {
                AscendC::Brcb(Table<T>(which, true), Table<T>(which, false),
                              static_cast<uint8_t>(part.rows * part.pitch / kBlocksInRepeat), {1, kBlocksInRepeat});
            }
        }
    }

    template <class T>
    CUBEKIT_DEVICE void Scale(const AscendC::LocalTensor<T>& out, const AscendC::LocalTensor<T>& in,
                              const Piece& piece) const {
        const AscendC::LocalTensor<T> centred = weights_.HasZeros() ? steps_[1].ReinterpretCast<T>() : in;
        if (weights_.HasZeros()) {
            Combine(centred, in, 1, piece, [](const auto&... arguments) { AscendC::Sub(arguments...); });
        }
        Combine(out, centred, 0, piece, [](const auto&... arguments) { AscendC::Mul(arguments...); });
    }

    /// One instruction takes a few columns of all rows. Its second operand repeats down them, or along them.
    template <class T, class Instruction>
    CUBEKIT_DEVICE void Combine(const AscendC::LocalTensor<T>& out, const AscendC::LocalTensor<T>& in, uint32_t which,
                                const Piece& piece, const Instruction& instruction) const {
        constexpr uint32_t kPerBlock = kBlockBytes / sizeof(T);
        const bool isTransposed = layout_.transposed;
        const TablePart part = TablesOf(piece);
        const auto pitch = static_cast<uint8_t>(piece.Pitch() / kPerBlock);
        const AscendC::BinaryRepeatParams strides(1, 1, isTransposed ? 0 : 1, pitch, pitch, isTransposed ? 1 : 0);
        for (uint32_t column = 0, lanes = 0; column < piece.columns; column += lanes) {
            const uint32_t k = piece.across + column;
            lanes = Min(piece.columns - column, kBytesInRepeat / sizeof(T));
            lanes = isTransposed ? weights_.RunFrom(k, lanes) : lanes;
            const uint32_t first = isTransposed ? (weights_.RowOf(k) - part.row) * part.pitch * kPerBlock : column;
            instruction(out[column], in[column], Table<T>(which, isTransposed)[first], uint64_t{lanes},
                        static_cast<uint8_t>(piece.rows), strides);
        }
        VectorOps::Finish();
    }

    GM_ADDR source_;
    Storage stored_;
    StridedMatrix layout_;
    WeightScales weights_;
    DataType to_;
    StagedBuffer<uint8_t, TPosition::VECIN, HardEvent::MTE2_V, HardEvent::V_MTE2> inputs_;
    StagedBuffer<uint8_t, TPosition::VECOUT, HardEvent::V_MTE3, HardEvent::MTE3_V> results_;
    UbBytes steps_[3];
    UbBytes tables_;    ///< Half a row of banks after the steps, so that an instruction's operands do not meet.
    TablePart held_{};  ///< What `tables_` holds.
    uint32_t stage_ = 0;
};

}  // namespace cubekit::detail
