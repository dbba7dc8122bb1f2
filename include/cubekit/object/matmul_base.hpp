// The setters that both forms of the Matmul object have, and the requests that their calls become.
#pragma once

#include <cstdint>

#include "cubekit/object/engine.hpp"

namespace cubekit::detail {

struct ObjectAccess;

template <class T>
CUBEKIT_DEVICE uint64_t AddressOf(const AscendC::GlobalTensor<T>& tensor) {
    return reinterpret_cast<uint64_t>(tensor.GetPhyAddr());
}

CUBEKIT_DEVICE TCubeTiling ReadTiling(const __gm__ TCubeTiling* inGm) {
    TCubeTiling tiling;
    for (uint32_t i = 0; i < sizeof tiling / sizeof(int32_t); ++i) {
        reinterpret_cast<int32_t*>(&tiling)[i] = reinterpret_cast<const __gm__ int32_t*>(inGm)[i];
    }
    return tiling;
}

/// The bits of `value`, repeated to fill 32.
template <class T>
CUBEKIT_DEVICE uint32_t RepeatedBits(T value) {
    uint32_t bits = 0;
    for (uint32_t i = 0; i < sizeof bits; ++i) {
        bits |= uint32_t{reinterpret_cast<const uint8_t*>(&value)[i % sizeof(T)]} << 8 * i;
    }
    return bits;
}

template <class Traits>
class MatmulBase {
protected:
    using A = typename Traits::ElementA;
    using B = typename Traits::ElementB;
    using C = typename Traits::ElementC;
    using Bias = typename Traits::GivenBias;
    using Kind = MatmulRequest::Kind;
    static constexpr const MatmulConfig& kConfig = Traits::kConfig;

public:
    /// The matrices that the operands are parts of. `orgKc` is C's row pitch; 0 means `orgN`.
    CUBEKIT_DEVICE void SetOrgShape(int orgM, int orgN, int orgKa, int orgKb, int orgKc = 0,
                                    CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        ExpectServed(kConfig.enableSetOrgShape, Field::enableSetOrgShape);
        Product& p = Changed();
        p.orgM = SizeOrOpen(orgM);
        p.orgN = SizeOrOpen(orgN);
        p.orgKa = SizeOrOpen(orgKa);
        p.orgKb = SizeOrOpen(orgKb);
        p.orgKc = SizeOrOpen(orgKc);
    }

    CUBEKIT_DEVICE void SetOrgShape(int orgM, int orgN, int orgK, CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        SetOrgShape(orgM, orgN, orgK, orgK);
    }

    /// The extents of the next products. -1 keeps one as it is. A change starts Iterate again.
    CUBEKIT_DEVICE void SetTail(int m = -1, int n = -1, int k = -1, CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        CUBEKIT_REQUIRE_THAT(kConfig.enableSetTail, Rule::Disabled, {}, Field::enableSetTail);
        CUBEKIT_REQUIRE_THAT(Min(m, Min(n, k)) >= -1, Rule::Extent,
                             {static_cast<uint32_t>(Min(m, Min(n, k))), kMaxExtent});
        GemmCoord& shape = Changed().shape;
        const GemmCoord old = shape;
        shape = {m < 0 ? old.m : SizeOrOpen(m), n < 0 ? old.n : SizeOrOpen(n), k < 0 ? old.k : SizeOrOpen(k)};
        cursor_ = shape.m == old.m && shape.n == old.n && shape.k == old.k ? cursor_ : 0;
    }

    CUBEKIT_DEVICE void SetSingleShape(int m, int n, int k, CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        SetTail(m, n, k);
    }

    CUBEKIT_DEVICE void SetTensorA(const AscendC::GlobalTensor<A>& a, bool isTransposed = false,
                                   CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        CUBEKIT_REQUIRE_THAT(Traits::kUse.a.memory == Memory::Gm && Traits::kUse.a.format != CubeFormat::SCALAR,
                             Rule::InputFormat, {}, Field::a);
        SetA(AddressOf(a), isTransposed);
    }

    CUBEKIT_DEVICE void SetTensorB(const AscendC::GlobalTensor<B>& b, bool isTransposed = false,
                                   CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        CUBEKIT_REQUIRE_THAT(Traits::kUse.b.memory == Memory::Gm && Traits::kUse.b.format != CubeFormat::SCALAR,
                             Rule::InputFormat, {}, Field::b);
        SetB(AddressOf(b), isTransposed);
    }

    /// Every element of A is `value`.
    CUBEKIT_DEVICE void SetTensorA(A value) {
        static_assert(Traits::kUse.a.format == CubeFormat::SCALAR, "cubekit: a scalar A needs CubeFormat::SCALAR");
        SetA(RepeatedBits(value), false);
    }

    /// Every element of B is `value`. With 1, each column of C holds the sums of A's rows.
    CUBEKIT_DEVICE void SetTensorB(B value) {
        static_assert(Traits::kUse.b.format == CubeFormat::SCALAR, "cubekit: a scalar B needs CubeFormat::SCALAR");
        SetB(RepeatedBits(value), false);
    }

    /// The MX scales of A lie as [M, K / 64, 2], or transposed as [K / 64, M, 2].
    template <class Scale>
    CUBEKIT_DEVICE void SetTensorScaleA(const AscendC::GlobalTensor<Scale>& scales, bool isTransposed = false,
                                        CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        SetScales<Side::A, Scale>(true, AddressOf(scales), isTransposed);
    }

    /// Those of B lie as [K / 64, N, 2], or transposed as [N, K / 64, 2].
    template <class Scale>
    CUBEKIT_DEVICE void SetTensorScaleB(const AscendC::GlobalTensor<Scale>& scales, bool isTransposed = true,
                                        CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        SetScales<Side::B, Scale>(true, AddressOf(scales), isTransposed);
    }

    CUBEKIT_DEVICE void SetBias(const AscendC::GlobalTensor<Bias>& bias, CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        SetBiasAt(AddressOf(bias), Memory::Gm);
    }
    CUBEKIT_DEVICE void DisableBias() { Changed().hasBias = isBiasFresh_ = false; }
    CUBEKIT_DEVICE void ClearBias() { DisableBias(); }

    CUBEKIT_DEVICE void SetQuantScalar(uint64_t word, CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        SetScale(Quantisation::Scalar, word);
    }
    CUBEKIT_DEVICE void SetQuantVector(const AscendC::GlobalTensor<uint64_t>& words, CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        SetScale(Quantisation::Vector, AddressOf(words));
    }

    CUBEKIT_DEVICE void SetSparseIndex(const AscendC::GlobalTensor<uint8_t>& index) {
        static_assert(Traits::kUse.b.isSparse, "cubekit: SetSparseIndex needs a SparseMatmulType for B");
        Changed().sparseIndex = AddressOf(index);
    }

    /// `transMode` 0 rounds ties to even, and 1 away from zero.
    CUBEKIT_DEVICE void SetHF32(bool enabled = false, int32_t transMode = 0, CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        CUBEKIT_EXPECT_THAT(!enabled || kDataTypeOf<A> == DataType::F32,
                            RefuseTypes(Rule::KernelTypes, DataType::F32, kDataTypeOf<A>));
        CUBEKIT_EXPECT_PORTABLE(!enabled || !Traits::kUse.isMixed, "takes SetHF32 only in a kernel for the cube alone");
        Changed().usesHf32 = enabled;
        product_.hf32TiesAway = transMode != 0;
        if ASCEND_IS_NOT_AIV {  // A vector core's choice travels with its requests.
            engine_.SetHf32(enabled, product_.hf32TiesAway);
        }
    }

    /// These two are passed to the callbacks.
    CUBEKIT_DEVICE void SetUserDefInfo(uint64_t info) { Changed().userInfo = info; }

    /// With enableReuse false, `data` is an address in GM, and what this core has stored there is written back.
    CUBEKIT_DEVICE void SetSelfDefineData(uint64_t data, CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        ExpectServed(kConfig.enableSetDefineData, Field::enableSetDefineData);
        Changed().userData = data;
        if (!Traits::SwitchesFor(product_).reuse) {
            AscendC::DataCacheCleanAndInvalid<uint8_t, AscendC::CacheLine::ENTIRE_DATA_CACHE>(TensorAt(data));
        }
    }

    /// Registration gives a client its vector core's place in the group, 0 or 1. The vendor divides the buffers by it.
    /// Here each product has them all, and it only tells a MatmulImpl whose UB gets C.
    CUBEKIT_DEVICE void SetSubBlockIdx(uint8_t index) { subBlock_ = index; }
    CUBEKIT_DEVICE uint8_t GetSubBlockIdx() const { return subBlock_; }

    /// Says how many results of a batch leave L0C together under bmmOutMode, which changes no value.
    CUBEKIT_DEVICE void SetNBatchOutNum(int32_t /*count*/) {}

    /// cubekit's own.
    CUBEKIT_DEVICE void SetSwitches(const Switches& switches) {
        static_assert(kConfig.isDynamic, "cubekit: only CFG_DYNAMIC leaves the switches to run time");
        Changed().switches = switches;
        cursor_ = 0;
    }

protected:
    /// For a switch that takes a call out of the vendor's server. Without a server, the call still works.
    CUBEKIT_DEVICE static void ExpectServed([[maybe_unused]] bool isEnabled, [[maybe_unused]] Field field) {
        CUBEKIT_REQUIRE_THAT(isEnabled || !Traits::kUse.isMixed, Rule::Disabled, {}, field);
        CUBEKIT_EXPECT_THAT(isEnabled, Rule::Disabled, {}, field);
    }

    /// What the config fixes takes the place of the tiling's fields, so a null tiling may be enough.
    CUBEKIT_DEVICE void SetTiling(const TCubeTiling* given) {
        constexpr MatmulApiStaticTiling kFixed = Traits::kFixed;
        tiling_ = Overlaid(given != nullptr ? *given : TCubeTiling{}, kFixed);
        const GemmCoord limit = WithFixedSizes({}, kFixed.cfg).single;
        const GemmCoord single = TilingIn(tiling_).single;
        CUBEKIT_REQUIRE(
            ValidateAgreement(kFixed.cfg, Tiling{0,
                                                 {single.m > limit.m ? single.m : 0, single.n > limit.n ? single.n : 0,
                                                  single.k > limit.k ? single.k : 0}}));
        tiling_.isBias = given == nullptr && kFixed.isBias == -1 ? 1 : tiling_.isBias;
        Product& p = Changed();
        p.shape = {FirstSet(single.m, limit.m), FirstSet(single.n, limit.n), FirstSet(single.k, limit.k)};
        tiling_.singleCoreM = static_cast<int32_t>(p.shape.m);
        tiling_.singleCoreN = static_cast<int32_t>(p.shape.n);
        p.orgM = FirstSet(SizeOrOpen(tiling_.M), p.shape.m);
        p.orgN = FirstSet(SizeOrOpen(tiling_.N), p.shape.n);
        p.orgKa = FirstSet(SizeOrOpen(tiling_.Ka), p.shape.k);
        p.orgKb = FirstSet(SizeOrOpen(tiling_.Kb), p.shape.k);
        p.orgKc = 0;
        p.transposeA = p.transposeB = false;
        cursor_ = 0;
        isInitialised_ = true;
        hasTiling_ = given != nullptr;
    }

    template <class = void>
    CUBEKIT_DEVICE void SetTiling(const __gm__ TCubeTiling* inGm) {
        const TCubeTiling given = ReadTiling(inGm);
        SetTiling(&given);
    }

    CUBEKIT_DEVICE Product& Changed() {
        ++product_.serial;
        return product_;
    }

    CUBEKIT_DEVICE void SetA(uint64_t address, bool isTransposed) {
        CUBEKIT_EXPECT_PORTABLE(!isTransposed || Traits::kMayTransposeA,
                                "gives a wrong result for a transposed A unless its MatmulType has ISTRANS true");
        Changed().a = address;
        product_.transposeA = isTransposed;
        cursor_ = 0;
        hasA_ = true;
    }

    CUBEKIT_DEVICE void SetB(uint64_t address, bool isTransposed) {
        CUBEKIT_EXPECT_PORTABLE(!isTransposed || Traits::kMayTransposeB,
                                "gives a wrong result for a transposed B unless its MatmulType has ISTRANS true");
        Changed().b = address;
        product_.transposeB = isTransposed;
        cursor_ = 0;
        hasB_ = true;
    }

    template <Side kSide, class Scale>
    CUBEKIT_DEVICE void SetScales([[maybe_unused]] bool isGlobal, uint64_t address, bool isTransposed) {
        static_assert(Traits::kIsScaled, "cubekit: MX scales need a MatmulTypeWithScale for A and for B");
        static_assert(kDataTypeOf<Scale> == DataType::E8M0, "cubekit: MX scales are fp8_e8m0_t");
        constexpr bool kIsA = kSide == Side::A;
        CUBEKIT_REQUIRE_THAT(isGlobal == ((kIsA ? Traits::kUse.a : Traits::kUse.b).scaleMemory == Memory::Gm),
                             Rule::InputFormat, {}, kIsA ? Field::scalesA : Field::scalesB);
        CUBEKIT_EXPECT_PORTABLE(!isTransposed || ScalesOf(kSide, Traits::kTypes).transposed,
                                "gives a wrong result for transposed scales unless their type has SCALE_ISTRANS true");
        (kIsA ? Changed().scalesA : Changed().scalesB) = {address, isTransposed, true};
        cursor_ = 0;
    }

    CUBEKIT_DEVICE void SetBiasAt(uint64_t address, Memory memory) {
        CUBEKIT_REQUIRE_THAT(kConfig.enableSetBias, Rule::BiasDisabled);
        CUBEKIT_REQUIRE_THAT(Traits::kTakesBias, RefuseTypes(Rule::BiasType, kDataTypeOf<A>, kDataTypeOf<Bias>));
        CUBEKIT_REQUIRE_THAT(tiling_.isBias != 0, Rule::Disabled, {}, Field::isBias);
        Changed().bias = address;
        product_.biasMemory = memory;
        product_.hasBias = isBiasFresh_ = true;
        cursor_ = Traits::kUse.isMixed ? cursor_ : 0;
    }

    CUBEKIT_DEVICE void SetScale(Quantisation quantisation, uint64_t scale, Memory memory = Memory::Gm) {
        CUBEKIT_REQUIRE_THAT(kConfig.enableQuantVector, Rule::Disabled, {}, Field::enableQuantVector);
        Changed().quantisation = quantisation;
        product_.scale = scale;
        product_.scaleMemory = memory;
    }

    CUBEKIT_DEVICE MatmulRequest RequestOf(Kind kind, const Destination& destination = {}) const {
        MatmulRequest request;
        request.kind = kind;
        request.hasScales = Traits::kIsScaled;
        request.product = product_;
        request.destination = destination;
        return request;
    }

    /// Call as a product starts. For a vector core's object, as for the vendor's, a bias lasts for one product.
    CUBEKIT_DEVICE void StartProduct(IterateMode mode) {
        CUBEKIT_REQUIRE(CheckStart(mode));
        if constexpr (Traits::kIsFull) {
            CUBEKIT_EXPECT_PORTABLE(Traits::kUse.c.memory != Memory::L0C,
                                    "leaves no tile in CO1 on this chip; use GetTensorC");
            CUBEKIT_EXPECT_PORTABLE(!Traits::SwitchesFor(product_).doubleCache,
                                    "has no enableDoubleCache on this chip");
        }
        if (Traits::kUse.isMixed && product_.hasBias != isBiasFresh_) {
            Changed().hasBias = isBiasFresh_;
        }
        isBiasFresh_ = false;
        const Plan plan = Traits::PlanFor(tiling_, product_);
        CUBEKIT_REQUIRE(mode == ITERATE_MODE_NORMAL || mode == ITERATE_MODE_ALL ? Traits::Check(plan)
                                                                                : ValidateSizes(plan.tiling));
        steps_ = TileWalk(product_.shape, plan.tiling, plan.switches).Count();
        baseN_ = plan.tiling.base.n;
        stepElements_ = GroupWidth(plan) * plan.tiling.base.m * plan.tiling.base.n;
    }

    /// The next step of the product. False if there is none.
    CUBEKIT_DEVICE bool NextStep(bool continues, MatmulRequest& request) {
        if (cursor_ == 0) {
            StartProduct(ITERATE_MODE_NORMAL);
        }
        CUBEKIT_REQUIRE_THAT(!continues || steps_ == 1, Rule::PartialSum, {steps_});
        request = RequestOf(Kind::Compute);
        request.first = cursor_;
        request.continues = continues;
        cursor_ += cursor_ < steps_ ? 1 : 0;
        return request.first < steps_;
    }

    CUBEKIT_DEVICE MatmulRequest AllSteps(const Destination& destination) {
        StartProduct(ITERATE_MODE_ALL);
        MatmulRequest request = RequestOf(Kind::ComputeAndStore, destination);
        request.count = cursor_ = steps_;
        return request;
    }

    CUBEKIT_DEVICE MatmulRequest StoreTo(const Destination& destination) const {
        ExpectServed(kConfig.enableGetTensorC, Field::enableGetTensorC);
        return RequestOf(Kind::Store, destination);
    }

    /// The vendor reserves `strideC`, and offers partial sums only for a single product.
    CUBEKIT_DEVICE MatmulRequest BatchOf(IterateMode mode, const Destination& destination, const BatchCall& call,
                                         bool continues, uint32_t strideC) {
        static_assert(Traits::kUse.a.layout != LayoutMode::NONE, "cubekit: a batch needs a LAYOUT in each MatmulType");
        constexpr LayoutMode kLayout = Traits::kUse.c.layout;
        const uint32_t fewer = Min(call.countA, call.countB);
        CUBEKIT_REQUIRE(
            FirstRefusal({{fewer == 0 || Max(call.countA, call.countB) % Max(fewer, 1) != 0,
                           {Rule::BatchCounts, {call.countA, call.countB}}},
                          {destination.isSequential && kLayout != LayoutMode::NORMAL && kLayout != LayoutMode::BNGS1S2,
                           {Rule::BatchLayout, {}, Field::c}},
                          {continues, {Rule::PartialSum, {Max(call.countA, call.countB)}, Field::batch}},
                          {strideC != 0, {Rule::Argument, {strideC, 0, 0}, Field::c}}}));
        CUBEKIT_EXPECT_PORTABLE(product_.quantisation == Quantisation::None,
                                "takes neither SetQuantScalar nor SetQuantVector for a batch");
        StartProduct(mode);
        MatmulRequest request = RequestOf(Kind::Batch, destination);
        request.batch = call;
        request.count = call.loops;
        return request;
    }

    template <class T>
    CUBEKIT_DEVICE static Destination InBuffer(Memory memory, const AscendC::LocalTensor<T>& tensor, uint8_t atomic,
                                               bool isSequential) {
        CUBEKIT_REQUIRE_THAT(atomic == 0, Rule::Argument, {atomic, 0, 0}, Field::enAtomic);
        CUBEKIT_REQUIRE_THAT(memory == Traits::kUse.c.memory, Rule::OutputFormat, {}, Field::c);
        return {tensor.address_.bufferAddr, Max(tensor.GetSize(), 1), memory, 0, isSequential};
    }

    /// Whose UB gets a tile, where Fixpipe reaches it.
    CUBEKIT_DEVICE static UbTarget TargetFor(uint32_t vectorCore) {
        return Traits::kSplit != UbTarget::None ? Traits::kSplit : vectorCore == 0 ? UbTarget::First : UbTarget::Second;
    }

    TCubeTiling tiling_;
    Product product_;
    MatmulEngine<Traits> engine_;
    uint64_t cursor_ = 0;
    uint64_t steps_ = 0;
    uint32_t stepElements_ = 0;
    uint32_t baseN_ = 1;

private:
    /// Host code.
    Status CheckStart(IterateMode mode) const {
        const Switches s = Traits::SwitchesFor(product_);
        const bool isStep = mode == ITERATE_MODE_NORMAL;
        const bool isWhole = mode == ITERATE_MODE_ALL;
        const bool hasCache = !hasTiling_ || tiling_.depthAL1CacheUB > 0 || tiling_.depthBL1CacheUB > 0;
        return FirstRefusal({
            {!isInitialised_, {Rule::MissingCall, {}, Field::Init}},
            {!hasA_, {Rule::MissingCall, {}, Field::SetTensorA}},
            {!hasB_, {Rule::MissingCall, {}, Field::SetTensorB}},
            {Traits::kIsScaled && !product_.scalesA.isSet, {Rule::MissingCall, {}, Field::SetTensorScaleA}},
            {Traits::kIsScaled && !product_.scalesB.isSet, {Rule::MissingCall, {}, Field::SetTensorScaleB}},
            {Traits::kUse.a.format == CubeFormat::VECTOR && (product_.shape.m > 1 || product_.transposeA),
             {Rule::InputFormat, {}, Field::a}},
            {Traits::kUse.b.isSparse && product_.sparseIndex == 0, {Rule::MissingCall, {}, Field::SetSparseIndex}},
            {!s.reuse && product_.userData == 0, {Rule::MissingCall, {}, Field::SetSelfDefineData}},
            {(kConfig.iterateMode & mode) == 0, {Rule::Disabled, {}, Field::iterateMode}},
            {mode == ITERATE_MODE_N_BATCH && !s.nBatch, {Rule::Disabled, {}, Field::isNBatch}},
            {s.l1CacheUb && !hasCache, {Rule::Disabled, {}, Field::depthAL1CacheUB}},
            {s.partialOutput && !isStep, {Rule::PartialOutput, {}, Field::isPartialOutput}},
            {s.outerProduct && s.kind == MatmulTemplate::Mdl && !isWhole,
             {Rule::NeedsIterateAll, {}, Field::scheduleType}},
            {Traits::kUse.policy == TilePolicy::NBuffer33 && !isWhole, {Rule::NeedsIterateAll, {}, Field::policy}},
            {Traits::kUse.isMixed && Traits::kSharesBoth && !isWhole && !(isStep && Traits::kIsFull),
             {Rule::NeedsIterateAll, {}, Field::doIBShareNorm}},
            {Traits::kUse.isDualMaster && !isWhole, {Rule::NeedsIterateAll, {}, Field::enableMixDualMaster}},
        });
    }

    uint8_t subBlock_ = 0;
    bool isInitialised_ = false;
    bool hasTiling_ = false;
    bool hasA_ = false;
    bool hasB_ = false;
    bool isBiasFresh_ = false;
};

}  // namespace cubekit::detail
