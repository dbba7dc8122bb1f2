// Tiles that Fixpipe writes straight into a vector core's UB, whole or split between the two.
#include "lib/matmul_intf.h"
#include "tests/object/bench.hpp"

namespace cubekit::test::object {
namespace {
namespace into_ub {

using Shared = MatmulType<TPosition::GM, CubeFormat::ND, half, false, LayoutMode::NONE, true>;
using Aligned = MatmulType<TPosition::VECIN, CubeFormat::ND_ALIGN, float>;

template <template <const auto&, class...> class Policy>
using Splitting = MatmulClient<Shared, Shared, Aligned, InGm<float>, CFG_NORM, MatmulCallBackFunc<>, Policy>;

LocalTensor<float> Tile() { return {TPosition::VECIN, 0, 4096}; }

/// Passes rows of the tile through the vector unit, and stores them in their place in C.
void StoreRows(const Operands<>& x, detail::TileExtent part, uint32_t pitch) {
    const LocalTensor<float> copy(TPosition::VECOUT, 64 << 10, Tile().GetSize());
    const auto bytes = static_cast<uint32_t>(part.columns * sizeof(float));
    if (part.rows == 0) {
        return;
    }
    Order<HardEvent::MTE3_V>();
    AscendC::Adds(copy, Tile(), 0.0F, static_cast<int32_t>(part.rows * pitch));
    Order<HardEvent::V_MTE3>();
    AscendC::DataCopyPad(
        x.gmC.Tensor()[part.row * x.b.columns + part.column], copy,
        AscendC::DataCopyExtParams(static_cast<uint16_t>(part.rows), bytes, 0, 4 * x.b.columns - bytes, 0));
}

/// The base tiles in the order of Iterate.
std::vector<detail::TileExtent> TilesOf(const Operands<>& x) {
    std::vector<detail::TileExtent> tiles;
    for (uint32_t column = 0; column < x.b.columns; column += 16) {
        for (uint32_t row = 0; row < x.a.rows; row += 16) {
            tiles.push_back({row, column, std::min(16U, x.a.rows - row), std::min(16U, x.b.columns - column)});
        }
    }
    return tiles;
}

TEST(IntoUb, EachVectorCoreGetsItsOwnTilesWithNoWorkspace) {
    const Operands<> of[] = {Operands<>({20, 40, 50}, 1), Operands<>({20, 40, 50}, 2)};
    Bench bench(KernelType::MixAic1To2);
    bench.Run([&] {
        AscendC::TPipe pipe;
        MatmulClient<InGm<half>, InGm<half>, InUb<float>> mm;
        REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), mm, &of[0].tiling);
        const Operands<>& x = of[AscendC::GetSubBlockIdx()];
        x.Give(mm);
        mm.Iterate<false>();
        for (const detail::TileExtent& tile : TilesOf(x)) {
            mm.GetTensorC<false>(Tile(), 0, true);
            StoreRows(x, tile, tile.columns);
        }
        mm.End();
    });
    for (const Operands<>& x : of) {
        bench.Expect(Download(x.gmC), (x.a * x.b).values);
    }
    for (const testing::Instruction& i : bench.seen) {
        EXPECT_FALSE(i.isOnVectorCore && std::strcmp(i.pipe, "MTE2") == 0 && i.bytesRead != 0) << i.name;
    }
}

TEST(IntoUb, RowsThatAreNotWholeBlocksComeThroughTheMailbox) {
    const Operands<> x({8, 13, 20});
    Bench bench(KernelType::MixAic1To1);
    bench.Run([&] {
        AscendC::TPipe pipe;
        MatmulClient<InGm<half>, InGm<half>, InUb<float>> mm;
        REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), mm, &x.tiling);
        x.Give(mm);
        mm.IterateAll(Tile());
        Order<HardEvent::MTE2_MTE3>();
        AscendC::DataCopy(x.gmC.Tensor(), Tile(), 8 * 13);
    });
    bench.Expect(Download(x.gmC), (x.a * x.b).values);
}

TEST(IntoUb, SplitMGivesEachCoreHalfOfEachTile) {
    const Operands<> x({37, 27, 50});
    const auto tiles = TilesOf(x);  // A core that is stopped frees nothing.
    const auto kernel = [&](uint32_t offset) {
        return [&x, &tiles, offset] {
            AscendC::TPipe pipe;
            Splitting<SplitMMatmulPolicy> mm;
            REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), mm, &x.tiling);
            const auto core = static_cast<uint32_t>(AscendC::GetSubBlockIdx());
            x.Give(mm);
            mm.Iterate();
            mm.End();  // Both give the tile up.
            x.Give(mm);
            for (const detail::TileExtent& tile : tiles) {
                mm.Iterate();
                mm.GetTensorC(Tile()[offset * core], 0, true);
                const detail::Band half = detail::BandOf(tile.rows, core, 2);
                StoreRows(x, {tile.row + half.first, tile.column, half.count, tile.columns},
                          detail::AlignUp(tile.columns, 8));
            }
            mm.End();
        };
    };
    Bench bench(KernelType::MixAic1To2);
    bench.Run(kernel(0));
    bench.Expect(Download(x.gmC), (x.a * x.b).values);
    bench.Refuses(Rule::SplitCores, Field::None, kernel(8));
    Bench(KernelType::MixAic1To1).Refuses(Rule::SplitCores, Field::None, kernel(0));
}

TEST(IntoUb, SplitNGivesEachCoreHalfOfTheColumns) {
    Operands<> x({21, 64, 32});
    x.tiling = TilingFor({21, 64, 32}, {32, 64, 32});
    Bench bench(KernelType::MixAic1To2);
    bench.Run([&] {
        AscendC::TPipe pipe;
        Splitting<SplitNMatmulPolicy> mm;
        REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), mm, &x.tiling);
        x.Give(mm);
        mm.IterateAll(Tile());
        StoreRows(x, {0, 32 * static_cast<uint32_t>(AscendC::GetSubBlockIdx()), 21, 32}, 32);
    });
    bench.Expect(Download(x.gmC), (x.a * x.b).values);
}

TEST(IntoUb, TheCubeCoresOwnObjectRacesWithoutAnAnswerButGetsTheChipsResult) {
    const Operands<> x({48, 16, 32});
    for (const bool answers : {true, false}) {
        Bench bench(KernelType::MixAic1To2);
        const std::vector<Finding> findings = bench.Findings([&] {
            AscendC::TPipe pipe;
            MatmulImpl<InGm<half>, InGm<half>, InUb<float>> mm;
            if ASCEND_IS_AIC {
                mm.Init(&x.tiling, &pipe);
                mm.SetSubBlockIdx(1);
                x.Give(mm);
                while (mm.Iterate()) {
                    mm.GetTensorC(Tile(), 0, true);
                    AscendC::CrossCoreSetFlag<4, PIPE_FIX>(16);
                    if (answers) {
                        AscendC::CrossCoreWaitFlag<4, PIPE_FIX>(17);
                    }
                }
                mm.End();
            } else if (AscendC::GetSubBlockIdx() == 1) {
                for (const detail::TileExtent& tile : TilesOf(x)) {
                    AscendC::CrossCoreWaitFlag<4, PIPE_V>(0);
                    StoreRows(x, tile, tile.columns);
                    if (answers) {
                        AscendC::CrossCoreSetFlag<4, PIPE_V>(1);
                    }
                }
            }
        });
        EXPECT_EQ(findings.empty(), answers) << ::testing::PrintToString(findings);
        bench.Expect(Download(x.gmC), (x.a * x.b).values);
    }
}

}  // namespace into_ub
}  // namespace
}  // namespace cubekit::test::object
