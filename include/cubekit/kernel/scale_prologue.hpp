// A prologue for an MX kernel: the vector cores put scales into the pairs along K that a cube core moves, unless they
// lie so already.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/arch/chip.hpp"
#include "cubekit/arch/kernel_type.hpp"
#include "cubekit/base/call_site.hpp"
#include "cubekit/kernel/prologue.hpp"
#include "cubekit/pipeline/kernel_scope.hpp"
#include "cubekit/pipeline/scale_table.hpp"
#include "cubekit/pipeline/staged_buffer.hpp"
#include "cubekit/scheduler/group_walk.hpp"
#include "cubekit/tile/950/interleave.hpp"
#include "cubekit/tile/ub_copy.hpp"

namespace cubekit::detail {

/// Whether a table of MX scales cannot be read as pairs: K runs across its rows, a pair would be misaligned or lack its
/// second half, or its rows are gathered.
CUBEKIT_HOST_DEVICE bool NeedsPairing(const ScaleTable& table) {
    const StridedMatrix& matrix = table.matrix;
    const bool isOdd = (table.address | matrix.rows | matrix.pitch | table.groupStride) % 2 != 0;
    return table.type == DataType::E8M0 && (!matrix.transposed || isOdd || table.index.IsGiven());
}

/// The MX scales of a product. The pairs that are made of them keep their order, and are dense.
struct MxScales {
    ScaleTable a{};
    ScaleTable b{};
    GM_ADDR workspace = nullptr;  ///< Of Bytes(problem).

    CUBEKIT_HOST_DEVICE const ScaleTable& Of(Side side) const { return side == Side::A ? a : b; }

    CUBEKIT_HOST_DEVICE uint64_t Bytes(Side side, const Problem& problem) const {
        const uint64_t pairs = NeedsPairing(Of(side)) ? Of(side).matrices * ScaleMatrixOf(side, problem).Elements() : 0;
        return AlignUp(pairs * sizeof(ScalePair), kFractalBytes);
    }

    CUBEKIT_HOST_DEVICE uint64_t Bytes(const Problem& problem) const {
        return Bytes(Side::A, problem) + Bytes(Side::B, problem);
    }

    /// Where the cube cores find an operand's pairs. It is null if an empty table would have to be paired.
    CUBEKIT_HOST_DEVICE GM_ADDR Pairs(Side side, const Problem& problem) const {
        if (!NeedsPairing(Of(side))) {
            return reinterpret_cast<GM_ADDR>(Of(side).address);
        }
        return Bytes(side, problem) != 0 ? workspace + (side == Side::B ? Bytes(Side::A, problem) : 0) : nullptr;
    }
};

/// Cuts tables into pieces, which the vector cores take in turn.
template <class ArchTag>
class ScalePairer {
    using Byte = std::enable_if_t<ArchTag::kValue.abilities.registers, uint8_t>;
    using HardEvent = AscendC::HardEvent;
    using TPosition = AscendC::TPosition;

public:
    CUBEKIT_DEVICE explicit ScalePairer(CoreResources& resources) {
        copied_.Open(resources, 2, kPieceBytes);
        rows_.Open(resources, 2, kPieceBytes);
        woven_.Open(resources, 2, kPieceBytes);
    }

    /// Pairs the first `blocks` by `outer` scales of a group's matrix. `layout` is that of the pairs at `to`.
    CUBEKIT_DEVICE void operator()(GM_ADDR to, const StridedMatrix& layout, const ScaleTable& table, uint32_t group,
                                   uint32_t blocks, uint32_t outer) {
        const uint32_t pieceBlocks = layout.transposed ? kPieceColumns : kPieceRows;
        const uint32_t pieceOuter = layout.transposed ? kPieceRows : kPieceColumns;
        const uint32_t alongK = CeilDiv(blocks, pieceBlocks);
        const uint64_t pieces = uint64_t{alongK} * CeilDiv(outer, pieceOuter);
        for (; next_ < pieces; next_ += VectorCoreCount()) {
            const auto block = static_cast<uint32_t>(next_ % alongK * pieceBlocks);
            const auto first = static_cast<uint32_t>(next_ / alongK * pieceOuter);
            const Piece piece{group, block, first, Min(pieceBlocks, blocks - block), Min(pieceOuter, outer - first)};
            GM_ADDR pairs = to + layout.Offset(block / 2, first) * sizeof(ScalePair);
            if (layout.transposed) {
                Copy(pairs, layout.pitch * sizeof(ScalePair), table, piece);
            } else {
                Weave(pairs, layout.pitch * sizeof(ScalePair), table, piece);
            }
            slot_ = 1 - slot_;
        }
        next_ -= pieces;
    }

private:
    static constexpr uint32_t kPieceRows = 32;
    static constexpr uint32_t kPieceColumns = 512;
    static constexpr uint32_t kPieceBytes = kPieceRows * kPieceColumns;

    struct Piece {
        uint32_t group;
        uint32_t firstBlock;
        uint32_t firstOuter;
        uint32_t blocks;
        uint32_t outer;
    };

    /// K runs along the rows. The load's zeros complete a last pair.
    CUBEKIT_DEVICE void Copy(GM_ADDR to, uint64_t pitch, const ScaleTable& table, const Piece& piece) {
        const uint32_t ubPitch = AlignUp(piece.blocks, kBlockBytes);
        const uint32_t atOnce = table.index.IsGiven() ? 1 : piece.outer;
        copied_.Claim(slot_);
        for (uint32_t row = 0; row < piece.outer; row += atOnce) {
            const uint32_t source = table.index.IsGiven() ? table.index[piece.firstOuter + row] : piece.firstOuter;
            LoadRows(copied_[slot_][row * ubPitch], table.At(piece.group, piece.firstBlock, source),
                     {atOnce, piece.blocks, table.matrix.pitch, ubPitch});
        }
        copied_.HandOver(slot_);
        CUBEKIT_WORKS_ON("workspace");
        StoreRows(to, copied_[slot_], {piece.outer, AlignUp(piece.blocks, 2), pitch, ubPitch});
        copied_.Release(slot_);
    }

    /// K runs across the rows. A last row with no neighbour is paired with itself.
    CUBEKIT_DEVICE void Weave(GM_ADDR to, uint64_t pitch, const ScaleTable& table, const Piece& piece) {
        const uint32_t pairs = CeilDiv(piece.blocks, 2);
        rows_.Claim(slot_);
        LoadRows(rows_[slot_], table.At(piece.group, piece.firstBlock, piece.firstOuter),
                 {piece.blocks, piece.outer, table.matrix.pitch, kPieceColumns});
        if (piece.blocks % 2 != 0) {
            LoadRows(rows_[slot_][piece.blocks * kPieceColumns],
                     table.At(piece.group, piece.firstBlock + piece.blocks - 1, piece.firstOuter),
                     {1, piece.outer, 0, 0});
        }
        rows_.HandOver(slot_);
        woven_.Claim(slot_);
        InterleaveRows(woven_[slot_], rows_[slot_], static_cast<uint16_t>(pairs), kPieceColumns);
        rows_.Release(slot_);
        woven_.HandOver(slot_);
        CUBEKIT_WORKS_ON("workspace");
        StoreRows(to, woven_[slot_], {pairs, 2 * piece.outer, pitch, 2 * kPieceColumns});
        woven_.Release(slot_);
    }

    StagedBuffer<Byte, TPosition::VECIN, HardEvent::MTE2_MTE3, HardEvent::MTE3_MTE2> copied_;
    StagedBuffer<Byte, TPosition::VECIN, HardEvent::MTE2_V, HardEvent::V_MTE2> rows_;
    StagedBuffer<Byte, TPosition::VECOUT, HardEvent::V_MTE3, HardEvent::MTE3_V> woven_;
    uint64_t next_ = static_cast<uint64_t>(AscendC::GetBlockIdx());  ///< This core's next piece of the table.
    uint32_t slot_ = 0;
};

/// Kernel's arguments name `scales.Pairs` as their scales.
template <class Kernel>
class ScalePrologue {
public:
    using ArchTag = typename Kernel::ArchTag;
    static constexpr KernelType kKernelType = KernelType::MixAic1To2;

    struct Params {
        typename Kernel::Params kernel;
        Problem problem;
        MxScales scales;
    };

    static Status Check(const Params& params, const Chip& chip) { return Kernel::Check(params.kernel, chip); }
    static uint32_t Blocks(const Params& params) { return Kernel::Blocks(params.kernel); }

    static bool NeedsVectorCores(const Params& params) {
        if constexpr (kMayDoWithoutVectorCores<Kernel>) {
            return params.scales.Bytes(params.problem) != 0 || Kernel::NeedsVectorCores(params.kernel);
        } else {
            return params.scales.Bytes(params.problem) != 0 || Kernel::kKernelType != KernelType::AicOnly;
        }
    }

    CUBEKIT_DEVICE void operator()(const Params& params) const {
        if (params.scales.Bytes(params.problem) != 0) {
            RunPrologue([&](CoreResources& resources) {
                const KernelScope<ArchTag> scope;
                ScalePairer<ArchTag> pairer(resources);
                PairScalesOf(Side::A, params, pairer);
                PairScalesOf(Side::B, params, pairer);
            });
        }
        Kernel{}(params.kernel);
    }

private:
    /// What no group uses is left out.
    CUBEKIT_DEVICE static void PairScalesOf(Side side, const Params& params, ScalePairer<ArchTag>& pairer) {
        const Problem& problem = params.problem;
        const ScaleTable& table = params.scales.Of(side);
        if (params.scales.Bytes(side, problem) == 0) {
            return;
        }
        const GemmCoord used = UsedShape(problem);
        const StridedMatrix layout = ScaleMatrixOf(side, problem);
        for (GroupWalk walk(problem); walk.Group() < table.matrices; walk.Advance()) {
            if (table.matrices == 1 || !problem.groups.HasSizes() || walk.Size() != 0) {
                CUBEKIT_WORKS_ON(side == Side::A ? "scales of A" : "scales of B");
                pairer(params.scales.Pairs(side, problem) + walk.Group() * layout.Elements() * sizeof(ScalePair),
                       layout, table, walk.Group(), CeilDiv(used.k, kMxBlock), side == Side::A ? used.m : used.n);
            }
        }
    }
};

}  // namespace cubekit::detail
