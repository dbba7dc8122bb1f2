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

using Number = detail::ExactNumber;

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

DataType ToleranceTypeOf(ge::DataType type) {
    switch (type) {
        case ge::DT_COMPLEX32:
        case ge::DT_FLOAT16: return DataType::F16;
        case ge::DT_BF16: return DataType::BF16;
        case ge::DT_FLOAT:
        case ge::DT_COMPLEX64:
        case ge::DT_DOUBLE: return DataType::F32;
        default: return folder::FindElementType(type)->smallFloat.value_or(DataType::I64);
    }
}

bool IsComplex(const Array& array) { return array.type == ge::DT_COMPLEX64 || array.type == ge::DT_COMPLEX32; }

Extents WithoutOnes(Extents shape) {
    shape.erase(std::remove(shape.begin(), shape.end(), 1), shape.end());
    return shape;
}

}  // namespace

Comparison Compare(const Array& got, const Array& expected, const Tolerance& tolerance, std::optional<TileShape> tile) {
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
        result.largestError = HUGE_VAL;
        result.mismatch = fmt::format("its shape is ({}), and should be ({})", fmt::join(got.shape, ", "),
                                      fmt::join(expected.shape, ", "));
        return result;
    }
    for (size_t i = 0; i < values.size(); ++i) {
        const bool isNanAlone = std::isnan(values[i]) != std::isnan(wanted[i]);
        result.largestError = std::fmax(result.largestError,
                                        isNanAlone ? HUGE_VAL : static_cast<double>(std::abs(values[i] - wanted[i])));
    }
    result.details = detail::MismatchOf(values, wanted, ToleranceTypeOf(got.type), got.shape, tolerance, tile);
    if (result.details) {
        Mismatch& first = *result.details;
        result.wrong = first.wrong;
        result.mismatch = fmt::format("[{}] is {:.9g}, and should be {:.9g}", fmt::join(first.index, ", "), first.got,
                                      first.expected);
        if (const uint64_t bytes = folder::FindElementType(got.type)->hostBytes; got.address != nullptr) {
            detail::NameWriter(first, WriteLog::Current(),
                               got.address + detail::PlaceOf(first.index, got.shape) * bytes, bytes);
        }
    }
    return result;
}

}  // namespace cubekit::testing
