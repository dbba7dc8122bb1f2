// How a high-level call of the 950 issues a LaneFunction: one instruction for what the chip does in one loop.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <type_traits>

#include "cubekit/ascendc/950/vector/free_scalar.hpp"
#include "cubekit/ascendc/advanced/steps.hpp"

namespace cubekit::detail::emu::adv {

using Number = long double;

template <class T>
Number ExactOf(const T& value) {
    return static_cast<Number>(static_cast<std::conditional_t<std::is_arithmetic_v<T>, T, float>>(value));
}

/// A tensor or a scalar. By default a tensor is dense, and has the shape of the result.
struct Source {
    Source(Number constant) { grid.constant = constant; }  // NOLINT(google-explicit-constructor)
    Source(const Span& tensor) : span(tensor) {}           // NOLINT(google-explicit-constructor)
    template <class T>
    Source(const AscendC::LocalTensor<T>& tensor) : span(tensor) {}  // NOLINT(google-explicit-constructor)

    /// So many rows and columns share each value. The values are dense.
    Source SharedBy(uint32_t rows, uint32_t columns) const {
        Source shared = *this;
        shared.grid.rowsPerValue = rows;
        shared.grid.columnsPerValue = columns;
        return shared;
    }

    Span span;
    Grid grid;
};

/// A scalar is first converted to T, as the call does on the chip.
template <class T, class Given>
Source SourceOf(const Given& given) {
    if constexpr (kIsLocalTensor<Given>) {
        static_assert(std::is_same_v<typename Given::PrimType, AscendC::PrimT<T>>, "the operands have one type");
        return given;
    } else {
        return ExactOf(static_cast<AscendC::PrimT<T>>(given));
    }
}

struct Kernel {
    LaneFunction::Function function;
    uint32_t cost;  ///< Instructions for each register of elements.
};

inline LaneFunction LanesOf(Steps& steps, Kernel kernel, Extent extent, const Span& dst,
                            std::initializer_list<Source> sources) {
    const uint64_t count = uint64_t{extent.rows} * extent.columns;
    steps.RequireRange("the count", static_cast<int64_t>(count), 0, INT32_MAX);
    LaneFunction op{steps.Name(), kernel.function, kernel.cost, extent.rows, extent.columns};
    op.dst = {steps.Place(dst, count), dst.type, extent.columns};
    op.saturates = dst.type == DataType::F16 && State().saturatesFloats;
    Grid* next = op.sources;
    for (const Source& source : sources) {
        Grid& grid = *next++;
        grid = source.grid;
        if (source.span.Exists() && count != 0) {
            grid.type = source.span.type;
            grid.pitch = (extent.columns - 1) / grid.columnsPerValue + 1;
            const uint64_t elements = grid.IndexOf(extent.rows - 1, extent.columns - 1) + 1;
            grid.operand = steps.Place(source.span, elements);
            const bool trails = elements == count && BitsOf(dst.type) <= BitsOf(grid.type);
            steps.ExpectApart(dst, count, source.span, elements, trails ? InPlace::Tolerated : InPlace::Forbidden);
        }
    }
    return op;
}

inline void MapLanes(Steps& steps, Kernel kernel, uint32_t count, const Span& dst,
                     std::initializer_list<Source> sources) {
    steps.Run(LanesOf(steps, kernel, count, dst, sources));
}

}  // namespace cubekit::detail::emu::adv

/// A Kernel that gives `expression` of the sources `x[0]`, `x[1]` and so on.
#define CUBEKIT_KERNEL_OF(cost, expression)                                                            \
    ::cubekit::detail::emu::adv::Kernel {                                                              \
        [](const long double* x) -> long double { return static_cast<long double>(expression); }, cost \
    }

/// A config whose one field is reserved.
#define CUBEKIT_RESERVED_CONFIG(Name, NAME) \
    struct Name##Config {                   \
        bool isReuseSource;                 \
    };                                      \
    inline constexpr Name##Config DEFAULT_##NAME##_CONFIG{false};
