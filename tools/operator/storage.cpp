#include "tools/operator/storage.hpp"

#include <algorithm>
#include <cstring>

#include "cubekit/base/integer.hpp"
#include "tools/operator/refuse.hpp"
#include "tools/operator/types.hpp"

namespace cubekit::folder {
namespace {

using testing::Array;
using testing::Extents;

constexpr int64_t kRows = 16;

/// The columns of a fractal fill 32 bytes.
int64_t ColumnsOf(ge::DataType type) { return 256 / detail::op::RowOf(type).bits; }

/// Elements of fewer than 8 bits share bytes on the device, the first in the lowest bits.
bool IsPacked(ge::DataType type) { return detail::op::RowOf(type).bits < 8; }

/// Calls `visit(place on the host, place in storage)` for each element.
template <class Visit>
void ForEachElement(const Extents& shape, ge::DataType type, ge::Format format, const Visit& visit) {
    const Extents stored = StorageExtents(shape, type, format);
    const int64_t count = CountOf(shape);
    for (int64_t i = 0; i < count; ++i) {
        int64_t place = i;
        if (format == ge::FORMAT_FRACTAL_NZ) {
            const int64_t rows = shape.end()[-2];
            const int64_t column = i % shape.back();
            const int64_t matrix = i / shape.back() / rows;
            const int64_t strip = matrix * stored.end()[-4] + column / stored.back();
            place =
                (strip * stored.end()[-3] * kRows + i / shape.back() % rows) * stored.back() + column % stored.back();
        }
        visit(static_cast<size_t>(i), static_cast<size_t>(place));
    }
}

}  // namespace

bool CanStore(ge::DataType type, ge::Format format) {
    const std::string name = ge::GetFormatName(format);
    const bool isRowMajor = name.find_first_not_of("NCDHWL") == std::string::npos;
    return FindElementType(type) != nullptr && (isRowMajor || format == ge::FORMAT_FRACTAL_NZ);
}

Extents StorageExtents(const Extents& shape, ge::DataType type, ge::Format format) {
    if (format != ge::FORMAT_FRACTAL_NZ || CountOf(shape) < 0) {
        return shape;
    }
    if (shape.size() < 2) {
        Refuse("a tensor in FRACTAL_NZ needs two axes or more, and one has the shape ({})", fmt::join(shape, ", "));
    }
    Extents stored(shape.begin(), shape.end() - 2);
    const int64_t columns = ColumnsOf(type);
    stored.insert(stored.end(),
                  {(shape.back() + columns - 1) / columns, (shape.end()[-2] + kRows - 1) / kRows, kRows, columns});
    return stored;
}

uint64_t StorageBytes(const Extents& shape, ge::DataType type, ge::Format format) {
    constexpr int64_t kMaxElements = int64_t{1} << 40;
    const int64_t count = CountOf(StorageExtents(shape, type, format));
    if (count < 0 || count > kMaxElements) {
        Refuse("a tensor of shape ({}) is past the limit of 2^40 elements", fmt::join(shape, ", "));
    }
    return static_cast<uint64_t>(ge::GetSizeInBytes(count, type));
}

std::vector<uint8_t> ToStorage(const Array& array, ge::Format format) {
    if (format != ge::FORMAT_FRACTAL_NZ && !IsPacked(array.type)) {
        return array.bytes;
    }
    const size_t size = FindElementType(array.type)->hostBytes;
    const auto bits = static_cast<size_t>(detail::op::RowOf(array.type).bits);
    std::vector<uint8_t> stored(StorageBytes(array.shape, array.type, format));
    ForEachElement(array.shape, array.type, format, [&](size_t from, size_t to) {
        if (bits < 8) {
            stored[to * bits / 8] |= static_cast<uint8_t>((array.bytes[from] & ((1U << bits) - 1)) << to * bits % 8);
        } else {
            std::memcpy(&stored[to * size], &array.bytes[from * size], size);
        }
    });
    return stored;
}

Array FromStorage(const std::vector<uint8_t>& stored, const Extents& shape, ge::DataType type, ge::Format format) {
    if (format != ge::FORMAT_FRACTAL_NZ && !IsPacked(type)) {
        return {type, shape, stored};
    }
    const size_t size = FindElementType(type)->hostBytes;
    const auto bits = static_cast<size_t>(detail::op::RowOf(type).bits);
    Array array{type, shape, std::vector<uint8_t>(static_cast<size_t>(CountOf(shape)) * size)};
    ForEachElement(shape, type, format, [&](size_t to, size_t from) {
        if (bits < 8) {
            array.bytes[to] = static_cast<uint8_t>(stored[from * bits / 8] >> from * bits % 8 & ((1U << bits) - 1));
        } else {
            std::memcpy(&array.bytes[to * size], &stored[from * size], size);
        }
    });
    return array;
}

}  // namespace cubekit::folder
