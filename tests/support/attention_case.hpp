// One request for attention with seeded operands, and its comparison with a plain reference in double.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <random>
#include <vector>

#include "cubekit/host/attention.hpp"
#include "tests/support/kernel_test.hpp"

namespace cubekit::test::attention {

using Kind = SequenceLengths::Kind;

struct Case {
    std::vector<int32_t> queries;  ///< Of each sequence. Under Kind::Full they are all the same.
    std::vector<int32_t> keys;
    uint32_t heads = 1;
    uint32_t keyHeads = 1;
    uint32_t size = 64;
    uint32_t valueSize = 0;  ///< 0 means `size`.
    Kind queryKind = Kind::Padded;
    Kind keyKind = Kind::Padded;
    GroupList lists = GroupList::Sizes;
    uint32_t pageKeys = 0;  ///< 0 for no pages.
    bool isTokenMajor = false;
    uint32_t gap = 0;     ///< Elements after each token.
    float amplitude = 1;  ///< Of Q and K.
    AttentionOptions options{};
    const char* chip = CUBEKIT_FOR_950 ? "950PR_9589" : "Ascend910B1";
    uint32_t threads = 1;
    uint32_t seed = 1;
};

/// What a modifier makes of a score, given the sequence, the head, the query's position and the key.
using Modified = std::function<double(double, uint32_t, uint32_t, int64_t, uint32_t)>;

/// Whatever the kernel must not read is NaN, and so is the output at first.
template <class T>
class Trial {
public:
    explicit Trial(const Case& c)
        : case_(c),
          emulation_(SettingsOf(c)),
          random_(c.seed),
          pages_(ShuffledPages()),
          q_(Make(QueryShape(c.size))),
          k_(Make(KeyShape(c.size))),
          v_(Make(KeyShape(c.valueSize != 0 ? c.valueSize : c.size))),
          out_(Make(QueryShape(v_.view.shape.size))),
          queryList_(List(c.queries)),
          keyList_(List(c.keys)),
          table_(pages_) {
        for (uint32_t s = 0; s < Sequences(); ++s) {
            Draw(q_, s, c.queries[s], c.amplitude);
            Draw(k_, s, c.keys[s], c.amplitude);
            Draw(v_, s, c.keys[s], 1);
        }
    }

    AttentionOptions Options() const {
        const auto lengths = [&](Kind kind, const Gm<int32_t>& list) {
            const MatrixView<const int32_t> view{list.Data(), {1, Sequences()}};
            return kind == Kind::Full     ? SequenceLengths{}
                   : kind == Kind::Padded ? PaddedLengths(view, case_.lists)
                                          : PackedLengths(view, case_.lists);
        };
        AttentionOptions options = case_.options;
        options.queryLengths = lengths(case_.queryKind, queryList_);
        options.keyLengths = lengths(case_.keyKind, keyList_);
        if (case_.pageKeys != 0) {
            options.pageTable = PagesIn(MatrixView<int32_t>{table_.Data(), {Sequences(), TableColumns()}});
        }
        return options;
    }

    PlannedAttention Planned() const {
        return PlanAttention(DescribeAttention(q_.view, k_.view, v_.view, out_.view, Options()), device_.GetChip(),
                             case_.options.tiling);
    }

    template <class Modifier = PlainScores>
    Status Launch(const Modifier& modifier = {}) {
        return Attention(device_, q_.view, k_.view, v_.view, out_.view, Options(), modifier);
    }

    /// The results are within the rounding of P and of the output, and nothing else was written.
    void ExpectRight(const Modified& modified = nullptr) {
        EXPECT_THAT(emulation_.TakeFindings(), IsEmpty());
        const double tolerance = std::is_same_v<T, half> ? 0x1P-10 : 0x1P-7;
        size_t written = 0;
        for (uint32_t s = 0; s < Sequences(); ++s) {
            for (uint32_t head = 0; head < case_.heads; ++head) {
                for (int32_t query = 0; query < case_.queries[s]; ++query) {
                    const std::vector<double> expected = Reference(s, head, query, modified);
                    const T* row = out_.view.data + Offset(out_, s, head, query);
                    for (size_t i = 0; i < expected.size(); ++i, ++written) {
                        if (!(std::abs(static_cast<float>(row[i]) - expected[i]) <=
                              (expected[i] != 0 ? tolerance : 0))) {
                            FAIL() << "sequence " << s << ", head " << head << ", query " << query << ", element " << i
                                   << " is " << static_cast<float>(row[i]) << " and not " << expected[i];
                        }
                    }
                }
            }
        }
        const std::vector<float> all = Output();
        EXPECT_EQ(std::count_if(all.begin(), all.end(), [](float x) { return !std::isnan(x); }), written);
    }

    std::vector<float> Output() const { return out_.memory.template Values<float>(); }
    std::vector<Finding> TakeFindings() { return emulation_.TakeFindings(); }
    void DropSync(const testing::InstructionFilter& drops) { emulation_.DropSync(drops); }
    const Gm<int32_t>& QueryList() const { return queryList_; }
    const Gm<int32_t>& KeyList() const { return keyList_; }
    const Gm<int32_t>& Table() const { return table_; }

private:
    struct Operand {
        Gm<T> memory;
        HeadsView<T> view;
        std::vector<double> values;  ///< As in memory.
    };

    static testing::Settings SettingsOf(const Case& c) {
        testing::Settings settings = WithoutAutoSync(Strict(OnChip(c.chip)));
        settings.threads = c.threads;
        return settings;
    }

    static uint32_t Longest(const std::vector<int32_t>& lengths) {
        return static_cast<uint32_t>(*std::max_element(lengths.begin(), lengths.end()));
    }

    uint32_t Sequences() const { return static_cast<uint32_t>(case_.queries.size()); }
    uint32_t TableColumns() const { return detail::CeilDiv(Longest(case_.keys), case_.pageKeys); }

    /// The entries that a sequence does not need are -1.
    std::vector<int32_t> ShuffledPages() {
        std::vector<int32_t> pages(case_.pageKeys != 0 ? Sequences() * TableColumns() : 0);
        std::iota(pages.begin(), pages.end(), 0);
        std::shuffle(pages.begin(), pages.end(), random_);
        for (size_t i = 0; i < pages.size(); ++i) {
            const bool isUsed =
                i % TableColumns() * case_.pageKeys < static_cast<size_t>(case_.keys[i / TableColumns()]);
            pages[i] = isUsed ? pages[i] : -1;
        }
        return pages;
    }

    HeadsShape ShapeOf(Kind kind, const std::vector<int32_t>& lengths, uint32_t heads, uint32_t size) const {
        constexpr int32_t kUnused = 2;  // Packed tokens need not fill their operand.
        const auto tokens = static_cast<uint32_t>(std::accumulate(lengths.begin(), lengths.end(), kUnused));
        return kind == Kind::Packed ? HeadsShape{1, heads, tokens, size}
                                    : HeadsShape{Sequences(), heads, Longest(lengths), size};
    }

    HeadsShape QueryShape(uint32_t size) const { return ShapeOf(case_.queryKind, case_.queries, case_.heads, size); }

    HeadsShape KeyShape(uint32_t size) const {
        return case_.pageKeys != 0
                   ? HeadsShape{static_cast<uint32_t>(pages_.size()), case_.keyHeads, case_.pageKeys, size}
                   : ShapeOf(case_.keyKind, case_.keys, case_.keyHeads, size);
    }

    Operand Make(HeadsShape shape) const {
        const uint64_t token = (case_.isTokenMajor ? shape.heads : 1) * shape.size + case_.gap;
        const uint64_t tokens = token * shape.length;
        const HeadsStrides strides = case_.isTokenMajor ? HeadsStrides{tokens, shape.size, token}
                                                        : HeadsStrides{tokens * shape.heads, tokens, token};
        const size_t count = strides.batch * shape.batch;
        Gm<T> memory(count, static_cast<T>(NAN));
        T* data = memory.Data();
        return {std::move(memory), {data, shape, strides}, std::vector<double>(count)};
    }

    std::vector<int32_t> List(std::vector<int32_t> lengths) const {
        if (case_.lists == GroupList::Ends) {
            std::partial_sum(lengths.begin(), lengths.end(), lengths.begin());
        }
        return lengths;
    }

    size_t Offset(const Operand& operand, uint32_t sequence, uint32_t head, int32_t token) const {
        const bool isOfKeys = &operand == &k_ || &operand == &v_;
        const std::vector<int32_t>& lengths = isOfKeys ? case_.keys : case_.queries;
        size_t entry = sequence;
        auto at = static_cast<size_t>(token);
        if (isOfKeys && case_.pageKeys != 0) {
            entry = static_cast<size_t>(pages_[sequence * (pages_.size() / Sequences()) + at / case_.pageKeys]);
            at %= case_.pageKeys;
        } else if ((isOfKeys ? case_.keyKind : case_.queryKind) == Kind::Packed) {
            entry = 0;
            at += static_cast<size_t>(std::accumulate(lengths.data(), lengths.data() + sequence, 0));
        }
        const HeadsStrides& strides = operand.view.strides;
        return entry * strides.batch + head * strides.head + at * strides.token;
    }

    void Draw(Operand& operand, uint32_t sequence, int32_t tokens, float amplitude) {
        for (uint32_t head = 0; head < operand.view.shape.heads; ++head) {
            for (int32_t token = 0; token < tokens; ++token) {
                const size_t first = Offset(operand, sequence, head, token);
                for (size_t i = first; i < first + operand.view.shape.size; ++i) {
                    const auto value = static_cast<T>(amplitude * (static_cast<float>(random_() % 2001) / 1000 - 1));
                    operand.view.data[i] = value;
                    operand.values[i] = static_cast<float>(value);
                }
            }
        }
    }

    std::vector<double> Reference(uint32_t s, uint32_t head, int32_t query, const Modified& modified) const {
        const AttentionMask mask = case_.options.mask;
        const uint32_t keyHead = head / (case_.heads / case_.keyHeads);
        const int64_t position = query + case_.keys[s] - case_.queries[s];
        const double scale = case_.options.scale ? *case_.options.scale : 1 / std::sqrt(case_.size);
        const double* q = q_.values.data() + Offset(q_, s, head, query);
        std::vector<std::pair<double, int32_t>> scores;
        for (int32_t key = 0; key < case_.keys[s]; ++key) {
            if ((!mask.isCausal || key <= position) && (mask.window == 0 || std::abs(key - position) < mask.window)) {
                const double score =
                    scale * std::inner_product(q, q + case_.size, k_.values.data() + Offset(k_, s, keyHead, key), 0.0);
                scores.emplace_back(modified ? modified(score, s, head, position, static_cast<uint32_t>(key)) : score,
                                    key);
            }
        }
        const double max = scores.empty() ? 0 : std::max_element(scores.begin(), scores.end())->first;
        double sum = 0;
        for (auto& score : scores) {
            sum += score.first = std::exp(score.first - max);
        }
        std::vector<double> result(v_.view.shape.size);
        for (const auto& [weight, key] : scores) {
            const double* v = v_.values.data() + Offset(v_, s, keyHead, key);
            const double share = weight / sum;
            for (double *to = result.data(), *end = to + result.size(); to != end; ++to, ++v) {
                *to += share * *v;
            }
        }
        return result;
    }

    Case case_;
    testing::Emulation emulation_;
    Device device_;
    std::minstd_rand random_;
    std::vector<int32_t> pages_;
    Operand q_;
    Operand k_;
    Operand v_;
    Operand out_;
    Gm<int32_t> queryList_;
    Gm<int32_t> keyList_;
    Gm<int32_t> table_;
};

template <class T = half>
void ExpectRight(const Case& c) {
    Trial<T> trial(c);
    const Status status = trial.Launch();
    EXPECT_TRUE(status) << detail::StatusText(status).Get();
    trial.ExpectRight();
}

}  // namespace cubekit::test::attention
