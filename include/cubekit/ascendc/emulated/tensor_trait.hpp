// TensorTrait: an element type, a position and a layout as one type, which a tensor takes in place of the element's.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/emulated/layout.hpp"
#include "cubekit/ascendc/emulated/position.hpp"

namespace AscendC {

template <class T, TPosition kPosition = TPosition::GM, class LayoutType = Layout<Shape<>, Stride<>>>
class TensorTrait {
    static_assert(is_layout_v<LayoutType>, "a TensorTrait's third argument is a Layout");

public:
    using LiteType = T;
    using LiteLayoutType = LayoutType;
    static constexpr TPosition tPos = kPosition;

    constexpr TensorTrait(const LayoutType& layout = {}) : layout_(layout) {}  // NOLINT(google-explicit-constructor)

    constexpr LayoutType& GetLayout() { return layout_; }
    constexpr const LayoutType& GetLayout() const { return layout_; }
    constexpr void SetLayout(const LayoutType& layout) { layout_ = layout; }
    constexpr const auto& GetShape() const { return layout_.GetShape(); }
    constexpr const auto& GetStride() const { return layout_.GetStride(); }

private:
    LayoutType layout_;
};

template <class T, TPosition kPosition, class LayoutType>
constexpr TensorTrait<T, kPosition, LayoutType> MakeTensorTrait(const LayoutType& layout) {
    return layout;
}

// NOLINTBEGIN(readability-identifier-naming)
template <class T>
inline constexpr bool is_tensorTrait_v = false;
template <class T, TPosition kPosition, class LayoutType>
inline constexpr bool is_tensorTrait_v<TensorTrait<T, kPosition, LayoutType>> = true;
template <class T>
struct is_tensorTrait : Std::bool_constant<is_tensorTrait_v<T>> {};
// NOLINTEND(readability-identifier-naming)

}  // namespace AscendC

namespace cubekit::detail::emu {

/// The elements from a layout's first to its last.
template <class LayoutType>
constexpr uint32_t SpanOf(const LayoutType& layout) {
    const auto elements = ElementsIn(layout.GetShape());
    return elements == 0 ? 0 : static_cast<uint32_t>(layout(elements - 1) + 1);
}

// A namespace of its own, so that a call with a tensor does not find the emulator's functions.
namespace tensor_base {

/// The base of both tensors. It is empty unless T is a TensorTrait.
template <class T, bool = AscendC::is_tensorTrait_v<T>>
class TraitHolder {};

template <class Trait>
class TraitHolder<Trait, true> {
public:
    Trait& GetTensorTrait() { return trait_; }
    const Trait& GetTensorTrait() const { return trait_; }
    void SetTensorTrait(const Trait& trait) { trait_ = trait; }
    const auto& GetLayout() const { return trait_.GetLayout(); }
    const auto& GetShape() const { return trait_.GetShape(); }
    const auto& GetStride() const { return trait_.GetStride(); }

private:
    Trait trait_;
};

}  // namespace tensor_base
}  // namespace cubekit::detail::emu
