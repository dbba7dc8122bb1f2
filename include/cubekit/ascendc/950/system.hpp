// The 950's further registers and resources of a core.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/emulated/control_register.hpp"
#include "cubekit/ascendc/emulated/tensor.hpp"

#ifndef __ssbuf__
#define __ssbuf__  // NOLINT(bugprone-reserved-identifier)
#endif

namespace AscendC {

constexpr uint32_t ONE_BLOCK_SIZE = cubekit::kBlockBytes;

template <int8_t kStartBit, int8_t kEndBit>
void ResetCtrlSpr(CUBEKIT_CALLER) {
    SetCtrlSpr<kStartBit, kEndBit>(static_cast<int64_t>(emu::kDefaultControl >> kStartBit), site);
}

/// Whether a cast of registers saturates as its own trait says, or as the core's modes do.
enum class OverrideStrategy : uint8_t { USE_API, USE_GLOBAL };

template <OverrideStrategy kStrategy>
void SetSaturationStrategy() {
    emu::State().obeysCastTraits = kStrategy == OverrideStrategy::USE_API;
}

inline OverrideStrategy GetSaturationStrategy() {
    return emu::State().obeysCastTraits ? OverrideStrategy::USE_API : OverrideStrategy::USE_GLOBAL;
}

/// A hint. CTRL holds it in four bits for reads, and four for writes.
template <CacheRwMode kDirection, CacheMode kMode>
void SetScalarCacheMode(CUBEKIT_CALLER) {
    static_assert(kDirection != CacheRwMode::RW, "reads and writes each have a mode of their own");
    constexpr int8_t kFirst = kDirection == CacheRwMode::READ ? 16 : 20;
    SetCtrlSpr<kFirst, kFirst + 3>(kMode == CacheMode::CACHE_MODE_DISABLE ? 4 : static_cast<int64_t>(kMode) / 2, site);
}

template <CacheRwMode kDirection>
CacheMode GetScalarCacheMode() {
    static_assert(kDirection != CacheRwMode::RW, "reads and writes each have a mode of their own");
    constexpr int8_t kFirst = kDirection == CacheRwMode::READ ? 16 : 20;
    const int64_t code = GetCtrlSpr<kFirst, kFirst + 3>();
    return code > 2 ? CacheMode::CACHE_MODE_DISABLE : static_cast<CacheMode>(1 << code);
}

constexpr uint32_t GetUBSizeInBytes() { return cubekit::Ascend950::kValue.capacity.ub; }

/// Only SIMT, which is not emulated, takes a part of UB away.
inline uint32_t GetRuntimeUBSize() { return GetUBSizeInBytes(); }

/// The cores of a mixed kernel's group all get the same address.
inline __ssbuf__ void* GetSsbufBaseAddr() { return emu::HostAddress({emu::Space::SsBuffer}); }

/// The scalar unit idles for that many cycles.
template <int kCount = 1>
void Nop(CUBEKIT_CALLER) {
    static_assert(kCount >= 0, "Nop takes a number of cycles");
    emu::Sync idle{emu::Sync::Kind::Idle};
    idle.id = kCount;
    emu::Issue(idle, site);
}

}  // namespace AscendC
