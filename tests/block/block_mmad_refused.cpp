// Programs that must not compile. See BuildTests.cmake for the form.
#include "cubekit/config/get_mm_config.hpp"
#include "cubekit/kernel/basic_matmul.hpp"

namespace cubekit::test::refused {

constexpr MatmulConfig Base(uint32_t m, uint32_t n, uint32_t k) {
    return GetMMConfig<MatmulConfigMode::CONFIG_MDL>(MatmulShapeParams{0, 0, 0, m, n, k});
}

template <const MatmulConfig& Config, class In = half, class Out = float, class Bias = void, class Arch = AtlasA2>
constexpr size_t kKernelBytes = sizeof(DefaultMatmul<Config, MatrixType<In>, MatrixType<In>, Out, Bias, Arch>);

constexpr MatmulConfig kFits = Base(128, 256, 64);
static_assert(kKernelBytes<kFits> != 0);

// The builder itself does not know the types or the chip, so it accepts this.
[[maybe_unused]] constexpr MatmulConfig kLarge = Base(256, 256, 64);

#ifdef CASE_L0C  // error: L0CCapacity.*needs<262144>.*has<131072>.*does not fit L0C
static_assert(kKernelBytes<kLarge> != 0);
#endif

constexpr MatmulConfig kDeep = Base(128, 128, 256);
static_assert(kKernelBytes<kDeep> != 0);
#ifdef CASE_L0A_FOR_A_WIDER_TYPE  // error: L0ACapacity.*needs<131072>.*has<65536>
static_assert(kKernelBytes<kDeep, float> != 0);
#endif

#ifdef CASE_L1  // error: L1Capacity.*needs<786432>.*has<524288>
constexpr MatmulConfig kPanels = kFits.WithSteps(1, 1, 8, 8).WithDepths(16, 16);
static_assert(kKernelBytes<kPanels> != 0);
#endif

#ifdef CASE_ALIGNMENT  // error: BaseAlignment.*is<48>.*multiple_of<32>.*baseK
constexpr MatmulConfig kOdd = Base(16, 16, 48);
static_assert(kKernelBytes<kOdd, int8_t, int32_t> != 0);
#endif

#ifdef CASE_SWITCH_NOT_ON_CHIP  // error: NotOnChip.*enableL1CacheUB
constexpr MatmulConfig kCached =
    GetMMConfig<MatmulConfigMode::CONFIG_NORM>(MatmulFuncParams{false, false, false, true});
static_assert(kKernelBytes<kCached> != 0);
#endif

#ifdef CASE_INPUT_TYPE  // error: must have one element type that the chip multiplies
static_assert(kKernelBytes<kFits, int16_t, int32_t> != 0);
#endif

#ifdef CASE_OUTPUT_TYPE  // error: cannot be stored as
static_assert(kKernelBytes<kFits, int8_t, float> != 0);
#endif

#ifdef CASE_BIAS_TYPE  // error: cannot take a bias of
static_assert(kKernelBytes<kFits, half, float, bfloat16_t> != 0);
#endif

#ifdef CASE_TWO_CONFIGS  // error: must share one config
static_assert(sizeof(BasicMatmul<BlockMmad<kFits, MatrixType<half>, MatrixType<half>>,
                                 BlockEpilogue<EpilogueStore, kFits, float>, SwizzleScheduler<CFG_MDL>>) != 0);
#endif

#ifdef CASE_UNKNOWN_GROUP  // error: GetMMConfig takes only MatmulShapeParams
constexpr MatmulConfig kUnknown = GetMMConfig<MatmulConfigMode::CONFIG_MDL>(Swizzle{});
#endif

#ifdef CASE_REPEATED_GROUP  // error: one parameter group twice
constexpr MatmulConfig kTwice = GetMMConfig<MatmulConfigMode::CONFIG_MDL>(MatmulQuantParams{}, MatmulQuantParams{});
#endif

}  // namespace cubekit::test::refused
