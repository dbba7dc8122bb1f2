// The vocabulary of instructions. Every kernel includes what emulator.hpp lists, so those headers stay light.
#pragma once

#include <cstdint>

#include "cubekit/arch/data_path.hpp"

#ifdef CUBEKIT_COMPILED_BACKEND
#define CUBEKIT_EMU_API
#else
#define CUBEKIT_EMU_API inline
#endif

namespace cubekit::detail::emu {

using isa::kPipeCount, isa::kSpaceCount, isa::NameOf, isa::Pipe, isa::Space, isa::Unit;

/// An accumulator lies in strips of 16 columns. This is one row of a strip.
inline constexpr int64_t kStripRowBytes = int64_t{kFractalRows} * kAccumulatorBytes;

/// A line of source.
struct Site {
    /// As a default argument, this is the caller's line.
    static constexpr Site Here(const char* file = __builtin_FILE(), uint32_t line = __builtin_LINE()) {
        return Site(file, line);
    }

    constexpr Site() = default;
    /// Explicit, so that a braced list meant for a parameter struct never becomes a Site.
    constexpr explicit Site(const char* fileName, uint32_t lineNumber) : file(fileName), line(lineNumber) {}

    constexpr bool operator==(const Site& other) const { return file == other.file && line == other.line; }

    const char* file = "";
    uint32_t line = 0;
};

/// Where an instruction was issued: its own line and, if that is inside the library, the user's call that led there.
struct Location : Site {
    constexpr Location() = default;
    // NOLINTNEXTLINE(google-explicit-constructor)
    constexpr Location(Site own, Site from = {}, const char* subject = nullptr)
        : Site(own), caller(from), operand(subject) {}

    Site caller;                    ///< Its line is 0 if there is none.
    const char* operand = nullptr;  ///< The operand of the user's call that the library was working on, if any.
};

/// Where a tensor starts.
struct Operand {
    static constexpr uint64_t kUnknownExtent = ~uint64_t{0};

    Space space = Space::Gm;
    uint64_t address = 0;              ///< A host address in GM, and an offset elsewhere.
    uint64_t extent = kUnknownExtent;  ///< Bytes from there to the tensor's end.
    uint64_t origin = 0;               ///< In GM, the pointer that the tensor was made from; 0 if there is none.
    const char* role = nullptr;        ///< Within a high-level call, that call's name for the tensor.
    uint8_t vectorCore = 0;  ///< Where a cube core reaches into UB: which of its group's vector cores owns that.

    constexpr Operand At(int64_t offset) const {
        const auto shift = static_cast<uint64_t>(offset);
        const bool isPastEnd = offset > 0 && shift > extent;
        return {space, address + shift, extent == kUnknownExtent ? extent : (isPastEnd ? 0 : extent - shift), origin,
                role,  vectorCore};
    }
};

/// One level of repetition, with its steps in bytes.
struct Loop {
    uint32_t count = 1;
    int64_t dstStep = 0;
    int64_t srcStep = 0;
};

/// Hands an instruction to the running core. It takes effect now, or when its pipe stops waiting.
template <class Instruction>
void Issue(const Instruction& instruction, Site site);

}  // namespace cubekit::detail::emu
