// Quantised weights under both methods, with drawn shapes, layouts, tables and groups, against a plain loop in double.
#include "tests/support/graph_case.hpp"
#include "tests/support/matrix_stack.hpp"

namespace cubekit::test::weights {
namespace {

/// Scales or zero points of a type that is drawn too. Every type holds their values exactly.
class Table {
public:
    Table(MatrixShape shape, uint32_t matrices, DataType type, const std::function<float()>& draw)
        : shape_(shape), pitch_(shape.columns + 3), values_(size_t{matrices} * shape.rows * pitch_) {
        std::generate(values_.begin(), values_.end(), draw);
        const auto upload = [&](auto zero) {
            std::vector<decltype(zero)> typed(values_.begin(), values_.end());
            const auto* bytes = reinterpret_cast<const uint8_t*>(typed.data());
            memory_.emplace(std::vector<uint8_t>(bytes, bytes + BytesOf(type, typed.size())));
        };
        type == DataType::F32 ? upload(0.0F) : type == DataType::F16 ? upload(half{}) : upload(bfloat16_t{});
        table = {reinterpret_cast<uint64_t>(memory_->Data()), type, shape.rows, shape.columns, pitch_, matrices,
                 matrices != 1 ? shape.rows * pitch_ : 0};
    }

    double Value(uint32_t group, uint32_t row, uint32_t column) const {
        return values_[group * table.groupStride + row * pitch_ + (shape_.columns == 1 ? 0 : column)];
    }

    WeightTable table;

private:
    MatrixShape shape_;
    uint64_t pitch_;
    std::vector<float> values_;
    std::optional<Gm<uint8_t>> memory_;
};

constexpr const char* kChipNames[] = {CUBEKIT_FOR_950 ? "950PR_9589" : "910B1",
                                      CUBEKIT_FOR_950 ? "950DT_9592" : "910B3"};

enum class Ending : uint8_t { BiasAndRelu, Reduced, Gated };

template <class A, class Q>
class Draw {
    static constexpr uint32_t kPacked = ElementsPerByte(kDataTypeOf<Q>);
    static constexpr uint32_t kStrip = BlockElements(kDataTypeOf<Q>);

public:
    explicit Draw(uint32_t seed)
        : random_(seed),
          splits_(seed % 2 == 0 && !CUBEKIT_FOR_950),
          ending_(static_cast<Ending>(seed / 2 % 3)),
          emulation_(WithoutAutoSync(OnChip(kChipNames[random_() % 2]))) {
        kind_ = splits_ ? (Chance(2) ? Grouping::None : Grouping::AlongM) : static_cast<Grouping>(random_() % 4);
        const bool isAlongK = kind_ == Grouping::AlongK;
        groupSize_ = isAlongK || Chance(3) ? 0 : splits_ ? 32 << UpTo(2) : 16 << UpTo(3);
        transposeA_ = !splits_ && Chance(3);
        transposeB_ = !isAlongK && Chance(2);
        isNz_ = Chance(3);
        const uint32_t multipleN = transposeB_ ? 1 : ending_ == Ending::Gated && isNz_ ? kStrip : kPacked;
        const bool isWide = Chance(4);
        shape_ = {UpTo(Chance(2) || isWide ? 3 : 40), detail::AlignUp(UpTo(isWide ? 1100 : 150), multipleN),
                  detail::AlignUp(UpTo(!isWide && Chance(3) ? 1400 : 300), transposeB_ || splits_ ? kPacked : 1)};
        count_ = kind_ == Grouping::None ? 1 : UpTo(4);
        options_.weightMethod = splits_ ? WeightMethod::SplitActivations : WeightMethod::Dequantise;
        options_.request.tiling.cores = Chance(2) ? UpTo(4) : 0;
        if (!splits_ && Chance(2)) {
            DrawPlan();
        }
    }

    ::testing::AssertionResult Run() {
        const uint32_t wide = shape_.n * (ending_ == Ending::Gated ? 2 : 1);
        const uint32_t results = kind_ == Grouping::Batch || kind_ == Grouping::AlongK ? count_ : 1;
        const uint32_t ofB = kind_ == Grouping::AlongK ? 1 : count_;
        const Stack<A> a({shape_.m, shape_.k}, kind_ == Grouping::Batch && Chance(2) ? count_ : 1, nullptr,
                         transposeA_);
        DrawActivations(a.whole);
        // The groups' matrices lie side by side, so in NZ each starts with a strip.
        const uint32_t apart = detail::AlignUp(wide, kStrip);
        StoredMatrix<Q> q({shape_.k, (ofB - 1) * apart + wide}, transposeB_, SlackOf(ofB, apart, wide),
                          isNz_ ? kStrip : 0);
        q.Randomise(random_);
        MatrixView<Q> b = q.View();
        b.shape.columns = wide;
        b = Strided(b, ofB, !transposeB_ ? (isNz_ ? apart * b.pitch : apart) : apart * (isNz_ ? kStrip : b.pitch));

        const MatrixShape tableShape = groupSize_ != 0 ? MatrixShape{detail::CeilDiv(shape_.k, groupSize_), wide}
                                                       : MatrixShape{1, Chance(3) ? 1 : wide};
        const bool areNarrow = Chance(2);
        const DataType narrow = std::is_same_v<A, bfloat16_t> && CUBEKIT_FOR_950 ? DataType::BF16 : DataType::F16;
        const auto type = [&] { return areNarrow ? narrow : static_cast<DataType>(UpTo(3)); };
        const Table scales(tableShape, Chance(3) ? 1 : count_, type(), [&] { return Signed(255) / 65536; });
        const Table zeros(tableShape, Chance(3) ? 1 : count_, type(), [&] { return Signed(kPacked == 2 ? 8 : 100); });
        const bool hasZeros = Chance(2);
        const MatrixView<Scaled<Q>> weights{b, {scales.table, hasZeros ? zeros.table : WeightTable{}, groupSize_}};
        const Stack<float> bias({1, wide}, count_, &random_);
        const Stack<float> c({shape_.m, shape_.n}, results, nullptr);
        const Gm<float> largest(1);
        const Gm<int64_t> list(DrawGroups());
        if (kind_ == Grouping::AlongM || kind_ == Grouping::AlongK) {
            options_.groups = {kind_, count_, reinterpret_cast<uint64_t>(list.Data())};
        }

        const Device device;
        KernelChoice choice;
        options_.choice = &choice;
        const auto run = [&](const auto& graph) { return Gemm(device, a.View(), weights, graph, options_); };
        const auto x = Acc{} + PerColumn(bias.View());
        const Status status =
            ending_ == Ending::BiasAndRelu ? run(Store(c.View(), Relu(x)))
            : ending_ == Ending::Reduced
                ? run(ReduceAll(Reduction::Max, MatrixView<float>{largest.Data(), {1, 1}}, Store(c.View(), x)))
                : run(Store(c.View(), FirstHalf(x) - SecondHalf(x)));
        if (!status || !emulation_.Findings().empty() || choice.method != options_.weightMethod) {
            return ::testing::AssertionFailure()
                   << ToString(status) << ::testing::PrintToString(emulation_.Findings()) << ToString(choice.plan);
        }

        // Each element with the bound that docs/quantised.md states for it.
        const auto product = [&](uint32_t group, uint32_t row, uint32_t column) {
            const bool isAlongK = kind_ == Grouping::AlongK;
            std::pair<double, double> result{bias.Value(group, 0, column), 1e-6};
            for (uint32_t i = isAlongK ? bounds_[group] : 0; i < (isAlongK ? bounds_[group + 1] : shape_.k); ++i) {
                const uint32_t tableRow = groupSize_ != 0 ? i / groupSize_ : 0;
                const double scale = scales.Value(group, tableRow, column);
                const double stored = q.Value(i, (ofB == 1 ? 0 : group * apart) + column);
                const double weight = (stored - (hasZeros ? zeros.Value(group, tableRow, column) : 0)) * scale;
                const double value = a.Value(group, row, i);
                result.first += value * weight;
                result.second += splits_
                                     ? std::abs(stored * scale) * (kSplitError * kLargest + 0x1p-10 * std::abs(value))
                                     : std::abs(value * weight) * (std::is_same_v<A, bfloat16_t> ? 0x1p-8 : 0x1p-11);
                result.second += 0x1p-20 * std::abs(value * weight);
            }
            return result;
        };
        float highest = -std::numeric_limits<float>::infinity();
        for (uint32_t stacked = 0; stacked < results * shape_.m; ++stacked) {
            const uint32_t row = stacked % shape_.m;
            const auto owner =
                static_cast<uint32_t>(std::upper_bound(bounds_.begin(), bounds_.end(), row) - bounds_.begin() - 1);
            const uint32_t group = kind_ == Grouping::AlongM ? owner : stacked / shape_.m;
            for (uint32_t column = 0; column < shape_.n; ++column) {
                const float got = c.whole.At(stacked, column);
                if (group == count_) {  // Past the last group, the junk is still there.
                    if (!std::isnan(got)) {
                        return ::testing::AssertionFailure() << "row " << row << " was written";
                    }
                    continue;
                }
                auto [expected, bound] = product(group, row, column);
                if (ending_ == Ending::Gated) {
                    const auto [second, more] = product(group, row, shape_.n + column);
                    expected -= second;
                    bound += more;
                }
                expected = ending_ == Ending::BiasAndRelu ? std::max(expected, 0.0) : expected;
                highest = std::max(highest, got);
                if (!(std::abs(got - expected) <= bound)) {
                    return ::testing::AssertionFailure()
                           << "[" << stacked << "][" << column << "] is " << got << ", not " << expected << " within "
                           << bound << " in " << ToString(choice.plan);
                }
            }
        }
        return ::testing::AssertionResult(c.whole.IsSlackIntact() &&
                                          (ending_ != Ending::Reduced || largest[0] == highest))
               << "it wrote between rows, or reduced wrongly";
    }

private:
    static constexpr double kLargest = std::is_integral_v<A> ? 128 : 4;
    static constexpr double kSplitError = kPacked == 2 ? 0x1p-11 : 0x1p-15;

    bool Chance(uint32_t oneIn) { return random_() % oneIn == 0; }
    uint32_t UpTo(uint32_t most) { return 1 + static_cast<uint32_t>(random_() % most); }
    float Signed(uint32_t most) { return static_cast<float>(UpTo(2 * most + 1)) - static_cast<float>(most + 1); }

    /// A pitch of packed elements is even.
    uint32_t SlackOf(uint32_t matrices, uint32_t apart, uint32_t wide) const {
        return 2 + (transposeB_ ? shape_.k : (matrices - 1) * apart + wide) % 2;
    }

    void DrawActivations(const StoredMatrix<A>& a) {
        for (uint32_t row = 0; row < a.View().shape.rows; ++row) {
            const bool isZero = Chance(10);
            for (uint32_t column = 0; column < a.View().shape.columns; ++column) {
                const float value = std::is_integral_v<A> ? static_cast<float>(UpTo(256)) - 129 : Signed(4000) / 1000;
                a.At(row, column) = static_cast<A>(isZero ? 0.0F : value);
            }
        }
    }

    void DrawPlan() {
        Schedule& schedule = options_.request.schedule.emplace();
        Tiling& t = options_.request.tiling;
        Switches& switches = options_.request.switches.emplace();
        switches.unitFlag = Chance(2);
        switches.kReorder = Chance(2);
        schedule.split = static_cast<KSplit>(random_() % 3);
        schedule.prefetches = !Chance(4);
        schedule.vectorStores = ending_ == Ending::BiasAndRelu && Chance(3);
        // A panel may start inside a group of scales.
        t.base = {16, isNz_ && !transposeB_ ? kStrip : 16 * UpTo(4), isNz_ && transposeB_ ? kStrip : 16 * UpTo(3)};
        t.stepKb = UpTo(3);
        t.stepKa = t.stepKb * UpTo(2);
        t.depthB1 = t.stepKb * UpTo(2);
        t.dbL0C = CUBEKIT_FOR_950 ? UpTo(2) : 0;
    }

    /// Cuts at random, and often twice at one place. Some rows may lie past the last group.
    std::vector<int64_t> DrawGroups() {
        const uint32_t extent = kind_ == Grouping::AlongM ? shape_.m : shape_.k;
        bounds_ = {0, Chance(4) ? UpTo(extent) : extent};
        while (bounds_.size() <= count_) {
            bounds_.push_back(Chance(3) ? bounds_[random_() % bounds_.size()] : UpTo(extent + 1) - 1);
        }
        std::sort(bounds_.begin(), bounds_.end());
        std::vector<int64_t> list(count_);
        for (uint32_t group = 0; group < count_; ++group) {
            list[group] = bounds_[group + 1] - bounds_[group];
        }
        return list;
    }

    std::mt19937 random_;
    bool splits_;
    Ending ending_;
    testing::Emulation emulation_;
    Grouping kind_;
    GemmCoord shape_;
    uint32_t count_;
    uint32_t groupSize_;
    bool transposeA_;
    bool transposeB_;
    bool isNz_;
    std::vector<uint32_t> bounds_;
    GemmOptions options_;
};

template <class A, class Q>
void ExpectRight(uint32_t firstSeed) {
    constexpr uint32_t kDraws = CUBEKIT_FOR_950 ? 12 : 18;
    for (uint32_t seed = firstSeed; seed < firstSeed + kDraws; ++seed) {
        EXPECT_TRUE((Draw<A, Q>(seed).Run())) << "seed " << seed;
    }
}

TEST(WeightProperties, HalfByInt4) { ExpectRight<half, AscendC::int4b_t>(1000); }
TEST(WeightProperties, HalfByInt8) { ExpectRight<half, int8_t>(2000); }
TEST(WeightProperties, Bfloat16ByInt4) { ExpectRight<bfloat16_t, AscendC::int4b_t>(3000); }
TEST(WeightProperties, Bfloat16ByInt8) { ExpectRight<bfloat16_t, int8_t>(4000); }
TEST(WeightProperties, Int8ByInt4) { ExpectRight<int8_t, AscendC::int4b_t>(5000); }

}  // namespace
}  // namespace cubekit::test::weights
