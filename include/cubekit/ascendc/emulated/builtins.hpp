// The device compiler's lower-case builtins for synchronisation, registers and the scalar unit.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/emulated/atomic.hpp"
#include "cubekit/ascendc/emulated/fixpipe.hpp"
#include "cubekit/ascendc/emulated/scalar.hpp"
#include "cubekit/ascendc/emulated/sync.hpp"
#include "cubekit/ascendc/emulated/system.hpp"
#include "cubekit/ascendc/emulated/vector_mask.hpp"

namespace cubekit::detail::emu {

inline void IssueEventBetween(Sync::Kind kind, const char* call, pipe_t from, pipe_t to, int32_t id, Site site) {
    if (from == PIPE_ALL || to == PIPE_ALL) {
        Fail(FindingKind::Parameter, site, "{}: an event joins two single pipes, and not PIPE_ALL", {call});
    }
    IssueEvent(kind, {PipeOf(from), PipeOf(to)}, id, site);
}

}  // namespace cubekit::detail::emu

namespace AscendC {

/// The word that ffts_cross_core_sync takes.
constexpr uint16_t GetffstMsg(uint16_t mode, uint16_t flagId) {
    return static_cast<uint16_t>(1 | (mode & 3) << 4 | (flagId & 15) << 8);
}

/// The emulated cores find each other's flags without it, so it is only kept.
inline void SetSyncBaseAddr(uint64_t address) { emu::State().syncBase = address; }

}  // namespace AscendC

// NOLINTBEGIN(readability-identifier-naming)

inline void set_flag(pipe_t from, pipe_t to, int32_t id, CUBEKIT_CALLER) {
    AscendC::emu::IssueEventBetween(AscendC::emu::Sync::Kind::SetEvent, "set_flag", from, to, id, site);
}

inline void wait_flag(pipe_t from, pipe_t to, int32_t id, CUBEKIT_CALLER) {
    AscendC::emu::IssueEventBetween(AscendC::emu::Sync::Kind::WaitEvent, "wait_flag", from, to, id, site);
}

inline void pipe_barrier(pipe_t pipe, CUBEKIT_CALLER) {
    namespace emu = AscendC::emu;
    if (pipe == PIPE_S) {
        emu::Fail(emu::FindingKind::Parameter, site,
                  "pipe_barrier: the scalar pipe orders itself, and the chip faults on a barrier for it");
    }
    emu::IssueBarrier(emu::PipeOf(pipe), site);
}

inline void ffts_cross_core_sync(pipe_t pipe, uint64_t message, CUBEKIT_CALLER) {
    namespace emu = AscendC::emu;
    const auto mode = static_cast<uint8_t>(message >> 4 & 3);
    emu::RequireRange(site, "ffts_cross_core_sync", "the mode, in bits 4 and 5,", mode, 0, 2);
    if (pipe == PIPE_ALL) {
        emu::Fail(emu::FindingKind::Parameter, site, "ffts_cross_core_sync: a cross-core flag is set on one pipe");
    }
    emu::SetCrossCoreFlag(static_cast<emu::FlagMode>(mode), emu::PipeOf(pipe), message >> 8 & 15, site);
}

inline void wait_flag_dev(int64_t id, CUBEKIT_CALLER) {
    AscendC::emu::WaitCrossCoreFlag(static_cast<uint32_t>(id), site);
}
inline void set_ffts_base_addr(uint64_t address) { AscendC::SetSyncBaseAddr(address); }
inline int64_t get_ffts_base_addr() { return static_cast<int64_t>(AscendC::emu::State().syncBase); }

/// The block's index, which its cube core and its vector cores share.
inline int64_t get_block_idx() { return AscendC::emu::GroupIndex(); }
inline int64_t get_block_num() { return AscendC::GetBlockNum(); }
inline int64_t get_subblockid() { return AscendC::GetSubBlockIdx(); }
inline int64_t get_subblockdim() { return AscendC::GetSubBlockNum(); }

inline void set_mask_norm() { AscendC::SetMaskNorm(); }
inline void set_mask_count(CUBEKIT_CALLER) { AscendC::SetMaskCount(site); }
inline void set_vector_mask(uint64_t high, uint64_t low, CUBEKIT_CALLER) {
    AscendC::SetVectorMask<half>(high, low, site);
}

// The operation and the type of an atomic are two registers.
inline void set_atomic_none() { AscendC::DisableDmaAtomic(); }
inline void set_atomic_add() { AscendC::emu::State().atomic.op = AscendC::emu::AtomicOp::Add; }

inline void set_atomic_max(CUBEKIT_CALLER) {
    AscendC::emu::Require(&AscendC::emu::Isa::atomicMaxMin, site, "set_atomic_max");
    AscendC::emu::State().atomic.op = AscendC::emu::AtomicOp::Max;
}

inline void set_atomic_min(CUBEKIT_CALLER) {
    AscendC::emu::Require(&AscendC::emu::Isa::atomicMaxMin, site, "set_atomic_min");
    AscendC::emu::State().atomic.op = AscendC::emu::AtomicOp::Min;
}

inline void set_atomic_f32(CUBEKIT_CALLER) { AscendC::SetAtomicType<float>(site); }
inline void set_atomic_f16(CUBEKIT_CALLER) { AscendC::SetAtomicType<half>(site); }
inline void set_atomic_bf16(CUBEKIT_CALLER) { AscendC::SetAtomicType<bfloat16_t>(site); }
inline void set_atomic_s32(CUBEKIT_CALLER) { AscendC::SetAtomicType<int32_t>(site); }
inline void set_atomic_s16(CUBEKIT_CALLER) { AscendC::SetAtomicType<int16_t>(site); }
inline void set_atomic_s8(CUBEKIT_CALLER) { AscendC::SetAtomicType<int8_t>(site); }

inline void set_padding(uint64_t bits) { AscendC::emu::State().imagePadding = bits; }
inline void set_mov_pad_val(uint64_t bits) { AscendC::emu::State().copyPadding = bits; }
inline void set_quant_pre(uint64_t word) { AscendC::SetFixpipePreQuantFlag(word); }

inline void set_nd_para(uint64_t word) {
    AscendC::SetFixpipeNz2ndFlag(static_cast<uint16_t>(word), static_cast<uint16_t>(word >> 16),
                                 static_cast<uint16_t>(word >> 32));
}

inline int64_t get_ctrl() { return static_cast<int64_t>(AscendC::emu::ReadControl()); }

inline void set_ctrl(uint64_t word, CUBEKIT_CALLER) {
    namespace emu = AscendC::emu;
    emu::WriteControl("set_ctrl", word, site);
    emu::State().hasSetMaskMode = true;
    emu::State().hf32Site = emu::State().maskCounterSite = site;
}

// The scalar unit.

enum cache_line_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum dcci_dst_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };
enum mem_dsb_t { DSB_ALL, DSB_DDR, DSB_UB, DSB_SEQ };

inline void dcci(const volatile __gm__ void* address, uint64_t lines, uint64_t memory = CACHELINE_OUT, CUBEKIT_CALLER) {
    if (memory != CACHELINE_UB) {
        AscendC::emu::CleanCache(reinterpret_cast<uint64_t>(address), lines == ENTIRE_DATA_CACHE, site);
    }
}

inline void dsb(mem_dsb_t /*memory*/, CUBEKIT_CALLER) { AscendC::DataSyncBarrier<AscendC::MemDsbT::ALL>(site); }

/// `offset` counts bytes.
template <class T>
T ld_dev(const __gm__ T* address, int16_t offset, CUBEKIT_CALLER) {
    return AscendC::emu::ScalarView<T>{AscendC::emu::GlobalOperand(address).At(offset), 0, true}.Load("ld_dev", site);
}

template <class T>
void st_dev(cubekit::detail::Same<T> value, __gm__ T* address, int16_t offset, CUBEKIT_CALLER) {
    AscendC::emu::ScalarView<T>{AscendC::emu::GlobalOperand(address).At(offset), 0, true}.Store("st_dev", value, site);
}

inline void icache_preload(int64_t length) { AscendC::ICachePreLoad(length); }
inline void dc_preload(const __gm__ void* /*address*/, int64_t /*offset*/) {}
inline int64_t get_sys_cnt() { return AscendC::GetSystemCycle(); }
constexpr uint64_t get_imm(uint64_t value) { return value; }
[[noreturn]] inline void trap(CUBEKIT_CALLER) { AscendC::emu::FailAfterPrinting(site); }

inline int64_t clz(uint64_t value) { return AscendC::CountLeadingZero(value); }
inline int64_t bcnt0(uint64_t value) { return AscendC::GetBitCount<0>(value); }
inline int64_t bcnt1(uint64_t value) { return AscendC::GetBitCount<1>(value); }
inline int64_t sff0(uint64_t value) { return AscendC::GetSFFValue<0>(value); }
inline int64_t sff1(uint64_t value) { return AscendC::GetSFFValue<1>(value); }
inline int64_t sflbits(int64_t value) { return AscendC::CountBitsCntSameAsSignBit(value); }
constexpr uint64_t sbitset0(uint64_t word, int64_t bit) { return word & ~(uint64_t{1} << (bit & 63)); }
constexpr uint64_t sbitset1(uint64_t word, int64_t bit) { return word | uint64_t{1} << (bit & 63); }

// A kernel has these two without <cmath>. The empty packs let the standard library's win where they are visible, and
// the results have the types that those give.
template <class T, class... None, std::enable_if_t<std::is_convertible_v<T, double> && sizeof...(None) == 0, int> = 0>
auto sqrt(T value, None... /*none*/) {
    if constexpr (std::is_class_v<T> || std::is_same_v<T, float>) {
        return __builtin_sqrtf(value);
    } else {
        return __builtin_sqrt(static_cast<double>(value));
    }
}

template <class T, class... None, std::enable_if_t<std::is_arithmetic_v<T> && sizeof...(None) == 0, int> = 0>
constexpr auto abs(T value, None... /*none*/) {
    return AscendC::Std::abs(+value);
}

// NOLINTEND(readability-identifier-naming)
