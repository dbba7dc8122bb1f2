#include "tools/cubekit/attention_verify.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "tools/cubekit/elements.hpp"

namespace cubekit::tool {
namespace {

class AttentionReference {
public:
    AttentionReference(const AttentionProblem& problem, const HostHeads& arrays)
        : problem_(problem), arrays_(arrays), format_(FormatOf(problem.type)), decoded_(1 << 16) {
        for (uint32_t bits = 0; bits < decoded_.size(); ++bits) {
            decoded_[bits] = format_.Decode(bits);
        }
    }

    /// `head` counts the heads of all sequences.
    void Check(uint32_t head, uint32_t query, Verdict& verdict) const {
        const std::vector<Expected> row = RowOf(head, query);
        const uint64_t first = (uint64_t{head} * problem_.q.length + query) * row.size();
        for (uint32_t i = 0; i < row.size(); ++i, ++verdict.checked) {
            const double got = At(arrays_.out, first + i);
            if (std::isfinite(got - row[i].value)) {
                verdict.largestError = std::max(verdict.largestError, std::abs(got - row[i].value));
            }
            if (!IsAcceptable(got, row[i], problem_.type)) {
                verdict.NoteWrong({{head / problem_.q.heads, head % problem_.q.heads, query, i}, got, row[i].value});
            }
        }
    }

private:
    struct Scores {
        std::vector<double> values;
        double error = 0;  ///< The most that float can have moved one.
    };

    double At(const uint8_t* array, uint64_t index) const {
        return decoded_[array[2 * index] | array[2 * index + 1] << 8];
    }

    Scores ScoresOf(uint64_t queryRow, uint64_t firstKeyRow, uint64_t keys) const {
        const uint32_t size = problem_.q.size;
        const double scale = 1 / std::sqrt(size);
        Scores scores;
        for (uint64_t key = firstKeyRow; key < firstKeyRow + keys; ++key) {
            double sum = 0;
            double magnitudes = 0;
            for (uint32_t i = 0; i < size; ++i) {
                const double term = At(arrays_.q, queryRow * size + i) * At(arrays_.k, key * size + i);
                sum += term;
                magnitudes += std::abs(term);
            }
            scores.values.push_back(sum * scale);
            scores.error = std::max(scores.error, (size + 8) * FormatOf(DataType::F32).Rounding() * magnitudes * scale);
        }
        return scores;
    }

    /// A query that sees no key gives zeros.
    std::vector<Expected> RowOf(uint32_t head, uint32_t query) const {
        const int64_t keys = problem_.k.length;
        const int64_t position = keys - problem_.q.length + query;
        const int64_t reach = problem_.mask.window != 0 ? problem_.mask.window : keys + problem_.q.length;
        const int64_t begin = std::max<int64_t>(position - reach + 1, 0);
        const int64_t end = std::min(position + (problem_.mask.isCausal ? 1 : reach), keys);
        const uint32_t size = problem_.v.size;
        if (begin >= end) {
            return std::vector<Expected>(size, {0, 0, 0, false});
        }
        const uint64_t firstKeyRow = head / (problem_.q.heads / problem_.k.heads) * keys + begin;
        const Scores scores = ScoresOf(uint64_t{head} * problem_.q.length + query, firstKeyRow, end - begin);
        const double largest = *std::max_element(scores.values.begin(), scores.values.end());
        // The weights are rounded to the inputs' type for the cube unit. All else is in float.
        const double summing = (static_cast<double>(end - begin) / 16 + 64) * FormatOf(DataType::F32).Rounding();
        const double relative = format_.Rounding() + std::expm1(2 * scores.error) + summing;
        std::vector<double> sums(size);
        std::vector<double> errors(size);
        double total = 0;
        for (size_t key = 0; key < scores.values.size(); ++key) {
            const double weight = std::exp(scores.values[key] - largest);
            const double weightError = weight * relative + std::min(weight, format_.Smallest() / 2);
            total += weight;
            for (uint32_t i = 0; i < size; ++i) {
                const double value = At(arrays_.v, (firstKeyRow + key) * size + i);
                sums[i] += weight * value;
                errors[i] += weightError * std::abs(value);
            }
        }
        std::vector<Expected> row(size);
        for (uint32_t i = 0; i < size; ++i) {
            row[i] = {sums[i] / total, errors[i] / total, errors[i] / total, !std::isfinite(sums[i])};
        }
        return row;
    }

    const AttentionProblem& problem_;
    const HostHeads& arrays_;
    FloatFormat format_;
    std::vector<double> decoded_;  ///< The value of each pattern of 16 bits.
};

}  // namespace

Verdict VerifyAttention(const AttentionProblem& problem, const HostHeads& arrays) {
    constexpr double kMostOperations = 1 << 28;
    constexpr uint64_t kFewestRows = 16;
    const uint32_t heads = problem.q.batch * problem.q.heads;
    const uint64_t rows = uint64_t{heads} * problem.q.length;
    const double share = std::min(kMostOperations / problem.Operations(), 1.0);
    const uint64_t budget = std::max(static_cast<uint64_t>(share * static_cast<double>(rows)), kFewestRows);
    const uint64_t queryCount = std::min<uint64_t>(problem.q.length, std::max(budget / heads, kFewestRows));
    const AttentionReference reference(problem, arrays);
    Verdict verdict;
    verdict.total = rows * problem.v.size;
    for (const uint32_t head : SpreadIndices(heads, std::min<uint64_t>(heads, budget / queryCount))) {
        for (const uint32_t query : SpreadIndices(problem.q.length, queryCount)) {
            reference.Check(head, query, verdict);
        }
    }
    return verdict;
}

}  // namespace cubekit::tool
