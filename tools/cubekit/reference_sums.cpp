#include "tools/cubekit/reference_sums.hpp"

#include "tools/cubekit/elements.hpp"

namespace cubekit::tool {
namespace {

/// One group's A or B.
class StoredInput {
public:
    StoredInput(detail::Side side, const Problem& problem, const uint8_t* data, uint32_t group)
        : type_(StorageOf(side, problem).type),
          matrix_(MatrixOf(side, problem.shape, StorageOf(side, problem))),
          first_(group * StorageOf(side, problem).groupStride),
          data_(data) {}

    double operator()(uint32_t row, uint32_t column) const {
        return ElementAt(type_, data_, first_ + matrix_.Offset(row, column));
    }

private:
    DataType type_;
    detail::StridedMatrix matrix_;
    uint64_t first_;
    const uint8_t* data_;
};

std::vector<Sum> SumsOfBias(const Problem& problem, const HostOperands& operands, const Sample& sample) {
    std::vector<Sum> sums(sample.rows.size() * sample.columns.size());
    const uint64_t first = sample.group * problem.groups.biasStride;
    for (size_t i = 0; problem.bias != DataType::None && i < sums.size(); ++i) {
        sums[i].Add(ElementAt(problem.bias, operands.bias, first + sample.columns[i % sample.columns.size()]));
    }
    return sums;
}

}  // namespace

std::vector<Sum> ComputeSums(const Problem& problem, const HostOperands& operands, const Sample& sample) {
    const StoredInput a(detail::Side::A, problem, operands.a, sample.group);
    const StoredInput b(detail::Side::B, problem, operands.b, sample.group);
    std::vector<Sum> sums = SumsOfBias(problem, operands, sample);
    std::vector<double> factors(sample.columns.size());
    for (uint32_t k = sample.firstK; k < sample.endK; ++k) {
        std::transform(sample.columns.begin(), sample.columns.end(), factors.begin(),
                       [&](uint32_t column) { return b(k, column); });
        Sum* sum = sums.data();
        for (const uint32_t row : sample.rows) {
            const double value = a(row, k);
            for (const double factor : factors) {
                (sum++)->Add(value * factor);
            }
        }
    }
    return sums;
}

}  // namespace cubekit::tool
