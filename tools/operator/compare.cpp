#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <iterator>

#include "cubekit/emu/compute/float_bits.hpp"
#include "cubekit/emu/compute/small_floats.hpp"
#include "cubekit_operator_folder.h"
#include "tools/operator/refuse.hpp"
#include "tools/operator/types.hpp"

namespace cubekit::testing {
namespace {

/// It holds every 64-bit integer exactly.
using Number = long double;

template <class T, class Convert = Number (*)(T)>
std::vector<Number> Widened(
    const Array& array, Convert convert = [](T value) { return static_cast<Number>(value); }) {
    const std::vector<T> values = array.Values<T>();
    std::vector<Number> numbers(values.size());
    std::transform(values.begin(), values.end(), numbers.begin(), convert);
    return numbers;
}

std::vector<Number> NumbersOf(const Array& array) {
    if (const folder::ElementType* row = folder::FindElementType(array.type); row != nullptr && row->smallFloat) {
        return Widened<uint8_t>(array, [&](uint8_t bits) { return detail::emu::SmallToFloat(bits, *row->smallFloat); });
    }
    switch (array.type) {
        case ge::DT_COMPLEX32:
        case ge::DT_FLOAT16: return Widened<uint16_t>(array, detail::emu::HalfToFloat);
        case ge::DT_BF16: return Widened<uint16_t>(array, detail::emu::BfloatToFloat);
        case ge::DT_FLOAT:
        case ge::DT_COMPLEX64: return Widened<float>(array);
        case ge::DT_DOUBLE: return Widened<double>(array);
        case ge::DT_INT4: return Widened<uint8_t>(array, [](uint8_t bits) { return ((bits & 15) ^ 8) - 8; });
        case ge::DT_INT8: return Widened<int8_t>(array);
        case ge::DT_INT16: return Widened<int16_t>(array);
        case ge::DT_INT32: return Widened<int32_t>(array);
        case ge::DT_INT64: return Widened<int64_t>(array);
        case ge::DT_BOOL:
        case ge::DT_UINT1:
        case ge::DT_UINT8: return Widened<uint8_t>(array);
        case ge::DT_UINT16: return Widened<uint16_t>(array);
        case ge::DT_UINT32: return Widened<uint32_t>(array);
        case ge::DT_UINT64: return Widened<uint64_t>(array);
        default: folder::Refuse("arrays of {} cannot be compared", folder::NameOf(array.type));
    }
}

double RelativeToleranceOf(ge::DataType type) {
    switch (type) {
        case ge::DT_FLOAT8_E5M2: return 0x1p-2;
        case ge::DT_FLOAT8_E4M3FN:
        case ge::DT_HIFLOAT8: return 0x1p-3;
        case ge::DT_COMPLEX32:
        case ge::DT_FLOAT16: return 0x1p-9;
        case ge::DT_BF16: return 0x1p-6;
        case ge::DT_FLOAT:
        case ge::DT_COMPLEX64:
        case ge::DT_DOUBLE: return 1e-4;
        default: return 0;
    }
}

bool IsComplex(const Array& array) { return array.type == ge::DT_COMPLEX64 || array.type == ge::DT_COMPLEX32; }

/// Of the finite values other than 0.
Number MedianSize(const std::vector<Number>& values) {
    std::vector<Number> sizes;
    for (const Number value : values) {
        if (std::isfinite(value) && value != 0) {
            sizes.push_back(std::abs(value));
        }
    }
    const auto middle = sizes.begin() + static_cast<std::ptrdiff_t>(sizes.size() / 2);
    std::nth_element(sizes.begin(), middle, sizes.end());
    return sizes.empty() ? 0 : *middle;
}

Extents WithoutOnes(Extents shape) {
    shape.erase(std::remove(shape.begin(), shape.end(), 1), shape.end());
    return shape;
}

Extents IndexOf(size_t place, const Extents& shape) {
    Extents index(shape.size());
    for (size_t axis = shape.size(); axis-- != 0; place /= static_cast<size_t>(shape[axis])) {
        index[axis] = static_cast<int64_t>(place) % shape[axis];
    }
    return index;
}

}  // namespace

Comparison Compare(const Array& got, const Array& expected, const Tolerance& tolerance) {
    if (IsComplex(got) != IsComplex(expected)) {
        folder::Refuse("a result of {} cannot be compared with {}", folder::NameOf(got.type),
                       folder::NameOf(expected.type));
    }
    const std::vector<Number> values = NumbersOf(got);
    const std::vector<Number> wanted = NumbersOf(expected);
    Comparison result;
    result.checked = values.size();
    if (WithoutOnes(got.shape) != WithoutOnes(expected.shape) || values.size() != wanted.size()) {
        result.wrong = std::max(values.size(), wanted.size());
        result.mismatch = fmt::format("its shape is ({}), and should be ({})", fmt::join(got.shape, ", "),
                                      fmt::join(expected.shape, ", "));
        return result;
    }
    const double relative = tolerance.relative.value_or(RelativeToleranceOf(got.type));
    // Below its smallest normal number, a half has steps of one size.
    const Number least = got.type == ge::DT_FLOAT16 ? 0x1p-24 : 0;
    const Number absolute = tolerance.absolute ? *tolerance.absolute : std::max(relative * MedianSize(wanted), least);
    for (size_t i = 0; i < values.size(); ++i) {
        if (values[i] == wanted[i] || (std::isnan(values[i]) && std::isnan(wanted[i]))) {
            continue;
        }
        const Number error = std::abs(values[i] - wanted[i]);
        result.largestError = std::fmax(result.largestError, static_cast<double>(error));
        if (!(std::isfinite(error) && error <= absolute + relative * std::abs(wanted[i])) && result.wrong++ == 0) {
            result.mismatch = fmt::format("[{}] is {:.9g}, and should be {:.9g}",
                                          fmt::join(IndexOf(i / (IsComplex(got) ? 2 : 1), got.shape), ", "),
                                          static_cast<double>(values[i]), static_cast<double>(wanted[i]));
        }
    }
    return result;
}

}  // namespace cubekit::testing
