// Turns a part of a quantised matrix in GM into NZ of a wider type in the cube core's L1, in one pass through
// registers.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/base/call_site.hpp"
#include "cubekit/config/weight_tiling.hpp"
#include "cubekit/pipeline/staged_buffer.hpp"
#include "cubekit/quant/mx_table_part.hpp"
#include "cubekit/quant/weight_source.hpp"
#include "cubekit/tile/950/group_copies.hpp"
#include "cubekit/tile/950/widen_weights.hpp"

namespace cubekit::detail {

/// Every code of a 4-bit type as int8, or as an fp8 type. Both fp8 types hold all values of both fp4 types.
CUBEKIT_HOST_DEVICE constexpr NibbleTable WidenedNibbles(DataType from, DataType to) {
    const uint32_t mantissaBits = to == DataType::E4M3 ? 3 : 2;
    const uint32_t bias = to == DataType::E4M3 ? 7 : 15;
    NibbleTable table{};
    for (uint32_t code = 0; code < 16; ++code) {
        const uint32_t low = code % 8;
        // Every fp4 value is a whole number of quarters, whose top bit gives the exponent.
        const uint32_t quarters = from == DataType::E1M2 ? low : low < 2 ? 2 * low : (2 + low % 2) << (low / 2);
        uint32_t top = 0;
        while (quarters >> top > 1) {
            ++top;
        }
        const uint32_t mantissa = (quarters << mantissaBits >> top) % (1U << mantissaBits);
        const uint32_t magnitude = quarters == 0 ? 0 : (bias + top - 2) << mantissaBits | mantissa;
        const uint32_t byte = from == DataType::I4 ? low | code / 8 * 0xf8 : magnitude | code / 8 * 0x80;
        table.words[code / 4] |= byte << (code % 4 * 8);
    }
    return table;
}

/// It works on one vector core. The result keeps the order of the source. A piece arrives in UB as it is stored, and
/// leaves in "steps" of a few rows, so that long reads go with short waits. Weights of 16 bits are computed in their
/// own type if their tables have it too, and otherwise in float. Those of 8 bits are looked up. MX scales are applied
/// only on the way to 16 bits.
template <class T>
class StripDequantiser {
    using HardEvent = AscendC::HardEvent;
    using TPosition = AscendC::TPosition;
    static constexpr bool kIsScaled = sizeof(T) == 2;
    static constexpr uint32_t kLanes = kVectorRegisterBytes / sizeof(T);
    static constexpr uint32_t kBlocks = kVectorRegisterBytes / kBlockBytes;
    /// A step's strips have an odd number of rows, which takes up to a row of registers more.
    static constexpr uint32_t kStepBytes = (kStripStepRegisters + kWidestStripPiece / 128) * kVectorRegisterBytes;
    /// The most is needed for 256 rows of one register, which may touch five groups of scales.
    static constexpr uint32_t kTableValues = 5 * 256;
    static constexpr uint32_t kTableBytes = kIsScaled ? kTableValues * sizeof(float) : 0;
    /// A value for each 16 weights of 4 bits.
    static constexpr uint32_t kSpreadValues = kStripPieceBytes / 8;
    static constexpr uint32_t kSpreadBytes = kIsScaled ? kSpreadValues * sizeof(float) : 0;
    static constexpr uint32_t kInputBytes = kStripPieceBytes + 2 * kTableBytes;

public:
    static constexpr uint32_t kUbBytes = 2 * (kInputBytes + kStepBytes + kTableBytes + kSpreadBytes);

    CUBEKIT_DEVICE StripDequantiser(CoreResources& resources, const WeightSource& source) : source_(source) {
        inputs_.Open(resources, 2, kInputBytes);
        results_.Open(resources, 2, kStepBytes);
        if constexpr (kIsScaled) {
            tables_ = resources.Allocate<uint8_t, TPosition::VECCALC>(2 * kTableBytes);
            spread_ = resources.Allocate<uint8_t, TPosition::VECCALC>(2 * kSpreadBytes);
        }
    }

    /// Fills `result` from `part`, and with zeros where it is larger. Its rows and columns are stored ones, and it has
    /// no more registers to a row than `part`, unless that is empty.
    CUBEKIT_DEVICE void operator()(const LocalMatrix<T>& result, const WeightPiece& part) {
        const uint32_t rows = part.columns != 0 ? part.rows : 0;
        const uint32_t widest = WidestStripPiece(source_.stored, source_.weights);
        for (uint32_t across = 0; across < part.columns; across += widest) {
            WeightPiece piece{part.group, 0, part.across + across, 0, Min(widest, part.columns - across)};
            piece.pitch = AlignUp(piece.columns, kLanes);
            for (uint32_t down = 0; down < rows; down += piece.rows) {
                piece.down = part.down + down;
                piece.rows = HeightOf(piece, rows - down);
                Convert(result.Tile(down, across, piece.rows, Min(widest, result.Columns() - across)), piece);
            }
        }
        Clear(result.Tile(rows, 0, result.Rows() - rows, result.Columns()));
    }

    /// Call when another part has had its turn in UB.
    CUBEKIT_DEVICE void Resume() { held_ = {}; }

private:
    /// `left` counts the rows from the piece's first on. Two slots hide a read's latency best if their pieces are
    /// equal. Where rows run along N, it matters more to end with a group, which keeps the tables small.
    CUBEKIT_DEVICE uint32_t HeightOf(const WeightPiece& piece, uint32_t left) const {
        constexpr uint32_t kShortestGroup = 32;
        const uint32_t tallest = TallestStripPiece(source_.stored.type, piece.pitch);
        if (!source_.layout.transposed && source_.weights.groupSize != 0) {
            return Min(tallest - piece.down % kShortestGroup, left);
        }
        return CeilDiv(left, CeilDiv(left, tallest));
    }

    CUBEKIT_DEVICE UbBytes StagedTable(uint32_t which) const {
        return inputs_[input_][kStripPieceBytes + which * kTableBytes];
    }

    CUBEKIT_DEVICE void Convert(const LocalMatrix<T>& result, const WeightPiece& piece) {
        CUBEKIT_WORKS_ON("B");
        inputs_.Claim(input_);
        const bool isMx = IsFloating(source_.stored.type);
        if (kIsScaled && isMx) {
            FetchMxTable(StagedTable(0), source_.weights.scales, source_.TablesOf(piece));
        } else if (kIsScaled && !(source_.TablesOf(piece) == held_)) {
            FetchTables(StagedTable(0), StagedTable(1), source_.weights, source_.TablesOf(piece));
        }
        source_.Load(inputs_[input_], piece);
        inputs_.HandOver(input_);
        if constexpr (!kIsScaled) {
            constexpr NibbleTable kOfInt4 = WidenedNibbles(DataType::I4, kDataTypeOf<T>);
            constexpr NibbleTable kOfE2M1 = WidenedNibbles(DataType::E2M1, kDataTypeOf<T>);
            constexpr NibbleTable kOfE1M2 = WidenedNibbles(DataType::E1M2, kDataTypeOf<T>);
            const DataType type = source_.stored.type;
            const NibbleTable table = type == DataType::I4 ? kOfInt4 : type == DataType::E2M1 ? kOfE2M1 : kOfE1M2;
            InSteps(result, piece, [&](const LocalMatrix<T>& strips, const StoredWeights& stored, uint32_t /*row*/) {
                LookUpToStrips(strips, stored, table);
            });
        } else if (isMx) {
            DequantiseMx<bfloat16_t>(result, piece);
        } else if (source_.RoundsOnceIn(kDataTypeOf<T>)) {
            Dequantise(result, piece, TablesAs<T>(source_.TablesOf(piece)));
        } else {
            Dequantise(result, piece, TablesAs<float>(source_.TablesOf(piece)));
        }
        inputs_.Release(input_);
        input_ = 1 - input_;
    }

    /// The scales and the zero points of a piece.
    template <class Real>
    struct Tables {
        AscendC::LocalTensor<Real> scales;
        AscendC::LocalTensor<Real> zeros;
    };

    template <class Real>
    CUBEKIT_DEVICE void Dequantise(const LocalMatrix<T>& result, const WeightPiece& piece, Tables<Real> tables) {
        const WeightScales& weights = source_.weights;
        const TablePart part = source_.TablesOf(piece);
        const bool isAlongK = source_.layout.transposed;
        if (isAlongK) {
            const auto spread = spread_.ReinterpretCast<Real>();
            const uint32_t firstK = weights.groupSize != 0 ? piece.across % weights.groupSize : 0;
            for (uint32_t which = 0; which < (weights.HasZeros() ? 2 : 1); ++which) {
                const LocalMatrix<Real> table(which == 0 ? tables.scales : tables.zeros, part.rows, part.columns,
                                              part.pitch);
                SpreadAlongK(spread[which * kSpreadValues], table, weights.groupSize, firstK, piece.columns);
            }
            tables = {spread, spread[kSpreadValues]};
        }
        InSteps(result, piece, [&](const LocalMatrix<T>& strips, const StoredWeights& stored, uint32_t row) {
            const uint32_t at = isAlongK ? row * kBlocks : (weights.RowOf(piece.down + row) - part.row) * part.pitch;
            DequantiseToStrips(strips, stored,
                               WeightFactors<Real>{tables.scales[at], tables.zeros[at], weights.HasZeros(),
                                                   isAlongK ? part.pitch : 0});
        });
    }

    template <class Real>
    CUBEKIT_DEVICE void DequantiseMx(const LocalMatrix<T>& result, const WeightPiece& piece) {
        const TablePart part = source_.TablesOf(piece);
        const auto scales = tables_.ReinterpretCast<Real>();
        WidenMxScales(LocalMatrix<Real>(scales, part.rows, part.columns, part.pitch), StagedTable(0),
                      StagedOrderOf(source_.weights.scales, part));
        Dequantise(result, piece, Tables<Real>{scales, scales});
    }

    /// Tables of groups serve one piece, and are used as they came if they have that type. Others are kept.
    template <class Real>
    CUBEKIT_DEVICE Tables<Real> TablesAs(const TablePart& part) {
        const WeightScales& weights = source_.weights;
        const bool areStaged = !weights.scales.IsOneValue();  // One column of one group is read as a scalar.
        if (weights.groupSize != 0 && areStaged && weights.AreOf(kDataTypeOf<Real>)) {
            return {StagedTable(0).template ReinterpretCast<Real>(), StagedTable(1).template ReinterpretCast<Real>()};
        }
        const auto tables = tables_.ReinterpretCast<Real>();
        if (!(part == held_)) {
            held_ = part;
            constexpr bool kNarrows = !std::is_same_v<Real, float>;
            const auto floats = (kNarrows ? spread_ : tables_).template ReinterpretCast<float>();
            ReadTables(floats, floats[kTableValues], StagedTable(0), StagedTable(1), weights, part);
            if constexpr (kNarrows) {
                for (uint32_t which = 0; which < (weights.HasZeros() ? 2 : 1); ++which) {
                    CastElements(tables[which * kTableValues], floats[which * kTableValues],
                                 AscendC::RoundMode::CAST_RINT, part.rows * part.pitch);
                }
            }
        }
        return {tables, tables[kTableValues]};
    }

    /// Calls `widen(strips, stored, row)` for each step of the piece, and sends the strips. Where rows run along N, a
    /// step lies within one group of scales.
    template <class Widen>
    CUBEKIT_DEVICE void InSteps(const LocalMatrix<T>& result, const WeightPiece& piece, const Widen& widen) {
        const auto pitchBytes = static_cast<uint32_t>(BytesOf(source_.stored.type, piece.pitch));
        for (uint32_t row = 0, rows = 0; row < piece.rows; row += rows) {
            rows = Min(kStripStepRegisters * kLanes / piece.pitch, piece.rows - row);
            rows = source_.layout.transposed ? rows : source_.weights.RunFrom(piece.down + row, rows);
            results_.Claim(result_);
            widen(Strips(rows, piece.columns),
                  StoredWeights{inputs_[input_][row * pitchBytes], pitchBytes, source_.stored.type}, row);
            results_.HandOver(result_);
            CopyStripsToL1(result.Tile(row, 0, rows, result.Columns()), Strips(rows, result.Columns()));
            EndStep();
        }
    }

    /// One strip of zeros serves all.
    CUBEKIT_DEVICE void Clear(const LocalMatrix<T>& result) {
        constexpr uint32_t kMostRows = kStepBytes / kBlockBytes;
        for (uint32_t row = 0; row < result.Rows(); row += kMostRows) {
            const uint32_t rows = Min(kMostRows, result.Rows() - row);
            results_.Claim(result_);
            AscendC::Duplicate(results_[result_].template ReinterpretCast<uint16_t>(), uint16_t{0},
                               static_cast<int32_t>(rows * kBlockElements<uint16_t>));
            results_.HandOver(result_);
            for (uint32_t column = 0; column < result.Columns(); column += kBlockElements<T>) {
                CopyStripsToL1(result.Tile(row, column, rows, kBlockElements<T>), Strips(rows, kBlockElements<T>));
            }
            EndStep();
        }
    }

    CUBEKIT_DEVICE LocalMatrix<T> Strips(uint32_t rows, uint32_t columns) const {
        return {results_[result_].template ReinterpretCast<T>(), rows, columns, rows | 1, false, kBlockElements<T>};
    }

    CUBEKIT_DEVICE void EndStep() {
        results_.Release(result_);
        result_ = 1 - result_;
    }

    WeightSource source_;
    StagedBuffer<uint8_t, TPosition::VECIN, HardEvent::MTE2_V, HardEvent::V_MTE2> inputs_;
    StagedBuffer<uint8_t, TPosition::VECOUT, HardEvent::V_MTE3, HardEvent::MTE3_V> results_;
    UbBytes tables_;
    UbBytes spread_;    ///< The tables as SpreadAlongK leaves them. Before that, they pass through here in float.
    TablePart held_{};  ///< What `tables_` holds.
    uint32_t input_ = 0;
    uint32_t result_ = 0;
};

}  // namespace cubekit::detail
