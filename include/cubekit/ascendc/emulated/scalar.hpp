// The scalar unit's own calls: its cache, its bit counts and conversions, and small helpers.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/ascendc/emulated/sync.hpp"
#include "cubekit/ascendc/emulated/tensor.hpp"
#include "cubekit/base/integer.hpp"

// Hints: the first for the instruction cache, and the second for the operator's build.
#define PRELOAD(length) ::AscendC::ICachePreLoad(length)
#define ENABLE_DETERMINISTIC() static_cast<void>(0)

#ifndef likely
#define likely(condition) __builtin_expect(static_cast<bool>(condition), 1)
#define unlikely(condition) __builtin_expect(static_cast<bool>(condition), 0)
#endif

namespace AscendC {

enum class CacheLine { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };
enum class MemDsbT { ALL, DDR, UB, SEQ };

/// Emulated scalar accesses go straight to memory, and the checker reports where the chip's cache would differ. A loop
/// that cleans a line and reads it through a raw pointer is polling, and this call is where the core can sleep.
template <class T, CacheLine kLines, DcciDst kDestination = DcciDst::CACHELINE_OUT>
void DataCacheCleanAndInvalid(const GlobalTensor<T>& tensor, CUBEKIT_CALLER) {
    if (kDestination != DcciDst::CACHELINE_UB) {
        emu::CleanCache(reinterpret_cast<uint64_t>(tensor.GetPhyAddr()), kLines == CacheLine::ENTIRE_DATA_CACHE, site);
    }
}

/// Scalar accesses to UB are taken to pass no cache, so there is nothing to write back.
template <class T, CacheLine kLines, DcciDst kDestination>
void DataCacheCleanAndInvalid(const LocalTensor<T>& /*tensor*/, CUBEKIT_CALLER) {
    if (kLines == CacheLine::ENTIRE_DATA_CACHE) {
        DataCacheCleanAndInvalid<T, kLines, kDestination>(GlobalTensor<T>(), site);
    }
}

template <class T>
T ReadGmByPassDCache(const __gm__ T* address, CUBEKIT_CALLER) {
    return emu::ScalarView<T>{emu::GlobalOperand(address), 0, true}.Load("ReadGmByPassDCache", site);
}

template <class T>
void WriteGmByPassDCache(__gm__ T* address, cubekit::detail::Same<T> value, CUBEKIT_CALLER) {
    emu::ScalarView<T>{emu::GlobalOperand(address), 0, true}.Store("WriteGmByPassDCache", value, site);
}

/// The checker takes it to complete all of the scalar unit's accesses, whichever memory is named.
template <MemDsbT kMemory>
void DataSyncBarrier(CUBEKIT_CALLER) {
    emu::Require(&emu::Isa::scalarBarrier, site, "DataSyncBarrier");
    emu::IssueBarrier(emu::Pipe::S, site);
}

// Hints, which change time on the chip and no value.
template <class T>
void DataCachePreload(const GlobalTensor<uint64_t>& /*tensor*/, T /*offset*/) {}
inline void ICachePreLoad(int64_t /*length*/) {}
inline void PreLoad(int64_t /*length*/) {}
inline int64_t GetICachePreloadStatus() { return 0; }
template <pipe_t kVectorPipe = PIPE_MTE3, pipe_t kCubePipe = PIPE_FIX, bool kForce = false>
void SetNextTaskStart() {}
template <bool kForce = false>
void WaitPreTaskEnd() {}

/// A clock that only goes forward: the instructions that this core has issued.
inline int64_t GetSystemCycle() { return static_cast<int64_t>(++emu::State().issued); }

template <int kBit>
int64_t GetBitCount(uint64_t value) {
    return __builtin_popcountll(kBit != 0 ? value : ~value);
}

/// The lowest bit of that value, or -1.
template <int kBit>
int64_t GetSFFValue(uint64_t value) {
    return __builtin_ffsll(static_cast<int64_t>(kBit != 0 ? value : ~value)) - 1;
}

inline int64_t CountLeadingZero(uint64_t value) { return value == 0 ? 64 : __builtin_clzll(value); }
inline int64_t CountBitsCntSameAsSignBit(int64_t value) {
    return value == 0 || value == -1 ? -1 : __builtin_clrsbll(value);
}

// Their older names.
template <int kBit>
int64_t ScalarGetCountOfValue(uint64_t value) {
    return GetBitCount<kBit>(value);
}
template <int kBit>
int64_t ScalarGetSFFValue(uint64_t value) {
    return GetSFFValue<kBit>(value);
}
inline int64_t ScalarCountLeadingZero(uint64_t value) { return CountLeadingZero(value); }

inline float ToFloat(const bfloat16_t& value) { return value; }
inline bfloat16_t ToBfloat16(const float& value) { return value; }

constexpr uint32_t DivCeil(uint32_t a, uint32_t b) { return cubekit::detail::CeilDiv(a, b); }
constexpr uint32_t Ceil(uint32_t a, uint32_t b) { return DivCeil(a, b); }
constexpr uint32_t ConstCeil(uint32_t a, uint32_t b) { return DivCeil(a, b); }
constexpr uint32_t AlignUp(uint32_t a, uint32_t b) { return DivCeil(a, b) * b; }
constexpr int32_t CeilDivision(int32_t a, int32_t b) { return b == 0 ? 0 : (a + b - 1) / b; }

/// For two integers of one type; mixed types go to the uint32_t form. The empty pack makes this less specialised than a
/// user's own Ceil template, which then wins where both are visible.
template <class T, class... None, std::enable_if_t<std::is_integral_v<T> && sizeof...(None) == 0, int> = 0>
constexpr T Ceil(T a, T b, None... /*none*/) {
    return static_cast<T>((a + b - 1) / b);
}

}  // namespace AscendC
