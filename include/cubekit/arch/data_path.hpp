// The memories and pipes of a core, and the paths between the memories. Host code only.
#pragma once

#include <cstdint>

#include "cubekit/arch/architecture.hpp"

namespace cubekit::detail::isa {

enum class Space : uint8_t {
    Gm,
    Ub,
    L1,
    L0A,
    L0B,
    L0C,
    BiasTable,
    FixpipeBuffer,
    SparseIndex,
    ScalesA,
    ScalesB,
    SsBuffer
};
inline constexpr uint32_t kSpaceCount = 12;

enum class Pipe : uint8_t { S, V, M, Mte1, Mte2, Mte3, Fix, All };
inline constexpr uint32_t kPipeCount = 7;

constexpr const char* NameOf(Space space) {
    constexpr const char* kNames[] = {"GM",
                                      "UB",
                                      "L1",
                                      "L0A",
                                      "L0B",
                                      "L0C",
                                      "the bias table",
                                      "the Fixpipe buffer",
                                      "the sparse index buffer",
                                      "the scale buffer of L0A",
                                      "the scale buffer of L0B",
                                      "SSBuffer"};
    return kNames[static_cast<uint8_t>(space)];
}

constexpr const char* NameOf(Pipe pipe) {
    constexpr const char* kNames[] = {"S", "V", "M", "MTE1", "MTE2", "MTE3", "FIX", "ALL"};
    return kNames[static_cast<uint8_t>(pipe)];
}

/// Scalar memory that the cores of a group share.
inline constexpr uint64_t kSsBufferBytes = 3 << 10;

/// The sparse index has two bits for each byte of L0B, and a scale buffer one byte for each 16 of its operand's.
constexpr uint64_t CapacityOf(Space space, const BufferBytes& chip) {
    const uint64_t bytes[] = {0,
                              chip.ub,
                              chip.l1,
                              chip.l0a,
                              chip.l0b,
                              chip.l0c,
                              chip.biasTable,
                              chip.fixpipe,
                              chip.l0b / 4,
                              chip.l0a / 16,
                              chip.l0b / 16,
                              kSsBufferBytes};
    return bytes[static_cast<uint8_t>(space)];
}

/// The unit that a core must have to run an instruction.
enum class Unit : uint8_t { Any, Cube, Vector };

struct DataPath {
    Space from;
    Space to;
    Pipe pipe;
    Unit unit;
};

/// How data gets around a path that only another architecture has.
struct Detour {
    Space from;
    Space to;
    const char* advice;
};

}  // namespace cubekit::detail::isa
