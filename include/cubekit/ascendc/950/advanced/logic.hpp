// The 950's bitwise and logical calls, its tests of floats, Where and Clamp.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/ascendc/950/advanced/lane_call.hpp"

namespace cubekit::detail::emu::adv {

template <class T>
inline constexpr bool kIsInteger = takes::kAnd.Has<T>(true);
template <class T>
inline constexpr bool kIsNumber = takes::kMax.Has<T>(true);

/// The bits of a tensor or a scalar, as unsigned integers.
template <class T, class Given>
Source BitsOfSource(const Given& given) {
    if constexpr (kIsLocalTensor<Given>) {
        return SourceOf<T>(given).span.AsBits();
    } else {
        return static_cast<Number>(ToWord(static_cast<AscendC::PrimT<T>>(given)));
    }
}

/// Of LogicalAnds and LogicalOrs. `isScalar` says that a tensor gives only its first element.
template <class Given>
Source TruthOf(const Given& given, bool isScalar) {
    if constexpr (kIsLocalTensor<Given>) {
        static_assert(kIsNumber<typename Given::PrimType>, "a logical call takes bool, integers or floats");
        return isScalar ? Source(given).SharedBy(Grid::kAll, Grid::kAll) : Source(given);
    } else {
        return ExactOf(given);
    }
}

constexpr uint64_t Word(Number bits) { return static_cast<uint64_t>(bits); }

inline constexpr Kernel kBitwiseNot = CUBEKIT_KERNEL_OF(1, ~Word(x[0]));
inline constexpr Kernel kBitwiseAnd = CUBEKIT_KERNEL_OF(1, Word(x[0]) & Word(x[1]));
inline constexpr Kernel kBitwiseOr = CUBEKIT_KERNEL_OF(1, Word(x[0]) | Word(x[1]));
inline constexpr Kernel kBitwiseXor = CUBEKIT_KERNEL_OF(1, Word(x[0]) ^ Word(x[1]));
inline constexpr Kernel kLogicalNot = CUBEKIT_KERNEL_OF(2, x[0] == 0);
inline constexpr Kernel kLogicalAnd = CUBEKIT_KERNEL_OF(4, x[0] != 0 && x[1] != 0);
inline constexpr Kernel kLogicalOr = CUBEKIT_KERNEL_OF(4, x[0] != 0 || x[1] != 0);
inline constexpr Kernel kLogicalXor = CUBEKIT_KERNEL_OF(4, (x[0] != 0) != (x[1] != 0));
inline constexpr Kernel kIsNan = CUBEKIT_KERNEL_OF(2, __builtin_isnan(x[0]) != 0);
inline constexpr Kernel kIsInf = CUBEKIT_KERNEL_OF(3, __builtin_isinf(x[0]) != 0);
inline constexpr Kernel kIsFinite = CUBEKIT_KERNEL_OF(3, __builtin_isfinite(x[0]) != 0);
inline constexpr Kernel kWhere = CUBEKIT_KERNEL_OF(2, x[0] != 0 ? x[1] : x[2]);
/// A NaN passes, and where the limits cross, the upper one wins.
inline constexpr Kernel kClamp = CUBEKIT_KERNEL_OF(2, (x[0] < x[1] ? x[1] : x[0]) > x[2] ? x[2]
                                                      : x[0] < x[1]                      ? x[1]
                                                                                         : x[0]);

}  // namespace cubekit::detail::emu::adv

namespace AscendC {

// NOLINTBEGIN(bugprone-macro-parentheses)
#define CUBEKIT_CONFIG(Name, NAME) const Name##Config& config = DEFAULT_##NAME##_CONFIG
#define CUBEKIT_COUNT uint32_t count, CUBEKIT_CALLER
#define CUBEKIT_ONE_SOURCE(U) const LocalTensor<T>&dst, const LocalTensor<U>&src0
#define CUBEKIT_TWO_SOURCES(U) CUBEKIT_ONE_SOURCE(U), const LocalTensor<U>& src1

/// The rest are the sources.
#define CUBEKIT_BITWISE(Name, NAME, SOURCES, ...)                                                            \
    CUBEKIT_RESERVED_CONFIG(Name, NAME)                                                                      \
    CUBEKIT_PLAIN_CALL(Name, (CUBEKIT_CONFIG(Name, NAME), class T), (CUBEKIT_##SOURCES(T), CUBEKIT_COUNT), { \
        CUBEKIT_TENSORS(dst, __VA_ARGS__);                                                                   \
        static_assert(emu::adv::kIsInteger<T>, #Name " takes integers");                                     \
        [&](const auto&... sources) {                                                                        \
            MapLanes(steps, emu::adv::k##Name, count, emu::adv::Span(dst).AsBits(),                          \
                     {emu::adv::Span(sources).AsBits()...});                                                 \
        }(__VA_ARGS__);                                                                                      \
    })
CUBEKIT_BITWISE(BitwiseNot, BITWISE_NOT, ONE_SOURCE, src0)
CUBEKIT_BITWISE(BitwiseAnd, BITWISE_AND, TWO_SOURCES, src0, src1)
CUBEKIT_BITWISE(BitwiseOr, BITWISE_OR, TWO_SOURCES, src0, src1)
CUBEKIT_BITWISE(BitwiseXor, BITWISE_XOR, TWO_SOURCES, src0, src1)

#define CUBEKIT_LOGICAL(Name, NAME, SOURCES, ...)                                                                     \
    CUBEKIT_RESERVED_CONFIG(Name, NAME)                                                                               \
    CUBEKIT_PLAIN_CALL(Name, (CUBEKIT_CONFIG(Name, NAME), class T, class U), (CUBEKIT_##SOURCES(U), CUBEKIT_COUNT), { \
        CUBEKIT_TENSORS(dst, __VA_ARGS__);                                                                            \
        static_assert(emu::kIsOneOf<T, bool> && emu::adv::kIsNumber<U>, #Name " turns bool or numbers into bool");    \
        MapLanes(steps, emu::adv::k##Name, count, dst, {__VA_ARGS__});                                                \
    })
CUBEKIT_LOGICAL(LogicalNot, LOGICAL_NOT, ONE_SOURCE, src0)
CUBEKIT_LOGICAL(LogicalAnd, LOGICAL_AND, TWO_SOURCES, src0, src1)
CUBEKIT_LOGICAL(LogicalOr, LOGICAL_OR, TWO_SOURCES, src0, src1)
CUBEKIT_LOGICAL(LogicalXor, LOGICAL_XOR, TWO_SOURCES, src0, src1)

#define CUBEKIT_WITH_SCALAR(Name, NAME, Op)                                                                      \
    struct Name##Config {                                                                                        \
        bool isReuseSource;                                                                                      \
        int8_t scalarTensorIndex; /* Which of two tensors gives only its first element. */                       \
    };                                                                                                           \
    inline constexpr Name##Config DEFAULT_##NAME##_CONFIG{false, 1};                                             \
    CUBEKIT_PLAIN_CALL(Name, (CUBEKIT_CONFIG(Name, NAME), class T, class Left, class Right),                     \
                       (const LocalTensor<T>& dst, const Left& src0, const Right& src1, CUBEKIT_COUNT), {        \
                           CUBEKIT_TENSORS(dst, src0, src1);                                                     \
                           static_assert(emu::kIsOneOf<T, bool>, #Name " gives bool");                           \
                           static_assert(emu::kIsLocalTensor<Left> || emu::kIsLocalTensor<Right>,                \
                                         "one of the sources must be a tensor");                                 \
                           constexpr bool kAreTensors = emu::kIsLocalTensor<Left> && emu::kIsLocalTensor<Right>; \
                           MapLanes(steps, emu::adv::k##Op, count, dst,                                          \
                                    {emu::adv::TruthOf(src0, kAreTensors && config.scalarTensorIndex == 0),      \
                                     emu::adv::TruthOf(src1, kAreTensors && config.scalarTensorIndex != 0)});    \
                       })
CUBEKIT_WITH_SCALAR(LogicalAnds, LOGICAL_ANDS, LogicalAnd)
CUBEKIT_WITH_SCALAR(LogicalOrs, LOGICAL_ORS, LogicalOr)

#define CUBEKIT_TEST(Name, NAME)                                                                        \
    CUBEKIT_RESERVED_CONFIG(Name, NAME)                                                                 \
    CUBEKIT_ADVANCED_CALL(Name, (CUBEKIT_CONFIG(Name, NAME), class T, class U),                         \
                          (const LocalTensor<T>& dst, const LocalTensor<U>& src), (CUBEKIT_COUNT), {    \
                              CUBEKIT_TENSORS(dst, src);                                                \
                              static_assert(emu::kIsFloat<U> && emu::kIsOneOf<T, bool, U>,              \
                                            #Name " takes half or float, and gives that type or bool"); \
                              MapLanes(steps, emu::adv::k##Name, count, dst, {src});                    \
                          })
CUBEKIT_TEST(IsNan, IS_NAN)
CUBEKIT_TEST(IsInf, IS_INF)

CUBEKIT_PLAIN_CALL(IsFinite, (class T, class U), (const LocalTensor<U>& dst, const LocalTensor<T>& src, CUBEKIT_COUNT),
                   {
                       CUBEKIT_TENSORS(dst, src);
                       static_assert(emu::kIsOneOf<T, half, bfloat16_t, float> && emu::kIsOneOf<U, bool, T>,
                                     "IsFinite takes half, bfloat16_t or float, and gives that type or bool");
                       MapLanes(steps, emu::adv::kIsFinite, count, dst, {src});
                   })

CUBEKIT_PLAIN_CALL(Where, (class T, class Left, class Right, class V),
                   (const LocalTensor<T>& dst, const Left& src0, const Right& src1, const LocalTensor<V>& condition,
                    CUBEKIT_COUNT),
                   {
                       CUBEKIT_TENSORS(dst, src0, src1, condition);
                       static_assert(emu::adv::kIsNumber<T> && emu::kIsOneOf<V, bool>,
                                     "Where chooses bool or numbers by a tensor of bool");
                       emu::LaneFunction choice =
                           LanesOf(steps, emu::adv::kWhere, count, emu::adv::Span(dst).AsBits(),
                                   {condition, emu::adv::BitsOfSource<T>(src0), emu::adv::BitsOfSource<T>(src1)});
                       choice.chooses = true;
                       steps.Run(choice);
                   })

CUBEKIT_RESERVED_CONFIG(Clamp, CLAMP)
CUBEKIT_PLAIN_CALL(
    Clamp, (CUBEKIT_CONFIG(Clamp, CLAMP), class T, class Low, class High),
    (const LocalTensor<T>& dst, const LocalTensor<T>& src, const Low& min, const High& max, CUBEKIT_COUNT), {
        CUBEKIT_TENSORS(dst, src, min, max);
        static_assert(emu::adv::kIsNumber<T>, "Clamp takes integers, half, bfloat16_t or float");
        MapLanes(steps, emu::adv::kClamp, count, dst, {src, emu::adv::SourceOf<T>(min), emu::adv::SourceOf<T>(max)});
    })
// NOLINTEND(bugprone-macro-parentheses)

#undef CUBEKIT_TEST
#undef CUBEKIT_WITH_SCALAR
#undef CUBEKIT_LOGICAL
#undef CUBEKIT_BITWISE
#undef CUBEKIT_TWO_SOURCES
#undef CUBEKIT_ONE_SOURCE
#undef CUBEKIT_COUNT
#undef CUBEKIT_CONFIG

}  // namespace AscendC
