// printf, DumpTensor and assertions. ASCENDC_DUMP=0 silences them, as on the chip.
#pragma once

#include <cassert>
#include <cstdint>
#include <cstdio>
#include <type_traits>

#include "cubekit/ascendc/emulated/tensor.hpp"

#ifndef ASCENDC_DUMP
#define ASCENDC_DUMP 1
#endif

namespace cubekit::detail::emu {

template <class T>
Printed ToPrinted(const T& value) {
    using Plain = std::decay_t<const T>;
    if constexpr (std::is_pointer_v<Plain> || std::is_null_pointer_v<Plain>) {
        const Plain pointer = value;
        const bool isText = std::is_convertible_v<Plain, const char*>;
        return {isText ? Printed::Kind::Text : Printed::Kind::Pointer, sizeof(void*),
                reinterpret_cast<uint64_t>(pointer), 0};
    } else if constexpr (std::is_floating_point_v<T> || kIsOneOf<T, half, bfloat16_t>) {
        return {Printed::Kind::Floating, sizeof(T), 0, static_cast<double>(value)};
    } else {
        const auto wide = static_cast<int64_t>(value);  // NOLINT(bugprone-signed-char-misuse): int8_t is a number.
        return {std::is_unsigned_v<T> ? Printed::Kind::Unsigned : Printed::Kind::Signed, sizeof(T),
                static_cast<uint64_t>(wide), static_cast<double>(wide)};
    }
}

/// A pointer carries no address space here, so its buffer is found by where it points. A small number is in `usual`.
template <class T>
void DumpAt(Space usual, uint64_t pointer, uint32_t desc, uint32_t count, Site site) {
    Operand operand{pointer <= UINT32_MAX ? usual : Space::Gm, pointer};
    for (const Space space : {Space::Ub, Space::L1, Space::L0C, Space::BiasTable, Space::FixpipeBuffer}) {
        operand = OperandAt(space, pointer).address != pointer ? OperandAt(space, pointer) : operand;
    }
    if (ASCENDC_DUMP != 0) {
        Dump(operand, TypeOf<T>(), desc, count, nullptr, 0, site);
    }
}

struct AssertionFailure {
    Site site;
    const char* condition;

    template <class... Arguments>
    [[noreturn]] void operator()(const char* format = "", const Arguments&... arguments) const {
        FailAssertion(site, condition, format, {ToPrinted(arguments)...});
    }
};

}  // namespace cubekit::detail::emu

namespace AscendC {

/// Host code that says `using namespace AscendC` reaches this too, so it also works outside a kernel.
template <class... Arguments>
void printf(const char* format, const Arguments&... arguments) {  // NOLINT(readability-identifier-naming)
    if (ASCENDC_DUMP != 0 || !emu::IsInKernel()) {
        emu::Print(format, {emu::ToPrinted(arguments)...});
    }
}

template <class... Arguments>
void PRINTF(const char* format, const Arguments&... arguments) {
    AscendC::printf(format, arguments...);
}

template <template <class> class Tensor, class T>
void DumpTensor(const Tensor<T>& tensor, uint32_t desc, uint32_t dumpSize, const ShapeInfo& shape = {},
                CUBEKIT_CALLER) {
    static_assert(emu::TypeOf<T>() != cubekit::DataType::None && emu::kBitsOf<T> >= 8,
                  "DumpTensor does not take this type");
    if (ASCENDC_DUMP != 0) {
        emu::Dump(emu::OperandOf(tensor, site), emu::TypeOf<T>(), desc, dumpSize, shape.shape, shape.shapeDim, site);
    }
}

template <template <class> class Tensor, class T>
void DumpAccChkPoint(const Tensor<T>& tensor, uint32_t index, uint32_t countOff, uint32_t dumpSize, CUBEKIT_CALLER) {
    DumpTensor(tensor[countOff], index, dumpSize, {}, site);
}

[[noreturn]] inline void Trap(CUBEKIT_CALLER) { emu::FailAfterPrinting(site); }

/// Prints only with ASCENDC_TIME_STAMP_ON. The time is GetSystemCycle's.
inline void PrintTimeStamp([[maybe_unused]] uint32_t descId) {
#ifdef ASCENDC_TIME_STAMP_ON
    AscendC::printf("descId is %u, timeStamp is %lu\n", descId, emu::State().issued);
#endif
}

// Hints for the vendor's profiler, its simulator and its check of addresses.
inline void MetricsProfStart() {}
inline void MetricsProfStop() {}
inline void InitDump(bool /*isMixed*/, uint32_t /*bytes*/) {}
inline void InitDump(bool /*isMixed*/, GM_ADDR /*start*/, uint32_t /*bytes*/) {}
template <class T>
void OOMCheckAddrRange(__gm__ T* /*address*/, uint64_t /*bytes*/) {}

}  // namespace AscendC

#define TRACE_START(...) static_cast<void>(0)
#define TRACE_STOP(...) static_cast<void>(0)

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses)
#define CUBEKIT_DUMP(name, addressSpace, Usual)                                                                    \
    template <class T>                                                                                             \
    void name(addressSpace T* input, uint32_t desc, uint32_t count, CUBEKIT_CALLER) {                              \
        AscendC::emu::DumpAt<T>(AscendC::emu::Space::Usual, reinterpret_cast<uint64_t>(input), desc, count, site); \
    }
CUBEKIT_DUMP(asc_dump, , Ub)
CUBEKIT_DUMP(asc_dump_gm, __gm__, Gm)
CUBEKIT_DUMP(asc_dump_ubuf, __ubuf__, Ub)
CUBEKIT_DUMP(asc_dump_l1buf, __cbuf__, L1)
CUBEKIT_DUMP(asc_dump_cbuf, __cc__, L0C)
#undef CUBEKIT_DUMP

inline void asc_time_stamp(uint32_t descId) { AscendC::PrintTimeStamp(descId); }
inline void asc_prof_start() {}
inline void asc_prof_stop() {}
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)

// As in the vendor's header, assert takes a message, in host code too. The extra empty argument keeps the macros
// standard when there is none.
#if defined(NDEBUG) || ASCENDC_DUMP == 0
#define ascendc_assert(...) static_cast<void>(0)
#else
#define CUBEKIT_ASSERT(text, condition, ...) \
    ((condition) ? static_cast<void>(0)      \
                 : ::cubekit::detail::emu::AssertionFailure{::cubekit::detail::emu::Site::Here(), text}(__VA_ARGS__))
#define CUBEKIT_ASSERT_TEXT(condition, ...) #condition
#define ascendc_assert(...) CUBEKIT_ASSERT(CUBEKIT_ASSERT_TEXT(__VA_ARGS__, ""), __VA_ARGS__, "")
#endif
#undef assert
#define assert(...) ascendc_assert(__VA_ARGS__)
#ifndef ASSERT
#define ASSERT(...) ascendc_assert(__VA_ARGS__)
#endif
#if CUBEKIT_FOR_950 && !defined(ASSERT_MSG)
#define ASSERT_MSG(...) ascendc_assert(__VA_ARGS__)
#endif

// The device compiler leaves these out. The vendor's CPU mode runs them, and so does the emulator.
#ifdef CUBEKIT_DEVICE_RULES
#define ASCENDC_ASSERT(condition, ...) static_cast<void>(0)
#else
#define ASCENDC_ASSERT(condition, ...) \
    do {                               \
        if (!(condition)) {            \
            __VA_ARGS__;               \
            ::AscendC::Trap();         \
        }                              \
    } while (false)
#endif
/// The level is KERNEL_DEBUG, KERNEL_INFO, KERNEL_WARN or KERNEL_ERROR.
#define KERNEL_LOG(level, ...) (::AscendC::printf("[" #level "] " __VA_ARGS__), ::AscendC::printf("\n"))
