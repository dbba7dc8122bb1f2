// cubekit's Matmul object and configs under the vendor's names. Define ASCENDC_CUBE_ONLY first for the cube core's
// form.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/kernel_tiling/kernel_tiling.h"
#include "cubekit/object/matmul.hpp"
#include "kernel_operator.h"

// NOLINTBEGIN(misc-unused-using-decls)
using ::cubekit::BatchMode, ::cubekit::BatchOutMode, ::cubekit::CubeFormat, ::cubekit::DecompressionMode,
    ::cubekit::IterateMode, ::cubekit::IterateOrder, ::cubekit::LayoutMode, ::cubekit::MatmulConfigMode,
    ::cubekit::ScheduleType;
using ::cubekit::CFG_IBSHARE_NORM, ::cubekit::CFG_MDL, ::cubekit::CFG_NORM, ::cubekit::MM_CFG_BB;
using ::cubekit::GetBasicConfig, ::cubekit::GetIBShareNormConfig, ::cubekit::GetMDLConfig, ::cubekit::GetMMConfig,
    ::cubekit::GetNormalConfig, ::cubekit::GetSpecialMDLConfig;
using ::cubekit::ITERATE_MODE_ALL, ::cubekit::ITERATE_MODE_BATCH, ::cubekit::ITERATE_MODE_DEFAULT,
    ::cubekit::ITERATE_MODE_N_BATCH, ::cubekit::ITERATE_MODE_NORMAL;
using ::cubekit::MatmulApiStaticTiling, ::cubekit::MatmulBatchParams, ::cubekit::MatmulBiasParams,
    ::cubekit::MatmulConfig, ::cubekit::MatmulFuncParams, ::cubekit::MatmulQuantParams, ::cubekit::MatmulShapeParams;

namespace AscendC {

using ::cubekit::DataCopyOutParams, ::cubekit::GetMatmulApiTiling, ::cubekit::MatmulCallBackFunc,
    ::cubekit::MatmulClient, ::cubekit::MatmulImpl, ::cubekit::MatmulType, ::cubekit::MatmulTypeWithScale,
    ::cubekit::SparseMatmulType;

template <class T>
struct GetMmDstType {
    using Type = ::cubekit::AccumulatorType<T>;
};

/// The config in a template argument that may be a static tiling.
constexpr MatmulConfig ToMatmulConfig(const MatmulConfig& config) { return config; }
constexpr MatmulConfig ToMatmulConfig(const MatmulApiStaticTiling& tiling) { return tiling.cfg; }

template <class A, class B, class C, class Bias, const auto& kGiven>
struct MatmulApiConfig {
    using AType = A;
    using BType = B;
    using CType = C;
    using BiasType = Bias;
    static constexpr MatmulConfig Config = ToMatmulConfig(kGiven);  // NOLINT(readability-identifier-naming)
};

// Helpers of the vendor's Matmul headers that kernels use. The empty packs let a user's own templates win, as for Ceil.

template <class T, class... None, std::enable_if_t<sizeof...(None) == 0, int> = 0>
constexpr T CeilAlign(T a, T b, None... /*none*/) {
    return static_cast<T>(Ceil(a, b) * b);
}

/// Gives 0 for a unit of 0.
template <class T, class... None, std::enable_if_t<sizeof...(None) == 0, int> = 0>
constexpr T Align(T a, T b, None... /*none*/) {
    return b == 0 ? b : CeilAlign(a, b);
}

/// Mixed types come here, and are cut to 16 bits as on the chip.
constexpr uint16_t CeilDiv(uint16_t a, uint16_t b) { return static_cast<uint16_t>(DivCeil(a, b)); }
constexpr uint16_t CeilAlign(uint16_t a, uint16_t b) { return static_cast<uint16_t>(AlignUp(a, b)); }

template <class T, class... None, std::enable_if_t<sizeof...(None) == 0, int> = 0>
constexpr T AlignDown(T a, T b, None... /*none*/) {
    return static_cast<T>(a / b * b);
}

// A kernel may define modules for the vendor's Matmul and use them under one tiling key. These names let that code be
// parsed, so that the other keys build. A policy that installs such a module is refused.
#define MATMUL_USE_MODULE(Module) static_assert(true)
#define MATMUL_USE_MODULE_ON(Module, ...) static_assert(true)
#define MATMUL_MODULE(Module) ::AscendC::MatmulModule(this)
#define MATMUL_CONST_MODULE(Module) MATMUL_MODULE(Module)

CUBEKIT_REFUSE_CALL(MatmulModule, "cubekit's Matmul has other parts")

enum class InputTypeTag : uint8_t { A, B, C };

template <class Operand, class Element>
struct MatmulInputAType;
template <class Operand, class Element>
struct MatmulInputBType;

namespace Impl {

constexpr int32_t QUEUE_DEPTH = 1;
constexpr int32_t L1_SIZE = ::cubekit::DefaultArch::kValue.capacity.l1;

namespace Detail {

using ::cubekit::MatmulPolicy, ::cubekit::MatmulWithScalePolicy, ::cubekit::NBuffer33MatmulPolicy,
    ::cubekit::SplitMMatmulPolicy, ::cubekit::SplitNMatmulPolicy, ::cubekit::TrianLowerMatmulPolicy,
    ::cubekit::TrianUpperMatmulPolicy;

}  // namespace Detail
}  // namespace Impl
// NOLINTEND(misc-unused-using-decls)

template <class A, class B, class C, class Bias = C, const auto& Config = CFG_NORM,
          class Callbacks = MatmulCallBackFunc<>,
          template <const auto&, class...> class Policy = Impl::Detail::MatmulPolicy>
#if defined(ASCENDC_CUBE_ONLY) || __NPU_ARCH__ == 2002
using Matmul = MatmulImpl<A, B, C, Bias, Config, Callbacks, Policy>;
#else
using Matmul = MatmulClient<A, B, C, Bias, Config, Callbacks, Policy>;
#endif

}  // namespace AscendC

namespace matmul = AscendC;  // NOLINT(misc-unused-alias-decls)

namespace cubekit::detail::emu {

/// While it lives, a vector core's DataCopy to L1 goes to its cube core, as the vendor's does.
class L1Forwarding {
public:
    template <class Object, class... Rest>
    explicit L1Forwarding(MatmulLink& link, const Object& /*first*/, const Rest&... /*rest*/) {
        if constexpr (Object::Traits::kUse.isMixed) {
            NoteUnit<kUsesVector, Object>();
            if constexpr (!Object::Traits::kUse.isDualMaster) {
                State().forwarder = {&link, &Forward<L1Copy>};
            }
        }
    }

    L1Forwarding(const L1Forwarding&) = delete;
    L1Forwarding& operator=(const L1Forwarding&) = delete;
    ~L1Forwarding() { State().forwarder = {}; }

private:
    template <class Request>
    static void Forward(void* link, const ForwardedCopy& copy) {
        const bool isInUb = copy.src.space == Space::Ub;
        const auto bytes = static_cast<uint32_t>(isInUb ? copy.src.extent : 0);
        static_cast<MatmulLink*>(link)->CopyToL1(
            Request{copy.src.address, static_cast<uint32_t>(copy.dst.address), copy.elementBytes, copy.bursts,
                    copy.rows},
            {AscendC::TPosition::VECOUT, static_cast<uint32_t>(isInUb ? copy.src.address : 0), bytes}, bytes);
    }
};

/// While it lives, the checker holds the kernel to the rules of the vendor's object.
class VendorRegistration {
public:
    /// The objects and their tilings alternate, and a single object needs no tiling.
    template <class Object, class... Rest>
    VendorRegistration(Site site, AscendC::TPipe* pipe, const Object& /*first*/, const Rest&... /*rest*/) {
        State().usesVendorMatmul = true;
        State().matmulFlags = Object::Traits::kUse.isMixed ? 2 * (sizeof...(Rest) / 2 + 1) : 0;
        if (Object::Traits::kUse.isMixed && pipe != nullptr && pipe->RangeOf(Space::Ub).next != 0) {
            ReportIfStrict(FindingKind::Queue, site, "REGIST_MATMUL_OBJ must come before InitBuffer");
        }
    }

    VendorRegistration(const VendorRegistration&) = delete;
    VendorRegistration& operator=(const VendorRegistration&) = delete;
    ~VendorRegistration() {
        State().usesVendorMatmul = false;
        State().matmulFlags = 0;
    }
};

}  // namespace cubekit::detail::emu

#define REGIST_MATMUL_OBJ(pipe, workspace, ...)                                                                        \
    const ::cubekit::detail::emu::VendorRegistration cubekitRegistration(::cubekit::detail::emu::Site::Here(), (pipe), \
                                                                         __VA_ARGS__);                                 \
    CUBEKIT_REGISTER_MATMUL(pipe, workspace, __VA_ARGS__);                                                             \
    const ::cubekit::detail::emu::L1Forwarding cubekitForwarding(cubekitLink, __VA_ARGS__)
#define REGIST_MATMUL_OBJ_STATIC REGIST_MATMUL_OBJ
#define REGIST_CUBE_OBJ REGIST_MATMUL_OBJ
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define MATMUL_POLICY_DEFAULT_OF(policy) \
    template <const auto&, class...>     \
    class MATMUL_POLICY = ::AscendC::Impl::Detail::policy
