// The host kernels, included once per host ISA inside that ISA's namespace, after its primitives:
//
//   kName, kLanes (4, 8 or 16)               Floats, Ints, Words: kLanes of float, int32_t and uint32_t
//   kTileRows, kTileStrips: of C, as many as the registers hold
//   Fma, AddPairProducts, Splat              WidenHalves, WidenShorts, WidenBytes, NarrowToHalves, NarrowToShorts
//   Block: 32 bytes                          LoadHalves, Zip (low or high): on its two halves separately
//   Unzip, where kLanes is 16

template <class Vector>
CUBEKIT_KERNEL_INLINE Vector Load(const void* at) {
    Vector vector;
    std::memcpy(&vector, at, sizeof vector);
    return vector;
}

template <class Vector>
CUBEKIT_KERNEL_INLINE void Store(void* at, Vector vector) {
    std::memcpy(at, &vector, sizeof vector);
}

inline constexpr uint32_t kStripVectors = kFractalRows / kLanes;

// NOLINTBEGIN(readability-duplicate-include)
#include "cubekit/emu/compute/maps.inl"
#include "cubekit/emu/compute/moves.inl"
#include "cubekit/emu/compute/products.inl"
// NOLINTEND(readability-duplicate-include)

inline constexpr HostKernels kKernels{
    kName,        Pack,         MultiplyNext<true>, MultiplyNext<false>, MapFloats, MoveBlocks,
    Transpose<1>, Transpose<2>, Transpose<4>,       TransposeSquares,    Widen,     GatherRow};
