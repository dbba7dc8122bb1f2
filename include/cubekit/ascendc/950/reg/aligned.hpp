// LoadAlign and StoreAlign, with their address registers. DataCopy is the older name of both.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/950/reg/registers.hpp"

namespace cubekit::detail::emu::lanes {

using Kind = Distribution::Kind;

constexpr Distribution DistributionOf(AscendC::Reg::LoadDist dist) {
    using AscendC::Reg::LoadDist;
    switch (dist) {
        case LoadDist::DIST_NORM: return {Kind::Plain};
        case LoadDist::DIST_BRC_B8: return {Kind::Repeated, 1, 256};
        case LoadDist::DIST_BRC_B16: return {Kind::Repeated, 2, 128};
        case LoadDist::DIST_BRC_B32: return {Kind::Repeated, 4, 64};
        case LoadDist::DIST_US_B8: return {Kind::Repeated, 1, 2};
        case LoadDist::DIST_US_B16: return {Kind::Repeated, 2, 2};
        case LoadDist::DIST_E2B_B16: return {Kind::Repeated, 2, 16};
        case LoadDist::DIST_E2B_B32: return {Kind::Repeated, 4, 8};
        case LoadDist::DIST_DS_B8: return {Kind::Thinned, 1};
        case LoadDist::DIST_DS_B16: return {Kind::Thinned, 2};
        case LoadDist::DIST_UNPACK_B8: return {Kind::Padded, 1, 2};
        case LoadDist::DIST_UNPACK_B16: return {Kind::Padded, 2, 2};
        case LoadDist::DIST_UNPACK_B32: return {Kind::Padded, 4, 2};
        case LoadDist::DIST_UNPACK4_B8: return {Kind::Padded, 1, 4};
        case LoadDist::DIST_BLK: return {Kind::Block};
        case LoadDist::DIST_DINTLV_B8: return {Kind::Alternating, 1};
        case LoadDist::DIST_DINTLV_B16: return {Kind::Alternating, 2};
        case LoadDist::DIST_DINTLV_B32: return {Kind::Alternating, 4};
        default: return {};
    }
}

constexpr Distribution DistributionOf(AscendC::Reg::StoreDist dist) {
    using AscendC::Reg::StoreDist;
    switch (dist) {
        case StoreDist::DIST_NORM:
        case StoreDist::DIST_NORM_B8: return {Kind::Plain, 1};
        case StoreDist::DIST_NORM_B16: return {Kind::Plain, 2};
        case StoreDist::DIST_NORM_B32: return {Kind::Plain, 4};
        case StoreDist::DIST_FIRST_ELEMENT_B8: return {Kind::Repeated, 1, 256};
        case StoreDist::DIST_FIRST_ELEMENT_B16: return {Kind::Repeated, 2, 128};
        case StoreDist::DIST_FIRST_ELEMENT_B32: return {Kind::Repeated, 4, 64};
        case StoreDist::DIST_PACK_B16: return {Kind::Padded, 1, 2};
        case StoreDist::DIST_PACK_B32: return {Kind::Padded, 2, 2};
        case StoreDist::DIST_PACK_B64: return {Kind::Padded, 4, 2};
        case StoreDist::DIST_PACK4_B32: return {Kind::Padded, 1, 4};
        case StoreDist::DIST_INTLV_B8: return {Kind::Alternating, 1};
        case StoreDist::DIST_INTLV_B16: return {Kind::Alternating, 2};
        case StoreDist::DIST_INTLV_B32: return {Kind::Alternating, 4};
        default: return {};
    }
}

/// For a call with `kRegisters` registers of type `U`. A pair takes the halves of its elements in turn.
template <auto kDist, class U, int kRegisters>
constexpr Distribution CheckedDistribution() {
    constexpr Distribution kGiven = DistributionOf(kDist);
    constexpr auto kWidth = static_cast<uint8_t>(kLanesOf<U>.Width());
    static_assert(kGiven.kind != Kind::Unknown,
                  "this distribution is not emulated: the reference does not describe it");
    static_assert((kGiven.kind == Kind::Alternating) == (kRegisters == 2),
                  "the DINTLV and INTLV distributions take two registers, and the others one");
    static_assert(U::REG_NUM == 1 || kGiven.kind == Kind::Plain, "RegTraitNumTwo has only DIST_NORM");
    if (U::REG_NUM == 2 || kDist == decltype(kDist)::DIST_NORM) {
        return {U::REG_NUM == 2 ? Kind::Alternating : Kind::Plain, kWidth};
    }
    return kGiven;
}

template <auto kDist, class U, int kRegisters = 1>
inline constexpr Distribution kDistribution = CheckedDistribution<kDist, U, kRegisters>();

template <AscendC::Reg::MaskDist kDist>
inline constexpr uint32_t kMaskBytes = kDist == AscendC::Reg::MaskDist::DIST_NORM ? 32
                                       : kDist == AscendC::Reg::MaskDist::DIST_US ? 16
                                                                                  : 64;

/// The address of an access with a post mode, which moves the pointer afterwards or else adds the offset first.
template <AscendC::Reg::PostLiteral kMode, class Pointer>
uint64_t Step(Pointer& pointer, int64_t bytes) {
    const auto address = reinterpret_cast<uint64_t>(pointer);
    const uint64_t moved = address + static_cast<uint64_t>(bytes);
    if constexpr (kMode == AscendC::Reg::PostLiteral::POST_MODE_UPDATE) {
        pointer = reinterpret_cast<Pointer>(moved);
    }
    return kMode == AscendC::Reg::PostLiteral::POST_MODE_UPDATE ? address : moved;
}

}  // namespace cubekit::detail::emu::lanes

// NOLINTBEGIN(bugprone-macro-parentheses)
// The first argument of a load or a store in the backend: at a pointer, at an offset from it, or with a post mode.
#define CUBEKIT_AT(Name, pointer) \
    { #Name, reinterpret_cast < uint64_t>(pointer), site }
#define CUBEKIT_AT_OFFSET(Name, pointer, offset) \
    { #Name, reinterpret_cast < uint64_t>(pointer) + static_cast < uint64_t>(offset.bytes), site }
#define CUBEKIT_AT_STEP(Name, pointer, count, unit) \
    { #Name, emu::lanes::Step < kPost>(pointer, static_cast <int64_t>(count) * int64_t{unit}), site }

namespace AscendC::Reg {

/// The offset is the sum of up to four products of a loop's index and a stride in elements.
template <class T>
AddrReg CreateAddrReg(uint16_t index0, uint32_t stride0, uint16_t index1 = 0, uint32_t stride1 = 0, uint16_t index2 = 0,
                      uint32_t stride2 = 0, uint16_t index3 = 0, uint32_t stride3 = 0) {
    const uint32_t elements = index0 * stride0 + index1 * stride1 + index2 * stride2 + index3 * stride3;
    return {static_cast<int32_t>(elements * uint32_t{sizeof(T)})};
}

#define CUBEKIT_SECOND(regTensor) (U::REG_NUM == 2 ? regTensor.reg + 1 : nullptr)

#define CUBEKIT_LOADS(Name)                                                                                          \
    template <class T = DefaultType, LoadDist kDist = LoadDist::DIST_NORM, class U>                                  \
    void Name(U& dst, __ubuf__ T* srcAddr, CUBEKIT_CALLER) {                                                         \
        emu::LoadRegister(CUBEKIT_AT(Name, srcAddr), dst.reg[0], CUBEKIT_SECOND(dst),                                \
                          emu::lanes::kDistribution<kDist, U>);                                                      \
    }                                                                                                                \
    template <class T = DefaultType, PostLiteral kPost, LoadDist kDist = LoadDist::DIST_NORM, class U>               \
    void Name(U& dst, __ubuf__ T*& srcAddr, int32_t stride, CUBEKIT_CALLER) {                                        \
        emu::LoadRegister(CUBEKIT_AT_STEP(Name, srcAddr, stride, sizeof(T)), dst.reg[0], CUBEKIT_SECOND(dst),        \
                          emu::lanes::kDistribution<kDist, U>);                                                      \
    }                                                                                                                \
    template <class T = DefaultType, LoadDist kDist = LoadDist::DIST_NORM, class U>                                  \
    void Name(U& dst, __ubuf__ T* srcAddr, AddrReg offset, CUBEKIT_CALLER) {                                         \
        emu::LoadRegister(CUBEKIT_AT_OFFSET(Name, srcAddr, offset), dst.reg[0], CUBEKIT_SECOND(dst),                 \
                          emu::lanes::kDistribution<kDist, U>);                                                      \
    }                                                                                                                \
    template <class T = DefaultType, LoadDist kDist, class U>                                                        \
    void Name(U& dst0, U& dst1, __ubuf__ T* srcAddr, CUBEKIT_CALLER) {                                               \
        emu::LoadRegister(CUBEKIT_AT(Name, srcAddr), dst0.reg[0], dst1.reg, emu::lanes::kDistribution<kDist, U, 2>); \
    }                                                                                                                \
    template <class T = DefaultType, PostLiteral kPost, LoadDist kDist, class U>                                     \
    void Name(U& dst0, U& dst1, __ubuf__ T*& srcAddr, int32_t stride, CUBEKIT_CALLER) {                              \
        emu::LoadRegister(CUBEKIT_AT_STEP(Name, srcAddr, stride, sizeof(T)), dst0.reg[0], dst1.reg,                  \
                          emu::lanes::kDistribution<kDist, U, 2>);                                                   \
    }                                                                                                                \
    template <class T = DefaultType, LoadDist kDist, class U>                                                        \
    void Name(U& dst0, U& dst1, __ubuf__ T* srcAddr, AddrReg offset, CUBEKIT_CALLER) {                               \
        emu::LoadRegister(CUBEKIT_AT_OFFSET(Name, srcAddr, offset), dst0.reg[0], dst1.reg,                           \
                          emu::lanes::kDistribution<kDist, U, 2>);                                                   \
    }                                                                                                                \
    template <class T = DefaultType, DataCopyMode kMode, class U>                                                    \
    void Name(U& dst, __ubuf__ T* srcAddr, uint32_t blockStride, const MaskReg& mask, CUBEKIT_CALLER) {              \
        emu::LoadBlocks(CUBEKIT_AT(Name, srcAddr), dst.reg[0], sizeof(T), mask, blockStride, nullptr);               \
    }                                                                                                                \
    template <class T = DefaultType, DataCopyMode kMode, PostLiteral kPost, class U>                                 \
    void Name(U& dst, __ubuf__ T*& srcAddr, uint32_t blockStride, uint32_t repeatStride, const MaskReg& mask,        \
              CUBEKIT_CALLER) {                                                                                      \
        emu::LoadBlocks(CUBEKIT_AT_STEP(Name, srcAddr, static_cast<int16_t>(repeatStride), cubekit::kBlockBytes),    \
                        dst.reg[0], sizeof(T), mask, blockStride, nullptr);                                          \
    }                                                                                                                \
    template <class T, MaskDist kDist = MaskDist::DIST_NORM>                                                         \
    void Name(MaskReg& mask, __ubuf__ T* srcAddr, CUBEKIT_CALLER) {                                                  \
        emu::LoadMask(CUBEKIT_AT(Name, srcAddr), mask, emu::lanes::kMaskBytes<kDist>);                               \
    }                                                                                                                \
    template <class T, PostLiteral kPost, MaskDist kDist = MaskDist::DIST_NORM>                                      \
    void Name(MaskReg& mask, __ubuf__ T*& srcAddr, int32_t bytes, CUBEKIT_CALLER) {                                  \
        emu::LoadMask(CUBEKIT_AT_STEP(Name, srcAddr, bytes, 1), mask, emu::lanes::kMaskBytes<kDist>);                \
    }                                                                                                                \
    template <class T, MaskDist kDist = MaskDist::DIST_NORM>                                                         \
    void Name(MaskReg& mask, __ubuf__ T* srcAddr, AddrReg offset, CUBEKIT_CALLER) {                                  \
        emu::LoadMask(CUBEKIT_AT_OFFSET(Name, srcAddr, offset), mask, emu::lanes::kMaskBytes<kDist>);                \
    }

// A store of two registers ignores its mask, as the reference says.
#define CUBEKIT_STORES(Name)                                                                                           \
    template <class T = DefaultType, StoreDist kDist = StoreDist::DIST_NORM, class U>                                  \
    void Name(__ubuf__ T* dstAddr, U& src, const MaskReg& mask, CUBEKIT_CALLER) {                                      \
        emu::StoreRegister(CUBEKIT_AT(Name, dstAddr), src.reg[0], CUBEKIT_SECOND(src), &mask,                          \
                           emu::lanes::kDistribution<kDist, U>);                                                       \
    }                                                                                                                  \
    template <class T = DefaultType, PostLiteral kPost, StoreDist kDist = StoreDist::DIST_NORM, class U>               \
    void Name(__ubuf__ T*& dstAddr, U& src, int32_t stride, const MaskReg& mask, CUBEKIT_CALLER) {                     \
        emu::StoreRegister(CUBEKIT_AT_STEP(Name, dstAddr, stride, sizeof(T)), src.reg[0], CUBEKIT_SECOND(src), &mask,  \
                           emu::lanes::kDistribution<kDist, U>);                                                       \
    }                                                                                                                  \
    template <class T = DefaultType, StoreDist kDist = StoreDist::DIST_NORM, class U>                                  \
    void Name(__ubuf__ T* dstAddr, U& src, AddrReg offset, const MaskReg& mask, CUBEKIT_CALLER) {                      \
        emu::StoreRegister(CUBEKIT_AT_OFFSET(Name, dstAddr, offset), src.reg[0], CUBEKIT_SECOND(src), &mask,           \
                           emu::lanes::kDistribution<kDist, U>);                                                       \
    }                                                                                                                  \
    template <class T = DefaultType, StoreDist kDist, class U>                                                         \
    void Name(__ubuf__ T* dstAddr, U& src0, U& src1, const MaskReg& /*mask*/, CUBEKIT_CALLER) {                        \
        emu::StoreRegister(CUBEKIT_AT(Name, dstAddr), src0.reg[0], src1.reg, nullptr,                                  \
                           emu::lanes::kDistribution<kDist, U, 2>);                                                    \
    }                                                                                                                  \
    template <class T = DefaultType, StoreDist kDist, class U>                                                         \
    void Name(__ubuf__ T* dstAddr, U& src0, U& src1, AddrReg offset, const MaskReg& /*mask*/, CUBEKIT_CALLER) {        \
        emu::StoreRegister(CUBEKIT_AT_OFFSET(Name, dstAddr, offset), src0.reg[0], src1.reg, nullptr,                   \
                           emu::lanes::kDistribution<kDist, U, 2>);                                                    \
    }                                                                                                                  \
    template <class T = DefaultType, DataCopyMode kMode, class U>                                                      \
    void Name(__ubuf__ T* dstAddr, U& src, uint32_t blockStride, const MaskReg& mask, CUBEKIT_CALLER) {                \
        emu::StoreBlocks(CUBEKIT_AT(Name, dstAddr), src.reg[0], sizeof(T), mask, blockStride);                         \
    }                                                                                                                  \
    template <class T = DefaultType, DataCopyMode kMode, PostLiteral kPost, class U>                                   \
    void Name(__ubuf__ T*& dstAddr, U& src, uint32_t blockStride, uint32_t repeatStride, const MaskReg& mask,          \
              CUBEKIT_CALLER) {                                                                                        \
        emu::StoreBlocks(CUBEKIT_AT_STEP(Name, dstAddr, static_cast<int16_t>(repeatStride), cubekit::kBlockBytes),     \
                         src.reg[0], sizeof(T), mask, blockStride);                                                    \
    }                                                                                                                  \
    template <class T, MaskDist kDist = MaskDist::DIST_NORM>                                                           \
    void Name(__ubuf__ T* dstAddr, const MaskReg& mask, CUBEKIT_CALLER) {                                              \
        emu::StoreMask(CUBEKIT_AT(Name, dstAddr), mask, kDist == MaskDist::DIST_PACK ? 2 : 1, nullptr);                \
    }                                                                                                                  \
    template <class T, PostLiteral kPost, MaskDist kDist = MaskDist::DIST_NORM>                                        \
    void Name(__ubuf__ T*& dstAddr, const MaskReg& mask, int32_t bytes, CUBEKIT_CALLER) {                              \
        emu::StoreMask(CUBEKIT_AT_STEP(Name, dstAddr, bytes, 1), mask, kDist == MaskDist::DIST_PACK ? 2 : 1, nullptr); \
    }                                                                                                                  \
    template <class T, MaskDist kDist = MaskDist::DIST_NORM>                                                           \
    void Name(__ubuf__ T* dstAddr, const MaskReg& mask, AddrReg offset, CUBEKIT_CALLER) {                              \
        emu::StoreMask(CUBEKIT_AT_OFFSET(Name, dstAddr, offset), mask, kDist == MaskDist::DIST_PACK ? 2 : 1, nullptr); \
    }

CUBEKIT_LOADS(LoadAlign)
CUBEKIT_LOADS(DataCopy)
CUBEKIT_STORES(StoreAlign)
CUBEKIT_STORES(DataCopy)
#undef CUBEKIT_LOADS
#undef CUBEKIT_STORES
#undef CUBEKIT_SECOND

}  // namespace AscendC::Reg
// NOLINTEND(bugprone-macro-parentheses)
