// The allocators of on-chip memory: TPipe, its pools, and LocalMemAllocator.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/emulated/queue.hpp"
#include "cubekit/ascendc/emulated/system.hpp"

namespace cubekit::detail::emu {

/// What TPipe and the pools share: a range of each buffer that is cut up in order, and the records of the blocks.
class Arena {
public:
    bool InitBuffer(Queue& queue, uint8_t num, uint32_t len, CUBEKIT_CALLER) { return Give(queue, num, len, site); }

    template <AscendC::TPosition kPosition>
    bool InitBuffer(AscendC::TBuf<kPosition>& buffer, uint32_t len, CUBEKIT_CALLER) {
        return Give(buffer, 1, len, site);
    }

    template <class Pool>
    bool InitBufPool(Pool& pool, uint32_t len, CUBEKIT_CALLER) {
        const Space space = SpaceOf(Pool::poolPos);
        pool.CubekitArena().Assign(space, Cut(space, 1, len, site), AlignUp(len, kBlockBytes));
        return true;
    }

    /// The pool lies over `shared`, and takes nothing more from here.
    template <class Pool, class Shared>
    bool InitBufPool(Pool& pool, uint32_t len, Shared& shared, CUBEKIT_CALLER) {
        const Space space = SpaceOf(Pool::poolPos);
        const Range& range = shared.CubekitArena().RangeOf(space);
        RequireRange(site, "InitBufPool", "len", len, 1, range.end - range.begin);
        pool.CubekitArena().Assign(space, range.begin, range.end - range.begin);
        return true;
    }

    struct Range {
        uint32_t begin = 0;
        uint32_t next = 0;
        uint32_t end = 0;
    };

    Arena& CubekitArena() { return *this; }
    Range& RangeOf(Space space) { return ranges_[static_cast<uint8_t>(space)]; }
    void Assign(Space space, uint32_t begin, uint32_t bytes) { RangeOf(space) = {begin, begin, begin + bytes}; }

    AscendC::TBufHandle HandleOf(uint32_t index, Site site) {
        RequireRange(site, "GetBufHandle", "the index", index, 0, kMaxBlocks - 1);
        return reinterpret_cast<AscendC::TBufHandle>(records_ + index);
    }

    /// Waits until the last reader of every freed block is done, and forgets all blocks.
    void Release(Site site) {
        for (BlockRecord& record : records_) {
            if (record.freed.kind != Sync::Kind::None) {
                EventIds::Current(site).Settle(record.freed, site);
            }
        }
        blocksUsed = 0;
        cutCount_ = takenFromTop_ = 0;
        for (Range& range : ranges_) {
            range.next = range.begin;
        }
    }

    uint32_t blocksUsed = 0;
    uint32_t blockLimit = kMaxBlocks;

private:
    struct PastCut {
        Space space;
        uint32_t count;
        uint32_t bytes;
        uint32_t line;
    };

    void ListCuts(Space space, char* text, size_t room) const {
        for (size_t i = 0, used = 0; i < cutCount_ && used < room; ++i) {
            if (const PastCut& cut = cuts_[i]; cut.space == space) {
                used += __builtin_snprintf(text + used, room - used, "%s %u x %u at line %u", used == 0 ? ", by" : ",",
                                           cut.count, cut.bytes, cut.line);
            }
        }
    }

    uint32_t Cut(Space space, uint32_t count, uint32_t len, Site site) {
        Range& range = RangeOf(space);
        const uint64_t bytes = count * AlignUp(uint64_t{len}, kBlockBytes);
        if (space == Space::Gm) {
            Fail(FindingKind::Unsupported, site,
                 "InitBuffer: on this chip that position is GM; with no path from L0C to UB, CO2 is no buffer");
        }
        if (bytes > range.end - range.next) {
            char table[kMaxBlocks * 32] = "";
            ListCuts(space, table, sizeof table);
            Fail(FindingKind::Capacity, site,
                 "{} x {} bytes do not fit {}: {} of the {} bytes here are already taken{}",
                 {count, len, NameOf(space), range.next - range.begin, range.end - range.begin, table});
        }
        if (cutCount_ < kMaxBlocks) {
            cuts_[cutCount_++] = {space, count, len, site.line};
        }
        range.next += static_cast<uint32_t>(bytes);
        return range.next - static_cast<uint32_t>(bytes);
    }

    /// TSCM lies at the top of L1, clear of the Matmul object, with a part for each vector core.
    uint32_t CutFromTop(uint32_t count, uint32_t len, Site site) {
        const CoreIdentity& core = State().identity;
        const uint64_t bytes = count * AlignUp(uint64_t{len}, kBlockBytes);
        const uint32_t top = static_cast<uint32_t>(State().architecture.capacity.l1) - takenFromTop_;
        RequireRange(site, "InitBuffer", "the bytes of TSCM, for all vector cores,",
                     static_cast<int64_t>(bytes * core.subBlocks), 0,
                     Max<int64_t>(int64_t{top} - RangeOf(Space::L1).next, 0));
        takenFromTop_ += static_cast<uint32_t>(bytes * core.subBlocks);
        return top - static_cast<uint32_t>(bytes * (core.subBlock + 1));
    }

    bool Give(Blocks& blocks, uint8_t count, uint32_t len, Site site) {
        RequireRange(site, "InitBuffer", "num", count, 1, kMaxBlocks);
        if (count > blockLimit - blocksUsed) {
            Fail(FindingKind::Capacity, site, "InitBuffer: this pipe or pool holds {} blocks, and {} are taken",
                 {blockLimit, blocksUsed});
        }
        const uint32_t first = blocks.Position() == AscendC::TPosition::TSCM
                                   ? CutFromTop(count, len, site)
                                   : Cut(SpaceOf(blocks.Position()), count, len, site);
        blocks.InitStartBufHandle(HandleOf(blocksUsed, site), count, len);
        for (uint32_t i = 0; i < count; ++i) {
            blocks.InitBufHandle(this, i, HandleOf(blocksUsed++, site), first + i * AlignUp(len, kBlockBytes), len);
        }
        return true;
    }

    Range ranges_[kSpaceCount];
    BlockRecord records_[kMaxBlocks];
    PastCut cuts_[kMaxBlocks] = {};
    uint32_t cutCount_ = 0;
    uint32_t takenFromTop_ = 0;
};

}  // namespace cubekit::detail::emu

namespace AscendC {

class TPipe : public emu::EventIds, public emu::Arena {
public:
    TPipe(CUBEKIT_CALLER) {  // NOLINT(google-explicit-constructor)
        InitSocState();
        Init(site);
    }

    /// A copy is never the core's pipe, so its end does nothing.
    TPipe(const TPipe&) = default;
    TPipe& operator=(const TPipe&) = delete;

    ~TPipe() {
        if (emu::State().pipe == static_cast<EventIds*>(this)) {
            Destroy(site_);
        }
    }

    void Init(CUBEKIT_CALLER) {
        emu::CoreState& state = emu::State();
        if (state.pipe != nullptr) {
            emu::Fail(emu::FindingKind::Queue, site, "a core has one TPipe at a time; call Destroy on the other first");
        }
        site_ = site;
        state.pipe = static_cast<EventIds*>(this);
        static_cast<EventIds&>(*this) = {};
        for (uint8_t space = 0; space <= static_cast<uint8_t>(emu::Space::FixpipeBuffer); ++space) {
            const uint64_t bytes = CapacityOf(static_cast<emu::Space>(space), state.architecture.capacity);
            Assign(static_cast<emu::Space>(space), 0, static_cast<uint32_t>(bytes));
        }
        Assign(emu::Space::FixpipeBuffer, 0, emu::ChipIsa().fixpipePoolBytes);
        // As on the chip, where these stay set for the Matmul object. A kernel that sets the same ids sets them twice.
        for (emu::Sync& owed : matmulEvents_) {
            owed = emu::CoreType() == AIC ? Signal(emu::PipesOf(HardEvent::M_MTE1), site) : emu::Sync{};
        }
    }

    /// Frees every event id. As on the chip, the Matmul object's flags stay set.
    void Reset(CUBEKIT_CALLER) {
        Release(site);
        static_cast<EventIds&>(*this) = {};
        InitSocState();
    }

    void DestroyWithoutPipeAll(CUBEKIT_CALLER) {
        Release(site);
        for (emu::Sync& owed : matmulEvents_) {
            Settle(owed, site);
        }
        emu::State().pipe = nullptr;
    }

    void Destroy(CUBEKIT_CALLER) {
        DestroyWithoutPipeAll(site);
        PipeBarrier<PIPE_ALL>(site);
    }

    template <HardEvent kEvent>
    TEventID AllocEventID(CUBEKIT_CALLER) {
        return static_cast<TEventID>(Take(emu::PipesOf(kEvent), site));
    }

    template <HardEvent kEvent>
    void ReleaseEventID(TEventID id, CUBEKIT_CALLER) {
        emu::RequireRange(site, "ReleaseEventID", "the id", id, 0, emu::kEventIds - 1);
        Give(emu::PipesOf(kEvent), static_cast<uint8_t>(id));
    }

    /// Names a free id without taking it.
    TEventID FetchEventID(HardEvent event, CUBEKIT_CALLER) {
        return static_cast<TEventID>(Peek(emu::PipesOf(event), site));
    }

    template <HardEvent kEvent>
    TEventID FetchEventID(CUBEKIT_CALLER) {
        return FetchEventID(kEvent, site);
    }

private:
    using EventIds::Give;

    emu::Site site_;
    emu::Sync matmulEvents_[3];
};

template <TPosition kPosition, uint32_t kBlocks = 4>
class TBufPool : public emu::Arena {
    static_assert(kBlocks <= 16, "a pool has at most 16 blocks");

public:
    static constexpr TPosition poolPos = kPosition;

    TBufPool(CUBEKIT_CALLER) : site_(site) { blockLimit = kBlocks; }  // NOLINT(google-explicit-constructor)
    TBufPool(const TBufPool&) = delete;
    TBufPool& operator=(const TBufPool&) = delete;
    ~TBufPool() { Release(site_); }

    void Reset(CUBEKIT_CALLER) { Release(site); }

private:
    emu::Site site_;
};

/// Cuts one buffer up from its start, with no rounding and no events.
template <Hardware kHardware = Hardware::UB>
class LocalMemAllocator {
    static_assert(kHardware != Hardware::GM && kHardware != Hardware::MAX, "LocalMemAllocator serves on-chip buffers");
    static constexpr TPosition kPositions[8] = {TPosition::GM, TPosition::VECCALC, TPosition::A1, TPosition::A2,
                                                TPosition::B2, TPosition::CO1,     TPosition::C2, TPosition::C2PIPE2GM};
    static constexpr TPosition kUsual = kPositions[static_cast<uint8_t>(kHardware)];

public:
    uint32_t GetCurAddr() const { return next_; }

    template <TPosition kPosition, class T>
    LocalTensor<T> Alloc(uint32_t size, CUBEKIT_CALLER) {
        const LocalTensor<T> tensor(kPosition, next_, size, site);
        emu::OperandIn(static_cast<emu::Space>(kHardware), tensor, "LocalMemAllocator::Alloc", "the position", site);
        next_ += tensor.GetLength();
        return tensor;
    }

    template <class T>
    LocalTensor<T> Alloc(uint32_t size, CUBEKIT_CALLER) {
        return Alloc<kUsual, T>(size, site);
    }

    template <TPosition kPosition, class T, uint32_t kSize>
    LocalTensor<T> Alloc(CUBEKIT_CALLER) {
        return Alloc<kPosition, T>(kSize, site);
    }

    template <class T, uint32_t kSize>
    LocalTensor<T> Alloc(CUBEKIT_CALLER) {
        return Alloc<kUsual, T>(kSize, site);
    }

private:
    uint32_t next_ = 0;
};

}  // namespace AscendC

inline AscendC::TPipe* GetTPipePtr() {
    return static_cast<AscendC::TPipe*>(static_cast<AscendC::emu::EventIds*>(AscendC::emu::State().pipe));
}

namespace AscendC {

using ::GetTPipePtr;

/// All of the buffer that the TPipe has not handed out, but for the last 128 bytes of UB on A2 and A3. It reserves
/// nothing.
template <class T, TPosition kPosition>
bool PopStackBuffer(LocalTensor<T>& tensor, CUBEKIT_CALLER) {
    emu::EventIds::Current(site);
    const emu::Arena::Range& range = GetTPipePtr()->RangeOf(emu::SpaceOf(kPosition));
    const uint32_t kept = emu::SpaceOf(kPosition) == emu::Space::Ub ? emu::ChipIsa().messageBytes : 0;
    const uint32_t bytes = range.end - range.next > kept ? range.end - range.next - kept : 0;
    tensor.SetAddr({bytes, range.next, nullptr, static_cast<uint8_t>(kPosition)});
    return bytes != 0;
}

}  // namespace AscendC

/// Inside a class of the user's: the members that a pool of their own is built from.
#define EXTERN_IMPL_BUFPOOL(Class, POSITION, BLOCKS)                                                                 \
public:                                                                                                              \
    static constexpr ::AscendC::TPosition poolPos = POSITION;                                                        \
    [[maybe_unused]] static constexpr uint32_t bufIDSize = BLOCKS;                                                   \
    [[maybe_unused]] static constexpr bool isTbufPool = true;                                                        \
    ::AscendC::emu::Arena& CubekitArena() { return cubekitPool_; }                                                   \
    void Init() { cubekitPool_.blocksUsed = 0; }                                                                     \
    void Reset(CUBEKIT_CALLER) { cubekitPool_.Reset(site); }                                                         \
    ::AscendC::TBufHandle GetBufHandle(uint8_t index, CUBEKIT_CALLER) { return cubekitPool_.HandleOf(index, site); } \
    uint32_t GetCurAddr() { return cubekitPool_.RangeOf(::AscendC::emu::SpaceOf(POSITION)).next; }                   \
    void SetCurAddr(uint32_t address) { cubekitPool_.RangeOf(::AscendC::emu::SpaceOf(POSITION)).next = address; }    \
    uint8_t GetCurBufSize() { return static_cast<uint8_t>(cubekitPool_.blocksUsed); }                                \
    void SetCurBufSize(uint8_t blocks) { cubekitPool_.blocksUsed = blocks; }                                         \
                                                                                                                     \
private:                                                                                                             \
    ::AscendC::TBufPool<POSITION, BLOCKS> cubekitPool_
