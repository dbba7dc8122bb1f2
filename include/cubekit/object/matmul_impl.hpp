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
class MatmulImpl
    : public detail::MatmulBase<
          detail::MatmulTraits<AType_, BType_, CType_, BiasType_, Config, Callbacks,
                               Policy<Config, void, AType_, BType_, CType_, BiasType_>::kTiles, false, ArchTag>> {
public:
    using Traits =
        detail::MatmulTraits<AType_, BType_, CType_, BiasType_, Config, Callbacks,
                             Policy<Config, void, AType_, BType_, CType_, BiasType_>::kTiles, false, ArchTag>;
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
    using typename Base::C;
    static constexpr bool kIsSeparated = ArchTag::kValue.isSeparated;

public:
    using Base::SetTensorA;
    using Base::SetTensorB;

    CUBEKIT_DEVICE void Init(const TCubeTiling* tiling, AscendC::TPipe* pipe = nullptr) {
        this->SetTiling(tiling);
        batch_.countA = batch_.countB = detail::Max(detail::SizeOrOpen(this->tiling_.BatchNum), 1);
        if (Traits::kUse.a.layout == LayoutMode::NORMAL && this->tiling_.ALayoutInfoB > 0 &&
            this->tiling_.BLayoutInfoB > 0) {
            SetBatchNum(this->tiling_.ALayoutInfoB, this->tiling_.BLayoutInfoB);
        }
        pipe = pipe != nullptr ? pipe : GetTPipePtr();
        this->engine_.Place(pipe, pipe != nullptr ? ReserveL1(*pipe) : 0);
    }

    /// Operands that are already in L1, in NZ.
    CUBEKIT_DEVICE void SetTensorA(const AscendC::LocalTensor<A>& a, bool isTransposed = false) {
        CUBEKIT_REQUIRE_THAT(Traits::kUse.a.memory == Memory::L1, Rule::InputFormat, {}, Field::a);
        this->SetA(a.address_.bufferAddr, isTransposed);
    }

    CUBEKIT_DEVICE void SetTensorB(const AscendC::LocalTensor<B>& b, bool isTransposed = false) {
        CUBEKIT_REQUIRE_THAT(Traits::kUse.b.memory == Memory::L1, Rule::InputFormat, {}, Field::b);
        this->SetB(b.address_.bufferAddr, isTransposed);
    }

    /// The part of UB that a coupled chip works in. Without it, that is whatever the pipe has not handed out when the
    /// first product starts. A separated chip needs none.
    CUBEKIT_DEVICE void SetLocalWorkspace(const AscendC::LocalTensor<uint8_t>& workspace) {
        this->engine_.PlaceInUb(workspace.address_.bufferAddr, workspace.GetSize());
        hasLocalWorkspace_ = true;
    }

    CUBEKIT_DEVICE void SetAntiQuantScalar(A offset, A scale) { SetAntiQuant(true, {scale, offset, {}, {}}); }

    CUBEKIT_DEVICE void SetAntiQuantVector(const AscendC::LocalTensor<A>& offsets,
                                           const AscendC::LocalTensor<A>& scales) {
        AscendC::PipeBarrier<PIPE_ALL>();  // Both the scalar and the vector unit may read them.
        SetAntiQuant(false, {{}, {}, scales, offsets});
    }

    CUBEKIT_DEVICE void SetBatchNum(int32_t batchA, int32_t batchB) {
        batch_.countA = detail::SizeOrOpen(batchA);
        batch_.countB = detail::SizeOrOpen(batchB);
    }

    /// The vendor's two vector cores divide the buffers by this. One core has them all, so it is only kept.
    CUBEKIT_DEVICE void SetSubBlockIdx(uint8_t index) { subBlock_ = index; }
    CUBEKIT_DEVICE uint8_t GetSubBlockIdx() const { return subBlock_; }

    /// Computes the next tile; false if there is none. With `enPartialSum` it is added to the last.
    template <bool kSync = true>
    CUBEKIT_DEVICE bool Iterate(bool enPartialSum = false) {
        return Step(enPartialSum, {});
    }

    /// The tile stays in the caller's part of L0C, in NZ.
    template <bool kSync = true, class T>
    CUBEKIT_DEVICE bool Iterate(bool enPartialSum, const AscendC::LocalTensor<T>& l0c) {
        return Step(enPartialSum, this->InBuffer(Memory::L0C, l0c, 0, true));
    }

    /// Stores the last tile: at its place in C, or with `enSequentialWrite` packed at the start.
    template <bool kSync = true>
    CUBEKIT_DEVICE void GetTensorC(const AscendC::GlobalTensor<C>& c, uint8_t enAtomic = 0,
                                   bool enSequentialWrite = false) {
        Run(this->StoreTo({detail::AddressOf(c), 0, Memory::Gm, enAtomic, enSequentialWrite}));
    }

    template <bool kSync = true>
    CUBEKIT_DEVICE void GetTensorC(const AscendC::LocalTensor<C>& c, uint8_t enAtomic = 0,
                                   bool enSequentialWrite = false) {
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
                                   bool fakeMsg = false) {
        if (!fakeMsg) {
            Run(this->AllSteps({detail::AddressOf(c), 0, Memory::Gm, enAtomic, enSequentialWrite}));
        }
    }

    template <bool kSync = true>
    CUBEKIT_DEVICE void IterateAll(const AscendC::LocalTensor<C>& c, uint8_t enAtomic = 0) {
        Run(this->AllSteps(Local(c, enAtomic, false)));
    }

    CUBEKIT_DEVICE void IterateBatch(const AscendC::GlobalTensor<C>& c, bool enPartialSum, uint8_t enAtomic,
                                     bool enSequentialWrite, uint32_t strideA = 0, uint32_t strideB = 0,
                                     uint32_t strideC = 0) {
        Run(this->BatchOf(ITERATE_MODE_BATCH, {detail::AddressOf(c), 0, Memory::Gm, enAtomic, enSequentialWrite},
                          {batch_.countA, batch_.countB, strideA, strideB}, enPartialSum, strideC));
    }

    CUBEKIT_DEVICE void IterateBatch(const AscendC::LocalTensor<C>& c, bool enPartialSum, uint8_t enAtomic,
                                     bool enSequentialWrite, uint32_t strideA = 0, uint32_t strideB = 0,
                                     uint32_t strideC = 0) {
        Run(this->BatchOf(ITERATE_MODE_BATCH, Local(c, enAtomic, enSequentialWrite),
                          {batch_.countA, batch_.countB, strideA, strideB}, enPartialSum, strideC));
    }

    /// Gives back the events, and orders the next object's use of the buffers after this one's.
    CUBEKIT_DEVICE void End() {
        CUBEKIT_REQUIRE_THAT(Traits::kConfig.enableEnd, Rule::Disabled, {}, Field::enableEnd);
        this->engine_.Close();
    }

private:
    friend struct detail::ObjectAccess;

    /// Takes L1 from the pipe, so that the caller's own queues lie elsewhere. If too little is left, objects overlap.
    CUBEKIT_DEVICE uint32_t ReserveL1(AscendC::TPipe& pipe) {
        constexpr Architecture kArchitecture = ArchTag::kValue;
        detail::Product widest = this->product_;
        widest.hasBias = Traits::kTakesBias && this->tiling_.isBias != 0;
        widest.transposeA = kDataTypeOf<A> != DataType::I4;
        widest.quantisation = sizeof(C) < 4 && kIsSeparated ? Quantisation::Vector : Quantisation::None;
        const uint64_t bytes = BufferUse(Traits::PlanFor(this->tiling_, widest), kArchitecture).l1;
        AscendC::TBuf<AscendC::TPosition::A1> probe;
        pipe.InitBuffer(probe, 0);
        const uint32_t start = probe.template Get<uint8_t>().address_.bufferAddr;
        const uint64_t room = kArchitecture.capacity.l1 - start;
        if (bytes > room && start != 0) {
            return 0;
        }
        AscendC::TBuf<AscendC::TPosition::A1> reserved;
        pipe.InitBuffer(reserved, static_cast<uint32_t>(
                                      Traits::kUse.a.layout != LayoutMode::NONE ? room : detail::Min(bytes, room)));
        return start;
    }

    CUBEKIT_DEVICE void SetAntiQuant(bool isPerTensor, const AntiQuant& antiQuant) {
        static_assert(!std::is_same_v<A, B>, "cubekit: anti-quantisation is for a half A and an int8_t B");
        this->engine_.SetAntiQuant(antiQuant);
        this->Changed();
        (isPerTensor ? hasAntiQuantScalar_ : hasAntiQuantVector_) = true;
        (isPerTensor ? hasAntiQuantVector_ : hasAntiQuantScalar_) = false;
    }

    CUBEKIT_DEVICE static detail::Destination Local(const AscendC::LocalTensor<C>& c, uint8_t atomic,
                                                    bool isSequential) {
        CUBEKIT_REQUIRE_THAT(!kIsSeparated || Traits::kUse.c.memory != Memory::Ub, Rule::NeedsMixed, {}, Field::c);
        return Base::InBuffer(Traits::kUse.c.memory == Memory::Gm ? Memory::Other : Traits::kUse.c.memory, c, atomic,
                              isSequential);
    }

    CUBEKIT_DEVICE bool Step(bool continues, const detail::Destination& destination) {
        detail::MatmulRequest request;
        const bool hasStep = this->NextStep(continues, request);
        request.destination = destination;
        hasStep ? Run(request) : void();
        return hasStep;
    }

    CUBEKIT_DEVICE void Run(detail::MatmulRequest request) {
        if constexpr (!kIsSeparated) {
            const bool isPerTensor = Traits::SwitchesFor(this->product_).perTensor;
            CUBEKIT_REQUIRE_THAT((std::is_same_v<A, B>) || (isPerTensor ? hasAntiQuantScalar_ : hasAntiQuantVector_),
                                 Rule::MissingCall, {},
                                 isPerTensor ? Field::SetAntiQuantScalar : Field::SetAntiQuantVector);
            if (AscendC::LocalTensor<uint8_t> free; !hasLocalWorkspace_ && GetTPipePtr() != nullptr) {
                AscendC::PopStackBuffer<uint8_t, AscendC::TPosition::LCM>(free);
                SetLocalWorkspace(free);
            }
        }
        request.shareTag = 1;
        this->engine_.Run(this->tiling_, request, 0, [] {});
    }

    detail::BatchCall batch_;
    uint8_t subBlock_ = 0;
    bool hasLocalWorkspace_ = false;
    bool hasAntiQuantScalar_ = false;
    bool hasAntiQuantVector_ = false;
};

}  // namespace cubekit
