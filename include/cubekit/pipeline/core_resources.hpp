// Hands out a core's buffer space, event ids and cross-core flags to the parts of a kernel.
#pragma once

#include <cstdint>

#include "cubekit/arch/architecture.hpp"
#include "cubekit/base/call_site.hpp"
#include "cubekit/layout/basic_api.hpp"
#include "cubekit/layout/element.hpp"
#include "cubekit/pipeline/require.hpp"

namespace cubekit {
namespace detail {

/// PIPE_FIX, which a build for the 310P does not declare.
inline constexpr auto kFixPipe = static_cast<pipe_t>(10);

/// The flags from here up belong to SyncAll.
inline constexpr uint32_t kFreeCrossCoreFlags = 11;

}  // namespace detail

/// Allocation only moves forward, and lasts for the kernel.
class CoreResources {
public:
    CUBEKIT_DEVICE CoreResources() {}  // NOLINT(modernize-use-equals-default): the attribute needs a body.

    /// Leaves the first `reserved` bytes of each buffer to the caller, but none of the bias table. With a pipe, event
    /// ids come from it, and go back to it when their part ends. So the pipe must outlast the parts.
    CUBEKIT_DEVICE explicit CoreResources(const BufferBytes& reserved, AscendC::TPipe* pipe = nullptr)
        : used_(reserved), pipe_(pipe) {
        used_.biasTable = 0;
    }

    CUBEKIT_DEVICE AscendC::TPipe* Pipe() const { return pipe_; }

    /// Lifts that rule for the parts made from now on: their ids go back only when they are closed by hand.
    CUBEKIT_DEVICE void PipeMayEndFirst() { mayPipeEndFirst_ = true; }
    CUBEKIT_DEVICE bool MayPipeEndFirst() const { return mayPipeEndFirst_; }

    template <class T, AscendC::TPosition kPosition>
    CUBEKIT_DEVICE AscendC::LocalTensor<T> Allocate(uint64_t bytes) {
        uint64_t& used = Used<kPosition>();
        const auto address = static_cast<uint32_t>(used);
        used += bytes;
        return AscendC::LocalTensor<T>(kPosition, address, static_cast<uint32_t>(detail::ElementsIn<T>(bytes)));
    }

    /// Bytes of UB or L1 that another core writes. They are taken from the buffer's top, so the cores agree on the
    /// address whatever else each has allocated.
    template <class T, AscendC::TPosition kPosition>
    CUBEKIT_DEVICE AscendC::LocalTensor<T> AllocateShared(uint64_t bytes, const BufferBytes& capacity,
                                                          [[maybe_unused]] CallSite site) {
        constexpr bool kIsL1 = kPosition == AscendC::TPosition::A1;
        CUBEKIT_ON_HOST_BACKEND(
            BufferBytes use; (kIsL1 ? use.l1 : use.ub) = bytes;
            AdmitOver(detail::Max(used_.ub, reusedUb_), {"a TileChannel", use, site.file, site.line}, capacity));
        uint64_t& shared = kIsL1 ? sharedL1_ : sharedUb_;
        shared += bytes;
        const auto address = static_cast<uint32_t>((kIsL1 ? capacity.l1 : capacity.ub) - shared);
        return AscendC::LocalTensor<T>(kPosition, address, static_cast<uint32_t>(detail::ElementsIn<T>(bytes)));
    }

    /// Later parts get the bytes of UB that the earlier ones have. So they keep nothing there between their turns, and
    /// a barrier on all pipes stands between one turn and the next.
    CUBEKIT_DEVICE void ReuseUb() {
        CUBEKIT_ON_HOST_BACKEND(reusedUb_ = detail::Max(reusedUb_, used_.ub));
        used_.ub = 0;
    }

    /// A chip has 8 ids for each event.
    template <AscendC::HardEvent kEvent>
    CUBEKIT_DEVICE int32_t TakeEvent() {
        return pipe_ != nullptr ? int32_t{static_cast<uint8_t>(pipe_->AllocEventID<kEvent>())}
                                : events_[static_cast<uint32_t>(kEvent)]++;
    }

    /// `pipe` is alive, or null.
    template <AscendC::HardEvent kEvent>
    CUBEKIT_DEVICE static void GiveEvent(AscendC::TPipe* pipe, int32_t id) {
        if (pipe != nullptr) {
            pipe->ReleaseEventID<kEvent>(static_cast<AscendC::TEventID>(id));
        }
    }

    /// Flags are numbered in the order of the calls, which must be the same on a cube core and its vector cores.
    CUBEKIT_DEVICE uint16_t TakeFlag() {
        CUBEKIT_REQUIRE_THAT(flags_ < detail::kFreeCrossCoreFlags, Rule::CrossCoreFlags, {detail::kFreeCrossCoreFlags});
        return flags_++;
    }

    /// Leaves the next `count` cross-core flags to the caller, or to a Matmul object.
    CUBEKIT_DEVICE void ReserveFlags(uint16_t count) { flags_ = static_cast<uint16_t>(flags_ + count); }

    // clang-format off
    CUBEKIT_ON_HOST_BACKEND(
    /// A part calls it before it allocates. If it does not fit, the kernel stops and lists what holds the buffer.
    void Admit(const char* part, const BufferBytes& bytes, const BufferBytes& capacity, CallSite site) {
        AdmitOver(used_.ub, {part, bytes, site.file, site.line}, capacity);
    })
    // clang-format on

private:
    // clang-format off
    CUBEKIT_ON_HOST_BACKEND(
    /// `ownUb` is what this core's own parts take of UB.
    void AdmitOver(uint64_t ownUb, const detail::Holder& part, const BufferBytes& capacity) {
        BufferBytes used = used_;
        used.ub = ownUb + sharedUb_;
        used.l1 += sharedL1_;
        holders_.Admit(part, used, capacity);
    })
    // clang-format on

    template <AscendC::TPosition kPosition>
    CUBEKIT_DEVICE uint64_t& Used() {
        using AscendC::TPosition;
        if constexpr (kPosition == TPosition::A2) {
            return used_.l0a;
        } else if constexpr (kPosition == TPosition::B2) {
            return used_.l0b;
        } else if constexpr (kPosition == TPosition::CO1) {
            return used_.l0c;
        } else if constexpr (kPosition == TPosition::C2) {
            return used_.biasTable;
        } else if constexpr (kPosition == TPosition::A1 || kPosition == TPosition::B1 || kPosition == TPosition::C1) {
            return used_.l1;
        } else {
            return used_.ub;
        }
    }

    BufferBytes used_;
    uint64_t sharedUb_ = 0;
    uint64_t sharedL1_ = 0;
    AscendC::TPipe* pipe_ = nullptr;
    uint8_t events_[static_cast<uint32_t>(AscendC::HardEvent::MAX)] = {};
    uint16_t flags_ = 0;
    bool mayPipeEndFirst_ = false;
    CUBEKIT_ON_HOST_BACKEND(detail::HolderList holders_;)
    CUBEKIT_ON_HOST_BACKEND(uint64_t reusedUb_ = 0;)  ///< The most that was allocated before a ReuseUb.
};

}  // namespace cubekit
