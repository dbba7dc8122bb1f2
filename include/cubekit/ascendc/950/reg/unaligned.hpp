// The loads and stores at any address, and those through indices. The older names start with DataCopy.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/ascendc/950/reg/aligned.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses)
namespace AscendC::Reg {

template <class T = DefaultType, class U>
void Load(U& dst, __ubuf__ T* srcAddr, CUBEKIT_CALLER) {
    emu::LoadUnaligned(CUBEKIT_AT(Load, srcAddr), dst.reg, emu::kLanesOf<U>, nullptr, 0);
}

template <class T = DefaultType, class U>
void Store(__ubuf__ T* dstAddr, U& src, uint32_t count = emu::kLanesOf<U>.Count(), CUBEKIT_CALLER) {
    emu::StoreUnaligned(CUBEKIT_AT(Store, dstAddr), src.reg, emu::kLanesOf<U>, nullptr, uint64_t{count} * sizeof(T));
}

#define CUBEKIT_ROW(Name, Pre)                                                                                       \
    template <class T>                                                                                               \
    void Pre(UnalignReg& ureg, __ubuf__ T* srcAddr, CUBEKIT_CALLER) {                                                \
        emu::PrimeCarry(CUBEKIT_AT(Pre, srcAddr), ureg);                                                             \
    }                                                                                                                \
    template <class T>                                                                                               \
    void Pre(UnalignReg& ureg, __ubuf__ T* srcAddr, const AddrReg& offset, CUBEKIT_CALLER) {                         \
        emu::PrimeCarry(CUBEKIT_AT_OFFSET(Pre, srcAddr, offset), ureg);                                              \
    }                                                                                                                \
    template <class T = DefaultType, class U>                                                                        \
    void Name(U& dst, UnalignReg& ureg, __ubuf__ T* srcAddr, CUBEKIT_CALLER) {                                       \
        emu::LoadUnaligned(CUBEKIT_AT(Name, srcAddr), dst.reg, emu::kLanesOf<U>, &ureg,                              \
                           uint64_t{emu::kRegisterBytes} * U::REG_NUM);                                              \
    }                                                                                                                \
    template <class T = DefaultType, PostLiteral kPost = PostLiteral::POST_MODE_UPDATE, class U>                     \
    void Name(U& dst, UnalignReg& ureg, __ubuf__ T*& srcAddr, uint32_t stride, CUBEKIT_CALLER) {                     \
        static_assert(kPost == PostLiteral::POST_MODE_UPDATE, #Name " has only POST_MODE_UPDATE");                   \
        emu::LoadUnaligned(CUBEKIT_AT_STEP(Name, srcAddr, stride, sizeof(T)), dst.reg, emu::kLanesOf<U>, &ureg,      \
                           uint64_t{stride} * sizeof(T));                                                            \
    }                                                                                                                \
    template <class T = DefaultType, class U>                                                                        \
    void Name(U& dst, UnalignReg& ureg, __ubuf__ T*& srcAddr, const AddrReg& offset, uint32_t inc, CUBEKIT_CALLER) { \
        emu::ExpectRange(site, #Name, "inc", inc, 0, 0);                                                             \
        emu::LoadUnaligned(CUBEKIT_AT_OFFSET(Name, srcAddr, offset), dst.reg, emu::kLanesOf<U>, &ureg,               \
                           emu::kRegisterBytes);                                                                     \
    }
CUBEKIT_ROW(LoadUnAlign, LoadUnAlignPre)
CUBEKIT_ROW(DataCopyUnAlign, DataCopyUnAlignPre)
#undef CUBEKIT_ROW

// The forms take their count from an argument, store a whole register and move an address register past it, take the
// count of a Squeeze, or store the bit of each lane of a mask.
#define CUBEKIT_ROW(Name, Post)                                                                                      \
    template <class T = DefaultType, PostLiteral kPost = PostLiteral::POST_MODE_UPDATE, class U>                     \
    void Name(__ubuf__ T*& dstAddr, U& src, UnalignReg& ureg, uint32_t count, CUBEKIT_CALLER) {                      \
        static_assert(kPost == PostLiteral::POST_MODE_UPDATE, #Name " with a count has only POST_MODE_UPDATE");      \
        emu::StoreUnaligned(CUBEKIT_AT_STEP(Name, dstAddr, count, sizeof(T)), src.reg, emu::kLanesOf<U>, &ureg,      \
                            uint64_t{count} * sizeof(T));                                                            \
    }                                                                                                                \
    template <class T, PostLiteral kPost = PostLiteral::POST_MODE_UPDATE>                                            \
    void Post(__ubuf__ T*& dstAddr, UnalignReg& ureg, int32_t stride, CUBEKIT_CALLER) {                              \
        emu::FlushCarry(CUBEKIT_AT_STEP(Post, dstAddr, stride, sizeof(T)), ureg);                                    \
    }                                                                                                                \
    template <class T = DefaultType, PostLiteral kPost = PostLiteral::POST_MODE_UPDATE, class U>                     \
    void Name(__ubuf__ T*& dstAddr, U& src, UnalignReg& ureg, AddrReg& offset, CUBEKIT_CALLER) {                     \
        emu::StoreUnaligned(CUBEKIT_AT_OFFSET(Name, dstAddr, offset), src.reg, emu::kLanesOf<U>, &ureg,              \
                            emu::kRegisterBytes);                                                                    \
        offset.bytes += kPost == PostLiteral::POST_MODE_UPDATE ? int32_t{emu::kRegisterBytes} : 0;                   \
    }                                                                                                                \
    template <class T>                                                                                               \
    void Post(__ubuf__ T*& dstAddr, UnalignReg& ureg, const AddrReg& offset, CUBEKIT_CALLER) {                       \
        emu::FlushCarry(CUBEKIT_AT_OFFSET(Post, dstAddr, offset), ureg);                                             \
    }                                                                                                                \
    template <class T = DefaultType, PostLiteral kPost = PostLiteral::POST_MODE_UPDATE, class U,                     \
              std::enable_if_t<emu::kIsRegTensor<U>, int> = 0>                                                       \
    void Name(__ubuf__ T* dstAddr, U& src, UnalignReg& ureg, CUBEKIT_CALLER) {                                       \
        emu::StoreSqueezed(CUBEKIT_AT(Name, dstAddr), src.reg[0], ureg, kPost == PostLiteral::POST_MODE_UPDATE);     \
    }                                                                                                                \
    template <class T>                                                                                               \
    void Post(__ubuf__ T* dstAddr, UnalignReg& ureg, CUBEKIT_CALLER) {                                               \
        emu::FlushCarry({#Post, reinterpret_cast<uint64_t>(dstAddr) + emu::State().squeezed.end, site}, ureg);       \
    }                                                                                                                \
    template <class T>                                                                                               \
    void Name(__ubuf__ T*& dstAddr, const MaskReg& mask, UnalignReg& ureg, CUBEKIT_CALLER) {                         \
        static_assert(sizeof(T) == 2 || sizeof(T) == 4, #Name " of a mask takes types of 16 or 32 bits");            \
        constexpr PostLiteral kPost = PostLiteral::POST_MODE_UPDATE;                                                 \
        emu::StoreMask(CUBEKIT_AT_STEP(Name, dstAddr, 1, cubekit::kBlockBytes / sizeof(T)), mask, sizeof(T), &ureg); \
    }
CUBEKIT_ROW(StoreUnAlign, StoreUnAlignPost)
CUBEKIT_ROW(DataCopyUnAlign, DataCopyUnAlignPost)
#undef CUBEKIT_ROW

// Indices count elements, and the offsets of blocks bytes. An element of 8 bits has a lane of 16.
#define CUBEKIT_ROW(Gather, GatherB, Scatter)                                                                          \
    template <class T0 = DefaultType, class T1, class T2 = DefaultType, class S, class V>                              \
    void Gather(S& dst, __ubuf__ T1* baseAddr, V& index, const MaskReg& mask, CUBEKIT_CALLER) {                        \
        constexpr emu::LaneType kLanes = sizeof(T1) == 1 ? emu::LaneTypeOf<uint16_t>() : emu::kLanesOf<S>;             \
        static_assert(                                                                                                 \
            emu::kLanesOf<V>.Count() == kLanes.Count() || (sizeof(T1) == 8 && emu::kLanesOf<V>.Width() == 4),          \
            #Gather " takes one index for each lane");                                                                 \
        emu::GatherLanes(CUBEKIT_AT(Gather, baseAddr), dst.reg, kLanes,                                                \
                         {index.reg, emu::kLanesOf<V>, sizeof(T1), &mask});                                            \
    }                                                                                                                  \
    template <class T = DefaultType, class U, class S>                                                                 \
    void GatherB(U& dst, __ubuf__ T* baseAddr, S& index, const MaskReg& mask, CUBEKIT_CALLER) {                        \
        static_assert(sizeof(typename S::ActualT) == 4, #GatherB " takes offsets of uint32_t");                        \
        emu::LoadBlocks(CUBEKIT_AT(GatherB, baseAddr), dst.reg[0], sizeof(T), mask, 1, index.reg);                     \
    }                                                                                                                  \
    template <class T = DefaultType, class U = DefaultType, class S, class V>                                          \
    void Scatter(__ubuf__ T* baseAddr, S& src, V& index, const MaskReg& mask, CUBEKIT_CALLER) {                        \
        constexpr emu::LaneType kLanes = sizeof(T) == 1 ? emu::LaneTypeOf<uint16_t>() : emu::kLanesOf<S>;              \
        static_assert(emu::kLanesOf<V>.Count() == kLanes.Count() || (sizeof(T) == 8 && emu::kLanesOf<V>.Width() == 4), \
                      #Scatter " takes one index for each lane");                                                      \
        emu::ScatterLanes(CUBEKIT_AT(Scatter, baseAddr), src.reg, kLanes,                                              \
                          {index.reg, emu::kLanesOf<V>, sizeof(T), &mask});                                            \
    }
CUBEKIT_ROW(Gather, GatherB, Scatter)
CUBEKIT_ROW(DataCopyGather, DataCopyGatherB, DataCopyScatter)
#undef CUBEKIT_ROW

}  // namespace AscendC::Reg
// NOLINTEND(bugprone-macro-parentheses)
