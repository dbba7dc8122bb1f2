// The calls whose scalar may stand on either side, and may be an element of a tensor.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/ascendc/emulated/vector_arithmetic.hpp"
#include "cubekit/ascendc/emulated/vector_move.hpp"
#include "cubekit/ascendc/emulated/vector_select.hpp"

namespace AscendC {

/// Which of two tensors gives only its first element.
struct BinaryConfig {
    int8_t scalarTensorIndex = 1;
};
inline constexpr BinaryConfig DEFAULT_BINARY_CONFIG{};

struct BinaryDefaultType {};

}  // namespace AscendC

namespace cubekit::detail::emu {

template <class T>
inline constexpr bool kIsLocalTensor = false;
template <class T>
inline constexpr bool kIsLocalTensor<AscendC::LocalTensor<T>> = true;

/// Stands for a config that the caller has not given.
inline constexpr AscendC::BinaryConfig kNoConfig{};

template <const AscendC::BinaryConfig& kConfig>
inline constexpr bool kIsGiven = true;
template <>
inline constexpr bool kIsGiven<kNoConfig> = false;

/// Leaves to a call's older form what that takes: a tensor, then a plain scalar, with its template arguments.
template <class T, const AscendC::BinaryConfig& kConfig, class Left, class Right>
using IfFree = std::enable_if_t<kIsGiven<kConfig> || std::is_same_v<T, AscendC::BinaryDefaultType> ||
                                    !kIsLocalTensor<Left> || kIsLocalTensor<Right>,
                                int>;

/// The older forms of Select also take two tensors, so only a config makes one of those a scalar.
template <class T, const AscendC::BinaryConfig& kConfig, class Left>
using IfFreeSelect = IfFree<T, kConfig, Left, void>;

/// The two sources of such a call.
template <class T>
struct TensorAndScalar {
    using Type = T;

    const AscendC::LocalTensor<T>& tensor;
    FreeScalar scalar;
};

template <class T, class Scalar>
TensorAndScalar<T> Paired(const char* name, const AscendC::LocalTensor<T>& tensor, const Scalar& scalar, bool isOnLeft,
                          Site site) {
    if constexpr (kIsLocalTensor<Scalar>) {
        static_assert(std::is_same_v<typename Scalar::PrimType, AscendC::PrimT<T>>, "both sources have one type");
        return {tensor, {0, OperandIn(Space::Ub, scalar, name, "the scalar", site), isOnLeft}};
    } else {
        return {tensor, {ToWord(static_cast<AscendC::PrimT<T>>(scalar)), {}, isOnLeft}};
    }
}

template <const AscendC::BinaryConfig& kConfig, class Left, class Right>
auto SourcesOf(const char* name, const Left& left, const Right& right, Site site) {
    static_assert(kIsLocalTensor<Left> || kIsLocalTensor<Right>, "one of the sources must be a tensor");
    static_assert(kConfig.scalarTensorIndex == 0 || kConfig.scalarTensorIndex == 1, "scalarTensorIndex is 0 or 1");
    if constexpr (!kIsLocalTensor<Left> || (kIsLocalTensor<Right> && kConfig.scalarTensorIndex == 0)) {
        return Paired(name, right, left, true, site);
    } else {
        return Paired(name, left, right, false, site);
    }
}

template <class T, class U>
void IssueFree(const char* name, VectorOp op, const AscendC::LocalTensor<T>& dst, const TensorAndScalar<U>& sources,
               const Coverage& coverage, Site site, Rounding rounding = Rounding::Default) {
    Elementwise instruction = ElementwiseOf(name, op, coverage, site, dst, sources.tensor);
    sources.scalar.GiveTo(instruction);
    instruction.rounding = rounding;
    Issue(instruction, site);
}

}  // namespace cubekit::detail::emu

namespace AscendC {

// NOLINTBEGIN(bugprone-macro-parentheses)

/// Both forms of a call. `Head` declares its reserved template parameters, and `Mode` any parameter after the sources.
/// `Older` is the call's T if it has an older form. The rest is the body, with `sources`, `coverage` and `kByCount`.
#define CUBEKIT_FREE_CALL(Name, Head, Older, Mode, ...)                                                          \
    template <CUBEKIT_UNWRAP Head, bool isSetMask = true, const BinaryConfig& kConfig = emu::kNoConfig, class D, \
              class Left, class Right, emu::IfFree<Older, kConfig, Left, Right> = 0>                             \
    void Name(const LocalTensor<D>& dst, const Left& src0, const Right& src1, CUBEKIT_UNWRAP Mode int32_t count, \
              CUBEKIT_CALLER) {                                                                                  \
        [[maybe_unused]] constexpr bool kByCount = true;                                                         \
        const auto sources = emu::SourcesOf<kConfig>(#Name, src0, src1, site);                                   \
        const emu::Coverage coverage(count);                                                                     \
        __VA_ARGS__;                                                                                             \
    }                                                                                                            \
    template <CUBEKIT_UNWRAP Head, bool isSetMask = true, const BinaryConfig& kConfig = emu::kNoConfig, class D, \
              class Left, class Right, emu::IfFree<Older, kConfig, Left, Right> = 0>                             \
    void Name(const LocalTensor<D>& dst, const Left& src0, const Right& src1,                                    \
              CUBEKIT_UNWRAP Mode emu::MaskArgument mask, uint8_t repeatTime, const UnaryRepeatParams& params,   \
              CUBEKIT_CALLER) {                                                                                  \
        [[maybe_unused]] constexpr bool kByCount = false;                                                        \
        const auto sources = emu::SourcesOf<kConfig>(#Name, src0, src1, site);                                   \
        const emu::Coverage coverage(isSetMask, mask, repeatTime, params);                                       \
        __VA_ARGS__;                                                                                             \
    }

#define CUBEKIT_FREE_ARITHMETIC(Name, Op, Older)                                            \
    CUBEKIT_FREE_CALL(Name, (class T = void), Older, (), {                                  \
        CUBEKIT_REQUIRE_TYPE(Name, (D, typename decltype(sources)::Type), false, kByCount); \
        emu::IssueFree(#Name, emu::VectorOp::Op, dst, sources, coverage, site);             \
    })
CUBEKIT_FREE_ARITHMETIC(Adds, Add, T)
CUBEKIT_FREE_ARITHMETIC(Muls, Mul, T)
CUBEKIT_FREE_ARITHMETIC(Maxs, Max, T)
CUBEKIT_FREE_ARITHMETIC(Mins, Min, T)
CUBEKIT_FREE_ARITHMETIC(Subs, Sub, BinaryDefaultType)
CUBEKIT_FREE_ARITHMETIC(Divs, Div, BinaryDefaultType)
CUBEKIT_FREE_ARITHMETIC(Ands, And, BinaryDefaultType)
CUBEKIT_FREE_ARITHMETIC(Ors, Or, BinaryDefaultType)
#undef CUBEKIT_FREE_ARITHMETIC

#define CUBEKIT_FREE_COMPARISON(Name)                                                                       \
    CUBEKIT_FREE_CALL(Name, (class T = void, class U = void), T, (CMPMODE mode, ),                          \
                      emu::Compare(emu::OperandIn(emu::Space::Ub, dst, #Name, "dst", site), sources.tensor, \
                                   sources.scalar, mode, coverage, site))
CUBEKIT_FREE_COMPARISON(Compares)
CUBEKIT_FREE_COMPARISON(CompareScalar)
#undef CUBEKIT_FREE_COMPARISON
#undef CUBEKIT_FREE_CALL

#define CUBEKIT_MULS_CAST(Name)                                                                                   \
    template <class T = void, class U = void, const BinaryConfig& kConfig = emu::kNoConfig, class D, class Left,  \
              class Right>                                                                                        \
    void Name(const LocalTensor<D>& dst, const Left& src0, const Right& src1, uint32_t count, CUBEKIT_CALLER) {   \
        const auto sources = emu::SourcesOf<kConfig>(#Name, src0, src1, site);                                    \
        static_assert(emu::kIsOneOf<D, half> && emu::kIsOneOf<typename decltype(sources)::Type, float>,           \
                      #Name " turns float into half");                                                            \
        emu::IssueFree(#Name, emu::VectorOp::Mul, dst, sources, emu::Coverage(count), site, emu::Rounding::Away); \
    }
CUBEKIT_MULS_CAST(MulsCast)
CUBEKIT_MULS_CAST(FusedMulsCast)
#undef CUBEKIT_MULS_CAST
// NOLINTEND(bugprone-macro-parentheses)

template <class T = void, class U = void, const BinaryConfig& kConfig = emu::kNoConfig, class D, class Bits, class Left,
          class Right, emu::IfFreeSelect<T, kConfig, Left> = 0>
void Select(const LocalTensor<D>& dst, const LocalTensor<Bits>& selMask, const Left& src0, const Right& src1,
            SELMODE mode, uint32_t count, CUBEKIT_CALLER) {
    const auto sources = emu::SourcesOf<kConfig>("Select", src0, src1, site);
    emu::Select(dst, emu::OperandIn(emu::Space::Ub, selMask, "Select", "selMask", site), sources.tensor, sources.scalar,
                mode, emu::Coverage(count), site);
}

template <class T = void, class U = void, bool isSetMask = true, const BinaryConfig& kConfig = emu::kNoConfig, class D,
          class Bits, class Left, class Right, emu::IfFreeSelect<T, kConfig, Left> = 0>
void Select(const LocalTensor<D>& dst, const LocalTensor<Bits>& selMask, const Left& src0, const Right& src1,
            SELMODE mode, emu::MaskArgument mask, uint8_t repeatTime, const BinaryRepeatParams& params,
            CUBEKIT_CALLER) {
    const auto sources = emu::SourcesOf<kConfig>("Select", src0, src1, site);
    emu::Select(dst, emu::OperandIn(emu::Space::Ub, selMask, "Select", "selMask", site), sources.tensor, sources.scalar,
                mode, {true, mask, repeatTime, params}, site);
}

/// Spreads the first element of `src`.
template <class T>
void Duplicate(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count, CUBEKIT_CALLER) {
    CUBEKIT_REQUIRE_TYPE(Duplicate, (T), false, true);
    using Unit = std::conditional_t<emu::kBitsOf<T> == 4, uint8_t, T>;
    emu::Elementwise fill = emu::AsBits(emu::ElementwiseOf("Duplicate", emu::VectorOp::Fill, emu::Coverage(count), site,
                                                           dst.template ReinterpretCast<Unit>()));
    fill.scalarAt = emu::OperandIn(emu::Space::Ub, src, "Duplicate", "src", site);
    Issue(fill, site);
}

}  // namespace AscendC
