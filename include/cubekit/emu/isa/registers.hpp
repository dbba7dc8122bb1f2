// The 950's vector registers, and the work on them within a vector function. Such work is not issued one instruction at
// a time: it takes effect at once, and the function as a whole is the instruction that the checker and the timing model
// see.
#pragma once

#include <cstdint>

#include "cubekit/base/data_type.hpp"
#include "cubekit/emu/isa/core_state.hpp"
#include "cubekit/emu/isa/vector.hpp"

namespace cubekit::detail::emu {

inline constexpr uint32_t kRegisterBytes = 256;

/// A register's *tag* tells the checker where its value came from. These two say that it came from no load, and that
/// the register was never set.
inline constexpr uint64_t kConstantTag = 0;
inline constexpr uint64_t kUnsetTag = ~uint64_t{0};

// The namespace holds no function, so a user's call that takes a register finds none of the emulator's.
namespace register_types {

/// The line that declares a variable. The host puts variables that never live together at one address, and this tells
/// them apart. So it stays with the variable when another's value is assigned.
struct DeclaringLine {
    DeclaringLine() = default;
    DeclaringLine(const DeclaringLine&) = default;
    // NOLINTNEXTLINE(bugprone-unhandled-self-assignment, cert-oop54-cpp)
    DeclaringLine& operator=(const DeclaringLine& /*other*/) { return *this; }

    uint64_t number = 0;
};

struct __attribute__((may_alias)) Register {
    uint8_t bytes[kRegisterBytes];
    uint64_t tag;
    DeclaringLine line;
};

/// One bit for each byte of a register. A lane obeys the bit of its lowest byte.
struct MaskRegister {
    uint64_t words[kRegisterBytes / 64] = {~uint64_t{0}, ~uint64_t{0}, ~uint64_t{0}, ~uint64_t{0}};
    uint64_t tag = kUnsetTag;
};

/// Holds the part of a block that one unaligned access leaves for the next. The vector function keeps the bytes, so
/// that it can tell at its end which were never stored.
struct CarryRegister {
    uint64_t tag = 0;
};

struct AddressRegister {
    int32_t bytes = 0;
};

}  // namespace register_types

using register_types::AddressRegister, register_types::CarryRegister, register_types::MaskRegister,
    register_types::Register;

/// What the lanes of a register hold.
struct LaneType {
    /// A pair of 4-bit numbers counts as one element.
    constexpr uint32_t ElementBytes() const { return (BitsOf(type) + 7) / 8 * parts; }
    constexpr uint32_t Width() const { return ElementBytes() / planes; }
    constexpr uint32_t Count() const { return kRegisterBytes / Width(); }

    DataType type = DataType::U8;
    uint8_t parts = 1;   ///< 2 for a complex number.
    uint8_t planes = 1;  ///< 2 if one register holds the low half of each element, and the next the high half.
};

enum class RegisterOp : uint8_t {
    // Lane by lane. Where `b` is absent, it is the scalar.
    Move,
    Fill,
    Select,
    And,
    Or,
    Xor,
    Not,
    Add,
    Sub,
    Mul,
    Div,
    Max,
    Min,
    Neg,
    Abs,
    AbsSub,
    Relu,
    LeakyRelu,
    Accumulate,   ///< dst + a b
    ScaleAndAdd,  ///< dst a + b
    Exp,
    Ln,
    Log2,
    Log10,
    Sqrt,
    Truncate,
    MulLow,
    MulHigh,
    ShiftLeft,
    ShiftRight,
    CountUp,
    CountDown,
    Modulus,
    // The same, from one type to another.
    Cast,
    ExpSub,
    MulCast,
    // The same, with a mask as a result.
    Compare,
    AddWithCarry,
    SubWithCarry,
    // Across lanes.
    SumOf,
    MaxOf,
    MinOf,
    Broadcast,
    Interleave,
    Deinterleave,
    Pack,
    Unpack,
    Squeeze,
    CountBefore,
    LookUp,
    Histogram,
    CumulativeHistogram,
};

enum class Saturation : uint8_t { Unstated, Off, On };

struct RegisterOperation {
    const char* name;
    RegisterOp op;
    LaneType type;  ///< Of the sources.
    LaneType resultType;
    Register* dst;
    const Register* a;
    const Register* b;
    const MaskRegister* mask;  ///< Null for all lanes.
    bool merges = false;       ///< Idle lanes keep their values, and do not become 0.
    bool keepsSubnormals = false;
    /// Where a narrow element lies within a wide lane. For a rearrangement, which half of the register is meant.
    uint8_t slot = 0;
    Rounding rounding = Rounding::Default;
    Saturation saturation = Saturation::Unstated;
    Comparison comparison = Comparison::Less;
    bool countsBytes = false;  ///< Squeeze leaves its count for an unaligned store.
    uint16_t groupBytes = 0;   ///< Of the lanes that a reduction takes together.
    uint64_t scalar = 0;       ///< The bits of an element of the sources' type.
    Register* secondDst = nullptr;
    MaskRegister* maskDst = nullptr;
    const MaskRegister* carry = nullptr;
};

CUBEKIT_EMU_API void Operate(const RegisterOperation& operation, Site site);

enum class MaskOp : uint8_t { Move, Not, And, Or, Xor, Select, Pack, Unpack, Interleave, Deinterleave };

struct MaskOperation {
    const char* name;
    MaskOp op;
    MaskRegister* dst;
    const MaskRegister* a;
    const MaskRegister* b = nullptr;
    const MaskRegister* mask = nullptr;
    uint8_t half = 0;
    uint8_t width = 1;  ///< Bits that stay together.
    MaskRegister* secondDst = nullptr;
};

CUBEKIT_EMU_API void Operate(const MaskOperation& operation, Site site);

/// Of the first `count` lanes of `width` bytes, each `period`-th.
CUBEKIT_EMU_API MaskRegister MaskOfLanes(const char* name, uint32_t width, uint32_t count, uint32_t period, Site site);

/// Each bit from `firstByte` of `bits` on, `width` times.
CUBEKIT_EMU_API MaskRegister MaskOfBits(const char* name, const Register& bits, uint32_t firstByte, uint32_t width,
                                        Site site);

/// How the elements of a register, of `width` bytes, lie in UB.
struct Distribution {
    enum class Kind : uint8_t {
        Unknown,
        Plain,
        Repeated,     ///< Each fills `factor` lanes. A store writes only the first.
        Thinned,      ///< Only every other one is loaded.
        Padded,       ///< In the register each is followed by zeros, up to `factor` times its width.
        Block,        ///< One block fills the register.
        Alternating,  ///< They go to two registers in turn.
    };

    Kind kind = Kind::Unknown;
    uint8_t width = 1;
    uint16_t factor = 1;
};

/// The name, the address and the line of a load or a store. The address is a kernel's pointer into UB.
struct UbCall {
    const char* name;
    uint64_t pointer;
    Site site;
};

CUBEKIT_EMU_API void LoadRegister(const UbCall& call, Register& dst, Register* second, Distribution distribution);
/// Without a mask it stores all lanes.
CUBEKIT_EMU_API void StoreRegister(const UbCall& call, const Register& src, const Register* second,
                                   const MaskRegister* mask, Distribution distribution);

/// A register's eight blocks lie `stride` blocks apart, or with `offsets` at as many bytes as its first words say.
CUBEKIT_EMU_API void LoadBlocks(const UbCall& call, Register& dst, uint32_t width, const MaskRegister& mask,
                                uint32_t stride, const Register* offsets);
CUBEKIT_EMU_API void StoreBlocks(const UbCall& call, const Register& src, uint32_t width, const MaskRegister& mask,
                                 uint32_t stride);

/// Each lane has an element in UB, at its own index. That element may be narrower than the lane.
struct Indices {
    const Register* values;
    LaneType type;
    uint32_t elementBytes;
    const MaskRegister* mask;
};

CUBEKIT_EMU_API void GatherLanes(const UbCall& call, Register* dst, LaneType type, const Indices& indices);
CUBEKIT_EMU_API void ScatterLanes(const UbCall& call, const Register* src, LaneType type, const Indices& indices);

/// `bytes` in UB make the mask: with 16 each bit is doubled, and with 64 every other one is dropped.
CUBEKIT_EMU_API void LoadMask(const UbCall& call, MaskRegister& dst, uint32_t bytes);
/// Stores every `spacing`-th bit. With a carry register, the address need not be aligned.
CUBEKIT_EMU_API void StoreMask(const UbCall& call, const MaskRegister& src, uint32_t spacing, CarryRegister* carry);

// Unaligned access. Without a carry register, a load or a store is complete by itself.
CUBEKIT_EMU_API void PrimeCarry(const UbCall& call, CarryRegister& carry);
/// The next load will start `advance` bytes further on.
CUBEKIT_EMU_API void LoadUnaligned(const UbCall& call, Register* dst, LaneType type, CarryRegister* carry,
                                   uint64_t advance);
CUBEKIT_EMU_API void StoreUnaligned(const UbCall& call, const Register* src, LaneType type, CarryRegister* carry,
                                    uint64_t bytes);
/// Stores as many bytes as the last Squeeze kept, at the offset that the AR register holds.
CUBEKIT_EMU_API void StoreSqueezed(const UbCall& call, const Register& src, CarryRegister& carry, bool advances);
CUBEKIT_EMU_API void FlushCarry(const UbCall& call, CarryRegister& carry);

/// The kinds of access to UB within a vector function, as bits.
inline constexpr uint8_t kVectorStores = 1, kVectorLoads = 2, kScalarStores = 4, kScalarLoads = 8;

/// LocalMemBar: the later accesses of some kinds wait for the earlier ones of others.
CUBEKIT_EMU_API void OrderAccesses(uint8_t earlier, uint8_t later, Site site);

CUBEKIT_EMU_API void DumpRegister(const Register& src, DataType type, uint32_t tag, uint32_t count, Site site);

/// Scopes nest, and the outermost is the function. False on a cube core, which does nothing within it.
CUBEKIT_EMU_API bool OpenVectorFunction(const char* name, Site site);
CUBEKIT_EMU_API void CloseVectorFunction();

}  // namespace cubekit::detail::emu
