// The 310P's second way from GM to L1: through UB, where the vector unit cuts rows into strips and widens int8.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/config/buffer_use.hpp"
#include "cubekit/layout/basic_api.hpp"
#include "cubekit/layout/fractal.hpp"
#include "cubekit/layout/global_matrix.hpp"
#include "cubekit/pipeline/staged_buffer.hpp"

namespace cubekit {

/// B = scale (B + offset), in half. The switches say whether the scalars or the tensors count, and whether the offset.
struct AntiQuant {
    half scale{};
    half offset{};
    AscendC::LocalTensor<half> scales;  ///< In UB, one for each column of the task.
    AscendC::LocalTensor<half> offsets;
};

namespace detail {

/// For an architecture without this path.
struct NoVectorToL1 {
    CUBEKIT_DEVICE void Open(CoreResources& /*resources*/, const Problem& /*problem*/, const Switches& /*switches*/) {}
    CUBEKIT_DEVICE void Close() {}
};

class VectorToL1 {
    using HardEvent = AscendC::HardEvent;
    using TPosition = AscendC::TPosition;

public:
    CUBEKIT_DEVICE void Open(CoreResources& resources, const Problem& problem, const Switches& switches) {
        const uint32_t regions = VectorRegions(problem, switches);
        switches_ = switches;
        turn_ = 0;
        rows_.Open(resources, regions, kVectorPieceBytes);
        strips_.Open(resources, regions, kVectorPieceBytes);
        widened_.Open(resources, IsAntiQuantised(problem) ? 1 : 0, kVectorPieceBytes);
        cache_.Open(resources, switches.l1CacheUb && regions != 0 ? 2 : 0, kVectorPieceBytes);
        fromCache_.Open(resources, switches.l1CacheUb ? regions : 0);
        toCache_.Open(resources, switches.l1CacheUb ? regions : 0);
    }

    CUBEKIT_DEVICE void Close() {
        rows_.Close();
        strips_.Close();
        cache_.Close();
        fromCache_.Close();
        toCache_.Close();
    }

    /// Starts on MTE2 and ends on MTE3. `source` is outer by K, and `firstChannel` its first row within the task.
    template <class T>
    CUBEKIT_DEVICE void Copy(const AscendC::LocalTensor<half>& destination, uint32_t stripRows,
                             const GlobalMatrix<T>& source, uint32_t firstChannel,
                             [[maybe_unused]] const AntiQuant& antiQuant) {
        constexpr uint32_t kColumns = 128;  // One repeat of the vector unit.
        constexpr uint32_t kRows = kVectorPieceElements / kColumns;
        for (uint32_t row = 0; row < source.StoredRows(); row += kRows) {
            for (uint32_t column = 0; column < source.StoredColumns(); column += kColumns) {
                const Piece piece{static_cast<uint16_t>(Min(kRows, source.StoredRows() - row)),
                                  static_cast<uint16_t>(Min(kColumns, source.StoredColumns() - column)),
                                  turn_ % rows_.Slots()};
                const AscendC::LocalTensor<T> stored =
                    Fetch(source.Data()[row * source.Pitch() + column], source.Pitch(), piece);
                if constexpr (std::is_same_v<T, half>) {
                    Cut(stored, piece);
                } else {
                    Widen(stored, piece, firstChannel + (source.IsTransposed() ? column : row), source.IsTransposed(),
                          antiQuant);
                    Cut(widened_[0], piece);
                }
                if (switches_.l1CacheUb) {
                    toCache_.Set(piece.region);
                } else {
                    rows_.Release(piece.region);
                }
                strips_.HandOver(piece.region);
                AscendC::DataCopy(
                    destination[column * stripRows + row * kFractalRows], strips_[piece.region],
                    AscendC::DataCopyParams(static_cast<uint16_t>(piece.columns / kFractalRows), piece.rows, 0,
                                            static_cast<uint16_t>(stripRows - piece.rows)));
                strips_.Release(piece.region);
                turn_ = 1 - turn_;
            }
        }
    }

private:
    /// So many rows and columns of the source as pass through one region of UB at once.
    struct Piece {
        uint16_t rows;
        uint16_t columns;
        uint32_t region;
    };

    /// Through L1, MTE2 need not wait for UB to be free.
    template <class T>
    CUBEKIT_DEVICE AscendC::LocalTensor<T> Fetch(const AscendC::GlobalTensor<T>& source, uint64_t pitch, Piece piece) {
        const AscendC::LocalTensor<T> stored = rows_[piece.region].template ReinterpretCast<T>();
        const auto blocks = static_cast<uint16_t>(piece.columns / kBlockElements<T>);
        const AscendC::DataCopyParams rows(piece.rows, blocks,
                                           static_cast<uint16_t>(pitch / kBlockElements<T> - blocks), 0);
        if (!switches_.l1CacheUb) {
            rows_.Claim(piece.region);
            AscendC::DataCopy(stored, source, rows);
            rows_.HandOver(piece.region);
            return stored;
        }
        const AscendC::LocalTensor<T> cached = cache_[turn_].template ReinterpretCast<T>();
        cache_.Claim(turn_);
        AscendC::DataCopy(cached, source, rows);
        cache_.HandOver(turn_);
        toCache_.Wait(piece.region);
        AscendC::DataCopy(stored, cached, AscendC::DataCopyParams(1, static_cast<uint16_t>(piece.rows * blocks), 0, 0));
        cache_.Release(turn_);
        fromCache_.Pass(piece.region);
        return stored;
    }

    CUBEKIT_DEVICE void Widen(const AscendC::LocalTensor<int8_t>& stored, Piece piece, uint32_t channel,
                              bool areChannelsColumns, const AntiQuant& antiQuant) {
        const AscendC::LocalTensor<half> values = widened_[0];
        const int32_t count = piece.rows * piece.columns;
        const auto stride = static_cast<uint8_t>(piece.columns / kFractalRows);
        const AscendC::BinaryRepeatParams byRow(1, 1, 1, stride, stride, 0);
        AscendC::PipeBarrier<PIPE_V>();
        AscendC::Cast(values, stored, AscendC::RoundMode::CAST_NONE, count);
        for (uint32_t pass = switches_.antiQuantOffset ? 0 : 1; pass < 2; ++pass) {
            const bool scales = pass == 1;
            const AscendC::LocalTensor<half>& factors = scales ? antiQuant.scales : antiQuant.offsets;
            const auto apply = [&](const AscendC::LocalTensor<half>& part, half factor, int32_t size) {
                scales ? AscendC::Muls(part, part, factor, size) : AscendC::Adds(part, part, factor, size);
            };
            AscendC::PipeBarrier<PIPE_V>();
            if (switches_.perTensor) {
                apply(values, scales ? antiQuant.scale : antiQuant.offset, count);
            } else if (areChannelsColumns) {
                const auto repeats = static_cast<uint8_t>(piece.rows);
                const uint64_t lanes = piece.columns;
                scales ? AscendC::Mul(values, values, factors[channel], lanes, repeats, byRow)
                       : AscendC::Add(values, values, factors[channel], lanes, repeats, byRow);
            } else {
                for (uint32_t row = 0; row < piece.rows; ++row) {
                    apply(values[row * piece.columns], factors.GetValue(channel + row), piece.columns);
                }
            }
        }
        AscendC::PipeBarrier<PIPE_V>();
    }

    CUBEKIT_DEVICE void Cut(const AscendC::LocalTensor<half>& rows, Piece piece) {
        const AscendC::DataCopyParams strip(piece.rows, 1, static_cast<uint16_t>(piece.columns / kFractalRows - 1), 0);
        strips_.Claim(piece.region);
        for (uint32_t column = 0; column < piece.columns; column += kFractalRows) {
            AscendC::DataCopy(strips_[piece.region][column * piece.rows], rows[column], strip);
        }
    }

    Switches switches_;
    StagedBuffer<half, TPosition::VECIN, HardEvent::MTE2_V, HardEvent::V_MTE2> rows_;
    StagedBuffer<half, TPosition::VECOUT, HardEvent::V_MTE3, HardEvent::MTE3_V> strips_;
    SlotBuffer<half, TPosition::VECCALC> widened_;
    StagedBuffer<half, TPosition::A1, HardEvent::MTE2_MTE1, HardEvent::MTE1_MTE2> cache_;
    EventSlots<HardEvent::MTE1_V> fromCache_;
    EventSlots<HardEvent::V_MTE1> toCache_;
    uint32_t turn_ = 0;
};

template <class ArchTag>
using VectorPath = std::conditional_t<ArchTag::kValue.abilities.vectorToL1, VectorToL1, NoVectorToL1>;

}  // namespace detail
}  // namespace cubekit
