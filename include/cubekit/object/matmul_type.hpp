// The template arguments of the Matmul object, under the vendor's names.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/config/validate_object.hpp"
#include "cubekit/layout/basic_api.hpp"

namespace cubekit {

/// The transpose that counts is the one given to SetTensorA or SetTensorB; kIsTransposed is for sizing static tilings,
/// and the vendor's object needs it true for any operand that is ever transposed.
template <AscendC::TPosition kPosition, CubeFormat kFormat, class Element, bool kIsTransposed = false,
          LayoutMode kLayout = LayoutMode::NONE, bool kIsShared = false,
          AscendC::TPosition kSourcePosition = AscendC::TPosition::GM>
struct MatmulType {
    using T = Element;
    static constexpr AscendC::TPosition pos = kPosition;
    static constexpr CubeFormat format = kFormat;
    static constexpr bool isTrans = kIsTransposed;
    static constexpr LayoutMode layout = kLayout;
    static constexpr bool ibShare = kIsShared;
    static constexpr AscendC::TPosition srcPos = kSourcePosition;
    static constexpr bool isSparse = false;
};

template <AscendC::TPosition kPosition, AscendC::TPosition kIndexPosition, CubeFormat kFormat, class Element,
          bool kIsTransposed = false, LayoutMode kLayout = LayoutMode::NONE, bool kIsShared = false>
struct SparseMatmulType : MatmulType<kPosition, kFormat, Element, kIsTransposed, kLayout, kIsShared> {
    static_assert(kIndexPosition == AscendC::TPosition::GM, "cubekit: a sparse index must be in GM");
    static constexpr AscendC::TPosition indexPosition = kIndexPosition;
    static constexpr bool isSparse = true;
};

/// An operand of an MX product, and its e8m0 scales.
template <AscendC::TPosition kPosition, AscendC::TPosition kScalePosition, CubeFormat kFormat, class Element,
          bool kIsTransposed = false, AscendC::TPosition kSourcePosition = AscendC::TPosition::GM,
          CubeFormat kScaleFormat = kFormat, bool kIsScaleTransposed = kIsTransposed,
          AscendC::TPosition kScaleSourcePosition = kSourcePosition>
struct MatmulTypeWithScale
    : MatmulType<kPosition, kFormat, Element, kIsTransposed, LayoutMode::NONE, false, kSourcePosition> {
    static constexpr AscendC::TPosition scalePosition = kScalePosition;
    static constexpr CubeFormat scaleFormat = kScaleFormat;
    static constexpr bool isScaleTrans = kIsScaleTransposed;
    static constexpr AscendC::TPosition srcScalePos = kScaleSourcePosition;
};

/// What a copy-out callback is told of its tile.
struct DataCopyOutParams {
    uint8_t quantMode = 0;
    uint16_t cBurstNum = 0;  ///< Strips of 16 columns.
    uint16_t burstLen = 0;   ///< Blocks of a strip, in L0C.
    uint16_t srcStride = 0;
    uint32_t dstStride = 0;  ///< As Fixpipe takes it.
    uint16_t oriNSize = 0;   ///< The tile's columns in ND, and 0 in NZ.
    bool enUnitFlag = false;
    uint64_t quantScalar = 0;
    int curM = 0;
    int curN = 0;
    uint64_t cbufWorkspaceAddr = 0;
};

using CopyOutCallback = void (*)(const __gm__ void* gm, const AscendC::LocalTensor<int8_t>& co1, const void* params,
                                 uint64_t userInfo, uint64_t userData);
/// `row` and `column` count base blocks, of M x K for A and K x N for B. The two extents are in elements.
using CopyInCallback = void (*)(const AscendC::LocalTensor<int8_t>& l1, const __gm__ void* gm, int row, int column,
                                int rows, int columns, uint64_t userInfo, uint64_t userData);

template <CopyOutCallback kCopyOut = nullptr, CopyInCallback kCopyA = nullptr, CopyInCallback kCopyB = nullptr>
struct MatmulCallBackFunc {
    static constexpr CopyOutCallback DataCopyOutPtr = kCopyOut;
    static constexpr CopyInCallback CopyA1Ptr = kCopyA;
    static constexpr CopyInCallback CopyB1Ptr = kCopyB;
};

template <const auto& Config, class... Types>
struct MatmulPolicy {
    static constexpr TilePolicy kTiles = TilePolicy::All;
};

/// Computes the base tiles on and above the task's diagonal, and leaves the rest of C as it is.
template <const auto& Config, class... Types>
struct TrianUpperMatmulPolicy {
    static constexpr TilePolicy kTiles = TilePolicy::Upper;
};

template <const auto& Config, class... Types>
struct TrianLowerMatmulPolicy {
    static constexpr TilePolicy kTiles = TilePolicy::Lower;
};

/// Keeps up to 3 x 3 base blocks of A in L1 for the whole task.
template <const auto& Config, class... Types>
struct NBuffer33MatmulPolicy {
    static constexpr TilePolicy kTiles = TilePolicy::NBuffer33;
};

/// For operands that are MatmulTypeWithScale.
template <const auto& Config, class... Types>
struct MatmulWithScalePolicy {
    static constexpr TilePolicy kTiles = TilePolicy::Scaled;
};

/// The first vector core gets the upper half of each tile in its UB, and the second the lower half.
template <const auto& Config, class... Types>
struct SplitMMatmulPolicy {
    static constexpr TilePolicy kTiles = TilePolicy::SplitM;
};

/// The same with the left and the right half.
template <const auto& Config, class... Types>
struct SplitNMatmulPolicy {
    static constexpr TilePolicy kTiles = TilePolicy::SplitN;
};

namespace detail {

template <class Type, class = void>
inline constexpr bool kHasScalePosition = false;
template <class Type>
inline constexpr bool kHasScalePosition<Type, std::void_t<decltype(Type::scalePosition)>> = true;

// A policy may derive from one of those above, and name classes that replace modules of the vendor's implementation.

/// Has a member of each module's name, so that the name is ambiguous in a class that also derives from such a policy.
struct ModuleNames {
    int CopyCubeInA, CopyCubeInB, CubeInBufferA, CubeInBufferB, CopyCubeOut, CubeOutBuffer, CopyBiasIn,
        Scheduler;  // NOLINT(readability-identifier-naming)
};

template <class Policy>
struct BesideModuleNames : Policy, ModuleNames {};

template <class Both, class = void>
inline constexpr bool kReplacesModule = true;
template <class Both>
inline constexpr bool kReplacesModule<
    Both, std::void_t<decltype(Both::CopyCubeInA), decltype(Both::CopyCubeInB), decltype(Both::CubeInBufferA),
                      decltype(Both::CubeInBufferB), decltype(Both::CopyCubeOut), decltype(Both::CubeOutBuffer),
                      decltype(Both::CopyBiasIn), decltype(Both::Scheduler)>> = false;

template <class Policy>
CUBEKIT_HOST_DEVICE constexpr TilePolicy TilesOf() {
    static_assert(!kReplacesModule<BesideModuleNames<Policy>>,
                  "cubekit: this policy replaces a module of the vendor's Matmul, and cubekit's has other parts; use "
                  "the callbacks of MatmulCallBackFunc");
    return Policy::kTiles;
}

}  // namespace detail

}  // namespace cubekit
