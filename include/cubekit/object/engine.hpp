// The cube core's side of a Matmul object: it carries out requests with BlockMmad.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/block/block_mmad.hpp"
#include "cubekit/object/batch_run.hpp"
#include "cubekit/object/output.hpp"

namespace cubekit::detail {

/// Hands the main loop's copies to the user's callbacks.
template <class Traits>
struct CallbackCopies {
    template <Side kSide>
    static constexpr bool kCopies = kSide == Side::A ? Traits::kUse.a.hasCallback : Traits::kUse.b.hasCallback;

    /// The starts of `blocks` count base blocks.
    template <Side kSide, class T>
    CUBEKIT_DEVICE void Copy(const AscendC::LocalTensor<T>& l1, const PanelBlock& blocks) const {
        const AscendC::LocalTensor<int8_t> bytes = l1.template ReinterpretCast<int8_t>();
        if constexpr (kSide == Side::A) {
            Traits::Callbacks::CopyA1Ptr(bytes, reinterpret_cast<const __gm__ void*>(product.a),
                                         static_cast<int>(blocks.outerStart), static_cast<int>(blocks.kStart),
                                         static_cast<int>(blocks.outer), static_cast<int>(blocks.k), product.userInfo,
                                         product.userData);
        } else {
            Traits::Callbacks::CopyB1Ptr(bytes, reinterpret_cast<const __gm__ void*>(product.b),
                                         static_cast<int>(blocks.kStart), static_cast<int>(blocks.outerStart),
                                         static_cast<int>(blocks.k), static_cast<int>(blocks.outer), product.userInfo,
                                         product.userData);
        }
    }

    Product product;
};

/// Whether the main loop, opened for one, can run the other.
CUBEKIT_HOST_DEVICE constexpr bool HasSameBuffers(const Plan& x, const Plan& y) {
    const Tiling& s = x.tiling;
    const Tiling& t = y.tiling;
    return s.base.m == t.base.m && s.base.n == t.base.n && s.base.k == t.base.k && s.stepM == t.stepM &&
           s.stepN == t.stepN && s.stepKa == t.stepKa && s.stepKb == t.stepKb && s.depthA1 == t.depthA1 &&
           s.depthB1 == t.depthB1 && s.dbL0A == t.dbL0A && s.dbL0B == t.dbL0B && s.dbL0C == t.dbL0C &&
           s.iterateOrder == t.iterateOrder && x.problem.a.transposed == y.problem.a.transposed &&
           x.problem.b.transposed == y.problem.b.transposed && x.problem.a.format == y.problem.a.format &&
           x.problem.b.format == y.problem.b.format && s.scaleSpans.ka == t.scaleSpans.ka &&
           s.scaleSpans.kb == t.scaleSpans.kb && s.scaleSpans.m == t.scaleSpans.m && s.scaleSpans.n == t.scaleSpans.n &&
           x.problem.scalesA.format == y.problem.scalesA.format &&
           x.problem.scalesB.format == y.problem.scalesB.format && x.problem.quantisation == y.problem.quantisation &&
           (x.problem.bias == y.problem.bias || y.problem.bias == DataType::None) && x.switches == y.switches;
}

template <class Traits>
class MatmulEngine {
    using A = typename Traits::ElementA;
    using B = typename Traits::ElementB;
    using ArchTag = typename Traits::ArchTag;
    using Kind = MatmulRequest::Kind;
    using Copies =
        std::conditional_t<Traits::kUse.a.hasCallback || Traits::kUse.b.hasCallback, CallbackCopies<Traits>, OwnCopies>;
    template <class T>
    using TypeOf =
        std::conditional_t<Traits::kIsScaled, MxMatrixType<T, Order::Dynamic>, MatrixType<T, Order::Dynamic>>;
    using Loop = BlockMmad<Traits::kConfig, TypeOf<A>, TypeOf<B>, typename Traits::ElementBias, ArchTag, Copies>;

public:
    CUBEKIT_DEVICE ~MatmulEngine() { LeaveHf32(); }

    /// The engine uses L1 and UB from these offsets on, and all of L0.
    CUBEKIT_DEVICE void Place(AscendC::TPipe* pipe, uint32_t l1Start) {
        Close();
        pipe_ = pipe;
        start_.l1 = l1Start;
    }

    CUBEKIT_DEVICE AscendC::TPipe* Pipe() const { return pipe_; }

    CUBEKIT_DEVICE void PlaceInUb(uint32_t start, uint32_t bytes) {
        Close();
        start_.ub = start;
        ubBytes_ = bytes;
    }

    CUBEKIT_DEVICE void SetAntiQuant(const AntiQuant& antiQuant) { loop_.SetAntiQuant(antiQuant); }

    /// The mode is a register of the core, which outlasts the kernel. So each float product sets it, and Close clears
    /// it.
    CUBEKIT_DEVICE void SetHf32(bool enabled, bool tiesAway) {
        if constexpr (Traits::kHasHf32) {
            AscendC::SetHF32Mode(enabled);
            AscendC::SetHF32TransMode(tiesAway);
            isHf32On_ = enabled;
        }
    }

    /// Under isA2B2Shared, each of a kernel's objects starts in the half of L0 that the last did not end in.
    template <class Other>
    CUBEKIT_DEVICE void TakeTurnsWith(MatmulEngine<Other>& first) {
        sharedTurn_ = &first.l0Turn_;
    }

    /// True while a tile waits in L0C for its Store.
    CUBEKIT_DEVICE bool IsHoldingTiles() const { return holding_ != Holding::Nothing && holding_ != Holding::Stored; }

    CUBEKIT_DEVICE void Close() {
        if (isOpen_) {
            L0Turn() = loop_.L0Turn();
            loop_.Close();
            output_.Close();
            batchRoom_.Close();
        }
        if (isOpen_ && !Traits::kHasFixpipe) {
            AscendC::PipeBarrier<PIPE_ALL>();  // The workspace in UB is the caller's again.
        }
        LeaveHf32();
        isOpen_ = false;
        holding_ = Holding::Nothing;
    }

    /// Calls `report()` as often as the request's Reports() says.
    template <class Report>
    CUBEKIT_DEVICE void Run(const TCubeTiling& tiling, const MatmulRequest& request, uint32_t client,
                            const Report& report) {
        const uint8_t atomic = request.destination.atomic;
        MatmulOutput<Traits>::SetAtomic(atomic);
        output_.NoteParking(request.reportsEach);
        if (request.kind == Kind::Store) {
            CUBEKIT_REQUIRE_THAT(IsHoldingTiles(), Rule::MissingCall, {}, Field::Iterate);
            Store(request, 0);
        } else if (request.kind == Kind::Compute || request.kind == Kind::ComputeAndStore) {
            RunSteps(tiling, request, client, report);
        } else if (request.kind == Kind::Skip) {
            holding_ = Holding::Nothing;
        } else if constexpr (Traits::kUse.a.layout != LayoutMode::NONE) {
            for (uint32_t loop = 0; loop < request.batch.loops; ++loop) {
                RunBatch(tiling, request, loop);
                if (request.reportsEach) {
                    report();
                }
            }
        }
        if (atomic != 0) {
            AscendC::DisableDmaAtomic();
        }
        if (!request.reportsEach) {
            report();
        }
    }

private:
    template <class>
    friend class MatmulEngine;

    enum class Holding : uint8_t { Nothing, Tiles, SkippedTiles, Stored };

    CUBEKIT_DEVICE void LeaveHf32() {
        if (isHf32On_) {
            SetHf32(false, false);
        }
    }

    CUBEKIT_DEVICE uint32_t& L0Turn() {
        return plan_.switches.a2b2Shared && sharedTurn_ != nullptr ? *sharedTurn_ : l0Turn_;
    }

    CUBEKIT_DEVICE void Prepare(const Plan& plan, const Product& product) {
        constexpr Architecture kArchitecture = ArchTag::kValue;
        CUBEKIT_REQUIRE(Traits::Check(plan));
        CUBEKIT_REQUIRE_THAT(Traits::kHasFixpipe || ubBytes_ != 0, Rule::MissingCall, {}, Field::SetLocalWorkspace);
        CUBEKIT_REQUIRE_THAT(!plan.switches.a2b2Shared || pipe_ != nullptr, Rule::MissingCall, {}, Field::Init);
        const BufferBytes use = BufferUse(plan, kArchitecture);
        CUBEKIT_REQUIRE_THAT(start_.l1 + use.l1 <= kArchitecture.capacity.l1, Rule::L1Capacity,
                             {use.l1, kArchitecture.capacity.l1 - start_.l1});
        CUBEKIT_REQUIRE_THAT(use.ub <= ubBytes_, Rule::Workspace, {use.ub, ubBytes_}, Field::SetLocalWorkspace);
        CUBEKIT_REQUIRE(product.hasBias && product.biasMemory == Memory::L1 ? CheckOutsideOwnL1(plan, product.bias)
                                                                            : Status{});
        CUBEKIT_REQUIRE(product.scaleMemory == Memory::L1 ? CheckOutsideOwnL1(plan, product.scale) : Status{});
        if (!isOpen_ || !HasSameBuffers(plan_, plan)) {
            Close();
            CoreResources resources(start_, pipe_);
            resources.PipeMayEndFirst();
            loop_.Open(resources, plan);
            output_.Open(resources, plan);
            batchSlotBytes_ = (kArchitecture.capacity.l1 - start_.l1 - use.l1) / 2 / kFractalBytes * kFractalBytes;
            batchRoom_.Open(resources, IsBatchResident(plan) ? 2 : 0, batchSlotBytes_);
            plan_ = plan;
            loop_.SetL0Turn(L0Turn());
            isOpen_ = true;
        }
        if constexpr (!std::is_same_v<Copies, OwnCopies>) {
            loop_.copies.product = product;
        }
        if constexpr (std::is_same_v<A, float>) {
            SetHf32(product.usesHf32, product.hf32TiesAway);
        }
        if (!plan.switches.reuse) {
            AscendC::DataCacheCleanAndInvalid<uint8_t, AscendC::CacheLine::ENTIRE_DATA_CACHE>(
                TensorAt(product.userData));
        }
        // The product may write where the last one did.
        AscendC::PipeBarrier<Traits::kHasFixpipe ? kFixPipe : PIPE_MTE3>();
    }

    CUBEKIT_HOST_DEVICE static bool IsBatchResident(const Plan& plan) {
        return Traits::kUse.a.layout != LayoutMode::NONE && plan.problem.a.format == Format::Resident;
    }

    /// Host code. The caller's tensors in L1 must not lie where the engine works.
    Status CheckOutsideOwnL1(const Plan& plan, uint64_t address) const {
        const Architecture& architecture = ArchTag::kValue;
        const uint64_t end =
            IsBatchResident(plan) ? architecture.capacity.l1 : start_.l1 + BufferUse(plan, architecture).l1;
        return address < start_.l1 || address >= end ? Status{} : Status{Rule::L1Capacity, {end, address}};
    }

    template <Side kSide, class T>
    CUBEKIT_DEVICE OperandSource<T> SourceOf(const Plan& plan, uint64_t address, uint32_t shareTag) const {
        const Storage& stored = StorageOf(kSide, plan.problem);
        const GemmCoord shape = plan.problem.shape;
        const uint32_t kept = stored.format == Format::Sparse ? 2 : 1;
        const uint32_t rows = kSide == Side::A ? shape.m : shape.k;
        const uint32_t columns = kSide == Side::A ? shape.k : shape.n;
        const uint64_t pitch = PitchOf(stored, rows, columns);
        OperandSource<T> source =
            GlobalMatrix<T>(reinterpret_cast<GM_ADDR>(address), rows / kept, columns, pitch / kept, stored.transposed,
                            stored.format == Format::Nz ? kBlockElements<T> : 0);
        source.shareTag = IsShared(kSide, plan) ? shareTag : 0;
        if (stored.format == Format::Resident) {
            CUBEKIT_REQUIRE(CheckOutsideOwnL1(plan, address));
            source.resident = {AscendC::LocalTensor<T>(AscendC::TPosition::TSCM, static_cast<uint32_t>(address), 0),
                               static_cast<uint32_t>(pitch)};
        }
        return source;
    }

    template <Side kSide, class T>
    CUBEKIT_DEVICE MxSource<T> WithScalesAt(uint64_t address, const Plan& plan, const OperandSource<T>& values) const {
        const StridedMatrix at = ScaleMatrixOf(kSide, plan.problem);
        MxSource<T> source(values, {reinterpret_cast<GM_ADDR>(address), at.rows, at.columns, at.pitch, at.transposed,
                                    at.stripColumns});
        if (ScalesOf(kSide, plan.problem).format == Format::Resident) {
            CUBEKIT_REQUIRE(CheckOutsideOwnL1(plan, address));
            source.residentScales = {
                AscendC::LocalTensor<ScalePair>(AscendC::TPosition::TSCM, static_cast<uint32_t>(address), 0),
                static_cast<uint32_t>(at.pitch)};
        }
        return source;
    }

    CUBEKIT_DEVICE void Begin(const TCubeTiling& tiling, const MatmulRequest& request) {
        const Product& product = request.product;
        const Plan plan = Traits::PlanFor(tiling, product);
        Prepare(plan, product);
        OperandSource<A> a = SourceOf<Side::A, A>(plan, product.a, request.shareTag);
        OperandSource<B> b = SourceOf<Side::B, B>(plan, product.b, request.shareTag);
        a.isConstant = Traits::kUse.a.format == CubeFormat::SCALAR;
        a.constant = static_cast<uint32_t>(product.a);
        b.isConstant = Traits::kUse.b.format == CubeFormat::SCALAR;
        b.constant = static_cast<uint32_t>(product.b);
        b.sparseIndex = {reinterpret_cast<GM_ADDR>(product.sparseIndex),
                         product.shape.n,
                         product.shape.k / 8,
                         AlignUp(product.orgN, kFractalRows),
                         false,
                         8};
        const auto bias = BiasOf<typename Loop::ElementBias>(product, 0, product.hasBias);
        if constexpr (Traits::kIsScaled) {
            loop_.SetOperands(WithScalesAt<Side::A>(product.scalesA.address, plan, a),
                              WithScalesAt<Side::B>(product.scalesB.address, plan, b), bias);
        } else {
            loop_.SetOperands(a, b, bias);
        }
    }

    template <class Report>
    CUBEKIT_DEVICE void RunSteps(const TCubeTiling& tiling, const MatmulRequest& request, uint32_t client,
                                 const Report& report) {
        constexpr TilePolicy kPolicy = Traits::kUse.policy;
        CUBEKIT_REQUIRE_THAT(!request.continues || (holding_ != Holding::Nothing && client == client_),
                             Rule::MissingCall, {}, Field::Iterate);
        if (!isOpen_ || client != client_ || request.product.serial != serial_ || request.first == 0) {
            Begin(tiling, request);
            client_ = client;
            serial_ = request.product.serial;
        }
        const TileWalk walk = loop_.Walk();
        const Destination& to = request.destination;
        const uint32_t stepElements = GroupWidth(plan_) * plan_.tiling.base.m * plan_.tiling.base.n;
        for (uint64_t done = 0; done < request.count; ++done) {
            const WalkStep step = walk.At(request.first + done);
            const bool isSkipped = kPolicy == TilePolicy::Upper
                                       ? step.blockM > step.blockN
                                       : kPolicy == TilePolicy::Lower && step.blockM < step.blockN;
            holding_ = to.memory == Memory::L0C ? Holding::Stored : isSkipped ? Holding::SkippedTiles : Holding::Tiles;
            if (!isSkipped && to.memory == Memory::L0C) {
                const AscendC::LocalTensor<typename Loop::ElementAccumulator> all(
                    AscendC::TPosition::CO1, static_cast<uint32_t>(to.address), to.elements);
                const uint64_t end = done * stepElements + ElementsInL0C(step, request.product.shape);
                CUBEKIT_REQUIRE_THAT(end <= to.elements, Rule::OutputTensor, {end, to.elements}, Field::c);
                const auto own = all[static_cast<uint32_t>(done) * stepElements];
                loop_.Compute(step, request.continues, &own);
            } else if (!isSkipped) {
                loop_.Compute(step, request.continues);
            }
            if (request.kind == Kind::ComputeAndStore) {
                Store(request, done * GroupWidth(plan_));
            }
            if (request.reportsEach) {
                report();
            }
        }
    }

    CUBEKIT_DEVICE uint32_t ElementsInL0C(const WalkStep& step, GemmCoord shape) const {
        const GemmCoord base = plan_.tiling.base;
        return step.tiles * AlignUp(Min(base.m, shape.m - step.blockM * base.m), kFractalRows) *
               AlignUp(Min(base.n, shape.n - step.blockN * base.n), kFractalRows);
    }

    CUBEKIT_DEVICE void Store(const MatmulRequest& request, uint64_t slot) {
        if (holding_ == Holding::Tiles) {
            const uint64_t pitch = output_.PitchFor(request.product, request.destination);
            loop_.Drain([&](const typename Loop::Tile& tile) {
                output_.Store(tile, request.product, request.destination, 0, pitch, slot++);
            });
        }
        holding_ = Holding::Stored;
    }

    CUBEKIT_DEVICE void RunBatch(const TCubeTiling& tiling, const MatmulRequest& request, uint32_t loop) {
        const BatchMode mode = Traits::SwitchesFor(request.product).batchMode;
        const Plan plan = Traits::PlanFor(
            tiling, request.product, mode == BatchMode::BATCH_LESS_THAN_L1 || mode == BatchMode::BATCH_LARGE_THAN_L1);
        Prepare(plan, request.product);
        BatchRun<Traits, Loop>(loop_, output_, plan, tiling, request, loop).Run(batchRoom_, batchSlotBytes_);
        serial_ = request.product.serial - 1;  // The main loop no longer has that product's operands.
        holding_ = Holding::Nothing;
    }

    Loop loop_;
    MatmulOutput<Traits> output_;
    BatchRoom batchRoom_;
    Plan plan_;
    AscendC::TPipe* pipe_ = nullptr;
    BufferBytes start_;
    uint64_t ubBytes_ = 0;
    uint64_t batchSlotBytes_ = 0;
    uint32_t* sharedTurn_ = nullptr;
    uint32_t l0Turn_ = 0;
    uint32_t client_ = 0;
    uint32_t serial_ = 0;
    Holding holding_ = Holding::Nothing;
    bool isOpen_ = false;
    bool isHf32On_ = false;
};

}  // namespace cubekit::detail
