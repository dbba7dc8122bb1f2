// The calls on whole tensors that only the 950 has. Each takes a count.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/ascendc/emulated/vector_arithmetic.hpp"
#include "cubekit/ascendc/emulated/vector_cast.hpp"
#include "cubekit/ascendc/emulated/vector_move.hpp"
#include "cubekit/emu/isa/vector_pairs.hpp"

namespace cubekit::detail::emu {

template <class T>
TwoResults TwoResultsOf(const char* name, TwoResults::Kind kind, const AscendC::LocalTensor<T>& dst0,
                        const AscendC::LocalTensor<T>& dst1, const AscendC::LocalTensor<T>& src0,
                        const AscendC::LocalTensor<T>& src1, int64_t count, Site site) {
    NoteUnit<kUsesVector, T>();
    RequireRange(site, name, "count", count, 0, INT32_MAX);
    const auto inUb = [&](const auto& tensor, const char* role) {
        return OperandIn(Space::Ub, tensor, name, role, site);
    };
    return {name,
            kind,
            TypeOf<T>(),
            static_cast<uint32_t>(count),
            {inUb(dst0, "dst0"), inUb(dst1, "dst1")},
            {inUb(src0, "src0"), inUb(src1, "src1")}};
}

}  // namespace cubekit::detail::emu

namespace AscendC {

template <class T>
void Neg(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, CUBEKIT_CALLER) {
    CUBEKIT_REQUIRE_TYPE(Neg, (T), false, true);
    Issue(emu::ElementwiseOf("Neg", emu::VectorOp::Neg, emu::Coverage(count), site, dst, src), site);
}

/// The magnitudes of complex numbers.
template <class T, class U, std::enable_if_t<emu::kIsComplex<U>, int> = 0>
void Abs(const LocalTensor<T>& dst, const LocalTensor<U>& src, int32_t count, CUBEKIT_CALLER) {
    CUBEKIT_REQUIRE_TYPE(Abs, (T, U), false, true);
    Issue(emu::ElementwiseOf("Abs", emu::VectorOp::Abs, emu::Coverage(count), site, dst, src), site);
}

/// Rounds to whole numbers, and keeps the type.
template <class T, RoundMode kMode>
void Truncate(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, CUBEKIT_CALLER) {
    CUBEKIT_REQUIRE_TYPE(Truncate, (T), false, true);
    static_assert(kMode >= RoundMode::CAST_RINT && kMode <= RoundMode::CAST_TRUNC,
                  "Truncate takes CAST_RINT, CAST_FLOOR, CAST_CEIL, CAST_ROUND or CAST_TRUNC");
    emu::Elementwise cast = emu::ElementwiseOf("Truncate", emu::VectorOp::Cast, emu::Coverage(count), site, dst, src);
    cast.rounding = static_cast<emu::Rounding>(kMode);
    Issue(cast, site);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define CUBEKIT_BINARY(Name, Op, Types, Source)                                                                 \
    template <CUBEKIT_UNWRAP Types>                                                                             \
    void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src0, const LocalTensor<Source>& src1,      \
              uint32_t count, CUBEKIT_CALLER) {                                                                 \
        CUBEKIT_REQUIRE_TYPE(Name, (T, Source), false, true);                                                   \
        Issue(emu::ElementwiseOf(#Name, emu::VectorOp::Op, emu::Coverage(count), site, dst, src0, src1), site); \
    }
CUBEKIT_BINARY(Prelu, LeakyRelu, (class T), T)
CUBEKIT_BINARY(AbsSub, AbsSub, (class T), T)
CUBEKIT_BINARY(FusedAbsSub, AbsSub, (class T), T)
CUBEKIT_BINARY(ExpSub, ExpSub, (class T, class U), U)
CUBEKIT_BINARY(FusedExpSub, ExpSub, (class T, class U), U)
#undef CUBEKIT_BINARY

/// Each element has its own distance.
#define CUBEKIT_SHIFT(Name)                                                                                       \
    template <class T, class U>                                                                                   \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<U>& src1, int32_t count,   \
              CUBEKIT_CALLER) {                                                                                   \
        CUBEKIT_REQUIRE_TYPE(Name, (T), false, true);                                                             \
        static_assert(std::is_same_v<std::make_signed_t<PrimT<T>>, PrimT<U>>,                                     \
                      "the distances are signed, and as wide as the elements");                                   \
        Issue(emu::ElementwiseOf(#Name, emu::VectorOp::Name, emu::Coverage(count), site, dst, src0, src1), site); \
    }
CUBEKIT_SHIFT(ShiftLeft)
CUBEKIT_SHIFT(ShiftRight)
#undef CUBEKIT_SHIFT

#define CUBEKIT_TWO_RESULTS(Name, KIND, Count, multiple)                                                         \
    template <class T>                                                                                           \
    void Name(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src0,                \
              const LocalTensor<T>& src1, Count count, CUBEKIT_CALLER) {                                         \
        CUBEKIT_REQUIRE_TYPE(Name, (T), false, true);                                                            \
        emu::ExpectMultiple(site, #Name, "count", count, multiple);                                              \
        Issue(emu::TwoResultsOf(#Name, emu::TwoResults::Kind::KIND, dst0, dst1, src0, src1, count, site), site); \
    }
CUBEKIT_TWO_RESULTS(Mull, WideProduct, uint32_t, 1)
CUBEKIT_TWO_RESULTS(Interleave, Interleave, int32_t, 2)
CUBEKIT_TWO_RESULTS(DeInterleave, DeInterleave, int32_t, 2)
#undef CUBEKIT_TWO_RESULTS
// NOLINTEND(bugprone-macro-parentheses)

template <class T>
void DeInterleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src, int32_t srcCount,
                  CUBEKIT_CALLER) {
    CUBEKIT_REQUIRE_TYPE(DeInterleave, (T), false, true);
    emu::ExpectMultiple(site, "DeInterleave", "srcCount", srcCount, 2);
    emu::TwoResults split = emu::TwoResultsOf("DeInterleave", emu::TwoResults::Kind::DeInterleave, dst0, dst1, src, src,
                                              srcCount / 2, site);
    split.src[1] = split.src[0].At(int64_t{split.count} * emu::kBytesOf<T>);
    split.hasOneSource = true;
    Issue(split, site);
}

/// Of a 4-bit type, the count is of pairs.
template <class T, bool isSetMask = true>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, CUBEKIT_CALLER) {
    CUBEKIT_REQUIRE_TYPE(Copy, (T), false, true);
    using Unit = std::conditional_t<emu::kBitsOf<T> == 4, uint8_t, T>;
    const emu::Coverage coverage(count, isSetMask);
    Issue(emu::ElementwiseOf("Copy", emu::VectorOp::Move, coverage, site, dst.template ReinterpretCast<Unit>(),
                             src.template ReinterpretCast<Unit>()),
          site);
}

}  // namespace AscendC
