#include "tools/cubekit/side_input.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "tools/cubekit/elements.hpp"
#include "tools/cubekit/options.hpp"
#include "tools/cubekit/random.hpp"

namespace cubekit::tool {
namespace {

/// Axes of one element change no byte of an array, so (N,), (1, N) and (N, 1) are all the same vector.
std::vector<uint64_t> Squeezed(std::vector<uint64_t> shape) {
    shape.erase(std::remove(shape.begin(), shape.end(), 1), shape.end());
    return shape;
}

/// Where the element that has `index` in C order lies in Fortran order.
uint64_t FortranIndex(uint64_t index, const std::vector<uint64_t>& shape) {
    uint64_t found = 0;
    for (auto extent = shape.rbegin(); extent != shape.rend(); ++extent) {
        found = found * *extent + index % *extent;
        index /= *extent;
    }
    return found;
}

}  // namespace

bool HoldsType(const NpyHeader& header, DataType type) {
    const bool holdsBytes = header.type == DataType::U8 || header.type == DataType::None;
    return header.type == type || (IsSmallFloat(type) && holdsBytes) ||
           (type == DataType::I4 && header.type == DataType::I8) ||
           (type == DataType::BF16 && (header.type == DataType::U16 || header.type == DataType::I16));
}

void ReadDense(const InputFile& file, DataType from, DataType to, uint8_t* data) {
    const bool isFortranOrder = file.Header() && file.Header()->isFortranOrder;
    if (from == to && !isFortranOrder) {
        file.ReadInto(data);
        return;
    }
    std::vector<uint8_t> stored(file.DataBytes());
    file.ReadInto(stored.data());
    const uint64_t size = BytesOf(from);
    for (uint64_t i = 0; i < stored.size() / size; ++i) {
        const uint64_t at = isFortranOrder ? FortranIndex(i, file.Header()->shape) : i;
        if (from == to) {
            std::memcpy(data + i * size, &stored[at * size], size);
        } else {
            StoreFloating(to, data, i, ElementAt(from, stored.data(), at));
        }
    }
}

SideInput::SideInput(const std::string& flag, const std::string& path, DataType rawType, bool takesBits)
    : file_(flag, path, IsSmallFloat(rawType) ? NpyTypes::WithSmallFloats : NpyTypes::OfProducts), type_(rawType) {
    if (const std::optional<NpyHeader>& header = file_.Header()) {
        type_ = takesBits && HoldsType(*header, DataType::BF16) ? DataType::BF16 : header->type;
        type_ = IsSmallFloat(rawType) && HoldsType(*header, rawType) ? rawType : type_;
    }
}

uint64_t SideInput::Elements() const {
    return file_.DataBytes() % BytesOf(type_) == 0 ? file_.DataBytes() / BytesOf(type_) : 0;
}

uint64_t SideInput::Expect(const char* what, MatrixShape shape, uint32_t count) const {
    const std::optional<NpyHeader>& header = file_.Header();
    const uint64_t bytes = BytesOf(type_, shape.Elements());
    const auto holds = [&](uint64_t matrices) {
        return header ? Squeezed(header->shape) == Squeezed({matrices, shape.rows, shape.columns})
                      : file_.DataBytes() % matrices == 0 && file_.DataBytes() / matrices == bytes;
    };
    if (holds(1)) {
        return 0;
    }
    if (holds(count)) {
        return shape.Elements();
    }
    if (!header) {
        throw InputError("{}: {} x {} of {} takes {} bytes{}, and the file {}", file_.Label(), shape.rows,
                         shape.columns, NameOf(type_), bytes, count > 1 ? fmt::format(", or {} times that", count) : "",
                         file_.DataBytes() == 0 ? "is empty" : fmt::format("has {}", file_.DataBytes()));
    }
    const std::string extents =
        shape.rows == 1 ? fmt::format("{}", shape.columns) : fmt::format("{}, {}", shape.rows, shape.columns);
    const std::string one = shape.rows == 1 ? fmt::format("({0},) or (1, {0})", extents) : "(" + extents + ")";
    throw InputError("{}: the shapes do not match: {} is {}{}, and this is ({})", file_.Label(), what, one,
                     count > 1 ? fmt::format(", or ({}, {}) with one for each product", count, extents) : "",
                     fmt::join(header->shape, ", "));
}

void SideInput::ReadInto(DataType to, uint8_t* data, uint64_t count) const {
    if (count == 0) {
        return;
    }
    ReadDense(file_, type_, to, data);
    for (uint64_t i = Elements(); i < count; ++i) {
        std::memcpy(data + BytesOf(to, i), data, BytesOf(to));
    }
}

}  // namespace cubekit::tool
