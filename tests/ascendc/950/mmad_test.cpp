// Mmad and MmadMx on the 950, against sums in order of K.
#include <cmath>
#include <limits>

#include "tests/support/cube_950_test.hpp"

namespace cubekit::test::cube950 {
namespace {
namespace products {

using detail::emu::SmallToFloat;
using detail::emu::TypeOf;
using testing::HostIsa;

/// The rows of A, or the columns of B, with a scale for each 32 elements.
struct Factor {
    Factor(DataType of, uint32_t rows, uint32_t k, uint32_t leastScale = 127, uint32_t scaleCount = 1)
        : type(of), elements{BitsOf(of), rows, k, {}}, scales{8, rows, Up(k, 64) / 32, {}} {
        std::mt19937 random(rows + k + static_cast<uint32_t>(of));
        while (elements.codes.size() < size_t{rows} * k) {
            const auto code = static_cast<uint8_t>(random() % (1U << elements.bits));
            if (std::isfinite(SmallToFloat(code, type))) {
                elements.codes.push_back(code);
            }
        }
        while (scales.codes.size() < size_t{rows} * scales.columns) {
            scales.codes.push_back(leastScale + static_cast<uint32_t>(random() % scaleCount));
        }
    }

    double Value(uint32_t row, uint32_t k) const {
        const auto scale = static_cast<int>(scales.At(row, k / 32));
        return scale == 255
                   ? NAN
                   : std::ldexp(double{SmallToFloat(static_cast<uint8_t>(elements.At(row, k)), type)}, scale - 127);
    }

    /// Blocks of 16 rows by 2 scales, which follow each other along K.
    std::vector<uint8_t> ScaleFractals() const {
        std::vector<uint8_t> bytes(size_t{Up(scales.rows, 16)} * scales.columns, 255);
        for (uint32_t i = 0; i < scales.codes.size(); ++i) {
            const uint32_t row = i / scales.columns;
            const uint32_t group = i % scales.columns;
            bytes[row / 16 * 16 * scales.columns + group / 2 * 32 + row % 16 * 2 + group % 2] =
                static_cast<uint8_t>(scales.codes[i]);
        }
        return bytes;
    }

    DataType type;
    Codes elements;
    Codes scales;
};

template <class T, class InL0 = T>
LocalTensor<InL0> Load(TPosition position, const Factor& factor, const Staged& data, const Staged& scales,
                       uint32_t address) {
    const uint16_t rows = factor.elements.RowFractals();
    const AscendC::LoadData2DParamsV2 grid(0, 0, rows, factor.elements.Blocks(), rows, rows, false, 0);
    const auto dst = At<InL0>(position, address);
    if constexpr (std::is_same_v<T, hifloat8_t>) {
        AscendC::LoadData(dst, data.ToL1<T>(), grid);
    } else {
        const auto pairs = static_cast<uint8_t>(factor.scales.columns / 2);
        AscendC::LoadData(dst, data.ToL1<T>(), scales.ToL1<fp8_e8m0_t>(64 << 10), grid,
                          {0, 0, static_cast<uint8_t>(rows), pairs, pairs, pairs});
    }
    Fence();
    return dst;
}

auto SumsOf(const Factor& a, const Factor& b, const Numbers& bias = {}) {
    const Numbers sums = Tabulate(a.elements.rows, b.elements.rows, [&](uint32_t row, uint32_t column) {
        auto sum = static_cast<float>(bias.empty() ? 0 : bias[column]);
        for (uint32_t k = 0; k < a.elements.columns; ++k) {
            sum = static_cast<float>(sum + a.Value(row, k) * b.Value(column, k));
        }
        return sum;
    });
    return ::testing::Pointwise(::testing::NanSensitiveDoubleEq(), sums);
}

struct Product {
    Product(const Factor& left, const Factor& right)
        : a(left),
          b(right),
          params(Extents(a.elements.rows, b.elements.rows, a.elements.columns)),
          dataA(a.elements.InNz()),
          dataB(b.elements.InNz()),
          scalesA(a.ScaleFractals()),
          scalesB(b.ScaleFractals()) {
        params.disableGemv = true;
    }

    template <class T, class InL0 = T>
    LocalTensor<InL0> A() const {
        return Load<T, InL0>(TPosition::A2, a, dataA, scalesA, 2048);
    }
    template <class T, class InL0 = T>
    LocalTensor<InL0> B() const {
        return Load<T, InL0>(TPosition::B2, b, dataB, scalesB, 5120);
    }
    static LocalTensor<float> C() { return At<float>(TPosition::CO1); }

    template <class L, class R>
    Numbers Scaled(const testing::Settings& settings = AtDefaultLevel()) const {
        return ResultOf(
            params.m, params.n, [&] { AscendC::MmadMx(C(), A<L>(), B<R>(), params); }, IsEmpty(), settings);
    }

    Factor a, b;
    AscendC::MmadParams params;
    Staged dataA, dataB, scalesA, scalesB;
};

constexpr uint32_t kShapes[][3] = {{1, 16, 64}, {17, 33, 128}, {40, 7, 320}};

template <class L, class R>
void ExpectPlain() {
    for (const auto& [m, n, k] : kShapes) {
        const Product p({TypeOf<L>(), m, k - 5}, {TypeOf<R>(), n, k - 5});
        EXPECT_THAT(ResultOf(m, n, [&] { AscendC::Mmad(p.C(), p.A<L>(), p.B<R>(), p.params); }), SumsOf(p.a, p.b));
    }
}

TEST(Mmad950, MultipliesEightBitFloats) {
    ExpectPlain<fp8_e4m3fn_t, fp8_e5m2_t>();
    ExpectPlain<fp8_e5m2_t, fp8_e5m2_t>();
    ExpectPlain<hifloat8_t, hifloat8_t>();
}

TEST(Mmad950, Bit45TakesTwoE4m3OperandsForHifloat8) {
    using T = fp8_e4m3fn_t;
    const auto underBit45 = [](const Body& multiply) {
        return ResultOf(5, 18, [&] {
            AscendC::SetCtrlSpr<45, 45>(1);
            multiply();
            AscendC::ResetCtrlSpr<45, 45>();
        });
    };
    const Product p({DataType::HIF8, 5, 64}, {DataType::HIF8, 18, 64});
    EXPECT_THAT(underBit45([&] { AscendC::Mmad(p.C(), p.A<T>(), p.B<T>(), p.params); }), SumsOf(p.a, p.b));
    const Product mixed({DataType::E4M3, 5, 64}, {DataType::E5M2, 18, 64});
    EXPECT_THAT(underBit45([&] { AscendC::Mmad(p.C(), mixed.A<T>(), mixed.B<fp8_e5m2_t>(), p.params); }),
                SumsOf(mixed.a, mixed.b));
}

template <class L, class R>
void ExpectScaled() {
    for (const auto& [m, n, k] : kShapes) {
        const Product p({TypeOf<L>(), m, k, 120, 12}, {TypeOf<R>(), n, k, 125, 9});
        const auto sums = SumsOf(p.a, p.b);
        for (const HostIsa isa : {HostIsa::Portable, HostIsa::Avx2, HostIsa::Avx512, HostIsa::Neon}) {
            testing::Settings settings = UsualSettings();
            settings.hostIsa = isa;
            if (testing::NameOf(isa) != nullptr) {
                EXPECT_THAT((p.Scaled<L, R>(settings)), sums);
            }
        }
    }
}

TEST(Mmad950, ScalesEach32ElementsAlikeOnEveryHost) {
    ExpectScaled<fp8_e5m2_t, fp8_e4m3fn_t>();
    ExpectScaled<fp4x2_e2m1_t, fp4x2_e1m2_t>();
}

TEST(Mmad950, ScalesAtTheEndsOfTheirRangeCancel) {
    for (const uint32_t least : {0U, 8U, 16U}) {
        const Product p({DataType::E5M2, 5, 128, least, 3}, {DataType::E4M3, 18, 128, 252 - least, 3});
        const Numbers result = p.Scaled<fp8_e5m2_t, fp8_e4m3fn_t>();
        EXPECT_THAT(result, SumsOf(p.a, p.b));
        EXPECT_TRUE(std::isnormal(result[0]));
    }
}

TEST(Mmad950, NansAndInfinitiesReachOnlyTheirOwnRowsAndColumns) {
    Factor a(DataType::E5M2, 4, 64, 130, 2);
    Factor b(DataType::E4M3, 4, 64, 120, 2);
    a.scales.codes[1] = 255;
    a.elements.codes[64 + 3] = 0x7c;
    b.elements.codes[2 * 64 + 9] = 0x7f;
    const Numbers result = Product(a, b).Scaled<fp8_e5m2_t, fp8_e4m3fn_t>();
    EXPECT_THAT(result, SumsOf(a, b));
    EXPECT_TRUE(std::isnan(result[0]) && std::isinf(result[4]) && std::isnan(result[10]) && std::isfinite(result[15]));
}

TEST(Mmad950, TagsBuiltinsAndPackedParametersAreScaledToo) {
    using T = fp8_e4m3fn_t;
    using Tag = AscendC::mx_fp8_e4m3_t;
    const Product p({DataType::E4M3, 20, 128, 120, 12}, {DataType::E4M3, 24, 128, 125, 9});
    EXPECT_THAT(ResultOf(20, 24, [&] { AscendC::Mmad(p.C(), p.A<T, Tag>(), p.B<T, Tag>(), p.params); }),
                SumsOf(p.a, p.b));
    const Body byBuiltins = [&] {
        T* a = PointerTo(p.dataA.To<T>(TPosition::A2));
        load_cbuf_to_ca_mx(reinterpret_cast<uintptr_t>(a) / 16, PointerTo(p.scalesA.ToL1<uint8_t>()), 0, 0, 2, 2, 2, 2);
        Fence();
        mad_mx(PointerTo(p.C()), a, PointerTo(p.B<T>()), 20, 128, 24, 0, false, false, true);
    };
    EXPECT_THAT(ResultOf(20, 24, byBuiltins), SumsOf(p.a, p.b));

    const Numbers bias = Draw(32, 3, 100);
    const Staged staged(As<bfloat16_t>(bias));
    const AscendC::MmadBitModeParams packed(p.params);
    EXPECT_EQ(packed.GetConfig0(), 0xa000000018080014U);
    const Body withBias = [&] {
        AscendC::DataCopy(At<float>(TPosition::C2, 64), staged.ToL1<bfloat16_t>(), {1, 2, 0, 0});
        AscendC::MmadMx(p.C(), p.A<T>(), p.B<T>(), At<float>(TPosition::C2, 64), packed);
    };
    EXPECT_THAT(ResultOf(20, 24, withBias), SumsOf(p.a, p.b, bias));
}

TEST(Mmad950, ASingleRowAndItsScalesArePlainUnlessGemvIsOff) {
    using T = fp8_e4m3fn_t;
    const Product p({DataType::E4M3, 1, 192, 120, 12}, {DataType::E4M3, 24, 192, 125, 9});
    const Staged row(std::vector<uint8_t>(p.a.elements.codes.begin(), p.a.elements.codes.end()));
    const Staged scales(std::vector<uint8_t>(p.a.scales.codes.begin(), p.a.scales.codes.end()));
    const Body compute = [&] {
        AscendC::LoadData(At<T>(TPosition::A2), row.ToL1<T>(), scales.ToL1<fp8_e8m0_t>(1024),
                          {0, 0, 1, 1, 1, 1, false, 0}, {0, 0, 1, 1, 1, 0});
        AscendC::MmadMx(p.C(), At<T>(TPosition::A2), p.B<T>(), Extents(1, 24, 192));
    };
    EXPECT_THAT(ResultOf(1, 24, compute), SumsOf(p.a, p.b));
}

TEST(Mmad950, ScalesThatWereNotLoadedAreUnwritten) {
    using T = fp8_e4m3fn_t;
    const Product p({DataType::E4M3, 16, 64}, {DataType::E4M3, 16, 64});
    const Body compute = [&] { AscendC::MmadMx(p.C(), p.dataA.To<T>(TPosition::A2), p.B<T>(), p.params); };
    const Gm<float> out(256);
    const Body store = [&] {
        compute();
        Fence();
        AscendC::Fixpipe(out.Tensor(), p.C(), AscendC::FixpipeParamsArch3510<>(16, 16, 16, 16));
    };
    testing::Emulation emulation(AtDefaultLevel());
    LaunchKernel({KernelType::AicOnly, 1}, store);
    aclrtSynchronizeStream(nullptr);
    float host[256];
    aclrtMemcpy(host, sizeof host, out.Data(), sizeof host, ACL_MEMCPY_DEVICE_TO_HOST);
    EXPECT_THAT(emulation.TakeFindings(), Reports(FindingKind::Unwritten, "MmadMx"));
}

TEST(Mmad950, ScaledOperandsHaveRulesOfTheirOwn) {
    using T = fp8_e4m3fn_t;
    const auto multiply = [](uint32_t address, uint32_t k) {
        return OnCube([=] {
            AscendC::MmadMx(Product::C(), At<T>(TPosition::A2, address), At<T>(TPosition::B2), Extents(16, 16, k));
        });
    };
    EXPECT_THAT(multiply(512, 64), Reports(FindingKind::Alignment, "1024"));
    EXPECT_THAT(multiply(1024, 96), Reports(FindingKind::Parameter, "k is 96, not a multiple of 64"));
}

TEST(Mmad950, Hf32KeepsTenBits) {
    constexpr uint32_t kSide = 24;
    const Numbers values =
        Tabulate(kSide, kSide, [](uint32_t r, uint32_t c) { return 1 + std::ldexp(r * kSide + c, -12); });
    const Staged a(CodesOf(values, kSide, kSide, DataType::F32).InNz());
    const Staged b(CodesOf(Identity(kSide), kSide, kSide, DataType::F32).InNz());
    const Body compute = [&] {
        AscendC::SetHF32Mode(true);
        AscendC::Mmad(Product::C(), a.To<float>(TPosition::A2), b.To<float>(TPosition::B2),
                      Extents(kSide, kSide, kSide));
        AscendC::SetHF32Mode(false);
    };
    EXPECT_EQ(ResultOf(kSide, kSide, compute), Tabulate(kSide, kSide, [](uint32_t r, uint32_t c) {
                  return 1 + std::nearbyint((r * kSide + c) / 4.0) / 1024;
              }));
}

}  // namespace products
}  // namespace
}  // namespace cubekit::test::cube950
