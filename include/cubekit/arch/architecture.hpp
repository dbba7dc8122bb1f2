// What all chips of one architecture share, as a value and as a type.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/arch/abilities.hpp"
#include "cubekit/base/data_type.hpp"
#include "cubekit/base/macros.hpp"

namespace cubekit {

/// Copies move blocks of 32 bytes. The cube unit works on fractals of 16 such blocks, one per row.
inline constexpr uint32_t kBlockBytes = 32;
inline constexpr uint32_t kFractalRows = 16;
inline constexpr uint32_t kFractalBytes = kFractalRows * kBlockBytes;
/// Accumulators are float or int32, in fractals of 16 x 16.
inline constexpr uint32_t kAccumulatorBytes = 4;
inline constexpr uint32_t kMaxMmadExtent = 4095;
/// The chip orders two Mmads on one accumulator by itself only from this many fractals up.
inline constexpr uint32_t kSelfOrderingFractals = 10;
/// The widest row pitch, in elements, that one ND2NZ copy can describe.
inline constexpr uint32_t kMaxNd2NzPitch = 65535;

/// Elements in one block: "C0" in the vendor's reference.
CUBEKIT_HOST_DEVICE constexpr uint32_t BlockElements(DataType type) { return kBlockBytes * 8 / BitsOf(type); }

/// Bytes of each on-chip buffer of one core: a capacity, or a plan's use of it.
struct BufferBytes {
    uint64_t l1 = 0;
    uint64_t l0a = 0;
    uint64_t l0b = 0;
    uint64_t l0c = 0;
    uint64_t ub = 0;
    uint64_t biasTable = 0;
    uint64_t fixpipe = 0;
};

struct Architecture {
    uint32_t npuArch = 0;  ///< The value of __NPU_ARCH__.
    /// The cube and vector units are separate cores. All else is among the abilities.
    bool isSeparated = false;
    BufferBytes capacity;
    /// A tag for device code spells them out: clang takes this default for a dynamic initialiser, which is host code.
    Abilities abilities = detail::AbilitiesOf(npuArch);
};

/// Atlas A2 and A3.
struct AtlasA2 {
    static constexpr Architecture kValue{
        2201, true, {512 << 10, 64 << 10, 64 << 10, 128 << 10, 192 << 10, 1024, 2048}, detail::AbilitiesOf(2201)};
};

/// Atlas inference cards.
struct Atlas310P {
    static constexpr Architecture kValue{
        2002, false, {1024 << 10, 64 << 10, 64 << 10, 256 << 10, 256 << 10, 0, 0}, detail::AbilitiesOf(2002)};
};

/// The Ascend 950PR and 950DT. Of UB's 256 KiB, 8 are reserved.
struct Ascend950 {
    static constexpr Architecture kValue{
        3510, true, {512 << 10, 64 << 10, 64 << 10, 256 << 10, 248 << 10, 4096, 4096}, detail::AbilitiesOf(3510)};
};

static_assert(CUBEKIT_NPU_ARCH == 2201 || CUBEKIT_NPU_ARCH == 2002 || CUBEKIT_NPU_ARCH == 3510,
              "cubekit supports __NPU_ARCH__ 2201, 2002 and 3510");
using DefaultArch = std::conditional_t<CUBEKIT_NPU_ARCH == 2002, Atlas310P,
                                       std::conditional_t<CUBEKIT_NPU_ARCH == 3510, Ascend950, AtlasA2>>;

}  // namespace cubekit
