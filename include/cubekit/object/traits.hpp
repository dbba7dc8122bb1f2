// What follows from a Matmul object's template arguments, and the plan for each of its products.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/config/validator.hpp"
#include "cubekit/layout/element.hpp"
#include "cubekit/object/matmul_type.hpp"
#include "cubekit/object/request.hpp"

namespace cubekit::detail {

template <auto kPointer>
inline constexpr bool kIsSet = !std::is_same_v<std::integral_constant<decltype(kPointer), kPointer>,
                                               std::integral_constant<decltype(kPointer), nullptr>>;

CUBEKIT_HOST_DEVICE constexpr Memory MemoryOf(AscendC::TPosition position) {
    using P = AscendC::TPosition;
    return position == P::GM                                                                    ? Memory::Gm
           : position == P::VECIN || position == P::VECOUT || position == P::VECCALC            ? Memory::Ub
           : position == P::TSCM || position == P::A1 || position == P::B1 || position == P::C1 ? Memory::L1
           : position == P::CO1                                                                 ? Memory::L0C
                                                                                                : Memory::Other;
}

/// For a tensor in L1 or UB.
CUBEKIT_HOST_DEVICE constexpr AscendC::TPosition PositionOf(Memory memory) {
    return memory == Memory::L1 ? AscendC::TPosition::TSCM : AscendC::TPosition::VECIN;
}

template <class Type>
CUBEKIT_HOST_DEVICE constexpr OperandUse UseOf(bool hasCallback = false) {
    OperandUse use{MemoryOf(Type::pos), Type::format, Type::layout, Type::ibShare, Type::isSparse, hasCallback};
    if constexpr (kHasScalePosition<Type>) {
        use.isScaled = true;
        use.scaleMemory = MemoryOf(Type::scalePosition);
        use.scaleFormat = Type::scaleFormat;
    }
    return use;
}

CUBEKIT_HOST_DEVICE constexpr Format FormatOf(const OperandUse& use) {
    return use.isSparse ? Format::Sparse : use.format != CubeFormat::NZ ? Format::Nd : Format::Nz;
}

CUBEKIT_HOST_DEVICE constexpr Format InputFormatOf(const OperandUse& use) {
    return use.memory == Memory::L1 ? Format::Resident : FormatOf(use);
}

/// A matrix in columns lies as its transpose does in rows.
CUBEKIT_HOST_DEVICE constexpr bool IsStoredTransposed(const OperandUse& use, bool isTransposed) {
    return isTransposed != (use.format == CubeFormat::COLUMN_MAJOR);
}

template <class Type>
CUBEKIT_HOST_DEVICE constexpr Storage DeclaredScalesOf() {
    if constexpr (kHasScalePosition<Type>) {
        const Format format = Type::scaleFormat == CubeFormat::NZ ? Format::Nz : Format::Nd;
        return {DataType::E8M0, Type::isScaleTrans, 0,
                MemoryOf(Type::scalePosition) == Memory::L1 ? Format::Resident : format};
    }
    return {};
}

/// What the MatmulTypes say of a problem.
template <class A, class B, class C, class Bias>
CUBEKIT_HOST_DEVICE constexpr Problem DeclaredProblemOf() {
    constexpr OperandUse kA = UseOf<A>();
    constexpr OperandUse kB = UseOf<B>();
    constexpr OperandUse kC = UseOf<C>();
    Problem problem{{},
                    {kDataTypeOf<typename A::T>, IsStoredTransposed(kA, A::isTrans), 0, InputFormatOf(kA)},
                    {kDataTypeOf<typename B::T>, IsStoredTransposed(kB, B::isTrans), 0, InputFormatOf(kB)},
                    {kDataTypeOf<typename C::T>, IsStoredTransposed(kC, false), 0, FormatOf(kC)},
                    kDataTypeOf<typename Bias::T>};
    problem.sharesA = A::ibShare && !B::ibShare;
    problem.scalesA = DeclaredScalesOf<A>();
    problem.scalesB = DeclaredScalesOf<B>();
    return problem;
}

/// Programs change a tiling's steps and leave its depths, so a depth says only whether two panels fit.
CUBEKIT_HOST_DEVICE constexpr Tiling WithWholePanels(Tiling t) {
    const uint32_t panelA = t.stepM * t.stepKa;
    const uint32_t panelB = t.stepN * t.stepKb;
    t.depthA1 = panelA == 0 || t.depthA1 < panelA ? t.depthA1 : Min(t.depthA1 / panelA, 2) * panelA;
    t.depthB1 = panelB == 0 || t.depthB1 < panelB ? t.depthB1 : Min(t.depthB1 / panelB, 2) * panelB;
    return t;
}

/// The config of the main loop: the switches, and the sizes that are constants.
CUBEKIT_HOST_DEVICE constexpr MatmulConfig LoopConfig(const MatmulApiStaticTiling& fixed, bool keepsPanels) {
    const Tiling own = WithFixedSizes({}, fixed.cfg);
    const Tiling t = WithWholePanels(TilingIn(fixed));
    MatmulConfig config = fixed.cfg.WithSingleCore(0, 0, 0).WithBase(
        FirstSet(t.base.m, own.base.m), FirstSet(t.base.n, own.base.n), FirstSet(t.base.k, own.base.k));
    config.baseMN = config.singleCoreMN = 0;
    return !keepsPanels ? config.WithSteps(0, 0, 0, 0).WithDepths(0, 0)
                        : config
                              .WithSteps(FirstSet(t.stepM, own.stepM), FirstSet(t.stepN, own.stepN),
                                         FirstSet(t.stepKa, own.stepKa), FirstSet(t.stepKb, own.stepKb))
                              .WithDepths(FirstSet(t.depthA1, own.depthA1), FirstSet(t.depthB1, own.depthB1));
}

template <class A, class B, class C, class Bias, const auto& Given, class Callbacks_, TilePolicy kPolicy, bool kMixed,
          class ArchTag_>
struct MatmulTraits {
    using ArchTag = ArchTag_;
    using Callbacks = Callbacks_;
    using ElementA = typename A::T;
    using ElementB = typename B::T;
    using ElementC = typename C::T;
    using GivenBias = typename Bias::T;

    static constexpr MatmulApiStaticTiling kFixed = AsStaticTiling(Given);
    static constexpr ObjectUse kUse{UseOf<A>(kIsSet<Callbacks::CopyA1Ptr>),
                                    UseOf<B>(kIsSet<Callbacks::CopyB1Ptr>),
                                    UseOf<C>(kIsSet<Callbacks::DataCopyOutPtr>),
                                    kPolicy,
                                    kMixed,
                                    kMixed&& kFixed.cfg.enableMixDualMaster,
                                    kFixed.cfg.enableStaticPadZeros,
                                    kFixed.cfg.enableRelu,
                                    !std::is_same_v<ElementC, AccumulatorType<ElementA>>};
    static constexpr bool kIsScaled = kUse.a.isScaled;
    static constexpr bool kMayTransposeA = A::isTrans;
    static constexpr bool kMayTransposeB = B::isTrans;
    static constexpr bool kIsFull = ArchTag::kValue.abilities.fullMatmul;
    /// Fixpipe reaches the vector cores' UB.
    static constexpr bool kStoresToUb = ArchTag::kValue.abilities.groupPaths && kUse.c.memory == Memory::Ub;
    static constexpr UbTarget kSplit = SplitOf(kUse, ArchTag::kValue.abilities);
    static constexpr bool kSharesAny = A::ibShare || B::ibShare;
    static constexpr bool kSharesBoth = A::ibShare && B::ibShare;
    /// Without Fixpipe, each result leaves through a workspace in UB.
    static constexpr bool kHasFixpipe = ArchTag::kValue.abilities.fixpipe;
    static constexpr bool kVendorNeedsWorkspace = kUse.c.memory == Memory::Gm || kUse.c.format == CubeFormat::ND ||
                                                  kUse.a.format == CubeFormat::ND || kUse.b.format == CubeFormat::ND;
    static constexpr bool kHasHf32 = ArchTag::kValue.abilities.inputs.Has(DataType::F32);
    static constexpr MatmulConfig kConfig =
        LoopConfig(kFixed, !kFixed.cfg.doIBShareNorm && !kUse.a.hasCallback && !kUse.b.hasCallback);

    static constexpr Problem kTypes = DeclaredProblemOf<A, B, C, Bias>();
    /// The bias type defaults to C's, which need not be one that a bias can have.
    static constexpr bool kTakesBias =
        kConfig.enableSetBias && ValidateInputTypes(kTypes, ArchTag::kValue).rule != Rule::BiasType;
    using ElementBias = std::conditional_t<kTakesBias, GivenBias, void>;

    static constexpr Status kVerdict = FirstRefusal(
        {ValidateAreas(kFixed.cfg), {!kConfig.isDynamic, ValidateObject(kUse, SwitchesOf(kConfig), ArchTag::kValue)}});
    static_assert(kRequire<kVerdict>);

    CUBEKIT_DEVICE static Switches SwitchesFor(const Product& product) {
        constexpr Switches kSwitches = SwitchesOf(kConfig);
        return kConfig.isDynamic ? product.switches : kSwitches;
    }

    /// A batch that is first loaded to L1 is `isResident`.
    CUBEKIT_DEVICE static Plan PlanFor(const TCubeTiling& record, const Product& p, bool isResident = false) {
        constexpr Problem kProblem = kTypes;
        constexpr ObjectUse kObject = kUse;
        constexpr MatmulConfig kLoop = kConfig;
        constexpr Architecture kArchitecture = ArchTag::kValue;
        Plan plan{kProblem, {}, SwitchesFor(p)};
        Problem& problem = plan.problem;
        problem.shape = p.shape;
        const bool isSpread = kIsFull && plan.switches.kind == MatmulTemplate::Mdl;
        problem.a = Stored(Side::A, kObject.a, problem.a, p.transposeA, {p.shape.m, p.shape.k}, {p.orgM, p.orgKa},
                           isResident, isSpread);
        problem.b = Stored(Side::B, kObject.b, problem.b, p.transposeB, {p.shape.k, p.shape.n}, {p.orgKb, p.orgN},
                           isResident, isSpread);
        if constexpr (kIsScaled) {
            problem.scalesA = StoredScales(Side::A, kObject.a, problem.scalesA, p, isSpread);
            problem.scalesB = StoredScales(Side::B, kObject.b, problem.scalesB, p, isSpread);
        }
        problem.bias = p.hasBias ? problem.bias : DataType::None;
        problem.quantisation = p.quantisation;

        const Tiling given = WithWholePanels(TilingIn(record));
        Tiling& t = plan.tiling;
        t = WithFixedSizes(given, kLoop);
        if (t.base.m != given.base.m || t.base.n != given.base.n || t.base.k != given.base.k) {
            t = WithFixedSizes({0, {}, t.base}, kLoop);  // The rest was chosen for another base block.
            t.iterateOrder = t.iterateOrder == IterateOrder::UNDEF ? given.iterateOrder : t.iterateOrder;
        }
        t.cores = t.swizzle.offset = 1;
        t.swizzle = kLoop.swizzle.offset != 0 ? kLoop.swizzle : t.swizzle;
        t.single = {Max(p.shape.m, 1), Max(p.shape.n, 1), p.shape.k};
        t.dbL0A = 2 * TilingOf(Side::A, plan).L0Bytes() > kArchitecture.capacity.l0a ? 0 : t.dbL0A;
        t.dbL0B = 2 * TilingOf(Side::B, plan).L0Bytes() > kArchitecture.capacity.l0b ? 0 : t.dbL0B;
        t.dbL0C = 2 * AccumulatorBytes(t) > kArchitecture.capacity.l0c || GroupWidth(plan) == 2 ? 0 : t.dbL0C;
        AdaptPanel(Side::A, plan, kObject.a, t.stepM, t.stepKa, t.depthA1);
        AdaptPanel(Side::B, plan, kObject.b, t.stepN, t.stepKb, t.depthB1);
        if (t.base.m != 0 && t.base.n != 0 && t.base.k != 0) {
            t = FitBuffers(plan, kArchitecture);
            if constexpr (kIsScaled) {
                t.scaleSpans = SpansFor(plan, record.mxTypePara);
            }
        }
        return plan;
    }

    /// Host code.
    static Status Check(const Plan& plan) {
        const Tiling& t = plan.tiling;
        const uint32_t blocksK = CeilDiv(plan.problem.shape.k, Max(t.base.k, 1));
        const bool isNBuffered = t.stepM <= 3 && blocksK <= Min(t.stepKa, 3);
        return FirstRefusal(
            {ValidateObject(kUse, plan.switches, ArchTag::kValue),
             ValidateProduct(kConfig, plan, ArchTag::kValue),
             {kPolicy == TilePolicy::NBuffer33 && !isNBuffered, {Rule::NBuffer33, {t.stepM, blocksK}}}});
    }

private:
    struct Extents {
        uint32_t rows;
        uint32_t columns;
    };

    /// A matrix in GM lies within the original shape, and so does one in L1 if `isSpread`. A batch has pitches of its
    /// own.
    CUBEKIT_DEVICE static Storage Stored([[maybe_unused]] Side side, const OperandUse& use, Storage storage,
                                         bool transposed, Extents own, Extents original, bool isResident,
                                         [[maybe_unused]] bool isSpread) {
        storage.transposed = transposed = IsStoredTransposed(use, transposed);
        storage.format = isResident ? Format::Resident : storage.format;
        if constexpr (kIsFull) {
            const bool isKInner = transposed == (side == Side::B);
            const Extents whole = isSpread && use.memory == Memory::L1 ? original : own;
            if ((side == Side::A ? own.columns : own.rows) == 0) {
                storage.format = Format::Nd;  // Its slots in L1 take the zeros that stand in for it.
            } else if (use.memory == Memory::L1) {
                storage.pitch =
                    AlignUp(transposed ? whole.columns : whole.rows, kIsScaled && !isKInner ? kMxStep : kFractalRows);
            } else if (use.memory == Memory::Ub && storage.format == Format::Nd) {
                storage.pitch = AlignUp(transposed ? own.rows : own.columns, BlockElements(storage.type));
            }
        }
        if (use.memory != Memory::Gm || use.layout != LayoutMode::NONE || use.hasCallback) {
            return storage;
        }
        if (storage.format == Format::Nz) {
            storage.pitch = AlignUp(transposed ? original.columns : original.rows, kFractalRows);
        } else if ((transposed ? own.columns : own.rows) > 1) {
            storage.pitch = transposed ? original.rows : original.columns;
        }
        return storage;
    }

    /// Rows of scales in UB are whole blocks.
    CUBEKIT_DEVICE static Storage StoredScales(Side side, const OperandUse& use, Storage storage, const Product& p,
                                               bool isSpread) {
        const bool isA = side == Side::A;
        const bool isWithin = use.scaleMemory == Memory::Gm || (isSpread && use.scaleMemory == Memory::L1);
        const GemmCoord whole = isWithin ? GemmCoord{p.orgM, p.orgN, isA ? p.orgKa : p.orgKb} : p.shape;
        storage.transposed = (isA ? p.scalesA : p.scalesB).isTransposed;
        storage.format = p.shape.k == 0 ? Format::Nd : storage.format;
        const bool isInRows = storage.format == Format::Nd;
        const uint32_t pitch =
            isInRows && storage.transposed == isA ? (isA ? whole.m : whole.n) : CeilDiv(whole.k, kMxStep);
        storage.pitch = AlignUp(pitch, isInRows && use.scaleMemory == Memory::Ub ? kBlockBytes / sizeof(ScalePair) : 1);
        return storage;
    }

    /// mxTypePara counts under MDL. It changes no value, so where L1 is too small for it, the scales go panel by panel.
    CUBEKIT_DEVICE static ScaleSpans SpansFor(Plan plan, int32_t mxTypePara) {
        constexpr Architecture kArchitecture = ArchTag::kValue;
        Tiling& t = plan.tiling;
        const GemmCoord shape = plan.problem.shape;
        const ScaleSpans given = ScaleSpansIn(plan.switches.LoadsPanels() ? mxTypePara : 0);
        const auto within = [](uint8_t span, uint32_t extent, uint32_t base, uint32_t step) {
            return static_cast<uint8_t>(Max(Min(CeilDiv(CeilDiv(extent, base), step), span), 1));
        };
        t.scaleSpans = {within(given.ka, shape.k, t.base.k, t.stepKa), within(given.kb, shape.k, t.base.k, t.stepKb),
                        within(given.m, shape.m, t.base.m, t.stepM), within(given.n, shape.n, t.base.n, t.stepN)};
        return BufferUse(plan, kArchitecture).l1 <= kArchitecture.capacity.l1 ? t.scaleSpans : ScaleSpans{1, 1, 1, 1};
    }

    /// A shared operand is one panel. Under Norm a callback fills one base block, as a matrix of its own.
    CUBEKIT_DEVICE static void AdaptPanel(Side side, const Plan& plan, const OperandUse& use, uint32_t& stepOuter,
                                          uint32_t& stepK, uint32_t& depth) {
        if (IsShared(side, plan)) {
            stepOuter = stepK = depth = 0;
        } else if (use.hasCallback && !plan.switches.LoadsPanels()) {
            stepOuter = stepK = 1;
            depth = Min(depth, 2);
        }
    }
};

}  // namespace cubekit::detail
