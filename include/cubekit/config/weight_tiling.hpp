// The sizes of the two methods for quantised weights, on which their kernels and their choice must agree.
#pragma once

#include <cstdint>

#include "cubekit/config/plan.hpp"
#include "cubekit/config/weights.hpp"

namespace cubekit::detail {

/// The slots between a cube core and its vector cores: for panels of B, and for products of split activations.
inline constexpr uint32_t kWeightRingSlots = 4;
inline constexpr uint32_t kTermRingSlots = 2;

/// A vector core dequantises a "piece" at a time: so many elements at most, in rows that are padded in UB.
inline constexpr uint32_t kWeightPieceElements = 8192;
inline constexpr uint32_t kWeightRowAlignment = 64;

/// In stored columns. A strip of NZ takes a copy of its own, so there the pieces are tall.
CUBEKIT_HOST_DEVICE constexpr uint32_t WidestWeightPiece(bool isNz) { return isNz ? 128 : 512; }

CUBEKIT_HOST_DEVICE constexpr uint32_t TallestWeightPiece(uint32_t columns) {
    return kWeightPieceElements / AlignUp(columns, kWeightRowAlignment) / 16 * 16;
}

/// Where the vector cores write L1 themselves, a piece has so many stored bytes at most, in rows of whole registers. It
/// leaves UB in steps of up to so many registers.
inline constexpr uint32_t kStripPieceBytes = 16 << 10;
inline constexpr uint32_t kStripStepRegisters = 64;
inline constexpr uint32_t kWidestStripPiece = 1024;

/// Rows along N have a scale for each element, so they are shorter, and more so if each scale takes a block of UB.
CUBEKIT_HOST_DEVICE constexpr uint32_t WidestStripPiece(const Storage& stored, const WeightScales& weights) {
    const bool isNarrow = stored.format == Format::Nz || (!stored.transposed && !weights.scales.isRowMajor);
    return kWidestStripPiece / (isNarrow ? 4 : stored.transposed ? 1 : 2);
}

CUBEKIT_HOST_DEVICE constexpr uint32_t TallestStripPiece(DataType stored, uint32_t pitch) {
    return static_cast<uint32_t>(kStripPieceBytes / BytesOf(stored, pitch)) / kFractalRows * kFractalRows;
}

/// Splitting spares the weights their way through GM, which they do not take where vector cores write L1.
CUBEKIT_HOST_DEVICE constexpr bool SplitsActivations(DataType weights, const Abilities& abilities) {
    return abilities.inputs.Has(weights) && !abilities.groupPaths;
}

/// The integer terms into which an activation is split beside weights of that type.
CUBEKIT_HOST_DEVICE constexpr uint32_t TermsFor(DataType weights) { return weights == DataType::I4 ? 3 : 2; }

/// A "segment" is a run of K whose activations share a factor. Its integer sums must fit half.
inline constexpr uint32_t kShortestSegment = 64;
inline constexpr uint32_t kLongestSegment = 512;

/// The sums of split activations that a vector core holds at once, and the scales that go with them.
inline constexpr uint32_t kMostTermSums = 4096;
inline constexpr uint32_t kMostTermScales = 2048;
inline constexpr uint32_t kMostTermRows = 64;

/// The rows of B in one of its panels.
CUBEKIT_HOST_DEVICE constexpr uint32_t PanelDepth(const Tiling& tiling) { return tiling.base.k * tiling.stepKb; }

/// The vector cores that a block needs for split activations. A launch is shorter with fewer, and one keeps up with a
/// row or two.
CUBEKIT_HOST_DEVICE constexpr uint32_t TermCoresFor(const Tiling& tiling) { return tiling.single.m <= 2 ? 1 : 2; }

/// The most that each of them takes of a tile's columns.
CUBEKIT_HOST_DEVICE constexpr uint32_t OwnTermColumns(const Tiling& tiling, uint32_t columns) {
    return AlignUp(CeilDiv(columns, TermCoresFor(tiling)), 64);
}

/// Of split activations' products: as many as a vector core can hold, but no more than arrive together in a panel.
CUBEKIT_HOST_DEVICE constexpr uint32_t SegmentsInSlot(const Tiling& tiling) {
    const uint32_t columns = OwnTermColumns(tiling, tiling.single.n);
    return Min(Min(kMostTermSums / (tiling.single.m * columns), kMostTermScales / columns), tiling.stepKb);
}

}  // namespace cubekit::detail
