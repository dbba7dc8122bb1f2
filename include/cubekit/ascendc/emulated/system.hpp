// Which core this is, and its persistent state.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/emulated/control_register.hpp"

namespace cubekit::detail {

/// What CUBEKIT_CALLED_FROM makes. The outermost scope counts, since that is the user's call.
class CallerScope {
public:
    CallerScope(const char* file, uint32_t line) : outer_(emu::State().caller) {
        emu::State().caller = outer_.line != 0 ? outer_ : emu::Site(file, line);
    }
    CallerScope(const CallerScope&) = delete;
    CallerScope& operator=(const CallerScope&) = delete;
    ~CallerScope() { emu::State().caller = outer_; }

    /// The user's call that the core is in. Its line is 0 if there is none.
    static emu::Site Current() { return emu::State().caller; }

private:
    emu::Site outer_;
};

/// What CUBEKIT_WORKS_ON makes. The outermost scope counts, since it knows the name that the user's call has for it.
class OperandScope {
public:
    explicit OperandScope(const char* name) : outer_(emu::State().operand) {
        emu::State().operand = outer_ != nullptr ? outer_ : name;
    }
    OperandScope(const OperandScope&) = delete;
    OperandScope& operator=(const OperandScope&) = delete;
    ~OperandScope() { emu::State().operand = outer_; }

private:
    const char* outer_;
};

/// How the library warns of a call that a release build takes.
inline void WarnOfCall(const char* text, CUBEKIT_CALLER) { emu::Warn(emu::FindingKind::Parameter, site, "{}", {text}); }

}  // namespace cubekit::detail

namespace AscendC {

enum class EngineType : int32_t { AIC = 1, AIV = 2 };

constexpr int32_t MIX = 0;
constexpr int32_t AIC = 1;
constexpr int32_t AIV = 2;

inline int64_t GetBlockNum() { return emu::State().identity.groups; }
inline int64_t GetBlockIdx() { return emu::State().identity.Index(); }
inline int64_t GetSubBlockIdx() { return emu::State().identity.subBlock; }
inline int64_t GetSubBlockNum() { return emu::State().identity.subBlocks; }
inline int64_t GetTaskRatio() { return GetSubBlockNum(); }
inline int64_t GetTaskRation() { return GetSubBlockNum(); }
constexpr int16_t GetDataBlockSizeInBytes() { return cubekit::kBlockBytes; }

inline void InitSocState(CUBEKIT_CALLER) {
    emu::CoreState& state = emu::State();
    state.atomic.op = emu::AtomicOp::None;
    state.hasSetAtomicMode = state.hasSetMaskMode = state.hasSetMask = true;
    if (!emu::ChipIsa().initResetsMasks) {
        // Any call with a mask leaves its bits behind, and the next one sets its own, so those are seldom a fault.
        if (state.isMaskCounter || (state.mask[0] & state.mask[1]) != ~uint64_t{0}) {
            (state.isMaskCounter ? emu::Warn : emu::ReportIfStrict)(
                emu::FindingKind::Parameter, site,
                "on this chip InitSocState and TPipe reset only the atomic mode, so the vector mask stays as it is; "
                "call SetMaskNorm and ResetMask",
                {});
        }
        return;
    }
    state.isMaskCounter = false;
    state.mask[0] = state.mask[1] = ~uint64_t{0};
    state.imagePadding = 0;
    state.imageBoundary = 0;
    if (emu::ChipIsa().wideControl) {  // Only the saturation of floats stays, which the runtime chooses.
        emu::WriteControl("InitSocState", emu::kDefaultControl | (emu::ReadControl() & emu::FieldMask(48, 48)), site);
        state.hf32Site = site;
    }
}

}  // namespace AscendC

namespace cubekit::detail::emu {

/// Both units of a coupled chip count as neither AIC nor AIV.
inline int32_t CoreType() {
    const CoreState& state = State();
    if (!state.architecture.isSeparated) {
        return AscendC::MIX;
    }
    return state.identity.kind == CoreKind::Cube ? AscendC::AIC : AscendC::AIV;
}

/// A global variable of the device language whose value depends on the running core.
template <class T, T (*kRead)()>
struct CoreVariable {
    operator T() const { return kRead(); }  // NOLINT(google-explicit-constructor)
};

inline int64_t GroupIndex() { return State().identity.group; }

}  // namespace cubekit::detail::emu

// NOLINTBEGIN(readability-identifier-naming)
#ifdef CUBEKIT_CORE_TYPE
constexpr int32_t g_coreType = CUBEKIT_CORE_TYPE;
#else
inline constexpr cubekit::detail::emu::CoreVariable<int32_t, cubekit::detail::emu::CoreType> g_coreType;
#endif
inline constexpr cubekit::detail::emu::CoreVariable<int64_t, cubekit::detail::emu::GroupIndex> block_idx;
inline constexpr cubekit::detail::emu::CoreVariable<int64_t, AscendC::GetBlockNum> block_num;
// NOLINTEND(readability-identifier-naming)

// The host's pass keeps both branches of a function that another file's kernel may call.
#if defined(CUBEKIT_CORE_TYPE) && !defined(CUBEKIT_HOST_PASS)
#define CUBEKIT_CORE_TEST(comparison) constexpr(g_coreType comparison)
#else
#define CUBEKIT_CORE_TEST(comparison) \
    (::cubekit::detail::emu::CoreType() comparison)  // NOLINT(bugprone-macro-parentheses)
#endif
#define ASCEND_IS_AIC CUBEKIT_CORE_TEST(== ::AscendC::AIC)
#define ASCEND_IS_AIV CUBEKIT_CORE_TEST(== ::AscendC::AIV)
#define ASCEND_IS_NOT_AIC CUBEKIT_CORE_TEST(!= ::AscendC::AIC)
#define ASCEND_IS_NOT_AIV CUBEKIT_CORE_TEST(!= ::AscendC::AIV)

namespace AscendC {

/// Calls `kFunction` on one kind of core only.
template <EngineType kEngine, auto kFunction, class... Arguments>
void Async(Arguments... arguments) {
    if (emu::CoreType() == static_cast<int32_t>(kEngine)) {
        kFunction(arguments...);
    }
}

}  // namespace AscendC
