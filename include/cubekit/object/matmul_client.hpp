// MatmulClient: the Matmul object of a vector core. Its cube core does the work.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/object/mailbox.hpp"
#include "cubekit/object/matmul_base.hpp"

namespace cubekit {

/// It must be registered with CUBEKIT_REGISTER_MATMUL. With `kSync` false a call returns once it is posted.
template <class AType_, class BType_, class CType_, class BiasType_ = CType_, const auto& Config = CFG_NORM,
          class Callbacks = MatmulCallBackFunc<>, template <const auto&, class...> class Policy = MatmulPolicy,
          class ArchTag = std::conditional_t<DefaultArch::kValue.abilities.extendedMatmul, DefaultArch, AtlasA2>>
class MatmulClient : public detail::MatmulBase<detail::MatmulTraits<
                         AType_, BType_, CType_, BiasType_, Config, Callbacks,
                         detail::TilesOf<Policy<Config, void, AType_, BType_, CType_, BiasType_>>(), true, ArchTag>> {
public:
    using Traits =
        detail::MatmulTraits<AType_, BType_, CType_, BiasType_, Config, Callbacks,
                             detail::TilesOf<Policy<Config, void, AType_, BType_, CType_, BiasType_>>(), true, ArchTag>;
    using AType = AType_;
    using BType = BType_;
    using CType = CType_;
    using BiasType = BiasType_;
    using CallBack = Callbacks;

private:
    using Base = detail::MatmulBase<Traits>;
    using Memory = detail::Memory;
    using Request = detail::MatmulRequest;
    using Staging = detail::MatmulLink::Staging;
    using typename Base::A;
    using typename Base::B;
    using typename Base::Bias;
    using typename Base::C;
    using typename Base::Kind;
    using GlobalC = AscendC::GlobalTensor<C>;
    using LocalC = AscendC::LocalTensor<C>;
    static constexpr bool kIsDualMaster = Traits::kUse.isDualMaster;

public:
    using Base::SetBias;
    using Base::SetQuantVector;
    using Base::SetTensorA;
    using Base::SetTensorB;
    using Base::SetTensorScaleA;
    using Base::SetTensorScaleB;

    CUBEKIT_DEVICE MatmulClient() {}  // NOLINT(modernize-use-equals-default): the attribute needs a body.
    MatmulClient(const MatmulClient&) = delete;
    MatmulClient& operator=(const MatmulClient&) = delete;
    CUBEKIT_DEVICE ~MatmulClient() { AwaitAnswer(); }

    /// Registration has done this once. The pipe is the registered one.
    CUBEKIT_DEVICE void Init(const TCubeTiling* tiling, AscendC::TPipe* /*pipe*/ = nullptr,
                             CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        CUBEKIT_REQUIRE_THAT(Traits::kConfig.enableInit, Rule::Disabled, {}, Field::enableInit);
        this->SetTiling(tiling);
        if constexpr (!kIsDualMaster) {
            Link().Call(Signed(this->RequestOf(Kind::Init)), this->tiling_);
        }
    }

    /// For a tiling in GM. It is a template because, on the host backend, both pointers have one type.
    template <class = void>
    CUBEKIT_DEVICE void Init(const __gm__ TCubeTiling* inGm, AscendC::TPipe* pipe = nullptr,
                             CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        const TCubeTiling tiling = detail::ReadTiling(inGm);
        Init(&tiling, pipe);
    }

    // A tensor in UB is copied at the call, and is then the caller's again.

    CUBEKIT_DEVICE void SetTensorA(const AscendC::LocalTensor<A>& a, bool isTransposed = false,
                                   CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        this->SetA(Input(Traits::kUse.a.memory, Field::a, a, stagedA_), isTransposed);
    }

    CUBEKIT_DEVICE void SetTensorB(const AscendC::LocalTensor<B>& b, bool isTransposed = false,
                                   CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        this->SetB(Input(Traits::kUse.b.memory, Field::b, b, stagedB_), isTransposed);
    }

    template <class Scale>
    CUBEKIT_DEVICE void SetTensorScaleA(const AscendC::LocalTensor<Scale>& scales, bool isTransposed = false,
                                        CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        const uint64_t address = Input(Traits::kUse.a.scaleMemory, Field::scalesA, scales, stagedScalesA_);
        this->template SetScales<detail::Side::A, Scale>(false, address, isTransposed);
    }

    template <class Scale>
    CUBEKIT_DEVICE void SetTensorScaleB(const AscendC::LocalTensor<Scale>& scales, bool isTransposed = true,
                                        CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        const uint64_t address = Input(Traits::kUse.b.scaleMemory, Field::scalesB, scales, stagedScalesB_);
        this->template SetScales<detail::Side::B, Scale>(false, address, isTransposed);
    }

    CUBEKIT_DEVICE void SetBias(const AscendC::LocalTensor<Bias>& bias, CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        constexpr Memory kMemory = detail::UseOf<BiasType>().memory;
        this->SetBiasAt(Input(kMemory, Field::bias, bias, stagedBias_), kMemory == Memory::L1 ? kMemory : Memory::Gm);
    }

    /// No MatmulType declares where the words are, so the tensor's own position says: L1 or UB.
    CUBEKIT_DEVICE void SetQuantVector(const AscendC::LocalTensor<uint64_t>& words, CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        const Memory memory = detail::MemoryOf(static_cast<AscendC::TPosition>(words.GetPosition()));
        this->SetScale(Quantisation::Vector, Input(memory, Field::SetQuantVector, words, stagedScale_),
                       memory == Memory::L1 ? memory : Memory::Gm);
    }

    /// Where an asynchronous Iterate parks its tiles, and where IterateNBatch puts C.
    template <class T>
    CUBEKIT_DEVICE void SetWorkspace(const AscendC::GlobalTensor<T>& workspace) {
        workspace_ = detail::AddressOf(workspace);
        workspaceBytes_ = 0;
    }

    template <class T>
    CUBEKIT_DEVICE void SetWorkspace(__gm__ const T* workspace, int size) {
        workspace_ = reinterpret_cast<uint64_t>(workspace);
        workspaceBytes_ = uint64_t{detail::SizeOrOpen(size)} * sizeof(T);
    }

    /// Only a coupled chip needs it; programs written for both call it.
    CUBEKIT_DEVICE void SetLocalWorkspace(const AscendC::LocalTensor<uint8_t>& /*workspace*/) {}

    /// With `kSync` false and a workspace, the first call starts every tile, and later ones only count. Where
    /// Fixpipe reaches UB it needs no workspace: each GetTensorC after the first then computes its own tile.
    template <bool kSync = true>
    CUBEKIT_DEVICE bool Iterate(bool enPartialSum = false, CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        Request request;
        if (!this->NextStep(enPartialSum, request)) {
            return false;
        }
        request.shareTag = request.first == 0 ? NextShareTag() : sharedCalls_;
        if (kSync || workspace_ == 0 || Traits::kSplit != detail::UbTarget::None) {
            parked_ = 0;
            stepsOnFetch_ = !kSync && Traits::kStoresToUb;
            isHolding_ = true;
            request.isUnfinished = this->cursor_ < this->steps_;
            isMidProduct_ = Traits::kSharesAny && request.isUnfinished;
            Post(request, kSync);
        } else if (request.first == 0) {
            const uint64_t bytes = this->steps_ * this->stepElements_ * sizeof(C);
            CUBEKIT_REQUIRE_THAT(workspaceBytes_ == 0 || bytes <= workspaceBytes_, Rule::Workspace,
                                 {bytes, workspaceBytes_}, Field::SetWorkspace);
            request.kind = Kind::ComputeAndStore;
            request.count = this->steps_;
            request.destination = {workspace_, 0, Memory::Gm, 0, true};
            Park(request);
        }
        return true;
    }

    template <bool kSync = true>
    CUBEKIT_DEVICE void GetTensorC(const GlobalC& c, uint8_t enAtomic = 0, bool enSequentialWrite = false,
                                   CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        Post(StoreOfHeld({detail::AddressOf(c), 0, Memory::Gm, enAtomic, enSequentialWrite}), kSync);
    }

    /// A parked tile arrives packed, whatever `enSequentialWrite` says. With `kPads`, `height` rows of `width` elements
    /// arrive, each padded with zeros to whole blocks. The gaps are DataCopyPad's, and count only for a parked tile.
    template <bool kSync = true, bool kPads = false>
    CUBEKIT_DEVICE void GetTensorC(const LocalC& c, uint8_t enAtomic = 0, bool enSequentialWrite = false,
                                   uint32_t height = 0, uint32_t width = 0, uint32_t srcGap = 0, uint32_t dstGap = 0,
                                   CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        [[maybe_unused]] const uint32_t sizes = height | width | srcGap | dstGap;
        CUBEKIT_EXPECT_THAT(kPads || sizes == 0, Rule::Argument, {sizes, 0, 0}, Field::doPad);
        if (parked_ != 0) {
            CUBEKIT_REQUIRE_THAT(enAtomic == 0, Rule::Argument, {enAtomic, 0, 0}, Field::enAtomic);
            if constexpr (kPads) {
                FetchRows(c, detail::AddressOf(NextParked(this->stepElements_)), height, width, srcGap, dstGap);
            } else {
                AsyncGetTensorC(c);
            }
            WaitGetTensorC();
            return;
        }
        static_assert(!kPads || Traits::kSplit == detail::UbTarget::None,
                      "cubekit: a split tile cannot be padded; use ND_ALIGN");
        if (stepsOnFetch_ && !isHolding_) {
            Iterate<false>();
        }
        const Request request = StoreOfHeld(Local(c, enAtomic, enSequentialWrite, !kPads));
        if constexpr (kPads && Traits::kUse.c.memory != Memory::L1) {
            Post(request, true);
            FetchRows(c, request.destination.address, height, width, 0, 0);
            WaitGetTensorC();
        } else {
            Receive(c, request);
        }
    }

    template <bool kSync = true>
    CUBEKIT_DEVICE void GetTensorC(const GlobalC& c, const LocalC& local, uint8_t enAtomic = 0,
                                   bool enSequentialWrite = false, CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        GetTensorC<true>(c, enAtomic, enSequentialWrite);
        Fetch(local, detail::AddressOf(c), local.GetSize());
        WaitGetTensorC();
    }

    /// The next parked tile, in the workspace.
    template <bool kSync = true>
    CUBEKIT_DEVICE GlobalC GetTensorC(uint8_t enAtomic = 0, bool /*enSequentialWrite*/ = false,
                                      CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        CUBEKIT_REQUIRE_THAT(enAtomic == 0, Rule::Argument, {enAtomic, 0, 0}, Field::enAtomic);
        return NextParked(this->stepElements_);
    }

    CUBEKIT_DEVICE void AsyncGetTensorC(const LocalC& c, CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        Fetch(c, detail::AddressOf(NextParked(this->stepElements_)), detail::Min(c.GetSize(), this->stepElements_));
    }

    CUBEKIT_DEVICE void WaitGetTensorC(CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        detail::OrderPipes<AscendC::HardEvent::MTE2_V>(this->engine_.Pipe());
    }

    /// Under IBShare both vector cores start equally many products; one with no work passes `fakeMsg`.
    template <bool kSync = true>
    CUBEKIT_DEVICE void IterateAll(const GlobalC& c, uint8_t enAtomic = 0, bool enSequentialWrite = false,
                                   bool waitIterateAll = false, bool fakeMsg = false,
                                   CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        Request request = fakeMsg ? this->RequestOf(Kind::Skip)
                                  : this->AllSteps({detail::AddressOf(c), 0, Memory::Gm, enAtomic, enSequentialWrite});
        request.shareTag = NextShareTag();
        if constexpr (kIsDualMaster) {
            RunOnBothCores(request, kSync || waitIterateAll);
            if constexpr (kSync) {
                WaitIterateAll();
            }
        } else {
            Post(request, kSync);
        }
    }

    template <bool kSync = true>
    CUBEKIT_DEVICE void IterateAll(const LocalC& c, uint8_t enAtomic = 0, CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        CUBEKIT_REQUIRE_THAT((!kIsDualMaster && !Traits::kSharesBoth) || Traits::kStoresToUb, Rule::NeedsIterateAll, {},
                             Field::c);
        Request request = this->AllSteps({});
        request.destination = Local(c, enAtomic, false, true);
        request.shareTag = NextShareTag();
        if constexpr (kIsDualMaster) {
            RunOnBothCores(request, true);
            WaitIterateAll();
        } else {
            Receive(c, request);
        }
    }

    CUBEKIT_DEVICE void WaitIterateAll(CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        if constexpr (!kIsDualMaster) {
            Link().Await(ticket_);
        } else if ASCEND_IS_AIV {
            AscendC::CrossCoreWaitFlag(static_cast<uint16_t>(2 * number_));
            AscendC::CrossCoreSetFlag<2, PIPE_MTE3>(static_cast<uint16_t>(2 * number_ + 1));
        }
    }

    template <bool kSync = true, bool kWaitsLater = false>
    CUBEKIT_DEVICE void IterateBatch(const GlobalC& c, uint32_t batchA, uint32_t batchB, bool enSequentialWrite,
                                     uint32_t strideA = 0, uint32_t strideB = 0, uint32_t strideC = 0,
                                     bool enPartialSum = false, uint8_t enAtomic = 0,
                                     CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        Post(this->BatchOf(ITERATE_MODE_BATCH, {detail::AddressOf(c), 0, Memory::Gm, enAtomic, enSequentialWrite},
                           {batchA, batchB, strideA, strideB}, enPartialSum, strideC),
             kSync);
    }

    template <bool kSync = true>
    CUBEKIT_DEVICE void IterateBatch(const LocalC& c, uint32_t batchA, uint32_t batchB, bool enSequentialWrite,
                                     uint32_t strideA = 0, uint32_t strideB = 0, uint32_t strideC = 0,
                                     bool enPartialSum = false, uint8_t enAtomic = 0,
                                     CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        Receive(c, this->BatchOf(ITERATE_MODE_BATCH, Local(c, enAtomic, enSequentialWrite, false),
                                 {batchA, batchB, strideA, strideB}, enPartialSum, strideC));
    }

    /// `batchLoop` batches, into the workspace.
    template <bool kSync = true, bool kWaitsLater = false>
    CUBEKIT_DEVICE void IterateNBatch(uint32_t batchLoop, uint32_t batchA, uint32_t batchB, bool enSequentialWrite,
                                      uint32_t strideA = 0, uint32_t strideB = 0, uint32_t strideC = 0,
                                      bool enPartialSum = false, uint8_t enAtomic = 0,
                                      CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        CUBEKIT_REQUIRE_THAT(Traits::kUse.a.layout != LayoutMode::NORMAL, Rule::BatchLayout, {}, Field::isNBatch);
        CUBEKIT_REQUIRE_THAT(workspace_ != 0, Rule::MissingCall, {}, Field::SetWorkspace);
        Park(this->BatchOf(ITERATE_MODE_N_BATCH, {workspace_, 0, Memory::Gm, enAtomic, enSequentialWrite},
                           {batchA, batchB, strideA, strideB, batchLoop}, enPartialSum, strideC));
        if constexpr (kSync) {
            WaitIterateBatch();
        }
    }

    CUBEKIT_DEVICE void WaitIterateBatch(CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        Link().Await(ticket_);
    }

    /// The next batch of IterateNBatch, where it lies in the workspace.
    template <bool kSync = true>
    CUBEKIT_DEVICE GlobalC GetBatchTensorC(uint32_t batchA, uint32_t batchB, bool /*enSequentialWrite*/ = false,
                                           CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        return NextParked(BatchElements(batchA, batchB));
    }

    /// The same, copied with the pitch that it has there.
    template <bool kSync = true>
    CUBEKIT_DEVICE void GetBatchTensorC(const LocalC& c, uint32_t batchA, uint32_t batchB,
                                        bool /*enSequentialWrite*/ = false, CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        constexpr detail::ObjectUse kUse = Traits::kUse;
        const detail::BatchLayout layout(kUse, this->tiling_, {batchA, batchB});
        const uint64_t start = layout.c.Start(fetched_ * layout.Outputs());
        const uint32_t rows = layout.c.IsInterleaved() ? layout.c.s : 1;
        const uint64_t width = layout.c.IsInterleaved() ? layout.Outputs() * layout.c.d : BatchElements(batchA, batchB);
        NextParked(0);
        for (uint32_t row = 0; row < rows; ++row) {
            const uint64_t offset = row * layout.c.InterleavedPitch(layout.c.d);
            Fetch(c[static_cast<uint32_t>(offset)], workspace_ + (start + offset) * sizeof(C),
                  static_cast<uint32_t>(width));
        }
        WaitGetTensorC();
    }

    // The vendor's older name for those two.

    template <bool kSync = true>
    CUBEKIT_DEVICE GlobalC GetBatchC(uint32_t batchA, uint32_t batchB, bool enSequentialWrite = false,
                                     CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        return GetBatchTensorC<kSync>(batchA, batchB, enSequentialWrite);
    }

    template <bool kSync = true>
    CUBEKIT_DEVICE void GetBatchC(const LocalC& c, uint32_t batchA, uint32_t batchB, bool enSequentialWrite = false,
                                  CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        GetBatchTensorC<kSync>(c, batchA, batchB, enSequentialWrite);
    }

    /// Lets the cube core turn to the other vector core, if a tile was left unfetched or a product unfinished.
    CUBEKIT_DEVICE void End(CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        CUBEKIT_REQUIRE_THAT(Traits::kConfig.enableEnd, Rule::Disabled, {}, Field::enableEnd);
        if constexpr (kIsDualMaster) {
            this->engine_.Close();
        } else if (isHolding_ || isMidProduct_) {
            Request request = this->RequestOf(Kind::Skip);
            request.shareTag = sharedCalls_;
            isHolding_ = isMidProduct_ = false;
            Post(request, false);
        }
    }

private:
    friend struct detail::ObjectAccess;

    CUBEKIT_DEVICE detail::MatmulLink& Link() const {
        CUBEKIT_REQUIRE_THAT(link_ != nullptr, Rule::MissingCall, {}, Field::Init);
        return *link_;
    }

    CUBEKIT_DEVICE uint32_t NextShareTag() {
        isMidProduct_ = false;
        return Traits::kSharesAny ? ++sharedCalls_ : 0;
    }

    /// With what the server must know of this object.
    CUBEKIT_DEVICE Request Signed(Request request) const {
        request.object = number_;
        request.sharesBoth = Traits::kSharesBoth && request.shareTag != 0;
        request.lead = Traits::SwitchesFor(request.product).doubleCache ? 2 : 1;
        return request;
    }

    CUBEKIT_DEVICE void Post(const Request& request, bool waits) {
        ticket_ = Link().Post(Signed(request));
        if (waits) {
            Link().Await(ticket_);
        }
    }

    CUBEKIT_DEVICE void Park(Request request) {
        request.reportsEach = true;
        parked_ = request.count;
        fetched_ = 0;
        Post(request, false);
        firstParkedTicket_ = ticket_ - parked_ + 1;
    }

    CUBEKIT_DEVICE GlobalC NextParked(uint64_t elements) {
        CUBEKIT_REQUIRE_THAT(fetched_ < parked_, Rule::MissingCall, {}, Field::Iterate);
        Link().Await(firstParkedTicket_ + fetched_);
        GlobalC piece;
        piece.SetGlobalBuffer(reinterpret_cast<__gm__ C*>(workspace_) + fetched_++ * elements, elements);
        return piece;
    }

    CUBEKIT_DEVICE uint64_t BatchElements(uint32_t batchA, uint32_t batchB) const {
        return uint64_t{detail::Max(batchA, batchB)} * detail::SizeOrOpen(this->tiling_.singleCoreM) *
               detail::SizeOrOpen(this->tiling_.singleCoreN);
    }

    template <class T>
    CUBEKIT_DEVICE uint64_t Input(Memory memory, [[maybe_unused]] Field field, const AscendC::LocalTensor<T>& tensor,
                                  Staging& staging) {
        CUBEKIT_REQUIRE_THAT(memory == Memory::Ub || memory == Memory::L1, Rule::InputFormat, {}, field);
        CUBEKIT_WORKS_ON(field == Field::a ? "A" : field == Field::b ? "B" : field == Field::bias ? "bias" : "scales");
        const AscendC::LocalTensor<uint8_t> bytes = tensor.template ReinterpretCast<uint8_t>();
        return memory == Memory::L1 ? tensor.address_.bufferAddr : Link().Stage(staging, bytes, bytes.GetSize());
    }

    /// On two shared operands both vector cores fetch the tile together.
    CUBEKIT_DEVICE Request StoreOfHeld(const detail::Destination& destination) {
        Request request = this->StoreTo(destination);
        request.shareTag = Traits::kSharesBoth ? sharedCalls_ : 0;
        request.isUnfinished = Traits::kSharesBoth && isMidProduct_;
        isHolding_ = false;
        return request;
    }

    /// A result for UB goes to the mailbox first, unless it `mayGoStraight`, Fixpipe has that path, and its rows suit
    /// it.
    CUBEKIT_DEVICE detail::Destination Local(const LocalC& c, uint8_t atomic, bool isSequential,
                                             [[maybe_unused]] bool mayGoStraight) {
        detail::Destination to =
            Base::InBuffer(Traits::kUse.c.memory == Memory::L1 ? Memory::L1 : Memory::Ub, c, atomic, isSequential);
        if constexpr (Traits::kStoresToUb) {
            const bool isSuited = !Traits::kUse.c.hasCallback && detail::MatmulOutput<Traits>::HasWholeRows(
                                                                     this->product_, this->baseN_, isSequential);
            if (kIsDualMaster || Traits::kSplit != detail::UbTarget::None || (mayGoStraight && isSuited)) {
                to.ub = Base::TargetFor(static_cast<uint32_t>(AscendC::GetSubBlockIdx()));
                return to;
            }
        }
        if (to.memory == Memory::Ub) {
            Link().Reserve(stagedC_, uint64_t{to.elements} * sizeof(C));
            to.address = stagedC_.address;
            to.memory = Memory::Gm;
        }
        return to;
    }

    CUBEKIT_DEVICE void Receive(const LocalC& c, const Request& request) {
        if constexpr (Traits::kStoresToUb) {  // The vector unit may still be reading the last tile.
            detail::OrderPipes<AscendC::HardEvent::V_S>(this->engine_.Pipe());
        }
        Post(request, true);
        if (request.destination.memory == Memory::Gm) {
            Fetch(c, request.destination.address, c.GetSize());
            WaitGetTensorC();
        }
    }

    CUBEKIT_DEVICE void Fetch(const LocalC& c, uint64_t address, uint32_t elements) const {
        CUBEKIT_WORKS_ON("C");
        detail::OrderPipes<AscendC::HardEvent::V_MTE2>(this->engine_.Pipe());
        AscendC::DataCopyPad(c.template ReinterpretCast<uint8_t>(), detail::TensorAt(address),
                             AscendC::DataCopyExtParams(1, static_cast<uint32_t>(elements * sizeof(C)), 0, 0, 0),
                             AscendC::DataCopyPadExtParams<uint8_t>());
    }

    /// `srcGap` is the rest of a row in bytes, which ND_ALIGN has rounded up.
    CUBEKIT_DEVICE void FetchRows(const LocalC& c, uint64_t address, uint32_t rows, uint32_t columns, uint32_t srcGap,
                                  uint32_t dstGap) const {
        CUBEKIT_WORKS_ON("C");
        const auto bytes = static_cast<uint32_t>(columns * sizeof(C));
        const uint32_t pitch =
            detail::AlignUp(bytes + srcGap, Traits::kUse.c.format == CubeFormat::ND_ALIGN ? kBlockBytes : 1);
        const auto padding = static_cast<uint8_t>(detail::AlignUp(bytes, kBlockBytes) - bytes);
        detail::OrderPipes<AscendC::HardEvent::V_MTE2>(this->engine_.Pipe());
        AscendC::DataCopyPad(c.template ReinterpretCast<uint8_t>(), detail::TensorAt(address),
                             AscendC::DataCopyExtParams(static_cast<uint16_t>(rows), bytes, pitch - bytes, dstGap, 0),
                             AscendC::DataCopyPadExtParams<uint8_t>(true, 0, padding, 0));
    }

    /// The cube core runs the same calls, and signals. The vector cores answer, or its flag could overflow.
    CUBEKIT_DEVICE void RunOnBothCores(const Request& request, bool signals) {
        if ASCEND_IS_AIC {
            this->engine_.Run(this->tiling_, request, 0, [] {});
            if (signals) {
                AwaitAnswer();
                AscendC::CrossCoreSetFlag<2, detail::kFixPipe>(static_cast<uint16_t>(2 * number_));
                isOwedAnswer_ = true;
            }
        }
    }

    CUBEKIT_DEVICE void AwaitAnswer() {
        if (isOwedAnswer_) {
            AscendC::CrossCoreWaitFlag(static_cast<uint16_t>(2 * number_ + 1));
        }
        isOwedAnswer_ = false;
    }

    detail::MatmulLink* link_ = nullptr;
    TCubeTiling served_[2];  ///< On the cube core, each vector core's tiling.
    Staging stagedA_;
    Staging stagedB_;
    Staging stagedBias_;
    Staging stagedScale_;
    Staging stagedScalesA_;
    Staging stagedScalesB_;
    Staging stagedC_;
    uint64_t workspace_ = 0;
    uint64_t workspaceBytes_ = 0;  ///< 0: not known.
    uint64_t ticket_ = 0;
    uint64_t firstParkedTicket_ = 0;
    uint64_t parked_ = 0;
    uint64_t fetched_ = 0;
    uint32_t sharedCalls_ = 0;
    uint8_t number_ = 0;
    bool isHolding_ = false;
    bool stepsOnFetch_ = false;
    bool isMidProduct_ = false;  ///< The other vector core may be waiting for this product on a shared operand to end.
    bool isOwedAnswer_ = false;
};

}  // namespace cubekit
