// The allocators of on-chip memory: TPipe, its pools, and LocalMemAllocator.
#pragma once

#include <cstdint>
#include <tuple>
#include <utility>

#include "cubekit/ascendc/emulated/data_copy.hpp"
#include "cubekit/ascendc/emulated/queue.hpp"
#include "cubekit/ascendc/emulated/system.hpp"

namespace cubekit::detail::emu {

/// What TPipe and the pools share: a range of each buffer that is cut up in order, and the records of the blocks.
class Arena {
public:
    bool InitBuffer(Queue& queue, uint8_t num, uint32_t len, CUBEKIT_CALLER) {
        return Give(queue, num, len, queue.Position() == AscendC::TPosition::TSCM, site);
    }

    template <AscendC::TPosition kPosition>
    bool InitBuffer(AscendC::TBuf<kPosition>& buffer, uint32_t len, CUBEKIT_CALLER) {
        return Give(buffer, 1, len, false, site);
    }

    /// Each tuple is the address and the length of a block. These blocks take nothing from the range.
    template <class Address, class Length, class... Rest>
    bool InitBuffer(Queue& queue, const std::tuple<Address, Length>& first, const Rest&... rest) {
        Start(queue, 1 + sizeof...(Rest), Site::Here());
        const auto place = [&](const auto& block) {
            Place(queue, static_cast<uint32_t>(std::get<0>(block)), static_cast<uint32_t>(std::get<1>(block)));
        };
        (place(first), ..., place(rest));
        return true;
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
        ExpectRange(site, "InitBufPool", "len", len, 1, range.end - range.begin);
        pool.CubekitArena().Assign(space, range.begin, Max(range.end - range.begin, len));
        return true;
    }

    struct Range {
        uint32_t begin = 0;
        uint32_t next = 0;
        uint32_t end = 0;

        uint32_t Left() const { return next < end ? end - next : 0; }
    };

    Arena& CubekitArena() { return *this; }
    Range& RangeOf(Space space) { return ranges_[static_cast<uint8_t>(space)]; }
    void Assign(Space space, uint32_t begin, uint32_t bytes) { RangeOf(space) = {begin, begin, begin + bytes}; }

    void ContinueFrom(const Arena& other) {
        for (size_t space = 0; space < kSpaceCount; ++space) {
            ranges_[space] = other.ranges_[space];
        }
        takenFromTop_ = other.takenFromTop_;
    }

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
            Warn(FindingKind::Unsupported, site,
                 "InitBuffer: on this chip that position is GM; with no path from L0C to UB, CO2 is no buffer");
            return 0;
        }
        if (bytes > range.Left()) {  // The chip does not mind until an access leaves the buffer.
            char table[kMaxBlocks * 32] = "";
            ListCuts(space, table, sizeof table);
            Warn(FindingKind::Capacity, site,
                 "{} x {} bytes do not fit {}: {} of the {} bytes here are already taken{}",
                 {count, len, NameOf(space), range.next - range.begin, range.end - range.begin, table});
        }
        if (cutCount_ < kMaxBlocks) {
            cuts_[cutCount_++] = {space, count, len, site.line};
        }
        constexpr uint64_t kFarOutside = 1U << 31;
        return std::exchange(range.next, static_cast<uint32_t>(Min(range.next + bytes, kFarOutside)));
    }

    /// A TSCM queue lies at the top of L1, clear of the Matmul object, with a part for each vector core.
    uint32_t CutFromTop(uint32_t count, uint32_t len, Site site) {
        const CoreIdentity& core = State().identity;
        const uint64_t bytes = count * AlignUp(uint64_t{len}, kBlockBytes);
        const uint32_t top = static_cast<uint32_t>(State().architecture.capacity.l1) - takenFromTop_;
        ExpectRange(site, "InitBuffer", "the bytes of TSCM, for all vector cores,",
                    static_cast<int64_t>(bytes * core.subBlocks), 0,
                    Max<int64_t>(int64_t{top} - RangeOf(Space::L1).next, 0));
        takenFromTop_ += static_cast<uint32_t>(Min(bytes * core.subBlocks, top));
        return top - static_cast<uint32_t>(Min(bytes * (core.subBlock + 1), top));
    }

    void Start(Blocks& blocks, uint8_t count, Site site) {
        ExpectRange(site, "InitBuffer", "num", count, 1, UINT8_MAX);
        if (count > blockLimit - blocksUsed) {
            Fail(FindingKind::Capacity, site, "InitBuffer: this pipe or pool holds {} blocks, and {} are taken",
                 {blockLimit, blocksUsed});
        }
        blocks.InitStartBufHandle(reinterpret_cast<AscendC::TBufHandle>(records_ + blocksUsed), count, 0);
    }

    void Place(Blocks& blocks, uint32_t address, uint32_t len) {
        blocks.InitBufHandle(this, 0, reinterpret_cast<AscendC::TBufHandle>(records_ + blocksUsed++), address, len);
    }

    bool Give(Blocks& blocks, uint8_t count, uint32_t len, bool isFromTop, Site site) {
        Start(blocks, count, site);
        const uint32_t first =
            isFromTop ? CutFromTop(count, len, site) : Cut(SpaceOf(blocks.Position()), count, len, site);
        for (uint32_t i = 0; i < count; ++i) {
            Place(blocks, first + i * AlignUp(len, kBlockBytes), len);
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
        InitSocState(site);
        Init(site);
    }

    /// A copy is never the core's pipe, so its end does nothing.
    TPipe(const TPipe&) = default;

    /// This pipe goes on from where the other stands. The other's blocks stay the other's.
    TPipe& operator=(const TPipe& other) {  // NOLINT(bugprone-unhandled-self-assignment): it only copies values.
        static_cast<EventIds&>(*this) = other;
        ContinueFrom(other);
        spill_ = other.spill_;
        return *this;
    }

    ~TPipe() {
        if (self_ == this) {
            if (isLive_) {
                Destroy(site_);
            }
            Leave();
        }
    }

    /// Queues use the pipe that was initialised last, of those that still exist.
    void Init(CUBEKIT_CALLER) {
        emu::CoreState& state = emu::State();
        if (const auto* current = static_cast<TPipe*>(static_cast<EventIds*>(state.pipe));
            current != nullptr && current->isLive_) {
            emu::Warn(emu::FindingKind::Queue, site,
                      current == this ? "this TPipe is initialised already; Init serves only after Destroy"
                                      : "a core has one TPipe at a time; call Destroy on the other first");
        }
        Leave();
        site_ = site;
        self_ = this;
        isLive_ = true;
        older_ = std::exchange(state.pipe, static_cast<EventIds*>(this));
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
        InitSocState(site);
    }

    void DestroyWithoutPipeAll(CUBEKIT_CALLER) {
        Release(site);
        for (emu::Sync& owed : matmulEvents_) {
            Settle(owed, site);
        }
        isLive_ = false;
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

    template <TPosition kPosition>
    TBuffAddr GetAbsAddr(int32_t offset, int32_t bytes) const {
        return {static_cast<uint32_t>(bytes), static_cast<uint32_t>(offset), nullptr, static_cast<uint8_t>(kPosition)};
    }

    /// `offset` counts bytes, and `size` elements.
    template <TPosition kPosition, class T>
    LocalTensor<T> GetAbsAddr(int32_t offset, int32_t size) const {
        return LocalTensor<T>(GetAbsAddr<kPosition>(offset, size * static_cast<int32_t>(emu::kBytesOf<T>)));
    }

    /// What GetPhyAddr gives for byte 0 of that position's buffer.
    static uint8_t* GetBaseAddr(int8_t position) {
        return emu::HostAddress({emu::SpaceOf(static_cast<TPosition>(position))});
    }

    // The SPM buffer takes tensors for which UB has no room for a while. Offsets into it count bytes.

    template <class T>
    void InitSpmBuffer(const GlobalTensor<T>& workspace, int32_t bytes) {
        spill_ = {emu::Space::Gm, emu::GlobalOperand(workspace.GetPhyAddr()).address, static_cast<uint64_t>(bytes)};
    }

    /// In L1, which a vector core of A2 or A3 cannot reach.
    void InitSpmBuffer(int32_t bytes, CUBEKIT_CALLER) {
        TBuf<TPosition::SPM> buffer;
        InitBuffer(buffer, static_cast<uint32_t>(bytes), site);
        spill_ = emu::OperandOf(buffer.Get<uint8_t>(site), site);
    }

    template <class T>
    void WriteSpmBuffer(const LocalTensor<T>& src, const DataCopyParams& params, int32_t offset = 0, CUBEKIT_CALLER) {
        CopyAlone(spill_.At(offset), emu::OperandOf(src, site), params, site);
    }

    template <class T>
    void WriteSpmBuffer(const LocalTensor<T>& src, int32_t size, int32_t offset = 0, CUBEKIT_CALLER) {
        WriteSpmBuffer(src, OneBurst<T>(size), offset, site);
    }

    template <class T>
    void ReadSpmBuffer(const LocalTensor<T>& dst, const DataCopyParams& params, int32_t offset = 0, CUBEKIT_CALLER) {
        CopyAlone(emu::OperandOf(dst, site), spill_.At(offset), params, site);
    }

    template <class T>
    void ReadSpmBuffer(const LocalTensor<T>& dst, int32_t size, int32_t offset = 0, CUBEKIT_CALLER) {
        ReadSpmBuffer(dst, OneBurst<T>(size), offset, site);
    }

private:
    using EventIds::Give;

    template <class T>
    static DataCopyParams OneBurst(int32_t size) {
        return {1, static_cast<uint16_t>(size * emu::kBytesOf<T> / ONE_BLK_SIZE), 0, 0};
    }

    static void CopyAlone(const emu::Operand& dst, const emu::Operand& src, const DataCopyParams& params,
                          emu::Site site) {
        PipeBarrier<PIPE_ALL>(site);
        emu::CopyBursts(dst, src, params, 1, cubekit::DataType::None, site);
        PipeBarrier<PIPE_ALL>(site);
    }

    /// Takes this pipe off the core's list, if it is on it.
    void Leave() {
        void** link = &emu::State().pipe;
        while (*link != nullptr && *link != static_cast<EventIds*>(this)) {
            link = &static_cast<TPipe*>(static_cast<EventIds*>(*link))->older_;
        }
        *link = *link != nullptr ? older_ : nullptr;
    }

    const TPipe* self_ = nullptr;  ///< In a copy, the original.
    void* older_ = nullptr;
    bool isLive_ = false;
    emu::Operand spill_;
    emu::Site site_;
    emu::Sync matmulEvents_[3];
};

template <TPosition kPosition, uint32_t kBlocks = 4>
class TBufPool : public emu::Arena {
    static_assert(kBlocks <= emu::kMaxBlocks, "a pool has at most 64 blocks");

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

    /// For a TensorTrait, which gives the position.
    template <class Trait, std::enable_if_t<is_tensorTrait_v<Trait>, int> = 0>
    LocalTensor<Trait> Alloc(const typename Trait::LiteLayoutType& layout = {}, CUBEKIT_CALLER) {
        LocalTensor<Trait> tensor = Alloc<Trait::tPos, Trait>(emu::SpanOf(layout), site);
        tensor.SetTensorTrait(layout);
        return tensor;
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
    const uint32_t bytes = range.Left() > kept ? range.Left() - kept : 0;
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
