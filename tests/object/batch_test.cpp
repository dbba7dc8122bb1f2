// Batches: their modes, layouts, broadcasts and sums.
#include "tests/object/bench.hpp"

namespace cubekit::test::object {
namespace {

/// The extents B, N and G of an operand.
struct Heads {
    uint32_t b;
    uint32_t n;
    uint32_t g;

    uint32_t Count() const { return b * n * g; }

    /// Its matrix that goes with matrix `index` of `all`.
    uint32_t For(uint32_t index, Heads all) const {
        return (index / (all.n * all.g) * b / all.b * n + index / all.g % all.n % n) * g + index % all.g % g;
    }
};

Values LaidOut(const std::vector<Dense>& matrices, LayoutMode layout, Heads heads) {
    const uint32_t rows = matrices[0].rows;
    const uint32_t columns = matrices[0].columns;
    const uint32_t side = layout == LayoutMode::SBNGD   ? heads.Count()
                          : layout == LayoutMode::BSNGD ? heads.n * heads.g
                                                        : 1;
    Values values(matrices.size() * rows * columns);
    for (uint32_t i = 0; i < matrices.size(); ++i) {
        for (uint32_t row = 0; row < rows; ++row) {
            std::copy_n(&matrices[i].values[row * columns], columns,
                        &values[((i / side * rows + row) * side + i % side) * columns]);
        }
    }
    return values;
}

std::vector<Dense> RandomMatrices(uint32_t count, uint32_t rows, uint32_t columns, uint32_t seed) {
    std::vector<Dense> matrices;
    matrices.reserve(count);
    for (uint32_t i = 0; i < count; ++i) {
        matrices.push_back(Dense::Random(rows, columns, 100 * seed + i));
    }
    return matrices;
}

/// B is stored [N, K].
struct Batch {
    Batch(LayoutMode mode, GemmCoord shape, Heads ofA, Heads ofB, Heads ofC, bool hasBiasForEach = true)
        : all{std::max(ofA.b, ofB.b), std::max(ofA.n, ofB.n), std::max(ofA.g, ofB.g)},
          a(RandomMatrices(ofA.Count(), shape.m, shape.k, 1)),
          b(RandomMatrices(ofB.Count(), shape.n, shape.k, 2)),
          bias(Dense::Random(hasBiasForEach ? ofC.Count() : 1, shape.n, 3)),
          gmA(Upload<half>(LaidOut(a, mode, ofA))),
          gmB(Upload<half>(LaidOut(b, mode, ofB))),
          gmBias(Upload<float>(bias.values)),
          gmC(size_t{ofC.Count()} * shape.m * shape.n),
          tiling(TilingFor(shape)) {
        std::vector<Dense> c;
        c.reserve(ofC.Count());
        for (uint32_t i = 0; i < ofC.Count(); ++i) {
            c.push_back(Dense(shape.m, shape.n) + bias.Part(i % bias.rows, 0, 1, shape.n));
        }
        for (uint32_t i = 0; i < all.Count(); ++i) {
            c[ofC.For(i, all)] = c[ofC.For(i, all)] + a[ofA.For(i, all)] * b[ofB.For(i, all)].Transposed();
        }
        wanted = LaidOut(c, mode, ofC);
        TCubeTiling& t = tiling;
        std::tie(t.ALayoutInfoB, t.ALayoutInfoS, t.ALayoutInfoN, t.ALayoutInfoG, t.ALayoutInfoD) =
            std::tie(ofA.b, shape.m, ofA.n, ofA.g, shape.k);
        std::tie(t.BLayoutInfoB, t.BLayoutInfoS, t.BLayoutInfoN, t.BLayoutInfoG, t.BLayoutInfoD) =
            std::tie(ofB.b, shape.n, ofB.n, ofB.g, shape.k);
        std::tie(t.CLayoutInfoB, t.CLayoutInfoS1, t.CLayoutInfoN, t.CLayoutInfoG, t.CLayoutInfoS2) =
            std::tie(ofC.b, shape.m, ofC.n, ofC.g, shape.n);
    }

    template <class Object>
    void Give(Object& mm, const Switches& switches) const {
        mm.SetSwitches(switches);
        mm.SetTensorA(gmA.Tensor());
        mm.SetTensorB(gmB.Tensor(), true);
        mm.SetBias(gmBias.Tensor());
    }

    Heads all;
    std::vector<Dense> a;
    std::vector<Dense> b;
    Dense bias;
    Gm<half> gmA;
    Gm<half> gmB;
    Gm<float> gmBias;
    Gm<float> gmC;
    TCubeTiling tiling;
    Values wanted;
};

Switches InMode(BatchMode mode = BatchMode::BATCH_LESS_THAN_L1, bool Switches::*on = nullptr) {
    Switches switches = Norm(on);
    switches.batchMode = mode;
    return switches;
}

template <LayoutMode kLayout, class ArchTag = AtlasA2>
using BatchObject = MatmulImpl<InGm<half, CubeFormat::ND, kLayout>, InGm<half, CubeFormat::ND, kLayout>,
                               InGm<float, CubeFormat::ND, kLayout>, InGm<float>, CFG_DYNAMIC, MatmulCallBackFunc<>,
                               MatmulPolicy, ArchTag>;

struct BatchArguments {
    uint32_t freeL1 = 256 << 10;
    bool enPartialSum = false;
    uint8_t enAtomic = 0;
    bool enSequentialWrite = false;
    uint32_t strideC = 0;
};

template <LayoutMode kLayout, class ArchTag = AtlasA2>
Body BatchKernel(const Batch& x, const Switches& switches, BatchArguments given = {}) {
    return [&x, switches, given] {
        AscendC::TPipe pipe;
        AscendC::TBuf<TPosition::A1> taken;
        pipe.InitBuffer(taken, static_cast<uint32_t>(ArchTag::kValue.capacity.l1 - given.freeL1));
        BatchObject<kLayout, ArchTag> mm;
        mm.Init(&x.tiling, &pipe);
        x.Give(mm, switches);
        mm.SetBatchNum(static_cast<int32_t>(x.a.size()), static_cast<int32_t>(x.b.size()));
        mm.IterateBatch(x.gmC.Tensor(), given.enPartialSum, given.enAtomic, given.enSequentialWrite, 0, 0,
                        given.strideC);
    };
}

Body NormalKernel(const Batch& x, const Switches& switches, BatchArguments given = {}) {
    return BatchKernel<LayoutMode::NORMAL>(x, switches, given);
}

constexpr GemmCoord kBatchShape{20, 24, 40};  // A and B take 3 KB of L1 each.

TEST(ObjectBatch, TheModeSaysHowMuchIsLoadedBeforeTheFirstMmad) {
    Bench bench;
    for (const auto& [mode, freeL1, copies] : {std::tuple{BatchMode::BATCH_LESS_THAN_L1, 64U, 12U},
                                               {BatchMode::BATCH_LARGE_THAN_L1, 28U, 4U},
                                               {BatchMode::BATCH_LARGE_THAN_L1, 10U, 2U},
                                               {BatchMode::SINGLE_LARGE_THAN_L1, 64U, 2U}}) {
        const Batch x(LayoutMode::NORMAL, kBatchShape, {6, 1, 1}, {6, 1, 1}, {6, 1, 1});
        bench.Run(NormalKernel(x, InMode(mode), {freeL1 << 10}));
        bench.Expect(Download(x.gmC), x.wanted);
        bench.seen.erase(std::find_if(bench.seen.begin(), bench.seen.end(),
                                      [](const testing::Instruction& i) { return std::string(i.name) == "Mmad"; }),
                         bench.seen.end());
        EXPECT_EQ(bench.Count("DataCopy", "MTE2"), copies + 1) << "with the bias";
        EXPECT_EQ(bench.BytesLoaded() < 20 * 40 * 2 + 24 * 40 * 2, mode == BatchMode::SINGLE_LARGE_THAN_L1);
    }
}

TEST(ObjectBatch, NormalBatchesBroadcastAndMayShareOneBias) {
    Bench bench;
    for (const BatchMode mode : {BatchMode::BATCH_LESS_THAN_L1, BatchMode::BATCH_LARGE_THAN_L1}) {
        for (const auto& [countA, countB] : {std::pair{6U, 2U}, {1U, 6U}}) {
            Switches switches = InMode(mode, &Switches::unitFlag);
            switches.biasBatch = countA == 1;
            const Batch x(LayoutMode::NORMAL, kBatchShape, {countA, 1, 1}, {countB, 1, 1}, {6, 1, 1}, countA == 1);
            bench.Run(NormalKernel(x, switches, {28 << 10}));
            bench.Expect(Download(x.gmC), x.wanted);
        }
    }
}

TEST(ObjectBatch, TheCoupledChipRunsNormalBatches) {
    Bench bench(KernelType::AiCore);
    for (const BatchMode mode :
         {BatchMode::BATCH_LESS_THAN_L1, BatchMode::BATCH_LARGE_THAN_L1, BatchMode::SINGLE_LARGE_THAN_L1}) {
        const Batch x(LayoutMode::NORMAL, {20, 32, 48}, {4, 1, 1}, {2, 1, 1}, {4, 1, 1});
        bench.Run(BatchKernel<LayoutMode::NORMAL, Atlas310P>(x, InMode(mode), {24 << 10}));
        bench.Expect(Download(x.gmC), x.wanted);
    }
}

TEST(ObjectBatch, EachLayoutBroadcastsAlongAnAxisOfOneAndSumsG) {
    const Heads full{2, 2, 3};
    Bench bench;
    for (const auto& [ofB, ofC] : {std::pair<Heads, Heads>{full, full},
                                   {{2, 2, 1}, full},
                                   {{2, 1, 3}, full},
                                   {{1, 2, 3}, full},
                                   {full, {2, 2, 1}}}) {
        const Batch x(LayoutMode::SBNGD, kBatchShape, full, ofB, ofC);
        bench.Run(BatchKernel<LayoutMode::SBNGD>(x, InMode()));
        bench.Expect(Download(x.gmC), x.wanted);
        const Batch y(LayoutMode::BNGS1S2, kBatchShape, ofB, full, ofC);
        bench.Run(BatchKernel<LayoutMode::BNGS1S2>(y, InMode()));
        bench.Expect(Download(y.gmC), y.wanted);
    }
}

TEST(ObjectBatch, AVectorCoreRunsLoopsOfBsngdBatches) {
    using In = InGm<half, CubeFormat::ND, LayoutMode::BSNGD>;
    using Client = MatmulClient<In, In, InUb<float, LayoutMode::BSNGD>, InGm<float>, CFG_DYNAMIC>;
    const Heads heads{3, 2, 1};
    const Batch x(LayoutMode::BSNGD, kBatchShape, heads, heads, heads);
    const Batch summed(LayoutMode::BSNGD, kBatchShape, {1, 1, 2}, {1, 1, 2}, {1, 1, 1});
    const Gm<float> fetched(x.wanted.size());
    const auto ub = [] { return LocalTensor<float>(TPosition::VECIN, 0, 2 * 20 * 24); };
    const auto kernel = [&](const Batch& batch, bool Switches::*on, const std::function<void(Client&)>& calls) {
        return [&, on, calls] {
            AscendC::TPipe pipe;
            Client mm;
            CUBEKIT_REGISTER_MATMUL(&pipe, GetSysWorkSpacePtr(), mm, &batch.tiling);
            batch.Give(mm, InMode(BatchMode::BATCH_LESS_THAN_L1, on));
            calls(mm);
        };
    };
    const auto loops = [&](Client& mm) {
        mm.SetWorkspace(x.gmC.Tensor());
        mm.IterateNBatch<false>(3, 2, 2, false);
        for (uint32_t loop = 0; loop < 3; ++loop) {
            mm.GetBatchC<false>(ub(), 2, 2);
            Fence();
            AscendC::DataCopy(fetched.Tensor()[loop * ub().GetSize()], ub(), ub().GetSize());
            Fence();
        }
    };
    const auto toUb = [&](Client& mm) {
        mm.IterateBatch(ub(), 2, 2, false);
        Fence();
        AscendC::DataCopy(fetched.Tensor(), ub(), ub().GetSize());
    };
    Bench bench(KernelType::MixAic1To1);
    bench.Run(kernel(x, nullptr, toUb));
    Values first(x.wanted.size());
    std::copy_n(x.wanted.begin(), 2 * 20 * 24, first.begin());
    bench.Expect(Download(fetched), first);
    bench.Run(kernel(x, &Switches::nBatch, loops));
    bench.Expect(Download(x.gmC), x.wanted);
    bench.Expect(Download(fetched), x.wanted);

    bench.Refuses(Rule::Disabled, Field::isNBatch, kernel(x, nullptr, loops));
    bench.Refuses(Rule::OutputFormat, Field::c, kernel(summed, nullptr, toUb));
    bench.Refuses(Rule::MissingCall, Field::SetWorkspace,
                  kernel(x, &Switches::nBatch, [](Client& mm) { mm.IterateNBatch(3, 2, 2, false); }));
}

TEST(ObjectBatch, Refusals) {
    Bench bench;
    const Batch x(LayoutMode::NORMAL, kBatchShape, {3, 1, 1}, {3, 1, 1}, {3, 1, 1});
    bench.Refuses(Rule::BatchCapacity, Field::batchMode, NormalKernel(x, InMode(), {12 << 10}));
    bench.Refuses(Rule::PartialSum, Field::batch, NormalKernel(x, InMode(), {64 << 10, true}));
    bench.Refuses(Rule::Argument, Field::c, NormalKernel(x, InMode(), {64 << 10, false, 0, false, 8}));
    bench.Refuses(Rule::OuterK, Field::baseK,
                  NormalKernel(x, InMode(BatchMode::BATCH_LESS_THAN_L1, &Switches::outerProduct)));
    bench.Refuses(Rule::BatchCounts, Field::None,
                  NormalKernel(Batch(LayoutMode::NORMAL, kBatchShape, {3, 1, 1}, {2, 1, 1}, {3, 1, 1}), InMode()));

    constexpr LayoutMode kLayout = LayoutMode::SBNGD;
    Batch y(LayoutMode::SBNGD, kBatchShape, {1, 1, 2}, {1, 1, 2}, {1, 1, 1});
    bench.Refuses(Rule::Argument, Field::enAtomic, BatchKernel<kLayout>(y, InMode(), {64 << 10, false, 2}));
    bench.Refuses(Rule::BatchLayout, Field::c, BatchKernel<kLayout>(y, InMode(), {64 << 10, false, 0, true}));
    y.tiling.ALayoutInfoN = 0;
    bench.Refuses(Rule::BatchLayout, Field::batch, BatchKernel<kLayout>(y, InMode()));
    y.tiling.ALayoutInfoN = 1000;
    Switches narrow = InMode();
    narrow.intrinsicsCheck = false;
    bench.Refuses(Rule::WidePitch, Field::None, BatchKernel<kLayout>(y, narrow));
}

TEST(ObjectBatch, TheRoomInL1NeedsAllOfItsEvents) {
    const Batch x(LayoutMode::NORMAL, {16, 16, 96}, {4, 1, 1}, {4, 1, 1}, {4, 1, 1});
    const auto alternating = [&](Bench& bench) {
        bench.Run([&] {
            AscendC::TPipe pipe;
            AscendC::TBuf<TPosition::A1> taken;
            pipe.InitBuffer(taken, 496 << 10);
            BatchObject<LayoutMode::NORMAL> mm;
            mm.Init(&x.tiling, &pipe);
            x.Give(mm, InMode(BatchMode::BATCH_LARGE_THAN_L1));
            mm.DisableBias();
            mm.IterateBatch(x.gmC.Tensor(), false, 0, false);
        });
    };
    Bench().ExpectEachSyncIsNeeded({alternating}, 4, [](const testing::Instruction& i) {
        return i.event == "MTE2_MTE1" || i.event == "MTE1_MTE2";
    });
}

}  // namespace
}  // namespace cubekit::test::object
