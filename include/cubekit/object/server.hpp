// The cube core's loop in a mixed kernel: it serves its vector cores' requests until they have all gone.
#pragma once

#include <cstdint>

#include "cubekit/object/matmul_client.hpp"

namespace cubekit::detail {

/// The side of a Matmul object that only registration and the server see.
struct ObjectAccess {
    template <class Client, class TilingPointer>
    CUBEKIT_DEVICE static void Bind(Client& client, uint8_t number, TilingPointer tiling, AscendC::TPipe* pipe,
                                    MatmulLink& link) {
        client.SetTiling(tiling);
        client.served_[0] = client.served_[1] = client.tiling_;
        client.engine_.Place(pipe, 0);
        client.SetSubBlockIdx(static_cast<uint8_t>(AscendC::GetSubBlockIdx()));
        client.number_ = number;
        client.link_ = &link;
    }

    template <class Client>
    CUBEKIT_DEVICE static auto& EngineOf(Client& client) {
        return client.engine_;
    }

    template <class Client>
    CUBEKIT_DEVICE static TCubeTiling& TilingOf(Client& client, uint32_t core) {
        return client.served_[core];
    }
};

/// `forEach(visit)` calls `visit(object, number)` for each registered object.
template <class ForEach>
class MatmulServer {
    using Kind = MatmulRequest::Kind;
    static constexpr uint32_t kNobody = 2;
    static constexpr uint32_t kMaxObjects = 4;

public:
    CUBEKIT_DEVICE MatmulServer(AscendC::TPipe* pipe, GM_ADDR workspace, const ForEach& forEach, CallSite registration)
        : pipe_(pipe), forEach_(forEach), registration_(registration) {
        CUBEKIT_CALLED_FROM(registration_);
        for (uint32_t core = 0; core < 2; ++core) {
            Mailbox& mailbox = cores_[core].mailbox;
            mailbox = Mailbox(workspace, static_cast<uint64_t>(AscendC::GetBlockIdx()), core);
            mailbox.Write(Mailbox::Counter::Posted, 0);
            mailbox.Write(Mailbox::Counter::Taken, 0);
            mailbox.Write(Mailbox::Counter::Reported, 0);
        }
        AscendC::DataSyncBarrier<AscendC::MemDsbT::DDR>();
        AscendC::CrossCoreSetFlag<2, kFixPipe>(Mailbox::kReadyFlag);
    }

    CUBEKIT_DEVICE void Run() {
        while (!cores_[0].hasQuit || !cores_[1].hasQuit) {
            for (uint32_t core = 0; core < 2; ++core) {
                Poll(core);
                if (cores_[core].isWaiting && MayServe(core)) {
                    Serve(core);
                }
            }
            CUBEKIT_CALLED_FROM(registration_);
            CUBEKIT_REQUIRE_THAT(!cores_[0].isWaiting || !cores_[1].isWaiting || MayServe(0) || MayServe(1),
                                 Rule::SharedCalls);
        }
        CUBEKIT_CALLED_FROM(registration_);
        forEach_([](auto& object, uint32_t /*number*/) { ObjectAccess::EngineOf(object).Close(); });
    }

private:
    struct VectorCore {
        Mailbox mailbox;
        MatmulRequest request;
        CallSite caller = CallSite();  ///< The vector core's call that made the request.
        uint64_t taken = 0;
        uint64_t reported = 0;
        uint32_t sharedCalls[kMaxObjects] = {};  ///< The products on a shared operand that it has finished.
        bool isWaiting = false;
        bool hasQuit = false;
    };

    CUBEKIT_DEVICE void Poll(uint32_t index) {
        CUBEKIT_CALLED_FROM(registration_);
        VectorCore& core = cores_[index];
        if (core.hasQuit || core.isWaiting || core.mailbox.Read(Mailbox::Counter::Posted) == core.taken) {
            return;
        }
        core.mailbox.GetRequest(core.request);
        CUBEKIT_ON_HOST_BACKEND(core.caller = core.mailbox.Caller());
        core.mailbox.Write(Mailbox::Counter::Taken, ++core.taken);
        cores_[1].hasQuit = cores_[1].hasQuit || core.request.clients == 1;
        core.hasQuit = core.request.kind == Kind::Quit;
        core.isWaiting = !core.hasQuit;
        holder_ = core.hasQuit && holder_ == index ? kNobody : holder_;
    }

    /// A core keeps the cube unit while its tile is in L0C. On a shared operand it may lead the other by as many calls
    /// as L1 keeps, and on two shared operands the cores go together, and hold their tile together.
    CUBEKIT_DEVICE bool MayServe(uint32_t index) const {
        const MatmulRequest& request = cores_[index].request;
        const VectorCore& other = cores_[1 - index];
        if (holder_ != kNobody && !isHeldJointly_) {
            return holder_ == index;
        }
        if (request.shareTag == 0 || other.hasQuit) {
            return true;
        }
        if (request.sharesBoth) {
            const uint32_t worker = cores_[0].request.kind == Kind::Skip ? 1 : 0;
            return index == worker && other.isWaiting && other.request.object == request.object &&
                   other.request.shareTag != 0;
        }
        return request.shareTag <= other.sharedCalls[request.object] + request.lead;
    }

    CUBEKIT_DEVICE void Report(VectorCore& core) {
        OrderPipes<AscendC::HardEvent::FIX_S>(pipe_);
        core.mailbox.Write(Mailbox::Counter::Reported, ++core.reported);
    }

    CUBEKIT_DEVICE void Serve(uint32_t index) {
        VectorCore& core = cores_[index];
        CUBEKIT_CALLED_FROM(core.caller);
        const MatmulRequest& request = core.request;
        core.isWaiting = false;
        if (request.kind == Kind::CopyToL1) {
            CopyToL1(core);
            return;
        }
        VectorCore& other = cores_[1 - index];
        const bool isJoint = request.sharesBoth && other.isWaiting;
        other.isWaiting = other.isWaiting && !isJoint;
        CUBEKIT_REQUIRE_THAT(request.destination.ub < UbTarget::SplitM ||
                                 (isJoint && (other.request.kind == Kind::Skip ||
                                              other.request.destination.address == request.destination.address)),
                             Rule::SplitCores);
        forEach_([&](auto& object, uint32_t number) {
            if (number != request.object) {
                ObjectAccess::EngineOf(object).Close();
            }
        });
        forEach_([&](auto& object, uint32_t number) {
            if (number != request.object) {
                return;
            }
            auto& engine = ObjectAccess::EngineOf(object);
            if (request.kind == Kind::Init) {
                core.mailbox.Get(Mailbox::kExtra, ObjectAccess::TilingOf(object, index));
                Report(core);
            } else {
                engine.Run(ObjectAccess::TilingOf(object, index), request, index, [&] {
                    if (request.kind == Kind::Compute) {
                        OrderPipes<AscendC::HardEvent::M_S>(pipe_);
                    }
                    Report(core);
                    if (isJoint) {
                        Report(other);
                    }
                });
            }
            holder_ = engine.IsHoldingTiles() ? index : kNobody;
            isHeldJointly_ = request.sharesBoth;
        });
        if (request.shareTag != 0) {
            core.sharedCalls[request.object] = request.shareTag - (request.isUnfinished ? 1 : 0);
        }
    }

    CUBEKIT_DEVICE void CopyToL1(VectorCore& core) {
        L1Copy copy;
        core.mailbox.Get(Mailbox::kExtra, copy);
        const auto run = [&](auto element) {
            using T = decltype(element);
            constexpr uint64_t kL1Bytes = AtlasA2::kValue.capacity.l1;
            const AscendC::LocalTensor<T> to(AscendC::TPosition::TSCM, copy.destination,
                                             static_cast<uint32_t>((kL1Bytes - copy.destination) / sizeof(T)));
            const auto from = TensorAt<T>(copy.source);
            copy.elementBytes != 0 ? AscendC::DataCopy(to, from, copy.rows) : AscendC::DataCopy(to, from, copy.bursts);
        };
        // Whatever read that part of L1 was done when it was reported.
        copy.elementBytes == 4 ? run(int32_t{}) : copy.elementBytes == 2 ? run(int16_t{}) : run(int8_t{});
        AscendC::PipeBarrier<PIPE_ALL>();
        Report(core);
    }

    AscendC::TPipe* pipe_;
    const ForEach& forEach_;
    CallSite registration_;
    VectorCore cores_[2];
    uint32_t holder_ = kNobody;
    bool isHeldJointly_ = false;
};

}  // namespace cubekit::detail
