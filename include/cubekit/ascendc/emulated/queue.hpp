// TQueBind, TQue and TBuf: buffers whose calls set and wait for the events between two pipes.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/ascendc/emulated/sync.hpp"
#include "cubekit/ascendc/emulated/tensor.hpp"
#include "cubekit/base/integer.hpp"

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

    uint32_t Count() const { return count_; }

private:
    AscendC::TPosition position_;
    BlockRecord* records_ = nullptr;
    uint32_t count_ = 0;
};

inline constexpr uint32_t kMaxBlocks = 64;

class Queue : public Blocks {
    using Stage = BlockRecord::Stage;

public:
    Queue(AscendC::TPosition from, AscendC::TPosition to, uint32_t depth, bool convertsToNz)
        : Blocks(to == AscendC::TPosition::GM || from == AscendC::TPosition::CO1 ? from : to),
          from_(from),
          to_(to),
          depth_(depth),
          convertsToNz_(convertsToNz) {}

    template <class T>
    AscendC::LocalTensor<T> AllocTensor(CUBEKIT_CALLER) {
        BlockRecord* records = Records("AllocTensor", site);
        for (uint32_t tried = 0; tried < Count(); ++tried) {
            BlockRecord& record = records[next_++ % Count()];
            if (record.stage == Stage::Free) {
                EventIds::Current(site).Settle(record.freed, site);
                record.stage = Stage::Allocated;
                return TensorOf<T>(record);
            }
        }
        Fail(FindingKind::Queue, site,
             "AllocTensor never returns: all {} blocks of the queue are in use; call FreeTensor first", {Count()});
    }

    template <class T>
    void AllocTensor(AscendC::LocalTensor<T>& tensor, CUBEKIT_CALLER) {
        tensor = AllocTensor<T>(site);
    }

    template <class T>
    bool EnQue(const AscendC::LocalTensor<T>& tensor, CUBEKIT_CALLER) {
        return Push(tensor.GetBufferHandle(), Pipes(), site);
    }

    /// For work in place: orders the pipes of another pair of positions.
    template <AscendC::TPosition kFrom, AscendC::TPosition kTo, class T>
    bool EnQue(const AscendC::LocalTensor<T>& tensor, CUBEKIT_CALLER) {
        return Push(tensor.GetBufferHandle(), QueuePipes(SpaceOf(kFrom), SpaceOf(kTo), false), site);
    }

    template <class T>
    AscendC::LocalTensor<T> DeQue(CUBEKIT_CALLER) {
        if (size_ == 0) {
            Fail(FindingKind::Queue, site, "DeQue on an empty queue; call EnQue first");
        }
        --size_;
        return TensorOf<T>(Receive(*fifo_[head_++ % kMaxBlocks], site));
    }

    /// The wait is that which the matching EnQue left.
    template <AscendC::TPosition kFrom, AscendC::TPosition kTo, class T>
    AscendC::LocalTensor<T> DeQue(CUBEKIT_CALLER) {
        return DeQue<T>(site);
    }

    /// A queue of depth 0 keeps no order, so the caller names the tensor.
    template <class T>
    void DeQue(AscendC::LocalTensor<T>& tensor, CUBEKIT_CALLER) {
        RequireRange(site, "DeQue into a tensor", "the queue's depth", depth_, 0, 0);
        Receive(Held(tensor.GetBufferHandle(), "DeQue", site), site);
    }

    template <class T>
    void FreeTensor(const AscendC::LocalTensor<T>& tensor, CUBEKIT_CALLER) {
        BlockRecord& record = Held(tensor.GetBufferHandle(), "FreeTensor", site);
        if (record.stage == Stage::Queued) {
            Fail(FindingKind::Queue, site, "FreeTensor of a tensor that is still in the queue; call DeQue first");
        }
        record.freed = EventIds::Current(site).Signal({Pipes().to, Pipes().from}, site);
        record.stage = Stage::Free;
    }

    void FreeAllEvent(CUBEKIT_CALLER) {
        BlockRecord* records = Records("FreeAllEvent", site);
        for (uint32_t i = 0; i < Count(); ++i) {
            EventIds::Current(site).Settle(records[i].freed, site);
        }
    }

    bool VacantInQue() const { return size_ < depth_; }
    bool HasTensorInQue() const { return size_ != 0; }
    int32_t GetTensorCountInQue() const { return static_cast<int32_t>(size_); }

    bool HasIdleBuffer(CUBEKIT_CALLER) const {
        const BlockRecord* records = Records("HasIdleBuffer", site);
        uint32_t idle = 0;
        for (uint32_t i = 0; i < Count(); ++i) {
            idle += records[i].stage == Stage::Free ? 1 : 0;
        }
        return idle != 0;
    }

private:
    PipePair Pipes() const { return QueuePipes(SpaceOf(from_), SpaceOf(to_), convertsToNz_); }

    BlockRecord& Held(AscendC::TBufHandle handle, const char* call, Site site) const {
        BlockRecord* records = Records(call, site);
        for (uint32_t i = 0; i < Count(); ++i) {
            if (handle == reinterpret_cast<AscendC::TBufHandle>(records + i) && records[i].stage != Stage::Free) {
                return records[i];
            }
        }
        Fail(FindingKind::Queue, site, "{} of a tensor that is already free, or is not from this queue", {call});
    }

    bool Push(AscendC::TBufHandle handle, PipePair pipes, Site site) {
        BlockRecord& record = Held(handle, "EnQue", site);
        if (record.stage == Stage::Queued || (depth_ != 0 && size_ == depth_)) {
            Fail(FindingKind::Queue, site,
                 "EnQue of a tensor that is already queued, or onto a queue that holds its depth of {}", {depth_});
        }
        record.filled = EventIds::Current(site).Signal(pipes, site);
        record.stage = Stage::Queued;
        if (depth_ != 0) {
            fifo_[(head_ + size_++) % kMaxBlocks] = &record;
        }
        return true;
    }

    static BlockRecord& Receive(BlockRecord& record, Site site) {
        if (record.stage != Stage::Queued) {
            Fail(FindingKind::Queue, site, "DeQue of a tensor that is not queued; call EnQue first");
        }
        EventIds::Current(site).Settle(record.filled, site);
        record.stage = Stage::Dequeued;
        return record;
    }

    AscendC::TPosition from_;
    AscendC::TPosition to_;
    uint32_t depth_;
    bool convertsToNz_;
    uint32_t next_ = 0;
    uint32_t head_ = 0;
    uint32_t size_ = 0;
    BlockRecord* fifo_[kMaxBlocks] = {};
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

/// Of `kMask`, a number or a TQueConfig's address, only nd2nz changes behaviour; the rest saves scalar time on the
/// chip.
template <TPosition kFrom, TPosition kTo, int32_t kDepth, auto kMask = 0>
class TQueBind : public emu::Queue {
    static_assert(kDepth >= 0 && kDepth <= static_cast<int32_t>(emu::kMaxBlocks), "a queue's depth is 0 to 64");

public:
    TQueBind() : Queue(kFrom, kTo, kDepth, ConvertsToNz()) {}

private:
    static constexpr bool ConvertsToNz() {
        if constexpr (std::is_pointer_v<decltype(kMask)>) {
            return kMask->nd2nz;
        } else {
            return (kMask & 1) != 0;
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
        return TensorOf<T>(*Records("TBuf::Get", site));
    }

    template <class T>
    LocalTensor<T> Get(uint32_t size, CUBEKIT_CALLER) const {
        return GetWithOffset<T>(size, 0, site);
    }

    template <class T>
    LocalTensor<T> GetWithOffset(uint32_t size, uint32_t byteOffset, CUBEKIT_CALLER) const {
        LocalTensor<T> tensor = Get<uint8_t>(site)[byteOffset].template ReinterpretCast<T>();
        emu::RequireMultiple(site, "TBuf::GetWithOffset", "the offset", byteOffset, ONE_BLK_SIZE);
        emu::RequireRange(site, "TBuf::Get", "the size", size, 0, tensor.GetSize());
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
