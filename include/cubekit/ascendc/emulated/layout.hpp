// Layouts: a shape and strides that turn coordinates into an index.
#pragma once

#include <cstddef>
#include <tuple>
#include <type_traits>

#include "cubekit/ascendc/emulated/standard.hpp"

namespace cubekit::detail::emu {

template <class Extents>
constexpr auto ElementsIn(const Extents& shape) {
    if constexpr (AscendC::Std::is_tuple_v<Extents>) {
        return std::apply([](const auto&... modes) { return (ElementsIn(modes) * ... * 1); }, shape);
    } else {
        return +shape;
    }
}

/// Sums the modes from `kMode` on. One number for several modes is split among them, the first varying fastest.
template <size_t kMode = 0, class Position, class Extents, class Steps>
constexpr auto IndexAt(const Position& coord, [[maybe_unused]] const Extents& shape, const Steps& stride) {
    if constexpr (!AscendC::Std::is_tuple_v<Steps>) {
        return coord * stride;
    } else {
        constexpr size_t kRank = std::tuple_size_v<Steps>;
        static_assert(std::tuple_size_v<Extents> == kRank, "a Layout needs one stride for each extent");
        const auto& extent = std::get<kMode>(shape);
        const auto& step = std::get<kMode>(stride);
        if constexpr (AscendC::Std::is_tuple_v<Position>) {
            static_assert(std::tuple_size_v<Position> == kRank, "a Coord needs one entry for each extent");
            if constexpr (kMode + 1 == kRank) {
                return IndexAt(std::get<kMode>(coord), extent, step);
            } else {
                return IndexAt(std::get<kMode>(coord), extent, step) + IndexAt<kMode + 1>(coord, shape, stride);
            }
        } else if constexpr (kMode + 1 == kRank) {
            return IndexAt(coord, extent, step);
        } else {
            return IndexAt(coord % ElementsIn(extent), extent, step) +
                   IndexAt<kMode + 1>(coord / ElementsIn(extent), shape, stride);
        }
    }
}

}  // namespace cubekit::detail::emu

namespace AscendC {

template <class... Ts>
using Shape = Std::tuple<Ts...>;
template <class... Ts>
using Stride = Std::tuple<Ts...>;
template <class... Ts>
using Coord = Std::tuple<Ts...>;

template <class... Ts>
constexpr Shape<Ts...> MakeShape(const Ts&... extents) {
    return Shape<Ts...>(extents...);
}

template <class... Ts>
constexpr Stride<Ts...> MakeStride(const Ts&... steps) {
    return Stride<Ts...>(steps...);
}

template <class... Ts>
constexpr Coord<Ts...> MakeCoord(const Ts&... positions) {
    return Coord<Ts...>(positions...);
}

template <class CoordType, class ShapeType, class StrideType>
constexpr auto Crd2Idx(const CoordType& coord, const ShapeType& shape, const StrideType& stride) {
    return cubekit::detail::emu::IndexAt(coord, shape, stride);
}

template <class ShapeType, class StrideType>
class Layout {
public:
    // NOLINTNEXTLINE(google-explicit-constructor)
    constexpr Layout(const ShapeType& shape = {}, const StrideType& stride = {}) : shape_(shape), stride_(stride) {}

    constexpr Layout& layout() { return *this; }              // NOLINT(readability-identifier-naming)
    constexpr const Layout& layout() const { return *this; }  // NOLINT(readability-identifier-naming)
    constexpr ShapeType& GetShape() { return shape_; }
    constexpr const ShapeType& GetShape() const { return shape_; }
    constexpr StrideType& GetStride() { return stride_; }
    constexpr const StrideType& GetStride() const { return stride_; }

    template <class CoordType>
    constexpr auto operator()(const CoordType& coord) const {
        return Crd2Idx(coord, shape_, stride_);
    }

private:
    ShapeType shape_;
    StrideType stride_;
};

template <class ShapeType, class StrideType>
constexpr Layout<ShapeType, StrideType> MakeLayout(const ShapeType& shape, const StrideType& stride) {
    return {shape, stride};
}

template <class CoordType, class ShapeType, class StrideType>
constexpr auto Crd2Idx(const CoordType& coord, const Layout<ShapeType, StrideType>& layout) {
    return layout(coord);
}

// NOLINTBEGIN(readability-identifier-naming)
template <class T>
struct is_layout : Std::false_type {};
template <class T>
struct is_layout<const T> : is_layout<T> {};
template <class ShapeType, class StrideType>
struct is_layout<Layout<ShapeType, StrideType>> : Std::true_type {};
template <class T>
inline constexpr bool is_layout_v = is_layout<T>::value;
// NOLINTEND(readability-identifier-naming)

}  // namespace AscendC
