// How a vector core's requests reach its cube core: through a mailbox in the system workspace, which both poll.
#pragma once

#include <cstdint>

#include "cubekit/layout/basic_api.hpp"
#include "cubekit/layout/element.hpp"
#include "cubekit/object/request.hpp"
#include "cubekit/pipeline/require.hpp"

namespace cubekit::detail {

/// A copy from GM to L1 that a vector core has its cube core make. The fields of `Rows` differ by architecture, and one
/// program may hold kernels of several, so it is part of the name.
template <class Rows>
struct L1CopyWith {
    uint64_t source = 0;
    uint32_t destination = 0;
    uint32_t elementBytes = 0;  ///< 0 for a copy of bursts.
    AscendC::DataCopyParams bursts;
    Rows rows;
};

using L1Copy = L1CopyWith<AscendC::Nd2NzParams>;

/// Holds the second pipe until the first is done, with an id that the pipe has free.
template <AscendC::HardEvent kEvent>
CUBEKIT_DEVICE void OrderPipes(AscendC::TPipe* pipe) {
    const int32_t id = pipe != nullptr ? static_cast<uint8_t>(pipe->FetchEventID(kEvent)) : 0;
    AscendC::SetFlag<kEvent>(id);
    AscendC::WaitFlag<kEvent>(id);
}

/// One vector core's share of the system workspace: three counters, a request, its extra data, and room for tensors.
class Mailbox {
public:
    enum class Counter : uint32_t { Posted, Taken, Reported };
    static constexpr uint32_t kRequest = 192;
    static constexpr uint32_t kExtra = 512;
    static constexpr uint32_t kStaging = 1024;
    /// The cube core sets this flag once the counters are 0.
    static constexpr uint16_t kReadyFlag = 15;
    static_assert(kRequest + sizeof(MatmulRequest) <= kExtra && kExtra + sizeof(TCubeTiling) <= kStaging);

    CUBEKIT_DEVICE Mailbox() {}  // NOLINT(modernize-use-equals-default): the attribute needs a body.

    CUBEKIT_DEVICE Mailbox(GM_ADDR workspace, uint64_t group, uint32_t client) {
        constexpr uint64_t kWorkspaceBytes = 16 << 20;
        bytes_ = kWorkspaceBytes / (2 * static_cast<uint64_t>(AscendC::GetBlockNum())) / kFractalBytes * kFractalBytes;
        CUBEKIT_REQUIRE_THAT(workspace != nullptr && bytes_ >= kStaging, Rule::Workspace,
                             {kStaging, workspace != nullptr ? bytes_ : 0});
        start_ = workspace + (2 * group + client) * bytes_;
    }

    CUBEKIT_DEVICE GM_ADDR At(uint64_t offset) const { return start_ + offset; }
    /// For the host backend's checks.
    uint64_t Bytes() const { return bytes_; }
    /// Where the host backend passes the user's line along with a request. No instruction touches it, so it costs no
    /// modelled time.
    CUBEKIT_ON_HOST_BACKEND(CallSite& Caller()
                                const { return *reinterpret_cast<CallSite*>(At(kRequest - sizeof(CallSite))); })

    CUBEKIT_DEVICE uint64_t Read(Counter counter) const {
        CUBEKIT_WORKS_ON("system workspace");
        return AscendC::ReadGmByPassDCache(WordOf(counter));
    }

    /// It arrives after the core's earlier scalar stores.
    CUBEKIT_DEVICE void Write(Counter counter, uint64_t value) const {
        CUBEKIT_WORKS_ON("system workspace");
        AscendC::DataSyncBarrier<AscendC::MemDsbT::DDR>();
        AscendC::WriteGmByPassDCache(WordOf(counter), value);
    }

    /// Each word costs time, so the scales cross only if there are any.
    CUBEKIT_DEVICE void PutRequest(const MatmulRequest& request) const {
        Put(kRequest, request, request.hasScales ? sizeof request : kBytesBeforeScales);
    }

    CUBEKIT_DEVICE void GetRequest(MatmulRequest& request) const {
        Get(kRequest, request, 0, kBytesBeforeScales);
        Get(kRequest, request, kBytesBeforeScales, request.hasScales ? sizeof request : 0);
    }

    template <class T>
    CUBEKIT_DEVICE void Put(uint32_t offset, const T& value, uint32_t end = sizeof(T)) const {
        CUBEKIT_WORKS_ON("system workspace");
        for (uint32_t at = 0; at < end; at += sizeof(uint64_t)) {
            uint64_t word = 0;
            for (uint32_t i = 0; i < Min<uint32_t>(sizeof word, sizeof(T) - at); ++i) {
                word |= uint64_t{reinterpret_cast<const uint8_t*>(&value)[at + i]} << 8 * i;
            }
            AscendC::WriteGmByPassDCache(reinterpret_cast<__gm__ uint64_t*>(At(offset + at)), word);
        }
    }

    template <class T>
    CUBEKIT_DEVICE void Get(uint32_t offset, T& value, uint32_t begin = 0, uint32_t end = sizeof(T)) const {
        for (uint32_t at = begin; at < end; at += sizeof(uint64_t)) {
            const uint64_t word = AscendC::ReadGmByPassDCache(reinterpret_cast<__gm__ uint64_t*>(At(offset + at)));
            for (uint32_t i = 0; i < Min<uint32_t>(sizeof word, sizeof(T) - at); ++i) {
                reinterpret_cast<uint8_t*>(&value)[at + i] = static_cast<uint8_t>(word >> 8 * i);
            }
        }
    }

private:
    static constexpr uint32_t kBytesBeforeScales = sizeof(MatmulRequest) - 2 * sizeof(GivenScales);

    /// Each has a cache line to itself.
    CUBEKIT_DEVICE __gm__ uint64_t* WordOf(Counter counter) const {
        return reinterpret_cast<__gm__ uint64_t*>(At(uint64_t{64} * static_cast<uint32_t>(counter)));
    }

    GM_ADDR start_ = nullptr;
    uint64_t bytes_ = 0;
};

/// A vector core's end. When it goes out of scope, the cube core stops serving that core.
class MatmulLink {
public:
    /// A part of the mailbox that stands in for a local tensor.
    struct Staging {
        uint64_t address = 0;
        uint64_t bytes = 0;
    };

    CUBEKIT_DEVICE MatmulLink() {}  // NOLINT(modernize-use-equals-default): the attribute needs a body.
    MatmulLink(const MatmulLink&) = delete;
    MatmulLink& operator=(const MatmulLink&) = delete;

    CUBEKIT_DEVICE ~MatmulLink() {
        if (isConnected_) {
            MatmulRequest quit;
            quit.kind = MatmulRequest::Kind::Quit;
            AwaitTaken();
            Send(quit);
        }
    }

    CUBEKIT_DEVICE void Connect(AscendC::TPipe* pipe, GM_ADDR workspace) {
        pipe_ = pipe;
        mailbox_ = Mailbox(workspace, BlockIndex(), static_cast<uint32_t>(AscendC::GetSubBlockIdx()));
        AscendC::CrossCoreWaitFlag(Mailbox::kReadyFlag);
        isConnected_ = true;
    }

    /// The cube core sees what this core has copied out so far, and overwrites nothing that it is still copying in.
    /// Returns the count of reports that there will be when the request is done.
    CUBEKIT_DEVICE uint64_t Post(const MatmulRequest& request) {
        AwaitTaken();
        OrderPipes<AscendC::HardEvent::MTE3_S>(pipe_);
        OrderPipes<AscendC::HardEvent::MTE2_S>(pipe_);
        Send(request);
        return expected_ += request.Reports();
    }

    /// The extra data stays in the mailbox until the request is done, so this waits for that.
    template <class Extra>
    CUBEKIT_DEVICE void Call(const MatmulRequest& request, const Extra& extra) {
        mailbox_.Put(Mailbox::kExtra, extra);
        Await(Post(request));
    }

    CUBEKIT_DEVICE void Await(uint64_t reports) const {
        while (mailbox_.Read(Mailbox::Counter::Reported) < reports) {
        }
    }

    CUBEKIT_DEVICE void AwaitAll() const { Await(expected_); }

    /// Makes `staging` at least so large, and waits until the cube core has done with it.
    CUBEKIT_DEVICE void Reserve(Staging& staging, uint64_t bytes) {
        AwaitAll();
        if (bytes > staging.bytes) {
            staging = {reinterpret_cast<uint64_t>(mailbox_.At(used_)), AlignUp(bytes, kFractalBytes)};
            used_ += staging.bytes;
            CUBEKIT_REQUIRE_THAT(used_ <= mailbox_.Bytes(), Rule::Workspace, {used_, mailbox_.Bytes()});
        }
    }

    /// Copies `bytes` of UB to `staging`, and returns the address there.
    CUBEKIT_DEVICE uint64_t Stage(Staging& staging, const AscendC::LocalTensor<uint8_t>& tensor, uint32_t bytes) {
        Reserve(staging, bytes);
        AscendC::PipeBarrier<PIPE_ALL>();
        AscendC::DataCopyPad(TensorAt(staging.address), tensor, AscendC::DataCopyExtParams(1, bytes, 0, 0, 0));
        AscendC::PipeBarrier<PIPE_ALL>();  // The tensor is the caller's again.
        return staging.address;
    }

    /// With `bytes` other than 0, the source is that much of `ub`.
    CUBEKIT_DEVICE void CopyToL1(L1Copy copy, const AscendC::LocalTensor<uint8_t>& ub, uint32_t bytes) {
        copy.source = bytes != 0 ? Stage(relay_, ub, bytes) : copy.source;
        MatmulRequest request;
        request.kind = MatmulRequest::Kind::CopyToL1;
        Call(request, copy);
    }

private:
    CUBEKIT_DEVICE void AwaitTaken() const {
        while (mailbox_.Read(Mailbox::Counter::Taken) != posted_) {
        }
    }

    CUBEKIT_DEVICE void Send(MatmulRequest request) {
        request.clients = static_cast<uint8_t>(AscendC::GetTaskRatio());
        mailbox_.PutRequest(request);
        CUBEKIT_ON_HOST_BACKEND(mailbox_.Caller() =
                                    CallSite::Here(CallerScope::Current().file, CallerScope::Current().line));
        mailbox_.Write(Mailbox::Counter::Posted, ++posted_);
    }

    AscendC::TPipe* pipe_ = nullptr;
    Mailbox mailbox_;
    Staging relay_;
    uint64_t posted_ = 0;
    uint64_t expected_ = 0;
    uint64_t used_ = Mailbox::kStaging;
    bool isConnected_ = false;
};

}  // namespace cubekit::detail
