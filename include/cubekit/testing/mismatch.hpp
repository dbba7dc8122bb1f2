// Compares a result with its reference, and says where the wrong elements lie and what wrote the first.
#pragma once

#include <cstdint>
#include <iomanip>
#include <iterator>
#include <optional>
#include <ostream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "cubekit/testing/tolerance.hpp"
#include "cubekit/testing/write_log.hpp"
#include "cubekit/testing/wrong_places.hpp"

namespace cubekit::testing {

struct MismatchOptions {
    Tolerance tolerance{};
    std::optional<TileShape> tile{};  ///< The kernel's. Without it, tiles are named only where whole ones are wrong.
    int64_t pitch = 0;                ///< Elements from one row of the result to the next; 0 if it is dense.
};

struct Mismatch {
    uint64_t checked = 0;
    uint64_t wrong = 0;
    std::string where;  ///< Such as "rows 8 to 15 (of 40); all columns".

    // Of the first wrong element, in row-major order.
    Extents index;
    double got = 0;
    double expected = 0;
    std::optional<Writer> writer;
    bool isWriterKnown = false;  ///< A log has seen all writes. So if there is no writer, no instruction wrote it.
};

inline std::string ToString(const Mismatch& mismatch) {
    std::ostringstream text;
    text << mismatch.wrong << " of " << mismatch.checked << " elements " << (mismatch.wrong == 1 ? "is" : "are")
         << " wrong" << (mismatch.where.empty() ? "" : ": ") << mismatch.where << "\nthe first, ["
         << detail::Joined(mismatch.index) << "], is " << std::setprecision(9) << mismatch.got << ", and should be "
         << mismatch.expected;
    if (mismatch.writer) {
        text << "\nit was written by " << ToString(*mismatch.writer);
    } else if (mismatch.isWriterKnown) {
        text << "\nno instruction wrote it";
    }
    return text.str();
}

inline std::ostream& operator<<(std::ostream& out, const Mismatch& mismatch) { return out << ToString(mismatch); }

}  // namespace cubekit::testing

namespace cubekit::detail {

namespace emu {
template <class Self, DataType kType>
class ShortFloat;
template <DataType kType>
struct SmallFloat;
}  // namespace emu

// The type that sets the tolerance of such elements. They are called only inside decltype.
template <class Self, DataType kType>
std::integral_constant<DataType, kType> ToleranceTypeOf(const emu::ShortFloat<Self, kType>*);
template <DataType kType>
std::integral_constant<DataType, kType> ToleranceTypeOf(const emu::SmallFloat<kType>*);
template <class T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
std::integral_constant<DataType, std::is_floating_point_v<T> ? DataType::F32 : DataType::I64> ToleranceTypeOf(const T*);

/// It knows no writer. A complex element is two numbers.
inline std::optional<testing::Mismatch> MismatchOf(const std::vector<ExactNumber>& got,
                                                   const std::vector<ExactNumber>& expected, DataType type,
                                                   const testing::Extents& shape, const testing::Tolerance& tolerance,
                                                   std::optional<testing::TileShape> tile) {
    if (tile && (tile->rows < 1 || tile->columns < 1)) {
        throw std::invalid_argument("a tile has at least one row and one column");
    }
    const ErrorBound bound(tolerance, type, expected);
    const size_t parts = got.empty() ? 1 : got.size() / VolumeOf(shape);
    WrongPlaces places(shape, tile);
    testing::Mismatch mismatch;
    for (size_t i = 0; i < got.size(); ++i) {
        if (bound.Passes(got[i], expected[i])) {
            continue;
        }
        places.Add(i / parts);
        if (mismatch.wrong++ == 0) {
            mismatch.index = IndexAt(i / parts, shape);
            mismatch.got = static_cast<double>(got[i]);
            mismatch.expected = static_cast<double>(expected[i]);
        }
    }
    mismatch.checked = got.size();
    mismatch.where = places.Text();
    return mismatch.wrong != 0 ? std::optional(mismatch) : std::nullopt;
}

/// The first wrong element lay in these bytes of GM. `log` may be null.
inline void NameWriter(testing::Mismatch& mismatch, const testing::WriteLog* log, const void* address, uint64_t bytes) {
    if (log != nullptr) {
        mismatch.writer = log->WriterOf(address, bytes);
        mismatch.isWriterKnown = log->IsComplete();
    }
}

}  // namespace cubekit::detail

namespace cubekit::testing {

/// Empty if all is right. `got` is row-major, and its type sets the tolerance. If it points into GM, as a Matrix's
/// `data` does, and a WriteLog or a Sweep has seen the launch, the mismatch names the writer. `expected` is a dense
/// container of any type. Throws std::invalid_argument if its size is not the shape's.
template <class T, class Container>
std::optional<Mismatch> FindMismatch(const T* got, const Container& expected, const Extents& shape,
                                     const MismatchOptions& options = {}) {
    constexpr DataType kType = decltype(detail::ToleranceTypeOf(got))::value;
    static_assert(BitsOf(kType) >= 8, "unpack elements of 4 bits first");
    const int64_t count = detail::VolumeOf(shape);
    const int64_t columns = shape.empty() ? 1 : shape.back();
    if (count != static_cast<int64_t>(std::size(expected))) {
        throw std::invalid_argument("the reference has " + std::to_string(std::size(expected)) +
                                    " elements, and the shape is (" + detail::Joined(shape) + ")");
    }
    if (options.pitch != 0 && options.pitch < columns) {
        throw std::invalid_argument("the pitch is less than a row of " + std::to_string(columns) + " elements");
    }
    const auto at = [&](int64_t place) {
        return got + (options.pitch == 0 ? place : place / columns * options.pitch + place % columns);
    };
    std::vector<detail::ExactNumber> values(count);
    for (int64_t i = 0; i < count; ++i) {
        values[i] = static_cast<detail::ExactNumber>(*at(i));
    }
    std::optional<Mismatch> mismatch = detail::MismatchOf(values, {std::begin(expected), std::end(expected)}, kType,
                                                          shape, options.tolerance, options.tile);
    if (mismatch && detail::emu::IsGlobal(got)) {
        detail::NameWriter(*mismatch, WriteLog::Current(), at(detail::PlaceOf(mismatch->index, shape)), sizeof(T));
    }
    return mismatch;
}

}  // namespace cubekit::testing
