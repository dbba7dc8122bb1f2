// Every synchronisation of the kernels that span cores is needed: without it, the checker reports something.
#include "tests/support/graph_case.hpp"
#include "tests/support/mutation.hpp"

namespace cubekit::test {
namespace {

/// Two runs of `multiply(test)`, in base blocks of 16. The operand with the shorter panels is released first, and that
/// covers the other's release too, so each has its turn. Under KSplit::Slices, `sliceK` is the length of a part.
template <class Multiply>
std::vector<Mutable> MutableGemms(GemmCoord shape, const Schedule& schedule, uint32_t cores, uint32_t sliceK,
                                  const Multiply& multiply) {
    std::vector<Mutable> runs;
    for (const uint32_t stepKa : {1, 3}) {
        const Tiling tiling{cores, {16, 16, sliceK}, {16, 16, 16}, 1, 1, stepKa, 4 - stepKa};
        runs.emplace_back([=](const testing::InstructionFilter& drops) {
            GraphCase<> test(shape, {tiling, Switches{}, false, schedule});
            test.emulation.DropSync(drops);
            const Status status = multiply(test);
            EXPECT_TRUE(status || status.rule == Rule::LaunchFailed) << ToString(status);
            return test.emulation.TakeFindings();
        });
    }
    return runs;
}

/// With ReLU the vector cores have two steps to order, even where atomics have done the sum.
Status StoreRectified(GraphCase<>& test) {
    const auto c = test.Output<float>();
    return Gemm(test.device, test.a.View(), test.b.View(), Store(c.View(), Relu(Acc{})), test.options);
}

TEST(CrossCoreMutation, OrderedSplitK) {
    EXPECT_THAT(SurvivorsOf(MutableGemms({48, 80, 200}, {KSplit::Slices}, 2, 96, StoreRectified), 28), IsEmpty());
}

TEST(CrossCoreMutation, AtomicSplitK) {
    EXPECT_THAT(SurvivorsOf(MutableGemms({48, 80, 200}, {KSplit::Slices, true}, 2, 96, StoreRectified), 31), IsEmpty());
}

TEST(CrossCoreMutation, StreamK) {
    Schedule schedule{KSplit::Stream};
    schedule.vectorStores = true;  // The whole tiles then follow the parts through the same buffers.
    EXPECT_THAT(SurvivorsOf(MutableGemms({48, 80, 104}, schedule, 2, 0, StoreRectified), 30), IsEmpty());
}

TEST(CrossCoreMutation, Reductions) {
    const auto reduce = [](GraphCase<>& test) {
        const StoredMatrix<float> sums({1, test.shape.n}, false, 0);
        return Gemm(test.device, test.a.View(), test.b.View(), ReduceEachColumn(Reduction::Sum, sums.View(), Acc{}),
                    test.options);
    };
    std::vector<Mutable> runs = MutableGemms({32, 144, 104}, {}, 1, 0, reduce);
    // With one column of tiles, each atomic add follows another to the same sums.
    runs.push_back(MutableGemms({144, 16, 104}, {}, 1, 0, reduce).front());
    EXPECT_THAT(SurvivorsOf(runs, 35), IsEmpty());
}

/// One block sends more tiles than its ring has slots. The receiver keeps each in a place of its own.
template <Direction kDirection>
struct ChannelKernel {
    using Channel = TileChannel<kDirection, float, 2>;
    using Tensor = AscendC::LocalTensor<float>;
    static constexpr uint32_t kSide = 16;
    static constexpr uint32_t kTile = kSide * kSide;
    static constexpr uint32_t kTiles = 5;
    static constexpr bool kCubeSends = kDirection == Direction::CubeToVector;

    static std::vector<Finding> Run(const testing::InstructionFilter& drops) {
        testing::Emulation emulation(WithoutAutoSync());
        emulation.DropSync(drops);
        const Gm<uint8_t> ring(Channel::WorkspaceBytes(1, kSide, kSide));
        LaunchKernel({KernelType::MixAic1To2, 1}, [&] {
            const KernelScope<> scope;
            CoreResources resources;
            Channel channel(resources, ring.Address(), kSide, kSide);
            if ASCEND_IS_AIC {
                OnCube(channel);
            } else {
                OnVector(channel);
            }
        });
        aclrtSynchronizeStream(nullptr);
        return emulation.TakeFindings();
    }

    static void OnCube(Channel& channel) {
        const Tensor sum(AscendC::TPosition::CO1, 0, kTile);
        if constexpr (kCubeSends) {
            const AscendC::LocalTensor<half> a(AscendC::TPosition::A2, 0, kTile);
            const AscendC::LocalTensor<half> b(AscendC::TPosition::B2, 0, kTile);
            AscendC::Fill(a, AscendC::InitConstValueParams<half>(1, 1, 0, 1));
            AscendC::Fill(b, AscendC::InitConstValueParams<half>(1, 1, 0, 1));
            Fence();
            AscendC::Mmad(sum, a, b, AscendC::MmadParams(kSide, kSide, kSide, 0, false, true));
            Fence();
        }
        for (uint32_t tile = 0; tile < kTiles; ++tile) {
            if constexpr (kCubeSends) {
                AscendC::Fixpipe(channel.Claim(kSide, kSide).Data(), sum,
                                 AscendC::FixpipeParamsV220(kSide, kSide, kSide, kSide, false));
                channel.Publish();
            } else {
                const Tensor kept(AscendC::TPosition::A1, 0, kTiles * kTile);
                AscendC::DataCopy(kept[tile * kTile], channel.Await(kSide, kSide).Data(), kTile);
                channel.Release();
            }
        }
    }

    static void OnVector(Channel& channel) {
        const Tensor ub(AscendC::TPosition::VECCALC, 0, kTiles * kTile);
        if constexpr (!kCubeSends) {
            AscendC::Duplicate(ub, 1.0F, kTile);
            Fence();
        }
        for (uint32_t tile = 0; tile < kTiles; ++tile) {
            if constexpr (kCubeSends) {
                AscendC::DataCopy(ub[tile * kTile], OwnRows(channel.Await(kSide, kSide)).Data(), kTile / 2);
                channel.Release();
            } else {
                AscendC::DataCopy(OwnRows(channel.Claim(kSide, kSide)).Data(), ub, kTile / 2);
                channel.Publish();
            }
        }
    }
};

TEST(CrossCoreMutation, TileChannelInBothDirections) {
    // The channel's two flags, the kernel's last barrier, and the fences of the sender's own set-up.
    EXPECT_THAT(SurvivorsOf({ChannelKernel<Direction::CubeToVector>::Run}, 2 + 1 + 2), IsEmpty());
    EXPECT_THAT(SurvivorsOf({ChannelKernel<Direction::VectorToCube>::Run}, 2 + 1 + 1), IsEmpty());
}

}  // namespace
}  // namespace cubekit::test
