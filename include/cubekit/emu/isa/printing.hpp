// Text from a kernel.
#pragma once

#include <cstdint>
#include <initializer_list>

#include "cubekit/base/data_type.hpp"
#include "cubekit/emu/isa/operand.hpp"

namespace cubekit::detail::emu {

/// One argument of printf. As on the chip, its type and not a length modifier says how wide it is.
struct Printed {
    enum class Kind : uint8_t { Signed, Unsigned, Floating, Text, Pointer };

    Kind kind;
    uint32_t bytes;
    uint64_t bits;
    double floating;
};

/// In a kernel, the text starts with the core's name.
CUBEKIT_EMU_API void Print(const char* format, std::initializer_list<Printed> arguments);

/// Stops the core; or on the host, the program.
[[noreturn]] CUBEKIT_EMU_API void FailAssertion(Site site, const char* condition, const char* format,
                                                std::initializer_list<Printed> arguments);

/// Prints `count` elements, nested by `shape` if `rank` is not 0.
CUBEKIT_EMU_API void Dump(const Operand& operand, DataType type, uint32_t tag, uint32_t count, const uint32_t* shape,
                          uint32_t rank, Site site);

/// Trap. What the core printed just before is taken for the reason.
[[noreturn]] CUBEKIT_EMU_API void FailAfterPrinting(Site site);

}  // namespace cubekit::detail::emu
