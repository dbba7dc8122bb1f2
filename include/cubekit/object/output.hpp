// How the Matmul object's tiles reach their destination.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/object/traits.hpp"
#include "cubekit/pipeline/accumulator_store.hpp"
#include "cubekit/pipeline/require.hpp"

namespace cubekit::detail {

template <class Traits>
class MatmulOutput {
    using T = typename Traits::ElementC;
    using ArchTag = typename Traits::ArchTag;
    static constexpr bool kIsNz = Traits::kUse.c.format == CubeFormat::NZ;
    static constexpr bool kIsAligned = Traits::kUse.c.format == CubeFormat::ND_ALIGN;
    static constexpr bool kIsInColumns = Traits::kUse.c.format == CubeFormat::COLUMN_MAJOR;

public:
    CUBEKIT_DEVICE void Open(CoreResources& resources, const Plan& plan) {
        base_ = plan.tiling.base;
        strip_ = kIsNz ? OutputStripColumns(kDataTypeOf<T>, plan.switches) : 0;
        store_.Open(resources, plan.problem, base_);
        store_.relu = Traits::kUse.hasRelu;
    }

    CUBEKIT_DEVICE void Close() { store_.Close(); }

    /// Says, for findings, whether the tiles go to the caller's workspace in place of C.
    CUBEKIT_DEVICE void NoteParking([[maybe_unused]] bool parks) {
        if constexpr (Traits::kHasFixpipe) {
            CUBEKIT_ON_HOST_BACKEND(store_.outputName = parks ? "workspace" : "C");
        }
    }

    /// The columns of a row that are stored.
    CUBEKIT_DEVICE static uint32_t Width(uint32_t columns) {
        return kIsAligned ? AlignUp(columns, kBlockElements<T>) : columns;
    }

    /// Of C in place: elements in ND, and rows in NZ.
    CUBEKIT_DEVICE uint64_t PitchFor(const Product& p, const Destination& to) const {
        if (!kIsNz) {
            return kIsInColumns ? p.orgM : Width(FirstSet(p.orgKc, p.orgN));
        }
        return to.memory == Memory::L1 ? AlignUp(p.shape.m, kFractalRows)
                                       : AlignUp(p.orgM, strip_ < kFractalRows ? kFractalRows : 1);
    }

    CUBEKIT_DEVICE static void SetAtomic(uint8_t atomic) {
        CUBEKIT_REQUIRE_THAT(atomic <= 3, Rule::Argument, {atomic, 0, 3}, Field::enAtomic);
        if constexpr (std::is_same_v<T, uint8_t> || IsSmallFloat(kDataTypeOf<T>)) {
            CUBEKIT_REQUIRE_THAT(atomic == 0, Rule::Argument, {atomic, 0, 0}, Field::enAtomic);
        } else if (atomic == 1) {
            AscendC::SetAtomicAdd<T>();
        } else if (atomic == 2) {
            AscendC::SetAtomicMax<T>();
        } else if (atomic == 3) {
            AscendC::SetAtomicMin<T>();
        }
    }

    /// C starts `start` elements into the destination. A sequential write packs the tile into place `slot`.
    template <class Accumulator>
    CUBEKIT_DEVICE void Store(const AccumulatorTile<Accumulator>& tile, const Product& product, const Destination& to,
                              uint64_t start, uint64_t pitch, uint64_t slot) {
        // Under a split, these describe what each vector core gets. An odd row is paired with one of padding.
        const uint32_t partsM = Traits::kSplit == UbTarget::SplitM && to.memory == Memory::Ub ? 2 : 1;
        const uint32_t partsN = Traits::kSplit == UbTarget::SplitN && to.memory == Memory::Ub ? 2 : 1;
        const uint32_t rows = CeilDiv(tile.rows, partsM);
        const uint32_t columns = CeilDiv(StoredColumns(tile.columns), partsN);
        if (to.isSequential) {
            start += slot * base_.m * base_.n / (partsM * partsN);
            pitch = kIsNz ? tile.PaddedRows() : kIsInColumns ? tile.rows : Width(tile.columns) / partsN;
        } else {
            CUBEKIT_REQUIRE(CheckPitch(pitch, product.shape));
            start += kIsNz          ? (tile.column * pitch + uint64_t{tile.row} * strip_) / partsM
                     : kIsInColumns ? tile.column * pitch + tile.row
                                    : (tile.row / partsM * pitch + tile.column) / partsN;
            pitch /= partsN;
        }
        [[maybe_unused]] const uint64_t end =
            start + (kIsNz          ? ((CeilDiv(columns, Max(strip_, 1)) - 1) * pitch + rows) * strip_
                     : kIsInColumns ? (columns - 1) * pitch + rows
                                    : (rows - 1) * pitch + columns);
        CUBEKIT_REQUIRE_THAT(to.elements == 0 || end <= to.elements, Rule::OutputTensor, {end, to.elements}, Field::c);
        if constexpr (Traits::kHasFixpipe) {
            store_.SetScale(product.scale, product.scaleMemory == Memory::L1);
        }
        if (to.memory == Memory::Gm) {
            const GlobalMatrix<T> matrix(reinterpret_cast<GM_ADDR>(to.address + start * sizeof(T)), tile.rows, columns,
                                         pitch, kIsInColumns, strip_);
            if constexpr (Traits::kUse.c.hasCallback) {
                CallBack(matrix, tile, product);
            } else {
                store_(matrix, tile);
            }
        } else if constexpr (Traits::kUse.c.memory == Memory::L1 || !Traits::kHasFixpipe || Traits::kStoresToUb) {
            const AscendC::LocalTensor<T> tensor(PositionOf(to.memory), static_cast<uint32_t>(to.address), to.elements);
            const LocalMatrix<T> matrix(tensor[static_cast<uint32_t>(start)], rows, columns, pitch, false, strip_);
            if constexpr (Traits::kStoresToUb) {
                store_(matrix, tile, to.ub);
            } else {
                store_(matrix, tile);
            }
        }
    }

    /// Whether each row of each tile is whole blocks, as Fixpipe needs it in UB.
    CUBEKIT_DEVICE static bool HasWholeRows(const Product& p, uint32_t baseN, bool isSequential) {
        const uint32_t pitch = isSequential ? 0 : Width(FirstSet(p.orgKc, p.orgN));
        const uint32_t width = p.shape.n > baseN ? baseN : 0;
        return kIsNz || (pitch | width | StoredColumns(p.shape.n % baseN)) % kBlockElements<T> == 0;
    }

private:
    /// L0C holds a tile's padding only up to a fractal.
    CUBEKIT_DEVICE static uint32_t StoredColumns(uint32_t columns) {
        return Min(Width(columns), AlignUp(columns, kFractalRows));
    }

    /// Host code. Rows, or in NZ strips, must not overlap.
    Status CheckPitch(uint64_t pitch, GemmCoord shape) const {
        const uint32_t least = kIsNz || kIsInColumns ? shape.m : shape.n;
        const bool hasSeveral = kIsNz ? shape.n > strip_ : (kIsInColumns ? shape.n : shape.m) > 1;
        return hasSeveral && pitch < least ? Status{Rule::Pitch, {pitch, least, kMaxPitch}, Field::c} : Status{};
    }

    template <class Accumulator>
    CUBEKIT_DEVICE void CallBack(const GlobalMatrix<T>& matrix, const AccumulatorTile<Accumulator>& tile,
                                 const Product& product) {
        const auto own = store_.ParamsFor(matrix, tile);
        store_.WithWords(tile, [&](const AscendC::LocalTensor<uint64_t>* words) {
            const DataCopyOutParams params{
                static_cast<uint8_t>(product.quantisation != Quantisation::None ? own.quantPre : 0),
                static_cast<uint16_t>(CeilDiv(tile.columns, kFractalRows)),
                static_cast<uint16_t>(tile.rows * kFractalRows * kAccumulatorBytes / kBlockBytes),
                0,
                own.dstStride,
                kIsNz ? uint16_t{0} : own.nSize,
                tile.usesUnitFlag,
                own.deqScalar,
                static_cast<int>(tile.row / base_.m),
                static_cast<int>(tile.column / base_.n),
                words != nullptr ? words->address_.bufferAddr : 0};
            Traits::Callbacks::DataCopyOutPtr(matrix.Data().GetPhyAddr(), tile.data.template ReinterpretCast<int8_t>(),
                                              &params, product.userInfo, product.userData);
        });
    }

    AccumulatorStore<ArchTag, T> store_;
    GemmCoord base_;
    uint32_t strip_ = 0;
};

}  // namespace cubekit::detail
