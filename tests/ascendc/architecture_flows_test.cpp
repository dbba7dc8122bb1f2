#include "tests/support/kernel_test.hpp"

namespace cubekit::test {
namespace {

using namespace AscendC;

/// C = A B for row-major matrices whose sides all differ. The flows share the stages between L1 and L0C.
class ArchitectureFlow : public ::testing::Test {
protected:
    static constexpr uint16_t kM = 32, kK = 48, kN = 64;

    ArchitectureFlow() {
        for (int i = 0; i < kM * kK; ++i) {
            a[i] = half(i * 7 % 11 - 5);
        }
        for (int i = 0; i < kK * kN; ++i) {
            b[i] = half(i * 5 % 13 - 6);
        }
        for (int i = 0; i < kM * kN; ++i) {
            for (int k = 0; k < kK; ++k) {
                product[i] += static_cast<float>(a[i / kN * kK + k]) * static_cast<float>(b[k * kN + i % kN]);
            }
        }
    }

    /// Takes a matrix from GM to NZ in L1, and on to L0 as rows of fractals.
    template <TPosition kL1, TPosition kL0, class Load>
    static LocalTensor<half> Stage(TQue<kL0, 1>& l0, const Gm<half>& matrix, uint16_t rows, uint16_t columns,
                                   const Load& load) {
        TQue<kL1, 1> l1;
        GetTPipePtr()->InitBuffer(l1, 1, rows * columns * 2);
        GetTPipePtr()->InitBuffer(l0, 1, rows * columns * 2);
        auto nz = l1.template AllocTensor<half>();
        load(nz, matrix.Tensor(), rows, columns);
        l1.EnQue(nz);
        nz = l1.template DeQue<half>();
        const auto operand = l0.template AllocTensor<half>();
        for (uint16_t row = 0; row < rows / 16; ++row) {
            LoadData(
                operand[row * 16 * columns], nz,
                LoadData2DParams(row, static_cast<uint8_t>(columns / 16), rows / 16, 0, 0, kL0 == TPosition::B2, 0));
        }
        l1.FreeTensor(nz);
        l0.EnQue(operand);
        return l0.template DeQue<half>();
    }

    template <class Load, class Store>
    void Multiply(const Load& load, const Store& store) const {
        TPipe pipe;
        TQue<TPosition::A2, 1> l0a;
        TQue<TPosition::B2, 1> l0b;
        TQue<TPosition::CO1, 1> l0c;
        pipe.InitBuffer(l0c, 1, kM * kN * 4);
        const auto left = Stage<TPosition::A1>(l0a, a, kM, kK, load);
        const auto right = Stage<TPosition::B1>(l0b, b, kK, kN, load);
        auto sums = l0c.AllocTensor<float>();
        MmadParams params;
        params.m = kM;
        params.n = kN;
        params.k = kK;
        Mmad(sums, left, right, params);
        l0a.FreeTensor(left);
        l0b.FreeTensor(right);
        l0c.EnQue(sums);
        sums = l0c.DeQue<float>();
        store(sums);
        l0c.FreeTensor(sums);
    }

    void Separated() const {
        const auto load = [](const auto& nz, const auto& nd, uint16_t rows, uint16_t columns) {
            DataCopy(nz, nd, Nd2NzParams(1, rows, columns, 0, columns, rows, 1, 0));
        };
        Multiply(load, [&](const auto& sums) { Fixpipe(c.Tensor(), sums, FixpipeParamsV220(kN, kM, kM, kN, false)); });
    }

    void Coupled() const {
        const auto load = [](const auto& nz, const auto& nd, uint16_t rows, uint16_t columns) {
            for (uint32_t at = 0; at < columns; at += 16) {
                DataCopy(nz[at * rows], nd[at], DataCopyParams(rows, 1, static_cast<uint16_t>(columns / 16 - 1), 0));
            }
        };
        Multiply(load, [&](const LocalTensor<float>& sums) {
            TQue<TPosition::CO2, 1> ub;
            GetTPipePtr()->InitBuffer(ub, 1, kM * kN * 4);
            auto strips = ub.AllocTensor<float>();
            DataCopyEnhancedParams fractals;
            fractals.blockMode = BlockMode::BLOCK_MODE_MATRIX;
            DataCopy(strips, sums, {kN / 16, kM / 16, 0, 0}, fractals);
            ub.EnQue(strips);
            strips = ub.DeQue<float>();
            for (uint32_t at = 0; at < kN; at += 16) {
                DataCopy(c.Tensor()[at], strips[at * kM], DataCopyParams(kM, 2, 0, (kN - 16) / 8));
            }
            ub.FreeTensor(strips);
        });
    }

    Gm<half> a{kM * kK};
    Gm<half> b{kK * kN};
    Gm<float> c{kM * kN};
    std::vector<float> product = std::vector<float>(kM * kN);
};

TEST_F(ArchitectureFlow, SeparatedRunsOnlyOnASeparatedChip) {
    EXPECT_THAT(RunOnCube([&] { Separated(); }, OnChip("Ascend910B1")), IsEmpty());
    EXPECT_EQ(c.Values(), product);
    EXPECT_THAT(RunOnCoupled([&] { Separated(); }), testing::HasFinding(FindingKind::Unsupported, "Fixpipe"));
}

TEST_F(ArchitectureFlow, CoupledRunsOnlyOnACoupledChip) {
    EXPECT_THAT(RunOnCoupled([&] { Coupled(); }), IsEmpty());
    EXPECT_EQ(c.Values(), product);
    EXPECT_THAT(RunOnCube([&] { Coupled(); }, OnChip("Ascend910B1")),
                testing::HasFinding(FindingKind::Unsupported, "L0C to UB"));
}

}  // namespace
}  // namespace cubekit::test
