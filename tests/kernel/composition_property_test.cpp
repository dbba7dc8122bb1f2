// Groups, schedules, prologues, epilogues and types, drawn together on ragged shapes and compared with a plain loop.
#include "tests/support/graph_case.hpp"
#include "tests/support/matrix_stack.hpp"

namespace cubekit::test {
namespace {

constexpr const char* kTwoChips[] = {CUBEKIT_FOR_950 ? "950PR_9599" : "910B1",
                                     CUBEKIT_FOR_950 ? "950PR_9579" : "910B3"};

enum class Ending : uint8_t { Plain, Scaled, Gated };

template <class A, class B>
class Draw {
    using Sum = AccumulatorType<A>;
    static constexpr bool kIsWidened = !std::is_same_v<A, B>;
    static constexpr bool kIsPacked = kDataTypeOf<B> == DataType::I4;

public:
    explicit Draw(uint32_t seed)
        : random_(seed),
          kind_(static_cast<Grouping>(seed % 4)),
          ending_(static_cast<Ending>(seed / 4 % 3)),
          emulation_(WithoutAutoSync(OnChip(kTwoChips[Chance(2) ? 0 : 1]))) {
        // A group along K may start anywhere, so K counts the stored rows. The chip cannot transpose an int4 A.
        kind_ = kind_ == Grouping::AlongK && kDataTypeOf<A> == DataType::I4 ? Grouping::AlongM : kind_;
        const bool converts = Chance(3);
        const bool isAlongK = kind_ == Grouping::AlongK;
        const bool isInBlocks = converts || kIsPacked || kIsWidened;
        transposeA_ = kDataTypeOf<A> != DataType::I4 && (isAlongK && converts                    ? true
                                                         : kind_ == Grouping::AlongM && converts ? false
                                                                                                 : Chance(2));
        transposeB_ = !(isAlongK && isInBlocks) && Chance(2);
        const uint32_t even = kIsPacked ? 2 : 1;
        const uint32_t strip = ending_ == Ending::Gated && isInBlocks && !transposeB_ ? 64 : even;
        shape_ = {UpTo(Chance(4) ? 2 : 70), detail::AlignUp(UpTo(90), strip),
                  Chance(12) ? 0 : detail::AlignUp(UpTo(300), even)};
        count_ = kind_ == Grouping::None ? 1 : UpTo(5);
        options_.nd2nz = converts ? static_cast<Nd2Nz>(UpTo(3)) : Nd2Nz::None;
        options_.weights = kIsWidened && IsFloating(kDataTypeOf<A>) && Chance(2) ? WeightScale{0.5F, 3} : WeightScale{};
        Chance(6) ? void() : DrawPlan();
    }

    ::testing::AssertionResult Run() {
        const uint32_t wide = shape_.n * (ending_ == Ending::Gated ? 2 : 1);
        const bool isBatch = kind_ == Grouping::Batch;
        const uint32_t ofA = isBatch && !Chance(3) ? count_ : 1;
        const uint32_t ofB = kind_ == Grouping::AlongM || (isBatch && (ofA == 1 || !Chance(3))) ? count_ : 1;
        const uint32_t results = isBatch || kind_ == Grouping::AlongK ? count_ : 1;
        const Stack<A> a({shape_.m, shape_.k}, ofA, &random_, transposeA_);
        const Stack<B> b({shape_.k, wide}, ofB, &random_, transposeB_);
        const Stack<Sum> columns({1, wide}, Chance(2) ? count_ : 1, &random_);
        const Stack<float> rows({1, shape_.m}, results, &random_);
        const Stack<Sum> sums({shape_.m, shape_.n}, results, nullptr);
        const Stack<float> d({shape_.m, shape_.n}, results, nullptr);
        const Gm<int64_t> list(DrawGroups());
        if (kind_ == Grouping::AlongM || kind_ == Grouping::AlongK) {
            options_.groups = {kind_, count_, reinterpret_cast<uint64_t>(list.Data()), isCumulative_};
        }

        const auto product = [&](uint32_t group, uint32_t row, uint32_t column) {
            const bool isAlongK = kind_ == Grouping::AlongK;
            double sum = 0;
            for (uint32_t i = isAlongK ? bounds_[group] : 0; i < (isAlongK ? bounds_[group + 1] : shape_.k); ++i) {
                sum += a.Value(group, row, i) * (b.Value(group, i, column) + options_.weights.offset) *
                       options_.weights.scale;
            }
            return sum;
        };
        const Formula expected = [&](uint32_t stackedRow, uint32_t column) {
            const uint32_t row = stackedRow % shape_.m;
            const auto owner =
                static_cast<uint32_t>(std::upper_bound(bounds_.begin(), bounds_.end(), row) - bounds_.begin() - 1);
            const uint32_t group = kind_ == Grouping::AlongM ? owner : stackedRow / shape_.m;
            const auto scaled = [&](uint32_t at) {
                return product(group, row, at) * columns.Value(group, 0, at) * rows.Value(group, 0, row) / 0x1p24;
            };
            if (ending_ == Ending::Plain) {
                return std::max(product(group, row, column) + columns.Value(group, 0, column), 0.0);
            }
            const double x = scaled(column);
            return ending_ == Ending::Scaled ? x : x / (1 + std::exp(-x)) * scaled(shape_.n + column);
        };

        const Device device;
        KernelChoice choice;
        options_.choice = &choice;
        const auto x = Acc{} * PerColumn(columns.View()) * PerRow(rows.View()) * 0x1p-24;
        const auto run = [&](const auto& graph) { return Gemm(device, a.View(), b.View(), graph, options_); };
        const Status status = ending_ == Ending::Plain
                                  ? run(Store(sums.View(), Relu(Acc{} + PerColumn(columns.View()))))
                              : ending_ == Ending::Scaled ? run(Store(d.View(), x))
                                                          : run(Store(d.View(), SwiGlu(x)));
        if (!status || !emulation_.Findings().empty()) {
            return ::testing::AssertionFailure()
                   << ToString(status) << ::testing::PrintToString(emulation_.Findings()) << ToString(choice.plan);
        }
        return (ending_ == Ending::Plain ? Holds(sums.whole, expected) : Holds(d.whole, expected, 2e-5, 1e-30))
               << " in " << ToString(choice.plan);
    }

private:
    bool Chance(uint32_t oneIn) { return random_() % oneIn == 0; }
    uint32_t UpTo(uint32_t most) { return 1 + static_cast<uint32_t>(random_() % most); }

    void DrawPlan() {
        Schedule& schedule = options_.request.schedule.emplace();
        Switches& switches = options_.request.switches.emplace();
        Tiling& t = options_.request.tiling;
        switches.kind = Chance(4) ? MatmulTemplate::Norm : MatmulTemplate::Mdl;
        switches.unitFlag = Chance(2);
        switches.kReorder = switches.LoadsPanels() && Chance(2);
        schedule.split = static_cast<KSplit>(random_() % 3);
        schedule.isAtomic = schedule.split != KSplit::None && Chance(3);
        schedule.resident = Chance(2) ? Resident::None : static_cast<Resident>(UpTo(2));
        schedule.prefetches = switches.LoadsPanels() && !Chance(4);
        schedule.vectorStores = ending_ == Ending::Plain && Chance(3);
        const uint32_t least = std::max(BlockElements(kDataTypeOf<A>), kFractalRows);
        t.cores = Chance(2) ? UpTo(5) : CurrentChip().cubeCores;
        t.base = {transposeA_ ? least : 16, least, least * UpTo(2)};
        if (ending_ != Ending::Gated) {
            t.single = {t.base.m * UpTo(2), t.base.n * UpTo(2), 0};
        }
        t.single.k = schedule.split == KSplit::Slices && Chance(2) ? least * UpTo(3) : 0;
        t.stepKa = schedule.resident == Resident::A ? 0 : UpTo(3);
        t.stepKb = schedule.resident == Resident::B ? 0 : UpTo(3);
    }

    /// Cuts at random, and often twice at one place.
    std::vector<int64_t> DrawGroups() {
        const uint32_t extent = kind_ == Grouping::AlongM ? shape_.m : shape_.k;
        bounds_ = {0, extent};
        while (bounds_.size() <= count_) {
            bounds_.push_back(Chance(3) ? bounds_[random_() % bounds_.size()] : UpTo(extent + 1) - 1);
        }
        std::sort(bounds_.begin(), bounds_.end());
        isCumulative_ = Chance(2);
        std::vector<int64_t> list(count_);
        for (uint32_t group = 0; group < count_; ++group) {
            list[group] = bounds_[group + 1] - (isCumulative_ ? 0 : bounds_[group]);
        }
        return list;
    }

    std::mt19937 random_;
    Grouping kind_;
    Ending ending_;
    testing::Emulation emulation_;
    GemmCoord shape_;
    uint32_t count_ = 1;
    bool transposeA_ = false;
    bool transposeB_ = false;
    bool isCumulative_ = false;
    std::vector<uint32_t> bounds_;
    GemmOptions options_;
};

template <class A, class B = A>
void ExpectRight() {
    constexpr uint32_t kDraws = 36;
    for (uint32_t i = 0; i < kDraws; ++i) {
        const uint32_t seed = i + 12 * kDraws * (BitsOf(kDataTypeOf<A>) * 16 + static_cast<uint32_t>(kDataTypeOf<B>));
        ASSERT_TRUE((Draw<A, B>(seed).Run())) << "seed " << seed;
    }
}

TEST(Composition, Half) { ExpectRight<half>(); }
TEST(Composition, Float) { ExpectRight<float>(); }
TEST(Composition, W8A8) { ExpectRight<int8_t>(); }
#if !CUBEKIT_FOR_950
TEST(Composition, Bfloat16) { ExpectRight<bfloat16_t>(); }
TEST(Composition, W4A4) { ExpectRight<AscendC::int4b_t>(); }
TEST(Composition, W8A16) { ExpectRight<half, int8_t>(); }
TEST(Composition, W4A16) { ExpectRight<bfloat16_t, AscendC::int4b_t>(); }
TEST(Composition, W4A8) { ExpectRight<int8_t, AscendC::int4b_t>(); }
#endif

}  // namespace
}  // namespace cubekit::test
