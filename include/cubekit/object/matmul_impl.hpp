// MatmulImpl: the Matmul object of a core that has a cube unit.
#pragma once

#include <cstdint>

#include "cubekit/object/matmul_base.hpp"

namespace cubekit {

/// Objects on one core share L0, and may share L1: call End on one before using another. The `kSync` arguments are the
/// client's; here every call only queues instructions.
template <class AType_, class BType_, class CType_, class BiasType_ = CType_, const auto& Config = CFG_NORM,
          class Callbacks = MatmulCallBackFunc<>, template <const auto&, class...> class Policy = MatmulPolicy,
          class ArchTag = DefaultArch>
class MatmulImpl : public detail::MatmulBase<detail::MatmulTraits<
                       AType_, BType_, CType_, BiasType_, Config, Callbacks,
                       detail::TilesOf<Policy<Config, void, AType_, BType_, CType_, BiasType_>>(), false, ArchTag>> {
public:
    using Traits = detail::MatmulTraits<AType_, BType_, CType_, BiasType_, Config, Callbacks,
                                        detail::TilesOf<Policy<Config, void, AType_, BType_, CType_, BiasType_>>(),
                                        false, ArchTag>;
    using AType = AType_;
    using BType = BType_;
    using CType = CType_;
    using BiasType = BiasType_;
    using CallBack = Callbacks;

private:
    using Base = detail::MatmulBase<Traits>;
    using Memory = detail::Memory;
    using typename Base::A;
    using typename Base::B;
    using typename Base::Bias;
    using typename Base::C;

public:
    using Base::SetBias;
    using Base::SetQuantVector;
    using Base::SetTensorA;
    using Base::SetTensorB;
    using Base::SetTensorScaleA;
    using Base::SetTensorScaleB;

    /// Without `pipe`, the object keeps the one that registration or an earlier Init gave it.
    CUBEKIT_DEVICE void Init(const TCubeTiling* tiling, AscendC::TPipe* pipe = nullptr,
                             CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        this->SetTiling(tiling);
        batch_.countA = batch_.countB = detail::Max(detail::SizeOrOpen(this->tiling_.BatchNum), 1);
        if (Traits::kUse.a.layout == LayoutMode::NORMAL && this->tiling_.ALayoutInfoB > 0 &&
            this->tiling_.BLayoutInfoB > 0) {
            SetBatchNum(this->tiling_.ALayoutInfoB, this->tiling_.BLayoutInfoB);
        }
        if (pipe == nullptr) {
            pipe = this->engine_.Pipe();
            CUBEKIT_ON_HOST_BACKEND(pipe = AdoptLivePipe(pipe));
        }
        this->engine_.Place(pipe, pipe != nullptr ? ReserveL1(*pipe) : 0);
    }

    /// For a tiling in GM. It is a template because, on the host backend, both pointers have one type.
    template <class = void>
    CUBEKIT_DEVICE void Init(const __gm__ TCubeTiling* inGm, AscendC::TPipe* pipe = nullptr,
                             CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        const TCubeTiling tiling = detail::ReadTiling(inGm);
        Init(&tiling, pipe);
    }

    /// Operands that are already in L1, in NZ.
    CUBEKIT_DEVICE void SetTensorA(const AscendC::LocalTensor<A>& a, bool isTransposed = false,
                                   CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        CUBEKIT_REQUIRE_THAT(Traits::kUse.a.memory == Memory::L1, Rule::InputFormat, {}, Field::a);
        this->SetA(a.address_.bufferAddr, isTransposed);
    }

    CUBEKIT_DEVICE void SetTensorB(const AscendC::LocalTensor<B>& b, bool isTransposed = false,
                                   CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        CUBEKIT_REQUIRE_THAT(Traits::kUse.b.memory == Memory::L1, Rule::InputFormat, {}, Field::b);
        this->SetB(b.address_.bufferAddr, isTransposed);
    }

    /// MX scales that are already in L1: strips of 16 rows of A or columns of B, each with all its pairs along K.
    template <class Scale>
    CUBEKIT_DEVICE void SetTensorScaleA(const AscendC::LocalTensor<Scale>& scales, bool isTransposed = false,
                                        CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        this->template SetScales<detail::Side::A, Scale>(false, scales.address_.bufferAddr, isTransposed);
    }

    template <class Scale>
    CUBEKIT_DEVICE void SetTensorScaleB(const AscendC::LocalTensor<Scale>& scales, bool isTransposed = true,
                                        CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        this->template SetScales<detail::Side::B, Scale>(false, scales.address_.bufferAddr, isTransposed);
    }

    /// A bias that is already where the chip reads it from: in L1, or in UB on a chip with no bias table.
    CUBEKIT_DEVICE void SetBias(const AscendC::LocalTensor<Bias>& bias, CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        constexpr Memory kMemory = ArchTag::kValue.abilities.biasTable ? Memory::L1 : Memory::Ub;
        CUBEKIT_REQUIRE_THAT(detail::UseOf<BiasType>().memory == kMemory, Rule::InputFormat, {}, Field::bias);
        this->SetBiasAt(bias.address_.bufferAddr, kMemory);
    }

    /// Words that are already in L1.
    CUBEKIT_DEVICE void SetQuantVector(const AscendC::LocalTensor<uint64_t>& words, CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        CUBEKIT_REQUIRE_THAT(detail::MemoryOf(static_cast<AscendC::TPosition>(words.GetPosition())) == Memory::L1,
                             Rule::InputFormat, {}, Field::SetQuantVector);
        this->SetScale(Quantisation::Vector, words.address_.bufferAddr, Memory::L1);
    }

    // Only a client parks tiles in a workspace. Programs written for both forms call these.

    template <class T>
    CUBEKIT_DEVICE void SetWorkspace(const AscendC::GlobalTensor<T>& /*workspace*/) {}

    template <class T>
    CUBEKIT_DEVICE void SetWorkspace(__gm__ const T* /*workspace*/, int /*size*/) {}

    /// The part of UB that a coupled chip works in. Without it, that is whatever the pipe has not handed out when the
    /// first product starts. A separated chip needs none.
    CUBEKIT_DEVICE void SetLocalWorkspace(const AscendC::LocalTensor<uint8_t>& workspace) {
        this->engine_.PlaceInUb(workspace.address_.bufferAddr, workspace.GetSize());
        hasLocalWorkspace_ = true;
    }

    CUBEKIT_DEVICE void SetAntiQuantScalar(A offset, A scale) { SetAntiQuant(true, {scale, offset, {}, {}}); }

    CUBEKIT_DEVICE void SetAntiQuantVector(const AscendC::LocalTensor<A>& offsets,
                                           const AscendC::LocalTensor<A>& scales, CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        AscendC::PipeBarrier<PIPE_ALL>();  // Both the scalar and the vector unit may read them.
        SetAntiQuant(false, {{}, {}, scales, offsets});
    }

    CUBEKIT_DEVICE void SetBatchNum(int32_t batchA, int32_t batchB) {
        batch_.countA = detail::SizeOrOpen(batchA);
        batch_.countB = detail::SizeOrOpen(batchB);
    }

    /// Computes the next tile; false if there is none. With `enPartialSum` it is added to the last.
    template <bool kSync = true>
    CUBEKIT_DEVICE bool Iterate(bool enPartialSum = false, CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        return Step(enPartialSum, {});
    }

    /// The tile stays in the caller's part of L0C, in NZ.
    template <bool kSync = true, class T>
    CUBEKIT_DEVICE bool Iterate(bool enPartialSum, const AscendC::LocalTensor<T>& l0c,
                                CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        return Step(enPartialSum, this->InBuffer(Memory::L0C, l0c, 0, true));
    }

    /// Stores the last tile: at its place in C, or with `enSequentialWrite` packed at the start.
    template <bool kSync = true>
    CUBEKIT_DEVICE void GetTensorC(const AscendC::GlobalTensor<C>& c, uint8_t enAtomic = 0,
                                   bool enSequentialWrite = false, CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        Run(this->StoreTo({detail::AddressOf(c), 0, Memory::Gm, enAtomic, enSequentialWrite}));
    }

    template <bool kSync = true, bool kPads = false>
    CUBEKIT_DEVICE void GetTensorC(const AscendC::LocalTensor<C>& c, uint8_t enAtomic = 0,
                                   bool enSequentialWrite = false, uint32_t height = 0, uint32_t width = 0,
                                   uint32_t srcGap = 0, uint32_t dstGap = 0, CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        [[maybe_unused]] const uint32_t sizes = height | width | srcGap | dstGap;  // Only a client pads.
        CUBEKIT_REQUIRE_THAT(sizes == 0, Rule::Argument, {sizes, 0, 0}, Field::doPad);
        if constexpr (Traits::kUse.c.memory != Memory::L0C) {
            Run(this->StoreTo(Local(c, enAtomic, enSequentialWrite)));
        } else {  // Only the Iterate that takes a tensor can put it there.
            CUBEKIT_REQUIRE_THAT(!this->engine_.IsHoldingTiles(), Rule::MissingCall, {}, Field::Iterate);
        }
    }

    /// The last two arguments are for a client.
    template <bool kSync = true>
    CUBEKIT_DEVICE void IterateAll(const AscendC::GlobalTensor<C>& c, uint8_t enAtomic = 0,
                                   bool enSequentialWrite = false, bool /*waitIterateAll*/ = false,
                                   bool fakeMsg = false, CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        if (!fakeMsg) {
            Run(this->AllSteps({detail::AddressOf(c), 0, Memory::Gm, enAtomic, enSequentialWrite}));
        }
    }

    template <bool kSync = true>
    CUBEKIT_DEVICE void IterateAll(const AscendC::LocalTensor<C>& c, uint8_t enAtomic = 0,
                                   CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        Run(this->AllSteps(Local(c, enAtomic, false)));
    }

    CUBEKIT_DEVICE void IterateBatch(const AscendC::GlobalTensor<C>& c, bool enPartialSum, uint8_t enAtomic,
                                     bool enSequentialWrite, uint32_t strideA = 0, uint32_t strideB = 0,
                                     uint32_t strideC = 0, CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        Run(this->BatchOf(ITERATE_MODE_BATCH, {detail::AddressOf(c), 0, Memory::Gm, enAtomic, enSequentialWrite},
                          {batch_.countA, batch_.countB, strideA, strideB}, enPartialSum, strideC));
    }

    CUBEKIT_DEVICE void IterateBatch(const AscendC::LocalTensor<C>& c, bool enPartialSum, uint8_t enAtomic,
                                     bool enSequentialWrite, uint32_t strideA = 0, uint32_t strideB = 0,
                                     uint32_t strideC = 0, CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        Run(this->BatchOf(ITERATE_MODE_BATCH, Local(c, enAtomic, enSequentialWrite),
                          {batch_.countA, batch_.countB, strideA, strideB}, enPartialSum, strideC));
    }

    /// Gives back the events, and orders the next object's use of the buffers after this one's.
    CUBEKIT_DEVICE void End(CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        Base::ExpectServed(Traits::kConfig.enableEnd, Field::enableEnd);
        this->engine_.Close();
    }

private:
    friend struct detail::ObjectAccess;

    // Host code. Device code must not ask for the live TPipe, since on a card the answer is undefined if there is none.
    // The host backend knows, so there a kernel that leaves its pipe out still runs, and is told.
    // clang-format off
    CUBEKIT_ON_HOST_BACKEND(static AscendC::TPipe* AdoptLivePipe(const AscendC::TPipe* known) {
        AscendC::TPipe* live = GetTPipePtr();
        if (live != nullptr && live != known && AscendC::GetBlockIdx() == 0) {
            AscendC::printf("cubekit: warning: pass the kernel's TPipe to Init; on a card, cubekit cannot find it\n");
        }
        return live;
    })
    // clang-format on

    /// Takes L1 from the pipe, so that the caller's own queues lie elsewhere. If too little is left, objects overlap.
    CUBEKIT_DEVICE uint32_t ReserveL1(AscendC::TPipe& pipe) {
        constexpr Architecture kArchitecture = ArchTag::kValue;
        detail::Product widest = this->product_;
        widest.hasBias = Traits::kTakesBias && this->tiling_.isBias != 0;
        widest.transposeA = kDataTypeOf<A> != DataType::I4 && Traits::kUse.a.format != CubeFormat::COLUMN_MAJOR;
        widest.transposeB = Traits::kUse.b.format == CubeFormat::COLUMN_MAJOR;
        const bool mayScale = sizeof(C) < 4 || IsSmallFloat(kDataTypeOf<A>);
        widest.quantisation = mayScale && Traits::kHasFixpipe ? Quantisation::Vector : Quantisation::None;
        const uint64_t bytes = BufferUse(Traits::PlanFor(this->tiling_, widest), kArchitecture).l1;
        if (bytes == 0) {
            return 0;
        }
        // Only taking a block shows where the pipe's free L1 starts. The last blocks stay free for later calls to take.
        constexpr uint64_t kEnd = kArchitecture.capacity.l1 - uint64_t{32} * kBlockBytes;
        AscendC::TBuf<AscendC::TPosition::A1> first;
        pipe.InitBuffer(first, kBlockBytes);
        const uint32_t start = first.template Get<uint8_t>().address_.bufferAddr;
        if (start != 0 && (start >= kEnd || start + bytes > kArchitecture.capacity.l1)) {
            return 0;
        }
        const uint64_t end = Traits::kUse.a.layout != LayoutMode::NONE ? kEnd : detail::Min(start + bytes, kEnd);
        if (AscendC::TBuf<AscendC::TPosition::A1> rest; end > start + kBlockBytes) {
            pipe.InitBuffer(rest, static_cast<uint32_t>(end - start - kBlockBytes));
        }
        return start;
    }

    CUBEKIT_DEVICE void SetAntiQuant(bool isPerTensor, const AntiQuant& antiQuant) {
        static_assert(!std::is_same_v<A, B>, "cubekit: anti-quantisation is for a half A and an int8_t B");
        this->engine_.SetAntiQuant(antiQuant);
        this->Changed();
        (isPerTensor ? hasAntiQuantScalar_ : hasAntiQuantVector_) = true;
        (isPerTensor ? hasAntiQuantVector_ : hasAntiQuantScalar_) = false;
    }

    CUBEKIT_DEVICE detail::Destination Local(const AscendC::LocalTensor<C>& c, uint8_t atomic,
                                             bool isSequential) const {
        CUBEKIT_REQUIRE_THAT(!Traits::kHasFixpipe || Traits::kUse.c.memory != Memory::Ub || Traits::kStoresToUb,
                             Rule::NeedsMixed, {}, Field::c);
        detail::Destination to = Base::InBuffer(
            Traits::kUse.c.memory == Memory::Gm ? Memory::Other : Traits::kUse.c.memory, c, atomic, isSequential);
        if constexpr (Traits::kStoresToUb) {
            to.ub = Base::TargetFor(this->GetSubBlockIdx());
        }
        return to;
    }

    CUBEKIT_DEVICE bool Step(bool continues, const detail::Destination& destination) {
        detail::MatmulRequest request;
        const bool hasStep = this->NextStep(continues, request);
        request.destination = destination;
        if (hasStep) {
            Run(request);
        }
        return hasStep;
    }

    CUBEKIT_DEVICE void Run(detail::MatmulRequest request) {
        if constexpr (!std::is_same_v<A, B> && ArchTag::kValue.abilities.vectorToL1) {
            [[maybe_unused]] const bool isPerTensor = Traits::SwitchesFor(this->product_).perTensor;
            CUBEKIT_REQUIRE_THAT(isPerTensor ? hasAntiQuantScalar_ : hasAntiQuantVector_, Rule::MissingCall, {},
                                 isPerTensor ? Field::SetAntiQuantScalar : Field::SetAntiQuantVector);
        }
        if constexpr (!Traits::kHasFixpipe) {
            if (AscendC::LocalTensor<uint8_t> free; !hasLocalWorkspace_ && this->engine_.Pipe() != nullptr) {
                CUBEKIT_EXPECT_PORTABLE(!Traits::kVendorNeedsWorkspace, "needs SetLocalWorkspace on this chip");
                AscendC::PopStackBuffer<uint8_t, AscendC::TPosition::LCM>(free);
                SetLocalWorkspace(free);
            }
        }
        request.shareTag = 1;
        this->engine_.Run(this->tiling_, request, 0, [] {});
    }

    detail::BatchCall batch_;
    bool hasLocalWorkspace_ = false;
    bool hasAntiQuantScalar_ = false;
    bool hasAntiQuantVector_ = false;
};

}  // namespace cubekit
