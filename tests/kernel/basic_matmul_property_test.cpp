// Random shapes, types, transposes, formats, pitches, switches and tilings, against a plain reference.
#include <cstdlib>
#include <string>

#include "tests/support/product_case.hpp"

namespace cubekit::test {
namespace {

constexpr const char* kSeparatedChips[] = {CUBEKIT_FOR_950 ? "950PR_9589" : "910B1",
                                           CUBEKIT_FOR_950 ? "950DT_9592" : "910B4"};

class CaseSource {
public:
    explicit CaseSource(uint32_t seed) : random_(seed) {}

    /// Draws until the validator accepts the tiling. The switches stay, so that those with many rules are not rare.
    ProductCase Next(DataType type, DataType output, const Chip& chip) {
        Switches switches = DrawSwitches(chip.architecture);
        while (true) {
            ProductCase test;
            test.shape = {Extent(), Extent(), Between(0, 19) == 0 ? 0 : Extent() + Between(0, 1) * Extent()};
            test.transposeA = Flip();
            test.transposeB = Flip();
            test.hasBias = Flip();
            test.slackA = Flip() ? Between(1, 40) : 0;
            test.slackB = Flip() ? Between(1, 40) : 0;
            test.slackC = Flip() ? Between(1, 40) : 0;
            if (!chip.architecture.isSeparated) {
                const bool isKInARow = !test.transposeA || test.transposeB;
                test.shape = {detail::AlignUp(test.shape.m, test.transposeA ? 16 : 1),
                              detail::AlignUp(test.shape.n, 16), detail::AlignUp(test.shape.k, isKInARow ? 16 : 1)};
                for (uint32_t* slack : {&test.slackA, &test.slackB, &test.slackC}) {
                    *slack = detail::AlignUp(*slack, 16);
                }
            }
            test.seed = Between(0, 1 << 30);
            for (Format* format : {&test.formatA, &test.formatB, &test.formatC}) {
                *format = Between(0, 2) == 0 ? Format::Nz : Format::Nd;
            }
            if (type == DataType::I4) {
                test.slackA *= 2;
                test.slackB *= 2;
            }
            switches.channelSplit = output == DataType::F32 && test.formatC == Format::Nz &&
                                    chip.architecture.isSeparated && !switches.unitFlag && Flip();
            test.request = {DrawTiling(chip), switches, switches.kind == MatmulTemplate::IbShare && Flip()};
            const Problem problem{test.shape,
                                  {type, test.transposeA, 0, test.formatA},
                                  {type, test.transposeB, 0, test.formatB},
                                  {output, false, 0, test.formatC},
                                  test.hasBias ? AccumulatorOf(type) : DataType::None};
            const Planned planned = MakePlan(CFG_DYNAMIC, problem, chip, test.request);
            if (planned.status) {
                description = ToString(planned.plan);
                return test;
            }
        }
    }

    bool Flip() { return Between(0, 1) == 1; }
    uint32_t Between(uint32_t low, uint32_t high) { return low + static_cast<uint32_t>(random_() % (high - low + 1)); }

    std::string description;

private:
    /// Tiny, at or beside a fractal's edge, or anything.
    uint32_t Extent() {
        const uint32_t kind = Between(0, 3);
        return kind == 0 ? Between(1, 3) : kind == 1 ? 16 * Between(1, 6) + Between(0, 2) - 1 : Between(1, 130);
    }

    uint32_t Perhaps(uint32_t value) { return Between(0, 3) == 0 ? 0 : value; }

    Switches DrawSwitches(const Architecture& architecture) {
        while (true) {
            Switches s;
            s.kind = static_cast<MatmulTemplate>(Between(0, 3));
            s.unitFlag = architecture.isSeparated && Flip();
            s.intrinsicsCheck = Flip();
            s.preload = Flip() ? Preload::None : static_cast<Preload>(Between(1, 2));
            for (bool* flag : {&s.outerProduct, &s.kReorder, &s.doubleCache, &s.vecNd2Nz, &s.l1CacheUb, &s.ubReuse}) {
                *flag = Between(0, 4) < 2;
            }
            if (detail::ValidateSwitches(s, architecture)) {
                return s;
            }
        }
    }

    Tiling DrawTiling(const Chip& chip) {
        Tiling t;
        const uint32_t columnUnit = chip.architecture.isSeparated ? 1 : 16;
        t.cores = Perhaps(Between(1, 5));
        t.single = {Perhaps(detail::AlignUp(Between(8, 150), Flip() ? columnUnit : 1)),
                    Perhaps(detail::AlignUp(Between(8, 150), columnUnit)), 0};
        t.base = {Perhaps(16 * Between(1, 4)), Perhaps(16 * Between(1, 4)), Perhaps(8 * Between(1, 8))};
        t.stepM = Perhaps(Between(1, 3));
        t.stepN = Perhaps(Between(1, 3));
        t.stepKa = Perhaps(Between(1, 4));
        t.stepKb = Perhaps(Between(1, 4));
        t.depthA1 = t.stepM * t.stepKa * Between(1, 2);
        t.depthB1 = t.stepN * t.stepKb * Between(1, 2);
        t.dbL0A = Between(0, 2);
        t.dbL0B = Between(0, 2);
        t.dbL0C = Between(0, 2);
        t.iterateOrder = static_cast<IterateOrder>(Between(0, 2));
        t.swizzle = {Between(0, 4), static_cast<SwizzleDirection>(Between(0, 1))};
        return t;
    }

    std::mt19937 random_;
};

template <class In, class Out, class Bias = AccumulatorType<In>, class ArchTag = DefaultArch>
void CheckRandomCases(uint32_t seed, int count) {
    CaseSource source(seed);
    const char* scale = std::getenv("CUBEKIT_PROPERTY_SCALE");  // For a longer search by hand.
    count *= scale != nullptr ? std::stoi(scale) : 1;
    for (int i = 0; i < count; ++i) {
        testing::Settings settings =
            OnChip(!ArchTag::kValue.isSeparated ? "310P3" : kSeparatedChips[source.Flip() ? 0 : 1]);
        settings.threads = source.Between(1, 3);
        settings.mmadReadsKPadding = source.Flip();
        const ProductCase test = source.Next(kDataTypeOf<In>, kDataTypeOf<Out>, *settings.chip);
        ASSERT_TRUE((Multiplies<In, Out, CFG_DYNAMIC, Bias, ArchTag>(test, settings)))
            << "case " << i << ": " << source.description;
    }
}

TEST(BasicMatmulProperty, HalfToFloat) { CheckRandomCases<half, float>(1, 300); }
TEST(BasicMatmulProperty, BfloatToBfloat) { CheckRandomCases<bfloat16_t, bfloat16_t>(3, 100); }
TEST(BasicMatmulProperty, Float) { CheckRandomCases<float, float>(4, 300); }
TEST(BasicMatmulProperty, Int8) { CheckRandomCases<int8_t, int32_t>(5, 300); }

#if !CUBEKIT_FOR_950
TEST(BasicMatmulProperty, HalfToHalfWithHalfBias) { CheckRandomCases<half, half, half>(2, 100); }
TEST(BasicMatmulProperty, Int4) { CheckRandomCases<AscendC::int4b_t, int32_t>(8, 200); }
TEST(BasicMatmulProperty, CoupledHalfToFloat) { CheckRandomCases<half, float, float, Atlas310P>(6, 200); }
TEST(BasicMatmulProperty, CoupledHalfToHalf) { CheckRandomCases<half, half, float, Atlas310P>(7, 100); }

TEST(BasicMatmulInt4, TakesBInBothOrdersAndFormatsWithARaggedN) {
    // Around the squares of 64 in which int4 is transposed.
    for (const uint32_t n : {2U, 18U, 62U, 66U, 98U, 178U}) {
        for (const int form : {0, 1, 2, 3}) {
            ProductCase test{{19, form == 0 ? n : n + 1, 134}, false, (form & 1) != 0, true};
            test.formatB = (form & 2) != 0 ? Format::Nz : Format::Nd;
            test.request.tiling.base = {32, 192, 192};
            EXPECT_TRUE(Multiplies<AscendC::int4b_t>(test)) << n << ", form " << form;
        }
    }
}
#endif

}  // namespace
}  // namespace cubekit::test
