// Barriers and hand-overs between cores, and the workspace. The calls that go through GM keep a counter per slot there.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/emulated/data_copy_pad.hpp"
#include "cubekit/ascendc/emulated/pipe.hpp"
#include "cubekit/ascendc/emulated/vector_move.hpp"

namespace cubekit::detail::emu {

/// Counters in GM, `spacing` bytes apart.
class Slots {
public:
    Slots(const char* call, const __gm__ void* base, uint64_t spacing, Site site)
        : call_(call), base_(GlobalOperand(base)), spacing_(spacing), site_(site) {}

    /// Drains the core's pipes, as the vendor's calls do. They also need `ubSlots` blocks of UB, which these do not.
    static Slots Enter(const char* call, const AscendC::GlobalTensor<int32_t>& gm,
                       const AscendC::LocalTensor<int32_t>& ub, int64_t ubSlots, Site site) {
        RequireScratch(site, call, "the size of the UB workspace", ub.GetLength(), ubSlots * kBlock);
        IssueBarrier(Pipe::All, site);
        return {call, gm.GetPhyAddr(), kBlockBytes, site};
    }

    int32_t Read(int64_t slot) const { return View(slot).Load(call_, site_); }

    void Write(int64_t slot, int32_t value) const {
        IssueBarrier(Pipe::S, site_);
        View(slot).Store(call_, value, site_);
    }

    template <class Condition>
    void Await(int64_t slot, const Condition& isReached) const {
        while (!isReached(Read(slot))) {
        }
    }

    /// Until each of the first `count` slots holds at least `round`.
    void AwaitAll(int64_t count, int32_t round) const {
        for (int64_t slot = 0; slot < count; ++slot) {
            Await(slot, [round](int32_t value) { return value >= round; });
        }
    }

private:
    ScalarView<int32_t> View(int64_t slot) const { return {base_.At(slot * static_cast<int64_t>(spacing_)), 0, true}; }

    const char* call_;
    Operand base_;
    uint64_t spacing_;
    Site site_;
};

/// A mailbox with one place: waits for it to hold `from`, and leaves the other value.
inline void FlipMailbox(const char* call, int32_t from, bool isAivOnly, const AscendC::GlobalTensor<int32_t>& gm,
                        const AscendC::LocalTensor<int32_t>& ub, int32_t blockIdx, int32_t eventId, Site site) {
    if ASCEND_IS_NOT_AIC {
        const int64_t cores = AscendC::GetBlockNum() * (isAivOnly || CoreType() == AscendC::MIX ? 1 : 2);
        const Slots slots = Slots::Enter(call, gm, ub, 1, site);
        slots.Await(cores * eventId + blockIdx, [from](int32_t value) { return value == from; });
        slots.Write(cores * eventId + blockIdx, 1 - from);
    }
}

}  // namespace cubekit::detail::emu

inline GM_ADDR GetSysWorkSpacePtr() {
    return reinterpret_cast<GM_ADDR>(reinterpret_cast<uint64_t>(cubekit::detail::emu::State().systemWorkspace));
}

namespace AscendC {

using ::GetSysWorkSpacePtr;

inline void SetSysWorkspaceForce(GM_ADDR workspace) {
    emu::State().systemWorkspace = reinterpret_cast<uint8_t*>(reinterpret_cast<uint64_t>(workspace));
    emu::State().isWorkspaceGiven = true;
}

inline void SetSysWorkSpacePtr(GM_ADDR workspace) { SetSysWorkspaceForce(workspace); }

/// Has no effect once the launch or an earlier call has given one.
inline void SetSysWorkspace(GM_ADDR workspace) {
    if (!emu::State().isWorkspaceGiven) {
        SetSysWorkspaceForce(workspace);
    }
}

/// The system's part comes first. Once that is known the argument does not count, as on the chip, where an operator's
/// kernel is handed the user's part already.
inline GM_ADDR GetUserWorkspace(GM_ADDR workspace) {
#ifdef CUBEKIT_TIKICPULIB
    return workspace;  // So does the vendor's CPU mode, and its tests allocate no more.
#else
    return (emu::State().isWorkspaceGiven ? GetSysWorkSpacePtr() : workspace) + emu::ChipIsa().systemWorkspaceBytes;
#endif
}

/// Joins all vector cores, or with false all cores. It uses cross-core flags 11 to 14, as the vendor's does.
template <bool isAIVOnly = true>
void SyncAll(CUBEKIT_CALLER) {
    using emu::FlagMode;
    emu::Require(&emu::Isa::crossCoreFlags, site, "SyncAll without a workspace");
    if (!emu::State().hasHardwareSync) {
        emu::ReportIfStrict(emu::FindingKind::WrongCore, site,
                            "SyncAll without a workspace needs a mixed kernel type, such as __mix__(0, 1) or "
                            "KERNEL_TYPE_MIX_AIV_1_0");
    }
    const auto set = [&](FlagMode mode, uint32_t id) {
        Issue(emu::Sync{emu::Sync::Kind::SetFlag, emu::Pipe::S, emu::Pipe::S, id, mode}, site);
    };
    PipeBarrier<PIPE_ALL>(site);
    if (isAIVOnly) {
        set(FlagMode::AllOfKind, SYNC_AIV_ONLY_ALL);
        emu::WaitCrossCoreFlag(SYNC_AIV_ONLY_ALL, site);
    } else if ASCEND_IS_AIV {
        set(FlagMode::CubeVector, SYNC_AIV_FLAG);
        emu::WaitCrossCoreFlag(SYNC_AIC_AIV_FLAG, site);
    } else {
        emu::WaitCrossCoreFlag(SYNC_AIV_FLAG, site);
        set(FlagMode::AllOfKind, SYNC_AIC_FLAG);
        emu::WaitCrossCoreFlag(SYNC_AIC_FLAG, site);
        set(FlagMode::CubeVector, SYNC_AIC_AIV_FLAG);
    }
}

/// `gmWorkspace` starts as zeros.
template <bool isAIVOnly = true>
void SyncAll(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace, int32_t usedCores = 0,
             CUBEKIT_CALLER) {
    if ASCEND_IS_NOT_AIC {
        const int64_t cores = usedCores != 0 ? usedCores : GetBlockNum() * (isAIVOnly ? 1 : GetTaskRatio());
        const int64_t own = isAIVOnly ? emu::GroupIndex() : GetBlockIdx();
        const emu::Slots slots = emu::Slots::Enter("SyncAll", gmWorkspace, ubWorkspace, cores, site);
        const int32_t round = slots.Read(own) + 1;
        slots.Write(own, round);
        slots.AwaitAll(cores, round);
    }
}

template <bool isAIVOnly = true>
void IBSet(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace, int32_t blockIdx,
           int32_t eventID, CUBEKIT_CALLER) {
    emu::FlipMailbox("IBSet", 0, isAIVOnly, gmWorkspace, ubWorkspace, blockIdx, eventID, site);
}

template <bool isAIVOnly = true>
void IBWait(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace, int32_t blockIdx,
            int32_t eventID, CUBEKIT_CALLER) {
    emu::FlipMailbox("IBWait", 1, isAIVOnly, gmWorkspace, ubWorkspace, blockIdx, eventID, site);
}

// These three run a stretch of code in block order, round after round. Slot 0 names the block whose turn it is.

inline void InitDetermineComputeWorkspace(const GlobalTensor<int32_t>& gmWorkspace,
                                          const LocalTensor<int32_t>& ubWorkspace, CUBEKIT_CALLER) {
    if (emu::CoreType() != AIC && GetBlockIdx() == 0) {
        emu::Slots::Enter("InitDetermineComputeWorkspace", gmWorkspace, ubWorkspace, GetBlockNum(), site).Write(0, 0);
    }
}

inline void WaitPreBlock(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace,
                         CUBEKIT_CALLER) {
    if ASCEND_IS_NOT_AIC {
        emu::Slots::Enter("WaitPreBlock", gmWorkspace, ubWorkspace, GetBlockNum(), site).Await(0, [](int32_t turn) {
            return turn == GetBlockIdx();
        });
    }
}

inline void NotifyNextBlock(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace,
                            CUBEKIT_CALLER) {
    if ASCEND_IS_NOT_AIC {
        emu::Slots::Enter("NotifyNextBlock", gmWorkspace, ubWorkspace, GetBlockNum(), site)
            .Write(0, static_cast<int32_t>((GetBlockIdx() + 1) % GetBlockNum()));
    }
}

enum class PipeMode : uint8_t { SCALAR_MODE, MTE3_MODE };

/// Lets one group of vector cores wait for another's copies to GM. The workspace starts as zeros.
template <PipeMode kMode>
class GroupBarrier {
    static_assert(kMode == PipeMode::MTE3_MODE, "the vendor supports only MTE3_MODE");
    static constexpr uint32_t kLineBytes = 512;

public:
    GroupBarrier(GM_ADDR workspace, uint32_t arriveSize, uint32_t waitSize, CUBEKIT_CALLER)
        : workspace_(workspace), arrivers_(arriveSize), waiters_(waitSize) {
        emu::Require(&emu::Isa::groupBarrier, site, "GroupBarrier");
    }

    void Arrive(uint32_t arriveIndex, CUBEKIT_CALLER) {
        if ASCEND_IS_AIV {
            emu::RequireRange(site, "GroupBarrier::Arrive", "the index", arriveIndex, 0, int64_t{arrivers_} - 1);
            Departures(site).AwaitAll(waiters_, arrived_);
            emu::OrderPipes(emu::Pipe::Mte3, emu::Pipe::S, site);
            Arrivals(site).Write(arriveIndex, ++arrived_);
            emu::State().atomic.op = emu::AtomicOp::None;  // As the vendor's leaves it.
        }
    }

    void Wait(uint32_t waitIndex, CUBEKIT_CALLER) {
        if ASCEND_IS_AIV {
            emu::RequireRange(site, "GroupBarrier::Wait", "the index", waitIndex, 0, int64_t{waiters_} - 1);
            Arrivals(site).AwaitAll(arrivers_, ++waited_);
            Departures(site).Write(waitIndex, waited_);
            emu::State().atomic.op = emu::AtomicOp::None;
        }
    }

    uint64_t GetWorkspaceLen() const { return uint64_t{cubekit::detail::Max(arrivers_, waiters_)} * kLineBytes; }

private:
    emu::Slots Arrivals(emu::Site site) const { return {"GroupBarrier", workspace_, kLineBytes, site}; }
    emu::Slots Departures(emu::Site site) const {
        return {"GroupBarrier", workspace_ + CACHE_LINE_SIZE, kLineBytes, site};
    }

    GM_ADDR workspace_;
    uint32_t arrivers_;
    uint32_t waiters_;
    int32_t arrived_ = 0;
    int32_t waited_ = 0;
};

/// Fills GM from the part of UB that the TPipe has not handed out. It ends with no barrier. As the
/// vendor's, it does nothing on an AIC or a coupled chip.
template <class T>
void InitOutput(const GlobalTensor<T>& dst, uint32_t size, PrimT<T> value = 0, CUBEKIT_CALLER) {
    if ASCEND_IS_AIV {
        LocalTensor<T> staging;
        PopStackBuffer<T, TPosition::LCM>(staging, site);
        emu::RequireRange(site, "InitOutput", "the free UB, in elements,", staging.GetSize(), 1, UINT32_MAX);
        const uint32_t chunk = cubekit::detail::Min(size, staging.GetSize());
        Duplicate(staging, value, static_cast<int32_t>(chunk), site);
        emu::OrderPipes(emu::Pipe::V, emu::Pipe::Mte3, site);
        for (uint64_t done = 0; done < size; done += chunk) {
            const auto bytes = static_cast<uint32_t>(cubekit::detail::Min(size - done, chunk) * sizeof(PrimT<T>));
            DataCopyPad(dst[done], staging, DataCopyExtParams(1, bytes, 0, 0, 0), site);
        }
    }
}

}  // namespace AscendC

using AscendC::SetSysWorkSpacePtr;  // NOLINT(misc-unused-using-decls)
