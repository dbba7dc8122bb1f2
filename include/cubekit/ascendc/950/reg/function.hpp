// Vector functions: their scopes, their barrier, the AR register, and dumps from within them.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/ascendc/950/reg/registers.hpp"
#include "cubekit/ascendc/emulated/debug.hpp"
#include "cubekit/ascendc/emulated/sync.hpp"

namespace cubekit::detail::emu {

/// cubekit-cc puts one at the start of each __simd_vf__ function.
class VectorScope {
public:
    explicit VectorScope(const char* name = __builtin_FUNCTION(), CUBEKIT_CALLER)
        : hasUnit_(OpenVectorFunction(name, site)) {}
    ~VectorScope() { CloseVectorFunction(); }
    VectorScope(const VectorScope&) = delete;
    VectorScope& operator=(const VectorScope&) = delete;

    bool HasUnit() const { return hasUnit_; }

private:
    bool hasUnit_;
};

constexpr uint8_t AccessKindsOf(AscendC::Reg::MemType type) {
    constexpr uint8_t kKinds[] = {kVectorStores,
                                  kVectorLoads,
                                  kScalarStores,
                                  kScalarLoads,
                                  kVectorStores | kVectorLoads,
                                  kScalarStores | kScalarLoads};
    return kKinds[static_cast<int>(type)];
}

/// One side is vector work and one may store, and either both sides are a whole class or neither is.
constexpr bool IsBarrier(AscendC::Reg::MemType earlier, AscendC::Reg::MemType later) {
    const int kinds = AccessKindsOf(earlier) | AccessKindsOf(later);
    return (kinds & (kVectorStores | kVectorLoads)) != 0 && (kinds & (kVectorStores | kScalarStores)) != 0 &&
           (earlier >= AscendC::Reg::MemType::VEC_ALL) == (later >= AscendC::Reg::MemType::VEC_ALL);
}

}  // namespace cubekit::detail::emu

// A cube core skips the block. The name differs from line to line, since such blocks may nest.
#define CUBEKIT_VECTOR_SCOPE_AT(line)                                                                  \
    if (const ::cubekit::detail::emu::VectorScope cubekitScope##line; !cubekitScope##line.HasUnit()) { \
    } else
#define CUBEKIT_VECTOR_SCOPE(line) CUBEKIT_VECTOR_SCOPE_AT(line)
#define __VEC_SCOPE__ CUBEKIT_VECTOR_SCOPE(__LINE__)  // NOLINT(bugprone-reserved-identifier)

// NOLINTBEGIN(readability-identifier-naming)
template <auto kFunction, class... Arguments>
void asc_vf_call(Arguments&&... arguments) {
    AscendC::emu::NoteUnit<AscendC::emu::kUsesVector, Arguments...>();
    if (const AscendC::emu::VectorScope scope(nullptr, {}); scope.HasUnit()) {
        kFunction(arguments...);
    }
}

template <class T, class U, std::enable_if_t<AscendC::emu::kIsRegTensor<U>, int> = 0>
void asc_dump_reg(U& input, uint32_t desc, uint32_t count, CUBEKIT_CALLER) {
    if (ASCENDC_DUMP != 0) {
        AscendC::emu::DumpRegister(input.reg[0], AscendC::emu::TypeOf<T>(), desc, count, site);
    }
}

template <class T, class U, std::enable_if_t<AscendC::emu::kIsRegTensor<U>, int> = 0>
void asc_dump(U& input, uint32_t desc, uint32_t count, CUBEKIT_CALLER) {
    asc_dump_reg<T>(input, desc, count, site);
}

namespace AscendC {

template <auto kFunction, class... Arguments>
void VF_CALL(Arguments&&... arguments) {
    asc_vf_call<kFunction>(arguments...);
}
// NOLINTEND(readability-identifier-naming)

/// The bytes that Squeeze has kept since ClearSpr. The scalar unit waits for them, so shipped kernels have no event
/// here.
template <SpecialPurposeReg kRegister>
int64_t GetSpr(CUBEKIT_CALLER) {
    emu::OrderPipes(emu::Pipe::V, emu::Pipe::S, site);
    const emu::SqueezeCounts& counts = emu::State().squeezed;
    return static_cast<int64_t>(counts.stored + counts.unstored);
}

template <SpecialPurposeReg kRegister>
void ClearSpr() {
    emu::State().squeezed = {true};
}

namespace Reg {

using AscendC::ClearSpr;
using AscendC::GetSpr;

template <MemType kEarlier, MemType kLater>
void LocalMemBar(CUBEKIT_CALLER) {
    static_assert(emu::IsBarrier(kEarlier, kLater),
                  "LocalMemBar has no such pair: one side must be VEC and one a STORE, and ALL goes only with ALL");
    emu::OrderAccesses(emu::AccessKindsOf(kEarlier), emu::AccessKindsOf(kLater), site);
}

}  // namespace Reg
}  // namespace AscendC
