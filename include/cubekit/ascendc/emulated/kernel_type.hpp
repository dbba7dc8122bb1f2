// Kernel types and tiling keys. The macros register themselves before main, so they count wherever they stand.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/ascendc/emulated/language.hpp"

enum KernelMetaType {
    KERNEL_TYPE_AIV_ONLY,
    KERNEL_TYPE_AIC_ONLY,
    KERNEL_TYPE_MIX_AIV_1_0,
    KERNEL_TYPE_MIX_AIC_1_0,
    KERNEL_TYPE_MIX_AIC_1_1,
    KERNEL_TYPE_MIX_AIC_1_2,
    KERNEL_TYPE_AICORE,
    KERNEL_TYPE_VECTORCORE,
    KERNEL_TYPE_MIX_AICORE,
    KERNEL_TYPE_MIX_VECTOR_CORE,
    KERNEL_TYPE_MAX,
};

namespace cubekit::detail::emu {

// Of a half's initialisers, cubekit-cc keeps only those that have a priority.
#define CUBEKIT_EARLY __attribute__((init_priority(200)))

/// Only an object of a class can have a priority.
struct Done {
    explicit Done(bool /*result*/) {}
};

// Each source file has its own, on purpose, which its halves share. Which copy of NoteUnit the linker keeps does not
// matter: the mark is made by the initialiser that instantiating it brings into the file.
// NOLINTBEGIN(misc-definitions-in-headers, google-build-namespaces)
#ifdef CUBEKIT_HALVES
extern SourceFile thisFile __asm__("cubekit_this_file") __attribute__((visibility("hidden")));
#ifdef CUBEKIT_HOST_PASS
SourceFile thisFile{AutoSync{CUBEKIT_AUTO_SYNC}, kExtraUbBytes};
#endif
#endif

namespace {

#ifndef CUBEKIT_HALVES
[[maybe_unused]] SourceFile thisFile{AutoSync{CUBEKIT_AUTO_SYNC}, kExtraUbBytes};
#endif

template <uint8_t kUnit>
struct UnitMark {
    static const Done kIsMade;
};

template <uint8_t kUnit>
const Done UnitMark<kUnit>::kIsMade CUBEKIT_EARLY{(thisFile.units |= kUnit) != 0};

/// cubekit-cc names it in each kernel of a file but the first.
template <int = 0>
struct SeveralKernelsMark {
    static const Done kIsMade;
};

template <int kUnused>
const Done SeveralKernelsMark<kUnused>::kIsMade CUBEKIT_EARLY{thisFile.hasSeveralKernels = true};

}  // namespace
// NOLINTEND(misc-definitions-in-headers, google-build-namespaces)

/// `Types` make the call depend on the caller's template arguments, so that only instantiated code counts.
template <uint8_t kUnit, class... Types>
void NoteUnit() {
    static_cast<void>(&UnitMark<kUnit>::kIsMade);
}

template <class Tag>
struct Declared {
    static const Done kIsDone;
};

template <class Tag>
const Done Declared<Tag>::kIsDone CUBEKIT_EARLY{Declare(Tag::Get())};

template <KernelMetaType kType>
constexpr KernelType Checked() {
    static_assert(kType != KERNEL_TYPE_VECTORCORE && kType != KERNEL_TYPE_MIX_AICORE && kType != KERNEL_TYPE_MAX,
                  "this kernel type is reserved, and no chip supports it");
    return static_cast<KernelType>(kType);
}

template <auto kKey>
constexpr uint64_t CheckedKey() {
    static_assert(!std::is_signed_v<decltype(kKey)> || static_cast<int64_t>(kKey) >= 0,
                  "a tiling key cannot be negative");
    return static_cast<uint64_t>(kKey);
}

/// The type of __mix__(cubes, vectors).
template <int kCubes, int kVectors>
constexpr KernelType MixType() {
    static_assert((kCubes == 1 && kVectors >= 0 && kVectors <= 2) || (kCubes == 0 && kVectors == 1),
                  "__mix__ takes (1, 0), (0, 1), (1, 1) or (1, 2)");
    return kCubes == 0     ? KernelType::MixAiv1To0
           : kVectors == 0 ? KernelType::MixAic1To0
           : kVectors == 1 ? KernelType::MixAic1To1
                           : KernelType::MixAic1To2;
}

/// The first statement that cubekit-cc puts into each kernel. True if the kernel is to return at once.
inline bool AnswersQuery(const KernelIdentity& identity, int scheduleMode = 0) {
    KernelIdentity* query = PendingQuery();
    if (query != nullptr) {
        *query = identity;
        query->isBatchMode = scheduleMode == 1;
    }
    return query != nullptr;
}

}  // namespace cubekit::detail::emu

#define CUBEKIT_DECLARE(kind, key, type)                                           \
    __extension__({                                                                \
        static constexpr const char* cubekitName = __func__;                       \
        static constexpr const char* cubekitSignature = __PRETTY_FUNCTION__;       \
        struct CubekitTag {                                                        \
            static ::cubekit::detail::emu::Declaration Get() {                     \
                namespace cubekitEmu = ::cubekit::detail::emu;                     \
                return {cubekitEmu::Declaration::Kind::kind,                       \
                        static_cast<uint64_t>(key),                                \
                        cubekitEmu::Checked<(type)>(),                             \
                        {cubekitName, cubekitSignature, &cubekitEmu::thisFile},    \
                        cubekitEmu::Site(__FILE__, __LINE__)};                     \
            }                                                                      \
        };                                                                         \
        static_cast<void>(&::cubekit::detail::emu::Declared<CubekitTag>::kIsDone); \
    })

// `cubekit op` reads these two from the preprocessor's output.
#ifndef CUBEKIT_SCAN
#ifdef CUBEKIT_OPERATOR_KERNEL  // The type is known by now, and an operator may declare it outside its kernel.
#define KERNEL_TASK_TYPE_DEFAULT(type) static_assert(sizeof(::cubekit::detail::emu::Checked<(type)>()) != 0)
#else
#define KERNEL_TASK_TYPE_DEFAULT(type) CUBEKIT_DECLARE(DefaultType, 0, type)
#endif
#define KERNEL_TASK_TYPE(key, type) CUBEKIT_DECLARE(KeyType, ::cubekit::detail::emu::CheckedKey<(key)>(), type)
#endif

#undef TILING_KEY_VAR  // Some builds define it, with no value.
#ifdef CUBEKIT_TILING_KEY
// Built for one key, as an operator is for the chip.
#define TILING_KEY_VAR CUBEKIT_TILING_KEY
#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))
#else
#define TILING_KEY_VAR (::cubekit::detail::emu::State().tilingKey)
#define CUBEKIT_TEST_KEY(key)                             \
    (CUBEKIT_DECLARE(KeyTest, key, KERNEL_TYPE_AIV_ONLY), \
     ::cubekit::detail::emu::IsTilingKey(static_cast<uint64_t>(key)))
#ifdef CUBEKIT_CC
// The rewriter keeps the test, or makes a constant from the key where the kernel needs one.
#define TILING_KEY_IS(key) __cubekit_key__(key) CUBEKIT_TEST_KEY(key)
#else
#define TILING_KEY_IS CUBEKIT_TEST_KEY
#endif
#endif
#define TILING_KEY_LIST(first, second) (TILING_KEY_IS(first) || TILING_KEY_IS(second))
