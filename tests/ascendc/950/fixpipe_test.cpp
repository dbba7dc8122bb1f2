// The 950's Fixpipe: its layouts and units, its three destinations, and its conversions.
#include <cmath>

#include "tests/support/cube_950_test.hpp"

namespace cubekit::test::cube950 {
namespace {
namespace drains {

using AscendC::CFG_COLUMN_MAJOR, AscendC::CFG_NZ;
using AscendC::CO2Layout;
using AscendC::Fixpipe;
using AscendC::FixpipeConfig;
template <CO2Layout kLayout = CO2Layout::ROW_MAJOR>
using Params = AscendC::FixpipeParamsC310<kLayout>;

constexpr FixpipeConfig kNdToUb{CO2Layout::ROW_MAJOR, true};
constexpr FixpipeConfig kNzToUb{CO2Layout::NZ, true};
constexpr FixpipeConfig kDnToUb{CO2Layout::COLUMN_MAJOR, true};
constexpr uint16_t kRows = 48;
constexpr uint16_t kColumns = 64;

double Entry(uint32_t row, uint32_t column) { return row * 100.0 + column; }

/// Puts a matrix of kRows x kColumns into L0C, as its product with the identity.
class Accumulated {
public:
    explicit Accumulated(const Numbers& values = Tabulate(kRows, kColumns, Entry))
        : a_(CodesOf(Identity(kRows), kRows, kRows, DataType::F32).InNz()),
          b_(CodesOf(values, kRows, kColumns, DataType::F32).Transposed().InNz()) {}

    LocalTensor<float> operator()() const {
        AscendC::Mmad(At<float>(TPosition::CO1), a_.To<float>(TPosition::A2), b_.To<float>(TPosition::B2),
                      Extents(kRows, kColumns, kRows));
        Fence();
        return At<float>(TPosition::CO1);
    }

private:
    Staged a_;
    Staged b_;
};

/// Puts one row of sums into L0C, through the bias table.
template <class Sum>
LocalTensor<Sum> RowOf(const Staged& sums, const Staged& zeros) {
    using T = std::conditional_t<std::is_same_v<Sum, float>, half, int8_t>;
    AscendC::DataCopy(At<Sum>(TPosition::C2), sums.ToL1<Sum>(), 16);
    AscendC::Mmad(At<Sum>(TPosition::CO1), zeros.To<T>(TPosition::A2), zeros.To<T>(TPosition::B2),
                  At<Sum>(TPosition::C2), Extents(1, 16, 16, false));
    Fence();
    return At<Sum>(TPosition::CO1);
}

template <class Element>
std::vector<float> Floats(uint32_t rows, uint32_t columns, const Element& element) {
    return As<float>(Tabulate(rows, columns, element));
}

LocalTensor<float> Ub() { return At<float>(TPosition::VECCALC); }

TEST(Fixpipe950, TheStrideOfNzCountsElements) {
    const Accumulated c;
    const Gm<float> out(2 * 40 * 16, -1);
    EXPECT_THAT(OnCube([&] {
                    Fixpipe<float, float, CFG_NZ>(out.Tensor(), c(), Params<CO2Layout::NZ>(32, 24, kRows, 40 * 16));
                }),
                IsEmpty());
    EXPECT_EQ(out.Values(),
              Floats(80, 16, [](uint32_t r, uint32_t i) { return r % 40 < 24 ? Entry(r % 40, r / 40 * 16 + i) : -1; }));
}

TEST(Fixpipe950, TheStrideBetweenMatricesCountsRows) {
    const Accumulated c;
    Params<> params(20, 3, kRows, 20);
    params.params = {2, kRows + 5, 60};
    const auto expected =
        Floats(6, 20, [](uint32_t r, uint32_t i) { return r < 3 ? Entry(r, i) : Entry(r + 2, 16 + i); });
    const Gm<float> out(120);
    EXPECT_THAT(OnCube([&] { Fixpipe(out.Tensor(), c(), params); }), IsEmpty());
    EXPECT_EQ(out.Values(), expected);
    const Gm<float> copied(120);
    const Body copy = [&] {
        AscendC::SetFixpipeNz2ndFlag(2, kRows + 5, 60);
        AscendC::DataCopy(copied.Tensor(), c(),
                          AscendC::DataCopyCO12DstParams(20, 3, 20, kRows, NoQuant, 0, false, true));
    };
    EXPECT_THAT(OnCube(copy), IsEmpty());
    EXPECT_EQ(copied.Values(), expected);
}

TEST(Fixpipe950, TheOlderParametersTakeTheNewUnitsAndNameTheOldOnes) {
    const Accumulated c;
    const Gm<float> out(2 * 16 * 16);
    const auto inStrips = [&](uint32_t stride) {
        return OnCube([&] {
            Fixpipe<float, float, CFG_NZ>(out.Tensor(), c(), AscendC::FixpipeParamsV220(32, 16, kRows, stride, false));
        });
    };
    const auto inMatrices = [&](uint16_t stride) {
        return OnCube([&] {
            Fixpipe(out.Tensor(), c(),
                    AscendC::FixpipeParamsV220(16, 16, kRows, 16, false, NoQuant, 0, 2, stride, 256, 0));
        });
    };
    const auto expected = Floats(32, 16, [](uint32_t r, uint32_t i) { return Entry(r % 16, r / 16 * 16 + i); });
    EXPECT_THAT(inStrips(32), Reports(FindingKind::Parameter, "counts elements, and not blocks"));
    EXPECT_THAT(inStrips(256), IsEmpty());
    EXPECT_EQ(out.Values(), expected);
    EXPECT_THAT(inMatrices(kRows / 16), Reports(FindingKind::Parameter, "and not fractals"));
    EXPECT_THAT(inMatrices(kRows), IsEmpty());
    EXPECT_EQ(out.Values(), expected);
}

TEST(Fixpipe950, WritesColumnMajorMatrices) {
    const Accumulated c;
    for (const uint16_t rowStride : {U16(1), U16(2)}) {
        Params<CO2Layout::COLUMN_MAJOR> params(19, 21, kRows, 23);
        params.params = {2, 2 * kRows + 1, 19 * 23, rowStride};
        const Gm<float> out(2 * 19 * 23, -1);
        EXPECT_THAT(OnCube([&] { Fixpipe<float, float, CFG_COLUMN_MAJOR>(out.Tensor(), c(), params); }), IsEmpty());
        EXPECT_EQ(out.Values(), Floats(38, 23, [&](uint32_t r, uint32_t i) {
                      return i < 21 ? Entry(i * rowStride + r / 19, r % 19 + r / 19 * 32) : -1;
                  }));
    }
    Params<CO2Layout::COLUMN_MAJOR> params(3, 16, kRows, 16);
    params.quantPre = F322F16;
    const Body toUb = [&] { Fixpipe<half, float, kDnToUb>(At<half>(TPosition::VECCALC), c(), params); };
    EXPECT_THAT(OnCube(toUb), Reports(FindingKind::Parameter, "srcNzC0Stride is 0"));
    params.params.srcNzC0Stride = 1;
    const std::vector<half> halves = UbAfter<half>(0, 48, toUb);
    EXPECT_EQ(Numbers(halves.begin(), halves.end()), Transposed(Tabulate(16, 3, Entry), 16, 3));
}

TEST(Fixpipe950, WritesFloatRowsToL1) {
    const Accumulated c;
    const auto bytes = L1After(3 * 24 * 4, [&] { Fixpipe(At<float>(TPosition::A1), c(), Params<>(24, 3, kRows, 24)); });
    EXPECT_EQ(std::memcmp(bytes.data(), Floats(3, 24, Entry).data(), bytes.size()), 0);
}

TEST(Fixpipe950, SendsToEitherVectorCoreOrHalvesBetweenThem) {
    const Accumulated c;
    for (const uint32_t core : {0U, 1U}) {
        Params<> params(kColumns, 22, kRows, kColumns);
        const Body send = [&] { Fixpipe<float, float, kNdToUb>(Ub(), c(), params); };
        params.subBlockId = core == 1;
        EXPECT_EQ(UbAfter<float>(core, 22 * kColumns, send), Floats(22, kColumns, Entry));
        params.dualDstCtl = 1;
        EXPECT_EQ(UbAfter<float>(core, 11 * kColumns, send),
                  Floats(11, kColumns, [&](uint32_t r, uint32_t i) { return Entry(r + 11 * core, i); }));
        params.dualDstCtl = 2;
        for (const uint32_t width : {32U, 24U}) {
            params.nSize = U16(2 * width);
            params.dstStride = width;
            EXPECT_EQ(UbAfter<float>(core, 22 * width, send, ::testing::SizeIs(width == 32 ? 0 : 1)),
                      Floats(22, width, [&](uint32_t r, uint32_t i) { return Entry(r, i + width * core); }));
        }
        Params<CO2Layout::NZ> strips(kColumns, 6, kRows, 3 * 16);
        const Body sendStrips = [&] { Fixpipe<float, float, kNzToUb>(Ub(), c(), strips); };
        strips.dualDstCtl = 1;
        EXPECT_EQ(UbAfter<float>(core, 12 * 16, sendStrips),
                  Floats(12, 16, [&](uint32_t r, uint32_t i) { return Entry(r % 3 + 3 * core, r / 3 * 16 + i); }));
        strips.dualDstCtl = 2;
        strips.dstStride = 6 * 16;
        EXPECT_EQ(UbAfter<float>(core, 12 * 16, sendStrips),
                  Floats(12, 16, [&](uint32_t r, uint32_t i) { return Entry(r % 6, r / 6 * 16 + i + 32 * core); }));
    }
}

TEST(Fixpipe950, ATensorThatWasNeverPlacedStartsUb) {
    const Accumulated c;
    const Body send = [&] { Fixpipe<float, float, kNdToUb>(LocalTensor<float>(), c(), Params<>(16, 1, kRows, 16)); };
    EXPECT_EQ(UbAfter<float>(0, 16, send, Reports(FindingKind::Parameter, "never given a place")),
              Floats(1, 16, Entry));
}

TEST(Fixpipe950, AVectorCoreMustWaitForItsHalf) {
    const Accumulated c;
    const Gm<float> out(16);
    Params<> params(16, 2, kRows, 16);
    params.dualDstCtl = 1;
    const Body send = [&] { Fixpipe<float, float, kNdToUb>(Ub(), c(), params); };
    const auto store = [&](uint32_t place) {
        if (place == 1) {
            AscendC::DataCopy(out.Tensor(), Ub(), 16);
        }
    };
    EXPECT_THAT(InTurn(send, store, false), Reports(FindingKind::Race, "Fixpipe"));
    EXPECT_THAT(InTurn(send, store, true), IsEmpty());
}

TEST(Fixpipe950, NamesWhatIsWrongWithItsParameters) {
    const auto findingsOf = [](uint16_t rows, uint8_t dualMode, bool relu) {
        Params<> params(32, rows, 16, 32);
        params.dualDstCtl = dualMode;
        params.reluEn = relu;
        return InTurn([&] { Fixpipe<float, float, kNdToUb>(Ub(), At<float>(TPosition::CO1), params); },
                      [](uint32_t) {});
    };
    EXPECT_THAT(findingsOf(15, 1, false), Reports(FindingKind::Parameter, "mSize, which dualDstCtl halves, is 15"));
    EXPECT_THAT(findingsOf(16, 3, false), Reports(FindingKind::Parameter, "dualDstCtl is 3"));
    EXPECT_THAT(findingsOf(16, 1, true), Reports(FindingKind::Parameter, "no ReLU with dualDstCtl"));
    EXPECT_THAT(OnCube([] { Fixpipe(Ub(), At<float>(TPosition::CO1), Params<>(16, 16, 16, 16)); }),
                Reports(FindingKind::Parameter, "isToUB"));
}

/// What `mode` makes of the first sums of a row, with a scale of 0.5. The modes with a scale per column are tried too.
template <class T, class Sum>
Numbers Converted(QuantMode_t mode, std::vector<Sum> sums, bool relu = false, bool saturates = false) {
    constexpr uint64_t kWord = 0x3f000000 | uint64_t{0x13} << 32;  // The 950 takes no notice of the shift.
    const size_t count = sums.size();
    sums.resize(16);
    const Staged staged(sums);
    const Staged zeros(std::vector<uint8_t>(512));
    const Staged words(std::vector<uint64_t>(16, kWord));
    const Gm<T> out(2 * count);
    const Body body = [&] {
        detail::emu::State().saturatesFloats = saturates;
        Params<> params(U16(static_cast<uint32_t>(count)), 1, 16, 16);
        params.quantPre = mode;
        params.deqScalar = kWord;
        params.reluEn = relu;
        const LocalTensor<Sum> c = RowOf<Sum>(staged, zeros);
        Fixpipe(out.Tensor(), c, params);
        params.quantPre = static_cast<QuantMode_t>(mode + 1);
        params.deqScalar = 0;
        Fixpipe(out.Tensor()[count], c, words.ToL1<uint64_t>(), params);
        detail::emu::State().saturatesFloats = false;
    };
    EXPECT_THAT(OnCube(body), IsEmpty());
    EXPECT_EQ(std::memcmp(out.Data(), out.Data() + count, count * sizeof(T)), 0);
    return {out.Data(), out.Data() + count};
}

TEST(Fixpipe950, ScalesIntoEveryType) {
    EXPECT_THAT((Converted<float, float>(QF322F32_PRE, {3, -5})), ElementsAre(1.5, -2.5));
    EXPECT_THAT((Converted<float, float>(QF322F32_PRE, {3, -5}, true)), ElementsAre(1.5, 0));
    EXPECT_THAT((Converted<half, float>(QF322F16_PRE, {4098, -1e6})), ElementsAre(2048, -INFINITY));
    EXPECT_THAT((Converted<half, float>(QF322F16_PRE, {4102, -1e6}, false, true)), ElementsAre(2052, -65504));
    EXPECT_THAT((Converted<bfloat16_t, float>(QF322BF16_PRE, {514, 518})), ElementsAre(256, 260));
    EXPECT_THAT((Converted<bfloat16_t, int32_t>(QS322BF16_PRE, {514, -518})), ElementsAre(256, -260));
    EXPECT_THAT((Converted<fp8_e4m3fn_t, float>(QF322FP8_PRE, {34, 38, 1000})),
                ElementsAre(16, 20, ::testing::IsNan()));
    EXPECT_THAT((Converted<fp8_e4m3fn_t, float>(QF322FP8_PRE, {1000}, false, true)), ElementsAre(448));
    EXPECT_THAT((Converted<hifloat8_t, float>(QF322HIF8_PRE, {17, 35})), ElementsAre(9, 16));
    // Away from 1, hybrid rounding goes up when what it drops is no less than the float's last bits, which are 0 here.
    EXPECT_THAT((Converted<hifloat8_t, float>(QF322HIF8_PRE_HYBRID, {17, 35})), ElementsAre(9, 20));
}

TEST(Fixpipe950, IntoItsBufferDataCopyCounts128BytesAndTheBuiltin64) {
    const Accumulated c;
    std::vector<uint64_t> words(16, 0x3f800000 | uint64_t{1} << 46);
    words[15] += 0x800000;
    const Staged staged(words);
    for (const bool usesBuiltin : {false, true}) {
        const Gm<int8_t> out(16);
        const Body body = [&] {
            const LocalTensor<uint64_t> scales(TPosition::C2PIPE2GM, 0, 16);
            if (usesBuiltin) {
                copy_cbuf_to_fbuf(PointerTo(scales), PointerTo(staged.ToL1<uint64_t>()), 1, 2, 0, 0);
            } else {
                AscendC::DataCopy(scales, staged.ToL1<uint64_t>(), {1, 1, 0, 0});
            }
            AscendC::SetFixPipeConfig(scales);
            AscendC::DataCopy(out.Tensor(), c(),
                              AscendC::DataCopyCO12DstParams(16, 1, 1, kRows, VQF322B8_PRE, 0, false, false));
        };
        EXPECT_THAT(OnCube(body), IsEmpty());
        EXPECT_EQ(out[14], 14);
        EXPECT_EQ(out[15], 30);
    }
}

}  // namespace drains
}  // namespace
}  // namespace cubekit::test::cube950
