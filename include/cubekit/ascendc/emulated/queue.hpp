// TQueBind, TQue and TBuf: buffers whose calls set and wait for the events between two pipes.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/ascendc/emulated/sync.hpp"
#include "cubekit/ascendc/emulated/tensor.hpp"
#include "cubekit/base/integer.hpp"

namespace AscendC {

struct TQueConfig {
    bool nd2nz = false;
    bool nz2nd = false;
    bool scmBlockGroup = false;
    uint32_t bufferLen = 0;
    uint32_t bufferNumber = 0;
    uint32_t consumerSize = 0;
    TPosition consumer[8] = {};
    bool enableStaticEvtId = false;
    bool enableLoopQueue = false;
};

}  // namespace AscendC

namespace cubekit::detail::emu {

/// The event ids that a TPipe has handed out.
class EventIds {
public:
    /// The lowest free id.
    uint32_t Peek(PipePair pipes, Site site) {
        const uint32_t id = static_cast<uint32_t>(__builtin_ctz(~uint32_t{Taken(pipes)}));
        if (id == kEventIds) {
            Fail(FindingKind::Capacity, site,
                 "all {} ids of HardEvent::{}_{} are in use; use fewer buffers, or FreeAllEvent",
                 {kEventIds, NameOf(pipes.from), NameOf(pipes.to)});
        }
        return id;
    }

    uint32_t Take(PipePair pipes, Site site) {
        const uint32_t id = Peek(pipes, site);
        Taken(pipes) = static_cast<uint8_t>(Taken(pipes) | 1U << id);
        return id;
    }

    void Give(PipePair pipes, uint32_t id) { Taken(pipes) = static_cast<uint8_t>(Taken(pipes) & ~(1U << id)); }

    /// Sets an event, and returns the wait that it is owed.
    Sync Signal(PipePair pipes, Site site) {
        const uint32_t id = Take(pipes, site);
        Issue(Sync{Sync::Kind::SetEvent, pipes.from, pipes.to, id}, site);
        return {Sync::Kind::WaitEvent, pipes.from, pipes.to, id};
    }

    void Settle(Sync& owed, Site site) {
        if (owed.kind != Sync::Kind::None) {
            Issue(owed, site);
            Give({owed.from, owed.to}, owed.id);
            owed = {};
        }
    }

    /// Those of the core's TPipe.
    static EventIds& Current(Site site) {
        if (State().pipe == nullptr) {
            Fail(FindingKind::Queue, site, "queues and pools need a live TPipe");
        }
        return *static_cast<EventIds*>(State().pipe);
    }

private:
    uint8_t& Taken(PipePair pipes) { return taken_[static_cast<uint8_t>(pipes.from)][static_cast<uint8_t>(pipes.to)]; }

    uint8_t taken_[kPipeCount][kPipeCount] = {};
};

/// The pipe that fills a queue's buffer, and the one that reads it.
inline PipePair QueuePipes(Space from, Space to, bool convertsToNz) {
    if (from == Space::L0C) {
        return {Pipe::M, ChipIsa().fixpipe ? Pipe::Fix : Pipe::V};
    }
    switch (to) {
        case Space::Gm: return {from == Space::Ub ? Pipe::V : Pipe::Mte2, Pipe::Mte3};
        case Space::Ub:
            return from == Space::Ub ? PipePair{Pipe::Mte2, Pipe::Mte3}
                                     : PipePair{from == Space::L1 ? Pipe::Mte1 : Pipe::Mte2, Pipe::V};
        case Space::L1:
            return {from == Space::Ub || (convertsToNz && !ChipIsa().nd2nz) ? Pipe::Mte3 : Pipe::Mte2, Pipe::Mte1};
        case Space::L0C: return {Pipe::V, Pipe::V};
        case Space::FixpipeBuffer: return {Pipe::Mte1, Pipe::Fix};
        default: return {from == Space::Gm ? Pipe::Mte2 : Pipe::Mte1, Pipe::M};
    }
}

/// The blocks of a queue or a TBuf. Their records belong to the pipe or pool, which may outlive this.
class Blocks {
public:
    explicit Blocks(AscendC::TPosition position) : position_(position) {}

    void InitStartBufHandle(AscendC::TBufHandle first, uint8_t count, uint32_t /*bytes*/) {
        records_ = reinterpret_cast<BlockRecord*>(first);
        count_ = count;
    }

    /// The handle alone says which record is meant.
    template <class Pool>
    void InitBufHandle(Pool* /*pool*/, uint32_t /*index*/, AscendC::TBufHandle handle, uint32_t address,
                       uint32_t bytes) {
        *reinterpret_cast<BlockRecord*>(handle) = {address, AlignUp(bytes, kBlockBytes)};
    }

    AscendC::TPosition Position() const { return position_; }

    AscendC::TBuffAddr GetBufferAddr(AscendC::TBufHandle handle, CUBEKIT_CALLER) const {
        const BlockRecord& record = RecordOf(handle, "GetBufferAddr", site);
        return {record.bytes, record.address, handle, static_cast<uint8_t>(position_)};
    }

    template <class T>
    AscendC::TBufState GetState(const AscendC::LocalTensor<T>& tensor, CUBEKIT_CALLER) const {
        return RecordOf(tensor.GetBufferHandle(), "GetState", site).state;
    }

protected:
    template <class T>
    AscendC::LocalTensor<T> TensorOf(BlockRecord& record) const {
        return AscendC::LocalTensor<T>({record.bytes, record.address, reinterpret_cast<AscendC::TBufHandle>(&record),
                                        static_cast<uint8_t>(position_)});
    }

    BlockRecord* Records(const char* call, Site site) const {
        if (count_ == 0) {
            Fail(FindingKind::Queue, site, "{} is called before InitBuffer", {call});
        }
        return records_;
    }

    static BlockRecord& RecordOf(AscendC::TBufHandle handle, const char* call, Site site) {
        if (handle == nullptr) {
            Fail(FindingKind::Queue, site, "{} of a tensor that is not from this queue, nor from any other", {call});
        }
        return *reinterpret_cast<BlockRecord*>(handle);
    }

    BlockRecord* begin() const { return records_; }         // NOLINT(readability-identifier-naming)
    BlockRecord* end() const { return records_ + count_; }  // NOLINT(readability-identifier-naming)
    uint32_t Count() const { return count_; }

private:
    AscendC::TPosition position_;
    BlockRecord* records_ = nullptr;
    uint32_t count_ = 0;
};

inline constexpr uint32_t kMaxBlocks = 64;

/// Out of order, the calls do what the vendor's release build does, and say so.
class Queue : public Blocks {
    using State = AscendC::TBufState;

public:
    Queue(AscendC::TPosition from, AscendC::TPosition to, uint32_t depth, const AscendC::TQueConfig& config)
        : Blocks(to == AscendC::TPosition::GM || from == AscendC::TPosition::CO1 ? from : to),
          from_(from),
          to_(to),
          depth_(depth),
          convertsToNz_(config.nd2nz),
          sharesBlocks_(config.enableLoopQueue) {}

    template <class T>
    AscendC::LocalTensor<T> AllocTensor(CUBEKIT_CALLER) {
        return TensorOf<T>(Allocate(site));
    }

    template <class T>
    void AllocTensor(AscendC::LocalTensor<T>& tensor, CUBEKIT_CALLER) {
        tensor = AllocTensor<T>(site);
    }

    bool EnQue(AscendC::TBufHandle handle, CUBEKIT_CALLER) { return Push(handle, Pipes(), site); }

    template <class T>
    bool EnQue(const AscendC::LocalTensor<T>& tensor, CUBEKIT_CALLER) {
        return EnQue(tensor.GetBufferHandle(), site);
    }

    /// For work in place: orders the pipes of another pair of positions.
    template <AscendC::TPosition kFrom, AscendC::TPosition kTo, class T>
    bool EnQue(const AscendC::LocalTensor<T>& tensor, CUBEKIT_CALLER) {
        return Push(tensor.GetBufferHandle(), QueuePipes(SpaceOf(kFrom), SpaceOf(kTo), false), site);
    }

    AscendC::TBufHandle DeQue(CUBEKIT_CALLER) { return reinterpret_cast<AscendC::TBufHandle>(&Pop(site)); }

    template <class T>
    AscendC::LocalTensor<T> DeQue(CUBEKIT_CALLER) {
        return TensorOf<T>(Pop(site));
    }

    /// The wait is that which the matching EnQue left.
    template <AscendC::TPosition kFrom, AscendC::TPosition kTo, class T>
    AscendC::LocalTensor<T> DeQue(CUBEKIT_CALLER) {
        return DeQue<T>(site);
    }

    /// A queue of depth 0 keeps no order, so the caller names the tensor. It always waits.
    template <class T>
    void DeQue(AscendC::LocalTensor<T>& tensor, CUBEKIT_CALLER) {
        RequireRange(site, "DeQue into a tensor", "the queue's depth", depth_, 0, 0);
        BlockRecord& record = Held(tensor.GetBufferHandle(), "DeQue", site);
        if (record.filled.kind == Sync::Kind::None) {
            Fail(FindingKind::Queue, site, "DeQue of a tensor that is not queued; call EnQue first");
        }
        Receive(record, site);
    }

    void FreeBuffer(AscendC::TBufHandle handle, CUBEKIT_CALLER) {
        BlockRecord& record = Held(handle, "FreeTensor", site);
        if (record.state == State::ENQUE) {
            Warn(FindingKind::Queue, site, "FreeTensor of a tensor that is still in the queue; call DeQue first");
        }
        record.freed = EventIds::Current(site).Signal({Pipes().to, Pipes().from}, site);
        record.state = State::FREE;
    }

    template <class T>
    void FreeTensor(const AscendC::LocalTensor<T>& tensor, CUBEKIT_CALLER) {
        FreeBuffer(tensor.GetBufferHandle(), site);
    }

    void FreeAllEvent(CUBEKIT_CALLER) {
        for (BlockRecord& record : *this) {
            EventIds::Current(site).Settle(record.freed, site);
        }
    }

    bool VacantInQue() const { return size_ < depth_; }
    bool HasTensorInQue() const { return size_ != 0; }
    int32_t GetTensorCountInQue() const { return static_cast<int32_t>(size_); }

    bool HasIdleBuffer() const {
        uint32_t idle = 0;
        for (const BlockRecord& record : *this) {
            idle += record.state == State::FREE ? 1 : 0;
        }
        return idle != 0;
    }

private:
    PipePair Pipes() const { return QueuePipes(SpaceOf(from_), SpaceOf(to_), convertsToNz_); }

    BlockRecord& Allocate(Site site) {
        BlockRecord* records = Records("AllocTensor", site);
        for (uint32_t tried = 0; tried < Count(); ++tried) {
            BlockRecord& record = records[next_++ % Count()];
            if (record.state != State::FREE) {
                continue;
            }
            const Sync& owed = record.freed;
            if (owed.kind != Sync::Kind::None && !sharesBlocks_ &&
                (owed.from != Pipes().to || owed.to != Pipes().from)) {
                Fail(FindingKind::Queue, site, "AllocTensor never returns: a queue with other events freed this block");
            }
            EventIds::Current(site).Settle(record.freed, site);
            record.state = State::OCCUPIED;
            return record;
        }
        Fail(FindingKind::Queue, site,
             "AllocTensor never returns: all {} blocks of the queue are in use; call FreeTensor first", {Count()});
    }

    BlockRecord& Held(AscendC::TBufHandle handle, const char* call, Site site) const {
        BlockRecord& record = RecordOf(handle, call, site);
        bool isOwn = sharesBlocks_;
        for (const BlockRecord& own : *this) {
            isOwn = isOwn || &own == &record;
        }
        if (!isOwn || record.state == State::FREE) {
            Warn(FindingKind::Queue, site, "{} of a tensor that is already free, or is not from this queue", {call});
        }
        return record;
    }

    bool Push(AscendC::TBufHandle handle, PipePair pipes, Site site) {
        BlockRecord& record = Held(handle, "EnQue", site);
        const bool isFull = depth_ != 0 && size_ >= depth_;
        if (record.state == State::ENQUE || isFull) {
            const bool losesTensor = isFull && ring_[tail_] != &record && ring_[tail_]->state == State::ENQUE;
            (losesTensor ? ReportError : Warn)(
                FindingKind::Queue, site,
                "EnQue of a tensor that is already queued, or onto a queue that holds its depth of {}", {depth_});
        }
        record.filled = EventIds::Current(site).Signal(pipes, site);
        record.state = record.state == State::FREE ? State::FREE : State::ENQUE;
        if (depth_ != 0) {
            ring_[tail_] = &record;
            tail_ = (tail_ + 1) % depth_;
            ++size_;
        }
        return true;
    }

    BlockRecord& Pop(Site site) {
        BlockRecord* record = ring_[head_];
        if (record == nullptr) {
            Fail(FindingKind::Queue, site, "DeQue on an empty queue; call EnQue first");
        }
        if (size_ == 0) {
            Warn(FindingKind::Queue, site,
                 "DeQue on an empty queue gives an earlier tensor again, and waits for nothing");
        } else {
            --size_;
        }
        head_ = (head_ + 1) % depth_;
        Receive(*record, site);
        return *record;
    }

    static void Receive(BlockRecord& record, Site site) {
        EventIds::Current(site).Settle(record.filled, site);
        record.state = record.state == State::FREE ? State::FREE : State::DEQUE;
    }

    AscendC::TPosition from_;
    AscendC::TPosition to_;
    uint32_t depth_;
    bool convertsToNz_;
    bool sharesBlocks_;
    uint32_t next_ = 0;
    uint32_t head_ = 0;
    uint32_t tail_ = 0;
    uint32_t size_ = 0;
    BlockRecord* ring_[kMaxBlocks] = {};
};

/// The two ends of the path that a TQue at `position` lies on.
constexpr AscendC::TPosition QueueEnd(AscendC::TPosition position, bool isSource) {
    using P = AscendC::TPosition;
    switch (position) {
        case P::A2: return isSource ? P::A1 : position;
        case P::B2: return isSource ? P::B1 : position;
        case P::C2:
        case P::C2PIPE2GM: return isSource ? P::C1 : position;
        case P::CO1: return isSource ? position : P::CO2;
        case P::CO2:
        case P::VECOUT: return isSource ? position : P::GM;
        case P::VECCALC: return position;
        default: return isSource ? P::GM : position;
    }
}

}  // namespace cubekit::detail::emu

namespace AscendC {

/// Of `kMask`, a number or a TQueConfig's address, only nd2nz and enableLoopQueue change behaviour; the rest saves
/// scalar time on the chip.
template <TPosition kFrom, TPosition kTo, int32_t kDepth, auto kMask = 0>
class TQueBind : public emu::Queue {
    static_assert(kDepth >= 0 && kDepth <= static_cast<int32_t>(emu::kMaxBlocks), "a queue's depth is 0 to 64");

public:
    TQueBind() : Queue(kFrom, kTo, kDepth, Config()) {}

private:
    static constexpr TQueConfig Config() {
        if constexpr (std::is_pointer_v<decltype(kMask)>) {
            return *kMask;
        } else {
            return {(kMask & 1) != 0};
        }
    }
};

template <TPosition kPosition, int32_t kDepth, auto kMask = 0>
class TQue : public TQueBind<emu::QueueEnd(kPosition, true), emu::QueueEnd(kPosition, false), kDepth, kMask> {};

/// A queue in L1 that a vector core fills for its Matmul object.
template <TPosition kFrom, int32_t kDepth = 1, auto kMask = 0>
using TSCM = TQueBind<kFrom, TPosition::TSCM, kDepth, kMask>;

/// One block, with no events.
template <TPosition kPosition = TPosition::LCM>
class TBuf : public emu::Blocks {
public:
    TBuf() : Blocks(kPosition) {}

    template <class T>
    LocalTensor<T> Get(CUBEKIT_CALLER) const {
        if (Count() == 0) {  // Kernels take a buffer that only some of their branches set up and use.
            emu::Warn(emu::FindingKind::Queue, site, "TBuf::Get is called before InitBuffer");
            return {};
        }
        return TensorOf<T>(*begin());
    }

    template <class T>
    LocalTensor<T> Get(uint32_t size, CUBEKIT_CALLER) const {
        return GetWithOffset<T>(size, 0, site);
    }

    template <class T>
    LocalTensor<T> GetWithOffset(uint32_t size, uint32_t byteOffset, CUBEKIT_CALLER) const {
        LocalTensor<T> tensor = Get<uint8_t>(site)[byteOffset].template ReinterpretCast<T>();
        emu::ExpectMultiple(site, "TBuf::GetWithOffset", "the offset", byteOffset, ONE_BLK_SIZE);
        emu::ExpectRange(site, "TBuf::Get", "the size", size, 0, Count() != 0 ? tensor.GetSize() : size);
        tensor.SetSize(size);
        return tensor;
    }

    template <class T>
    LocalTensor<T> AllocTensor(CUBEKIT_CALLER) const {
        return Get<T>(site);
    }

    template <class T>
    LocalTensor<T> DeQue(CUBEKIT_CALLER) const {
        return Get<T>(site);
    }

    template <class T>
    bool EnQue(const LocalTensor<T>& /*tensor*/) const {
        return true;
    }

    /// The block stays the TBuf's.
    template <class T>
    void FreeTensor(const LocalTensor<T>& /*tensor*/) const {}
};

}  // namespace AscendC
