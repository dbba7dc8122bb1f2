// The values of the operations on registers that sum or count across lanes. `active` holds the lanes that take part.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

#include "cubekit/emu/compute/register_numbers.hpp"

namespace cubekit::detail::emu {

/// Results lie densely from the first lane on. The extreme of a whole register is followed by its index.
class RegisterReduction {
public:
    RegisterReduction(const RegisterOperation& op, const ByteSet& active)
        : op_(op), active_(active), width_(op.type.Width()), count_(op.type.Count()), group_(op.groupBytes / width_) {}

    void Run(const HostKernels& kernels, const uint8_t* src, bool saturates, uint8_t* dst) {
        IsFloating(op_.type.type) ? RunOnFloats(kernels, src, saturates, dst) : RunOnIntegers(src, dst);
        if (op_.op != RegisterOp::SumOf && group_ == count_) {
            std::memcpy(dst + op_.type.ElementBytes(), &index_, op_.type.ElementBytes());
        }
    }

private:
    bool IsActive(uint32_t lane) const { return active_.Has(lane * width_); }

    void RunOnFloats(const HostKernels& kernels, const uint8_t* src, bool saturates, uint8_t* dst) {
        const DataType type = op_.type.type;
        FloatLanes values;
        values.Decode(kernels, type, src, count_);
        if (op_.op == RegisterOp::SumOf) {
            SumAsTree(values, saturates);
        } else {
            const float sign = op_.op == RegisterOp::MaxOf ? 1 : -1;
            for (uint32_t first = 0; first < count_; first += group_) {
                values[first / group_] = sign * Largest(first, -std::numeric_limits<float>::infinity(),
                                                        [&](uint32_t lane) { return sign * values[lane]; });
            }
        }
        std::fill(values.values + count_ / group_, values.values + count_, 0.0F);
        values.Encode(kernels, type, dst, count_, saturates);
    }

    /// Each addition is rounded to the type.
    void SumAsTree(FloatLanes& values, bool saturates) const {
        const DataType type = op_.type.type;
        for (uint32_t lane = 0; lane < count_; ++lane) {
            values[lane] = IsActive(lane) ? values[lane] : 0;
        }
        for (size_t left = count_ / 2; left >= count_ / group_; left /= 2) {
            for (size_t i = 0; i < left; ++i) {
                const float sum = values[2 * i] + values[2 * i + 1];
                values[i] =
                    type == DataType::F32 ? sum : HalfToFloat(FloatToHalf(saturates ? Saturate(sum, type) : sum));
            }
        }
    }

    void RunOnIntegers(const uint8_t* src, uint8_t* dst) {
        const DataType type = op_.type.type;
        IntegerLanes values;
        values.Decode(type, src, count_);
        // After an exclusive or with this, the wanted value is the largest, and the type's worst value is 0.
        const uint64_t all = ~uint64_t{0} >> (64 - BitsOf(type));
        const uint64_t flip =
            (KindOf(type) == NumberKind::Signed ? all / 2 + 1 : 0) ^ (op_.op == RegisterOp::MinOf ? all : 0);
        for (uint32_t first = 0; first < count_; first += group_) {
            uint64_t result = 0;
            if (op_.op == RegisterOp::SumOf) {
                for (uint32_t lane = first; lane < first + group_; ++lane) {
                    result += IsActive(lane) ? values[lane] : 0;
                }
            } else {
                result = flip ^ Largest(first, uint64_t{0}, [&](uint32_t lane) { return (values[lane] & all) ^ flip; });
            }
            values[first / group_] = result;
        }
        std::memset(dst, 0, size_t{op_.resultType.planes} * kRegisterBytes);
        values.Encode(op_.resultType.type, dst, count_ / group_);
    }

    /// Of the group from lane `first`. Notes the first lane that holds it.
    template <class Value, class ValueOf>
    Value Largest(uint32_t first, Value least, const ValueOf& valueOf) {
        Value best = least;
        for (uint32_t lane = first; lane < first + group_; ++lane) {
            const Value larger = IsActive(lane) ? Larger(best, valueOf(lane)) : best;
            if (std::memcmp(&larger, &best, sizeof best) != 0) {  // NOLINT(bugprone-suspicious-memory-comparison)
                best = larger;
                index_ = lane;
            }
        }
        return best;
    }

    const RegisterOperation& op_;
    ByteSet active_;
    uint32_t width_;
    uint32_t count_;
    uint32_t group_;
    uint64_t index_ = 0;
};

/// Each lane gets the number of active lanes before it.
inline void CountActiveLanes(LaneType type, const ByteSet& active, uint8_t* dst) {
    IntegerLanes counts;
    uint64_t count = 0;
    for (uint32_t lane = 0; lane < type.Count(); ++lane) {
        counts[lane] = count;
        count += active.Bits(lane * type.Width(), 1);
    }
    counts.Encode(type.type, dst, type.Count());
}

/// Adds to 128 counts of 16 bits. They are for the lower or the upper half of the values that a byte can have.
inline void AddToHistogram(const RegisterOperation& op, const ByteSet& active, uint8_t* dst) {
    constexpr size_t kBins = kRegisterBytes / sizeof(uint16_t);
    uint32_t counts[2 * kBins] = {};
    for (uint32_t lane = 0; lane < kRegisterBytes; ++lane) {
        counts[op.a->bytes[lane]] += active.Bits(lane, 1);
    }
    for (size_t value = 1; value < 2 * kBins && op.op == RegisterOp::CumulativeHistogram; ++value) {
        counts[value] += counts[value - 1];
    }
    for (size_t bin = 0; bin < kBins; ++bin) {
        const uint32_t sum = LoadBits<uint16_t>(op.dst->bytes + 2 * bin) + counts[op.slot * kBins + bin];
        StoreBits(dst + 2 * bin, static_cast<uint16_t>(sum));
    }
}

}  // namespace cubekit::detail::emu
