// CTRL, the register that holds a core's modes, and the calls that set its bits.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/emulated/language.hpp"

namespace cubekit::detail::emu {

struct ControlBit {
    int position;
    bool CoreState::*mode;
    bool isInverted;       ///< The bit is set when the mode is off.
    bool isExtra = false;  ///< Only a chip with `wideControl` has it.
};

inline constexpr ControlBit kControlBits[] = {{45, &CoreState::takesE4m3ForHif8, false, true},
                                              {46, &CoreState::usesHf32, false},
                                              {47, &CoreState::hf32TiesAway, false},
                                              {48, &CoreState::saturatesFloats, true},
                                              {50, &CoreState::keepsFloat8Nan, false, true},
                                              {51, &CoreState::isMmadRowMajor, false},
                                              {53, &CoreState::saturatesIntegers, false, true},
                                              {56, &CoreState::isMaskCounter, false},
                                              {59, &CoreState::saturatesCasts, true},
                                              {60, &CoreState::obeysCastTraits, true, true}};

/// Bits 6 to 8 give the atomic type, where 0 turns atomics off, and bits 9 and 10 the operation.
inline constexpr DataType kControlAtomicTypes[] = {DataType::None, DataType::F32, DataType::F16, DataType::I16,
                                                   DataType::I32,  DataType::I8,  DataType::BF16};
inline constexpr uint64_t kAtomicBits = 0x1f << 6;
/// Bit 3 starts as 1, and bits 16 to 23 are hints for the scalar unit's cache. They change no result, and are only
/// kept.
inline constexpr uint64_t kHintBits = 0xff0008;
inline constexpr uint64_t kDefaultControl = uint64_t{1} << 60 | 8;

template <int = 0>
uint64_t ReadControl() {
    const CoreState& state = State();
    const bool isWide = ChipIsa().wideControl;
    uint64_t word = isWide ? state.controlHints : 0;
    for (const ControlBit& bit : kControlBits) {
        word |= uint64_t{(isWide || !bit.isExtra) && state.*bit.mode != bit.isInverted} << bit.position;
    }
    for (uint64_t code = 1; isWide && code < sizeof kControlAtomicTypes; ++code) {
        if (state.atomic.op != AtomicOp::None && state.atomic.type == kControlAtomicTypes[code]) {
            word |= code << 6 | (static_cast<uint64_t>(state.atomic.op) - 1) << 9;
        }
    }
    return word | (isWide && state.atomic.op == AtomicOp::None ? uint64_t{state.idleAtomicOp} << 9 : 0);
}
CUBEKIT_BUILT_ONCE(ReadControl);

template <int = 0>
void WriteControl(const char* call, uint64_t word, Site site) {
    CoreState& state = State();
    const bool isWide = ChipIsa().wideControl;
    if (isWide && ((word ^ ReadControl()) & kAtomicBits) != 0) {
        const auto type = static_cast<uint8_t>(word >> 6 & 7);
        const auto op = static_cast<uint8_t>(word >> 9 & 3);
        RequireRange(site, call, "the atomic type, in bits 6 to 8,", type, 0, 6);
        RequireRange(site, call, "the atomic operation, in bits 9 and 10,", op, 0, 2);
        state.atomic = type == 0 ? Atomic{} : Atomic{static_cast<AtomicOp>(op + 1), kControlAtomicTypes[type]};
        state.idleAtomicOp = op;
        state.atomicSite = site;
        state.hasSetAtomicMode = true;
    }
    if (isWide) {
        state.controlHints = word & kHintBits;
        word &= ~(kHintBits | kAtomicBits);
    }
    for (const ControlBit& bit : kControlBits) {
        if (isWide || !bit.isExtra) {
            state.*bit.mode = (word >> bit.position & 1) != (bit.isInverted ? 1 : 0);
            word &= ~(uint64_t{1} << bit.position);
        }
    }
    if (word != 0) {
        Fail(FindingKind::Unsupported, site, "{}: cubekit does not emulate bit {}", {call, __builtin_ctzll(word)});
    }
}
CUBEKIT_BUILT_ONCE(WriteControl);

/// Both ends belong to the field.
constexpr uint64_t FieldMask(int first, int last) { return (~uint64_t{0} >> (63 - last)) & (~uint64_t{0} << first); }

inline void WriteControlField(const char* call, int first, int last, uint64_t value, Site site) {
    Require(&Isa::saturationModes, site, call);
    WriteControl(call, (ReadControl() & ~FieldMask(first, last)) | (value << first & FieldMask(first, last)), site);
}

/// The bit of each SaturationMode. Only that of INT is set while it saturates.
inline constexpr int kSaturationBits[] = {48, 50, 53, 59};

}  // namespace cubekit::detail::emu

namespace AscendC {

enum class SaturationMode : uint8_t { FLOAT, FLOAT8, INT, CAST };

template <SaturationMode kMode>
void SetSaturationFlag(bool saturates, CUBEKIT_CALLER) {
    static_assert(CUBEKIT_FOR_950 || kMode == SaturationMode::FLOAT || kMode == SaturationMode::CAST,
                  "A2 and A3 have FLOAT and CAST");
    constexpr int kBit = emu::kSaturationBits[static_cast<uint8_t>(kMode)];
    emu::WriteControlField("SetSaturationFlag", kBit, kBit, saturates == (kMode == SaturationMode::INT) ? 1 : 0, site);
}

template <SaturationMode kMode>
bool GetSaturationFlag() {
    static_assert(CUBEKIT_FOR_950 || kMode == SaturationMode::FLOAT || kMode == SaturationMode::CAST,
                  "A2 and A3 have FLOAT and CAST");
    return (emu::ReadControl() >> emu::kSaturationBits[static_cast<uint8_t>(kMode)] & 1) ==
           (kMode == SaturationMode::INT ? 1 : 0);
}

template <int8_t kStartBit, int8_t kEndBit>
void SetCtrlSpr(int64_t value, CUBEKIT_CALLER) {
    static_assert(CUBEKIT_FOR_950 || (kStartBit == 48 && kEndBit == 48), "A2 and A3 offer only bit 48 of CTRL");
    static_assert(0 <= kStartBit && kStartBit <= kEndBit && kEndBit < 64, "CTRL has bits 0 to 63");
    emu::WriteControlField("SetCtrlSpr", kStartBit, kEndBit, static_cast<uint64_t>(value), site);
}

template <int8_t kStartBit, int8_t kEndBit>
int64_t GetCtrlSpr() {
    static_assert(CUBEKIT_FOR_950 || (kStartBit == 48 && kEndBit == 48), "A2 and A3 offer only bit 48 of CTRL");
    static_assert(0 <= kStartBit && kStartBit <= kEndBit && kEndBit < 64, "CTRL has bits 0 to 63");
    return static_cast<int64_t>((emu::ReadControl() & emu::FieldMask(kStartBit, kEndBit)) >> kStartBit);
}

}  // namespace AscendC
