// One main loop for all the formats of a small float. Copies and loads move its bits, so only the Mmad step differs.
#pragma once

#include "cubekit/layout/global_matrix.hpp"
#include "cubekit/tile/mmad.hpp"

namespace cubekit::detail {

/// A MatrixType or MxMatrixType whose element stands for every floating type of its width. The plan says which.
template <class Type>
struct OfAnyFormat : Type {};

template <class Type>
inline constexpr bool kIsScaled<OfAnyFormat<Type>> = kIsScaled<Type>;

template <class Type>
inline constexpr bool kHasAnyFormat = false;
template <class Type>
inline constexpr bool kHasAnyFormat<OfAnyFormat<Type>> = true;

/// The type as which an operand of that MatrixType is multiplied, if the plan has `planned`.
template <class Type>
constexpr DataType TypeTakenFor(DataType planned) {
    constexpr DataType kOwn = kDataTypeOf<typename Type::Element>;
    return kHasAnyFormat<Type> && IsSmallFloat(planned) && BitsOf(planned) == BitsOf(kOwn) ? planned : kOwn;
}

/// Calls `use` with the tensor as one of the two types that may stand beside each other in a product.
template <class T, class Use>
CUBEKIT_DEVICE void WithPairableFormat(const AscendC::LocalTensor<T>& tensor, DataType type, const Use& use) {
    constexpr DataType kFirst = kElementBits<T> == 4 ? DataType::E2M1 : DataType::E4M3;
    constexpr DataType kSecond = kElementBits<T> == 4 ? DataType::E1M2 : DataType::E5M2;
    if (type == kFirst) {
        use(tensor.template ReinterpretCast<ElementOf<kFirst>>());
    } else {
        use(tensor.template ReinterpretCast<ElementOf<kSecond>>());
    }
}

/// `table` is the bias, or null.
template <class Type, class ArchTag, class T>
CUBEKIT_DEVICE void MultiplyAsPlanned(const Problem& problem, const AccumulatorTile<float>& c,
                                      const AscendC::LocalTensor<T>& a, const AscendC::LocalTensor<T>& b,
                                      const AscendC::LocalTensor<float>* table, const AscendC::MmadParams& params) {
    const auto multiply = [&](const auto& left, const auto& right) {
        if constexpr (kIsScaled<Type>) {
            MultiplyScaled(c, left, right, table, params);
        } else if (table != nullptr) {
            MultiplyFromTable<ArchTag>(c.data, left, right, *table, params, false);
        } else {
            Multiply<ArchTag>(c.data, left, right, params, false);
        }
    };
    if constexpr (!kIsScaled<Type>) {
        using HiFloat = ElementOf<DataType::HIF8>;
        if (problem.a.type == DataType::HIF8) {
            multiply(a.template ReinterpretCast<HiFloat>(), b.template ReinterpretCast<HiFloat>());
            return;
        }
    }
    WithPairableFormat(a, problem.a.type, [&](const auto& left) {
        WithPairableFormat(b, problem.b.type, [&](const auto& right) { multiply(left, right); });
    });
}

}  // namespace cubekit::detail
