// Where the main loop finds an operand.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/config/buffer_use.hpp"
#include "cubekit/layout/fractal.hpp"
#include "cubekit/layout/global_matrix.hpp"
#include "cubekit/pipeline/vector_to_l1.hpp"

namespace cubekit {

/// A view in GM is enough for the usual formats. It always gives the extents.
template <class T>
struct OperandSource {
    CUBEKIT_DEVICE OperandSource() {}  // NOLINT(modernize-use-equals-default): the attribute needs a body.
    CUBEKIT_DEVICE OperandSource(const GlobalMatrix<T>& view) : matrix(view) {}  // NOLINT(google-explicit-constructor)

    GlobalMatrix<T> matrix;
    /// Unless it is 0, what L1 holds of an earlier source with the same view and tag is still good.
    uint32_t shareTag = 0;
    detail::NzMatrix<T> resident{};     ///< Under Format::Resident.
    GlobalMatrix<uint8_t> sparseIndex;  ///< Under Format::Sparse: N by K / 8, in strips of 8 bytes.
    bool isConstant = false;            ///< Every element is `constant`, repeated to 32 bits, and nothing is read.
    uint32_t constant = 0;
    const AntiQuant* antiQuant = nullptr;  ///< For an int8 B beside a half A, on the 310P. It is read at each copy.
};

/// An operand with its MX scales. These are pairs along K by M for A, and by N for B, in either order or in strips
/// of 16.
template <class T>
struct MxSource : OperandSource<T> {
    CUBEKIT_DEVICE MxSource() {}  // NOLINT(modernize-use-equals-default): the attribute needs a body.
    CUBEKIT_DEVICE MxSource(const OperandSource<T>& values, const GlobalMatrix<ScalePair>& pairs)
        : OperandSource<T>(values), scales(pairs) {}

    GlobalMatrix<ScalePair> scales;
    detail::NzMatrix<ScalePair> residentScales{};  ///< If their format is Resident. A strip has a row for each pair.
};

/// What the main loop takes for an operand of that MatrixType.
template <class Type>
using SourceFor = std::conditional_t<detail::kIsScaled<Type>, MxSource<typename Type::Element>,
                                     OperandSource<typename Type::Element>>;

/// The same for one that it is told of ahead, which it can only copy from GM.
template <class Type>
using AnnouncedFor =
    std::conditional_t<detail::kIsScaled<Type>, MxSource<typename Type::Element>, GlobalMatrix<typename Type::Element>>;

/// The bias: one row in GM, or no rows for none.
template <class T>
struct BiasSource : GlobalMatrix<T> {
    using MatrixIn<T, AscendC::GlobalTensor<T>>::MatrixIn;
    CUBEKIT_DEVICE BiasSource() {}  // NOLINT(modernize-use-equals-default): the attribute needs a body.
    // NOLINTNEXTLINE(google-explicit-constructor)
    CUBEKIT_DEVICE BiasSource(const GlobalMatrix<T>& row) : GlobalMatrix<T>(row) {}

    /// The row is `local`, in L1, or in UB on a chip with no bias table. The view then gives only its extent.
    bool isLocal = false;
    AscendC::LocalTensor<T> local;
};

/// The main loop copies both operands to L1 itself. A class of the same form can do so in its place.
struct OwnCopies {
    template <detail::Side kSide>
    static constexpr bool kCopies = false;
};

namespace detail {

/// Such a class may also say `kLends`, if an operand's panels lie in L1 of its own. Its `channel` then lends the loop a
/// panel for each block, and takes it back after the block's load.
template <class Copies, Side kSide, class = void>
inline constexpr bool kLendsPanels = false;
template <class Copies, Side kSide>
inline constexpr bool kLendsPanels<Copies, kSide, std::enable_if_t<Copies::template kLends<kSide>>> = true;

}  // namespace detail

}  // namespace cubekit
