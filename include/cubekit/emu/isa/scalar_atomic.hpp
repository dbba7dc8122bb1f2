// The scalar unit's atomic operations on GM.
#pragma once

#include <cstdint>

#include "cubekit/base/data_type.hpp"
#include "cubekit/emu/isa/operand.hpp"

namespace cubekit::detail::emu {

/// It goes past the scalar unit's cache.
struct ScalarAtomic {
    enum class Op : uint8_t { Add, Max, Min, Exchange, CompareExchange };

    const char* name;
    Op op;
    Operand operand;
    DataType type;
    uint64_t value;  ///< The bits of an element, as are the next two.
    uint64_t expected;
    uint64_t* old;
};

}  // namespace cubekit::detail::emu
